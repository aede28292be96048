/* The textures that are open at one time, and the pyramids of their mips. */
#ifndef DP_TEXTURE_CACHE_H
#define DP_TEXTURE_CACHE_H

#include "core/bake/baker.h"
#include "core/bake/cpu/kernel.h"

typedef struct dp_texture_cache dp_texture_cache;

/* Destroy the cache whether this succeeds or not. */
dapple_status dp_texture_cache_create(dapple_baker *baker, const dp_kernel *kernel, dp_texture_cache **made,
                                      dapple_error *error);
void dp_texture_cache_destroy(dp_texture_cache *cache);

/* Opens what the first `*opened` meshes need, and closes the rest. What is needed again stays as it is. */
dapple_status dp_texture_cache_open(dp_texture_cache *cache, const uint32_t *meshes, uint32_t count,
                                    uint32_t *opened, dapple_error *error);

/* By number of use, or NULL if not open: a mip for plain triangles, then one for those with vertex alpha. */
dp_sampled_mip *const *dp_texture_cache_mips(const dp_texture_cache *cache);

#endif
