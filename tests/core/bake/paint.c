#include "core/bake/paint.h"

#include "support/test.h"

#include <math.h>
#include <string.h>

static size_t wrapped(int64_t place, uint32_t size) {
    return (size_t)((place % size + size) % size);
}

void paint_blobs(uint64_t *seed, float *texels, uint32_t width, uint32_t height, double radius,
                 double softness) {
    memset(texels, 0, sizeof *texels * width * height);
    const int count = 1 + (int)((double)width * height / (6 * radius * radius));
    for (int blob = 0; blob < count; blob++) {
        const double x = random_between(seed, 0, width);
        const double y = random_between(seed, 0, height);
        const double size = random_between(seed, radius / 2, radius * 1.5), reach = size + softness;
        for (int64_t row = (int64_t)(y - reach); row <= (int64_t)(y + reach); row++)
            for (int64_t column = (int64_t)(x - reach); column <= (int64_t)(x + reach); column++) {
                const double dx = (double)column - x, dy = (double)row - y;
                const double alpha = fmin(0.5 + (size - sqrt(dx * dx + dy * dy)) / softness, 1);
                float *texel = &texels[wrapped(row, height) * width + wrapped(column, width)];
                *texel = fmaxf(*texel, (float)alpha);
            }
    }
}

enum {
    NOISE,
    SPECKS,
    HOLES,
    CHECKS,
    RAMP,
    NEAR_HALF,
    CONSTANT,
    BLOBS,
    PATTERNS = BLOBS + 6
};

static double pattern_at(uint64_t *seed, uint32_t pattern, uint32_t x, uint32_t y, uint32_t scale) {
    switch (pattern) {
    case NOISE:
        return random_between(seed, 0, 1);
    case SPECKS:
        return random_below(seed, 40 * scale) == 0;
    case HOLES:
        return random_below(seed, 40 * scale) != 0;
    case CHECKS:
        return (x / scale + y / scale) % 2;
    case RAMP:
        return (x * scale + 3 * y) % 256 / 255.0;
    case NEAR_HALF:
        return (124 + x / scale % 5 + random_below(seed, 4)) / 255.0;
    default:
        return scale % 3 / 2.0;
    }
}

void paint_anything(uint64_t *seed, float *texels, uint32_t width, uint32_t height) {
    const uint32_t pattern = random_below(seed, PATTERNS);
    const uint32_t scale = 1 + random_below(seed, 6);
    if (pattern >= BLOBS) {
        paint_blobs(seed, texels, width, height, 3.0 * scale, pattern % 2 ? 0.5 : 5);
        return;
    }
    for (uint32_t y = 0; y < height; y++)
        for (uint32_t x = 0; x < width; x++)
            texels[y * width + x] = (float)pattern_at(seed, pattern, x, y, scale);
}
