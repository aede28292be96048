#include "scene/material/materials.h"

#include "scene/gltf/json.h"

#include <math.h>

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
    return described;
}

dapple_material_settings dp_resolve_material(const dp_materials *materials, uint32_t index,
                                             dapple_material *material) {
    const char *name = json_string_value(json_object_get(materials->items[index].json, "name"));
    return dapple_settings_resolve(materials->settings, index, name, material);
}

void dp_read_materials(dp_materials *materials) {
    dp_gltf *gltf = materials->gltf;
    const uint32_t count = dp_list_size(gltf, "materials") + 1;
    materials->items = dp_keep(gltf, count, sizeof *materials->items);
    materials->described = dp_keep(gltf, count, sizeof *materials->described);
    materials->count = count;
    for (uint32_t m = 0; m < count && !dp_failed(gltf); m++) {
        dp_gltf_material *material = &materials->items[m];
        material->json = dp_list_item(gltf, "materials", m);
        material->cutoffs = material->factors = (dp_value_range){INFINITY, -INFINITY};
        material->settings = dp_resolve_material(materials, m, NULL);
        materials->described[m] = describe(gltf, material->json, m);
        const dapple_alpha_mode mode = materials->described[m].file_mode;
        if (mode != DAPPLE_ALPHA_OPAQUE && material->settings.skip)
            material->skip_reason = "the settings skip it";
        else if (mode == DAPPLE_ALPHA_BLEND && material->settings.blend == DAPPLE_BLEND_SKIP)
            material->skip_reason = "the settings skip blended materials";
    }
}
