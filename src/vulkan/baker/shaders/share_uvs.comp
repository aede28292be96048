#version 460
#extension GL_GOOGLE_include_directive : require
/* Enters each triangle in the table, by its corners. */
#include "uv_table.glsl"

void main() {
    const uint triangle = GROUP * DP_VK_GROUP + LANE;
    key own;
    bool repeated;
    if (triangle < push.triangle_count && make_key(mesh_of(triangle), triangle, own))
        insert(triangle, own, repeated);
}
