/* Telling whether a bake still belongs to its meshes.
 *
 * A fingerprint follows what each corner of each triangle holds, so strides, index widths, topology and
 * vertex numbering do not enter it. Nor do weights, which cannot make a state wrong. It is the same on
 * every platform and in every release. */
#ifndef DAPPLE_FINGERPRINT_H
#define DAPPLE_FINGERPRINT_H

#include "bake.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Fills one fingerprint per mesh. A texture is read once, and not at all if it has a `hash`. */
DAPPLE_API dapple_status dapple_fingerprint_meshes(const dapple_mesh *meshes, uint32_t mesh_count,
                                                   const dapple_host *host, dapple_fingerprint *fingerprints,
                                                   dapple_error *error);

/* Hashes the sizes, types and texels of all of a texture's mips; never 0. Storing the result in
 * `texture->hash` leaves fingerprints as they were, and saves them from reading the texels. */
DAPPLE_API dapple_status dapple_hash_texture(const dapple_texture *texture, const dapple_host *host,
                                             uint64_t *hash, dapple_error *error);

/* For the key of a cache of bakes. It covers every option that can change a bake's bytes, and the library's
 * version; NULL stands for the defaults. Options make no bake stale, so fingerprints leave them out. A whole
 * key is this, the meshes' fingerprints, and their weights or positions. Of a back end it
 * knows only that there is one, so add which, and its device. */
DAPPLE_API uint64_t dapple_hash_bake_options(const dapple_bake_options *options);

typedef enum dapple_change {
    DAPPLE_CHANGED_TRIANGLES = 1 << 0,
    DAPPLE_CHANGED_UVS = 1 << 1,
    DAPPLE_CHANGED_TRANSFORM = 1 << 2,
    DAPPLE_CHANGED_ALPHA = 1 << 3,
    DAPPLE_CHANGED_CUTOFF = 1 << 4,
    DAPPLE_CHANGED_SAMPLER = 1 << 5,
    DAPPLE_CHANGED_SETTINGS = 1 << 6 /* format, levels, priority, allow_opaque */
} dapple_change;

DAPPLE_API bool dapple_fingerprint_recorded(const dapple_fingerprint *fingerprint);

/* The dapple_change bits that differ; 0 if either side was not recorded. Order is hashed through the
 * corners' values, so a change of UVs or alpha hides a change of order made with it. */
DAPPLE_API uint32_t dapple_fingerprint_changes(const dapple_fingerprint *baked,
                                               const dapple_fingerprint *now);

#define DAPPLE_CHANGES_TEXT_SIZE 128

/* Writes a list such as "UVs, cutoff" and returns `text`. */
DAPPLE_API const char *dapple_describe_changes(uint32_t changes, char text[DAPPLE_CHANGES_TEXT_SIZE]);

/* The check for an engine to make at load. Fails with DAPPLE_ERROR_DATA, naming the first stale mesh and
 * what changed, unless `set` was baked from `meshes`. Changes in `ignored` pass. A set without
 * fingerprints fails with DAPPLE_ERROR_UNSUPPORTED. */
DAPPLE_API dapple_status dapple_check_fresh(const dapple_set *set, const dapple_mesh *meshes,
                                            uint32_t mesh_count, uint32_t ignored, const dapple_host *host,
                                            dapple_error *error);

#ifdef __cplusplus
}
#endif
#endif
