/* What a physical device offers. */
#include "vulkan/device/support.h"

#include "base/memory.h"
#include "vulkan/device/khr.h"
#include "vulkan/device/result.h"

#include <stdio.h>
#include <string.h>

#define ON_SHADER (1u << DAPPLE_VK_SHADER)
#define ON_EXT (1u << DAPPLE_VK_EXT)
#define ON_KHR (1u << DAPPLE_VK_KHR)

static const struct {
    const char *name;
    uint32_t paths;
    uint32_t core_since; /* 0 if never */
} needed_extensions[] = {
    {VK_KHR_OPACITY_MICROMAP_EXTENSION_NAME, ON_KHR, 0},
    {VK_EXT_OPACITY_MICROMAP_EXTENSION_NAME, ON_EXT, 0},
    {VK_KHR_DEVICE_ADDRESS_COMMANDS_EXTENSION_NAME, ON_KHR, 0},
    {VK_KHR_ACCELERATION_STRUCTURE_EXTENSION_NAME, ON_KHR | ON_EXT, 0},
    {VK_KHR_DEFERRED_HOST_OPERATIONS_EXTENSION_NAME, ON_KHR | ON_EXT, 0},
    {VK_KHR_SYNCHRONIZATION_2_EXTENSION_NAME, ON_KHR | ON_EXT, VK_API_VERSION_1_3},
    {VK_EXT_EXTENDED_DYNAMIC_STATE_EXTENSION_NAME, ON_KHR, VK_API_VERSION_1_3},
    {VK_KHR_BUFFER_DEVICE_ADDRESS_EXTENSION_NAME, ON_KHR | ON_EXT | ON_SHADER, VK_API_VERSION_1_2},
    {VK_EXT_DESCRIPTOR_INDEXING_EXTENSION_NAME, ON_KHR | ON_EXT, VK_API_VERSION_1_2},
};

#define FEATURE(type, structure, member) type, sizeof(structure), offsetof(structure, member)
#define CORE(type, structure, member) type, offsetof(structure, member)

const dp_vk_feature dp_vk_features[DP_VK_FEATURE_COUNT] = {
    {"micromap", ON_KHR,
     FEATURE(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_OPACITY_MICROMAP_FEATURES_KHR,
             VkPhysicalDeviceOpacityMicromapFeaturesKHR, micromap),
     0, 0},
    {"micromap", ON_EXT,
     FEATURE(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_OPACITY_MICROMAP_FEATURES_EXT,
             VkPhysicalDeviceOpacityMicromapFeaturesEXT, micromap),
     0, 0},
    {"deviceAddressCommands", ON_KHR,
     FEATURE(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DEVICE_ADDRESS_COMMANDS_FEATURES_KHR,
             VkPhysicalDeviceDeviceAddressCommandsFeaturesKHR, deviceAddressCommands),
     0, 0},
    {"accelerationStructure", ON_KHR | ON_EXT,
     FEATURE(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ACCELERATION_STRUCTURE_FEATURES_KHR,
             VkPhysicalDeviceAccelerationStructureFeaturesKHR, accelerationStructure),
     0, 0},
    {"bufferDeviceAddress", ON_KHR | ON_EXT | ON_SHADER,
     FEATURE(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_BUFFER_DEVICE_ADDRESS_FEATURES,
             VkPhysicalDeviceBufferDeviceAddressFeatures, bufferDeviceAddress),
     CORE(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES, VkPhysicalDeviceVulkan12Features,
          bufferDeviceAddress)},
    {"synchronization2", ON_EXT,
     FEATURE(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SYNCHRONIZATION_2_FEATURES,
             VkPhysicalDeviceSynchronization2Features, synchronization2),
     CORE(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_3_FEATURES, VkPhysicalDeviceVulkan13Features,
          synchronization2)},
    {"indexTypeUint8", DP_VK_BYTE_INDICES,
     FEATURE(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_INDEX_TYPE_UINT8_FEATURES_EXT,
             VkPhysicalDeviceIndexTypeUint8FeaturesEXT, indexTypeUint8),
     DP_VK_VULKAN_1_4_FEATURES, DP_VK_INDEX_TYPE_UINT8_OFFSET},
};

const char *dapple_vk_path_name(dapple_vk_path path) {
    switch (path) {
    case DAPPLE_VK_SHADER:
        return "shader";
    case DAPPLE_VK_EXT:
        return VK_EXT_OPACITY_MICROMAP_EXTENSION_NAME;
    case DAPPLE_VK_KHR:
        return VK_KHR_OPACITY_MICROMAP_EXTENSION_NAME;
    default:
        return "none";
    }
}

typedef struct device_info {
    const dapple_vk_gpu *gpu;
    uint32_t version;
    VkExtensionProperties *extensions;
    uint32_t extension_count;
} device_info;

static bool has_extension(const device_info *device, const char *extension) {
    for (uint32_t i = 0; i < device->extension_count; i++)
        if (strcmp(device->extensions[i].extensionName, extension) == 0)
            return true;
    return false;
}

static bool has_feature(const dapple_vk_gpu *gpu, const dp_vk_feature *feature) {
    uint64_t structure[DP_VK_FEATURE_WORDS] = {0};
    memcpy(structure, &feature->type, sizeof feature->type);
    VkPhysicalDeviceFeatures2 features = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2,
                                          .pNext = structure};
    DP_VK_INSTANCE_FUNCTION(gpu, vkGetPhysicalDeviceFeatures2)(gpu->physical_device, &features);
    VkBool32 value;
    memcpy(&value, (const char *)structure + feature->offset, sizeof value);
    return value;
}

static const char *find_missing_feature(const dapple_vk_gpu *gpu, uint32_t use) {
    for (size_t i = 0; i < DP_VK_FEATURE_COUNT; i++)
        if (dp_vk_features[i].uses & use && !has_feature(gpu, &dp_vk_features[i]))
            return dp_vk_features[i].name;
    return NULL;
}

/* Lists the path's extensions in `support`. Returns the name of the first thing that the device lacks. */
static const char *find_missing(const device_info *device, dapple_vk_path path, dapple_vk_support *support) {
    for (size_t i = 0; i < DP_COUNT(needed_extensions); i++) {
        const uint32_t core_since = needed_extensions[i].core_since;
        if (!(needed_extensions[i].paths >> path & 1) || (core_since && device->version >= core_since))
            continue;
        if (!has_extension(device, needed_extensions[i].name))
            return needed_extensions[i].name;
        support->extensions[support->extension_count++] = needed_extensions[i].name;
    }
    return find_missing_feature(device->gpu, 1u << path);
}

static void read_limits(const dapple_vk_gpu *gpu, dapple_vk_support *support) {
    VkPhysicalDeviceOpacityMicromapPropertiesKHR khr = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_OPACITY_MICROMAP_PROPERTIES_KHR};
    VkPhysicalDeviceOpacityMicromapPropertiesEXT ext = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_OPACITY_MICROMAP_PROPERTIES_EXT};
    VkPhysicalDeviceAccelerationStructurePropertiesKHR structures = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ACCELERATION_STRUCTURE_PROPERTIES_KHR,
        .pNext = support->path == DAPPLE_VK_KHR ? (void *)&khr : &ext};
    VkPhysicalDeviceProperties2 properties = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
                                              .pNext = &structures};
    DP_VK_INSTANCE_FUNCTION(gpu, vkGetPhysicalDeviceProperties2)(gpu->physical_device, &properties);
    support->scratch_alignment = structures.minAccelerationStructureScratchOffsetAlignment;
    dapple_limits *limits = &support->limits;
    if (support->path == DAPPLE_VK_KHR) {
        limits->max_2_state_level = khr.maxOpacity2StateSubdivisionLevel;
        limits->max_4_state_level = khr.maxOpacity4StateSubdivisionLevel;
        limits->max_lossy_level = khr.maxOpacityLossy4StateSubdivisionLevel;
        limits->max_records = khr.maxMicromapTriangles;
    } else {
        limits->max_2_state_level = ext.maxOpacity2StateSubdivisionLevel;
        limits->max_4_state_level = limits->max_lossy_level = ext.maxOpacity4StateSubdivisionLevel;
    }
    limits->max_2_state_level = DP_MIN(limits->max_2_state_level, DAPPLE_MAX_LEVEL);
    limits->max_4_state_level = DP_MIN(limits->max_4_state_level, DAPPLE_MAX_LEVEL);
    limits->max_lossy_level = DP_MIN(limits->max_lossy_level, DAPPLE_MAX_LEVEL);
}

/* KHR takes 8-bit indices only with indexTypeUint8, a feature of Vulkan 1.4 or of either extension. */
static bool add_byte_indices(const device_info *device, dapple_vk_support *support) {
    static const char *const sources[] = {"VK_KHR_index_type_uint8", VK_EXT_INDEX_TYPE_UINT8_EXTENSION_NAME};
    const bool is_core = device->version >= DP_VK_API_VERSION_1_4;
    const char *source = sources[!has_extension(device, sources[0])];
    if ((!is_core && !has_extension(device, source)) || find_missing_feature(device->gpu, DP_VK_BYTE_INDICES))
        return false;
    if (!is_core)
        support->extensions[support->extension_count++] = source;
    return true;
}

static void choose_path(const device_info *device, dapple_vk_path best, dapple_vk_support *support) {
    for (dapple_vk_path path = best; path >= DAPPLE_VK_EXT; path--) {
        const char *missing = find_missing(device, path, support), *name = dapple_vk_path_name(path);
        if (!missing) {
            support->path = path;
            support->device_addresses = true;
            read_limits(device->gpu, support);
            support->byte_indices = path == DAPPLE_VK_KHR && add_byte_indices(device, support);
            return;
        }
        support->extension_count = 0;
        const size_t used = strlen(support->reason);
        const bool absent = strcmp(missing, name) == 0;
        snprintf(support->reason + used, sizeof support->reason - used, "%s%s %s%s", used ? "; " : "", name,
                 absent ? "is not offered" : "lacks ", absent ? "" : missing);
    }
    support->device_addresses = !find_missing(device, DAPPLE_VK_SHADER, support);
    if (!support->device_addresses)
        support->extension_count = 0;
}

static VkPhysicalDeviceProperties get_properties(const dapple_vk_gpu *gpu) {
    VkPhysicalDeviceProperties properties;
    DP_VK_INSTANCE_FUNCTION(gpu, vkGetPhysicalDeviceProperties)(gpu->physical_device, &properties);
    return properties;
}

uint32_t dp_vk_api_version(const dapple_vk_gpu *gpu) {
    const uint32_t of_device = get_properties(gpu).apiVersion;
    return DP_MIN(gpu->api_version, of_device);
}

static dapple_status list_extensions(device_info *device, const dapple_host *host, dapple_error *error) {
    const PFN_vkEnumerateDeviceExtensionProperties list =
        DP_VK_INSTANCE_FUNCTION(device->gpu, vkEnumerateDeviceExtensionProperties);
    VkResult result = list(device->gpu->physical_device, NULL, &device->extension_count, NULL);
    if (result == VK_SUCCESS) {
        device->extensions = dp_alloc(host, device->extension_count, sizeof *device->extensions);
        if (!device->extensions)
            return DP_OUT_OF_MEMORY(error);
        result = list(device->gpu->physical_device, NULL, &device->extension_count, device->extensions);
    }
    return dp_vk_check(result, "vkEnumerateDeviceExtensionProperties", error);
}

dapple_status dapple_vk_query(const dapple_vk_gpu *gpu, dapple_vk_path best, const dapple_host *host,
                              dapple_vk_support *support, dapple_error *error) {
    if (!support)
        return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT, "support is NULL");
    *support = (dapple_vk_support){.gpu = gpu ? *gpu : (dapple_vk_gpu){0}, .limits = dapple_no_limits()};
    gpu = &support->gpu;
    if (!gpu->get_instance_proc_addr || !gpu->instance || !gpu->physical_device || !gpu->api_version)
        return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT,
                       "gpu needs get_instance_proc_addr, instance, api_version and physical_device");
    device_info device = {.gpu = gpu, .version = dp_vk_api_version(gpu)};
    const uint32_t fraction_bits = get_properties(gpu).limits.subTexelPrecisionBits;
    support->limits.fraction_bits = DP_MIN(fraction_bits, 8);
    if (device.version < VK_API_VERSION_1_1) {
        snprintf(support->reason, sizeof support->reason, "the instance or the device lacks Vulkan 1.1");
        return DAPPLE_OK;
    }
    if (best < DAPPLE_VK_EXT)
        snprintf(support->reason, sizeof support->reason, "switched off");
    const dapple_status status = list_extensions(&device, host, error);
    if (status == DAPPLE_OK)
        choose_path(&device, DP_MIN(best, DAPPLE_VK_KHR), support);
    else
        snprintf(support->reason, sizeof support->reason, "the device's extensions could not be listed");
    dp_free(host, device.extensions);
    return status;
}
