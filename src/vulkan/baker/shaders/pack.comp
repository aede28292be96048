#version 460
#extension GL_GOOGLE_include_directive : require
/* Moves the records' words from the work area to their offsets, for wave number `argument`.
 *
 * Both lie in one buffer, in the same order, and the work area starts one wave further on. So a wave writes
 * only over words that earlier waves have read, and a bake needs no second copy of its states. */
#include "records.glsl"

void main() {
    const uint start = push.argument * push.wave_words;
    const uint words = min(COUNTS.words - min(start, COUNTS.words), push.wave_words);
    const uint count = dp_vk_words_per_group(words, push.word_groups, DP_VK_GROUP);
    const uint end = start + min((GROUP + 1) * count, words);
    uint job_first, job_end = 0;
    record to;
    for (uint word = start + GROUP * count + LANE; word < end; word += DP_VK_GROUP) {
        if (word >= job_end) {
            const uint triangle = triangle_of(word), entry = ENTRIES[triangle];
            job_first = FIRSTS[triangle];
            job_end = FIRSTS[triangle + 1];
            to = kind_of(entry) == DP_VK_RECORD ? read_record(rest_of(entry)) : record(0, 0, 1);
        }
        const uint place = word - job_first;
        if (record_bytes(to.level, to.format) < 4)
            continue;
        if (to.format == 2)
            Words(push.states).at[to.offset / 4 + place] = WORK[word];
        else if (place % 2 == 0)
            Words(push.states).at[to.offset / 4 + place / 2] =
                to_two_states(WORK[word]) | to_two_states(WORK[word + 1]) << 16;
    }
}
