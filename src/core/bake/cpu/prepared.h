#ifndef DP_PREPARED_H
#define DP_PREPARED_H

#include "core/bake/cpu/sampled_mip.h"

/* Whether the material is one that the header allows to use it. */
bool dp_prepared_suits(const dapple_prepared *prepared, const dapple_material *material);

/* Gives a bound mip, of this number in its texture, the prepared pyramid. Returns false if `prepared` is NULL
 * or has other texels on a side, as when it was made for the other format. */
bool dp_borrow_planes(const dapple_prepared *prepared, uint32_t number, dp_sampled_mip *mip);

#endif
