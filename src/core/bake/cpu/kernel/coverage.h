/* Which of a window's 64 entries a subtriangle touches: a conservative rasteriser of three byte compares.
 *
 * All subtriangles of a triangle have edges in the same three directions. For each direction, a ramp of 64
 * bytes holds how far every entry lies along the inward normal, in sixteenths of an entry, with 64 at the
 * window's middle. An edge is then just a limit, which the ramp exceeds at the entries on its inner side. */
#ifndef DP_COVERAGE_H
#define DP_COVERAGE_H

#include "core/bake/cpu/kernel/triangle.h"

/* In sixteenths of an entry. A ramp's byte is off by up to 0.5 from rounding and 0.06 from the normal's 11
 * bits, and a limit by up to 1 from truncation. */
#define RAMP_ERROR 1.7f

/* A limit for enclosing undoes that allowance and makes it the other way. It is also truncated once more. */
#define ENCLOSING_ERROR 4.7f

/* The size of a window's entries at some level of the pyramid. */
typedef struct entry_size {
    float middle;    /* from the window's first texel */
    float per_texel; /* sixteenths of an entry */
    float touch;     /* the limit of an edge through the window's middle */
    int32_t enclose; /* added to a limit, it passes only entries that lie wholly inside */
} entry_size;

static void make_ramps(triangle *tri) {
#define COLUMN_OFFSET(bit) ((bit) / 8 * 2 - 7)
#define ROW_OFFSET(bit) ((bit) % 8 * 2 - 7)
    static const int16_t columns[64] = {TABLE_64(COLUMN_OFFSET, 0)}, rows[64] = {TABLE_64(ROW_OFFSET, 0)};
    for (int e = 0; e < 3; e++) {
        const float dx = tri->shape.edges[0][e], dy = tri->shape.edges[1][e], length = fabsf(dx) + fabsf(dy);
        /* Edge 1 runs from corner 0 to corner 2, against the winding of the other two. */
        const float turn = length > 1e-20f ? ((tri->shape.area < 0) != (e == 1) ? -1.0f : 1.0f) / length : 0;
        tri->normals[0][e] = -dy * turn;
        tri->normals[1][e] = dx * turn;
        const int16_t across = (int16_t)(tri->normals[0][e] * 2048),
                      down = (int16_t)(tri->normals[1][e] * 2048);
        int8_t upright[64];
        for (int i = 0; i < 64; i++)
            upright[i] = (int8_t)((uint16_t)(across * columns[i] + down * rows[i] + 64 * 256 + 128) >> 8);
        memcpy(tri->ramps[0][e], upright, sizeof upright);
        for (int i = 0; i < 64; i++)
            tri->ramps[1][e][i] = (int8_t)(128 - upright[i]);
    }
    tri->normals[0][3] = tri->normals[1][3] = tri->edge_offsets[0] = tri->edge_offsets[1] =
        tri->edge_offsets[3] = 0;
    tri->edge_offsets[2] =
        tri->normals[0][2] * tri->shape.edges[0][0] + tri->normals[1][2] * tri->shape.edges[1][0];
    tri->has_ramps = true;
}

/* At level 0 an entry is a cell. Above it, an entry spans all the cells that read its texels, which under the
 * linear filter begin one texel early. */
DP_INLINE entry_size entry_size_at(const triangle *tri, uint32_t level) {
    const float size = (float)(1u << level), early = level && !tri->mip->nearest ? 1.0f : 0,
                per_texel = 16 / size;
    const float reach = ((size + early) / 2 + DP_MAX(tri->shape.guard[0], tri->shape.guard[1])) * per_texel;
    const float enclose = reach + (size - early) / 2 * per_texel + ENCLOSING_ERROR;
    return (entry_size){3.5f * size + (size - early) / 2, per_texel, 64 - reach - RAMP_ERROR,
                        (int32_t)DP_MIN(enclose, 127)};
}

/* For floats and for vectors. (x, y) is the window's first texel from the subtriangle's anchor, `sign` is -1
 * for one that is upside down, and `size` is its scale without that sign. */
#define EDGE_LIMIT(tri, g, e, x, y, sign, size)                                             \
    ((g)->touch - (g)->per_texel * ((sign) * ((tri)->normals[0][e] * ((x) + (g)->middle) +  \
                                              (tri)->normals[1][e] * ((y) + (g)->middle)) - \
                                    (size) * (tri)->edge_offsets[e]))

DP_INLINE uint64_t touched_entries(const triangle *tri, bool upside_down, int32_t first, int32_t second,
                                   int32_t third) {
    return bytes_above(tri->ramps[upside_down][0], (int8_t)first, (int8_t)second, (int8_t)third);
}

DP_INLINE uint64_t enclosed_entries(const triangle *tri, const entry_size *g, bool upside_down, int32_t first,
                                    int32_t second, int32_t third) {
    return touched_entries(tri, upside_down, DP_MIN(first + g->enclose, 127),
                           DP_MIN(second + g->enclose, 127), DP_MIN(third + g->enclose, 127));
}

#endif
