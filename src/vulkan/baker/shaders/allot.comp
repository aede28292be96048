#version 460
#extension GL_GOOGLE_include_directive : require
/* Lowers all jobs evenly until they fit the cap, and gives each its words. If `argument` is 1 it only leaves
 * the scan's totals. With one triangle to a lane, measuring has done that. */
#include "entries.glsl"

#define lane_sum uint
#define total_of(group) uvec4(WORD_SUM(group), 0, 0, 0)
#include "scan.glsl"

/* A micro-triangle under 2 to this power texels long ends its search by itself, in a few windows. */
const uint SHORT_LENGTH = 5;

/* A job writes at most 2 to this power starts. */
const int JOB_STARTS = 5;

const uint SATURATED = 0x7fffffffu;

/* For each try of find_lowered_steps(): the low 16 bits of the bytes and of the words, and then the rest, so
 * that no sum overflows. */
shared uint costs[8][4];
shared uint highest_step;

uint lower(uint steps, uint lowered_steps) {
    return (steps - min(lowered_steps, steps)) / DP_VK_LEVEL_STEPS;
}

uint saturated_product(uint a, uint b) {
    uint high, low;
    umulExtended(a, b, high, low);
    return high != 0 ? SATURATED : min(low, SATURATED);
}

/* The bytes and the words that the jobs would take. `jobs` counts those of this lane's step, by format. At
 * level 0 a job needs no record. */
uvec2 cost_at(uvec2 jobs, uint lowered_steps, uint try) {
    if (jobs != uvec2(0)) {
        const uint level = lower(LANE, lowered_steps);
        uvec2 own = uvec2(0, saturated_product(jobs.x + jobs.y, words_at(level)));
        [[unroll]] for (uint format = 1; format <= 2; format++)
            own.x += saturated_product(jobs[format - 1], level > 0 ? record_bytes(level, format) + 8 : 0);
        [[unroll]] for (uint i = 0; i < 4; i++)
            atomicAdd(costs[try][i], own[i % 2] >> i / 2 * 16 & 0xffff);
    }
    barrier();
    const uvec2 upper = min(uvec2(costs[try][2], costs[try][3]), 0x8000);
    return min((upper << 16) + uvec2(costs[try][0], costs[try][1]), SATURATED);
}

/* Every workgroup comes to the same answer. The first try is the usual one, that nothing need be lowered. */
uint find_lowered_steps(uvec2 jobs) {
    uint low = 0, high = DP_VK_STEPS;
    [[dont_unroll]] for (uint middle = 0, try = 0; low < high; middle = (low + high) / 2, try++) {
        const uvec2 cost = cost_at(jobs, middle, try);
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
group_sums recount(uint lowered_steps) {
    group_sums counted = group_sums(uvec4(0), uvec4(0));
    for (uint t = LANE; t < push.triangle_count; t += DP_VK_GROUP) {
        counted.every.x += words_of(ENTRIES[t], lowered_steps);
        counted.earlier = t < GROUP * DP_VK_GROUP ? counted.every : counted.earlier;
    }
    return counted;
}

void leave_total(uint lowered_steps) {
    uint own = 0;
    for (uint turn = 0; turn < scan_run(); turn++)
        own += words_of(entry_at(turn), lowered_steps);
    atomicAdd(all_groups[0], own);
    barrier();
    if (LANE == 0)
        WORD_SUM(GROUP) = all_groups[0];
}

uint find_start_shift(uint lowered_steps) {
    const int for_room = findMSB(all_groups[0] >> dp_vk_start_bits(push.triangle_count)) + 1;
    return max(for_room, findMSB(words_at(lower(highest_step, lowered_steps))) - JOB_STARTS);
}

void main() {
    /* All that is read from memory is asked for at once. */
    uvec2 jobs = uvec2(0);
    if (LANE < DP_VK_STEPS)
        jobs = uvec2(TOTALS.jobs[LANE], TOTALS.jobs[DP_VK_STEPS + LANE]);
    uint entry = entry_at(0);
    group_sums sums = group_sums(uvec4(0), uvec4(0));
    if (push.argument == 0)
        sums = read_totals_left();
    clear_group_sums();
    if (LANE < 32)
        highest_step = costs[LANE / 4][LANE % 4] = 0;
    barrier();
    if (jobs != uvec2(0))
        atomicMax(highest_step, LANE);
    const uint lowered_steps = find_lowered_steps(jobs);
    if (push.argument == 1) {
        leave_total(lowered_steps);
        return;
    }
    if (lowered_steps > 0 && dp_vk_scan_is_one_to_one(push.triangle_count))
        sums = recount(lowered_steps);
    add_group_sums(sums);
    uint long_words = 0, earlier_turns = 0;
    [[dont_unroll]] for (uint turn = 0; turn < scan_run(); entry = entry_at(++turn)) {
        const uint t = triangle_at(turn), level = level_of(entry, lowered_steps),
                   words = words_of(entry, lowered_steps);
        uint total, first = scan_group(words, total);
        first += earlier_groups[0] + earlier_turns;
        earlier_turns += total;
        if (t < push.triangle_count) {
            FIRSTS[t] = first;
            HASHES[t] = TABLE[t] = TABLE[push.triangle_count + t] = 0;
        }
        if (words != 0) {
            ENTRIES[t] = entry | level;
            long_words += (entry >> JOB_LENGTH_SHIFT & 31) > level + SHORT_LENGTH ? words : 0;
            const uint shift = find_start_shift(lowered_steps);
            for (uint start = first + (1u << shift) - 1 >> shift; start << shift < first + words; start++)
                START(start) = t;
        }
    }
    if (LANE < 4)
        RECORD_SUMS[4 * GROUP + LANE] = 0;
    if (long_words > 0)
        atomicAdd(COUNTS.long_words, long_words);
    if (GROUP == 0 && LANE == 0) {
        FIRSTS[push.triangle_count] = COUNTS.words = all_groups[0];
        COUNTS.lowered_steps = lowered_steps;
        TOTALS.start_shift = find_start_shift(lowered_steps);
        TOTALS.words_per_group = dp_vk_words_to_classify(all_groups[0], push.classify_groups);
    }
}
