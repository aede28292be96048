/* Lays a pending set's trees out as a set: records in order of first use, and their states end to end. */
#ifndef DP_LAYOUT_H
#define DP_LAYOUT_H

#include "core/plan/pending_set.h"

/* Offsets have 32 bits. */
#define DP_MAX_STATE_BYTES ((uint64_t)UINT32_MAX)

/* What dapple_set_bytes() would give. */
dapple_status dp_layout_measure(const dp_pending_set *pending, bool byte_indices, uint64_t *bytes,
                                dapple_error *error);

/* The states must be within DP_MAX_STATE_BYTES. */
dapple_status dp_layout_assemble(const dp_pending_set *pending, bool byte_indices, dapple_set **set,
                                 dapple_error *error);

#endif
