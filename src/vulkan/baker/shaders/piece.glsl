/* A triangle, or a piece of one, in a view's texels; and what the texels of its box say about it. The
 * includer defines BOX_ROWS: how many of those rows are read at a time, so that the reads overlap. */
#include "texels.glsl"

/* Under the linear filter texel centres lie at whole coordinates, and under the nearest one texel borders do.
 * Either way alpha is smooth within a unit cell. */
struct piece {
    ivec2 corner; /* whole texels, which keep the floats small */
    vec2 origin;  /* corner 0, from there */
    vec2 edge_u, edge_v;
    vec2 guard;
    vec3 alpha;        /* of the vertices: at corner 0, and its growth along the two edges */
    float alpha_slack; /* negative if vertex alpha is 1 throughout */
};

vec3 transform_row(View view, uint axis) {
    return vec3(view.it.transform[3 * axis], view.it.transform[3 * axis + 1],
                view.it.transform[3 * axis + 2]);
}

/* Sets one axis, and returns false if the triangle is too far out for floats. Whole periods come off before
 * the scale to texels, and edges come from differences of UVs. So with no transform, and a size that is a
 * power of two, this is as exact as the CPU's doubles; for other transforms the host has widened `uv_error`.
 */
bool place_axis(View view, corners read, uint axis, int size, uint wrap, inout piece made) {
    const vec3 row = transform_row(view, axis);
    const float texels = size, copies = wrap == WRAP_MIRROR ? 2 : 1;
    const vec3 terms = abs(row.x * read.u) + abs(row.y * read.v);
    const float magnitude = max(max(terms.x, terms.y), terms.z) + abs(row.z);
    precise vec2 edges = (row.x * (read.u.yz - read.u.x) + row.y * (read.v.yz - read.v.x)) * texels;
    precise float start = row.x * read.u.x + row.y * read.v.x + row.z;
    const float extent = max(max(edges.x, edges.y), 0) - min(min(edges.x, edges.y), 0);
    const float guard = DP_GUARD(view.it.fraction, view.it.uv_error, texels, magnitude, extent);
    const vec2 ends = abs(start * texels + edges);
    const bool in_range = magnitude < 1e30 && max(max(ends.x, ends.y), abs(start * texels)) + guard < DP_FAR;
    precise float scaled = (start - (wrap <= WRAP_MIRROR ? trunc(start / copies) * copies : 0)) * texels;
    const float whole = floor(scaled);
    made.corner[axis] = int(whole);
    made.origin[axis] = (scaled - whole) - (IS_PLAIN || view.it.reach != 0 ? 0.5 : 0);
    made.edge_u[axis] = edges.x;
    made.edge_v[axis] = edges.y;
    made.guard[axis] = guard + (IS_PLAIN || bitCount(size) == 1 ? 0 : FLT_EPSILON * abs(scaled));
    return in_range;
}

/* Returns false if the triangle is too far out. It then stands for one that covers every texel. */
bool place(View view, corners read, out piece made) {
    const source from = source_of(view, false);
    const bool across = place_axis(view, read, 0, from.size.x, from.wrap.x, made);
    const bool in_range = place_axis(view, read, 1, from.size.y, from.wrap.y, made) && across;
    if (!in_range)
        made = piece(ivec2(0), vec2(0), vec2(0), vec2(0), vec2(DP_FAR), vec3(0), 0);
    const float most = max(max(read.alpha.x, read.alpha.y), read.alpha.z);
    made.alpha = vec3(read.alpha.x, read.alpha.yz - read.alpha.x);
    made.alpha_slack = read.alpha == vec3(1) ? -1 : DP_ALPHA_SLACK * most;
    return in_range;
}

/* Where a piece lies in its parent: its corner 0 in barycentrics, and its edges over the parent's. */
struct location {
    vec2 at;
    float scale;   /* negative if it is upside down */
    bool mirrored; /* its curve starts at corner 1, and not at corner 0 */
};

/* Each bit becomes the parity of itself and the bits above. */
uint running_parity(uint bits) {
    [[unroll]] for (uint shift = 1; shift < 16; shift *= 2)
        bits ^= bits >> shift;
    return bits;
}

/* The piece at place `index` along a triangle's curve, `levels` down: child_of() in open_words.glsl for all
 * levels at once, with a bit for each. All of this is exact in floats. */
location locate(uint index, uint levels) {
    const uint odd = low_bits_of(index), late = low_bits_of(index >> 1);
    const uint mirrored = running_parity(odd), upside_down = running_parity(odd & ~late);
    const uvec2 moves = uvec2((odd & ~late) | (~odd & (late ^ mirrored)), odd);
    const float edge = uintBitsToFloat((127 - levels) << 23);
    return location(vec2(ivec2(moves - 2 * (moves & upside_down >> 1))) * edge,
                    (upside_down & 1) != 0 ? -edge : edge, (mirrored & 1) != 0);
}

piece piece_at(piece whole, location where) {
    /* Precise, as searching and testing must come to the very same box. */
    precise vec2 origin = whole.origin + (where.at.x * whole.edge_u + where.at.y * whole.edge_v);
    whole.origin = origin;
    whole.edge_u *= where.scale;
    whole.edge_v *= where.scale;
    whole.alpha = vec3(whole.alpha.x + dot(where.at, whole.alpha.yz), whole.alpha.yz * where.scale);
    return whole;
}

vec2 low_of(piece p) {
    return min(min(p.edge_u, p.edge_v), 0);
}

vec2 high_of(piece p) {
    return max(max(p.edge_u, p.edge_v), 0);
}

/* In texels. */
float extent_of(piece p) {
    const vec2 size = high_of(p) - low_of(p);
    return max(size.x, size.y);
}

/* Twice the area, with a sign. */
float area_of(piece p) {
    return p.edge_u.x * p.edge_v.y - p.edge_u.y * p.edge_v.x;
}

/* The first and last cells that a piece's samples may fall in, from its corner. */
void find_cells(piece p, out ivec2 first, out ivec2 last) {
    precise vec2 low = p.origin + low_of(p) - p.guard, high = p.origin + high_of(p) + p.guard;
    first = ivec2(floor(low));
    last = ivec2(floor(high));
}

/* Moves the corner to the piece, and both into the image, where reads need no wrapping. */
void recentre(View view, inout piece p) {
    const source from = source_of(view, false);
    const vec2 whole = floor(p.origin);
    p.origin -= whole;
    p.corner += ivec2(whole);
    [[unroll]] for (uint axis = 0; axis < 2; axis++) {
        if (IS_PLAIN || from.wrap[axis] > WRAP_MIRROR || uint(p.corner[axis]) < uint(from.size[axis]))
            continue;
        p.corner[axis] = modulo(p.corner[axis], period_of(from.size[axis], from.wrap[axis]));
        if (p.corner[axis] >= from.size[axis]) { /* in the mirror image */
            p.corner[axis] = 2 * from.size[axis] - from.reach - p.corner[axis];
            p.origin[axis] = -p.origin[axis];
            p.edge_u[axis] = -p.edge_u[axis];
            p.edge_v[axis] = -p.edge_v[axis];
        }
    }
}

bool has_vertex_alpha(piece p) {
    return !IS_PLAIN && p.alpha_slack >= 0;
}

bool alpha_varies(piece p) {
    return !IS_PLAIN && p.alpha.yz != vec2(0);
}

/* The thresholds that hold all over a piece. */
dp_thresholds thresholds_over(View view, piece p) {
    if (!has_vertex_alpha(p))
        return view.it.plain;
    dp_alpha_test test = view.it.test;
    const float more = view.it.scaled_tolerance * max(p.alpha_slack / DP_ALPHA_SLACK - 1, 0);
    test.transparent_below -= more;
    test.opaque_from += more;
    return dp_thresholds_over(test, view.it.one, p.alpha.x, p.alpha.y, p.alpha.z, p.alpha_slack, false);
}

const uint MIXED = 4; /* in place of a state */

/* The side that all the texels of a box no wider than a window are on, or MIXED. */
uint judge_texels(source from, dp_thresholds thresholds, ivec2 first, ivec2 last) {
    const int count = last.x - first.x + 1;
    const uint columns = ~0u >> (32 - count);
    uvec2 offenders = uvec2(0);
    plane_window window;
    if (find_in_planes(from, first, last, window)) {
        uvec2 left = uvec2(0), right = uvec2(0);
        [[dont_unroll]] for (int y = 0; y <= last.y - first.y; y += BOX_ROWS) {
            ReadPairs lefts = ReadPairs(offset_by(from.planes, window.left + y, 8)),
                      rights = ReadPairs(offset_by(from.planes, window.right + y, 8));
            [[unroll]] for (int i = 0; i < BOX_ROWS; i++) {
                const uvec2 left_row = lefts.at[i], right_row = rights.at[i];
                const uint used = i == 0 || y + i <= last.y - first.y ? ~0u : 0;
                left |= left_row & used;
                right |= right_row & used;
            }
        }
        offenders = uvec2(join_words(window, left.x, right.x), join_words(window, left.y, right.y)) & columns;
    } else {
        /* Each side is tried until it meets an offender. */
        for (int s = 0, y = first.y; s < 2 && y <= last.y; y++) {
            if ((find_offenders(from, side_of(thresholds, s == 1), first.x, count, y) & columns) != 0) {
                offenders = s++ == 0 ? uvec2(1, 0) : uvec2(1);
                y = first.y - 1;
            }
        }
    }
    return offenders.x == 0 ? TRANSPARENT : offenders.y == 0 ? OPAQUE : MIXED;
}

/* The state of all the micro-triangles that lie `levels` below a piece, if its box settles that, or MIXED. */
uint judge_box(View view, piece p, bool in_range, uint levels, uint mode) {
    const source from = source_of(view, !has_vertex_alpha(p));
    const dp_thresholds thresholds = thresholds_over(view, p);
    ivec2 first, last;
    find_cells(p, first, last);
    first += p.corner;
    last += p.corner + from.reach;
    const bool fits_window = all(lessThanEqual(last - first, ivec2(WINDOW)));
    if (!fits_window || !has_planes(from)) {
        const vec2 range = range_over(view, from, first, last);
        if (is_all_on(side_of(thresholds, false), range))
            return TRANSPARENT;
        if (is_all_on(side_of(thresholds, true), range))
            return OPAQUE;
        /* Nothing can be known if no texel is on a side, or if each micro-triangle holds a whole period. */
        const float scale = 1 / float(1u << levels);
        const bool hopeless =
            (range.x >= thresholds.transparent_below && range.y < thresholds.opaque_from) ||
            (all(lessThanEqual(from.wrap, uvec2(WRAP_MIRROR))) &&
             dp_holds_period(abs(area_of(p)) * (scale * scale / 2), extent_of(p) * scale,
                             period_of(from.size.x, from.wrap.x), period_of(from.size.y, from.wrap.y)));
        if (!in_range || (hopeless && !alpha_varies(p) && mode == MODE_4_STATE))
            return (mode == MODE_2_STATE ? 0 : UNKNOWN) |
                   uint(range.x / 2 + range.y / 2 >= thresholds.middle);
    }
    return fits_window ? judge_texels(from, thresholds, first, last) : MIXED;
}

/* Keeps the states that two words both know. Unknown ones lean as in `a`. */
uint intersect(uint a, uint b) {
    return a | ((b | (a ^ b) << 1) & ~LOW_BITS);
}

uint as_seen(bool hides_opaque, uint word) {
    return hides_opaque ? word | (word & LOW_BITS) << 1 : word;
}
