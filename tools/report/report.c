#include "base/memory.h"
#include "base/workers.h"
#include "export/exchange.h"
#include "report/measurements.h"
#include "scene/io/json.h"
#include "scene/io/output.h"

#include <math.h>

/* The state pictures share this many pixels, within the bounds on a side. */
#define STATE_PIXELS 6e6
#define LARGEST_SIDE 1600
#define SMALLEST_SIDE 192

typedef struct reporter {
    const dp_report_request *request;
    const dapple_host *host;
    dapple_host material_host; /* for the work on one material */
    dp_roster roster;
    dapple_worth *worth;
    dapple_stats *stats, total;
    dp_evidence *meshes;
    dp_material_study *studies; /* by group */
    dp_png *states, shots[DP_SHOT_COUNT];
    json_t *figures;
} reporter;

/* Two items a material, so that even one keeps two threads busy. */
static dapple_status work_on_material(void *context, size_t item, uint32_t worker, dapple_error *error) {
    (void)worker;
    reporter *job = context;
    const dp_group *group = &job->roster.groups[item / 2];
    if (item % 2 == 0)
        return dp_study_material(&job->roster, group, &job->material_host, job->meshes,
                                 &job->studies[item / 2], error);
    const double side =
        DP_MAX(DP_MIN(sqrt(STATE_PIXELS / job->roster.group_count), LARGEST_SIDE), SMALLEST_SIDE);
    return job->request->page ? dp_draw_states(&job->roster, group, job->request->set, (uint32_t)side,
                                               &job->material_host, &job->states[group->material], error)
                              : DAPPLE_OK;
}

static dapple_status study_materials(reporter *job, dapple_error *error) {
    const dapple_scene *scene = job->request->scene;
    for (uint32_t m = 0; m < scene->mesh_count; m++)
        job->worth[m] = (dapple_worth){.weights = scene->meshes[m].weights};
    DP_TRY(dapple_set_stats(job->request->set, job->worth, job->host, job->stats, &job->total, error));
    for (uint32_t m = 0; m < scene->mesh_count; m++)
        job->meshes[m] = (dp_evidence){.baked = job->stats[m]};
    dp_workers workers;
    dp_workers_init(&workers, job->host);
    job->material_host = dp_memory_host(job->host);
    job->material_host.threads = DP_MAX(workers.count / DP_MAX(job->roster.group_count, 1), 1);
    dp_workers_aim(&workers, 1);
    const dapple_status status =
        dp_parallel_for(&workers, 2 * (size_t)job->roster.group_count, work_on_material, job, error);
    dp_workers_destroy(&workers);
    return status;
}

static json_t *judged_entry(const reporter *job, uint32_t group, const char *name,
                            const dp_evidence *evidence) {
    const dp_group *members = &job->roster.groups[group];
    json_t *entry = json_pack("{so}", "name", dp_json_text(name));
    dp_add_verdict(&job->roster.scene->materials[members->material],
                   job->roster.meshes[members->meshes[0]].surface.material, &job->studies[group], evidence,
                   entry);
    dp_stats_to_json(&evidence->baked, entry);
    json_object_set_new(entry, "survey",
                        json_pack("{so so so so sI sI}", "visible", dp_json_number(evidence->visible), "hazy",
                                  dp_json_number(evidence->hazy), "tiled", dp_json_number(evidence->tiled),
                                  "collapsed", dp_json_number(evidence->collapsed), "broken_triangles",
                                  (json_int_t)evidence->broken_triangles, "transparent_triangles",
                                  (json_int_t)evidence->affordable.uniform_triangles[DAPPLE_TRANSPARENT]));
    return entry;
}

static void add_levels(const dp_material_study *study, json_t *entry) {
    json_t *four = dp_json_list(entry, "levels"), *two = dp_json_list(entry, "two_state_levels");
    for (uint32_t level = 0; level < study->level_count; level++) {
        const dp_level_cost *cost = &study->levels[level];
        json_array_append_new(four,
                              json_pack("{si sI so}", "level", (int)level, "bytes", (json_int_t)cost->bytes,
                                        "unknown_share", dp_json_number(cost->unknown)));
        if (level < study->two_state_count)
            json_array_append_new(two, json_pack("{si sI so}", "level", (int)level, "bytes",
                                                 (json_int_t)cost->two_state_bytes, "estimated_error",
                                                 dp_json_number(cost->two_state_error)));
    }
}

static json_t *material_json(const reporter *job, uint32_t g) {
    static const char *const modes[] = {"OPAQUE", "MASK", "BLEND"};
    const dapple_scene *scene = job->roster.scene;
    const dp_group *group = &job->roster.groups[g];
    const dapple_scene_material *material = &scene->materials[group->material];
    const dapple_material *test = job->roster.meshes[group->meshes[0]].surface.material;
    const dp_evidence *evidence = &job->studies[g].evidence;
    json_t *entry = judged_entry(job, g, material->name, evidence);
    json_object_update_new(
        entry,
        json_pack("{sI ss so so sb si so}", "index", (json_int_t)group->material, "mode",
                  modes[material->mode], "cutoff",
                  material->mode == DAPPLE_ALPHA_MASK ? dp_json_number(test->opaque_from) : json_null(),
                  "alpha_image", dp_json_text(material->alpha_image), "allow_opaque", test->allow_opaque,
                  "states", 1 << test->format, "area_share",
                  dp_json_number(job->total.weight > 0 ? evidence->baked.weight / job->total.weight : 0)));
    add_levels(&job->studies[g], entry);
    json_t *meshes = dp_json_list(entry, "meshes");
    for (const uint32_t *m = group->meshes; m < group->meshes + group->count; m++) {
        const dapple_scene_primitive *primitive = &scene->primitives[scene->mesh_primitives[*m]];
        json_t *mesh = judged_entry(job, g, primitive->mesh_name, &job->meshes[*m]);
        json_object_update_new(mesh,
                               json_pack("{sI sI sI so}", "mesh", (json_int_t)primitive->gltf_mesh,
                                         "primitive", (json_int_t)primitive->gltf_primitive, "instances",
                                         (json_int_t)primitive->instance_count, "fingerprint",
                                         dp_fingerprint_json(&job->request->set->meshes[*m].fingerprint)));
        json_array_append_new(meshes, mesh);
    }
    return entry;
}

static void add_materials(const reporter *job) {
    const dapple_scene *scene = job->roster.scene;
    json_t *materials = dp_json_list(job->figures, "materials"),
           *skipped = dp_json_list(job->figures, "skipped");
    dp_stats_to_json(&job->total, job->figures);
    for (uint32_t g = 0; g < job->roster.group_count; g++)
        json_array_append_new(materials, material_json(job, g));
    for (const dapple_scene_primitive *at = scene->primitives;
         at < scene->primitives + scene->primitive_count; at++)
        if (at->skipped)
            json_array_append_new(skipped,
                                  json_pack("{so so so}", "name", dp_json_text(at->mesh_name), "material",
                                            dp_json_text(scene->materials[at->material].name), "reason",
                                            dp_json_text(at->skipped)));
}

static dapple_status write_page(const reporter *job, dapple_error *error) {
    const dapple_scene *scene = job->request->scene;
    dp_text page = {.host = job->host};
    dp_output output = {.host = job->host, .inputs = scene->files, .input_count = scene->file_count};
    dp_print_page(job->figures, job->shots, job->states, scene->material_count, &page);
    dapple_status status = DAPPLE_ERROR_MEMORY;
    if (page.failed)
        dp_error_set(error, status, "out of memory");
    else
        status = dp_output_add(&output, job->request->page, page.data, page.size, error);
    dp_free(job->host, page.data);
    return dp_output_finish(&output, status, error);
}

static dapple_status run(reporter *job, dapple_error *error) {
    const dp_report_request *request = job->request;
    if (!job->worth || !job->stats || !job->meshes || !job->studies || !job->states || !job->figures)
        return DP_OUT_OF_MEMORY(error);
    DP_TRY(dp_roster_open(request->scene, job->host, &job->roster, error));
    DP_TRY(dp_add_record(request, &job->roster, job->host, job->figures, error));
    DP_TRY(study_materials(job, error));
    add_materials(job);
    dp_add_config(request->scene, job->figures);
    DP_TRY(dp_add_devices(request, job->worth, job->host, job->figures, error));
    DP_TRY(dp_add_renders(request, job->host, job->figures, request->page ? job->shots : NULL, error));
    dp_add_checks(&request->gates, &job->total, job->figures);
    return request->page ? write_page(job, error) : DAPPLE_OK;
}

dapple_status dp_report(const dp_report_request *request, const dapple_host *host, json_t **figures,
                        dapple_error *error) {
    const dapple_scene *scene = request->scene;
    reporter job = {.request = request, .host = host, .figures = json_object()};
    job.worth = dp_alloc(host, scene->mesh_count, sizeof *job.worth);
    job.stats = dp_alloc(host, scene->mesh_count, sizeof *job.stats);
    job.meshes = dp_alloc(host, scene->mesh_count, sizeof *job.meshes);
    job.studies = dp_alloc(host, scene->material_count, sizeof *job.studies);
    job.states = dp_alloc_zero(host, scene->material_count, sizeof *job.states);
    const dapple_status status = run(&job, error);
    *figures = status == DAPPLE_OK ? json_incref(job.figures) : NULL;
    json_decref(job.figures);
    dp_roster_close(&job.roster, host);
    for (uint32_t material = 0; job.states && material < scene->material_count; material++)
        dp_free(host, job.states[material].bytes);
    for (int shot = 0; shot < DP_SHOT_COUNT; shot++)
        dp_free(host, job.shots[shot].bytes);
    dp_free(host, job.worth);
    dp_free(host, job.stats);
    dp_free(host, job.meshes);
    dp_free(host, job.studies);
    dp_free(host, job.states);
    return status;
}
