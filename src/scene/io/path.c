#include "scene/io/path.h"

#include "base/memory.h"
#include "base/platform/files.h"
#include "scene/io/text.h"

#include <string.h>
#include <strings.h>

static bool starts_with_drive(const char *path) {
    return DP_WINDOWS && path[0] && path[1] == ':';
}

const char *dp_path_name(const char *path) {
    const char *name = starts_with_drive(path) ? path + 2 : path;
    for (const char *separator; (separator = strpbrk(name, DP_SEPARATORS));)
        name = separator + 1;
    return name;
}

const char *dp_path_extension(const char *path) {
    const char *name = dp_path_name(path), *dot = strrchr(name, '.');
    return dot ? dot : name + strlen(name);
}

bool dp_path_has_extension(const char *path, const char *extension) {
    return strcasecmp(dp_path_extension(path), extension) == 0;
}

bool dp_path_is_absolute(const char *path) {
    return strspn(path, DP_SEPARATORS) > 0 || starts_with_drive(path);
}

static char *take(dp_text *text) {
    if (!text->failed)
        return text->data;
    dp_free(text->host, text->data);
    return NULL;
}

char *dp_path_beside(const dapple_host *host, const char *file, const char *name) {
    const int folder = dp_path_is_absolute(name) ? 0 : (int)(dp_path_name(file) - file);
    return dp_format(host, "%.*s%s", folder, file, name);
}

char *dp_path_of_side_file(const dapple_host *host, const char *scene) {
    return dp_format(host, "%.*s.omm.bin", (int)(dp_path_extension(scene) - scene), scene);
}

/* Sets `place` to `path` with its links followed, if it exists. A root is left without its slash. */
static bool follow_links(dp_text *place, const char *path) {
    char real[DP_MAX_PATH];
    if (place->failed || !dp_os_real_path(path, real))
        return false;
    const size_t length = strlen(real);
    place->size = 0;
    dp_text_append(place, real, length - (real[length - 1] == '/'));
    return true;
}

static void enter(dp_text *place, const char *part, size_t length) {
    if (length == 0 || (length == 1 && part[0] == '.'))
        return;
    if (length != 2 || part[0] != '.' || part[1] != '.') {
        dp_text_printf(place, "/%.*s", (int)length, part);
        follow_links(place, place->data);
    } else if (place->size > dp_os_root_length(place->data)) {
        place->size = (size_t)(dp_path_name(place->data) - place->data) - 1;
        place->data[place->size] = '\0';
    }
}

static dp_text resolve(const dapple_host *host, const char *path) {
    dp_text place = {.host = host};
    char absolute[DP_MAX_PATH];
    if (follow_links(&place, path))
        return place;
    if (!dp_os_absolute_path(path, absolute)) {
        /* Nothing can be opened under such a name, so any form of it will do. */
        dp_text_printf(&place, "%s", path);
        return place;
    }
    const char *part = absolute + dp_os_root_length(absolute);
    dp_text_append(&place, absolute, (size_t)(part - absolute));
    for (size_t length; *part && !place.failed; part += length) {
        length = strcspn(++part, "/");
        enter(&place, part, length);
    }
    return place;
}

char *dp_path_resolve(const dapple_host *host, const char *path) {
    dp_text place = resolve(host, path);
    if (!place.failed && place.size == dp_os_root_length(place.data))
        dp_text_append(&place, "/", 1);
    return take(&place);
}

char *dp_path_resolve_folder(const dapple_host *host, const char *file) {
    char *folder = dp_path_beside(host, file, ".");
    if (!folder)
        return NULL;
    dp_text place = resolve(host, folder);
    dp_text_append(&place, "/", 1);
    dp_free(host, folder);
    return take(&place);
}

size_t dp_path_shared_length(const char *a, const char *b) {
    size_t shared = 0;
    for (size_t i = 0; a[i] && a[i] == b[i]; i++)
        shared = a[i] == '/' ? i + 1 : shared;
    return shared > dp_os_root_length(a) ? shared : 0;
}

char *dp_path_relative(const dapple_host *host, const char *file, const char *target) {
    char *from = dp_path_resolve_folder(host, file), *to = dp_path_resolve_folder(host, target);
    dp_text way = {.host = host, .failed = !from || !to};
    if (from && to) {
        const size_t shared = dp_path_shared_length(from, to);
        for (const char *rest = from + shared; shared && *rest; rest++)
            if (*rest == '/')
                dp_text_append(&way, "../", 3);
        dp_text_printf(&way, "%s%s", to + shared, dp_path_name(target));
    }
    dp_free(host, from);
    dp_free(host, to);
    return take(&way);
}

bool dp_path_exists(const char *path) {
    dp_file_info info;
    return dp_os_path_info(path, &info);
}

bool dp_path_is_folder(const char *path) {
    dp_file_info info;
    return dp_os_path_info(path, &info) && info.kind == DP_FILE_FOLDER;
}

bool dp_path_is_plain_file(const char *path) {
    dp_file_info info;
    return dp_os_path_info(path, &info) && info.kind == DP_FILE_PLAIN;
}
