#include "cli/bake_notes.h"

#include "advice/advice.h"
#include "console/console.h"

#include <string.h>

static void list_new_masks(const dp_call *call, const dapple_scene *scene, json_t *result) {
    json_t *names = dp_json_list(result, "made_masks");
    for (uint32_t i = 0; i < scene->material_count; i++) {
        const dapple_scene_material *material = &scene->materials[i];
        if (material->file_mode != DAPPLE_ALPHA_BLEND || material->mode != DAPPLE_ALPHA_MASK)
            continue;
        dp_say(call, "Changed from BLEND to MASK at %g: %s", material->cutoff, material->name);
        json_array_append_new(names, dp_json_text(material->name));
    }
}

static void list_skipped(const dp_call *call, const dapple_scene *scene, json_t *result) {
    json_t *entries = dp_json_list(result, "skipped"), *said = json_object();
    for (uint32_t i = 0; i < scene->primitive_count; i++) {
        const dapple_scene_primitive *primitive = &scene->primitives[i];
        if (!primitive->skipped)
            continue;
        const char *material = scene->materials[primitive->material].name;
        json_array_append_new(entries,
                              json_pack("{sI sI so so}", "mesh", (json_int_t)primitive->gltf_mesh,
                                        "primitive", (json_int_t)primitive->gltf_primitive, "material",
                                        dp_json_text(material), "reason", dp_json_text(primitive->skipped)));
        /* The many primitives of one material mostly share their reason. */
        const char *last_reason = json_string_value(json_object_get(said, material));
        if (!last_reason || strcmp(last_reason, primitive->skipped) != 0)
            dp_say(call, "Not baked: %s: %s", material, primitive->skipped);
        json_object_set_new_nocheck(said, material, json_string_nocheck(primitive->skipped));
    }
    json_decref(said);
}

void dp_print_bake_notes(const dp_call *call, const dp_input *input, const dp_summary *summary,
                         json_t *result) {
    list_new_masks(call, input->scene, result);
    list_skipped(call, input->scene, result);
    for (uint32_t i = 0; i < summary->group_count; i++) {
        const dp_material_group *group = &summary->groups[i];
        const char *advice = dp_advise_on_bake(&input->scene->materials[group->material], &group->stats);
        if (advice)
            dp_warn(call, "%s: %.0f%% of '%s' is unknown and still needs the alpha test: %s", input->path,
                    100 * dapple_unknown_share(&group->stats), group->name, advice);
    }
}
