/* The textures that are open and the layers that are summarised, at one time. */
#ifndef DP_TEXTURE_CACHE_H
#define DP_TEXTURE_CACHE_H

#include "core/bake/baker.h"

/* NULL if memory runs out. */
dp_stock *dp_stock_create(dp_baker *baker);
void dp_stock_destroy(dp_stock *stock);

/* To change what is held: begin, ask for meshes, then open. What is asked for again stays as it is. */
void dp_stock_begin(dp_stock *stock);

/* Returns false, and takes nothing, if the mesh needs another layer and enough are asked for already. */
bool dp_stock_ask(dp_stock *stock, uint32_t mesh);

dapple_status dp_stock_open(dp_stock *stock, dapple_error *error);

/* By number in the recipes. Each is a plain layer followed by its shaded one, or NULL if not held. */
dp_sampled_mip *const *dp_stock_layers(const dp_stock *stock);

#endif
