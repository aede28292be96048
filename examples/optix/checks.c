/* Holding the driver's traversal against the alpha test, and against Dapple's own lookup. */
#include "example.h"

#include <dapple/opacity.h>

#include <math.h>
#include <stdio.h>

enum {
    IMAGE_RAYS = 1 << 21,
    FLAG_RAYS = 1 << 16,
    FINEST = 1 << DAPPLE_MAX_LEVEL /* micro-triangles along an edge */
};

typedef float triangle[3][3];

/* A scene's baked triangles, mesh after mesh, and rays to meet them. */
typedef struct experiment {
    const optix_tracer *tracer;
    const dapple_scene *scene;
    uint32_t triangle_count;
    CUdeviceptr positions, rays;
    result *results;
} experiment;

static float random_unit(void) {
    static uint64_t seed = 1;
    seed = seed * 6364136223846793005u + 1442695040888963407u;
    return (float)(seed >> 40) * 0x1p-24f;
}

static uint32_t random_below(uint32_t bound) {
    return (uint32_t)((double)random_unit() * bound);
}

/* ---- The same image with micromaps off and on ---- */

/* From a random side, through a random point of the triangle, and on through whatever lies behind it. */
static ray aim_at(triangle corners) {
    float u = random_unit(), v = random_unit(), size = 0;
    if (u + v > 1)
        u = 1 - u, v = 1 - v;
    for (int i = 0; i < 3; i++)
        size += fabsf(corners[1][i] - corners[0][i]) + fabsf(corners[2][i] - corners[0][i]);
    ray aimed = {.length = 1e16f};
    for (int i = 0; i < 3; i++) {
        const float target = corners[0][i] * (1 - u - v) + corners[1][i] * u + corners[2][i] * v;
        aimed.direction[i] = 2 * random_unit() - 1;
        aimed.origin[i] = target - size * aimed.direction[i];
    }
    return aimed;
}

static experiment real_triangles(experiment made, const dapple_geometry *geometry) {
    triangle *triangles = host_memory(made.triangle_count * sizeof *triangles), *next = triangles;
    for (uint32_t m = 0; m < made.scene->mesh_count; m++) {
        const dapple_drawable *drawable = &geometry->drawables[made.scene->mesh_primitives[m]];
        for (size_t t = 0; t < drawable->triangle_count; t++, next++)
            for (size_t c = 0; c < 3; c++)
                memcpy((*next)[c], drawable->positions + (size_t)3 * drawable->indices[3 * t + c],
                       sizeof(float[3]));
    }
    ray *rays = host_memory(IMAGE_RAYS * sizeof *rays);
    for (uint32_t i = 0; i < IMAGE_RAYS; i++)
        rays[i] = aim_at(triangles[random_below(made.triangle_count)]);
    made.positions = device_memory(triangles, made.triangle_count * sizeof *triangles);
    made.rays = device_memory(rays, IMAGE_RAYS * sizeof *rays);
    return made;
}

static const result *trace_image(const experiment *image, const micromaps *attached) {
    result *results = host_memory(IMAGE_RAYS * sizeof *results);
    const OptixTraversableHandle meshes =
        build_meshes(image->tracer, image->scene, image->positions, attached, 0);
    trace(image->tracer, place(image->tracer, meshes, 0), image->rays, IMAGE_RAYS, 0, results);
    return results;
}

static uint32_t count_different(const result *a, const result *b) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < IMAGE_RAYS; i++)
        count += a[i].distance != b[i].distance;
    return count;
}

static unsigned long long count_alpha_tests(const result *results) {
    unsigned long long count = 0;
    for (uint32_t i = 0; i < IMAGE_RAYS; i++)
        count += results[i].alpha_tests;
    return count;
}

/* ---- Each flag's effect on each state ---- */

/* States do not depend on positions. So triangle i is put at z = i, where a short ray meets it alone, with
 * barycentrics that are exactly its x and y. Each ray aims at the middle of a micro-triangle of the finest
 * level, and `candidates` gets the state there. */
static experiment stacked_triangles(experiment made, const dapple_set *set, dapple_candidate *candidates) {
    triangle *triangles = host_memory(made.triangle_count * sizeof *triangles);
    for (uint32_t t = 0; t < made.triangle_count; t++) {
        triangles[t][1][0] = triangles[t][2][1] = 1;
        triangles[t][0][2] = triangles[t][1][2] = triangles[t][2][2] = (float)t;
    }
    ray *rays = host_memory(FLAG_RAYS * sizeof *rays);
    for (uint32_t i = 0; i < FLAG_RAYS; i++) {
        float u = ((float)random_below(FINEST) + 1 / 3.0f) / FINEST;
        float v = ((float)random_below(FINEST) + 1 / 3.0f) / FINEST;
        if (u + v > 1)
            u = 1 - u, v = 1 - v;
        uint32_t mesh = 0, number = random_below(made.triangle_count);
        rays[i] = (ray){{u, v, (float)number + 0.5f}, {0, 0, -1}, 1};
        for (; number >= set->meshes[mesh].triangle_count; mesh++)
            number -= set->meshes[mesh].triangle_count;
        candidates[i] = (dapple_candidate){.has_micromap = set->meshes[mesh].index_size != 0,
                                           .allow_disable = true,
                                           .state = dapple_lookup(set, mesh, number, u, v)};
    }
    made.positions = device_memory(triangles, made.triangle_count * sizeof *triangles);
    made.rays = device_memory(rays, FLAG_RAYS * sizeof *rays);
    made.results = host_memory(FLAG_RAYS * sizeof *made.results);
    return made;
}

static uint32_t count_disagreeing(const experiment *stack, OptixTraversableHandle scene,
                                  const dapple_candidate *candidates, uint32_t instance_flags,
                                  uint32_t ray_flags) {
    trace(stack->tracer, scene, stack->rays, FLAG_RAYS, ray_flags, stack->results);
    uint32_t count = 0;
    for (uint32_t i = 0; i < FLAG_RAYS; i++) {
        dapple_candidate candidate = candidates[i];
        candidate.instance_flags = instance_flags;
        candidate.ray_flags = ray_flags;
        dapple_hit_action expected;
        CHECK(dapple_resolve_hit(&candidate, &expected, NULL));
        const result found = stack->results[i];
        count += expected != (found.alpha_tests     ? DAPPLE_HIT_ASK
                              : found.distance >= 0 ? DAPPLE_HIT_ACCEPT
                                                    : DAPPLE_HIT_IGNORE);
    }
    return count;
}

/* OptiX's flags have the values of Dapple's. Every instance flag meets every ray flag, with and without
 * force-2-state on the ray. */
static uint32_t check_flags(const experiment *stack, const micromaps *attached,
                            const dapple_candidate *candidates) {
    static const uint32_t instance_flags[] = {0, DAPPLE_INSTANCE_FORCE_OPAQUE,
                                              DAPPLE_INSTANCE_FORCE_NO_OPAQUE, DAPPLE_INSTANCE_FORCE_2_STATE,
                                              DAPPLE_INSTANCE_DISABLE_MICROMAPS};
    static const uint32_t ray_flags[] = {0, DAPPLE_RAY_OPAQUE, DAPPLE_RAY_NO_OPAQUE, DAPPLE_RAY_CULL_OPAQUE,
                                         DAPPLE_RAY_CULL_NO_OPAQUE};
    const OptixTraversableHandle meshes =
        build_meshes(stack->tracer, stack->scene, stack->positions, attached,
                     OPTIX_BUILD_FLAG_ALLOW_DISABLE_OPACITY_MICROMAPS);
    uint32_t total = 0;
    for (int i = 0; i < 5; i++) {
        const OptixTraversableHandle scene = place(stack->tracer, meshes, instance_flags[i]);
        for (int r = 0; r < 10; r++) {
            const uint32_t flags = ray_flags[r / 2] | (r % 2 ? DAPPLE_RAY_FORCE_2_STATE : 0u);
            const uint32_t count = count_disagreeing(stack, scene, candidates, instance_flags[i], flags);
            if (count)
                fprintf(stderr, "instance flags %#x, ray flags %#x: %u rays disagree\n", instance_flags[i],
                        flags, count);
            total += count;
        }
    }
    return total;
}

/* ---- All of it, and then again with spoiled states, to see that the checks can fail ---- */

bool check_scene(const optix_tracer *tracer, const dapple_scene *scene, const dapple_geometry *geometry,
                 const dapple_set *set, const dapple_layout *layout) {
    experiment base = {.tracer = tracer, .scene = scene};
    bool exact = true; /* 2-state data is an approximation, so its image may differ */
    for (uint32_t m = 0; m < scene->mesh_count; m++) {
        base.triangle_count += scene->meshes[m].triangle_count;
        exact &= scene->meshes[m].surface.material->format == DAPPLE_FORMAT_4_STATE;
    }
    dapple_candidate *candidates = host_memory(FLAG_RAYS * sizeof *candidates);
    const experiment image = real_triangles(base, geometry), stack = stacked_triangles(base, set, candidates);

    uint8_t *bytes = host_memory(layout->bytes);
    CHECK(dapple_layout_write(layout, 0, layout->bytes, bytes, NULL));
    const micromaps baked = build_micromaps(tracer, layout, bytes);
    const result *off = trace_image(&image, NULL), *on = trace_image(&image, &baked);
    const uint32_t different = count_different(off, on),
                   disagreeing = check_flags(&stack, &baked, candidates);

    for (uint64_t i = 0; i < layout->state_bytes; i += 16)
        bytes[layout->states_offset + i] ^= 1;
    const micromaps spoiled = build_micromaps(tracer, layout, bytes);
    const uint32_t spoiled_different = count_different(on, trace_image(&image, &spoiled));
    const OptixTraversableHandle spoiled_stack =
        place(tracer, build_meshes(tracer, scene, stack.positions, &spoiled, 0), 0);
    const uint32_t spoiled_disagreeing =
        count_disagreeing(&stack, spoiled_stack, candidates, 0, DAPPLE_RAY_FORCE_2_STATE);

    printf("%8u %8u %10llu %10llu %7u %8u %8u %8u", base.triangle_count, set->record_count,
           count_alpha_tests(off), count_alpha_tests(on), different, disagreeing, spoiled_different,
           spoiled_disagreeing);
    return !(exact && different) && !disagreeing && (spoiled_disagreeing || !set->record_count);
}
