#include "core/bake/mip_key.h"

#include "shared/material.h"

#include <string.h>

static const uint8_t white_texel = 255;
static const dapple_image white_image = {&white_texel, 1, 1, DAPPLE_UNORM8, 1, 1};
static const dapple_texture white = {.mips = &white_image, .mip_count = 1};

dp_mip_key dp_mip_key_of(const dapple_material *material, dapple_format format, bool has_vertex_alpha,
                         uint32_t mip) {
    const dapple_sampler sampler = dp_sampler_of(material);
    dp_mip_key key;
    memset(&key, 0, sizeof key);
    key.texture = material->texture ? material->texture : &white;
    key.test = dp_alpha_test_of(material, format);
    if (has_vertex_alpha && format == DAPPLE_FORMAT_4_STATE)
        key.test = dp_test_for_vertex_alpha(key.test);
    key.border_alpha = sampler.border_alpha;
    key.mip = (uint8_t)mip;
    key.nearest = sampler.filter == DAPPLE_FILTER_NEAREST;
    key.wrap_u = (uint8_t)sampler.wrap_u;
    key.wrap_v = (uint8_t)sampler.wrap_v;
    return key;
}
