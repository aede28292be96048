/* Joining the loader's chain, and offering the extensions. */
#include "state.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <vulkan/vk_layer.h>

layer_state layer;
layer_controls layer_control = {.find = find_hit};

static void read_offer(void) {
    const char *offer = getenv("DAPPLE_TEST_DEVICE");
    offer = offer ? offer : "";
    layer.offers_khr = strstr(offer, "KHR");
    layer.offers_ext = strstr(offer, "EXT");
    layer.max_levels[0] = layer.max_levels[1] = layer.max_lossy_level = 12;
    layer.max_records = 1u << 27;
    layer.fraction_bits = 8;
    sscanf(offer, "%*s %u %u %u %" SCNu64 " %u", &layer.max_levels[0], &layer.max_levels[1],
           &layer.max_lossy_level, &layer.max_records, &layer.fraction_bits);
}

/* The instance's and the device's links start alike. */
static void *find_link(const void *chain, VkStructureType type) {
    const VkLayerInstanceCreateInfo *link = find_in_chain(chain, type);
    while (link->function != VK_LAYER_LINK_INFO)
        link = find_in_chain(link->pNext, type);
    return (void *)link;
}

static VkResult layer_CreateInstance(const VkInstanceCreateInfo *info, const VkAllocationCallbacks *callbacks,
                                     VkInstance *instance) {
    VkLayerInstanceCreateInfo *link = find_link(info->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO);
    layer = (layer_state){.GetInstanceProcAddr = link->u.pLayerInfo->pfnNextGetInstanceProcAddr,
                          .api_version = info->pApplicationInfo ? info->pApplicationInfo->apiVersion : 0};
    link->u.pLayerInfo = link->u.pLayerInfo->pNext;
    read_offer();
    const VkResult result = ((PFN_vkCreateInstance)layer.GetInstanceProcAddr(NULL, "vkCreateInstance"))(
        info, callbacks, instance);
    if (result != VK_SUCCESS)
        return result;
    layer.instance = *instance;
#define LOAD_FROM_INSTANCE(name) layer.name = (PFN_vk##name)layer.GetInstanceProcAddr(*instance, "vk" #name);
    INSTANCE_FUNCTIONS(LOAD_FROM_INSTANCE)
    return result;
}

static void offer_extension(VkExtensionProperties *list, uint32_t *count, const char *name) {
    for (uint32_t i = 0; i < *count; i++)
        if (!strcmp(list[i].extensionName, name))
            return;
    snprintf(list[*count].extensionName, VK_MAX_EXTENSION_NAME_SIZE, "%s", name);
    list[(*count)++].specVersion = 1;
}

static VkResult layer_EnumerateDeviceExtensionProperties(VkPhysicalDevice gpu, const char *layer_name,
                                                         uint32_t *count, VkExtensionProperties *listed) {
    if (layer_name)
        return layer.EnumerateDeviceExtensionProperties(gpu, layer_name, count, listed);
    uint32_t total = 0;
    layer.EnumerateDeviceExtensionProperties(gpu, NULL, &total, NULL);
    VkExtensionProperties *all = must_allocate(total + 3, sizeof *all);
    layer.EnumerateDeviceExtensionProperties(gpu, NULL, &total, all);
    if (layer.offers_khr) {
        offer_extension(all, &total, VK_KHR_OPACITY_MICROMAP_EXTENSION_NAME);
        offer_extension(all, &total, VK_KHR_DEVICE_ADDRESS_COMMANDS_EXTENSION_NAME);
    }
    if (layer.offers_ext)
        offer_extension(all, &total, VK_EXT_OPACITY_MICROMAP_EXTENSION_NAME);
    if (!listed || *count > total)
        *count = total;
    if (listed)
        memcpy(listed, all, *count * sizeof *all);
    free(all);
    return *count < total ? VK_INCOMPLETE : VK_SUCCESS;
}

/* The first feature of each of the three structures that the layer owns. */
static VkBool32 *own_feature(const void *structure) {
    const VkStructureType type = ((const VkBaseInStructure *)structure)->sType;
    const bool owned = type == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_OPACITY_MICROMAP_FEATURES_KHR ||
                       type == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_OPACITY_MICROMAP_FEATURES_EXT ||
                       type == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DEVICE_ADDRESS_COMMANDS_FEATURES_KHR;
    return owned ? (VkBool32 *)((VkBaseOutStructure *)structure + 1) : NULL;
}

static void layer_GetPhysicalDeviceFeatures2(VkPhysicalDevice gpu, VkPhysicalDeviceFeatures2 *features) {
    layer.GetPhysicalDeviceFeatures2(gpu, features);
    for (VkBaseOutStructure *link = features->pNext; link; link = link->pNext)
        if (own_feature(link))
            *own_feature(link) =
                link->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_OPACITY_MICROMAP_FEATURES_EXT
                    ? layer.offers_ext
                    : layer.offers_khr;
}

static void layer_GetPhysicalDeviceProperties(VkPhysicalDevice gpu, VkPhysicalDeviceProperties *properties) {
    layer.GetPhysicalDeviceProperties(gpu, properties);
    properties->limits.subTexelPrecisionBits = layer.fraction_bits;
}

static void layer_GetPhysicalDeviceProperties2(VkPhysicalDevice gpu,
                                               VkPhysicalDeviceProperties2 *properties) {
    layer.GetPhysicalDeviceProperties2(gpu, properties);
    layer_GetPhysicalDeviceProperties(gpu, &properties->properties);
    VkPhysicalDeviceOpacityMicromapPropertiesKHR *khr =
        (void *)find_in_chain(properties, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_OPACITY_MICROMAP_PROPERTIES_KHR);
    VkPhysicalDeviceOpacityMicromapPropertiesEXT *ext =
        (void *)find_in_chain(properties, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_OPACITY_MICROMAP_PROPERTIES_EXT);
    VkPhysicalDeviceAccelerationStructurePropertiesKHR *structures = (void *)find_in_chain(
        properties, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_ACCELERATION_STRUCTURE_PROPERTIES_KHR);
    if (khr && layer.offers_khr)
        *khr = (VkPhysicalDeviceOpacityMicromapPropertiesKHR){
            khr->sType,       khr->pNext, layer.max_levels[0], layer.max_levels[1], layer.max_lossy_level,
            layer.max_records};
    if (ext && layer.offers_ext)
        *ext = (VkPhysicalDeviceOpacityMicromapPropertiesEXT){ext->sType, ext->pNext, layer.max_levels[0],
                                                              layer.max_levels[1]};
    if (structures)
        structures->minAccelerationStructureScratchOffsetAlignment = LAYER_SCRATCH_ALIGNMENT;
}

static bool enables(const VkDeviceCreateInfo *info, const char *extension) {
    for (uint32_t i = 0; i < info->enabledExtensionCount; i++)
        if (!strcmp(info->ppEnabledExtensionNames[i], extension))
            return true;
    return false;
}

static bool enables_feature(const VkDeviceCreateInfo *info, VkStructureType type) {
    const void *structure = find_in_chain(info->pNext, type);
    return structure && *own_feature(structure);
}

static void read_enabled(const VkDeviceCreateInfo *info) {
    layer.khr = enables(info, VK_KHR_OPACITY_MICROMAP_EXTENSION_NAME) &&
                enables_feature(info, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_OPACITY_MICROMAP_FEATURES_KHR);
    layer.ext = enables(info, VK_EXT_OPACITY_MICROMAP_EXTENSION_NAME) &&
                enables_feature(info, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_OPACITY_MICROMAP_FEATURES_EXT);
    const VkPhysicalDeviceIndexTypeUint8FeaturesEXT *bytes =
        find_in_chain(info->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_INDEX_TYPE_UINT8_FEATURES_EXT);
    const char *core = find_in_chain(info->pNext, DP_VK_VULKAN_1_4_FEATURES);
    layer.byte_indices = layer.khr && (core ? *(const VkBool32 *)(core + DP_VK_INDEX_TYPE_UINT8_OFFSET)
                                            : bytes && bytes->indexTypeUint8);
    if (!layer.khr && !layer.ext)
        return;
    const bool is_1_3 = layer.api_version >= VK_API_VERSION_1_3;
    require(enables(info, "VK_KHR_acceleration_structure") &&
                (is_1_3 || enables(info, "VK_KHR_synchronization2")),
            "01387: an extension's dependencies are enabled");
    require(!layer.khr || (enables(info, "VK_KHR_device_address_commands") &&
                           (is_1_3 || enables(info, "VK_EXT_extended_dynamic_state"))),
            "01387: KHR's dependencies are enabled");
    require(!layer.khr ||
                enables_feature(info, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DEVICE_ADDRESS_COMMANDS_FEATURES_KHR),
            "13086: deviceAddressCommands is enabled");
}

static VkResult layer_CreateDevice(VkPhysicalDevice gpu, const VkDeviceCreateInfo *info,
                                   const VkAllocationCallbacks *callbacks, VkDevice *device) {
    VkLayerDeviceCreateInfo *link = find_link(info->pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO);
    const PFN_vkCreateDevice create =
        (PFN_vkCreateDevice)link->u.pLayerInfo->pfnNextGetInstanceProcAddr(layer.instance, "vkCreateDevice");
    layer.GetDeviceProcAddr = link->u.pLayerInfo->pfnNextGetDeviceProcAddr;
    link->u.pLayerInfo = link->u.pLayerInfo->pNext;
    layer_control = (layer_controls){.find = find_hit};
    read_enabled(info);
    /* Lavapipe would refuse the layer's features. The loader keeps the extensions' names from it. */
    VkBool32 *hidden[3];
    size_t hidden_count = 0;
    for (const VkBaseInStructure *at = info->pNext; at && hidden_count < 3; at = at->pNext)
        if (own_feature(at) && *own_feature(at))
            *(hidden[hidden_count++] = own_feature(at)) = VK_FALSE;
    const VkResult result = create(gpu, info, callbacks, device);
    while (hidden_count)
        *hidden[--hidden_count] = VK_TRUE;
    if (result != VK_SUCCESS)
        return result;
    layer.device = *device;
#define LOAD(name)                                                           \
    layer.name = (PFN_vk##name)layer.GetDeviceProcAddr(*device, "vk" #name); \
    layer.name = layer.name ? layer.name : (PFN_vk##name)layer.GetDeviceProcAddr(*device, "vk" #name "KHR");
    DEVICE_FUNCTIONS(LOAD)
    LOAD(DestroyShaderModule)
    LOAD(GetBufferDeviceAddress)
    return result;
}

void layer_DestroyDevice(VkDevice device, const VkAllocationCallbacks *callbacks) {
    require(layer_control.live_objects == 0, "05137: a device's objects are destroyed before it");
    free_objects();
    layer.DestroyDevice(device, callbacks);
    if (layer_control.violations)
        abort();
}

#define ANSWER(name)                                                      \
    if (!strcmp(wanted, "vk" #name) || !strcmp(wanted, "vk" #name "KHR")) \
        return (PFN_vkVoidFunction)layer_##name;

static PFN_vkVoidFunction layer_GetDeviceProcAddr(VkDevice device, const char *wanted) {
    ANSWER(GetDeviceProcAddr)
    if (layer.khr) {
        ANSWER(CreateAccelerationStructure2KHR)
    }
    if (layer.ext) {
        EXT_FUNCTIONS(ANSWER)
    }
    const PFN_vkVoidFunction below = layer.GetDeviceProcAddr(device, wanted);
    if (below) {
        DEVICE_FUNCTIONS(ANSWER)
    }
    return below;
}

static PFN_vkVoidFunction layer_GetInstanceProcAddr(VkInstance instance, const char *wanted) {
    ANSWER(GetInstanceProcAddr)
    ANSWER(GetDeviceProcAddr)
    ANSWER(CreateInstance)
    ANSWER(CreateDevice)
    INSTANCE_FUNCTIONS(ANSWER)
    return layer.GetInstanceProcAddr ? layer.GetInstanceProcAddr(instance, wanted) : NULL;
}

__attribute__((visibility("default"))) VkResult
vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface *pVersionStruct) {
    pVersionStruct->loaderLayerInterfaceVersion = 2;
    pVersionStruct->pfnGetInstanceProcAddr = layer_GetInstanceProcAddr;
    pVersionStruct->pfnGetDeviceProcAddr = layer_GetDeviceProcAddr;
    pVersionStruct->pfnGetPhysicalDeviceProcAddr = NULL;
    return VK_SUCCESS;
}
