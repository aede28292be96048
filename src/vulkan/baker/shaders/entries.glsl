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
#define TOTALS Totals(push.totals).it
#define COUNTS TOTALS.counts

/* Each workgroup of a scan has four totals for its records, and one for its words. Then come the starts: the
 * triangle of every word that is a multiple of 2 to the power `start_shift`. */
#define RECORD_SUMS Words(push.sums).at
#define WORD_SUM(group) Words(push.sums).at[4 * push.scan_groups + (group)]
#define START(number) Words(push.sums).at[5 * push.scan_groups + (number)]

const uint LOW_BITS = 0x55555555u;

/* The low bit of each of a word's 16 pairs. */
uint low_bits_of(uint word) {
    word &= LOW_BITS;
    word = (word | word >> 1) & 0x33333333u;
    word = (word | word >> 2) & 0x0f0f0f0fu;
    word = (word | word >> 4) & 0x00ff00ffu;
    return (word | word >> 8) & 0xffffu;
}

/* The bits of a job's entry. The low four are its level, but are 0 from measuring until it has been allotted.
 */
const uint JOB_LEVEL = 15;
const uint JOB_2_STATE = 1u << 4;
const uint JOB_WANTED_SHIFT = 5;   /* 7 bits: the level that it wants, in steps */
const uint JOB_LENGTH_SHIFT = 12;  /* 5 bits: it is under 2 to this power texels long */
const uint JOB_SEEN_SHIFT = 17;    /* 4 bits: the states that it has */
const uint JOB_DIFFERS = 1u << 21; /* from the first job with its hash */

/* The bits of the entry of a record's owner. Its words tell the levels from 2 on. */
const uint RECORD_2_STATE = 1, RECORD_LEVEL_1 = 2, RECORD_NUMBER_SHIFT = 2;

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
    const uint shift = TOTALS.start_shift, start = word >> shift;
    uint low = START(start);
    const uint next = start + 1 << shift < COUNTS.words ? START(start + 1) : push.triangle_count - 1;
    const uint high = start << shift == word ? low : next;
    for (uint step = low < high ? 1u << (findMSB(high - low) & ~1) : 0; step > 0; step /= 4) {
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

/* What a job adds to the scan that numbers the records. They lie in three runs, so that all are aligned:
 * those of whole words, of two bytes and of one. The last term is the bytes of the first run. */
uvec4 record_cost(uint job) {
    const uint bytes = record_bytes(job & JOB_LEVEL, format_of(job));
    return uvec4(bytes > 2, bytes == 2, bytes == 1, bytes & ~3u);
}

/* Turns that a workgroup of a scan takes. */
uint scan_run() {
    return dp_vk_scan_is_one_to_one(push.triangle_count)
               ? 1
               : (push.triangle_count - 1) / (DP_VK_MOST_SCAN_GROUPS * DP_VK_GROUP) + 1;
}

void add_to_record_sums(uint triangle, uvec4 cost) {
    const uint group = triangle / DP_VK_GROUP;
    const uint sums = 4 * (dp_vk_scan_is_one_to_one(push.triangle_count) ? group : group / scan_run());
    [[unroll]] for (uint i = 0; i < 4; i++)
        if (cost[i] != 0)
            atomicAdd(RECORD_SUMS[sums + i], cost[i]);
}
