#version 460
#extension GL_GOOGLE_include_directive : require
/* Enters each job that needs a record in the table, by its content. The others get their special index. */
#include "entries.glsl"

/* Jobs are candidates if their level, format and hash are equal. */
#define key uvec2

key key_of(uint triangle) {
    return key(ENTRIES[triangle] & (JOB_LEVEL | JOB_2_STATE), HASHES[triangle]);
}

uint hash_of(key wanted) {
    return dp_vk_scramble(dp_vk_scramble(wanted.y) + wanted.x);
}

bool has_key(uint triangle, key wanted) {
    return key_of(triangle) == wanted;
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

void main() {
    const uint triangle = GROUP * DP_VK_GROUP + LANE;
    if (LANE < 3 && GROUP < push.scan_groups)
        Words(push.sums).at[3 * GROUP + LANE] = 0;
    const uint entry = triangle < push.triangle_count ? ENTRIES[triangle] : 0;
    if (kind_of(entry) != DP_VK_JOB)
        return;
    bool repeated = false;
    if (is_mixed(entry))
        SLOTS[triangle] = insert(triangle, key_of(triangle), repeated);
    else
        ENTRIES[triangle] = make_entry(DP_VK_SPECIAL, special_state(triangle, entry));
    if (repeated && (entry & JOB_LEVEL) > 2)
        COUNTS.repeats = 1;
}
