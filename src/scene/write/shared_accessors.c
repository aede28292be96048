#include "base/hash.h"
#include "base/keys.h"
#include "base/memory.h"
#include "scene/gltf/json.h"
#include "scene/write/output_document.h"

/* What a reader may merge by: positions and indices. Other attributes may not be enough to keep two apart. */
typedef struct geometry_key {
    uint32_t positions, indices;
} geometry_key;

typedef struct micromap_key {
    XXH128_hash_t indices; /* zero without a micromap */
    uint32_t geometry, base_record;
} micromap_key;

typedef struct geometry_group {
    uint32_t size;
    bool taken; /* some micromap has kept the original accessor */
} geometry_group;

static geometry_key key_of_geometry(dp_output_document *out, const dp_gltf_primitive *primitive) {
    /* From the output, where a strip may have new indices. */
    const json_t *mesh = json_array_get(json_object_get(out->root, "meshes"), primitive->mesh);
    const json_t *json = json_array_get(json_object_get(mesh, "primitives"), primitive->number);
    return (geometry_key){dp_json_count(out->gltf, primitive->attributes, "POSITION", DAPPLE_NONE),
                          dp_json_count(out->gltf, json, "indices", DAPPLE_NONE)};
}

static micromap_key key_of_micromap(const dapple_set *set, uint32_t mesh, uint32_t geometry) {
    const dapple_mesh_map *map = mesh == DAPPLE_NONE ? NULL : &set->meshes[mesh];
    if (!map || !map->index_size)
        return (micromap_key){.geometry = geometry};
    return (micromap_key){XXH3_128bits(map->indices, (size_t)map->triangle_count * map->index_size), geometry,
                          map->base_record};
}

/* `copy` is 1 + the accessor that all with this micromap get, once there is one. */
static void give_copy(dp_output_document *out, const dp_gltf_primitive *primitive, geometry_key key,
                      uint32_t *copy) {
    const bool indexed = key.indices != DAPPLE_NONE;
    if (!*copy)
        *copy = 1 + dp_copy_accessor(out, &out->gltf->accessors[indexed ? key.indices : key.positions]);
    json_t *json = dp_edit_primitive(out, primitive);
    dp_put_number(out, indexed ? json : dp_edit_object(out, json, "attributes"),
                  indexed ? "indices" : "POSITION", *copy - 1);
}

void dp_separate_primitives(dp_output_document *out, const dapple_set *set) {
    dp_gltf *gltf = out->gltf;
    const dp_gltf_primitive *primitives = out->scene->primitives.items;
    const uint32_t count = out->scene->primitives.count;
    geometry_key *geometries = dp_keep(gltf, count, sizeof *geometries);
    micromap_key *micromaps = dp_keep(gltf, count, sizeof *micromaps);
    geometry_group *groups = dp_keep(gltf, count, sizeof *groups);
    uint32_t *numbers = dp_keep(gltf, count, sizeof *numbers), *copies = dp_keep(gltf, count, sizeof *copies);
    uint32_t distinct;
    for (uint32_t p = 0; p < count && !dp_failed(gltf); p++)
        geometries[p] = key_of_geometry(out, &primitives[p]);
    if (dp_failed(gltf) || !dp_allocated(gltf, dp_number_keys(&gltf->host, geometries, count,
                                                              sizeof *geometries, numbers, &distinct)))
        return;
    for (uint32_t p = 0; p < count; p++)
        groups[numbers[p]].size++;
    for (uint32_t p = 0; p < count; p++) {
        const uint32_t mesh = groups[numbers[p]].size > 1 ? out->scene->view.primitives[p].mesh : DAPPLE_NONE;
        micromaps[p] = key_of_micromap(set, mesh, numbers[p]);
    }
    if (!dp_allocated(gltf,
                      dp_number_keys(&gltf->host, micromaps, count, sizeof *micromaps, numbers, &distinct)))
        return;
    for (uint32_t p = 0; p < count && !dp_failed(gltf); p++) {
        geometry_group *group = &groups[micromaps[p].geometry];
        if (!group->taken)
            copies[numbers[p]] = DAPPLE_NONE;
        group->taken = true;
        if (copies[numbers[p]] != DAPPLE_NONE)
            give_copy(out, &primitives[p], geometries[p], &copies[numbers[p]]);
    }
}
