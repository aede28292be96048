/* KHR_animation_pointer. */
#include "scene/gltf/accessors.h"
#include "scene/material/motion/pointer.h"
#include "scene/material/motion/readers.h"

#include <stdlib.h>

enum {
    LINEAR,
    STEP,
    CUBIC_SPLINE
};

static const char *const interpolations[] = {"LINEAR", "STEP", "CUBICSPLINE", NULL};

static float last_number(const dp_accessor *accessor, uint32_t index) {
    float numbers[4];
    dp_accessor_element(accessor, index, numbers);
    return numbers[accessor->width - 1];
}

/* The values that an animation's sampler takes. Many channels may share one. */
typedef struct sampler_range {
    dp_value_range range;
    bool scanned, not_finite;
} sampler_range;

static void widen(sampler_range *found, float value) {
    if (isfinite(value))
        dp_widen(&found->range, value);
    else
        found->not_finite = true;
}

/* A spline can overshoot its keys, but stays within its Bezier control points. */
static void widen_by_spline(sampler_range *found, const dp_accessor *times, const dp_accessor *values) {
    for (uint32_t key = 0; key < DP_MIN(times->count, values->count / 3); key++) {
        const float value = last_number(values, 3 * key + 1), time = last_number(times, key);
        const float before = key > 0 ? time - last_number(times, key - 1) : 0;
        const float until = key + 1 < times->count ? last_number(times, key + 1) - time : 0;
        widen(found, value);
        widen(found, value - before * last_number(values, 3 * key) / 3);
        widen(found, value + until * last_number(values, 3 * key + 2) / 3);
    }
}

/* By the last of the `width` numbers of each value. */
static void widen_by_channel(dp_gltf *gltf, const json_t *samplers, sampler_range *ranges,
                             const json_t *channel, uint32_t width, dp_motion *motion,
                             dp_value_range *range) {
    const uint32_t number = dp_json_count(gltf, channel, "sampler", DAPPLE_NONE);
    const json_t *sampler = json_array_get(samplers, number);
    if (!sampler) {
        dp_damaged(gltf, channel, "sampler", "names none of the animation's samplers");
        return;
    }
    dp_json_need(gltf, sampler, "input");
    dp_json_need(gltf, sampler, "output");
    dp_accessor *times = dp_accessor_at(gltf, sampler, "input");
    dp_accessor *values = dp_accessor_at(gltf, sampler, "output");
    if (!dp_accessor_load(gltf, times, 1, 1) || !dp_accessor_load(gltf, values, width, width))
        return;
    sampler_range *found = &ranges[number];
    if (!found->scanned) {
        *found = (sampler_range){dp_no_motion().factors, .scanned = true};
        if (dp_json_choice(gltf, sampler, "interpolation", interpolations) == CUBIC_SPLINE)
            widen_by_spline(found, times, values);
        else
            for (uint32_t key = 0; key < values->count; key++)
                widen(found, last_number(values, key));
    }
    dp_join_ranges(range, found->range);
    if (found->not_finite)
        motion->replaced = "its animation holds a value that is not finite";
}

static void read_channel(dp_materials *materials, const json_t *samplers, sampler_range *ranges,
                         const json_t *channel) {
    dp_gltf *gltf = materials->gltf;
    const json_t *extension =
        dp_json_extension(gltf, dp_json_object(gltf, channel, "target"), "KHR_animation_pointer");
    const dp_material_pointer pointer =
        dp_parse_material_pointer(dp_json_string(gltf, extension, "pointer", ""));
    const unsigned long long index = strtoull(pointer.material, NULL, 10);
    if (!pointer.property || index >= materials->count - 1 ||
        !dp_may_have_alpha_test(materials, (uint32_t)index))
        return;
    dp_motion *motion = &materials->items[index].motion;
    if (pointer.property == DP_PROPERTY_TRANSMISSION)
        motion->transmits = true;
    else if (pointer.property == DP_PROPERTY_UVS)
        motion->texture_moves = "an animation moves its texture";
    else
        widen_by_channel(gltf, samplers, ranges, channel, pointer.property == DP_PROPERTY_COLOR ? 4 : 1,
                         motion,
                         pointer.property == DP_PROPERTY_CUTOFF ? &motion->cutoffs : &motion->factors);
}

void dp_read_animations(dp_materials *materials) {
    dp_gltf *gltf = materials->gltf;
    for (uint32_t a = 0; a < dp_list_size(gltf, "animations"); a++) {
        const json_t *animation = dp_list_item(gltf, "animations", a);
        const json_t *samplers = dp_json_objects(gltf, animation, "samplers");
        const json_t *channels = dp_json_objects(gltf, animation, "channels");
        sampler_range *ranges = dp_keep(gltf, json_array_size(samplers), sizeof *ranges);
        for (size_t c = 0; ranges && c < json_array_size(channels); c++)
            read_channel(materials, samplers, ranges, json_array_get(channels, c));
    }
}
