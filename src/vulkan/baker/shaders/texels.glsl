/* Reads a mip's copy as a sampler wraps it: texels, rows of them, and the range of a box. Coordinates are
 * whole texels before wrapping, and within DP_FAR of the origin. */

/* The fields of a view that every read needs. */
struct source {
    uvec2 texels, planes;
    ivec2 size;
    uvec2 wrap;
    uint shift;
    int reach;
    float border;
};

/* The planes serve only for the view's plain thresholds. */
source source_of(View view, bool plain_thresholds) {
    return source(view.it.mip.texels,
                  IS_PLAIN || (plain_thresholds && view.it.has_planes != 0) ? view.it.mip.planes : uvec2(0),
                  ivec2(view.it.mip.width, view.it.mip.height),
                  IS_PLAIN ? uvec2(WRAP_REPEAT) : uvec2(view.it.wrap_u, view.it.wrap_v), view.it.mip.shift,
                  IS_PLAIN ? 1 : int(view.it.reach), view.it.border);
}

/* 0 if the mode does not repeat. */
int period_of(int size, uint wrap) {
    return wrap == WRAP_REPEAT ? size : wrap == WRAP_MIRROR ? 2 * size : 0;
}

/* GLSL leaves % undefined below 0. The quotient is off by 2 at most. */
int modulo(int at, int period) {
    if (IS_PLAIN)
        return at & (period - 1);
    if (at >= -period && at < 2 * period)
        return at < 0 ? at + period : at < period ? at : at - period;
    const float per_period = 1 / float(period);
    at -= int(floor(float(at) * per_period)) * period;
    at -= int(floor((float(at) + 0.5) * per_period)) * period;
    return at;
}

/* The same for a number that is known to be below two periods, and not below 0. */
int wrap_once(int at, int period) {
    return IS_PLAIN ? modulo(at, period) : at < period ? at : at - period;
}

/* The texel that a tap reads, or -1 for the border. */
int wrap_tap(int at, int size, uint wrap) {
    if (IS_PLAIN)
        return modulo(at, size);
    if (uint(at) < uint(size))
        return at;
    if (wrap <= WRAP_MIRROR) {
        at = modulo(at, period_of(size, wrap));
        return at < size ? at : 2 * size - 1 - at;
    }
    return wrap == WRAP_BORDER ? -1 : clamp(wrap == WRAP_MIRROR_ONCE ? max(at, -1 - at) : at, 0, size - 1);
}

/* Takes what wrap_tap() gives. */
float read_texel(source from, int x, int y) {
    if (!IS_PLAIN && (x | y) < 0)
        return from.border;
    const uint pitch = (IS_PLAIN ? from.size.x : dp_vk_pitch(from.size.x)) << from.shift,
               byte = x << from.shift;
    const uint word = ReadWords(from.texels).at[y * (pitch / 4) + byte / 4];
    if (!IS_PLAIN && from.shift == 2)
        return uintBitsToFloat(word);
    return float(word >> byte % 4 * 8 & (from.shift == 0 ? 255 : 65535));
}

/* Left and right on the upper row, then on the lower. */
vec4 read_cell(source from, ivec2 cell) {
    int left = cell.x, right = cell.x + from.reach, top = cell.y, bottom = cell.y + from.reach;
    if (IS_PLAIN || any(greaterThanEqual(uvec2(cell), uvec2(from.size - 1)))) {
        left = wrap_tap(left, from.size.x, from.wrap.x);
        right = wrap_tap(right, from.size.x, from.wrap.x);
        top = wrap_tap(top, from.size.y, from.wrap.y);
        bottom = wrap_tap(bottom, from.size.y, from.wrap.y);
    }
    return vec4(read_texel(from, left, top), read_texel(from, right, top), read_texel(from, left, bottom),
                read_texel(from, right, bottom));
}

/* The ideally filtered value at `at` from `corner`. It never leaves the range of its cell's texels. */
float filter_at(source from, ivec2 corner, vec2 at) {
    const vec2 whole = floor(at), fraction = at - whole;
    const vec4 cell = read_cell(from, corner + ivec2(whole));
    const vec2 rows = cell.xz + (cell.yw - cell.xz) * fraction.x;
    return rows.x + (rows.y - rows.x) * fraction.y;
}

/* One side of the alpha test. */
struct side {
    bool opaque;
    float threshold;
};

side side_of(dp_thresholds thresholds, bool opaque) {
    return side(opaque, opaque ? thresholds.opaque_from : thresholds.transparent_below);
}

bool is_all_on(side wanted, vec2 range) {
    return (IS_PLAIN || range.y < DP_HUGE_TEXEL) &&
           (wanted.opaque ? range.x >= wanted.threshold : range.y < wanted.threshold);
}

/* A window is up to this many cells wide, so that its texels fit 32 bits. */
const int WINDOW = 31;

bool has_planes(source from) {
    return IS_PLAIN || !is_null(from.planes);
}

/* Gives a bit for each of `count` texels from (x, y) that is off the side, wherever they lie. */
uint find_offenders(source from, side wanted, int x, int count, int y) {
    y = wrap_tap(y, from.size.y, from.wrap.y);
    uint offenders = 0;
    /* A run is texels that lie side by side in a word of the planes, or else one. */
    for (int i = 0, run; i < count; i += run) {
        const int column = wrap_tap(x + i, from.size.x, from.wrap.x);
        const bool in_planes = has_planes(from) && (column | y) >= 0;
        run = in_planes && (column == x + i || from.wrap.x == WRAP_REPEAT)
                  ? min(from.size.x - column, 32 - (column & 31))
                  : 1;
        const uint bits = in_planes ? ReadWords(from.planes)
                                              .at[2 * ((column >> 5) * dp_vk_column_rows(from.size.y) + y) +
                                                  int(wanted.opaque)] >>
                                          (column & 31)
                                    : uint(!is_all_on(wanted, vec2(read_texel(from, column, y))));
        offenders |= (bits & ~0u >> (32 - run)) << i;
    }
    return offenders;
}

/* The usual window, whose rows are each two words of the planes: it lies in the image, or repeats once, at a
 * word's end. */
struct plane_window {
    uint left, right; /* where its first row lies in the two columns, in pairs of words */
    uint skipped;     /* bits */
};

/* Returns false if a box of texels, no wider than a window, is not the usual one. */
bool find_in_planes(source from, ivec2 first, ivec2 last, out plane_window found) {
    const bvec2 inside = bvec2(first.x >= 0 && last.x < from.size.x, first.y >= 0 && last.y < from.size.y);
    if (IS_PLAIN || !all(inside)) {
        if (!IS_PLAIN && ((!inside.x && (from.wrap.x != WRAP_REPEAT || (from.size.x & 31) != 0)) ||
                          (!inside.y && (from.wrap.y != WRAP_REPEAT || from.size.y <= WINDOW))))
            return false;
        first = ivec2(modulo(first.x, from.size.x), modulo(first.y, from.size.y));
    }
    const uint rows = dp_vk_column_rows(from.size.y), left = (first.x >> 5) * rows + first.y;
    found = plane_window(left, (first.x | 31) + 1 < from.size.x ? left + rows : first.y, first.x & 31);
    return has_planes(from);
}

uint join_words(plane_window window, uint left, uint right) {
    return left >> window.skipped | right << 1 << (31 - window.skipped);
}

/* For each of a window's rows from `first` on, a bit for each texel that is off the side. */
uint read_offenders(source from, plane_window window, side wanted, uint first, uint row) {
    ReadWords left = ReadWords(offset_by(from.planes, 2 * (window.left + first) + uint(wanted.opaque), 4)),
              right = ReadWords(offset_by(from.planes, 2 * (window.right + first) + uint(wanted.opaque), 4));
    return join_words(window, left.at[2 * row], right.at[2 * row]);
}

/* The texels that taps `first` to `last` read along one axis, as a first and a last. Under repeat the last
 * may lie in the next period, and with PLAIN both in any. */
ivec2 wrap_span(int first, int last, int size, uint wrap) {
    if (IS_PLAIN)
        return ivec2(first, min(last, first + size - 1));
    if (first >= 0 && last < size)
        return ivec2(first, last);
    if (wrap <= WRAP_MIRROR) {
        if (last - first >= period_of(size, wrap) - 1)
            return ivec2(0, size - 1);
        const int start = modulo(first, period_of(size, wrap));
        if (wrap == WRAP_REPEAT)
            return ivec2(start, start + last - first);
        /* A mirrored span turns back at the ends of the image that it passes. */
        const int end = start + last - first, a = wrap_tap(start, size, wrap), b = wrap_tap(end, size, wrap);
        return ivec2(end >= 2 * size ? 0 : min(a, b),
                     (start < size && end >= size) || end >= 3 * size ? size - 1 : max(a, b));
    }
    if (wrap == WRAP_MIRROR_ONCE && first < 0)
        return min(ivec2(max(-1 - last, 0), max(-1 - first, last)), size - 1);
    return clamp(ivec2(first, last), 0, size - 1);
}

/* A range that holds all the texels of a box, and some round it. */
vec2 range_over(View view, source from, ivec2 first, ivec2 last) {
    const bvec2 outside = bvec2(first.x < 0 || last.x >= from.size.x, first.y < 0 || last.y >= from.size.y);
    const bvec2 bordered = equal(from.wrap, uvec2(WRAP_BORDER));
    if ((bordered.x && (last.x < 0 || first.x >= from.size.x)) ||
        (bordered.y && (last.y < 0 || first.y >= from.size.y)))
        return vec2(from.border);
    uvec2 range = (outside.x && bordered.x) || (outside.y && bordered.y)
                      ? encode_range(from.border, from.border)
                      : uvec2(0);
    const ivec2 across = wrap_span(first.x, last.x, from.size.x, from.wrap.x),
                down = wrap_span(first.y, last.y, from.size.y, from.wrap.y);
    const uint span = max(across.y - across.x, down.y - down.x);
    const uint level = min(findMSB(span / (DP_VK_BLOCK * (DP_VK_RANGE_SPAN - 1))) + 1, view.it.mip.top_level);
    const int shift = findMSB(DP_VK_BLOCK) + int(level);
    const ivec2 counts = ((from.size - 1) >> shift) + 1, low = ivec2(across.x, down.x) >> shift;
    const ivec2 ends = ivec2(across.y, down.y);
    ivec2 high = ends >> shift;
    if (!IS_PLAIN)
        high = mix(high, counts + ((ends - from.size) >> shift), greaterThanEqual(ends, from.size));
    high = min(high, low + counts - 1);
    ReadPairs ranges = ReadPairs(view.it.mip.ranges);
    const uint start = dp_vk_range_start(from.size.x, from.size.y, level);
    /* Four are read at once, so that the reads overlap. As two nested loops, drivers would unroll this into
     * more registers than all the rest needs. */
    for (ivec2 at = low; at.x <= high.x; at = at.y < high.y ? at + ivec2(0, 1) : ivec2(at.x + 4, low.y)) {
        [[unroll]] for (int i = 0; i < 4; i++)
            range = max(range, ranges.at[start + wrap_once(at.y, counts.y) * counts.x +
                                         wrap_once(min(at.x + i, high.x), counts.x)]);
    }
    return decode_range(range);
}
