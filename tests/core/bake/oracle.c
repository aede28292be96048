/* Over an upright box within one cell, bilinear alpha has its extremes at the corners. A part is split
 * until the boxes round its pieces all hold, or the box round one of its points fails. */
#include "core/bake/oracle.h"

#include <float.h>
#include <math.h>

#define FINEST_PIECE (1.0 / 32) /* texels */
#define MOST_CELLS 100          /* larger boxes are split unread */
#define MOST_HALF_REACH 8       /* texels; a wider band takes too long to search */
#define VERTEX_ALPHA_DEPTH 3

typedef struct range {
    double low, high;
} range;

/* One triangle on one mip of one surface. */
typedef struct query {
    const test_surface *surface;
    uint32_t mip;
    double places[3][2]; /* in cells */
    double vertex_alpha[3];
    dapple_state state;
    double reach[2], margin, tolerance, vertex_slack;
    const micro_triangle *vertex_part; /* if set, vertex alpha counts with its whole range over this */
} query;

static range widen(range of, double value) {
    return (range){value < of.low ? value : of.low, value > of.high ? value : of.high};
}

static double clamp(double value, range into) {
    return value < into.low ? into.low : value > into.high ? into.high : value;
}

static const range empty = {INFINITY, -INFINITY};

static long long wrap_tap(long long tap, long long size, dapple_wrap wrap) {
    if (wrap == DAPPLE_WRAP_REPEAT)
        return (tap % size + size) % size;
    if (wrap == DAPPLE_WRAP_MIRROR) {
        tap = wrap_tap(tap, 2 * size, DAPPLE_WRAP_REPEAT);
        return tap < size ? tap : 2 * size - 1 - tap;
    }
    if (wrap == DAPPLE_WRAP_BORDER)
        return tap < size ? tap : -1;
    if (wrap == DAPPLE_WRAP_MIRROR_ONCE && tap < 0)
        tap = -1 - tap;
    return tap < 0 ? 0 : tap < size ? tap : size - 1;
}

/* The tap at its worst for the state. */
static double read_tap(const query *self, long long x, long long y) {
    const dapple_sampler *sampler = &self->surface->material.sampler;
    const dapple_image *image = &self->surface->mips[self->mip];
    x = wrap_tap(x, image->width, sampler->wrap_u);
    y = wrap_tap(y, image->height, sampler->wrap_v);
    const bool border = x < 0 || y < 0;
    const double texel =
        border ? sampler->border_alpha : self->surface->texels[self->mip][y * image->width + x];
    if (texel == 0 || texel == 1 || (border && !self->vertex_part))
        return texel;
    const double worst = texel + (self->state == DAPPLE_OPAQUE ? -self->tolerance : self->tolerance);
    return self->surface->unbounded[self->mip] ? worst : clamp(worst, (range){0, 1});
}

static range cell_range(const query *self, long long x, long long y, const range box[2]) {
    const double first = read_tap(self, x, y);
    if (self->surface->material.sampler.filter == DAPPLE_FILTER_NEAREST)
        return (range){first, first};
    const double taps[4] = {first, read_tap(self, x + 1, y), read_tap(self, x, y + 1),
                            read_tap(self, x + 1, y + 1)};
    range limits = empty, found = empty;
    for (int i = 0; i < 4; i++) {
        const double s = clamp((i % 2 ? box[0].high : box[0].low) - (double)x, (range){0, 1});
        const double t = clamp((i / 2 ? box[1].high : box[1].low) - (double)y, (range){0, 1});
        limits = widen(limits, taps[i]);
        found =
            widen(found, (taps[0] * (1 - s) + taps[1] * s) * (1 - t) + (taps[2] * (1 - s) + taps[3] * s) * t);
    }
    /* The widest band lets a cell's slopes carry on past its border, as a bound by slopes does, and gives a
     * blend the whole tolerance even where some of its taps are exact. */
    const double overshoot =
        self->vertex_part ? (self->reach[0] + self->reach[1]) * (limits.high - limits.low) + self->tolerance
                          : 0;
    const double margin = self->margin + overshoot;
    return (range){clamp(found.low - margin, limits), clamp(found.high + margin, limits)};
}

static range texture_range(const query *self, const range box[2]) {
    if (!self->surface->material.texture)
        return (range){1, 1};
    range found = empty;
    for (long long y = (long long)floor(box[1].low); (double)y <= box[1].high; y++)
        for (long long x = (long long)floor(box[0].low); (double)x <= box[0].high; x++) {
            const range here = cell_range(self, x, y, box);
            found = widen(widen(found, here.low), here.high);
        }
    return found;
}

static range range_over(const micro_triangle *where, double a, double b, double c) {
    range found = empty;
    for (int i = 0; i < 3; i++)
        found = widen(found, clamp(a + (b - a) * where->at[i][0] + (c - a) * where->at[i][1],
                                   widen(widen((range){a, a}, b), c)));
    return found;
}

static void find_box(const query *self, const micro_triangle *where, range box[2]) {
    for (int axis = 0; axis < 2; axis++) {
        box[axis] = range_over(where, self->places[0][axis], self->places[1][axis], self->places[2][axis]);
        box[axis] = (range){box[axis].low - self->reach[axis], box[axis].high + self->reach[axis]};
    }
}

static range alpha_range(const query *self, const micro_triangle *where) {
    range box[2];
    find_box(self, where, box);
    const range texture = texture_range(self, box);
    const range vertex = range_over(self->vertex_part ? self->vertex_part : where, self->vertex_alpha[0],
                                    self->vertex_alpha[1], self->vertex_alpha[2]);
    const double factor = self->surface->material.factor;
    return (range){texture.low * factor * fmax(vertex.low - self->vertex_slack, 0),
                   texture.high * factor * (vertex.high + self->vertex_slack)};
}

static bool is_clear(const query *self, const micro_triangle *where) {
    const range alpha = alpha_range(self, where);
    const dapple_material *material = &self->surface->material;
    return self->state == DAPPLE_OPAQUE ? material->allow_opaque && alpha.low >= material->opaque_from
                                        : alpha.high < material->transparent_below;
}

static micro_triangle point_at(double u, double v) {
    return (micro_triangle){{{u, v}, {u, v}, {u, v}}};
}

static micro_triangle middle_of(const micro_triangle *whole) {
    return point_at((whole->at[0][0] + whole->at[1][0] + whole->at[2][0]) / 3,
                    (whole->at[0][1] + whole->at[1][1] + whole->at[2][1]) / 3);
}

/* Children 0 to 2 keep that corner, and 3 is the middle one. */
static micro_triangle child_of(const micro_triangle *whole, int child) {
    micro_triangle made;
    for (int i = 0; i < 3; i++)
        for (int axis = 0; axis < 2; axis++)
            made.at[i][axis] = (whole->at[i][axis] + whole->at[child < 3 ? child : (i + 1) % 3][axis]) / 2;
    return made;
}

static oracle_result check_piece(const query *self, const micro_triangle *where, int depth) {
    range box[2];
    find_box(self, where, box);
    const double width = box[0].high - box[0].low - 2 * self->reach[0];
    const double height = box[1].high - box[1].low - 2 * self->reach[1];
    if ((width + 1) * (height + 1) <= MOST_CELLS && is_clear(self, where))
        return STATE_HOLDS;
    const micro_triangle middle = middle_of(where);
    for (int i = 0; i < 4; i++) {
        const micro_triangle point = i < 3 ? point_at(where->at[i][0], where->at[i][1]) : middle;
        if (!is_clear(self, &point))
            return STATE_FAILS;
    }
    if (fmax(width, height) < FINEST_PIECE && (!self->surface->vertex_alpha || depth >= VERTEX_ALPHA_DEPTH))
        return STATE_UNDECIDED;
    oracle_result worst = STATE_HOLDS;
    for (int i = 0; i < 4 && worst != STATE_FAILS; i++) {
        const micro_triangle child = child_of(where, i);
        const oracle_result found = check_piece(self, &child, depth + 1);
        worst = found > worst ? found : worst;
    }
    return worst;
}

/* `magnitudes` gets, in texels, the largest sum of the terms behind a coordinate. */
static query begin_query(const test_mesh *input, uint32_t surface, uint32_t mip, uint32_t triangle,
                         double magnitudes[2]) {
    query self = {.surface = &input->surfaces[surface], .mip = mip};
    const dapple_material *material = &self.surface->material;
    const double sizes[2] = {self.surface->mips[mip].width, self.surface->mips[mip].height};
    for (int i = 0; i < 3; i++) {
        const uint32_t vertex = input->corners[triangle][i];
        const double u = self.surface->uvs[vertex][0], v = self.surface->uvs[vertex][1];
        self.vertex_alpha[i] = self.surface->vertex_alpha ? self.surface->vertex_alpha[vertex] : 1;
        for (int axis = 0; axis < 2 && material->texture; axis++) {
            const float *row = material->uv_transform[axis];
            self.places[i][axis] = (row[0] * u + row[1] * v + row[2]) * sizes[axis] -
                                   (material->sampler.filter == DAPPLE_FILTER_LINEAR ? 0.5 : 0);
            magnitudes[axis] =
                fmax(magnitudes[axis], (fabs(row[0] * u) + fabs(row[1] * v) + fabsf(row[2])) * sizes[axis]);
        }
    }
    return self;
}

static void set_guard(query *self, guard_band guard, const double magnitudes[2],
                      const micro_triangle *where) {
    const dapple_material *material = &self->surface->material;
    const double fraction =
        ldexp(1, material->sampler.fraction_bits ? -(int)material->sampler.fraction_bits : -8);
    const double half_error = material->sampler.half_uvs ? 0x1p-10 : 0;
    self->tolerance =
        guard == NO_GUARD ? 0 : self->surface->texture.tolerance * (guard == MOST_GUARD ? 1.01 : 0.99);
    self->margin = guard == NO_GUARD ? 0 : (guard == MOST_GUARD ? 2 : 1.24) / 255;
    for (int axis = 0; axis < 2 && guard != NO_GUARD; axis++)
        self->reach[axis] = guard == MOST_GUARD
                                ? 2 * fraction + 0x1p-7 + (0x1p-19 + half_error) * magnitudes[axis]
                                : 0.99 * fraction + 0x1p-23 * magnitudes[axis] +
                                      fmin(0.99 * half_error * magnitudes[axis], MOST_HALF_REACH);
    /* A mask's shader rounds the three products and two sums that interpolate vertex alpha. */
    const bool rounds = self->surface->vertex_alpha &&
                        !(material->transparent_below == FLT_MIN && material->opaque_from == 1);
    if (guard == LEAST_GUARD && rounds)
        self->vertex_slack =
            0x1p-22 * fmax(fmax(self->vertex_alpha[0], self->vertex_alpha[1]), self->vertex_alpha[2]);
    if (guard == MOST_GUARD) {
        self->vertex_part = where;
        const bool all_ones = self->vertex_alpha[0] * self->vertex_alpha[1] * self->vertex_alpha[2] == 1;
        self->vertex_slack = all_ones && material->factor == 1 && !rounds ? 0 : 1e-4;
        /* A bake need not subdivide below a quarter of the band. With half UVs it may also round out to such
         * steps. */
        const double unresolved =
            (self->reach[0] + self->reach[1]) * (material->sampler.half_uvs ? 0.6 : 0.25);
        self->reach[0] += unresolved;
        self->reach[1] += unresolved;
    }
}

oracle_result oracle_check(const test_mesh *input, uint32_t triangle, const micro_triangle *where,
                           dapple_state state, guard_band guard) {
    oracle_result worst = STATE_HOLDS;
    for (uint32_t surface = 0; surface <= input->mesh.variant_count; surface++) {
        const dapple_sampler *sampler = &input->surfaces[surface].material.sampler;
        for (uint32_t mip = sampler->first_mip; mip <= sampler->last_mip && worst != STATE_FAILS; mip++) {
            double magnitudes[2] = {0, 0};
            query self = begin_query(input, surface, mip, triangle, magnitudes);
            self.state = state;
            set_guard(&self, guard, magnitudes, where);
            const oracle_result found = check_piece(&self, where, 0);
            worst = found > worst ? found : worst;
        }
    }
    return worst;
}

double oracle_alpha(const test_mesh *input, uint32_t surface, uint32_t mip, uint32_t triangle, double u,
                    double v) {
    double magnitudes[2] = {0, 0};
    const query self = begin_query(input, surface, mip, triangle, magnitudes);
    const micro_triangle point = point_at(u, v);
    return alpha_range(&self, &point).low;
}

micro_triangle oracle_part(uint32_t level, uint32_t number) {
    micro_triangle found = {{{0, 0}, {1, 0}, {0, 1}}};
    for (uint32_t i = 0; i < level; i++)
        found = child_of(&found, (int)(number >> 2 * i & 3));
    return found;
}

dapple_state oracle_state_in(const dapple_set *set, uint32_t mesh, uint32_t triangle,
                             const micro_triangle *where) {
    const micro_triangle middle = middle_of(where);
    return dapple_lookup(set, mesh, triangle, (float)middle.at[0][0], (float)middle.at[0][1]);
}

int oracle_level_in(const dapple_set *set, uint32_t mesh, uint32_t triangle) {
    const int64_t record = dapple_triangle_record(&set->meshes[mesh], triangle);
    return record < 0 ? -1 : set->records[record].level;
}

static void fail_at(const test_mesh *input, uint32_t triangle, uint32_t level, const micro_triangle *where,
                    int state, const char *fault) {
    const micro_triangle middle = middle_of(where);
    fail_msg("%s: triangle %u at level %u has state %d round (%.6f, %.6f), where alpha is %.5f: %s",
             input->name, (unsigned)triangle, (unsigned)level, state, middle.at[0][0], middle.at[0][1],
             oracle_alpha(input, 0, input->surfaces[0].material.sampler.first_mip, triangle, middle.at[0][0],
                          middle.at[0][1]),
             fault);
}

void assert_exact(const test_mesh *input, const dapple_set *set, uint32_t mesh) {
    for (uint32_t t = 0; t < input->mesh.triangle_count; t++) {
        const int stored = oracle_level_in(set, mesh, t);
        const uint32_t level = stored < 0 ? 0 : (uint32_t)stored;
        for (uint32_t i = 0; i < 1u << 2 * level; i++) {
            const micro_triangle where = oracle_part(level, i);
            const dapple_state state = oracle_state_in(set, mesh, t, &where);
            if (state <= DAPPLE_OPAQUE && oracle_check(input, t, &where, state, LEAST_GUARD) == STATE_FAILS)
                fail_at(input, t, level, &where, (int)state,
                        oracle_check(input, t, &where, state, NO_GUARD) == STATE_FAILS
                            ? "it is wrong"
                            : "it is wrong within the guard band");
        }
    }
}

void assert_tight(const test_mesh *input, const dapple_set *set, uint32_t mesh) {
    const dapple_material *material = &input->surfaces[0].material;
    for (uint32_t t = 0; t < input->mesh.triangle_count; t++) {
        const int stored = oracle_level_in(set, mesh, t);
        const uint32_t level = input->mesh.levels                           ? input->mesh.levels[t]
                               : material->level_rule == DAPPLE_LEVEL_FIXED ? material->level
                               : stored < 0                                 ? 0
                                                                            : (uint32_t)stored;
        for (uint32_t i = 0; i < 1u << 2 * level; i++) {
            const micro_triangle where = oracle_part(level, i);
            const dapple_state state = oracle_state_in(set, mesh, t, &where);
            if (state > DAPPLE_OPAQUE &&
                (oracle_check(input, t, &where, DAPPLE_OPAQUE, MOST_GUARD) == STATE_HOLDS ||
                 oracle_check(input, t, &where, DAPPLE_TRANSPARENT, MOST_GUARD) == STATE_HOLDS))
                fail_at(input, t, level, &where, (int)state, "it could be known");
        }
    }
}
