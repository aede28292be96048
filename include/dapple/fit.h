/* Fitting a finished bake to a device or to a smaller budget. It needs no texture. */
#ifndef DAPPLE_FIT_H
#define DAPPLE_FIT_H

#include "micromap.h"

#ifdef __cplusplus
extern "C" {
#endif

/* What a device can build. Start from dapple_no_limits(). */
typedef struct dapple_limits {
    uint32_t max_2_state_level;
    uint32_t max_4_state_level;
    uint32_t max_lossy_level; /* replaces max_4_state_level in lossy builds */
    uint64_t max_records;     /* per micromap */
    uint32_t fraction_bits;   /* subTexelPrecisionBits, 4 to 8: the value for dapple_sampler.fraction_bits */
    uint32_t mark;            /* set by the maker function; a struct without it is refused */
} dapple_limits;

DAPPLE_API dapple_limits dapple_no_limits(void);

/* The highest level that the device can build in a format, in an ordinary or in a lossy build. */
DAPPLE_API uint32_t dapple_level_limit(const dapple_limits *limits, dapple_format format, bool lossy);

#define DAPPLE_NO_BUDGET UINT64_MAX

/* What a set has to fit in. Start from dapple_default_target(). */
typedef struct dapple_target {
    /* Records past max_records are given up, least useful first. To keep them all, leave that limit open
     * here and split the set afterwards. */
    dapple_limits limits;
    bool lossy;         /* the set is for lossy builds */
    bool byte_indices;  /* allow 8-bit indices, which OptiX and VK_EXT_opacity_micromap lack */
    bool merge;         /* let similar records become one; on by default */
    uint64_t max_bytes; /* hard cap on dapple_set_bytes(), or DAPPLE_NO_BUDGET */
    uint32_t mark;      /* set by the maker function; a struct without it is refused */
} dapple_target;

DAPPLE_API dapple_target dapple_default_target(void);

/* What a mesh's triangles are worth: the fields of the same names in dapple_mesh. */
typedef struct dapple_worth {
    const float *weights;
    float priority;
} dapple_worth;

/* Makes a new set within `target`. Known 4-state data only ever turns unknown; lowered 2-state data takes
 * the side that covers more. Under a budget the meshes worth least drop levels first, then lose their
 * micromap. `worth` has one entry per mesh, or is NULL for equal triangles. */
DAPPLE_API dapple_status dapple_fit(const dapple_set *set, const dapple_target *target,
                                    const dapple_worth *worth, const dapple_host *host, dapple_set **fitted,
                                    dapple_error *error);

#ifdef __cplusplus
}
#endif
#endif
