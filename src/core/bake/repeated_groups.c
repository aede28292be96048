#include "core/bake/repeated_groups.h"

#include "base/bits.h"
#include "base/error.h"
#include "base/memory.h"

/* Smaller triangles cost little more to classify than to compare. */
#define LEAST_TEXEL_LEVEL 6

/* Guard bands are alike if, with this many texels added, they differ by under a quarter. */
#define NEGLIGIBLE_GUARD 0.125

/* Equal for groups that may be joined. It has no padding. */
typedef struct shape {
    double uvs[3][2]; /* less whole periods */
    float alphas[3];
    uint32_t guards[2], mesh;
} shape;

typedef struct candidate {
    uint32_t group;
    float magnitudes[2]; /* of its UVs */
} candidate;

typedef struct joining {
    dapple_baker *baker;
    shape *shapes;
    candidate *candidates;
    size_t count, shape_room, candidate_room;
    uint32_t *numbers; /* of the shapes */
    uint32_t *targets; /* per group: the first that it is joined with, and in the end its new number */
} joining;

/* Whether a mesh reads its texture more than once over, and whole UVs are whole textures to it. */
static bool may_repeat(const dapple_baker *baker, uint32_t m) {
    const dapple_mesh *mesh = &baker->meshes[m];
    if (baker->first_group[m + 1] - baker->first_group[m] < 2 || mesh->variant_count ||
        baker->pending.pinned[baker->first_group[m]])
        return false;
    const dp_mip_view *view = baker->classes.of_mesh[m].views;
    const dp_mip_use *use = &baker->classes.uses[view->use];
    const dapple_image *mip = &use->key.texture->mips[use->key.mip];
    const float(*rows)[3] = view->mapping.transform;
    const int64_t across = (int64_t)use->touched.last[0] - use->touched.first[0],
                  down = (int64_t)use->touched.last[1] - use->touched.first[1];
    return rows[0][0] == 1 && rows[0][1] == 0 && rows[1][0] == 0 && rows[1][1] == 1 &&
           (2 * across > 3 * (int64_t)mip->width || 2 * down > 3 * (int64_t)mip->height);
}

/* False near DP_FAR: past it nothing is known, so such a triangle cannot stand for its copies. */
static bool describe(const dapple_baker *baker, uint32_t m, shape *made, candidate *c) {
    const dp_mip_view *view = baker->classes.of_mesh[m].views;
    const dp_mip_key *key = &baker->classes.uses[view->use].key;
    const dapple_image *mip = &key->texture->mips[key->mip];
    const dp_corners corners =
        dp_read_triangle(&baker->meshes[m], 0, &view->mapping, baker->groups[c->group].triangle);
    made->mesh = m;
    memcpy(made->alphas, corners.alphas, sizeof made->alphas);
    for (int a = 0; a < 2; a++) {
        const uint32_t wrap = a ? key->wrap_v : key->wrap_u;
        const double period = wrap == DAPPLE_WRAP_MIRROR ? 2 : 1;
        const double shift = wrap <= DAPPLE_WRAP_MIRROR ? floor(corners.uvs[0][a] / period) * period : 0;
        for (int i = 0; i < 3; i++) {
            made->uvs[i][a] = corners.uvs[i][a] - shift;
            c->magnitudes[a] = fmaxf(fabsf(corners.uvs[i][a]), c->magnitudes[a]);
        }
        const uint32_t texels = a ? mip->height : mip->width;
        if (((double)c->magnitudes[a] + fabsf(view->mapping.transform[a][2])) * texels > 0.99 * DP_FAR)
            return false;
        const double guard = dp_guard(&view->mapping, texels, c->magnitudes[a], 0);
        made->guards[a] = dp_bits_of((float)fmin(guard + NEGLIGIBLE_GUARD, DP_FAR)) >> 21;
    }
    return true;
}

static bool find_candidates(joining *j) {
    const dapple_baker *baker = j->baker;
    const dapple_host *host = &baker->workers.host;
    for (uint32_t m = 0; m < baker->mesh_count; m++) {
        const uint32_t end = may_repeat(baker, m) ? baker->first_group[m + 1] : 0;
        for (uint32_t g = baker->first_group[m]; g < end; g++) {
            if (baker->groups[g].texel_level < LEAST_TEXEL_LEVEL ||
                baker->groups[g].classified != DP_NO_LEVEL)
                continue;
            if (!dp_reserve(host, &j->shapes, &j->shape_room, j->count + 1, sizeof *j->shapes) ||
                !dp_reserve(host, &j->candidates, &j->candidate_room, j->count + 1, sizeof *j->candidates))
                return false;
            j->candidates[j->count] = (candidate){.group = g};
            if (describe(baker, m, &j->shapes[j->count], &j->candidates[j->count]))
                j->count++;
        }
    }
    return true;
}

/* The first of each shape that the farthest one covers becomes that one, and the others' target. */
static void choose_targets(const joining *j, uint32_t *farthest, uint32_t *firsts, uint32_t shape_count) {
    for (uint32_t i = 0, seen = 0; i < j->count; i++) {
        const uint32_t number = j->numbers[i];
        if (number == seen)
            farthest[seen++] = i;
        const float *own = j->candidates[i].magnitudes, *most = j->candidates[farthest[number]].magnitudes;
        if (own[0] >= most[0] && own[1] >= most[1])
            farthest[number] = i;
    }
    memset(firsts, 0xff, shape_count * sizeof *firsts);
    for (uint32_t i = 0; i < j->count; i++) {
        const candidate *own = &j->candidates[i], *most = &j->candidates[farthest[j->numbers[i]]];
        uint32_t *first = &firsts[j->numbers[i]];
        if (own->magnitudes[0] > most->magnitudes[0] || own->magnitudes[1] > most->magnitudes[1])
            continue;
        if (*first == UINT32_MAX) {
            *first = own->group;
            j->baker->groups[*first] = j->baker->groups[most->group];
        }
        j->targets[own->group] = *first;
    }
}

/* No group has been classified, so all have the same tree. */
static void renumber(const joining *j) {
    dapple_baker *baker = j->baker;
    dp_pending_set *pending = &baker->pending;
    uint32_t count = 0;
    for (uint32_t m = 0, g = 0; m < baker->mesh_count; baker->first_group[++m] = count)
        for (; g < baker->first_group[m + 1]; g++) {
            if (j->targets[g] != g) {
                j->targets[g] = j->targets[j->targets[g]];
                continue;
            }
            baker->groups[count] = baker->groups[g];
            pending->pinned[count] = pending->pinned[g];
            j->targets[g] = count++;
        }
    pending->group_count = count;
    for (uint32_t t = 0; t < pending->first_triangle[baker->mesh_count]; t++)
        pending->group_of[t] = j->targets[pending->group_of[t]];
}

static bool join(joining *j) {
    const dapple_host *host = &j->baker->workers.host;
    if (j->count == 0)
        return true;
    uint32_t distinct;
    j->numbers = dp_alloc(host, j->count, 3 * sizeof *j->numbers);
    if (!j->numbers ||
        !dp_number_keys(host, j->shapes, (uint32_t)j->count, sizeof *j->shapes, j->numbers, &distinct))
        return false;
    if (distinct == j->count)
        return true;
    j->targets = dp_alloc(host, j->baker->pending.group_count, sizeof *j->targets);
    if (!j->targets)
        return false;
    for (uint32_t g = 0; g < j->baker->pending.group_count; g++)
        j->targets[g] = g;
    choose_targets(j, j->numbers + j->count, j->numbers + 2 * j->count, distinct);
    renumber(j);
    return true;
}

dapple_status dp_join_repeated_groups(dapple_baker *baker, dapple_error *error) {
    joining j = {.baker = baker};
    const bool joined = find_candidates(&j) && join(&j);
    void *const arrays[] = {j.shapes, j.candidates, j.numbers, j.targets};
    for (size_t i = 0; i < DP_COUNT(arrays); i++)
        dp_free(&baker->workers.host, arrays[i]);
    return joined ? DAPPLE_OK : DP_OUT_OF_MEMORY(error);
}
