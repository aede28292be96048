#include "base/error.h"
#include "base/memory.h"
#include "core/micromap/set.h"

#include <dapple/split.h>

#include <string.h>

typedef struct owned_split {
    dapple_split view; /* first, so that the public pointer leads back here */
    dapple_set **parts;
    dapple_range *ranges;
    size_t part_capacity, range_capacity;
    dapple_set *lowered;
    dapple_host host;
    uint32_t first_range[];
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
    /* The open part: its original records, and for each of its ranges the original mesh and its map. */
    uint32_t *taken;
    uint32_t taken_count;
    uint32_t *owners;
    dapple_mesh_map *maps;
    uint32_t map_count;
} splitter;

static bool is_taken(const splitter *s, int64_t record) {
    return s->places[record].part == s->split->view.part_count + 1;
}

static void copy_records(const splitter *s, dp_set *part) {
    size_t offset = 0;
    for (uint32_t r = 0; r < s->taken_count; r++) {
        const dapple_record record = s->set->records[s->taken[r]];
        const size_t bytes = dapple_record_bytes(record.level, record.format);
        memcpy(part->states + offset, s->set->states + record.offset, bytes);
        part->records[r] = (dapple_record){(uint32_t)offset, record.level, record.format};
        offset += bytes;
    }
}

static void copy_indices(const splitter *s, dp_set *part) {
    const dapple_range *ranges = s->split->ranges + s->range_count - s->map_count;
    for (uint32_t m = 0; m < s->map_count; m++) {
        const dapple_mesh_map from = s->set->meshes[s->owners[m]], to = s->maps[m];
        void *indices = to.index_size ? dp_set_indices(part, m) : NULL;
        for (uint32_t t = 0; indices && t < to.triangle_count; t++) {
            const int64_t record = dapple_triangle_record(&from, ranges[m].first_triangle + t);
            dp_store_index(indices, to.index_size, t,
                           record < 0 ? record : (int64_t)s->places[record].number - to.base_record);
        }
    }
}

static dapple_status close_part(splitter *s, dapple_error *error) {
    owned_split *split = s->split;
    uint64_t state_bytes = 0;
    for (uint32_t r = 0; r < s->taken_count; r++) {
        const dapple_record record = s->set->records[s->taken[r]];
        state_bytes += dapple_record_bytes(record.level, record.format);
    }
    if (state_bytes > UINT32_MAX)
        return DP_FAIL(error, DAPPLE_ERROR_LIMIT,
                       "the set's records overlap, and pass 4 GiB when laid apart; lower max_records");
    if (!dp_reserve(&split->host, &split->parts, &split->part_capacity, split->view.part_count + 1ull,
                    sizeof(dapple_set *)))
        return DP_OUT_OF_MEMORY(error);
    const dapple_set counts = {.state_bytes = (size_t)state_bytes,
                               .record_count = s->taken_count,
                               .meshes = s->maps,
                               .mesh_count = s->map_count};
    dp_set *part;
    DP_TRY(dp_set_allocate(&counts, &split->host, &part, error));
    split->parts[split->view.part_count++] = &part->view;
    split->view.bytes += dapple_set_bytes(&part->view);
    copy_records(s, part);
    copy_indices(s, part);
    s->taken_count = s->map_count = 0;
    return dp_set_finish(part, error);
}

/* Whether a mesh that the open part would cut stays whole in a new one. */
static bool wants_new_part(const splitter *s, uint32_t number) {
    const dapple_mesh_map mesh = s->set->meshes[number];
    uint64_t distinct = 0, added = 0;
    for (uint32_t t = 0; t < mesh.triangle_count; t++) {
        const int64_t record = dapple_triangle_record(&mesh, t);
        if (record < 0 || s->places[record].counted == number + 1)
            continue;
        s->places[record].counted = number + 1;
        distinct++;
        added += !is_taken(s, record);
    }
    const uint64_t room = s->max_records - s->taken_count;
    return added > room && (distinct <= s->max_records || room == 0);
}

/* Gives the open part as many of a mesh's triangles as fit, from `*next` on. */
static dapple_status add_range(splitter *s, uint32_t number, uint32_t *next, dapple_error *error) {
    owned_split *split = s->split;
    if (!dp_reserve(&split->host, &split->ranges, &split->range_capacity, s->range_count + 1ull,
                    sizeof *split->ranges))
        return DP_OUT_OF_MEMORY(error);
    const dapple_mesh_map mesh = s->set->meshes[number];
    uint32_t end = *next, lowest = UINT32_MAX, highest = 0;
    for (; end < mesh.triangle_count; end++) {
        const int64_t record = dapple_triangle_record(&mesh, end);
        if (record < 0)
            continue;
        record_place *place = &s->places[record];
        if (!is_taken(s, record)) {
            if (s->taken_count == s->max_records)
                break;
            place->part = split->view.part_count + 1;
            place->number = s->taken_count;
            s->taken[s->taken_count++] = (uint32_t)record;
        }
        lowest = DP_MIN(lowest, place->number);
        highest = DP_MAX(highest, place->number);
    }
    lowest = DP_MIN(lowest, highest);
    split->ranges[s->range_count++] =
        (dapple_range){*next, end - *next, split->view.part_count, s->map_count};
    s->owners[s->map_count] = number;
    s->maps[s->map_count++] = (dapple_mesh_map){
        .index_size = mesh.index_size ? dp_index_size(highest - lowest + 1ull, s->byte_indices) : 0,
        .triangle_count = end - *next,
        .base_record = lowest,
        .fingerprint = end - *next == mesh.triangle_count ? mesh.fingerprint : (dapple_fingerprint){0}};
    *next = end;
    return DAPPLE_OK;
}

static dapple_status split_meshes(splitter *s, dapple_error *error) {
    owned_split *split = s->split;
    if (!s->places || !s->taken || !s->owners || !s->maps)
        return DP_OUT_OF_MEMORY(error);
    for (uint32_t m = 0; m < s->set->mesh_count; m++) {
        uint32_t next = 0;
        split->first_range[m] = s->range_count;
        if (wants_new_part(s, m))
            DP_TRY(close_part(s, error));
        DP_TRY(add_range(s, m, &next, error));
        split->view.meshes_cut += next < s->set->meshes[m].triangle_count;
        while (next < s->set->meshes[m].triangle_count) {
            DP_TRY(close_part(s, error));
            DP_TRY(add_range(s, m, &next, error));
        }
    }
    split->first_range[s->set->mesh_count] = s->range_count;
    DP_TRY(close_part(s, error));
    split->view.parts = (const dapple_set *const *)split->parts;
    split->view.ranges = split->ranges;
    return DAPPLE_OK;
}

static dapple_status copy_into_parts(owned_split *split, uint64_t max_records, bool byte_indices,
                                     dapple_error *error) {
    const dapple_set *set = split->view.whole;
    const dapple_host *host = &split->host;
    splitter s = {.set = set, .max_records = max_records, .byte_indices = byte_indices, .split = split};
    s.places = dp_alloc_zero(host, set->record_count, sizeof *s.places);
    s.taken = dp_alloc(host, set->record_count, sizeof *s.taken);
    s.owners = dp_alloc(host, set->mesh_count, sizeof *s.owners);
    s.maps = dp_alloc(host, set->mesh_count, sizeof *s.maps);
    const dapple_status status = split_meshes(&s, error);
    dp_free(host, s.places);
    dp_free(host, s.taken);
    dp_free(host, s.owners);
    dp_free(host, s.maps);
    return status;
}

/* The set itself is the only part. */
static dapple_status keep_whole(owned_split *split, dapple_error *error) {
    const dapple_set *set = split->view.whole;
    split->view.ranges = split->ranges = dp_alloc(&split->host, set->mesh_count, sizeof *split->ranges);
    if (!split->ranges)
        return DP_OUT_OF_MEMORY(error);
    for (uint32_t m = 0; m < set->mesh_count; m++) {
        split->ranges[m] = (dapple_range){0, set->meshes[m].triangle_count, 0, m};
        split->first_range[m] = m;
    }
    split->first_range[set->mesh_count] = set->mesh_count;
    split->view.parts = &split->view.whole;
    split->view.part_count = 1;
    split->view.bytes = dapple_set_bytes(set);
    return DAPPLE_OK;
}

static dapple_status fit_and_split(owned_split *split, dapple_target target, const dapple_worth *worth,
                                   const dapple_host *host, dapple_error *error) {
    const dapple_set *set = split->view.whole;
    const uint64_t max_records = target.limits.max_records;
    for (uint32_t i = 0; i < set->usage_count; i++)
        target.lossy &= set->usage[i].format == DAPPLE_FORMAT_4_STATE;
    for (const dapple_usage *usage = set->usage; usage < set->usage + set->usage_count; usage++)
        if (usage->level > dapple_level_limit(&target.limits, (dapple_format)usage->format, target.lossy))
            split->view.records_lowered += usage->count;
    split->view.lossy = target.lossy;
    if (split->view.records_lowered || dapple_set_bytes(set) > target.max_bytes) {
        target.limits.max_records = dapple_no_limits().max_records;
        DP_TRY(dapple_fit(set, &target, worth, host, &split->lowered, error));
        split->view.whole = split->lowered;
    }
    return split->view.whole->record_count > max_records
               ? copy_into_parts(split, max_records, target.byte_indices, error)
               : keep_whole(split, error);
}

static dapple_status begin_split(const dapple_set *set, uint64_t max_records, const dapple_host *host,
                                 dapple_split **split, dapple_error *error) {
    if (!set || !split)
        return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT, "splitting needs `set` and `split`");
    *split = NULL;
    if (max_records == 0)
        return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT, "max_records must be 1 or more");
    owned_split *made =
        dp_alloc_zero(host, 1, sizeof *made + (set->mesh_count + (size_t)1) * sizeof(uint32_t));
    if (!made)
        return DP_OUT_OF_MEMORY(error);
    made->host = dp_memory_host(host);
    made->view =
        (dapple_split){.first_range = made->first_range, .mesh_count = set->mesh_count, .whole = set};
    *split = &made->view;
    return DAPPLE_OK;
}

static dapple_status end_split(dapple_split **split, dapple_status status) {
    if (status != DAPPLE_OK) {
        dapple_split_destroy(*split);
        *split = NULL;
    }
    return status;
}

dapple_status dapple_split_create(const dapple_set *set, uint64_t max_records, bool byte_indices,
                                  const dapple_host *host, dapple_split **split, dapple_error *error) {
    DP_TRY(begin_split(set, max_records, host, split, error));
    return end_split(split, copy_into_parts((owned_split *)*split, max_records, byte_indices, error));
}

dapple_status dapple_split_fit(const dapple_set *set, const dapple_target *target, const dapple_worth *worth,
                               const dapple_host *host, dapple_split **split, dapple_error *error) {
    const dapple_target chosen = target ? *target : dapple_default_target();
    DP_TRY(begin_split(set, chosen.limits.max_records, host, split, error));
    return end_split(split, fit_and_split((owned_split *)*split, chosen, worth, host, error));
}

void dapple_split_destroy(dapple_split *split) {
    if (!split)
        return;
    owned_split *owner = (owned_split *)split;
    const dapple_host host = owner->host;
    for (uint32_t part = 0; owner->parts && part < split->part_count; part++)
        dapple_set_destroy(owner->parts[part]);
    dapple_set_destroy(owner->lowered);
    dp_free(&host, owner->parts);
    dp_free(&host, owner->ranges);
    dp_free(&host, owner);
}
