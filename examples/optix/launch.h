/* What the host and the device programs share. */
#ifndef LAUNCH_H
#define LAUNCH_H

typedef unsigned long long address; /* on the device */

typedef struct ray {
    float origin[3], direction[3], length;
} ray;

typedef struct result {
    float distance; /* negative for a miss */
    unsigned alpha_tests;
} result;

typedef struct corner {
    float u, v, alpha;
} corner;

/* One mesh's alpha test. */
typedef struct cutout {
    unsigned long long texture; /* a cudaTextureObject_t, or 0 for an alpha of 1 */
    address corners;            /* three for each triangle */
    float uv_transform[2][3];
    float factor, cutoff;
} cutout;

typedef struct launch {
    unsigned long long scene; /* an OptixTraversableHandle */
    address cutouts, rays, results;
    unsigned ray_flags;
} launch;

#endif
