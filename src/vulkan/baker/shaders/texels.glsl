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
    const uint at = uint(y) * (IS_PLAIN ? from.size.x : dp_vk_pitch(from.size.x)) + uint(x);
    const uint word = ReadWords(from.texels).at[at >> (2 - from.shift)];
    if (!IS_PLAIN && from.shift == 2)
        return uintBitsToFloat(word);
    return float(word >> (at << (3 + from.shift) & 31) & (from.shift == 0 ? 255 : 65535));
}

/* Left and right on the upper row, then on the lower. */
vec4 read_cell(source from, ivec2 cell) {
    if (!IS_PLAIN && from.shift == 0 && from.reach != 0 && all(lessThan(uvec2(cell), uvec2(from.size - 1)))) {
        const uint pitch = dp_vk_pitch(from.size.x) / 4, left = cell.y * pitch + (cell.x >> 2),
                   skipped = (cell.x & 3) * 8;
        const uint right = left + (skipped == 24 ? 1 : 0);
        ReadWords words = ReadWords(from.texels);
        const uvec4 read =
            uvec4(words.at[left], words.at[right], words.at[left + pitch], words.at[right + pitch]);
        return vec4(read >> (uvec4(0, 8, 0, 8) + skipped & 31) & 255);
    }
    const int left = wrap_tap(cell.x, from.size.x, from.wrap.x),
              right = wrap_tap(cell.x + from.reach, from.size.x, from.wrap.x),
              top = wrap_tap(cell.y, from.size.y, from.wrap.y),
              bottom = wrap_tap(cell.y + from.reach, from.size.y, from.wrap.y);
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
        const uint bits =
            in_planes
                ? ReadWords(from.planes).at[2 * ((column >> 5) * from.size.y + y) + int(wanted.opaque)] >>
                      (column & 31)
                : uint(!is_all_on(wanted, vec2(read_texel(from, column, y))));
        offenders |= (bits & ~0u >> (32 - run)) << i;
    }
    return offenders;
}

/* The usual window, whose rows are each two words of the planes: it lies in the image, or repeats at a word's
 * end. */
struct plane_window {
    uint left, right; /* where the two columns start, in pairs of words */
    uint skipped;     /* bits */
    uint top;         /* the rows wrap to 0 at the image's height */
};

/* Returns false if a box of texels, no wider than a window, is not the usual one. */
bool find_in_planes(source from, ivec2 first, ivec2 last, out plane_window found) {
    const bvec2 inside = bvec2(first.x >= 0 && last.x < from.size.x, first.y >= 0 && last.y < from.size.y);
    if (IS_PLAIN || !all(inside)) {
        if (!IS_PLAIN && ((!inside.x && (from.wrap.x != WRAP_REPEAT || (from.size.x & 31) != 0)) ||
                          (!inside.y && from.wrap.y != WRAP_REPEAT)))
            return false;
        first = ivec2(modulo(first.x, from.size.x), modulo(first.y, from.size.y));
    }
    const uint left = (first.x >> 5) * from.size.y;
    found =
        plane_window(left, (first.x | 31) + 1 < from.size.x ? left + from.size.y : 0, first.x & 31, first.y);
    return has_planes(from);
}

uint join_words(plane_window window, uint left, uint right) {
    return left >> window.skipped | right << 1 << (31 - window.skipped);
}

uint next_row(source from, uint y) {
    return y + 1 < from.size.y ? y + 1 : 0;
}

/* The texels that taps `first` to `last` read along one axis, as a first and a last. Under repeat the last
 * may lie in the next period. */
ivec2 wrap_span(int first, int last, int size, uint wrap) {
    if (!IS_PLAIN && first >= 0 && last < size)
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
    const int span = max(across.y - across.x, down.y - down.x);
    const uint level = min(findMSB(span / (DP_VK_BLOCK * (DP_VK_RANGE_SPAN - 1))) + 1, view.it.mip.top_level);
    const int shift = findMSB(DP_VK_BLOCK) + int(level);
    const ivec2 counts = ((from.size - 1) >> shift) + 1, low = ivec2(across.x, down.x) >> shift;
    const ivec2 ends = ivec2(across.y, down.y);
    const ivec2 high =
        min(mix(ends >> shift, counts + ((ends - from.size) >> shift), greaterThanEqual(ends, from.size)),
            low + counts - 1);
    ReadPairs ranges =
        ReadPairs(offset_by(view.it.mip.ranges, dp_vk_range_start(from.size.x, from.size.y, level), 8));
    /* Four are read at once, so that the reads overlap. As two nested loops, drivers would unroll this into
     * more registers than all the rest needs. */
    for (ivec2 at = low; at.x <= high.x; at = at.y < high.y ? at + ivec2(0, 1) : ivec2(at.x + 4, low.y)) {
        ivec4 columns = min(at.x + ivec4(0, 1, 2, 3), high.x);
        columns -= mix(ivec4(0), ivec4(counts.x), greaterThanEqual(columns, ivec4(counts.x)));
        columns += (at.y < counts.y ? at.y : at.y - counts.y) * counts.x;
        range = max(range, max(max(ranges.at[columns.x], ranges.at[columns.y]),
                               max(ranges.at[columns.z], ranges.at[columns.w])));
    }
    return decode_range(range);
}
