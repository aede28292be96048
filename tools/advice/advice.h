/* What to tell the user about a material, from what was measured of it. docs/report.md lists the rules. */
#ifndef DP_ADVICE_H
#define DP_ADVICE_H

#include <dapple/coverage.h>
#include <dapple/scene.h>
#include <dapple/stats.h>

/* A triangle counts as heavily tiled if it spans more repeats of its texture than this. */
#define DP_TILED_REPEATS 4

/* Of a mesh or a material. Shares are of the surface area. */
typedef struct dp_measurements {
    dapple_stats baked;
    dapple_coverage coverage;
    uint32_t changes; /* dapple_change bits, since the bake */
    uint64_t wrong_triangles, broken_triangles, opaque_triangles, transparent_triangles;
    double collapsed; /* share whose UVs have no area */
    double tiled;     /* share in heavily tiled triangles */
    double texels;    /* mean length of a triangle's longest side */
    double reachable; /* share left unknown at the affordable level, or 1 if no level was tried */
} dp_measurements;

void dp_measurements_add(dp_measurements *sum, const dp_measurements *part);

/* What a material's verdict and those of its meshes have in common. */
typedef struct dp_verdict_input {
    const dapple_scene_material *material;
    const dapple_material *test;
    const dapple_coverage *coverage; /* of the whole material */
    bool is_speck;                   /* too little of the scene to be worth any advice on bytes */
    bool has_limits;                 /* the settings give a budget or max-unknown */
    uint32_t affordable_level;
} dp_verdict_input;

typedef enum dp_verdict_kind {
    DP_VERDICT_USE,
    DP_VERDICT_FIX,
    DP_VERDICT_OPAQUE,
    DP_VERDICT_SKIP
} dp_verdict_kind;

/* What a config can do about a verdict. */
typedef enum dp_rule {
    DP_RULE_NONE,
    DP_RULE_SKIP,
    DP_RULE_LIFT_LIMITS, /* drop the budget and max-unknown */
    DP_RULE_LEVEL,       /* the affordable one */
    DP_RULE_MASK,        /* this and those below change the alpha test */
    DP_RULE_KEEP_BLENDED,
    DP_RULE_IGNORE_VERTEX_ALPHA
} dp_rule;

/* Text that does not apply is empty. It gives no figure for the outcome of a rule: only a bake can. */
typedef struct dp_verdict {
    dp_verdict_kind kind;
    const char *cause, *remedy;
    char reason[512];
    char also[96]; /* a second remedy */
    dp_rule rule;
    char rule_text[32]; /* one line of YAML, but for DP_RULE_LIFT_LIMITS */
} dp_verdict;

/* `measured` is of the material, or of one of its meshes. */
dp_verdict dp_choose_verdict(const dp_verdict_input *input, const dp_measurements *measured);

/* "use", "fix", "opaque" or "skip". */
const char *dp_verdict_name(dp_verdict_kind kind);

/* Whether a mask is to be advised if the material proves to be a cut-out. */
bool dp_may_gain_as_mask(const dapple_scene_material *material, const dapple_stats *stats);

#define DP_BAKE_ADVICE_KINDS 5

bool dp_advice_needs_coverage(const dapple_scene_material *material, const dapple_stats *stats);

/* The short advice that a bake gives without trying other levels, or NULL for none. Equal advice is the same
 * pointer. `coverage` may be all zero where it is not needed. */
const char *dp_advise_on_bake(const dapple_scene_material *material, const dapple_material *test,
                              const dapple_stats *stats, const dapple_coverage *coverage);

static inline bool dp_became_mask(const dapple_scene_material *material) {
    return material->file_mode == DAPPLE_ALPHA_BLEND && material->mode == DAPPLE_ALPHA_MASK;
}

/* The share of a blend's visible surface whose opacity is noticeably different as a mask than in the file. */
double dp_look_change(const dapple_scene_material *material, const dapple_coverage *coverage);

#endif
