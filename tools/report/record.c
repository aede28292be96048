/* The record to keep: what was baked, how and where, and whether it passed. */
#include "base/hash.h"
#include "base/memory.h"
#include "base/workers.h"
#include "report/measurements.h"
#include "scene/io/clock.h"
#include "scene/io/file.h"
#include "scene/io/json.h"
#include "scene/io/machine.h"
#include "scene/io/path.h"

#include <dapple/verify.h>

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

static dapple_status add_verification(const dapple_set *set, const dp_roster *roster, const dapple_host *host,
                                      json_t *figures, dapple_error *error) {
    const double start = dp_now();
    dapple_verdict verdict;
    DP_TRY(dapple_verify(set, roster->meshes, set->mesh_count, host, &verdict, NULL, error));
    const dapple_findings *found = &verdict.total;
    json_object_set_new(
        figures, "verifier",
        json_pack("{sI so so}", "wrong_triangles", (json_int_t)found->wrong_triangles, "two_state_error",
                  found->two_state_area > 0 ? dp_json_number(found->two_state_error / found->two_state_area)
                                            : json_null(),
                  "seconds", dp_json_number(dp_now() - start)));
    return DAPPLE_OK;
}

dapple_status dp_add_record(const dp_report_request *request, const dp_roster *roster,
                            const dapple_host *host, json_t *figures, dapple_error *error) {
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
    return add_verification(request->set, roster, host, figures, error);
}

static void add_check(json_t *figures, const char *name, bool passed, json_t *message) {
    json_array_append_new(dp_json_list(figures, "checks"),
                          json_pack("{ss sb so}", "name", name, "passed", passed, "message", message));
}

void dp_add_checks(const dp_gates *gates, const dapple_stats *total, json_t *figures) {
    const long long wrong =
        json_integer_value(json_object_get(json_object_get(figures, "verifier"), "wrong_triangles"));
    add_check(figures, "verify", wrong == 0,
              wrong ? json_sprintf("Triangles with a wrong state: %lld. Bake again.", wrong)
                    : json_string("The verifier found no wrong state."));
    const double unknown = dapple_unknown_share(total);
    if (gates->max_unknown >= 0)
        add_check(figures, "unknown", unknown <= gates->max_unknown,
                  json_sprintf("%.2f%% of the alpha-tested area is unknown; the limit is %g%%.",
                               100 * unknown, 100 * gates->max_unknown));
    if (gates->max_bytes != DAPPLE_NO_BUDGET)
        add_check(figures, "bytes", total->bytes <= gates->max_bytes,
                  json_sprintf("The micromaps take %" PRIu64 " bytes; the limit is %" PRIu64 ".",
                               total->bytes, gates->max_bytes));
    size_t fixes = 0, i;
    const json_t *material;
    json_array_foreach(json_object_get(figures, "materials"), i, material) {
        const char *verdict = json_string_value(json_object_get(material, "verdict"));
        fixes += verdict && strcmp(verdict, "fix") == 0;
    }
    if (gates->no_fixes)
        add_check(figures, "fixes", fixes == 0,
                  json_sprintf("Materials to fix first: %zu; none is allowed.", fixes));
}
