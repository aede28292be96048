/* Threads share one hash table of triangles. Whichever triangle claims a slot leads its equals. If that was
 * not the first of them, the first takes over afterwards, so the threads leave no trace. */
#include "core/bake/groups.h"

#include "base/atomic.h"
#include "base/bits.h"
#include "base/error.h"

enum {
    TRIANGLES_PER_TASK = 1 << 14,
    SLOTS_PER_TASK = 1 << 19 /* a huge page */
};

typedef struct table {
    dapple_baker *baker;
    uint32_t *slots; /* a triangle's number + 1, under as many bits of its hash as fit */
    uint32_t slot_mask, number_mask;
    bool shared;           /* by several threads */
    uint32_t *leaders;     /* per task: how many it has, and then the number of its first group */
    uint64_t late_leaders; /* triangles that come before their leaders */
} table;

/* Bit by bit, so that NaN equals itself. */
static void note_differences(const dp_corner_batch *a, const dp_corner_batch *b,
                             uint32_t differing[DP_BATCH]) {
    for (int c = 0; c < 3; c++)
        for (int i = 0; i < DP_BATCH; i++)
            differing[i] |= (dp_bits_of(a->uvs[c][0][i]) ^ dp_bits_of(b->uvs[c][0][i])) |
                            (dp_bits_of(a->uvs[c][1][i]) ^ dp_bits_of(b->uvs[c][1][i]));
    for (int c = 0; (a->has_alphas || b->has_alphas) && c < 3; c++)
        for (int i = 0; i < DP_BATCH; i++)
            differing[i] |= dp_bits_of(a->has_alphas ? a->alphas[c][i] : 1) ^
                            dp_bits_of(b->has_alphas ? b->alphas[c][i] : 1);
}

/* Vertex alphas of 1 add nothing, so that they match no vertex alpha. */
static void mix(const dp_corner_batch *batch, uint32_t count, uint64_t *hashes) {
    static const uint64_t factors[3] = {0x9e3779b97f4a7c15u, 0xc2b2ae3d27d4eb4fu, 0xbf58476d1ce4e5b9u};
    for (uint32_t i = 0; batch->has_alphas && i < count; i++)
        for (int c = 0; c < 3; c++)
            hashes[i] += (dp_bits_of(batch->alphas[c][i]) ^ dp_bits_of(1)) * factors[c];
    for (uint32_t i = 0; i < count; i++) {
        uint64_t hash = hashes[i];
        for (int c = 0; c < 3; c++) {
            hash =
                (hash ^ (dp_bits_of(batch->uvs[c][0][i]) | (uint64_t)dp_bits_of(batch->uvs[c][1][i]) << 32)) *
                factors[c];
            hash ^= hash >> 32;
        }
        hashes[i] = hash * factors[0];
    }
}

/* A run of one mesh's triangles on their way through the table. */
typedef struct search {
    uint32_t mesh, count;
    uint32_t triangles[DP_BATCH];
    uint64_t hashes[DP_BATCH];
    uint32_t slots[DP_BATCH];
    uint32_t *matches; /* by number in the bake: itself, or one with the same hash */
    dp_corner_batch corners;
} search;

static void hash_triangles(const dapple_baker *baker, search *s) {
    const dapple_mesh *mesh = &baker->meshes[s->mesh];
    const dp_material_class *kind = &baker->classes.of_mesh[s->mesh];
    for (uint32_t i = 0; i < DP_BATCH; i++)
        s->hashes[i] = (uint64_t)kind->number << 4;
    for (uint32_t i = 0; mesh->levels && i < s->count; i++)
        s->hashes[i] |= mesh->levels[s->triangles[i]];
    for (const dp_mip_view *view = kind->views; view; view = dp_next_surface(kind, view)) {
        dp_corner_batch variant, *batch = view->surface ? &variant : &s->corners;
        dp_read_batch(mesh, view->surface, &view->mapping, s->triangles, s->count, batch);
        mix(batch, s->count, s->hashes);
    }
}

/* Goes on from a triangle's slot until it claims one, or finds its hash. Returns whether it found it. */
DP_INLINE bool find_slot(const table *in, search *s, uint32_t i, uint32_t number) {
    const uint32_t tag = (uint32_t)s->hashes[i] & ~in->number_mask, entry = tag | (number + 1);
    for (uint32_t slot = s->slots[i];; slot++) {
        uint32_t *at = &in->slots[slot & in->slot_mask];
        const uint32_t held = in->shared ? dp_atomic_claim(at, entry) : *at;
        if (!held && !in->shared)
            *at = entry;
        if (!held || (held & ~in->number_mask) == tag) {
            s->slots[i] = slot + 1;
            s->matches[i] = held ? (held & in->number_mask) - 1 : number;
            return held != 0;
        }
    }
}

/* Compares the triangles in `open` whose matches lie in the same mesh as the first one's. Returns those,
 * and in `wrong` the ones that differ. */
static uint32_t compare(const dapple_baker *baker, const search *s, uint32_t open, uint32_t *wrong) {
    const uint32_t *starts = baker->pending.first_triangle, lead = s->matches[dp_lowest_bit(open)];
    const uint32_t m = dp_find_run(starts, baker->mesh_count, lead), start = starts[m],
                   size = starts[m + 1] - start;
    const dapple_mesh *ours = &baker->meshes[s->mesh], *theirs = &baker->meshes[m];
    const dp_material_class *kind = &baker->classes.of_mesh[s->mesh];
    uint32_t others[DP_BATCH], differing[DP_BATCH] = {0}, compared = 0;
    for (uint32_t i = 0; i < s->count; i++) {
        const bool within = s->matches[i] - start < size;
        others[i] = (within ? s->matches[i] : lead) - start;
        compared |= (uint32_t)within << i;
    }
    *wrong = compared &= open;
    if (baker->classes.of_mesh[m].number != kind->number)
        return compared;
    for (uint32_t i = 0; ours->levels && i < s->count; i++)
        differing[i] = ours->levels[s->triangles[i]] ^ theirs->levels[others[i]];
    for (const dp_mip_view *view = kind->views; view; view = dp_next_surface(kind, view)) {
        dp_corner_batch variant, other;
        if (view->surface)
            dp_read_batch(ours, view->surface, &view->mapping, s->triangles, s->count, &variant);
        dp_read_batch(theirs, view->surface, &view->mapping, others, s->count, &other);
        note_differences(view->surface ? &variant : &s->corners, &other, differing);
    }
    uint32_t unequal = 0;
    for (uint32_t i = 0; i < s->count; i++)
        unequal |= (uint32_t)(differing[i] != 0) << i;
    *wrong &= unequal;
    return compared;
}

static void match_batch(const table *in, uint32_t m, uint32_t first, uint32_t count) {
    const uint32_t start = in->baker->pending.first_triangle[m] + first;
    search s;
    s.mesh = m;
    s.count = count;
    s.matches = in->baker->pending.group_of + start;
    for (uint32_t i = 0; i < DP_BATCH; i++)
        s.triangles[i] = first + i;
    hash_triangles(in->baker, &s);
    for (uint32_t i = 0; i < count; i++) {
        s.slots[i] = (uint32_t)(s.hashes[i] >> 32);
        DP_PREFETCH(&in->slots[s.slots[i] & in->slot_mask]);
    }
    uint32_t open = 0, wrong;
    for (uint32_t i = 0; i < count; i++)
        open |= (uint32_t)find_slot(in, &s, i, start + i) << i;
    while (open) {
        open &= ~compare(in->baker, &s, open, &wrong);
        for (; wrong; wrong &= wrong - 1)
            open |= (uint32_t)find_slot(in, &s, dp_lowest_bit(wrong), start + dp_lowest_bit(wrong))
                    << dp_lowest_bit(wrong);
    }
}

static dapple_status clear_slots(void *context, uint32_t first, uint32_t end, uint32_t worker,
                                 dapple_error *error) {
    (void)worker, (void)error;
    const table *in = context;
    memset(in->slots + first, 0, (end - first) * sizeof *in->slots);
    return DAPPLE_OK;
}

static dapple_status match_range(void *context, uint32_t first, uint32_t end, uint32_t worker,
                                 dapple_error *error) {
    (void)worker, (void)error;
    table *in = context;
    /* A copy, which the compiler knows that no store to a slot can change. */
    const table own = {.baker = in->baker,
                       .slots = in->slots,
                       .slot_mask = in->slot_mask,
                       .number_mask = in->number_mask,
                       .shared = in->shared};
    const uint32_t *starts = in->baker->pending.first_triangle, *leader_of = in->baker->pending.group_of;
    for (uint32_t m = dp_find_run(starts, in->baker->mesh_count, first), t = first, count; t < end;
         t += count) {
        while (t == starts[m + 1])
            m++;
        count = DP_MIN(DP_MIN(end, starts[m + 1]) - t, DP_BATCH);
        match_batch(&own, m, t - starts[m], count);
    }
    uint32_t leaders = 0, late = 0;
    for (uint32_t t = first; t < end; t++) {
        leaders += leader_of[t] == t;
        late += leader_of[t] > t;
    }
    in->leaders[first / TRIANGLES_PER_TASK] = leaders;
    dp_atomic_add(&in->late_leaders, late);
    return DAPPLE_OK;
}

static void let_firsts_lead(const table *in, uint32_t triangles) {
    uint32_t *leader_of = in->baker->pending.group_of;
    for (uint32_t t = 0; t < triangles; t++) {
        const uint32_t leader = leader_of[t];
        if (leader > t && leader_of[leader] == leader) {
            leader_of[leader] = t;
            in->leaders[leader / TRIANGLES_PER_TASK]--;
            in->leaders[t / TRIANGLES_PER_TASK]++;
        }
        leader_of[t] = leader_of[leader];
    }
}

/* The table has done its work, so its slots now hold each leader's group. */
static dapple_status number_leaders(void *context, uint32_t first, uint32_t end, uint32_t worker,
                                    dapple_error *error) {
    (void)worker, (void)error;
    const table *in = context;
    dapple_baker *baker = in->baker;
    const uint32_t *starts = baker->pending.first_triangle, *leader_of = baker->pending.group_of;
    uint32_t g = in->leaders[first / TRIANGLES_PER_TASK];
    for (uint32_t m = dp_find_run(starts, baker->mesh_count, first); first < end; first = starts[++m]) {
        for (uint32_t t = first, start = starts[m], stop = DP_MIN(end, starts[m + 1]); t < stop; t++)
            if (leader_of[t] == t) {
                baker->groups[g].triangle = t - start;
                in->slots[t] = g++;
            }
        if (starts[m + 1] <= end)
            baker->first_group[m + 1] = g;
    }
    return DAPPLE_OK;
}

static dapple_status follow_leaders(void *context, uint32_t first, uint32_t end, uint32_t worker,
                                    dapple_error *error) {
    (void)worker, (void)error;
    const table *in = context;
    uint32_t *group_of = in->baker->pending.group_of;
    for (uint32_t t = first; t < end; t++)
        group_of[t] = in->slots[group_of[t]];
    return DAPPLE_OK;
}

static dapple_status find_groups(table *in, uint32_t triangles, dapple_error *error) {
    dapple_baker *baker = in->baker;
    dp_workers *workers = &baker->workers;
    DP_TRY(dp_parallel_ranges(workers, in->slot_mask + 1, SLOTS_PER_TASK, clear_slots, in, error));
    dp_workers_progress_to(workers, 0.05f);
    DP_TRY(dp_parallel_ranges(workers, triangles, TRIANGLES_PER_TASK, match_range, in, error));
    if (in->late_leaders)
        let_firsts_lead(in, triangles);
    const uint32_t count =
        dp_counts_to_starts(in->leaders, (triangles + TRIANGLES_PER_TASK - 1) / TRIANGLES_PER_TASK);
    baker->groups = dp_alloc_shared(workers, count, sizeof *baker->groups);
    if (!baker->groups)
        return DP_OUT_OF_MEMORY(error);
    DP_TRY(dp_parallel_ranges(workers, triangles, TRIANGLES_PER_TASK, number_leaders, in, error));
    /* No task need have come by a mesh that has no triangles. */
    for (uint32_t m = 0; m < baker->mesh_count; m++)
        baker->first_group[m + 1] = DP_MAX(baker->first_group[m], baker->first_group[m + 1]);
    return dp_parallel_ranges(workers, triangles, 4 * TRIANGLES_PER_TASK, follow_leaders, in, error);
}

dapple_status dp_find_groups(dapple_baker *baker, dapple_error *error) {
    const dapple_host *host = &baker->workers.host;
    const uint32_t triangles = baker->pending.first_triangle[baker->mesh_count],
                   bits = dp_bit_length(triangles);
    table in = {.baker = baker,
                .slots = dp_alloc_shared(&baker->workers, (size_t)2 << bits, sizeof *in.slots),
                .slot_mask = (2u << bits) - 1,
                .number_mask = (1u << bits) - 1,
                .shared = baker->workers.count > 1 && triangles > TRIANGLES_PER_TASK,
                .leaders = dp_alloc(host, triangles / TRIANGLES_PER_TASK + 1, sizeof *in.leaders)};
    baker->first_group = dp_alloc_zero(host, baker->mesh_count + (size_t)1, sizeof *baker->first_group);
    const dapple_status status = in.slots && in.leaders && baker->first_group
                                     ? find_groups(&in, triangles, error)
                                     : DP_OUT_OF_MEMORY(error);
    dp_free(host, in.slots);
    dp_free(host, in.leaders);
    DP_TRY(status);
    return dp_pending_add_groups(&baker->pending, baker->first_group[baker->mesh_count], error);
}
