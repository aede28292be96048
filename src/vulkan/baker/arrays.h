/* A bake's arrays, on the host or on the device, and the checks of its meshes. */
#ifndef DP_VK_ARRAYS_H
#define DP_VK_ARRAYS_H

#include <dapple/vulkan_bake.h>

/* Numbers that lie `stride` apart, such as a mesh's indices or a surface's UVs. It has no padding. */
typedef struct dp_vk_array {
    const void *data;
    VkDeviceAddress address; /* takes the place of `data` unless it is 0 */
    uint64_t stride, count, size;
} dp_vk_array;

/* A mesh's arrays are its indices, its levels, and then the UVs and the vertex alpha of each surface. */
static inline uint32_t dp_vk_array_count(const dapple_mesh *mesh) {
    return 4 + 2 * mesh->variant_count;
}

/* All zero if the mesh has no such array, or does not read it. */
dp_vk_array dp_vk_array_of(const dapple_vk_input *input, uint32_t mesh, uint32_t number);

/* All but the contents of the arrays. */
dapple_status dp_vk_check_input(const dapple_vk_input *input, dapple_error *error);

#endif
