/* Another project's baker, as the benchmark drives it. */
#ifndef BENCH_PEER_H
#define BENCH_PEER_H

#include <dapple/mesh.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A corner's UV in a mesh of the common input. */
static inline const float *bench_uv(const dapple_mesh *mesh, size_t triangle, size_t corner) {
    return (const float *)mesh->surface.uvs.data +
           2 * (size_t)((const uint32_t *)mesh->indices)[3 * triangle + corner];
}

/* One mesh's bake, in the peer's own memory. */
typedef struct peer_result {
    const uint8_t *states;
    size_t state_bytes;
    const dapple_record *records;
    uint32_t record_count;
    const void *indices;
    uint32_t index_size;
    void *memory[3]; /* for the peer's `release` */
} peer_result;

typedef struct bench_peer {
    /* Ways to run it, of which the best counts: for 4-state data the fastest, for 2-state the least wrong.
     * Tuning 0 of 4-state data gives the peer's default bytes. */
    uint32_t tunings_4_state, tunings_2_state;
    /* `mesh` is on the common input, and its material gives cutoff, format and levels. `result` starts
     * zeroed, and is released after a failure too. */
    bool (*bake)(const dapple_mesh *mesh, uint32_t tuning, peer_result *result);
    void (*release)(const peer_result *result);
} bench_peer;

extern const bench_peer nvidia_peer, meshopt_peer;

#ifdef __cplusplus
}
#endif
#endif
