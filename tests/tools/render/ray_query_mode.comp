#version 460
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_ray_query : require
#ifndef WITHOUT
#include "dapple/ray_query_mode.glsl"
#endif

layout(binding = 0) uniform accelerationStructureEXT scene;

void main() {
    rayQueryEXT query;
    rayQueryInitializeEXT(query, scene, 0u, 0xffu, vec3(0.0), 0.0, vec3(0.0, 1.0, 0.0), 1.0);
    rayQueryProceedEXT(query);
}
