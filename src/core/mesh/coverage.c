#include <dapple/check.h>
#include <dapple/coverage.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/surface_points.h"
#include "base/workers.h"
#include "core/mesh/complete.h"
#include "core/mesh/sampler.h"

#include <stdlib.h>

#define SAMPLES_PER_MATERIAL 4096
#define LEAST_SAMPLES_PER_MESH 16

/* The limits are set on the benchmark's models. Their blended cut-outs (flowers, wicker, a fence, torn cloth)
 * have at most 0.2% of pane, and their glass and racquet strings have 2% or more. */
#define LEAST_VISIBLE 0.1
#define LEAST_SOLID 0.9
#define EDGE_REACH 2.0 /* texels */
#define EDGE_CONTRAST 0.5
#define FAINTEST_PANE 0.04
#define FLAT_CONTRAST 0.02    /* of clean glass, within EDGE_REACH */
#define PANE_REACH (1.0 / 64) /* of the texture */
#define STAINED_CONTRAST 0.25 /* of dirty glass, within PANE_REACH */
#define MOST_PANE 0.005
#define LEAST_CUT_OUT_FACTOR 0.7
#define LEAST_HOLES 0.01

typedef struct coverage_job {
    const dapple_host *host;
    const dapple_mesh *meshes;
    dapple_coverage *results;
    const dapple_mesh **sorted; /* by texture, and then by material */
    uint32_t *texture_starts;   /* in `sorted`, and then its end */
} coverage_job;

typedef struct alpha_range {
    double low, high;
} alpha_range;

/* Of `centre`, which is the texture's alpha at `uv`, and four taps around that point. */
static alpha_range range_around(const dapple_image *image, const dapple_sampler *sampler, const double uv[2],
                                double centre, double reach) {
    static const double taps[4][2] = {{1, 0.5}, {-0.5, 1}, {-1, -0.5}, {0.5, -1}};
    const double du = DP_MAX(reach, EDGE_REACH / image->width),
                 dv = DP_MAX(reach, EDGE_REACH / image->height);
    alpha_range range = {centre, centre};
    for (int i = 0; i < 4; i++) {
        const double alpha =
            dp_sample_alpha(image, sampler, uv[0] + taps[i][0] * du, uv[1] + taps[i][1] * dv);
        range = (alpha_range){DP_MIN(range.low, alpha), DP_MAX(range.high, alpha)};
    }
    return range;
}

/* `image` is NULL for a material without a texture. */
static void add_sample(const dapple_image *image, const dapple_sampler *sampler,
                       const dp_surface_point *point, double share, dapple_coverage *coverage) {
    const double texel = image ? dp_sample_alpha(image, sampler, point->uv[0], point->uv[1]) : 1;
    const double alpha = texel * point->vertex_alpha;
    coverage->histogram[alpha > 0 ? (int)(DP_MIN(alpha, 1) * (DAPPLE_ALPHA_BINS - 1) + 0.5) : 0] +=
        (float)share;
    coverage->visible += alpha >= LEAST_VISIBLE ? share : 0;
    if (!(alpha >= FAINTEST_PANE && alpha < LEAST_SOLID))
        return;
    const alpha_range close = image ? range_around(image, sampler, point->uv, texel, 0) : (alpha_range){1, 1};
    if (close.high - close.low > EDGE_CONTRAST)
        return;
    coverage->hazy += alpha >= LEAST_VISIBLE ? share : 0;
    bool is_pane = close.high - close.low < FLAT_CONTRAST;
    if (!is_pane && close.high - close.low < STAINED_CONTRAST) {
        const alpha_range wide = range_around(image, sampler, point->uv, texel, PANE_REACH);
        is_pane = wide.low >= FAINTEST_PANE && wide.high - wide.low < STAINED_CONTRAST;
    }
    coverage->pane += is_pane ? share : 0;
}

static void sample_mesh(const dapple_mesh *mesh, const dapple_image *mips, uint32_t count,
                        dapple_coverage *coverage) {
    const dapple_material *material = mesh->surface.material;
    const dapple_image *image = material->texture ? &mips[material->sampler.first_mip] : NULL;
    dp_surface_point point;
    for (dp_surface_walk walk = dp_surface_walk_start(mesh, count); dp_surface_walk_next(&walk, &point);)
        add_sample(image, &material->sampler, &point, 1.0 / count, coverage);
}

/* Whether two meshes with one texture would give the same samples, as the many materials of one card do. */
static bool sample_alike(const dapple_mesh *a, const dapple_mesh *b) {
    const dapple_surface *x = &a->surface, *y = &b->surface;
    const dapple_sampler *s = &x->material->sampler, *t = &y->material->sampler;
    bool alike = a->triangle_count == b->triangle_count && a->indices == b->indices &&
                 a->index_size == b->index_size && a->topology == b->topology && x->uvs.data == y->uvs.data &&
                 x->uvs.stride == y->uvs.stride && x->uvs.type == y->uvs.type && !x->vertex_alpha.data &&
                 !y->vertex_alpha.data && s->filter == t->filter && s->wrap_u == t->wrap_u &&
                 s->wrap_v == t->wrap_v && s->border_alpha == t->border_alpha &&
                 s->first_mip == t->first_mip && a->weights && b->weights;
    for (int i = 0; alike && i < 6; i++)
        alike = x->material->uv_transform[i / 3][i % 3] == y->material->uv_transform[i / 3][i % 3];
    for (uint32_t i = 0; alike && i < a->triangle_count; i++)
        alike = a->weights[i] == b->weights[i];
    return alike;
}

/* The last mesh that was sampled. */
typedef struct sampled_mesh {
    const dapple_mesh *mesh;
    uint32_t count;
} sampled_mesh;

/* Samples the meshes from `first` on that share its material, and returns the next one. */
static uint32_t sample_material(const coverage_job *job, const dapple_image *mips, uint32_t first,
                                uint32_t limit, sampled_mesh *last) {
    const dapple_material *material = job->sorted[first]->surface.material;
    double weight = 0;
    uint32_t end = first;
    for (; end < limit && job->sorted[end]->surface.material == material; end++) {
        dapple_coverage *result = &job->results[job->sorted[end] - job->meshes];
        *result = (dapple_coverage){.weight = dp_mesh_weight(job->sorted[end]), .factor = material->factor};
        weight += result->weight;
    }
    for (uint32_t i = first; i < end; i++) {
        dapple_coverage *result = &job->results[job->sorted[i] - job->meshes];
        const double share = weight > 0 ? result->weight / weight : 1.0 / (end - first);
        const uint32_t count = (uint32_t)DP_MAX(share * SAMPLES_PER_MATERIAL, LEAST_SAMPLES_PER_MESH);
        if (count == last->count && count > LEAST_SAMPLES_PER_MESH &&
            sample_alike(last->mesh, job->sorted[i])) {
            *result = job->results[last->mesh - job->meshes];
            result->factor = material->factor;
        } else {
            sample_mesh(job->sorted[i], mips, count, result);
        }
        *last = (sampled_mesh){job->sorted[i], count};
    }
    return end;
}

static dapple_status sample_texture(void *context, size_t item, uint32_t worker, dapple_error *error) {
    (void)worker;
    const coverage_job *job = context;
    const uint32_t first = job->texture_starts[item], end = job->texture_starts[item + 1];
    const dapple_texture *texture = job->sorted[first]->surface.material->texture;
    dapple_image mips[DAPPLE_MAX_MIPS];
    if (texture)
        DP_TRY(dapple_texture_open(texture, job->host, mips, error));
    sampled_mesh last = {0};
    for (uint32_t next = first; next < end;)
        next = sample_material(job, mips, next, end, &last);
    if (texture)
        dapple_texture_close(texture, job->host, mips);
    return DAPPLE_OK;
}

static int compare_meshes(const void *first, const void *second) {
    const dapple_mesh *a = *(const dapple_mesh *const *)first, *b = *(const dapple_mesh *const *)second;
    const dapple_material *x = a->surface.material, *y = b->surface.material;
    if (x->texture != y->texture)
        return (uintptr_t)x->texture < (uintptr_t)y->texture ? -1 : 1;
    if (x != y)
        return (uintptr_t)x < (uintptr_t)y ? -1 : 1;
    return (a > b) - (a < b);
}

static dapple_status measure(coverage_job *job, uint32_t mesh_count, dp_workers *workers,
                             dapple_error *error) {
    if (!job->sorted || !job->texture_starts)
        return DP_OUT_OF_MEMORY(error);
    uint32_t count = 0, texture_count = 0;
    for (uint32_t m = 0; m < mesh_count; m++) {
        job->results[m] = (dapple_coverage){0};
        if (job->meshes[m].triangle_count)
            job->sorted[count++] = &job->meshes[m];
    }
    qsort((void *)job->sorted, count, sizeof(dapple_mesh *), compare_meshes);
    for (uint32_t i = 0; i < count; i++)
        if (i == 0 ||
            job->sorted[i]->surface.material->texture != job->sorted[i - 1]->surface.material->texture)
            job->texture_starts[texture_count++] = i;
    job->texture_starts[texture_count] = count;
    return dp_parallel_for(workers, texture_count, sample_texture, job, error);
}

dapple_status dapple_measure_coverage(const dapple_mesh *meshes, uint32_t mesh_count, const dapple_host *host,
                                      dapple_coverage *per_mesh, dapple_error *error) {
    if (mesh_count && !per_mesh)
        return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT, "dapple_measure_coverage needs `per_mesh`");
    DP_TRY(dapple_check_meshes(meshes, mesh_count, error));
    coverage_job job = {.host = host,
                        .meshes = meshes,
                        .results = per_mesh,
                        .sorted = (const dapple_mesh **)dp_alloc(host, mesh_count, sizeof(dapple_mesh *)),
                        .texture_starts = dp_alloc(host, (size_t)mesh_count + 1, sizeof(uint32_t))};
    dp_workers workers;
    dp_workers_init(&workers, host);
    void *completed = NULL;
    dapple_status status = dp_complete_meshes(&job.meshes, mesh_count, true, &workers, &completed, error);
    if (status == DAPPLE_OK)
        status = measure(&job, mesh_count, &workers, error);
    dp_workers_destroy(&workers);
    dp_free(host, completed);
    dp_free(host, (void *)job.sorted);
    dp_free(host, job.texture_starts);
    return status;
}

void dapple_coverage_add(dapple_coverage *sum, const dapple_coverage *part) {
    sum->weight += part->weight;
    /* A mesh that no node shows has no weight, and counts only while the group has none either. */
    const double share = sum->weight > 0 ? part->weight / sum->weight : 1;
    sum->factor = dp_blend(sum->factor, part->factor, share);
    sum->visible = dp_blend(sum->visible, part->visible, share);
    sum->hazy = dp_blend(sum->hazy, part->hazy, share);
    sum->pane = dp_blend(sum->pane, part->pane, share);
    for (int i = 0; i < DAPPLE_ALPHA_BINS; i++)
        sum->histogram[i] = (float)dp_blend(sum->histogram[i], part->histogram[i], share);
}

bool dapple_is_cut_out(const dapple_coverage *coverage) {
    /* Artists dim cut-outs a little, too. Those have holes, which tinted glass has not. */
    const bool dimmed = coverage->factor < LEAST_CUT_OUT_FACTOR ||
                        (coverage->factor < 1 && coverage->visible > 1 - LEAST_HOLES);
    return !dimmed && coverage->pane <= MOST_PANE && coverage->hazy < coverage->visible / 2;
}
