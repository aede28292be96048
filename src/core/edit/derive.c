#include "core/edit/derive.h"

#include "base/error.h"
#include "base/hash.h"
#include "base/keys.h"
#include "base/memory.h"
#include "base/workers.h"
#include "core/micromap/set.h"

/* About how many bytes of states make a task worth handing to a thread. */
#define TASK_BYTES (1u << 18)

/* The states of one distinct origin. */
typedef struct computed {
    dp_origin origin;
    dapple_record record; /* its offset is into deriver.states */
    int64_t number;       /* in the new set, or ~state */
} computed;

typedef struct deriver {
    const dp_derivation *from;
    const dapple_host *host;
    uint32_t *origin_numbers; /* for each triangle, its place in `records` */
    computed *records;
    uint32_t count;
    uint8_t *states;
    uint64_t state_bytes;
    XXH128_hash_t *hashes; /* of each record's level, format and states */
    uint32_t *content_numbers;
    dapple_mesh_map *meshes;
} deriver;

static size_t bytes_of(dapple_record record) {
    return dapple_record_bytes(record.level, record.format);
}

static dapple_status list_records(deriver *self, dapple_error *error) {
    const dp_derivation *from = self->from;
    self->origin_numbers = dp_alloc(self->host, from->origin_count, sizeof *self->origin_numbers);
    if (!self->origin_numbers || !dp_number_keys(self->host, from->origins, from->origin_count,
                                                 sizeof *from->origins, self->origin_numbers, &self->count))
        return DP_OUT_OF_MEMORY(error);
    self->records = dp_alloc(self->host, self->count, sizeof *self->records);
    if (!self->records)
        return DP_OUT_OF_MEMORY(error);
    for (uint32_t t = 0, next = 0; next < self->count; t++) {
        if (self->origin_numbers[t] != next)
            continue;
        dapple_record record = from->describe(from->context, from->origins[t]);
        record.offset = (uint32_t)self->state_bytes;
        self->records[next++] = (computed){from->origins[t], record, 0};
        self->state_bytes += bytes_of(record);
        if (self->state_bytes > UINT32_MAX)
            return DP_FAIL(error, DAPPLE_ERROR_LIMIT,
                           "the states would pass 4 GiB, the most that 32-bit offsets reach; lower the "
                           "levels with dapple_fit() first");
    }
    return DAPPLE_OK;
}

/* Clears the spare bits, and returns ~state if there is only one, else 0. */
static int64_t special_index(dapple_record record, uint8_t *states) {
    const uint32_t bits = (uint32_t)record.format << 2 * record.level,
                   used = bits < 8 ? (1u << bits) - 1 : 0xff;
    states[0] &= (uint8_t)used;
    const uint32_t state = states[0] & (2u * record.format - 1);
    const uint32_t filled = state * (record.format == DAPPLE_FORMAT_2_STATE ? 0xffu : 0x55u) & used;
    return states[0] == filled && memcmp(states, states + 1, bytes_of(record) - 1) == 0 ? ~(int64_t)state : 0;
}

static dapple_status compute_records(void *context, uint32_t first, uint32_t end, uint32_t worker,
                                     dapple_error *error) {
    (void)worker;
    (void)error;
    const deriver *self = context;
    for (uint32_t r = first; r < end; r++) {
        computed *one = &self->records[r];
        uint8_t *states = self->states + one->record.offset;
        self->from->write(self->from->context, one->origin, one->record, states);
        one->number = special_index(one->record, states);
        self->hashes[r] = one->number ? (XXH128_hash_t){0}
                                      : XXH3_128bits_withSeed(states, bytes_of(one->record),
                                                              2u * one->record.level + one->record.format);
    }
    return DAPPLE_OK;
}

/* Gives records their numbers, in order of first use and alike if their content is, and counts the new set.
 */
static dapple_status number_records(deriver *self, dapple_set *counts, dapple_error *error) {
    uint32_t distinct;
    if (!dp_number_keys(self->host, self->hashes, self->count, sizeof *self->hashes, self->content_numbers,
                        &distinct))
        return DP_OUT_OF_MEMORY(error);
    /* The special indices share the hash 0. Its number is left out of the new set's. */
    uint32_t left_out = UINT32_MAX;
    for (uint32_t r = 0; r < self->count; r++) {
        computed *one = &self->records[r];
        if (one->number < 0) {
            left_out = self->content_numbers[r];
            continue;
        }
        one->number = self->content_numbers[r] - (self->content_numbers[r] > left_out);
        if (one->number == counts->record_count) {
            counts->record_count++;
            counts->state_bytes += bytes_of(one->record);
        }
    }
    return DAPPLE_OK;
}

static void choose_index_sizes(deriver *self) {
    const uint32_t *numbers = self->origin_numbers;
    for (uint32_t m = 0; m < self->from->mesh_count; m++) {
        dapple_mesh_map *mesh = &self->meshes[m];
        *mesh = self->from->meshes[m];
        mesh->base_record = 0;
        if (!mesh->index_size)
            continue;
        int64_t lowest = INT64_MAX, end = 0;
        for (uint32_t t = 0; t < mesh->triangle_count; t++) {
            const int64_t number = self->records[*numbers++].number;
            lowest = number >= 0 ? DP_MIN(lowest, number) : lowest;
            end = DP_MAX(end, number + 1);
        }
        const bool byte_indices = mesh->index_size == 1;
        mesh->index_size = dp_index_size(end ? (uint64_t)(end - lowest) : 0, byte_indices);
        if (mesh->index_size < dp_index_size((uint64_t)end, byte_indices))
            mesh->base_record = (uint32_t)lowest;
    }
}

static void fill_set(const deriver *self, dp_set *set) {
    uint32_t next = 0, offset = 0;
    for (const computed *one = self->records; one < self->records + self->count; one++) {
        if (one->number != next)
            continue;
        set->records[next++] = (dapple_record){offset, one->record.level, one->record.format};
        memcpy(set->states + offset, self->states + one->record.offset, bytes_of(one->record));
        offset += (uint32_t)bytes_of(one->record);
    }
    const uint32_t *numbers = self->origin_numbers;
    for (uint32_t m = 0; m < self->from->mesh_count; m++) {
        const dapple_mesh_map mesh = self->meshes[m];
        void *indices = mesh.index_size ? dp_set_indices(set, m) : NULL;
        for (uint32_t t = 0; indices && t < mesh.triangle_count; t++) {
            const int64_t number = self->records[*numbers++].number;
            dp_store_index(indices, mesh.index_size, t, number < 0 ? number : number - mesh.base_record);
        }
    }
}

static dapple_status derive(deriver *self, dp_set **set, dapple_error *error) {
    DP_TRY(list_records(self, error));
    self->states = dp_alloc(self->host, (size_t)self->state_bytes, 1);
    self->hashes = dp_alloc(self->host, self->count, sizeof *self->hashes);
    self->content_numbers = dp_alloc(self->host, self->count, sizeof *self->content_numbers);
    self->meshes = dp_alloc(self->host, self->from->mesh_count, sizeof *self->meshes);
    if (!self->states || !self->hashes || !self->content_numbers || !self->meshes)
        return DP_OUT_OF_MEMORY(error);
    const uint64_t grain = (uint64_t)self->count * TASK_BYTES / (self->state_bytes + 1) + 1;
    dp_workers workers;
    dp_workers_init(&workers, self->host);
    dp_workers_progress_to(&workers, 1);
    const dapple_status status =
        dp_parallel_ranges(&workers, self->count, (uint32_t)grain, compute_records, self, error);
    dp_workers_destroy(&workers);
    DP_TRY(status);
    dapple_set counts = {.meshes = self->meshes, .mesh_count = self->from->mesh_count};
    DP_TRY(number_records(self, &counts, error));
    choose_index_sizes(self);
    DP_TRY(dp_set_allocate(&counts, self->host, set, error));
    fill_set(self, *set);
    return dp_set_finish(*set, error);
}

dapple_status dp_derive_set(const dp_derivation *derivation, const dapple_host *host, dapple_set **set,
                            dapple_error *error) {
    deriver self = {.from = derivation, .host = host};
    dp_set *made = NULL;
    const dapple_status status = derive(&self, &made, error);
    if (status == DAPPLE_OK)
        *set = &made->view;
    else if (made)
        dapple_set_destroy(&made->view);
    dp_free(host, self.origin_numbers);
    dp_free(host, self.records);
    dp_free(host, self.states);
    dp_free(host, self.hashes);
    dp_free(host, self.content_numbers);
    dp_free(host, self.meshes);
    return status;
}
