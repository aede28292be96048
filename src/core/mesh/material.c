#include <dapple/mesh.h>

#include "base/mark.h"

#include <float.h>

dapple_material dapple_mask_material(const dapple_texture *texture, float cutoff) {
    return (dapple_material){.texture = texture,
                             .uv_transform = {{1, 0, 0}, {0, 1, 0}},
                             .factor = 1,
                             .transparent_below = cutoff,
                             .opaque_from = cutoff,
                             .allow_opaque = true,
                             .format = DAPPLE_FORMAT_4_STATE,
                             .level_rule = DAPPLE_LEVEL_BY_VALUE,
                             .level = DAPPLE_MAX_LEVEL,
                             .texels_per_edge = 2,
                             .mark = DP_MARK};
}

dapple_material dapple_blend_material(const dapple_texture *texture) {
    dapple_material material = dapple_mask_material(texture, 1);
    material.transparent_below = FLT_MIN;
    return material;
}
