/* Finding a view of a model's alpha-tested geometry, by drawing small pictures from candidate cameras. */
#include "render/accel.h"

#include "base/error.h"
#include "base/memory.h"

/* A search draws at most 2 * (2 + TARGETS * 2 * DISTANCES) small pictures: fewer rays than one default frame.
 */
#define PROBE_SIDE 64u
#define TARGETS 8
#define DISTANCES 8
/* Shares of the picture, chosen by eye. A view of the whole scene is worth keeping with less in it. */
#define ENOUGH_OF_WHOLE 0.02
#define ENOUGH_OF_CLOSE_UP 0.1
#define CLOSE_UP_FOV 0.9f

/* Alpha-tested geometry matters to a pixel that changes when all of it turns from solid to absent. Rays of
 * the kinds from `kinds` on see none of it either time. */
static dapple_status count_affected(dp_accel *plain, dp_draw_options options, uint32_t kinds, uint64_t *count,
                                    dapple_error *error) {
    dp_picture pictures[2] = {{0}};
    dapple_status status = DAPPLE_OK;
    options.two_pass = false;
    for (uint32_t solid = 0; solid < 2 && status == DAPPLE_OK; solid++) {
        for (uint32_t kind = 0; kind < DP_RAY_KIND_COUNT; kind++)
            options.ray_flags[kind] = solid && kind < kinds ? DAPPLE_RAY_OPAQUE : DAPPLE_RAY_CULL_NO_OPAQUE;
        status = dp_accel_draw(plain, &options, &pictures[solid], error);
    }
    *count = status == DAPPLE_OK ? dp_picture_difference(&pictures[0], &pictures[1], NULL) : 0;
    dp_picture_free(&pictures[0]);
    dp_picture_free(&pictures[1]);
    return status;
}

static dp_draw_options probe_options(dp_draw_options options) {
    const uint32_t longest = DP_MAX(options.width, options.height);
    if (longest > PROBE_SIDE) {
        options.width = DP_MAX(options.width * PROBE_SIDE / longest, 1);
        options.height = DP_MAX(options.height * PROBE_SIDE / longest, 1);
    }
    options.samples = 1;
    options.occlusion_rays = 0;
    return options;
}

dapple_status dp_meets_tested_geometry(dp_accel *plain, const dp_draw_options *options, bool *met,
                                       dapple_error *error) {
    uint64_t count;
    DP_TRY(count_affected(plain, probe_options(*options), DP_RAY_KIND_COUNT, &count, error));
    if (!count)
        DP_TRY(count_affected(plain, *options, DP_RAY_KIND_COUNT, &count, error));
    *met = count > 0;
    return DAPPLE_OK;
}

/* An alpha-tested triangle in world space. */
typedef struct camera_target {
    vec3 middle, normal;
    float radius, primitive_radius;
} camera_target;

/* The triangle at `share` of the primitive's area. */
static camera_target target_in(const dp_model *model, const Instance *instance,
                               const dp_model_primitive *primitive, double share) {
    const uint32_t *corners = model->indices + 3 * (size_t)primitive->part.first_triangle;
    double left = share * primitive->area;
    for (uint32_t t = 1; t < primitive->triangle_count; t++, corners += 3) {
        left -= dp_model_triangle_area(model, corners);
        if (left < 0)
            break;
    }
    vec3 at[3];
    for (int i = 0; i < 3; i++)
        at[i] = dp_instance_point(instance, model->vertices[corners[i]].position);
    const vec3 middle = (at[0] + at[1] + at[2]) / 3;
    const vec3 low = vec3(primitive->low[0], primitive->low[1], primitive->low[2]),
               high = vec3(primitive->high[0], primitive->high[1], primitive->high[2]);
    return (camera_target){middle, normalize(cross(at[1] - at[0], at[2] - at[0])), length(at[0] - middle),
                           length(high - low) / 2 * dp_instance_scale(instance)};
}

/* Returns the alpha-tested area. Given that as `total`, it also fills the targets, spread evenly by area. */
static double spread_targets(const dp_model *model, double total, camera_target targets[TARGETS]) {
    double passed = 0;
    for (uint32_t i = 0, found = 0; i < model->instance_count; i++) {
        const dp_model_blas blas = model->blases[model->instance_blases[i]];
        const double scale = dp_instance_scale(&model->instances[i]);
        for (uint32_t j = 0; j < blas.primitive_count; j++) {
            const dp_model_primitive *primitive = &model->primitives[blas.first_primitive + j];
            const double area = primitive->part.opaque ? 0 : primitive->area * scale * scale;
            for (; total > 0 && found < TARGETS && (found + 0.5) / TARGETS * total < passed + area; found++)
                targets[found] = target_in(model, &model->instances[i], primitive,
                                           ((found + 0.5) / TARGETS * total - passed) / area);
            passed += area;
        }
    }
    return passed;
}

/* From one side of the triangle, a little aside. The steps go from outside its primitive to within its own
 * size. */
static bool close_up(const camera_target *target, float side, int step, dapple_scene_camera *camera) {
    const float farthest = 3 * target->primitive_radius, nearest = target->radius / 4;
    const float distance = farthest * powf(nearest / farthest, (float)step / (DISTANCES - 1));
    const vec3 eye = target->middle + normalize(target->normal * side + vec3(0.25f, 0.2f, 0.15f)) * distance;
    return dp_look_at((const float[]){eye[0], eye[1], eye[2]},
                      (const float[]){target->middle[0], target->middle[1], target->middle[2]}, CLOSE_UP_FOV,
                      camera);
}

typedef struct camera_search {
    dp_accel *plain;
    dp_draw_options probe;
    dapple_scene_camera *best;
    double best_share; /* of the picture that shows alpha-tested geometry */
} camera_search;

static dapple_status try_camera(camera_search *search, dapple_scene_camera camera, dapple_error *error) {
    uint64_t count;
    dp_draw_options probe = search->probe;
    probe.camera = &camera;
    DP_TRY(count_affected(search->plain, probe, DP_RAY_CAMERA + 1, &count, error));
    const double share = (double)count / (probe.width * probe.height);
    if (share > search->best_share) {
        search->best_share = share;
        *search->best = camera;
    }
    return DAPPLE_OK;
}

dapple_status dp_find_camera(dp_accel *plain, const dp_draw_options *options, dapple_scene_camera *camera,
                             dapple_error *error) {
    const dp_model *model = plain->model;
    const float aspect = (float)options->width / (float)options->height;
    camera_search search = {plain, probe_options(*options), camera, 0};
    search.probe.view = DP_VIEW_SHADED;
    *camera = dp_framing_camera(model, aspect, false);
    DP_TRY(try_camera(&search, *camera, error));
    camera_target targets[TARGETS] = {0};
    const double area = spread_targets(model, 0, targets);
    if (search.best_share >= ENOUGH_OF_WHOLE || !(area > 0))
        return DAPPLE_OK;
    DP_TRY(try_camera(&search, dp_framing_camera(model, aspect, true), error));
    spread_targets(model, area, targets);
    for (int i = 0; i < DISTANCES * TARGETS * 2 && search.best_share < ENOUGH_OF_CLOSE_UP; i++) {
        dapple_scene_camera candidate;
        if (close_up(&targets[i / 2 % TARGETS], i % 2 ? -1.0f : 1.0f, i / (2 * TARGETS), &candidate))
            DP_TRY(try_camera(&search, candidate, error));
    }
    return DAPPLE_OK;
}
