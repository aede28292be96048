#include "bench/frames/frames.h"

#include "console/console.h"
#include "console/options.h"

#include <math.h>
#include <stdio.h>

#define LEAST_FRAMES 3
#define MOST_FRAMES 20
#define SECONDS_PER_ROW 1.0

enum {
    OFF,
    ON
};

typedef struct frame_timer {
    bench *run;
    const dapple_scene_camera *camera;
    dapple_set *set;
    dp_model *model;
    uint32_t instance_count;
    dp_backend backend;
    dp_renderer *renderer;
    dp_accel *accels[2];
    dp_picture pictures[2];
} frame_timer;

static const struct {
    const char *name;
    dp_render_view view;
} views[] = {{"shadows", DP_VIEW_SHADOWS}, {"shaded", DP_VIEW_SHADED}};

typedef struct label {
    char text[64];
} label;

static label label_of(dp_backend backend, size_t view) {
    label made;
    snprintf(made.text, sizeof made.text, "%s_%s", dp_backend_name(backend), views[view].name);
    return made;
}

/* Off and on take turns, so that a change in the machine's speed falls on both. */
static dapple_status draw_in_turns(frame_timer *self, const dp_draw_options *options, double best[2],
                                   dapple_error *error) {
    const double end = dp_now() + SECONDS_PER_ROW;
    best[OFF] = best[ON] = INFINITY;
    for (int i = 0; i < 2 * LEAST_FRAMES || (i < 2 * MOST_FRAMES && dp_now() < end); i++) {
        dp_picture *picture = &self->pictures[i % 2];
        dp_picture_free(picture);
        DP_TRY(dp_accel_draw(self->accels[i % 2], options, picture, error));
        best[i % 2] = fmin(best[i % 2], picture->seconds);
    }
    return DAPPLE_OK;
}

static dapple_status time_view(frame_timer *self, size_t view, dapple_error *error) {
    const bool gpu = dp_renderer_on_gpu(self->renderer);
    dp_draw_options options = dp_default_draw_options();
    options.width = gpu ? 1920 : 480;
    options.height = gpu ? 1080 : 270;
    options.samples = 1;
    options.view = views[view].view;
    options.camera = self->camera;
    double best[2];
    DP_TRY(draw_in_turns(self, &options, best, error));
    const dp_picture *off = &self->pictures[OFF], *on = &self->pictures[ON];
    const uint64_t differing = dp_picture_difference(off, on, NULL);
    bench *run = self->run;
    bench_row(run);
    bench_text(run, "frame", label_of(self->backend, view).text);
    bench_text(run, "device", dp_renderer_device(self->renderer));
    bench_text(run, "path", dp_accel_path(self->accels[ON]));
    bench_count(run, "instances", self->instance_count);
    bench_number(run, "off_ms", 1000 * best[OFF]);
    bench_number(run, "on_ms", 1000 * best[ON]);
    bench_number(run, "speed_up", best[OFF] / best[ON]);
    bench_number(run, "tests_per_ray", (double)off->alpha_tests / (double)off->rays);
    bench_number(run, "tests_left", (double)on->alpha_tests / (double)off->alpha_tests);
    bench_number(run, "candidates_left", (double)on->candidates / (double)off->candidates);
    bench_count(run, "differing_pixels", differing);
    run->failed |= differing > 0;
    return DAPPLE_OK;
}

static dapple_status time_backend(frame_timer *self, dapple_error *error) {
    const char *wanted = dp_option_text(self->run->call, "backends");
    if (wanted && !bench_list_has(wanted, dp_backend_name(self->backend)))
        return DAPPLE_OK;
    const dapple_status status = dp_renderer_create(self->backend, &self->run->host, &self->renderer, error);
    if (status == DAPPLE_ERROR_UNSUPPORTED && !wanted) {
        bench_remark(self->run, "backends_left_out", "%s", error->message);
        return DAPPLE_OK;
    }
    DP_TRY(status);
    for (int i = OFF; i <= ON; i++)
        DP_TRY(dp_accel_create(self->renderer, self->model, i == ON ? self->set : NULL, NULL,
                               &self->accels[i], error));
    for (size_t view = 0; view < DP_COUNT(views); view++)
        DP_TRY(time_view(self, view, error));
    return DAPPLE_OK;
}

dapple_status bench_time_frames(bench *run, const dapple_scene *scene, const dapple_geometry *geometry,
                                const dapple_scene_camera *camera, dapple_error *error) {
    frame_timer common = {.run = run, .camera = camera, .instance_count = geometry->instance_count};
    dapple_status status =
        dapple_bake(scene->meshes, scene->mesh_count, NULL, NULL, &common.set, NULL, error);
    if (status == DAPPLE_OK)
        status = dp_model_create(scene, geometry, NULL, &common.model, error);
    for (; common.backend < DP_BACKEND_COUNT && status == DAPPLE_OK; common.backend++) {
        frame_timer self = common;
        status = time_backend(&self, error);
        for (int i = OFF; i <= ON; i++) {
            dp_picture_free(&self.pictures[i]);
            dp_accel_destroy(self.accels[i]);
        }
        dp_renderer_destroy(self.renderer);
    }
    dp_model_destroy(common.model);
    dapple_set_destroy(common.set);
    return status;
}

void bench_conclude_frames(bench *run, const char *suite) {
    for (dp_backend backend = DP_BACKEND_CPU; backend < DP_BACKEND_COUNT; backend++)
        for (size_t view = 0; view < DP_COUNT(views); view++) {
            const label frame = label_of(backend, view);
            const double mean = bench_spread_of(run, "speed_up", "frame", frame.text).geomean;
            char key[128];
            snprintf(key, sizeof key, "%s_speed_up_%s", suite, frame.text);
            if (!isnan(mean))
                bench_conclusion(run, key, mean);
        }
}
