/* One recording's commands: all uploads, all builds in batches that share the scratch span, the queries of
 * compacted sizes, earlier builds' compactions, and one barrier for whatever follows. */
#include "vulkan/builder/commands.h"

#include "base/align.h"
#include "base/memory.h"

static const dp_vk_scope uploads = {VK_PIPELINE_STAGE_TRANSFER_BIT, VK_ACCESS_TRANSFER_WRITE_BIT};

/* Gathers the copies between a pair of buffers into one command. */
typedef struct copier {
    const dp_vk_device *device;
    VkCommandBuffer commands;
    VkBuffer from, to;
    uint32_t count;
    VkBufferCopy regions[128];
} copier;

static void flush(copier *copies) {
    if (copies->count)
        copies->device->vkCmdCopyBuffer(copies->commands, copies->from, copies->to, copies->count,
                                        copies->regions);
    copies->count = 0;
}

static void copy(copier *copies, VkBuffer from, const dp_vk_span *to, VkBufferCopy region) {
    if (region.size == 0)
        return;
    if (copies->from != from || copies->to != to->buffer || copies->count == DP_COUNT(copies->regions))
        flush(copies);
    copies->from = from;
    copies->to = to->buffer;
    region.dstOffset += to->offset;
    copies->regions[copies->count++] = region;
}

static uint64_t input_offset(const dp_vk_version *version, uint32_t micromap) {
    return micromap < version->micromap_count ? version->micromaps[micromap].records_offset
                                              : version->input_bytes;
}

/* The part of a copy whose destination lies from `start` up to `end`. */
static VkBufferCopy clip(VkBufferCopy region, uint64_t start, uint64_t end) {
    start = DP_MAX(start, region.dstOffset);
    end = DP_MIN(end, region.dstOffset + region.size);
    return (VkBufferCopy){region.srcOffset + start - region.dstOffset, start, end > start ? end - start : 0};
}

static void write_copies(const dapple_vk_builder *builder, const dp_link *versions,
                         VkCommandBuffer commands) {
    copier tables = {.device = &builder->device, .commands = commands}, inputs = tables;
    DP_EACH (at, versions) {
        const dp_vk_version *version = DP_ITEM(at, dp_vk_version, in_work);
        const dp_vk_upload *upload = &version->upload;
        const uint64_t start = input_offset(version, version->built_count),
                       end = input_offset(version, version->build_end);
        for (size_t i = 0; i < DP_COUNT(upload->to_storage); i++) {
            if (version->built_count == 0)
                copy(&tables, upload->buffer, &version->storage, upload->to_storage[i]);
            copy(&inputs, upload->buffer, &version->inputs, clip(upload->to_inputs[i], start, end));
        }
    }
    flush(&tables);
    flush(&inputs);
}

static void write_builds(const dapple_vk_builder *builder, const dp_vk_work *work, VkCommandBuffer commands) {
    const dp_vk_device *device = &builder->device;
    const dp_vk_extension *extension = builder->extension;
    const dp_vk_span *scratch = &work->recording->scratch;
    dp_vk_barrier(device, commands, uploads, (dp_vk_scope){extension->stage, VK_ACCESS_SHADER_READ_BIT});
    uint32_t count = 0;
    uint64_t used = 0;
    DP_EACH (at, &work->staged) {
        const dp_vk_version *version = DP_ITEM(at, dp_vk_version, in_work);
        for (uint32_t i = version->built_count; i < version->build_end; i++) {
            const dp_vk_micromap *micromap = &version->micromaps[i];
            if (used + micromap->scratch_size > scratch->size) {
                extension->build(device, commands, work->builds, count, work->build_storage);
                dp_vk_barrier(device, commands, (dp_vk_scope){extension->stage, extension->write},
                              (dp_vk_scope){extension->stage, extension->read | extension->write});
                used = count = 0;
            }
            work->builds[count++] = (dp_vk_build){micromap, version->inputs.address,
                                                  micromap->scratch_size ? scratch->address + used : 0};
            used += dp_align(micromap->scratch_size, builder->support.scratch_alignment);
        }
    }
    extension->build(device, commands, work->builds, count, work->build_storage);
}

static void write_queries(const dapple_vk_builder *builder, const dp_vk_work *work,
                          VkCommandBuffer commands) {
    const dp_vk_device *device = &builder->device;
    const dp_vk_extension *extension = builder->extension;
    device->vkCmdResetQueryPool(commands, work->recording->sizes, 0, work->query_count);
    dp_vk_barrier(device, commands, (dp_vk_scope){extension->stage, extension->write},
                  (dp_vk_scope){extension->stage, extension->read});
    uint32_t query = 0;
    DP_EACH (at, &work->staged) {
        const dp_vk_version *version = DP_ITEM(at, dp_vk_version, in_work);
        for (uint32_t i = 0; i < dp_vk_query_count(version); i++)
            extension->query_compacted_size(device, commands, &version->micromaps[i], work->recording->sizes,
                                            query++);
    }
}

void dp_vk_write_commands(const dapple_vk_builder *builder, const dp_vk_work *work,
                          VkCommandBuffer commands) {
    const dp_vk_extension *extension = builder->extension;
    write_copies(builder, &work->staged, commands);
    write_copies(builder, &work->compactions, commands);
    dp_vk_scope written = uploads;
    if (extension) {
        if (work->build_count)
            write_builds(builder, work, commands);
        if (work->query_count)
            write_queries(builder, work, commands);
        DP_EACH (at, &work->compactions) {
            const dp_vk_version *version = DP_ITEM(at, dp_vk_version, in_work);
            for (uint32_t i = 0; i < version->micromap_count; i++)
                extension->compact(&builder->device, commands, &version->original->micromaps[i],
                                   &version->micromaps[i]);
        }
        written = (dp_vk_scope){written.stages | extension->stage, written.access | extension->write};
    }
    /* BLAS builds and rays read next, and the builder cannot know in which stages rays are traced. */
    dp_vk_barrier(&builder->device, commands, written,
                  (dp_vk_scope){VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, VK_ACCESS_MEMORY_READ_BIT});
}
