#include "console/console.h"
#include "console/options.h"

#if DP_HAVE_VULKAN
#include "scene/io/json.h"
#include "scene/io/output.h"
#include "vk_device/gpu.h"

#include <dapple/settings.h>

#include <inttypes.h>
#include <string.h>

typedef struct listed_device {
    VkPhysicalDeviceProperties properties;
    dp_gpu_rays rays;
    dapple_vk_support support;
    char version[32];
} listed_device;

static const char *kind_name(VkPhysicalDeviceType type) {
    static const char *const names[] = {"other", "integrated", "discrete", "virtual", "software"};
    return names[type <= VK_PHYSICAL_DEVICE_TYPE_CPU ? type : 0];
}

static bool has_micromaps(const listed_device *device) {
    return device->support.path != DAPPLE_VK_NONE;
}

static dapple_status list_devices(const dp_call *call, listed_device *devices, uint32_t *count,
                                  dapple_error *error) {
    dp_gpu gpu;
    dapple_error found;
    dapple_status status = dp_gpu_load(&gpu, &(dp_gpu_options){0}, &found);
    if (status == DAPPLE_ERROR_UNSUPPORTED) {
        dp_warn(call, "%s", found.message);
        return DAPPLE_OK;
    }
    for (; status == DAPPLE_OK && *count < gpu.physical_device_count; ++*count) {
        const dapple_vk_gpu described = dp_gpu_describe(&gpu, gpu.physical_devices[*count]);
        listed_device *device = &devices[*count];
        vkGetPhysicalDeviceProperties(described.physical_device, &device->properties);
        device->rays = dp_gpu_get_rays(described.physical_device);
        const uint32_t version = device->properties.apiVersion;
        snprintf(device->version, sizeof device->version, "%u.%u.%u", VK_API_VERSION_MAJOR(version),
                 VK_API_VERSION_MINOR(version), VK_API_VERSION_PATCH(version));
        status = dapple_vk_query(&described, DAPPLE_VK_KHR, &call->host, &device->support, &found);
    }
    dp_gpu_close(&gpu);
    return status == DAPPLE_OK ? status : DP_FAIL(error, status, "%s", found.message);
}

static void print_device(const dp_call *call, uint32_t number, const listed_device *device) {
    const dapple_limits *limits = &device->support.limits;
    const dp_gpu_rays rays = device->rays;
    dp_say(call, "GPU %u: %s (%s, Vulkan %s)", number, device->properties.deviceName,
           kind_name(device->properties.deviceType), device->version);
    dp_say(call, "  rays       %s",
           rays.pipeline && rays.query ? "pipelines and queries"
           : rays.pipeline             ? "pipelines"
           : rays.query                ? "queries"
                                       : "none");
    dp_say(call, "  filtering  %u fraction bits (subTexelPrecisionBits)",
           device->properties.limits.subTexelPrecisionBits);
    if (!has_micromaps(device)) {
        dp_say(call, "  micromaps  %s: %s", rays.pipeline || rays.query ? "by shader lookup only" : "none",
               device->support.reason);
        return;
    }
    dp_say(call, "  micromaps  %s", dapple_vk_path_name(device->support.path));
    dp_say(call, "  levels     up to %u (2-state), %u (4-state)", limits->max_2_state_level,
           limits->max_4_state_level);
    if (device->support.path == DAPPLE_VK_KHR) {
        dp_say(call, "  lossy      up to level %u", limits->max_lossy_level);
        dp_say(call, "  records    up to %" PRIu64 " in a micromap", limits->max_records);
    }
}

static dapple_status write_profile(const dp_call *call, const listed_device *device, char **text,
                                   dapple_error *error) {
    return dapple_profile_write(&device->support.limits, device->properties.deviceName, &call->host, text,
                                error);
}

static dapple_status add_to_json(const dp_call *call, const listed_device *device, json_t *list,
                                 dapple_error *error) {
    const dapple_vk_support *support = &device->support;
    char *profile;
    DP_TRY(write_profile(call, device, &profile, error));
    json_t *entry =
        json_pack("{so ss ss sb sb ss ss sb so?}", "name", dp_json_text(device->properties.deviceName),
                  "kind", kind_name(device->properties.deviceType), "vulkan", device->version, "ray_pipeline",
                  device->rays.pipeline, "ray_query", device->rays.query, "path",
                  dapple_vk_path_name(support->path), "reason", support->reason, "byte_indices",
                  support->byte_indices, "profile", json_loads(profile, 0, NULL));
    dapple_text_destroy(profile, &call->host);
    json_t *extensions = dp_json_list(entry, "extensions");
    for (uint32_t i = 0; i < support->extension_count; i++)
        json_array_append_new(extensions, json_string(support->extensions[i]));
    if (json_array_append_new(list, entry))
        return DP_OUT_OF_MEMORY(error);
    return DAPPLE_OK;
}

static dapple_status save_profile(const dp_call *call, const listed_device *devices, uint32_t count,
                                  const char *path, dapple_error *error) {
    if (count == 0)
        return DP_FAIL(error, DAPPLE_ERROR_UNSUPPORTED, "%s: not written, as Vulkan lists no GPU here", path);
    uint32_t number = 0;
    while (number < count && !has_micromaps(&devices[number]))
        number++;
    number %= count;
    DP_TRY(dp_option_integer(call, "gpu", 0, count - 1, &number, error));
    char *text;
    DP_TRY(write_profile(call, &devices[number], &text, error));
    const dapple_status status = dp_write_file(path, text, strlen(text), &call->host, error);
    dapple_text_destroy(text, &call->host);
    DP_TRY(status);
    json_object_set_new(call->json, "output", dp_json_text(path));
    dp_say(call, "Wrote the profile of GPU %u to %s.", number, path);
    return DAPPLE_OK;
}

static dapple_status run(dp_call *call, dapple_error *error) {
    const char *path = dp_option_text(call, "output");
    if (!path && dp_option_given(call, "gpu"))
        return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT, "--gpu picks whose profile to write; add -o FILE");
    listed_device devices[DP_GPU_MAX_DEVICES];
    uint32_t count = 0;
    DP_TRY(list_devices(call, devices, &count, error));
    json_t *list = dp_json_list(call->json, "devices");
    for (uint32_t i = 0; i < count; i++) {
        print_device(call, i, &devices[i]);
        if (list)
            DP_TRY(add_to_json(call, &devices[i], list, error));
    }
    return path ? save_profile(call, devices, count, path, error) : DAPPLE_OK;
}
#endif

static const dp_option options[] = {
    {"output", "FILE", "write a profile, for the --device of other commands", 'o'},
    {"gpu", "N", "whose profile (default: the first with a micromap extension, else 0)", 0},
    {0}};

const dp_command dp_device_command = {
    .name = "device",
    .synopsis = "[-o PROFILE.json]",
    .summary = "list the GPUs and their micromap limits",
    .description = "Lists this machine's Vulkan devices, with the rays that they can trace, the micromap "
                   "extension that Dapple would use and its limits.",
    .options = options,
#if DP_HAVE_VULKAN
    .run = run,
#else
    .needs = "Vulkan",
#endif
};
