// The micromap lookup, for any-hit shaders and ray-query loops on devices with no micromap support.
// It reads what Dapple's Vulkan builder uploads, or a layout for DAPPLE_API_SHADER. Include it before any
// declaration.
#ifndef DAPPLE_LOOKUP_GLSL
#define DAPPLE_LOOKUP_GLSL

#extension GL_EXT_buffer_reference : require
#extension GL_EXT_buffer_reference_uvec2 : require

layout(buffer_reference, std430, buffer_reference_align = 4) readonly buffer DappleStates {
    uint words[];
};

layout(buffer_reference, std430, buffer_reference_align = 8) readonly buffer DappleTriangles {
    uvec2 records[];
};

// Two device addresses, as the builder gives them. Both are 0 for a mesh with no micromap.
struct DappleMesh {
    uvec2 states;
    uvec2 triangles;
};

bool dapple_has_micromap(DappleMesh mesh) {
    return mesh.triangles != uvec2(0u);
}

#define DAPPLE_CONSTANT const
#define DAPPLE_FLOAT2 vec2
#define DAPPLE_UINT2 uvec2
#define DAPPLE_MESH_PARAMETERS DappleMesh mesh
#define DAPPLE_LOAD_RECORD(primitive) DappleTriangles(mesh.triangles).records[primitive]
#define DAPPLE_LOAD_WORD(start, number) DappleStates(start).words[number]

// uint dapple_lookup(DappleMesh mesh, uint primitive, vec2 barycentrics)
#include "lookup_body.inc"

#endif
