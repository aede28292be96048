/* Block-compressed texels. Each decoder gives one channel of a 4x4 block, row by row. */
#ifndef DP_BLOCKS_H
#define DP_BLOCKS_H

#include <dapple/settings.h>

typedef void dp_block_decoder(const uint8_t *block, dapple_channel channel, uint8_t texels[16]);

/* BC4 is BC5's red. */
dp_block_decoder dp_bc1_decode, dp_bc2_decode, dp_bc3_decode, dp_bc5_decode, dp_bc7_decode;

/* Direct3D lets a GPU miss a value between two endpoints of BC1 to BC5 by 3% of their distance plus 1/255,
 * and our rounding adds up to 1/255 more. 0 and 1 must come out exactly, and so must all of BC7. */
#define DP_BLOCK_TOLERANCE (0.03f + 2.0f / 255)

#endif
