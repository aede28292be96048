#include "base/error.h"

#include <dapple/opacity.h>

static bool has_several(uint32_t bits) {
    return (bits & (bits - 1)) != 0;
}

static dapple_status check_candidate(const dapple_candidate *candidate, dapple_error *error) {
    if (has_several(candidate->ray_flags & (DAPPLE_RAY_OPAQUE | DAPPLE_RAY_NO_OPAQUE |
                                            DAPPLE_RAY_CULL_OPAQUE | DAPPLE_RAY_CULL_NO_OPAQUE)))
        return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT,
                       "ray flags may hold only one of opaque, no-opaque, cull-opaque and cull-no-opaque");
    if (has_several(candidate->instance_flags &
                    (DAPPLE_INSTANCE_FORCE_OPAQUE | DAPPLE_INSTANCE_FORCE_NO_OPAQUE)))
        return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT,
                       "instance flags may hold only one of force-opaque and force-no-opaque");
    if (candidate->instance_flags & DAPPLE_INSTANCE_DISABLE_MICROMAPS && !candidate->allow_disable)
        return DP_FAIL(
            error, DAPPLE_ERROR_ARGUMENT,
            "instance flags may disable micromaps only on a BLAS built to allow it (allow_disable)");
    if (candidate->has_micromap && (unsigned)candidate->state > DAPPLE_UNKNOWN_OPAQUE)
        return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT, "state is no dapple_state");
    return DAPPLE_OK;
}

static dapple_hit_action resolve(const dapple_candidate *candidate) {
    const uint32_t instance = candidate->instance_flags, ray = candidate->ray_flags;
    bool opaque = candidate->geometry_opaque;
    if (candidate->has_micromap && !(instance & DAPPLE_INSTANCE_DISABLE_MICROMAPS)) {
        const bool two_states = instance & DAPPLE_INSTANCE_FORCE_2_STATE || ray & DAPPLE_RAY_FORCE_2_STATE;
        const uint32_t state = candidate->state & (two_states ? 1u : 3u);
        if (state == DAPPLE_TRANSPARENT)
            return DAPPLE_HIT_IGNORE;
        opaque = state == DAPPLE_OPAQUE;
    }
    if (instance & (DAPPLE_INSTANCE_FORCE_OPAQUE | DAPPLE_INSTANCE_FORCE_NO_OPAQUE))
        opaque = (instance & DAPPLE_INSTANCE_FORCE_OPAQUE) != 0;
    if (ray & (DAPPLE_RAY_OPAQUE | DAPPLE_RAY_NO_OPAQUE))
        opaque = (ray & DAPPLE_RAY_OPAQUE) != 0;
    if (ray & (opaque ? DAPPLE_RAY_CULL_OPAQUE : DAPPLE_RAY_CULL_NO_OPAQUE))
        return DAPPLE_HIT_IGNORE;
    return opaque ? DAPPLE_HIT_ACCEPT : DAPPLE_HIT_ASK;
}

dapple_status dapple_resolve_hit(const dapple_candidate *candidate, dapple_hit_action *action,
                                 dapple_error *error) {
    if (!candidate || !action)
        return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT, "dapple_resolve_hit needs `candidate` and `action`");
    DP_TRY(check_candidate(candidate, error));
    *action = resolve(candidate);
    return DAPPLE_OK;
}

/* 0 for opaque, 1 for mixed, 2 for transparent. */
static uint32_t group_of(const dapple_mesh_map *mesh, uint32_t triangle) {
    const int64_t record = dapple_triangle_record(mesh, triangle);
    return 1u - (record == ~(int64_t)DAPPLE_OPAQUE) + (record == ~(int64_t)DAPPLE_TRANSPARENT);
}

dapple_triangle_groups dapple_sort_triangles(const dapple_mesh_map *mesh, uint32_t *order) {
    uint32_t counts[3] = {0};
    for (uint32_t t = 0; t < mesh->triangle_count; t++)
        counts[group_of(mesh, t)]++;
    uint32_t next[3] = {0, counts[0], counts[0] + counts[1]};
    for (uint32_t t = 0; order && t < mesh->triangle_count; t++)
        order[next[group_of(mesh, t)]++] = t;
    return (dapple_triangle_groups){counts[0], counts[1], counts[2]};
}
