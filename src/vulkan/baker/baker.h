/* The baker and its bakes. */
#ifndef DP_VK_BAKER_H
#define DP_VK_BAKER_H

#include "vulkan/baker/input.h"
#include "vulkan/device/list.h"

/* A bake to the host keeps the device busy with one batch while it stores another. */
#define DP_VK_SUBMISSIONS 2

/* For the calls that submit by themselves. */
typedef struct dp_vk_submitter {
    VkCommandPool pool;
    uint32_t family;
    VkCommandBuffer commands;
    VkFence fence;
    bool pending;
} dp_vk_submitter;

typedef struct dp_vk_backend {
    dapple_backend callbacks;
    dapple_vk_queue queue;
    const dapple_vk_image *images;
    uint32_t image_count;
    dapple_vk_bake *textures; /* holds the copies of the open meshes' mips */
} dp_vk_backend;

struct dapple_vk_baker {
    dp_vk_device device;
    dp_vk_pipelines pipelines;
    dp_vk_heap device_heap, host_heap;
    dp_link bakes; /* oldest first */
    uint64_t frame;
    dp_vk_submitter submitters[DP_VK_SUBMISSIONS];
    dp_vk_backend backend;
};

/* What a mesh's result is made from, as the input is gone by then. */
typedef struct dp_vk_baked_mesh {
    uint32_t triangle_count;
    dapple_format format;
} dp_vk_baked_mesh;

struct dapple_vk_bake {
    dp_link link;
    dapple_vk_baker *baker;
    dp_vk_steps steps;
    dp_vk_mips mips; /* only a back end's `textures` keep the list */
    dp_vk_image_sets image_sets;
    dp_vk_span scratch, staging, output; /* without a block where the memory is the caller's */

    dp_vk_counts *counts; /* in `staging`, and the meshes' histograms after it */
    VkDeviceAddress counts_address;
    const uint32_t *has_bad_image; /* in `staging` too */
    size_t first_word_step;        /* those before it have found counts->words */
    uint64_t words_frame;          /* in which that is read back early, if `words_asked` */
    bool words_asked, words_known;

    uint64_t frame; /* of the last recording */
    bool in_flight, released;
    uint32_t holds; /* by builders */

    dp_vk_baked_mesh *meshes;
    uint32_t mesh_count;
    uint64_t index_bytes;         /* that the cap was charged for */
    dapple_vk_bake_result result; /* once it has been asked for */
    void *result_memory;

    /* A STATES_ONLY bake's result, in `staging`. */
    const uint32_t *entries, *firsts;
    const uint8_t *words;
};

/* bake.c */

typedef enum dp_vk_purpose {
    DP_VK_RESIDENT,
    DP_VK_MIPS_ONLY,  /* for a back end, to copy the meshes' mips */
    DP_VK_STATES_ONLY /* for a back end, to classify each triangle into host memory */
} dp_vk_purpose;

typedef struct dp_vk_request {
    dp_vk_purpose purpose;
    const dapple_vk_input *input; /* checked */
    dapple_vk_bake_options options;
    dapple_baker *driver;   /* for MIPS_ONLY */
    const dp_vk_mips *mips; /* for STATES_ONLY, as are the modes */
    const uint8_t *modes;
} dp_vk_request;

/* The bake is in no list. */
dapple_status dp_vk_bake_create(dapple_vk_baker *baker, const dp_vk_request *request, dapple_vk_bake **bake,
                                dapple_error *error);
void dp_vk_bake_destroy(dapple_vk_bake *bake);

static inline bool dp_vk_bake_is_due(const dapple_vk_bake *bake) {
    return bake->steps.next < bake->steps.count;
}

/* passes.c: the passes over triangles and words. */

/* Sets the numbers of workgroups, from the counts of triangles and of words. */
void dp_vk_count_groups(dp_vk_bake_constants *constants);
void dp_vk_add_classifying(dapple_vk_bake *bake, const dp_vk_tables *tables);
void dp_vk_add_packing(dapple_vk_bake *bake, bool has_2_state);

/* Drops the workgroups that have nothing to do, once the number of words has been read back. */
void dp_vk_trim_passes(dapple_vk_bake *bake);

/* submit.c */

/* Submits all of some steps. The submitter must not be pending. */
dapple_status dp_vk_submit_steps(dapple_vk_baker *baker, dp_vk_submitter *submitter, dapple_vk_queue queue,
                                 dp_vk_steps *steps, dapple_error *error);

/* Fine if nothing is pending. */
dapple_status dp_vk_submitter_wait(const dapple_vk_baker *baker, dp_vk_submitter *submitter,
                                   dapple_error *error);
dapple_status dp_vk_run_steps(dapple_vk_baker *baker, dapple_vk_queue queue, dp_vk_steps *steps,
                              dapple_error *error);
void dp_vk_submitter_destroy(const dapple_vk_baker *baker, dp_vk_submitter *submitter);

/* The error for has_bad_image. */
#define DP_VK_BAD_IMAGE(error)                                                                           \
    DP_FAIL(error, DAPPLE_ERROR_ARGUMENT,                                                                \
            "an image is not as described: its view must have the sizes of its texture's mips, and its " \
            "channel values that its `format` can hold; VK_FORMAT_UNDEFINED takes any")

#endif
