#version 460
#extension GL_GOOGLE_include_directive : require
#include "hit.glsl"

layout(location = 0) rayPayloadInEXT Search payload;

void main() {
    payload.found.hit = this_hit();
}
