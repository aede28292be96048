/* The example scene: a maple in autumn, grown and painted from a fixed seed. */
#ifndef TREE_H
#define TREE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define PI 3.14159265f

typedef struct vec3 {
    float x, y, z;
} vec3;

typedef struct vertex {
    vec3 position, normal;
    float u, v;
} vertex;

typedef struct byte_array {
    char *data; /* for free() */
    size_t size, capacity;
} byte_array;

/* Ends the program if memory runs out. */
void append(byte_array *array, const void *data, size_t size);

/* The triangles of one material. */
typedef struct part {
    byte_array vertices, indices;
} part;

enum {
    BARK,
    LEAVES,
    GRASS,
    PART_COUNT
};

void grow_scene(part parts[PART_COUNT]);

/* Square, RGBA. */
typedef struct picture {
    int size;
    uint8_t *pixels;
} picture;

void paint_bark(picture canvas);
void paint_leaves(picture canvas); /* 2 by 2 sprays, each rooted at the middle of its lower edge */
void paint_grass(picture canvas);

static inline float random_in(uint32_t *seed, float low, float high) {
    *seed = *seed * 747796405u + 2891336453u;
    const uint32_t mixed = (*seed ^ *seed >> 15) * 277803737u;
    return low + (high - low) * (float)(mixed >> 8) / 16777216;
}

static inline vec3 scale(vec3 a, float by) {
    return (vec3){a.x * by, a.y * by, a.z * by};
}

/* a + b * by */
static inline vec3 along(vec3 a, vec3 b, float by) {
    return (vec3){a.x + b.x * by, a.y + b.y * by, a.z + b.z * by};
}

#endif
