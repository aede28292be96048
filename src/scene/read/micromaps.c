/* Reads the micromaps that a file holds into one set, and checks them on the way. */
#include "base/memory.h"
#include "base/mesh_arrays.h"
#include "scene/gltf/buffers.h"
#include "scene/gltf/json.h"
#include "scene/gltf/micromap_extension.h"
#include "scene/read/scene.h"

#include <dapple/check.h>

#include <inttypes.h>
#include <string.h>

typedef struct micromap {
    const json_t *json;
    dp_bytes states, records;
    uint32_t record_count;
    uint32_t first_record, first_byte; /* in the set */
    bool first_of_its_view;            /* no earlier micromap has the same states */
} micromap;

typedef struct set_reader {
    dp_scene *scene;
    dp_gltf *gltf;
    micromap *micromaps;
    uint32_t count;
    dapple_set shape; /* the set's counts and meshes */
    dapple_mesh_map *maps;
} set_reader;

static uint32_t needed_view(dp_gltf *gltf, const json_t *json, const char *key) {
    return dp_json_need(gltf, json, key) ? dp_json_reference(gltf, json, key, "bufferViews") : DAPPLE_NONE;
}

/* `view_starts` has, for each view of states, 1 + its place in the set: micromaps may share one. */
static micromap list_micromap(set_reader *job, const json_t *json, uint64_t *view_starts) {
    dp_gltf *gltf = job->gltf;
    micromap listed = {.json = json, .first_record = job->shape.record_count};
    const uint32_t data = needed_view(gltf, json, "data"), triangles = needed_view(gltf, json, "triangles");
    if (dp_failed(gltf) || json_is_true(json_object_get(dp_stored_notes(json), "placeholder")))
        return listed;
    listed.states = dp_view_bytes(gltf, data);
    listed.records = dp_view_bytes(gltf, triangles);
    listed.first_of_its_view = !view_starts[data];
    if (listed.first_of_its_view) {
        view_starts[data] = job->shape.state_bytes + 1;
        job->shape.state_bytes += listed.states.size;
    }
    const uint64_t record_count = listed.records.size / sizeof(dapple_record);
    if (listed.records.size % sizeof(dapple_record))
        dp_damaged(gltf, json, "triangles", "must be a view of whole 8-byte records");
    if (job->shape.state_bytes > UINT32_MAX || job->shape.record_count + record_count > DAPPLE_MAX_TRIANGLES)
        dp_fail_at(
            gltf, DAPPLE_ERROR_LIMIT, json, NULL,
            "this takes the micromaps past the limit of 4 GiB of states or %u records; split the scene",
            DAPPLE_MAX_TRIANGLES);
    listed.first_byte = (uint32_t)(view_starts[data] - 1);
    listed.record_count = (uint32_t)record_count;
    job->shape.record_count += listed.record_count;
    return listed;
}

/* With no accessor, triangle i has record i. */
static void make_counting_indices(dp_gltf *gltf, const json_t *attachment, dapple_mesh_map *map) {
    map->index_size = dp_index_size(map->triangle_count, false);
    void *indices = dp_keep_decoded(gltf, attachment, map->triangle_count, map->index_size);
    for (uint32_t t = 0; indices && t < map->triangle_count; t++)
        dp_store_index(indices, map->index_size, t, t);
    map->indices = indices;
}

static void check_indices(dp_gltf *gltf, const json_t *attachment, const dapple_mesh_map *map,
                          uint32_t record_count) {
    for (uint32_t t = 0; t < map->triangle_count && !dp_failed(gltf); t++)
        if (dapple_triangle_record(map, t) >= (int64_t)record_count)
            dp_fail_at(gltf, DAPPLE_ERROR_DATA, attachment, "micromapIndices",
                       "triangle %" PRIu32 " selects record %" PRId64 ", but its micromap has %" PRIu32
                       "; bake again",
                       t, dapple_triangle_record(map, t), record_count);
}

static dapple_mesh_map list_mesh(const set_reader *job, uint32_t mesh) {
    dp_gltf *gltf = job->gltf;
    const dp_gltf_primitive *primitive = dp_mesh_primitive(job->scene, mesh);
    const json_t *attachment = dp_stored_attachment(gltf, primitive);
    dapple_mesh_map map = {.triangle_count = job->scene->meshes[mesh].triangle_count};
    const uint32_t number = attachment ? dp_attached_micromap(gltf, attachment) : DAPPLE_NONE;
    if (number == DAPPLE_NONE)
        return map;
    if (dp_json_count(gltf, primitive->json, "mode", DP_MODE_TRIANGLES) != DP_MODE_TRIANGLES)
        dp_damaged(gltf, primitive->json, "mode", "must be 4, as only triangle lists can have a micromap");
    dp_accessor *indices = dp_accessor_at(gltf, attachment, "micromapIndices");
    if (indices && indices->count != map.triangle_count)
        dp_fail_at(gltf, DAPPLE_ERROR_DATA, attachment, "micromapIndices",
                   "has %" PRIu32 " entries, but the primitive has %" PRIu32 " triangles; bake again",
                   indices->count, map.triangle_count);
    if (!indices) {
        make_counting_indices(gltf, attachment, &map);
    } else if (dp_accessor_load_indices(gltf, indices)) {
        map.index_size = dp_component_size(indices->component);
        map.indices = dp_accessor_packed(gltf, indices);
    }
    map.base_record = dp_json_count(gltf, attachment, "micromapBaseTriangle", 0);
    map.fingerprint = dp_stored_fingerprint(gltf, attachment);
    check_indices(gltf, attachment, &map, job->micromaps[number].record_count);
    map.base_record += job->micromaps[number].first_record;
    return map;
}

static void list_all(set_reader *job) {
    dp_gltf *gltf = job->gltf;
    const json_t *list = dp_stored_micromaps(gltf);
    uint64_t *view_starts = dp_keep(gltf, gltf->view_count, sizeof *view_starts);
    job->micromaps = dp_keep(gltf, json_array_size(list), sizeof *job->micromaps);
    job->shape.mesh_count = job->scene->view.mesh_count;
    job->shape.meshes = job->maps = dp_keep(gltf, job->shape.mesh_count, sizeof *job->maps);
    for (; job->count < json_array_size(list) && !dp_failed(gltf); job->count++)
        job->micromaps[job->count] = list_micromap(job, json_array_get(list, job->count), view_starts);
    for (uint32_t m = 0; m < job->shape.mesh_count && !dp_failed(gltf); m++)
        job->maps[m] = list_mesh(job, m);
}

/* A driver sizes its build by the histogram, so a wrong one is damage. */
static void check_usage(dp_gltf *gltf, const micromap *from, const dapple_record *records) {
    double missing[DAPPLE_MAX_LEVEL + 1][DAPPLE_FORMAT_4_STATE + 1] = {{0}};
    for (uint32_t r = 0; r < from->record_count; r++)
        missing[records[r].level][records[r].format]++;
    const json_t *counts = dp_json_array(gltf, from->json, "usageCounts");
    const json_t *levels = dp_json_array(gltf, from->json, "usageLevels");
    const json_t *formats = dp_json_array(gltf, from->json, "usageFormats");
    bool exact = json_array_size(levels) == json_array_size(counts) &&
                 json_array_size(formats) == json_array_size(counts);
    for (size_t i = 0; exact && i < json_array_size(counts); i++) {
        const double level = json_number_value(json_array_get(levels, i));
        const double format = json_number_value(json_array_get(formats, i));
        exact = level >= 0 && level <= DAPPLE_MAX_LEVEL && (format == 1 || format == 2);
        if (exact)
            missing[(int)level][(int)format] -= json_number_value(json_array_get(counts, i));
    }
    for (int level = 0; level <= DAPPLE_MAX_LEVEL; level++)
        exact = exact && missing[level][1] == 0 && missing[level][2] == 0;
    if (!exact)
        dp_fail_at(gltf, DAPPLE_ERROR_DATA, from->json, "usageCounts",
                   "does not agree with the levels and formats of the records; bake again");
}

/* Checks a micromap's records against its own states, and then offsets them into the set's. */
static void copy_records(dp_gltf *gltf, const micromap *from, dapple_record *records) {
    memcpy(records, from->records.data, from->records.size);
    const dapple_set alone = {from->states.data, from->states.size, records,
                              .record_count = from->record_count};
    dapple_error error;
    if (dapple_check_set(&alone, &error) != DAPPLE_OK) {
        dp_fail_at(gltf, error.status, from->json, NULL, "%s", error.message);
        return;
    }
    check_usage(gltf, from, records);
    for (uint32_t r = 0; r < from->record_count; r++)
        records[r].offset += from->first_byte;
}

static dapple_set *join_micromaps(const set_reader *job, const dapple_host *host) {
    dp_gltf *gltf = job->gltf;
    dapple_set arrays = job->shape, *set = NULL;
    /* The states of a lone micromap are read where they lie. */
    uint8_t *states = dp_alloc(host, job->count > 1 ? arrays.state_bytes : 0, 1);
    dapple_record *records = dp_alloc(host, arrays.record_count, sizeof *records);
    arrays.states = job->count == 1 ? job->micromaps->states.data : states;
    arrays.records = records;
    dp_allocated(gltf, states && records);
    for (const micromap *from = job->micromaps; from < job->micromaps + job->count && !dp_failed(gltf);
         from++) {
        if (job->count > 1 && from->first_of_its_view)
            memcpy(states + from->first_byte, from->states.data, from->states.size);
        if (from->record_count)
            copy_records(gltf, from, records + from->first_record);
    }
    dapple_error error;
    if (!dp_failed(gltf))
        dp_take_result(gltf, dapple_set_create(&arrays, host, &set, &error), &error);
    dp_free(host, states);
    dp_free(host, records);
    return set;
}

dapple_status dapple_scene_micromaps(dapple_scene *scene, const dapple_host *host, dapple_set **set,
                                     dapple_error *error) {
    dp_scene *owner = (dp_scene *)scene;
    if (!scene || !set || owner->purpose == DAPPLE_SCENE_TO_BAKE)
        return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT,
                       "dapple_scene_micromaps needs `set`, and a scene that was not loaded to bake");
    *set = NULL;
    if (!scene->has_micromaps && scene->mesh_count)
        return DP_FAIL(error, DAPPLE_ERROR_DATA, "%s: it holds no micromaps; bake it first",
                       owner->gltf.path);
    set_reader job = {.scene = owner, .gltf = &owner->gltf};
    list_all(&job);
    if (!dp_failed(job.gltf))
        *set = join_micromaps(&job, host);
    return dp_scene_end_call(owner, error);
}
