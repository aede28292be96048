#version 460
#extension GL_GOOGLE_include_directive : require
/* Lowers all jobs evenly until they fit the cap, and gives each its words. `argument` is the scan's pass.
 * A scan of one triangle to a lane leaves the first out, as measuring has left the totals that it would. */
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
        const uint count =
            LANE < DP_VK_STEPS ? Totals(push.totals).it.jobs[(format - 1) * DP_VK_STEPS + LANE] : 0;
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
    return lower(job >> JOB_WANTED_SHIFT & 127, lowered_steps);
}

uint words_of(uint entry, uint lowered_steps) {
    return kind_of(entry) == DP_VK_JOB ? words_at(level_of(entry, lowered_steps)) : 0;
}

/* Measuring's totals are of levels before lowering, so each workgroup counts all triangles afresh. That is
 * quadratic, but rare, and for few triangles cheaper than a pass that every bake would wait for. */
void recount(uint lowered_steps) {
    uint earlier = 0, every = 0;
    for (uint t = LANE; t < push.triangle_count; t += DP_VK_GROUP) {
        every += words_of(ENTRIES[t], lowered_steps);
        earlier = t < GROUP * DP_VK_GROUP ? every : earlier;
    }
    add_group_sums(uvec3(earlier, 0, 0), uvec3(every, 0, 0));
}

void leave_total(uint lowered_steps) {
    uint own = 0;
    for (uint turn = 0; turn < scan_run(); turn++)
        own += words_of(entry_at(turn), lowered_steps);
    add_group_sums(uvec3(0), uvec3(own, 0, 0));
    barrier();
    if (LANE < 3)
        Words(push.sums).at[3 * GROUP + LANE] = all_groups[LANE];
}

void main() {
    clear_group_sums();
    const uint lowered_steps = find_lowered_steps();
    if (push.argument == 0) {
        leave_total(lowered_steps);
        return;
    }
    if (lowered_steps > 0 && dp_vk_scan_is_one_to_one(push.triangle_count))
        recount(lowered_steps);
    else
        add_totals_left();
    uint long_words = 0;
    for (uint turn = 0; turn < scan_run(); turn++) {
        const uint t = triangle_at(turn), entry = entry_at(turn), level = level_of(entry, lowered_steps);
        const uint first = sum_before(uvec3(words_of(entry, lowered_steps), 0, 0)).x;
        if (t < push.triangle_count) {
            FIRSTS[t] = first;
            HASHES[t] = TABLE[t] = TABLE[push.triangle_count + t] = 0;
        }
        if (kind_of(entry) == DP_VK_JOB) {
            ENTRIES[t] = entry | level;
            long_words += (entry >> JOB_LENGTH_SHIFT & 31) > level + SHORT_LENGTH ? words_at(level) : 0;
        }
    }
    if (long_words > 0)
        atomicAdd(COUNTS.long_words, long_words);
    if (GROUP == 0 && LANE == 0) {
        FIRSTS[push.triangle_count] = COUNTS.words = all_groups[0];
        COUNTS.lowered_steps = lowered_steps;
    }
}
