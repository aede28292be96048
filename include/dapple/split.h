/* Splitting a set across several micromaps, for a device that limits the records in one. */
#ifndef DAPPLE_SPLIT_H
#define DAPPLE_SPLIT_H

#include "fit.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A run of one mesh's triangles, to be built as a geometry of its own. */
typedef struct dapple_range {
    uint32_t first_triangle, triangle_count; /* in the original mesh */
    uint32_t part;                           /* the set that holds it */
    uint32_t part_mesh;                      /* its mesh in that set, whose triangle 0 is first_triangle */
} dapple_range;

typedef struct dapple_split {
    const dapple_set *const *parts;
    uint32_t part_count; /* at least 1 */
    /* Mesh m has ranges[first_range[m]] up to, but not including, ranges[first_range[m + 1]]. There is at
     * least one, and together they cover its triangles in order. */
    const dapple_range *ranges;
    const uint32_t *first_range;
    uint32_t mesh_count;
    const dapple_set *whole;  /* what was split: the caller's set, or a lowered copy that the split owns */
    uint64_t bytes;           /* of all parts, with 8-bit indices widened unless they are allowed */
    uint32_t meshes_cut;      /* that have several ranges */
    uint32_t records_lowered; /* of the caller's set, those above the target's level limits */
    bool lossy;               /* the target is lossy, and the set has no 2-state record to prevent it */
} dapple_split;

/* Copies `set` into parts of at most `max_records` records. Every lookup gives what it did. To keep a mesh in
 * one range a record may be repeated in another part, but the repeats add at most an eighth to the records'
 * and states' bytes. Past that, and if it passes the limit alone, a mesh is cut where its triangles change
 * part. Indices get the narrowest width, which is 8 bits only with `byte_indices`. */
DAPPLE_API dapple_status dapple_split_create(const dapple_set *set, uint64_t max_records, bool byte_indices,
                                             const dapple_host *host, dapple_split **split,
                                             dapple_error *error);

/* All zero, or a NULL pointer, gives the defaults. */
typedef struct dapple_split_options {
    uint64_t max_part_bytes; /* of one part's records and states, unless it has only one record; 0 for any */
    bool whole_meshes;       /* never cut a mesh: lower the set until none has to be cut */
    /* Aim at parts of this size; 0 for no aim. It never costs detail: it is doubled while it would take more
     * than 32 cuts for each part, or more than are allowed at all. */
    uint64_t preferred_part_bytes;
} dapple_split_options;

/* What a device builds of `set`, as the Vulkan builder finds it. Levels and bytes past the target are lowered
 * by dapple_fit(). Records past its max_records are kept, in further parts. So that ranges cannot multiply
 * memory either, it makes at most 4,096 cuts, or one for every 256 bytes of the set if that is more, and
 * lowers a set that would need more. Nothing is copied unless it has to change, so `set` must outlive the
 * split. */
DAPPLE_API dapple_status dapple_split_fit(const dapple_set *set, const dapple_target *target,
                                          const dapple_worth *worth, const dapple_split_options *options,
                                          const dapple_host *host, dapple_split **split, dapple_error *error);

/* Frees the parts too. NULL is fine. */
DAPPLE_API void dapple_split_destroy(dapple_split *split);

#ifdef __cplusplus
}
#endif
#endif
