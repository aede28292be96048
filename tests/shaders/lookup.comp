#version 460
#extension GL_GOOGLE_include_directive : require
#include "dapple/lookup.glsl"

struct Query {
    DappleMesh mesh;
    vec2 barycentrics;
    uint primitive, state;
};

layout(local_size_x = 64) in;
layout(binding = 1, std430) buffer Queries { Query queries[]; };

void main() {
    Query query = queries[gl_GlobalInvocationID.x];
    uint state = DAPPLE_UNKNOWN_OPAQUE;
    if (dapple_has_micromap(query.mesh))
        state = dapple_lookup(query.mesh, query.primitive, query.barycentrics);
    queries[gl_GlobalInvocationID.x].state = state;
}
