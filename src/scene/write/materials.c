#include "scene/write/output_document.h"

static void write_alpha_factor(dp_output_document *out, uint32_t index, float factor) {
    dp_shading_model models[DP_MAX_MODELS];
    for (uint32_t m = dp_read_models(out->gltf, out->scene->materials.items[index].json, models); m-- > 0;) {
        const double *color = models[m].factor;
        if ((float)color[3] == factor)
            continue;
        json_t *json = dp_edit_item(out, "materials", index);
        json = models[m].specular
                   ? dp_edit_object(out, dp_edit_object(out, json, "extensions"), DP_SPECULAR_GLOSSINESS)
                   : dp_edit_object(out, json, "pbrMetallicRoughness");
        dp_put(out, json, dp_factor_key(&models[m]),
               json_pack("[ffff]", color[0], color[1], color[2], (double)factor));
    }
}

void dp_place_materials(dp_output_document *out) {
    /* The last one is glTF's default material, which the file does not hold. */
    for (uint32_t m = 0; m + 1 < out->scene->materials.count; m++) {
        const dp_gltf_material *material = &out->scene->materials.items[m];
        const dapple_scene_material *described = &out->scene->view.materials[m];
        if (described->mode != DAPPLE_ALPHA_OPAQUE && material->tests && !material->skip_reason &&
            material->settings.alpha_factor >= 0)
            write_alpha_factor(out, m, material->settings.alpha_factor);
        if (described->mode == described->file_mode)
            continue;
        json_t *json = dp_edit_item(out, "materials", m);
        dp_put(out, json, "alphaMode", json_string("MASK"));
        dp_put(out, json, "alphaCutoff", json_real(described->cutoff));
    }
}
