/* Convex pieces of a triangle. Areas are barycentric, so they hold where the UVs form a line or a point. */
#ifndef DP_VERIFY_POLYGON_H
#define DP_VERIFY_POLYGON_H

#include "base/memory.h"

#include <math.h>

/* Barycentrics, and a position in cells: texels for nearest filtering, else the squares between centres. */
enum {
    DP_AXIS_U,
    DP_AXIS_V,
    DP_AXIS_X,
    DP_AXIS_Y,
    DP_AXES
};

typedef struct dp_polygon_point {
    double at[DP_AXES];
} dp_polygon_point;

typedef struct dp_polygon {
    unsigned count;
    dp_polygon_point corners[12]; /* three edges, and two cuts along each axis, make 11 */
} dp_polygon;

static inline dp_polygon_point dp_polygon_point_between(dp_polygon_point a, dp_polygon_point b,
                                                        double fraction) {
    for (int axis = 0; axis < DP_AXES; axis++)
        a.at[axis] += (b.at[axis] - a.at[axis]) * fraction;
    return a;
}

static inline void dp_polygon_box(const dp_polygon *polygon, dp_polygon_point *low, dp_polygon_point *high) {
    *low = *high = polygon->corners[0];
    for (unsigned i = 1; i < polygon->count; i++)
        for (int axis = 0; axis < DP_AXES; axis++) {
            low->at[axis] = DP_MIN(low->at[axis], polygon->corners[i].at[axis]);
            high->at[axis] = DP_MAX(high->at[axis], polygon->corners[i].at[axis]);
        }
}

static inline dp_polygon_point dp_polygon_middle(const dp_polygon *polygon) {
    dp_polygon_point middle = polygon->corners[0];
    for (unsigned i = 1; i < polygon->count; i++)
        middle = dp_polygon_point_between(middle, polygon->corners[i], 1.0 / (i + 1));
    return middle;
}

/* The share of the whole triangle in corners 0, i and i + 1. */
static inline double dp_polygon_fan_share(const dp_polygon *polygon, unsigned i) {
    const double *a = polygon->corners[0].at, *b = polygon->corners[i].at, *c = polygon->corners[i + 1].at;
    return fabs((b[DP_AXIS_U] - a[DP_AXIS_U]) * (c[DP_AXIS_V] - a[DP_AXIS_V]) -
                (b[DP_AXIS_V] - a[DP_AXIS_V]) * (c[DP_AXIS_U] - a[DP_AXIS_U]));
}

static inline double dp_polygon_share(const dp_polygon *polygon) {
    double share = 0;
    for (unsigned i = 1; i + 1 < polygon->count; i++)
        share += dp_polygon_fan_share(polygon, i);
    return share;
}

/* Rounding can bend an edge into one corner too many, which then adds no area. */
static inline void dp_polygon_add(dp_polygon *polygon, dp_polygon_point corner) {
    if (polygon->count < DP_COUNT(polygon->corners))
        polygon->corners[polygon->count++] = corner;
}

static inline void dp_polygon_cut(const dp_polygon *polygon, int axis, double place, dp_polygon halves[2]) {
    halves[0].count = halves[1].count = 0;
    for (unsigned i = 0; i < polygon->count; i++) {
        const dp_polygon_point *from = &polygon->corners[i],
                               *to = &polygon->corners[i + 1 < polygon->count ? i + 1 : 0];
        const double a = from->at[axis] - place, b = to->at[axis] - place;
        if (a <= 0)
            dp_polygon_add(&halves[0], *from);
        if (a >= 0)
            dp_polygon_add(&halves[1], *from);
        if (a * b < 0) {
            dp_polygon_point crossing = dp_polygon_point_between(*from, *to, a / (a - b));
            crossing.at[axis] = place;
            dp_polygon_add(&halves[0], crossing);
            dp_polygon_add(&halves[1], crossing);
        }
    }
}

#endif
