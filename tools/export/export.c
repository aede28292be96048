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

enum {
    EXPORT_VERSION = 1,
    INDEX_ALIGNMENT = 4
};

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

static size_t index_bytes(const dapple_mesh_map *mesh) {
    return (size_t)mesh->triangle_count * mesh->index_size;
}

static size_t padded_index_bytes(const dapple_mesh_map *mesh) {
    return (size_t)dp_align(index_bytes(mesh), INDEX_ALIGNMENT);
}

static json_t *mesh_json(const dapple_mesh_map *mesh, const dapple_label *label, size_t offset,
                         const dapple_host *host) {
    char *name = dp_format(host, "%s", label->name);
    if (name)
        dp_text_make_utf8(name);
    json_t *entry =
        json_pack("{ss sI sI sI si sI sI so so}", "name", name, "mesh", (json_int_t)(label->id >> 32),
                  "primitive", (json_int_t)(uint32_t)label->id, "triangles", (json_int_t)mesh->triangle_count,
                  "index_size", (int)mesh->index_size, "index_offset", (json_int_t)offset, "base_record",
                  (json_int_t)mesh->base_record, "usage", usage_json(mesh->usage, mesh->usage_count),
                  "fingerprint", dp_fingerprint_json(&mesh->fingerprint));
    dp_free(host, name);
    return entry;
}

/* For free(). */
static char *describe(const dapple_set *set, const dapple_label *labels, const dapple_host *host) {
    json_t *meshes = json_array();
    size_t offset = 0;
    for (uint32_t m = 0; m < set->mesh_count; m++) {
        meshes = append(meshes, mesh_json(&set->meshes[m], &labels[m], offset, host));
        offset += padded_index_bytes(&set->meshes[m]);
    }
    json_t *root = json_pack("{si ss s{ss sI} s{ss sI so} s{ss sI} so}", "version", EXPORT_VERSION,
                             "generator", "Dapple " DAPPLE_VERSION, "states", "file", "states.bin", "bytes",
                             (json_int_t)set->state_bytes, "records", "file", "records.bin", "count",
                             (json_int_t)set->record_count, "usage", usage_json(set->usage, set->usage_count),
                             "indices", "file", "indices.bin", "bytes", (json_int_t)offset, "meshes", meshes);
    char *text = json_dumps(root, JSON_INDENT(2));
    json_decref(root);
    return text;
}

static dapple_status add_file(dp_output *output, const char *folder, const char *name, const void *data,
                              size_t size, dapple_error *error) {
    char *path = dp_format(output->host, "%s/%s", folder, name);
    if (!path)
        return DP_OUT_OF_MEMORY(error);
    const dapple_status status = dp_output_add(output, path, data, size, error);
    dp_free(output->host, path);
    return status;
}

static dapple_status add_files(dp_output *output, const dapple_set *set, const char *folder,
                               const char *description, dapple_error *error) {
    static const uint8_t zeros[INDEX_ALIGNMENT] = {0};
    if (!description)
        return DP_OUT_OF_MEMORY(error);
    DP_TRY(add_file(output, folder, "states.bin", set->states, set->state_bytes, error));
    DP_TRY(add_file(output, folder, "records.bin", set->records, set->record_count * sizeof *set->records,
                    error));
    DP_TRY(add_file(output, folder, "indices.bin", zeros, 0, error));
    for (uint32_t m = 0; m < set->mesh_count; m++) {
        const dapple_mesh_map *mesh = &set->meshes[m];
        DP_TRY(dp_output_write(output, mesh->indices, index_bytes(mesh), error));
        DP_TRY(dp_output_write(output, zeros, padded_index_bytes(mesh) - index_bytes(mesh), error));
    }
    DP_TRY(add_file(output, folder, "micromaps.json", description, strlen(description), error));
    return dp_output_write(output, "\n", 1, error);
}

dapple_status dp_export(const dapple_set *set, const dapple_label *labels, const char *folder,
                        dp_guard *guard, const dapple_host *host, dapple_error *error) {
    dp_output output = {.host = host, .guard = guard};
    char *description = describe(set, labels, host);
    const dapple_status status = add_files(&output, set, folder, description, error);
    free(description);
    return dp_output_finish(&output, status, error);
}
