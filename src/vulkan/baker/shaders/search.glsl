/* Finds the cells that one micro-triangle has to be tested in: those that it touches, guard band included,
 * and that have a texel off its side. The includer defines list_cells(), may_go_on(), ROWS and
 * FARTHEST_LISTED. */

/* A micro-triangle as three slabs, one along each edge. In row y of the cells from `first`, it touches at
 * most the columns from left + slope y to below right + slope y. That holds for any slope, so lines and
 * points need no case of their own. */
struct slabs {
    vec3 slope, left, right;
};

slabs slabs_of(piece p, ivec2 first) {
    const float steepest = 4096;
    const vec3 x = vec3(p.edge_u.x, p.edge_v.x, p.edge_v.x - p.edge_u.x),
               y = vec3(p.edge_u.y, p.edge_v.y, p.edge_v.y - p.edge_u.y);
    const vec3 slope = clamp(x / mix(y, vec3(1e-20), lessThan(abs(y), vec3(1e-20))), -steepest, steepest);
    const vec3 second = p.edge_u.x - slope * p.edge_u.y, third = p.edge_v.x - slope * p.edge_v.y;
    const vec2 from = p.origin - first;
    const vec3 middle = from.x + slope * (0.5 - from.y), reach = p.guard.x + abs(slope) * (0.5 + p.guard.y);
    return slabs(slope, middle - reach + min(min(second, third), 0),
                 middle + reach + max(max(second, third), 0) + 1);
}

float largest(vec3 values) {
    return max(max(values.x, values.y), values.z);
}

/* Where a search is. It stops when the list of cells is full, and goes on from here once that has been
 * emptied. */
struct cursor {
    uvec2 at;      /* of the window, in windows from the box's start */
    int rows_done; /* there; below 0 until the window has been begun */
    int steps;     /* a step is a box, a row or a cell. Running out only leaves a state unknown */
};

const cursor NEW_CURSOR = cursor(uvec2(0), -1, 0);

const uint SEARCH_DONE = 0, SEARCH_FAILS = 1, SEARCH_STOPPED = 2, SEARCH_GOES_ON = 3;

/* The sides of the slabs that are the micro-triangle's edges, of which it has at most two to the left and two
 * to the right. Any others would do too, but touch more cells. They are in 32s of cells, as clamping to 1 is
 * free. */
struct bounds {
    vec4 start, slope;
};

bounds bounds_of(piece p, slabs s) {
    const float winding = area_of(p);
    const bvec2 to_left = bvec2(p.edge_u.y * winding < 0, p.edge_v.y * winding >= 0);
    return bounds(vec4(mix(s.left.zz, s.left.xy, to_left), mix(s.right.xy, s.right.zz, to_left)) / 32,
                  vec4(mix(s.slope.zz, s.slope.xy, to_left), mix(s.slope.xy, s.slope.zz, to_left)) / 32);
}

/* A bit for each cell of a row that lies within the bounds. */
uint touched_in(bounds b, float row) {
    const float below_32 = 32 - 16 * FLT_EPSILON;
    const vec4 at = clamp(b.start + b.slope * row, 0, 1);
    return ~0u << uint(max(at.x, at.y) * below_32) & ~(~0u << uint(min(at.z, at.w) * below_32));
}

uint search_window(source from, piece p, side wanted, ivec2 first, ivec2 last, inout cursor c) {
    const bounds b = bounds_of(p, slabs_of(p, first));
    const ivec2 size = last - first + 1, start = p.corner + first, listed = first - ivec2(floor(p.origin));
    /* A nearest cell is flat, so touching it is enough to fail. */
    const bool by_touch = from.reach == 0 || dp_guard_hides_shape(p.guard.x, p.guard.y, extent_of(p)) ||
                          max(abs(listed.x), abs(listed.y)) + WINDOW > FARTHEST_LISTED;
    plane_window window;
    const bool in_planes = find_in_planes(from, start, p.corner + last + from.reach, window);
    uint upper = from.reach == 0 ? 0
                 : in_planes     ? read_offenders(from, window, wanted, 0, 0)
                                 : find_offenders(from, wanted, start.x, size.x + 1, start.y);
    uint touched_above = 0;
    /* After a stop it starts from the top again, and lists only what it has not. */
    [[dont_unroll]] for (int row = 0; row < size.y; row += ROWS) {
        uint lower[ROWS], cells[ROWS], inside = 0, any_cells = 0;
        [[unroll]] for (int i = 0; i < ROWS; i++)
            lower[i] = in_planes ? read_offenders(from, window, wanted, row + from.reach, i)
                                 : find_offenders(from, wanted, start.x, size.x + from.reach,
                                                  start.y + row + i + from.reach);
        [[unroll]] for (int i = 0; i < ROWS; i++) {
            const uint touched = touched_in(b, float(row) + i) &
                                 (i == 0 || row + i < size.y ? ~(~0u << size.x) : 0),
                       both = touched & touched_above, offenders = upper | lower[i];
            any_cells |= cells[i] = touched & (from.reach != 0 ? offenders | offenders >> 1 : lower[i]);
            /* An offender with a touched cell on all four sides is inside, which needs no test. */
            inside |= upper & both & both << 1;
            upper = lower[i];
            touched_above = touched;
        }
        if (any_cells == 0 || row < c.rows_done)
            continue;
        if (by_touch || inside != 0)
            return SEARCH_FAILS;
        int count = 0;
        [[unroll]] for (int i = 0; i < ROWS; i++)
            count += bitCount(cells[i]);
        if (!list_cells(listed + ivec2(0, row), cells, count)) {
            c.rows_done = row;
            return SEARCH_STOPPED;
        }
        c.steps += count;
    }
    c.steps += size.y;
    return SEARCH_DONE;
}

/* A box larger than a window is the root of a quadtree of windows, which is walked in Z order with no stack.
 * This moves the cursor past a node. */
void pass_node(inout cursor c, int level) {
    uvec2 at = c.at >> level;
    const int up = findLSB(~(at.x & at.y));
    at >>= up;
    at += (at.x & 1) == 0 ? uvec2(1, 0) : uvec2(-1, 1);
    c.at = at << level + up;
}

/* Moves the cursor on to a window that the micro-triangle touches, and that the ranges leave in doubt. Up to
 * four windows are quicker to read than their ranges. Returns SEARCH_STOPPED at such a window. */
uint find_window(View view, source from, piece p, side wanted, ivec2 box_first, ivec2 box_last,
                 inout cursor c) {
    const int top = findMSB(uint(max(box_last.x - box_first.x, box_last.y - box_first.y)) / WINDOW) + 1;
    for (int level = top; c.at.x >> top == 0; c.steps++) {
        if (!may_go_on(c.steps))
            return SEARCH_FAILS;
        level = min(level, findLSB(c.at.x | c.at.y | 1u << top));
        const ivec2 first = box_first + ivec2(c.at) * WINDOW,
                    last = min(first + (WINDOW << level) - 1, box_last);
        const slabs s = slabs_of(p, first);
        const vec3 lean = s.slope * (last.y - first.y);
        bool open = all(lessThanEqual(first, last)) &&
                    largest(s.left + min(lean, 0)) < last.x - first.x + 1 &&
                    -largest(-s.right - max(lean, 0)) >= 1;
        if (open && (top > 1 || !has_planes(from)))
            open = !is_all_on(wanted, range_over(view, from, p.corner + first, p.corner + last + from.reach));
        if (open && level == 0)
            return SEARCH_STOPPED;
        if (!open)
            pass_node(c, level);
        level = open ? level - 1 : top;
    }
    return SEARCH_DONE;
}

/* It takes one window at a time, so that the piece need not stay in registers throughout. */
uint search(View view, source from, piece p, side wanted, inout cursor c) {
    ivec2 first, last;
    find_cells(p, first, last);
    const bool is_one_window = has_planes(from) && all(lessThan(last - first, ivec2(WINDOW)));
    if (!is_one_window) {
        /* A window that was begun is finished, steps or none: where a search stops depends on the other
         * lanes.
         */
        const uint found =
            c.rows_done < 0 ? find_window(view, from, p, wanted, first, last, c) : SEARCH_STOPPED;
        if (found != SEARCH_STOPPED)
            return found;
        first += ivec2(c.at) * WINDOW;
        last = min(first + WINDOW - 1, last);
    }
    const uint found = search_window(from, p, wanted, first, last, c);
    if (found != SEARCH_DONE || is_one_window)
        return found;
    c.rows_done = -1;
    pass_node(c, 0);
    return SEARCH_GOES_ON;
}
