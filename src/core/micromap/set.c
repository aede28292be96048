#include "core/micromap/set.h"

#include "base/align.h"
#include "base/atomic.h"
#include "base/bits.h"
#include "base/bytes.h"
#include "base/error.h"
#include "base/memory.h"

#include <inttypes.h>
#include <string.h>

enum {
    USAGE_KINDS = 2 * (DAPPLE_MAX_LEVEL + 1)
};

static size_t index_bytes(const dapple_mesh_map *mesh) {
    return (size_t)mesh->triangle_count * mesh->index_size;
}

static size_t aligned_index_bytes(const dapple_mesh_map *mesh) {
    return (size_t)dp_align(index_bytes(mesh), 4);
}

dapple_status dp_set_allocate(const dapple_set *counts, const dapple_host *host, dp_set **set,
                              dapple_error *error) {
    dp_set *made = dp_alloc_zero(host, 1, sizeof *made);
    if (!made)
        return DP_OUT_OF_MEMORY(error);
    size_t all_index_bytes = 0;
    for (uint32_t m = 0; m < counts->mesh_count; m++)
        all_index_bytes += aligned_index_bytes(&counts->meshes[m]);
    made->host = dp_memory_host(host);
    made->states = dp_alloc(host, counts->state_bytes, 1);
    made->records = dp_alloc(host, counts->record_count, sizeof *made->records);
    made->meshes = dp_alloc(host, counts->mesh_count, sizeof *made->meshes);
    made->indices = dp_alloc(host, all_index_bytes, 1);
    if (!made->states || !made->records || !made->meshes || !made->indices) {
        dapple_set_destroy(&made->view);
        return DP_OUT_OF_MEMORY(error);
    }
    const uint8_t *indices = made->indices;
    for (uint32_t m = 0; m < counts->mesh_count; m++) {
        dapple_mesh_map *mesh = &made->meshes[m];
        *mesh = counts->meshes[m];
        mesh->indices = mesh->index_size ? indices : NULL;
        mesh->usage = NULL;
        mesh->usage_count = 0;
        indices += aligned_index_bytes(mesh);
    }
    made->view = (dapple_set){.states = made->states,
                              .state_bytes = counts->state_bytes,
                              .records = made->records,
                              .record_count = counts->record_count,
                              .meshes = made->meshes,
                              .mesh_count = counts->mesh_count};
    *set = made;
    return DAPPLE_OK;
}

void dapple_set_destroy(dapple_set *set) {
    if (!set)
        return;
    dp_set *owner = (dp_set *)set;
    const dapple_host host = owner->host;
    dp_free(&host, owner->states);
    dp_free(&host, owner->records);
    dp_free(&host, owner->meshes);
    dp_free(&host, owner->indices);
    dp_free(&host, owner->usage);
    dp_free(&host, owner);
}

uint64_t dapple_set_bytes(const dapple_set *set) {
    uint64_t bytes = set->state_bytes + (uint64_t)set->record_count * sizeof *set->records;
    for (uint32_t m = 0; m < set->mesh_count; m++)
        bytes += index_bytes(&set->meshes[m]);
    return bytes;
}

static uint32_t usage_kind(dapple_record record) {
    return 2u * record.level + record.format - 1;
}

static uint32_t list_usage(const uint32_t counts[USAGE_KINDS], dapple_usage *usage) {
    uint32_t listed = 0;
    for (uint32_t kind = 0; kind < USAGE_KINDS; kind++)
        if (counts[kind])
            usage[listed++] = (dapple_usage){counts[kind], kind / 2, kind % 2 + 1};
    return listed;
}

/* Most indices of a dense mesh are special, so eight bytes of those are passed over at once. */
DP_INLINE void count_usage(const dapple_record *records, dapple_mesh_map mesh, uint32_t index_size,
                           uint32_t counts[USAGE_KINDS]) {
    const uint64_t state_bits = 3 * (UINT64_MAX / (UINT64_MAX >> (64 - 8 * index_size)));
    const uint32_t step = 8 / index_size;
    mesh.index_size = index_size;
    for (size_t first = 0; first < mesh.triangle_count; first += step) {
        const size_t end = DP_MIN(first + step, mesh.triangle_count);
        if (end - first == step &&
            (dp_load64((const uint8_t *)mesh.indices + first * index_size) | state_bits) == UINT64_MAX)
            continue;
        for (size_t t = first; t < end; t++) {
            const int64_t record = dapple_triangle_record(&mesh, (uint32_t)t);
            counts[usage_kind(records[DP_MAX(record, 0)])] += record >= 0;
        }
    }
}

#define TRIANGLES_PER_TASK (1 << 17)

typedef struct mesh_usage {
    const dapple_record *records;
    const dapple_mesh_map *mesh;
    uint64_t counts[USAGE_KINDS];
} mesh_usage;

static dapple_status count_range(void *context, uint32_t first, uint32_t end, uint32_t worker,
                                 dapple_error *error) {
    (void)worker, (void)error;
    mesh_usage *total = context;
    dapple_mesh_map part = *total->mesh;
    part.indices = (const uint8_t *)part.indices + (size_t)first * part.index_size;
    part.triangle_count = end - first;
    uint32_t counts[USAGE_KINDS] = {0};
    if (part.index_size == 1)
        count_usage(total->records, part, 1, counts);
    else if (part.index_size == 2)
        count_usage(total->records, part, 2, counts);
    else
        count_usage(total->records, part, 4, counts);
    for (uint32_t kind = 0; kind < USAGE_KINDS; kind++)
        if (counts[kind])
            dp_atomic_add(&total->counts[kind], counts[kind]);
    return DAPPLE_OK;
}

dapple_status dp_set_finish_on(dp_workers *workers, dp_set *set, dapple_error *error) {
    dapple_set *view = &set->view;
    uint32_t counts[USAGE_KINDS] = {0};
    for (uint32_t r = 0; r < view->record_count; r++)
        counts[usage_kind(set->records[r])]++;
    dapple_usage usage[USAGE_KINDS];
    view->usage_count = list_usage(counts, usage);

    set->usage = dp_alloc(&set->host, (size_t)view->usage_count * (view->mesh_count + 1ull), sizeof *usage);
    if (!set->usage)
        return DP_OUT_OF_MEMORY(error);
    view->usage = memcpy(set->usage, usage, view->usage_count * sizeof *usage);

    dapple_usage *next = set->usage + view->usage_count;
    for (uint32_t m = 0; m < view->mesh_count; m++) {
        mesh_usage total = {.records = set->records, .mesh = &set->meshes[m]};
        const uint32_t count = view->record_count && total.mesh->index_size ? total.mesh->triangle_count : 0;
        if (workers && count > TRIANGLES_PER_TASK)
            DP_TRY(dp_parallel_ranges(workers, count, TRIANGLES_PER_TASK, count_range, &total, error));
        else if (count)
            count_range(&total, 0, count, 0, error);
        for (uint32_t kind = 0; kind < USAGE_KINDS; kind++)
            counts[kind] = (uint32_t)total.counts[kind];
        set->meshes[m].usage = next;
        set->meshes[m].usage_count = list_usage(counts, next);
        next += set->meshes[m].usage_count;
    }
    return DAPPLE_OK;
}

static dapple_status check_record(const dapple_set *arrays, uint32_t number, dapple_error *error) {
    const dapple_record record = arrays->records[number];
    if (record.level > DAPPLE_MAX_LEVEL || record.format < 1 || record.format > 2)
        return DP_FAIL(error, DAPPLE_ERROR_DATA,
                       "record %" PRIu32 " has level %d and format %d, but levels are 0 to 12 and formats "
                       "1 or 2; bake again",
                       number, record.level, record.format);
    if ((uint64_t)record.offset + dapple_record_bytes(record.level, record.format) > arrays->state_bytes)
        return DP_FAIL(error, DAPPLE_ERROR_DATA,
                       "record %" PRIu32 " ends past the %zu bytes of states; bake again", number,
                       arrays->state_bytes);
    return DAPPLE_OK;
}

static dapple_status check_mesh(const dapple_set *arrays, uint32_t number, dapple_error *error) {
    const dapple_mesh_map *mesh = &arrays->meshes[number];
    if (mesh->index_size == 0)
        return DAPPLE_OK;
    if (mesh->index_size == 3 || mesh->index_size > 4 || (mesh->triangle_count && !mesh->indices))
        return DP_FAIL(error, DAPPLE_ERROR_DATA,
                       "mesh %" PRIu32 " needs indices of 1, 2 or 4 bytes, or an index_size of 0", number);
    for (uint32_t t = 0; t < mesh->triangle_count; t++) {
        const int64_t record = dapple_triangle_record(mesh, t);
        if (record >= (int64_t)arrays->record_count)
            return DP_FAIL(error, DAPPLE_ERROR_DATA,
                           "mesh %" PRIu32 ", triangle %" PRIu32 " selects record %" PRId64
                           ", but there are only %" PRIu32 "; bake again",
                           number, t, record, arrays->record_count);
    }
    return DAPPLE_OK;
}

dapple_status dapple_check_set(const dapple_set *arrays, dapple_error *error) {
    if (!arrays)
        return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT, "set is NULL");
    if ((arrays->state_bytes && !arrays->states) || (arrays->record_count && !arrays->records) ||
        (arrays->mesh_count && !arrays->meshes))
        return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT, "states, records or meshes is NULL, but has a count");
    for (uint32_t r = 0; r < arrays->record_count; r++)
        DP_TRY(check_record(arrays, r, error));
    for (uint32_t m = 0; m < arrays->mesh_count; m++)
        DP_TRY(check_mesh(arrays, m, error));
    return DAPPLE_OK;
}

dapple_status dapple_set_create(const dapple_set *arrays, const dapple_host *host, dapple_set **set,
                                dapple_error *error) {
    if (!arrays || !set)
        return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT, "dapple_set_create needs `arrays` and `set`");
    *set = NULL;
    dp_set *made;
    DP_TRY(dapple_check_set(arrays, error));
    DP_TRY(dp_set_allocate(arrays, host, &made, error));
    if (arrays->state_bytes)
        memcpy(made->states, arrays->states, arrays->state_bytes);
    if (arrays->record_count)
        memcpy(made->records, arrays->records, arrays->record_count * sizeof *made->records);
    for (uint32_t m = 0; m < arrays->mesh_count; m++)
        if (index_bytes(&arrays->meshes[m]))
            memcpy(dp_set_indices(made, m), arrays->meshes[m].indices, index_bytes(&arrays->meshes[m]));
    const dapple_status status = dp_set_finish(made, error);
    if (status == DAPPLE_OK)
        *set = &made->view;
    else
        dapple_set_destroy(&made->view);
    return status;
}
