#include "cli/freshness.h"

#include "base/memory.h"
#include "console/console.h"
#include "export/exchange.h"

#include <dapple/fingerprint.h>

#define MAX_STALE_LINES 8

json_t *dp_list_primitive(const dp_call *call, const char *list, const dapple_scene *scene, uint32_t mesh) {
    const dapple_scene_primitive *primitive = dapple_scene_mesh_primitive(scene, mesh);
    json_t *entry =
        json_pack("{sI sI so so}", "mesh", (json_int_t)primitive->gltf_mesh, "primitive",
                  (json_int_t)primitive->gltf_primitive, "mesh_name", dp_json_text(primitive->mesh_name),
                  "material", dp_json_text(scene->materials[primitive->material].name));
    return json_array_append_new(dp_json_list(call->json, list), entry) == 0 ? entry : NULL;
}

static void print_changes(dp_call *call, const dp_input *input, const dapple_fingerprint *now) {
    uint32_t all_changes = 0, stale = 0;
    char text[DAPPLE_CHANGES_TEXT_SIZE];
    for (uint32_t m = 0; m < input->set->mesh_count; m++) {
        const uint32_t changes = dapple_fingerprint_changes(&input->set->meshes[m].fingerprint, &now[m]);
        if (!changes)
            continue;
        all_changes |= changes;
        dapple_describe_changes(changes, text);
        json_object_set_new(dp_list_primitive(call, "stale_primitives", input->scene, m), "changed",
                            json_string(text));
        const dapple_scene_primitive *primitive = dapple_scene_mesh_primitive(input->scene, m);
        if (stale++ < MAX_STALE_LINES)
            dp_say(call, "Stale: '%s', primitive %u: changed %s", primitive->mesh_name,
                   primitive->gltf_primitive, text);
    }
    call->check_failed = stale > 0;
    if (!stale)
        return;
    dp_say(call, "The bake of %u primitive%s is stale (changed: %s). Bake it again.", stale, dp_plural(stale),
           dapple_describe_changes(all_changes, text));
    json_object_set_new(call->json, "changed", json_string(text));
}

dapple_status dp_check_fingerprints(dp_call *call, const dp_input *input, dapple_error *error) {
    const dapple_scene *scene = input->scene;
    if (!dp_input_has_fingerprints(input))
        return DAPPLE_OK;
    dapple_fingerprint *now = dp_alloc(&call->host, scene->mesh_count, sizeof *now);
    if (!now)
        return DP_OUT_OF_MEMORY(error);
    const dapple_status status =
        dapple_fingerprint_meshes(scene->meshes, scene->mesh_count, &call->host, now, error);
    if (status == DAPPLE_OK)
        print_changes(call, input, now);
    dp_free(&call->host, now);
    return status;
}

bool dp_check_pack_primitives(dp_call *call, const dp_input *input) {
    dapple_error mismatch;
    if (!input->pack || dp_pack_check_scene(input->pack, input->scene, &mismatch) == DAPPLE_OK)
        return true;
    dp_say(call, "Stale: %s", mismatch.message);
    json_object_set_new(call->json, "changed", dp_json_text(mismatch.message));
    call->check_failed = true;
    return false;
}
