/* Alpha images for test meshes. */
#ifndef PAINT_H
#define PAINT_H

#include <stdint.h>

/* Discs of about `radius` texels, whose edges fade over `softness` texels. They wrap round the borders. */
void paint_blobs(uint64_t *seed, float *texels, uint32_t width, uint32_t height, double radius,
                 double softness);

/* Blobs, noise, specks, checks, a ramp, values near one half, or a constant. */
void paint_anything(uint64_t *seed, float *texels, uint32_t width, uint32_t height);

#endif
