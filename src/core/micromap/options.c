/* The defaults of limits, targets and bake options, and their hash. */
#include "base/bits.h"
#include "base/hash.h"
#include "base/mark.h"
#include "base/memory.h"
#include "core/mesh/texture_hash.h"

#include <dapple/fingerprint.h>

#include <string.h>

dapple_limits dapple_no_limits(void) {
    return (dapple_limits){DAPPLE_MAX_LEVEL, DAPPLE_MAX_LEVEL, DAPPLE_MAX_LEVEL, UINT64_MAX, 8, DP_MARK};
}

dapple_target dapple_default_target(void) {
    return (dapple_target){
        .limits = dapple_no_limits(), .merge = true, .max_bytes = DAPPLE_NO_BUDGET, .mark = DP_MARK};
}

dapple_bake_options dapple_default_bake_options(void) {
    return (dapple_bake_options){
        .target = dapple_default_target(), .max_unknown = -1, .fingerprints = true, .mark = DP_MARK};
}

uint32_t dapple_level_limit(const dapple_limits *limits, dapple_format format, bool lossy) {
    const uint32_t level = format == DAPPLE_FORMAT_2_STATE ? limits->max_2_state_level
                           : lossy                         ? limits->max_lossy_level
                                                           : limits->max_4_state_level;
    return DP_MIN(level, DAPPLE_MAX_LEVEL);
}

uint64_t dapple_hash_bake_options(const dapple_bake_options *options) {
    const dapple_bake_options chosen = options ? *options : dapple_default_bake_options();
    const dapple_target *target = &chosen.target;
    const uint64_t fields[] = {dapple_level_limit(&target->limits, DAPPLE_FORMAT_2_STATE, target->lossy),
                               dapple_level_limit(&target->limits, DAPPLE_FORMAT_4_STATE, target->lossy),
                               target->limits.max_records,
                               target->lossy,
                               target->byte_indices,
                               target->merge,
                               target->max_bytes,
                               chosen.max_unknown < 0 ? UINT64_MAX : dp_bits_of(chosen.max_unknown),
                               chosen.fingerprints,
                               chosen.backend != NULL};
    uint64_t hash = XXH3_64bits(DAPPLE_VERSION, strlen(DAPPLE_VERSION));
    for (size_t i = 0; i < DP_COUNT(fields); i++)
        hash = dp_hash_append(hash, fields[i]);
    return hash;
}
