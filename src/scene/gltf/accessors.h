/* Accessors: typed, strided arrays. glTF is little-endian, as is every machine that Dapple runs on. */
#ifndef DP_GLTF_ACCESSORS_H
#define DP_GLTF_ACCESSORS_H

#include "scene/gltf/component.h"
#include "scene/gltf/document.h"

typedef struct dp_accessor {
    const json_t *json;
    uint32_t count, width; /* elements, and the numbers in each */
    dp_component component;
    bool normalized;
    uint32_t view;    /* or DAPPLE_NONE */
    bool in_old_bake; /* as in dp_buffer_view */

    /* Once loaded, with sparse values in place. */
    const uint8_t *data;
    size_t stride;

    /* Made on demand, once, as many primitives may share an accessor. */
    const float *floats;
    const uint8_t *packed;
    uint64_t index_bound;
    uint32_t not_zero, not_one;
    bool scanned;
} dp_accessor;

/* Lists them all, and checks that each lies within its views. */
void dp_read_accessors(dp_gltf *gltf);

/* The one that `object`.`key` refers to, or NULL. */
dp_accessor *dp_accessor_at(dp_gltf *gltf, const json_t *object, const char *key);

/* Calls `visit` for each view that an accessor reads. */
void dp_accessor_views(dp_gltf *gltf, const dp_accessor *accessor,
                       void (*visit)(void *context, uint32_t view), void *context);

/* Loads an accessor, whose elements must have `least` to `most` numbers. False if it is NULL or fails. */
bool dp_accessor_load(dp_gltf *gltf, dp_accessor *accessor, uint32_t least, uint32_t most);

/* The same for single whole numbers. */
bool dp_accessor_load_indices(dp_gltf *gltf, dp_accessor *accessor);

/* The rest take a loaded accessor. NULL comes only with a failure. */

void dp_accessor_element(const dp_accessor *accessor, uint32_t index, float *numbers);

/* With no gaps, and aligned: as floats, or as stored. */
const float *dp_accessor_floats(dp_gltf *gltf, dp_accessor *accessor);
const void *dp_accessor_packed(dp_gltf *gltf, dp_accessor *accessor);

/* One more than its highest index. */
uint64_t dp_accessor_index_bound(dp_gltf *gltf, dp_accessor *accessor);

/* Sets `not_zero` and `not_one`: a bit for each of an element's numbers that is anywhere other than that. */
const dp_accessor *dp_accessor_scan(dp_accessor *accessor);

/* From its number `first` on, in place if the core can read its type. */
dapple_attribute dp_accessor_attribute(dp_gltf *gltf, dp_accessor *accessor, uint32_t first);

#endif
