/* One glTF file: its JSON tree, the memory made from it, and what went wrong in reading it.
 *
 * Failure is sticky. The first one is kept, and every reader then goes on giving values that are safe to
 * use, so callers ask dp_failed() only before they follow a pointer or start on real work. */
#ifndef DP_GLTF_DOCUMENT_H
#define DP_GLTF_DOCUMENT_H

#include "base/error.h"
#include "scene/io/file.h"

#include <dapple/scene.h>

#include <jansson.h>

typedef struct dp_bytes {
    const uint8_t *data;
    size_t size;
} dp_bytes;

typedef struct dp_strings {
    const char **items;
    size_t count, capacity;
    json_t *seen;
} dp_strings;

typedef struct dp_gltf {
    dapple_host host; /* the allocator alone */
    dapple_error failure;
    const char *path;
    const char *folder; /* that of `path` with links followed, once it has been needed */
    json_t *root;
    dp_bytes root_text;
    dp_bytes binary_chunk; /* of a .glb */

    struct dp_buffer *buffers;
    struct dp_buffer_view *views;
    struct dp_accessor *accessors;
    uint32_t buffer_count, view_count, accessor_count;

    dp_strings warnings, files;
    const char **warning_kinds;
    size_t warning_kind_capacity;
    void **kept;
    size_t kept_count, kept_capacity;
    dp_file *open_files;
    size_t open_file_count, open_file_capacity;
    uint64_t decoded_bytes;
} dp_gltf;

/* The header and the chunk types of a .glb file. */
enum {
    DP_GLB_MAGIC = 0x46546c67,
    DP_GLB_JSON = 0x4e4f534a,
    DP_GLB_BINARY = 0x004e4942,
    DP_GLB_HEADER_BYTES = 12,
    DP_GLB_CHUNK_HEADER_BYTES = 8
};

void dp_gltf_close(dp_gltf *gltf);

/* ---- Failure ---- */

static inline bool dp_failed(const dp_gltf *gltf) {
    return gltf->failure.status != DAPPLE_OK;
}

/* The message starts with the file and the JSON path of `where`.`key`. Either may be NULL. */
DP_PRINTF(5)
void dp_fail_at(dp_gltf *gltf, dapple_status status, const json_t *where, const char *key, const char *format,
                ...);

/* The same for a file that breaks the format, with the usual remedy. */
DP_PRINTF(4) void dp_damaged(dp_gltf *gltf, const json_t *where, const char *key, const char *format, ...);

/* Makes the failure of a call that wrote `error` the document's own. True if the call succeeded. */
bool dp_take_result(dp_gltf *gltf, dapple_status status, const dapple_error *error);

/* Fails as out of memory unless `succeeded`, which it returns. */
static inline bool dp_allocated(dp_gltf *gltf, bool succeeded) {
    if (!succeeded && !dp_failed(gltf))
        dp_error_set(&gltf->failure, DAPPLE_ERROR_MEMORY, "out of memory");
    return succeeded;
}

/* Ends a public call: gives the caller the failure, if there is one, and clears it. */
dapple_status dp_hand_over_failure(dp_gltf *gltf, dapple_error *error);

/* ---- Memory that lives as long as the document. NULL comes only with a failure. ---- */

void *dp_keep(dp_gltf *gltf, size_t count, size_t size); /* zeroed */
void *dp_adopt(dp_gltf *gltf, void *memory);             /* from dp_alloc(); NULL counts as out of memory */
DP_PRINTF(2) const char *dp_keep_text(dp_gltf *gltf, const char *format, ...); /* "" on failure */

/* Opens a file. Its failure is the caller's to report. */
dapple_status dp_keep_file(dp_gltf *gltf, const char *path, size_t max_size, dp_bytes *bytes,
                           dapple_error *error);

/* Counts bytes of geometry made for `where` against DAPPLE_MAX_DECODED_BYTES. */
bool dp_count_decoded(dp_gltf *gltf, const json_t *where, uint64_t bytes);

/* Counts them and allocates. The memory is not initialised. */
void *dp_keep_decoded(dp_gltf *gltf, const json_t *where, uint32_t count, size_t size);

/* ---- What the caller is told. Repeats are dropped. ---- */

DP_PRINTF(3) void dp_gltf_warn(dp_gltf *gltf, const char *kind, const char *format, ...);
void dp_add_dependency(dp_gltf *gltf, const char *path);

#endif
