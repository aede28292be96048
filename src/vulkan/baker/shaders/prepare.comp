#version 460
#extension GL_GOOGLE_include_directive : require
/* Copies a tile of one channel, from an image if FROM_IMAGE is defined or else from memory, and adds it to
 * the planes and the ranges. All later passes read these, so they need no descriptors. */
#include "memory.glsl"

layout(push_constant) uniform Push {
    dp_vk_prepare_constants push;
};

/* An invocation takes a strip that is 4 texels wide and a block high, this many rows at a time. */
const uint STRIPS = DP_VK_TILE / 4, ROWS = 4;

shared uvec2 strip_offenders[DP_VK_GROUP]; /* for each side, four bits a row */

/* The strips' ranges, and then those of the tile's levels. Each is in Z order, so that the ranges that make
 * up one lie together. */
shared uvec2 strip_ranges[DP_VK_GROUP], tile_ranges[64 + 16 + 4 + 1];

/* Adding this rounds a small number to a whole one, and leaves that in the low bits. It is far quicker than a
 * conversion. */
const float WHOLE_BIAS = 12582912;

bool is_bad = false;

#ifdef FROM_IMAGE
layout(set = 0, binding = 0) uniform sampler2D image;

bool is_as_described() {
    return push.image_level < textureQueryLevels(image) &&
           uvec2(textureSize(image, int(push.image_level))) == uvec2(push.mip.width, push.mip.height);
}

/* With a constant channel, the device fetches only that. */
void read_channel(uvec2 first, uint channel, out vec4 rows[ROWS]) {
    [[unroll]] for (uint i = 0; i < 4 * ROWS; i++) {
        const uvec2 at = min(first + uvec2(i % 4, i / 4), uvec2(push.mip.width, push.mip.height) - 1);
        rows[i / 4][i % 4] = texelFetch(image, ivec2(at), int(push.image_level))[channel];
    }
}

/* The same, four texels at a time, which only a view's first mip allows. */
void gather_channel(uvec2 first, out vec4 rows[ROWS]) {
    [[unroll]] for (uint i = 0; i < ROWS; i++) {
        const uint column = i % 2 * 2, row = i / 2 * 2;
        const vec2 at = (vec2(first) + vec2(column + 1, row + 1)) / vec2(push.mip.width, push.mip.height);
        const vec4 four = push.channel == 0   ? textureGather(image, at, 0)
                          : push.channel == 1 ? textureGather(image, at, 1)
                          : push.channel == 2 ? textureGather(image, at, 2)
                                              : textureGather(image, at, 3);
        rows[row][column] = four.w;
        rows[row][column + 1] = four.z;
        rows[row + 1][column] = four.x;
        rows[row + 1][column + 1] = four.y;
    }
}

/* Gives raw values. Only 0 and 1 themselves may become 0 and 1, as the thresholds take those to be exact. */
void read_rows(uvec2 first, out vec4 rows[ROWS]) {
    if (push.image_level == 0) {
        gather_channel(first, rows);
    } else {
        [[unroll]] for (uint channel = 0; channel < 4; channel++)
            if (channel == push.channel)
                read_channel(first, channel, rows);
    }
    if (push.mip.shift == 2)
        return;
    const float one = push.mip.shift == 0 ? 255 : 65535;
    vec4 scaled[ROWS], excess = vec4(0);
    uvec4 bits = uvec4(0);
    [[unroll]] for (uint row = 0; row < ROWS; row++) {
        bits |= floatBitsToUint(rows[row]);
        /* With the quarter it does not matter whether the device rounds to the nearest or down. */
        precise vec4 product = rows[row] * one, raw = (product + 0.25 + WHOLE_BIAS) - WHOLE_BIAS;
        scaled[row] = product;
        rows[row] = raw;
    }
    [[dont_flatten]] if (push.rounding > 0) {
        [[unroll]] for (uint row = 0; row < ROWS; row++)
            rows[row] = clamp(rows[row], vec4(greaterThan(scaled[row], vec4(0))),
                              one - vec4(lessThan(scaled[row], vec4(one))));
    }
    /* A normalised integer comes back within a rounding of itself, which the thresholds allow for. */
    [[unroll]] for (uint row = 0; row < ROWS; row++)
        excess = max(excess, abs(scaled[row] - rows[row]) - rows[row] * (DP_ROUNDING / 2));
    const uint two_or_more = floatBitsToUint(2.0); /* or not a number */
    is_bad = is_bad || any(greaterThan(excess, vec4(push.rounding))) || (bits & two_or_more) != uvec4(0);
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

void read_rows(uvec2 first, out vec4 rows[ROWS]) {
    [[unroll]] for (uint row = 0; row < ROWS; row++)
        rows[row] = read_four(uvec2(first.x, min(first.y + row, push.mip.height - 1)));
}
#endif

/* Rows past the mip's end repeat its last. Floats that are not finite become BAD_TEXEL. */
void write_rows(uvec2 first, inout vec4 rows[ROWS]) {
    const uint pitch = dp_vk_pitch(push.mip.width) / 4 << push.mip.shift,
               last_row = push.mip.height - 1 - first.y;
    Words to = Words(offset_by(push.mip.texels, first.y * pitch + (first.x / 4 << push.mip.shift), 4));
    if (push.mip.shift == 0) {
        [[unroll]] for (uint row = 0; row < ROWS; row++) {
            const uvec4 whole = floatBitsToUint(rows[row] + WHOLE_BIAS);
            to.at[min(row, last_row) * pitch] =
                (whole.x & 255) | (whole.y & 255) << 8 | whole.z << 16 | whole.w << 24;
        }
        return;
    }
    [[unroll]] for (uint row = 0; row < ROWS; row++) {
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
    float least = BAD_TEXEL, most = -BAD_TEXEL;
    const float transparent_below = min(push.transparent_below, BAD_TEXEL);
    offenders = uvec2(0);
    [[dont_unroll]] for (uint row = 0; row < DP_VK_BLOCK && first.y + row < push.mip.height; row += ROWS) {
        vec4 rows[ROWS];
        read_rows(first + uvec2(0, row), rows);
        write_rows(first + uvec2(0, row), rows);
        uvec2 found = uvec2(0);
        [[unroll]] for (uint i = 0; i < 4 * ROWS; i++) {
            const float texel = rows[i / 4][i % 4];
            least = min(least, texel);
            most = max(most, texel);
            found |= uvec2(texel >= transparent_below ? 1u << i : 0, texel < push.opaque_from ? 1u << i : 0);
        }
        if (most == BAD_TEXEL) {
            [[unroll]] for (uint i = 0; i < 4 * ROWS; i++)
                found.y |= rows[i / 4][i % 4] == BAD_TEXEL ? 1u << i : 0;
        }
        offenders |= found << 4 * row;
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
    if (at.x * 32 >= push.mip.width || at.y >= push.mip.height)
        return;
    Pairs to = Pairs(offset_by(push.mip.planes, at.x * dp_vk_column_rows(push.mip.height) + at.y, 8));
    to.at[0] = words;
    if (at.y < DP_VK_REPEATED_ROWS)
        to.at[push.mip.height] = words;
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

/* Where a level starts in tile_ranges. */
uint level_start(uint level) {
    return 0x54504000u >> 8 * level & 255;
}

uvec2 from_z_order(uint place) {
    const uvec2 bits = uvec2(place, place >> 1);
    return (bits & 1) | (bits >> 1 & 2) | (bits >> 2 & 4);
}

/* A lane for each of the tile's ranges, and for each level above. */
void write_ranges(uvec2 tile) {
    const uint top = DP_VK_TILE_LEVELS - 1;
    if (LANE < 64) {
        const uvec2 block = from_z_order(LANE);
        const uint strip = block.y * STRIPS + 2 * block.x;
        tile_ranges[LANE] = max(strip_ranges[strip], strip_ranges[strip + 1]);
    }
    [[dont_unroll]] for (uint level = 1; level <= top; level++) {
        barrier();
        const uint at = level_start(level - 1) + 4 * LANE;
        if (at < level_start(level))
            tile_ranges[level_start(level) + LANE] =
                max(max(tile_ranges[at], tile_ranges[at + 1]), max(tile_ranges[at + 2], tile_ranges[at + 3]));
    }
    barrier();
    const uint place = min(LANE, level_start(top)),
               own = uint(place >= 64) + uint(place >= 80) + uint(place >= 84);
    const uint level = own + LANE - place;
    if (level <= push.mip.top_level)
        add_range(level, (tile << top >> level) + from_z_order(place - level_start(own)), tile_ranges[place]);
}

void main() {
    const uint across = dp_vk_range_count(push.mip.width, DP_VK_TILE_LEVELS - 1);
    /* Far quicker than a division of integers, and with the half as exact. */
    const uint down = uint((GROUP + 0.5) / across);
    const uvec2 tile = uvec2(GROUP - down * across, down);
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
    write_ranges(tile);
}
