/* Making a set whose records are computed from those of others. Each distinct one is computed once. */
#ifndef DP_DERIVE_H
#define DP_DERIVE_H

#include <dapple/micromap.h>

/* What a triangle's states are computed from. The caller gives the two numbers their meaning. */
typedef struct dp_origin {
    int64_t first, second;
} dp_origin;

typedef struct dp_derivation {
    /* Triangle counts and fingerprints. An index_size of 0 means no micromap, and 1 allows 8-bit indices. */
    const dapple_mesh_map *meshes;
    uint32_t mesh_count;
    const dp_origin *origins; /* for each triangle of the meshes that have a micromap */
    uint32_t origin_count;
    /* The level and format. A special index is a record of level 0. */
    dapple_record (*describe)(const void *context, dp_origin origin);
    /* Fills the record's bytes, whose spare bits do not matter. Several threads call it at once. */
    void (*write)(const void *context, dp_origin origin, dapple_record record, uint8_t *states);
    const void *context;
} dp_derivation;

dapple_status dp_derive_set(const dp_derivation *derivation, const dapple_host *host, dapple_set **set,
                            dapple_error *error);

#endif
