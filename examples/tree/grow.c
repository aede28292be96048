#include "tree.h"

#include <math.h>

#define LAST_GENERATION 4
#define SEGMENTS 4

static const vec3 up = {0, 1, 0}, crown_centre = {0, 2.6f, 0};

static vec3 cross(vec3 a, vec3 b) {
    return (vec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static vec3 unit(vec3 a) {
    return scale(a, 1 / sqrtf(a.x * a.x + a.y * a.y + a.z * a.z));
}

static vec3 random_direction(uint32_t *seed) {
    const float y = random_in(seed, -1, 1), angle = random_in(seed, 0, 2 * PI), ring = sqrtf(1 - y * y);
    return (vec3){ring * cosf(angle), y, ring * sinf(angle)};
}

/* `side` turned about `axis`, to which it stands square. */
static vec3 turned(vec3 side, vec3 axis, float angle) {
    return along(scale(side, cosf(angle)), cross(axis, side), sinf(angle));
}

static void add_vertex(part *to, vertex corner) {
    append(&to->vertices, &corner, sizeof corner);
}

/* Joins the last `count` vertices to the `count` before them. */
static void join_rows(part *to, uint32_t count) {
    const uint32_t top = (uint32_t)(to->vertices.size / sizeof(vertex)) - count, bottom = top - count;
    for (uint32_t i = 0; i + 1 < count; i++) {
        const uint32_t quad[6] = {bottom + i, bottom + i + 1, top + i + 1, bottom + i, top + i + 1, top + i};
        append(&to->indices, quad, sizeof quad);
    }
}

/* A square of texture, standing on the middle of its lower edge. */
typedef struct card {
    vec3 root, ahead, side;
    float size;
    float left, top, span; /* in the texture */
} card;

static void add_card(part *to, card shape) {
    const vec3 facing = cross(shape.side, shape.ahead);
    for (int corner = 0; corner < 4; corner++) {
        const float x = (float)(corner & 1), y = (float)(corner >> 1);
        const vec3 at =
            along(along(shape.root, shape.ahead, y * shape.size), shape.side, (x - 0.5f) * shape.size);
        add_vertex(to, (vertex){at, facing, shape.left + x * shape.span, shape.top + (1 - y) * shape.span});
    }
    join_rows(to, 2);
}

typedef struct branch {
    vec3 at, heading, side;
    float length, radius;
    int generation;
} branch;

/* Sprays face the light, and are redder the higher they hang. */
static void add_spray(part *leaves, const branch *twig, uint32_t *seed) {
    const vec3 outward = unit(along(twig->at, crown_centre, -1));
    const vec3 facing = along(along(outward, up, 0.7f), random_direction(seed), 0.6f);
    const vec3 side = unit(cross(along(twig->heading, random_direction(seed), 1.6f), facing));
    const int cell = (int)fminf(fmaxf(1.1f * (twig->at.y - 2.2f) + random_in(seed, -1, 1), 0), 3);
    add_card(leaves, (card){twig->at, unit(cross(facing, side)), side, random_in(seed, 0.5f, 0.75f),
                            0.5f * (float)(cell & 1), 0.5f * (float)(cell >> 1), 0.5f});
}

static uint32_t add_ring(part *bark, const branch *limb, float radius, float v) {
    const int sides = 11 - 2 * limb->generation;
    for (int i = 0; i <= sides; i++) {
        const float u = (float)i / (float)sides;
        const vec3 normal = turned(limb->side, limb->heading, 2 * PI * u);
        add_vertex(bark, (vertex){along(limb->at, normal, radius), normal, u, v});
    }
    return (uint32_t)sides + 1;
}

static void steer(branch *limb, vec3 heading) {
    limb->heading = unit(heading);
    limb->side = unit(cross(cross(limb->heading, limb->side), limb->heading));
}

static void grow_branch(part *parts, branch limb, uint32_t *seed);

static void fork_off(part *parts, branch limb, float around, float spread, uint32_t *seed) {
    const vec3 out = turned(limb.side, limb.heading, around);
    steer(&limb, along(scale(limb.heading, cosf(spread)), out, sinf(spread)));
    limb.length *= random_in(seed, 0.66f, 0.84f);
    limb.radius *= 0.92f - 0.35f * spread;
    limb.generation++;
    grow_branch(parts, limb, seed);
}

static void grow_branch(part *parts, branch limb, uint32_t *seed) {
    const bool is_trunk = limb.generation == 0;
    add_ring(&parts[BARK], &limb, limb.radius * (is_trunk ? 1.5f : 1), 0);
    for (int segment = 1; segment <= SEGMENTS; segment++) {
        limb.at = along(limb.at, limb.heading, limb.length / SEGMENTS);
        limb.radius *= is_trunk ? 0.94f : 0.88f;
        steer(&limb, along(along(limb.heading, up, 0.06f), random_direction(seed), is_trunk ? 0.08f : 0.2f));
        join_rows(&parts[BARK], add_ring(&parts[BARK], &limb, limb.radius, 0.3f * (float)segment));
        if (limb.generation >= LAST_GENERATION - 1)
            add_spray(&parts[LEAVES], &limb, seed);
        if (segment == 2 && !is_trunk && limb.generation < LAST_GENERATION)
            fork_off(parts, limb, random_in(seed, 0, 2 * PI), 1.0f, seed);
    }
    const int forks = limb.generation == LAST_GENERATION ? 0 : is_trunk ? 5 : 3;
    const float start = random_in(seed, 0, 2 * PI);
    for (int i = 0; i < forks; i++) {
        const float around = start + 2 * PI * (float)i / (float)(forks - 1);
        fork_off(parts, limb, around, i == 0 ? 0.1f : random_in(seed, 0.6f, 0.85f), seed);
    }
}

static void grow_grass(part *grass, uint32_t *seed) {
    const vec3 east = {1, 0, 0};
    for (int tuft = 0; tuft < 240; tuft++) {
        const float distance = random_in(seed, 0.25f, 1.7f);
        const vec3 root = scale(turned(east, up, random_in(seed, 0, 2 * PI)), distance);
        const vec3 side = turned(east, up, random_in(seed, 0, 2 * PI));
        const vec3 ahead = turned(up, side, random_in(seed, -0.3f, 0.3f));
        add_card(grass, (card){root, ahead, side, random_in(seed, 0.45f, 0.6f) - 0.18f * distance, 0, 0, 1});
    }
}

void grow_scene(part parts[PART_COUNT]) {
    uint32_t seed = 12;
    grow_branch(parts, (branch){.heading = up, .side = {1, 0, 0}, .length = 1.75f, .radius = 0.2f}, &seed);
    grow_grass(&parts[GRASS], &seed);
}
