/* From drawing options to the frame that the tracer reads, with the opacity rules worked out ahead. */
#include "render/accel.h"

#include "base/error.h"

_Static_assert(ACTION_IGNORE == DAPPLE_HIT_IGNORE && ACTION_ACCEPT == DAPPLE_HIT_ACCEPT &&
                   ACTION_ASK == DAPPLE_HIT_ASK && VIEW_STATES == DP_VIEW_STATES &&
                   VIEW_SHADOWS == DP_VIEW_SHADOWS && RAY_CAMERA == DP_RAY_CAMERA &&
                   RAY_SHADOW == DP_RAY_SHADOW && RAY_OCCLUSION == DP_RAY_OCCLUSION,
               "the shaders' constants");

#define ALWAYS_ASK 0xaaau /* ACTION_ASK for each of the six classes of hit */
#define OPACITY_FLAGS \
    (DAPPLE_RAY_OPAQUE | DAPPLE_RAY_NO_OPAQUE | DAPPLE_RAY_CULL_OPAQUE | DAPPLE_RAY_CULL_NO_OPAQUE)

dp_draw_options dp_default_draw_options(void) {
    return (dp_draw_options){.width = 960, .height = 720, .samples = 4, .sun = {-0.5f, 0.8f, 0.45f}};
}

static dapple_status rules_for(const dp_accel *accel, dp_render_view view, uint32_t ray_flags, Rules *rules,
                               dapple_error *error) {
    *rules = (Rules){0};
    dapple_hit_action action = DAPPLE_HIT_IGNORE;
    for (uint32_t hit_class = 0; hit_class <= CLASS_OPAQUE; hit_class++) {
        const dapple_candidate candidate = {.geometry_opaque = hit_class == CLASS_OPAQUE,
                                            .has_micromap = hit_class < CLASS_NOT_OPAQUE,
                                            .allow_disable = true,
                                            .instance_flags = accel->options.instance_flags,
                                            .ray_flags = ray_flags,
                                            .state = (dapple_state)(hit_class & 3)};
        DP_TRY(dapple_resolve_hit(&candidate, &action, error));
        const bool shown_whole = view == DP_VIEW_STATES && candidate.has_micromap && action == DAPPLE_HIT_ASK;
        rules->actions |= (uint)(shown_whole ? DAPPLE_HIT_ACCEPT : action) << 2 * hit_class;
    }
    /* Traversal handles opaque geometry alone, and hands over the rest. Given the ray's own flags, it would
     * cull or accept that before the lookup. */
    rules->driver_flags = action == DAPPLE_HIT_ASK      ? DAPPLE_RAY_NO_OPAQUE
                          : action == DAPPLE_HIT_IGNORE ? DAPPLE_RAY_CULL_OPAQUE
                                                        : 0;
    return DAPPLE_OK;
}

static dapple_status describe_rays(const dp_accel *accel, const dp_draw_options *options, Frame *frame,
                                   dapple_error *error) {
    static const char *const kinds[] = {"camera rays", "shadow rays", "occlusion rays"};
    frame->passes = options->two_pass ? 2 : 1;
    for (uint32_t kind = 0; kind < DP_RAY_KIND_COUNT; kind++)
        for (uint32_t pass = 0; pass < frame->passes; pass++) {
            if (options->two_pass && options->ray_flags[kind] & OPACITY_FLAGS)
                return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT,
                               "%s: two passes set the cull flags themselves; of the ray flags only "
                               "force-2-state can go with them",
                               kinds[kind]);
            const uint32_t cull = pass ? DAPPLE_RAY_CULL_OPAQUE : DAPPLE_RAY_CULL_NO_OPAQUE;
            const uint32_t flags = options->ray_flags[kind] | (options->two_pass ? cull : 0);
            Rules *rules = &frame->rules[2 * kind + pass];
            const dapple_status status = rules_for(accel, options->view, flags, rules, error);
            if (status != DAPPLE_OK) {
                dp_error_prefix(error, "%s", kinds[kind]);
                return status;
            }
            /* With no micromaps force-2-state does nothing, and the device may not know it. */
            if (!accel->tracer_applies_rules)
                *rules = (Rules){accel->set ? flags : flags & OPACITY_FLAGS, ALWAYS_ASK, 0, 0};
        }
    const uint32_t camera_flags = options->ray_flags[DP_RAY_CAMERA];
    DP_TRY(rules_for(accel, options->view, camera_flags, &frame->tie_rules, error));
    frame->tie_rules.driver_flags = DAPPLE_RAY_NO_OPAQUE;
    /* A driver that looks up states keeps them to itself, so the shader cannot tell what flags make of a tie.
     */
    if (!accel->tracer_applies_rules && accel->set && (camera_flags || accel->options.instance_flags))
        frame->tie_rules.actions = 0;
    return DAPPLE_OK;
}

dapple_status dp_describe_frame(const dp_accel *accel, const dp_draw_options *options, Frame *frame,
                                dapple_error *error) {
    if (options->width - 1 >= DP_MAX_PICTURE_SIZE || options->height - 1 >= DP_MAX_PICTURE_SIZE)
        return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT, "a picture has 1 to %d pixels along each side",
                       DP_MAX_PICTURE_SIZE);
    if (options->samples - 1 >= DP_MAX_RAYS_PER_SAMPLE || options->occlusion_rays > DP_MAX_RAYS_PER_SAMPLE)
        return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT,
                       "a pixel has 1 to %d samples, each with at most that many occlusion rays",
                       DP_MAX_RAYS_PER_SAMPLE);
    const vec3 sun = vec3(options->sun[0], options->sun[1], options->sun[2]);
    if (!isnormal(length(sun)))
        return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT, "the sun's direction needs a length above 0");
    if (options->view == DP_VIEW_STATES && accel->set && !accel->tracer_applies_rules)
        return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT, "the view of states needs the shader lookup");
    *frame = (Frame){.sun = normalize(sun),
                     .width = options->width,
                     .height = options->height,
                     .samples = options->samples,
                     .occlusion_rays = options->view == DP_VIEW_SHADOWS ? 0 : options->occlusion_rays,
                     .view = options->view};
    DP_TRY(dp_aim_camera(accel->model, options, frame, error));
    return describe_rays(accel, options, frame, error);
}
