/* Hashes that stored fingerprints are made of. Changing one makes every stored bake look stale. */
#ifndef DP_MESH_TEXTURE_HASH_H
#define DP_MESH_TEXTURE_HASH_H

#include "base/bits.h"
#include "base/workers.h"

#include <dapple/mesh.h>

#include <string.h>

/* A bijection in which every bit of the input reaches every bit of the output. */
static inline uint64_t dp_hash_mix(uint64_t value) {
    value = (value ^ value >> 30) * 0xbf58476d1ce4e5b9u;
    value = (value ^ value >> 27) * 0x94d049bb133111ebu;
    return value ^ value >> 31;
}

/* Appends a value to a hash. */
static inline uint64_t dp_hash_append(uint64_t hash, uint64_t value) {
    return dp_hash_mix((hash + 1) * 0x9e3779b97f4a7c15u + value);
}

/* -0 gives the bits of +0. */
static inline uint32_t dp_float_bits(float value) {
    const uint32_t bits = dp_bits_of(value);
    return bits == 0x80000000u ? 0 : bits;
}

/* `workers` may be NULL, to stay on this thread. */
dapple_status dp_hash_texture(const dapple_texture *texture, const dapple_host *host, dp_workers *workers,
                              uint64_t *hash, dapple_error *error);

#endif
