#include "cli/render_options.h"

#include "base/memory.h"
#include "cli/input.h"
#include "console/options.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define RAY_FLAGS "opaque, no-opaque, cull-opaque, cull-no-opaque, force-2-state"
#define INSTANCE_FLAGS "force-opaque, force-no-opaque, force-2-state, disable-micromaps"

/* In the order of the names above. */
static const uint32_t ray_bits[] = {DAPPLE_RAY_OPAQUE, DAPPLE_RAY_NO_OPAQUE, DAPPLE_RAY_CULL_OPAQUE,
                                    DAPPLE_RAY_CULL_NO_OPAQUE, DAPPLE_RAY_FORCE_2_STATE};
static const uint32_t instance_bits[] = {DAPPLE_INSTANCE_FORCE_OPAQUE, DAPPLE_INSTANCE_FORCE_NO_OPAQUE,
                                         DAPPLE_INSTANCE_FORCE_2_STATE, DAPPLE_INSTANCE_DISABLE_MICROMAPS};

const dp_option dp_render_options[] = {
    {"output", "IMAGE.png", "where to write the picture", 'o'},
    {"backend", "cpu|vulkan-pipeline|vulkan-query",
     "what traces the rays (default: cpu, or in a build without Embree vulkan-pipeline)", 0},
    {"micromaps", "on|off", "off runs the alpha test at every candidate hit (default: on)", 0},
    {"compare", NULL, "draw off and on; fail if an exact bake changes a pixel, or if none of it is in view",
     0},
    {"view", "shaded|states|heat|shadows",
     "the scene (default), its micromap states, alpha tests per pixel, or its shadow from above", 0},
    {"size", "WxH", "in pixels (default: 960x720)", 0},
    {"samples", "N", "camera rays per pixel (default: 4)", 0},
    {"occlusion", "N", "ambient occlusion rays per sample (default: 0)", 0},
    {"camera", "NAME",
     "one of the scene's cameras, by name or by number from 0 (default: find the alpha-tested geometry)", 0},
    {"from", "X,Y,Z", "put the camera here", 0},
    {"to", "X,Y,Z", "and aim it here", 0},
    {"fov", "DEGREES", "with this angle from top to bottom (default: 35)", 0},
    {"sun", "X,Y,Z", "the direction towards the sun", 0},
    {"ray-flags", "LIST", "for every ray: none, or some of " RAY_FLAGS, 0},
    {"shadow-flags", "LIST", "for shadow rays, in place of those", 0},
    {"occlusion-flags", "LIST", "for occlusion rays, in place of those", 0},
    {"instance-flags", "LIST", "for every instance: some of " INSTANCE_FLAGS, 0},
    {"two-pass", NULL, "trace opaque hits and the rest apart, and merge them", 0},
    {"shader-lookup", NULL, "look up states in shaders even if the device has a micromap extension", 0},
    {"check-filter", "POINTS", "try this many known points, such as 1e9, with a Vulkan device's sampler", 0},
    DP_PACK_OPTION,
    DP_OUTSIDE_OPTION,
    {0}};

/* 0 if `word` is not among the names. */
static uint32_t bit_named(const char *word, size_t size, const char *names, const uint32_t *bits) {
    for (; *names; bits++) {
        const size_t name_size = strcspn(names, ",");
        if (name_size == size && strncmp(names, word, size) == 0)
            return *bits;
        names += name_size + strspn(names + name_size, ", ");
    }
    return 0;
}

static dapple_status read_flags(const dp_call *call, const char *option, bool of_rays, uint32_t *flags,
                                dapple_error *error) {
    const char *word = dp_option_text(call, option), *names = of_rays ? RAY_FLAGS : INSTANCE_FLAGS;
    if (!word)
        return DAPPLE_OK;
    *flags = 0;
    while (*word && strcmp(word, "none") != 0) {
        const size_t size = strcspn(word, ", ");
        const uint32_t bit = bit_named(word, size, names, of_rays ? ray_bits : instance_bits);
        if (!bit)
            return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT, "--%s: there is no flag '%.*s'; choose from %s",
                           option, (int)size, word, names);
        *flags |= bit;
        word += size + strspn(word + size, ", ");
    }
    dapple_hit_action action;
    const dapple_candidate candidate = {
        .allow_disable = true, .ray_flags = of_rays ? *flags : 0, .instance_flags = of_rays ? 0 : *flags};
    const dapple_status status = dapple_resolve_hit(&candidate, &action, error);
    if (status != DAPPLE_OK)
        dp_error_prefix(error, "--%s", option);
    return status;
}

static dapple_status read_all_flags(const dp_call *call, dp_render_request *request, dapple_error *error) {
    uint32_t *flags = request->draw.ray_flags;
    DP_TRY(read_flags(call, "ray-flags", true, &flags[DP_RAY_CAMERA], error));
    flags[DP_RAY_SHADOW] = flags[DP_RAY_OCCLUSION] = flags[DP_RAY_CAMERA];
    DP_TRY(read_flags(call, "shadow-flags", true, &flags[DP_RAY_SHADOW], error));
    DP_TRY(read_flags(call, "occlusion-flags", true, &flags[DP_RAY_OCCLUSION], error));
    return read_flags(call, "instance-flags", false, &request->accel.instance_flags, error);
}

/* Reads exactly `count` finite numbers with `separator` between them. */
static bool parse_numbers(const char *text, char separator, float *numbers, int count) {
    for (int i = 0; i < count; i++) {
        char *end;
        numbers[i] = strtof(text, &end);
        if (end == text || !isfinite(numbers[i]) || *end != (i + 1 < count ? separator : '\0'))
            return false;
        text = end + 1;
    }
    return true;
}

static dapple_status read_point(const dp_call *call, const char *option, float point[3],
                                dapple_error *error) {
    const char *text = dp_option_text(call, option);
    if (text && !parse_numbers(text, ',', point, 3))
        return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT, "--%s takes three numbers, as in 0,1.5,-2, not '%s'",
                       option, text);
    return DAPPLE_OK;
}

static dapple_status read_size(const dp_call *call, dp_draw_options *draw, dapple_error *error) {
    const char *text = dp_option_text(call, "size");
    float sides[2] = {(float)draw->width, (float)draw->height};
    bool good = !text || parse_numbers(text, 'x', sides, 2);
    for (int i = 0; i < 2; i++)
        good = good && sides[i] >= 1 && sides[i] <= DP_MAX_PICTURE_SIZE && sides[i] == floorf(sides[i]);
    if (!good)
        return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT,
                       "--size takes a width and a height from 1 to %d, as in 1920x1080, not '%s'",
                       DP_MAX_PICTURE_SIZE, text);
    draw->width = (uint32_t)sides[0];
    draw->height = (uint32_t)sides[1];
    return DAPPLE_OK;
}

static dapple_status read_own_camera(const dp_call *call, dp_render_request *request, dapple_error *error) {
    if (!dp_option_given(call, "from") && !dp_option_given(call, "to") && !dp_option_given(call, "fov"))
        return DAPPLE_OK;
    if (!dp_option_given(call, "from") || !dp_option_given(call, "to") || dp_option_given(call, "camera"))
        return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT,
                       "to place a camera, give both --from and --to, and no --camera");
    float from[3], to[3];
    double degrees = 35;
    DP_TRY(read_point(call, "from", from, error));
    DP_TRY(read_point(call, "to", to, error));
    DP_TRY(dp_option_number(call, "fov", 0.1, 170, &degrees, error));
    if (!dp_look_at(from, to, (float)(degrees * acos(-1) / 180), &request->own_camera))
        return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT, "--from and --to must be different points");
    request->draw.camera = &request->own_camera;
    return DAPPLE_OK;
}

static dapple_status read_drawing(const dp_call *call, dp_render_request *request, dapple_error *error) {
    static const dp_render_view views[] = {DP_VIEW_SHADED, DP_VIEW_STATES, DP_VIEW_SHADED, DP_VIEW_SHADOWS};
    dp_draw_options *draw = &request->draw;
    uint32_t view = 0;
    DP_TRY(dp_option_choice(call, "view", &view, error));
    draw->view = views[view];
    request->heat = view == 2;
    draw->two_pass = dp_option_given(call, "two-pass");
    DP_TRY(read_size(call, draw, error));
    DP_TRY(dp_option_integer(call, "samples", 1, DP_MAX_RAYS_PER_SAMPLE, &draw->samples, error));
    DP_TRY(dp_option_integer(call, "occlusion", 0, DP_MAX_RAYS_PER_SAMPLE, &draw->occlusion_rays, error));
    DP_TRY(read_point(call, "sun", draw->sun, error));
    DP_TRY(read_own_camera(call, request, error));
    return read_all_flags(call, request, error);
}

static dapple_status check_request(const dp_render_request *request, dapple_error *error) {
    const char *extension = request->output ? strrchr(request->output, '.') : NULL;
    if (!request->output && !request->compare && !request->filter_points)
        return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT, "name the picture with -o IMAGE.png");
    if (request->output && (!extension || strcasecmp(extension, ".png") != 0))
        return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT, "%s: pictures are PNG, so end the name in .png",
                       request->output);
    if (request->filter_points && (request->backend == DP_BACKEND_CPU || !request->micromaps))
        return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT,
                       "--check-filter needs micromaps on, and --backend vulkan-pipeline or vulkan-query");
    if (request->compare && request->draw.view == DP_VIEW_STATES)
        return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT,
                       "with micromaps off there are no states to --compare; choose another --view");
    return DAPPLE_OK;
}

dapple_status dp_read_render_request(const dp_call *call, dp_render_request *request, dapple_error *error) {
    uint32_t backend = DP_DEFAULT_BACKEND, off = 0;
    double points = 0;
    DP_TRY(dp_option_choice(call, "backend", &backend, error));
    DP_TRY(dp_option_choice(call, "micromaps", &off, error));
    DP_TRY(dp_option_number(call, "check-filter", 1, 1e13, &points, error));
    *request = (dp_render_request){.output = dp_option_text(call, "output"),
                                   .backend = (dp_backend)backend,
                                   .micromaps = !off,
                                   .compare = dp_option_given(call, "compare"),
                                   .filter_points = (uint64_t)points,
                                   .draw = dp_default_draw_options()};
    DP_TRY(read_drawing(call, request, error));
    request->accel.shader_lookup = dp_option_given(call, "shader-lookup") || request->filter_points ||
                                   request->draw.view == DP_VIEW_STATES;
    return check_request(request, error);
}

dapple_status dp_choose_camera(const dp_call *call, const dapple_geometry *geometry, dp_draw_options *draw,
                               dapple_error *error) {
    const char *name = dp_option_text(call, "camera");
    if (!name)
        return DAPPLE_OK;
    char *end;
    const unsigned long number = strtoul(name, &end, 10);
    if (end != name && !*end && number < geometry->camera_count)
        draw->camera = &geometry->cameras[number];
    for (uint32_t i = geometry->camera_count; i-- > 0;)
        if (geometry->cameras[i].name && strcmp(geometry->cameras[i].name, name) == 0)
            draw->camera = &geometry->cameras[i];
    if (draw->camera)
        return DAPPLE_OK;
    return DP_FAIL(
        error, DAPPLE_ERROR_ARGUMENT,
        "--camera: '%s' is none of the scene's %u cameras; give a name, a number from 0, or --from and --to",
        name, geometry->camera_count);
}
