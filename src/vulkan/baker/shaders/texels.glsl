/* Reads a mip's copy as a sampler wraps it: texels, rows of them, and the range of a box. Coordinates are
 * whole texels before wrapping, and within DP_FAR of the origin. */

/* The fields of a view that every read needs. */
struct source {
    uvec2 texels;
    ivec2 size;
    uvec2 wrap;
    uint shift;
    int reach;
    float border;
};

source source_of(View view) {
    return source(view.it.mip.texels, ivec2(view.it.mip.width, view.it.mip.height),
                  uvec2(view.it.wrap_u, view.it.wrap_v), view.it.mip.shift, int(view.it.reach),
                  view.it.border);
}

/* 0 if the mode does not repeat. */
int period_of(int size, uint wrap) {
    return wrap == WRAP_REPEAT ? size : wrap == WRAP_MIRROR ? 2 * size : 0;
}

/* GLSL leaves % undefined below 0. The quotient is off by 2 at most. */
int modulo(int at, int period) {
    const float per_period = 1 / float(period);
    at -= int(floor(float(at) * per_period)) * period;
    at -= int(floor((float(at) + 0.5) * per_period)) * period;
    return at;
}

/* The texel that a tap reads, or -1 for the border. */
int wrap_tap(int at, int size, uint wrap) {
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
    if ((x | y) < 0)
        return from.border;
    const uint at = uint(y) * dp_vk_pitch(from.size.x) + uint(x);
    const uint word = ReadWords(from.texels).at[at >> (2 - from.shift)];
    if (from.shift == 2)
        return uintBitsToFloat(word);
    return float(bitfieldExtract(word, int(at << (3 + from.shift) & 31), 8 << from.shift));
}

/* Left and right on the upper row, then on the lower. */
vec4 read_cell(source from, ivec2 cell) {
    ivec2 first = cell, last = cell + from.reach;
    if (any(lessThan(first, ivec2(0))) || any(greaterThanEqual(last, from.size))) {
        first = ivec2(wrap_tap(first.x, from.size.x, from.wrap.x), wrap_tap(first.y, from.size.y, from.wrap.y));
        last = ivec2(wrap_tap(last.x, from.size.x, from.wrap.x), wrap_tap(last.y, from.size.y, from.wrap.y));
    }
    return vec4(read_texel(from, first.x, first.y), read_texel(from, last.x, first.y),
                read_texel(from, first.x, last.y), read_texel(from, last.x, last.y));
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
    return range.y < DP_HUGE_TEXEL && (wanted.opaque ? range.x >= wanted.threshold : range.y < wanted.threshold);
}

/* A window is up to this many cells wide, so that its texels fit 32 bits from a multiple of 4. */
const int WINDOW = 28;

/* Gives a bit for each texel that is off the side, in `fours` groups of four from `x`, a multiple of 4. */
uint find_offenders(source from, side wanted, int x, int fours, int y) {
    y = wrap_tap(y, from.size.y, from.wrap.y);
    uint offenders = 0;
    const bool in_words =
        (x >= 0 && x + 4 * fours <= from.size.x) || (from.wrap.x == WRAP_REPEAT && (from.size.x & 3) == 0);
    if (from.shift == 0 && y >= 0 && in_words) {
        /* Adding this carries out of each byte that has reached the threshold. */
        const uint bias = (256 - uint(clamp(ceil(wanted.threshold), 0, 256))) * 0x10001u;
        const uint words = dp_vk_pitch(from.size.x) / 4, row = uint(y) * words;
        uint column = uint(wrap_tap(x, from.size.x, WRAP_REPEAT)) / 4;
        for (int i = 0; i < fours; i++, column = column + 1 < words ? column + 1 : 0) {
            const uint word = ReadWords(from.texels).at[row + column];
            const uint even = (word & 0xff00ffu) + bias, odd = (word >> 8 & 0xff00ffu) + bias;
            const uint reached = (even >> 8 & 0x10001u) | (odd >> 7 & 0x20002u);
            offenders |= ((reached | reached >> 14) & 15) << 4 * i;
        }
        return wanted.opaque ? ~offenders : offenders;
    }
    for (int i = 0; i < 4 * fours; i++)
        if (!is_all_on(wanted, vec2(read_texel(from, wrap_tap(x + i, from.size.x, from.wrap.x), y))))
            offenders |= 1u << i;
    return offenders;
}

/* Bits `first` to `last`, as far as they lie from 0 to 31. */
uint bit_span(int first, int last) {
    first = max(first, 0);
    last = min(last, 31);
    return first <= last ? (~0u << first) & (~0u >> (31 - last)) : 0;
}

/* The texels that taps `first` to `last` read along one axis, as a first and a last. Under repeat the last may
 * lie in the next period. */
ivec2 wrap_span(int first, int last, int size, uint wrap) {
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
    vec2 range = (outside.x && bordered.x) || (outside.y && bordered.y) ? vec2(from.border) : EMPTY_RANGE;
    if ((bordered.x && (last.x < 0 || first.x >= from.size.x)) ||
        (bordered.y && (last.y < 0 || first.y >= from.size.y)))
        return range;
    const ivec2 across = wrap_span(first.x, last.x, from.size.x, from.wrap.x),
                down = wrap_span(first.y, last.y, from.size.y, from.wrap.y);
    const int span = max(across.y - across.x, down.y - down.x);
    const uint level = min(findMSB(span / (DP_VK_BLOCK * (DP_VK_RANGE_SPAN - 1))) + 1, view.it.mip.top_level);
    const int shift = findMSB(DP_VK_BLOCK) + int(level);
    const ivec2 counts = ((from.size - 1) >> shift) + 1, low = ivec2(across.x, down.x) >> shift;
    const ivec2 ends = ivec2(across.y, down.y);
    const ivec2 high = mix(ends >> shift, counts + ((ends - from.size) >> shift), greaterThanEqual(ends, from.size));
    const uint start = dp_vk_range_start(from.size.x, from.size.y, level);
    for (int y = low.y; y <= high.y; y++) {
        const uint row = start + (y < counts.y ? y : y - counts.y) * counts.x;
        for (int x = low.x; x <= high.x; x++)
            range = join(range, ReadRanges(view.it.mip.ranges).at[row + (x < counts.x ? x : x - counts.x)]);
    }
    return range;
}
