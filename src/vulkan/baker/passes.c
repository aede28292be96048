/* The passes over triangles and words, in order, and how many workgroups each takes. */
#include "vulkan/baker/baker.h"

/* In micro-triangles: what a pass costs for each triangle, and for each word. */
#define TRIANGLE_WORK 16
#define CLASSIFY_WORK 16
#define MOVE_WORK 1

/* Up to this many workgroups classify only DP_VK_EVEN_WORDS each. */
#define EVEN_GROUPS 2048

/* A workgroup that moves or compares takes up to this many words for each lane, to share their job's look-up.
 */
#define WORDS_PER_LANE 16

static uint32_t groups_for_words(uint32_t words, uint32_t least_per_group, uint32_t most_per_group) {
    const uint32_t busy = DP_MIN(dp_vk_groups_for(words, least_per_group), DP_VK_BUSY_GROUPS);
    return DP_MAX(DP_MAX(busy, dp_vk_groups_for(words, most_per_group)), 1);
}

void dp_vk_count_groups(dp_vk_bake_constants *c) {
    c->scan_groups = DP_MIN(dp_vk_groups_for(c->triangle_count, DP_VK_GROUP), DP_VK_MOST_SCAN_GROUPS);
    c->classify_groups = DP_MAX(groups_for_words(c->max_words, DP_VK_CLASSIFY_GRAIN, DP_VK_GROUP),
                                DP_MIN(c->max_words / DP_VK_EVEN_WORDS, EVEN_GROUPS));
    c->word_groups = groups_for_words(c->max_words, DP_VK_GROUP, DP_VK_GROUP * WORDS_PER_LANE);
}

static void add_triangle_pass(dp_vk_steps *steps, dp_vk_shader shader, bool waits) {
    dp_vk_steps_add(steps,
                    (dp_vk_step){shader, waits,
                                 .groups = dp_vk_groups_for(steps->constants.triangle_count, DP_VK_GROUP),
                                 .group_work = DP_VK_GROUP * TRIANGLE_WORK});
}

static void add_scan_pass(dp_vk_steps *steps, dp_vk_shader shader, uint32_t pass, bool waits) {
    const uint32_t groups = steps->constants.scan_groups;
    const uint32_t triangles = dp_vk_groups_for(steps->constants.triangle_count, groups);
    dp_vk_steps_add(steps,
                    (dp_vk_step){shader, waits, pass, groups, .group_work = triangles * TRIANGLE_WORK});
}

/* As the shaders share `words` out, or with `exact` false at most that many. */
static void size_word_pass(dp_vk_step *step, const dp_vk_bake_constants *c, uint32_t words, bool exact) {
    const bool classifies = step->shader == DP_VK_CLASSIFY || step->shader == DP_VK_CLASSIFY_PLAIN;
    if (step->shader == DP_VK_PACK)
        words = DP_MIN(words - DP_MIN(step->argument * c->wave_words, words), c->wave_words);
    const uint32_t groups = classifies ? c->classify_groups : c->word_groups;
    const uint32_t grain = classifies ? DP_VK_CLASSIFY_GRAIN : DP_VK_GROUP;
    const uint32_t each = dp_vk_words_per_group(DP_MAX(words, 1), groups, grain);
    step->groups = DP_MIN(dp_vk_groups_for(words, exact ? each : grain), groups);
    step->group_work = each * (classifies ? CLASSIFY_WORK : MOVE_WORK);
}

static void add_word_pass(dp_vk_steps *steps, dp_vk_shader shader, uint32_t argument) {
    dp_vk_step step = {.shader = shader, .waits = true, .argument = argument};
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
    for (uint32_t pass = dp_vk_scan_is_one_to_one(tables->triangle_count); pass < 2; pass++)
        add_scan_pass(steps, DP_VK_ALLOT, pass, true);
    bake->first_word_step = steps->count;
    for (uint32_t view = 0; view < tables->most_views; view++)
        add_word_pass(steps, tables->is_plain ? DP_VK_CLASSIFY_PLAIN : DP_VK_CLASSIFY, view);
}

void dp_vk_add_packing(dapple_vk_bake *bake) {
    dp_vk_steps *steps = &bake->steps;
    add_triangle_pass(steps, DP_VK_SHARE_BY_CONTENT, true);
    add_word_pass(steps, DP_VK_COMPARE, 0);
    add_scan_pass(steps, DP_VK_NUMBER, 0, false);
    add_scan_pass(steps, DP_VK_NUMBER, 1, true);
    for (uint32_t wave = 0; wave * steps->constants.wave_words < steps->constants.max_words; wave++)
        add_word_pass(steps, DP_VK_PACK, wave);
    /* The small records go below the words that the last wave reads, so this need not wait for it. */
    add_triangle_pass(steps, DP_VK_INDICES, false);
}

void dp_vk_trim_passes(dapple_vk_bake *bake) {
    for (size_t i = bake->steps.next; i < bake->steps.count; i++) {
        dp_vk_step *step = &bake->steps.list[i];
        if (step->shader == DP_VK_CLASSIFY || step->shader == DP_VK_CLASSIFY_PLAIN ||
            step->shader == DP_VK_COMPARE || step->shader == DP_VK_PACK)
            size_word_pass(step, &bake->steps.constants, bake->counts->words, true);
    }
}
