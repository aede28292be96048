/* A finished report as JSON. docs/report.md describes the keys, and page/types.js their types. */
#include "scene/io/json.h"
#include "base/hash.h"
#include "base/memory.h"
#include "base/workers.h"
#include "export/exchange.h"
#include "render/render.h"
#include "report/report.h"
#include "scene/io/file.h"
#include "scene/io/machine.h"
#include "scene/io/path.h"

#include <inttypes.h>
#include <string.h>

/* Named from the scene's folder: a page that is passed on should not show its author's disk. */
static void add_source(const char *scene, const char *path, const dapple_host *host, json_t *list) {
    char *name = dp_path_relative(host, scene, path);
    const bool inside = name && strncmp(name, "../", 3) != 0;
    json_t *entry =
        json_pack("{so sn sn}", "file", dp_json_text(inside ? name : dp_path_name(path)), "bytes", "xxh128");
    dp_file file;
    if (dp_file_open(path, SIZE_MAX, host, &file, NULL) == DAPPLE_OK) {
        const XXH128_hash_t hash = XXH3_128bits(file.data, file.size);
        json_object_set_new(entry, "bytes", json_integer((json_int_t)file.size));
        json_object_set_new(entry, "xxh128",
                            json_sprintf("%016" PRIx64 "%016" PRIx64, hash.high64, hash.low64));
        dp_file_close(&file, host);
    }
    json_array_append_new(list, entry);
    dp_free(host, name);
}

/* What was baked, how and where. */
static void add_record(const dp_report *report, json_t *figures) {
    const dp_report_request *request = &report->request;
    const dapple_host *host = report->host;
    const dapple_findings *found = &report->verified;
    const dapple_scene *scene = request->scene;
    dp_workers workers;
    dp_workers_init(&workers, host);
    json_t *settings = json_loadb(scene->recipe, scene->recipe_size, 0, NULL);
    json_object_update_new(
        figures,
        json_pack("{so ss so s{so si ss} so}", "scene", dp_json_text(dp_path_name(scene->files[0])),
                  "version", dapple_version(), "settings", settings ? settings : json_object(), "machine",
                  "name", dp_json_text(dp_describe_machine().text), "threads", (int)workers.count,
                  "instructions", dapple_isa_name(DAPPLE_ISA_BEST), "bake_seconds",
                  request->bake_seconds < 0 ? json_null() : dp_json_number(request->bake_seconds)));
    dp_workers_destroy(&workers);
    json_t *sources = dp_json_list(figures, "sources");
    for (uint32_t i = 0; i < scene->file_count; i++)
        add_source(scene->files[0], scene->files[i], host, sources);
    json_object_set_new(
        figures, "verifier",
        json_pack("{sI so so}", "wrong_triangles", (json_int_t)found->wrong_triangles, "two_state_error",
                  found->two_state_area > 0 ? dp_json_number(found->two_state_error / found->two_state_area)
                                            : json_null(),
                  "seconds", dp_json_number(report->verify_seconds)));
}

static json_t *text_or_null(const char *text) {
    return dp_json_text(*text ? text : NULL);
}

/* What a material and a mesh have in common. */
static json_t *verdict_json(const char *name, const dp_verdict *verdict, const dp_measurements *measured) {
    json_t *entry = json_pack("{so ss ss so so so so}", "name", dp_json_text(name), "verdict",
                              dp_verdict_name(verdict->kind), "cause", verdict->cause, "reason",
                              dp_json_text(verdict->reason), "remedy", text_or_null(verdict->remedy), "rule",
                              text_or_null(verdict->rule), "also", text_or_null(verdict->also));
    dp_stats_to_json(&measured->baked, entry);
    json_object_set_new(entry, "survey",
                        json_pack("{so so so so sI sI}", "visible", dp_json_number(measured->visible), "hazy",
                                  dp_json_number(measured->hazy), "tiled", dp_json_number(measured->tiled),
                                  "collapsed", dp_json_number(measured->collapsed), "broken_triangles",
                                  (json_int_t)measured->broken_triangles, "transparent_triangles",
                                  (json_int_t)measured->affordable.uniform_triangles[DAPPLE_TRANSPARENT]));
    return entry;
}

static void add_levels(const dp_material_report *material, json_t *entry) {
    json_t *four = dp_json_list(entry, "levels"), *two = dp_json_list(entry, "two_state_levels");
    for (uint32_t level = 0; level < material->level_count; level++) {
        const dp_level_cost *cost = &material->levels[level];
        json_array_append_new(four,
                              json_pack("{si sI so}", "level", (int)level, "bytes", (json_int_t)cost->bytes,
                                        "unknown_share", dp_json_number(cost->unknown)));
        if (level < material->two_state_count)
            json_array_append_new(two, json_pack("{si sI so}", "level", (int)level, "bytes",
                                                 (json_int_t)cost->two_state_bytes, "estimated_error",
                                                 dp_json_number(cost->two_state_error)));
    }
}

static json_t *material_json(const dp_report *report, const dp_material_group *group,
                             const dp_material_report *found) {
    static const char *const modes[] = {"OPAQUE", "MASK", "BLEND"};
    const dapple_scene *scene = report->request.scene;
    const dapple_scene_material *material = found->verdict_input.material;
    const dapple_material *test = found->verdict_input.test;
    const double area = report->summary.total.weight;
    json_t *entry = verdict_json(material->name, &found->verdict, &found->measured);
    json_object_update_new(
        entry,
        json_pack(
            "{sI ss so so sb si so}", "index", (json_int_t)group->material, "mode", modes[material->mode],
            "cutoff", material->mode == DAPPLE_ALPHA_MASK ? dp_json_number(test->opaque_from) : json_null(),
            "alpha_image", dp_json_text(material->alpha_image), "allow_opaque", test->allow_opaque, "states",
            1 << test->format, "area_share", dp_json_number(area > 0 ? group->stats.weight / area : 0)));
    add_levels(found, entry);
    json_t *meshes = dp_json_list(entry, "meshes");
    for (const uint32_t *m = group->meshes; m < group->meshes + group->mesh_count; m++) {
        const dapple_scene_primitive *primitive = dapple_scene_mesh_primitive(scene, *m);
        const dp_verdict verdict = dp_choose_verdict(&found->verdict_input, &report->meshes[*m]);
        json_t *mesh = verdict_json(primitive->mesh_name, &verdict, &report->meshes[*m]);
        json_object_update_new(mesh,
                               json_pack("{sI sI sI so}", "mesh", (json_int_t)primitive->gltf_mesh,
                                         "primitive", (json_int_t)primitive->gltf_primitive, "instances",
                                         (json_int_t)primitive->instance_count, "fingerprint",
                                         dp_fingerprint_json(&report->request.set->meshes[*m].fingerprint)));
        json_array_append_new(meshes, mesh);
    }
    json_object_set_new(entry, "selector", dp_json_text(found->selector));
    return entry;
}

static void add_materials(const dp_report *report, json_t *figures) {
    const dapple_scene *scene = report->request.scene;
    json_t *materials = dp_json_list(figures, "materials"), *skipped = dp_json_list(figures, "skipped");
    dp_stats_to_json(&report->summary.total, figures);
    for (uint32_t g = 0; g < report->summary.group_count; g++)
        json_array_append_new(materials,
                              material_json(report, &report->summary.groups[g], &report->materials[g]));
    for (const dapple_scene_primitive *at = scene->primitives;
         at < scene->primitives + scene->primitive_count; at++)
        if (at->skipped)
            json_array_append_new(skipped,
                                  json_pack("{so so so}", "name", dp_json_text(at->mesh_name), "material",
                                            dp_json_text(scene->materials[at->material].name), "reason",
                                            dp_json_text(at->skipped)));
}

static void add_devices(const dp_report *report, json_t *figures) {
    const dapple_set *set = report->request.set;
    json_t *usage = dp_json_list(figures, "usage"), *devices = dp_json_list(figures, "devices");
    for (const dapple_usage *bar = set->usage; bar < set->usage + set->usage_count; bar++)
        json_array_append_new(usage, json_pack("{si si sI}", "level", (int)bar->level, "states",
                                               1 << bar->format, "records", (json_int_t)bar->count));
    for (const dp_device_fit *fit = report->devices; fit < report->devices + report->device_count; fit++) {
        const dapple_limits *limits = &fit->device.limits;
        json_array_append_new(
            devices,
            json_pack("{so sb si si so sI sI sI so sI sI}", "name", dp_json_text(fit->device.name), "lossy",
                      fit->lossy, "max_2_state_level", (int)limits->max_2_state_level, "max_4_state_level",
                      (int)dapple_level_limit(limits, DAPPLE_FORMAT_4_STATE, fit->lossy), "max_records",
                      limits->max_records < UINT32_MAX ? json_integer((json_int_t)limits->max_records)
                                                       : json_null(),
                      "records_lowered", (json_int_t)fit->records_lowered, "records",
                      (json_int_t)fit->records, "bytes", (json_int_t)fit->bytes, "unknown_share",
                      dp_json_number(fit->unknown), "micromaps", (json_int_t)fit->micromaps, "meshes_cut",
                      (json_int_t)fit->meshes_cut));
    }
}

static json_t *frame_json(const dp_frame_counts *frame) {
    return json_pack("{sI sI so}", "rays", (json_int_t)frame->rays, "alpha_tests",
                     (json_int_t)frame->alpha_tests, "cpu_seconds", dp_json_number(frame->seconds));
}

static json_t *render_json(const dp_renders *renders) {
    const double off = (double)renders->off.alpha_tests, on = (double)renders->on.alpha_tests;
    json_t *warnings = json_array();
    for (uint32_t i = 0; i < renders->warning_count; i++)
        json_array_append_new(warnings, dp_json_text(renders->warnings[i]));
    return json_pack("{ss si si si si so so so sI so}", "tracer", renders->tracer, "width",
                     (int)renders->width, "height", (int)renders->height, "samples", DP_REPORT_SAMPLES,
                     "hottest", DP_HOTTEST, "off", frame_json(&renders->off), "on", frame_json(&renders->on),
                     "alpha_tests_saved", off > 0 ? json_real(1 - on / off) : json_null(), "differing_pixels",
                     (json_int_t)renders->differing_pixels, "warnings", warnings);
}

json_t *dp_report_to_json(const dp_report *report) {
    json_t *figures = json_object();
    add_record(report, figures);
    add_materials(report, figures);
    json_object_set_new(figures, "config", dp_json_text(report->config ? report->config : ""));
    add_devices(report, figures);
    const dapple_error *failure = &report->renders.failure;
    json_object_set_new(figures, "render", failure->status ? json_null() : render_json(&report->renders));
    json_object_set_new(figures, "not_rendered", text_or_null(failure->message));
    for (const dp_check *check = report->checks; check < report->checks + report->check_count; check++)
        json_array_append_new(
            dp_json_list(figures, "checks"),
            json_pack("{ss sb ss}", "name", check->name, "passed", check->passed, "message", check->message));
    return figures;
}
