#version 460
#extension GL_GOOGLE_include_directive : require
#extension GL_EXT_ray_query : require
#ifdef RAY_QUERY_MODE
#include "dapple/ray_query_mode.glsl"
#endif
#include "bindings.glsl"
#include "drawing.glsl"

layout(local_size_x = GROUP_SIDE, local_size_y = GROUP_SIDE) in;

#define HIT_OF(query, committed) \
    Hit(rayQueryGetIntersectionTEXT(query, committed), \
        rayQueryGetIntersectionBarycentricsEXT(query, committed).x, \
        rayQueryGetIntersectionBarycentricsEXT(query, committed).y, \
        rayQueryGetIntersectionInstanceIdEXT(query, committed), \
        rayQueryGetIntersectionInstanceCustomIndexEXT(query, committed) + \
            rayQueryGetIntersectionGeometryIndexEXT(query, committed), \
        rayQueryGetIntersectionPrimitiveIndexEXT(query, committed))

Found trace(Tracer, uint query_kind, Ray ray, uint driver_flags, RayState ray_state, Found found) {
    rayQueryEXT query;
    uint flags = driver_flags | (query_kind == FIND_ANY ? gl_RayFlagsTerminateOnFirstHitEXT : 0u);
    rayQueryInitializeEXT(query, scene, RAY_FLAGS(flags), 0xffu, ray.origin, ray.near, ray.direction, ray.far);
    while (rayQueryProceedEXT(query)) {
        Hit hit = HIT_OF(query, false);
        if (query_kind == FIND_TIES) {
            found = break_tie(tracer, ray_state, found, hit);
        } else {
            HitResult result = resolve_candidate(tracer, ray_state, hit);
            found.candidates++;
            found.alpha_tests += result.alpha_tests;
            if (result.passes)
                rayQueryConfirmIntersectionEXT(query);
        }
    }
    if (rayQueryGetIntersectionTypeEXT(query, true) != gl_RayQueryCommittedIntersectionNoneEXT)
        found.hit = HIT_OF(query, true);
    return found;
}

void main() {
    draw(gl_GlobalInvocationID.xy);
}
