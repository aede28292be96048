#version 460
#extension GL_GOOGLE_include_directive : require
/* Compares each job with the first that has its hash, word by word, so that a collision shares nothing.
 * It runs beside the first pass of numbering, which takes them to be equal, and corrects its totals. */
#include "entries.glsl"

void main() {
    if (COUNTS.repeats == 0)
        return;
    const uint count = dp_vk_words_per_group(COUNTS.words, push.word_groups, DP_VK_GROUP);
    const uint end = min((GROUP + 1) * count, COUNTS.words);
    uint triangle, job_end = 0, distance;
    for (uint word = GROUP * count + LANE; word < end; word += DP_VK_GROUP) {
        if (word >= job_end) {
            triangle = triangle_of(word);
            job_end = FIRSTS[triangle + 1];
            distance = kind_of(ENTRIES[triangle]) != DP_VK_JOB
                           ? 0
                           : FIRSTS[triangle] - FIRSTS[first_in(SLOTS[triangle], triangle)];
        }
        if (distance == 0 || WORK[word] == WORK[word - distance])
            continue;
        const uint job = atomicOr(ENTRIES[triangle], JOB_DIFFERS);
        if ((job & JOB_DIFFERS) == 0) {
            const uint sums = triangle / scan_run() / DP_VK_GROUP * 3;
            atomicAdd(Words(push.sums).at[sums], 1);
            atomicAdd(Words(push.sums).at[sums + 1], record_cost(job).y);
        }
    }
}
