#version 460
#extension GL_GOOGLE_include_directive : require
/* Enters each job that needs a record in the table, by its content. The others get their special index.
 * That settles which triangles have a record, so this pass also counts the meshes' histograms, and leaves the
 * totals for numbering. */
#include "entries.glsl"

/* Jobs are candidates if their level, format and hash are equal. */
#define key uvec2

key key_of(uint job, uint hash) {
    return key(job & (JOB_LEVEL | JOB_2_STATE), hash);
}

uint hash_of(key wanted) {
    return dp_vk_scramble(dp_vk_scramble(wanted.y) + wanted.x);
}

bool has_key(uint triangle, key wanted) {
    return key_of(ENTRIES[triangle], HASHES[triangle]) == wanted;
}

#include "table.glsl"

/* A job that is unknown throughout leans as the word halfway along its curve does. */
uint special_state(uint triangle, uint job) {
    const uint seen = job >> JOB_SEEN_SHIFT & 15, level = job & JOB_LEVEL;
    if (bitCount(seen) == 1)
        return findLSB(seen);
    const uint word = WORK[FIRSTS[triangle] + words_at(level) / 2];
    return UNKNOWN | uint(4 * bitCount(word & LOW_BITS) >= bitCount(word_mask(level)));
}

shared uint usage[DP_VK_LEVELS]; /* of the workgroup's first mesh, which is usually its only one */

void share(uint triangle, uint job, uint hash) {
    uint repeat;
    SLOTS[triangle] = insert(triangle, key_of(job, hash), repeat);
    if (repeat != triangle)
        add_to_record_sums(triangle, record_cost(job));
    if (repeat != triangle && repeat != NO_TRIANGLE)
        add_to_record_sums(repeat, -record_cost(job));
    if (repeat != NO_TRIANGLE && (job & JOB_LEVEL) > 2)
        COUNTS.repeats = 1;
}

void main() {
    const uint triangle = GROUP * DP_VK_GROUP + LANE, first_mesh = mesh_number_of(GROUP * DP_VK_GROUP);
    const uint entry = triangle < push.triangle_count ? ENTRIES[triangle] : 0,
               hash = HASHES[min(triangle, push.triangle_count - 1)];
    if (LANE < DP_VK_LEVELS)
        usage[LANE] = 0;
    barrier();
    /* A linked job that is not mixed may have its special index already, or not yet. */
    const uint job = kind_of(entry) == DP_VK_LINK ? ENTRIES[rest_of(entry)] : entry;
    if (kind_of(job) == DP_VK_JOB && is_mixed(job)) {
        const uint mesh = mesh_number_of(triangle);
        if (mesh == first_mesh)
            atomicAdd(usage[job & JOB_LEVEL], 1);
        else
            atomicAdd(Totals(push.totals).mesh_usage[mesh * DP_VK_LEVELS + (job & JOB_LEVEL)], 1);
    }
    barrier();
    if (LANE < DP_VK_LEVELS && usage[LANE] != 0)
        atomicAdd(Totals(push.totals).mesh_usage[first_mesh * DP_VK_LEVELS + LANE], usage[LANE]);
    if (kind_of(entry) != DP_VK_JOB)
        return;
    if (is_mixed(entry)) {
        share(triangle, entry, hash);
    } else {
        SLOTS[triangle] = NO_SLOT;
        ENTRIES[triangle] = make_entry(DP_VK_SPECIAL, special_state(triangle, entry));
    }
}
