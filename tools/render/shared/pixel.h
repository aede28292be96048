/* One pixel, from its camera rays to its colour. Beside what surface.h needs, the back end defines:
 *     Found trace(Tracer, uint query_kind, Ray, uint driver_flags, RayState, Found)
 * which adds to the counts that it is given, and replaces the hit if it finds one. */
#ifndef DP_RENDER_PIXEL_H
#define DP_RENDER_PIXEL_H

#include "surface.h"

#define FAR 1e30f
#define SUN_COLOR vec3(1.75f, 1.58f, 1.3f)
#define SKY_COLOR vec3(0.5f, 0.6f, 0.78f)
#define BOUNCE_COLOR vec3(0.42f, 0.38f, 0.3f)
#define HAZE_COLOR vec3(1.25f, 1.3f, 1.35f)

/* A pixel's work so far, and the outcome of its last step. */
STRUCT(Path) {
    Found found;
    uint rays, hits;
    RayState ray_state;
    vec3 light;
};

FUNCTION Path search(Tracer tracer, Path path, uint query_kind, Ray ray, Rules rules) {
    path.ray_state.actions = rules.actions;
    path.found = trace(tracer, query_kind, ray, rules.driver_flags, path.ray_state, path.found);
    path.rays++;
    return path;
}

FUNCTION Path find_closest(Tracer tracer, Path path, Ray ray) {
    /* Traversal keeps whichever of two coincident triangles it meets first, and no shader sees opaque hits.
     * So a second, very short ray lists everything at the hit's depth. */
    float tie_range = 1e-4f;
    path.found.hit.part = NOTHING;
    for (uint pass = 0u; pass < FRAME.passes; pass++) {
        path = search(tracer, path, FIND_CLOSEST, ray, FRAME.rules[2u * RAY_CAMERA + pass]);
        if (path.found.hit.part != NOTHING)
            ray.far = path.found.hit.t;
    }
    if (path.found.hit.part == NOTHING)
        return path;
    ray.near = ray.far * (1.0f - tie_range);
    ray.far *= 1.0f + tie_range;
    if (FRAME.tie_rules.actions != 0u)
        path = search(tracer, path, FIND_TIES, ray, FRAME.tie_rules);
    path.hits =
        hash_bits(hash_bits(path.hits + path.found.hit.instance) + triangle_of(tracer, path.found.hit));
    return path;
}

FUNCTION Path find_blocker(Tracer tracer, Path path, uint kind, Ray ray) {
    path.found.hit.part = NOTHING;
    path.ray_state.seed = hash_bits(path.ray_state.seed + 1u);
    for (uint pass = 0u; pass < FRAME.passes && path.found.hit.part == NOTHING; pass++)
        path = search(tracer, path, FIND_ANY, ray, FRAME.rules[2u * kind + pass]);
    path.hits = hash_bits(path.hits + 1u + to_uint(path.found.hit.part != NOTHING));
    return path;
}

/* Just inside the unit sphere, spread evenly enough for soft light. */
FUNCTION vec3 random_offset(uint seed) {
    uint x = hash_bits(seed + 1u), y = hash_bits(x), z = hash_bits(y);
    vec3 in_cube = vec3(fraction_of(x), fraction_of(y), fraction_of(z)) * 2.0f - 1.0f;
    return normalize(in_cube) * 0.99f;
}

/* A ray that leaves a surface on the side of its direction, clear of rounding in the position. */
FUNCTION Ray leaving(Tracer tracer, Surface surface, vec3 direction, float reach) {
    float gap = 1e-4f * FRAME.radius + 2e-6f * length(surface.position);
    Ray ray = {surface.position + turned_towards(surface.face, direction) * gap, direction, 0.0f, reach};
    return ray;
}

FUNCTION Path light_surface(Tracer tracer, Path path, Surface surface) {
    vec3 sun = normalize(xyz(FRAME.sun) + random_offset(path.ray_state.seed) * 0.006f);
    float facing = dot(surface.normal, sun);
    float sunlight = dot(surface.face, sun) > 0.0f ? max(facing, 0.0f) : 0.0f;
    sunlight += max(-facing, 0.0f) * surface.translucency;
    float skylight = 1.0f;
    /* The sun's ray and the occlusion rays share a loop, as each trace is costly to compile. */
    for (uint i = sunlight > 0.0f ? 0u : 1u; i <= FRAME.occlusion_rays; i++) {
        Ray ray = leaving(tracer, surface, sun, FAR);
        if (i > 0u) {
            vec3 direction = normalize(surface.face + random_offset(path.ray_state.seed));
            ray = leaving(tracer, surface, direction, 0.25f * FRAME.radius);
        }
        path = find_blocker(tracer, path, i > 0u ? RAY_OCCLUSION : RAY_SHADOW, ray);
        if (path.found.hit.part != NOTHING && i > 0u)
            skylight -= 0.8f / to_float(FRAME.occlusion_rays);
        else if (path.found.hit.part != NOTHING)
            sunlight = 0.0f;
    }
    vec3 ambient = BOUNCE_COLOR + (SKY_COLOR - BOUNCE_COLOR) * (0.5f + 0.5f * surface.normal[1]);
    path.light = surface.color * (SUN_COLOR * sunlight + ambient * skylight);
    return path;
}

/* `x` and `y` count pixels from the top left. */
FUNCTION Ray camera_ray(Tracer tracer, float x, float y) {
    vec3 across = xyz(FRAME.right) * (2.0f * x / to_float(FRAME.width) - 1.0f) +
                  xyz(FRAME.up) * (1.0f - 2.0f * y / to_float(FRAME.height));
    Ray ray = {xyz(FRAME.eye), xyz(FRAME.forward), 0.0f, FAR};
    if (FRAME.orthographic != 0u)
        ray.origin += across;
    else
        ray.direction = normalize(ray.direction + across);
    if (ray.direction[1] < 0.0f && ray.origin[1] > FRAME.ground)
        ray.far = min((FRAME.ground - ray.origin[1]) / ray.direction[1], FAR);
    return ray;
}

FUNCTION Path follow(Tracer tracer, Path path, Ray ray) {
    path.ray_state.width = FRAME.orthographic != 0u ? FRAME.pixel_size : 0.0f;
    path.ray_state.spread = FRAME.pixel_size - path.ray_state.width;
    path.found.hit.part = NOTHING;
    if (FRAME.view != VIEW_SHADOWS)
        path = find_closest(tracer, path, ray);
    Hit hit = path.found.hit;
    float t = hit.part != NOTHING ? hit.t : ray.far;
    float haze = hit.part != NOTHING ? 0.0f : clamp((t / FRAME.radius - 4.0f) / 30.0f, 0.0f, 1.0f);
    path.light = HAZE_COLOR + (SKY_COLOR * 1.4f - HAZE_COLOR) * clamp(ray.direction[1] * 2.5f, 0.0f, 1.0f);
    if (haze == 1.0f)
        return path;
    path.ray_state.width += path.ray_state.spread * t;
    path.ray_state.spread = 0.0f;
    path =
        light_surface(tracer, path, hit.part != NOTHING ? surface_at(tracer, ray, hit) : ground_at(ray, t));
    path.light += (HAZE_COLOR - path.light) * haze;
    return path;
}

/* Rolls off highlights, and bends as sRGB does. */
FUNCTION uint to_byte(float light) {
    float x = clamp(light, 0.0f, 100.0f);
    float shown = square_root(x / square_root(0.75f + x * x));
    return to_uint(shown * 255.0f + 0.5f);
}

FUNCTION Pixel draw_pixel(Tracer tracer, uint x, uint y) {
    vec3 sum = vec3(0.0f, 0.0f, 0.0f);
    Path path = {{{0.0f, 0.0f, 0.0f, 0u, NOTHING, 0u}, 0u, 0u}, 0u, 0u, {0u, 0u, 0.0f, 0.0f}, sum};
    for (uint i = 0u; i < FRAME.samples; i++) {
        /* Even columns, and rows by the golden ratio. */
        float within_x = (to_float(i) + 0.5f) / to_float(FRAME.samples);
        float within_y = fraction_of(0x80000000u + i * 0x9e3779b9u);
        path.ray_state.seed = hash_bits(hash_bits(y << 16 | x) + i);
        path = follow(tracer, path, camera_ray(tracer, to_float(x) + within_x, to_float(y) + within_y));
        sum += path.light;
    }
    vec3 mean = sum / to_float(FRAME.samples);
    uint color = to_byte(mean[0]) | to_byte(mean[1]) << 8 | to_byte(mean[2]) << 16;
    Pixel pixel = {color, path.hits, path.rays, path.found.candidates, path.found.alpha_tests};
    return pixel;
}

#endif
