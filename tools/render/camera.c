#include "render/accel.h"

#include "base/error.h"

/* Chosen by eye: about 32 degrees from top to bottom, and 15% of room around the model. */
#define FRAMING_FOV 0.55f
#define FRAMING_MARGIN 1.15f
/* Embree takes coordinates up to 1.8e18, and rays leave the ground up to 34 radii from the camera. */
#define FARTHEST 1e16f

static vec3 box_size(const dp_model *model) {
    return vec3(model->high[0], model->high[1], model->high[2]) -
           vec3(model->low[0], model->low[1], model->low[2]);
}

static vec3 box_middle(const dp_model *model) {
    return vec3(model->low[0], model->low[1], model->low[2]) + box_size(model) / 2;
}

static vec3 column(const dapple_scene_camera *camera, int number) {
    return vec3(camera->transform[0][number], camera->transform[1][number], camera->transform[2][number]);
}

static dapple_scene_camera camera_at(vec3 eye, vec3 back) {
    const vec3 level = cross(vec3(0, 1, 0), back);
    const vec3 right = length(level) > 1e-6f ? normalize(level) : vec3(1, 0, 0);
    const vec3 columns[4] = {right, cross(back, right), back, eye};
    dapple_scene_camera camera = {.name = ""};
    for (int row = 0; row < 3; row++)
        for (int i = 0; i < 4; i++)
            camera.transform[row][i] = columns[i][row];
    return camera;
}

bool dp_look_at(const float from[3], const float to[3], float y_fov, dapple_scene_camera *camera) {
    const vec3 eye = vec3(from[0], from[1], from[2]), back = eye - vec3(to[0], to[1], to[2]);
    if (!isnormal(length(back)))
        return false;
    *camera = camera_at(eye, normalize(back));
    camera->y_fov = y_fov;
    return true;
}

/* The four sides of a view, each pushed out until all points lie within. */
typedef struct frustum {
    vec3 normals[4]; /* right, left, top, bottom */
    float reaches[4];
} frustum;

static void enclose(void *context, vec3 point) {
    frustum *sides = context;
    for (int i = 0; i < 4; i++)
        sides->reaches[i] = max(sides->reaches[i], dot(sides->normals[i], point));
}

/* From the front, a little above and aside, as close as the outline allows. Flat things show their face. */
dapple_scene_camera dp_framing_camera(const dp_model *model, float aspect, bool tested_only) {
    const vec3 size = box_size(model);
    const bool lies = size[1] < 0.1f * min(size[0], size[2]), faces_x = size[0] < 0.3f * size[2];
    const vec3 back = normalize(vec3(faces_x ? 1.0f : 0.4f, lies ? 1.0f : 0.3f, faces_x ? 0.4f : 1.0f));
    const dapple_scene_camera turned = camera_at(back, back);
    const vec3 right = column(&turned, 0), up = column(&turned, 1);
    const float y_slope = tanf(FRAMING_FOV / 2) / FRAMING_MARGIN, x_slope = y_slope * aspect;
    frustum sides = {
        {back * x_slope + right, back * x_slope - right, back * y_slope + up, back * y_slope - up},
        {-INFINITY, -INFINITY, -INFINITY, -INFINITY}};
    if (!tested_only)
        enclose(&sides, box_middle(model));
    dp_model_visit_outline(model, tested_only, enclose, &sides);
    const float *reach = sides.reaches;
    const float distance = max((reach[0] + reach[1]) / x_slope, (reach[2] + reach[3]) / y_slope);
    dapple_scene_camera camera =
        camera_at((right * (reach[0] - reach[1]) + up * (reach[2] - reach[3]) + back * distance) / 2, back);
    camera.y_fov = FRAMING_FOV;
    return camera;
}

/* Straight down on the box's shadow. */
static dapple_scene_camera shadow_camera(const dp_model *model, float aspect, const Frame *frame) {
    const vec3 size = box_size(model);
    const vec3 fall = frame->sun * (size[1] / max(frame->sun[1], 0.1f));
    vec3 eye = box_middle(model) - fall / 2;
    eye[1] = frame->ground + frame->radius;
    dapple_scene_camera camera = camera_at(eye, vec3(0, 1, 0));
    camera.orthographic = true;
    camera.half_height = max((size[0] + fabsf(fall[0])) / aspect, size[2] + fabsf(fall[2])) / 2;
    return camera;
}

/* A ray that is not finite, in the world or in an instance's space, aborts Embree and is undefined in Vulkan.
 */
static dapple_status check_reach(const dp_model *model, const Frame *frame, dapple_error *error) {
    const float farthest = FARTHEST / max(model->shrinking, 1.0f);
    if (!(length(box_middle(model)) + length(box_size(model)) < farthest))
        return DP_FAIL(
            error, DAPPLE_ERROR_LIMIT,
            "the scene is too large to trace: with its smallest node scale, it must lie within %.2g of "
            "the origin; look for a stray vertex or node",
            (double)farthest);
    if (!(length(frame->eye) + length(frame->forward) + length(frame->right) + length(frame->up) < farthest))
        return DP_FAIL(
            error, DAPPLE_ERROR_LIMIT,
            "the camera has a scale of 0, or lies or sees beyond %.2g from the origin; choose another",
            (double)farthest);
    return DAPPLE_OK;
}

dapple_status dp_aim_camera(const dp_model *model, const dp_draw_options *options, Frame *frame,
                            dapple_error *error) {
    const float radius = length(box_size(model)) / 2;
    frame->radius = isnormal(radius) ? radius : 1;
    frame->ground = model->low[1] - 3e-4f * frame->radius;

    const float aspect = (float)frame->width / (float)frame->height;
    const dapple_scene_camera camera = options->camera ? *options->camera
                                       : options->view == DP_VIEW_SHADOWS
                                           ? shadow_camera(model, aspect, frame)
                                           : dp_framing_camera(model, aspect, false);
    const float half_height = camera.orthographic ? camera.half_height : tanf(camera.y_fov / 2);
    frame->eye = column(&camera, 3);
    frame->forward = -normalize(column(&camera, 2));
    frame->right = normalize(column(&camera, 0)) * (half_height * aspect);
    frame->up = normalize(column(&camera, 1)) * half_height;
    frame->orthographic = camera.orthographic;
    frame->pixel_size = 2 * half_height / (float)frame->height;
    return check_reach(model, frame, error);
}
