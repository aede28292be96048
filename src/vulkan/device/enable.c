/* Adding a path's extensions and features to the application's VkDeviceCreateInfo. */
#include "base/error.h"
#include "base/memory.h"
#include "vulkan/device/support.h"

#include <string.h>

/* No device takes both extensions' micromap features. */
_Static_assert(sizeof(((dapple_vk_enabled *)0)->features) >=
                   sizeof(uint64_t[DP_VK_FEATURE_COUNT - 1][DP_VK_FEATURE_WORDS]),
               "room for every feature");

static void add_extension(VkDeviceCreateInfo *info, dapple_vk_enabled *room, const char *name) {
    for (uint32_t i = 0; i < info->enabledExtensionCount; i++)
        if (strcmp(room->extensions[i], name) == 0)
            return;
    room->extensions[info->enabledExtensionCount++] = name;
}

static void add_feature(VkDeviceCreateInfo *info, void *room, const dp_vk_feature *feature) {
    static const VkBool32 on = VK_TRUE;
    VkBaseOutStructure head;
    for (char *link = (char *)info->pNext; link; link = (char *)head.pNext) {
        memcpy(&head, link, sizeof head);
        if (head.sType == feature->type || (feature->core_offset && head.sType == feature->core_type)) {
            memcpy(link + (head.sType == feature->type ? feature->offset : feature->core_offset), &on,
                   sizeof on);
            return;
        }
    }
    head = (VkBaseOutStructure){feature->type, (VkBaseOutStructure *)info->pNext};
    memset(room, 0, feature->size);
    memcpy(room, &head, sizeof head);
    memcpy((char *)room + feature->offset, &on, sizeof on);
    info->pNext = room;
}

dapple_status dapple_vk_enable(const dapple_vk_support *support, VkDeviceCreateInfo *info,
                               dapple_vk_enabled *room, dapple_error *error) {
    if (!support || !info || !room)
        return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT, "support, info or room is NULL");
    if (!support->device_addresses)
        return DAPPLE_OK;
    if (info->enabledExtensionCount > DP_COUNT(room->extensions) - support->extension_count)
        return DP_FAIL(error, DAPPLE_ERROR_LIMIT,
                       "no room beside %u extensions; add those in dapple_vk_support yourself",
                       info->enabledExtensionCount);
    for (uint32_t i = 0; i < info->enabledExtensionCount; i++)
        room->extensions[i] = info->ppEnabledExtensionNames[i];
    info->ppEnabledExtensionNames = room->extensions;
    for (uint32_t i = 0; i < support->extension_count; i++)
        add_extension(info, room, support->extensions[i]);
    const uint32_t uses =
        1u << DP_MAX(support->path, DAPPLE_VK_SHADER) | (support->byte_indices ? DP_VK_BYTE_INDICES : 0);
    for (size_t i = 0, used = 0; i < DP_VK_FEATURE_COUNT; i++)
        if (dp_vk_features[i].uses & uses)
            add_feature(info, room->features + used++ * DP_VK_FEATURE_WORDS, &dp_vk_features[i]);
    return DAPPLE_OK;
}
