/* The values, sizes and offsets of Vulkan-Headers 1.4.359 on a 64-bit target. Old headers hold our own
 * declarations to them, and new headers hold the numbers themselves to the real ones. */
#include "vulkan/device/khr.h"

#include <stddef.h>

#define VALUE(name, value) _Static_assert((name) == (value), #name)
#define SIZE(size) _Static_assert(sizeof(void *) != 8 || sizeof(S) == (size), "size")
#define FIELD(name, offset, size) \
    _Static_assert(               \
        sizeof(void *) != 8 || (offsetof(S, name) == (offset) && sizeof(((S *)0)->name) == (size)), #name)

/* NOLINTBEGIN(bugprone-sizeof-expression, misc-redundant-expression) */
VALUE(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_DEVICE_ADDRESS_COMMANDS_FEATURES_KHR, 1000318006);
VALUE(VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_CREATE_INFO_2_KHR, 1000318015);
VALUE(VK_ADDRESS_COMMAND_FULLY_BOUND_BIT_KHR, 0x2);
VALUE(VK_ADDRESS_COMMAND_STORAGE_BUFFER_USAGE_BIT_KHR, 0x4);
VALUE(VK_ADDRESS_COMMAND_UNKNOWN_STORAGE_BUFFER_USAGE_BIT_KHR, 0x8);
VALUE(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_OPACITY_MICROMAP_FEATURES_KHR, 1000623000);
VALUE(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_OPACITY_MICROMAP_PROPERTIES_KHR, 1000623001);
VALUE(VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_MICROMAP_DATA_KHR, 1000623002);
VALUE(VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_TRIANGLES_OPACITY_MICROMAP_KHR, 1000623003);
VALUE(VK_ACCELERATION_STRUCTURE_TYPE_OPACITY_MICROMAP_KHR, 1000623000);
VALUE(VK_GEOMETRY_TYPE_MICROMAP_KHR, 1000623000);
VALUE(VK_BUILD_ACCELERATION_STRUCTURE_ALLOW_OPACITY_MICROMAP_UPDATE_BIT_KHR, 0x40);
VALUE(VK_BUILD_ACCELERATION_STRUCTURE_ALLOW_DISABLE_OPACITY_MICROMAPS_BIT_KHR, 0x80);
VALUE(VK_BUILD_ACCELERATION_STRUCTURE_MICROMAP_LOSSY_BIT_KHR, 0x400);
VALUE(VK_PIPELINE_CREATE_RAY_TRACING_OPACITY_MICROMAP_BIT_KHR, 0x1000000);
#ifdef VK_VERSION_1_4
VALUE(VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_4_FEATURES, DP_VK_VULKAN_1_4_FEATURES);
VALUE(offsetof(VkPhysicalDeviceVulkan14Features, indexTypeUint8), DP_VK_INDEX_TYPE_UINT8_OFFSET);
#endif
#ifdef VK_KHR_opacity_micromap
VALUE(VK_SHADER_CREATE_OPACITY_MICROMAP_DISALLOW_MIXED_SPECIAL_INDEX_BIT_EXT,
      DP_VK_SHADER_DISALLOW_MIXED_SPECIAL_INDEX);
#endif

#define S VkPhysicalDeviceDeviceAddressCommandsFeaturesKHR
SIZE(24);
FIELD(deviceAddressCommands, 16, 4);
#undef S

#define S VkAccelerationStructureCreateInfo2KHR
SIZE(48);
FIELD(createFlags, 16, 4);
FIELD(addressRange.address, 24, 8);
FIELD(addressRange.size, 32, 8);
FIELD(addressFlags, 40, 4);
FIELD(type, 44, 4);
#undef S

#define S VkPhysicalDeviceOpacityMicromapFeaturesKHR
SIZE(24);
FIELD(micromap, 16, 4);
#undef S

#define S VkPhysicalDeviceOpacityMicromapPropertiesKHR
SIZE(40);
FIELD(maxOpacity2StateSubdivisionLevel, 16, 4);
FIELD(maxOpacity4StateSubdivisionLevel, 20, 4);
FIELD(maxOpacityLossy4StateSubdivisionLevel, 24, 4);
FIELD(maxMicromapTriangles, 32, 8);
#undef S

#define S VkAccelerationStructureGeometryMicromapDataKHR
SIZE(64);
FIELD(usageCountsCount, 16, 4);
FIELD(pUsageCounts, 24, 8);
FIELD(ppUsageCounts, 32, 8);
FIELD(data, 40, 8);
FIELD(triangleArray, 48, 8);
FIELD(triangleArrayStride, 56, 8);
#undef S

#define S VkAccelerationStructureTrianglesOpacityMicromapKHR
SIZE(56);
FIELD(indexType, 16, 4);
FIELD(indexBuffer, 24, 8);
FIELD(indexStride, 32, 8);
FIELD(baseTriangle, 40, 4);
FIELD(micromap, 48, 8);
#undef S

#define S VkMicromapUsageKHR
SIZE(12);
FIELD(count, 0, 4);
FIELD(subdivisionLevel, 4, 4);
FIELD(format, 8, 4);
/* NOLINTEND(bugprone-sizeof-expression, misc-redundant-expression) */
