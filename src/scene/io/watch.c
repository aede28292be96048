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

static bool has_changed(const char *path) {
    dp_file_info info;
    json_t *now = dp_os_path_info(path, &info) ? version_of(&info) : NULL;
    dp_mutex_lock(&watch.mutex);
    const json_t *first = json_object_get(watch.versions, path);
    const bool changed = first && !json_equal(now, first);
    dp_mutex_unlock(&watch.mutex);
    json_decref(now);
    return changed;
}

dapple_status dp_check_inputs_unchanged(const dp_guard *guard, dapple_status status, dapple_error *error) {
    if (!watch.on)
        return status;
    const char *path;
    const json_t *unused;
    json_object_foreach(guard->inputs, path, unused) {
        if (has_changed(path))
            return DP_FAIL(error, DAPPLE_ERROR_IO,
                           "%s: it changed while it was in use; try again once it is saved", path);
    }
    /* The disk failed, or the file was another scene's. There is no telling which. */
    if (dp_os_had_mapping_fault())
        return DP_FAIL(error, DAPPLE_ERROR_IO, "an input file could not be read to its end; try again");
    return status;
}
