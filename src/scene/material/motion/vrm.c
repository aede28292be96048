/* VRM 0.x and 1.0: MToon's UV animation, and expressions that change materials. */
#include "scene/io/json.h"
#include "scene/material/motion/readers.h"

#include <string.h>

#define SCROLLS "MToon scrolls or turns its texture"
#define EXPRESSION_MOVES "a VRM expression moves its texture"

/* Expressions add up: each adds its weight, from 0 to 1, times its target's distance from the value at rest.
 * So a value can fall by the sum of all falls, and rise by the sum of all rises. */
typedef struct expression_sum {
    dp_value_range rest;
    double fall, rise;
} expression_sum;

typedef struct material_sums {
    expression_sum factor, cutoff;
} material_sums;

static void add_target(expression_sum *sum, const json_t *target) {
    if (!json_is_number(target))
        return;
    const double value = (float)DP_MAX(DP_MIN(json_number_value(target), FLT_MAX), -FLT_MAX);
    sum->fall += DP_MAX(sum->rest.high - value, 0);
    sum->rise += DP_MAX(value - sum->rest.low, 0);
}

static void apply_sum(const expression_sum *sum, dp_value_range *range) {
    if (sum->fall > 0)
        dp_widen(range, sum->rest.low - sum->fall);
    if (sum->rise > 0)
        dp_widen(range, sum->rest.high + sum->rise);
}

static bool any_is_nonzero(const json_t *object, const char *const keys[3]) {
    for (int i = 0; i < 3; i++)
        if (json_number_value(json_object_get(object, keys[i])) != 0)
            return true;
    return false;
}

static void read_mtoon(dp_gltf_material *material) {
    static const char *const speeds[] = {"uvAnimationScrollXSpeedFactor", "uvAnimationScrollYSpeedFactor",
                                         "uvAnimationRotationSpeedFactor"};
    const json_t *mtoon = dp_member(material->json, "extensions", "VRMC_materials_mtoon");
    material->vertex_alpha_is_optional = mtoon != NULL;
    if (any_is_nonzero(mtoon, speeds))
        material->motion.texture_moves = SCROLLS;
}

/* Unity's offset and scale, whose v runs upwards, against those of the glTF material. */
static bool has_same_texture(dp_materials *materials, const json_t *material, const json_t *properties) {
    dp_shading_model models[DP_MAX_MODELS];
    dp_read_models(materials->gltf, material, models);
    const json_t *texture = dp_member(properties, "textureProperties", "_MainTex");
    if (texture &&
        json_number_value(texture) != json_number_value(json_object_get(models->texture_info, "index")))
        return false;
    const json_t *tiling = dp_member(properties, "vectorProperties", "_MainTex");
    if (!texture || json_array_size(tiling) != 4)
        return true;
    double unity[4];
    for (size_t i = 0; i < 4; i++)
        unity[i] = json_number_value(json_array_get(tiling, i));
    const double expected[2][3] = {{unity[2], 0, unity[0]}, {0, unity[3], 1 - unity[1] - unity[3]}};
    const dp_sampling read =
        dp_read_sampling(materials->gltf, materials->images, models->texture_info, DAPPLE_SOURCE_ALL);
    /* Exporters work both out in floats, so they may differ by rounding. */
    for (int i = 0; i < 6; i++)
        if (fabs(expected[i / 3][i % 3] - read.uv_transform[i / 3][i % 3]) > 2 * FLT_EPSILON)
            return false;
    return models->texture_info != NULL;
}

/* In VRM 0.x the glTF material is only a fallback for a Unity one, and a state must hold for both. */
static void read_unity_material(dp_materials *materials, dp_gltf_material *material,
                                const json_t *properties) {
    static const char *const speeds[] = {"_UvAnimScrollX", "_UvAnimScrollY", "_UvAnimRotation"};
    enum {
        UNITY_OPAQUE,
        UNITY_CUTOUT
    };
    const char *shader = dp_text_or_empty(json_object_get(properties, "shader"));
    if (!properties || strcmp(shader, "VRM_USE_GLTFSHADER") == 0)
        return;
    dp_motion *motion = &material->motion;
    const json_t *floats = json_object_get(properties, "floatProperties");
    const json_t *mode = json_object_get(floats, "_BlendMode"), *cutoff = json_object_get(floats, "_Cutoff");
    const json_t *factor = json_array_get(dp_member(properties, "vectorProperties", "_Color"), 3);
    material->vertex_alpha_is_optional = true;
    if (any_is_nonzero(floats, speeds))
        motion->texture_moves = SCROLLS;
    if (!has_same_texture(materials, material->json, properties))
        motion->replaced = "its VRM material reads another texture, or at another offset or scale";
    if (json_is_number(factor))
        dp_widen(&motion->factors, json_number_value(factor));
    if (json_is_number(mode) && json_number_value(mode) != UNITY_CUTOUT) {
        /* Blending is like every cutoff above 0 at once, and no alpha test is like a cutoff of 0. */
        const bool opaque = json_number_value(mode) == UNITY_OPAQUE;
        dp_widen(&motion->cutoffs, opaque ? 0 : FLT_MIN);
        dp_widen(&motion->cutoffs, opaque ? 0 : 1);
        if (opaque && materials->described[material - materials->items].file_mode == DAPPLE_ALPHA_BLEND)
            motion->replaced = "its VRM material is opaque, but its glTF fallback is blended";
    } else if (json_is_number(cutoff)) {
        dp_widen(&motion->cutoffs, json_number_value(cutoff));
    }
}

static void read_expression(dp_materials *materials, const json_t *expression, material_sums *sums) {
    const json_t *moves = json_object_get(expression, "textureTransformBinds");
    const json_t *colors = json_object_get(expression, "materialColorBinds");
    for (size_t i = 0; i < json_array_size(moves); i++) {
        dp_motion *motion = dp_motion_at(materials, json_object_get(json_array_get(moves, i), "material"));
        if (motion)
            motion->texture_moves = EXPRESSION_MOVES;
    }
    for (size_t i = 0; i < json_array_size(colors); i++) {
        const json_t *bind = json_array_get(colors, i), *material = json_object_get(bind, "material");
        if (dp_motion_at(materials, material) &&
            strcmp(dp_text_or_empty(json_object_get(bind, "type")), "color") == 0)
            add_target(&sums[(uint32_t)json_number_value(material)].factor,
                       json_array_get(json_object_get(bind, "targetValue"), 3));
    }
}

static void read_expressions(dp_materials *materials, json_t *group, material_sums *sums) {
    const char *name;
    const json_t *expression;
    json_object_foreach(group, name, expression) {
        read_expression(materials, expression, sums);
    }
}

/* VRM 0.x calls expressions blend shapes, and their binds name materials. The result is by that name. */
static json_t *list_named_binds(dp_gltf *gltf, const json_t *vrm) {
    const json_t *groups = dp_member(vrm, "blendShapeMaster", "blendShapeGroups");
    json_t *by_name = json_object();
    for (size_t g = 0; g < json_array_size(groups); g++) {
        const json_t *binds = json_object_get(json_array_get(groups, g), "materialValues");
        for (size_t b = 0; b < json_array_size(binds); b++) {
            const char *name = dp_text_or_empty(json_object_get(json_array_get(binds, b), "materialName"));
            dp_allocated(gltf, json_array_append(dp_json_list(by_name, name), json_array_get(binds, b)) == 0);
        }
    }
    return by_name;
}

static void read_named_binds(const json_t *binds, dp_motion *motion, material_sums *sums) {
    for (size_t b = 0; b < json_array_size(binds); b++) {
        const char *property = dp_text_or_empty(json_object_get(json_array_get(binds, b), "propertyName"));
        const json_t *target = json_object_get(json_array_get(binds, b), "targetValue");
        if (strcmp(property, "_Color") == 0)
            add_target(&sums->factor, json_array_get(target, 3));
        else if (strcmp(property, "_Cutoff") == 0)
            add_target(&sums->cutoff, json_array_get(target, 0));
        else if (strstr(property, "_MainTex") == property || strstr(property, "_UvAnim") == property)
            motion->texture_moves = EXPRESSION_MOVES;
    }
}

void dp_read_vrm(dp_materials *materials) {
    dp_gltf *gltf = materials->gltf;
    const json_t *vrm_0 = dp_member(gltf->root, "extensions", "VRM");
    const json_t *expressions =
        json_object_get(dp_member(gltf->root, "extensions", "VRMC_vrm"), "expressions");
    for (uint32_t m = 0; m < materials->count; m++)
        read_mtoon(&materials->items[m]);
    material_sums *sums = vrm_0 || expressions ? dp_keep(gltf, materials->count, sizeof *sums) : NULL;
    if (!sums)
        return;
    json_t *named_binds = list_named_binds(gltf, vrm_0);
    for (uint32_t m = 0; m < materials->count; m++) {
        dp_gltf_material *material = &materials->items[m];
        const json_t *properties = json_array_get(json_object_get(vrm_0, "materialProperties"), m);
        const char *name = materials->names[m] ? materials->names[m] : "";
        const char *unity_name = json_string_value(json_object_get(properties, "name"));
        read_unity_material(materials, material, properties);
        sums[m] = (material_sums){{.rest = material->motion.factors}, {.rest = material->motion.cutoffs}};
        dp_widen(&sums[m].factor.rest, dp_rest_factor(material, materials->described[m].file_alpha_factor));
        dp_widen(&sums[m].cutoff.rest, materials->described[m].cutoff);
        read_named_binds(json_object_get(named_binds, name), &material->motion, &sums[m]);
        if (unity_name && strcmp(unity_name, name) != 0)
            read_named_binds(json_object_get(named_binds, unity_name), &material->motion, &sums[m]);
    }
    json_decref(named_binds);
    read_expressions(materials, json_object_get(expressions, "preset"), sums);
    read_expressions(materials, json_object_get(expressions, "custom"), sums);
    for (uint32_t m = 0; m < materials->count; m++) {
        apply_sum(&sums[m].factor, &materials->items[m].motion.factors);
        apply_sum(&sums[m].cutoff, &materials->items[m].motion.cutoffs);
    }
}
