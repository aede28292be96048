#include "scene/gltf/nodes.h"

#include "base/memory.h"
#include "scene/gltf/accessors.h"
#include "scene/gltf/json.h"

#include <inttypes.h>

enum {
    TRANSLATION,
    ROTATION,
    SCALE,
    POSE_PARTS
};

typedef struct pose {
    double parts[POSE_PARTS][4];
} pose;

const dp_affine dp_identity = {{{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}}};

static const pose rest_pose = {{{0, 0, 0}, {0, 0, 0, 1}, {1, 1, 1}}};
static const uint32_t part_widths[POSE_PARTS] = {3, 4, 3};

static dp_affine multiply(const dp_affine *a, const dp_affine *b) {
    dp_affine product;
    for (int row = 0; row < 3; row++)
        for (int column = 0; column < 4; column++)
            product.m[row][column] = a->m[row][0] * b->m[0][column] + a->m[row][1] * b->m[1][column] +
                                     a->m[row][2] * b->m[2][column] + (column == 3 ? a->m[row][3] : 0);
    return product;
}

static dp_affine from_pose(const pose *from) {
    const double *t = from->parts[TRANSLATION], *q = from->parts[ROTATION], *s = from->parts[SCALE];
    const double x = q[0], y = q[1], z = q[2], w = q[3];
    /* Dividing by the length makes up for a quantized quaternion. */
    const double length = x * x + y * y + z * z + w * w, k = length > 0 ? 2 / length : 0;
    return (dp_affine){
        {{s[0] * (1 - k * (y * y + z * z)), s[1] * k * (x * y - z * w), s[2] * k * (x * z + y * w), t[0]},
         {s[0] * k * (x * y + z * w), s[1] * (1 - k * (x * x + z * z)), s[2] * k * (y * z - x * w), t[1]},
         {s[0] * k * (x * z - y * w), s[1] * k * (y * z + x * w), s[2] * (1 - k * (x * x + y * y)), t[2]}}};
}

static dp_affine from_columns(const double columns[16]) {
    dp_affine affine;
    for (int i = 0; i < 12; i++)
        affine.m[i % 3][i / 3] = columns[i / 3 * 4 + i % 3];
    return affine;
}

static dp_affine local_transform(dp_gltf *gltf, const json_t *node) {
    static const char *const keys[POSE_PARTS] = {"translation", "rotation", "scale"};
    double columns[16];
    if (dp_json_numbers(gltf, node, "matrix", columns, 16))
        return from_columns(columns);
    pose local = rest_pose;
    for (int part = 0; part < POSE_PARTS; part++)
        dp_json_numbers(gltf, node, keys[part], local.parts[part], part_widths[part]);
    return from_pose(&local);
}

static json_t *instancing_attributes(dp_gltf *gltf, const json_t *node) {
    return dp_json_object(gltf, dp_json_extension(gltf, node, "EXT_mesh_gpu_instancing"), "attributes");
}

static uint32_t count_instances(dp_gltf *gltf, const json_t *node) {
    json_t *attributes = instancing_attributes(gltf, node);
    uint32_t count = DAPPLE_NONE;
    const char *name;
    const json_t *value;
    json_object_foreach(attributes, name, value) {
        const dp_accessor *accessor = dp_accessor_at(gltf, attributes, name);
        if (accessor && count != DAPPLE_NONE && accessor->count != count)
            dp_damaged(gltf, attributes, name, "has another count than the attributes before it");
        else if (accessor)
            count = accessor->count;
    }
    return count == DAPPLE_NONE ? 1 : count;
}

static void link_children(dp_gltf *gltf, dp_gltf_nodes *nodes, uint32_t parent) {
    const json_t *children = dp_json_array(gltf, nodes->items[parent].json, "children");
    for (size_t i = 0; i < json_array_size(children); i++) {
        const uint32_t child = dp_json_reference_at(gltf, children, i, "nodes");
        if (child == DAPPLE_NONE)
            return;
        if (nodes->items[child].parent != DAPPLE_NONE)
            dp_damaged(gltf, json_array_get(children, i), NULL,
                       "nodes[%" PRIu32 "] is already a child of nodes[%" PRIu32
                       "], but nodes must form trees, with no cycle and no shared child",
                       child, nodes->items[child].parent);
        nodes->items[child].parent = parent;
    }
}

static void mark_default_scene(dp_gltf *gltf, dp_gltf_nodes *nodes) {
    const json_t *scene = dp_json_follow(gltf, gltf->root, "scene", "scenes");
    scene = scene ? scene : dp_list_item(gltf, "scenes", 0);
    const json_t *roots = dp_json_array(gltf, scene, "nodes");
    for (size_t i = 0; i < json_array_size(roots); i++) {
        const uint32_t root = dp_json_reference_at(gltf, roots, i, "nodes");
        if (root != DAPPLE_NONE)
            nodes->items[root].shown = true;
    }
    for (uint32_t n = 0; !scene && n < nodes->count; n++)
        nodes->items[n].shown = true;
}

/* Finishes a node after those of its ancestors that are not finished yet. Until then, `depth` is 0. */
static void place_node(dp_gltf *gltf, dp_gltf_nodes *nodes, uint32_t start, uint32_t *chain) {
    uint32_t length = 0, at = start;
    for (; at != DAPPLE_NONE && !nodes->items[at].depth; at = nodes->items[at].parent) {
        if (length == nodes->count) {
            dp_damaged(gltf, nodes->items[at].json, "children", "leads back to this node in a cycle");
            return;
        }
        chain[length++] = at;
    }
    while (length > 0) {
        dp_gltf_node *node = &nodes->items[chain[--length]];
        const dp_gltf_node *parent = node->parent == DAPPLE_NONE ? NULL : &nodes->items[node->parent];
        const dp_affine local = local_transform(gltf, node->json);
        node->world = parent ? multiply(&parent->world, &local) : local;
        node->depth = parent ? parent->depth + 1 : 1;
        node->shown = node->shown || (parent && parent->shown);
        if (node->depth > DAPPLE_MAX_NODE_DEPTH)
            dp_fail_at(gltf, DAPPLE_ERROR_LIMIT, node->json, NULL,
                       "lies deeper than the limit of %d nodes; flatten the hierarchy",
                       DAPPLE_MAX_NODE_DEPTH);
    }
}

dp_gltf_nodes dp_read_nodes(dp_gltf *gltf) {
    const uint32_t count = dp_list_size(gltf, "nodes");
    dp_gltf_nodes nodes = {dp_keep(gltf, count, sizeof *nodes.items), count};
    uint32_t *chain = dp_keep(gltf, count, sizeof *chain);
    if (dp_failed(gltf))
        return (dp_gltf_nodes){0};
    uint64_t instances = 0;
    for (uint32_t n = 0; n < count; n++) {
        dp_gltf_node *node = &nodes.items[n];
        node->json = dp_list_item(gltf, "nodes", n);
        node->parent = DAPPLE_NONE;
        node->mesh = dp_json_reference(gltf, node->json, "mesh", "meshes");
        node->instance_count = node->mesh == DAPPLE_NONE ? 0 : count_instances(gltf, node->json);
        instances += node->instance_count;
        if (instances > DAPPLE_MAX_INSTANCES)
            dp_fail_at(gltf, DAPPLE_ERROR_LIMIT, node->json, NULL,
                       "this takes the scene past the limit of %u instances; split it", DAPPLE_MAX_INSTANCES);
    }
    for (uint32_t n = 0; n < count; n++)
        link_children(gltf, &nodes, n);
    mark_default_scene(gltf, &nodes);
    for (uint32_t n = 0; n < count && !dp_failed(gltf); n++)
        place_node(gltf, &nodes, n, chain);
    return nodes;
}

/* A skinned mesh ignores its node's transform. Unbent, it goes where any one of its joints takes it. */
static dp_affine mesh_transform(dp_gltf *gltf, const dp_gltf_nodes *nodes, const dp_gltf_node *node) {
    const json_t *skin = dp_json_follow(gltf, node->json, "skin", "skins");
    const json_t *joints = dp_json_array(gltf, skin, "joints");
    const uint32_t joint =
        json_array_size(joints) ? dp_json_reference_at(gltf, joints, 0, "nodes") : DAPPLE_NONE;
    if (joint == DAPPLE_NONE)
        return node->world;
    dp_accessor *matrices = dp_accessor_at(gltf, skin, "inverseBindMatrices");
    if (!dp_accessor_load(gltf, matrices, 16, 16) || !matrices->count)
        return nodes->items[joint].world;
    float stored[16];
    double columns[16];
    dp_accessor_element(matrices, 0, stored);
    for (int i = 0; i < 16; i++)
        columns[i] = stored[i];
    const dp_affine inverse_bind = from_columns(columns);
    return multiply(&nodes->items[joint].world, &inverse_bind);
}

void dp_visit_instances(dp_gltf *gltf, const dp_gltf_nodes *nodes, const dp_gltf_node *node,
                        void (*place)(void *context, uint32_t mesh, const dp_affine *world), void *context) {
    static const char *const keys[POSE_PARTS] = {"TRANSLATION", "ROTATION", "SCALE"};
    const dp_affine base = mesh_transform(gltf, nodes, node);
    const json_t *attributes = instancing_attributes(gltf, node->json);
    dp_accessor *parts[POSE_PARTS];
    for (int part = 0; part < POSE_PARTS; part++) {
        parts[part] = dp_accessor_at(gltf, attributes, keys[part]);
        dp_accessor_load(gltf, parts[part], part_widths[part], part_widths[part]);
    }
    for (uint32_t i = 0; i < node->instance_count && !dp_failed(gltf); i++) {
        pose instance = rest_pose;
        for (int part = 0; part < POSE_PARTS; part++) {
            float numbers[4] = {0};
            if (!parts[part])
                continue;
            dp_accessor_element(parts[part], i, numbers);
            for (int k = 0; k < 4; k++)
                instance.parts[part][k] = numbers[k];
        }
        const dp_affine local = from_pose(&instance), world = multiply(&base, &local);
        place(context, node->mesh, &world);
    }
}
