/* Which of a window's 64 entries a part touches, in three byte compares.
 *
 * All parts of a triangle have edges in the same three directions. For each, a ramp holds how far every
 * entry lies along the inward normal, in sixteenths of an entry, with 64 at the window's middle. A part's
 * edge is then a bar that the ramp has to pass. */
#ifndef DP_COVER_H
#define DP_COVER_H

#include "core/bake/cpu/kernel/walk.h"

/* A window's entries: their size in texels, and how much earlier than its first texel one begins to count. */
typedef struct grain {
    float middle;    /* from the window's first texel */
    float per_texel; /* sixteenths of an entry */
    float touch;     /* the bar of an edge through the window's middle */
    int32_t enclose; /* added to a bar, it passes only entries that lie wholly inside */
} grain;

static void make_ramps(walk *w) {
#define COLUMN_OFFSET(bit) ((bit) / 8 * 2 - 7)
#define ROW_OFFSET(bit) ((bit) % 8 * 2 - 7)
    static const int16_t columns[64] = {TABLE_64(COLUMN_OFFSET, 0)}, rows[64] = {TABLE_64(ROW_OFFSET, 0)};
    for (int e = 0; e < 3; e++) {
        const float dx = w->edges[0][e], dy = w->edges[1][e], length = fabsf(dx) + fabsf(dy);
        /* The second edge runs against the way round. */
        const float turn = length > 1e-20f ? ((w->area < 0) != (e == 1) ? -1.0f : 1.0f) / length : 0;
        w->normals[0][e] = -dy * turn;
        w->normals[1][e] = dx * turn;
        const int16_t across = (int16_t)(w->normals[0][e] * 2048), down = (int16_t)(w->normals[1][e] * 2048);
        int8_t upright[64];
        for (int i = 0; i < 64; i++)
            upright[i] = (int8_t)((uint16_t)(across * columns[i] + down * rows[i] + 64 * 256 + 128) >> 8);
        memcpy(w->ramps[0][e], upright, sizeof upright);
        for (int i = 0; i < 64; i++)
            w->ramps[1][e][i] = (int8_t)(128 - upright[i]);
    }
    w->normals[0][3] = w->normals[1][3] = w->leads[0] = w->leads[1] = w->leads[3] = 0;
    w->leads[2] = w->normals[0][2] * w->edges[0][0] + w->normals[1][2] * w->edges[1][0];
    w->has_ramps = true;
}

/* At level 0 an entry is a cell. Above it, an entry is all that its texels take part in. */
DP_INLINE grain grain_at(const walk *w, uint32_t level) {
    const float size = (float)(1u << level), early = level && !w->layer->nearest ? 1.0f : 0,
                per_texel = 16 / size;
    const float reach = ((size + early) / 2 + DP_MAX(w->guard[0], w->guard[1])) * per_texel;
    /* Ramps and bars are both rounded, which the constants allow for. */
    const float enclose = reach + (size - early) / 2 * per_texel + 4.7f;
    return (grain){3.5f * size + (size - early) / 2, per_texel, 64 - reach - 1.7f,
                   (int32_t)DP_MIN(enclose, 127)};
}

/* For floats and for vectors. (x, y) is the window's first texel from the part's anchor, `sign` is -1 for
 * a part that is upside down, and `size` is its scale without that sign. */
#define BAR(w, g, e, x, y, sign, size)                                                    \
    ((g)->touch - (g)->per_texel * ((sign) * ((w)->normals[0][e] * ((x) + (g)->middle) +  \
                                              (w)->normals[1][e] * ((y) + (g)->middle)) - \
                                    (size) * (w)->leads[e]))

DP_INLINE uint64_t touched_entries(const walk *w, bool upside_down, int32_t first, int32_t second,
                                   int32_t third) {
    return bytes_above(w->ramps[upside_down][0], (int8_t)first, (int8_t)second, (int8_t)third);
}

DP_INLINE uint64_t enclosed_entries(const walk *w, const grain *g, bool upside_down, int32_t first,
                                    int32_t second, int32_t third) {
    return touched_entries(w, upside_down, DP_MIN(first + g->enclose, 127), DP_MIN(second + g->enclose, 127),
                           DP_MIN(third + g->enclose, 127));
}

#endif
