#include "scene/image/device_sampler.h"

#include "support/files.h"

#include <stdlib.h>
#include <string.h>

#define CREATE(gpu, kind, info, handle) \
    assert_int_equal(vkCreate##kind((gpu)->device, info, NULL, handle), VK_SUCCESS)

static const uint32_t shader_code[] = {
#include "sample.spv.inc"
};

static const VkImageSubresourceRange whole_image = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1};

typedef struct sampling {
    VkImage image;
    VkDeviceMemory memory;
    VkImageView view;
    VkSampler sampler;
    VkShaderModule shader;
    VkDescriptorSetLayout set_layout;
    VkPipelineLayout layout;
    VkPipeline pipeline;
    VkDescriptorPool pool;
    VkDescriptorSet set;
    dp_gpu_buffer source, result;
} sampling;

static void create_image(const dp_gpu *gpu, VkFormat format, VkExtent3D extent, sampling *job) {
    const VkImageCreateInfo image = {.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                                     .imageType = VK_IMAGE_TYPE_2D,
                                     .format = format,
                                     .extent = extent,
                                     .mipLevels = 1,
                                     .arrayLayers = 1,
                                     .samples = VK_SAMPLE_COUNT_1_BIT,
                                     .usage = VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT};
    CREATE(gpu, Image, &image, &job->image);
    VkMemoryRequirements needs;
    vkGetImageMemoryRequirements(gpu->device, job->image, &needs);
    assert_ok(dp_gpu_allocate(gpu, &needs, false, &job->memory, &error));
    assert_int_equal(vkBindImageMemory(gpu->device, job->image, job->memory, 0), VK_SUCCESS);
    const VkImageViewCreateInfo view = {.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                        .image = job->image,
                                        .viewType = VK_IMAGE_VIEW_TYPE_2D,
                                        .format = format,
                                        .subresourceRange = whole_image};
    CREATE(gpu, ImageView, &view, &job->view);
    CREATE(gpu, Sampler, &(VkSamplerCreateInfo){.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO},
           &job->sampler);
}

static void create_pipeline(const dp_gpu *gpu, sampling *job) {
    const VkDescriptorSetLayoutBinding bindings[] = {
        {0, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, 1, VK_SHADER_STAGE_COMPUTE_BIT, NULL},
        {1, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, VK_SHADER_STAGE_COMPUTE_BIT, NULL}};
    const VkDescriptorSetLayoutCreateInfo set_layout = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                                        .bindingCount = 2, .pBindings = bindings};
    CREATE(gpu, DescriptorSetLayout, &set_layout, &job->set_layout);
    const VkPipelineLayoutCreateInfo layout = {VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                               .setLayoutCount = 1, .pSetLayouts = &job->set_layout};
    CREATE(gpu, PipelineLayout, &layout, &job->layout);
    assert_ok(dp_gpu_shader(gpu, shader_code, sizeof shader_code, &job->shader, &error));
    const VkComputePipelineCreateInfo pipeline = {
        VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = {VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                  .module = job->shader, .pName = "main"},
        .layout = job->layout};
    assert_int_equal(
        vkCreateComputePipelines(gpu->device, VK_NULL_HANDLE, 1, &pipeline, NULL, &job->pipeline),
        VK_SUCCESS);
}

static void create_set(const dp_gpu *gpu, sampling *job) {
    const VkDescriptorPoolSize sizes[] = {{VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER, 1},
                                          {VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1}};
    const VkDescriptorPoolCreateInfo pool = {VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO, .maxSets = 1,
                                             .poolSizeCount = 2, .pPoolSizes = sizes};
    CREATE(gpu, DescriptorPool, &pool, &job->pool);
    const VkDescriptorSetAllocateInfo set = {VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO, NULL, job->pool,
                                             1, &job->set_layout};
    assert_int_equal(vkAllocateDescriptorSets(gpu->device, &set, &job->set), VK_SUCCESS);
    const VkDescriptorImageInfo image = {job->sampler, job->view, VK_IMAGE_LAYOUT_GENERAL};
    const VkDescriptorBufferInfo buffer = {job->result.buffer, 0, VK_WHOLE_SIZE};
    const VkWriteDescriptorSet writes[] = {
        {VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, NULL, job->set, 0, 0, 1, sizes[0].type, &image, NULL, NULL},
        {VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET, NULL, job->set, 1, 0, 1, sizes[1].type, NULL, &buffer,
         NULL}};
    vkUpdateDescriptorSets(gpu->device, 2, writes, 0, NULL);
}

static void run(dp_gpu *gpu, const sampling *job, VkExtent3D extent) {
    assert_ok(dp_gpu_begin(gpu, &error));
    const VkImageMemoryBarrier to_general = {
        VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER, .dstAccessMask = VK_ACCESS_TRANSFER_WRITE_BIT,
        .newLayout = VK_IMAGE_LAYOUT_GENERAL, .image = job->image, .subresourceRange = whole_image};
    vkCmdPipelineBarrier(gpu->commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT, VK_PIPELINE_STAGE_TRANSFER_BIT, 0,
                         0, NULL, 0, NULL, 1, &to_general);
    const VkBufferImageCopy copy = {.imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                                    .imageExtent = extent};
    vkCmdCopyBufferToImage(gpu->commands, job->source.buffer, job->image, VK_IMAGE_LAYOUT_GENERAL, 1, &copy);
    dp_gpu_barrier(gpu);
    vkCmdBindPipeline(gpu->commands, VK_PIPELINE_BIND_POINT_COMPUTE, job->pipeline);
    vkCmdBindDescriptorSets(gpu->commands, VK_PIPELINE_BIND_POINT_COMPUTE, job->layout, 0, 1, &job->set, 0,
                            NULL);
    vkCmdDispatch(gpu->commands, (extent.width + 7) / 8, (extent.height + 7) / 8, 1);
    assert_ok(dp_gpu_finish(gpu, &error));
}

static void destroy(const dp_gpu *gpu, sampling *job) {
    vkDestroyDescriptorPool(gpu->device, job->pool, NULL);
    vkDestroyPipeline(gpu->device, job->pipeline, NULL);
    vkDestroyShaderModule(gpu->device, job->shader, NULL);
    vkDestroyPipelineLayout(gpu->device, job->layout, NULL);
    vkDestroyDescriptorSetLayout(gpu->device, job->set_layout, NULL);
    vkDestroySampler(gpu->device, job->sampler, NULL);
    vkDestroyImageView(gpu->device, job->view, NULL);
    vkDestroyImage(gpu->device, job->image, NULL);
    vkFreeMemory(gpu->device, job->memory, NULL);
    dp_gpu_buffer_destroy(gpu, &job->source);
    dp_gpu_buffer_destroy(gpu, &job->result);
}

const float *sample_on_device(dp_gpu *gpu, VkFormat format, uint32_t width, uint32_t height,
                              image_file texels) {
    const VkExtent3D extent = {width, height, 1};
    const size_t size = (size_t)width * height * 4 * sizeof(float);
    sampling job = {0};
    assert_ok(dp_gpu_upload(gpu, texels.bytes, texels.size, 0, &job.source, &error));
    assert_ok(dp_gpu_buffer_create(gpu, size, VK_BUFFER_USAGE_STORAGE_BUFFER_BIT, true, &job.result, &error));
    create_image(gpu, format, extent, &job);
    create_pipeline(gpu, &job);
    create_set(gpu, &job);
    run(gpu, &job, extent);
    float *result = keep_until_exit(malloc(size));
    memcpy(result, job.result.mapped, size);
    destroy(gpu, &job);
    return result;
}
