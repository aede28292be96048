/* What the builder uses of VK_KHR_opacity_micromap and VK_KHR_device_address_commands, for Vulkan headers
 * that predate them. tests/vulkan/builder/declarations.c holds these and the real ones to the same numbers.
 */
#ifndef DP_VK_KHR_H
#define DP_VK_KHR_H

#include <vulkan/vulkan_core.h>

#ifndef VK_KHR_device_address_commands
#define VK_KHR_DEVICE_ADDRESS_COMMANDS_EXTENSION_NAME "VK_KHR_device_address_commands"
#define VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DEVICE_ADDRESS_COMMANDS_FEATURES_KHR ((VkStructureType)1000318006)
#define VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_CREATE_INFO_2_KHR ((VkStructureType)1000318015)
#define VK_ADDRESS_COMMAND_FULLY_BOUND_BIT_KHR 0x2
#define VK_ADDRESS_COMMAND_STORAGE_BUFFER_USAGE_BIT_KHR 0x4
#define VK_ADDRESS_COMMAND_UNKNOWN_STORAGE_BUFFER_USAGE_BIT_KHR 0x8

typedef struct VkPhysicalDeviceDeviceAddressCommandsFeaturesKHR {
    VkStructureType sType;
    void *pNext;
    VkBool32 deviceAddressCommands;
} VkPhysicalDeviceDeviceAddressCommandsFeaturesKHR;

typedef struct VkAccelerationStructureCreateInfo2KHR {
    VkStructureType sType;
    const void *pNext;
    VkAccelerationStructureCreateFlagsKHR createFlags;
    struct {
        VkDeviceAddress address;
        VkDeviceSize size;
    } addressRange;
    VkFlags addressFlags;
    VkAccelerationStructureTypeKHR type;
} VkAccelerationStructureCreateInfo2KHR;

typedef VkResult(VKAPI_PTR *PFN_vkCreateAccelerationStructure2KHR)(
    VkDevice, const VkAccelerationStructureCreateInfo2KHR *, const VkAllocationCallbacks *,
    VkAccelerationStructureKHR *);
#endif

#ifndef VK_KHR_opacity_micromap
#define VK_KHR_OPACITY_MICROMAP_EXTENSION_NAME "VK_KHR_opacity_micromap"
#define VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_OPACITY_MICROMAP_FEATURES_KHR ((VkStructureType)1000623000)
#define VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_OPACITY_MICROMAP_PROPERTIES_KHR ((VkStructureType)1000623001)
#define VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_MICROMAP_DATA_KHR ((VkStructureType)1000623002)
#define VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_TRIANGLES_OPACITY_MICROMAP_KHR ((VkStructureType)1000623003)
#define VK_ACCELERATION_STRUCTURE_TYPE_OPACITY_MICROMAP_KHR ((VkAccelerationStructureTypeKHR)1000623000)
#define VK_GEOMETRY_TYPE_MICROMAP_KHR ((VkGeometryTypeKHR)1000623000)
#define VK_BUILD_ACCELERATION_STRUCTURE_ALLOW_OPACITY_MICROMAP_UPDATE_BIT_KHR 0x40
#define VK_BUILD_ACCELERATION_STRUCTURE_ALLOW_DISABLE_OPACITY_MICROMAPS_BIT_KHR 0x80
#define VK_BUILD_ACCELERATION_STRUCTURE_MICROMAP_LOSSY_BIT_KHR 0x400
#define VK_PIPELINE_CREATE_RAY_TRACING_OPACITY_MICROMAP_BIT_KHR 0x01000000

typedef VkMicromapUsageEXT VkMicromapUsageKHR;

typedef struct VkPhysicalDeviceOpacityMicromapFeaturesKHR {
    VkStructureType sType;
    void *pNext;
    VkBool32 micromap;
} VkPhysicalDeviceOpacityMicromapFeaturesKHR;

typedef struct VkPhysicalDeviceOpacityMicromapPropertiesKHR {
    VkStructureType sType;
    void *pNext;
    uint32_t maxOpacity2StateSubdivisionLevel;
    uint32_t maxOpacity4StateSubdivisionLevel;
    uint32_t maxOpacityLossy4StateSubdivisionLevel;
    uint64_t maxMicromapTriangles;
} VkPhysicalDeviceOpacityMicromapPropertiesKHR;

typedef struct VkAccelerationStructureGeometryMicromapDataKHR {
    VkStructureType sType;
    const void *pNext;
    uint32_t usageCountsCount;
    const VkMicromapUsageKHR *pUsageCounts;
    const VkMicromapUsageKHR *const *ppUsageCounts;
    VkDeviceAddress data;
    VkDeviceAddress triangleArray;
    VkDeviceSize triangleArrayStride;
} VkAccelerationStructureGeometryMicromapDataKHR;

typedef struct VkAccelerationStructureTrianglesOpacityMicromapKHR {
    VkStructureType sType;
    void *pNext;
    VkIndexType indexType;
    VkDeviceAddress indexBuffer;
    VkDeviceSize indexStride;
    uint32_t baseTriangle;
    VkAccelerationStructureKHR micromap;
} VkAccelerationStructureTrianglesOpacityMicromapKHR;
#endif

/* Newer headers give these as variables or only with further extensions, so they have names of our own. */
#define DP_VK_PIPELINE_DISALLOW_MIXED_SPECIAL_INDEX 0x20000000000ull
#define DP_VK_PIPELINE_DISALLOW_MICROMAP_ARM 0x2000000000ull
#define DP_VK_SHADER_DISALLOW_MIXED_SPECIAL_INDEX 0x1000u
#define DP_VK_API_VERSION_1_4 VK_MAKE_API_VERSION(0, 1, 4, 0)
#define DP_VK_VULKAN_1_4_FEATURES ((VkStructureType)55)
#define DP_VK_INDEX_TYPE_UINT8_OFFSET \
    (sizeof(VkBaseOutStructure) + 13 * sizeof(VkBool32)) /* in those features */

#endif
