#include "scene/io/guard.h"

#include "base/memory.h"
#include "scene/io/path.h"
#include "scene/io/text.h"

#include <jansson.h>

/* A file is listed under its resolved path. An input that exists is listed under its identity instead, which
 * its hard links share. Outputs are not, as replacing one leaves its other links alone. */

static dapple_status refuse(const char *output, const char *earlier, dapple_error *error) {
    return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT, "%s: this would overwrite %s; choose another output", output,
                   earlier);
}

static dapple_status add(dp_guard *guard, const char *key, const char *purpose, dapple_error *error) {
    if (!guard->files)
        guard->files = json_object();
    if (!key || !purpose || json_object_set_new_nocheck(guard->files, key, json_string_nocheck(purpose)) != 0)
        return DP_OUT_OF_MEMORY(error);
    return DAPPLE_OK;
}

static dapple_status add_input(dp_guard *guard, const char *path, dapple_error *error) {
    dp_file_identity identity;
    const bool exists = dp_path_identify(path, &identity);
    char *place = exists ? NULL : dp_path_resolve(guard->host, path),
         *purpose = dp_format(guard->host, "the input %s", path);
    const dapple_status status = add(guard, exists ? identity.text : place, purpose, error);
    dp_free(guard->host, place);
    dp_free(guard->host, purpose);
    return status;
}

dapple_status dp_guard_add_inputs(dp_guard *guard, const char *const *paths, size_t count,
                                  dapple_error *error) {
    for (size_t i = 0; i < count; i++)
        DP_TRY(add_input(guard, paths[i], error));
    return DAPPLE_OK;
}

static dapple_status check(const dp_guard *guard, const char *path, const char *place, dapple_error *error) {
    if (!place)
        return DP_OUT_OF_MEMORY(error);
    dp_file_identity identity;
    const json_t *earlier = json_object_get(guard->files, place);
    if (!earlier && dp_path_identify(path, &identity))
        earlier = json_object_get(guard->files, identity.text);
    return earlier ? refuse(path, json_string_value(earlier), error) : DAPPLE_OK;
}

dapple_status dp_guard_check(const dp_guard *guard, const char *path, dapple_error *error) {
    char *place = dp_path_resolve(guard->host, path);
    const dapple_status status = check(guard, path, place, error);
    dp_free(guard->host, place);
    return status;
}

dapple_status dp_guard_add_output(dp_guard *guard, const char *path, const char *purpose,
                                  dapple_error *error) {
    char *place = dp_path_resolve(guard->host, path);
    dapple_status status = check(guard, path, place, error);
    if (status == DAPPLE_OK)
        status = add(guard, place, purpose ? purpose : "another output", error);
    dp_free(guard->host, place);
    return status;
}

void dp_guard_destroy(dp_guard *guard) {
    json_decref(guard->files);
    guard->files = NULL;
}
