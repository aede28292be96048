/* Making mips for a texture that has none. If the renderer has mips of its own, bake from those instead:
 * states are exact only for the texels that the bake was given. */
#ifndef DAPPLE_MIPS_H
#define DAPPLE_MIPS_H

#include "mesh.h"

#ifdef __cplusplus
extern "C" {
#endif

/* The width or height of mip `mip`: halved each time, rounded down, and never below 1. */
DAPPLE_INLINE uint32_t dapple_mip_size(uint32_t size, uint32_t mip) {
    return mip < 32 && size >> mip ? size >> mip : 1;
}

/* The length of a full chain, down to 1x1. */
DAPPLE_API uint32_t dapple_mip_count(uint32_t width, uint32_t height);

/* The memory that mips 1 to mip_count - 1 of `image` take. */
DAPPLE_API size_t dapple_mip_bytes(const dapple_image *image, uint32_t mip_count);

/* Fills mips[1] to mips[mip_count - 1] from mips[0], in its type, packed in `memory`, which holds
 * dapple_mip_bytes(). The filter is a box: a texel is the mean of the area that it covers in the mip before,
 * rounded to nearest with halves up. For even sizes that is the mean of 2x2 texels. */
DAPPLE_API dapple_status dapple_generate_mips(dapple_image *mips, uint32_t mip_count, void *memory,
                                              dapple_error *error);

#ifdef __cplusplus
}
#endif
#endif
