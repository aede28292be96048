/* Compares each job with the first that has its hash, word by word, so that a collision makes no state wrong.
 *
 * If it `separates` them, a job that differs keeps a record of its own, and numbering must wait for that.
 * Otherwise the record that they share keeps only what both know. That takes four states, and few enough
 * jobs: of 2^17, one in 2^15 can expect a collision. */

void compare(uint group, bool separates) {
    if (COUNTS.repeats == 0)
        return;
    const uint count = dp_vk_words_to_move(COUNTS.words, push.word_groups);
    const uint end = min((group + 1) * count, COUNTS.words);
    uint triangle, job_end = 0, distance;
    for (uint word = group * count + LANE; word < end; word += DP_VK_GROUP) {
        if (word >= job_end) {
            triangle = triangle_of(word);
            job_end = FIRSTS[triangle + 1];
            distance = FIRSTS[triangle] - FIRSTS[first_in(SLOTS[triangle], triangle)];
        }
        const uint changes = distance == 0 ? 0 : WORK[word] ^ WORK[word - distance];
        if (changes == 0)
            continue;
        if (!separates) {
            atomicOr(WORK[word - distance], (changes | changes << 1) & ~LOW_BITS);
            continue;
        }
        const uint job = atomicOr(ENTRIES[triangle], JOB_DIFFERS);
        if ((job & JOB_DIFFERS) == 0)
            add_to_record_sums(triangle, record_cost(job));
    }
}
