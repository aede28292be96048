/* The scene on the CPU tracer, with micromaps off and on. */
#include "base/memory.h"
#include "base/workers.h"
#include "render/render.h"
#include "report/measurements.h"
#include "scene/image/image.h"
#include "scene/io/json.h"

#include <string.h>

enum {
    SAMPLES = 2
};

typedef struct render_job {
    const dapple_host *host;
    uint32_t width, height;
    dp_renderer *renderer;
    dp_model *model;
    dp_picture pictures[2]; /* off and on */
    uint64_t differing;
    uint8_t *pixels[DP_SHOT_COUNT];
    dp_png *shots;
} render_job;

static dapple_status draw(render_job *job, const dapple_set *set, dp_picture *picture, dapple_error *error) {
    dp_draw_options options = dp_default_draw_options();
    options.width = job->width;
    options.height = job->height;
    options.samples = SAMPLES;
    dp_accel *accel;
    DP_TRY(dp_accel_create(job->renderer, job->model, set, NULL, &accel, error));
    const dapple_status status = dp_accel_draw(accel, &options, picture, error);
    dp_accel_destroy(accel);
    return status;
}

static dapple_status draw_both(render_job *job, const dp_report_request *request, dapple_error *error) {
    const dapple_geometry *geometry;
    DP_TRY(dp_renderer_create(DP_BACKEND_CPU, job->host, &job->renderer, error));
    DP_TRY(dapple_scene_geometry(request->scene, job->host, &geometry, error));
    DP_TRY(dp_model_create(request->scene, geometry, job->host, &job->model, error));
    DP_TRY(draw(job, NULL, &job->pictures[0], error));
    DP_TRY(draw(job, request->set, &job->pictures[1], error));
    job->differing = dp_picture_difference(&job->pictures[0], &job->pictures[1], NULL);
    return DAPPLE_OK;
}

static dapple_status encode_shot(void *context, size_t shot, uint32_t worker, dapple_error *error) {
    (void)worker;
    const render_job *job = context;
    if (shot == DP_SHOT_ON && job->differing == 0)
        return DAPPLE_OK;
    return dp_png_encode(job->pixels[shot], job->width, job->height, shot == DP_SHOT_DIFFERENCE ? 1 : 3,
                         job->host, &job->shots[shot].bytes, &job->shots[shot].size, error);
}

static dapple_status encode_shots(render_job *job, dapple_error *error) {
    const size_t bytes = (size_t)job->width * job->height * 3;
    uint8_t *copies = dp_alloc(job->host, 3, bytes);
    if (!copies)
        return DP_OUT_OF_MEMORY(error);
    job->pixels[DP_SHOT_DIFFERENCE] = copies + 2 * bytes;
    dp_picture_difference(&job->pictures[0], &job->pictures[1], job->pixels[DP_SHOT_DIFFERENCE]);
    for (size_t on = 0; on < 2; on++) {
        job->pixels[DP_SHOT_OFF + on] = memcpy(copies + on * bytes, job->pictures[on].rgb, bytes);
        job->pixels[DP_SHOT_HEAT_OFF + on] = job->pictures[on].rgb;
        dp_picture_paint_heat(&job->pictures[on]);
    }
    dp_workers workers;
    dp_workers_init(&workers, job->host);
    const dapple_status status = dp_parallel_for(&workers, DP_SHOT_COUNT, encode_shot, job, error);
    dp_workers_destroy(&workers);
    dp_free(job->host, copies);
    return status;
}

static json_t *frame_json(const dp_picture *picture) {
    return json_pack("{sI sI so}", "rays", (json_int_t)picture->rays, "alpha_tests",
                     (json_int_t)picture->alpha_tests, "cpu_seconds", dp_json_number(picture->seconds));
}

static json_t *render_json(const render_job *job) {
    const double off = (double)job->pictures[0].alpha_tests, on = (double)job->pictures[1].alpha_tests;
    json_t *warnings = json_array();
    for (uint32_t i = 0; dp_model_warning(job->model, i); i++)
        json_array_append_new(warnings, dp_json_text(dp_model_warning(job->model, i)));
    return json_pack("{ss si si si si so so so sI so}", "tracer", dp_renderer_device(job->renderer), "width",
                     job->width, "height", (int)job->height, "samples", SAMPLES, "hottest", DP_HOTTEST, "off",
                     frame_json(&job->pictures[0]), "on", frame_json(&job->pictures[1]), "alpha_tests_saved",
                     off > 0 ? json_real(1 - on / off) : json_null(), "differing_pixels",
                     (json_int_t)job->differing, "warnings", warnings);
}

dapple_status dp_add_renders(const dp_report_request *request, const dapple_host *host, json_t *figures,
                             dp_png shots[DP_SHOT_COUNT], dapple_error *error) {
    render_job job = {.host = host,
                      .width = request->render_width,
                      .height = request->render_width * 3 / 4,
                      .shots = shots};
    dapple_error failure;
    dapple_status status = draw_both(&job, request, &failure);
    if (status == DAPPLE_OK && shots)
        status = encode_shots(&job, &failure);
    json_object_set_new(figures, "render", status == DAPPLE_OK ? render_json(&job) : json_null());
    json_object_set_new(figures, "not_rendered",
                        status == DAPPLE_OK ? json_null() : dp_json_text(failure.message));
    dp_picture_free(&job.pictures[0]);
    dp_picture_free(&job.pictures[1]);
    dp_model_destroy(job.model);
    dp_renderer_destroy(job.renderer);
    /* The verdicts stand without pictures, as in a build that lacks Embree. */
    if (status == DAPPLE_ERROR_MEMORY || status == DAPPLE_ERROR_CANCELLED)
        return DP_FAIL(error, status, "%s", failure.message);
    return DAPPLE_OK;
}
