/* Writes the indices, the records and the states of those of less than a word, and hands the counts to the
 * host. */

shared uint indices[DP_VK_GROUP];

/* Its neighbours share the word, and write theirs at the same time. */
void write_small_states(record to, uint word) {
    const uint shift = to.offset % 4 * 8, mask = to.level == 1 ? 0xff : 0xffff;
    atomicAnd(Words(push.states).at[to.offset / 4], ~(mask << shift));
    atomicOr(Words(push.states).at[to.offset / 4], (to.format == 1 ? low_bits_of(word) : word) << shift);
}

/* Counts back from the end, where the records of one byte lie, which are those of level 1. */
uint small_offset(uint number) {
    const uint from_end = COUNTS.record_count - number,
               ones = COUNTS.records[1] + COUNTS.records[DP_VK_LEVELS + 1];
    return COUNTS.state_bytes - from_end - (from_end - min(ones, from_end));
}

void write_record(uvec2 array, uint at, record written) {
    Words(array).at[at] = written.offset;
    Words(array).at[at + 1] = written.level | written.format << 16;
}

uint find_index(uint triangle) {
    uint owner = triangle, entry = ENTRIES[triangle];
    /* One link for equal UVs, and one for equal content. */
    [[unroll]] for (uint i = 0; i < 2; i++)
        if (kind_of(entry) == DP_VK_LINK)
            entry = ENTRIES[owner = rest_of(entry)];
    const bool has_lookup = (push.flags & DP_VK_LOOKUP) != 0, has_record = kind_of(entry) == DP_VK_RECORD;
    record used = record(0, rest_of(entry), 0, 0);
    if (has_record && (owner == triangle || has_lookup)) {
        used = record_of(owner, entry);
        if (record_bytes(used.level, used.format) < 4) {
            const uint word = used.offset;
            used.offset = small_offset(used.number);
            if (owner == triangle)
                write_small_states(used, word);
        }
        if (owner == triangle)
            write_record(push.records, 2 * used.number, used);
    }
    if (has_lookup)
        write_record(push.indices, dp_vk_lookup_start(push.triangle_count) + 2 * triangle, used);
    return has_record ? rest_of(entry) >> RECORD_NUMBER_SHIFT : ~rest_of(entry);
}

void write_indices() {
    const uint triangle = GROUP * DP_VK_GROUP + LANE, record_count = COUNTS.record_count;
    /* First, as these writes cross the bus. */
    const uint lanes = (push.triangle_count + DP_VK_GROUP - 1) / DP_VK_GROUP * DP_VK_GROUP;
    for (uint i = triangle; i < DP_VK_COUNTS_WORDS + push.mesh_count * DP_VK_LEVELS; i += lanes)
        Words(TOTALS.read_back).at[i] = ReadWords(push.totals).at[DP_VK_COUNTS_START / 4 + i];
    indices[LANE] = triangle < push.triangle_count ? find_index(triangle) : 0;
    barrier();
    if (triangle < push.triangle_count && record_count > DP_VK_SHORT_RECORDS)
        Words(push.indices).at[triangle] = indices[LANE];
    else if (triangle < push.triangle_count && LANE % 2 == 0)
        Words(push.indices).at[triangle / 2] = (indices[LANE] & 0xffff) | indices[LANE + 1] << 16;
}
