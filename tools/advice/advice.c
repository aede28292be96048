/* The first cause that applies decides a verdict. */
#include "advice/advice.h"

#include "base/memory.h"
#include "scene/io/text.h"

#include <dapple/fingerprint.h>

#include <math.h>
#include <stdio.h>

/* These limits are judgements, set so that the verdicts on the benchmark's models match what each one is. */
#define MOSTLY 0.5
#define NEARLY_ALL 0.9
#define TILED_UNKNOWN 0.25 /* lower than MOSTLY, as there is a better remedy than more bytes */
#define SOFT_UNKNOWN 0.02  /* a blend that leaves less has next to nothing to gain as a mask */
#define MANY_EMPTY_TRIANGLES 0.25
#define NOTICEABLE_OPACITY 0.035
#define DEFAULT_CUTOFF 0.5

#define KEEP_BLENDED "Keep it blended: a mask would change its look."

/* Parts count as they do in dapple_stats_add(): by weight, or by triangles if nothing has any. */
void dp_measurements_add(dp_measurements *sum, const dp_measurements *part) {
    dapple_stats_add(&sum->baked, &part->baked);
    dapple_coverage_add(&sum->coverage, &part->coverage);
    const double share = sum->baked.weight > 0
                             ? part->baked.weight / sum->baked.weight
                             : (double)part->baked.triangles / (double)DP_MAX(sum->baked.triangles, 1);
    sum->changes |= part->changes;
    sum->wrong_triangles += part->wrong_triangles;
    sum->broken_triangles += part->broken_triangles;
    sum->opaque_triangles += part->opaque_triangles;
    sum->transparent_triangles += part->transparent_triangles;
    sum->collapsed += (part->collapsed - sum->collapsed) * share;
    sum->tiled += (part->tiled - sum->tiled) * share;
    sum->texels += (part->texels - sum->texels) * share;
    sum->reachable += (part->reachable - sum->reachable) * share;
}

double dp_look_change(const dapple_scene_material *material, const dapple_coverage *coverage) {
    const double cutoff = material->mode == DAPPLE_ALPHA_MASK ? material->cutoff : DEFAULT_CUTOFF;
    double visible = 0, changed = 0;
    for (int bin = 0; bin < DAPPLE_ALPHA_BINS; bin++) {
        const double alpha = (double)bin / (DAPPLE_ALPHA_BINS - 1);
        const double in_file = alpha * material->file_alpha_factor,
                     as_mask = alpha * coverage->factor >= cutoff;
        visible += DP_MAX(in_file, as_mask) > NOTICEABLE_OPACITY ? coverage->histogram[bin] : 0;
        changed += fabs(in_file - as_mask) > NOTICEABLE_OPACITY ? coverage->histogram[bin] : 0;
    }
    return visible > 0 ? changed / visible : 0;
}

bool dp_may_gain_as_mask(const dapple_scene_material *material, const dapple_stats *stats) {
    const bool exact = !(stats->formats & DAPPLE_FORMAT_2_STATE);
    return material->mode == DAPPLE_ALPHA_BLEND && material->maskable &&
           (!exact || dapple_unknown_share(stats) > SOFT_UNKNOWN);
}

typedef struct verdict_job {
    const dp_verdict_input *input;
    const dp_measurements *measured;
    dp_verdict verdict;
} verdict_job;

/* Returns true, so that a test can end with it. */
DP_PRINTF(6)
static bool decide(verdict_job *at, dp_verdict_kind kind, const char *cause, const char *remedy, dp_rule rule,
                   const char *reason, ...) {
    static const char *const rules[] = {"",
                                        "skip: true",
                                        "no budget or max-unknown",
                                        "",
                                        "blend: mask",
                                        "blend: exact",
                                        "ignore-vertex-alpha: true"};
    dp_verdict *verdict = &at->verdict;
    *verdict = (dp_verdict){.kind = kind, .cause = cause, .remedy = remedy, .rule = rule};
    if (rule == DP_RULE_LEVEL)
        snprintf(verdict->rule_text, sizeof verdict->rule_text, "level: %u", at->input->affordable_level);
    else
        snprintf(verdict->rule_text, sizeof verdict->rule_text, "%s", rules[rule]);
    va_list arguments;
    va_start(arguments, reason);
    vsnprintf(verdict->reason, sizeof verdict->reason, reason, arguments);
    va_end(arguments);
    return true;
}

static bool is_stale(verdict_job *at) {
    char changes[DAPPLE_CHANGES_TEXT_SIZE], wrong[64] = "";
    if (at->measured->wrong_triangles)
        snprintf(wrong, sizeof wrong, "Triangles with a wrong state: %llu.",
                 (unsigned long long)at->measured->wrong_triangles);
    if (at->measured->changes)
        return decide(at, DP_VERDICT_FIX, "stale bake", "Bake it again.", DP_RULE_NONE,
                      "Its micromaps are stale. Changed since the bake: %s.%s%s",
                      dapple_describe_changes(at->measured->changes, changes), *wrong ? " " : "", wrong);
    return *wrong && decide(at, DP_VERDICT_FIX, "wrong states", "Bake it again.", DP_RULE_NONE,
                            "Its micromaps disagree with its alpha test. %s", wrong);
}

static bool is_broken(verdict_job *at) {
    const dp_measurements *measured = at->measured;
    const dapple_scene_material *material = at->input->material;
    if (measured->broken_triangles)
        return decide(at, DP_VERDICT_FIX, "broken UVs", "Unwrap those triangles again, and export.",
                      DP_RULE_NONE, "The UVs of %llu of its %llu triangles are not finite numbers.",
                      (unsigned long long)measured->broken_triangles,
                      (unsigned long long)measured->baked.triangles);
    const bool dimmed = material->file_mode == DAPPLE_ALPHA_BLEND && at->input->test->factor < 1;
    return material->image_without_alpha && measured->coverage.hazy == 0 && !dimmed &&
           decide(at, DP_VERDICT_FIX, "no alpha channel",
                  "Export the image with its alpha, or name the mask as alpha-image in a config. If the "
                  "surface is meant to be solid, make the material OPAQUE.",
                  DP_RULE_NONE,
                  "It is alpha-tested, but its image \"%.300s\" has no alpha channel, so the image cuts "
                  "nothing out.",
                  material->alpha_image);
}

/* Comes before the tests of uniformity, as glass that became a mask is all solid or all gone. */
static bool is_masked_glass(verdict_job *at) {
    const dp_verdict_input *input = at->input;
    return dp_became_mask(input->material) && !dapple_is_cut_out(input->coverage) &&
           decide(at, DP_VERDICT_FIX, "translucent, but made a mask",
                  "Keep it blended. --blend auto masks only the cut-outs.", DP_RULE_KEEP_BLENDED,
                  "It is no cut-out: as a mask, its translucent parts turn solid or vanish.");
}

static bool is_uniform(verdict_job *at) {
    const dp_measurements *measured = at->measured;
    if (measured->opaque_triangles == measured->baked.triangles)
        return decide(at, DP_VERDICT_OPAQUE, "opaque throughout",
                      "Make it OPAQUE, or build it as opaque geometry. That saves as much, on every GPU, for "
                      "no memory.",
                      DP_RULE_NONE, "Every point of it passes the alpha test.");
    const bool invisible = measured->transparent_triangles == measured->baked.triangles;
    if (invisible && at->input->material->hidden_by_vertex_alpha)
        return decide(at, DP_VERDICT_FIX, "hidden by vertex alpha",
                      "If that channel holds other data, such as wind, and your renderer ignores it, ignore "
                      "it here too.",
                      DP_RULE_IGNORE_VERTEX_ALPHA,
                      "The alpha of its vertex colours, COLOR_0, makes all of it transparent.");
    if (invisible)
        return decide(at, DP_VERDICT_FIX, "invisible",
                      "Check its cutoff, its alpha factor and its UVs, or delete it.", DP_RULE_NONE,
                      "No point of it passes the alpha test.");
    return measured->collapsed > MOSTLY &&
           decide(at, DP_VERDICT_FIX, "broken UVs", "Check that the material reads the right UV set.",
                  DP_RULE_NONE, "On %.0f%% of its surface the UVs collapse to lines or points.",
                  100 * measured->collapsed);
}

static bool should_be_mask(verdict_job *at) {
    return dp_may_gain_as_mask(at->input->material, &at->measured->baked) &&
           dapple_is_cut_out(at->input->coverage) &&
           decide(at, DP_VERDICT_FIX, "a cut-out marked as blended",
                  "Export it as MASK, or bake with --blend auto, which hardens its soft edges.", DP_RULE_MASK,
                  "It is a cut-out marked as blended, so its soft edges stay unknown.");
}

static bool is_translucent(const verdict_job *at) {
    return at->input->material->mode == DAPPLE_ALPHA_BLEND && !dapple_is_cut_out(at->input->coverage);
}

static bool skip_translucent(verdict_job *at, double unknown) {
    const dapple_coverage *coverage = at->input->coverage;
    dapple_coverage undimmed = *coverage;
    undimmed.factor = 1;
    if (!dapple_is_cut_out(&undimmed))
        return decide(at, DP_VERDICT_SKIP, "translucent", KEEP_BLENDED, DP_RULE_SKIP,
                      "It is translucent, so %.0f%% of it needs its shader at any reasonable size.",
                      100 * unknown);
    return decide(at, DP_VERDICT_SKIP, "translucent",
                  at->input->material->maskable ? KEEP_BLENDED
                      " If it is meant to be solid, set alpha-factor: 1 and blend: auto in a config."
                                                : KEEP_BLENDED,
                  DP_RULE_SKIP,
                  "Its alpha factor of %.2g lets light through everywhere, so %.0f%% of it needs its shader.",
                  coverage->factor, 100 * unknown);
}

static bool stays_unknown(verdict_job *at, double unknown) {
    if (is_translucent(at))
        return unknown > MOSTLY && skip_translucent(at, unknown);
    if (at->measured->tiled > MOSTLY && unknown > TILED_UNKNOWN)
        return decide(at, DP_VERDICT_SKIP, "heavily tiled",
                      "Keep the alpha test, or cut the mesh along the texture's repeats, so that its "
                      "triangles share a few records.",
                      DP_RULE_SKIP,
                      "Its texture repeats many times within each triangle, so %.0f%% stays unknown.",
                      100 * unknown);
    if (unknown <= MOSTLY)
        return false;
    if (!at->input->test->allow_opaque)
        return decide(
            at, DP_VERDICT_SKIP, "mostly unknown",
            "If your renderer needs no shader call on the visible side, set allow-opaque in a config.",
            DP_RULE_SKIP, "Its visible side may not be marked opaque, so %.0f%% stays unknown.",
            100 * unknown);
    return decide(at, DP_VERDICT_SKIP, "mostly unknown",
                  "Keep the alpha test, or give the texture coarser detail.", DP_RULE_SKIP,
                  "Its detail is so fine that %.0f%% stays unknown at any reasonable size.", 100 * unknown);
}

static bool decide_by_gain(verdict_job *at) {
    const dapple_stats *baked = &at->measured->baked;
    const double unknown = dapple_unknown_share(baked);
    const bool exact = at->input->test->format == DAPPLE_FORMAT_4_STATE;
    if (exact && unknown <= MOSTLY)
        return decide(at, DP_VERDICT_USE, "gains", is_translucent(at) ? KEEP_BLENDED : "", DP_RULE_NONE,
                      "Micromaps settle %.0f%% of its surface with no alpha test, for %s.",
                      fmin(100 * (1 - unknown), unknown > 0 ? 99 : 100), dp_format_size(baked->bytes).text);
    if (!exact && is_translucent(at))
        return decide(at, DP_VERDICT_SKIP, "translucent", KEEP_BLENDED, DP_RULE_SKIP,
                      "It is translucent, and two states turn every point solid or clear.");
    if (!exact && unknown <= MOSTLY)
        return decide(at, DP_VERDICT_USE, "gains, approximately",
                      "Check its edges in the renders. Four states keep the image exact.", DP_RULE_NONE,
                      "Two states remove its alpha test for %s, and move its edges.",
                      dp_format_size(baked->bytes).text);
    if (at->input->is_speck && !is_translucent(at))
        return decide(at, DP_VERDICT_USE, "too small to matter",
                      "If rays often meet it up close, raise its priority.", DP_RULE_NONE,
                      "It is so little of the scene that the bake leaves %.0f%% of it unknown.",
                      100 * unknown);
    /* Freed of its limits, the planner does better than any one level, as it mixes levels and merges records.
     */
    const bool held_back = at->input->has_limits && at->input->test->level_rule == DAPPLE_LEVEL_BY_VALUE;
    return stays_unknown(at, DP_MIN(unknown, at->measured->reachable)) ||
           decide(at, DP_VERDICT_USE, "gains with more bytes", "Raise its level, its priority or the budget.",
                  held_back ? DP_RULE_LIFT_LIMITS : DP_RULE_LEVEL,
                  "This bake leaves %.0f%% unknown, but more bytes would settle most of it.", 100 * unknown);
}

dp_verdict dp_choose_verdict(const dp_verdict_input *input, const dp_measurements *measured) {
    verdict_job at = {.input = input, .measured = measured};
    if (is_stale(&at) || is_broken(&at) || is_masked_glass(&at) || is_uniform(&at))
        return at.verdict;
    const double empty = (double)measured->transparent_triangles / (double)measured->baked.triangles;
    if (!should_be_mask(&at))
        decide_by_gain(&at);
    if (empty >= MANY_EMPTY_TRIANGLES && input->material->mode == DAPPLE_ALPHA_BLEND)
        snprintf(at.verdict.also, sizeof at.verdict.also,
                 "Also delete the %.0f%% of its triangles that are fully transparent.", 100 * empty);
    else if (empty >= MANY_EMPTY_TRIANGLES)
        decide(&at, DP_VERDICT_FIX, "fully transparent triangles",
               "Delete them from the mesh. A micromap hides them, but they still fill the BLAS.",
               DP_RULE_NONE, "%.0f%% of its triangles are fully transparent.", 100 * empty);
    return at.verdict;
}

const char *dp_verdict_name(dp_verdict_kind kind) {
    static const char *const names[] = {"use", "fix", "opaque", "skip"};
    return names[kind];
}

bool dp_advice_needs_coverage(const dapple_scene_material *material, const dapple_stats *stats) {
    return dp_may_gain_as_mask(material, stats) ||
           (dapple_unknown_share(stats) > MOSTLY &&
            (material->transmissive || material->mode == DAPPLE_ALPHA_BLEND));
}

/* The share that no number of bytes would make known. */
static double share_needing_shader(const dapple_scene_material *material, const dapple_material *test,
                                   const dapple_coverage *coverage) {
    if (material->mode != DAPPLE_ALPHA_BLEND)
        return material->transmissive && !test->allow_opaque ? coverage->visible : 0;
    const double solid =
        test->allow_opaque && coverage->factor >= 1 ? coverage->histogram[DAPPLE_ALPHA_BINS - 1] : 0;
    return coverage->factor > 0 ? 1 - coverage->histogram[0] - solid : 0;
}

const char *dp_advise_on_bake(const dapple_scene_material *material, const dapple_material *test,
                              const dapple_stats *stats, const dapple_coverage *coverage) {
    const double unknown = dapple_unknown_share(stats),
                 lasting = share_needing_shader(material, test, coverage);
    /* Glass is the first to lose its micromap under a budget, and would gain nothing from a larger one. */
    if (!stats->bytes && unknown > MOSTLY && lasting < NEARLY_ALL)
        return "no micromap fits the budget; raise that or the material's priority";
    if (dp_may_gain_as_mask(material, stats) && !material->transmissive && dapple_is_cut_out(coverage))
        return "a blend is known only at alpha 0 and 1, but this is a cut-out; --blend auto masks the "
               "cut-outs and leaves glass alone";
    if (unknown <= MOSTLY)
        return NULL;
    if (lasting <= MOSTLY * unknown)
        return "`dapple report` shows whether more bytes would help";
    return material->transmissive && !test->allow_opaque
               ? "the visible side of a transmissive material stays unknown, unless a config sets "
                 "allow-opaque"
               : "a translucent surface needs its shader wherever it shows, so keep it blended";
}
