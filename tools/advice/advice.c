/* The first cause that applies decides a verdict. */
#include "advice/advice.h"

#include "base/memory.h"
#include "scene/io/text.h"

#include <math.h>
#include <stdio.h>

/* These limits are judgements, set so that the verdicts on the corpus models match what each one is. */
#define MOSTLY 0.5
#define LEAST_CUT_OUT_FACTOR 0.7
#define LEAST_HOLES 0.01
#define TILED_UNKNOWN 0.25 /* lower than MOSTLY, as there is a better remedy than more bytes */
#define MANY_EMPTY_TRIANGLES 0.25

typedef struct verdict_job {
    const dp_verdict_input *input;
    const dp_measurements *measured;
    dp_verdict verdict;
} verdict_job;

/* Returns true, so that a test can end with it. */
DP_PRINTF(6)
static bool decide(verdict_job *at, dp_verdict_kind kind, const char *cause, const char *remedy,
                   const char *rule, const char *reason, ...) {
    dp_verdict *verdict = &at->verdict;
    verdict->kind = kind;
    verdict->cause = cause;
    snprintf(verdict->remedy, sizeof verdict->remedy, "%s", remedy ? remedy : "");
    snprintf(verdict->rule, sizeof verdict->rule, "%s", rule ? rule : "");
    va_list arguments;
    va_start(arguments, reason);
    vsnprintf(verdict->reason, sizeof verdict->reason, reason, arguments);
    va_end(arguments);
    return true;
}

static double share_of_triangles(const dp_measurements *measured, dapple_state state) {
    const dapple_stats *stats = &measured->affordable;
    return stats->triangles ? (double)stats->uniform_triangles[state] / (double)stats->triangles : 0;
}

static bool is_dimmed(const verdict_job *at) {
    return at->input->material->file_mode == DAPPLE_ALPHA_BLEND && at->input->test->factor < 1;
}

static bool is_broken(verdict_job *at) {
    const dp_measurements *measured = at->measured;
    if (measured->broken_triangles)
        return decide(at, DP_VERDICT_FIX, "broken UVs", "Unwrap those triangles again, and export.", NULL,
                      "The UVs of %llu of its %llu triangles are not finite numbers.",
                      (unsigned long long)measured->broken_triangles,
                      (unsigned long long)measured->baked.triangles);
    if (at->input->material->image_without_alpha && measured->hazy == 0 && !is_dimmed(at))
        return decide(at, DP_VERDICT_FIX, "no alpha channel",
                      "Export the image with its alpha, or name the mask as alpha-image in a config. If the "
                      "surface is meant to be solid, make the material OPAQUE.",
                      NULL,
                      "It is alpha-tested, but its image \"%.300s\" has no alpha channel, so the image cuts "
                      "nothing out.",
                      at->input->material->alpha_image);
    return false;
}

static bool is_uniform(verdict_job *at) {
    if (share_of_triangles(at->measured, DAPPLE_OPAQUE) == 1)
        return decide(
            at, DP_VERDICT_OPAQUE, "opaque throughout",
            "Make it OPAQUE, or build it as opaque geometry. That saves as much, on every GPU, for no "
            "memory.",
            NULL, "Every point of it passes the alpha test.");
    if (share_of_triangles(at->measured, DAPPLE_TRANSPARENT) == 1)
        return decide(at, DP_VERDICT_FIX, "invisible",
                      "Check its cutoff, its alpha factor and its UVs, or delete it.", NULL,
                      "No point of it passes the alpha test.");
    if (at->measured->collapsed > MOSTLY)
        return decide(at, DP_VERDICT_FIX, "broken UVs", "Check that the material reads the right UV set.",
                      NULL, "On %.0f%% of its surface the UVs collapse to lines or points.",
                      100 * at->measured->collapsed);
    return false;
}

static bool is_translucent(verdict_job *at) {
    static const char remedy[] =
        "Keep it blended. Its shader has to run wherever it is seen, and a mask would change its look.";
    const dp_measurements *measured = at->measured;
    const double factor = at->input->test->factor,
                 hazy = measured->visible > 0 ? measured->hazy / measured->visible : 1;
    if (at->input->material->file_mode != DAPPLE_ALPHA_BLEND)
        return false;
    if (hazy > MOSTLY)
        return decide(at, DP_VERDICT_SKIP, "translucent", remedy, "skip: true",
                      "It is truly translucent: %.0f%% of what shows lets light through, away from any edge.",
                      100 * hazy);
    /* Artists dim cut-outs a little, too. Those have holes. */
    if (factor < LEAST_CUT_OUT_FACTOR || (factor < 1 && measured->visible > 1 - LEAST_HOLES))
        return decide(at, DP_VERDICT_SKIP, "translucent", remedy, "skip: true",
                      "It is truly translucent: its alpha factor of %.2g lets light through everywhere.",
                      factor);
    return false;
}

static bool is_blended_cut_out(verdict_job *at) {
    char remedy[256];
    snprintf(remedy, sizeof remedy,
             "Export it as MASK, or bake with --blend mask, which hardens its soft edges. At level %u that "
             "leaves %.0f%% unknown, in place of %.0f%%.",
             at->input->affordable_level, 100 * at->input->unknown_as_mask,
             100 * at->input->unknown_as_blend);
    return at->input->material->mode == DAPPLE_ALPHA_BLEND && at->input->test->texture &&
           decide(at, DP_VERDICT_FIX, "a cut-out marked as blended", remedy, "blend: mask",
                  "It is a cut-out marked as blended: %.0f%% of what shows is solid, or lies at an edge.",
                  100 * (1 - at->measured->hazy / at->measured->visible));
}

static bool has_empty_triangles(verdict_job *at) {
    const double empty = share_of_triangles(at->measured, DAPPLE_TRANSPARENT);
    if (empty < MANY_EMPTY_TRIANGLES)
        return false;
    if (at->verdict.cause)
        return snprintf(at->verdict.also, sizeof at->verdict.also,
                        "Also delete the %.0f%% of its triangles that are fully transparent.",
                        100 * empty) > 0;
    return decide(at, DP_VERDICT_FIX, "fully transparent triangles",
                  "Delete them from the mesh. A micromap hides them, but they still fill the BLAS.", NULL,
                  "%.0f%% of its triangles are fully transparent.", 100 * empty);
}

static bool stays_unknown(verdict_job *at, double unknown) {
    if (at->measured->tiled > MOSTLY && unknown > TILED_UNKNOWN)
        return decide(
            at, DP_VERDICT_SKIP, "heavily tiled",
            "Keep the alpha test, or cut the mesh along the texture's repeats, so that its triangles "
            "share a few records.",
            "skip: true", "Its texture repeats many times within each triangle, so %.0f%% stays unknown.",
            100 * unknown);
    if (unknown <= MOSTLY)
        return false;
    if (!at->input->test->allow_opaque)
        return decide(
            at, DP_VERDICT_SKIP, "mostly unknown",
            "If your renderer needs no shader call on the visible side, set allow-opaque in a config.",
            "skip: true", "Its visible side may not be marked opaque, so %.0f%% stays unknown.",
            100 * unknown);
    return decide(at, DP_VERDICT_SKIP, "mostly unknown",
                  "Keep the alpha test, or give the texture coarser detail.", "skip: true",
                  "Its detail is so fine that %.0f%% stays unknown at any reasonable size.", 100 * unknown);
}

static void decide_by_gain(verdict_job *at) {
    const dapple_stats *baked = &at->measured->baked, *affordable = &at->measured->affordable;
    const double unknown = dapple_unknown_share(baked), reachable = dapple_unknown_share(affordable);
    const bool exact = at->input->test->format == DAPPLE_FORMAT_4_STATE;
    char rule[16];
    snprintf(rule, sizeof rule, "level: %u", at->input->affordable_level);
    if (exact && unknown <= MOSTLY)
        decide(at, DP_VERDICT_USE, "gains", NULL, NULL,
               "Micromaps settle %.0f%% of its surface with no alpha test, for %s.",
               fmin(100 * (1 - unknown), unknown > 0 ? 99 : 100), dp_format_size(baked->bytes).text);
    else if (!exact)
        decide(at, DP_VERDICT_USE, "gains, approximately",
               "Check its edges in the renders. Four states keep the image exact.", NULL,
               "Two states remove its alpha test for %s, and move its edges.",
               dp_format_size(baked->bytes).text);
    else if (!stays_unknown(at, DP_MIN(unknown, reachable)))
        decide(at, DP_VERDICT_USE, "gains with more bytes", "Raise its level, its priority or the budget.",
               rule, "This bake leaves %.0f%% unknown, but level %u would leave %.0f%%, for %s.",
               100 * unknown, at->input->affordable_level, 100 * reachable,
               dp_format_size(affordable->bytes).text);
}

dp_verdict dp_choose_verdict(const dp_verdict_input *input, const dp_measurements *measured) {
    verdict_job at = {.input = input, .measured = measured};
    if (is_broken(&at) || is_uniform(&at))
        return at.verdict;
    const bool blended = is_translucent(&at) || is_blended_cut_out(&at);
    if (!has_empty_triangles(&at) && !blended)
        decide_by_gain(&at);
    return at.verdict;
}

const char *dp_verdict_name(dp_verdict_kind kind) {
    static const char *const names[] = {"use", "fix", "opaque", "skip"};
    return names[kind];
}

const char *dp_advise_on_bake(const dapple_scene_material *material, const dapple_stats *stats) {
    if (dapple_unknown_share(stats) <= MOSTLY)
        return NULL;
    if (stats->bytes == 0)
        return "it got no micromap; raise the budget or its priority";
    if (material->transmissive)
        return "it is transmissive, so its visible side stays unknown unless a config sets allow-opaque";
    if (material->mode == DAPPLE_ALPHA_BLEND && (!material->alpha_image || material->image_without_alpha))
        return "it is translucent, which no micromap can speed up";
    if (material->mode == DAPPLE_ALPHA_BLEND)
        return "it is blended, so only alpha 0 and 1 can be known; if it is a cut-out, use --blend mask";
    return "`dapple report` shows whether more bytes would help";
}
