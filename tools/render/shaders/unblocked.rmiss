#version 460
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_ray_tracing : require
#include "bindings.glsl"
#include "payloads.glsl"

layout(location = 1) rayPayloadInEXT Occlusion payload;

void main() {
    payload.blocked = false;
}
