/* Small scenes put together in memory, for the renderer's tests. */
#ifndef TEST_SCENE_H
#define TEST_SCENE_H

#include "core/bake/test_mesh.h"
#include "render/render.h"

#define MAX_PIECES 24

/* Start from zero. Each piece is one primitive with its own material. */
typedef struct tableau {
    dapple_scene scene;
    dapple_geometry geometry;
    dp_model *model; /* from tableau_finish() on */
    dapple_set *set; /* for the test to make; destroyed with the rest */

    specimen *pieces[MAX_PIECES];
    dapple_mesh meshes[MAX_PIECES];
    dapple_scene_primitive primitives[MAX_PIECES];
    dapple_scene_material materials[MAX_PIECES];
    dapple_drawable drawables[MAX_PIECES];
    dapple_color_texture textures[MAX_PIECES];
    dapple_instance instances[MAX_PIECES];
} tableau;

/* Takes over a specimen, and returns its positions to fill in. It starts out red. */
float *tableau_add(tableau *self, specimen *piece);

/* One triangle with a constant alpha, lying flat and well around the point (x, 0, z). */
void tableau_add_card(tableau *self, float x, float z, uint8_t alpha);

/* Shows `count` pieces from `first` on, moved along x. */
void tableau_place(tableau *self, uint32_t first, uint32_t count, float x);

void tableau_finish(tableau *self);

/* A baked thicket of random specimens, with coincident triangles and instances. */
void tableau_grow_thicket(tableau *self, uint32_t seed, unsigned vary);

void tableau_destroy(tableau *self);

/* Looks straight down with the sun overhead. Pixel (i, j) sees the point (i, 0, j) / pixels_per_unit. */
dp_draw_options from_above(uint32_t width, uint32_t height, float pixels_per_unit,
                           dapple_scene_camera *camera);

dp_picture draw_once(dp_renderer *renderer, const dp_model *model, const dapple_set *set,
                     uint32_t instance_flags, const dp_draw_options *options);

#endif
