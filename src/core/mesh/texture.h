/* Getting at a texture's texels, whether the caller holds them or loads them on demand. */
#ifndef DP_MESH_TEXTURE_H
#define DP_MESH_TEXTURE_H

#include <dapple/mesh.h>

/* Fills `mips` with checked images whose strides are never 0. On success, close the texture later. */
dapple_status dp_texture_open(const dapple_texture *texture, dapple_image mips[DAPPLE_MAX_MIPS],
                              dapple_error *error);
void dp_texture_close(const dapple_texture *texture, const dapple_image mips[DAPPLE_MAX_MIPS]);

#endif
