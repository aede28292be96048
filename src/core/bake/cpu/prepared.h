#ifndef DP_PREPARED_H
#define DP_PREPARED_H

#include "core/bake/cpu/sampled_mip.h"

/* Whether the material is one that the header allows to use it. */
bool dp_prepared_suits(const dapple_prepared *prepared, const dapple_material *material);

/* NULL if it has no such layer, as when it was made for the other format. */
const dp_sampled_mip *dp_prepared_mip(const dapple_prepared *prepared, const dp_mip_key *key);

#endif
