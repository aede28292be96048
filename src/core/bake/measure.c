#include "core/bake/measure.h"

#include "base/bits.h"
#include "base/error.h"
#include "core/bake/levels.h"
#include "shared/footprint.h"

enum {
    GROUPS_PER_TASK = 1 << 13,
    /* Areas are summed as whole numbers, so that the order does not matter. */
    TEXEL_PARTS = 16,
    MOST_TEXELS = 1 << 30
};

typedef struct measuring {
    dapple_baker *baker;
    dp_mutex mutex; /* for the mips' uses, has_broken_groups and what follows */
    uint64_t covered;
} measuring;

/* What some of a surface's triangles span, before the transform. */
typedef struct extent {
    float low[2], high[2];
    bool plain, with_alpha;
    dp_interval alphas;
    uint64_t covered;
} extent;

/* Marks the triangles that have a corner which is not finite as the renderer holds it, or a negative alpha.
 */
static bool find_broken(const dp_corner_batch *batch, const dapple_sampler *sampler,
                        int32_t broken[DP_BATCH]) {
    const float infinite = sampler->half_uvs ? 65520 : INFINITY; /* a half rounds to infinity from there */
    int32_t any = 0;
    for (int i = 0; i < DP_BATCH; i++) {
        int32_t finite = 1;
        for (int c = 0; c < 3; c++)
            finite &=
                (int32_t)(fabsf(batch->uvs[c][0][i]) < infinite) & (fabsf(batch->uvs[c][1][i]) < infinite);
        broken[i] = !finite;
    }
    for (int c = 0; batch->has_alphas && c < 3; c++)
        for (int i = 0; i < DP_BATCH; i++)
            broken[i] |= !(batch->alphas[c][i] >= 0 && batch->alphas[c][i] <= FLT_MAX);
    for (int i = 0; i < DP_BATCH; i++)
        any |= broken[i];
    return any;
}

/* The bounds of each place in a batch, over many batches. */
typedef struct lane_bounds {
    float low[2][DP_BATCH], high[2][DP_BATCH];
} lane_bounds;

static void include_uvs(lane_bounds *restrict bounds, const dp_corner_batch *batch, const int32_t *broken) {
    for (int a = 0; a < 2; a++)
        for (int i = 0; i < DP_BATCH; i++) {
            const float first = batch->uvs[0][a][i], second = batch->uvs[1][a][i],
                        third = batch->uvs[2][a][i];
            const float less = DP_MIN(first, second), more = DP_MAX(first, second),
                        nan_if_broken = broken[i] ? NAN : 0;
            const float low = DP_MIN(less, third) + nan_if_broken, high = DP_MAX(more, third) + nan_if_broken;
            bounds->low[a][i] = DP_MIN(low, bounds->low[a][i]);
            bounds->high[a][i] = DP_MAX(high, bounds->high[a][i]);
        }
}

static void include_alphas(extent *s, const dp_corner_batch *batch, const int32_t *broken) {
    for (uint32_t i = 0; i < DP_BATCH && (batch->has_alphas || !s->plain); i++) {
        const dp_corners corners = dp_batch_corners(batch, i);
        const bool with_alpha = !broken[i] && dp_has_vertex_alpha(&corners);
        s->with_alpha |= with_alpha;
        s->plain |= !broken[i] && !with_alpha;
        for (int c = 0; with_alpha && c < 3; c++)
            s->alphas = (dp_interval){DP_MIN(corners.alphas[c], s->alphas.least),
                                      DP_MAX(corners.alphas[c], s->alphas.most)};
    }
}

static double texels_along(const dp_mip_use *use, int axis) {
    const dapple_image *image = &use->key.texture->mips[use->key.mip];
    return axis ? image->height : image->width;
}

static void widen_use(dp_mip_use *use, const dp_uv_mapping *mapping, const extent *s) {
    for (int a = 0; a < 2; a++) {
        const float *row = mapping->transform[a];
        const double texels = texels_along(use, a);
        double low = row[2], high = row[2], magnitude = fabsf(row[2]);
        for (int from = 0; from < 2; from++) {
            const double one_end = (double)row[from] * s->low[from],
                         other_end = (double)row[from] * s->high[from];
            low += DP_MIN(one_end, other_end);
            high += DP_MAX(one_end, other_end);
            magnitude += DP_MAX(fabs(one_end), fabs(other_end));
        }
        const double guard = dp_guard(mapping, texels, magnitude, (high - low) * texels) + 1;
        dp_box box;
        dp_box_around(&box, a, low * texels - guard, high * texels + guard, false);
        use->touched.first[a] = DP_MIN(box.first[a], use->touched.first[a]);
        use->touched.last[a] = DP_MAX(box.last[a], use->touched.last[a]);
    }
    use->plain |= s->plain;
    use->with_alpha |= s->with_alpha;
    use->alphas =
        (dp_interval){DP_MIN(s->alphas.least, use->alphas.least), DP_MAX(s->alphas.most, use->alphas.most)};
}

/* Turns differences of UVs into a view's texels. */
typedef struct texel_scale {
    float rows[2][2];
} texel_scale;

static texel_scale texel_scale_of(const dapple_baker *baker, const dp_mip_view *view) {
    const dp_mip_use *use = &baker->classes.uses[view->use];
    texel_scale made;
    for (int i = 0; i < 4; i++)
        made.rows[i / 2][i % 2] = view->mapping.transform[i / 2][i % 2] * (float)texels_along(use, i / 2);
    return made;
}

/* Half UVs widen the guard band with their magnitude, and no detail can be known that is not two bands
 * across. Where that is over a texel, it takes the texel's place. */
static void count_in_guard_bands(texel_scale r, float uv_error, const dp_corner_batch *batch,
                                 float *restrict squares) {
    for (int i = 0; i < DP_BATCH; i++) {
        float most[2] = {0, 0};
        for (int k = 0; k < 6; k++)
            most[k % 2] = DP_MAX(fabsf(batch->uvs[k / 2][k % 2][i]), most[k % 2]);
        const float along_u = fabsf(r.rows[0][0]) * most[0] + fabsf(r.rows[0][1]) * most[1],
                    along_v = fabsf(r.rows[1][0]) * most[0] + fabsf(r.rows[1][1]) * most[1];
        const float detail = 2 * uv_error * DP_MIN(along_u, along_v);
        squares[i] /= detail > 1 ? detail * detail : 1;
    }
}

/* The squares of the triangles' sizes in texels. A size goes by area, or by length if the triangle is thin.
 */
static void find_sizes(texel_scale r, float uv_error, const dp_corner_batch *batch, float *restrict squares,
                       float *restrict areas) {
    for (int i = 0; i < DP_BATCH; i++) {
        float edges[3][2];
        for (int e = 0; e < 3; e++) {
            const float u = batch->uvs[(e + 1) % 3][0][i] - batch->uvs[e][0][i];
            const float v = batch->uvs[(e + 1) % 3][1][i] - batch->uvs[e][1][i];
            edges[e][0] = r.rows[0][0] * u + r.rows[0][1] * v;
            edges[e][1] = r.rows[1][0] * u + r.rows[1][1] * v;
        }
        areas[i] = fabsf(edges[0][0] * edges[1][1] - edges[0][1] * edges[1][0]) / 2;
        squares[i] =
            dp_footprint(edges[0][0], edges[0][1], edges[1][0], edges[1][1], edges[2][0], edges[2][1]);
    }
    if (uv_error > 0)
        count_in_guard_bands(r, uv_error, batch, squares);
    for (int c = 1; batch->has_alphas && c < 3; c++)
        for (int i = 0; i < DP_BATCH; i++) {
            const float fade = dp_fade_footprint(batch->alphas[c][i] - batch->alphas[0][i]);
            squares[i] = DP_MAX(fade, squares[i]);
        }
}

DP_INLINE int32_t level_for(float squared) {
    const int32_t bits = (int32_t)dp_bits_of(squared);
    return DP_FOOTPRINT_LEVEL(bits);
}

/* While surfaces are measured, a group's texel_level holds the highest so far, raised by this. */
enum {
    LEVEL_BIAS = 64
};

/* The micro-triangles of a sliver lie side by side, so each level searches every texel under it twice as
 * often. Along an axis their boxes answer quickly. A long sliver at another angle would take seconds, and
 * stops here. */
#define SLIVER_LEVEL 9
#define LONG_SLIVER 16384.0f /* texels */

static bool is_long_diagonal_sliver(texel_scale r, const dp_corners *corners, float area) {
    float spans[2];
    for (int a = 0; a < 2; a++) {
        float at[3];
        for (int c = 0; c < 3; c++)
            at[c] = r.rows[a][0] * corners->uvs[c][0] + r.rows[a][1] * corners->uvs[c][1];
        spans[a] = fmaxf(fmaxf(at[0], at[1]), at[2]) - fminf(fminf(at[0], at[1]), at[2]);
    }
    const float length = DP_MAX(spans[0], spans[1]);
    return length > LONG_SLIVER && length <= 64 * DP_MIN(spans[0], spans[1]) &&
           128 * 2 * area < length * length;
}

/* Returns the area that counts towards the limit on size, in parts of a texel. */
static uint64_t note_sizes(const dapple_baker *baker, uint32_t m, const dp_mip_view *view,
                           const dp_corner_batch *batch, dp_group *groups, uint32_t count) {
    const dapple_material *material = baker->meshes[m].surface.material;
    const texel_scale r = texel_scale_of(baker, view);
    const bool by_footprint = material->level_rule == DAPPLE_LEVEL_BY_FOOTPRINT;
    const float per_texel = by_footprint ? 1 / (material->texels_per_edge * material->texels_per_edge) : 1;
    const bool in_bands = !by_footprint && dp_has_half_uvs(&view->mapping) &&
                          baker->classes.of_mesh[m].format == DAPPLE_FORMAT_4_STATE;
    float squares[DP_BATCH], areas[DP_BATCH];
    uint64_t covered = 0;
    find_sizes(r, in_bands ? view->mapping.uv_error : 0, batch, squares, areas);
    for (uint32_t i = 0; i < count; i++) {
        const int32_t level = level_for(squares[i] * per_texel) + LEVEL_BIAS;
        groups[i].texel_level = (uint8_t)DP_MAX(level, groups[i].texel_level);
        if (!by_footprint && squares[i] > LONG_SLIVER * LONG_SLIVER / 16) {
            const dp_corners corners = dp_batch_corners(batch, i);
            if (is_long_diagonal_sliver(r, &corners, areas[i]))
                groups[i].max_level = DP_MIN(groups[i].max_level, SLIVER_LEVEL);
        }
        covered += areas[i] < (float)MOST_TEXELS ? (uint64_t)(areas[i] * TEXEL_PARTS)
                                                 : (uint64_t)MOST_TEXELS * TEXEL_PARTS;
    }
    return by_footprint || view->surface ? 0 : covered;
}

static void note_extent(measuring *in, uint32_t m, const dp_mip_view *view, extent *s,
                        const lane_bounds *bounds, bool broken) {
    const dp_material_class *kind = &in->baker->classes.of_mesh[m];
    for (int a = 0; a < 2; a++)
        for (int i = 0; i < DP_BATCH; i++) {
            s->low[a] = DP_MIN(bounds->low[a][i], s->low[a]);
            s->high[a] = DP_MAX(bounds->high[a][i], s->high[a]);
        }
    dp_mutex_lock(&in->mutex);
    in->baker->has_broken_groups |= broken;
    in->covered += s->covered;
    for (const dp_mip_view *each = view;
         each < kind->views + kind->view_count && each->surface == view->surface; each++)
        if (s->plain || s->with_alpha)
            widen_use(&in->baker->classes.uses[each->use], &each->mapping, s);
    dp_mutex_unlock(&in->mutex);
}

static void measure_surface(measuring *in, uint32_t m, const dp_mip_view *view, uint32_t first,
                            uint32_t end) {
    const dapple_mesh *mesh = &in->baker->meshes[m];
    extent s = {{INFINITY, INFINITY}, {-INFINITY, -INFINITY}, false, false, {INFINITY, 0}, 0};
    lane_bounds bounds;
    for (int i = 0; i < 2 * DP_BATCH; i++)
        bounds.high[i / DP_BATCH][i % DP_BATCH] = -(bounds.low[i / DP_BATCH][i % DP_BATCH] = INFINITY);
    bool any_broken = false;
    for (; first < end; first += DP_BATCH) {
        dp_group *groups = in->baker->groups + first;
        const uint32_t count = DP_MIN(end - first, DP_BATCH);
        uint32_t triangles[DP_BATCH];
        for (uint32_t i = 0; i < count; i++)
            triangles[i] = groups[i].triangle;
        dp_corner_batch batch;
        dp_read_batch(mesh, view->surface, &view->mapping, triangles, count, &batch);
        int32_t broken[DP_BATCH];
        if (find_broken(&batch, &dp_mesh_surface(mesh, view->surface)->material->sampler, broken)) {
            any_broken = true;
            for (uint32_t i = 0; i < count; i++)
                groups[i].classified = broken[i] ? 0 : groups[i].classified;
        }
        include_uvs(&bounds, &batch, broken);
        include_alphas(&s, &batch, broken);
        if (!mesh->levels && mesh->surface.material->level_rule != DAPPLE_LEVEL_FIXED)
            s.covered += note_sizes(in->baker, m, view, &batch, groups, count);
    }
    note_extent(in, m, view, &s, &bounds, any_broken);
}

/* Where even the finest micro-triangles would be over 8 texels across, two states only show a coarse average
 * of the texture, and sampling for it at a high level takes seconds. Such triangles stop at this level. */
#define UNRESOLVED_LEVEL 6

static void set_levels(dapple_baker *baker, uint32_t m, uint32_t first, uint32_t end) {
    const dapple_mesh *mesh = &baker->meshes[m];
    const dapple_material *material = mesh->surface.material;
    const int32_t finer = material->level_rule == DAPPLE_LEVEL_BY_VALUE ? DP_LEVELS_BELOW_TEXEL : 0;
    const int32_t lowest = material->level_rule == DAPPLE_LEVEL_FIXED ? DAPPLE_MAX_LEVEL : 0;
    const uint8_t *levels = mesh->levels;
    const bool approximate = finer && !levels && baker->classes.of_mesh[m].format == DAPPLE_FORMAT_2_STATE;
    dp_group *groups = baker->groups;
    for (uint32_t g = first; g < end; g++) {
        dp_group group = groups[g];
        const int32_t texel_level = group.texel_level - LEVEL_BIAS;
        const int32_t level = levels ? levels[group.triangle] : DP_MAX(texel_level + finer, lowest);
        if (approximate && texel_level > DAPPLE_MAX_LEVEL + 3)
            group.max_level = DP_MIN(group.max_level, UNRESOLVED_LEVEL);
        group.wanted = group.max_level =
            (uint8_t)(group.classified == DP_NO_LEVEL ? DP_MIN(level, group.max_level) : 0);
        group.texel_level = (uint8_t)(finer ? DP_MAX(texel_level, 0) : group.max_level);
        groups[g] = group;
    }
    memset(baker->pending.pinned + first, levels || !finer, end - first);
    dp_stored_tree *unknown = dp_store_uniform(baker->pending.store, DAPPLE_UNKNOWN_OPAQUE),
                   **trees = baker->pending.trees;
    for (uint32_t g = first; g < end; g++)
        trees[g] = unknown;
}

static void measure_mesh(measuring *in, uint32_t m, uint32_t first, uint32_t end) {
    dapple_baker *baker = in->baker;
    const dp_material_class *kind = &baker->classes.of_mesh[m];
    const uint32_t allowed =
        baker->meshes[m].levels ? DAPPLE_MAX_LEVEL : baker->meshes[m].surface.material->level;
    const uint8_t max_level = (uint8_t)DP_MIN(allowed, dp_target_level(&baker->options.target, kind->format));
    for (dp_group *group = baker->groups + first; group < baker->groups + end; group++)
        *group = (dp_group){.triangle = group->triangle, .classified = DP_NO_LEVEL, .max_level = max_level};
    for (const dp_mip_view *view = kind->views; view; view = dp_next_surface(kind, view))
        measure_surface(in, m, view, first, end);
    set_levels(baker, m, first, end);
}

static dapple_status measure_range(void *context, uint32_t first, uint32_t end, uint32_t worker,
                                   dapple_error *error) {
    (void)worker, (void)error;
    measuring *in = context;
    const uint32_t *starts = in->baker->first_group;
    for (uint32_t m = dp_find_run(starts, in->baker->mesh_count, first); first < end; first = starts[++m])
        if (first < starts[m + 1])
            measure_mesh(in, m, first, DP_MIN(end, starts[m + 1]));
    return DAPPLE_OK;
}

dapple_status dp_measure_groups(dapple_baker *baker, dapple_error *error) {
    measuring in = {.baker = baker};
    dp_mutex_init(&in.mutex);
    const dapple_status status = dp_parallel_ranges(&baker->workers, baker->pending.group_count,
                                                    GROUPS_PER_TASK, measure_range, &in, error);
    dp_mutex_destroy(&in.mutex);
    baker->covered_texels = in.covered / TEXEL_PARTS;
    return status;
}

void dp_note_broken(const dapple_baker *baker, dapple_bake_notes *notes) {
    for (uint32_t m = 0; baker->has_broken_groups && m < baker->mesh_count; m++)
        for (uint32_t t = 0; t < baker->meshes[m].triangle_count; t++) {
            const uint32_t group = baker->pending.group_of[baker->pending.first_triangle[m] + t];
            if (baker->groups[group].classified != DP_NO_LEVEL && notes->broken_triangles++ == 0) {
                notes->first_broken_mesh = m;
                notes->first_broken_triangle = t;
            }
        }
}
