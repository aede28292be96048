/* lookup.glsl and lookup.hlsl on a Vulkan device, against dapple_lookup(). */
#include "support/random_set.h"
#include "vk_device/gpu.h"

#include <stdio.h>

#define CREATE(kind, info, handle) \
    assert_int_equal(vkCreate##kind(gpu.device, info, NULL, handle), VK_SUCCESS)

enum {
    QUERIES = 4096
};

static const uint32_t glsl[] = {
#include "glsl.spv.inc"
};
static const uint32_t hlsl[] = {
#include "hlsl.spv.inc"
};

typedef struct query {
    uint64_t states, triangles; /* addresses for GLSL, offsets for HLSL */
    float u, v;
    uint32_t triangle, state;
} query;

typedef struct program {
    VkDescriptorSetLayout set_layout;
    VkPipelineLayout layout;
    VkPipeline pipeline;
    VkDescriptorPool pool;
    VkDescriptorSet set;
} program;

static dp_gpu gpu;

static program create_program(const uint32_t *code, size_t size) {
    program made;
    const VkDescriptorType storage = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
    const VkDescriptorSetLayoutBinding bindings[] = {{0, storage, 1, VK_SHADER_STAGE_COMPUTE_BIT, NULL},
                                                     {1, storage, 1, VK_SHADER_STAGE_COMPUTE_BIT, NULL}};
    const VkDescriptorSetLayoutCreateInfo set_layout = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                                        .bindingCount = 2, .pBindings = bindings};
    CREATE(DescriptorSetLayout, &set_layout, &made.set_layout);
    const VkPipelineLayoutCreateInfo layout = {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                               .setLayoutCount = 1, .pSetLayouts = &made.set_layout};
    CREATE(PipelineLayout, &layout, &made.layout);
    VkComputePipelineCreateInfo pipeline = {VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
                                            .stage = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                                                      .stage = VK_SHADER_STAGE_COMPUTE_BIT, .pName = "main"},
                                            .layout = made.layout};
    assert_ok(dp_gpu_shader(&gpu, code, size, &pipeline.stage.module, &error));
    assert_int_equal(vkCreateComputePipelines(gpu.device, VK_NULL_HANDLE, 1, &pipeline, NULL, &made.pipeline),
                     VK_SUCCESS);
    vkDestroyShaderModule(gpu.device, pipeline.stage.module, NULL);
    const VkDescriptorPoolCreateInfo pool = {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, .maxSets = 1,
                                             .poolSizeCount = 1,
                                             .pPoolSizes = &(VkDescriptorPoolSize){storage, 2}};
    CREATE(DescriptorPool, &pool, &made.pool);
    const VkDescriptorSetAllocateInfo set = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, NULL, made.pool,
                                             1, &made.set_layout};
    assert_int_equal(vkAllocateDescriptorSets(gpu.device, &set, &made.set), VK_SUCCESS);
    return made;
}

static void run(const program *shader, const dp_gpu_buffer *upload, const dp_gpu_buffer *queries) {
    const VkDescriptorBufferInfo buffers[] = {{upload->buffer, 0, VK_WHOLE_SIZE},
                                              {queries->buffer, 0, VK_WHOLE_SIZE}};
    const VkWriteDescriptorSet write = {
        VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, .dstSet = shader->set, .descriptorCount = 2,
        .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, .pBufferInfo = buffers};
    vkUpdateDescriptorSets(gpu.device, 1, &write, 0, NULL);
    assert_ok(dp_gpu_begin(&gpu, &error));
    vkCmdBindPipeline(gpu.commands, VK_PIPELINE_BIND_POINT_COMPUTE, shader->pipeline);
    vkCmdBindDescriptorSets(gpu.commands, VK_PIPELINE_BIND_POINT_COMPUTE, shader->layout, 0, 1, &shader->set,
                            0, NULL);
    vkCmdDispatch(gpu.commands, QUERIES / 64, 1, 1);
    assert_ok(dp_gpu_finish(&gpu, &error));
}

/* Some lie on the edges of micro-triangles, and some just outside the triangle. */
static float random_barycentric(uint64_t *seed) {
    return random_below(seed, 4) ? (float)random_between(seed, -0.01, 0.7)
                                 : (float)random_below(seed, 65) / 64;
}

static void assert_agrees(const program *shader, const dapple_set *set, bool addresses, uint64_t *seed) {
    dapple_layout *layout = NULL;
    dp_gpu_buffer upload, buffer;
    assert_ok(
        dapple_layout_create(set, &(dapple_layout_options){.api = DAPPLE_API_SHADER}, NULL, &layout, &error));
    assert_ok(
        dp_gpu_buffer_create(&gpu, layout->bytes, VK_BUFFER_USAGE_STORAGE_BUFFER_BIT, true, &upload, &error));
    assert_ok(dp_gpu_buffer_create(&gpu, QUERIES * sizeof(query), VK_BUFFER_USAGE_STORAGE_BUFFER_BIT, true,
                                   &buffer, &error));
    assert_ok(dapple_layout_write(layout, 0, layout->bytes, upload.mapped, &error));
    const uint64_t start = addresses ? upload.address : 0;
    query *queries = buffer.mapped;
    dapple_state expected[QUERIES];
    for (int i = 0; i < QUERIES; i++) {
        const uint32_t number = random_below(seed, set->mesh_count);
        const dapple_layout_mesh *mesh = &layout->meshes[number];
        query asked = {.triangle = random_below(seed, mesh->triangle_count), .state = 9};
        asked.u = random_barycentric(seed);
        asked.v = random_barycentric(seed);
        expected[i] = DAPPLE_UNKNOWN_OPAQUE;
        if (mesh->index_size) {
            asked.states = start + layout->states_offset;
            asked.triangles = start + mesh->index_offset;
            expected[i] = dapple_lookup(set, number, asked.triangle, asked.u, asked.v);
        }
        queries[i] = asked;
    }
    run(shader, &upload, &buffer);
    for (int i = 0; i < QUERIES; i++)
        assert_int_equal(queries[i].state, expected[i]);
    dp_gpu_buffer_destroy(&gpu, &upload);
    dp_gpu_buffer_destroy(&gpu, &buffer);
    dapple_layout_destroy(layout);
}

static void check_shader(const uint32_t *code, size_t size, bool addresses) {
    const program shader = create_program(code, size);
    for (uint64_t round = 0, seed = 1; round < 60; round++) {
        dapple_set *set = random_set(&seed, round % 20 ? 5 : 9);
        if (set->mesh_count)
            assert_agrees(&shader, set, addresses, &seed);
        dapple_set_destroy(set);
    }
    vkDestroyDescriptorPool(gpu.device, shader.pool, NULL);
    vkDestroyPipeline(gpu.device, shader.pipeline, NULL);
    vkDestroyPipelineLayout(gpu.device, shader.layout, NULL);
    vkDestroyDescriptorSetLayout(gpu.device, shader.set_layout, NULL);
}

static void glsl_finds_the_same_states(void **state) {
    (void)state;
    check_shader(glsl, sizeof glsl, true);
}

static void hlsl_finds_the_same_states(void **state) {
    (void)state;
    check_shader(hlsl, sizeof hlsl, false);
}

int main(void) {
    dapple_error error;
    const dapple_status status = dp_gpu_open(&gpu, &(dp_gpu_options){0}, &error);
    if (status != DAPPLE_OK) {
        puts(error.message);
        return status == DAPPLE_ERROR_UNSUPPORTED ? TEST_SKIPPED : 1;
    }
    const struct CMUnitTest tests[] = {cmocka_unit_test(glsl_finds_the_same_states),
                                       cmocka_unit_test(hlsl_finds_the_same_states)};
    const int failed = cmocka_run_group_tests(tests, NULL, NULL);
    dp_gpu_close(&gpu);
    return failed;
}
