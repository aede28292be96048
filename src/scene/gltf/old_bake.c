#include "scene/gltf/old_bake.h"

#include "scene/gltf/buffers.h"
#include "scene/gltf/json.h"
#include "scene/gltf/micromap_extension.h"

/* A reference that leads nowhere is passed over. */
static uint32_t lenient_reference(const json_t *value, uint32_t count) {
    const double number = json_is_number(value) ? json_number_value(value) : -1;
    return number >= 0 && number < count ? (uint32_t)number : DAPPLE_NONE;
}

static void mark_accessor(dp_gltf *gltf, const json_t *reference, bool in_old_bake) {
    const uint32_t index = lenient_reference(reference, gltf->accessor_count);
    if (index != DAPPLE_NONE)
        gltf->accessors[index].in_old_bake = in_old_bake;
}

static void mark_view(dp_gltf *gltf, const json_t *object, const char *key, bool in_old_bake) {
    const uint32_t index = lenient_reference(json_object_get(object, key), gltf->view_count);
    if (index != DAPPLE_NONE)
        gltf->views[index].in_old_bake = in_old_bake;
}

static void mark_old_view(void *gltf, uint32_t view) {
    ((dp_gltf *)gltf)->views[view].in_old_bake = true;
}

static void keep_view(void *gltf, uint32_t view) {
    ((dp_gltf *)gltf)->views[view].in_old_bake = false;
}

static void keep_attributes(dp_gltf *gltf, const json_t *attributes) {
    const char *name;
    const json_t *reference;
    json_object_foreach((json_t *)attributes, name, reference) {
        mark_accessor(gltf, reference, false);
    }
}

/* The users of accessors other than primitives. */
static void keep_other_users(dp_gltf *gltf) {
    const json_t *nodes = json_object_get(gltf->root, "nodes"), *skins = json_object_get(gltf->root, "skins");
    const json_t *animations = json_object_get(gltf->root, "animations");
    for (size_t n = 0; n < json_array_size(nodes); n++) {
        const json_t *extensions = json_object_get(json_array_get(nodes, n), "extensions");
        keep_attributes(
            gltf, json_object_get(json_object_get(extensions, "EXT_mesh_gpu_instancing"), "attributes"));
    }
    for (size_t s = 0; s < json_array_size(skins); s++)
        mark_accessor(gltf, json_object_get(json_array_get(skins, s), "inverseBindMatrices"), false);
    for (size_t a = 0; a < json_array_size(animations); a++) {
        const json_t *samplers = json_object_get(json_array_get(animations, a), "samplers");
        for (size_t s = 0; s < json_array_size(samplers); s++) {
            mark_accessor(gltf, json_object_get(json_array_get(samplers, s), "input"), false);
            mark_accessor(gltf, json_object_get(json_array_get(samplers, s), "output"), false);
        }
    }
}

static void mark_accessors(dp_gltf *gltf, const dp_gltf_primitives *primitives) {
    for (uint32_t p = 0; p < primitives->count; p++)
        mark_accessor(gltf,
                      json_object_get(dp_stored_attachment(gltf, &primitives->items[p]), "micromapIndices"),
                      true);
    for (uint32_t p = 0; p < primitives->count; p++) {
        const json_t *targets = json_object_get(primitives->items[p].json, "targets");
        keep_attributes(gltf, primitives->items[p].attributes);
        for (size_t t = 0; t < json_array_size(targets); t++)
            keep_attributes(gltf, json_array_get(targets, t));
        mark_accessor(gltf, json_object_get(primitives->items[p].json, "indices"), false);
    }
    keep_other_users(gltf);
}

void dp_mark_old_bake(dp_gltf *gltf, const dp_gltf_primitives *primitives) {
    const json_t *micromaps = dp_stored_micromaps(gltf);
    if (!micromaps)
        return;
    mark_accessors(gltf, primitives);
    for (size_t m = 0; m < json_array_size(micromaps); m++) {
        mark_view(gltf, json_array_get(micromaps, m), "data", true);
        mark_view(gltf, json_array_get(micromaps, m), "triangles", true);
    }
    for (uint32_t a = 0; a < gltf->accessor_count; a++)
        if (gltf->accessors[a].in_old_bake)
            dp_accessor_views(gltf, &gltf->accessors[a], mark_old_view, gltf);
    /* Another baker may have put its data in views that hold other things too. */
    for (uint32_t a = 0; a < gltf->accessor_count; a++)
        if (!gltf->accessors[a].in_old_bake)
            dp_accessor_views(gltf, &gltf->accessors[a], keep_view, gltf);
    for (uint32_t i = 0; i < dp_list_size(gltf, "images"); i++)
        mark_view(gltf, dp_list_item(gltf, "images", i), "bufferView", false);
    for (uint32_t p = 0; p < primitives->count; p++)
        mark_view(gltf, primitives->items[p].draco, "bufferView", false);
}
