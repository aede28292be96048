// An ordinary alpha test. Nothing here knows of micromaps: traversal just calls it less often.
#include "launch.h"

#include <optix.h>

extern "C" {
__constant__ launch parameters;
}

extern "C" __global__ void __raygen__trace() {
    const unsigned i = optixGetLaunchIndex().x;
    const ray r = ((const ray *)parameters.rays)[i];
    unsigned distance = __float_as_uint(-1), alpha_tests = 0;
    // A stride of 0 gives all meshes the one hit group.
    optixTrace(parameters.scene, make_float3(r.origin[0], r.origin[1], r.origin[2]),
               make_float3(r.direction[0], r.direction[1], r.direction[2]), 0, r.length, 0,
               OptixVisibilityMask(255), parameters.ray_flags, 0, 0, 0, distance, alpha_tests);
    ((result *)parameters.results)[i] = {__uint_as_float(distance), alpha_tests};
}

extern "C" __global__ void __anyhit__alpha_test() {
    optixSetPayload_1(optixGetPayload_1() + 1);
    const cutout &mesh = ((const cutout *)parameters.cutouts)[optixGetSbtGASIndex()];
    const corner *c = (const corner *)mesh.corners + 3 * size_t(optixGetPrimitiveIndex());
    const float2 at = optixGetTriangleBarycentrics();
    const float u = c[0].u + (c[1].u - c[0].u) * at.x + (c[2].u - c[0].u) * at.y;
    const float v = c[0].v + (c[1].v - c[0].v) * at.x + (c[2].v - c[0].v) * at.y;
    const float vertex_alpha =
        c[0].alpha + (c[1].alpha - c[0].alpha) * at.x + (c[2].alpha - c[0].alpha) * at.y;
    const float(*m)[3] = mesh.uv_transform;
    const float texel = mesh.texture ? tex2D<float>(mesh.texture, m[0][0] * u + m[0][1] * v + m[0][2],
                                                    m[1][0] * u + m[1][1] * v + m[1][2])
                                     : 1;
    if (texel * mesh.factor * vertex_alpha < mesh.cutoff)
        optixIgnoreIntersection();
}

extern "C" __global__ void __closesthit__distance() {
    optixSetPayload_0(__float_as_uint(optixGetRayTmax()));
}

extern "C" __global__ void __miss__nothing() {
}
