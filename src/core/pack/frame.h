/* The outer layout of a pack, which docs/formats.md specifies. */
#ifndef DP_PACK_FRAME_H
#define DP_PACK_FRAME_H

#include <dapple/pack.h>

/* Line ends and a high bit, so that a transfer as text shows. */
#define DP_PACK_MAGIC "\211DAP\r\n\032\n"

enum {
    DP_PACK_VERSION = 1,
    DP_MAGIC_BYTES = 8,
    DP_VERSION_AT = 8,
    DP_SIZE_AT = 12,
    DP_HEADER_BYTES = 20,
    DP_CHECKSUM_BYTES = 8,
    DP_FINGERPRINT_PARTS = sizeof(dapple_fingerprint) / sizeof(uint64_t),
    DP_RECORD_KINDS = 2 * (DAPPLE_MAX_LEVEL + 1)
};

/* Of records, and of triangles that have an index. */
#define DP_MAX_PACK_ITEMS (1u << 31)

/* What loading takes, work areas of a fixed size and the pack's own text aside. States count twice, since
 * the list of their copies can be as large as they are. */
static inline uint64_t dp_pack_footprint(uint64_t state_bytes, uint64_t records, uint64_t indices,
                                         uint64_t meshes) {
    return 2 * state_bytes + 12 * records + 8 * indices + 512 * meshes;
}

/* A pack is padded to this size, so that no small file can claim much memory or time. */
static inline uint64_t dp_least_pack_bytes(uint64_t footprint) {
    const uint64_t allowance = UINT64_C(128) << 20;
    return footprint > allowance ? (footprint - allowance) / 8192 : 0;
}

#endif
