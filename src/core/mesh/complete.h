/* Filling in what a caller may leave out of a mesh, so that the code after it need not ask. */
#ifndef DP_MESH_COMPLETE_H
#define DP_MESH_COMPLETE_H

#include "base/workers.h"

#include <dapple/mesh.h>

/* The meshes have passed dapple_check_meshes(). An empty one gets a material if it has none, and one with
 * positions gets weights if it has none and `weigh` is set. If any needs that, `*meshes` becomes a copy, in
 * `*memory` for dp_free(). */
dapple_status dp_complete_meshes(const dapple_mesh **meshes, uint32_t count, bool weigh, dp_workers *workers,
                                 void **memory, dapple_error *error);

#endif
