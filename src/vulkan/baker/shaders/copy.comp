#version 460
#extension GL_GOOGLE_include_directive : require
/* Copies or clears memory. As a dispatch it needs no switch to a transfer engine, and no buffer handles. */
#include "memory.glsl"

layout(push_constant) uniform Push {
    dp_vk_copy_constants push;
};

layout(buffer_reference, std430, buffer_reference_align = 16) buffer Quads {
    uvec4 at[];
};

/* The destination is aligned to 16 bytes, and has room to round the size up to that. Of the source, only the
 * words that hold its bytes are read. */
uvec4 read_quad(uint quad) {
    if (is_null(push.from))
        return uvec4(0);
    if (push.from.x % 16 == 0 && quad < push.bytes / 16)
        return Quads(push.from).at[quad];
    uvec4 read = uvec4(0);
    for (uint i = 0; i < 4 && 16 * quad + 4 * i < push.bytes; i++)
        read[i] = read_bytes(offset_by(push.from, 4 * quad + i, 4), min(push.bytes - (16 * quad + 4 * i), 4));
    return read;
}

void main() {
    const uint quads = DP_VK_COPY_BYTES / 16;
    [[unroll]] for (uint i = 0; i < quads; i += DP_VK_GROUP) {
        const uint quad = GROUP * quads + i + LANE;
        if (16 * quad < push.bytes)
            Quads(push.to).at[quad] = read_quad(quad);
    }
}
