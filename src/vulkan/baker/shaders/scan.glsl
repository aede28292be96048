/* Running sums over the triangles, in two passes: the first leaves each workgroup's totals, and the second
 * gives each triangle the sum before it. Nothing waits on another workgroup. The includer defines `lane_sum`,
 * the type that is summed within a workgroup, and total_of(group). */

const uint ROWS = 16, ROW = DP_VK_GROUP / ROWS;

shared lane_sum lane_sums[DP_VK_GROUP], row_sums[ROWS];

/* Gives the sum of `own` over the lanes before this one, and over all. */
lane_sum scan_group(lane_sum own, out lane_sum total) {
    lane_sums[LANE] = own;
    barrier();
    lane_sum before = lane_sum(0);
    [[unroll]] for (uint i = 0; i < ROW - 1; i++)
        before += lane_sums[LANE / ROW * ROW + i] * uint(i < LANE % ROW);
    if (LANE % ROW == ROW - 1)
        row_sums[LANE / ROW] = before + own;
    barrier();
    total = lane_sum(0);
    lane_sum rows_before = total;
    [[unroll]] for (uint row = 0; row < ROWS; row++) {
        rows_before = row == LANE / ROW ? total : rows_before;
        total += row_sums[row];
    }
    return rows_before + before;
}

/* A workgroup takes scan_run() turns, each over the next triangles. */
uint triangle_at(uint turn) {
    return (GROUP * scan_run() + turn) * DP_VK_GROUP + LANE;
}

/* One past the last triangle is a special index, which counts for nothing. */
uint entry_at(uint turn) {
    return turn < scan_run() && triangle_at(turn) < push.triangle_count ? ENTRIES[triangle_at(turn)]
                                                                        : make_entry(DP_VK_SPECIAL, 0);
}

/* One lane's share of the sums over the workgroups before its own, and over all. */
struct group_sums {
    uvec4 earlier, every;
};

group_sums read_totals_left() {
    group_sums read = group_sums(uvec4(0), uvec4(0));
    [[unroll]] for (uint i = 0; i < DP_VK_MOST_SCAN_GROUPS; i += DP_VK_GROUP) {
        if (i + LANE < push.scan_groups)
            read.every += total_of(i + LANE);
        read.earlier = i + LANE < GROUP ? read.every : read.earlier;
    }
    return read;
}

shared uint earlier_groups[4], all_groups[4];

/* A barrier must come before add_group_sums(), and another before the sums are read. */
void clear_group_sums() {
    if (LANE < 4)
        earlier_groups[LANE] = all_groups[LANE] = 0;
}

void add_group_sums(group_sums own) {
    [[unroll]] for (uint i = 0; i < 4; i++)
        if (own.every[i] != 0) {
            atomicAdd(earlier_groups[i], own.earlier[i]);
            atomicAdd(all_groups[i], own.every[i]);
        }
}
