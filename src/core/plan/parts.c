/* Meshes are walked in order. The last part is open, and takes each record when a triangle first uses it. A
 * triangle whose record is in another part either repeats it in the open one, or starts a range on that part.
 */
#include "core/plan/parts.h"

#include "base/memory.h"

/* Repeated records add at most one part in this many, as dapple/split.h promises. */
#define REPEAT_DIVISOR 8

/* Each is a number + 1, or 0 for none. */
typedef struct record_use {
    uint32_t first_part, last_part; /* that hold it */
    uint32_t mesh;                  /* the last that counted it */
} record_use;

typedef struct divider {
    const dapple_set *set;
    dp_part_size limits;
    const dapple_host *host;
    dp_parts *parts;
    record_use *uses;
    dp_part_size open;     /* what the open part holds */
    uint64_t repeat_bytes; /* that may still be spent */
} divider;

static uint32_t open_part(const divider *d) {
    return d->parts->part_count - 1;
}

static bool holds(uint32_t part, record_use use) {
    return use.first_part == part + 1 || use.last_part == part + 1;
}

static bool fits(const divider *d, dp_part_size held, dp_part_size added) {
    const uint64_t records = held.records + added.records;
    return records <= 1 || !added.records ||
           (records <= d->limits.records && held.bytes + added.bytes <= d->limits.bytes);
}

static bool add_part(divider *d) {
    dp_parts *parts = d->parts;
    const size_t end = parts->part_count ? parts->first_record[parts->part_count] : 0;
    if (!dp_reserve(d->host, &parts->first_record, &parts->part_capacity, parts->part_count + 2ull,
                    sizeof end))
        return false;
    parts->first_record[parts->part_count++] = end;
    parts->first_record[parts->part_count] = end;
    d->open = (dp_part_size){0, 0};
    return true;
}

/* Into the open part, or into a new one if that is full. */
static bool add_record(divider *d, uint32_t record) {
    dp_parts *parts = d->parts;
    const uint64_t bytes = dp_stored_bytes(d->set->records[record]);
    if (!fits(d, d->open, (dp_part_size){1, bytes}) && !add_part(d))
        return false;
    size_t *end = &parts->first_record[parts->part_count];
    if (!dp_reserve(d->host, &parts->records, &parts->record_capacity, *end + 1, sizeof record))
        return false;
    parts->records[(*end)++] = record;
    d->open = (dp_part_size){d->open.records + 1, d->open.bytes + bytes};
    record_use *use = &d->uses[record];
    d->repeat_bytes -= use->first_part ? bytes : 0;
    use->last_part = parts->part_count;
    use->first_part = use->first_part ? use->first_part : use->last_part;
    return true;
}

static bool add_range(divider *d, uint32_t first_triangle, uint32_t end, uint32_t part) {
    dp_parts *parts = d->parts;
    if (!dp_reserve(d->host, &parts->ranges, &parts->range_capacity, parts->range_count + 1ull,
                    sizeof *parts->ranges))
        return false;
    parts->ranges[parts->range_count++] = (dapple_range){first_triangle, end - first_triangle, part, 0};
    return true;
}

/* The part that a mesh starts in: one that has all of its records, else a new one if only that keeps it
 * whole. */
static bool choose_first_part(divider *d, uint32_t number, uint32_t *part) {
    const dapple_mesh_map *mesh = &d->set->meshes[number];
    dp_part_size all = {0, 0}, missing = {0, 0}; /* the latter from the open part */
    uint64_t stored_bytes = 0;
    record_use common = {0};
    for (uint32_t t = 0; t < mesh->triangle_count; t++) {
        const int64_t record = dapple_triangle_record(mesh, t);
        if (record < 0 || d->uses[record].mesh == number + 1)
            continue;
        d->uses[record].mesh = number + 1;
        const record_use use = d->uses[record];
        const uint64_t bytes = dp_stored_bytes(d->set->records[record]);
        common = all.records ? common : use;
        common.first_part *= holds(common.first_part - 1, use);
        common.last_part *= holds(common.last_part - 1, use);
        all = (dp_part_size){all.records + 1, all.bytes + bytes};
        stored_bytes += use.first_part ? bytes : 0;
        if (!holds(open_part(d), use))
            missing = (dp_part_size){missing.records + 1, missing.bytes + bytes};
    }
    const uint32_t existing = DP_MAX(common.first_part, common.last_part);
    if (!existing && !fits(d, d->open, missing) && fits(d, (dp_part_size){0, 0}, all) &&
        stored_bytes <= d->repeat_bytes && !add_part(d))
        return false;
    *part = existing ? existing - 1 : open_part(d);
    return true;
}

static bool divide_mesh(divider *d, uint32_t number) {
    const dapple_mesh_map *mesh = &d->set->meshes[number];
    uint32_t part, first = 0;
    bool uses_part = false;
    if (!choose_first_part(d, number, &part))
        return false;
    for (uint32_t t = 0; t < mesh->triangle_count; t++) {
        const int64_t record = dapple_triangle_record(mesh, t);
        if (record < 0)
            continue;
        const record_use *use = &d->uses[record];
        if (!holds(part, *use)) {
            /* A repeat is worth its bytes only where it saves a cut. */
            const dp_part_size one = {1, dp_stored_bytes(d->set->records[record])};
            const bool repeat = part == open_part(d) && one.bytes <= d->repeat_bytes && fits(d, d->open, one);
            if ((!use->first_part || repeat) && !add_record(d, (uint32_t)record))
                return false;
            if (uses_part && use->last_part != part + 1) {
                if (!add_range(d, first, t, part))
                    return false;
                first = t;
            }
            part = use->last_part - 1;
        }
        uses_part = true;
    }
    return add_range(d, first, mesh->triangle_count, part);
}

bool dp_divide_into_parts(const dapple_set *set, dp_part_size limits, const dapple_host *host,
                          dp_parts *parts, uint32_t *first_range) {
    *parts = (dp_parts){0};
    divider d = {.set = set,
                 .limits = limits,
                 .host = host,
                 .parts = parts,
                 .uses = dp_alloc_zero(host, set->record_count, sizeof *d.uses),
                 .repeat_bytes = (set->state_bytes + (uint64_t)set->record_count * sizeof(dapple_record)) /
                                 REPEAT_DIVISOR};
    bool done = d.uses && add_part(&d);
    for (uint32_t m = 0; done && m < set->mesh_count; m++) {
        first_range[m] = parts->range_count;
        done = divide_mesh(&d, m);
    }
    first_range[set->mesh_count] = parts->range_count;
    dp_free(host, d.uses);
    return done;
}
