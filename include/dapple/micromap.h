/* Baked micromaps, laid out as Vulkan, DXR 1.2 and OptiX read them, and the lookup of a state. */
#ifndef DAPPLE_MICROMAP_H
#define DAPPLE_MICROMAP_H

#include "base.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Functions that are inline here are also exported by the library, for bindings from other languages. */
#ifndef DAPPLE_INLINE
#define DAPPLE_INLINE static inline
#endif

/* Level L cuts a triangle into 4^L micro-triangles. */
#define DAPPLE_MAX_LEVEL 12

/* An unknown state's low bit says which known state it becomes for a ray that forces two states. */
typedef enum dapple_state {
    DAPPLE_TRANSPARENT = 0,
    DAPPLE_OPAQUE = 1,
    DAPPLE_UNKNOWN_TRANSPARENT = 2,
    DAPPLE_UNKNOWN_OPAQUE = 3
} dapple_state;

/* The value is also the number of bits per micro-triangle. */
typedef enum dapple_format {
    DAPPLE_FORMAT_2_STATE = 1,
    DAPPLE_FORMAT_4_STATE = 2
} dapple_format;

/* The states of one triangle. Same layout as VkMicromapTriangleEXT. */
typedef struct dapple_record {
    uint32_t offset; /* bytes into the set's states */
    uint16_t level;
    uint16_t format; /* a dapple_format */
} dapple_record;

/* One bar of a histogram. Same layout as VkMicromapUsageEXT. */
typedef struct dapple_usage {
    uint32_t count;
    uint32_t level;
    uint32_t format;
} dapple_usage;

/* Hashes of all that a mesh's bake depends on. All zero when none were recorded. */
typedef struct dapple_fingerprint {
    uint64_t triangles; /* their order, and the order of their corners */
    uint64_t uvs;
    uint64_t transform;
    uint64_t alpha;  /* texels and vertex alpha */
    uint64_t cutoff; /* thresholds and factor */
    uint64_t sampler;
    uint64_t settings;
} dapple_fingerprint;

/* Which record each triangle of a mesh uses. */
typedef struct dapple_mesh_map {
    /* One per triangle. The four highest values of the width are special: ~state, for a triangle in a
     * single state. Any other selects record `base_record + index`. NULL if the mesh has no micromap. */
    const void *indices;
    uint32_t index_size; /* 1, 2 or 4 bytes; 0 if the mesh has no micromap */
    uint32_t triangle_count;
    uint32_t base_record;
    uint32_t usage_count;
    const dapple_usage *usage; /* triangles per level and format, special indices left out */
    dapple_fingerprint fingerprint;
} dapple_mesh_map;

/* What one bake yields: the records of all its meshes, shared among them. Read-only. */
typedef struct dapple_set {
    const uint8_t *states;
    size_t state_bytes;
    const dapple_record *records;
    uint32_t record_count;
    uint32_t usage_count;
    const dapple_usage *usage; /* records per level and format */
    const dapple_mesh_map *meshes;
    uint32_t mesh_count;
} dapple_set;

/* Makes a set from arrays baked elsewhere: checks every offset and index, copies the arrays and counts
 * the histograms. The usage fields of `arrays` and of its meshes are not read. */
DAPPLE_API dapple_status dapple_set_create(const dapple_set *arrays, const dapple_host *host,
                                           dapple_set **set, dapple_error *error);

/* Frees a set that any Dapple call made, through the allocator that made it. NULL is fine. */
DAPPLE_API void dapple_set_destroy(dapple_set *set);

/* States + records + indices: what budgets count. */
DAPPLE_API uint64_t dapple_set_bytes(const dapple_set *set);

DAPPLE_INLINE size_t dapple_record_bytes(uint32_t level, uint32_t format) {
    return (((size_t)format << (2 * level)) + 7) / 8;
}

/* A record lists its micro-triangles along a space-filling curve. This is the index in that order of the one
 * that holds a hit. As in the hit's barycentrics, u weights corner 1 and v corner 2. */
DAPPLE_INLINE uint32_t dapple_curve_index(float u, float v, uint32_t level) {
    /* Whole cells of the grid along u, v and w = 1 - u - v. Hits that rounding put outside move in. */
    const uint32_t last = (1u << level) - 1;
    const float x = (u > 0 ? (u < 1 ? u : 1) : 0) * (float)(last + 1);
    const float y = (v > 0 ? (v < 1 ? v : 1) : 0) * (float)(last + 1);
    const uint32_t cell_u = (uint32_t)x < last ? (uint32_t)x : last;
    const uint32_t cell_v = (uint32_t)y < last - cell_u ? (uint32_t)y : last - cell_u;
    const uint32_t room = last - cell_u - cell_v;
    const uint32_t cell_w = room - (room > 0 && (x - (float)cell_u) + (y - (float)cell_v) >= 1);
    /* A base-4 digit is odd where w and u agree, and each odd digit swaps those two for the digits below. */
    const uint32_t differ = cell_w ^ cell_u, low = ~differ & last;
    uint32_t swapped = low ^ low >> 1;
    swapped ^= swapped >> 2;
    swapped ^= swapped >> 4;
    swapped ^= swapped >> 8;
    const uint32_t high = cell_w ^ cell_v ^ (differ & ~swapped);
    /* Interleave the digits' low and high bits. */
    uint64_t spread = low | (uint64_t)high << 32;
    spread = (spread | spread << 8) & UINT64_C(0x00ff00ff00ff00ff);
    spread = (spread | spread << 4) & UINT64_C(0x0f0f0f0f0f0f0f0f);
    spread = (spread | spread << 2) & UINT64_C(0x3333333333333333);
    spread = (spread | spread << 1) & UINT64_C(0x5555555555555555);
    return (uint32_t)(spread | spread >> 31);
}

/* The state of a record's micro-triangle `index`. */
DAPPLE_INLINE dapple_state dapple_record_state(const uint8_t *states, dapple_record record, uint32_t index) {
    const uint32_t bit = index * record.format;
    return (dapple_state)((uint32_t)states[record.offset + (size_t)(bit / 8)] >> (bit % 8) &
                          (2u * record.format - 1));
}

/* A triangle's record number in the set, or ~state (negative) if it is all in one state. A mesh with no
 * micromap is unknown throughout. */
DAPPLE_INLINE int64_t dapple_triangle_record(const dapple_mesh_map *mesh, uint32_t triangle) {
    uint32_t index, top;
    switch (mesh->index_size) {
    case 1:
        index = ((const uint8_t *)mesh->indices)[triangle];
        top = UINT8_MAX;
        break;
    case 2:
        index = ((const uint16_t *)mesh->indices)[triangle];
        top = UINT16_MAX;
        break;
    case 4:
        index = ((const uint32_t *)mesh->indices)[triangle];
        top = UINT32_MAX;
        break;
    default:
        return ~(int64_t)DAPPLE_UNKNOWN_OPAQUE;
    }
    return top - index < 4 ? ~(int64_t)(top - index) : (int64_t)mesh->base_record + index;
}

/* The state that a device finds for a hit at barycentrics (u, v). */
DAPPLE_INLINE dapple_state dapple_lookup(const dapple_set *set, uint32_t mesh, uint32_t triangle, float u,
                                         float v) {
    const int64_t number = dapple_triangle_record(&set->meshes[mesh], triangle);
    if (number < 0)
        return (dapple_state)(-1 - number);
    const dapple_record record = set->records[number];
    return dapple_record_state(set->states, record, dapple_curve_index(u, v, record.level));
}

#ifdef __cplusplus
}
#endif
#endif
