/* A bake's arrays: the triangles' entries, the jobs' words, and the hash table. */
#include "memory.glsl"

layout(push_constant) uniform Push {
    dp_vk_bake_constants push;
};

layout(buffer_reference, std430, buffer_reference_align = 8) readonly buffer Mesh {
    dp_vk_mesh it;
};
layout(buffer_reference, std430, buffer_reference_align = 8) readonly buffer Meshes {
    dp_vk_mesh at[];
};
layout(buffer_reference, std430, buffer_reference_align = 4) buffer Totals {
    dp_vk_totals it;
    uint mesh_usage[];
};

#define ENTRIES Words(push.entries).at
#define FIRSTS Words(push.firsts).at
#define HASHES Words(push.hashes).at
#define WORK Words(push.work).at
#define TABLE Words(push.records).at
#define COUNTS Totals(push.totals).it.counts

const uint LOW_BITS = 0x55555555u;

/* The bits of a job's entry. The low four are its level. */
const uint JOB_LEVEL = 15;
const uint JOB_2_STATE = 1u << 4;
const uint JOB_STEP_SHIFT = 5;    /* 3 bits: its lot, when levels are lowered */
const uint JOB_LENGTH_SHIFT = 8;  /* 5 bits: it is under 2 to this power texels long */
const uint JOB_SEEN_SHIFT = 13;   /* 4 bits: the states that it has */
const uint JOB_DIFFERS = 1u << 17; /* from the first job with its hash */

uint make_entry(uint kind, uint rest) {
    return kind << DP_VK_KIND_SHIFT | rest;
}

uint kind_of(uint entry) {
    return entry >> DP_VK_KIND_SHIFT;
}

uint rest_of(uint entry) {
    return entry & ((1u << DP_VK_KIND_SHIFT) - 1);
}

uint format_of(uint job) {
    return (job & JOB_2_STATE) != 0 ? 1 : 2;
}

uint words_at(uint level) {
    return max((1u << 2 * level) / 16, 1);
}

uint record_bytes(uint level, uint format) {
    return ((format << 2 * level) + 7) / 8;
}

/* The bits of a word that are in use. */
uint word_mask(uint level) {
    return level >= 2 ? ~0u : level == 1 ? 255 : 3;
}

/* Whether a classified job needs a record: it has a known state and some other. */
bool is_mixed(uint job) {
    const uint seen = job >> JOB_SEEN_SHIFT & 15;
    return (seen & 3) != 0 && bitCount(seen) > 1;
}

uint mesh_number_of(uint triangle) {
    uint low = 0;
    for (uint count = push.mesh_count; count > 1; count -= count / 2)
        low += Meshes(push.meshes).at[low + count / 2].first_triangle <= triangle ? count / 2 : 0;
    return low;
}

Mesh mesh_of(uint triangle) {
    return Mesh(offset_by(push.meshes, mesh_number_of(triangle), DP_VK_MESH_BYTES));
}

/* The triangle that a word belongs to. Triangles with no words share their first with the next. */
uint triangle_of(uint word) {
    uint low = 0;
    for (uint count = push.triangle_count; count > 1; count -= count / 2)
        low += ReadWords(push.firsts).at[low + count / 2] <= word ? count / 2 : 0;
    return low;
}

/* The finaliser of MurmurHash3. */
uint scramble(uint bits) {
    bits = (bits ^ bits >> 16) * 0x85ebca6bu;
    bits = (bits ^ bits >> 13) * 0xc2b2ae35u;
    return bits ^ bits >> 16;
}
