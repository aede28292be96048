#include "scene/io/path.h"

#include "base/memory.h"
#include "scene/io/text.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

const char *dp_path_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *dp_path_extension(const char *path) {
    const char *name = dp_path_name(path), *dot = strrchr(name, '.');
    return dot ? dot : name + strlen(name);
}

bool dp_path_has_extension(const char *path, const char *extension) {
    return strcasecmp(dp_path_extension(path), extension) == 0;
}

static char *take(dp_text *text) {
    if (!text->failed)
        return text->data;
    dp_free(text->host, text->data);
    return NULL;
}

char *dp_path_beside(const dapple_host *host, const char *file, const char *name) {
    const int folder = name[0] == '/' ? 0 : (int)(dp_path_name(file) - file);
    return dp_format(host, "%.*s%s", folder, file, name);
}

char *dp_path_of_side_file(const dapple_host *host, const char *scene) {
    return dp_format(host, "%.*s.omm.bin", (int)(dp_path_extension(scene) - scene), scene);
}

/* Moves a resolved path, in which the root is "", on by one part. */
static void step(dp_text *place, const char *part, size_t length) {
    if (length == 0 || (length == 1 && part[0] == '.'))
        return;
    if (length == 2 && part[0] == '.' && part[1] == '.') {
        place->size = place->size ? (size_t)(dp_path_name(place->data) - place->data) - 1 : 0;
        place->data[place->size] = '\0';
        return;
    }
    dp_text_printf(place, "/%.*s", (int)length, part);
    char real[PATH_MAX];
    if (!place->failed && realpath(place->data, real)) {
        place->size = 0;
        dp_text_append(place, real, real[1] ? strlen(real) : 0);
    }
}

/* Resolves the first `length` bytes of `path`, which end with a whole part. */
static dp_text resolve(const dapple_host *host, const char *path, size_t length) {
    dp_text place = {.host = host};
    char start[PATH_MAX];
    const bool below_root = path[0] != '/' && getcwd(start, sizeof start) && start[1];
    dp_text_printf(&place, "%s", below_root ? start : "");
    for (size_t at = 0, part; at < length && !place.failed; at += part + 1) {
        part = strcspn(path + at, "/");
        step(&place, path + at, part);
    }
    return place;
}

char *dp_path_resolve(const dapple_host *host, const char *path) {
    dp_text place = resolve(host, path, strlen(path));
    if (place.size == 0)
        dp_text_append(&place, "/", 1);
    return take(&place);
}

/* With a final slash. */
static char *resolve_folder(const dapple_host *host, const char *file) {
    dp_text place = resolve(host, file, (size_t)(dp_path_name(file) - file));
    dp_text_append(&place, "/", 1);
    return take(&place);
}

char *dp_path_relative(const dapple_host *host, const char *file, const char *target) {
    char *from = resolve_folder(host, file), *to = resolve_folder(host, target);
    dp_text way = {.host = host, .failed = !from || !to};
    if (from && to) {
        size_t shared = 0;
        for (size_t i = 0; from[i] && from[i] == to[i]; i++)
            shared = from[i] == '/' ? i + 1 : shared;
        for (const char *rest = from + shared; *rest; rest++)
            if (*rest == '/')
                dp_text_append(&way, "../", 3);
        dp_text_printf(&way, "%s%s", to + shared, dp_path_name(target));
    }
    dp_free(host, from);
    dp_free(host, to);
    return take(&way);
}

bool dp_path_exists(const char *path) {
    return access(path, F_OK) == 0;
}

bool dp_path_is_folder(const char *path) {
    struct stat info;
    return stat(path, &info) == 0 && S_ISDIR(info.st_mode);
}

bool dp_path_identify(const char *path, dp_file_identity *identity) {
    struct stat info;
    if (stat(path, &info) != 0)
        return false;
    snprintf(identity->text, sizeof identity->text, "%jx-%jx", (uintmax_t)info.st_dev,
             (uintmax_t)info.st_ino);
    return true;
}
