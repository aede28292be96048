/* What numbering has left of a record with its owner. */
#include "entries.glsl"

struct record {
    uint number, offset, level, format;
};

/* The offset is right only for a record of whole words. */
record record_of(uint owner, uint entry) {
    const uint words = FIRSTS[owner + 1] - FIRSTS[owner];
    return record(rest_of(entry) >> RECORD_NUMBER_SHIFT, HASHES[owner],
                  (entry & RECORD_LEVEL_1) != 0 ? 1 : 2 + findMSB(words) / 2,
                  (entry & RECORD_2_STATE) != 0 ? 1 : 2);
}
