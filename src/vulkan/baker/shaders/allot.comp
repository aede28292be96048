#version 460
#extension GL_GOOGLE_include_directive : require
/* Lowers all jobs evenly until they fit the cap, and gives each its words. `argument` is the scan's pass. */
#include "entries.glsl"

#include "scan.glsl"

/* A micro-triangle under 2 to this power texels long ends its search by itself, in a few windows. */
const uint SHORT_LENGTH = 5;

uint lower(uint steps, uint lowered_steps) {
    return (steps - min(lowered_steps, steps)) / DP_VK_LEVEL_STEPS;
}

uint saturated_product(uint a, uint b) {
    uint high, low;
    umulExtended(a, b, high, low);
    return high != 0 ? SATURATED : min(low, SATURATED);
}

/* The bytes and the words that the jobs would take. At level 0 a job needs no record. */
uvec2 cost_at(uint lowered_steps) {
    uvec3 own = uvec3(0), total;
    [[unroll]] for (uint format = 1; format <= 2; format++) {
        const uint count = LANE < DP_VK_STEPS ? Totals(push.totals).it.jobs[format - 1][LANE] : 0;
        const uint level = lower(min(LANE, DP_VK_STEPS - 1), lowered_steps);
        own.x += saturated_product(count, level > 0 ? record_bytes(level, format) + 8 : 0);
        own.y += saturated_product(count, words_at(level));
    }
    scan_group(min(own, SATURATED), total);
    return total.xy;
}

/* Every workgroup comes to the same answer. The first try is the usual one, that nothing need be lowered. */
uint find_lowered_steps() {
    uint low = 0, high = DP_VK_STEPS;
    for (uint middle = 0; low < high; middle = (low + high) / 2) {
        const uvec2 cost = cost_at(middle);
        if (middle == 0 && GROUP == 0 && LANE == 0)
            COUNTS.wanted_bytes = cost.x;
        if (cost.x <= push.max_bytes && cost.y <= push.max_words)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

uint level_of(uint job, uint lowered_steps) {
    return lower((job & JOB_LEVEL) * DP_VK_LEVEL_STEPS + (job >> JOB_STEP_SHIFT) % DP_VK_LEVEL_STEPS,
                 lowered_steps);
}

void main() {
    const uint lowered_steps = find_lowered_steps();
    uint first, end;
    find_run(first, end);
    uvec3 own = uvec3(0), total;
    for (uint t = first; t < end; t++) {
        const uint entry = ENTRIES[t], level = level_of(entry, lowered_steps);
        if (kind_of(entry) == DP_VK_JOB)
            own += words_at(level) * uvec3(1, (entry >> JOB_LENGTH_SHIFT & 31) > level + SHORT_LENGTH, 0);
    }
    if (push.argument == 0) {
        leave_total(own);
        return;
    }
    uint word = sum_before(own, total).x;
    for (uint t = first; t < end; t++) {
        const uint entry = ENTRIES[t], level = level_of(entry, lowered_steps);
        FIRSTS[t] = word;
        HASHES[t] = 0;
        TABLE[2 * t] = TABLE[2 * t + 1] = 0;
        if (kind_of(entry) == DP_VK_JOB) {
            ENTRIES[t] = (entry & ~JOB_LEVEL) | level;
            word += words_at(level);
        }
    }
    if (GROUP == 0 && LANE == 0) {
        FIRSTS[push.triangle_count] = COUNTS.words = total.x;
        COUNTS.long_words = total.y;
        COUNTS.lowered_steps = lowered_steps;
    }
}
