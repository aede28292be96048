#include "scene/gltf/primitives.h"

#include "base/mesh_arrays.h"
#include "scene/gltf/buffers.h"
#include "scene/gltf/json.h"

#include <inttypes.h>

static void read_primitive(dp_gltf *gltf, dp_gltf_primitive *primitive) {
    const json_t *json = primitive->json;
    dp_json_need(gltf, json, "attributes");
    primitive->attributes = dp_json_object(gltf, json, "attributes");
    primitive->draco = dp_json_extension(gltf, json, DP_DRACO_EXTENSION);
    primitive->indices = dp_accessor_at(gltf, json, "indices");
    const dp_accessor *positions = dp_accessor_at(gltf, primitive->attributes, "POSITION");
    const uint32_t mode = dp_json_count(gltf, json, "mode", DP_MODE_TRIANGLES);
    if (mode > DP_MODE_TRIANGLES + DAPPLE_TRIANGLE_FAN)
        dp_damaged(gltf, json, "mode", "must be 0 to 6");
    if (!positions || mode < DP_MODE_TRIANGLES || dp_failed(gltf))
        return;
    const uint32_t corners = primitive->indices ? primitive->indices->count : positions->count;
    primitive->vertex_count = positions->count;
    primitive->topology = (dapple_topology)(mode - DP_MODE_TRIANGLES);
    primitive->triangle_count = mode == DP_MODE_TRIANGLES ? corners / 3 : corners < 3 ? 0 : corners - 2;
    if (primitive->triangle_count > DAPPLE_MAX_TRIANGLES)
        dp_fail_at(gltf, DAPPLE_ERROR_LIMIT, json, NULL,
                   "%" PRIu32 " triangles are past the limit of %u; split the scene",
                   primitive->triangle_count, DAPPLE_MAX_TRIANGLES);
}

dp_gltf_primitives dp_read_primitives(dp_gltf *gltf) {
    const uint32_t mesh_count = dp_list_size(gltf, "meshes");
    size_t count = 0;
    for (uint32_t m = 0; m < mesh_count; m++)
        count += json_array_size(dp_json_objects(gltf, dp_list_item(gltf, "meshes", m), "primitives"));
    dp_gltf_primitives primitives = {.items = dp_keep(gltf, count, sizeof *primitives.items),
                                     .first =
                                         dp_keep(gltf, (size_t)mesh_count + 1, sizeof *primitives.first)};
    for (uint32_t m = 0; m < mesh_count && !dp_failed(gltf); m++) {
        const json_t *list = json_object_get(dp_list_item(gltf, "meshes", m), "primitives");
        for (uint32_t p = 0; p < json_array_size(list); p++) {
            dp_gltf_primitive *primitive = &primitives.items[primitives.count++];
            *primitive = (dp_gltf_primitive){.json = json_array_get(list, p), .mesh = m, .number = p};
            read_primitive(gltf, primitive);
        }
        primitives.first[m + 1] = primitives.count;
    }
    return primitives;
}

bool dp_primitive_is_compressed(const dp_gltf *gltf, const dp_gltf_primitive *primitive) {
    const uint32_t view = primitive->indices ? primitive->indices->view : DAPPLE_NONE;
    return primitive->draco || (view != DAPPLE_NONE && gltf->views[view].compression);
}

dapple_mesh dp_primitive_triangles(dp_gltf *gltf, const dp_gltf_primitive *primitive) {
    dapple_mesh mesh = {.triangle_count = primitive->triangle_count,
                        .vertex_count = primitive->vertex_count,
                        .topology = primitive->topology};
    if (!mesh.triangle_count || !dp_accessor_load_indices(gltf, primitive->indices))
        return mesh;
    mesh.indices = dp_accessor_packed(gltf, primitive->indices);
    mesh.index_size = dp_component_size(primitive->indices->component);
    const uint64_t bound = dp_accessor_index_bound(gltf, primitive->indices);
    if (bound > mesh.vertex_count)
        dp_damaged(gltf, primitive->json, "indices", "uses vertex %" PRIu64 ", but there are %" PRIu32,
                   bound - 1, mesh.vertex_count);
    return mesh;
}

static dp_accessor *find_attribute(dp_gltf *gltf, const dp_gltf_primitive *primitive, const char *name) {
    dp_accessor *decompressed = primitive->decompressed;
    const char *key;
    const json_t *value;
    if (decompressed)
        json_object_foreach((json_t *)primitive->attributes, key, value) {
            if (decompressed->data && strcmp(key, name) == 0)
                return decompressed;
            decompressed++;
        }
    return dp_accessor_at(gltf, primitive->attributes, name);
}

dp_accessor *dp_primitive_attribute(dp_gltf *gltf, const dp_gltf_primitive *primitive, const char *name,
                                    uint32_t least, uint32_t most) {
    dp_accessor *accessor = find_attribute(gltf, primitive, name);
    if (accessor && accessor->count < primitive->vertex_count)
        dp_damaged(gltf, primitive->attributes, name, "has %" PRIu32 " elements for %" PRIu32 " vertices",
                   accessor->count, primitive->vertex_count);
    return dp_accessor_load(gltf, accessor, least, most) ? accessor : NULL;
}

const uint32_t *dp_primitive_list(dp_gltf *gltf, const dp_gltf_primitive *primitive) {
    const dapple_mesh mesh = dp_primitive_triangles(gltf, primitive);
    if (mesh.index_size == 4 && mesh.topology == DAPPLE_TRIANGLE_LIST)
        return mesh.indices;
    uint32_t *list = dp_keep_decoded(gltf, primitive->json, mesh.triangle_count, 3 * sizeof *list);
    for (uint32_t t = 0; list && t < mesh.triangle_count; t++)
        dp_read_corners(&mesh, t, list + 3 * (size_t)t);
    return list;
}

dp_attribute_name dp_uv_set_name(uint32_t set) {
    dp_attribute_name name;
    snprintf(name.text, sizeof name.text, "TEXCOORD_%" PRIu32, set);
    return name;
}
