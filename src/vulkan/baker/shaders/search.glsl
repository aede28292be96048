/* Finds the cells that one micro-triangle has to be tested in: those that it touches, guard band included, and
 * that have a texel off its side. The includer defines submit_cell(). */

/* A triangle as three slabs, one along each edge: x - slope y lies from `low` to `high`, where points count
 * from corner 0. That holds for any slope, so lines and points need no case of their own. */
struct slabs {
    vec3 slope, low, high;
};

slabs slabs_of(piece p) {
    const float steepest = 4096;
    const vec3 x = vec3(p.edge_u.x, p.edge_v.x, p.edge_v.x - p.edge_u.x),
               y = vec3(p.edge_u.y, p.edge_v.y, p.edge_v.y - p.edge_u.y);
    const vec3 slope = clamp(x / mix(y, vec3(1e-20), lessThan(abs(y), vec3(1e-20))), -steepest, steepest);
    const vec3 second = p.edge_u.x - slope * p.edge_u.y, third = p.edge_v.x - slope * p.edge_v.y;
    return slabs(slope, min(min(second, third), 0), max(max(second, third), 0));
}

/* Bounds on x between two values of y. */
vec2 span_between(slabs s, float top, float bottom) {
    const vec3 one = s.slope * top, other = s.slope * bottom;
    const vec3 left = s.low + min(one, other), right = s.high + max(one, other);
    return clamp(vec2(max(max(left.x, left.y), left.z), min(min(right.x, right.y), right.z)), -4 * DP_FAR,
                 4 * DP_FAR);
}

/* The first and last cells that the piece touches in rows `top` to `bottom`. */
ivec2 touched_columns(piece p, slabs s, int top, int bottom) {
    const vec2 span = span_between(s, top - p.origin.y - p.guard.y, bottom + 1 - p.origin.y + p.guard.y);
    return ivec2(floor(p.origin.x + span + vec2(-p.guard.x, p.guard.x)));
}

/* What a search may still do: a step is a row, a box or a cell. Running out only leaves a state unknown. */
int steps_left;

/* Returns false if the micro-triangle is seen to fail. */
bool search_window(source from, piece p, slabs s, side wanted, ivec2 first, ivec2 last) {
    const int x = ((p.corner.x + first.x) & ~3) - p.corner.x, fours = (last.x + from.reach - x) / 4 + 1;
    const uint columns = bit_span(first.x - x, last.x - x);
    const vec2 rows = p.origin.y + vec2(low_of(p).y, high_of(p).y);
    const bool by_box = dp_guard_hides_shape(p.guard.x, p.guard.y, extent_of(p));
    uint above = 0;
    steps_left -= last.y - first.y + 2;
    for (int y = first.y; y <= last.y + from.reach; y++) {
        const uint here = find_offenders(from, wanted, p.corner.x + x, fours, p.corner.y + y);
        uint cells = from.reach != 0 ? (here | above) | (here | above) >> 1 : here;
        above = here;
        const int row = y - from.reach;
        cells &= row >= first.y ? columns : 0;
        if (cells == 0)
            continue;
        /* An offender inside the micro-triangle settles it with no test. */
        const vec2 inside = p.origin.x + span_between(s, y - p.origin.y, y - p.origin.y);
        if (y > rows.x && y < rows.y &&
            (here & columns & bit_span(int(ceil(inside.x)) - x, int(floor(inside.y)) - x)) != 0)
            return false;
        const ivec2 touched = touched_columns(p, s, row, row);
        cells &= bit_span(touched.x - x, touched.y - x);
        steps_left -= bitCount(cells);
        if (cells != 0 && (by_box || steps_left < 0))
            return false;
        for (; cells != 0; cells &= cells - 1)
            if (!submit_cell(from, p, wanted, ivec2(x + findLSB(cells), row)))
                return false;
    }
    return true;
}

/* A box larger than a window is the root of a quadtree of windows, which is walked with no stack, and only
 * where the ranges leave doubt. */
bool search(View view, source from, piece p, side wanted) {
    ivec2 box_first, box_last;
    find_cells(p, box_first, box_last);
    const slabs s = slabs_of(p);
    const int top = findMSB(max(box_last.x - box_first.x, box_last.y - box_first.y) / WINDOW) + 1;
    int level = top;
    for (ivec2 at = ivec2(0); --steps_left >= 0;) {
        const ivec2 first = box_first + at * (WINDOW << level), last = min(first + (WINDOW << level) - 1, box_last);
        bool open = all(lessThanEqual(first, last));
        if (open && top > 0) {
            const ivec2 touched = touched_columns(p, s, first.y, last.y);
            open = max(touched.x, first.x) <= min(touched.y, last.x) &&
                   !is_all_on(wanted, range_over(view, from, p.corner + first, p.corner + last + from.reach));
        }
        if (open && level > 0) {
            level--;
            at *= 2;
            continue;
        }
        if (open && !search_window(from, p, s, wanted, first, last))
            return false;
        for (; level < top && (at.x & at.y & 1) != 0; level++)
            at >>= 1;
        if (level == top)
            return true;
        at += (at.x & 1) == 0 ? ivec2(1, 0) : ivec2(-1, 1);
    }
    return false;
}
