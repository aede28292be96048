/* Acceleration structures in Embree 3 or 4. */
#ifndef DP_RENDER_CPU_EMBREE_H
#define DP_RENDER_CPU_EMBREE_H

#include "render/accel.h"

#if DP_EMBREE_MAJOR >= 4
#include <embree4/rtcore.h>
#else
#include <embree3/rtcore.h>
#endif

/* The filter of geometry that is not opaque. Each geometry's user data is its Part. */
void dp_embree_filter(const struct RTCFilterFunctionNArguments *arguments);

/* dp_accel.own is the top-level RTCScene. */
dapple_status dp_embree_draw(dp_accel *accel, Frame *frame, Pixel *pixels, double *seconds,
                             dapple_error *error);

#endif
