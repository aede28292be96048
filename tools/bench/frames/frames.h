/* Frame times with micromaps off and on, for the suites `frames` and `forest`. */
#ifndef BENCH_FRAMES_H
#define BENCH_FRAMES_H

#include "bench/bench.h"
#include "render/render.h"

/* Adds a row for each back end that can run and each view. `camera` may be NULL. */
dapple_status bench_time_frames(bench *run, const dapple_scene *scene, const dapple_geometry *geometry,
                                const dapple_scene_camera *camera, dapple_error *error);

void bench_conclude_frames(bench *run, const char *suite);

#endif
