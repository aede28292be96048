// What any-hit and closest-hit shaders start with.
#extension GL_EXT_ray_tracing : require
#include "bindings.glsl"
#include "payloads.glsl"

hitAttributeEXT vec2 barycentrics;

// An instance's custom index is the number of its first part.
Hit this_hit() {
    return Hit(gl_HitTEXT, barycentrics.x, barycentrics.y, gl_InstanceID,
               gl_InstanceCustomIndexEXT + gl_GeometryIndexEXT, gl_PrimitiveID);
}
