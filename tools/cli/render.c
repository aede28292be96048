#include "base/memory.h"
#include "cli/bake_notes.h"
#include "cli/input.h"
#include "cli/render_options.h"
#include "console/console.h"
#include "scene/image/image.h"
#include "scene/io/output.h"

#include <inttypes.h>

/* One way to draw the scene, and what came of it. */
typedef struct rendered_frame {
    dp_accel *accel;
    dp_picture picture;
} rendered_frame;

typedef struct render_job {
    dp_call *call;
    dp_render_request request;
    dp_input input;
    dp_renderer *renderer;
    dp_model *model;
    rendered_frame off, on;
    bool met; /* alpha-tested geometry shows in the picture */
} render_job;

static dapple_status load_model(render_job *run, dapple_error *error) {
    dp_call *call = run->call;
    if (run->request.micromaps || run->request.compare)
        DP_TRY(dp_input_open(call, call->operands[0], &run->input, error));
    else
        DP_TRY(dp_input_load(call, call->operands[0], &run->input, error));
    const dapple_geometry *geometry;
    dp_stage("Loading");
    DP_TRY(dapple_scene_geometry(run->input.scene, &call->host, &geometry, error));
    DP_TRY(dp_choose_camera(call, geometry, &run->request.draw, error));
    DP_TRY(dp_model_create(run->input.scene, geometry, &call->host, &run->model, error));
    if (*dp_model_warning(run->model))
        dp_warn(call, "%s", dp_model_warning(run->model));
    return DAPPLE_OK;
}

/* Finds the default camera, and for --compare whether the view can show a difference. */
static dapple_status choose_view(render_job *run, dapple_error *error) {
    dp_render_request *request = &run->request;
    const bool search = !request->draw.camera && request->draw.view != DP_VIEW_SHADOWS &&
                        (request->output || request->compare);
    if (!search && !request->compare)
        return DAPPLE_OK;
    dp_accel *plain;
    DP_TRY(dp_accel_create(run->renderer, run->model, NULL, NULL, &plain, error));
    dapple_status status =
        search ? dp_find_camera(plain, &request->draw, &request->own_camera, error) : DAPPLE_OK;
    if (search)
        request->draw.camera = &request->own_camera;
    if (status == DAPPLE_OK && request->compare)
        status = dp_meets_tested_geometry(plain, &request->draw, &run->met, error);
    if ((request->compare || !request->micromaps) && !request->accel.instance_flags)
        run->off.accel = plain;
    else
        dp_accel_destroy(plain);
    return status;
}

static void describe_frame(const rendered_frame *drawn, json_t *into) {
    json_t *figures =
        json_pack("{ss sI sI sI sf}", "micromap_path", dp_accel_path(drawn->accel), "rays",
                  (json_int_t)drawn->picture.rays, "candidates", (json_int_t)drawn->picture.candidates,
                  "alpha_tests", (json_int_t)drawn->picture.alpha_tests, "seconds", drawn->picture.seconds);
    json_object_update_new(into, figures);
}

static dapple_status draw(render_job *run, bool micromaps, dapple_error *error) {
    rendered_frame *drawn = micromaps ? &run->on : &run->off;
    if (!drawn->accel)
        DP_TRY(dp_accel_create(run->renderer, run->model, micromaps ? run->input.set : NULL,
                               &run->request.accel, &drawn->accel, error));
    if (!run->request.output && !run->request.compare)
        return DAPPLE_OK;
    dp_stage("Drawing");
    const dp_picture *picture = &drawn->picture;
    DP_TRY(dp_accel_draw(drawn->accel, &run->request.draw, &drawn->picture, error));
    dp_say(run->call,
           "Micromaps %s (%s): %" PRIu64 " rays, %" PRIu64 " candidates, %" PRIu64 " alpha tests, %.1f ms",
           micromaps ? "on" : "off", dp_accel_path(drawn->accel), picture->rays, picture->candidates,
           picture->alpha_tests, 1000 * picture->seconds);
    if (run->call->json && micromaps == run->request.micromaps)
        describe_frame(drawn, run->call->json);
    return DAPPLE_OK;
}

/* Why micromaps may rightly change this picture, or NULL if they must not. */
static const char *reason_to_differ(const render_job *run) {
    const dp_draw_options *options = &run->request.draw;
    const uint32_t instance_flags = run->request.accel.instance_flags;
    if (instance_flags & DAPPLE_INSTANCE_DISABLE_MICROMAPS)
        return NULL;
    uint32_t ray_flags = options->ray_flags[DP_RAY_CAMERA] | options->ray_flags[DP_RAY_SHADOW];
    ray_flags |= options->occlusion_rays ? options->ray_flags[DP_RAY_OCCLUSION] : 0;
    if (ray_flags & ~(uint32_t)DAPPLE_RAY_NO_OPAQUE ||
        instance_flags & ~(uint32_t)DAPPLE_INSTANCE_FORCE_NO_OPAQUE)
        return "these flags act on micromap states";
    bool two_states = false;
    for (uint32_t i = 0; i < run->input.set->usage_count; i++)
        two_states |= run->input.set->usage[i].format == DAPPLE_FORMAT_2_STATE;
    for (uint32_t i = 0; i < run->input.scene->mesh_count; i++)
        two_states |= run->input.scene->meshes[i].surface.material->format == DAPPLE_FORMAT_2_STATE;
    return two_states ? "2-state micromaps move edges" : NULL;
}

static void compare(render_job *run) {
    const dp_picture *off = &run->off.picture, *on = &run->on.picture;
    const uint64_t differing = dp_picture_difference(off, on, NULL);
    const char *reason = reason_to_differ(run);
    const double saved = off->alpha_tests ? 1 - (double)on->alpha_tests / (double)off->alpha_tests : 0;
    bool baked = false;
    for (uint32_t m = 0; m < run->input.set->mesh_count; m++)
        baked = baked || run->input.set->meshes[m].indices;
    const bool compared = baked && run->met;
    run->call->check_failed |= !compared || (differing && !reason);
    if (compared)
        dp_say(run->call, "Micromaps save %.1f%% of the alpha tests.", 100 * saved);
    if (!baked)
        dp_say(run->call, "FAILED: nothing in the scene has a micromap, so there is nothing to compare.");
    else if (!compared)
        dp_say(run->call,
               "FAILED: no ray met alpha-tested geometry, so nothing was compared. Choose another view.");
    else if (!differing)
        dp_say(run->call, "The pictures are identical.");
    else if (reason)
        dp_say(run->call, "%" PRIu64 " pixels differ, as %s.", differing, reason);
    else
        dp_say(run->call, "FAILED: %" PRIu64 " pixels differ. `dapple verify` finds wrong or stale states.",
               differing);
    if (!run->call->json)
        return;
    json_t *frames[2] = {json_object(), json_object()};
    describe_frame(&run->off, frames[0]);
    describe_frame(&run->on, frames[1]);
    json_object_update_new(run->call->json,
                           json_pack("{sb sI sb sf so so}", "compared", compared, "differing_pixels",
                                     (json_int_t)differing, "must_match", !reason, "alpha_tests_saved", saved,
                                     "off", frames[0], "on", frames[1]));
}

static dapple_status check_filter(render_job *run, dapple_error *error) {
    dp_filter_check check;
    dp_stage("Checking the filter");
    DP_TRY(dp_accel_check_filter(run->on.accel, run->request.filter_points, &check, error));
    run->call->check_failed |= check.wrong > 0;
    dp_say(run->call, "%sThe device's sampler disagrees at %" PRIu64 " of %" PRIu64 " known points.",
           check.wrong ? "FAILED: " : "", check.wrong, check.known);
    json_t *result = json_pack("{sI sI}", "known", (json_int_t)check.known, "wrong", (json_int_t)check.wrong);
    if (check.wrong) {
        const dapple_scene *scene = run->input.scene;
        const dapple_scene_primitive *primitive = dapple_scene_mesh_primitive(scene, check.mesh);
        const char *state = check.state == DAPPLE_OPAQUE ? "opaque" : "transparent";
        dp_say(run->call, "Worst: %s, primitive %u, triangle %u at (%.9g, %.9g) is %s, with alpha %.9g.",
               primitive->mesh_name, primitive->gltf_primitive, check.triangle, check.u, check.v, state,
               check.alpha);
        json_object_set_new(result, "worst",
                            json_pack("{si si si sf sf ss so so}", "mesh", (int)primitive->gltf_mesh,
                                      "primitive", (int)primitive->gltf_primitive, "triangle",
                                      (int)check.triangle, "u", check.u, "v", check.v, "state", state,
                                      "alpha", dp_json_number(check.alpha), "excess",
                                      dp_json_number(check.worst)));
    }
    json_object_set_new(run->call->json, "filter_check", result);
    return DAPPLE_OK;
}

static dapple_status write_picture(render_job *run, dapple_error *error) {
    const dapple_host *host = &run->call->host;
    dp_picture *picture = run->request.micromaps ? &run->on.picture : &run->off.picture;
    if (run->request.heat)
        dp_picture_paint_heat(picture);
    uint8_t *png;
    size_t size;
    DP_TRY(dp_png_encode(picture->rgb, picture->width, picture->height, 3, host, &png, &size, error));
    dp_output output = {.host = host, .guard = run->call->guard};
    const dapple_status status = dp_output_add(&output, run->request.output, png, size, error);
    dp_free(host, png);
    DP_TRY(dp_output_finish(&output, status, error));
    dp_say(run->call, "Wrote %s", run->request.output);
    json_object_set_new(run->call->json, "output", dp_json_text(run->request.output));
    return DAPPLE_OK;
}

static dapple_status render(render_job *run, dapple_error *error) {
    dp_call *call = run->call;
    const dp_render_request *request = &run->request;
    DP_TRY(dp_read_render_request(call, &run->request, error));
    DP_TRY(dp_renderer_create(request->backend, &call->host, &run->renderer, error));
    DP_TRY(load_model(run, error));
    dp_say(call, "%s on %s", dp_backend_name(request->backend), dp_renderer_device(run->renderer));
    json_object_update_new(call->json,
                           json_pack("{ss so sb sb si si}", "backend", dp_backend_name(request->backend),
                                     "device", dp_json_text(dp_renderer_device(run->renderer)), "micromaps",
                                     request->micromaps, "baked_on_load", run->input.baked_now, "width",
                                     (int)request->draw.width, "height", (int)request->draw.height));
    dp_print_new_masks(call, run->input.scene, call->json);
    DP_TRY(choose_view(run, error));
    if (request->compare || !request->micromaps)
        DP_TRY(draw(run, false, error));
    if (request->compare || request->micromaps)
        DP_TRY(draw(run, true, error));
    if (request->compare)
        compare(run);
    if (request->filter_points)
        DP_TRY(check_filter(run, error));
    return request->output ? write_picture(run, error) : DAPPLE_OK;
}

static dapple_status run_render(dp_call *call, dapple_error *error) {
    render_job run = {.call = call};
    const dapple_status status = render(&run, error);
    dp_picture_free(&run.off.picture);
    dp_picture_free(&run.on.picture);
    dp_accel_destroy(run.off.accel);
    dp_accel_destroy(run.on.accel);
    dp_model_destroy(run.model);
    dp_renderer_destroy(run.renderer);
    dp_input_close(call, &run.input);
    return status;
}

const dp_command dp_render_command = {
    .name = "render",
    .synopsis = "SCENE -o IMAGE.png",
    .summary = "ray trace a scene, with micromaps or without",
    .description =
        "Draws the scene with sun shadows and counts the alpha tests. It uses the micromaps of --pack, "
        "or the scene's own, or bakes on load if there are none or a bake option is given.",
    .min_operands = 1,
    .max_operands = 1,
    .options = dp_render_options,
    .has_bake_options = true,
    .picture_option = "output",
    .run = run_render};
