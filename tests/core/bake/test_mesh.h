/* Generated meshes. Each keeps its numbers plainly, beside the strided arrays that the library reads. The
 * same seed gives the same test mesh on every platform. */
#ifndef TEST_MESH_H
#define TEST_MESH_H

#include "support/test.h"

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* What a random test mesh may vary, beyond its sizes, texels and UVs. */
enum {
    VARY_NOTHING = 0,
    VARY_IMAGE_LAYOUT = 1 << 0,
    VARY_SAMPLER = 1 << 1,
    VARY_THRESHOLDS = 1 << 2, /* cutoffs, ranges, blends, factors, allow_opaque */
    VARY_VERTEX_ALPHA = 1 << 3,
    VARY_UV_LAYOUT = 1 << 4,
    VARY_TRANSFORM = 1 << 5,
    VARY_TOPOLOGY = 1 << 6,
    VARY_MIPS = 1 << 7,
    VARY_VARIANTS = 1 << 8,
    VARY_PRECISION = 1 << 9,  /* fraction bits, half UVs, tolerance */
    VARY_UV_SHAPES = 1 << 10, /* lines, points, slivers, texel grids, far places */
    VARY_LEVEL_RULE = 1 << 11,
    VARY_ALL = (1 << 12) - 1,
    /* On top of the others: vertex alphas that tie with the cutoff, and float texels outside 0 to 1 under a
     * tolerance. */
    VARY_TIES = 1 << 12
};

#define MAX_TEST_SURFACES 3

/* One surface of a test mesh. */
typedef struct test_surface {
    dapple_material material;
    dapple_texture texture;
    dapple_image mips[DAPPLE_MAX_MIPS];
    float *texels[DAPPLE_MAX_MIPS];  /* packed rows */
    bool unbounded[DAPPLE_MAX_MIPS]; /* some of them lie outside 0 to 1 */
    float (*uvs)[2];
    float *vertex_alpha; /* NULL for 1 */
} test_surface;

typedef struct test_mesh {
    char name[64]; /* for messages */
    dapple_mesh mesh;
    test_surface surfaces[MAX_TEST_SURFACES]; /* the mesh's own, then its variants */
    dapple_surface variants[MAX_TEST_SURFACES - 1];
    uint32_t (*corners)[3]; /* each triangle's vertices */
    void *blocks[96];
    uint32_t block_count;
} test_mesh;

/* A few triangles over a small texture. Without VARY_LEVEL_RULE the level is fixed, at 5 or below. */
test_mesh *test_mesh_random(uint32_t seed, unsigned vary);

/* A triangle list, with six numbers a triangle, as a mask at 0.5 and a fixed level. Copies both arrays. */
test_mesh *test_mesh_plain(const uint8_t *texels, uint32_t width, uint32_t height, const float *uvs,
                           uint32_t triangle_count, uint32_t level);

/* Random cards of about `card_size` in UV, with weights, over a square texture of blobs. */
test_mesh *test_mesh_foliage(uint32_t seed, uint32_t texture_size, uint32_t triangle_count, double card_size,
                             uint32_t level);

/* Up to 100 panels of a fence with a solid rail, whose weave is mostly too fine for any level. Each is one
 * triangle, `repeats` long, and lies a little differently. */
test_mesh *test_mesh_fence(uint32_t panel_count, float repeats);

/* Zeroed memory that goes with the test mesh. */
void *test_mesh_allocate(test_mesh *owner, size_t size);

void test_mesh_destroy(test_mesh *self);

/* The seeds to try are first to end - 1. DAPPLE_TEST_SEEDS=N or FIRST-LAST replaces the usual ones. */
typedef struct seed_range {
    uint32_t first, end;
} seed_range;
seed_range seeds_to_try(uint32_t usual_count);

#endif
