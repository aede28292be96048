/* Comparing fingerprints, and saying what changed. */
#include "base/error.h"
#include "base/memory.h"

#include <dapple/fingerprint.h>

#include <inttypes.h>
#include <stdio.h>

uint32_t dapple_fingerprint_changes(const dapple_fingerprint *baked, const dapple_fingerprint *now) {
    if (!dapple_fingerprint_recorded(baked) || !dapple_fingerprint_recorded(now))
        return 0;
    const bool same_corners = baked->uvs == now->uvs && baked->alpha == now->alpha;
    return (same_corners && baked->triangles != now->triangles ? DAPPLE_CHANGED_TRIANGLES : 0u) |
           (baked->uvs != now->uvs ? DAPPLE_CHANGED_UVS : 0u) |
           (baked->transform != now->transform ? DAPPLE_CHANGED_TRANSFORM : 0u) |
           (baked->alpha != now->alpha ? DAPPLE_CHANGED_ALPHA : 0u) |
           (baked->cutoff != now->cutoff ? DAPPLE_CHANGED_CUTOFF : 0u) |
           (baked->sampler != now->sampler ? DAPPLE_CHANGED_SAMPLER : 0u) |
           (baked->settings != now->settings ? DAPPLE_CHANGED_SETTINGS : 0u);
}

const char *dapple_describe_changes(uint32_t changes, char text[DAPPLE_CHANGES_TEXT_SIZE]) {
    static const char *const names[] = {"triangle or corner order", "UVs",     "UV transform", "alpha",
                                        "cutoff or factor",         "sampler", "settings"};
    size_t length = 0;
    text[0] = '\0';
    for (size_t bit = 0; bit < DP_COUNT(names); bit++)
        if (changes >> bit & 1)
            length += (size_t)snprintf(text + length, DAPPLE_CHANGES_TEXT_SIZE - length, "%s%s",
                                       length ? ", " : "", names[bit]);
    return text;
}

static dapple_status check_counts(const dapple_set *set, const dapple_mesh *meshes, uint32_t mesh_count,
                                  dapple_error *error) {
    if (set->mesh_count != mesh_count)
        return DP_FAIL(error, DAPPLE_ERROR_DATA,
                       "the bake is stale: it has %" PRIu32 " meshes, not %" PRIu32 "; bake again",
                       set->mesh_count, mesh_count);
    for (uint32_t m = 0; m < mesh_count; m++) {
        if (set->meshes[m].triangle_count != meshes[m].triangle_count)
            return DP_FAIL(error, DAPPLE_ERROR_DATA,
                           "the bake is stale: mesh %" PRIu32 " had %" PRIu32
                           " triangles and now has %" PRIu32 "; bake again",
                           m, set->meshes[m].triangle_count, meshes[m].triangle_count);
        if (!dapple_fingerprint_recorded(&set->meshes[m].fingerprint))
            return DP_FAIL(error, DAPPLE_ERROR_UNSUPPORTED,
                           "mesh %" PRIu32 " has no fingerprint; bake with them, or use dapple_verify()", m);
    }
    return DAPPLE_OK;
}

dapple_status dapple_check_fresh(const dapple_set *set, const dapple_mesh *meshes, uint32_t mesh_count,
                                 uint32_t ignored, const dapple_host *host, dapple_error *error) {
    if (!set || (mesh_count && !meshes))
        return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT, "dapple_check_fresh needs `set` and `meshes`");
    DP_TRY(check_counts(set, meshes, mesh_count, error));
    dapple_fingerprint *now = dp_alloc(host, mesh_count, sizeof *now);
    if (!now)
        return DP_OUT_OF_MEMORY(error);
    dapple_status status = dapple_fingerprint_meshes(meshes, mesh_count, host, now, error);
    for (uint32_t m = 0; m < mesh_count && status == DAPPLE_OK; m++) {
        char text[DAPPLE_CHANGES_TEXT_SIZE];
        /* A change of order is reported only when alpha is unchanged, so make ignored alpha equal. */
        if (ignored & DAPPLE_CHANGED_ALPHA)
            now[m].alpha = set->meshes[m].fingerprint.alpha;
        const uint32_t changes = dapple_fingerprint_changes(&set->meshes[m].fingerprint, &now[m]) & ~ignored;
        if (changes)
            status = DP_FAIL(error, DAPPLE_ERROR_DATA,
                             "the bake is stale: mesh %" PRIu32 " has changed in %s; bake again", m,
                             dapple_describe_changes(changes, text));
    }
    dp_free(host, now);
    return status;
}
