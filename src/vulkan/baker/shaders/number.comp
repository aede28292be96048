#version 460
#extension GL_GOOGLE_include_directive : require
/* Links jobs to their equals, and then numbers and writes the records of the rest, in the triangles' order.
 * Records of less than a word come last in the states, so that all others are aligned. `argument` is the scan's
 * pass; the second overwrites the table. */
#include "content_table.glsl"

#include "scan.glsl"

shared uint records[2 * DP_VK_LEVELS];

/* A record, and its bytes in the third or the second place, by whether they are less than a word. */
uvec3 cost_of(uint entry) {
    const uint bytes = record_bytes(entry & JOB_LEVEL, format_of(entry));
    return kind_of(entry) != DP_VK_JOB ? uvec3(0) : bytes < 4 ? uvec3(1, 0, bytes) : uvec3(1, bytes, 0);
}

void link(uint triangle) {
    const uint entry = ENTRIES[triangle];
    if (kind_of(entry) != DP_VK_JOB || (entry & JOB_DIFFERS) != 0)
        return;
    const uint first = find_first(triangle, key_of(triangle));
    if (first != triangle)
        ENTRIES[triangle] = make_entry(DP_VK_LINK, first);
}

void main() {
    uint first, end;
    find_run(first, end);
    uvec3 own = uvec3(0), total;
    for (uint t = first; t < end; t++) {
        if (push.argument == 0)
            link(t);
        own += cost_of(ENTRIES[t]);
    }
    if (push.argument == 0) {
        leave_total(own);
        return;
    }
    if (LANE < 2 * DP_VK_LEVELS)
        records[LANE] = 0;
    uvec3 next = sum_before(own, total);
    for (uint t = first; t < end; t++) {
        const uint entry = ENTRIES[t], level = entry & JOB_LEVEL;
        const uvec3 cost = cost_of(entry);
        if (cost.x == 0)
            continue;
        Words(push.records).at[2 * next.x] = cost.y != 0 ? next.y : total.y + next.z;
        Words(push.records).at[2 * next.x + 1] = level | format_of(entry) << 16;
        ENTRIES[t] = make_entry(DP_VK_RECORD, next.x);
        atomicAdd(records[(format_of(entry) - 1) * DP_VK_LEVELS + level], 1);
        next += cost;
    }
    barrier();
    if (LANE < 2 * DP_VK_LEVELS && records[LANE] != 0)
        atomicAdd(COUNTS.records[LANE / DP_VK_LEVELS][LANE % DP_VK_LEVELS], records[LANE]);
    if (GROUP == 0 && LANE == 0) {
        COUNTS.record_count = total.x;
        COUNTS.state_bytes = total.y + total.z;
    }
}
