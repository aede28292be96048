/* The common input: a model cut down to what every baker accepts, so that all solve the same problem. */
#ifndef BENCH_COMMON_INPUT_H
#define BENCH_COMMON_INPUT_H

#include "bench/bench.h"

/* One mesh for each texture and cutoff, which lets peers share records as widely as they can. Each is a
 * list with 32-bit indices, weights, and packed float UVs that are already transformed. Its texture is one
 * packed 8-bit mip, bilinear and repeating. There is no factor, vertex alpha or variant. */
typedef struct bench_common_input {
    dapple_mesh *meshes;
    dapple_material *materials; /* one for each mesh */
    uint32_t mesh_count;
    uint64_t triangle_count;

    /* The rest is private. */
    struct texture_group *groups;
} bench_common_input;

/* A texture's memory starts on a line and is padded to a whole one. */
#define BENCH_CACHE_LINE 64

typedef enum bench_cutoffs {
    BENCH_CUTOFF_HALF, /* the only one that meshoptimizer has */
    BENCH_CUTOFFS_OWN
} bench_cutoffs;

/* The input's materials are set to 4 states at `level`, and may be changed. */
typedef dapple_status (*bench_at_level)(bench *run, const bench_common_input *input, uint32_t level,
                                        dapple_error *error);

/* Calls `measure` for each bit of `levels`, unless the model has no alpha texture. */
dapple_status bench_with_common_input(bench *run, const bench_model *model, bench_cutoffs cutoffs,
                                      uint32_t levels, bench_at_level measure, dapple_error *error);

/* The time of one read of the cache lines that hold the texels under the triangles. */
dapple_status bench_time_floor(const bench_common_input *input, double *milliseconds, dapple_error *error);

#endif
