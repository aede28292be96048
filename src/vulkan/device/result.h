/* Vulkan's results as Dapple's errors. */
#ifndef DP_VK_RESULT_H
#define DP_VK_RESULT_H

#include "base/error.h"

#include <vulkan/vulkan_core.h>

static inline dapple_status dp_vk_check(VkResult result, const char *call, dapple_error *error) {
    switch (result) {
    case VK_ERROR_OUT_OF_HOST_MEMORY:
        return DP_FAIL(error, DAPPLE_ERROR_MEMORY, "%s: out of host memory", call);
    case VK_ERROR_OUT_OF_DEVICE_MEMORY:
        return DP_FAIL(error, DAPPLE_ERROR_MEMORY, "%s: out of device memory", call);
    case VK_ERROR_DEVICE_LOST:
        return DP_FAIL(error, DAPPLE_ERROR_DEVICE, "%s: the device was lost", call);
    default:
        if (result >= VK_SUCCESS)
            return DAPPLE_OK;
        return DP_FAIL(error, DAPPLE_ERROR_DEVICE, "%s failed with VkResult %d", call, (int)result);
    }
}

/* Returns from the calling function unless the Vulkan call named `call` succeeded. */
#define DP_VK_TRY(result, call, error) DP_TRY(dp_vk_check(result, call, error))

#endif
