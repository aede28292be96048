/* Reads the records back, for the passes that fill in their states. */
#include "entries.glsl"

struct record {
    uint offset, level, format;
};

record read_record(uint number) {
    const uint second = ReadWords(push.records).at[2 * number + 1];
    return record(ReadWords(push.records).at[2 * number], second & 0xffff, second >> 16);
}

/* The low bit of each of a word's 16 states. */
uint to_two_states(uint word) {
    word &= LOW_BITS;
    word = (word | word >> 1) & 0x33333333u;
    word = (word | word >> 2) & 0x0f0f0f0fu;
    word = (word | word >> 4) & 0x00ff00ffu;
    return (word | word >> 8) & 0xffffu;
}
