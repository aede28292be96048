/* Lavapipe under the test layer under the validation layer, with a builder on it. */
#ifndef RIG_H
#define RIG_H

#include "core/bake/strict_host.h"
#include "vk_device/gpu.h"
#include "vulkan/layer/layer.h"

#include <string.h>

#define MAX_TRIANGLES 40000
#define MAX_RANGES 1024

typedef struct test_rig {
    dp_gpu gpu;
    layer_controls *layer;
    dapple_vk_path path; /* that the builder takes */
    dapple_vk_builder *builder;
    strict_host memory;
    dp_gpu_buffer vertices;
    uint64_t seed;
    uint32_t validation_messages;
} test_rig;

extern test_rig rig;

/* ---- rig.c ---- */

/* Lets this process and its children find the layers. Exits with a skip if there is no lavapipe. */
void rig_prepare(void);

/* Whether the installed validation layer can check this path. */
bool validation_knows(dapple_vk_path path);

/* Sets rig.layer, for a device that other code has opened. */
void rig_find_layer(void);

/* `offer` is the layer's DAPPLE_TEST_DEVICE. The options' layers and rays are filled in. */
void rig_open(const char *offer, dp_gpu_options options, bool validated);
void rig_close(void);

/* Runs the tests on a device with this offer. Each test starts its builder, and it must end with no
 * broken rule, no validation message and no leak. */
#define RIG_TEST(name) cmocka_unit_test_teardown(name, rig_end_test)
#define rig_run(offer, tests)                                             \
    (rig_open(offer, (dp_gpu_options){.micromaps = DAPPLE_VK_KHR}, true), \
     rig_closed(cmocka_run_group_tests_name(offer, tests, NULL, NULL)))
int rig_end_test(void **state);
int rig_closed(int failures);

/* On a device with neither extension it takes the SHADER path. */
void rig_start(dapple_vk_options options);

dapple_vk_set *rig_add(const dapple_set *baked, dapple_vk_set_options options);

/* Records what is due, waits for it and tells the builder. */
void rig_flush(void);

/* Submits what is due, and does not wait. */
void rig_submit(void);

/* For an allocator whose `allocation` is a VkDeviceMemory. */
void rig_destroy_buffer(void *user, const dapple_vk_buffer *buffer);

/* A writer whose lines gather in `text`. */
typedef struct log_text {
    char text[16384];
} log_text;
dapple_vk_writer write_into(log_text *lines);

#define assert_holds(text, part)                       \
    do {                                               \
        if (!strstr(text, part))                       \
            fail_msg("no \"%s\" in:\n%s", part, text); \
    } while (0)

/* ---- sets.c ---- */

/* Each mesh uses a run of the records, and a quarter of its triangles are special. */
typedef struct set_spec {
    uint32_t meshes, triangles; /* the latter of each mesh */
    uint32_t records_per_mesh;  /* 0 for special indices alone */
    uint32_t min_level, max_level;
    uint32_t index_size;  /* 0 for 2 */
    dapple_format format; /* 0 for both */
    bool unbaked_mesh;    /* mesh 0 has no micromap */
} set_spec;

dapple_set *rig_random_set(set_spec spec);

/* A copy with the same records and indices. */
dapple_set *rig_with_other_states(const dapple_set *set);

/* ---- blas.c ---- */

/* The application's side: the same code on every path. */
typedef struct test_blas {
    dp_gpu_structure structure;
    VkAccelerationStructureKHR in_layer;
    uint32_t first_mesh, mesh_count;
    /* What it must remember of each geometry. */
    uint32_t geometry_count;
    struct {
        uint32_t mesh, first_triangle, triangle_count;
        dapple_vk_lookup lookup;
    } geometries[MAX_RANGES];
} test_blas;

/* Records its build from the meshes that it names, or its update, and tracks it. */
void blas_record(test_blas *blas, const dapple_vk_set *set, const dapple_set *baked,
                 VkBuildAccelerationStructureModeKHR mode);

/* Records what is due and then a BLAS of all of a set's meshes, with nothing in between, and waits. */
void blas_build(test_blas *blas, const dapple_vk_set *set, const dapple_set *baked);

void blas_destroy(test_blas *blas);

/* What the driver, or on the SHADER path a shader, would find. */
layer_hit blas_find(const test_blas *blas, uint32_t geometry, uint32_t triangle, double u, double v);

/* Samples every triangle. A known state must be the bake's. Returns the share of samples that differ from it
 * by being unknown, or by having no micromap. */
double blas_lost_share(const test_blas *blas, const dapple_set *baked);

/* Records what is due, and checks a BLAS of all of the set against the bake. */
void assert_matches(const dapple_vk_set *set, const dapple_set *baked);

#define assert_blas_equals(blas, baked) assert_true(blas_lost_share(blas, baked) == 0)

#endif
