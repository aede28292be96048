/* The passes over triangles and words, in order, and how many workgroups each takes. */
#include "vulkan/baker/baker.h"

/* In micro-triangles: what a pass costs for each triangle, and for each word. */
#define TRIANGLE_WORK 16
#define CLASSIFY_WORK 16
#define MOVE_WORK 1

/* Up to this many workgroups classify only DP_VK_EVEN_WORDS each. */
#define EVEN_GROUPS (4 * DP_VK_BUSY_GROUPS)

/* Past this many workgroups that move or compare, each takes several words for a lane, up to the second
 * number, to share their job's look-up. */
#define MOVING_GROUPS 2048
#define WORDS_PER_LANE 16

static uint32_t groups_for_words(uint32_t words, uint32_t least_per_group, uint32_t busy_groups,
                                 uint32_t most_per_group) {
    const uint32_t busy = DP_MIN(dp_vk_groups_for(words, least_per_group), busy_groups);
    return DP_MAX(DP_MAX(busy, dp_vk_groups_for(words, most_per_group)), 1);
}

void dp_vk_count_groups(dp_vk_bake_constants *c) {
    c->scan_groups = DP_MIN(dp_vk_groups_for(c->triangle_count, DP_VK_GROUP), DP_VK_MOST_SCAN_GROUPS);
    c->classify_groups =
        DP_MAX(groups_for_words(c->max_words, DP_VK_CLASSIFY_GRAIN, DP_VK_BUSY_GROUPS, DP_VK_GROUP),
               DP_MIN(c->max_words / DP_VK_EVEN_WORDS, EVEN_GROUPS));
    c->word_groups = groups_for_words(c->max_words, DP_VK_GROUP, MOVING_GROUPS, DP_VK_GROUP * WORDS_PER_LANE);
}

static void add_triangle_pass(dp_vk_steps *steps, dp_vk_shader shader, bool waits) {
    dp_vk_steps_add(steps,
                    (dp_vk_step){shader, waits,
                                 .groups = dp_vk_groups_for(steps->constants.triangle_count, DP_VK_GROUP),
                                 .group_work = DP_VK_GROUP * TRIANGLE_WORK});
}

static uint32_t scan_group_work(const dp_vk_bake_constants *c) {
    return dp_vk_groups_for(c->triangle_count, c->scan_groups) * TRIANGLE_WORK;
}

static void add_scan_pass(dp_vk_steps *steps, dp_vk_shader shader, uint32_t pass) {
    const dp_vk_bake_constants *c = &steps->constants;
    dp_vk_steps_add(steps,
                    (dp_vk_step){shader, true, pass, c->scan_groups, .group_work = scan_group_work(c)});
}

/* As the shaders share `words` out, or with `exact` false at most that many. Some passes start with
 * workgroups that take triangles. */
static void size_word_pass(dp_vk_step *step, const dp_vk_bake_constants *c, uint32_t words, bool exact) {
    const bool classifies = step->shader == DP_VK_CLASSIFY || step->shader == DP_VK_CLASSIFY_PLAIN;
    uint32_t leading = step->shader == DP_VK_NUMBER && step->argument == 0 ? c->scan_groups : 0;
    if (step->shader == DP_VK_PACK) {
        words = dp_vk_wave_end(*c, step->argument, words) - DP_MIN(step->argument * c->wave_words, words);
        leading = dp_vk_index_groups(*c, step->argument);
    }
    const uint32_t groups = classifies ? c->classify_groups : c->word_groups;
    const uint32_t grain = classifies ? DP_VK_CLASSIFY_GRAIN : DP_VK_GROUP;
    const uint32_t each =
        (classifies ? dp_vk_words_to_classify : dp_vk_words_to_move)(DP_MAX(words, 1), groups);
    step->groups = leading + DP_MIN(dp_vk_groups_for(words, exact ? each : grain), groups);
    step->group_work =
        DP_MAX(each * (classifies ? CLASSIFY_WORK : MOVE_WORK), leading ? DP_VK_GROUP * TRIANGLE_WORK : 0);
}

static void add_word_pass(dp_vk_steps *steps, dp_vk_shader shader, uint32_t argument) {
    dp_vk_step step = {.shader = shader, .waits = true, .takes_words = true, .argument = argument};
    size_word_pass(&step, &steps->constants, steps->constants.max_words, false);
    dp_vk_steps_add(steps, step);
}

void dp_vk_add_classifying(dapple_vk_bake *bake, const dp_vk_tables *tables) {
    dp_vk_steps *steps = &bake->steps;
    /* It needs the tables and no texels, so it runs beside the copying of the mips, which has waited already.
     */
    add_triangle_pass(steps, tables->is_plain ? DP_VK_SHARE_BY_UVS_PLAIN : DP_VK_SHARE_BY_UVS,
                      bake->mips.count == 0);
    add_triangle_pass(steps, tables->is_plain ? DP_VK_MEASURE_PLAIN : DP_VK_MEASURE, true);
    if (!dp_vk_scan_is_one_to_one(tables->triangle_count))
        add_scan_pass(steps, DP_VK_ALLOT, 1);
    add_scan_pass(steps, DP_VK_ALLOT, 0);
    bake->first_word_step = steps->count;
    for (uint32_t view = 0; view < tables->most_views; view++)
        add_word_pass(steps, tables->is_plain ? DP_VK_CLASSIFY_PLAIN : DP_VK_CLASSIFY, view);
}

void dp_vk_add_packing(dapple_vk_bake *bake, bool has_2_state) {
    dp_vk_steps *steps = &bake->steps;
    const dp_vk_bake_constants *c = &steps->constants;
    add_triangle_pass(steps, DP_VK_SHARE_BY_CONTENT, true);
    /* See compare.glsl. */
    const bool separates = has_2_state || !dp_vk_scan_is_one_to_one(c->triangle_count);
    add_word_pass(steps, DP_VK_NUMBER, separates);
    if (separates)
        add_scan_pass(steps, DP_VK_NUMBER, 0);
    for (uint32_t wave = 0, end = 0; end < c->max_words; end = dp_vk_wave_end(*c, wave++, c->max_words))
        add_word_pass(steps, DP_VK_PACK, wave);
}

void dp_vk_trim_passes(dapple_vk_bake *bake) {
    for (size_t i = bake->steps.next; i < bake->steps.count; i++)
        if (bake->steps.list[i].takes_words)
            size_word_pass(&bake->steps.list[i], &bake->steps.constants, bake->counts->words, true);
}
