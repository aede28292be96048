/* Every pass starts with this: device memory by address, and the enums of the public headers. */
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_buffer_reference_uvec2 : require
#extension GL_EXT_control_flow_attributes : require

#include "vulkan/baker/tables.h"

layout(local_size_x = DP_VK_GROUP) in;

#define LANE gl_LocalInvocationIndex
#define GROUP (push.first_group + gl_WorkGroupID.x)

/* With PLAIN defined, a shader has only the code for the usual bake, which is under half of it. Such a bake
 * has lists with aligned indices and float UVs, no vertex alpha, four states, and linear, repeating views
 * with planes, whose texels are whole numbers and whose sizes are powers of two from 32. */
#ifdef PLAIN
const bool IS_PLAIN = true;
#else
const bool IS_PLAIN = false;
#endif

const uint TRANSPARENT = 0, OPAQUE = 1, UNKNOWN = 2, UNKNOWN_OPAQUE = 3;
const uint TYPE_FLOAT32 = 0, TYPE_FLOAT16 = 1, TYPE_UNORM16 = 2, TYPE_UNORM8 = 3, TYPE_SNORM16 = 4,
           TYPE_SINT16 = 5;
const uint WRAP_REPEAT = 0, WRAP_MIRROR = 1, WRAP_CLAMP = 2, WRAP_BORDER = 3, WRAP_MIRROR_ONCE = 4;
const uint TRIANGLE_STRIP = 1, TRIANGLE_FAN = 2;
const uint MODE_4_STATE = 0, MODE_2_STATE = 1, MODE_2_STATE_MARKED = 2;

/* Stands for a texel that is not finite, and is on neither side. Shaders may not rely on NaN. */
const float BAD_TEXEL = 2 * DP_HUGE_TEXEL;

layout(buffer_reference, std430, buffer_reference_align = 4) buffer Words {
    uint at[];
};
layout(buffer_reference, std430, buffer_reference_align = 4) readonly buffer ReadWords {
    uint at[];
};
layout(buffer_reference, std430, buffer_reference_align = 8) buffer Pairs {
    uvec2 at[];
};
layout(buffer_reference, std430, buffer_reference_align = 8) readonly buffer ReadPairs {
    uvec2 at[];
};
layout(buffer_reference, std430, buffer_reference_align = 16) buffer Quads {
    uvec4 at[];
};

uvec2 offset_by(uvec2 address, uint index, uint stride) {
    uint high, low, carry;
    umulExtended(index, stride, high, low);
    low = uaddCarry(address.x, low, carry);
    return uvec2(low, address.y + high + carry);
}

bool is_null(uvec2 address) {
    return (address.x | address.y) == 0;
}

/* Reads 1, 2 or 4 bytes from any address. It touches only the aligned words that hold them. */
uint read_bytes(uvec2 address, uint size) {
    const uint skipped = address.x & 3;
    ReadWords words = ReadWords(uvec2(address.x - skipped, address.y));
    uint value = words.at[0] >> 8 * skipped;
    if (skipped + size > 4)
        value |= words.at[1] << (32 - 8 * skipped);
    return value & ~0u >> (32 - 8 * size);
}

/* A range is stored as two numbers that both grow as it widens, from 0 for an empty one. So ranges are joined
 * by max(), and by atomicMax() in cleared memory. */
uvec2 encode_range(float least, float most) {
    const ivec2 bits = floatBitsToInt(vec2(-least, most));
    return uvec2(bits ^ (bits >> 31 | int(0x80000000u)));
}

/* The least and the most. */
vec2 decode_range(uvec2 range) {
    const ivec2 bits = ivec2(range);
    return intBitsToFloat(bits ^ (~bits >> 31 | int(0x80000000u))) * vec2(-1, 1);
}
