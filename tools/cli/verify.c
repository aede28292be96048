#include "base/error.h"
#include "cli/freshness.h"
#include "console/console.h"
#include "console/holds_for.h"

#include <dapple/verify.h>

static const char *const state_names[] = {"transparent", "opaque", "unknown-transparent", "unknown-opaque"};

static void print_fault(const dp_call *call, const dapple_scene *scene, const dapple_fault *fault) {
    const dapple_scene_primitive *primitive = dapple_scene_mesh_primitive(scene, fault->mesh);
    dp_say(call, "Wrong: '%s', primitive %u, triangle %u at (%.6f, %.6f): alpha %.4f on mip %u%s, but %s",
           primitive->mesh_name, primitive->gltf_primitive, fault->triangle, fault->u, fault->v, fault->alpha,
           fault->mip, fault->surface ? " of a variant or second source" : "", state_names[fault->state]);
    json_object_update_new(dp_list_primitive(call, "faults", scene, fault->mesh),
                           json_pack("{sI s[oo] so sI sI ss}", "triangle", (json_int_t)fault->triangle,
                                     "barycentrics", dp_json_number(fault->u), dp_json_number(fault->v),
                                     "alpha", dp_json_number(fault->alpha), "mip", (json_int_t)fault->mip,
                                     "surface", (json_int_t)fault->surface, "state",
                                     state_names[fault->state]));
}

static double share(double part, double whole) {
    return whole > 0 ? part / whole : 0;
}

static void print_verdict(const dp_call *call, const dapple_scene *scene, const dapple_verdict *verdict) {
    const dapple_findings *found = &verdict->total;
    unsigned long long triangles = 0;
    for (uint32_t m = 0; m < scene->mesh_count; m++)
        triangles += scene->meshes[m].triangle_count;
    const double wrong = share(found->wrong_area, found->area);
    const double two_state_error = share(found->two_state_error, found->two_state_area);
    json_object_update_new(call->json, json_pack("{sI sI so so so}", "triangles", (json_int_t)triangles,
                                                 "wrong_triangles", (json_int_t)found->wrong_triangles,
                                                 "wrong_share", dp_json_number(wrong), "two_state_share",
                                                 dp_json_number(share(found->two_state_area, found->area)),
                                                 "two_state_error", dp_json_number(two_state_error)));
    for (uint32_t i = 0; i < verdict->fault_count; i++)
        print_fault(call, scene, &verdict->faults[i]);
    if (found->two_state_area > 0)
        dp_say(call, "2-state data approximates: %.3g%% of its area is on the wrong side.",
               100 * two_state_error);
    if (found->wrong_triangles)
        dp_say(call, "Wrong states in %llu of %llu triangle%s, over about %.3g%% of the area.",
               (unsigned long long)found->wrong_triangles, triangles, dp_plural(triangles), 100 * wrong);
    else if (found->two_state_area == 0 || found->two_state_area < found->area)
        dp_say(call, "No wrong %s in %llu triangle%s: the wrong area is 0.",
               found->two_state_area > 0 ? "4-state data" : "state", triangles, dp_plural(triangles));
}

static dapple_status check(dp_call *call, const dp_input *input, dapple_error *error) {
    const dapple_scene *scene = input->scene;
    if (!input->set && scene->mesh_count > 0)
        return DP_FAIL(
            error, DAPPLE_ERROR_DATA,
            "%s holds no micromaps; verify the output of `dapple bake`, or name a pack with --pack",
            input->path);
    dp_json_list(call->json, "stale_primitives");
    dp_json_list(call->json, "faults");
    const bool comparable = dp_check_pack_primitives(call, input);
    dapple_verdict verdict = {0};
    if (comparable && scene->mesh_count > 0) {
        dp_stage("verifying %s", input->path);
        DP_TRY(
            dapple_verify(input->set, scene->meshes, scene->mesh_count, &call->host, &verdict, NULL, error));
        /* Second, as by now each texture knows its hash and is not decoded again. */
        DP_TRY(dp_check_fingerprints(call, input, error));
    } else if (comparable) {
        dp_say(call, "%s has nothing to bake, and so nothing to verify.", input->path);
    }
    const bool stale = call->check_failed;
    if (comparable && (scene->mesh_count > 0 || call->json))
        print_verdict(call, scene, &verdict);
    call->check_failed = stale || verdict.total.wrong_triangles > 0;
    if (!call->check_failed)
        dp_print_holds_for(call, scene, call->json);
    json_object_update_new(call->json, json_pack("{sb sb}", "stale", stale, "passed", !call->check_failed));
    return DAPPLE_OK;
}

static dapple_status run(dp_call *call, dapple_error *error) {
    dp_input input;
    dapple_status status = dp_input_load(call, call->operands[0], &input, error);
    if (status == DAPPLE_OK)
        status = check(call, &input, error);
    dp_input_close(call, &input);
    return status;
}

static const dp_option options[] = {DP_PACK_OPTION, {0}};

const dp_command dp_verify_command = {
    .name = "verify",
    .synopsis = "BAKED | SCENE --pack FILE",
    .summary = "check any baker's micromaps against the scene's textures",
    .description =
        "Searches every known state for a point where the alpha test disagrees, and checks that "
        "nothing has changed since the bake. Either makes it exit with 1. For 2-state data it reports "
        "the error. The settings come from the file. Bake options replace all of them: use those for "
        "another baker's file, or to learn whether a bake follows today's config.",
    .min_operands = 1,
    .max_operands = 1,
    .options = options,
    .has_bake_options = true,
    .run = run};
