#define VOLK_IMPLEMENTATION
#include "vk_device/gpu.h"

static VKAPI_ATTR VkBool32 VKAPI_CALL pass_message(VkDebugUtilsMessageSeverityFlagBitsEXT severity,
                                                   VkDebugUtilsMessageTypeFlagsEXT type,
                                                   const VkDebugUtilsMessengerCallbackDataEXT *data,
                                                   void *user) {
    const dapple_vk_writer *messages = user;
    (void)severity;
    (void)type;
    messages->line(messages->user, data->pMessage);
    return VK_FALSE;
}

static dapple_status create_instance(dp_gpu *gpu, const dp_gpu_options *options, dapple_error *error) {
    const VkDebugUtilsMessengerCreateInfoEXT messenger = {
        .sType = VK_STRUCTURE_TYPE_DEBUG_UTILS_MESSENGER_CREATE_INFO_EXT,
        .messageSeverity =
            VK_DEBUG_UTILS_MESSAGE_SEVERITY_WARNING_BIT_EXT | VK_DEBUG_UTILS_MESSAGE_SEVERITY_ERROR_BIT_EXT,
        .messageType =
            VK_DEBUG_UTILS_MESSAGE_TYPE_VALIDATION_BIT_EXT | VK_DEBUG_UTILS_MESSAGE_TYPE_PERFORMANCE_BIT_EXT,
        .pfnUserCallback = pass_message,
        .pUserData = &gpu->messages};
    const VkValidationFeatureEnableEXT synchronization =
        VK_VALIDATION_FEATURE_ENABLE_SYNCHRONIZATION_VALIDATION_EXT;
    const VkValidationFeaturesEXT validation = {.sType = VK_STRUCTURE_TYPE_VALIDATION_FEATURES_EXT,
                                                .pNext = &messenger,
                                                .enabledValidationFeatureCount = 1,
                                                .pEnabledValidationFeatures = &synchronization};
    const char *const extensions[] = {VK_EXT_DEBUG_UTILS_EXTENSION_NAME,
                                      VK_EXT_VALIDATION_FEATURES_EXTENSION_NAME};
    const bool has_messenger = gpu->messages.line != NULL;
    const VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                           .pApplicationName = "dapple",
                                           .apiVersion = gpu->api_version};
    const VkInstanceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                       .pNext = has_messenger ? &validation : NULL,
                                       .pApplicationInfo = &application,
                                       .enabledLayerCount = options->layer_count,
                                       .ppEnabledLayerNames = options->layers,
                                       .enabledExtensionCount = has_messenger ? 2 : 0,
                                       .ppEnabledExtensionNames = extensions};
    const VkResult result = vkCreateInstance(&info, NULL, &gpu->instance);
    if (result == VK_ERROR_INCOMPATIBLE_DRIVER)
        return DP_FAIL(error, DAPPLE_ERROR_UNSUPPORTED,
                       "no Vulkan driver was found; install your GPU's, or Mesa's lavapipe");
    if (result == VK_ERROR_LAYER_NOT_PRESENT)
        return DP_FAIL(error, DAPPLE_ERROR_UNSUPPORTED, "a Vulkan layer is missing; check VK_LAYER_PATH");
    DP_VK_TRY(result, "vkCreateInstance", error);
    /* The loader dispatches these on their first argument, so they serve every instance and device. */
    volkLoadInstance(gpu->instance);
    if (has_messenger)
        DP_VK_TRY(vkCreateDebugUtilsMessengerEXT(gpu->instance, &messenger, NULL, &gpu->messenger),
                  "vkCreateDebugUtilsMessengerEXT", error);
    return DAPPLE_OK;
}

static dapple_status load(dp_gpu *gpu, const dp_gpu_options *options, dapple_error *error) {
    if (volkInitialize() != VK_SUCCESS)
        return DP_FAIL(error, DAPPLE_ERROR_UNSUPPORTED,
                       "cannot load Vulkan; install its loader (libvulkan1) and a driver");
    DP_TRY(create_instance(gpu, options, error));
    gpu->physical_device_count = DP_GPU_MAX_DEVICES;
    /* A driver that finds no hardware of its own may fail the call. */
    if (vkEnumeratePhysicalDevices(gpu->instance, &gpu->physical_device_count, gpu->physical_devices) < 0 ||
        gpu->physical_device_count == 0)
        return DP_FAIL(error, DAPPLE_ERROR_UNSUPPORTED,
                       "Vulkan lists no device; install your GPU's driver, or Mesa's lavapipe");
    return DAPPLE_OK;
}

dapple_status dp_gpu_load(dp_gpu *gpu, const dp_gpu_options *options, dapple_error *error) {
    *gpu = (dp_gpu){.api_version = options->api_version ? options->api_version : VK_API_VERSION_1_3,
                    .messages = options->messages};
    const dapple_status status = load(gpu, options, error);
    if (status != DAPPLE_OK)
        dp_gpu_close(gpu);
    return status;
}

void dp_gpu_close(dp_gpu *gpu) {
    if (gpu->device) {
        vkDeviceWaitIdle(gpu->device);
        vkDestroyCommandPool(gpu->device, gpu->pool, NULL);
        vkDestroyDevice(gpu->device, NULL);
    }
    if (gpu->messenger) {
        volkLoadInstanceOnly(gpu->instance); /* a later instance may have lacked the extension */
        vkDestroyDebugUtilsMessengerEXT(gpu->instance, gpu->messenger, NULL);
    }
    if (gpu->instance)
        vkDestroyInstance(gpu->instance, NULL);
    *gpu = (dp_gpu){0};
}
