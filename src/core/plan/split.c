#include "base/error.h"
#include "base/memory.h"
#include "core/micromap/set.h"
#include "core/plan/parts.h"

#include <string.h>

/* Each cut costs about this much host memory, in the builder and in its caller's tables of geometries. */
#define BYTES_PER_CUT 256

/* These two are choices, which dapple/split.h states. */
#define CUTS_ALWAYS_ALLOWED 4096
#define CUTS_PER_PREFERRED_PART 32

/* A division must keep to both. */
typedef struct cut_limits {
    uint64_t total, per_part;
} cut_limits;

typedef struct owned_split {
    dapple_split view; /* first, so that the public pointer leads back here */
    dapple_set **parts;
    dapple_range *ranges; /* of a division; the set itself has its own after `first_range` */
    dapple_set *lowered;
    dapple_host host;
    uint32_t first_range[];
} owned_split;

/* One of a part's meshes, before it is copied. */
typedef struct part_mesh {
    const dapple_mesh_map *source;
    uint32_t first_triangle;
} part_mesh;

typedef struct part_copier {
    owned_split *split;
    dp_parts division;
    bool byte_indices;
    uint32_t *numbers; /* per record of the set: its number in the part that is being copied */
    /* Both have an entry for each range, sorted by part. Part p has those from first_mesh[p] on. */
    part_mesh *meshes;
    dapple_mesh_map *maps;
    uint32_t *first_mesh;
} part_copier;

static void sort_ranges_by_part(part_copier *copier) {
    const dapple_split *view = &copier->split->view;
    dapple_range *ranges = copier->division.ranges;
    for (uint32_t r = 0; r < copier->division.range_count; r++)
        ranges[r].part_mesh = copier->first_mesh[ranges[r].part + 1]++;
    for (uint32_t p = 0; p < copier->division.part_count; p++)
        copier->first_mesh[p + 1] += copier->first_mesh[p];
    for (uint32_t m = 0; m < view->mesh_count; m++) {
        for (uint32_t r = view->first_range[m]; r < view->first_range[m + 1]; r++) {
            const uint32_t at = copier->first_mesh[ranges[r].part] + ranges[r].part_mesh;
            copier->meshes[at] = (part_mesh){&view->whole->meshes[m], ranges[r].first_triangle};
            copier->maps[at] = (dapple_mesh_map){.triangle_count = ranges[r].triangle_count};
        }
    }
}

/* The part's number for a triangle's record, or its special index. */
static int64_t record_in_part(const part_copier *copier, part_mesh mesh, uint32_t triangle) {
    const int64_t record = dapple_triangle_record(mesh.source, mesh.first_triangle + triangle);
    return record < 0 ? record : copier->numbers[record];
}

static void choose_index_size(const part_copier *copier, part_mesh mesh, dapple_mesh_map *map) {
    int64_t lowest = UINT32_MAX, highest = 0;
    for (uint32_t t = 0; t < map->triangle_count; t++) {
        const int64_t record = record_in_part(copier, mesh, t);
        lowest = record < 0 ? lowest : DP_MIN(lowest, record);
        highest = DP_MAX(highest, record);
    }
    map->base_record = (uint32_t)DP_MIN(lowest, highest);
    if (mesh.source->index_size)
        map->index_size = dp_index_size((uint64_t)highest - map->base_record + 1, copier->byte_indices);
    if (map->triangle_count == mesh.source->triangle_count)
        map->fingerprint = mesh.source->fingerprint;
}

static dapple_status copy_part(const part_copier *copier, uint32_t number, dapple_error *error) {
    owned_split *split = copier->split;
    const dapple_set *set = split->view.whole;
    const size_t *first_record = copier->division.first_record + number;
    const part_mesh *meshes = copier->meshes + copier->first_mesh[number];
    dapple_mesh_map *maps = copier->maps + copier->first_mesh[number];
    dapple_set counts = {.record_count = (uint32_t)(first_record[1] - first_record[0]),
                         .meshes = maps,
                         .mesh_count = copier->first_mesh[number + 1] - copier->first_mesh[number]};
    uint64_t state_bytes = 0;
    for (uint32_t r = 0; r < counts.record_count; r++) {
        const uint32_t record = copier->division.records[*first_record + r];
        copier->numbers[record] = r;
        state_bytes += dapple_record_bytes(set->records[record].level, set->records[record].format);
    }
    if (state_bytes > UINT32_MAX)
        return DP_FAIL(error, DAPPLE_ERROR_LIMIT,
                       "the set's records overlap, and pass 4 GiB when laid apart; lower max_records");
    counts.state_bytes = (size_t)state_bytes;
    for (uint32_t m = 0; m < counts.mesh_count; m++)
        choose_index_size(copier, meshes[m], &maps[m]);

    dp_set *part;
    DP_TRY(dp_set_allocate(&counts, &split->host, &part, error));
    split->parts[split->view.part_count++] = &part->view;
    split->view.bytes += dapple_set_bytes(&part->view);
    size_t offset = 0;
    for (uint32_t r = 0; r < counts.record_count; r++) {
        const dapple_record record = set->records[copier->division.records[*first_record + r]];
        const size_t bytes = dapple_record_bytes(record.level, record.format);
        memcpy(part->states + offset, set->states + record.offset, bytes);
        part->records[r] = (dapple_record){(uint32_t)offset, record.level, record.format};
        offset += bytes;
    }
    for (uint32_t m = 0; m < counts.mesh_count; m++) {
        void *indices = maps[m].index_size ? dp_set_indices(part, m) : NULL;
        for (uint32_t t = 0; indices && t < maps[m].triangle_count; t++) {
            const int64_t record = record_in_part(copier, meshes[m], t);
            dp_store_index(indices, maps[m].index_size, t,
                           record < 0 ? record : record - maps[m].base_record);
        }
    }
    return dp_set_finish(part, error);
}

static dapple_status copy_parts(part_copier *copier, dapple_error *error) {
    owned_split *split = copier->split;
    const dp_parts *division = &copier->division;
    const dapple_host *host = &split->host;
    copier->numbers = dp_alloc(host, split->view.whole->record_count, sizeof *copier->numbers);
    copier->meshes = dp_alloc(host, division->range_count, sizeof *copier->meshes);
    copier->maps = dp_alloc(host, division->range_count, sizeof *copier->maps);
    copier->first_mesh = dp_alloc_zero(host, division->part_count + (size_t)1, sizeof *copier->first_mesh);
    split->parts = dp_alloc(host, division->part_count, sizeof(dapple_set *));
    split->view.parts = (const dapple_set *const *)split->parts;
    if (!copier->numbers || !copier->meshes || !copier->maps || !copier->first_mesh || !split->parts)
        return DP_OUT_OF_MEMORY(error);
    for (uint32_t m = 0; m < split->view.mesh_count; m++)
        split->view.meshes_cut += split->first_range[m + 1] - split->first_range[m] > 1;
    sort_ranges_by_part(copier);
    for (uint32_t p = 0; p < division->part_count; p++)
        DP_TRY(copy_part(copier, p, error));
    return DAPPLE_OK;
}

/* Makes no parts if that would take too many cuts. */
static dapple_status divide(owned_split *split, dp_part_size limits, bool byte_indices, cut_limits most,
                            dapple_error *error) {
    const dapple_host *host = &split->host;
    part_copier copier = {.split = split, .byte_indices = byte_indices};
    const bool divided =
        dp_divide_into_parts(split->view.whole, limits, host, &copier.division, split->first_range);
    dp_free(host, split->ranges);
    split->view.ranges = split->ranges = copier.division.ranges;
    const uint64_t cuts = copier.division.range_count - split->view.mesh_count;
    dapple_status status = divided ? DAPPLE_OK : DP_OUT_OF_MEMORY(error);
    if (divided && cuts <= DP_MIN(most.total, most.per_part * copier.division.part_count))
        status = copy_parts(&copier, error);
    dp_free(host, copier.division.records);
    dp_free(host, copier.division.first_record);
    dp_free(host, copier.numbers);
    dp_free(host, copier.meshes);
    dp_free(host, copier.maps);
    dp_free(host, copier.first_mesh);
    return status;
}

/* As dapple_fit() counts them: with 8-bit indices widened, unless the target takes those. */
static uint64_t bytes_on_target(const dapple_set *set, bool byte_indices) {
    uint64_t bytes = dapple_set_bytes(set);
    for (uint32_t m = 0; !byte_indices && m < set->mesh_count; m++)
        bytes += set->meshes[m].index_size == 1 ? set->meshes[m].triangle_count : 0;
    return bytes;
}

/* The set itself is the only part. */
static void keep_whole(owned_split *split, bool byte_indices) {
    const dapple_set *set = split->view.whole;
    dapple_range *ranges = (void *)(split->first_range + set->mesh_count + 1);
    for (uint32_t m = 0; m < set->mesh_count; m++) {
        ranges[m] = (dapple_range){0, set->meshes[m].triangle_count, 0, m};
        split->first_range[m] = m;
    }
    split->first_range[set->mesh_count] = set->mesh_count;
    split->view.ranges = ranges;
    split->view.parts = &split->view.whole;
    split->view.part_count = 1;
    split->view.bytes = bytes_on_target(set, byte_indices);
}

static uint64_t stored_bytes(const dapple_set *set) {
    return set->state_bytes + (uint64_t)set->record_count * sizeof(dapple_record);
}

/* Tries the preferred size of part, then doubles it up to the limit. Makes no parts if each takes too many
 * cuts. */
static dapple_status try_sizes(owned_split *split, dp_part_size limits, bool byte_indices,
                               dapple_split_options options, dapple_error *error) {
    const dapple_set *set = split->view.whole;
    for (uint64_t preferred = options.preferred_part_bytes ? options.preferred_part_bytes : UINT64_MAX;;
         preferred *= 2) {
        const dp_part_size size = {limits.records, DP_MIN(preferred, limits.bytes)};
        if (set->record_count <= size.records && stored_bytes(set) <= size.bytes) {
            keep_whole(split, byte_indices);
            return DAPPLE_OK;
        }
        const bool is_last = preferred >= DP_MIN(limits.bytes, stored_bytes(set));
        const cut_limits most = {
            options.whole_meshes ? 0 : DP_MAX(dapple_set_bytes(set) / BYTES_PER_CUT, CUTS_ALWAYS_ALLOWED),
            is_last ? UINT32_MAX : CUTS_PER_PREFERRED_PART};
        DP_TRY(divide(split, size, byte_indices, most, error));
        if (split->view.part_count || is_last)
            return DAPPLE_OK;
    }
}

static dapple_status fit_and_split(owned_split *split, dapple_target target, const dapple_worth *worth,
                                   dapple_split_options options, const dapple_host *host,
                                   dapple_error *error) {
    const dapple_set *set = split->view.whole;
    const dp_part_size limits = {target.limits.max_records,
                                 options.max_part_bytes ? options.max_part_bytes : UINT64_MAX};
    for (uint32_t i = 0; i < set->usage_count; i++)
        target.lossy &= set->usage[i].format == DAPPLE_FORMAT_4_STATE;
    for (uint32_t i = 0; i < set->usage_count; i++)
        if (set->usage[i].level >
            dapple_level_limit(&target.limits, (dapple_format)set->usage[i].format, target.lossy))
            split->view.records_lowered += set->usage[i].count;
    split->view.lossy = target.lossy;
    target.limits.max_records = dapple_no_limits().max_records;
    for (bool lower = split->view.records_lowered ||
                      bytes_on_target(set, target.byte_indices) > target.max_bytes;
         ; lower = true) {
        if (lower) {
            dapple_set_destroy(split->lowered);
            split->lowered = NULL;
            DP_TRY(dapple_fit(set, &target, worth, host, &split->lowered, error));
            split->view.whole = split->lowered;
        }
        DP_TRY(try_sizes(split, limits, target.byte_indices, options, error));
        if (split->view.part_count)
            return DAPPLE_OK;
        /* Lowering in small steps may find a size that still has several parts, and few enough cuts. */
        const dapple_set *whole = split->view.whole;
        const uint64_t bytes = stored_bytes(whole);
        if (whole->record_count > limits.records)
            target.limits.max_records = DP_MAX(limits.records, whole->record_count * 3ull / 4);
        else
            target.max_bytes =
                bytes_on_target(whole, target.byte_indices) - DP_MIN(bytes - limits.bytes, bytes / 4);
    }
}

static dapple_status begin_split(const dapple_set *set, uint64_t max_records, const dapple_host *host,
                                 dapple_split **split, dapple_error *error) {
    if (!set || !split)
        return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT, "splitting needs `set` and `split`");
    *split = NULL;
    if (max_records == 0)
        return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT, "max_records must be 1 or more");
    owned_split *made = dp_alloc(
        host, 1, sizeof *made + (set->mesh_count + (size_t)1) * (sizeof(uint32_t) + sizeof(dapple_range)));
    if (!made)
        return DP_OUT_OF_MEMORY(error);
    *made = (owned_split){{.first_range = made->first_range, .mesh_count = set->mesh_count, .whole = set},
                          .host = dp_memory_host(host)};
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
    return end_split(split, divide((owned_split *)*split, (dp_part_size){max_records, UINT64_MAX},
                                   byte_indices, (cut_limits){UINT32_MAX, UINT32_MAX}, error));
}

dapple_status dapple_split_fit(const dapple_set *set, const dapple_target *target, const dapple_worth *worth,
                               const dapple_split_options *options, const dapple_host *host,
                               dapple_split **split, dapple_error *error) {
    const dapple_target chosen = target ? *target : dapple_default_target();
    DP_TRY(begin_split(set, chosen.limits.max_records, host, split, error));
    DP_TRY(end_split(split, dapple_check_target(&chosen, error)));
    return end_split(split, fit_and_split((owned_split *)*split, chosen, worth,
                                          options ? *options : (dapple_split_options){0}, host, error));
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
