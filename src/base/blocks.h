/* Block-compressed texels, BC1 to BC7. A dapple_type for blocks names one channel: red's type plus 0 to 3. */
#ifndef DP_BLOCKS_H
#define DP_BLOCKS_H

#include <dapple/mesh.h>

/* Of one block; 0 for a type that is not one of blocks. */
size_t dp_block_bytes(dapple_type type);

/* How far a GPU's texel may lie from ours; 0 for a type that is not one of blocks. */
float dp_block_tolerance(dapple_type type);

/* The texture's own tolerance or that of its blocks, whichever is larger. */
float dp_texture_tolerance(const dapple_texture *texture);

/* Decodes `count` blocks that lie `stride` bytes apart into four rows of 4 * count bytes. */
void dp_decode_blocks(dapple_type type, const uint8_t *blocks, size_t stride, size_t count, uint8_t *rows);

#endif
