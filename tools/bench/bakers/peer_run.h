#ifndef BENCH_PEER_RUN_H
#define BENCH_PEER_RUN_H

#include "bench/bakers/common_input.h"
#include "bench/bakers/peer.h"

/* A peer's bake of all meshes. Set the first three fields and zero the rest. */
typedef struct peer_run {
    const bench_peer *peer;
    const bench_common_input *input;
    uint32_t tuning;
    peer_result *results;
} peer_run;

/* For bench_task. */
dapple_status peer_run_bake(void *context, dapple_error *error);
void peer_run_discard(void *context);

/* The results as one set, with 16-bit indices wherever they fit. */
dapple_status peer_run_to_set(const peer_run *run, dapple_set **set, dapple_error *error);

#endif
