/* Runs steps in a command buffer of the baker's own, for the calls that wait for the device. */
#include "vulkan/baker/baker.h"

#include "vulkan/device/result.h"

void dp_vk_submitter_destroy(const dapple_vk_baker *baker, dp_vk_submitter *submitter) {
    const dp_vk_device *device = &baker->device;
    if (submitter->pool)
        device->vkDestroyCommandPool(device->handle, submitter->pool, device->callbacks);
    if (submitter->fence)
        baker->pipelines.vkDestroyFence(device->handle, submitter->fence, device->callbacks);
    *submitter = (dp_vk_submitter){0};
}

static dapple_status create(const dapple_vk_baker *baker, dp_vk_submitter *submitter, uint32_t family,
                            dapple_error *error) {
    const dp_vk_device *device = &baker->device;
    dp_vk_submitter_destroy(baker, submitter);
    submitter->family = family;
    const VkCommandPoolCreateInfo pool = {VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, NULL,
                                          VK_COMMAND_POOL_CREATE_TRANSIENT_BIT, family};
    DP_VK_TRY(device->vkCreateCommandPool(device->handle, &pool, device->callbacks, &submitter->pool),
              "vkCreateCommandPool", error);
    const VkFenceCreateInfo fence = {.sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO};
    DP_VK_TRY(baker->pipelines.vkCreateFence(device->handle, &fence, device->callbacks, &submitter->fence),
              "vkCreateFence", error);
    const VkCommandBufferAllocateInfo commands = {VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, NULL,
                                                  submitter->pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
    return dp_vk_check(device->vkAllocateCommandBuffers(device->handle, &commands, &submitter->commands),
                       "vkAllocateCommandBuffers", error);
}

dapple_status dp_vk_submit_steps(dapple_vk_baker *baker, dp_vk_submitter *submitter, dapple_vk_queue queue,
                                 dp_vk_steps *steps, dapple_error *error) {
    const dp_vk_device *device = &baker->device;
    if (!queue.queue)
        return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT, "a bake to the host needs a queue with compute support");
    if (steps->out_of_memory)
        return DP_OUT_OF_MEMORY(error);
    if (!submitter->commands || submitter->family != queue.family)
        DP_TRY(create(baker, submitter, queue.family, error));
    DP_VK_TRY(baker->pipelines.vkResetCommandPool(device->handle, submitter->pool, 0), "vkResetCommandPool",
              error);
    DP_VK_TRY(baker->pipelines.vkResetFences(device->handle, 1, &submitter->fence), "vkResetFences", error);
    const VkCommandBufferBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO,
                                            .flags = VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT};
    DP_VK_TRY(device->vkBeginCommandBuffer(submitter->commands, &begin), "vkBeginCommandBuffer", error);
    dp_vk_bake_recording recording = {&baker->pipelines, submitter->commands, .work = UINT64_MAX};
    dp_vk_steps_record(steps, &recording);
    dp_vk_recording_end(&recording);
    DP_VK_TRY(device->vkEndCommandBuffer(submitter->commands), "vkEndCommandBuffer", error);
    const VkSubmitInfo submit = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                                 .commandBufferCount = 1,
                                 .pCommandBuffers = &submitter->commands};
    DP_VK_TRY(device->vkQueueSubmit(queue.queue, 1, &submit, submitter->fence), "vkQueueSubmit", error);
    submitter->pending = true;
    return DAPPLE_OK;
}

dapple_status dp_vk_submitter_wait(const dapple_vk_baker *baker, dp_vk_submitter *submitter,
                                   dapple_error *error) {
    if (!submitter->pending)
        return DAPPLE_OK;
    submitter->pending = false;
    return dp_vk_check(
        baker->pipelines.vkWaitForFences(baker->device.handle, 1, &submitter->fence, VK_TRUE, UINT64_MAX),
        "vkWaitForFences", error);
}

dapple_status dp_vk_run_steps(dapple_vk_baker *baker, dapple_vk_queue queue, dp_vk_steps *steps,
                              dapple_error *error) {
    DP_TRY(dp_vk_submit_steps(baker, baker->submitters, queue, steps, error));
    return dp_vk_submitter_wait(baker, baker->submitters, error);
}
