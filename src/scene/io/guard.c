#include "scene/io/guard.h"

#include "base/memory.h"
#include "base/platform/files.h"
#include "scene/io/path.h"
#include "scene/io/text.h"

#include <inttypes.h>
#include <jansson.h>

/* A file is listed under its resolved path. An input that exists is listed under its identity instead, which
 * its hard links share. Outputs are not, as replacing one leaves its other links alone. */

typedef struct identity {
    char text[64]; /* empty if there is no such file */
} identity;

static identity identity_of(const char *path) {
    identity found = {""};
    dp_file_info info;
    if (dp_os_path_info(path, &info) && info.kind == DP_FILE_PLAIN)
        snprintf(found.text, sizeof found.text, "%" PRIx64 "-%" PRIx64, info.volume, info.number);
    return found;
}

static char *place_of(const dp_guard *guard, const char *path) {
    char *place = dp_path_resolve(guard->host, path);
    if (place)
        dp_os_fold_case(place);
    return place;
}

static dapple_status add(dp_guard *guard, const char *key, const char *purpose, dapple_error *error) {
    if (!guard->files)
        guard->files = json_object();
    if (!key || !purpose || json_object_set_new_nocheck(guard->files, key, json_string_nocheck(purpose)) != 0)
        return DP_OUT_OF_MEMORY(error);
    return DAPPLE_OK;
}

dapple_status dp_guard_add_inputs(dp_guard *guard, const char *const *paths, size_t count,
                                  dapple_error *error) {
    dapple_status status = DAPPLE_OK;
    if (!guard->inputs)
        guard->inputs = json_object();
    for (size_t i = 0; i < count && status == DAPPLE_OK; i++) {
        if (json_object_get(guard->inputs, paths[i]))
            continue;
        if (json_object_set_new_nocheck(guard->inputs, paths[i], json_null()) != 0)
            return DP_OUT_OF_MEMORY(error);
        const identity file = identity_of(paths[i]);
        char *place = *file.text ? NULL : place_of(guard, paths[i]),
             *purpose = dp_format(guard->host, "the input %s", paths[i]);
        status = add(guard, *file.text ? file.text : place, purpose, error);
        dp_free(guard->host, place);
        dp_free(guard->host, purpose);
    }
    return status;
}

static dapple_status check(const dp_guard *guard, const char *path, const char *place, dapple_error *error) {
    if (!place)
        return DP_OUT_OF_MEMORY(error);
    identity file = identity_of(path);
    /* "missing/../a" names no file, but writing it would replace "a". */
    if (!*file.text)
        file = identity_of(place);
    const json_t *earlier = json_object_get(guard->files, place);
    if (!earlier && !(earlier = json_object_get(guard->files, file.text)))
        return DAPPLE_OK;
    return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT, "%s: this would overwrite %s; choose another output", path,
                   json_string_value(earlier));
}

dapple_status dp_guard_check(const dp_guard *guard, const char *path, dapple_error *error) {
    char *place = place_of(guard, path);
    const dapple_status status = check(guard, path, place, error);
    dp_free(guard->host, place);
    return status;
}

dapple_status dp_guard_add_output(dp_guard *guard, const char *path, const char *purpose,
                                  dapple_error *error) {
    char *place = place_of(guard, path);
    dapple_status status = check(guard, path, place, error);
    if (status == DAPPLE_OK)
        status = add(guard, place, purpose ? purpose : "another output", error);
    dp_free(guard->host, place);
    return status;
}

void dp_guard_destroy(dp_guard *guard) {
    json_decref(guard->files);
    json_decref(guard->inputs);
    guard->files = guard->inputs = NULL;
}
