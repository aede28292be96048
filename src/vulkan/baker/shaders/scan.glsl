/* Running sums over the triangles, in two passes: the first leaves each workgroup's total, and the second
 * gives each triangle the sum before it. Nothing waits on another workgroup. */

const uint SATURATED = 0x7fffffffu;
const uint ROWS = 8, ROW = DP_VK_GROUP / ROWS;

shared uvec3 lane_sums[DP_VK_GROUP], row_sums[ROWS];

uvec3 add_up(uvec3 a, uvec3 b) {
    return min(a + b, SATURATED);
}

/* Gives the sum of `own` over the lanes before this one, and over all. Sums stop at SATURATED. */
uvec3 scan_group(uvec3 own, out uvec3 total) {
    barrier();
    lane_sums[LANE] = own;
    barrier();
    uvec3 before = uvec3(0);
    [[unroll]] for (uint i = 0; i < ROW - 1; i++)
        before = add_up(before, i < LANE % ROW ? lane_sums[LANE / ROW * ROW + i] : uvec3(0));
    if (LANE % ROW == ROW - 1)
        row_sums[LANE / ROW] = add_up(before, own);
    barrier();
    total = uvec3(0);
    [[unroll]] for (uint row = 0; row < ROWS; row++) {
        before = row == LANE / ROW ? add_up(before, total) : before;
        total = add_up(total, row_sums[row]);
    }
    return before;
}

/* A workgroup takes scan_run() turns, each over the next triangles. */
uint triangle_at(uint turn) {
    return (GROUP * scan_run() + turn) * DP_VK_GROUP + LANE;
}

/* One past the last triangle is a special index, which counts for nothing. */
uint entry_at(uint turn) {
    return triangle_at(turn) < push.triangle_count ? ENTRIES[triangle_at(turn)]
                                                   : make_entry(DP_VK_SPECIAL, 0);
}

shared uint earlier_groups[3], all_groups[3];

/* The second pass starts with this, and needs a barrier before it adds the sums of the groups. */
void clear_group_sums() {
    if (LANE < 3)
        earlier_groups[LANE] = all_groups[LANE] = 0;
}

void add_group_sums(uvec3 earlier, uvec3 every) {
    [[unroll]] for (uint i = 0; i < 3; i++)
        if (every[i] != 0) {
            atomicAdd(earlier_groups[i], earlier[i]);
            atomicAdd(all_groups[i], every[i]);
        }
}

void add_totals_left() {
    uvec3 earlier = uvec3(0), every = uvec3(0);
    for (uint group = LANE; group < push.scan_groups; group += DP_VK_GROUP) {
        ReadWords sum = ReadWords(offset_by(push.sums, group, 12));
        every += uvec3(sum.at[0], sum.at[1], sum.at[2]);
        earlier = group < GROUP ? every : earlier;
    }
    add_group_sums(earlier, every);
}

uvec3 earlier_turns = uvec3(0);

/* Then each turn gets the sum over all the triangles before its own. */
uvec3 sum_before(uvec3 own) {
    uvec3 total;
    const uvec3 before = scan_group(own, total) + earlier_turns;
    earlier_turns += total;
    return uvec3(earlier_groups[0], earlier_groups[1], earlier_groups[2]) + before;
}
