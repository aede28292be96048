#ifndef DP_MIP_KEY_H
#define DP_MIP_KEY_H

#include "shared/guard_band.h"

#include <dapple/mesh.h>

/* One mip of a texture under one sampler and one alpha test. It has no padding, and compares as bytes. */
typedef struct dp_mip_key {
    const dapple_texture *texture;
    dp_alpha_test test;
    float border_alpha;
    uint8_t mip, nearest, wrap_u, wrap_v;
    uint64_t unused;
} dp_mip_key;

/* A material with no texture gets a white one. Two states come from one cut, between the thresholds. */
dp_mip_key dp_mip_key_of(const dapple_material *material, dapple_format format, bool has_vertex_alpha,
                         uint32_t mip);

#endif
