#include "scene/io/watch.h"

#include "base/error.h"
#include "base/threads.h"

#include <jansson.h>

static struct {
    bool on;
    dp_mutex mutex;
    json_t *versions; /* by path */
} watch;

void dp_watch_inputs(void) {
    dp_os_catch_mapping_faults();
    dp_mutex_init(&watch.mutex);
    watch.on = true;
}

bool dp_inputs_are_watched(void) {
    return watch.on;
}

static json_t *version_of(const dp_file_info *info) {
    return json_pack("[II]", (json_int_t)info->size, (json_int_t)info->modified);
}

bool dp_note_input(const char *path, const dp_file_info *info) {
    if (!watch.on)
        return true;
    dp_mutex_lock(&watch.mutex);
    if (!watch.versions)
        watch.versions = json_object();
    const bool noted = json_object_get(watch.versions, path) ||
                       json_object_set_new_nocheck(watch.versions, path, version_of(info)) == 0;
    dp_mutex_unlock(&watch.mutex);
    return noted;
}

static bool has_changed(const char *path, const json_t *version) {
    dp_file_info info;
    json_t *now = dp_os_path_info(path, &info) ? version_of(&info) : NULL;
    const bool same = json_equal(now, version);
    json_decref(now);
    return !same;
}

dapple_status dp_check_inputs_unchanged(dapple_status status, dapple_error *error) {
    if (!watch.on)
        return status;
    if (dp_os_take_mapping_fault())
        status = DP_FAIL(error, DAPPLE_ERROR_IO, "an input file could not be read to its end; try again");
    const char *path;
    json_t *version;
    json_object_foreach(watch.versions, path, version) {
        if (has_changed(path, version))
            status = DP_FAIL(error, DAPPLE_ERROR_IO,
                             "%s: it changed while it was in use; try again once it is saved", path);
    }
    json_decref(watch.versions);
    watch.versions = NULL;
    return status;
}
