/* Gives altered bytes the size and checksum of a sound pack, so that the checks behind those are reached. */
#ifndef TEST_SEAL_H
#define TEST_SEAL_H

#include "base/bytes.h"
#include "base/hash.h"

static inline void seal_pack(uint8_t *bytes, size_t size) {
    if (size < 28)
        return;
    dp_store64(bytes + 12, size);
    dp_store64(bytes + size - 8, XXH3_64bits(bytes, size - 8));
}

#endif
