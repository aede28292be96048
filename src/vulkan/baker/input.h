/* Turns a bake's meshes into the shaders' tables. */
#ifndef DP_VK_INPUT_H
#define DP_VK_INPUT_H

#include "vulkan/baker/arrays.h"
#include "vulkan/baker/mips.h"

typedef struct dp_vk_tables {
    const dapple_vk_input *input;
    const dapple_limits *limits; /* may be NULL */
    const uint8_t *modes;        /* a dapple_job_mode for each mesh, or NULL to go by their formats */
    /* From dp_vk_tables_lay_out() on. */
    uint32_t triangle_count, surface_count, view_count, most_views;
    uint64_t *offsets; /* of each mesh's arrays in turn, for those on the host. Equal arrays share one */
    uint64_t bytes;
    /* From dp_vk_tables_write() on: the PLAIN shaders will do. */
    bool is_plain;
} dp_vk_tables;

/* Free `offsets` whether this succeeds or not. */
dapple_status dp_vk_tables_lay_out(dp_vk_tables *tables, const dapple_host *host, dapple_error *error);

/* The highest level that a mesh's triangles can have. */
uint32_t dp_vk_highest_level(const dp_vk_tables *tables, uint32_t mesh);

/* Writes the tables, which begin with the meshes, as they will be when they have been copied to `address`. */
dapple_status dp_vk_tables_write(dp_vk_tables *tables, const dp_vk_mips *mips, uint8_t *to,
                                 VkDeviceAddress address, const dapple_host *host, dapple_error *error);

#endif
