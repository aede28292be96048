#version 460
#extension GL_GOOGLE_include_directive : require
/* One workgroup to a mip: the ranges above those of the tiles, and the largest of the tiles' errors. */
#include "memory.glsl"

layout(push_constant) uniform Push {
    dp_vk_pyramid_constants push;
};

layout(buffer_reference, std430, buffer_reference_align = 8) readonly buffer Mips {
    dp_vk_mip at[];
};
layout(buffer_reference, std430, buffer_reference_align = 8) coherent buffer Ranges {
    vec2 at[];
};

shared uint error;

uvec2 range_counts(dp_vk_mip mip, uint level) {
    return uvec2(dp_vk_range_count(mip.width, level), dp_vk_range_count(mip.height, level));
}

void main() {
    const dp_vk_mip mip = Mips(push.mips).at[GROUP];
    Ranges ranges = Ranges(mip.ranges);
    if (LANE == 0)
        error = 0;
    barrier();

    const uvec2 tiles = range_counts(mip, DP_VK_TILE_LEVELS - 1);
    const uint errors = dp_vk_range_start(mip.width, mip.height, mip.top_level + 1);
    float most = 0;
    for (uint i = LANE; i < tiles.x * tiles.y; i += DP_VK_GROUP)
        most = max(most, ReadRanges(mip.ranges).at[errors + i].x);
    if (most > 0)
        atomicMax(error, floatBitsToUint(most));

    for (uint level = DP_VK_TILE_LEVELS; level <= mip.top_level; level++) {
        const uvec2 below = range_counts(mip, level - 1), here = range_counts(mip, level);
        const uint from = dp_vk_range_start(mip.width, mip.height, level - 1);
        for (uint i = LANE; i < here.x * here.y; i += DP_VK_GROUP) {
            const uvec2 first = 2 * uvec2(i % here.x, i / here.x), last = min(first + 1, below - 1);
            const uint upper = from + first.y * below.x, lower = from + last.y * below.x;
            ranges.at[dp_vk_range_start(mip.width, mip.height, level) + i] =
                join(join(ranges.at[upper + first.x], ranges.at[upper + last.x]),
                     join(ranges.at[lower + first.x], ranges.at[lower + last.x]));
        }
        memoryBarrierBuffer();
        barrier();
    }
    barrier();
    if (LANE == 0)
        ranges.at[0] = vec2(uintBitsToFloat(error));
}
