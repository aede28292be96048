#include "cli/bake_notes.h"

#include "advice/advice.h"
#include "base/memory.h"
#include "console/console.h"

#include <string.h>

#define MOST_LINES 8u    /* of one kind, before they are summed up */
#define LEAST_SHARE 0.01 /* of the scene's area that is worth a warning */

/* The coverage of each of the scene's materials, for dp_free(). Only the new masks are measured, and, given a
 * `summary`, those that advice depends on. NULL after a warning if that fails. */
static dapple_coverage *measure_blends(const dp_call *call, dapple_scene *scene, const dp_summary *summary) {
    const dapple_host *host = &call->host;
    dapple_coverage *coverage = dp_alloc(host, scene->material_count, sizeof *coverage);
    bool *wanted = dp_alloc(host, scene->material_count, sizeof *wanted);
    for (uint32_t i = 0; wanted && i < scene->material_count; i++)
        wanted[i] = dp_became_mask(&scene->materials[i]);
    for (uint32_t g = 0; wanted && summary && g < summary->group_count; g++)
        wanted[summary->groups[g].material] |= dp_advice_needs_coverage(
            &scene->materials[summary->groups[g].material], &summary->groups[g].stats);
    dapple_error error = {.message = "out of memory"};
    const bool measured =
        coverage && wanted && dapple_scene_coverage(scene, wanted, host, coverage, &error) == DAPPLE_OK;
    dp_free(host, wanted);
    if (measured)
        return coverage;
    dp_warn(call, "the blended materials could not be measured: %s", error.message);
    dp_free(host, coverage);
    return NULL;
}

static void list_new_masks(const dp_call *call, const dapple_scene *scene, const dapple_coverage *coverage,
                           json_t *result) {
    json_t *names = dp_json_list(result, "made_masks"), *changes = dp_json_list(result, "look_changes");
    uint32_t count = 0, worst = 0;
    for (uint32_t i = 0; i < scene->material_count; i++)
        count += dp_became_mask(&scene->materials[i]);
    double most = -1;
    for (uint32_t i = 0; i < scene->material_count; i++) {
        const dapple_scene_material *material = &scene->materials[i];
        if (!dp_became_mask(material))
            continue;
        /* A material that only a variant shows has no mesh of its own to measure. */
        const bool measured = coverage[i].visible > 0 || coverage[i].weight > 0;
        const double change = dp_look_change(material, &coverage[i]);
        worst = change > most ? i : worst;
        most = DP_MAX(most, change);
        if (count <= MOST_LINES && measured)
            dp_say(call,
                   "Changed from BLEND to MASK at %g: %s. Against the source file, its look changes on "
                   "%.1f%% of its visible surface.%s",
                   material->cutoff, material->name, 100 * change,
                   dapple_is_cut_out(&coverage[i])
                       ? ""
                       : " It is no cut-out: --blend auto would leave it blended.");
        else if (count <= MOST_LINES)
            dp_say(call, "Changed from BLEND to MASK at %g: %s", material->cutoff, material->name);
        json_array_append_new(names, dp_json_text(material->name));
        json_array_append_new(changes, json_pack("{so sI so}", "name", dp_json_text(material->name), "index",
                                                 (json_int_t)i, "share",
                                                 measured ? dp_json_number(change) : json_null()));
    }
    if (count > MOST_LINES)
        dp_say(call,
               "Changed from BLEND to MASK: %u materials. Against the source file, the look of '%s' changes "
               "most: on %.1f%% of its visible surface.",
               count, scene->materials[worst].name, 100 * most);
}

void dp_print_new_masks(const dp_call *call, dapple_scene *scene, json_t *result) {
    dapple_coverage *coverage = measure_blends(call, scene, NULL);
    if (coverage)
        list_new_masks(call, scene, coverage, result);
    dp_free(&call->host, coverage);
}

void dp_print_unbaked(const dp_call *call, const dapple_scene *scene, json_t *result) {
    /* By reason, the set of its materials' names. */
    json_t *entries = dp_json_list(result, "skipped"), *reasons = json_object(), *materials;
    for (const dapple_scene_primitive *at = scene->primitives;
         at < scene->primitives + scene->primitive_count; at++) {
        if (!at->skipped)
            continue;
        const char *material = scene->materials[at->material].name;
        json_array_append_new(entries,
                              json_pack("{sI sI so so}", "mesh", (json_int_t)at->gltf_mesh, "primitive",
                                        (json_int_t)at->gltf_primitive, "material", dp_json_text(material),
                                        "reason", dp_json_text(at->skipped)));
        if (!json_object_get(reasons, at->skipped))
            json_object_set_new_nocheck(reasons, at->skipped, json_object());
        json_object_set_new_nocheck(json_object_get(reasons, at->skipped), material, json_true());
    }
    const char *reason;
    size_t printed = 0;
    json_object_foreach(reasons, reason, materials) {
        const char *first = json_object_iter_key(json_object_iter(materials));
        if (!first || printed++ >= MOST_LINES)
            continue;
        if (json_object_size(materials) > 1)
            dp_say(call, "Not baked: %s and %zu more: %s", first, json_object_size(materials) - 1, reason);
        else
            dp_say(call, "Not baked: %s: %s", first, reason);
    }
    if (printed > MOST_LINES)
        dp_say(call, "Not baked: others, for %zu more reasons, which --json lists.", printed - MOST_LINES);
    json_decref(reasons);
}

/* The materials that get the same advice. */
typedef struct advice_kind {
    const char *advice;
    const dp_material_group *largest;
    uint32_t count;
    double weight;
} advice_kind;

static void warn_of_unknown(const dp_call *call, const dp_input *input, const dp_summary *summary,
                            const dapple_coverage *coverage) {
    advice_kind kinds[DP_BAKE_ADVICE_KINDS] = {{0}};
    for (const dp_material_group *group = summary->groups; group < summary->groups + summary->group_count;
         group++) {
        const char *advice = dp_advise_on_bake(&input->scene->materials[group->material],
                                               input->scene->meshes[*group->meshes].surface.material,
                                               &group->stats, &coverage[group->material]);
        if (!advice)
            continue;
        advice_kind *kind = kinds;
        while (kind->advice && kind->advice != advice)
            kind++;
        kind->advice = advice;
        kind->largest =
            kind->count++ && kind->largest->stats.weight >= group->stats.weight ? kind->largest : group;
        kind->weight += group->stats.weight;
    }
    for (const advice_kind *kind = kinds; kind < kinds + DP_COUNT(kinds) && kind->advice; kind++) {
        if (kind->weight < LEAST_SHARE * summary->total.weight)
            continue;
        if (kind->count > 1)
            dp_warn(call,
                    "%s: %.0f%% of '%s' is unknown and still needs the alpha test, and likewise for %u more "
                    "material%s: %s",
                    input->path, 100 * dapple_unknown_share(&kind->largest->stats), kind->largest->name,
                    kind->count - 1, dp_plural(kind->count - 1), kind->advice);
        else
            dp_warn(call, "%s: %.0f%% of '%s' is unknown and still needs the alpha test: %s", input->path,
                    100 * dapple_unknown_share(&kind->largest->stats), kind->largest->name, kind->advice);
    }
}

void dp_print_bake_notes(const dp_call *call, const dp_input *input, const dp_summary *summary,
                         json_t *result) {
    dapple_coverage *coverage = measure_blends(call, input->scene, summary);
    if (coverage) {
        list_new_masks(call, input->scene, coverage, result);
        warn_of_unknown(call, input, summary, coverage);
    }
    dp_free(&call->host, coverage);
    dp_print_unbaked(call, input->scene, result);
    const dapple_bake_notes *notes = &input->scene->bake_notes;
    if (!notes->suggested_budget)
        return;
    dp_say(call,
           "The default limits stopped this bake early. --budget %llu (%s) would leave an estimated "
           "%.0f%% unknown.",
           (unsigned long long)notes->suggested_budget, dp_format_size(notes->suggested_budget).text,
           100 * (double)notes->suggested_unknown);
    json_object_set_new(result, "larger_budget",
                        json_pack("{sI so}", "budget", (json_int_t)notes->suggested_budget,
                                  "estimated_unknown_share", dp_json_number(notes->suggested_unknown)));
}
