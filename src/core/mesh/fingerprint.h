#ifndef DP_MESH_FINGERPRINT_H
#define DP_MESH_FINGERPRINT_H

#include "base/workers.h"

#include <dapple/check.h>
#include <dapple/fingerprint.h>

/* dapple_fingerprint_meshes() for a caller that has workers and has run dp_complete_meshes(). */
dapple_status dp_fingerprint_meshes(const dapple_mesh *meshes, uint32_t mesh_count, dp_workers *workers,
                                    dapple_fingerprint *fingerprints, dapple_error *error);

/* What a mesh's corners add to its fingerprint. Only the hashes in `order` include a corner's position in the
 * mesh, so reordering or rotating triangles changes that sum and neither of the others. */
typedef struct dp_corner_sums {
    uint64_t order, uvs, alpha;
} dp_corner_sums;

/* The mesh has passed dp_check_triangles(). */
dp_corner_sums dp_sum_corners(const dapple_mesh *mesh);

/* Turns the fingerprint of `before`, whose sums are `old`, into that of `after`, without their textures.
 * Returns false if it is another mesh's. One that was not recorded stays so. */
bool dp_move_fingerprint(const dapple_mesh *before, dp_corner_sums old, const dapple_mesh *after,
                         dapple_fingerprint *fingerprint);

#endif
