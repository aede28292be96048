/* Reads and filters texels, a vector of points at a time. Whole numbers are held in floats. */
#ifndef DP_SAMPLE_H
#define DP_SAMPLE_H

#include "core/bake/cpu/kernel/triangle.h"

DP_INLINE wide wide_modulo(wide at, const dp_axis *axis) {
    const wide period = wide_of((float)axis->period),
               rest = sub(at, mul(wide_whole(mul(at, axis->per_period)), period));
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

/* Any image, and cells anywhere. */
DP_NOINLINE void fetch_wrapped(const dp_sampled_mip *mip, const wide at[2], dp_quad *q) {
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

/* Packed bytes under the linear filter, and cells within the image: two loads a lane. */
DP_INLINE dp_quad fetch_packed(const direct_reader *r, const uint8_t *texels, wide_int first, wide column,
                               wide row) {
    const wide_int offsets =
        wide_int_add(wide_int_add(wide_truncate(column), first), wide_int_mul(wide_truncate(row), r->stride));
    const wide_int bytes = wide_load_quads(texels, texels + r->row_bytes, offsets);
    return (dp_quad){{wide_from_int(wide_int_and(bytes, r->low_byte)),
                      wide_from_int(wide_int_and(wide_int_shift_down(bytes, 8), r->low_byte)),
                      wide_from_int(wide_int_and(wide_int_shift_down(bytes, 16), r->low_byte)),
                      wide_from_int(wide_int_shift_down(bytes, 24))}};
}

/* Lets fetch() skip the wrapping, if it can, until this is called again. Only these cells may then be read.
 */
DP_INLINE void limit_reads(triangle *tri, const dp_box *cells) {
    const dp_sampled_mip *mip = tri->mip;
    uint32_t shifts[2];
    bool inside = mip->packed;
    for (int a = 0; a < 2; a++) {
        const dp_axis *axis = &mip->axes[a];
        const int32_t first = (int32_t)tri->image_corner[a] + cells->first[a],
                      start = axis->period ? dp_modulo(first, axis->period) : first;
        inside &= start >= 0 && start + cells->last[a] - cells->first[a] + 1 < axis->texels;
        shifts[a] = (uint32_t)(start - cells->first[a]);
    }
    tri->reader.texels = inside ? mip->image.pixels : NULL;
    tri->reader.first = shifts[0] + shifts[1] * (uint32_t)mip->image.row_stride;
}

/* Vectors pass in memory here, as compilers for Windows differ on any other way. */
DP_NOINLINE void fetch_anywhere(const triangle *tri, const wide cell[2], dp_quad *q) {
    const dp_sampled_mip *mip = tri->mip;
    wide at[2];
    uint32_t within = ALL_LANES;
    UNROLLED for (int a = 0; a < 2; a++) {
        at[a] = add(cell[a], tri->image_corner[a]);
        at[a] = mip->axes[a].period ? wide_modulo(at[a], &mip->axes[a]) : at[a];
        within &= wide_bits(wide_and(wide_at_most(wide_of(0), at[a]),
                                     wide_less(at[a], wide_of((float)(mip->axes[a].texels - 1)))));
    }
    if (mip->packed && within == ALL_LANES)
        *q = fetch_packed(&tri->reader, mip->image.pixels, wide_int_of(0), at[0], at[1]);
    else
        fetch_wrapped(mip, (const wide[]){at[0], at[1]}, q);
}

/* The texels of cells, which count from the corner of the triangle's box. Nearest cells are flat. */
DP_INLINE dp_quad fetch(const triangle *tri, wide column, wide row) {
    if (tri->reader.texels)
        return fetch_packed(&tri->reader, tri->reader.texels, wide_int_of((int32_t)tri->reader.first), column,
                            row);
    dp_quad q;
    fetch_anywhere(tri, (const wide[]){column, row}, &q);
    return q;
}

/* The same for one cell, under the linear filter. */
DP_INLINE void fetch_one(const triangle *tri, int32_t column, int32_t row, float at[4]) {
    const dp_sampled_mip *mip = tri->mip;
    if (tri->reader.texels) {
        const uint8_t *upper =
            tri->reader.texels + (uint32_t)(tri->reader.first + (uint32_t)column +
                                            (uint32_t)row * (uint32_t)tri->reader.row_bytes);
        for (size_t corner = 0; corner < 4; corner++)
            at[corner] = upper[(corner & 1) + (corner >> 1) * tri->reader.row_bytes];
        return;
    }
    for (int corner = 0; corner < 4; corner++) {
        const float texel = dp_mip_texel(mip, dp_wrap(&mip->axes[0], tri->corner[0] + column + corner % 2),
                                         dp_wrap(&mip->axes[1], tri->corner[1] + row + corner / 2));
        at[corner] = fabsf(texel) < DP_HUGE_TEXEL ? texel : NAN;
    }
}

/* Samples one point in each sixteenth of a child, at (u, v) of it. Returns how many lean opaque. */
static uint32_t count_opaque_samples(const triangle *tri, subtriangle child, float u, float v) {
    const node n = node_at(tri, child.u, child.v, child.scale / 4, full_layouts);
    uint32_t leaning = 0;
    UNROLLED for (int lane = 0; lane < CHILDREN; lane += WIDTH) {
        float i[WIDTH], j[WIDTH];
        wide at[2];
        wide_store(i, mad(wide_load(child_signs + lane), u, wide_load(full_layouts->child_i + lane)));
        wide_store(j, mad(wide_load(child_signs + lane), v, wide_load(full_layouts->child_j + lane)));
        lattice_points(tri, &n, i, j, at);
        const wide column = wide_whole(at[0]), row = wide_whole(at[1]), x = sub(at[0], column);
        const dp_quad q = fetch(tri, column, row);
        const wide top = mad(sub(q.at[1], q.at[0]), x, q.at[0]),
                   bottom = mad(sub(q.at[3], q.at[2]), x, q.at[2]);
        wide value = mad(sub(bottom, top), sub(at[1], row), top);
        if (tri->alpha_varies)
            value = mul(value, wide_max(alpha_at(tri, &n, i, j), wide_of(0)));
        leaning |= wide_bits(wide_at_most(tri->limits[2], value)) << lane;
    }
    return dp_bit_count(leaning);
}

#endif
