/* Frame times of a forest: copies of a model, turned, scaled and scattered so that they overlap a little. */
#include "bench/frames/frames.h"

#include <math.h>

#define LEAST_INSTANCES 100000
#define SPACING 0.7f /* of the model's width */

typedef struct forest_grid {
    float middle[3]; /* of the bottom of the model's box */
    float spacing, height;
    uint32_t side; /* copies along each */
} forest_grid;

static float next_fraction(uint32_t *seed) {
    *seed = *seed * 1664525u + 1013904223u;
    return (float)(*seed >> 8) / 16777216;
}

static void place_copy(const dapple_geometry *model, const forest_grid *grid, uint32_t number, uint32_t *seed,
                       dapple_instance *instances) {
    const uint32_t column = number % grid->side, row = number / grid->side;
    const float x = ((float)column + next_fraction(seed)) * grid->spacing;
    const float z = ((float)row + next_fraction(seed)) * grid->spacing;
    const float angle = 6.2831853f * next_fraction(seed), scale = 0.75f + 0.5f * next_fraction(seed);
    const float c = scale * cosf(angle), s = scale * sinf(angle);
    for (uint32_t i = 0; i < model->instance_count; i++) {
        instances[i] = model->instances[i];
        for (int j = 0; j < 4; j++) {
            float local[3];
            for (int axis = 0; axis < 3; axis++)
                local[axis] = model->instances[i].transform[axis][j] - (j == 3 ? grid->middle[axis] : 0);
            instances[i].transform[0][j] = c * local[0] + s * local[2] + (j == 3 ? x : 0);
            instances[i].transform[1][j] = scale * local[1];
            instances[i].transform[2][j] = c * local[2] - s * local[0] + (j == 3 ? z : 0);
        }
    }
}

static dapple_status measure_model(const dapple_scene *scene, const dapple_geometry *geometry,
                                   forest_grid *grid, dapple_error *error) {
    dp_model *model;
    float low[3], high[3];
    DP_TRY(dp_model_create(scene, geometry, NULL, &model, error));
    dp_model_bounds(model, low, high);
    dp_model_destroy(model);
    *grid = (forest_grid){.middle = {(low[0] + high[0]) / 2, low[1], (low[2] + high[2]) / 2},
                          .spacing = SPACING * fmaxf(high[0] - low[0], high[2] - low[2]),
                          .height = high[1] - low[1],
                          .side = (uint32_t)ceil(sqrt((double)LEAST_INSTANCES / geometry->instance_count))};
    return DAPPLE_OK;
}

/* From above the canopy near one corner, along the diagonal and almost up to the horizon. */
static bool place_camera(const forest_grid *grid, dapple_scene_camera *camera) {
    const float start = 0.1f * (float)grid->side * grid->spacing;
    const float height = 1.5f * grid->height + 2 * grid->spacing;
    return dp_look_at((const float[]){start, height, start},
                      (const float[]){start + 1.8f * height, 0, start + 1.8f * height}, 0.7f, camera);
}

static dapple_status measure(bench *run, const bench_model *model, dapple_error *error) {
    const dapple_geometry *geometry;
    forest_grid grid;
    dapple_scene_camera camera;
    DP_TRY(dapple_scene_geometry(model->scene, NULL, &geometry, error));
    if (!geometry->instance_count)
        return DAPPLE_OK;
    DP_TRY(measure_model(model->scene, geometry, &grid, error));
    if (!place_camera(&grid, &camera))
        return DAPPLE_OK;
    const uint32_t copies = grid.side * grid.side;
    dapple_geometry forest = *geometry;
    forest.instance_count *= copies;
    dapple_instance *instances = dp_alloc(NULL, forest.instance_count, sizeof *instances);
    if (!instances)
        return DP_OUT_OF_MEMORY(error);
    forest.instances = instances;
    uint32_t seed = 1;
    for (uint32_t i = 0; i < copies; i++)
        place_copy(geometry, &grid, i, &seed, instances + (size_t)i * geometry->instance_count);
    const dapple_status status = bench_time_frames(run, model->scene, &forest, &camera, error);
    dp_free(NULL, instances);
    return status;
}

static void conclude(bench *run) {
    bench_conclude_frames(run, "forest");
}

const bench_suite forest_suite = {"forest", "frame times of 100,000 instances, with micromaps off and on",
                                  measure, conclude};
