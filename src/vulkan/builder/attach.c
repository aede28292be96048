/* What a BLAS build needs of a mesh. */
#include "vulkan/builder/state.h"

static const dapple_vk_range whole_mesh = {.micromap = DAPPLE_VK_NO_MICROMAP};

dapple_vk_mesh dapple_vk_get_mesh(const dapple_vk_set *set, uint32_t number) {
    dapple_vk_mesh mesh = {.ranges = &whole_mesh, .range_count = 1, .number = number};
    if (!set || number >= set->mesh_count)
        return mesh;
    mesh.set = set;
    const dp_vk_version *version = set->live;
    if (!dp_vk_has_micromap(version, number))
        return mesh;
    const dp_vk_mesh *found = &version->meshes[number];
    mesh.ranges = version->ranges + found->first_range;
    mesh.range_count = found->range_count;
    mesh.bytes = found->bytes;
    mesh.version = version->number;
    if (!set->builder->extension)
        mesh.lookup = (dapple_vk_lookup){version->storage.address + version->lookup_states,
                                         version->storage.address +
                                             version->attachments[found->first_range].index_offset};
    return mesh;
}

dapple_status dapple_vk_attach(const dapple_vk_mesh *mesh, uint32_t range,
                               VkAccelerationStructureGeometryKHR *geometry,
                               VkAccelerationStructureBuildRangeInfoKHR *triangles, dapple_error *error) {
    if (!mesh || !geometry || !triangles)
        return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT, "mesh, geometry or triangles is NULL");
    if (range >= mesh->range_count)
        return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT, "mesh %u has no range %u", mesh->number, range);
    if (mesh->version == 0)
        return DAPPLE_OK;
    const dapple_vk_range *chosen = &mesh->ranges[range], *last = &mesh->ranges[mesh->range_count - 1];
    const uint32_t baked = last->first_triangle + last->triangle_count;
    VkAccelerationStructureGeometryTrianglesDataKHR *data = &geometry->geometry.triangles;
    if (geometry->geometryType != VK_GEOMETRY_TYPE_TRIANGLES_KHR)
        return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT, "mesh %u: only triangles take a micromap", mesh->number);
    if (triangles->primitiveCount != baked)
        return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT,
                       DP_VK_SET ": mesh %u was baked with %u triangles and the geometry has %u; bake it "
                                 "again, and describe the whole mesh for each range",
                       mesh->set->number, mesh->set->name, mesh->number, baked, triangles->primitiveCount);
    if (chosen->chain && data->pNext)
        return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT,
                       "mesh %u: geometry.triangles.pNext is not NULL; attach first, then put your own "
                       "structures in front",
                       mesh->number);
    if (chosen->chain)
        data->pNext = chosen->chain;
    triangles->primitiveCount = chosen->triangle_count;
    if (data->indexType == VK_INDEX_TYPE_NONE_KHR)
        triangles->firstVertex += 3 * chosen->first_triangle;
    else
        triangles->primitiveOffset +=
            3 * chosen->first_triangle * (data->indexType == VK_INDEX_TYPE_UINT16 ? 2 : 4);
    return DAPPLE_OK;
}
