#ifndef DP_MESH_CHECK_H
#define DP_MESH_CHECK_H

#include "base/error.h"
#include "base/workers.h"

#include <dapple/check.h>

dapple_status dp_check_texture(const dapple_texture *texture, dapple_error *error);

/* The arrays of a mesh alone: its materials may be NULL, and are not checked. */
dapple_status dp_check_triangles(const dapple_mesh *mesh, dapple_error *error);

/* Without a material, whatever UVs there are count. */
static inline bool dp_surface_reads_uvs(const dapple_surface *surface) {
    return surface->material ? surface->material->texture != NULL : surface->uvs.data != NULL;
}

/* dapple_check_meshes(), with long arrays shared among `workers`, which may be NULL. */
dapple_status dp_check_meshes_on(dp_workers *workers, const dapple_mesh *meshes, uint32_t mesh_count,
                                 dapple_error *error);

#endif
