/* Recognises equal materials, as callers often give each mesh a copy of its own. */
#ifndef DP_MATERIAL_CLASSES_H
#define DP_MATERIAL_CLASSES_H

#include "core/bake/corners.h"
#include "core/bake/mip_key.h"

/* One mip as one surface of a mesh reads it. A state is known if it holds in all of a mesh's views. */
typedef struct dp_mip_view {
    dp_uv_mapping mapping;
    uint32_t use, surface;
    uint32_t hides_opaque; /* a whole word, as views are hashed as bytes */
} dp_mip_view;

/* All that a mesh's materials mean to a bake. */
typedef struct dp_material_class {
    const dp_mip_view *views;
    uint32_t view_count;
    uint32_t number; /* equal for meshes in which equal corners give equal records */
    dapple_format format;
} dp_material_class;

/* One mip of a texture under one sampler and one alpha test, and what the triangles need of it. */
typedef struct dp_mip_use {
    dp_mip_key key;
    uint32_t texture; /* equal for uses of one texture */
    dp_box touched;
    bool plain, with_alpha; /* whether triangles without vertex alpha read it, and triangles with */
    dp_interval alphas;     /* of the latter */
} dp_mip_use;

typedef struct dp_material_classes {
    dp_material_class *of_mesh;
    dp_mip_view *views;
    dp_mip_use *uses;
    uint32_t use_count, texture_count;
} dp_material_classes;

/* Destroy them whether this succeeds or not. */
dapple_status dp_material_classes_create(dp_material_classes *classes, const dapple_mesh *meshes,
                                         uint32_t mesh_count, const dapple_host *host, dapple_error *error);
void dp_material_classes_destroy(dp_material_classes *classes, const dapple_host *host);

/* The first view of the surface after this view's, or NULL. */
static inline const dp_mip_view *dp_next_surface(const dp_material_class *kind, const dp_mip_view *view) {
    const uint32_t surface = view->surface;
    while (++view < kind->views + kind->view_count)
        if (view->surface != surface)
            return view;
    return NULL;
}

#endif
