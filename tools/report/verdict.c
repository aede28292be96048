/* From measurements to a verdict. The first cause that applies decides; docs/report.md lists them. */
#include "base/memory.h"
#include "report/measurements.h"
#include "scene/io/json.h"

#include <math.h>
#include <stdio.h>

#define MOSTLY 0.5
#define LEAST_CUT_OUT_FACTOR 0.7
#define LEAST_HOLES 0.01
#define TILED_UNKNOWN 0.25 /* lower than MOSTLY, as there is a better remedy than more bytes */
#define MANY_EMPTY_TRIANGLES 0.25

typedef struct hearing {
    const dapple_scene_material *material;
    const dapple_material *test;
    const dp_material_study *study;
    const dp_evidence *evidence;
    json_t *entry;
} hearing;

/* `rule` is what a config can do about it: one line of YAML, or NULL. */
DP_PRINTF(6)
static bool decide(const hearing *at, const char *verdict, const char *cause, const char *remedy,
                   const char *rule, const char *reason, ...) {
    va_list arguments;
    va_start(arguments, reason);
    dp_text text = {0};
    dp_text_vprintf(&text, reason, arguments);
    va_end(arguments);
    json_object_update_new(at->entry,
                           json_pack("{ss ss so ss? ss? sn}", "verdict", verdict, "cause", cause, "reason",
                                     dp_json_text(text.data), "remedy", remedy, "rule", rule, "also"));
    dp_free(NULL, text.data);
    return true;
}

static double share_of_triangles(const dp_evidence *evidence, dapple_state state) {
    const dapple_stats *stats = &evidence->affordable;
    return stats->triangles ? (double)stats->uniform_triangles[state] / (double)stats->triangles : 0;
}

static bool is_dimmed(const hearing *at) {
    return at->material->file_mode == DAPPLE_ALPHA_BLEND && at->test->factor < 1;
}

static bool is_broken(const hearing *at) {
    const dp_evidence *evidence = at->evidence;
    if (evidence->broken_triangles)
        return decide(at, "fix", "broken UVs", "Unwrap those triangles again, and export.", NULL,
                      "The UVs of %llu of its %llu triangles are not finite numbers.",
                      (unsigned long long)evidence->broken_triangles,
                      (unsigned long long)evidence->baked.triangles);
    if (at->material->image_without_alpha && evidence->hazy == 0 && !is_dimmed(at))
        return decide(
            at, "fix", "no alpha channel",
            "Export the image with its alpha, or name the mask as alpha-image in a config. If the "
            "surface is meant to be solid, make the material OPAQUE.",
            NULL,
            "It is alpha-tested, but its image \"%s\" has no alpha channel, so the image cuts nothing out.",
            at->material->alpha_image);
    return false;
}

static bool is_uniform(const hearing *at) {
    if (share_of_triangles(at->evidence, DAPPLE_OPAQUE) == 1)
        return decide(
            at, "opaque", "opaque throughout",
            "Make it OPAQUE, or build it as opaque geometry. That saves as much, on every GPU, for no "
            "memory.",
            NULL, "Every point of it passes the alpha test.");
    if (share_of_triangles(at->evidence, DAPPLE_TRANSPARENT) == 1)
        return decide(at, "fix", "invisible", "Check its cutoff, its alpha factor and its UVs, or delete it.",
                      NULL, "No point of it passes the alpha test.");
    if (at->evidence->collapsed > MOSTLY)
        return decide(at, "fix", "broken UVs", "Check that the material reads the right UV set.", NULL,
                      "On %.0f%% of its surface the UVs collapse to lines or points.",
                      100 * at->evidence->collapsed);
    return false;
}

static bool is_translucent(const hearing *at) {
    static const char remedy[] =
        "Keep it blended. Its shader has to run wherever it is seen, and a mask would change its look.";
    const dp_evidence *evidence = at->evidence;
    const double factor = at->test->factor,
                 hazy = evidence->visible > 0 ? evidence->hazy / evidence->visible : 1;
    if (at->material->file_mode != DAPPLE_ALPHA_BLEND)
        return false;
    if (hazy > MOSTLY)
        return decide(at, "skip", "translucent", remedy, "skip: true",
                      "It is truly translucent: %.0f%% of what shows lets light through, away from any edge.",
                      100 * hazy);
    /* Artists dim cut-outs a little, too. Those have holes. */
    if (factor < LEAST_CUT_OUT_FACTOR || (factor < 1 && evidence->visible > 1 - LEAST_HOLES))
        return decide(at, "skip", "translucent", remedy, "skip: true",
                      "It is truly translucent: its alpha factor of %.2g lets light through everywhere.",
                      factor);
    return false;
}

static bool is_blended_cut_out(const hearing *at) {
    char remedy[256];
    snprintf(remedy, sizeof remedy,
             "Export it as MASK, or bake with --blend mask, which hardens its soft edges. At level %u that "
             "leaves %.0f%% unknown, in place of %.0f%%.",
             at->study->affordable_level, 100 * at->study->as_mask.unknown,
             100 * at->study->levels[at->study->affordable_level].unknown);
    return at->material->mode == DAPPLE_ALPHA_BLEND && at->test->texture &&
           decide(at, "fix", "a cut-out marked as blended", remedy, "blend: mask",
                  "It is a cut-out marked as blended: %.0f%% of what shows is solid, or lies at an edge.",
                  100 * (1 - at->evidence->hazy / at->evidence->visible));
}

static bool has_empty_triangles(const hearing *at) {
    const double empty = share_of_triangles(at->evidence, DAPPLE_TRANSPARENT);
    if (empty < MANY_EMPTY_TRIANGLES)
        return false;
    if (json_object_get(at->entry, "verdict"))
        return !json_object_set_new(
            at->entry, "also",
            json_sprintf("Also delete the %.0f%% of its triangles that are fully transparent.", 100 * empty));
    return decide(at, "fix", "fully transparent triangles",
                  "Delete them from the mesh. A micromap hides them, but they still fill the BLAS.", NULL,
                  "%.0f%% of its triangles are fully transparent.", 100 * empty);
}

static bool stays_unknown(const hearing *at, double unknown) {
    if (at->evidence->tiled > MOSTLY && unknown > TILED_UNKNOWN)
        return decide(
            at, "skip", "heavily tiled",
            "Keep the alpha test, or cut the mesh along the texture's repeats, so that its triangles "
            "share a few records.",
            "skip: true", "Its texture repeats many times within each triangle, so %.0f%% stays unknown.",
            100 * unknown);
    if (unknown <= MOSTLY)
        return false;
    if (!at->test->allow_opaque)
        return decide(
            at, "skip", "mostly unknown",
            "If your renderer needs no shader call on the visible side, set allow-opaque in a config.",
            "skip: true", "Its visible side may not be marked opaque, so %.0f%% stays unknown.",
            100 * unknown);
    return decide(at, "skip", "mostly unknown", "Keep the alpha test, or give the texture coarser detail.",
                  "skip: true", "Its detail is so fine that %.0f%% stays unknown at any reasonable size.",
                  100 * unknown);
}

static void weigh_gain(const hearing *at) {
    const dapple_stats *baked = &at->evidence->baked, *affordable = &at->evidence->affordable;
    const double unknown = dapple_unknown_share(baked), reachable = dapple_unknown_share(affordable);
    const bool exact = at->test->format == DAPPLE_FORMAT_4_STATE;
    char rule[16];
    snprintf(rule, sizeof rule, "level: %u", at->study->affordable_level);
    if (exact && unknown <= MOSTLY)
        decide(at, "use", "gains", NULL, NULL,
               "Micromaps settle %.0f%% of its surface with no alpha test, for %s.",
               fmin(100 * (1 - unknown), unknown > 0 ? 99 : 100), dp_format_size(baked->bytes).text);
    else if (!exact)
        decide(at, "use", "gains, approximately",
               "Check its edges in the renders. Four states keep the image exact.", NULL,
               "Two states remove its alpha test for %s, and move its edges.",
               dp_format_size(baked->bytes).text);
    else if (!stays_unknown(at, DP_MIN(unknown, reachable)))
        decide(at, "use", "gains with more bytes", "Raise its level, its priority or the budget.", rule,
               "This bake leaves %.0f%% unknown, but level %u would leave %.0f%%, for %s.", 100 * unknown,
               at->study->affordable_level, 100 * reachable, dp_format_size(affordable->bytes).text);
}

void dp_add_verdict(const dapple_scene_material *material, const dapple_material *test,
                    const dp_material_study *study, const dp_evidence *evidence, json_t *entry) {
    const hearing at = {material, test, study, evidence, entry};
    if (is_broken(&at) || is_uniform(&at))
        return;
    const bool blended = is_translucent(&at) || is_blended_cut_out(&at);
    if (!has_empty_triangles(&at) && !blended)
        weigh_gain(&at);
}
