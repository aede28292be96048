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
        const uint count = LANE < DP_VK_STEPS ? Totals(push.totals).it.jobs[(format - 1) * DP_VK_STEPS + LANE] : 0;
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

void main() {
    clear_group_sums();
    const uint lowered_steps = find_lowered_steps();
    uint first, end, own = 0;
    find_run(first, end);
    for (uint t = first; t < end; t++)
        own += words_of(ENTRIES[t], lowered_steps);
    if (push.argument == 0) {
        uvec3 total;
        scan_group(uvec3(own, 0, 0), total);
        if (LANE < 3)
            Words(push.sums).at[3 * GROUP + LANE] = LANE == 0 ? total.x : 0;
        return;
    }
    if (lowered_steps > 0 && dp_vk_scan_is_one_to_one(push.triangle_count))
        recount(lowered_steps);
    else
        add_totals_left();
    uvec3 total;
    uint word = sum_before(uvec3(own, 0, 0), total).x, long_words = 0;
    for (uint t = first; t < end; t++) {
        const uint entry = ENTRIES[t], level = level_of(entry, lowered_steps);
        FIRSTS[t] = word;
        HASHES[t] = TABLE[2 * t] = TABLE[2 * t + 1] = 0;
        if (kind_of(entry) != DP_VK_JOB)
            continue;
        ENTRIES[t] = entry | level;
        word += words_at(level);
        long_words += (entry >> JOB_LENGTH_SHIFT & 31) > level + SHORT_LENGTH ? words_at(level) : 0;
    }
    if (long_words > 0)
        atomicAdd(COUNTS.long_words, long_words);
    if (GROUP == 0 && LANE == 0) {
        FIRSTS[push.triangle_count] = COUNTS.words = total.x;
        COUNTS.lowered_steps = lowered_steps;
    }
}
