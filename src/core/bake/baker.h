/* The state of one bake, which its stages share. */
#ifndef DP_BAKER_H
#define DP_BAKER_H

#include "base/keys.h"
#include "core/bake/material_classes.h"
#include "core/plan/plan.h"

#include <dapple/bake_backend.h>

#define DP_NO_LEVEL UINT8_MAX
#define DP_GROUPS_PER_TASK (1 << 14) /* for passes that do little with each */

/* The triangles that have the same corners and material class. They are classified once. */
typedef struct dp_group {
    uint32_t triangle;          /* one of them, in the first mesh that has any */
    uint8_t wanted, classified; /* levels; a group is due for a job while they differ */
    uint8_t max_level;
    uint8_t texel_level; /* where micro-triangles are about a texel across */
} dp_group;

/* A small part of a group's triangle, classified to learn what the whole would show at a fine level. */
typedef struct dp_probe {
    uint32_t group;
    float u, v;    /* barycentrics of a point in it */
    uint8_t depth; /* its size, as a level of the whole */
    uint8_t level; /* of its own job */
    float unknown; /* the result, as a share of it */
} dp_probe;

struct dapple_baker {
    const dapple_backend *backend;
    const dapple_mesh *meshes;
    uint32_t mesh_count;
    dapple_bake_options options;
    dp_workers workers;
    dp_material_classes classes;
    bool loads_textures; /* which makes for long items, in the loops that read them first */
    dp_pending_set pending;

    dp_group *groups;
    uint32_t *first_group; /* per mesh, and then the total; a group belongs to the first mesh that has it */
    bool has_broken_groups;

    uint64_t covered_texels; /* by the groups whose levels are chosen by value, repeats counted */

    dp_aims aims;
    double price;          /* a result asks for any finer level that is expected to pay at this price */
    double doubtful_price; /* takes its place for a doubtful forecast, until the planner has one; or 0 */
    uint8_t common_level;  /* that every group gets if it can gain, or 0 */
    bool looks_ahead;      /* towards the fallback, mesh by mesh */
    dp_probe *probes;      /* while the back end has probes: by their jobs' ids */
    uint64_t pinned_bytes; /* of the distinct pinned trees so far */
};

/* The corners that a job stands for, as one view of its mesh reads them. */
dp_corners dp_job_corners(const dapple_baker *baker, const dapple_job *job, const dp_mip_view *view);

#endif
