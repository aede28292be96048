/* Checks of the caller's input, with errors that name the field. Texels are checked when opened. */
#ifndef DP_MESH_CHECK_H
#define DP_MESH_CHECK_H

#include <dapple/mesh.h>

dapple_status dp_check_material(const dapple_material *material, dapple_error *error);
dapple_status dp_check_worth(const float *weights, uint32_t count, float priority, dapple_error *error);

/* Among the first `count` of its indices, of which there is at least one. */
uint32_t dp_highest_index(const dapple_mesh *mesh, size_t count);

/* Afterwards every index of every mesh is below its vertex count. */
dapple_status dp_check_meshes(const dapple_mesh *meshes, uint32_t mesh_count, dapple_error *error);

#endif
