/* What each level would cost a material, and what it would leave unknown or wrong. */
#include "base/memory.h"
#include "base/surface_points.h"
#include "core/mesh/sampler.h"
#include "report/measurements.h"

#include <dapple/settings.h>

/* The bounds keep a report on any of the benchmark's models to a few seconds. */
enum {
    SAMPLES = 1 << 14, /* for the error of two states */
    LEAST_SAMPLES_PER_MESH = 16,
    /* A level is affordable up to the material's share of the first figure, kept within the next two. */
    AFFORDABLE_PER_SCENE = 64 << 20,
    LEAST_AFFORDABLE = 8 << 10,
    MOST_AFFORDABLE = 1 << 20,
    AFFORDABLE_PER_TRIANGLE = 64, /* if that is more */
    /* Levels are tried until one takes more than an equal share of this, and more than a quarter of what is
     * affordable, as the next would take about four times as much. */
    TRIED_BYTES_PER_SCENE = 2 << 20
};

#define NEGLIGIBLE_UNKNOWN 0.002
#define LEAST_LEVELS 3
#define RECORD_OVERHEAD 12 /* bytes of its descriptor and index */
/* A bake's time goes into the micro-triangles that stay unknown, and two states cost more than four. */
#define MOST_UNDECIDED 0x1p20
/* Two states weigh every texel under a triangle, where four can give up on one that repeats its texture many
 * times. */
#define MOST_TWO_STATE_TEXELS 16384 /* along its side */

/* A point of the surface, and what the alpha test gives there: 0 or 1, or a blend's alpha. */
typedef struct alpha_sample {
    uint32_t mesh, triangle;
    float u, v, opacity;
    double weight;
} alpha_sample;

typedef struct level_job {
    const dp_level_request *request;
    dapple_bake_options options;
    dapple_mesh *meshes;
    dapple_material *materials; /* of the members */
    dapple_worth *worth;
    dapple_stats *stats, members; /* after a bake: of each mesh, and of the members together */
    alpha_sample *samples;
    size_t sample_count;
} level_job;

static uint32_t member(const level_job *job, uint32_t i) {
    return job->request->members ? job->request->members[i] : i;
}

static void close_job(level_job *job) {
    void *const arrays[] = {job->meshes, job->materials, job->worth, job->stats, job->samples};
    for (size_t i = 0; i < DP_COUNT(arrays); i++)
        dp_free(job->request->host, arrays[i]);
}

/* Close it even if this fails. A budget or an aim would lower the levels, so a config with a level has
 * neither. */
static dapple_status open_job(const dp_level_request *request, level_job *job, dapple_error *error) {
    const dapple_host *host = request->host;
    *job = (level_job){.request = request,
                       .options = dapple_settings_bake_options(request->scene->settings),
                       .meshes = dp_alloc(host, request->mesh_count, sizeof *job->meshes),
                       .materials = dp_alloc(host, request->member_count, sizeof *job->materials),
                       .worth = dp_alloc_zero(host, request->mesh_count, sizeof *job->worth),
                       .stats = dp_alloc(host, request->mesh_count, sizeof *job->stats)};
    if (!job->meshes || !job->materials || !job->worth || !job->stats)
        return DP_OUT_OF_MEMORY(error);
    job->options.target.max_bytes = DAPPLE_NO_BUDGET;
    job->options.max_unknown = -1;
    job->options.fingerprints = false;
    for (uint32_t m = 0; m < request->mesh_count; m++) {
        job->meshes[m] = request->meshes[m];
        job->worth[m].weights = request->meshes[m].weights;
    }
    for (uint32_t i = 0; i < request->member_count; i++) {
        dapple_surface *surface = &job->meshes[member(job, i)].surface;
        job->materials[i] = *surface->material;
        surface->material = &job->materials[i];
    }
    return DAPPLE_OK;
}

static dapple_status bake_level(level_job *job, uint32_t level, dapple_format format, dp_level_cost *cost,
                                dapple_error *error) {
    const dp_level_request *request = job->request;
    for (uint32_t i = 0; i < request->member_count; i++) {
        job->materials[i].level_rule = DAPPLE_LEVEL_FIXED;
        job->materials[i].level = level;
        job->materials[i].format = format;
    }
    dapple_set *set;
    dapple_stats total = {0};
    DP_TRY(dapple_bake(job->meshes, request->mesh_count, &job->options, request->host, &set, NULL, error));
    const dapple_status status = dapple_set_stats(set, job->worth, request->host, job->stats, &total, error);
    job->members = (dapple_stats){0};
    for (uint32_t i = 0; status == DAPPLE_OK && i < request->member_count; i++)
        dapple_stats_add(&job->members, &job->stats[member(job, i)]);
    *cost = (dp_level_cost){job->members.bytes, total.bytes, dapple_unknown_share(&job->members),
                            dapple_unknown_share(&total), 0};
    for (const alpha_sample *at = job->samples;
         format == DAPPLE_FORMAT_2_STATE && at < job->samples + job->sample_count; at++)
        cost->error +=
            at->weight *
            fabs((double)(dapple_lookup(set, at->mesh, at->triangle, at->u, at->v) & 1) - at->opacity);
    job->members.records = DP_MIN(job->members.records, total.records);
    dapple_set_destroy(set);
    return status;
}

dapple_status dp_bake_whole_triangles(const dp_level_request *request, dapple_stats *stats,
                                      dapple_error *error) {
    level_job job;
    dp_level_cost cost;
    dapple_status status = open_job(request, &job, error);
    if (status == DAPPLE_OK)
        status = bake_level(&job, 0, DAPPLE_FORMAT_4_STATE, &cost, error);
    if (status == DAPPLE_OK)
        memcpy(stats, job.stats, request->mesh_count * sizeof *stats);
    close_job(&job);
    return status;
}

static bool allows_two_states(const level_job *job) {
    bool allowed = true;
    for (uint32_t i = 0; i < job->request->member_count; i++)
        for (uint32_t s = 0; s <= job->meshes[member(job, i)].variant_count; s++)
            allowed = allowed && dp_mesh_surface(&job->meshes[member(job, i)], s)->material->allow_opaque;
    return allowed;
}

static dapple_status take_samples(level_job *job, const dapple_stats *whole, dapple_error *error) {
    const uint32_t member_count = job->request->member_count;
    job->samples = dp_alloc(job->request->host, SAMPLES + (size_t)LEAST_SAMPLES_PER_MESH * member_count + 1,
                            sizeof *job->samples);
    if (!job->samples)
        return DP_OUT_OF_MEMORY(error);
    for (uint32_t i = 0; i < member_count; i++) {
        const dapple_mesh *mesh = &job->meshes[member(job, i)];
        const dapple_material *test = mesh->surface.material;
        const double share = whole->weight > 0 ? dp_mesh_weight(mesh) / whole->weight : 1.0 / member_count;
        const uint32_t count = (uint32_t)DP_MAX(share * SAMPLES, LEAST_SAMPLES_PER_MESH);
        dp_surface_point point;
        for (dp_surface_walk walk = dp_surface_walk_start(mesh, count);
             dp_surface_walk_next(&walk, &point);) {
            const double alpha = point.vertex_alpha * test->factor *
                                 (test->texture ? dp_sample_alpha(dp_tested_image(test), &test->sampler,
                                                                  point.uv[0], point.uv[1])
                                                : 1);
            const double opacity = alpha >= test->opaque_from         ? 1
                                   : alpha >= test->transparent_below ? alpha
                                                                      : 0;
            job->samples[job->sample_count++] = (alpha_sample){member(job, i), point.triangle, point.u,
                                                               point.v,        (float)opacity, share / count};
        }
    }
    return DAPPLE_OK;
}

/* A material without a chart needs only its last levels. It starts where its states surely fit in `bytes`. */
static uint32_t first_level(const dp_material_report *material, double bytes, double texels, uint32_t limit) {
    const double triangles = (double)material->measured.baked.triangles;
    uint32_t level = 0;
    while (!material->detailed && level < limit && (2 << level) <= texels &&
           triangles * (RECORD_OVERHEAD + (1 << 2 * level)) <= bytes)
        level++;
    return level;
}

static dapple_status try_levels(level_job *job, const dp_report *report, const dp_material_group *group,
                                dp_material_report *material, dp_measurements *meshes, dapple_error *error) {
    const dapple_stats *whole = &group->stats;
    const dapple_target *target = &job->options.target;
    const double share =
        whole->weight > 0 ? whole->weight / report->summary.total.weight : 1.0 / report->summary.group_count;
    const double affordable =
        fmax(fmin(fmax(share * AFFORDABLE_PER_SCENE, LEAST_AFFORDABLE), MOST_AFFORDABLE),
             AFFORDABLE_PER_TRIANGLE * (double)whole->triangles);
    const double enough = fmax(affordable / 4, (double)TRIED_BYTES_PER_SCENE / report->summary.group_count);
    /* Vertex alpha has no texels to run out of. */
    const double texels =
        DP_MAX(material->measured.texels, job->meshes[member(job, 0)].surface.vertex_alpha.data ? 16 : 0);
    const bool two_states =
        material->with_two_states && texels <= MOST_TWO_STATE_TEXELS && allows_two_states(job);
    if (two_states)
        DP_TRY(take_samples(job, whole, error));
    dp_level_chart *chart = &material->chart;
    *chart = (dp_level_chart){0};
    const uint32_t limit = dapple_level_limit(&target->limits, DAPPLE_FORMAT_4_STATE, target->lossy);
    for (uint32_t level = first_level(material, fmin(enough, affordable), texels, limit); level <= limit;
         level++) {
        dp_level_cost *cost = &chart->four_states[level];
        chart->four_state_count += material->detailed;
        DP_TRY(bake_level(job, level, DAPPLE_FORMAT_4_STATE, cost, error));
        for (uint32_t i = 0; meshes && (double)cost->bytes <= affordable && i < group->mesh_count; i++) {
            meshes[group->meshes[i]].reachable = dapple_unknown_share(&job->stats[member(job, i)]);
            material->measured.reachable = cost->unknown;
            material->verdict_input.affordable_level = level;
        }
        const double undecided =
            cost->unknown *
            (double)((job->members.records ? job->members.records : whole->triangles) << 2 * level);
        if (two_states && chart->two_state_count == level && level <= target->limits.max_2_state_level &&
            (undecided <= MOST_UNDECIDED / 2 || level == 0))
            DP_TRY(bake_level(job, level, DAPPLE_FORMAT_2_STATE, &chart->two_states[chart->two_state_count++],
                              error));
        const bool finer_than_texels =
            texels < (1 << level) && level >= DP_MAX(whole->max_level, LEAST_LEVELS);
        if (cost->unknown < NEGLIGIBLE_UNKNOWN || (double)cost->bytes > enough || finer_than_texels ||
            undecided > MOST_UNDECIDED)
            break;
    }
    return DAPPLE_OK;
}

dapple_status dp_try_levels(const dp_level_request *request, const dp_report *report,
                            const dp_material_group *group, dp_material_report *material,
                            dp_measurements *meshes, dapple_error *error) {
    level_job job;
    dapple_status status = open_job(request, &job, error);
    if (status == DAPPLE_OK)
        status = try_levels(&job, report, group, material, meshes, error);
    close_job(&job);
    return status;
}
