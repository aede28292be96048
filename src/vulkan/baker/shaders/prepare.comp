#version 460
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_samplerless_texture_functions : require
/* Copies a tile of one channel, from an image if FROM_IMAGE is defined or else from memory, and finds the
 * ranges of its blocks. All later passes read the copy, so they need no descriptors. */
#include "memory.glsl"

layout(push_constant) uniform Push {
    dp_vk_prepare_constants push;
};

layout(buffer_reference, std430, buffer_reference_align = 8) writeonly buffer Ranges {
    vec2 at[];
};

/* An invocation takes a strip that is 4 texels wide and a block high. */
const uint STRIPS = DP_VK_TILE / 4;

shared vec2 strip_ranges[DP_VK_GROUP], quarter_ranges[16];
shared uint tile_error;

float error = 0; /* in alpha */

#ifdef FROM_IMAGE
layout(set = 0, binding = 0) uniform texture2D image;

bool is_as_described() {
    return push.image_level < textureQueryLevels(image) &&
           uvec2(textureSize(image, int(push.image_level))) == uvec2(push.mip.width, push.mip.height);
}

/* Only 0 and 1 themselves may become 0 and 1, as the thresholds take those to be exact. */
float round_texel(float alpha, float one) {
    const float raw = clamp(roundEven(alpha * one), alpha > 0 ? 1 : 0, alpha < 1 ? one - 1 : one);
    const float off = abs(alpha * one - raw);
    /* A normalised integer comes back within a rounding of itself, which the thresholds allow for. */
    if (!is_finite(alpha) || alpha < 0 || alpha > 1)
        error = BAD_TEXEL;
    else if (off > raw * (DP_ROUNDING / 2))
        error = max(error, off / one + DP_ROUNDING);
    return raw;
}

vec4 read_four(uvec2 at) {
    vec4 four;
    [[unroll]] for (uint i = 0; i < 4; i++) {
        const ivec2 texel = ivec2(min(at.x + i, push.mip.width - 1), at.y);
        four[i] = texelFetch(image, texel, int(push.image_level))[push.channel];
        if (push.mip.shift < 2)
            four[i] = round_texel(four[i], push.mip.shift == 0 ? 255 : 65535);
    }
    return four;
}
#else
bool is_as_described() {
    return true;
}

/* The host has repeated each row's last texel up to the pitch. */
vec4 read_four(uvec2 at) {
    ReadWords from =
        ReadWords(offset_by(push.from, at.y * dp_vk_pitch(push.mip.width) + at.x, 1u << push.mip.shift));
    if (push.mip.shift == 0)
        return vec4(uvec4(from.at[0]) >> uvec4(0, 8, 16, 24) & 255u);
    if (push.mip.shift == 1)
        return vec4(uvec2(from.at[0], from.at[1]).xxyy >> uvec4(0, 16, 0, 16) & 65535u);
    return uintBitsToFloat(uvec4(from.at[0], from.at[1], from.at[2], from.at[3]));
}
#endif

vec2 copy_four(uvec2 at) {
    vec4 four = read_four(at);
    Words to =
        Words(offset_by(push.mip.texels, at.y * dp_vk_pitch(push.mip.width) + at.x, 1u << push.mip.shift));
    const uvec4 whole = uvec4(four);
    if (push.mip.shift == 0) {
        to.at[0] = whole.x | whole.y << 8 | whole.z << 16 | whole.w << 24;
    } else if (push.mip.shift == 1) {
        to.at[0] = whole.x | whole.y << 16;
        to.at[1] = whole.z | whole.w << 16;
    } else {
        [[unroll]] for (uint i = 0; i < 4; i++) {
            four[i] = is_finite(four[i]) && abs(four[i]) < DP_HUGE_TEXEL ? four[i] : BAD_TEXEL;
            to.at[i] = floatBitsToUint(four[i]);
        }
    }
    return vec2(min(min(four.x, four.y), min(four.z, four.w)), max(max(four.x, four.y), max(four.z, four.w)));
}

void write_range(uint level, uvec2 tile, uvec2 within, vec2 range) {
    const uvec2 at = (tile << (DP_VK_TILE_LEVELS - 1 - level)) + within;
    const uint across = dp_vk_range_count(push.mip.width, level);
    if (at.x < across && at.y < dp_vk_range_count(push.mip.height, level))
        Ranges(push.mip.ranges)
            .at[dp_vk_range_start(push.mip.width, push.mip.height, level) + at.y * across + at.x] = range;
}

vec2 block_range(uvec2 block) {
    const uint strip = block.y * STRIPS + 2 * block.x;
    return join(strip_ranges[strip], strip_ranges[strip + 1]);
}

void main() {
    const uint across = dp_vk_range_count(push.mip.width, DP_VK_TILE_LEVELS - 1);
    const uvec2 tile = uvec2(GROUP % across, GROUP / across);
    const uvec2 first = tile * DP_VK_TILE + uvec2(LANE % STRIPS * 4, LANE / STRIPS * DP_VK_BLOCK);
    if (LANE == 0)
        tile_error = 0;
    vec2 range = EMPTY_RANGE;
    if (!is_as_described())
        error = BAD_TEXEL;
    else if (first.x < push.mip.width) {
        [[unroll]] for (uint row = 0; row < DP_VK_BLOCK; row++)
            if (first.y + row < push.mip.height)
                range = join(range, copy_four(first + uvec2(0, row)));
    }
    strip_ranges[LANE] = range;
    barrier();

    if (error > 0)
        atomicMax(tile_error, floatBitsToUint(error));
    if (LANE < 64) {
        write_range(0, tile, uvec2(LANE % 8, LANE / 8), block_range(uvec2(LANE % 8, LANE / 8)));
    } else if (LANE < 80) {
        const uvec2 at = uvec2(LANE % 4, LANE / 4 % 4);
        range = join(join(block_range(2 * at), block_range(2 * at + uvec2(1, 0))),
                     join(block_range(2 * at + uvec2(0, 1)), block_range(2 * at + 1)));
        quarter_ranges[LANE % 16] = range;
        write_range(1, tile, at, range);
    }
    barrier();

    if (LANE < 5) {
        range = EMPTY_RANGE;
        for (uint i = 0; i < 16; i++)
            if (LANE == 4 || LANE == i % 4 / 2 + i / 8 * 2)
                range = join(range, quarter_ranges[i]);
        write_range(2 + LANE / 4, tile, uvec2(LANE % 2, LANE / 2 % 2), range);
    }
    if (LANE == 5)
        Ranges(push.mip.ranges)
            .at[dp_vk_range_start(push.mip.width, push.mip.height, push.mip.top_level + 1) + GROUP] =
            vec2(uintBitsToFloat(tile_error));
}
