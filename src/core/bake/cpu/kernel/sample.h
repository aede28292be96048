/* Reads and filters texels, a vector of points at a time. Whole numbers are held in floats. */
#ifndef DP_SAMPLE_H
#define DP_SAMPLE_H

#include "core/bake/cpu/kernel/triangle.h"

/* Takes whole periods off, if the axis has any. Rounding may make that one too many or too few. */
DP_INLINE wide less_periods(wide at, const dp_axis *axis) {
    return sub(at, mul(wide_whole(mul(at, axis->per_period)), (float)axis->period));
}

DP_INLINE wide wide_modulo(wide at, const dp_axis *axis) {
    const wide period = wide_of((float)axis->period), rest = less_periods(at, axis);
    return wide_select(wide_less(rest, wide_of(0)), add(rest, period),
                       wide_select(wide_less(rest, period), rest, sub(rest, period)));
}

/* dp_wrap() for values that are at most one period, if there is one. It leaves the border to its caller. */
DP_INLINE wide wide_wrap(wide at, const dp_axis *axis) {
    const float period = (float)axis->period;
    if (axis->period) {
        at = wide_select(wide_less(at, wide_of(period)), at, wide_of(0));
        return axis->wrap == DAPPLE_WRAP_MIRROR ? wide_min(at, sub(period - 1, at)) : at;
    }
    if (axis->wrap == DAPPLE_WRAP_MIRROR_ONCE)
        at = wide_max(at, sub(-1.0f, at));
    return wide_clamp(at, 0, (float)axis->texels - 1);
}

DP_INLINE wide fetch_taps(const dapple_image *image, dapple_type type, const int32_t *columns,
                          const uint8_t *const *rows) {
    int32_t raw[WIDTH];
    for (int lane = 0; lane < WIDTH; lane++) {
        const uint8_t *at = rows[lane] + (size_t)columns[lane] * image->pixel_stride;
        if (type == DAPPLE_FLOAT32)
            memcpy(&raw[lane], at, sizeof *raw);
        else
            raw[lane] = type == DAPPLE_UNORM8 ? *at : (uint16_t)load_pair(at);
    }
    const wide_int bits = wide_int_build(raw);
    if (type != DAPPLE_FLOAT32)
        return wide_from_int(bits);
    const wide value = wide_from_bits(bits);
    /* NaN fails every test that it reaches. */
    return wide_select(wide_less(wide_abs(value), wide_of(DP_HUGE_TEXEL)), value, wide_of(NAN));
}

/* Any image, and cells anywhere. Vectors pass in memory here, as compilers for Windows differ on any other
 * way. */
DP_NOINLINE void fetch_wrapped(const dp_sampled_mip *mip, const wide cell[2], dp_quad *q) {
    const wide at[2] = {wide_modulo(cell[0], &mip->axes[0]), wide_modulo(cell[1], &mip->axes[1])};
    const dapple_image *image = &mip->image;
    const int taps = mip->nearest ? 1 : 2;
    int32_t wrapped[2][2][WIDTH];
    for (int a = 0; a < 2; a++)
        for (int tap = 0; tap < taps; tap++)
            wide_int_store(wrapped[a][tap], wide_truncate(wide_wrap(add(at[a], (float)tap), &mip->axes[a])));
    for (int y = 0; y < taps; y++) {
        const uint8_t *rows[WIDTH];
        for (int lane = 0; lane < WIDTH; lane++)
            rows[lane] = (const uint8_t *)image->pixels + (size_t)wrapped[1][y][lane] * image->row_stride;
        for (int x = 0; x < taps; x++)
            q->at[2 * y + x] =
                image->type == DAPPLE_UNORM8    ? fetch_taps(image, DAPPLE_UNORM8, wrapped[0][x], rows)
                : image->type == DAPPLE_UNORM16 ? fetch_taps(image, DAPPLE_UNORM16, wrapped[0][x], rows)
                                                : fetch_taps(image, DAPPLE_FLOAT32, wrapped[0][x], rows);
    }
    for (int a = 0; a < 2; a++)
        for (int tap = 0; mip->axes[a].wrap == DAPPLE_WRAP_BORDER && tap < taps * taps; tap++) {
            const wide along = add(at[a], (float)(tap >> a & 1));
            const wide_mask within = wide_and(wide_at_most(wide_of(0), along),
                                              wide_less(along, wide_of((float)mip->axes[a].texels)));
            q->at[tap] = wide_select(within, q->at[tap], wide_of(mip->border));
        }
    if (mip->nearest)
        q->at[1] = q->at[2] = q->at[3] = q->at[0];
}

DP_INLINE void fetch_bytes(const dp_sampled_mip *mip, const wide cell[2], int taps, int32_t *restrict quads) {
    const size_t strides[2] = {mip->image.pixel_stride, mip->image.row_stride};
    wide_int along[2][2];
    UNROLLED for (int a = 0; a < 2; a++) {
        const wide at = wide_modulo(cell[a], &mip->axes[a]);
        UNROLLED for (int tap = 0; tap < taps; tap++) along[a][tap] = wide_int_mul(
            wide_truncate(wide_wrap(add(at, (float)tap), &mip->axes[a])), wide_int_of((int32_t)strides[a]));
    }
    int32_t offsets[4][WIDTH];
    UNROLLED for (int tap = 0; tap < taps * taps; tap++)
        wide_int_store(offsets[tap], wide_int_add(along[0][tap % 2], along[1][tap / 2]));
    WIDE_READ_BACK(offsets);
    const uint8_t *pixels = mip->image.pixels;
    UNROLLED for (size_t lane = 0; lane < WIDTH; lane++) {
        uint32_t quad = 0;
        UNROLLED for (int tap = 0; tap < taps * taps; tap++) quad |=
            (uint32_t)pixels[(uint32_t)offsets[tap][lane]] << 8 * tap;
        quads[lane] = (int32_t)(taps == 1 ? quad * 0x01010101u : quad);
        WIDE_READ_BACK(quads[lane]);
    }
}

/* The same for a mip that is `of_bytes`. It gives each cell's four in one number. */
DP_NOINLINE void fetch_wrapped_bytes(const dp_sampled_mip *mip, const wide cell[2], int32_t *quads) {
    if (mip->nearest)
        fetch_bytes(mip, cell, 1, quads);
    else
        fetch_bytes(mip, cell, 2, quads);
}

DP_INLINE void choose_reader(triangle *tri) {
    const dp_sampled_mip *mip = tri->mip;
    direct_reader *r = &tri->reader;
    bool inside = true;
    for (int a = 0; a < 2; a++) {
        r->cells[a] = mip->packed ? (float)(mip->axes[a].texels - 1) : 0;
        inside &= (tri->image_corner[a] >= 0) & (tri->image_corner[a] + tri->spans[a] < r->cells[a]);
    }
    r->inside = inside;
    r->stride = wide_int_of((int32_t)mip->image.row_stride);
    r->upper = mip->image.pixels;
    if (inside)
        r->upper += (size_t)(int32_t)tri->image_corner[0] +
                    (size_t)(int32_t)tri->image_corner[1] * mip->image.row_stride;
    r->lower = r->upper + (mip->packed ? mip->image.row_stride : 0);
}

enum {
    HOLDS_OFFSETS,
    HOLDS_QUADS,
    HOLDS_TEXELS
};

/* A vector of cells on its way from memory. Each step waits long for the one before, so callers take many
 * vectors through one step at a time: locate_cells(), load_cells(), and then texels_in(). */
typedef struct cell_read {
    union {
        int32_t offsets[WIDTH], quads[WIDTH];
        dp_quad texels;
    };
    uint8_t holds; /* which of those */
} cell_read;

/* Cells count from the corner of the triangle's box. Nearest cells are flat. */
DP_INLINE void locate_cells(const triangle *tri, wide_int column, wide_int row, cell_read *read) {
    const direct_reader *r = &tri->reader;
    read->holds = HOLDS_OFFSETS;
    if (!r->inside) {
        wide at[2] = {wide_from_int(column), wide_from_int(row)};
        wide_mask within[2];
        UNROLLED for (int a = 0; a < 2; a++) {
            at[a] = less_periods(add(at[a], tri->image_corner[a]), &tri->mip->axes[a]);
            within[a] = wide_and(wide_at_most(wide_of(0), at[a]), wide_less(at[a], wide_of(r->cells[a])));
        }
        if (wide_bits(wide_and(within[0], within[1])) != ALL_LANES) {
            const wide cell[2] = {at[0], at[1]};
            read->holds = tri->mip->of_bytes ? HOLDS_QUADS : HOLDS_TEXELS;
            if (tri->mip->of_bytes)
                fetch_wrapped_bytes(tri->mip, cell, read->quads);
            else
                fetch_wrapped(tri->mip, cell, &read->texels);
            return;
        }
        column = wide_truncate(at[0]);
        row = wide_truncate(at[1]);
    }
    wide_int_store(read->offsets, wide_int_add(column, wide_int_mul(row, r->stride)));
}

DP_INLINE void load_cells(const triangle *tri, cell_read *read) {
    WIDE_READ_BACK(read->offsets);
    if (read->holds == HOLDS_OFFSETS)
        wide_int_store(read->quads, wide_load_quads(tri->reader.upper, tri->reader.lower,
                                                    (const uint32_t *)read->offsets));
}

DP_INLINE dp_quad texels_in(const cell_read *read) {
    if (read->holds == HOLDS_TEXELS)
        return read->texels;
    const wide_int bytes = wide_int_load(read->quads), low = wide_int_of(255);
    return (dp_quad){{wide_from_int(wide_int_and(bytes, low)),
                      wide_from_int(wide_int_and(wide_int_shift_down(bytes, 8), low)),
                      wide_from_int(wide_int_and(wide_int_shift_down(bytes, 16), low)),
                      wide_from_int(wide_int_shift_down(bytes, 24))}};
}

/* A vector of points, and their cells. */
typedef struct point_read {
    wide x, y; /* within the cell */
    cell_read cell;
} point_read;

/* The first step for up to 16 points of a node, as lattice_points() takes them. */
DP_INLINE void locate_lattice(const triangle *tri, const node *n, const float *i, const float *j, int points,
                              point_read reads[CHILDREN / WIDTH]) {
    UNROLLED for (int lane = 0; lane < points; lane += WIDTH) {
        point_read *read = &reads[lane / WIDTH];
        wide at[2];
        lattice_points(tri, n, i + lane, j + lane, at);
        const wide_int column = wide_truncate(at[0]), row = wide_truncate(at[1]);
        read->x = sub(at[0], wide_from_int(column));
        read->y = sub(at[1], wide_from_int(row));
        locate_cells(tri, column, row, &read->cell);
    }
}

DP_INLINE void load_lattices(const triangle *tri, point_read reads[][CHILDREN / WIDTH], size_t count,
                             int points) {
    for (size_t k = 0; k < count; k++)
        UNROLLED for (int lane = 0; lane < points; lane += WIDTH)
            load_cells(tri, &reads[k][lane / WIDTH].cell);
}

/* The texels of one cell, under the linear filter. */
DP_INLINE void fetch_one(const triangle *tri, int32_t column, int32_t row, float at[4]) {
    const dp_sampled_mip *mip = tri->mip;
    if (tri->reader.inside) {
        const size_t offset = (size_t)column + (size_t)row * mip->image.row_stride;
        for (size_t x = 0; x < 2; x++) {
            at[x] = tri->reader.upper[offset + x];
            at[2 + x] = tri->reader.lower[offset + x];
        }
        return;
    }
    for (int corner = 0; corner < 4; corner++) {
        const float texel = dp_mip_texel(mip, dp_wrap(&mip->axes[0], tri->corner[0] + column + corner % 2),
                                         dp_wrap(&mip->axes[1], tri->corner[1] + row + corner / 2));
        at[corner] = fabsf(texel) < DP_HUGE_TEXEL ? texel : NAN;
    }
}

enum {
    MOST_SAMPLED = 16
};

/* Where to sample each sixteenth of a subtriangle, as its own barycentrics. */
typedef struct sample_pattern {
    float i[CHILDREN], j[CHILDREN];
} sample_pattern;

/* Puts a point in some of the sixteenths, at (u, v) of each. If they are `scattered`, each is moved on from
 * there by the R2 sequence, so that they do not all meet the same texel of a repeating pattern. */
DP_INLINE sample_pattern pattern_at(float u, float v, bool scattered, int points) {
    /* The sixteenths, in an order whose first half spreads evenly too. */
    static const float from_i[CHILDREN] = {0, 3, 0, 1, 0, 2, 1, 2, 1, 1, 1, 2, 3, 2, 1, 0},
                       from_j[CHILDREN] = {0, 0, 3, 1, 1, 0, 2, 2, 1, 0, 2, 1, 1, 1, 3, 2},
                       signs[CHILDREN] = {1, 1, 1, 1, 1, 1, 1, -1, -1, 1, -1, -1, -1, 1, -1, 1};
    sample_pattern made;
    for (int lane = 0; lane < points; lane += WIDTH) {
        const wide steps = mul(wide_load(lane_numbers + lane), scattered ? 1.0f : 0);
        const wide far_u = mad(steps, 0.754878f, u), far_v = mad(steps, 0.569840f, v);
        const wide own_u = sub(far_u, wide_whole(far_u)), own_v = sub(far_v, wide_whole(far_v));
        const wide folded = wide_whole(add(own_u, own_v)), sign = wide_load(signs + lane);
        wide_store(made.i + lane, mad(sign, wide_abs(sub(folded, own_u)), wide_load(from_i + lane)));
        wide_store(made.j + lane, mad(sign, wide_abs(sub(folded, own_v)), wide_load(from_j + lane)));
    }
    return made;
}

/* Samples up to MOST_SAMPLED subtriangles at the first `points` of a pattern. Gives how many of each lean
 * opaque. */
DP_INLINE void count_opaque_samples(const triangle *tri, const subtriangle *parts, size_t count,
                                    const sample_pattern *pattern, int points, uint32_t *opaque) {
    point_read reads[MOST_SAMPLED][CHILDREN / WIDTH];
    node nodes[MOST_SAMPLED];
    for (size_t k = 0; k < count; k++) {
        nodes[k] = node_at(tri, parts[k].u, parts[k].v, parts[k].scale / 4, full_layouts);
        locate_lattice(tri, &nodes[k], pattern->i, pattern->j, points, reads[k]);
    }
    load_lattices(tri, reads, count, points);
    for (size_t k = 0; k < count; k++) {
        uint32_t leaning = 0;
        UNROLLED for (int lane = 0; lane < points; lane += WIDTH) {
            const point_read *read = &reads[k][lane / WIDTH];
            const dp_quad q = texels_in(&read->cell);
            const wide top = mad(sub(q.at[1], q.at[0]), read->x, q.at[0]),
                       bottom = mad(sub(q.at[3], q.at[2]), read->x, q.at[2]);
            wide value = mad(sub(bottom, top), read->y, top);
            if (tri->alpha_varies)
                value = mul(value, wide_max(alpha_at(tri, &nodes[k], pattern->i + lane, pattern->j + lane),
                                            wide_of(0)));
            leaning |= wide_bits(wide_at_most(tri->limits[2], value)) << lane;
        }
        opaque[k] = dp_bit_count(leaning & ((1u << points) - 1));
    }
}

#endif
