#include "base/align.h"
#include "base/error.h"
#include "base/memory.h"
#include "export/exchange.h"
#include "scene/io/output.h"
#include "scene/io/text.h"

#include <dapple/fingerprint.h>

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* An upload has its arrays at offsets in one file, which a reader of the raw arrays' version would miss. */
enum {
    RAW_VERSION = 1,
    UPLOAD_VERSION = 2
};

typedef struct export_job {
    const dapple_set *set;
    const dapple_label *labels;
    const char *folder;
    dp_output output;
} export_job;

static json_t *hash_json(uint64_t hash) {
    return json_sprintf("%016" PRIx64, hash);
}

json_t *dp_fingerprint_json(const dapple_fingerprint *fingerprint) {
    if (!dapple_fingerprint_recorded(fingerprint))
        return json_null();
    return json_pack("{so so so so so so so}", "triangles", hash_json(fingerprint->triangles), "uvs",
                     hash_json(fingerprint->uvs), "transform", hash_json(fingerprint->transform), "alpha",
                     hash_json(fingerprint->alpha), "cutoff", hash_json(fingerprint->cutoff), "sampler",
                     hash_json(fingerprint->sampler), "settings", hash_json(fingerprint->settings));
}

/* Takes over `item`. A list that misses one is of no use, so it goes too. */
static json_t *append(json_t *list, json_t *item) {
    if (json_array_append_new(list, item) == 0)
        return list;
    json_decref(list);
    return NULL;
}

static json_t *usage_json(const dapple_usage *usage, uint32_t count) {
    json_t *list = json_array();
    for (uint32_t i = 0; i < count; i++)
        list = append(list, json_pack("{sI si si}", "count", (json_int_t)usage[i].count, "level",
                                      (int)usage[i].level, "format", (int)usage[i].format));
    return list;
}

static json_t *mesh_json(const export_job *job, uint32_t number, dapple_layout_mesh mesh) {
    const dapple_label *label = &job->labels[number];
    char *name = dp_format(job->output.host, "%s", label->name);
    if (name)
        dp_text_make_utf8(name);
    json_t *entry = json_pack(
        "{ss sI sI sI si sI sI so so}", "name", name, "mesh", (json_int_t)(label->id >> 32), "primitive",
        (json_int_t)(uint32_t)label->id, "triangles", (json_int_t)mesh.triangle_count, "index_size",
        (int)mesh.index_size, "index_offset", (json_int_t)mesh.index_offset, "base_record",
        (json_int_t)mesh.base_record, "usage", usage_json(mesh.usage, mesh.usage_count), "fingerprint",
        dp_fingerprint_json(&job->set->meshes[number].fingerprint));
    dp_free(job->output.host, name);
    return entry;
}

static dapple_status add_file(export_job *job, const char *name, const void *data, size_t size,
                              dapple_error *error) {
    char *path = dp_format(job->output.host, "%s/%s", job->folder, name);
    if (!path)
        return DP_OUT_OF_MEMORY(error);
    const dapple_status status = dp_output_add(&job->output, path, data, size, error);
    dp_free(job->output.host, path);
    return status;
}

/* Takes over `description`. */
static dapple_status add_description(export_job *job, json_t *description, dapple_error *error) {
    char *text = json_dumps(description, JSON_INDENT(2));
    json_decref(description);
    if (!text)
        return DP_OUT_OF_MEMORY(error);
    const dapple_status status = add_file(job, "micromaps.json", text, strlen(text), error);
    free(text);
    return status == DAPPLE_OK ? dp_output_write(&job->output, "\n", 1, error) : status;
}

static size_t index_bytes(const dapple_mesh_map *mesh) {
    return (size_t)mesh->triangle_count * mesh->index_size;
}

static json_t *describe_raw_arrays(const export_job *job) {
    const dapple_set *set = job->set;
    json_t *meshes = json_array();
    uint64_t offset = 0;
    for (uint32_t m = 0; m < set->mesh_count; m++) {
        const dapple_mesh_map *mesh = &set->meshes[m];
        meshes = append(meshes,
                        mesh_json(job, m,
                                  (dapple_layout_mesh){offset, mesh->index_size, mesh->triangle_count,
                                                       mesh->base_record, mesh->usage_count, mesh->usage}));
        offset += dp_align(index_bytes(mesh), 4);
    }
    return json_pack("{si ss s{ss sI} s{ss sI so} s{ss sI} so}", "version", RAW_VERSION, "generator",
                     "Dapple " DAPPLE_VERSION, "states", "file", "states.bin", "bytes",
                     (json_int_t)set->state_bytes, "records", "file", "records.bin", "count",
                     (json_int_t)set->record_count, "usage", usage_json(set->usage, set->usage_count),
                     "indices", "file", "indices.bin", "bytes", (json_int_t)offset, "meshes", meshes);
}

static dapple_status add_raw_arrays(export_job *job, dapple_error *error) {
    static const uint8_t zeros[4] = {0};
    const dapple_set *set = job->set;
    DP_TRY(add_file(job, "states.bin", set->states, set->state_bytes, error));
    DP_TRY(add_file(job, "records.bin", set->records, set->record_count * sizeof *set->records, error));
    DP_TRY(add_file(job, "indices.bin", zeros, 0, error));
    for (uint32_t m = 0; m < set->mesh_count; m++) {
        const size_t size = index_bytes(&set->meshes[m]);
        DP_TRY(dp_output_write(&job->output, set->meshes[m].indices, size, error));
        DP_TRY(dp_output_write(&job->output, zeros, (size_t)dp_align(size, 4) - size, error));
    }
    return add_description(job, describe_raw_arrays(job), error);
}

static json_t *describe_upload(const export_job *job, const dapple_layout *layout) {
    json_t *meshes = json_array();
    for (uint32_t m = 0; m < layout->mesh_count; m++)
        meshes = append(meshes, mesh_json(job, m, layout->meshes[m]));
    return json_pack("{si ss ss ss sI si s{sI sI} s{sI sI so} s{sI} so}", "version", UPLOAD_VERSION,
                     "generator", "Dapple " DAPPLE_VERSION, "api", dapple_api_name(layout->api), "file",
                     "micromaps.bin", "bytes", (json_int_t)layout->bytes, "alignment", (int)layout->alignment,
                     "states", "offset", (json_int_t)layout->states_offset, "bytes",
                     (json_int_t)layout->state_bytes, "records", "offset", (json_int_t)layout->records_offset,
                     "count", (json_int_t)layout->record_count, "usage",
                     usage_json(layout->usage, layout->usage_count), "indices", "bytes",
                     (json_int_t)layout->index_bytes, "meshes", meshes);
}

static dapple_status add_upload(export_job *job, const dapple_layout_options *api, dapple_error *error) {
    dapple_layout *layout;
    DP_TRY(dapple_layout_create(job->set, api, job->output.host, &layout, error));
    void *bytes = dp_alloc(job->output.host, (size_t)layout->bytes, 1);
    dapple_status status =
        bytes ? dapple_layout_write(layout, 0, layout->bytes, bytes, error) : DP_OUT_OF_MEMORY(error);
    if (status == DAPPLE_OK)
        status = add_file(job, "micromaps.bin", bytes, (size_t)layout->bytes, error);
    if (status == DAPPLE_OK)
        status = add_description(job, describe_upload(job, layout), error);
    dp_free(job->output.host, bytes);
    dapple_layout_destroy(layout);
    return status;
}

dapple_status dp_export(const dapple_set *set, const dapple_label *labels, const dapple_layout_options *api,
                        const char *folder, dp_guard *guard, const dapple_host *host, dapple_error *error) {
    export_job job = {set, labels, folder, {.host = host, .guard = guard}};
    const dapple_status status = api ? add_upload(&job, api, error) : add_raw_arrays(&job, error);
    return dp_output_finish(&job.output, status, error);
}
