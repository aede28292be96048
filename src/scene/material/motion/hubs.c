/* Hubs: the components uv-scroll and video-texture-target, on a material or on a node, and the material
 * nodes of its behaviour graphs. It has no specification, so this follows its client and its exporter. */
#include "scene/material/motion/readers.h"

#include <string.h>

enum {
    SCROLLS = 1,
    SHOWS_VIDEO = 2,
    SWAPPED = 4
};

static unsigned effects_of(const json_t *owner) {
    const json_t *components = dp_member(owner, "extensions", "MOZ_hubs_components");
    if (!components)
        components = dp_member(owner, "extensions", "HUBS_components");
    if (!components)
        components = dp_member(json_object_get(owner, "extras"), "gltfExtensions", "MOZ_hubs_components");
    const json_t *speed = dp_member(components, "uv-scroll", "speed");
    const json_t *video = json_object_get(components, "video-texture-target");
    const bool still =
        !speed || (json_is_object(speed) && json_number_value(json_object_get(speed, "x")) == 0 &&
                   json_number_value(json_object_get(speed, "y")) == 0);
    return (still ? 0 : SCROLLS) |
           (video && !json_is_false(json_object_get(video, "targetBaseColorMap")) ? SHOWS_VIDEO : 0u);
}

static void apply_effects(dp_materials *materials, uint32_t index, unsigned effects) {
    dp_gltf *gltf = materials->gltf;
    dp_gltf_material *material = &materials->items[index];
    if (effects & SHOWS_VIDEO)
        material->motion.replaced = "Hubs replaces its texture with a video";
    if (effects & SWAPPED)
        material->motion.replaced = "a behaviour graph replaces it";
    if (!(effects & SCROLLS))
        return;
    dp_shading_model models[DP_MAX_MODELS];
    dp_read_models(gltf, material->json, models);
    const json_t *info =
        models->texture_info ? models->texture_info : dp_json_object(gltf, material->json, "emissiveTexture");
    const dp_sampling read = dp_read_sampling(gltf, materials->images, info, DAPPLE_SOURCE_ALL);
    for (uint32_t i = 0; i < read.image_count; i++)
        read.images[i]->scrolls = true;
}

/* The number in a parameter that is a constant link to a node or a material, or NULL. */
static const json_t *linked(const json_t *parameters, const char *name) {
    return dp_member(json_object_get(parameters, name), "value", "index");
}

static void set_property(dp_motion *motion, const json_t *parameters, const char *property) {
    const json_t *value = dp_member(parameters, property, "value");
    const bool factor = strcmp(property, "opacity") == 0, cutoff = strcmp(property, "alphaTest") == 0;
    if ((factor || cutoff) && json_is_number(value))
        dp_widen(factor ? &motion->factors : &motion->cutoffs, json_number_value(value));
    else if (factor)
        dp_allow_any_factor(motion);
    else if (cutoff)
        dp_allow_any_cutoff(motion);
    else if (strcmp(property, "map") == 0 || strcmp(property, "alphaMap") == 0 ||
             strcmp(property, "transparent") == 0)
        motion->replaced = "a behaviour graph changes its texture or its alpha mode";
}

static void add_mesh_effects(dp_gltf *gltf, const json_t *node, unsigned effects, uint8_t *mesh_effects) {
    const uint32_t mesh = effects ? dp_json_reference(gltf, node, "mesh", "meshes") : DAPPLE_NONE;
    if (mesh != DAPPLE_NONE)
        mesh_effects[mesh] |= (uint8_t)effects;
}

static void read_graph_node(dp_materials *materials, dp_motion *of_all, const json_t *node,
                            uint8_t *mesh_effects) {
    const char *type = dp_text_or_empty(json_object_get(node, "type"));
    const json_t *parameters = json_object_get(node, "parameters");
    if (strcmp(type, "material/property/set") == 0) {
        dp_motion *motion = dp_motion_at(materials, linked(parameters, "material"));
        set_property(motion ? motion : of_all, parameters,
                     dp_text_or_empty(dp_member(node, "configuration", "property")));
    } else if (strcmp(type, "material/set") == 0) {
        const json_t *entity = linked(parameters, "entity");
        if (json_is_integer(entity))
            add_mesh_effects(materials->gltf,
                             dp_list_item(materials->gltf, "nodes", (uint32_t)json_integer_value(entity)),
                             SWAPPED, mesh_effects);
        else
            of_all->replaced = "a behaviour graph may replace it";
    }
}

void dp_read_hubs(dp_materials *materials, dp_motion *of_all) {
    dp_gltf *gltf = materials->gltf;
    const uint32_t mesh_count = dp_list_size(gltf, "meshes");
    uint8_t *mesh_effects = dp_keep(gltf, mesh_count, 1);
    if (!mesh_effects)
        return;
    const json_t *graphs = json_object_get(dp_member(gltf->root, "extensions", "MOZ_behavior"), "behaviors");
    for (size_t g = 0; g < json_array_size(graphs); g++) {
        const json_t *nodes = json_object_get(json_array_get(graphs, g), "nodes");
        for (size_t n = 0; n < json_array_size(nodes); n++)
            read_graph_node(materials, of_all, json_array_get(nodes, n), mesh_effects);
    }
    const json_t *nodes = json_object_get(gltf->root, "nodes");
    for (size_t n = 0; n < json_array_size(nodes); n++)
        add_mesh_effects(gltf, json_array_get(nodes, n), effects_of(json_array_get(nodes, n)), mesh_effects);
    for (uint32_t m = 0; m < mesh_count; m++) {
        const json_t *primitives =
            mesh_effects[m] ? json_object_get(dp_list_item(gltf, "meshes", m), "primitives") : NULL;
        for (size_t p = 0; p < json_array_size(primitives); p++) {
            const uint32_t index =
                dp_json_reference(gltf, json_array_get(primitives, p), "material", "materials");
            apply_effects(materials, DP_MIN(index, materials->count - 1), mesh_effects[m]);
        }
    }
    for (uint32_t m = 0; m < materials->count; m++)
        apply_effects(materials, m, effects_of(materials->items[m].json));
}
