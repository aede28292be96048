#include <dapple/layout.h>

#include "base/align.h"
#include "base/error.h"
#include "base/memory.h"
#include "base/mesh_arrays.h"

#include <inttypes.h>

/* Alignments of device addresses, from each API's specification. DXR asks for only 4 and 128, but
 * vkd3d-proton hands its addresses to Vulkan unchanged. */
static const struct api_rules {
    const char *name;
    uint32_t records_alignment, states_alignment;
    bool needs_array; /* even if all indices are special */
} apis[] = {[DAPPLE_API_VULKAN_KHR] = {"vulkan-khr", 128, 128, false},
            [DAPPLE_API_VULKAN_EXT] = {"vulkan-ext", 256, 256, false},
            [DAPPLE_API_DXR] = {"dxr", 256, 256, true},
            [DAPPLE_API_OPTIX] = {"optix", 8, 128, true},
            [DAPPLE_API_SHADER] = {"shader", 8, 8, false}};

/* The arrays of a set with no records, for an API that needs some. */
static const dapple_set placeholder = {.states = (const uint8_t[]){DAPPLE_UNKNOWN_OPAQUE},
                                       .state_bytes = 1,
                                       .records = &(const dapple_record){0, 0, DAPPLE_FORMAT_4_STATE},
                                       .record_count = 1,
                                       .usage_count = 1,
                                       .usage = &(const dapple_usage){1, 0, DAPPLE_FORMAT_4_STATE}};

/* The histograms follow the meshes, in the same allocation. */
typedef struct owned_layout {
    dapple_layout view; /* first, so that the public pointer leads back here */
    const dapple_set *set;
    const dapple_set *arrays; /* for records and states: `set`, or the placeholder */
    dapple_host host;
    dapple_layout_mesh meshes[];
} owned_layout;

const char *dapple_api_name(dapple_api api) {
    return (unsigned)api < DP_COUNT(apis) ? apis[api].name : NULL;
}

/* The mesh's own width, unless the API lacks it or an index would reach its sign bit. */
static uint32_t choose_index_size(const dapple_set *set, const dapple_mesh_map *mesh, uint32_t base,
                                  bool byte_indices) {
    const uint32_t narrowest = DP_MAX(mesh->index_size, byte_indices ? 1 : 2);
    if (mesh->usage_count == 0 || dp_index_size(set->record_count - base, byte_indices) <= narrowest)
        return narrowest;
    if (!mesh->indices) /* a set of counts alone, whose arrays are on a device */
        return narrowest;
    int64_t highest = base;
    for (uint32_t t = 0; t < mesh->triangle_count; t++) {
        const int64_t record = dapple_triangle_record(mesh, t);
        highest = DP_MAX(highest, record);
    }
    const uint32_t needed = dp_index_size((uint64_t)highest - base + 1, byte_indices);
    return DP_MAX(narrowest, needed);
}

static const dapple_usage *copy_usage(dapple_usage **next, const dapple_usage *usage, uint32_t count) {
    dapple_usage *copy = *next;
    *next += count;
    return count ? memcpy(copy, usage, count * sizeof *usage) : NULL;
}

static void lay_out(owned_layout *layout, const dapple_layout_options *options) {
    const dapple_set *set = layout->set, *arrays = layout->arrays;
    const struct api_rules *rules = &apis[options->api];
    const bool shader = options->api == DAPPLE_API_SHADER;
    const bool byte_indices =
        options->api == DAPPLE_API_DXR || (options->api == DAPPLE_API_VULKAN_KHR && options->byte_indices);
    dapple_layout *view = &layout->view;
    dapple_usage *usage = (void *)(layout->meshes + set->mesh_count);
    *view = (dapple_layout){.api = options->api,
                            .alignment = rules->states_alignment,
                            .state_bytes = arrays->state_bytes,
                            .meshes = layout->meshes,
                            .mesh_count = set->mesh_count};
    for (uint32_t m = 0; m < set->mesh_count; m++) {
        const dapple_mesh_map *from = &set->meshes[m];
        dapple_layout_mesh *mesh = &layout->meshes[m];
        *mesh =
            (dapple_layout_mesh){.index_offset = view->index_bytes, .triangle_count = from->triangle_count};
        if (!from->index_size || !from->triangle_count)
            continue;
        mesh->base_record = options->zero_base || shader || !from->usage_count ? 0 : from->base_record;
        mesh->index_size =
            shader ? sizeof(dapple_record) : choose_index_size(set, from, mesh->base_record, byte_indices);
        mesh->usage_count = from->usage_count;
        mesh->usage = copy_usage(&usage, from->usage, from->usage_count);
        view->index_bytes += dp_align((uint64_t)mesh->triangle_count * mesh->index_size, 4);
    }
    view->record_count = shader ? 0 : arrays->record_count;
    view->usage_count = shader ? 0 : arrays->usage_count;
    view->usage = copy_usage(&usage, arrays->usage, view->usage_count);
    view->records_offset = dp_align(view->index_bytes, rules->records_alignment);
    view->states_offset = dp_align(
        view->records_offset + (uint64_t)view->record_count * sizeof(dapple_record), view->alignment);
    view->bytes = dp_align(view->states_offset + view->state_bytes, 4);
}

static bool has_histogram(const dapple_set *set) {
    uint64_t counted = 0;
    for (uint32_t i = 0; i < set->usage_count; i++)
        counted += set->usage[i].count;
    return counted == set->record_count;
}

dapple_status dapple_layout_create(const dapple_set *set, const dapple_layout_options *options,
                                   const dapple_host *host, dapple_layout **layout, dapple_error *error) {
    if (!set || !options || !layout)
        return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT,
                       "dapple_layout_create needs `set`, `options` and `layout`");
    *layout = NULL;
    if (!dapple_api_name(options->api))
        return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT, "options->api is no dapple_api");
    if (!has_histogram(set))
        return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT,
                       "the set's histogram does not count its records; pass arrays of your own through "
                       "dapple_set_create()");
    const dapple_set *arrays = !set->record_count && apis[options->api].needs_array ? &placeholder : set;
    size_t size = sizeof(owned_layout) + arrays->usage_count * sizeof(dapple_usage);
    for (uint32_t m = 0; m < set->mesh_count; m++)
        size += sizeof(dapple_layout_mesh) + set->meshes[m].usage_count * sizeof(dapple_usage);
    owned_layout *made = dp_alloc(host, size, 1);
    if (!made)
        return DP_OUT_OF_MEMORY(error);
    made->set = set;
    made->arrays = arrays;
    made->host = dp_memory_host(host);
    lay_out(made, options);
    *layout = &made->view;
    return DAPPLE_OK;
}

void dapple_layout_destroy(dapple_layout *layout) {
    if (!layout)
        return;
    const dapple_host host = ((owned_layout *)layout)->host;
    dp_free(&host, layout);
}

/* Writes bytes `at` to `end` of the upload, in order. Each piece adds the part of it that lies in there. */
typedef struct upload_writer {
    uint8_t *to;
    uint64_t at, end;
} upload_writer;

/* Returns where the bytes up to `end` go, which are `*size` many, and moves past them. */
static uint8_t *advance(upload_writer *writer, uint64_t end, size_t *size) {
    end = DP_MIN(end, writer->end);
    *size = end > writer->at ? (size_t)(end - writer->at) : 0;
    writer->at += *size;
    writer->to += *size;
    return writer->to - *size;
}

static void pad_to(upload_writer *writer, uint64_t offset) {
    size_t size;
    uint8_t *to = advance(writer, offset, &size);
    memset(to, 0, size);
}

static void write_bytes(upload_writer *writer, uint64_t offset, const void *bytes, uint64_t count) {
    pad_to(writer, offset);
    size_t size;
    uint8_t *to = advance(writer, offset + count, &size);
    if (size)
        memcpy(to, (const uint8_t *)bytes + (writer->at - size - offset), size);
}

static inline uint64_t shader_entry(const dapple_record *records, const dapple_mesh_map *mesh,
                                    uint32_t triangle) {
    const int64_t number = dapple_triangle_record(mesh, triangle);
    uint64_t entry = (uint64_t)~number;
    if (number >= 0)
        memcpy(&entry, &records[number], sizeof entry);
    return entry;
}

static void write_mesh(upload_writer *writer, const dapple_set *set, const dapple_mesh_map from,
                       const dapple_layout_mesh mesh) {
    const uint64_t bytes = (uint64_t)mesh.triangle_count * mesh.index_size;
    if (mesh.index_size == from.index_size && mesh.base_record == from.base_record) {
        write_bytes(writer, mesh.index_offset, from.indices, bytes);
        return;
    }
    pad_to(writer, mesh.index_offset);
    size_t size;
    void *to = advance(writer, mesh.index_offset + bytes, &size);
    const uint64_t skipped = writer->at - size - mesh.index_offset;
    if (mesh.index_size == sizeof(dapple_record)) {
        /* The bytes may begin or end in the middle of a triangle's entry. */
        uint32_t *word = to, *end = word + size / 4, triangle = (uint32_t)(skipped / 8);
        if (skipped % 8 && word < end)
            *word++ = (uint32_t)(shader_entry(set->records, &from, triangle++) >> 32);
        for (const dapple_record *records = set->records; end - word >= 2; word += 2) {
            const uint64_t entry = shader_entry(records, &from, triangle++);
            memcpy(word, &entry, sizeof entry);
        }
        if (word < end)
            *word = (uint32_t)shader_entry(set->records, &from, triangle);
    } else if (size) {
        const uint32_t first = (uint32_t)(skipped / mesh.index_size),
                       count = (uint32_t)(size / mesh.index_size);
        for (uint32_t i = 0; i < count; i++) {
            const int64_t number = dapple_triangle_record(&from, first + i);
            dp_store_index(to, mesh.index_size, i, number < 0 ? number : number - mesh.base_record);
        }
    }
}

dapple_status dapple_layout_write(const dapple_layout *layout, uint64_t first, uint64_t size, void *memory,
                                  dapple_error *error) {
    if (!layout || (size && !memory))
        return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT, "dapple_layout_write needs `layout` and `memory`");
    if (first > layout->bytes || size > layout->bytes - first || (first | size | (uintptr_t)memory) % 4)
        return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT,
                       "`first`, `size` and `memory` must be multiples of 4, and the range within the "
                       "upload's %" PRIu64 " bytes",
                       layout->bytes);
    if (!size)
        return DAPPLE_OK;
    const owned_layout *owner = (const owned_layout *)layout;
    const dapple_set *arrays = owner->arrays;
    upload_writer writer = {memory, first, first + size};
    for (uint32_t m = 0; m < layout->mesh_count && writer.at < DP_MIN(writer.end, layout->index_bytes); m++)
        write_mesh(&writer, owner->set, owner->set->meshes[m], layout->meshes[m]);
    write_bytes(&writer, layout->records_offset, arrays->records,
                (uint64_t)layout->record_count * sizeof(dapple_record));
    write_bytes(&writer, layout->states_offset, arrays->states, layout->state_bytes);
    pad_to(&writer, layout->bytes);
    return DAPPLE_OK;
}
