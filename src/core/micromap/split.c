#include "base/error.h"
#include "base/memory.h"
#include "core/micromap/set.h"

#include <dapple/split.h>

#include <string.h>

typedef struct owned_split {
    dapple_split view; /* first, so that the public pointer leads back here */
    dapple_set **parts;
    dapple_range *ranges;
    uint32_t *first_range;
    size_t part_capacity, range_capacity;
    dapple_host host;
} owned_split;

/* What is known of one of the original records. */
typedef struct record_place {
    uint32_t part;    /* + 1: the last part that took it */
    uint32_t number;  /* in that part */
    uint32_t counted; /* + 1: the last mesh that counted it */
} record_place;

/* Meshes are walked in order, and one part is open at a time. */
typedef struct splitter {
    const dapple_set *set;
    uint64_t max_records;
    bool byte_indices;
    owned_split *split;
    uint32_t range_count;
    record_place *places;
    /* The open part: its original records, and for each of its ranges the original mesh and its shape. */
    uint32_t *taken;
    uint32_t taken_count;
    uint32_t *owners;
    dapple_mesh_map *shapes;
    uint32_t shape_count;
} splitter;

static bool is_taken(const splitter *job, int64_t record) {
    return job->places[record].part == job->split->view.part_count + 1;
}

static void copy_records(const splitter *job, dp_set *part) {
    size_t offset = 0;
    for (uint32_t r = 0; r < job->taken_count; r++) {
        const dapple_record record = job->set->records[job->taken[r]];
        const size_t bytes = dapple_record_bytes(record.level, record.format);
        memcpy(part->states + offset, job->set->states + record.offset, bytes);
        part->records[r] = (dapple_record){(uint32_t)offset, record.level, record.format};
        offset += bytes;
    }
}

static void copy_indices(const splitter *job, dp_set *part) {
    const dapple_range *ranges = job->split->ranges + job->range_count - job->shape_count;
    for (uint32_t m = 0; m < job->shape_count; m++) {
        const dapple_mesh_map from = job->set->meshes[job->owners[m]], to = job->shapes[m];
        void *indices = to.index_size ? dp_set_indices(part, m) : NULL;
        for (uint32_t t = 0; indices && t < to.triangle_count; t++) {
            const int64_t record = dapple_triangle_record(&from, ranges[m].first_triangle + t);
            dp_store_index(indices, to.index_size, t,
                           record < 0 ? record : (int64_t)job->places[record].number - to.base_record);
        }
    }
}

static dapple_status close_part(splitter *job, dapple_error *error) {
    owned_split *split = job->split;
    uint64_t state_bytes = 0;
    for (uint32_t r = 0; r < job->taken_count; r++) {
        const dapple_record record = job->set->records[job->taken[r]];
        state_bytes += dapple_record_bytes(record.level, record.format);
    }
    if (state_bytes > UINT32_MAX)
        return DP_FAIL(error, DAPPLE_ERROR_LIMIT,
                       "the set's records overlap, and pass 4 GiB when laid apart; lower max_records");
    if (!dp_reserve(&split->host, &split->parts, &split->part_capacity, split->view.part_count + 1ull,
                    sizeof(dapple_set *)))
        return DP_OUT_OF_MEMORY(error);
    const dapple_set shape = {.state_bytes = (size_t)state_bytes,
                              .record_count = job->taken_count,
                              .meshes = job->shapes,
                              .mesh_count = job->shape_count};
    dp_set *part;
    DP_TRY(dp_set_allocate(&shape, &split->host, &part, error));
    split->parts[split->view.part_count++] = &part->view;
    copy_records(job, part);
    copy_indices(job, part);
    job->taken_count = job->shape_count = 0;
    return dp_set_finish(part, error);
}

/* Whether a mesh that the open part would cut stays whole in a new one. */
static bool wants_new_part(const splitter *job, uint32_t number) {
    const dapple_mesh_map mesh = job->set->meshes[number];
    uint64_t distinct = 0, added = 0;
    for (uint32_t t = 0; t < mesh.triangle_count; t++) {
        const int64_t record = dapple_triangle_record(&mesh, t);
        if (record < 0 || job->places[record].counted == number + 1)
            continue;
        job->places[record].counted = number + 1;
        distinct++;
        added += !is_taken(job, record);
    }
    const uint64_t room = job->max_records - job->taken_count;
    return added > room && (distinct <= job->max_records || room == 0);
}

/* Gives the open part as many of a mesh's triangles as fit, from `*next` on. */
static dapple_status add_range(splitter *job, uint32_t number, uint32_t *next, dapple_error *error) {
    owned_split *split = job->split;
    if (!dp_reserve(&split->host, &split->ranges, &split->range_capacity, job->range_count + 1ull,
                    sizeof *split->ranges))
        return DP_OUT_OF_MEMORY(error);
    const dapple_mesh_map mesh = job->set->meshes[number];
    uint32_t end = *next, lowest = UINT32_MAX, highest = 0;
    for (; end < mesh.triangle_count; end++) {
        const int64_t record = dapple_triangle_record(&mesh, end);
        if (record < 0)
            continue;
        record_place *place = &job->places[record];
        if (!is_taken(job, record)) {
            if (job->taken_count == job->max_records)
                break;
            place->part = split->view.part_count + 1;
            place->number = job->taken_count;
            job->taken[job->taken_count++] = (uint32_t)record;
        }
        lowest = DP_MIN(lowest, place->number);
        highest = DP_MAX(highest, place->number);
    }
    lowest = DP_MIN(lowest, highest);
    split->ranges[job->range_count++] =
        (dapple_range){*next, end - *next, split->view.part_count, job->shape_count};
    job->owners[job->shape_count] = number;
    job->shapes[job->shape_count++] = (dapple_mesh_map){
        .index_size = mesh.index_size ? dp_index_size(highest - lowest + 1ull, job->byte_indices) : 0,
        .triangle_count = end - *next,
        .base_record = lowest,
        .fingerprint = end - *next == mesh.triangle_count ? mesh.fingerprint : (dapple_fingerprint){0}};
    *next = end;
    return DAPPLE_OK;
}

static dapple_status split_meshes(splitter *job, dapple_error *error) {
    owned_split *split = job->split;
    if (!job->places || !job->taken || !job->owners || !job->shapes || !split->first_range)
        return DP_OUT_OF_MEMORY(error);
    for (uint32_t m = 0; m < job->set->mesh_count; m++) {
        uint32_t next = 0;
        split->first_range[m] = job->range_count;
        if (wants_new_part(job, m))
            DP_TRY(close_part(job, error));
        DP_TRY(add_range(job, m, &next, error));
        while (next < job->set->meshes[m].triangle_count) {
            DP_TRY(close_part(job, error));
            DP_TRY(add_range(job, m, &next, error));
        }
    }
    split->first_range[job->set->mesh_count] = job->range_count;
    DP_TRY(close_part(job, error));
    split->view.parts = (const dapple_set *const *)split->parts;
    split->view.ranges = split->ranges;
    split->view.first_range = split->first_range;
    split->view.mesh_count = job->set->mesh_count;
    return DAPPLE_OK;
}

dapple_status dapple_split_create(const dapple_set *set, uint64_t max_records, bool byte_indices,
                                  const dapple_host *host, dapple_split **split, dapple_error *error) {
    if (!set || !split)
        return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT, "dapple_split_create needs `set` and `split`");
    *split = NULL;
    if (max_records == 0)
        return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT, "max_records must be 1 or more");
    owned_split *made = dp_alloc_zero(host, 1, sizeof *made);
    if (!made)
        return DP_OUT_OF_MEMORY(error);
    made->host = dp_memory_host(host);
    made->first_range = dp_alloc(host, set->mesh_count + 1ull, sizeof *made->first_range);
    splitter job = {.set = set, .max_records = max_records, .byte_indices = byte_indices, .split = made};
    job.places = dp_alloc_zero(host, set->record_count, sizeof *job.places);
    job.taken = dp_alloc(host, set->record_count, sizeof *job.taken);
    job.owners = dp_alloc(host, set->mesh_count, sizeof *job.owners);
    job.shapes = dp_alloc(host, set->mesh_count, sizeof *job.shapes);
    const dapple_status status = split_meshes(&job, error);
    dp_free(host, job.places);
    dp_free(host, job.taken);
    dp_free(host, job.owners);
    dp_free(host, job.shapes);
    if (status == DAPPLE_OK)
        *split = &made->view;
    else
        dapple_split_destroy(&made->view);
    return status;
}

void dapple_split_destroy(dapple_split *split) {
    if (!split)
        return;
    owned_split *owner = (owned_split *)split;
    const dapple_host host = owner->host;
    for (uint32_t part = 0; part < split->part_count; part++)
        dapple_set_destroy(owner->parts[part]);
    dp_free(&host, owner->parts);
    dp_free(&host, owner->ranges);
    dp_free(&host, owner->first_range);
    dp_free(&host, owner);
}
