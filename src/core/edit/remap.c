/* Finding the old triangle of each new one. A dp_origin here is its record or ~state, and its corners' order.
 */
#include <dapple/edit.h>

#include "base/bits.h"
#include "base/error.h"
#include "base/memory.h"
#include "base/mesh_layout.h"
#include "core/edit/derive.h"
#include "core/edit/rotate.h"
#include "core/mesh/check.h"
#include "core/mesh/fingerprint.h"
#include "core/mesh/texture_hash.h"

#include <inttypes.h>

/* The triangles of a mesh as it was baked, by the values at their corners. Remaps in a row may share it. */
typedef struct triangle_table {
    const dapple_mesh *mesh;
    const dapple_mesh_map *map;
    bool ambiguous; /* some triangles have equal keys, but not the same record */
    dp_corner_sums sums;
    uint64_t *keys;  /* per triangle */
    uint32_t *slots; /* open addressing: 1 + the first triangle with a key */
    size_t mask;
} triangle_table;

typedef struct remapper {
    const dapple_set *set;
    const dapple_host *host;
    triangle_table table;
    dapple_mesh_map *meshes;
    dp_origin *origins;
    uint32_t origin_count;
} remapper;

static void hash_corners(const dapple_mesh *mesh, uint32_t triangle, uint64_t hashes[3]) {
    uint32_t vertices[3];
    dp_read_corners(mesh, triangle, vertices);
    for (int c = 0; c < 3; c++) {
        hashes[c] = mesh->levels ? (uint64_t)mesh->levels[triangle] << 32 : 0;
        for (uint32_t s = 0; s <= mesh->variant_count; s++) {
            const dapple_surface *surface = dp_mesh_surface(mesh, s);
            float uv[2] = {0, 0};
            if (dp_surface_reads_uvs(surface))
                dp_read_uv(&surface->uvs, vertices[c], uv);
            const float alpha = dp_read_vertex_alpha(&surface->vertex_alpha, vertices[c]);
            hashes[c] = dp_hash_append(hashes[c] + dp_float_bits(alpha),
                                       (uint64_t)dp_float_bits(uv[1]) << 32 | dp_float_bits(uv[0]));
        }
    }
}

/* The key that a triangle had, if its corners are now in this order. */
static uint64_t key_of(const uint64_t corners[3], uint32_t order) {
    uint64_t old[3];
    for (int c = 0; c < 3; c++)
        old[dp_corner_orders[order][c]] = corners[c];
    return dp_hash_append(dp_hash_append(old[0], old[1]), old[2]);
}

static uint32_t *find_slot(const triangle_table *table, uint64_t key) {
    size_t slot = (size_t)key & table->mask;
    while (table->slots[slot] && table->keys[table->slots[slot] - 1] != key)
        slot = (slot + 1) & table->mask;
    return &table->slots[slot];
}

static void free_table(remapper *self) {
    dp_free(self->host, self->table.keys);
    dp_free(self->host, self->table.slots);
}

static dapple_status index_triangles(remapper *self, const dapple_mesh *mesh, const dapple_mesh_map *map,
                                     dapple_error *error) {
    triangle_table *table = &self->table;
    if (table->mesh == mesh && table->map == map)
        return DAPPLE_OK;
    if (dp_check_triangles(mesh, error) != DAPPLE_OK) {
        dp_error_prefix(error, "before");
        return DAPPLE_ERROR_ARGUMENT;
    }
    free_table(self);
    *table = (triangle_table){mesh, map, .sums = dp_sum_corners(mesh),
                              .mask = ((size_t)2 << dp_bit_length(mesh->triangle_count)) - 1};
    table->keys = dp_alloc(self->host, mesh->triangle_count, sizeof *table->keys);
    table->slots = dp_alloc_zero(self->host, table->mask + 1, sizeof *table->slots);
    if (!table->keys || !table->slots)
        return DP_OUT_OF_MEMORY(error);
    for (uint32_t t = 0; t < mesh->triangle_count; t++) {
        uint64_t corners[3];
        hash_corners(mesh, t, corners);
        table->keys[t] = key_of(corners, 0);
    }
    for (uint32_t t = 0; t < mesh->triangle_count; t++) {
        uint32_t *slot = find_slot(table, table->keys[t]);
        if (*slot)
            table->ambiguous |= dapple_triangle_record(map, t) != dapple_triangle_record(map, *slot - 1);
        else
            *slot = t + 1;
    }
    return DAPPLE_OK;
}

/* The states of a triangle are right for all with equal corners, so any of them will do. Orders are tried
 * from the first, which needs no new record. Returns the order, or DP_CORNER_ORDERS if there is no such
 * triangle. */
static uint32_t find_source(const triangle_table *table, const dapple_remap *remap, uint32_t triangle,
                            uint32_t *source) {
    uint64_t corners[3];
    hash_corners(remap->after, triangle, corners);
    uint32_t order = 0;
    for (; order < DP_CORNER_ORDERS; order++) {
        const uint64_t key = key_of(corners, order);
        *source = remap->sources ? remap->sources[triangle] : *find_slot(table, key) - 1;
        if (*source != UINT32_MAX && table->keys[*source] == key)
            break;
    }
    return order;
}

static uint32_t triangle_count_of(const dapple_set *set, const dapple_remap *remap) {
    return remap->after     ? remap->after->triangle_count
           : remap->sources ? remap->source_count
                            : set->meshes[remap->mesh].triangle_count;
}

static dapple_status check_remap(const dapple_set *set, const dapple_remap *remap, dapple_error *error) {
    DP_REQUIRE(remap->mesh < set->mesh_count, "mesh is %" PRIu32 ", but the set has %" PRIu32, remap->mesh,
               set->mesh_count);
    DP_REQUIRE(!remap->before == !remap->after, "give both `before` and `after`, or neither");
    DP_REQUIRE(remap->source_count == (remap->sources ? triangle_count_of(set, remap) : 0),
               "`sources` must have one entry for each triangle of `after`, and `source_count` count them");
    const uint32_t old_count = set->meshes[remap->mesh].triangle_count;
    for (uint32_t t = 0; remap->sources && t < remap->source_count; t++)
        DP_REQUIRE(remap->sources[t] < old_count,
                   "sources[%" PRIu32 "] is past the mesh's %" PRIu32 " triangles", t, old_count);
    if (!remap->after)
        return DAPPLE_OK;
    DP_REQUIRE(!remap->before->levels == !remap->after->levels || !remap->after->triangle_count,
               "give `levels` in both `before` and `after`, or in neither");
    if (remap->before->triangle_count != old_count)
        return DP_FAIL(error, DAPPLE_ERROR_DATA,
                       "`before` has %" PRIu32 " triangles, but the bake has %" PRIu32,
                       remap->before->triangle_count, old_count);
    if (dp_check_triangles(remap->after, error) == DAPPLE_OK)
        return DAPPLE_OK;
    dp_error_prefix(error, "after");
    return DAPPLE_ERROR_ARGUMENT;
}

static dapple_status remap_mesh(remapper *self, const dapple_remap *remap, dapple_mesh_map *mesh,
                                dapple_error *error) {
    const dapple_mesh_map *old = &self->set->meshes[remap->mesh];
    *mesh = (dapple_mesh_map){.index_size = old->index_size,
                              .triangle_count = triangle_count_of(self->set, remap)};
    if (remap->after || !remap->sources)
        mesh->fingerprint = old->fingerprint;
    if (remap->after) {
        DP_TRY(index_triangles(self, remap->before, old, error));
        if (!dp_move_fingerprint(remap->before, self->table.sums, remap->after, &mesh->fingerprint))
            return DP_FAIL(error, DAPPLE_ERROR_DATA,
                           "the set was not baked from `before`: its UVs, vertex alpha or order differ");
        /* Only a fingerprint shows that `before` has all that the states depend on. */
        if (self->table.ambiguous && !remap->sources && !dapple_fingerprint_recorded(&old->fingerprint))
            return DP_FAIL(error, DAPPLE_ERROR_DATA,
                           "triangles that look alike in `before` have different states; give `sources`, or "
                           "for a combined set, give its second UVs as a variant");
    }
    for (uint32_t t = 0; t < mesh->triangle_count; t++) {
        uint32_t source = remap->sources ? remap->sources[t] : t;
        const uint32_t order = remap->after ? find_source(&self->table, remap, t, &source) : 0;
        if (order == DP_CORNER_ORDERS)
            return DP_FAIL(error, DAPPLE_ERROR_DATA,
                           "triangle %" PRIu32
                           " of `after` has UVs, vertex alphas or a level that %s in `before`; "
                           "bake after any step that changes them, such as simplifying or quantising",
                           t, remap->sources ? "differ from its source's" : "no triangle has");
        const int64_t record = dapple_triangle_record(old, source);
        if (mesh->index_size)
            self->origins[self->origin_count++] = (dp_origin){record, record < 0 ? 0 : order};
    }
    return DAPPLE_OK;
}

static dapple_record describe(const void *context, dp_origin origin) {
    const dapple_set *set = context;
    return origin.first < 0 ? (dapple_record){.format = DAPPLE_FORMAT_4_STATE} : set->records[origin.first];
}

static void write_states(const void *context, dp_origin origin, dapple_record record, uint8_t *states) {
    const dapple_set *set = context;
    if (origin.first < 0)
        *states = (uint8_t)~origin.first;
    else
        dp_rotate_states(set->states + set->records[origin.first].offset, record.level, record.format,
                         (uint32_t)origin.second, states);
}

static dapple_status in_remap(dapple_status status, uint32_t number, dapple_error *error) {
    if (status != DAPPLE_OK)
        dp_error_prefix(error, "remaps[%" PRIu32 "]", number);
    return status;
}

static dapple_status remap_all(remapper *self, const dapple_remap *remaps, uint32_t count,
                               dapple_set **remapped, dapple_error *error) {
    uint64_t triangles = 0;
    for (uint32_t m = 0; m < count; m++) {
        DP_TRY(in_remap(check_remap(self->set, &remaps[m], error), m, error));
        triangles += triangle_count_of(self->set, &remaps[m]);
    }
    DP_TRY(dp_check_triangle_total(triangles, "make several sets", error));
    self->meshes = dp_alloc(self->host, count, sizeof *self->meshes);
    self->origins = dp_alloc(self->host, (size_t)triangles, sizeof *self->origins);
    if (!self->meshes || !self->origins)
        return DP_OUT_OF_MEMORY(error);
    for (uint32_t m = 0; m < count; m++)
        DP_TRY(in_remap(remap_mesh(self, &remaps[m], &self->meshes[m], error), m, error));
    const dp_derivation derivation = {self->meshes, count,        self->origins, self->origin_count,
                                      describe,     write_states, self->set};
    return dp_derive_set(&derivation, self->host, remapped, error);
}

dapple_status dapple_set_remap(const dapple_set *set, const dapple_remap *remaps, uint32_t count,
                               const dapple_host *host, dapple_set **remapped, dapple_error *error) {
    DP_REQUIRE(remapped && (remaps || !count), "dapple_set_remap needs `remaps` and `remapped`");
    *remapped = NULL;
    DP_TRY(dapple_check_set(set, error));
    remapper self = {.set = set, .host = host};
    const dapple_status status = remap_all(&self, remaps, count, remapped, error);
    free_table(&self);
    dp_free(host, self.meshes);
    dp_free(host, self.origins);
    return status;
}
