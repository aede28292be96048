#version 460
#extension GL_GOOGLE_include_directive : require
/* Moves the records' words from the work area to their offsets, for wave number `argument`.
 *
 * Both lie in one buffer, in the same order, and the work area starts one wave further on. So a wave writes
 * only over words that earlier waves have read, and a bake needs no second copy of its states.
 *
 * The first workgroups of the last wave write the indices, and the small records below the words that it
 * reads. */
#include "records.glsl"

#include "indices.glsl"

void move_words(uint group) {
    const uint start = push.argument * push.wave_words;
    const uint words = dp_vk_wave_end(push, push.argument, COUNTS.words) - min(start, COUNTS.words);
    const uint count = dp_vk_words_to_move(words, push.word_groups);
    const uint end = start + min((group + 1) * count, words);
    uint job_first, job_end = 0;
    record to;
    bool moves;
    for (uint word = start + group * count + LANE; word < end; word += DP_VK_GROUP) {
        if (word >= job_end) {
            const uint triangle = triangle_of(word), entry = ENTRIES[triangle];
            job_first = FIRSTS[triangle];
            job_end = FIRSTS[triangle + 1];
            to = record_of(triangle, entry);
            moves = kind_of(entry) == DP_VK_RECORD && record_bytes(to.level, to.format) >= 4;
        }
        const uint place = word - job_first;
        if (!moves)
            continue;
        if (to.format == 2)
            Words(push.states).at[to.offset / 4 + place] = WORK[word];
        else if (place % 2 == 0)
            Words(push.states).at[to.offset / 4 + place / 2] =
                low_bits_of(WORK[word]) | low_bits_of(WORK[word + 1]) << 16;
    }
}

void main() {
    const uint indexing = dp_vk_index_groups(push, push.argument);
    if (GROUP < indexing)
        write_indices();
    else
        move_words(GROUP - indexing);
}
