/* The state of one bake, which its stages share. */
#ifndef DP_BAKER_H
#define DP_BAKER_H

#include "core/bake/material_classes.h"
#include "core/plan/plan.h"

#include <dapple/bake_backend.h>

#define DP_NO_LEVEL UINT8_MAX

/* The triangles that have the same corners and material class. They are classified once. */
typedef struct dp_group {
    uint32_t triangle;          /* the first of them, in its mesh */
    uint8_t wanted, classified; /* levels; a group is due for a job while they differ */
    uint8_t max_level;
    uint8_t texel_level; /* where micro-triangles are about a texel across */
} dp_group;

/* For a group whose level is chosen by value: shares of its area, at the level last classified. */
typedef struct dp_estimate {
    float unknown;
    float reducible; /* the part of that which each finer level is expected to halve */
} dp_estimate;

struct dapple_baker {
    const dapple_backend *backend;
    const dapple_mesh *meshes;
    uint32_t mesh_count;
    dapple_bake_options options;
    dp_workers workers;
    dp_material_classes classes;
    dp_pending_set pending;

    dp_group *groups;
    uint32_t *first_group; /* per mesh, and then the total; a group belongs to the first mesh that has it */
    bool has_broken_groups;

    dp_aims aims;
    double yield;           /* groups go on to the levels that are expected to have this yield */
    dp_estimate *estimates; /* per group, if any level is chosen by value */
    uint64_t pinned_bytes;  /* of the distinct pinned trees so far */
};

#endif
