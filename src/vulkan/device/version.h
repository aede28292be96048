/* Making and freeing versions. */
#ifndef DP_VK_VERSION_H
#define DP_VK_VERSION_H

#include "vulkan/builder/builder.h"

#include <dapple/split.h>

/* ---- layout.c: a version on the host, with its sizes and offsets ---- */

/* A set as the parts that become one micromap each: those of `split`, or without one the set itself. */
typedef struct dp_vk_parts {
    const dapple_set *set;
    const dapple_split *split;
} dp_vk_parts;

static inline const dapple_set *dp_vk_part(dp_vk_parts parts, uint32_t part) {
    return parts.split ? parts.split->parts[part] : parts.set;
}

/* The triangles of a range, counted over all meshes, and where they are. */
static inline dapple_range dp_vk_part_range(dp_vk_parts parts, uint32_t range) {
    return parts.split ? parts.split->ranges[range]
                       : (dapple_range){0, parts.set->meshes[range].triangle_count, 0, range};
}

/* Both give NULL if memory runs out. */
dp_vk_version *dp_vk_lay_out(const dapple_vk_builder *builder, dp_vk_parts parts,
                             const dapple_vk_set_options *options);
dp_vk_version *dp_vk_lay_out_compacted(const dapple_vk_builder *builder, const dp_vk_version *original);

/* Divides the version's bytes among its meshes as `set` divides its own. */
dapple_status dp_vk_attribute(const dapple_vk_builder *builder, dp_vk_version *version, const dapple_set *set,
                              dapple_error *error);

/* ---- version.c: the same on the device ---- */

/* Gives a version its memory, micromap objects and chains. After a failure it can only be destroyed. */
dapple_status dp_vk_place(dapple_vk_builder *builder, dp_vk_version *version, dapple_error *error);

/* Takes it out of all lists too. NULL is fine. */
void dp_vk_version_destroy(dapple_vk_builder *builder, dp_vk_version *version);

/* Makes it a set's newest, in place of any that is still staged. */
void dp_vk_adopt(dapple_vk_set *set, dp_vk_version *version);

/* ---- stage.c ---- */

void dp_vk_fill_staging(const dapple_vk_builder *builder, const dp_vk_version *version, dp_vk_parts parts);

/* ---- fit.c ---- */

/* A placed and filled version of `baked`, within the device's limits, the set's budget and `granted` bytes.
 * `wanted` is NULL, or gets what each mesh would take but for the last. */
dapple_status dp_vk_version_create(dapple_vk_builder *builder, const dapple_set *baked,
                                   const dapple_vk_set_options *options, uint64_t granted, uint64_t *wanted,
                                   dp_vk_version **version, dapple_error *error);

#endif
