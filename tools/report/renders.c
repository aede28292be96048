/* The scene on the CPU tracer, with micromaps off and on. */
#include "base/memory.h"
#include "base/workers.h"
#include "render/render.h"
#include "report/measurements.h"
#include "scene/image/image.h"
#include "scene/io/text.h"

#include <stdio.h>
#include <string.h>

typedef struct render_job {
    const dapple_host *host;
    dp_renders *result;
    dp_renderer *renderer;
    dp_model *model;
    dp_picture pictures[2]; /* off and on */
    uint8_t *pixels[DP_SHOT_COUNT];
} render_job;

static dapple_status draw(render_job *job, const dapple_set *set, dp_picture *picture, dapple_error *error) {
    dp_draw_options options = dp_default_draw_options();
    options.width = job->result->width;
    options.height = job->result->height;
    options.samples = DP_REPORT_SAMPLES;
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
    job->result->differing_pixels = dp_picture_difference(&job->pictures[0], &job->pictures[1], NULL);
    return DAPPLE_OK;
}

static dapple_status encode_shot(void *context, size_t shot, uint32_t worker, dapple_error *error) {
    (void)worker;
    const render_job *job = context;
    if (shot == DP_SHOT_ON && job->result->differing_pixels == 0)
        return DAPPLE_OK;
    return dp_png_encode(job->pixels[shot], job->result->width, job->result->height,
                         shot == DP_SHOT_DIFFERENCE ? 1 : 3, job->host, &job->result->shots[shot].bytes,
                         &job->result->shots[shot].size, error);
}

static dapple_status encode_shots(render_job *job, dapple_error *error) {
    const size_t bytes = (size_t)job->result->width * job->result->height * 3;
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

static dapple_status keep_figures(const render_job *job, dapple_error *error) {
    dp_renders *result = job->result;
    const dp_picture *off = &job->pictures[0], *on = &job->pictures[1];
    result->off = (dp_frame_counts){off->rays, off->alpha_tests, off->seconds};
    result->on = (dp_frame_counts){on->rays, on->alpha_tests, on->seconds};
    snprintf(result->tracer, sizeof result->tracer, "%s", dp_renderer_device(job->renderer));
    size_t capacity = 0;
    for (const char *warning; (warning = dp_model_warning(job->model, result->warning_count));) {
        if (!dp_reserve(job->host, (void *)&result->warnings, &capacity, result->warning_count + 1,
                        sizeof(char *)))
            return DP_OUT_OF_MEMORY(error);
        result->warnings[result->warning_count++] = dp_format(job->host, "%s", warning);
    }
    return DAPPLE_OK;
}

dapple_status dp_report_renders(dp_report *report, dapple_error *error) {
    const dp_report_request *request = &report->request;
    dapple_error *failure = &report->renders.failure;
    render_job job = {.host = report->host, .result = &report->renders};
    job.result->width = request->render_width;
    job.result->height = request->render_width * 3 / 4;
    dapple_status status = draw_both(&job, request, failure);
    if (status == DAPPLE_OK)
        status = keep_figures(&job, failure);
    if (status == DAPPLE_OK && request->pictures)
        status = encode_shots(&job, failure);
    dp_picture_free(&job.pictures[0]);
    dp_picture_free(&job.pictures[1]);
    dp_model_destroy(job.model);
    dp_renderer_destroy(job.renderer);
    /* The verdicts stand without pictures, as in a build that lacks Embree. */
    if (status == DAPPLE_ERROR_MEMORY || status == DAPPLE_ERROR_CANCELLED)
        return DP_FAIL(error, status, "%s", failure->message);
    return DAPPLE_OK;
}
