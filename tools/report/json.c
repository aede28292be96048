/* A finished report as JSON. docs/report.md describes the keys, and page/types.js their types. */
#include "scene/io/json.h"
#include "base/hash.h"
#include "base/memory.h"
#include "base/platform/system.h"
#include "base/workers.h"
#include "export/exchange.h"
#include "render/render.h"
#include "report/report.h"
#include "scene/io/file.h"
#include "scene/io/path.h"

#include <dapple/settings.h>

#include <inttypes.h>
#include <string.h>
#include <strings.h>

#define MOST_MESSAGES 20 /* of one kind of warning */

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

/* A message without the scene's folder in its paths, for the same reason. */
static json_t *message_json(const dapple_scene *scene, const char *message) {
    const size_t folder = (size_t)(dp_path_name(scene->files[0]) - scene->files[0]);
    dp_text text = {0};
    for (const char *at = message; *at;)
        if (folder > 2 && (at == message || at[-1] == ' ') && strncmp(at, scene->files[0], folder) == 0)
            at += folder;
        else
            dp_text_append(&text, at++, 1);
    json_t *made = dp_json_text(text.data);
    dp_free(NULL, text.data);
    return made;
}

/* The file's name, after its folder's if the name is one that exporters give to every file. */
static json_t *title_of(const char *path, const dapple_host *host) {
    static const char *const common[] = {"scene",  "model", "untitled", "export", "out",
                                         "output", "asset", "mesh",     "baked"};
    const char *name = dp_path_name(path);
    const size_t stem = (size_t)(dp_path_extension(path) - name);
    char *whole = NULL;
    for (size_t i = 0; i < DP_COUNT(common) && !whole; i++)
        if (strlen(common[i]) == stem && strncasecmp(name, common[i], stem) == 0)
            whole = dp_path_resolve(host, path);
    if (whole && dp_path_name(whole) > whole) {
        char *slash = whole + (dp_path_name(whole) - whole) - 1;
        *slash = '\0';
        name = dp_path_name(whole);
        *slash = '/';
    }
    json_t *title = dp_json_text(name);
    dp_free(host, whole);
    return title;
}

/* By kind, each with a count and its first messages. The list of skipped primitives stands for those left
 * unbaked. */
static void add_scene_warnings(const dapple_scene *scene, json_t *figures) {
    json_t *kinds = json_object();
    for (uint32_t i = 0; i < scene->warning_count; i++) {
        const char *name = scene->warning_kinds[i];
        if (strcmp(name, "unbaked") == 0)
            continue;
        if (!json_object_get(kinds, name))
            json_object_set_new(kinds, name, json_pack("{si s[]}", "count", 0, "messages"));
        json_t *kind = json_object_get(kinds, name), *count = json_object_get(kind, "count");
        json_integer_set(count, json_integer_value(count) + 1);
        if (json_integer_value(count) <= MOST_MESSAGES)
            json_array_append_new(json_object_get(kind, "messages"), message_json(scene, scene->warnings[i]));
    }
    json_object_set_new(figures, "scene_warnings", kinds);
}

/* What was baked, how and where. */
static void add_record(const dp_report *report, json_t *figures) {
    const dp_report_request *request = &report->request;
    const dapple_host *host = report->host;
    const dapple_findings *found = &report->verified;
    const dapple_scene *scene = request->scene;
    dp_workers workers;
    dp_workers_init(&workers, host);
    char *written = NULL;
    dapple_settings_write(scene->settings, scene->files[0], host, &written, NULL);
    json_t *settings = json_loads(written, 0, NULL);
    dapple_text_destroy(written, host);
    const char *origin = request->bake_seconds >= 0 ? "bake" : request->pack ? "pack" : "scene";
    json_object_update_new(
        figures, json_pack("{so ss so sb}", "title", title_of(scene->files[0], host), "micromaps_from",
                           origin, "pack", dp_json_text(request->pack ? dp_path_name(request->pack) : NULL),
                           "scene_has_micromaps", scene->has_micromaps));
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
    if (request->pack)
        add_source(scene->files[0], request->pack, host, sources);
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
                              text_or_null(verdict->rule_text), "also", text_or_null(verdict->also));
    dp_stats_to_json(&measured->baked, entry);
    return entry;
}

static void add_survey(const dp_measurements *measured, json_t *entry) {
    json_object_set_new(
        entry, "survey",
        json_pack("{so so so so so sI sI}", "visible", dp_json_number(measured->coverage.visible), "hazy",
                  dp_json_number(measured->coverage.hazy), "pane", dp_json_number(measured->coverage.pane),
                  "tiled", dp_json_number(measured->tiled), "collapsed", dp_json_number(measured->collapsed),
                  "broken_triangles", (json_int_t)measured->broken_triangles, "transparent_triangles",
                  (json_int_t)measured->transparent_triangles));
}

static json_t *result_json(uint64_t bytes, double unknown) {
    return json_pack("{sI so}", "bytes", (json_int_t)bytes, "unknown_share", dp_json_number(unknown));
}

static json_t *levels_json(const dp_level_chart *chart, bool two_states) {
    json_t *levels = json_array();
    for (uint32_t level = 0; level < (two_states ? chart->two_state_count : chart->four_state_count);
         level++) {
        const dp_level_cost *cost = two_states ? &chart->two_states[level] : &chart->four_states[level];
        json_array_append_new(
            levels,
            json_pack("{si sI so so}", "level", (int)level, "bytes", (json_int_t)cost->bytes,
                      two_states ? "estimated_error" : "unknown_share",
                      dp_json_number(two_states ? cost->error : cost->unknown), "scene",
                      chart->in_scene ? result_json(cost->scene_bytes, cost->scene_unknown) : json_null()));
    }
    return levels;
}

static json_t *mesh_json(const dp_report *report, const dp_material_report *material, uint32_t m,
                         bool for_page) {
    const dapple_scene_primitive *primitive = dapple_scene_mesh_primitive(report->request.scene, m);
    const dp_verdict verdict = dp_choose_verdict(&material->verdict_input, &report->meshes[m]);
    if (for_page)
        return json_pack(
            "{so sI sI sI ss so*}", "name", dp_json_text(primitive->mesh_name), "primitive",
            (json_int_t)primitive->gltf_primitive, "instances", (json_int_t)primitive->instance_count,
            "triangles", (json_int_t)primitive->triangle_count, "verdict", dp_verdict_name(verdict.kind),
            "reason",
            strcmp(verdict.cause, material->verdict.cause) != 0 ? dp_json_text(verdict.reason) : NULL);
    json_t *entry = verdict_json(primitive->mesh_name, &verdict, &report->meshes[m]);
    add_survey(&report->meshes[m], entry);
    json_object_update_new(entry,
                           json_pack("{sI sI sI so}", "mesh", (json_int_t)primitive->gltf_mesh, "primitive",
                                     (json_int_t)primitive->gltf_primitive, "instances",
                                     (json_int_t)primitive->instance_count, "fingerprint",
                                     dp_fingerprint_json(&report->request.set->meshes[m].fingerprint)));
    return entry;
}

static json_t *material_json(const dp_report *report, const dp_material_group *group,
                             const dp_material_report *found, bool for_page) {
    static const char *const modes[] = {"OPAQUE", "MASK", "BLEND"};
    const dapple_scene_material *material = found->verdict_input.material;
    const dapple_material *test = found->verdict_input.test;
    const double area = report->summary.total.weight;
    const dp_level_chart *chart = found->detailed ? &found->chart : &(dp_level_chart){0};
    json_t *entry = verdict_json(material->name, &found->verdict, &found->measured);
    json_object_update_new(
        entry,
        json_pack("{sI so ss so so so sb si so so so so so}", "index", (json_int_t)group->material,
                  "selector", dp_json_text(found->selector), "mode", modes[material->mode], "cutoff",
                  material->mode == DAPPLE_ALPHA_MASK ? dp_json_number(test->opaque_from) : json_null(),
                  "alpha_image", dp_json_text(material->alpha_image), "transcodes",
                  dp_json_text(material->transcodes), "allow_opaque", test->allow_opaque, "states",
                  1 << test->format, "area_share",
                  dp_json_number(area > 0 ? group->stats.weight / area * (1 - report->unbaked) : 0),
                  "look_change",
                  dp_became_mask(material) || found->verdict.rule == DP_RULE_MASK
                      ? dp_json_number(dp_look_change(material, &found->measured.coverage))
                      : json_null(),
                  "suggested",
                  found->suggested.triangles
                      ? result_json(found->suggested.bytes, dapple_unknown_share(&found->suggested))
                      : json_null(),
                  "levels", levels_json(chart, false), "two_state_levels", levels_json(chart, true)));
    json_t *meshes = dp_json_list(entry, "meshes");
    for (uint32_t i = 0; i < group->mesh_count; i++)
        json_array_append_new(meshes, mesh_json(report, found, group->meshes[i], for_page));
    if (!for_page)
        add_survey(&found->measured, entry);
    static const char *const not_shown[] = {"cause", "state_bytes", "record_bytes", "index_bytes"};
    for (size_t i = 0; for_page && i < DP_COUNT(not_shown); i++)
        json_object_del(entry, not_shown[i]);
    return entry;
}

static void add_materials(const dp_report *report, bool for_page, json_t *figures) {
    const dapple_scene *scene = report->request.scene;
    json_t *materials = dp_json_list(figures, "materials"), *skipped = dp_json_list(figures, "skipped");
    dp_stats_to_json(&report->total, figures);
    json_object_set_new(figures, "unbaked_share", dp_json_number(report->unbaked));
    for (uint32_t g = 0; g < report->summary.group_count; g++)
        json_array_append_new(
            materials, material_json(report, &report->summary.groups[g], &report->materials[g], for_page));
    for (const dapple_scene_primitive *at = scene->primitives;
         at < scene->primitives + scene->primitive_count; at++)
        if (at->skipped)
            json_array_append_new(skipped,
                                  json_pack("{so so so}", "name", dp_json_text(at->mesh_name), "material",
                                            dp_json_text(scene->materials[at->material].name), "reason",
                                            message_json(scene, at->skipped)));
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
    if (*renders->warning)
        json_array_append_new(warnings, dp_json_text(renders->warning));
    return json_pack("{sb si ss si si si si so so so sI so}", "compared", renders->met, "textures_left_out",
                     (int)renders->textures_left_out, "tracer", renders->tracer, "width", (int)renders->width,
                     "height", (int)renders->height, "samples", DP_REPORT_SAMPLES, "hottest", DP_HOTTEST,
                     "off", frame_json(&renders->off), "on", frame_json(&renders->on), "alpha_tests_saved",
                     off > 0 && renders->met ? json_real(1 - on / off) : json_null(), "differing_pixels",
                     (json_int_t)renders->differing_pixels, "warnings", warnings);
}

static json_t *suggested_json(const dp_suggested_bake *suggested) {
    json_t *entry = json_pack("{so}", "unbaked_share", dp_json_number(suggested->unbaked));
    dp_stats_to_json(&suggested->total, entry);
    const json_int_t budget = (json_int_t)suggested->budget;
    json_t *unknown = dp_json_number(suggested->budget_unknown);
    json_t *larger = suggested->budget_bytes
                         ? json_pack("{sI sI sO}", "budget", budget, "bytes",
                                     (json_int_t)suggested->budget_bytes, "unknown_share", unknown)
                     : budget ? json_pack("{sI sO}", "budget", budget, "estimated_unknown_share", unknown)
                              : json_null();
    json_decref(unknown);
    json_object_set_new(entry, "larger_budget", larger);
    return entry;
}

json_t *dp_report_to_json(const dp_report *report, bool for_page) {
    json_t *figures = json_object();
    add_record(report, figures);
    add_scene_warnings(report->request.scene, figures);
    add_materials(report, for_page, figures);
    json_object_set_new(figures, "config", dp_json_text(report->config ? report->config : ""));
    json_object_set_new(figures, "level_config", dp_json_text(report->level_config));
    json_object_set_new(figures, "suggested",
                        report->suggested.failure.status ? json_null() : suggested_json(&report->suggested));
    json_object_set_new(figures, "suggestion_failed", text_or_null(report->suggested.failure.message));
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
