/* NVIDIA's CUDA baker, CuOmmBaking, as the benchmark drives it. */
#ifndef BENCH_CUOMM_H
#define BENCH_CUOMM_H

#include <dapple/mesh.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct bench_cuomm bench_cuomm;

/* Uploads meshes of the common input. NULL if there is no CUDA device, or too little memory. */
bench_cuomm *bench_cuomm_create(const dapple_mesh *meshes, uint32_t mesh_count);
void bench_cuomm_destroy(bench_cuomm *peer);

/* Allocates for bakes with this cap on the states. */
bool bench_cuomm_prepare(bench_cuomm *peer, float texels_per_edge, uint32_t max_bytes,
                         uint64_t *scratch_bytes);

/* Bakes, and waits for the device. */
bool bench_cuomm_bake(bench_cuomm *peer);

/* The last bake's arrays, which are good until the next call. Only their bytes of states with `counts_only`.
 */
bool bench_cuomm_download(bench_cuomm *peer, bool counts_only, dapple_set *arrays);

#ifdef __cplusplus
}
#endif
#endif
