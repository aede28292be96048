#include "core/verify/claim.h"

#include "base/mesh_arrays.h"
#include "core/verify/search.h"

#define MIXED (-1)

bool dp_is_two_state(const dapple_set *set, const dapple_mesh *mesh, int64_t record) {
    const dapple_material *material = mesh->surface.material;
    return record >= 0 ? set->records[record].format == DAPPLE_FORMAT_2_STATE
                       : material->format == DAPPLE_FORMAT_2_STATE && material->allow_opaque;
}

dp_claim dp_claim_read(const dapple_set *set, const dapple_mesh *mesh, const dapple_surface *surface,
                       uint32_t triangle, int64_t record) {
    dp_claim claim = {.record = record,
                      .approximate = dp_is_two_state(set, mesh, record),
                      .has_vertex_alpha = surface->vertex_alpha.data != NULL};
    uint32_t vertices[3];
    dp_read_corners(mesh, triangle, vertices);
    for (int i = 0; i < 3; i++) {
        if (surface->material->texture)
            dp_read_uv(&surface->uvs, vertices[i], claim.uvs[i]);
        claim.vertex_alpha[i] = dp_read_vertex_alpha(&surface->vertex_alpha, vertices[i]);
    }
    return claim;
}

/* The state of a whole run along the curve, with both unknown states as one, or MIXED. */
static int state_of_run(const uint8_t *states, dapple_record record, uint32_t first, uint32_t count) {
    const int state = DP_MIN((int)dapple_record_state(states, record, first), DAPPLE_UNKNOWN_TRANSPARENT);
    const uint32_t bits = count * record.format, start = first * record.format;
    const unsigned pattern = (unsigned)state * (record.format == DAPPLE_FORMAT_2_STATE ? 0xffu : 0x55u);
    unsigned mask = state == DAPPLE_UNKNOWN_TRANSPARENT ? 0xaau : 0xffu;
    if (bits < 8)
        mask &= ((1u << bits) - 1) << start % 8;
    const uint8_t *bytes = states + record.offset + start / 8;
    for (uint32_t i = 0; i < (bits + 7) / 8; i++)
        if ((bytes[i] ^ pattern) & mask)
            return MIXED;
    return state;
}

/* Follows the specification's subdivision down to the largest parts that have one state. */
static void walk(dp_search *search, const uint8_t *states, dapple_record record,
                 const dp_polygon_point part[3], uint32_t level, uint32_t number) {
    const uint32_t count = 1u << 2 * (record.level - level);
    const int state = state_of_run(states, record, number * count, count);
    if (state == DAPPLE_TRANSPARENT || state == DAPPLE_OPAQUE)
        dp_search_part(search, part, level, (dapple_state)state);
    if (state != MIXED)
        return;
    const dp_polygon_point ab = dp_polygon_point_between(part[0], part[1], 0.5),
                           bc = dp_polygon_point_between(part[1], part[2], 0.5),
                           ca = dp_polygon_point_between(part[2], part[0], 0.5);
    const dp_polygon_point children[4][3] = {
        {part[0], ab, ca}, {ca, bc, ab}, {ab, part[1], bc}, {bc, ca, part[2]}};
    for (uint32_t child = 0; child < 4; child++)
        walk(search, states, record, children[child], level + 1, 4 * number + child);
}

static void search_triangle(dp_search *search, const dapple_set *set, int64_t record) {
    const dp_polygon_point whole[3] = {dp_search_corner(search, 0), dp_search_corner(search, 1),
                                       dp_search_corner(search, 2)};
    if (record >= 0)
        walk(search, set->states, set->records[record], whole, 0, 0);
    else if (~record <= DAPPLE_OPAQUE)
        dp_search_part(search, whole, 0, (dapple_state)~record);
}

static double round_to_half(double value) {
    if (!(fabs(value) < 65520))
        return value * (double)INFINITY;
    int exponent;
    frexp(value, &exponent);
    const double step = ldexp(1, DP_MAX(exponent, -13) - 11);
    return rint(value / step) * step;
}

static void place_corners(dp_search *search, const dp_claim *claim, bool half_uvs) {
    for (int i = 0; i < 3; i++) {
        search->vertex_alpha[i] = claim->vertex_alpha[i];
        const double u = half_uvs ? round_to_half(claim->uvs[i][0]) : claim->uvs[i][0];
        const double v = half_uvs ? round_to_half(claim->uvs[i][1]) : claim->uvs[i][1];
        for (int axis = 0; axis < 2; axis++) {
            const float *row = search->material->uv_transform[axis];
            search->uvs[i][axis] = row[0] * u + row[1] * v + row[2];
        }
    }
}

dp_claim_result dp_check_claim(const dp_claim *claim, const dapple_set *set, const dapple_material *material,
                               const dp_range_pyramid *mips) {
    /* Without a texture these fields mean nothing, and `mips` is one opaque texel. */
    dapple_material test = *material;
    if (!material->texture) {
        test.sampler = (dapple_sampler){0};
        memset(test.uv_transform, 0, sizeof test.uv_transform);
    }
    /* A shader's sum of three equal vertex alphas can round below them, so a tie with a cutoff may fail. */
    const bool tie_fails = claim->has_vertex_alpha && !claim->approximate && test.opaque_from > 0 &&
                           test.transparent_below == test.opaque_from;
    /* A blend of two mips lies between them, so checking each covers trilinear filtering. */
    dp_claim_result result = {0};
    for (uint32_t mip = test.sampler.first_mip; mip <= test.sampler.last_mip; mip++)
        for (int half_uvs = 0; half_uvs <= (int)test.sampler.half_uvs; half_uvs++) {
            dp_search search = {.material = &test,
                                .texels = &mips[mip],
                                .approximate = claim->approximate,
                                .tie_fails = tie_fails};
            place_corners(&search, claim, half_uvs);
            search_triangle(&search, set, claim->record);
            const double share = fmin(fmax(search.wrong_share, search.least_share), 1);
            result.wrong_share = DP_MAX(result.wrong_share, (float)share);
            if (search.found && !result.found) {
                result.found = true;
                result.fault = search.fault;
                result.fault.mip = mip;
            }
        }
    return result;
}
