/* KHR_interactivity. Its graphs change the scene through pointer/set and pointer/interpolate alone. They are
 * not run: any such node may fire, and an input that another node computes may have any valid value. */
#include "scene/material/motion/pointer.h"
#include "scene/material/motion/readers.h"

#include <stdlib.h>
#include <string.h>

static const char *operation_of(const json_t *graph, const json_t *node) {
    const json_t *number = json_object_get(node, "declaration");
    const double index = json_is_number(number) ? json_number_value(number) : -1;
    const json_t *declarations = json_object_get(graph, "declarations");
    if (index < 0 || index >= (double)json_array_size(declarations))
        return "";
    return dp_text_or_empty(json_object_get(json_array_get(declarations, (size_t)index), "op"));
}

/* One part of an input that is a constant, or NULL. */
static const json_t *constant(const json_t *socket, size_t part) {
    return json_array_get(json_object_get(socket, "value"), part);
}

/* A colour is often put together from computed red, green and blue and a constant alpha. */
static const json_t *constant_alpha(const json_t *graph, const json_t *socket) {
    const json_t *number = json_object_get(socket, "node");
    if (!json_is_integer(number))
        return constant(socket, 3);
    const json_t *source =
        json_array_get(json_object_get(graph, "nodes"), (size_t)json_integer_value(number));
    return strcmp(operation_of(graph, source), "math/combine4") == 0
               ? constant(dp_member(source, "values", "d"), 0)
               : NULL;
}

/* An easing curve stays between its ends if its two control points do. */
static bool may_overshoot(const json_t *node) {
    for (const char *const *name = (const char *const[]){"p1", "p2", NULL}; *name; name++) {
        const json_t *height = constant(dp_member(node, "values", *name), 1);
        if (!json_is_number(height) || json_number_value(height) < 0 || json_number_value(height) > 1)
            return true;
    }
    return false;
}

/* "/materials/3/..." names one. In "/materials/[i]/..." the input i is a number, and in "/materials/{r}/..."
 * the input r is a reference such as "/materials/3". NULL for a material that does not exist. */
static dp_motion *target_of(dp_materials *materials, dp_motion *of_all, const json_t *node,
                            dp_material_pointer pointer) {
    if (pointer.material_length > 2 && strchr("[{", *pointer.material)) {
        const json_t *socket = json_object_getn(json_object_get(node, "values"), pointer.material + 1,
                                                pointer.material_length - 2);
        if (json_is_number(constant(socket, 0)))
            return dp_motion_at(materials, constant(socket, 0));
        pointer = dp_parse_material_pointer(dp_text_or_empty(constant(socket, 0)));
    }
    if (!pointer.material_length || strspn(pointer.material, "0123456789") != pointer.material_length)
        return of_all;
    const unsigned long long index = strtoull(pointer.material, NULL, 10);
    return index < materials->count - 1 ? &materials->items[index].motion : NULL;
}

static void read_node(dp_materials *materials, dp_motion *of_all, const json_t *graph, const json_t *node) {
    const char *operation = operation_of(graph, node);
    const dp_material_pointer pointer =
        dp_parse_material_pointer(dp_text_or_empty(constant(dp_member(node, "configuration", "pointer"), 0)));
    /* An operation of another extension that takes such a pointer is taken to write through it. */
    if (!pointer.property || strcmp(operation, "pointer/get") == 0)
        return;
    dp_motion *motion = target_of(materials, of_all, node, pointer);
    if (!motion)
        return;
    const json_t *socket = dp_member(node, "values", "value");
    const json_t *value =
        pointer.property == DP_PROPERTY_COLOR ? constant_alpha(graph, socket) : constant(socket, 0);
    const bool known =
        json_is_number(value) && (strcmp(operation, "pointer/set") == 0 || !may_overshoot(node));
    if (pointer.property == DP_PROPERTY_TRANSMISSION)
        motion->transmits = true;
    else if (pointer.property == DP_PROPERTY_UVS)
        motion->texture_moves = "a behaviour graph moves its texture";
    else if (known)
        dp_widen(pointer.property == DP_PROPERTY_CUTOFF ? &motion->cutoffs : &motion->factors,
                 json_number_value(value));
    else if (pointer.property == DP_PROPERTY_CUTOFF)
        dp_allow_any_cutoff(motion);
    else
        dp_allow_any_factor(motion);
}

void dp_read_interactivity(dp_materials *materials, dp_motion *of_all) {
    const json_t *extension = dp_member(materials->gltf->root, "extensions", "KHR_interactivity");
    const json_t *graphs = json_object_get(extension, "graphs");
    /* Early drafts had one graph, with other names for nearly everything. */
    if (!graphs && json_array_size(json_object_get(extension, "nodes")))
        of_all->replaced =
            "a draft of KHR_interactivity that Dapple cannot read may change it; export it again";
    for (size_t g = 0; g < json_array_size(graphs); g++) {
        const json_t *graph = json_array_get(graphs, g), *nodes = json_object_get(graph, "nodes");
        for (size_t n = 0; n < json_array_size(nodes); n++)
            read_node(materials, of_all, graph, json_array_get(nodes, n));
    }
}
