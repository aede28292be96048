#include "vulkan/builder/state.h"

#include "base/memory.h"

#define DEFAULT_SCRATCH_LIMIT (64ull << 20) /* as dapple/vulkan.h states */

static dapple_vk_opt_in choose_opt_in(const dapple_vk_support *support, const dapple_vk_options *options) {
    if (support->path < DAPPLE_VK_EXT)
        return (dapple_vk_opt_in){
            .path = options->shader_lookup && support->device_addresses ? DAPPLE_VK_SHADER : DAPPLE_VK_NONE};
    /* The two extensions give these flags the same values. */
    dapple_vk_opt_in opt_in = {.path = support->path,
                               .pipeline_flags = VK_PIPELINE_CREATE_RAY_TRACING_OPACITY_MICROMAP_BIT_KHR,
                               .ray_query_mode = support->path == DAPPLE_VK_KHR,
                               .force_2_state = true,
                               .pipeline_flags_2 = VK_PIPELINE_CREATE_RAY_TRACING_OPACITY_MICROMAP_BIT_KHR,
                               .forbidden_pipeline_flags_2 = DP_VK_PIPELINE_DISALLOW_MIXED_SPECIAL_INDEX |
                                                             DP_VK_PIPELINE_DISALLOW_MICROMAP_ARM,
                               .forbidden_shader_flags = DP_VK_SHADER_DISALLOW_MIXED_SPECIAL_INDEX};
    if (options->updatable)
        opt_in.blas_flags |= VK_BUILD_ACCELERATION_STRUCTURE_ALLOW_UPDATE_BIT_KHR |
                             VK_BUILD_ACCELERATION_STRUCTURE_ALLOW_OPACITY_MICROMAP_UPDATE_BIT_KHR;
    if (options->allow_disable)
        opt_in.blas_flags |= VK_BUILD_ACCELERATION_STRUCTURE_ALLOW_DISABLE_OPACITY_MICROMAPS_BIT_KHR;
    return opt_in;
}

static void describe_heaps(dapple_vk_builder *builder) {
    const dp_vk_extension *extension = builder->extension;
    const VkBufferUsageFlags on_device =
        VK_BUFFER_USAGE_TRANSFER_DST_BIT | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT;
    builder->staging = (dp_vk_heap){&builder->device, VK_BUFFER_USAGE_TRANSFER_SRC_BIT, .host_visible = true,
                                    .align_offsets = true};
    builder->storage = builder->temporary =
        (dp_vk_heap){&builder->device, .usage = on_device | VK_BUFFER_USAGE_STORAGE_BUFFER_BIT};
    if (!extension)
        return;
    builder->temporary.usage |= extension->input_usage;
    /* BLAS builds read the indices that lie beside the micromaps, and a compaction copies them. */
    builder->storage.usage = on_device | extension->storage_usage | VK_BUFFER_USAGE_TRANSFER_SRC_BIT |
                             VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_BUILD_INPUT_READ_ONLY_BIT_KHR;
    builder->storage.align_offsets = extension->aligns_offsets;
}

dapple_status dapple_vk_create(const dapple_vk_support *support, VkDevice device,
                               const dapple_vk_options *options, const dapple_host *host,
                               dapple_vk_builder **builder, dapple_error *error) {
    if (!builder)
        return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT, "builder is NULL");
    *builder = NULL;
    if (!support || !support->gpu.get_instance_proc_addr || !device)
        return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT,
                       "the builder needs a device, and `support` from dapple_vk_query");
    const dapple_vk_options chosen = options ? *options : (dapple_vk_options){0};
    const dapple_vk_opt_in opt_in = choose_opt_in(support, &chosen);
    dp_vk_device loaded;
    DP_TRY(dp_vk_device_init(&loaded, &support->gpu, device, opt_in.path, &chosen, host, error));
    dapple_vk_builder *made = dp_alloc(host, 1, sizeof *made);
    if (!made)
        return DP_OUT_OF_MEMORY(error);
    *made = (dapple_vk_builder){.device = loaded,
                                .support = *support,
                                .opt_in = opt_in,
                                .extension = opt_in.path == DAPPLE_VK_KHR   ? &dp_vk_khr
                                             : opt_in.path == DAPPLE_VK_EXT ? &dp_vk_ext
                                                                            : NULL,
                                .budget = chosen.budget ? chosen.budget : DAPPLE_NO_BUDGET,
                                .scratch_limit =
                                    (chosen.scratch_limit ? chosen.scratch_limit : DEFAULT_SCRATCH_LIMIT) &
                                    ~(DP_VK_ALIGNMENT - 1ull),
                                .log = chosen.log};
    made->support.scratch_alignment = DP_MAX(support->scratch_alignment, 1);
    describe_heaps(made);
    dp_link *const lists[] = {&made->sets, &made->staged, &made->compactable, &made->retiring,
                              &made->recordings};
    for (size_t i = 0; i < DP_COUNT(lists); i++)
        dp_link_init(lists[i]);
    dp_vk_log(made, "path %s", dapple_vk_path_name(opt_in.path));
    *builder = made;
    return DAPPLE_OK;
}

void dapple_vk_destroy(dapple_vk_builder *builder) {
    if (!builder)
        return;
    dp_vk_untrack_all(builder);
    dapple_vk_release_all(builder, NULL);
    dapple_vk_idle(builder);
    const dapple_host host = builder->device.host;
    dp_free(&host, builder);
}

dapple_vk_opt_in dapple_vk_get_opt_in(const dapple_vk_builder *builder) {
    return builder ? builder->opt_in : (dapple_vk_opt_in){.path = DAPPLE_VK_NONE};
}
