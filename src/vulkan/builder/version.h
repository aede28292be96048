/* Making and freeing versions. */
#ifndef DP_VK_VERSION_H
#define DP_VK_VERSION_H

#include "vulkan/builder/state.h"

#include <dapple/split.h>

/* ---- layout.c: a version on the host, with its sizes and offsets ---- */

/* Each part of `split` becomes one micromap. Both give NULL if memory runs out. */
dp_vk_version *dp_vk_lay_out(const dapple_vk_builder *builder, const dapple_split *split,
                             const dapple_vk_set_options *options);
dp_vk_version *dp_vk_lay_out_compacted(const dapple_vk_builder *builder, const dp_vk_version *original);

/* Divides the version's bytes among its meshes as `set` divides its own. */
dapple_status dp_vk_divide_bytes(const dapple_vk_builder *builder, dp_vk_version *version,
                                 const dapple_set *set, dapple_error *error);

/* ---- version.c: the same on the device ---- */

/* Gives a version its memory, micromap objects and chains. After a failure it can only be destroyed. */
dapple_status dp_vk_version_allocate(dapple_vk_builder *builder, dp_vk_version *version, dapple_error *error);

/* Takes it out of all lists too. NULL is fine. */
void dp_vk_version_destroy(dapple_vk_builder *builder, dp_vk_version *version);

/* Makes it a set's newest, in place of any that is still staged. */
void dp_vk_make_newest(dapple_vk_set *set, dp_vk_version *version);

/* ---- staging.c ---- */

void dp_vk_fill_staging(const dapple_vk_builder *builder, const dp_vk_version *version,
                        const dapple_split *split);

/* ---- fit.c ---- */

/* An allocated and filled version of `baked`, within the device's limits, the set's budget and `granted`
 * bytes. `wanted`, unless NULL, gets the bytes that each mesh would take if `granted` were no limit. */
dapple_status dp_vk_version_create(dapple_vk_builder *builder, const dapple_set *baked,
                                   const dapple_vk_set_options *options, uint64_t granted, uint64_t *wanted,
                                   dp_vk_version **version, dapple_error *error);

#endif
