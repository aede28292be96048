/* What a ray sees where it lands. Beside what candidate.h needs, the back end defines:
 *     vec3 texture_color(Tracer, uint slot, vec2 uv), filtered as stored */
#ifndef DP_RENDER_SURFACE_H
#define DP_RENDER_SURFACE_H

#include "candidate.h"

STRUCT(Surface) {
    vec3 position;
    vec3 face, normal; /* both on the ray's side */
    vec3 color;
    float translucency; /* the share of sunlight from behind that shines through */
};

FUNCTION vec3 direction_to_world(Instance instance, vec3 v) {
    return vec3(dot(xyz(instance.rows[0]), v), dot(xyz(instance.rows[1]), v), dot(xyz(instance.rows[2]), v));
}

FUNCTION vec3 point_to_world(Instance instance, vec3 p) {
    return direction_to_world(instance, p) +
           vec3(instance.rows[0][3], instance.rows[1][3], instance.rows[2][3]);
}

/* By the cofactors, which stay right under uneven scales. `otherwise` stands in for a zero normal. */
FUNCTION vec3 normal_to_world(Instance instance, vec3 n, vec3 otherwise) {
    vec3 x = xyz(instance.rows[0]), y = xyz(instance.rows[1]), z = xyz(instance.rows[2]);
    vec3 world = vec3(dot(cross(y, z), n), dot(cross(z, x), n), dot(cross(x, y), n));
    return dot(world, world) > 1e-36f ? normalize(world) : otherwise;
}

FUNCTION vec3 turned_towards(vec3 v, vec3 side) {
    return dot(v, side) < 0.0f ? -v : v;
}

FUNCTION vec3 state_color(uint hit_class) {
    if (hit_class == 1u)
        return vec3(0.05f, 0.45f, 0.12f);
    if (hit_class == 2u)
        return vec3(0.8f, 0.08f, 0.05f);
    return hit_class == 3u ? vec3(0.9f, 0.5f, 0.02f) : vec3(0.35f, 0.35f, 0.35f);
}

FUNCTION Surface surface_at(Tracer tracer, Ray ray, Hit hit) {
    Instance instance = FRAME.instances.at[hit.instance];
    Vertex a = FRAME.vertices.at[corner_of(tracer, hit, 0u)];
    Vertex b = FRAME.vertices.at[corner_of(tracer, hit, 1u)];
    Vertex c = FRAME.vertices.at[corner_of(tracer, hit, 2u)];
    vec4 position = INTERPOLATE(a.position, b.position, c.position, hit);
    vec4 normal = INTERPOLATE(a.normal, b.normal, c.normal, hit);
    vec3 face = cross(xyz(b.position - a.position), xyz(c.position - a.position));

    Surface surface;
    surface.position = point_to_world(instance, xyz(position));
    surface.face = turned_towards(normal_to_world(instance, face, ray.direction), -ray.direction);
    surface.normal = turned_towards(normal_to_world(instance, xyz(normal), surface.face), surface.face);
    surface.color = xyz(INTERPOLATE(a.color, b.color, c.color, hit));
    surface.translucency = FRAME.parts.at[hit.part].alpha.texture_slot != NOTHING ? 0.45f : 0.0f;
    uint slot = FRAME.parts.at[hit.part].color_slot;
    if (FRAME.view == VIEW_STATES) {
        surface.color = state_color(class_of(tracer, hit));
    } else if (slot != NOTHING) {
        /* A cubic within 0.01 of the sRGB curve. */
        vec3 stored = texture_color(tracer, slot, vec2(position[3], normal[3]));
        surface.color *= stored * stored * (stored * 0.27f + 0.73f);
    }
    return surface;
}

FUNCTION Surface ground_at(Ray ray, float t) {
    vec3 up = vec3(0.0f, 1.0f, 0.0f);
    Surface surface = {ray.origin + ray.direction * t, up, up, vec3(0.56f, 0.53f, 0.47f), 0.0f};
    return surface;
}

#endif
