/* What `dapple render` is asked to draw. */
#ifndef DP_RENDER_OPTIONS_H
#define DP_RENDER_OPTIONS_H

#include "console/command.h"
#include "render/render.h"

extern const dp_option dp_render_options[];

typedef struct dp_render_request {
    const char *output; /* NULL if only checks are wanted */
    dp_backend backend;
    bool micromaps, compare, heat;
    uint64_t filter_points; /* 0 for no filter check */
    dp_accel_options accel;
    dp_draw_options draw;
    dapple_scene_camera own_camera; /* that draw.camera may point to */
} dp_render_request;

dapple_status dp_read_render_request(const dp_call *call, dp_render_request *request, dapple_error *error);

/* Follows --camera, which needs the scene. */
dapple_status dp_choose_camera(const dp_call *call, const dapple_geometry *geometry, dp_draw_options *draw,
                               dapple_error *error);

#endif
