#ifndef DP_BC7_H
#define DP_BC7_H

#include <stdint.h>

enum {
    DP_CHANNEL_RED = 0,
    DP_CHANNEL_GREEN = 1,
    DP_CHANNEL_ALPHA = 3
};

/* One channel of a 4x4 block, row by row. */
void dp_bc7_decode(const uint8_t *block, uint32_t channel, uint8_t texels[16]);

#endif
