/* What to tell the user about a material, from what was measured of it. docs/report.md lists the rules. */
#ifndef DP_ADVICE_H
#define DP_ADVICE_H

#include <dapple/scene.h>
#include <dapple/stats.h>

/* A triangle counts as heavily tiled if it spans more repeats of its texture than this. */
#define DP_TILED_REPEATS 4

/* Of a mesh or a material. Shares are of the surface area. */
typedef struct dp_measurements {
    dapple_stats baked;
    dapple_stats affordable; /* 4-state, at the highest level that costs little */
    uint64_t broken_triangles;
    double collapsed; /* share whose UVs have no area */
    double tiled;     /* share in heavily tiled triangles */
    double visible;   /* share that shows, before the alpha factor */
    double hazy;      /* share that shows only in part, away from any edge */
    double texels;    /* mean length of a triangle's longest side */
} dp_measurements;

/* What a material's verdict and those of its meshes have in common. */
typedef struct dp_verdict_input {
    const dapple_scene_material *material;
    const dapple_material *test;
    uint32_t affordable_level;
    double unknown_as_blend, unknown_as_mask; /* of a blend, at that level */
} dp_verdict_input;

typedef enum dp_verdict_kind {
    DP_VERDICT_USE,
    DP_VERDICT_FIX,
    DP_VERDICT_OPAQUE,
    DP_VERDICT_SKIP
} dp_verdict_kind;

/* Text that does not apply is empty. */
typedef struct dp_verdict {
    dp_verdict_kind kind;
    const char *cause;
    char reason[512], remedy[256];
    char also[96]; /* a second remedy */
    char rule[16]; /* what a config can do about it, as one line of YAML */
} dp_verdict;

/* `measured` is of the material, or of one of its meshes. */
dp_verdict dp_choose_verdict(const dp_verdict_input *input, const dp_measurements *measured);

/* "use", "fix", "opaque" or "skip". */
const char *dp_verdict_name(dp_verdict_kind kind);

/* The short form that a bake gives without measuring more: why most of a material is unknown, or NULL if
 * most of it is known. */
const char *dp_advise_on_bake(const dapple_scene_material *material, const dapple_stats *stats);

#endif
