/* Frame times of a model as it stands. */
#include "bench/frames/frames.h"

static dapple_status measure(bench *run, const bench_model *model, dapple_error *error) {
    const dapple_geometry *geometry;
    DP_TRY(dapple_scene_geometry(model->scene, NULL, &geometry, error));
    return bench_time_frames(run, model->scene, geometry, NULL, error);
}

static void conclude(bench *run) {
    bench_conclude_frames(run, "frames");
}

const bench_suite frames_suite = {"frames", "frame times with micromaps off and on", measure, conclude};
