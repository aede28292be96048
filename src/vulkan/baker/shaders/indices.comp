#version 460
#extension GL_GOOGLE_include_directive : require
/* Writes each triangle's index, the meshes' histograms, and the records of less than a word. */
#include "records.glsl"

shared uint indices[DP_VK_GROUP];
shared uint usage[DP_VK_LEVELS]; /* of the workgroup's first mesh, which is usually its only one */

/* Its neighbours share the word, and write theirs at the same time. */
void write_small_record(record to, uint word) {
    const uint shift = to.offset % 4 * 8, mask = record_bytes(to.level, to.format) == 1 ? 0xff : 0xffff;
    const uint states = to.format == 1 ? to_two_states(word) : word;
    atomicAnd(Words(push.states).at[to.offset / 4], ~(mask << shift));
    atomicOr(Words(push.states).at[to.offset / 4], states << shift);
    if (shift == 24 && mask == 0xffff) {
        atomicAnd(Words(push.states).at[to.offset / 4 + 1], ~0xffu);
        atomicOr(Words(push.states).at[to.offset / 4 + 1], states >> 8);
    }
}

uint find_index(uint triangle, uint first_mesh) {
    const uint own = ENTRIES[triangle];
    uint entry = own;
    /* One link for equal UVs, and one for equal content. */
    [[unroll]] for (uint i = 0; i < 2; i++)
        if (kind_of(entry) == DP_VK_LINK)
            entry = ENTRIES[rest_of(entry)];
    const record used =
        kind_of(entry) == DP_VK_RECORD ? read_record(rest_of(entry)) : record(rest_of(entry), 0, 0);
    if ((push.flags & DP_VK_LOOKUP) != 0) {
        const uint at = dp_vk_lookup_start(push.triangle_count) + 2 * triangle;
        Words(push.indices).at[at] = used.offset;
        Words(push.indices).at[at + 1] = used.level | used.format << 16;
    }
    if (kind_of(entry) != DP_VK_RECORD)
        return ~rest_of(entry);
    if (own == entry && record_bytes(used.level, used.format) < 4)
        write_small_record(used, HASHES[triangle]);
    const uint mesh = mesh_number_of(triangle);
    if (mesh == first_mesh)
        atomicAdd(usage[used.level], 1);
    else
        atomicAdd(Totals(push.totals).mesh_usage[mesh * DP_VK_LEVELS + used.level], 1);
    return rest_of(entry);
}

shared bool is_last;

/* The workgroup that finishes last hands the counts to the host, which saves a pass. */
void read_back_if_last() {
    memoryBarrierBuffer();
    barrier();
    if (LANE == 0)
        is_last = atomicAdd(COUNTS.finished_groups, 1) == (push.triangle_count - 1) / DP_VK_GROUP;
    memoryBarrierBuffer();
    barrier();
    Words counts = Words(offset_by(push.totals, 1, DP_VK_COUNTS_START));
    for (uint i = LANE; is_last && i < DP_VK_COUNTS_WORDS + push.mesh_count * DP_VK_LEVELS; i += DP_VK_GROUP)
        Words(Totals(push.totals).it.read_back).at[i] = atomicOr(counts.at[i], 0);
}

void main() {
    const uint triangle = GROUP * DP_VK_GROUP + LANE, first_mesh = mesh_number_of(GROUP * DP_VK_GROUP);
    if (LANE < DP_VK_LEVELS)
        usage[LANE] = 0;
    barrier();
    indices[LANE] = triangle < push.triangle_count ? find_index(triangle, first_mesh) : 0;
    barrier();
    if (LANE < DP_VK_LEVELS && usage[LANE] != 0)
        atomicAdd(Totals(push.totals).mesh_usage[first_mesh * DP_VK_LEVELS + LANE], usage[LANE]);
    if (triangle < push.triangle_count && COUNTS.record_count > DP_VK_SHORT_RECORDS)
        Words(push.indices).at[triangle] = indices[LANE];
    else if (triangle < push.triangle_count && LANE % 2 == 0)
        Words(push.indices).at[triangle / 2] = (indices[LANE] & 0xffff) | indices[LANE + 1] << 16;
    if (!is_null(Totals(push.totals).it.read_back))
        read_back_if_last();
}
