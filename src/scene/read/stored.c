#include "scene/read/stored.h"

#include "base/memory.h"
#include "core/micromap/set.h"
#include "scene/gltf/buffers.h"
#include "scene/gltf/json.h"
#include "scene/read/scene.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* Another tool may put anything in `extras`. */
static const json_t *notes_of(const json_t *object) {
    return json_object_get(json_object_get(object, "extras"), "dapple");
}

const json_t *dp_stored_micromaps(dp_gltf *gltf) {
    return json_object_get(dp_json_extension(gltf, gltf->root, DP_MICROMAP_EXTENSION), "micromaps");
}

const json_t *dp_stored_attachment(dp_gltf *gltf, const dp_primitive *primitive) {
    return dp_json_extension(gltf, primitive->json, DP_MICROMAP_EXTENSION);
}

dp_bytes dp_stored_recipe(dp_gltf *gltf) {
    const json_t *notes = notes_of(dp_json_extension(gltf, gltf->root, DP_MICROMAP_EXTENSION));
    if (dp_json_count(gltf, notes, "version", DP_NOTES_VERSION) > DP_NOTES_VERSION)
        dp_fail_at(gltf, DAPPLE_ERROR_UNSUPPORTED, notes, "version",
                   "a newer Dapple baked this file; update Dapple, or bake it again");
    const char *settings = dp_json_string(gltf, notes, "settings", "");
    return (dp_bytes){(const uint8_t *)settings, strlen(settings)};
}

/* Its place among the root's, or DAPPLE_NONE with a failure. */
static uint32_t attached_micromap(dp_gltf *gltf, const json_t *attachment) {
    const uint32_t number = dp_json_count(gltf, attachment, "micromap", DAPPLE_NONE);
    if (number < json_array_size(dp_stored_micromaps(gltf)))
        return number;
    dp_damaged(gltf, attachment, "micromap", "names none of the file's micromaps");
    return DAPPLE_NONE;
}

bool dp_stored_is_two_state(dp_gltf *gltf, const dp_primitive *primitive) {
    const uint32_t number = attached_micromap(gltf, dp_stored_attachment(gltf, primitive));
    const json_t *formats =
        json_object_get(json_array_get(dp_stored_micromaps(gltf), number), "usageFormats");
    for (size_t i = 0; i < json_array_size(formats); i++)
        if (json_number_value(json_array_get(formats, i)) != DAPPLE_FORMAT_2_STATE)
            return false;
    return json_array_size(formats) > 0;
}

uint32_t dp_stored_triangle_count(dp_gltf *gltf, const dp_primitive *primitive) {
    const dp_accessor *indices =
        dp_accessor_at(gltf, dp_stored_attachment(gltf, primitive), "micromapIndices");
    return primitive->draco && indices ? DP_MIN(indices->count, DAPPLE_MAX_TRIANGLES)
                                       : primitive->triangle_count;
}

/* ---- Reading them all into one set ---- */

typedef struct micromap {
    const json_t *json;
    dp_bytes states, records;
    uint32_t record_count;
    uint32_t first_record, first_byte; /* in the set */
} micromap;

typedef struct gatherer {
    dp_scene *scene;
    dp_gltf *gltf;
    micromap *micromaps;
    uint32_t count;
    dapple_set shape;
    dapple_mesh_map *maps;
} gatherer;

static uint32_t needed_view(dp_gltf *gltf, const json_t *json, const char *key) {
    return dp_json_need(gltf, json, key) ? dp_json_reference(gltf, json, key, "bufferViews") : DAPPLE_NONE;
}

/* `view_starts` has, for each view of states, 1 + its place in the set: micromaps may share one. */
static micromap list_micromap(gatherer *job, const json_t *json, uint64_t *view_starts) {
    dp_gltf *gltf = job->gltf;
    micromap listed = {.json = json, .first_record = job->shape.record_count};
    const uint32_t data = needed_view(gltf, json, "data"), triangles = needed_view(gltf, json, "triangles");
    if (dp_failed(gltf) || json_is_true(json_object_get(notes_of(json), "placeholder")))
        return listed;
    const dp_bytes states = dp_view_bytes(gltf, data);
    listed.records = dp_view_bytes(gltf, triangles);
    listed.states.size = states.size;
    if (!view_starts[data]) {
        listed.states.data = states.data;
        view_starts[data] = job->shape.state_bytes + 1;
        job->shape.state_bytes += states.size;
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

static dapple_fingerprint read_fingerprint(dp_gltf *gltf, const json_t *attachment) {
    const char *text = dp_json_string(gltf, notes_of(attachment), "fingerprint", NULL);
    uint64_t words[DP_FINGERPRINT_WORDS] = {0};
    if (text && (strlen(text) != DP_FINGERPRINT_DIGITS || text[strspn(text, "0123456789abcdef")])) {
        dp_damaged(gltf, notes_of(attachment), "fingerprint", "must be %d hexadecimal digits",
                   DP_FINGERPRINT_DIGITS);
        text = NULL;
    }
    for (size_t w = 0; text && w < DP_FINGERPRINT_WORDS; w++) {
        char digits[DP_WORD_DIGITS + 1] = "";
        words[w] = strtoull(memcpy(digits, text + w * DP_WORD_DIGITS, DP_WORD_DIGITS), NULL, 16);
    }
    dapple_fingerprint fingerprint;
    memcpy(&fingerprint, words, sizeof fingerprint);
    return fingerprint;
}

/* With no accessor, triangle i has record i. */
static const void *counting_indices(dp_gltf *gltf, const json_t *attachment, const dapple_mesh_map *map) {
    void *indices = dp_keep_decoded(gltf, attachment, map->triangle_count, map->index_size);
    for (uint32_t t = 0; indices && t < map->triangle_count; t++)
        dp_store_index(indices, map->index_size, t, t);
    return indices;
}

/* Holds a part of the file against the core's checks. */
static void check_arrays(dp_gltf *gltf, const json_t *where, const dapple_set *arrays) {
    dapple_error error;
    if (!dp_failed(gltf) && dp_set_check(arrays, &error) != DAPPLE_OK)
        dp_fail_at(gltf, error.status, where, NULL, "%s", error.message);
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

static dapple_mesh_map list_mesh(const gatherer *job, uint32_t mesh) {
    dp_gltf *gltf = job->gltf;
    const dp_primitive *primitive = &job->scene->primitives.items[job->scene->view.mesh_primitives[mesh]];
    const json_t *attachment = dp_stored_attachment(gltf, primitive);
    dapple_mesh_map map = {.triangle_count = job->scene->meshes[mesh].triangle_count};
    const uint32_t number = attachment ? attached_micromap(gltf, attachment) : DAPPLE_NONE;
    if (number == DAPPLE_NONE)
        return map;
    if (dp_json_count(gltf, primitive->json, "mode", DP_MODE_TRIANGLES) != DP_MODE_TRIANGLES)
        dp_damaged(gltf, primitive->json, "mode", "must be 4, as only triangle lists can have a micromap");
    dp_accessor *indices = dp_accessor_at(gltf, attachment, "micromapIndices");
    if (indices && indices->count != map.triangle_count)
        dp_fail_at(gltf, DAPPLE_ERROR_DATA, attachment, "micromapIndices",
                   "has %" PRIu32 " entries, but the primitive has %" PRIu32 " triangles; bake again",
                   indices->count, map.triangle_count);
    map.index_size =
        indices ? dp_component_size(indices->component) : dp_index_size(map.triangle_count, false);
    if (!indices)
        map.indices = counting_indices(gltf, attachment, &map);
    else if (dp_accessor_load_indices(gltf, indices))
        map.indices = dp_accessor_packed(gltf, indices);
    map.base_record = dp_json_count(gltf, attachment, "micromapBaseTriangle", 0);
    map.fingerprint = read_fingerprint(gltf, attachment);
    check_indices(gltf, attachment, &map, job->micromaps[number].record_count);
    map.base_record += job->micromaps[number].first_record;
    return map;
}

static void list_all(gatherer *job) {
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

static void copy_micromap(dp_gltf *gltf, const micromap *from, dp_set *set) {
    if (from->states.data)
        memcpy(set->states + from->first_byte, from->states.data, from->states.size);
    if (!from->record_count)
        return;
    dapple_record *records =
        memcpy(set->records + from->first_record, from->records.data, from->records.size);
    check_arrays(gltf, from->json,
                 &(dapple_set){set->states, from->states.size, records, .record_count = from->record_count});
    if (dp_failed(gltf))
        return;
    check_usage(gltf, from, records);
    for (uint32_t r = 0; r < from->record_count; r++)
        records[r].offset += from->first_byte;
}

static dapple_set *gather(dp_scene *scene, const dapple_host *host) {
    dp_gltf *gltf = &scene->gltf;
    gatherer job = {.scene = scene, .gltf = gltf};
    list_all(&job);
    dp_set *set;
    dapple_error error;
    if (dp_failed(gltf) || !dp_pass(gltf, dp_set_allocate(&job.shape, host, &set, &error), &error))
        return NULL;
    for (uint32_t i = 0; i < job.count; i++)
        copy_micromap(gltf, &job.micromaps[i], set);
    for (uint32_t m = 0; m < job.shape.mesh_count; m++)
        if (job.maps[m].indices)
            memcpy(dp_set_indices(set, m), job.maps[m].indices,
                   (size_t)job.maps[m].triangle_count * job.maps[m].index_size);
    if (!dp_failed(gltf) && dp_pass(gltf, dp_set_finish(set, &error), &error))
        return &set->view;
    dapple_set_destroy(&set->view);
    return NULL;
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
    *set = gather(owner, host);
    return dp_scene_conclude(owner, error);
}
