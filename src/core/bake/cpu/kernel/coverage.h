/* Which of a window's 64 entries a part touches, in three byte compares.
 *
 * All parts of a triangle have edges in the same three directions. For each, a ramp holds how far every
 * entry lies along the inward normal, in sixteenths of an entry, with 64 at the window's middle. A part's
 * edge is then a bar that the ramp has to pass. */
#ifndef DP_COVERAGE_H
#define DP_COVERAGE_H

#include "core/bake/cpu/kernel/triangle.h"

/* A window's entries: their size in texels, and how much earlier than its first texel one begins to count. */
typedef struct entry_size {
    float middle;    /* from the window's first texel */
    float per_texel; /* sixteenths of an entry */
    float touch;     /* the bar of an edge through the window's middle */
    int32_t enclose; /* added to a bar, it passes only entries that lie wholly inside */
} entry_size;

static void make_ramps(triangle *tri) {
#define COLUMN_OFFSET(bit) ((bit) / 8 * 2 - 7)
#define ROW_OFFSET(bit) ((bit) % 8 * 2 - 7)
    static const int16_t columns[64] = {TABLE_64(COLUMN_OFFSET, 0)}, rows[64] = {TABLE_64(ROW_OFFSET, 0)};
    for (int e = 0; e < 3; e++) {
        const float dx = tri->edges[0][e], dy = tri->edges[1][e], length = fabsf(dx) + fabsf(dy);
        /* The second edge runs against the way round. */
        const float turn = length > 1e-20f ? ((tri->area < 0) != (e == 1) ? -1.0f : 1.0f) / length : 0;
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
    tri->edge_offsets[2] = tri->normals[0][2] * tri->edges[0][0] + tri->normals[1][2] * tri->edges[1][0];
    tri->has_ramps = true;
}

/* At level 0 an entry is a cell. Above it, an entry is all that its texels take part in. */
DP_INLINE entry_size entry_size_at(const triangle *tri, uint32_t level) {
    const float size = (float)(1u << level), early = level && !tri->mip->nearest ? 1.0f : 0,
                per_texel = 16 / size;
    const float reach = ((size + early) / 2 + DP_MAX(tri->guard[0], tri->guard[1])) * per_texel;
    /* Ramps and bars are both rounded, which the constants allow for. */
    const float enclose = reach + (size - early) / 2 * per_texel + 4.7f;
    return (entry_size){3.5f * size + (size - early) / 2, per_texel, 64 - reach - 1.7f,
                        (int32_t)DP_MIN(enclose, 127)};
}

/* For floats and for vectors. (x, y) is the window's first texel from the part's anchor, `sign` is -1 for
 * a part that is upside down, and `size` is its scale without that sign. */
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
