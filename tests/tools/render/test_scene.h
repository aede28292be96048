/* Small scenes put together in memory, for the renderer's tests. */
#ifndef TEST_SCENE_H
#define TEST_SCENE_H

#include "core/bake/test_mesh.h"
#include "render/render.h"

#define MAX_TEST_PRIMITIVES 24

/* Start from zero. Each mesh is one primitive with its own material. */
typedef struct test_scene {
    dapple_scene scene;
    dapple_geometry geometry;
    dp_model *model; /* from test_scene_finish() on */
    dapple_set *set; /* for the test to make; destroyed with the rest */

    test_mesh *test_meshes[MAX_TEST_PRIMITIVES];
    dapple_mesh meshes[MAX_TEST_PRIMITIVES];
    dapple_scene_primitive primitives[MAX_TEST_PRIMITIVES];
    dapple_scene_material materials[MAX_TEST_PRIMITIVES];
    dapple_drawable drawables[MAX_TEST_PRIMITIVES];
    dapple_color_texture textures[MAX_TEST_PRIMITIVES];
    dapple_instance instances[MAX_TEST_PRIMITIVES];
} test_scene;

/* Takes over a test mesh, and returns its positions to fill in. It starts out red. */
float *test_scene_add(test_scene *self, test_mesh *mesh);

/* One triangle with a constant alpha, lying flat and well around the point (x, 0, z). */
void test_scene_add_card(test_scene *self, float x, float z, uint8_t alpha);

/* Shows `count` meshes from `first` on, moved along x. */
void test_scene_place(test_scene *self, uint32_t first, uint32_t count, float x);

void test_scene_finish(test_scene *self);

/* A baked scene of random test meshes, with coincident triangles and instances. */
void test_scene_randomize(test_scene *self, uint32_t seed, unsigned vary);

void test_scene_destroy(test_scene *self);

/* Looks straight down with the sun overhead. Pixel (i, j) sees the point (i, 0, j) / pixels_per_unit. */
dp_draw_options from_above(uint32_t width, uint32_t height, float pixels_per_unit,
                           dapple_scene_camera *camera);

dp_picture draw_once(dp_renderer *renderer, const dp_model *model, const dapple_set *set,
                     uint32_t instance_flags, const dp_draw_options *options);

#endif
