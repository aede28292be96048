#include "scene/gltf/accessors.h"

#include "base/memory.h"
#include "base/mesh_arrays.h"
#include "scene/gltf/buffers.h"
#include "scene/gltf/json.h"

#include <inttypes.h>

static const char *const type_names[] = {"SCALAR", "VEC2", "VEC3", "VEC4", "MAT2", "MAT3", "MAT4", NULL};
static const uint32_t type_widths[] = {1, 2, 3, 4, 4, 9, 16};

static size_t element_size(const dp_accessor *accessor) {
    return (size_t)accessor->width * dp_component_size(accessor->component);
}

static dp_component read_component(dp_gltf *gltf, const json_t *json) {
    const uint32_t component = dp_json_count(gltf, json, "componentType", 0);
    if (component >= DP_INT8 && component <= DP_FLOAT)
        return (dp_component)component;
    dp_damaged(gltf, json, "componentType", "must be one of glTF's, 5120 to 5126");
    return DP_FLOAT;
}

/* Checks that the bufferView of `json` holds `count` elements from its byteOffset on, and returns it. */
static uint32_t check_extent(dp_gltf *gltf, const json_t *json, uint32_t count, size_t size, bool strided) {
    const uint32_t index = dp_json_reference(gltf, json, "bufferView", "bufferViews");
    if (index == DAPPLE_NONE)
        return index;
    const dp_buffer_view *view = &gltf->views[index];
    const uint64_t stride = strided && view->stride ? view->stride : size;
    const uint64_t end = dp_json_size(gltf, json, "byteOffset") + (count ? (count - 1) * stride + size : 0);
    if (stride < size)
        dp_damaged(gltf, view->json, "byteStride", "is smaller than an accessor's elements of %zu bytes",
                   size);
    if (end > view->range.size)
        dp_damaged(gltf, json, NULL,
                   "ends at byte %" PRIu64 ", past the %" PRIu64 " of bufferViews[%" PRIu32 "]", end,
                   view->range.size, index);
    return index;
}

typedef struct sparse_values {
    const json_t *indices, *values;
    uint32_t count, index_size;
    uint32_t index_view, value_view;
} sparse_values;

/* All zero if the accessor is not sparse, or on failure. */
static sparse_values read_sparse(dp_gltf *gltf, const dp_accessor *accessor) {
    const json_t *json = dp_json_object(gltf, accessor->json, "sparse");
    if (!json || !dp_json_need(gltf, json, "indices") || !dp_json_need(gltf, json, "values"))
        return (sparse_values){0};
    sparse_values sparse = {.indices = dp_json_object(gltf, json, "indices"),
                            .values = dp_json_object(gltf, json, "values"),
                            .count = dp_json_count(gltf, json, "count", 0)};
    dp_json_need(gltf, sparse.indices, "bufferView");
    dp_json_need(gltf, sparse.values, "bufferView");
    sparse.index_size = dp_component_size(read_component(gltf, sparse.indices));
    sparse.index_view = check_extent(gltf, sparse.indices, sparse.count, sparse.index_size, false);
    sparse.value_view = check_extent(gltf, sparse.values, sparse.count, element_size(accessor), false);
    return dp_failed(gltf) ? (sparse_values){0} : sparse;
}

static dp_accessor read_accessor(dp_gltf *gltf, const json_t *json) {
    dp_json_need(gltf, json, "count");
    dp_json_need(gltf, json, "type");
    dp_accessor accessor = {.json = json, .count = dp_json_count(gltf, json, "count", 0)};
    accessor.width = type_widths[dp_json_choice(gltf, json, "type", type_names)];
    accessor.component = read_component(gltf, json);
    accessor.normalized = dp_json_flag(gltf, json, "normalized");
    accessor.view = check_extent(gltf, json, accessor.count, element_size(&accessor), true);
    read_sparse(gltf, &accessor);
    return accessor;
}

void dp_read_accessors(dp_gltf *gltf) {
    const uint32_t count = dp_list_size(gltf, "accessors");
    gltf->accessors = dp_keep(gltf, count, sizeof *gltf->accessors);
    for (; gltf->accessor_count < count && !dp_failed(gltf); gltf->accessor_count++)
        gltf->accessors[gltf->accessor_count] =
            read_accessor(gltf, dp_list_item(gltf, "accessors", gltf->accessor_count));
}

dp_accessor *dp_accessor_at(dp_gltf *gltf, const json_t *object, const char *key) {
    const uint32_t index = dp_json_reference(gltf, object, key, "accessors");
    return index == DAPPLE_NONE ? NULL : &gltf->accessors[index];
}

void dp_accessor_views(dp_gltf *gltf, const dp_accessor *accessor,
                       void (*visit)(void *context, uint32_t view), void *context) {
    const sparse_values sparse = read_sparse(gltf, accessor);
    if (accessor->view != DAPPLE_NONE)
        visit(context, accessor->view);
    if (sparse.indices) {
        visit(context, sparse.index_view);
        visit(context, sparse.value_view);
    }
}

static const uint8_t *start_in_view(dp_gltf *gltf, const json_t *json, uint32_t view) {
    const uint8_t *data = dp_view_bytes(gltf, view).data;
    return data ? data + dp_json_size(gltf, json, "byteOffset") : NULL;
}

/* A NULL `data` stands for zeros. */
static uint8_t *copy_packed(dp_gltf *gltf, const dp_accessor *accessor, const uint8_t *data) {
    const size_t size = element_size(accessor);
    uint8_t *copy = dp_keep_decoded(gltf, accessor->json, accessor->count, size);
    if (copy && !data)
        memset(copy, 0, accessor->count * size);
    for (size_t i = 0; copy && data && i < accessor->count; i++)
        memcpy(copy + i * size, data + i * accessor->stride, size);
    return copy;
}

static void apply_sparse(dp_gltf *gltf, const dp_accessor *accessor, const sparse_values *sparse,
                         uint8_t *data) {
    const size_t size = element_size(accessor);
    const dapple_mesh places = {.indices = start_in_view(gltf, sparse->indices, sparse->index_view),
                                .index_size = sparse->index_size};
    const uint8_t *values = start_in_view(gltf, sparse->values, sparse->value_view);
    for (size_t i = 0; values && i < sparse->count && !dp_failed(gltf); i++) {
        const uint32_t place = dp_read_index(&places, i);
        if (place < accessor->count)
            memcpy(data + place * size, values + i * size, size);
        else
            dp_damaged(gltf, sparse->indices, NULL, "names element %" PRIu32 ", but there are %" PRIu32,
                       place, accessor->count);
    }
}

bool dp_accessor_load(dp_gltf *gltf, dp_accessor *accessor, uint32_t least, uint32_t most) {
    if (accessor && (accessor->width < least || accessor->width > most))
        dp_damaged(gltf, accessor->json, "type", "has %" PRIu32 " numbers where %" PRIu32 " are needed",
                   accessor->width, most);
    if (!accessor || dp_failed(gltf))
        return false;
    if (accessor->data)
        return true;
    const uint8_t *data = NULL;
    if (accessor->view != DAPPLE_NONE) {
        const uint32_t stride = gltf->views[accessor->view].stride;
        accessor->stride = stride ? stride : element_size(accessor);
        data = start_in_view(gltf, accessor->json, accessor->view);
    }
    const sparse_values sparse = read_sparse(gltf, accessor);
    if (sparse.count || !data) {
        uint8_t *copy = copy_packed(gltf, accessor, data);
        if (copy && sparse.count)
            apply_sparse(gltf, accessor, &sparse, copy);
        accessor->stride = element_size(accessor);
        data = copy;
    }
    accessor->data = dp_failed(gltf) ? NULL : data;
    return accessor->data != NULL;
}

bool dp_accessor_load_indices(dp_gltf *gltf, dp_accessor *accessor) {
    if (accessor && accessor->component == DP_FLOAT)
        dp_damaged(gltf, accessor->json, "componentType", "must be a whole number's, as these are indices");
    return dp_accessor_load(gltf, accessor, 1, 1) && dp_accessor_packed(gltf, accessor);
}

#define CONVERT(type, highest)                                                             \
    for (uint32_t i = 0; i < accessor->width; i++) {                                       \
        type value;                                                                        \
        memcpy(&value, at + i * sizeof value, sizeof value);                               \
        const float scaled = (float)value / (accessor->normalized ? (float)(highest) : 1); \
        numbers[i] = accessor->normalized && scaled < -1 ? -1 : scaled;                    \
    }

void dp_accessor_element(const dp_accessor *accessor, uint32_t index, float *numbers) {
    const uint8_t *at = accessor->data + index * accessor->stride;
    if (accessor->component == DP_FLOAT)
        memcpy(numbers, at, accessor->width * sizeof *numbers);
    else if (accessor->component == DP_INT8)
        CONVERT(int8_t, INT8_MAX)
    else if (accessor->component == DP_UINT8)
        CONVERT(uint8_t, UINT8_MAX)
    else if (accessor->component == DP_INT16)
        CONVERT(int16_t, INT16_MAX)
    else if (accessor->component == DP_UINT16)
        CONVERT(uint16_t, UINT16_MAX)
    else if (accessor->component == DP_INT32)
        CONVERT(int32_t, INT32_MAX)
    else
        CONVERT(uint32_t, UINT32_MAX)
}

const void *dp_accessor_packed(dp_gltf *gltf, dp_accessor *accessor) {
    if (accessor->stride == element_size(accessor) &&
        (uintptr_t)accessor->data % dp_component_size(accessor->component) == 0)
        return accessor->data;
    if (!accessor->packed)
        accessor->packed = copy_packed(gltf, accessor, accessor->data);
    return accessor->packed;
}

const float *dp_accessor_floats(dp_gltf *gltf, dp_accessor *accessor) {
    if (accessor->component == DP_FLOAT)
        return dp_accessor_packed(gltf, accessor);
    if (accessor->floats)
        return accessor->floats;
    float *floats = dp_keep_decoded(gltf, accessor->json, accessor->count, accessor->width * sizeof *floats);
    for (uint32_t i = 0; floats && i < accessor->count; i++)
        dp_accessor_element(accessor, i, floats + (size_t)i * accessor->width);
    return accessor->floats = floats;
}

uint64_t dp_accessor_index_bound(dp_gltf *gltf, dp_accessor *accessor) {
    const dapple_mesh mesh = {.indices = dp_accessor_packed(gltf, accessor),
                              .index_size = dp_component_size(accessor->component)};
    if (!accessor->index_bound && accessor->count)
        accessor->index_bound = (uint64_t)dp_highest_index(&mesh, accessor->count) + 1;
    return accessor->index_bound;
}

const dp_accessor *dp_accessor_scan(dp_accessor *accessor) {
    for (uint32_t i = 0; !accessor->scanned && i < accessor->count; i++) {
        float numbers[16];
        dp_accessor_element(accessor, i, numbers);
        for (uint32_t n = 0; n < accessor->width; n++) {
            accessor->not_zero |= (uint32_t)(numbers[n] != 0) << n;
            accessor->not_one |= (uint32_t)(numbers[n] != 1) << n;
        }
    }
    accessor->scanned = true;
    return accessor;
}

dapple_attribute dp_accessor_attribute(dp_gltf *gltf, dp_accessor *accessor, uint32_t first) {
    static const struct {
        dp_component component;
        bool normalized;
        dapple_type type;
    } in_place[] = {{DP_FLOAT, false, DAPPLE_FLOAT32},
                    {DP_UINT8, true, DAPPLE_UNORM8},
                    {DP_UINT16, true, DAPPLE_UNORM16},
                    {DP_INT16, true, DAPPLE_SNORM16},
                    {DP_INT16, false, DAPPLE_SINT16}};
    for (size_t i = 0; i < DP_COUNT(in_place); i++)
        if (accessor->component == in_place[i].component && accessor->normalized == in_place[i].normalized)
            return (dapple_attribute){accessor->data + (size_t)first * dp_component_size(accessor->component),
                                      accessor->stride, in_place[i].type};
    const float *floats = dp_accessor_floats(gltf, accessor);
    return (dapple_attribute){floats ? floats + first : NULL, accessor->width * sizeof *floats,
                              DAPPLE_FLOAT32};
}
