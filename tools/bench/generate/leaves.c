#include "bench/generate/generate.h"

#include <math.h>

#define EDGE_TEXELS 1.5f /* over which alpha fades */

/* A pointed leaf with a toothed edge, turned by `angle` round the middle of its square. */
static void paint_leaf(uint8_t *corner, size_t row_bytes, uint32_t size, float angle, float breadth) {
    const float radius = (float)size / 2, cosine = cosf(angle), sine = sinf(angle);
    for (size_t y = 0; y < size; y++)
        for (size_t x = 0; x < size; x++) {
            const float dx = (float)x + 0.5f - radius, dy = (float)y + 0.5f - radius;
            const float along = (dx * cosine + dy * sine) / radius, across = fabsf(dy * cosine - dx * sine);
            const float tooth = (along + 2) * 6 - (float)(int)((along + 2) * 6);
            const float inside = (1 - along * along) * breadth * radius * (0.85f + 0.15f * tooth) - across;
            const float alpha = 0.5f + inside / EDGE_TEXELS;
            uint8_t *pixel = corner + y * row_bytes + 2 * x;
            pixel[0] = 128;
            pixel[1] = alpha <= 0 ? 0 : alpha >= 1 ? 255 : (uint8_t)(255 * alpha);
        }
}

void bench_paint_leaves(uint8_t *pixels, uint32_t size, uint32_t leaf_size, uint32_t seed) {
    uint32_t draws = 0;
    for (size_t y = 0; y < size; y += leaf_size)
        for (size_t x = 0; x < size; x += leaf_size, draws += 2)
            paint_leaf(pixels + 2 * (y * size + x), 2 * (size_t)size, leaf_size,
                       3.1416f * bench_noise(seed, draws), 0.4f + 0.5f * bench_noise(seed, draws + 1));
}
