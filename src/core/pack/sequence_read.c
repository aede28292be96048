#include "core/pack/sequence.h"

#include <string.h>

static inline uint32_t read_step(const dp_symbol_decoder *decoder, uint32_t context, dp_bit_reader *in,
                                 dp_sequence_step *step) {
    uint64_t bits = dp_peek_bits(in);
    const uint32_t symbol = dp_decode_symbol(decoder->entries, decoder->book.map[context], &bits, &in->at);
    const uint32_t bucket = symbol % DP_BUCKETS, extra = dp_extra_bits(bucket);
    *step = (dp_sequence_step)(symbol / DP_BUCKETS);
    in->at += extra;
    return extra ? (4 + bucket % 4) << extra | ((uint32_t)bits & ((1u << extra) - 1)) : bucket;
}

/* The source may reach into what is being written. */
static void copy_values(uint32_t *to, size_t distance, size_t count) {
    const uint32_t *from = to - distance;
    while (count > 0) {
        const size_t run = DP_MIN(count, (size_t)(to - from));
        memcpy(to, from, run * sizeof *to);
        to += run;
        count -= run;
    }
}

static bool read_values(const dp_symbol_decoder *decoder, dp_bit_reader *stream, uint32_t limit,
                        uint32_t *values, uint32_t count) {
    dp_bit_reader in = *stream;
    uint32_t context = 0, unseen = DP_SPECIAL_VALUES, distance = 1;
    for (uint32_t done = 0; done < count;) {
        dp_sequence_step step;
        const uint32_t number = read_step(decoder, context, &in, &step);
        context = dp_context_after(step, number);
        if (step == DP_STEP_COPY) {
            const uint32_t given = read_step(decoder, DP_CONTEXT_DISTANCE, &in, &step);
            distance = given ? given : distance;
            if (step != DP_STEP_VALUE || distance > done || number == 0 || number > count - done)
                return false;
            copy_values(values + done, distance, number);
            done += number;
            continue;
        }
        const uint64_t value = step == DP_STEP_VALUE ? number : (uint64_t)unseen - number;
        if (value >= limit)
            return false;
        values[done++] = (uint32_t)value;
        unseen = DP_MAX(unseen, (uint32_t)value + 1);
    }
    *stream = in;
    return !dp_overran(&in);
}

dapple_status dp_read_sequence(dp_bit_reader *in, const dapple_host *host, uint32_t limit, uint32_t *values,
                               uint32_t count) {
    if (count == 0)
        return DAPPLE_OK;
    dp_symbol_decoder decoder;
    dapple_status status = dp_read_codes(in, DP_STEP_COUNT * DP_BUCKETS, host, &decoder);
    if (status == DAPPLE_OK)
        status = dp_read_map(in, dp_sequence_contexts, DP_SEQUENCE_CONTEXTS, &decoder.book);
    if (status == DAPPLE_OK && !read_values(&decoder, in, limit, values, count))
        status = DAPPLE_ERROR_DATA;
    dp_free(host, decoder.entries);
    return status;
}
