#include "scene/material/animation.h"

#include "base/memory.h"
#include "scene/gltf/accessors.h"
#include "scene/gltf/json.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    LINEAR,
    STEP,
    CUBIC_SPLINE
};

static const char *const interpolations[] = {"LINEAR", "STEP", "CUBICSPLINE", NULL};

static const struct {
    const char *factor, *texture;
} models[] = {{"/pbrMetallicRoughness/baseColorFactor", "/pbrMetallicRoughness/baseColorTexture"},
              {"/extensions/" DP_SPECULAR_GLOSSINESS "/diffuseFactor",
               "/extensions/" DP_SPECULAR_GLOSSINESS "/diffuseTexture"}};

/* What follows `start` in `text`, or NULL if it starts otherwise. */
static const char *after(const char *text, const char *start) {
    return strncmp(text, start, strlen(start)) == 0 ? text + strlen(start) : NULL;
}

static float last_number(const dp_accessor *accessor, uint32_t index) {
    float numbers[4];
    dp_accessor_element(accessor, index, numbers);
    return numbers[accessor->width - 1];
}

static void widen(dp_gltf_material *material, dp_value_range *span, float value) {
    if (isfinite(value))
        *span = (dp_value_range){DP_MIN(span->low, value), DP_MAX(span->high, value)};
    else
        material->unbakeable = "its animation holds a value that is not finite";
}

/* A spline can overshoot its keys, but stays within its Bezier control points. */
static void widen_by_spline(dp_gltf_material *material, dp_value_range *span, const dp_accessor *times,
                            const dp_accessor *values) {
    for (uint32_t key = 0; key < DP_MIN(times->count, values->count / 3); key++) {
        const float value = last_number(values, 3 * key + 1), time = last_number(times, key);
        const float before = key > 0 ? time - last_number(times, key - 1) : 0;
        const float until = key + 1 < times->count ? last_number(times, key + 1) - time : 0;
        widen(material, span, value);
        widen(material, span, value - before * last_number(values, 3 * key) / 3);
        widen(material, span, value + until * last_number(values, 3 * key + 2) / 3);
    }
}

/* By the last of the `width` numbers of each value. */
static void widen_by_channel(dp_gltf *gltf, const json_t *samplers, const json_t *channel, uint32_t width,
                             dp_gltf_material *material, dp_value_range *span) {
    const json_t *sampler = json_array_get(samplers, dp_json_count(gltf, channel, "sampler", DAPPLE_NONE));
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
    if (dp_json_choice(gltf, sampler, "interpolation", interpolations) == CUBIC_SPLINE)
        widen_by_spline(material, span, times, values);
    else
        for (uint32_t key = 0; key < values->count; key++)
            widen(material, span, last_number(values, key));
}

static void read_channel(dp_materials *materials, const json_t *samplers, const json_t *channel) {
    dp_gltf *gltf = materials->gltf;
    const json_t *extension =
        dp_json_extension(gltf, dp_json_object(gltf, channel, "target"), "KHR_animation_pointer");
    const char *number = after(dp_json_string(gltf, extension, "pointer", ""), "/materials/");
    char *property = NULL;
    const unsigned long index = number ? strtoul(number, &property, 10) : 0;
    if (!number || index >= dp_list_size(gltf, "materials"))
        return;
    dp_gltf_material *material = &materials->items[index];
    dapple_scene_material *described = &materials->described[index];
    if (strstr(property, "/transmissionFactor") || strstr(property, "/diffuseTransmissionFactor"))
        described->transmissive = true;
    if (described->file_mode == DAPPLE_ALPHA_OPAQUE)
        return;
    if (strcmp(property, "/alphaCutoff") == 0)
        widen_by_channel(gltf, samplers, channel, 1, material, &material->cutoffs);
    for (size_t m = 0; m < DP_COUNT(models); m++) {
        const char *part = after(property, models[m].factor);
        if (part && (!*part || strcmp(part, "/3") == 0))
            widen_by_channel(gltf, samplers, channel, *part ? 1 : 4, material, &material->factors);
        if (after(property, models[m].texture))
            material->unbakeable = "an animation moves its texture";
    }
}

void dp_read_animations(dp_materials *materials) {
    dp_gltf *gltf = materials->gltf;
    for (uint32_t a = 0; a < dp_list_size(gltf, "animations"); a++) {
        const json_t *animation = dp_list_item(gltf, "animations", a);
        const json_t *samplers = dp_json_objects(gltf, animation, "samplers");
        const json_t *channels = dp_json_objects(gltf, animation, "channels");
        for (size_t c = 0; c < json_array_size(channels); c++)
            read_channel(materials, samplers, json_array_get(channels, c));
    }
}
