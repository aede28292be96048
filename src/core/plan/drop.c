#include "core/plan/drop.h"

#include "base/error.h"
#include "base/keys.h"
#include "base/memory.h"
#include "core/plan/weights.h"

#include <math.h>

uint64_t dp_index_bytes(const dp_pending_set *pending, uint32_t index_size) {
    uint64_t triangles = 0;
    for (uint32_t m = 0; m < pending->mesh_count; m++)
        triangles += pending->meshes[m].index_size ? pending->meshes[m].triangle_count : 0;
    return triangles * index_size;
}

static double known_at_best(const dp_pending_records *records, uint32_t number) {
    const dp_pending_record *record = &records->all[number];
    return 1 - record->unknown[record->max_level];
}

/* The most that a mesh's micromap could make known, per byte of its indices. */
static double mesh_yield(const dp_pending_records *records, uint32_t m, uint32_t index_size) {
    const dp_pending_set *pending = records->pending;
    const uint32_t count = pending->meshes[m].triangle_count,
                   *group_of = pending->group_of + pending->first_triangle[m];
    double known = 0;
    for (uint32_t t = 0; t < count; t++)
        known += dp_triangle_area(pending, m, t) * known_at_best(records, records->of_group[group_of[t]]);
    return known * dp_mesh_priority(pending, m) * pending->scale.worth / ((double)count * index_size);
}

typedef struct ranking {
    dp_ranked *meshes; /* best first */
    uint32_t count;
    uint64_t *room; /* per mesh: the bytes left for records if it is the last one kept */
    double *yields;
} ranking;

/* Lists the meshes whose indices fit. Returns whether any do not. */
static bool rank_meshes(ranking *r, const dp_pending_records *records, uint64_t bytes, uint32_t index_size) {
    dp_pending_set *pending = records->pending;
    uint32_t count = 0;
    for (uint32_t m = 0; m < pending->mesh_count; m++) {
        if (!pending->meshes[m].index_size || !pending->meshes[m].triangle_count)
            continue;
        r->yields[m] = mesh_yield(records, m, index_size);
        r->meshes[count++] = (dp_ranked){dp_descending_key(r->yields[m]), m};
    }
    dp_sort_ranked(r->meshes, r->meshes + count, count);
    for (uint32_t i = 0; i < count; i++) {
        dapple_mesh_map *mesh = &pending->meshes[r->meshes[i].value];
        const uint64_t needed = (uint64_t)mesh->triangle_count * index_size;
        if (needed > bytes) {
            mesh->index_size = 0;
            continue;
        }
        r->room[r->meshes[i].value] = bytes -= needed;
        r->meshes[r->count++] = r->meshes[i];
    }
    return r->count < count;
}

/* Tries giving up the worst 1, 2, 4... meshes. Counting all that they could know as lost errs towards
 * keeping them. */
static bool drop_poor_meshes(const ranking *r, const dp_curve *curve, uint32_t index_size) {
    dapple_mesh_map *meshes = curve->records->pending->meshes;
    double least = INFINITY, lost = 0, price = 1;
    uint32_t best = 0;
    for (uint32_t dropped = 0; dropped < r->count && lost < least; dropped++) {
        const uint32_t last = r->meshes[r->count - 1 - dropped].value;
        if ((dropped & (dropped - 1)) == 0 || dropped < 8) {
            const dp_choice choice = dp_choose(curve, &(dp_goal){0, r->room[last], -1}, price, 0);
            const double loss = lost + choice.loss;
            price = choice.price;
            best = loss < least ? dropped : best;
            least = DP_MIN(loss, least);
        }
        lost += r->yields[last] * meshes[last].triangle_count * index_size;
    }
    for (uint32_t place = r->count - best; place < r->count; place++)
        meshes[r->meshes[place].value].index_size = 0;
    return best > 0;
}

dapple_status dp_drop_meshes(const dp_pending_records *records, const dp_curve *curve, uint64_t bytes,
                             uint32_t index_size, bool *dropped, dapple_error *error) {
    dp_pending_set *pending = records->pending;
    const dapple_host *host = &pending->workers->host;
    ranking r = {.meshes = dp_alloc(host, pending->mesh_count, 2 * sizeof *r.meshes),
                 .room = dp_alloc(host, pending->mesh_count, sizeof *r.room),
                 .yields = dp_alloc(host, pending->mesh_count, sizeof *r.yields)};
    dapple_status status = r.meshes && r.room && r.yields ? DAPPLE_OK : DP_OUT_OF_MEMORY(error);
    *dropped = status == DAPPLE_OK && (rank_meshes(&r, records, bytes, index_size) ||
                                       (curve && r.count > 1 && drop_poor_meshes(&r, curve, index_size)));
    if (*dropped)
        status = dp_weigh_groups(pending, error);
    dp_free(host, r.meshes);
    dp_free(host, r.room);
    dp_free(host, r.yields);
    return status;
}

static dapple_status drop_least_useful(dp_pending_records *records, dp_ranked *ranked, uint64_t most,
                                       dp_weight_sum *lost, dapple_error *error) {
    dp_pending_set *pending = records->pending;
    uint32_t count = 0;
    for (uint32_t i = 0; i < records->count; i++)
        if (records->all[i].stored->count)
            ranked[count++] =
                (dp_ranked){dp_descending_key(records->all[i].weight.worth * known_at_best(records, i)), i};
    dp_sort_ranked(ranked, ranked + count, count);
    for (uint64_t place = most; place < count; place++) {
        dp_pending_record *record = &records->all[ranked[place].value];
        const dp_tree tree = dp_tree_of(record->stored);
        const double known = known_at_best(records, ranked[place].value);
        dp_add_weight(lost, record->weight.worth * known, record->weight.area * known);
        record->stored =
            dp_store_lowered(pending->store, 0, &tree, 0, (dapple_format)record->stored->format, NULL);
        if (!record->stored)
            return DP_OUT_OF_MEMORY(error);
    }
    for (uint32_t p = 0; p < pending->group_count; p++)
        pending->trees[p] = records->all[records->of_group[p]].stored;
    return DAPPLE_OK;
}

dapple_status dp_drop_records(dp_pending_set *pending, uint64_t most, dp_weight_sum *lost,
                              dapple_error *error) {
    if (most >= pending->group_count)
        return DAPPLE_OK;
    dp_pending_records records;
    dp_forecast *forecasts = pending->forecasts; /* they are of other trees */
    pending->forecasts = NULL;
    dapple_status status = dp_records_create(&records, pending, false, error);
    dp_ranked *ranked = dp_alloc(&pending->workers->host, records.count, 2 * sizeof *ranked);
    if (status == DAPPLE_OK)
        status = ranked ? drop_least_useful(&records, ranked, most, lost, error) : DP_OUT_OF_MEMORY(error);
    dp_free(&pending->workers->host, ranked);
    dp_records_destroy(&records);
    pending->forecasts = forecasts;
    return status;
}
