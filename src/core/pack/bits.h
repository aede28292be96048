/* Streams of bits, lowest first. Neither side reports a fault at once: callers look when they are done. */
#ifndef DP_PACK_BITS_H
#define DP_PACK_BITS_H

#include "base/bits.h"
#include "base/bytes.h"
#include "base/memory.h"

/* 0 for 0. */
static inline uint32_t dp_floor_log2(uint64_t value) {
    return dp_bit_length(value | 1) - 1;
}

/* The bits needed to tell `count` things apart, of which there is at least one. */
static inline uint32_t dp_bits_for(uint32_t count) {
    return dp_bit_length(count - 1);
}

/* Eight more bytes can be read after a stream's end: in a pack, the checksum at least. */
typedef struct dp_bit_reader {
    const uint8_t *bytes;
    uint64_t at, end; /* in bits */
} dp_bit_reader;

static inline bool dp_overran(const dp_bit_reader *in) {
    return in->at > in->end;
}

/* The next 57 bits, or any bits once the stream has overrun. */
static inline uint64_t dp_peek_bits(const dp_bit_reader *in) {
    return dp_load64(in->bytes + DP_MIN(in->at, in->end) / 8) >> in->at % 8;
}

/* Up to 32 bits. */
static inline uint32_t dp_get_bits(dp_bit_reader *in, uint32_t count) {
    const uint64_t bits = dp_peek_bits(in) & ((UINT64_C(1) << count) - 1);
    in->at += count;
    return (uint32_t)bits;
}

/* Start with the host alone, and free `bytes` in the end. */
typedef struct dp_bit_writer {
    const dapple_host *host;
    uint8_t *bytes;
    size_t capacity;
    uint64_t at; /* in bits */
    bool out_of_memory;
} dp_bit_writer;

static inline size_t dp_written_bytes(const dp_bit_writer *out) {
    return (size_t)((out->at + 7) / 8);
}

/* Up to 56 bits. Those above `count` are 0. */
static inline void dp_put_bits(dp_bit_writer *out, uint64_t bits, uint32_t count) {
    const size_t byte = (size_t)(out->at / 8);
    if (byte + 8 > out->capacity &&
        (out->out_of_memory || !dp_reserve(out->host, &out->bytes, &out->capacity, byte + 4096, 1))) {
        out->out_of_memory = true;
        return;
    }
    const uint32_t used = out->at % 8;
    dp_store64(out->bytes + byte, (used ? out->bytes[byte] : 0u) | bits << used);
    out->at += count;
}

#endif
