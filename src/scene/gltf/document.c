#include "scene/gltf/document.h"

#include "base/memory.h"
#include "scene/io/text.h"

#include <string.h>

/* Appends the way from `node` down to `target`. Searching on failure spares readers from tracking paths. */
static bool append_path(const json_t *node, const json_t *target, char *path, size_t at, size_t room) {
    if (node == target)
        return true;
    if (at + 1 >= room)
        return false;
    const char *key;
    json_t *child;
    json_object_foreach((json_t *)node, key, child) {
        const size_t length = (size_t)snprintf(path + at, room - at, "%s%s", at ? "." : "", key);
        if (append_path(child, target, path, at + length, room))
            return true;
    }
    for (size_t i = 0; i < json_array_size(node); i++) {
        const size_t length = (size_t)snprintf(path + at, room - at, "[%zu]", i);
        if (append_path(json_array_get(node, i), target, path, at + length, room))
            return true;
    }
    path[at] = '\0';
    return false;
}

static void fail_with(dp_gltf *gltf, dapple_status status, const json_t *where, const char *key,
                      const char *fault, const char *remedy) {
    char path[256] = "";
    if (where)
        append_path(gltf->root, where, path, 0, sizeof path);
    dp_error_set(&gltf->failure, status, "%s: %s%s%s%s%s%s", gltf->path, path, *path && key ? "." : "",
                 key ? key : "", *path || key ? ": " : "", fault, remedy);
}

#define FORMAT_INTO(text, format)                         \
    do {                                                  \
        va_list arguments;                                \
        va_start(arguments, format);                      \
        vsnprintf(text, sizeof(text), format, arguments); \
        va_end(arguments);                                \
    } while (0)

void dp_fail_at(dp_gltf *gltf, dapple_status status, const json_t *where, const char *key, const char *format,
                ...) {
    if (dp_failed(gltf))
        return;
    char fault[sizeof gltf->failure.message];
    FORMAT_INTO(fault, format);
    fail_with(gltf, status, where, key, fault, "");
}

void dp_damaged(dp_gltf *gltf, const json_t *where, const char *key, const char *format, ...) {
    if (dp_failed(gltf))
        return;
    char fault[sizeof gltf->failure.message];
    FORMAT_INTO(fault, format);
    fail_with(gltf, DAPPLE_ERROR_DATA, where, key, fault, "; mend the file or export it again");
}

bool dp_take_result(dp_gltf *gltf, dapple_status status, const dapple_error *error) {
    if (status != DAPPLE_OK && !dp_failed(gltf))
        dp_error_set(&gltf->failure, status, "%s", error->message);
    return status == DAPPLE_OK;
}

dapple_status dp_hand_over_failure(dp_gltf *gltf, dapple_error *error) {
    const dapple_status status = gltf->failure.status;
    if (status != DAPPLE_OK && error)
        *error = gltf->failure;
    gltf->failure.status = DAPPLE_OK;
    return status;
}

void *dp_adopt(dp_gltf *gltf, void *memory) {
    if (!dp_allocated(gltf, memory && dp_reserve(&gltf->host, &gltf->kept, &gltf->kept_capacity,
                                                 gltf->kept_count + 1, sizeof *gltf->kept))) {
        dp_free(&gltf->host, memory);
        return NULL;
    }
    return gltf->kept[gltf->kept_count++] = memory;
}

void *dp_keep(dp_gltf *gltf, size_t count, size_t size) {
    return dp_adopt(gltf, dp_alloc_zero(&gltf->host, count, size));
}

const char *dp_keep_text(dp_gltf *gltf, const char *format, ...) {
    dp_text text = {.host = &gltf->host};
    va_list arguments;
    va_start(arguments, format);
    dp_text_vprintf(&text, format, arguments);
    va_end(arguments);
    const char *kept = dp_adopt(gltf, text.data);
    return kept ? kept : "";
}

dapple_status dp_keep_file(dp_gltf *gltf, const char *path, size_t max_size, dp_bytes *bytes,
                           dapple_error *error) {
    *bytes = (dp_bytes){0};
    if (!dp_reserve(&gltf->host, &gltf->open_files, &gltf->open_file_capacity, gltf->open_file_count + 1,
                    sizeof *gltf->open_files))
        return DP_OUT_OF_MEMORY(error);
    dp_file *file = &gltf->open_files[gltf->open_file_count];
    DP_TRY(dp_file_open(path, max_size, &gltf->host, file, error));
    gltf->open_file_count++;
    *bytes = (dp_bytes){file->data, file->size};
    return DAPPLE_OK;
}

bool dp_count_decoded(dp_gltf *gltf, const json_t *where, uint64_t bytes) {
    if (bytes > DAPPLE_MAX_DECODED_BYTES - gltf->decoded_bytes) {
        dp_fail_at(gltf, DAPPLE_ERROR_LIMIT, where, NULL,
                   "this takes the decoded geometry past the limit of %s; split the scene",
                   dp_format_size(DAPPLE_MAX_DECODED_BYTES).text);
        return false;
    }
    gltf->decoded_bytes += bytes;
    return true;
}

void *dp_keep_decoded(dp_gltf *gltf, const json_t *where, uint32_t count, size_t size) {
    if (dp_failed(gltf) || !dp_count_decoded(gltf, where, (uint64_t)count * size))
        return NULL;
    return dp_adopt(gltf, dp_alloc(&gltf->host, count, size));
}

static void add_string(dp_gltf *gltf, dp_strings *strings, const char *text) {
    if (json_object_get(strings->seen, text))
        return;
    if (!strings->seen)
        strings->seen = json_object();
    if (dp_allocated(gltf, json_object_set_new_nocheck(strings->seen, text, json_true()) == 0 &&
                               dp_reserve(&gltf->host, &strings->items, &strings->capacity,
                                          strings->count + 1, sizeof *strings->items)))
        strings->items[strings->count++] = dp_keep_text(gltf, "%s", text);
}

void dp_gltf_warn(dp_gltf *gltf, const char *kind, const char *format, ...) {
    char text[sizeof gltf->failure.message];
    FORMAT_INTO(text, format);
    if (!dp_allocated(gltf, dp_reserve(&gltf->host, &gltf->warning_kinds, &gltf->warning_kind_capacity,
                                       gltf->warnings.count + 1, sizeof kind)))
        return;
    gltf->warning_kinds[gltf->warnings.count] = kind;
    add_string(gltf, &gltf->warnings, text);
}

void dp_add_dependency(dp_gltf *gltf, const char *path) {
    add_string(gltf, &gltf->files, path);
}

static void free_strings(dp_gltf *gltf, dp_strings *strings) {
    dp_free(&gltf->host, strings->items);
    json_decref(strings->seen);
}

void dp_gltf_close(dp_gltf *gltf) {
    for (size_t i = 0; i < gltf->open_file_count; i++)
        dp_file_close(&gltf->open_files[i], &gltf->host);
    dp_free(&gltf->host, gltf->open_files);
    for (size_t i = 0; i < gltf->kept_count; i++)
        dp_free(&gltf->host, gltf->kept[i]);
    dp_free(&gltf->host, gltf->kept);
    dp_free(&gltf->host, gltf->warning_kinds);
    free_strings(gltf, &gltf->warnings);
    free_strings(gltf, &gltf->files);
    json_decref(gltf->root);
}
