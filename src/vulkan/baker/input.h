/* Checks a bake's meshes, and turns them into the shaders' tables. */
#ifndef DP_VK_INPUT_H
#define DP_VK_INPUT_H

#include "vulkan/baker/mips.h"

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

typedef struct dp_vk_tables {
    const dapple_vk_input *input;
    const dapple_limits *limits; /* may be NULL */
    const uint8_t *modes;        /* a dapple_job_mode for each mesh, or NULL to go by their formats */
    /* From dp_vk_tables_lay_out() on. */
    uint32_t triangle_count, surface_count, view_count, most_views;
    uint64_t *offsets; /* of each mesh's arrays in turn, for those on the host. Equal arrays share one */
    uint64_t bytes;
} dp_vk_tables;

/* Free `offsets` whether this succeeds or not. */
dapple_status dp_vk_tables_lay_out(dp_vk_tables *tables, const dapple_host *host, dapple_error *error);

/* The highest level that a mesh's triangles can have. */
uint32_t dp_vk_highest_level(const dp_vk_tables *tables, uint32_t mesh);

/* Writes the tables, which begin with the meshes, as they will be when they have been copied to `address`. */
dapple_status dp_vk_tables_write(const dp_vk_tables *tables, const dp_vk_mips *mips, uint8_t *to,
                                 VkDeviceAddress address, const dapple_host *host, dapple_error *error);

#endif
