#include "core/bake/uniform_groups.h"

#include "base/error.h"
#include "base/memory.h"

enum {
    STATES = 4,
    KEPT = STATES /* in place of a state */
};

typedef struct task_tally {
    uint32_t kept;           /* how many, and then the new number of the first */
    uint32_t firsts[STATES]; /* the first group in each state, if there is any */
    dp_weight_sum sums[STATES];
} task_tally;

/* While groups move, an old one's `wanted` holds its state or KEPT, and its `triangle` how many of the groups
 * before it are kept. */
typedef struct joining {
    dapple_baker *baker;
    uint32_t grain;
    task_tally *tallies;
    uint32_t numbers[STATES]; /* of the joined groups */
    dp_group *groups;
    dp_pending_set joined;
} joining;

static void tally_groups(void *context, uint32_t first, uint32_t end) {
    const joining *j = context;
    const dp_pending_set *pending = &j->baker->pending;
    task_tally tally = {.firsts = {UINT32_MAX, UINT32_MAX, UINT32_MAX, UINT32_MAX}};
    for (uint32_t g = end; g-- > first;) {
        const uint32_t state = pending->trees[g]->top;
        const bool stays = state < STATES && !pending->pinned[g] && pending->forecasts[g].reducible == 0;
        j->baker->groups[g].wanted = (uint8_t)(stays ? state : KEPT);
        tally.kept += !stays;
        if (stays) {
            tally.firsts[state] = g;
            dp_add_weight(&tally.sums[state], pending->weights[g].worth, pending->weights[g].area);
        }
    }
    j->tallies[first / j->grain] = tally;
}

/* The first group in each state is kept, and takes the others in. Returns the new number of groups. */
static uint32_t keep_firsts(const joining *j, uint32_t firsts[STATES]) {
    dp_pending_set *pending = &j->baker->pending;
    dp_weight_sum sums[STATES] = {{0}};
    uint32_t count = 0;
    for (uint32_t task = 0; task * j->grain < pending->group_count; task++) {
        task_tally *tally = &j->tallies[task];
        const uint32_t before = count;
        count += tally->kept;
        tally->kept = before;
        for (uint32_t state = 0; state < STATES; state++) {
            dp_add_weight(&sums[state], tally->sums[state].worth, tally->sums[state].area);
            count += firsts[state] == UINT32_MAX && tally->firsts[state] != UINT32_MAX;
            firsts[state] = DP_MIN(tally->firsts[state], firsts[state]);
        }
    }
    for (uint32_t state = 0; state < STATES; state++)
        if (firsts[state] != UINT32_MAX) {
            j->baker->groups[firsts[state]].wanted = KEPT;
            pending->weights[firsts[state]] = (dp_weight){(float)sums[state].worth, (float)sums[state].area};
        }
    return count;
}

static void move_groups(void *context, uint32_t first, uint32_t end) {
    const joining *j = context;
    const dp_pending_set *from = &j->baker->pending, *to = &j->joined;
    for (uint32_t g = first, next = j->tallies[first / j->grain].kept; g < end; g++) {
        dp_group *group = &j->baker->groups[g];
        if (group->wanted == KEPT) {
            j->groups[next] = *group;
            j->groups[next].wanted = group->classified;
            to->trees[next] = from->trees[g];
            to->pinned[next] = from->pinned[g];
            to->weights[next] = from->weights[g];
            to->forecasts[next] = from->forecasts[g];
        }
        group->triangle = next;
        next += group->wanted == KEPT;
    }
}

static void renumber_triangles(void *context, uint32_t first, uint32_t end) {
    const joining *j = context;
    uint32_t *group_of = j->joined.group_of;
    for (uint32_t t = first; t < end; t++) {
        const dp_group *old = &j->baker->groups[group_of[t]];
        group_of[t] = old->wanted == KEPT ? old->triangle : j->numbers[old->wanted];
    }
}

static dapple_status join(joining *j, dapple_error *error) {
    dapple_baker *baker = j->baker;
    dp_workers *workers = &baker->workers;
    const dp_pending_set old = baker->pending;
    uint32_t firsts[STATES] = {UINT32_MAX, UINT32_MAX, UINT32_MAX, UINT32_MAX};
    dp_parallel_pass(workers, old.group_count, j->grain, tally_groups, j);
    const uint32_t count = keep_firsts(j, firsts);
    j->joined = old;
    j->joined.group_count = count;
    j->joined.trees = dp_alloc(&workers->host, count, sizeof(dp_stored_tree *));
    j->joined.pinned = dp_alloc(&workers->host, count, sizeof *old.pinned);
    j->joined.weights = dp_alloc(&workers->host, count, sizeof *old.weights);
    j->joined.forecasts = dp_alloc(&workers->host, count, sizeof *old.forecasts);
    j->groups = dp_alloc(&workers->host, count, sizeof *j->groups);
    if (!j->joined.trees || !j->joined.pinned || !j->joined.weights || !j->joined.forecasts || !j->groups)
        return DP_OUT_OF_MEMORY(error);
    dp_parallel_pass(workers, old.group_count, j->grain, move_groups, j);
    for (uint32_t state = 0; state < STATES; state++)
        j->numbers[state] = firsts[state] != UINT32_MAX ? baker->groups[firsts[state]].triangle : 0;
    dp_parallel_pass(workers, old.first_triangle[old.mesh_count], 4 * DP_GROUPS_PER_TASK, renumber_triangles,
                     j);
    for (uint32_t *first = baker->first_group; first <= baker->first_group + old.mesh_count; first++)
        *first = *first < old.group_count ? baker->groups[*first].triangle : count;

    /* The old arrays take the place of the new ones, to be freed. */
    dp_group *old_groups = baker->groups;
    baker->groups = j->groups;
    baker->pending = j->joined;
    j->groups = old_groups;
    j->joined = old;
    return DAPPLE_OK;
}

dapple_status dp_join_uniform_groups(dapple_baker *baker, dapple_error *error) {
    const dapple_host *host = &baker->workers.host;
    joining j = {.baker = baker,
                 .grain = dp_grain(baker->pending.group_count, DP_GROUPS_PER_TASK),
                 .tallies = dp_alloc(host, DP_MOST_TASKS, sizeof *j.tallies)};
    const dapple_status status = j.tallies ? join(&j, error) : DP_OUT_OF_MEMORY(error);
    dp_free(host, j.tallies);
    dp_free(host, j.groups);
    dp_pending_free_groups(&j.joined, host);
    return status;
}
