#include "cli/baker.h"

#include "base/memory.h"
#include "console/console.h"
#include "console/options.h"

#if DP_HAVE_VULKAN
#include "vk_device/gpu.h"

#include <dapple/vulkan_bake.h>

struct dp_device_baker {
    dp_gpu gpu;
    dapple_vk_baker *baker;
};

static dapple_status open_device(const dp_call *call, dp_device_baker **baker, const dapple_backend **backend,
                                 dapple_error *error) {
    dp_device_baker *made = *baker = dp_alloc_zero(NULL, 1, sizeof *made);
    if (!made)
        return DP_OUT_OF_MEMORY(error);
    dp_stage("starting Vulkan");
    dp_gpu *gpu = &made->gpu;
    DP_TRY(dp_gpu_open(gpu, &(dp_gpu_options){.compute_queue = true}, error));
    DP_TRY(dapple_vk_baker_create(&gpu->support.gpu, gpu->device, VK_NULL_HANDLE, NULL, &call->host,
                                  &made->baker, error));
    *backend = dapple_vk_get_backend(made->baker, (dapple_vk_queue){gpu->queue, gpu->queue_family}, NULL, 0);
    dp_say(call, "Baking on %s.", gpu->properties.deviceName);
    json_object_set_new(call->json, "baker_device", dp_json_text(gpu->properties.deviceName));
    return DAPPLE_OK;
}

void dp_close_baker(dp_device_baker *baker) {
    if (!baker)
        return;
    dapple_vk_baker_destroy(baker->baker);
    dp_gpu_close(&baker->gpu);
    dp_free(NULL, baker);
}
#else
static dapple_status open_device(const dp_call *call, dp_device_baker **baker, const dapple_backend **backend,
                                 dapple_error *error) {
    (void)call, (void)baker, (void)backend;
    return DP_FAIL(error, DAPPLE_ERROR_UNSUPPORTED, "this build of Dapple has no Vulkan");
}

void dp_close_baker(dp_device_baker *baker) {
    (void)baker;
}
#endif

dapple_status dp_open_baker(const dp_call *call, dp_device_baker **baker, const dapple_backend **backend,
                            dapple_error *error) {
    uint32_t is_vulkan = false;
    DP_TRY(dp_option_choice(call, "baker", &is_vulkan, error));
    dapple_error cause;
    const dapple_status status = is_vulkan ? open_device(call, baker, backend, &cause) : DAPPLE_OK;
    return status == DAPPLE_OK
               ? status
               : DP_FAIL(error, status, "--baker vulkan: %s. Leave the option out to bake on the CPU",
                         cause.message);
}
