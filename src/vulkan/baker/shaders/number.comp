#version 460
#extension GL_GOOGLE_include_directive : require
/* Links jobs to their equals, and gives the rest their records' numbers and offsets, in the triangles' order
 * within each run. The records themselves are written later, over the table that this pass reads.
 *
 * Further workgroups compare, which saves a dispatch. If `argument` is 1 they all do. */
#include "entries.glsl"

/* A record's cost, with its three counts in one number. */
#define lane_sum uvec2
#define total_of(group) Quads(push.sums).at[group]
#include "scan.glsl"

#include "compare.glsl"

/* One is spare, as glslang 12 would take an array of the same size for that of the counts, with its stride.
 */
shared uint records[2 * DP_VK_LEVELS + 1];

uvec2 pack_cost(uvec4 cost) {
    return uvec2(cost.x | cost.y << 8 | cost.z << 16, cost.w);
}

uvec4 unpack_cost(uvec2 cost) {
    return uvec4(cost.xxx >> uvec3(0, 8, 16) & 255, cost.y);
}

/* Returns the triangle's entry, which is a link if it is a job that repeats an earlier one. */
uint link_repeat(uint turn) {
    const uint t = triangle_at(turn), slot = SLOTS[min(t, push.triangle_count - 1)], entry = entry_at(turn);
    const uint first =
        first_in(kind_of(entry) == DP_VK_JOB && (entry & JOB_DIFFERS) == 0 ? slot : NO_SLOT, t);
    return first == t ? entry : (ENTRIES[t] = make_entry(DP_VK_LINK, first));
}

/* `before` sums the costs of the earlier records. */
void number(uint triangle, uint job, uvec4 before) {
    const uvec4 cost = record_cost(job);
    const uint level = job & JOB_LEVEL, format = format_of(job);
    const uint number =
        cost.x != 0 ? before.x : all_groups[0] + (cost.y != 0 ? before.y : all_groups[1] + before.z);
    ENTRIES[triangle] =
        make_entry(DP_VK_RECORD, number << RECORD_NUMBER_SHIFT | (level == 1 ? RECORD_LEVEL_1 : 0) |
                                     (format == 1 ? RECORD_2_STATE : 0));
    if (cost.x != 0)
        HASHES[triangle] = before.w;
    atomicAdd(records[(format - 1) * DP_VK_LEVELS + level], 1);
}

void number_records() {
    const group_sums sums = read_totals_left();
    uint entry = link_repeat(0);
    clear_group_sums();
    if (LANE < 2 * DP_VK_LEVELS)
        records[LANE] = 0;
    barrier();
    add_group_sums(sums);
    uvec4 earlier_turns = uvec4(0);
    [[dont_unroll]] for (uint turn = 0;; entry = link_repeat(turn)) {
        const bool owns = kind_of(entry) == DP_VK_JOB;
        uvec2 total;
        const uvec4 in_turn = unpack_cost(scan_group(owns ? pack_cost(record_cost(entry)) : uvec2(0), total));
        if (owns)
            number(triangle_at(turn), entry,
                   uvec4(earlier_groups[0], earlier_groups[1], earlier_groups[2], earlier_groups[3]) +
                       earlier_turns + in_turn);
        earlier_turns += unpack_cost(total);
        if (++turn == scan_run())
            break;
    }
    barrier();
    if (LANE < 2 * DP_VK_LEVELS && records[LANE] != 0)
        atomicAdd(COUNTS.records[LANE], records[LANE]);
    if (GROUP == 0 && LANE == 0) {
        COUNTS.record_count = all_groups[0] + all_groups[1] + all_groups[2];
        COUNTS.state_bytes = all_groups[3] + 2 * all_groups[1] + all_groups[2];
    }
}

void main() {
    const uint numbering = push.argument == 1 ? 0 : push.scan_groups;
    if (GROUP < numbering)
        number_records();
    else
        compare(GROUP - numbering, push.argument == 1);
}
