/* The baker, and the life of its bakes from frame to frame. */
#include "vulkan/baker/baker.h"

#include "base/error.h"
#include "vulkan/device/support.h"

static dapple_status start(dapple_vk_baker *baker, const dapple_vk_gpu *gpu, VkDevice device,
                           VkPipelineCache cache, const dapple_vk_options *options, const dapple_host *host,
                           dapple_error *error) {
    if (dp_vk_api_version(gpu) < VK_API_VERSION_1_2)
        return DP_FAIL(
            error, DAPPLE_ERROR_UNSUPPORTED,
            "the Vulkan baker needs version 1.2 of both the instance and the device; bake on the CPU");
    DP_TRY(dp_vk_device_init(&baker->device, gpu, device, DAPPLE_VK_SHADER, options, host, error));
    const VkBufferUsageFlags usage =
        VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;
    baker->device_heap =
        (dp_vk_heap){.device = &baker->device, .usage = usage | VK_BUFFER_USAGE_TRANSFER_SRC_BIT};
    baker->host_heap = (dp_vk_heap){.device = &baker->device, .usage = usage, .host_visible = true};
    return dp_vk_pipelines_create(&baker->pipelines, &baker->device, cache, error);
}

dapple_status dapple_vk_baker_create(const dapple_vk_gpu *gpu, VkDevice device, VkPipelineCache cache,
                                     const dapple_vk_options *options, const dapple_host *host,
                                     dapple_vk_baker **baker, dapple_error *error) {
    if (baker)
        *baker = NULL;
    if (!gpu || !gpu->get_instance_proc_addr || !gpu->instance || !gpu->physical_device || !device || !baker)
        return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT,
                       "dapple_vk_baker_create needs all of `gpu`, a device and `baker`");
    dapple_vk_baker *made = dp_alloc_zero(host, 1, sizeof *made);
    if (!made)
        return DP_OUT_OF_MEMORY(error);
    made->device.host = dp_memory_host(host);
    dp_link_init(&made->bakes);
    const dapple_status status =
        start(made, gpu, device, cache, options ? options : &(dapple_vk_options){0}, host, error);
    if (status == DAPPLE_OK)
        *baker = made;
    else
        dapple_vk_baker_destroy(made);
    return status;
}

void dapple_vk_baker_destroy(dapple_vk_baker *baker) {
    if (!baker)
        return;
    DP_EACH (at, &baker->bakes)
        dp_vk_bake_destroy(DP_ITEM(at, dapple_vk_bake, link));
    for (size_t i = 0; i < DP_VK_SUBMISSIONS; i++)
        dp_vk_submitter_destroy(baker, &baker->submitters[i]);
    dp_vk_heap_trim(&baker->device_heap, false);
    dp_vk_heap_trim(&baker->host_heap, false);
    dp_vk_pipelines_destroy(&baker->pipelines);
    const dapple_host host = baker->device.host;
    dp_free(&host, baker);
}

dapple_status dapple_vk_bake_begin(dapple_vk_baker *baker, const dapple_vk_input *input,
                                   const dapple_vk_bake_options *options, dapple_vk_bake **bake,
                                   dapple_error *error) {
    if (!baker || !bake)
        return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT, "dapple_vk_bake_begin needs `baker` and `bake`");
    *bake = NULL;
    DP_TRY(dp_vk_check_input(input, error));
    const dp_vk_request request = {.input = input,
                                   .options = options ? *options : (dapple_vk_bake_options){0}};
    DP_TRY(dp_vk_bake_create(baker, &request, bake, error));
    dp_list_append(&baker->bakes, &(*bake)->link);
    return DAPPLE_OK;
}

/* A bake that goes on over several frames learns how many words it really has, which is often far fewer than
 * its cap allows, and so ends sooner. */
static void ask_for_words(dapple_vk_bake *bake, dp_vk_bake_recording recording) {
    if (bake->words_asked || bake->steps.next < bake->first_word_step)
        return;
    dp_vk_step list[1];
    dp_vk_steps copy = {.list = list, .room = DP_COUNT(list)};
    /* A copy writes 16 bytes at least, and may come after that of all counts. These are final by now. */
    dp_vk_steps_copy(&copy, true, bake->counts_address, bake->steps.constants.totals + DP_VK_COUNTS_START,
                     offsetof(dp_vk_counts, broken_triangles));
    recording.work = UINT64_MAX;
    dp_vk_steps_record(&copy, &recording);
    bake->words_asked = true;
    bake->words_frame = bake->baker->frame;
}

bool dapple_vk_baker_record(dapple_vk_baker *baker, VkCommandBuffer commands, uint64_t max_work) {
    dp_vk_bake_recording recording = {&baker->pipelines, commands, .work = max_work ? max_work : UINT64_MAX};
    bool left = false;
    DP_EACH (at, &baker->bakes) {
        dapple_vk_bake *bake = DP_ITEM(at, dapple_vk_bake, link);
        if (recording.work && dp_vk_bake_is_due(bake)) {
            bake->in_flight = true;
            bake->frame = baker->frame;
            dp_vk_steps_record(&bake->steps, &recording);
            if (dp_vk_bake_is_due(bake))
                ask_for_words(bake, recording);
        }
        left |= dp_vk_bake_is_due(bake);
    }
    dp_vk_recording_end(&recording);
    return left;
}

bool dapple_vk_bake_finished(const dapple_vk_bake *bake) {
    return !bake->in_flight && !dp_vk_bake_is_due(bake);
}

/* The device has finished the frames below `oldest_in_flight`. */
static void catch_up(dapple_vk_baker *baker, uint64_t oldest_in_flight, bool idle) {
    DP_EACH (at, &baker->bakes) {
        dapple_vk_bake *bake = DP_ITEM(at, dapple_vk_bake, link);
        bake->in_flight &= !idle && bake->frame >= oldest_in_flight;
        if (bake->words_asked && !bake->words_known && (idle || bake->words_frame < oldest_in_flight)) {
            bake->words_known = true;
            dp_vk_trim_passes(bake);
        }
        if (!dapple_vk_bake_finished(bake))
            continue;
        dp_vk_heap_return(&baker->device_heap, &bake->scratch);
        dp_vk_image_sets_return(&baker->pipelines, &bake->image_sets);
        if (bake->released && bake->holds == 0)
            dp_vk_bake_destroy(bake);
    }
    dp_vk_heap_trim(&baker->device_heap, true);
    dp_vk_heap_trim(&baker->host_heap, true);
}

void dapple_vk_baker_frame(dapple_vk_baker *baker, uint64_t frame, uint64_t oldest_in_flight) {
    baker->frame = DP_MAX(frame, baker->frame);
    catch_up(baker, oldest_in_flight, false);
}

void dapple_vk_baker_idle(dapple_vk_baker *baker) {
    catch_up(baker, 0, true);
}

void dapple_vk_bake_release(dapple_vk_bake *bake) {
    if (!bake)
        return;
    bake->steps.next = bake->steps.count;
    bake->released = true;
    /* The application may have recorded reads of the output in this frame. */
    bake->in_flight = true;
    bake->frame = bake->baker->frame;
}
