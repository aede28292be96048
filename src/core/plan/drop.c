#include "core/plan/drop.h"

#include "base/error.h"
#include "base/memory.h"

#include <math.h>

uint64_t dp_index_bytes(const dp_draft *draft, uint32_t index_size) {
    uint64_t triangles = 0;
    for (uint32_t m = 0; m < draft->mesh_count; m++)
        triangles += draft->meshes[m].index_size ? draft->meshes[m].triangle_count : 0;
    return triangles * index_size;
}

static double known_at_best(const dp_items *items, uint32_t number) {
    const dp_item *item = &items->all[number];
    return 1 - dp_item_curve(items, item)[item->shape->level];
}

/* The most that a mesh's micromap could make known, per byte of its indices. */
static double mesh_yield(const dp_items *items, const dp_scale *scale, uint32_t m, uint32_t index_size) {
    const dp_draft *draft = items->draft;
    const uint32_t count = draft->meshes[m].triangle_count,
                   *pieces = draft->pieces + draft->first_triangle[m];
    double known = 0;
    for (uint32_t t = 0; t < count; t++)
        known += dp_triangle_area(draft, scale, m, t) * known_at_best(items, items->of_piece[pieces[t]]);
    return known * dp_mesh_priority(draft, m) * scale->worth / ((double)count * index_size);
}

typedef struct ranking {
    dp_ranked *meshes; /* best first */
    uint32_t count;
    uint64_t *room; /* per mesh: the bytes left for records if it is the last one kept */
    double *yields;
} ranking;

/* Lists the meshes whose indices fit. Returns whether any do not. */
static bool rank_meshes(ranking *r, const dp_items *items, uint64_t bytes, uint32_t index_size) {
    dp_draft *draft = items->draft;
    const dp_scale scale = dp_draft_scale(draft);
    uint32_t count = 0;
    for (uint32_t m = 0; m < draft->mesh_count; m++) {
        if (!draft->meshes[m].index_size || !draft->meshes[m].triangle_count)
            continue;
        r->yields[m] = mesh_yield(items, &scale, m, index_size);
        r->meshes[count++] = (dp_ranked){dp_descending_key(r->yields[m]), m};
    }
    dp_sort_ranked(r->meshes, r->meshes + count, count);
    for (uint32_t i = 0; i < count; i++) {
        dapple_mesh_map *mesh = &draft->meshes[r->meshes[i].value];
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
static bool drop_poor_meshes(const ranking *r, const dp_steps *steps, uint32_t index_size) {
    dapple_mesh_map *meshes = steps->items->draft->meshes;
    double least = INFINITY, lost = 0;
    uint32_t best = 0;
    for (uint32_t dropped = 0; dropped < r->count && lost < least; dropped++) {
        const uint32_t last = r->meshes[r->count - 1 - dropped].value;
        if ((dropped & (dropped - 1)) == 0 || dropped < 8) {
            const double loss = lost + dp_choose(steps, &(dp_goal){0, r->room[last], -1}).loss;
            best = loss < least ? dropped : best;
            least = DP_MIN(loss, least);
        }
        lost += r->yields[last] * meshes[last].triangle_count * index_size;
    }
    for (uint32_t place = r->count - best; place < r->count; place++)
        meshes[r->meshes[place].value].index_size = 0;
    return best > 0;
}

static dapple_status weigh_again(dp_steps *steps, dapple_error *error) {
    DP_TRY(dp_draft_weigh(steps->items->draft, error));
    dp_items_weigh(steps->items);
    return dp_steps_list(steps, steps->items, error);
}

dapple_status dp_drop_meshes(dp_steps *steps, const dp_goal *goal, uint32_t index_size, dapple_error *error) {
    const dp_draft *draft = steps->items->draft;
    const dapple_host *host = &draft->workers->host;
    ranking r = {.meshes = dp_alloc(host, draft->mesh_count, 2 * sizeof *r.meshes),
                 .room = dp_alloc(host, draft->mesh_count, sizeof *r.room),
                 .yields = dp_alloc(host, draft->mesh_count, sizeof *r.yields)};
    dapple_status status = r.meshes && r.room && r.yields ? DAPPLE_OK : DP_OUT_OF_MEMORY(error);
    if (status == DAPPLE_OK && rank_meshes(&r, steps->items, goal->bytes, index_size))
        status = weigh_again(steps, error);
    /* A goal for the unknown share counts every mesh's area, whatever its worth. */
    if (status == DAPPLE_OK && goal->unknown < 0 && r.count > 1 && drop_poor_meshes(&r, steps, index_size))
        status = weigh_again(steps, error);
    dp_free(host, r.meshes);
    dp_free(host, r.room);
    dp_free(host, r.yields);
    return status;
}

static dapple_status drop_least_useful(dp_items *items, dp_ranked *ranked, uint64_t most,
                                       dapple_error *error) {
    dp_draft *draft = items->draft;
    uint32_t count = 0;
    for (uint32_t i = 0; i < items->count; i++)
        if (items->all[i].shape->count)
            ranked[count++] =
                (dp_ranked){dp_descending_key(items->all[i].weight.worth * known_at_best(items, i)), i};
    dp_sort_ranked(ranked, ranked + count, count);
    for (uint64_t place = most; place < count; place++) {
        dp_item *item = &items->all[ranked[place].value];
        const dp_tree tree = dp_shape_tree(item->shape);
        item->shape = dp_store_lowered(draft->store, 0, &tree, 0, (dapple_format)item->shape->format, NULL);
        if (!item->shape)
            return DP_OUT_OF_MEMORY(error);
    }
    for (uint32_t p = 0; p < draft->piece_count; p++)
        draft->shapes[p] = items->all[items->of_piece[p]].shape;
    return DAPPLE_OK;
}

dapple_status dp_drop_records(dp_draft *draft, uint64_t most, dapple_error *error) {
    if (most >= draft->piece_count)
        return DAPPLE_OK;
    dp_items items;
    dapple_status status = dp_items_create(&items, draft, error);
    dp_ranked *ranked = dp_alloc(&draft->workers->host, items.count, 2 * sizeof *ranked);
    if (status == DAPPLE_OK)
        status = ranked ? drop_least_useful(&items, ranked, most, error) : DP_OUT_OF_MEMORY(error);
    dp_free(&draft->workers->host, ranked);
    dp_items_destroy(&items);
    return status;
}
