#include "bench/bakers/resident.h"

#include <string.h>

static dapple_status upload_images(bench_resident *resident, dapple_vk_image *images, dapple_error *error) {
    dapple_vk_input *input = &resident->input;
    /* With one cutoff, the common input has a mesh for each texture. */
    for (; input->image_count < input->mesh_count; input->image_count++) {
        const dapple_texture *texture = input->meshes[input->image_count].surface.material->texture;
        const dapple_image *mip = texture->mips;
        dp_gpu_image *image = &resident->images[input->image_count];
        DP_TRY(dp_gpu_image_create(resident->gpu, VK_FORMAT_R8_UNORM, mip->width, mip->height,
                                   &(dp_gpu_mip){mip->pixels, (size_t)mip->width * mip->height}, 1, image,
                                   error));
        images[input->image_count] = (dapple_vk_image){texture, image->view, .format = VK_FORMAT_R8_UNORM};
    }
    return DAPPLE_OK;
}

static dapple_status upload_vertices(bench_resident *resident, dapple_vk_arrays *arrays,
                                     dapple_error *error) {
    const dapple_vk_input *input = &resident->input;
    size_t size = 0;
    for (uint32_t m = 0; m < input->mesh_count; m++) {
        arrays[m].indices = size;
        arrays[m].surface.uvs = size += input->meshes[m].triangle_count * sizeof(uint32_t[3]);
        size += input->meshes[m].vertex_count * sizeof(float[2]);
    }
    uint8_t *bytes = dp_alloc(NULL, size, 1);
    if (!bytes)
        return DP_OUT_OF_MEMORY(error);
    for (uint32_t m = 0; m < input->mesh_count; m++) {
        const dapple_mesh *mesh = &input->meshes[m];
        memcpy(bytes + arrays[m].indices, mesh->indices, mesh->triangle_count * sizeof(uint32_t[3]));
        memcpy(bytes + arrays[m].surface.uvs, mesh->surface.uvs.data, mesh->vertex_count * sizeof(float[2]));
    }
    const dapple_status status = dp_gpu_upload(resident->gpu, bytes, size, VK_BUFFER_USAGE_STORAGE_BUFFER_BIT,
                                               &resident->vertices, error);
    dp_free(NULL, bytes);
    for (uint32_t m = 0; m < input->mesh_count; m++) {
        arrays[m].indices += resident->vertices.address;
        arrays[m].surface.uvs += resident->vertices.address;
    }
    return status;
}

dapple_status bench_resident_open(bench_resident *resident, dp_gpu *gpu, dapple_vk_baker *baker,
                                  const bench_common_input *input, dapple_error *error) {
    dapple_vk_arrays *arrays = dp_alloc_zero(NULL, input->mesh_count, sizeof *arrays);
    dapple_vk_image *images = dp_alloc_zero(NULL, input->mesh_count, sizeof *images);
    *resident = (bench_resident){gpu,
                                 baker,
                                 {input->meshes, input->mesh_count, arrays, images, 0},
                                 .images = dp_alloc_zero(NULL, input->mesh_count, sizeof *resident->images)};
    if (!arrays || !images || !resident->images)
        return DP_OUT_OF_MEMORY(error);
    const VkSemaphoreTypeCreateInfo type = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_TYPE_CREATE_INFO,
                                            .semaphoreType = VK_SEMAPHORE_TYPE_TIMELINE};
    const VkSemaphoreCreateInfo info = {.sType = VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, .pNext = &type};
    DP_VK_TRY(vkCreateSemaphore(gpu->device, &info, NULL, &resident->timeline), "vkCreateSemaphore", error);
    DP_TRY(upload_images(resident, images, error));
    return upload_vertices(resident, arrays, error);
}

void bench_resident_close(bench_resident *resident) {
    const dp_gpu *gpu = resident->gpu;
    for (uint32_t m = 0; resident->images && m < resident->input.mesh_count; m++)
        dp_gpu_image_destroy(gpu, &resident->images[m]);
    dp_gpu_buffer_destroy(gpu, &resident->vertices);
    vkDestroySemaphore(gpu->device, resident->timeline, NULL);
    dp_free(NULL, resident->images);
    dp_free(NULL, (void *)resident->input.arrays);
    dp_free(NULL, (void *)resident->input.images);
}

/* It polls, as CUDA does when it waits for a stream. */
static dapple_status submit_and_wait(bench_resident *resident, dapple_error *error) {
    const dp_gpu *gpu = resident->gpu;
    resident->submitted++;
    const VkTimelineSemaphoreSubmitInfo values = {.sType = VK_STRUCTURE_TYPE_TIMELINE_SEMAPHORE_SUBMIT_INFO,
                                                  .signalSemaphoreValueCount = 1,
                                                  .pSignalSemaphoreValues = &resident->submitted};
    const VkSubmitInfo submit = {.sType = VK_STRUCTURE_TYPE_SUBMIT_INFO,
                                 .pNext = &values,
                                 .commandBufferCount = 1,
                                 .pCommandBuffers = &gpu->commands,
                                 .signalSemaphoreCount = 1,
                                 .pSignalSemaphores = &resident->timeline};
    DP_VK_TRY(vkEndCommandBuffer(gpu->commands), "vkEndCommandBuffer", error);
    DP_VK_TRY(vkQueueSubmit(gpu->queue, 1, &submit, VK_NULL_HANDLE), "vkQueueSubmit", error);
    for (uint64_t done = 0; done < resident->submitted;)
        DP_VK_TRY(vkGetSemaphoreCounterValue(gpu->device, resident->timeline, &done),
                  "vkGetSemaphoreCounterValue", error);
    return DAPPLE_OK;
}

static dapple_status bake(void *context, dapple_error *error) {
    bench_resident *resident = context;
    if (!resident->has_begun)
        DP_TRY(dp_gpu_begin(resident->gpu, error));
    resident->has_begun = false;
    DP_TRY(
        dapple_vk_bake_begin(resident->baker, &resident->input, &resident->options, &resident->bake, error));
    dapple_vk_baker_record(resident->baker, resident->gpu->commands, 0);
    DP_TRY(submit_and_wait(resident, error));
    dapple_vk_baker_idle(resident->baker);
    return dapple_vk_bake_get_result(resident->bake, &resident->result, error);
}

static void release(void *context) {
    bench_resident *resident = context;
    dapple_vk_bake_release(resident->bake);
    resident->bake = NULL;
    dapple_vk_baker_idle(resident->baker);
}

/* An engine's command buffer is open before it calls the baker, as the peer's stream is. */
static void prepare_next(void *context) {
    bench_resident *resident = context;
    release(resident);
    resident->has_begun = dp_gpu_begin(resident->gpu, NULL) == DAPPLE_OK;
}

static dapple_status allocate(dp_gpu *gpu, uint64_t size, dp_gpu_buffer *buffer, dapple_vk_region *region,
                              dapple_error *error) {
    DP_TRY(dp_gpu_buffer_create(gpu, size + 256, VK_BUFFER_USAGE_STORAGE_BUFFER_BIT, false, buffer, error));
    *region = (dapple_vk_region){buffer->buffer, buffer->address, (256 - buffer->address % 256) % 256, size};
    return DAPPLE_OK;
}

static dapple_status time_bakes(bench_resident *resident, double *milliseconds, uint64_t *scratch_bytes,
                                dapple_set **set, dapple_error *error) {
    dapple_vk_bake_options *options = &resident->options;
    *options = (dapple_vk_bake_options){.min_level = 1}; /* as CuOmmBaking has */
    DP_TRY(bake(resident, error));
    options->max_bytes = resident->result.wanted_bytes;
    release(resident);
    dapple_vk_bake_sizes sizes;
    DP_TRY(dapple_vk_get_bake_sizes(resident->baker, &resident->input, options, &sizes, error));
    *scratch_bytes = sizes.scratch + sizes.output - options->max_bytes;
    DP_TRY(allocate(resident->gpu, sizes.scratch, &resident->scratch, &options->scratch, error));
    DP_TRY(allocate(resident->gpu, sizes.output, &resident->output, &options->output, error));
    DP_TRY(bench_time(&(bench_task){.work = bake, .undo = prepare_next, .context = resident}, milliseconds,
                      error));
    if (resident->result.lowered)
        return DP_FAIL(error, DAPPLE_ERROR_LIMIT, "the bake does not fit 2 GiB");
    const dapple_vk_queue queue = {resident->gpu->queue, resident->gpu->queue_family};
    return dapple_vk_bake_download(resident->bake, queue, NULL, set, error);
}

dapple_status bench_time_resident(bench_resident *resident, double *milliseconds, uint64_t *scratch_bytes,
                                  dapple_set **set, dapple_error *error) {
    const dapple_status status = time_bakes(resident, milliseconds, scratch_bytes, set, error);
    release(resident);
    dp_gpu_buffer_destroy(resident->gpu, &resident->scratch);
    dp_gpu_buffer_destroy(resident->gpu, &resident->output);
    return status;
}
