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
layout(buffer_reference, std430, buffer_reference_align = 8) buffer Totals {
    dp_vk_totals it;
    uint mesh_usage[];
};

#define ENTRIES Words(push.entries).at
#define FIRSTS Words(push.firsts).at
#define HASHES Words(push.hashes).at
#define WORK Words(push.work).at
#define TABLE Words(push.records).at
#define SLOTS Words(push.indices).at
#define COUNTS Totals(push.totals).it.counts

const uint LOW_BITS = 0x55555555u;

/* The bits of a job's entry. The low four are its level, but are 0 from measuring until it has been allotted.
 */
const uint JOB_LEVEL = 15;
const uint JOB_2_STATE = 1u << 4;
const uint JOB_WANTED_SHIFT = 5;   /* 7 bits: the level that it wants, in steps */
const uint JOB_LENGTH_SHIFT = 12;  /* 5 bits: it is under 2 to this power texels long */
const uint JOB_SEEN_SHIFT = 17;    /* 4 bits: the states that it has */
const uint JOB_REPEATS = 1u << 21; /* an earlier job has its hash, and is named in place of that */
const uint JOB_DIFFERS = 1u << 22; /* from that one, all the same */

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

/* The triangle that a word belongs to. Triangles with no words share their first with the next. Three reads
 * at a time halve the waiting of a binary search. */
uint triangle_of(uint word) {
    uint low = 0;
    for (uint step = 1u << (findMSB(push.triangle_count) & ~1); step > 0; step /= 4) {
        const uvec3 at = min(low + step * uvec3(1, 2, 3), push.triangle_count);
        ReadWords firsts = ReadWords(push.firsts);
        low += step * (uint(firsts.at[at.x] <= word) + uint(firsts.at[at.y] <= word) +
                       uint(firsts.at[at.z] <= word));
    }
    return low;
}

/* See table.glsl. */
const uint NO_SLOT = ~0u;

uint triangle_mask() {
    return (2u << findMSB(push.triangle_count)) - 1;
}

uint triangle_in(uint held) {
    return push.triangle_count - (held & triangle_mask());
}

/* The first triangle with the key that `triangle` was entered under, in a later pass. */
uint first_in(uint slot, uint triangle) {
    return slot == NO_SLOT ? triangle : triangle_in(TABLE[slot]);
}

/* What a job adds to the scan that numbers the records: one, and its bytes in the third place or the second,
 * by whether they are less than a word. */
uvec3 record_cost(uint job) {
    const uint bytes = record_bytes(job & JOB_LEVEL, format_of(job));
    return bytes < 4 ? uvec3(1, 0, bytes) : uvec3(1, bytes, 0);
}

/* Turns that a workgroup of a scan takes. */
uint scan_run() {
    return dp_vk_scan_is_one_to_one(push.triangle_count)
               ? 1
               : (push.triangle_count - 1) / (DP_VK_MOST_SCAN_GROUPS * DP_VK_GROUP) + 1;
}
