#version 460
#extension GL_GOOGLE_include_directive : require
/* Copies or clears memory. As a dispatch it needs no switch to a transfer engine, and no buffer handles. */
#include "memory.glsl"

layout(push_constant) uniform Push {
    dp_vk_copy_constants push;
};

/* The destination is aligned to 16 bytes, and has room to round the size up to that. Of the source, only the
 * words that hold its bytes are read. */
uvec4 read_quad(dp_vk_copy copy, uint quad) {
    if (is_null(copy.from))
        return uvec4(0);
    if (copy.from.x % 16 == 0 && quad < copy.bytes / 16)
        return Quads(copy.from).at[quad];
    uvec4 read = uvec4(0);
    for (uint at = 16 * quad; at < 16 * quad + 16; at += 4)
        read = uvec4(read.yzw,
                     at < copy.bytes ? read_bytes(offset_by(copy.from, at, 1), min(copy.bytes - at, 4)) : 0);
    return read;
}

void main() {
    dp_vk_copy copy = push.copies[0];
    [[unroll]] for (uint i = 1; i < DP_VK_COPIES; i++)
        if (i < push.argument && GROUP >= push.copies[i].first_group)
            copy = push.copies[i];
    const uint quad = (GROUP - copy.first_group) * DP_VK_GROUP + LANE;
    if (16 * quad < copy.bytes)
        Quads(copy.to).at[quad] = read_quad(copy, quad);
}
