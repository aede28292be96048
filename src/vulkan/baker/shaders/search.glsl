/* Finds the cells that one micro-triangle has to be tested in: those that it touches, guard band included,
 * and that have a texel off its side. The includer defines list_cells() and FARTHEST_LISTED. */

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
    ivec2 at;  /* in a quadtree of windows */
    int level; /* there; below 0 before the start */
    int rows_done;
    int steps_left; /* a step is a box, a row or a cell. Running out only leaves a state unknown */
};

const uint SEARCH_DONE = 0, SEARCH_FAILS = 1, SEARCH_STOPPED = 2;

/* `place` is where the window starts in the micro-triangle's box. */
uint search_window(source from, piece p, slabs s, side wanted, ivec2 first, ivec2 last, ivec2 place,
                   inout cursor c) {
    const int count = last.x - first.x + 1;
    /* A nearest cell is flat, so touching it is enough to fail. */
    const bool by_touch = from.reach == 0 || dp_guard_hides_shape(p.guard.x, p.guard.y, extent_of(p)) ||
                          max(place.x, place.y) + WINDOW > FARTHEST_LISTED;
    const ivec2 start = p.corner + first + ivec2(0, c.rows_done);
    plane_window window;
    const bool in_planes = find_in_planes(from, start, p.corner + last + from.reach, window);
    ReadWords words = ReadWords(offset_by(from.planes, uint(wanted.opaque), 4));
    uint upper = 0, touched_above = 0, y = window.top;
    for (int row = c.rows_done - from.reach; row <= last.y - first.y; row++, y = next_row(from, y)) {
        const uint lower =
            in_planes ? join_words(window, words.at[2 * (window.left + y)], words.at[2 * (window.right + y)])
                      : find_offenders(from, wanted, start.x, count + from.reach,
                                       p.corner.y + first.y + row + from.reach);
        const uint left = uint(clamp(largest(s.left + s.slope * row), 0, 31)),
                   right = uint(clamp(-largest(-s.right - s.slope * row), 0, count));
        const uint touched = row < c.rows_done ? 0 : ~0u << left & ~(~0u << right);
        const uint cells = touched & (from.reach != 0 ? (upper | lower) | (upper | lower) >> 1 : lower);
        if (cells != 0) {
            /* An offender with a touched cell on all four sides is inside, which needs no test. */
            const uint both = touched & touched_above;
            if (by_touch || (upper & both & both << 1) != 0)
                return SEARCH_FAILS;
            if (!list_cells(place + ivec2(0, row), cells)) {
                c.rows_done = row;
                return SEARCH_STOPPED;
            }
            c.steps_left -= bitCount(cells);
        }
        upper = lower;
        touched_above = touched;
    }
    c.steps_left -= last.y - first.y + 1;
    c.rows_done = 0;
    return SEARCH_DONE;
}

/* A box larger than a window is the root of a quadtree of windows, which is walked with no stack, and only
 * where the ranges leave doubt. Up to four windows are quicker to read than their ranges. */
uint search(View view, source from, piece p, side wanted, inout cursor c) {
    ivec2 box_first, box_last;
    find_cells(p, box_first, box_last);
    const int span = max(box_last.x - box_first.x, box_last.y - box_first.y),
              top = span < WINDOW ? 0 : findMSB(span / WINDOW) + 1;
    /* A window that was begun is finished, steps or none: where a search stops depends on the other lanes. */
    for (c.level = c.level < 0 ? top : c.level; c.steps_left > 0 || c.rows_done > 0; c.steps_left--) {
        const ivec2 first = box_first + c.at * (WINDOW << c.level),
                    last = min(first + (WINDOW << c.level) - 1, box_last);
        const slabs s = slabs_of(p, first);
        bool open = all(lessThanEqual(first, last));
        if (open && top > 0) {
            const vec3 lean = s.slope * (last.y - first.y);
            open = largest(s.left + min(lean, 0)) < last.x - first.x + 1 &&
                   -largest(-s.right - max(lean, 0)) >= 1;
        }
        if (open && (top > 1 || !has_planes(from)))
            open = !is_all_on(wanted, range_over(view, from, p.corner + first, p.corner + last + from.reach));
        if (open && c.level > 0) {
            c.level--;
            c.at *= 2;
            continue;
        }
        const uint found =
            open ? search_window(from, p, s, wanted, first, last, first - box_first, c) : SEARCH_DONE;
        if (found != SEARCH_DONE)
            return found;
        for (; c.level < top && (c.at.x & c.at.y & 1) != 0; c.level++)
            c.at >>= 1;
        if (c.level == top)
            return SEARCH_DONE;
        c.at += (c.at.x & 1) == 0 ? ivec2(1, 0) : ivec2(-1, 1);
    }
    return SEARCH_FAILS;
}
