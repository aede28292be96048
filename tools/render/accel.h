/* What the back ends share, and what each must provide. */
#ifndef DP_RENDER_ACCEL_H
#define DP_RENDER_ACCEL_H

#include "render/model.h"

struct dp_renderer {
    const struct dp_backend_calls *calls;
    dp_backend backend;
    dapple_host host;
    char device[256];
    bool on_gpu;
    void *own; /* the back end's */
};

/* Where a part's triangles come from. */
typedef struct dp_part_source {
    uint32_t primitive;
    uint32_t triangle_count;
    uint32_t range; /* of its mesh, where the driver looks up states */
} dp_part_source;

struct dp_accel {
    dp_renderer *renderer;
    const dp_model *model;
    const dapple_set *set;
    dp_accel_options options;
    const char *path;
    /* The tracer, not the driver, applies the opacity rules and the instance flags. */
    bool tracer_applies_rules;

    Part *parts;
    dp_part_source *sources;
    uint32_t part_count;
    size_t part_capacity, source_capacity;
    uint32_t *first_parts; /* of each BLAS, and then the end */

    /* The model's triangles in the accel's order, and each one's number in the model. */
    uint32_t *indices, *triangle_numbers;
    /* Set by dp_accel_sort(): `set` in that order, and each mesh's triangle counts by state. */
    dapple_set *sorted_set;
    dapple_triangle_groups *groups;

    void *own; /* the back end's */
};

typedef struct dp_backend_calls {
    /* `close` and `unload` are called after a failure too. */
    dapple_status (*open)(dp_renderer *renderer, dapple_error *error);
    void (*close)(dp_renderer *renderer);
    /* Sets the accel's path and tracer_applies_rules, and calls dp_accel_divide(). */
    dapple_status (*load)(dp_accel *accel, dapple_error *error);
    void (*unload)(dp_accel *accel);
    /* Draws the frame's band, after filling in its arrays. Adds the time taken to `seconds`. */
    dapple_status (*draw)(dp_accel *accel, Frame *frame, Pixel *pixels, double *seconds, dapple_error *error);
    dapple_status (*check_filter)(dp_accel *accel, uint64_t points, dp_filter_check *result,
                                  dapple_error *error);
} dp_backend_calls;

extern const dp_backend_calls dp_embree_calls, dp_vulkan_calls;

/* For a tracer that looks up states itself: orders each baked primitive's triangles as mixed, opaque and
 * transparent. The micromap's indices follow them, so a lookup needs no table from one order to the other. */
dapple_status dp_accel_sort(dp_accel *accel, dapple_error *error);

/* Adds the parts of one primitive that has triangles. */
typedef dapple_status (*dp_divider)(dp_accel *accel, uint32_t primitive, dapple_error *error);

/* Makes the parts of every BLAS. */
dapple_status dp_accel_divide(dp_accel *accel, dp_divider divider, dapple_error *error);

dapple_status dp_accel_add_part(dp_accel *accel, Part part, dp_part_source source, dapple_error *error);

/* In a sorted accel, opaque triangles become opaque geometry and transparent ones are left out. In any other,
 * a primitive stays whole. */
dapple_status dp_divide_by_state(dp_accel *accel, uint32_t number, dapple_error *error);

/* Fills in all of a frame but its band and its arrays. */
dapple_status dp_describe_frame(const dp_accel *accel, const dp_draw_options *options, Frame *frame,
                                dapple_error *error);

/* Looks at the whole model, or at its alpha-tested primitives, from outside. */
dapple_scene_camera dp_framing_camera(const dp_model *model, float aspect, bool tested_only);

/* Sets the frame's camera, sun and ground, from its size and view. */
dapple_status dp_aim_camera(const dp_model *model, const dp_draw_options *options, Frame *frame,
                            dapple_error *error);

#endif
