/* Reading the strided arrays of a mesh that has passed dapple_check_meshes(), and writing micromap indices.
 */
#ifndef DP_MESH_ARRAYS_H
#define DP_MESH_ARRAYS_H

#include <dapple/mesh.h>

#include <math.h>
#include <string.h>

static inline size_t dp_type_size(dapple_type type) {
    return type == DAPPLE_FLOAT32 ? 4 : type == DAPPLE_UNORM8 ? 1 : 2;
}

static inline float dp_half_to_float(uint16_t half) {
    const uint32_t exponent = half >> 10 & 31u, mantissa = half & 1023u;
    float magnitude = (float)mantissa * 0x1p-24f;
    if (exponent) {
        const uint32_t bits = (exponent == 31 ? 255 : exponent + 112) << 23 | mantissa << 13;
        memcpy(&magnitude, &bits, sizeof magnitude);
    }
    return half >> 15 ? -magnitude : magnitude;
}

static inline float dp_read_number(const void *at, dapple_type type) {
    if (type == DAPPLE_FLOAT32) {
        float value;
        memcpy(&value, at, sizeof value);
        return value;
    }
    if (type == DAPPLE_UNORM8)
        return (float)*(const uint8_t *)at / 255;
    uint16_t bits;
    memcpy(&bits, at, sizeof bits);
    if (type == DAPPLE_UNORM16)
        return (float)bits / 65535;
    if (type == DAPPLE_FLOAT16)
        return dp_half_to_float(bits);
    const int32_t whole = (int32_t)(bits ^ 0x8000u) - 0x8000;
    return type == DAPPLE_SINT16 ? (float)whole : whole < -32767 ? -1 : (float)whole / 32767;
}

/* The UV as stored, before the material's transform. */
static inline void dp_read_uv(const dapple_attribute *uvs, uint32_t vertex, float uv[2]) {
    const size_t size = dp_type_size(uvs->type);
    const uint8_t *at = (const uint8_t *)uvs->data + vertex * (uvs->stride ? uvs->stride : 2 * size);
    uv[0] = dp_read_number(at, uvs->type);
    uv[1] = dp_read_number(at + size, uvs->type);
}

static inline float dp_read_vertex_alpha(const dapple_attribute *alpha, uint32_t vertex) {
    if (!alpha->data)
        return 1;
    const size_t stride = alpha->stride ? alpha->stride : dp_type_size(alpha->type);
    return dp_read_number((const uint8_t *)alpha->data + vertex * stride, alpha->type);
}

static inline uint32_t dp_read_index(const dapple_mesh *mesh, size_t position) {
    if (!mesh->indices)
        return (uint32_t)position;
    const uint8_t *at = (const uint8_t *)mesh->indices + position * mesh->index_size;
    uint16_t narrow;
    uint32_t wide;
    switch (mesh->index_size) {
    case 1:
        return *at;
    case 2:
        memcpy(&narrow, at, sizeof narrow);
        return narrow;
    default:
        memcpy(&wide, at, sizeof wide);
        return wide;
    }
}

/* How many indices the triangles take, or vertices if there are no indices. */
static inline uint64_t dp_corner_count(const dapple_mesh *mesh) {
    return mesh->topology == DAPPLE_TRIANGLE_LIST ? 3ull * mesh->triangle_count : mesh->triangle_count + 2ull;
}

static inline void dp_read_corners(const dapple_mesh *mesh, uint32_t triangle, uint32_t vertices[3]) {
    const size_t t = triangle;
    size_t first = 3 * t, second = first + 1, third = first + 2;
    if (mesh->topology == DAPPLE_TRIANGLE_STRIP) {
        first = t;
        second = t + 1 + t % 2;
        third = t + 2 - t % 2;
    } else if (mesh->topology == DAPPLE_TRIANGLE_FAN) {
        first = t + 1;
        second = t + 2;
        third = 0;
    }
    vertices[0] = dp_read_index(mesh, first);
    vertices[1] = dp_read_index(mesh, second);
    vertices[2] = dp_read_index(mesh, third);
}

/* One loop per width, each of which compilers vectorise. */
#define DP_RAISE_TO_HIGHEST(type)                               \
    for (size_t i = 0; i < count; i++) {                        \
        type index;                                             \
        memcpy(&index, bytes + i * sizeof index, sizeof index); \
        highest = index > highest ? index : highest;            \
    }

/* Among the first `count` of its indices, of which there is at least one. */
static inline uint32_t dp_highest_index(const dapple_mesh *mesh, size_t count) {
    const uint8_t *bytes = mesh->indices;
    uint32_t highest = 0;
    if (!bytes)
        highest = (uint32_t)(count - 1);
    else if (mesh->index_size == 1)
        DP_RAISE_TO_HIGHEST(uint8_t)
    else if (mesh->index_size == 2)
        DP_RAISE_TO_HIGHEST(uint16_t)
    else
        DP_RAISE_TO_HIGHEST(uint32_t)
    return highest;
}

/* Surface 0 is the mesh's own, and 1 to variant_count are its variants. */
static inline const dapple_surface *dp_mesh_surface(const dapple_mesh *mesh, uint32_t number) {
    return number ? &mesh->variants[number - 1] : &mesh->surface;
}

/* `index` is relative to the mesh's base record, or is ~state. */
static inline void dp_store_index(void *indices, uint32_t index_size, uint32_t triangle, int64_t index) {
    if (index_size == 1)
        ((uint8_t *)indices)[triangle] = (uint8_t)index;
    else if (index_size == 2)
        ((uint16_t *)indices)[triangle] = (uint16_t)index;
    else
        ((uint32_t *)indices)[triangle] = (uint32_t)index;
}

#define DP_MOST_BYTE_INDEXED 0x80

/* The narrowest width for a mesh whose records span `record_span` numbers. Ordinary indices stay below
 * the sign bit, as some readers take them to be signed. */
static inline uint32_t dp_index_size(uint64_t record_span, bool byte_indices) {
    return byte_indices && record_span <= DP_MOST_BYTE_INDEXED ? 1 : record_span <= 0x8000 ? 2 : 4;
}

#endif
