/* What the meshes' materials come to, with equal ones recognised: callers often give each mesh a copy. */
#ifndef DP_MATERIAL_CLASSES_H
#define DP_MATERIAL_CLASSES_H

#include "core/bake/cpu/kernel.h"

/* One layer as one surface of a mesh reads it. A state is known if it holds in all of a mesh's views. */
typedef struct dp_view {
    dp_uv_mapping mapping;
    uint32_t layer, surface;
    uint32_t hides_opaque;
} dp_view;

typedef struct dp_recipe {
    const dp_view *views;
    uint32_t view_count;
    uint32_t number; /* equal for meshes in which equal corners give equal records */
    dapple_format format;
} dp_recipe;

typedef struct dp_layer_use {
    dp_mip_key key;
    uint32_t texture;
    const dp_sampled_mip *prepared; /* whose planes it can borrow, or NULL */
    dp_box touched;
    bool plain, shaded; /* triangles without vertex alpha use it, and triangles with */
    dp_interval alphas; /* of the latter */
} dp_layer_use;

typedef struct dp_recipes {
    dp_recipe *of_mesh;
    dp_view *views;
    dp_layer_use *layers;
    uint32_t layer_count, texture_count;
} dp_recipes;

/* Destroy them whether this succeeds or not. */
dapple_status dp_recipes_create(dp_recipes *recipes, const dapple_mesh *meshes, uint32_t mesh_count,
                                const dapple_host *host, dapple_error *error);
void dp_recipes_destroy(dp_recipes *recipes, const dapple_host *host);

/* The first view of the surface after this view's, or NULL. */
static inline const dp_view *dp_next_surface(const dp_recipe *recipe, const dp_view *view) {
    const uint32_t surface = view->surface;
    while (++view < recipe->views + recipe->view_count)
        if (view->surface != surface)
            return view;
    return NULL;
}

#endif
