/* Making and freeing versions. */
#ifndef DP_VK_VERSION_H
#define DP_VK_VERSION_H

#include "vulkan/builder/state.h"

#include <dapple/layout.h>
#include <dapple/split.h>

/* ---- layout.c: a version on the host, with its sizes and offsets ---- */

/* For the builder's path and device. */
dapple_status dp_vk_create_layout(const dapple_vk_builder *builder, const dapple_set *set,
                                  dapple_layout **layout, dapple_error *error);

/* Each part of `split` has a layout, and becomes one micromap. Both give NULL if memory runs out. */
dp_vk_version *dp_vk_lay_out(const dapple_vk_builder *builder, const dapple_split *split,
                             dapple_layout *const *layouts, const dapple_vk_set_options *options);
dp_vk_version *dp_vk_lay_out_compacted(const dapple_vk_builder *builder, const dp_vk_version *original);

/* Turns the meshes' bytes, which are in proportion, into whole shares that add up to the version's. */
void dp_vk_scale_mesh_bytes(dp_vk_version *version);

/* The first micromap whose build would pass the scratch limit, or NULL. */
const dp_vk_micromap *dp_vk_find_over_scratch_limit(const dapple_vk_builder *builder,
                                                    const dp_vk_version *version);

/* ---- version.c: the same on the device ---- */

/* Gives a version its device memory, micromap objects and chains. After a failure it can only be destroyed.
 */
dapple_status dp_vk_version_allocate(dapple_vk_builder *builder, dp_vk_version *version, dapple_error *error);

/* Gives up what only its upload and build needed. */
void dp_vk_release_inputs(dapple_vk_builder *builder, dp_vk_version *version);

/* Takes it out of all lists too. NULL is fine. */
void dp_vk_version_destroy(dapple_vk_builder *builder, dp_vk_version *version);

/* Starts a version's retirement if no BLAS uses it and it is neither its set's newest nor the live one. */
void dp_vk_retire_if_unused(dapple_vk_builder *builder, dp_vk_version *version);

/* Ends a version that is still staged and no longer its set's newest. NULL is fine. */
void dp_vk_cancel(dapple_vk_builder *builder, dp_vk_version *version);

/* Makes it a set's newest, in place of any that is still staged. */
void dp_vk_make_newest(dapple_vk_set *set, dp_vk_version *version);

/* ---- fit.c and resident.c: versions that are ready to record ---- */

/* A version of `baked` within the device's limits, the set's budget and `granted` bytes. `wanted`, unless
 * NULL, gets the bytes that each mesh would take if `granted` were no limit. */
dapple_status dp_vk_version_create(dapple_vk_builder *builder, const dapple_set *baked,
                                   const dapple_vk_set_options *options, uint64_t granted, uint64_t *wanted,
                                   dp_vk_version **version, dapple_error *error);

/* Fails if the set as it is would pass any of those limits. */
dapple_status dp_vk_version_create_resident(dapple_vk_builder *builder, const dapple_vk_resident *resident,
                                            const dapple_vk_set_options *options, uint64_t granted,
                                            dp_vk_version **version, dapple_error *error);

#endif
