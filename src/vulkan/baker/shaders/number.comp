#version 460
#extension GL_GOOGLE_include_directive : require
/* Links jobs to their equals, and numbers and writes the records of the rest, in the triangles' order.
 * Records of less than a word come last in the states, so that all others are aligned. `argument` is the
 * scan's pass; the second overwrites the table. */
#include "entries.glsl"

#include "scan.glsl"

shared uint records[2 * DP_VK_LEVELS];

void find_repeats() {
    uvec3 own = uvec3(0);
    for (uint turn = 0; turn < scan_run(); turn++) {
        const uint t = triangle_at(turn), entry = entry_at(turn);
        if (kind_of(entry) != DP_VK_JOB)
            continue;
        const uint earliest = first_in(SLOTS[t], t);
        if (earliest == t) {
            own += record_cost(entry);
        } else {
            HASHES[t] = earliest;
            atomicOr(ENTRIES[t], JOB_REPEATS);
        }
    }
    add_group_sums(uvec3(0), own);
    barrier();
    if (LANE < 3)
        atomicAdd(Words(push.sums).at[3 * GROUP + LANE], all_groups[LANE]);
}

bool needs_record(uint entry) {
    return kind_of(entry) == DP_VK_JOB && (entry & (JOB_REPEATS | JOB_DIFFERS)) != JOB_REPEATS;
}

void write_records() {
    add_totals_left();
    for (uint turn = 0; turn < scan_run(); turn++) {
        const uint t = triangle_at(turn), entry = entry_at(turn), level = entry & JOB_LEVEL;
        const uvec3 cost = needs_record(entry) ? record_cost(entry) : uvec3(0), next = sum_before(cost);
        if (needs_record(entry)) {
            Words(push.records).at[2 * next.x] = cost.y != 0 ? next.y : all_groups[1] + next.z;
            Words(push.records).at[2 * next.x + 1] = level | format_of(entry) << 16;
            ENTRIES[t] = make_entry(DP_VK_RECORD, next.x);
            atomicAdd(records[(format_of(entry) - 1) * DP_VK_LEVELS + level], 1);

        } else if (kind_of(entry) == DP_VK_JOB) {
            ENTRIES[t] = make_entry(DP_VK_LINK, HASHES[t]);
        }
    }
    barrier();
    if (LANE < 2 * DP_VK_LEVELS && records[LANE] != 0)
        atomicAdd(COUNTS.records[LANE], records[LANE]);
    if (GROUP == 0 && LANE == 0) {
        COUNTS.record_count = all_groups[0];
        COUNTS.state_bytes = all_groups[1] + all_groups[2];
    }
}

void main() {
    clear_group_sums();
    if (LANE < 2 * DP_VK_LEVELS)
        records[LANE] = 0;
    barrier();
    if (push.argument == 0)
        find_repeats();
    else
        write_records();
}
