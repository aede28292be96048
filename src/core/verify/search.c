/* A part is cut along cell borders until the range of the texels under a piece shows it all right or all
 * wrong, or the piece lies in one cell. Bilinear alpha has no extreme inside a cell and is quadratic along an
 * edge, so a few points then hold the worst one. Once a fault is known, or in 2-state data, only the area is
 * still wanted, and small pieces are sampled instead. Depth counts halvings of the triangle. */
#include "core/verify/search.h"

#include "core/mesh/sampler.h"

enum {
    AREA_DEPTH = 14,        /* where sampling takes over from cutting across cells */
    CELL_AREA_DEPTH = 8,    /* and from cutting within a cell */
    VERTEX_ALPHA_CUTS = 12, /* within a cell, where a varying vertex alpha can move the worst point inside */
    MOST_STEPS = 1 << 26    /* bounds the time that a triangle over millions of periods can take */
};

/* An edge that rounding put this many texels into the next cell does not count as being there. */
#define CELL_SLACK 1e-9

typedef struct bounds {
    double low, high;
} bounds;

/* The filtered alpha within one cell. */
typedef struct cell {
    double x, y;
    double taps[2][2]; /* by row, then column */
} cell;

static double interpolate(double a, double b, double c, dp_polygon_point point) {
    return a + (b - a) * point.at[DP_AXIS_U] + (c - a) * point.at[DP_AXIS_V];
}

/* Kept within the corners' range: rounding must not take an alpha of 0 below a cutoff of 0. */
static double vertex_alpha_at(const dp_search *search, dp_polygon_point point) {
    const double a = search->vertex_alpha[0], b = search->vertex_alpha[1], c = search->vertex_alpha[2];
    const double alpha = interpolate(a, b, c, point);
    const double low = DP_MIN(a, DP_MIN(b, c)), high = DP_MAX(a, DP_MAX(b, c));
    return alpha < low ? low : alpha > high ? high : alpha;
}

static double alpha_at(const dp_search *search, dp_polygon_point point) {
    const double u = interpolate(search->uvs[0][0], search->uvs[1][0], search->uvs[2][0], point);
    const double v = interpolate(search->uvs[0][1], search->uvs[1][1], search->uvs[2][1], point);
    return dp_sample_alpha(&search->texels->image, &search->material->sampler, u, v) *
           search->material->factor * vertex_alpha_at(search, point);
}

static bool agrees(const dp_search *search, double alpha) {
    const dapple_material *material = search->material;
    if (search->tie_fails && alpha == material->opaque_from)
        return false;
    return search->claimed == DAPPLE_OPAQUE ? material->allow_opaque && alpha >= material->opaque_from
                                            : alpha < material->transparent_below;
}

static bool wants_only_area(const dp_search *search) {
    return search->found || search->approximate || search->steps > MOST_STEPS;
}

/* True if the plain sampler finds the point wrong. The first such point becomes the fault. */
static bool probe(dp_search *search, dp_polygon_point point) {
    const double alpha = alpha_at(search, point);
    if (agrees(search, alpha))
        return false;
    if (!search->found && !search->approximate) {
        search->found = true;
        search->fault = (dapple_fault){
            .u = point.at[DP_AXIS_U], .v = point.at[DP_AXIS_V], .alpha = alpha, .state = search->claimed};
    }
    return true;
}

static double jitter(dp_search *search) {
    search->seed = search->seed * 0xd1342543de82ef95u + 1;
    return (double)(search->seed >> 11) * 0x1p-53;
}

static void sample_area(dp_search *search, const dp_polygon *piece) {
    for (unsigned i = 1; i + 1 < piece->count; i++) {
        unsigned wrong = 0;
        for (int stratum = 0; stratum < 4; stratum++) {
            const int column = stratum % 2, row = stratum / 2;
            const dp_polygon_point far = dp_polygon_point_between(piece->corners[i], piece->corners[i + 1],
                                                                  (column + jitter(search)) / 2);
            wrong += probe(
                search, dp_polygon_point_between(piece->corners[0], far, sqrt((row + jitter(search)) / 2)));
        }
        search->wrong_share += dp_polygon_fan_share(piece, i) * wrong / 4;
    }
}

static bounds vertex_alpha_over(const dp_search *search, const dp_polygon *piece) {
    const double *alpha = search->vertex_alpha;
    if (alpha[0] == alpha[1] && alpha[0] == alpha[2])
        return (bounds){alpha[0], alpha[0]};
    bounds over = {INFINITY, -INFINITY};
    for (unsigned i = 0; i < piece->count; i++) {
        const double here = vertex_alpha_at(search, piece->corners[i]);
        if (!isfinite(here))
            return (bounds){-INFINITY, INFINITY};
        over = (bounds){DP_MIN(over.low, here), DP_MAX(over.high, here)};
    }
    return over;
}

/* True if the range of the texture's alpha shows the piece to be all right or all wrong. */
static bool decide_by_range(dp_search *search, const dp_polygon *piece, bounds texture) {
    const bounds vertex = vertex_alpha_over(search, piece);
    const double factor = search->material->factor;
    const int right = agrees(search, texture.low * factor * vertex.low) +
                      agrees(search, texture.low * factor * vertex.high) +
                      agrees(search, texture.high * factor * vertex.low) +
                      agrees(search, texture.high * factor * vertex.high);
    if (right > 0 || !isfinite(texture.low * texture.high))
        return right == 4;
    if (wants_only_area(search) || probe(search, dp_polygon_middle(piece)))
        search->wrong_share += dp_polygon_share(piece);
    return true;
}

static double cell_alpha(const cell *square, dp_polygon_point point) {
    const double x = DP_MIN(DP_MAX(point.at[DP_AXIS_X] - square->x, 0), 1);
    const double y = DP_MIN(DP_MAX(point.at[DP_AXIS_Y] - square->y, 0), 1);
    return dp_blend(dp_blend(square->taps[0][0], square->taps[0][1], x),
                    dp_blend(square->taps[1][0], square->taps[1][1], x), y);
}

/* Lists the corners, and the turning point of each edge that has one. Returns how many. */
static unsigned list_extremes(const cell *square, const dp_polygon *piece, dp_polygon_point *points) {
    const double twist = square->taps[0][0] - square->taps[0][1] - square->taps[1][0] + square->taps[1][1];
    unsigned count = 0;
    for (unsigned i = 0; i < piece->count; i++) {
        const dp_polygon_point from = piece->corners[i],
                               to = piece->corners[i + 1 < piece->count ? i + 1 : 0];
        const double bend =
            twist * (to.at[DP_AXIS_X] - from.at[DP_AXIS_X]) * (to.at[DP_AXIS_Y] - from.at[DP_AXIS_Y]);
        const double rise = cell_alpha(square, to) - cell_alpha(square, from);
        points[count++] = from;
        if (fabs(rise) < fabs(bend))
            points[count++] = dp_polygon_point_between(from, to, 0.5 - 0.5 * rise / bend);
    }
    return count;
}

/* A candidate lies on the piece's outline, where a lookup could find the neighbour. The fault to report is
 * the farthest from it, towards the middle, that is still wrong. */
static void confirm(dp_search *search, const dp_polygon *piece, dp_polygon_point candidate) {
    const dp_polygon_point middle = dp_polygon_middle(piece);
    for (int halvings = 0; halvings <= 24; halvings++) {
        const double reach = ldexp(1, -halvings);
        if (probe(search, dp_polygon_point_between(candidate, middle, reach))) {
            search->least_share = dp_polygon_share(piece) * reach * reach / 2;
            return;
        }
    }
}

static void search_cell(dp_search *search, const cell *square, const dp_polygon *piece, unsigned depth,
                        unsigned cuts) {
    dp_polygon_point points[2 * DP_COUNT(piece->corners)];
    double alphas[DP_COUNT(points)];
    const unsigned count = list_extremes(square, piece, points);
    bounds texture = {INFINITY, -INFINITY};
    for (unsigned i = 0; i < count; i++) {
        alphas[i] = cell_alpha(square, points[i]);
        texture = (bounds){DP_MIN(texture.low, alphas[i]), DP_MAX(texture.high, alphas[i])};
    }
    if (decide_by_range(search, piece, texture))
        return;
    for (unsigned i = 0; i < count && !wants_only_area(search); i++)
        if (!agrees(search, alphas[i] * search->material->factor * vertex_alpha_at(search, points[i])))
            confirm(search, piece, points[i]);

    const bounds vertex = vertex_alpha_over(search, piece);
    if (!wants_only_area(search) && (vertex.low == vertex.high || cuts >= VERTEX_ALPHA_CUTS))
        return;
    if (wants_only_area(search) && depth >= CELL_AREA_DEPTH) {
        sample_area(search, piece);
        return;
    }
    dp_polygon_point low, high;
    dp_polygon_box(piece, &low, &high);
    const int axis = high.at[DP_AXIS_U] - low.at[DP_AXIS_U] > high.at[DP_AXIS_V] - low.at[DP_AXIS_V]
                         ? DP_AXIS_U
                         : DP_AXIS_V;
    dp_polygon halves[2];
    dp_polygon_cut(piece, axis, (low.at[axis] + high.at[axis]) / 2, halves);
    for (int i = 0; i < 2; i++)
        if (halves[i].count >= 3)
            search_cell(search, square, &halves[i], depth + 1, cuts + 1);
}

static int64_t filter_reach(const dp_search *search) {
    return search->material->sampler.filter == DAPPLE_FILTER_LINEAR;
}

static void enter_cell(dp_search *search, const dp_polygon *piece, int64_t x, int64_t y, unsigned depth) {
    cell square = {.x = (double)x, .y = (double)y};
    bool finite = true;
    for (int row = 0; row < 2; row++)
        for (int column = 0; column < 2; column++) {
            square.taps[row][column] =
                dp_read_tap(&search->texels->image, &search->material->sampler,
                            x + column * filter_reach(search), y + row * filter_reach(search));
            finite = finite && isfinite(square.taps[row][column]);
        }
    if (finite)
        search_cell(search, &square, piece, depth, 0);
    else
        sample_area(search, piece);
}

/* floor() is a call on baseline x86-64, and this runs four times for each piece. */
static int64_t whole_below(double value) {
    const int64_t whole = (int64_t)value;
    return whole - ((double)whole > value);
}

static dp_tap_span cells_between(double low, double high) {
    const int64_t first = whole_below(low + CELL_SLACK), last = -whole_below(CELL_SLACK - high) - 1;
    return (dp_tap_span){first, DP_MAX(first, last)};
}

static bool decide_by_cells(dp_search *search, const dp_polygon *piece, dp_tap_span x, dp_tap_span y) {
    x.last += filter_reach(search);
    y.last += filter_reach(search);
    const dp_texel_range range = dp_range_pyramid_find(search->texels, &search->material->sampler, x, y);
    return decide_by_range(search, piece, (bounds){range.low, range.high});
}

static void search_piece(dp_search *search, const dp_polygon *piece, unsigned depth) {
    dp_polygon_point low, high;
    dp_polygon_box(piece, &low, &high);
    const dp_tap_span x = cells_between(low.at[DP_AXIS_X], high.at[DP_AXIS_X]);
    const dp_tap_span y = cells_between(low.at[DP_AXIS_Y], high.at[DP_AXIS_Y]);
    search->steps++;
    if (decide_by_cells(search, piece, x, y))
        return;
    if (x.first == x.last && y.first == y.last) {
        enter_cell(search, piece, x.first, y.first, depth);
    } else if (wants_only_area(search) && depth >= AREA_DEPTH) {
        sample_area(search, piece);
    } else {
        const bool across = x.last - x.first > y.last - y.first;
        const dp_tap_span cells = across ? x : y;
        const int64_t border = cells.first + (cells.last - cells.first + 1) / 2;
        dp_polygon halves[2];
        dp_polygon_cut(piece, across ? DP_AXIS_X : DP_AXIS_Y, (double)border, halves);
        for (int i = 0; i < 2; i++)
            if (halves[i].count >= 3)
                search_piece(search, &halves[i], depth + 1);
    }
}

/* The cells that a part may touch when it is too far away to be cut. Along an axis that does not repeat,
 * its side of the texture is still known. */
static dp_tap_span distant_cells(const dp_polygon_point part[3], int axis, dapple_wrap wrap) {
    const double a = part[0].at[axis], b = part[1].at[axis], c = part[2].at[axis];
    const double low = fmin(a, fmin(b, c)), high = fmax(a, fmax(b, c)), far = DP_FARTHEST_TEXEL;
    const bool periodic = wrap == DAPPLE_WRAP_REPEAT || wrap == DAPPLE_WRAP_MIRROR;
    if (!isfinite(a + b + c) || (periodic && (low < -far || high > far)))
        return cells_between(-far, far);
    return cells_between(fmin(fmax(low, -far), far), fmin(fmax(high, -far), far));
}

dp_polygon_point dp_search_corner(const dp_search *search, int corner) {
    const double shift = 0.5 * (double)filter_reach(search);
    return (dp_polygon_point){{corner == 1, corner == 2,
                               search->uvs[corner][0] * search->texels->image.width - shift,
                               search->uvs[corner][1] * search->texels->image.height - shift}};
}

void dp_search_part(dp_search *search, const dp_polygon_point part[3], uint32_t level, dapple_state claimed) {
    dp_polygon piece;
    piece.count = 3;
    bool near = true;
    for (int i = 0; i < 3; i++) {
        piece.corners[i] = part[i];
        near = near && fabs(part[i].at[DP_AXIS_X]) < DP_FARTHEST_TEXEL &&
               fabs(part[i].at[DP_AXIS_Y]) < DP_FARTHEST_TEXEL;
    }
    search->claimed = claimed;
    const dapple_sampler *sampler = &search->material->sampler;
    if (near)
        search_piece(search, &piece, 2 * level);
    else if (!decide_by_cells(search, &piece, distant_cells(part, DP_AXIS_X, sampler->wrap_u),
                              distant_cells(part, DP_AXIS_Y, sampler->wrap_v)))
        sample_area(search, &piece);
}
