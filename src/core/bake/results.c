#include "core/bake/results.h"

#include "base/atomic.h"
#include "base/error.h"
#include "core/bake/levels.h"

enum {
    WORDS_PER_TASK = 1 << 14,
    WORDS_PER_RESULT = 8 /* what keeping any result costs, beside reading its words */
};

/* A fixed level stays as it is, unless nothing is known. Others drop as far as loses nothing. */
static dp_stored_tree *store_pinned(const dapple_baker *baker, uint32_t m, const dp_tree *tree,
                                    uint32_t worker, bool *added) {
    const dapple_mesh *mesh = &baker->meshes[m];
    const dapple_format format = baker->classes.of_mesh[m].format;
    const bool fixed = !mesh->levels && mesh->surface.material->level_rule == DAPPLE_LEVEL_FIXED;
    const uint32_t level = !fixed ? dp_tree_lossless_level(tree) : dp_tree_knows_any(tree) ? tree->level : 0;
    return level < tree->level ? dp_store_lowered(baker->pending.store, worker, tree, level, format, added)
                               : dp_store_add(baker->pending.store, worker, tree, format, added);
}

bool dp_keep_tree(dapple_baker *baker, const dapple_job *job, const dp_tree *tree, uint32_t worker,
                  uint64_t *bytes) {
    dp_pending_set *pending = &baker->pending;
    if (job->probe) {
        float shares[DAPPLE_MAX_LEVEL + 1];
        dp_unknown_shares(tree, shares);
        baker->probes[job->id].unknown = shares[tree->level];
        return true;
    }
    const bool pinned = pending->pinned[job->id];
    bool added = false;
    baker->groups[job->id].classified = job->level;
    if (!pinned)
        dp_review_tree(baker, job->id, tree);
    const dapple_format format = baker->classes.of_mesh[job->mesh].format;
    /* The marks in a 2-state tree go when it is lowered. A single state is lowered only if it may improve. */
    const uint32_t state =
        format == DAPPLE_FORMAT_2_STATE && (pinned || pending->forecasts[job->id].reducible == 0)
            ? tree->top & 1u
            : tree->top;
    dp_stored_tree *stored = !tree->count ? dp_store_uniform(pending->store, state)
                             : pinned     ? store_pinned(baker, job->mesh, tree, worker, &added)
                                          : dp_store_add(pending->store, worker, tree, format, NULL);
    if (!stored)
        return false;
    pending->trees[job->id] = stored;
    *bytes += added ? dapple_record_bytes(stored->level, stored->format) : 0;
    return true;
}

dapple_status dp_count_pinned(dapple_baker *baker, uint64_t bytes) {
    return bytes && dp_atomic_add(&baker->pinned_bytes, bytes) > baker->aims.goal.bytes ? DAPPLE_ERROR_LIMIT
                                                                                        : DAPPLE_OK;
}

typedef struct result_list {
    dapple_baker *baker;
    const dapple_job *jobs;
    const dapple_job_result *results;
} result_list;

static bool read_result(const dapple_job_result *result, uint32_t level, uint32_t *words, dp_tree *tree) {
    if (result->states)
        *tree = dp_tree_from_states(result->states, level, DAPPLE_FORMAT_4_STATE, words);
    else if (result->word_count)
        return dp_tree_import(result->words, result->word_count, level, words, tree);
    else
        *tree = dp_tree_written(words, words, level, result->state);
    return result->states || result->state <= DAPPLE_UNKNOWN_OPAQUE;
}

static dapple_status store_results(void *context, uint32_t first, uint32_t end, uint32_t worker,
                                   dapple_error *error) {
    const result_list *list = context;
    uint64_t bytes = 0;
    for (uint32_t i = first; i < end; i++) {
        const dapple_job *job = &list->jobs[i];
        const dp_scratch *scratch = dp_store_scratch(list->baker->pending.store, worker, job->level);
        dp_tree tree;
        if (scratch && !read_result(&list->results[i], job->level, scratch->words[0], &tree))
            return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT,
                           "the back end's results[%u] is neither a state nor a whole tree of level %u",
                           (unsigned)i, job->level);
        if (!scratch || !dp_keep_tree(list->baker, job, &tree, worker, &bytes))
            return DP_OUT_OF_MEMORY(error);
    }
    return dp_count_pinned(list->baker, bytes);
}

dapple_status dapple_baker_store(dapple_baker *baker, const dapple_job *jobs,
                                 const dapple_job_result *results, uint32_t count, dapple_error *error) {
    uint64_t words = 1;
    for (uint32_t i = 0; i < count; i++)
        words +=
            WORDS_PER_RESULT + (results[i].states ? dp_most_words(jobs[i].level) : results[i].word_count);
    const uint32_t grain = (uint32_t)((uint64_t)count * WORDS_PER_TASK / words) + 1;
    return dp_parallel_ranges(&baker->workers, count, grain, store_results,
                              &(result_list){baker, jobs, results}, error);
}
