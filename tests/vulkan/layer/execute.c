/* What a driver does when the commands run. A micromap really lives in its buffer and a build really
 * spoils its scratch memory, so that memory used twice shows as wrong states. */
#include "state.h"

#include <stdlib.h>
#include <string.h>

static scope micromap_access(bool reads, bool writes) {
    const VkAccessFlags2 read =
        layer.khr ? VK_ACCESS_2_ACCELERATION_STRUCTURE_READ_BIT_KHR : VK_ACCESS_2_MICROMAP_READ_BIT_EXT;
    const VkAccessFlags2 write =
        layer.khr ? VK_ACCESS_2_ACCELERATION_STRUCTURE_WRITE_BIT_KHR : VK_ACCESS_2_MICROMAP_WRITE_BIT_EXT;
    return (scope){layer.khr ? VK_PIPELINE_STAGE_2_ACCELERATION_STRUCTURE_BUILD_BIT_KHR
                             : VK_PIPELINE_STAGE_2_MICROMAP_BUILD_BIT_EXT,
                   (reads ? read : 0) | (writes ? write : 0)};
}

static bool use(object *used) {
    if (!used)
        return true;
    used->last_submission = layer_control.submissions;
    if (used->storage)
        used->storage->last_submission = layer_control.submissions;
    return require(used->alive && (!used->storage || used->storage->alive),
                   "what a command uses is alive when it runs");
}

static bool use_range(VkDeviceAddress address, uint64_t size, VkBufferUsageFlags usage, const char *rule) {
    object *buffer = require_buffer(address, size, usage | VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT, rule);
    return buffer && use(buffer);
}

/* The rules on overlap (11649 to 11651) cover only the bytes that a command accesses. The object may be far
 * larger, as vkd3d-proton's are. */
static uint64_t accessed_bytes(const object *micromap) {
    const uint64_t built = sizes_of(&micromap->recorded_usage).built;
    return built < micromap->size ? built : micromap->size;
}

static bool read_micromap(object *micromap, VkPipelineStageFlags2 stage) {
    if (!use(micromap) || !require(micromap->built, "11701: a micromap is built before it is used"))
        return false;
    note_access(micromap->address, accessed_bytes(micromap),
                (scope){stage, micromap_access(true, false).access}, false,
                "a barrier comes between writing a micromap and reading it");
    return true;
}

static void write_micromap(const object *micromap) {
    note_access(micromap->address, accessed_bytes(micromap), micromap_access(false, true), true,
                "11649: nothing else uses the memory of a micromap that is being written");
}

static VkMicromapTriangleEXT record_at(VkDeviceAddress address) {
    VkMicromapTriangleEXT record;
    memcpy(&record, memory_at(address), sizeof record);
    return record;
}

/* Checks the records against the histogram, and their states against their buffer. */
static bool read_inputs(const command *build, uint64_t count) {
    const VkBufferUsageFlags usage =
        layer.khr ? VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_BUILD_INPUT_READ_ONLY_BIT_KHR
                  : VK_BUFFER_USAGE_MICROMAP_BUILD_INPUT_READ_ONLY_BIT_EXT;
    const scope input = {micromap_access(false, false).stages, VK_ACCESS_2_SHADER_READ_BIT};
    if (!use_range(build->micromap.records, count * build->micromap.stride, usage,
                   "11554: records lie in an input buffer"))
        return false;
    note_access(build->micromap.records, count * build->micromap.stride, input, false,
                "a barrier comes between uploading records and building");
    histogram found = {0};
    uint64_t end = 0;
    for (uint64_t i = 0; i < count; i++) {
        const VkMicromapTriangleEXT record = record_at(build->micromap.records + i * build->micromap.stride);
        if (!require(record.subdivisionLevel < LEVELS && record.format - 1u < 2,
                     "11555: a record has a valid level and format"))
            return false;
        found.counts[record.subdivisionLevel][record.format - 1]++;
        const uint64_t its_end = record.dataOffset + record_bytes(record.subdivisionLevel, record.format);
        end = its_end > end ? its_end : end;
    }
    note_access(build->micromap.states, end, input, false,
                "a barrier comes between uploading states and building");
    return require(!memcmp(&found, &build->micromap.usage, sizeof found),
                   "a build's usage counts its records") &&
           use_range(build->micromap.states, end, usage, "11553: states lie in an input buffer");
}

static void build_micromap(const command *build) {
    object *micromap = build->target;
    const sizes size = sizes_of(&build->micromap.usage);
    if (micromap->size < size.built || !read_inputs(build, size.records) ||
        !use_range(build->micromap.scratch, size.scratch, VK_BUFFER_USAGE_STORAGE_BUFFER_BIT,
                   "07511: scratch memory lies in a storage buffer"))
        return;
    note_access(build->micromap.scratch, size.scratch, micromap_access(true, true), true,
                "11651: a barrier comes between two uses of scratch memory");
    write_micromap(micromap);
    memset(memory_at(build->micromap.scratch), 0xa5, size.scratch);
    uint8_t *stored = memset(memory_at(micromap->address), 0x5a, size.built);
    uint64_t offset = 8 * size.records;
    for (uint64_t i = 0; i < size.records; i++) {
        VkMicromapTriangleEXT record = record_at(build->micromap.records + i * build->micromap.stride);
        const uint64_t bytes = record_bytes(record.subdivisionLevel, record.format);
        memcpy(stored + offset, memory_at(build->micromap.states + record.dataOffset), bytes);
        record.dataOffset = (uint32_t)offset;
        memcpy(stored + 8 * i, &record, 8);
        offset += bytes;
    }
    micromap->built = true;
    micromap->record_count = (uint32_t)size.records;
    micromap->packed_size = size.packed;
    micromap->lossy = build->micromap.lossy;
    micromap->compactable = build->micromap.compactable;
    micromap->fast_build = build->micromap.fast_build;
}

static void copy_micromap(const command *copy) {
    object *to = copy->target, *from = copy->source;
    if (!read_micromap(from, micromap_access(false, false).stages) ||
        !require(!copy->compact || from->compactable, "03411: a compaction's source allows it") ||
        !require(to->size >= (copy->compact ? from->packed_size : from->size), "a copy has room"))
        return;
    write_micromap(to);
    memmove(memory_at(to->address), memory_at(from->address), from->packed_size);
    to->built = true;
    to->record_count = from->record_count;
    to->packed_size = from->packed_size;
    to->lossy = from->lossy;
    to->fast_build = from->fast_build;
    to->compacted = copy->compact;
}

static void query_size(const command *query) {
    uint64_t *result = &query->target->results[query->queries.first];
    require(*result == QUERY_RESET, "12417: a query is reset before it is written");
    require(query->source->compactable, "03431: a compacted size is asked of what allows compaction");
    if (read_micromap(query->source, micromap_access(false, false).stages))
        *result = query->source->packed_size;
}

/* Signed, as the strictest reading of the specification has them. */
static int32_t index_at(const geometry *read, uint32_t triangle) {
    int32_t index = (int32_t)triangle;
    if (read->index_size) {
        const int64_t sign = (int64_t)1 << (8 * read->index_size - 1);
        uint32_t bits = 0;
        memcpy(&bits, memory_at(read->index_address + triangle * read->index_stride), read->index_size);
        index = (int32_t)((bits ^ sign) - sign);
    }
    return index;
}

static void read_indices(geometry *read) {
    const VkPipelineStageFlags2 stage = VK_PIPELINE_STAGE_2_ACCELERATION_STRUCTURE_BUILD_BIT_KHR;
    const uint64_t size = read->triangle_count * read->index_stride;
    if ((read->micromap && !read_micromap(read->micromap, stage)) ||
        (read->index_size && !use_range(read->index_address, size,
                                        VK_BUFFER_USAGE_ACCELERATION_STRUCTURE_BUILD_INPUT_READ_ONLY_BIT_KHR,
                                        "11577: indices lie in an input buffer")))
        return;
    note_access(read->index_address, size,
                (scope){stage, VK_ACCESS_2_SHADER_READ_BIT | VK_ACCESS_2_TRANSFER_READ_BIT}, false,
                "a barrier comes between uploading indices and building a BLAS");
    read->indices = must_allocate(read->triangle_count, sizeof *read->indices);
    histogram found = {0};
    for (uint32_t t = 0; t < read->triangle_count; t++) {
        const int32_t index = index_at(read, t);
        const bool special = index < 0 && index >= -4;
        const bool real =
            index >= 0 && read->micromap && (uint64_t)index + read->base < read->micromap->record_count;
        read->indices[t] =
            require(special || real, "11575: an index is special or names a record") ? index : -4;
        if (!real)
            continue;
        const VkMicromapTriangleEXT record =
            record_at(read->micromap->address + 8 * ((uint64_t)index + read->base));
        found.counts[record.subdivisionLevel % LEVELS][(record.format - 1) & 1]++;
    }
    require(!read->has_histogram || !memcmp(&found, &read->usage, sizeof found),
            "an EXT attachment's usage counts its triangles");
}

static void check_update(const command *update) {
    const object *old = update->source;
    if (!require(old->geometry_count == update->blas.geometry_count,
                 "03758: an update keeps the geometry count"))
        return;
    for (uint32_t i = 0; i < old->geometry_count; i++) {
        const geometry *was = &old->geometries[i], *is = &update->blas.geometries[i];
        require(was->triangle_count == is->triangle_count, "03769: an update keeps the triangle counts");
        require(was->attached == is->attached && !was->micromap == !is->micromap,
                "11625: an update neither adds nor removes a micromap");
        require(was->micromap == is->micromap ||
                    old->flags & VK_BUILD_ACCELERATION_STRUCTURE_ALLOW_OPACITY_MICROMAP_UPDATE_BIT_KHR,
                "11629: an update swaps micromaps only where the build allowed it");
        require(
            !was->micromap || !is->micromap ||
                (!memcmp(&was->micromap->recorded_usage, &is->micromap->recorded_usage, sizeof(histogram)) &&
                 !memcmp(&was->usage, &is->usage, sizeof(histogram))),
            "10126: an update's micromap is equivalent to the build's");
        use(was->micromap);
    }
}

/* Takes `count` geometries, with a copy of any indices that they have read. */
static void set_geometries(object *blas, const geometry *from, uint32_t count, VkFlags flags) {
    geometry *kept = must_allocate(count, sizeof *kept);
    for (uint32_t i = 0; i < count; i++) {
        kept[i] = from[i];
        if (from[i].indices)
            kept[i].indices = memcpy(must_allocate(from[i].triangle_count, 4), from[i].indices,
                                     4ull * from[i].triangle_count);
        else if (from[i].attached)
            read_indices(&kept[i]);
    }
    free_geometries(blas->geometries, blas->geometry_count);
    blas->geometries = kept;
    blas->geometry_count = count;
    blas->flags = flags;
}

static void run(const command *next) {
    switch (next->kind) {
    case BARRIER:
        note_barrier(next->barrier.before, next->barrier.after, next->barrier.start, next->barrier.end);
        break;
    case TRANSFER:
        note_access(next->source->address + next->region.srcOffset, next->region.size,
                    (scope){VK_PIPELINE_STAGE_2_TRANSFER_BIT, VK_ACCESS_2_TRANSFER_READ_BIT}, false,
                    "a barrier comes between a write and a copy from it");
        note_access(next->target->address + next->region.dstOffset, next->region.size,
                    (scope){VK_PIPELINE_STAGE_2_TRANSFER_BIT, VK_ACCESS_2_TRANSFER_WRITE_BIT}, true,
                    "a barrier comes between a use of memory and a copy over it");
        break;
    case BUILD_MICROMAP:
        build_micromap(next);
        break;
    case BUILD_BLAS:
        if (next->source)
            check_update(next);
        set_geometries(next->target, next->blas.geometries, next->blas.geometry_count, next->blas.flags);
        break;
    case COPY:
        if (next->source->kind == BLAS)
            set_geometries(next->target, next->source->geometries, next->source->geometry_count,
                           next->source->flags);
        else
            copy_micromap(next);
        break;
    case RESET_QUERIES:
        for (uint32_t i = 0; i < next->queries.count; i++)
            next->target->results[next->queries.first + i] = QUERY_RESET;
        break;
    case QUERY_SIZE:
        query_size(next);
        break;
    }
}

void execute(const object *commands) {
    VkDeviceAddress lowest = UINT64_MAX, highest = 0;
    for (size_t i = 0; i < commands->command_count; i++) {
        const command *next = &commands->commands[i];
        if (use(next->target) && use(next->source))
            run(next);
        if (next->kind != BUILD_MICROMAP)
            continue;
        const VkDeviceAddress end = next->micromap.scratch + sizes_of(&next->micromap.usage).scratch;
        lowest = next->micromap.scratch < lowest ? next->micromap.scratch : lowest;
        highest = end > highest ? end : highest;
        if (highest - lowest > layer_control.scratch_extent)
            layer_control.scratch_extent = highest - lowest;
    }
}

/* The curve, by halving the triangle level by level. (a, b, c) weigh its corners. */
static uint32_t place_on_curve(double a, double b, double c, uint32_t level) {
    if (level == 0)
        return 0;
    const uint32_t quarter = 1u << 2 * (level - 1);
    if (a > 0.5)
        return place_on_curve(2 * a - 1, 2 * b, 2 * c, level - 1);
    if (b > 0.5)
        return 2 * quarter + place_on_curve(2 * a, 2 * b - 1, 2 * c, level - 1);
    if (c > 0.5)
        return 3 * quarter + place_on_curve(2 * b, 2 * a, 2 * c - 1, level - 1);
    return quarter + place_on_curve(1 - 2 * b, 1 - 2 * a, 1 - 2 * c, level - 1);
}

layer_hit find_hit(VkAccelerationStructureKHR blas, uint32_t number, uint32_t triangle, double u, double v) {
    const object *found = find_object(BLAS, (uint64_t)blas);
    layer_hit hit = {.state = LAYER_NO_MICROMAP};
    if (!require(found && number < found->geometry_count &&
                     triangle < found->geometries[number].triangle_count,
                 "a hit is on a triangle of a built BLAS"))
        return hit;
    const geometry *within = &found->geometries[number];
    const object *micromap = within->micromap;
    if (!within->indices || !require(!micromap || (micromap->alive && micromap->storage->alive),
                                     "a micromap lives while its BLAS is traced"))
        return hit;
    const int32_t index = within->indices[triangle];
    hit = (layer_hit){.state = -1 - index, .index_size = within->index_size, .null_micromap = !micromap};
    if (!micromap)
        return hit;
    hit.lossy = micromap->lossy;
    hit.compacted = micromap->compacted;
    hit.fast_build = micromap->fast_build;
    if (index < 0)
        return hit;
    const VkMicromapTriangleEXT record = record_at(micromap->address + 8 * ((uint64_t)index + within->base));
    if (!require(record.subdivisionLevel < LEVELS && record.format - 1u < 2 &&
                     record.dataOffset < micromap->size,
                 "nothing overwrites a micromap"))
        return hit;
    const uint32_t bit = place_on_curve(1 - u - v, u, v, record.subdivisionLevel) * record.format;
    hit.state =
        memory_at(micromap->address + record.dataOffset)[bit / 8] >> bit % 8 & (record.format == 1 ? 1 : 3);
    return hit;
}
