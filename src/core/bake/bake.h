#ifndef DP_BAKE_H
#define DP_BAKE_H

#include <dapple/bake_backend.h>

/* dapple_bake(), once its back end has been chosen. */
dapple_status dp_bake(const dapple_backend *backend, const dapple_mesh *meshes, uint32_t mesh_count,
                      const dapple_bake_options *options, const dapple_host *host, dapple_set **set,
                      dapple_bake_notes *notes, dapple_error *error);

#endif
