#ifndef DP_PREPARED_H
#define DP_PREPARED_H

#include "core/bake/cpu/layer.h"

/* Whether the material is one that the header allows to use it. */
bool dp_prepared_suits(const dapple_prepared *prepared, const dapple_material *material);

/* NULL if it has no such layer, as when it was made for the other format. */
const dp_layer *dp_prepared_layer(const dapple_prepared *prepared, const dp_layer_key *key);

#endif
