#ifndef DP_MESH_TEXTURE_H
#define DP_MESH_TEXTURE_H

#include "base/workers.h"

#include <dapple/mesh.h>

/* dapple_texture_open(), with blocks decoded on `workers`. Those may be NULL, as they must be within a loop.
 */
dapple_status dp_texture_open(const dapple_texture *texture, const dapple_host *host, dp_workers *workers,
                              dapple_image mips[DAPPLE_MAX_MIPS], dapple_error *error);

/* The first mip that has texels. */
static inline const dapple_image *dp_finest_mip(const dapple_texture *texture) {
    return &texture->mips[texture->first_resident_mip];
}

/* Whether opening it takes time: it is loaded on demand, or decoded from blocks. */
bool dp_texture_is_slow_to_open(const dapple_texture *texture);

#endif
