#include "scene/material/materials.h"

#include "scene/gltf/json.h"

static bool is_transmissive(dp_gltf *gltf, const json_t *material) {
    const json_t *clear = dp_json_extension(gltf, material, "KHR_materials_transmission");
    const json_t *diffuse = dp_json_extension(gltf, material, "KHR_materials_diffuse_transmission");
    return dp_json_real(gltf, clear, "transmissionFactor", 0) > 0 ||
           dp_json_real(gltf, diffuse, "diffuseTransmissionFactor", 0) > 0;
}

static dapple_scene_material describe(dp_gltf *gltf, const json_t *json, uint32_t index) {
    static const char *const modes[] = {"OPAQUE", "MASK", "BLEND", NULL};
    dapple_scene_material described = {.name = "default material"};
    if (json)
        described.name = dp_json_name(gltf, json, "material", index);
    described.mode = described.file_mode = (dapple_alpha_mode)dp_json_choice(gltf, json, "alphaMode", modes);
    described.cutoff = (float)dp_json_real(gltf, json, "alphaCutoff", DP_DEFAULT_CUTOFF);
    described.double_sided = dp_json_flag(gltf, json, "doubleSided");
    described.transmissive = is_transmissive(gltf, json);
    dp_shading_model models[DP_MAX_MODELS];
    dp_read_models(gltf, json, models);
    for (int i = 0; i < 4; i++)
        described.base_color[i] = (float)models[0].factor[i];
    described.file_alpha_factor = described.base_color[3];
    return described;
}

static void apply_settings(dp_materials *materials, uint32_t index) {
    dp_gltf_material *material = &materials->items[index];
    const dapple_material_settings settings = material->settings =
        dp_apply_settings(materials->settings, &materials->origins[index], NULL);
    const dapple_alpha_mode mode = materials->described[index].file_mode;
    if (mode == DAPPLE_ALPHA_OPAQUE)
        material->settings.opaque_as_mask &= !settings.skip;
    else if (settings.skip)
        material->skip_reason = "the settings skip it";
    else if (mode == DAPPLE_ALPHA_BLEND && settings.blend == DAPPLE_BLEND_SKIP)
        material->skip_reason = "the settings skip blended materials";
    if (settings.alpha_image && !material->skip_reason && dp_may_have_alpha_test(materials, index))
        dp_add_dependency(materials->gltf, settings.alpha_image);
}

void dp_read_materials(dp_materials *materials) {
    dp_gltf *gltf = materials->gltf;
    const uint32_t count = materials->count = dp_list_size(gltf, "materials") + 1;
    materials->items = dp_keep(gltf, count, sizeof *materials->items);
    materials->described = dp_keep(gltf, count, sizeof *materials->described);
    materials->names = dp_keep(gltf, count, sizeof *materials->names);
    materials->origins = dp_keep(gltf, count, sizeof *materials->origins);
    for (uint32_t m = 0; m < count && !dp_failed(gltf); m++) {
        const json_t *json = materials->items[m].json = dp_list_item(gltf, "materials", m);
        materials->items[m].motion = dp_no_motion();
        materials->described[m] = describe(gltf, json, m);
        materials->names[m] = json_string_value(json_object_get(json, "name"));
    }
    if (dp_failed(gltf))
        return;
    dp_find_origins(materials->settings, materials->names, count, materials->origins);
    for (uint32_t m = 0; m < count; m++)
        apply_settings(materials, m);
}
