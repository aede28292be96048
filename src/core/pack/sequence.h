/* Sequences of numbers, such as a set's indices: literals and copies, made for numbers that come in order of
 * first use. */
#ifndef DP_PACK_SEQUENCE_H
#define DP_PACK_SEQUENCE_H

#include "core/pack/codebook.h"

enum {
    DP_SPECIAL_VALUES = 4, /* each is a context, and new values start above them */
    DP_PLAIN_NUMBERS = 16,
    DP_BUCKETS = 128
};

/* A step's symbol is its kind * DP_BUCKETS + its number's bucket. */
typedef enum dp_sequence_step {
    DP_STEP_VALUE = 0,
    DP_STEP_BACK, /* the value lies this far below the lowest that has not come up */
    DP_STEP_COPY, /* this many values, from a distance that follows */
    DP_STEP_COUNT
} dp_sequence_step;

enum {
    DP_AFTER_VALUE = DP_SPECIAL_VALUES,
    DP_AFTER_NEW,
    DP_AFTER_BACK,
    DP_AFTER_COPY,
    DP_CONTEXT_DISTANCE,
    DP_SEQUENCE_CONTEXTS
};

static const uint16_t dp_sequence_contexts[DP_SEQUENCE_CONTEXTS] = {0, 1, 2, 3, 4, 5, 6, 7, 8};

static inline uint32_t dp_context_after(dp_sequence_step step, uint32_t number) {
    if (step == DP_STEP_VALUE)
        return DP_MIN(number, DP_AFTER_VALUE);
    return step == DP_STEP_COPY ? DP_AFTER_COPY : number ? DP_AFTER_BACK : DP_AFTER_NEW;
}

/* A bucket gives a number's three highest bits and how many follow, or a small number whole. */
static inline uint32_t dp_extra_bits(uint32_t bucket) {
    return bucket < DP_PLAIN_NUMBERS ? 0 : bucket / 4 - 2;
}

/* Both give DAPPLE_ERROR_DATA or DAPPLE_ERROR_MEMORY, and no message. Values must be below `limit`. */
dapple_status dp_read_sequence(dp_bit_reader *in, const dapple_host *host, uint32_t limit, uint32_t *values,
                               uint32_t count);
dapple_status dp_write_sequence(const uint32_t *values, uint32_t count, dp_bit_writer *out);

#endif
