#include "scene/io/watch.h"

#include "base/threads.h"
#include "scene/io/text.h"

#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>

#define CHANGED "%s: it changed while it was in use; try again once it is saved"

static struct {
    bool on;
    dp_mutex mutex;
    json_t *versions; /* by path: [size, time] when it was first opened */
} watch;

static bool is_still(const char *path, const json_t *version) {
    dp_file_info info;
    return dp_os_path_info(path, &info) &&
           json_integer_value(json_array_get(version, 0)) == (json_int_t)info.size &&
           json_integer_value(json_array_get(version, 1)) == (json_int_t)info.modified;
}

/* It allocates nothing, as the heap may be in any state. */
static void exit_if_an_input_changed(void) {
    const char *path;
    const json_t *version;
    dp_mutex_lock(&watch.mutex);
    json_object_foreach(watch.versions, path, version) {
        if (is_still(path, version))
            continue;
        dapple_error error;
        dp_error_set(&error, DAPPLE_ERROR_IO, CHANGED, path);
        dp_text_make_safe(error.message);
        fprintf(stderr, "dapple: error: %s\n", error.message);
        _Exit(2);
    }
    dp_mutex_unlock(&watch.mutex);
}

void dp_watch_inputs(void) {
    dp_mutex_init(&watch.mutex);
    watch.versions = json_object();
    watch.on = true;
    dp_os_catch_mapping_faults(exit_if_an_input_changed);
}

bool dp_inputs_are_watched(void) {
    return watch.on;
}

bool dp_note_input(const char *path, const dp_file_info *info) {
    if (!watch.on)
        return true;
    dp_mutex_lock(&watch.mutex);
    const bool noted =
        json_object_get(watch.versions, path) ||
        json_object_set_new_nocheck(
            watch.versions, path, json_pack("[II]", (json_int_t)info->size, (json_int_t)info->modified)) == 0;
    dp_mutex_unlock(&watch.mutex);
    return noted;
}

dapple_status dp_check_inputs_unchanged(const dp_guard *guard, dapple_status status, dapple_error *error) {
    if (!watch.on)
        return status;
    const char *path;
    const json_t *version;
    json_object_foreach(guard->inputs, path, version) {
        dp_mutex_lock(&watch.mutex);
        version = json_object_get(watch.versions, path);
        dp_mutex_unlock(&watch.mutex);
        if (version && !is_still(path, version))
            return DP_FAIL(error, DAPPLE_ERROR_IO, CHANGED, path);
    }
    /* The disk failed, or the file was another scene's. There is no telling which. */
    if (dp_os_had_mapping_fault())
        return DP_FAIL(error, DAPPLE_ERROR_IO, "an input file could not be read to its end; try again");
    return status;
}
