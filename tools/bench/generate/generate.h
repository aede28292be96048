/* Scenes far larger than the usual ones, the same on every run. */
#ifndef BENCH_GENERATE_H
#define BENCH_GENERATE_H

#include <dapple/base.h>

#define BENCH_GENERATED_NAMES "two_triangles, texture_16k, tiny_1m, triangles_10m or materials_5000"

/* Writes the scene that the file's name stands for, with its buffer beside it. */
dapple_status bench_generate(const char *path, dapple_error *error);

/* Fills a square of grey and alpha pairs with leaves about `leaf_size` texels long. */
void bench_paint_leaves(uint8_t *pixels, uint32_t size, uint32_t leaf_size, uint32_t seed);

/* From 0 up to 1, and the same for the same two numbers. */
static inline float bench_noise(uint32_t seed, uint32_t number) {
    uint64_t bits = ((uint64_t)seed << 32 | number) * 0x9e3779b97f4a7c15u;
    bits = (bits ^ bits >> 31) * 0xbf58476d1ce4e5b9u;
    return (float)((bits ^ bits >> 29) * 0x94d049bb133111ebu >> 40) * 0x1p-24f;
}

#endif
