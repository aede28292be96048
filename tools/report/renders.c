/* The scene on the CPU tracer, with micromaps off and on. */
#include "base/memory.h"
#include "base/workers.h"
#include "render/render.h"
#include "report/measurements.h"
#include "scene/image/image.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#define DEFAULT_WIDTH 720
#define PROBE_SHRINKING 15
#define MOST_CANDIDATES 2e7 /* in a picture of the default size: about a second's work */

typedef struct render_job {
    const dapple_host *host;
    dp_renders *result;
    dp_renderer *renderer;
    dp_model *model;
    dapple_scene_camera camera;
    bool free_size;         /* the user gave none */
    dp_picture pictures[2]; /* off and on */
    uint8_t *pixels[DP_SHOT_COUNT];
} render_job;

/* Many layers of cards make a picture slow. A small one counts them, and the size follows from that. */
static dapple_status choose_size(dp_accel *accel, dp_draw_options options, dp_renders *result,
                                 dapple_error *error) {
    options.width /= PROBE_SHRINKING;
    options.height /= PROBE_SHRINKING;
    dp_picture probe;
    DP_TRY(dp_accel_draw(accel, &options, &probe, error));
    const double scale = sqrt(MOST_CANDIDATES / fmax((double)probe.candidates, 1));
    dp_picture_free(&probe);
    result->width = (uint32_t)(options.width * fmin(fmax(scale, 2), PROBE_SHRINKING));
    result->height = result->width * 3 / 4;
    return DAPPLE_OK;
}

static dapple_status draw(render_job *job, const dapple_set *set, dapple_error *error) {
    dp_draw_options options = dp_default_draw_options();
    options.width = job->result->width;
    options.height = job->result->height;
    options.samples = DP_REPORT_SAMPLES;
    options.camera = &job->camera;
    dp_accel *accel;
    DP_TRY(dp_accel_create(job->renderer, job->model, set, NULL, &accel, error));
    dapple_status status = set ? DAPPLE_OK : dp_find_camera(accel, &options, &job->camera, error);
    if (status == DAPPLE_OK && !set)
        status = dp_meets_tested_geometry(accel, &options, &job->result->met, error);
    if (status == DAPPLE_OK && !set && job->free_size)
        status = choose_size(accel, options, job->result, error);
    options.width = job->result->width;
    options.height = job->result->height;
    if (status == DAPPLE_OK)
        status = dp_accel_draw(accel, &options, &job->pictures[set != NULL], error);
    dp_accel_destroy(accel);
    return status;
}

static dapple_status draw_both(render_job *job, const dp_report_request *request, dapple_error *error) {
    const dapple_geometry *geometry;
    DP_TRY(dp_renderer_create(DP_DEFAULT_BACKEND, job->host, &job->renderer, error));
    DP_TRY(dapple_scene_geometry(request->scene, job->host, &geometry, error));
    DP_TRY(dp_model_create_bounded(request->scene, geometry, job->host, &job->model, error));
    DP_TRY(draw(job, NULL, error));
    DP_TRY(draw(job, request->set, error));
    dp_renders *result = job->result;
    const dp_picture *off = &job->pictures[0], *on = &job->pictures[1];
    result->met = result->met && request->set->mesh_count > 0;
    result->differing_pixels = dp_picture_difference(off, on, NULL);
    result->off = (dp_frame_counts){off->rays, off->alpha_tests, off->seconds};
    result->on = (dp_frame_counts){on->rays, on->alpha_tests, on->seconds};
    result->textures_left_out = dp_model_shrunk_alpha_textures(job->model);
    snprintf(result->tracer, sizeof result->tracer, "%s", dp_renderer_device(job->renderer));
    snprintf(result->warning, sizeof result->warning, "%s", dp_model_warning(job->model));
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

dapple_status dp_report_renders(dp_report *report, dapple_error *error) {
    const dp_report_request *request = &report->request;
    dapple_error *failure = &report->renders.failure;
    render_job job = {.host = report->host, .result = &report->renders, .free_size = !request->render_width};
    job.result->width = job.free_size ? DEFAULT_WIDTH : request->render_width;
    job.result->height = job.result->width * 3 / 4;
    dapple_status status = draw_both(&job, request, failure);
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
