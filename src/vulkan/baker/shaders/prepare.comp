#version 460
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_samplerless_texture_functions : require
/* Copies a tile of one channel, from an image if FROM_IMAGE is defined or else from memory, and adds it to
 * the planes and the ranges. All later passes read these, so they need no descriptors. */
#include "memory.glsl"

layout(push_constant) uniform Push {
    dp_vk_prepare_constants push;
};

/* An invocation takes a strip that is 4 texels wide and a block high. */
const uint STRIPS = DP_VK_TILE / 4;

shared uvec2 strip_ranges[DP_VK_GROUP], quarter_ranges[16];
shared uvec2 strip_offenders[DP_VK_GROUP]; /* for each side, four bits a row */

/* Adding this rounds a small number to a whole one, and leaves that in the low bits. It is far quicker than a
 * conversion. */
const float WHOLE_BIAS = 12582912;

bool is_bad = false;

#ifdef FROM_IMAGE
layout(set = 0, binding = 0) uniform texture2D image;

bool is_as_described() {
    return push.image_level < textureQueryLevels(image) &&
           uvec2(textureSize(image, int(push.image_level))) == uvec2(push.mip.width, push.mip.height);
}

/* With a constant channel, the device fetches only that. */
void read_channel(uvec2 first, uint channel, out vec4 rows[DP_VK_BLOCK]) {
    [[unroll]] for (uint i = 0; i < 4 * DP_VK_BLOCK; i++) {
        const uvec2 at = min(first + uvec2(i % 4, i / 4), uvec2(push.mip.width, push.mip.height) - 1);
        rows[i / 4][i % 4] = texelFetch(image, ivec2(at), int(push.image_level))[channel];
    }
}

/* Gives raw values. Only 0 and 1 themselves may become 0 and 1, as the thresholds take those to be exact. */
void read_strip(uvec2 first, out vec4 rows[DP_VK_BLOCK]) {
    [[unroll]] for (uint channel = 0; channel < 4; channel++)
        if (channel == push.channel)
            read_channel(first, channel, rows);
    if (push.mip.shift == 2)
        return;
    const float one = push.mip.shift == 0 ? 255 : 65535;
    /* A normalised integer comes back within a rounding of itself, which the thresholds allow for. */
    vec4 excess = vec4(0);
    [[unroll]] for (uint row = 0; row < DP_VK_BLOCK; row++) {
        precise vec4 scaled = rows[row] * one, raw = (scaled + WHOLE_BIAS) - WHOLE_BIAS;
        if (push.rounding > 0)
            raw = clamp(raw, vec4(greaterThan(scaled, vec4(0))), one - vec4(lessThan(scaled, vec4(one))));
        excess = max(excess, abs(scaled - raw) - raw * (DP_ROUNDING / 2));
        rows[row] = raw;
    }
    is_bad = any(greaterThan(excess, vec4(push.rounding)));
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

void read_strip(uvec2 first, out vec4 rows[DP_VK_BLOCK]) {
    [[unroll]] for (uint row = 0; row < DP_VK_BLOCK; row++)
        rows[row] = read_four(uvec2(first.x, min(first.y + row, push.mip.height - 1)));
}
#endif

/* Rows past the mip's end repeat its last. Floats that are not finite become BAD_TEXEL. */
void write_strip(uvec2 first, inout vec4 rows[DP_VK_BLOCK]) {
    const uint pitch = dp_vk_pitch(push.mip.width) / 4 << push.mip.shift,
               last_row = push.mip.height - 1 - first.y;
    Words to = Words(offset_by(push.mip.texels, first.y * pitch + (first.x / 4 << push.mip.shift), 4));
    if (push.mip.shift == 0) {
        [[unroll]] for (uint row = 0; row < DP_VK_BLOCK; row++) {
            const uvec4 whole = floatBitsToUint(rows[row] + WHOLE_BIAS);
            to.at[min(row, last_row) * pitch] =
                (whole.x & 255) | (whole.y & 255) << 8 | whole.z << 16 | whole.w << 24;
        }
        return;
    }
    [[unroll]] for (uint row = 0; row < DP_VK_BLOCK; row++) {
        const uint at = min(row, last_row) * pitch;
        if (push.mip.shift == 1) {
            const uvec4 whole = floatBitsToUint(rows[row] + WHOLE_BIAS);
            to.at[at] = (whole.x & 65535) | whole.y << 16;
            to.at[at + 1] = (whole.z & 65535) | whole.w << 16;
            continue;
        }
        const uvec4 sizes = floatBitsToUint(rows[row]) & 0x7fffffffu;
        rows[row] = mix(vec4(BAD_TEXEL), rows[row], lessThan(sizes, uvec4(floatBitsToUint(DP_HUGE_TEXEL))));
        [[unroll]] for (uint i = 0; i < 4; i++)
            to.at[at + i] = floatBitsToUint(rows[row][i]);
    }
}

void copy_strip(uvec2 first, out uvec2 range, out uvec2 offenders) {
    vec4 rows[DP_VK_BLOCK];
    read_strip(first, rows);
    write_strip(first, rows);
    float least = BAD_TEXEL, most = -BAD_TEXEL;
    const float transparent_below = min(push.transparent_below, BAD_TEXEL);
    offenders = uvec2(0);
    [[unroll]] for (uint i = 0; i < 4 * DP_VK_BLOCK; i++) {
        const float texel = rows[i / 4][i % 4];
        least = min(least, texel);
        most = max(most, texel);
        offenders |= uvec2(texel >= transparent_below ? 1u << i : 0, texel < push.opaque_from ? 1u << i : 0);
    }
    if (most == BAD_TEXEL) {
        [[unroll]] for (uint i = 0; i < 4 * DP_VK_BLOCK; i++)
            offenders.y |= rows[i / 4][i % 4] == BAD_TEXEL ? 1u << i : 0;
    }
    is_bad = is_bad || (push.mip.shift < 2 && (least < 0 || most > (push.mip.shift == 0 ? 255 : 65535)));
    range = encode_range(least, most);
}

/* A lane gathers one word of each plane from eight strips. */
void write_planes(uvec2 tile) {
    const uint row = LANE % DP_VK_TILE, column = LANE / DP_VK_TILE;
    uvec2 words = uvec2(0);
    [[unroll]] for (uint i = 0; i < 8; i++)
        words |=
            (strip_offenders[row / DP_VK_BLOCK * STRIPS + column * 8 + i] >> 4 * (row % DP_VK_BLOCK) & 15)
            << 4 * i;
    const uvec2 at = uvec2(tile.x * 2 + column, tile.y * DP_VK_TILE + row);
    if (at.x * 32 < push.mip.width && at.y < push.mip.height) {
        Words(push.mip.planes).at[2 * (at.x * push.mip.height + at.y)] = words.x;
        Words(push.mip.planes).at[2 * (at.x * push.mip.height + at.y) + 1] = words.y;
    }
}

/* Levels above a tile's own are shared with other workgroups. */
void add_range(uint level, uvec2 at, uvec2 range) {
    const uint across = dp_vk_range_count(push.mip.width, level);
    if (at.x >= across || at.y >= dp_vk_range_count(push.mip.height, level))
        return;
    Words to =
        Words(offset_by(push.mip.ranges,
                        dp_vk_range_start(push.mip.width, push.mip.height, level) + at.y * across + at.x, 8));
    if (level < DP_VK_TILE_LEVELS) {
        to.at[0] = range.x;
        to.at[1] = range.y;
    } else {
        atomicMax(to.at[0], range.x);
        atomicMax(to.at[1], range.y);
    }
}

uvec2 block_range(uvec2 block) {
    const uint strip = block.y * STRIPS + 2 * block.x;
    return max(strip_ranges[strip], strip_ranges[strip + 1]);
}

void main() {
    const uint across = dp_vk_range_count(push.mip.width, DP_VK_TILE_LEVELS - 1);
    const uvec2 tile = uvec2(GROUP % across, GROUP / across);
    const uvec2 first = tile * DP_VK_TILE + uvec2(LANE % STRIPS * 4, LANE / STRIPS * DP_VK_BLOCK);
    uvec2 range = uvec2(0), offenders = uvec2(0);
    is_bad = !is_as_described();
    if (!is_bad && first.x < push.mip.width && first.y < push.mip.height)
        copy_strip(first, range, offenders);
    if (is_bad)
        Words(push.is_bad).at[0] = 1;
    strip_ranges[LANE] = range;
    strip_offenders[LANE] = offenders;
    barrier();

    write_planes(tile);
    if (LANE < 64) {
        add_range(0, tile * 8 + uvec2(LANE % 8, LANE / 8), block_range(uvec2(LANE % 8, LANE / 8)));
    } else if (LANE < 80) {
        const uvec2 at = uvec2(LANE % 4, LANE / 4 % 4);
        range = max(max(block_range(2 * at), block_range(2 * at + uvec2(1, 0))),
                    max(block_range(2 * at + uvec2(0, 1)), block_range(2 * at + 1)));
        quarter_ranges[LANE % 16] = range;
        add_range(1, tile * 4 + at, range);
    }
    barrier();

    /* Four lanes take level 2, and one takes each level from the tile's up. */
    const uint level = max(LANE, 3) - 1;
    if (level > push.mip.top_level)
        return;
    range = uvec2(0);
    [[unroll]] for (uint i = 0; i < 16; i++)
        range = max(range, level > 2 || LANE == i % 4 / 2 + i / 8 * 2 ? quarter_ranges[i] : uvec2(0));
    add_range(level, level == 2 ? tile * 2 + uvec2(LANE % 2, LANE / 2) : tile >> (level - 3), range);
}
