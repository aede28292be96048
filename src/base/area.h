/* A triangle's area as its weight. */
#ifndef DP_AREA_H
#define DP_AREA_H

#include <math.h>

/* Far above any real area, and low enough for sums and priorities to stay finite. */
#define DP_MAX_WEIGHT 1e24

static inline void dp_cross(const double a[3], const double b[3], double product[3]) {
    product[0] = a[1] * b[2] - a[2] * b[1];
    product[1] = a[2] * b[0] - a[0] * b[2];
    product[2] = a[0] * b[1] - a[1] * b[0];
}

static inline double dp_dot(const double a[3], const double b[3]) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

/* The normal whose length is twice the triangle's area. */
static inline void dp_area_vector(const float a[3], const float b[3], const float c[3], double normal[3]) {
    const double ab[3] = {b[0] - a[0], b[1] - a[1], b[2] - a[2]};
    const double ac[3] = {c[0] - a[0], c[1] - a[1], c[2] - a[2]};
    dp_cross(ab, ac, normal);
}

/* From the square of that length. A triangle with a position that is not finite weighs nothing. */
static inline float dp_area_weight(double squared_length) {
    const double area = sqrt(squared_length) / 2;
    return isfinite(area) ? (float)(area < DP_MAX_WEIGHT ? area : DP_MAX_WEIGHT) : 0;
}

#endif
