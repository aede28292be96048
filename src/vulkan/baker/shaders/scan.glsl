/* Running sums over the triangles, in two passes: the first leaves each workgroup's total, and the second
 * gives each invocation the sum before its own run of triangles. Nothing waits on another workgroup. */

const uint SATURATED = 0x7fffffffu;

shared uvec3 partial_sums[2][DP_VK_GROUP];

/* Gives the sum of `own` over the lanes before this one, and over all. Sums stop at SATURATED. */
uvec3 scan_group(uvec3 own, out uvec3 total) {
    uint half_in_use = 0;
    barrier();
    partial_sums[0][LANE] = own;
    [[unroll]] for (uint step = 1; step < DP_VK_GROUP; step *= 2) {
        barrier();
        own = min(own + (LANE >= step ? partial_sums[half_in_use][LANE - step] : uvec3(0)), SATURATED);
        half_in_use ^= 1;
        partial_sums[half_in_use][LANE] = own;
    }
    barrier();
    total = partial_sums[half_in_use][DP_VK_GROUP - 1];
    return LANE > 0 ? partial_sums[half_in_use][LANE - 1] : uvec3(0);
}

/* This invocation's triangles. */
void find_run(out uint first, out uint end) {
    const uint length = (push.triangle_count - 1) / (push.scan_groups * DP_VK_GROUP) + 1;
    first = min((GROUP * DP_VK_GROUP + LANE) * length, push.triangle_count);
    end = min(first + length, push.triangle_count);
}

/* The first pass. A scan of one workgroup may leave it out. */
void leave_total(uvec3 own) {
    uvec3 total;
    scan_group(own, total);
    if (LANE < 3)
        Words(push.sums).at[3 * GROUP + LANE] = total[LANE];
}

/* The second pass. */
uvec3 sum_before(uvec3 own, out uvec3 total) {
    const uvec3 within = scan_group(own, total);
    if (push.scan_groups == 1)
        return within;
    uvec3 earlier = uvec3(0), every = uvec3(0);
    for (uint group = LANE; group < push.scan_groups; group += DP_VK_GROUP) {
        ReadWords sum = ReadWords(offset_by(push.sums, group, 12));
        every += uvec3(sum.at[0], sum.at[1], sum.at[2]);
        earlier = group < GROUP ? every : earlier;
    }
    uvec3 before;
    scan_group(earlier, before);
    scan_group(every, total);
    return before + within;
}
