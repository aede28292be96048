/* Giving things up whole: the micromaps of meshes, and records past a device's count. */
#ifndef DP_DROP_H
#define DP_DROP_H

#include "core/plan/curve.h"

/* The bytes of the meshes' indices, if all had this width. */
uint64_t dp_index_bytes(const dp_pending_set *pending, uint32_t index_size);

/* Takes the micromap from meshes whose indices do not fit in `bytes`, and given a `curve`, from those whose
 * indices would buy more as records. Those that can come to know least per byte go first. If any went, the
 * pending set is weighed again and the records are out of date. */
dapple_status dp_drop_meshes(const dp_pending_records *records, const dp_curve *curve, uint64_t bytes,
                             uint32_t index_size, bool *dropped, dapple_error *error);

/* Turns the pending set's least useful trees into special indices until at most `most` are left. Adds the
 * weight that they knew to `lost`. */
dapple_status dp_drop_records(dp_pending_set *pending, uint64_t most, dp_weight_sum *lost,
                              dapple_error *error);

#endif
