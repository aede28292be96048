#include "render/vulkan/state.h"

#include "base/memory.h"

#include <string.h>

static dapple_status reserve_output(dp_vk_accel *own, VkDeviceSize size, dapple_error *error) {
    dp_gpu_buffer *output = &own->buffers[DP_VK_OUTPUT], *transfer = &own->buffers[DP_VK_TRANSFER];
    if (transfer->size >= size)
        return DAPPLE_OK;
    dp_gpu_buffer_destroy(own->gpu, output);
    dp_gpu_buffer_destroy(own->gpu, transfer);
    DP_TRY(dp_gpu_buffer_create(own->gpu, size, VK_BUFFER_USAGE_STORAGE_BUFFER_BIT, false, output, error));
    return dp_gpu_buffer_create(own->gpu, size, 0, true, transfer, error);
}

static void copy(const dp_vk_accel *own, dp_vk_buffer_name from, dp_vk_buffer_name to, VkDeviceSize size) {
    vkCmdCopyBuffer(own->gpu->commands, own->buffers[from].buffer, own->buffers[to].buffer, 1,
                    &(VkBufferCopy){.size = size});
}

static void record(const dp_vk_renderer *renderer, const dp_vk_accel *own, const dp_vk_launch *launch) {
    const dp_gpu *gpu = own->gpu;
    const dp_vk_pipeline *pipeline = launch->pipeline;
    const VkPipelineBindPoint point =
        pipeline->table.buffer ? VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR : VK_PIPELINE_BIND_POINT_COMPUTE;
    copy(own, DP_VK_TRANSFER, DP_VK_FRAME, sizeof(Frame));
    vkCmdResetQueryPool(gpu->commands, renderer->timestamps, 0, 2);
    vkCmdBindPipeline(gpu->commands, point, pipeline->pipeline);
    vkCmdBindDescriptorSets(gpu->commands, point, renderer->layout, 0, 1, &own->descriptors, 0, NULL);
    vkCmdPushConstants(gpu->commands, renderer->layout, VK_SHADER_STAGE_ALL, 0, sizeof launch->job,
                       &launch->job);
    dp_gpu_barrier(gpu);
    vkCmdWriteTimestamp(gpu->commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, renderer->timestamps, 0);
    if (point == VK_PIPELINE_BIND_POINT_COMPUTE)
        vkCmdDispatch(gpu->commands, launch->width, launch->height, 1);
    else
        vkCmdTraceRaysKHR(gpu->commands, &pipeline->generation, &pipeline->misses, &pipeline->hits,
                          &(VkStridedDeviceAddressRegionKHR){0}, launch->width, launch->height, 1);
    dp_gpu_barrier(gpu);
    vkCmdWriteTimestamp(gpu->commands, VK_PIPELINE_STAGE_BOTTOM_OF_PIPE_BIT, renderer->timestamps, 1);
    copy(own, DP_VK_OUTPUT, DP_VK_TRANSFER, launch->output_size);
}

dapple_status dp_vk_run(dp_accel *accel, Frame *frame, dp_vk_launch launch, double *seconds,
                        dapple_error *error) {
    const dp_vk_renderer *renderer = accel->renderer->own;
    dp_vk_accel *own = accel->own;
    dp_gpu *gpu = own->gpu;
    DP_TRY(reserve_output(own, DP_MAX(launch.output_size, sizeof *frame), error));
    frame->vertices.address = own->buffers[DP_VK_VERTICES].address;
    frame->instances.address = own->buffers[DP_VK_INSTANCES].address;
    frame->parts.address = own->buffers[DP_VK_PARTS].address;
    frame->indices.address = own->buffers[DP_VK_INDICES].address;
    frame->triangle_numbers.address = own->buffers[DP_VK_TRIANGLE_NUMBERS].address;
    frame->alpha_uvs.address = own->buffers[DP_VK_ALPHA_UVS].address;
    frame->vertex_alphas.address = own->buffers[DP_VK_VERTEX_ALPHAS].address;
    memcpy(own->buffers[DP_VK_TRANSFER].mapped, frame, sizeof *frame);
    launch.job.output = own->buffers[DP_VK_OUTPUT].address;

    DP_TRY(dp_gpu_begin(gpu, error));
    record(renderer, own, &launch);
    DP_TRY(dp_gpu_finish(gpu, error));
    uint64_t ticks[2];
    DP_VK_TRY(vkGetQueryPoolResults(gpu->device, renderer->timestamps, 0, 2, sizeof ticks, ticks,
                                    sizeof *ticks, VK_QUERY_RESULT_64_BIT | VK_QUERY_RESULT_WAIT_BIT),
              "vkGetQueryPoolResults", error);
    /* Timestamps have at least 36 bits. */
    const uint64_t elapsed = (ticks[1] - ticks[0]) & ((UINT64_C(1) << 36) - 1);
    *seconds += 1e-9 * (double)elapsed * gpu->properties.limits.timestampPeriod;
    return DAPPLE_OK;
}
