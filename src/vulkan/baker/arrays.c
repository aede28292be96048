#include "vulkan/baker/arrays.h"

#include "base/mesh_layout.h"

#include <dapple/check.h>

#include <inttypes.h>

static dp_vk_array array_of(const void *data, VkDeviceAddress address, size_t stride, uint64_t count,
                            size_t size) {
    return data || address
               ? (dp_vk_array){address ? NULL : data, address, stride ? stride : size, count, size}
               : (dp_vk_array){0};
}

dp_vk_array dp_vk_array_of(const dapple_vk_input *input, uint32_t m, uint32_t number) {
    const dapple_mesh *mesh = &input->meshes[m];
    const dapple_vk_arrays given = input->arrays ? input->arrays[m] : (dapple_vk_arrays){0};
    if (mesh->triangle_count == 0)
        return (dp_vk_array){0};
    if (number == 0)
        return array_of(mesh->indices, given.indices, 0, dp_corner_count(mesh), mesh->index_size);
    if (number == 1)
        return array_of(mesh->levels, given.levels, 0, mesh->triangle_count, 1);
    const uint32_t s = number / 2 - 1;
    const dapple_surface *surface = dp_mesh_surface(mesh, s);
    const dapple_vk_vertices at = s == 0           ? given.surface
                                  : given.variants ? given.variants[s - 1]
                                                   : (dapple_vk_vertices){0};
    if (number % 2)
        return array_of(surface->vertex_alpha.data, at.vertex_alpha, surface->vertex_alpha.stride,
                        mesh->vertex_count, dp_type_size(surface->vertex_alpha.type));
    return surface->material->texture ? array_of(surface->uvs.data, at.uvs, surface->uvs.stride,
                                                 mesh->vertex_count, 2 * dp_type_size(surface->uvs.type))
                                      : (dp_vk_array){0};
}

static dapple_status check_attribute(const dapple_attribute *attribute, dp_vk_array array, const char *name,
                                     size_t numbers, dapple_error *error) {
    DP_REQUIRE(array.stride <= UINT32_MAX, "%s.stride must be under 4 GiB", name);
    return array.size ? dp_check_attribute_layout(attribute, name, numbers, error) : DAPPLE_OK;
}

static dapple_status check_mesh(const dapple_vk_input *input, uint32_t m, dapple_error *error) {
    const dapple_mesh *mesh = &input->meshes[m];
    if (mesh->triangle_count == 0)
        return DAPPLE_OK;
    const bool indexed = dp_vk_array_of(input, m, 0).count > 0;
    DP_TRY(dp_check_mesh_layout(mesh, indexed, error));
    for (uint32_t s = 0; s <= mesh->variant_count; s++) {
        const dapple_surface *surface = dp_mesh_surface(mesh, s);
        DP_TRY(dapple_check_material(surface->material, error));
        const dp_vk_array uvs = dp_vk_array_of(input, m, 2 * s + 2);
        DP_REQUIRE(uvs.size || !surface->material->texture,
                   "a material with a texture needs UVs, as data or an address");
        DP_TRY(check_attribute(&surface->uvs, uvs, "uvs", 2, error));
        DP_TRY(check_attribute(&surface->vertex_alpha, dp_vk_array_of(input, m, 2 * s + 3), "vertex_alpha", 1,
                               error));
    }
    DP_REQUIRE(indexed || dp_corner_count(mesh) <= mesh->vertex_count,
               "%" PRIu32 " triangles with no indices need %" PRIu64
               " vertices, but vertex_count is %" PRIu32,
               mesh->triangle_count, dp_corner_count(mesh), mesh->vertex_count);
    return DAPPLE_OK;
}

dapple_status dp_vk_check_input(const dapple_vk_input *input, dapple_error *error) {
    DP_REQUIRE(input && (input->meshes || !input->mesh_count) && (input->images || !input->image_count),
               "the input, its meshes or its images are NULL");
    uint64_t triangles = 0;
    for (uint32_t m = 0; m < input->mesh_count; m++)
        triangles += input->meshes[m].triangle_count;
    DP_TRY(dp_check_triangle_total(triangles, "bake them in parts", error));
    for (uint32_t m = 0; m < input->mesh_count; m++) {
        const dapple_status status = check_mesh(input, m, error);
        if (status != DAPPLE_OK) {
            dp_error_prefix(error, "meshes[%" PRIu32 "]", m);
            return status;
        }
    }
    return DAPPLE_OK;
}
