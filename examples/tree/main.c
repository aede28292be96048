/* Writes the example scene as a .glb file. */
#include "tree.h"

#include "base/memory.h"
#include "scene/io/output.h"

#include <jansson.h>
#include <math.h>
#include <png.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    GL_UNSIGNED_INT = 5125,
    GL_FLOAT = 5126,
    GL_REPEAT = 10497,
    GL_CLAMP_TO_EDGE = 33071
};

static const struct look {
    const char *name;
    void (*paint)(picture canvas);
    int size;
    bool cut_out;
} looks[PART_COUNT] = {[BARK] = {"Bark", paint_bark, 256, false},
                       [LEAVES] = {"Leaves", paint_leaves, 1024, true},
                       [GRASS] = {"Grass", paint_grass, 512, true}};

typedef struct document {
    json_t *root;
    dp_text binary; /* its `failed` stands for the whole document */
} document;

/* Returns the item's number in the top-level list `key`. */
static int add(document *scene, const char *key, json_t *item) {
    if (!json_object_get(scene->root, key))
        json_object_set_new(scene->root, key, json_array());
    json_t *list = json_object_get(scene->root, key);
    scene->binary.failed |= json_array_append_new(list, item) != 0;
    return (int)json_array_size(list) - 1;
}

static int add_view(document *scene, const void *data, size_t size, int stride) {
    json_t *view =
        json_pack("{sisisi}", "buffer", 0, "byteOffset", (int)scene->binary.size, "byteLength", (int)size);
    if (stride)
        json_object_set_new(view, "byteStride", json_integer(stride));
    dp_text_append(&scene->binary, data, size);
    dp_text_append(&scene->binary, "\0\0\0", -size & 3);
    return add(scene, "bufferViews", view);
}

static int add_image(document *scene, const struct look *look) {
    png_image png = {.version = PNG_IMAGE_VERSION, .format = PNG_FORMAT_RGBA};
    png.width = png.height = (png_uint_32)look->size;
    png_alloc_size_t size = (png_alloc_size_t)png.width * png.height * 8;
    const picture canvas = {look->size, dp_alloc(NULL, size, 1)};
    void *encoded = dp_alloc(NULL, size, 1);
    int view = -1;
    if (canvas.pixels && encoded) {
        look->paint(canvas);
        if (png_image_write_to_memory(&png, encoded, &size, 0, canvas.pixels, 0, NULL))
            view = add_view(scene, encoded, size, 0);
    }
    scene->binary.failed |= view < 0;
    dp_free(NULL, encoded);
    dp_free(NULL, canvas.pixels);
    return add(scene, "images",
               json_pack("{sssssi}", "name", look->name, "mimeType", "image/png", "bufferView", view));
}

static int add_material(document *scene, const struct look *look) {
    const int wrap = look->cut_out ? GL_CLAMP_TO_EDGE : GL_REPEAT, image = add_image(scene, look);
    const int sampler = add(scene, "samplers", json_pack("{sisi}", "wrapS", wrap, "wrapT", wrap));
    const int texture = add(scene, "textures", json_pack("{sisi}", "source", image, "sampler", sampler));
    return add(scene, "materials",
               json_pack("{sssssbs{s{si}sf}}", "name", look->name, "alphaMode",
                         look->cut_out ? "MASK" : "OPAQUE", "doubleSided", look->cut_out,
                         "pbrMetallicRoughness", "baseColorTexture", "index", texture, "metallicFactor",
                         0.0));
}

static json_t *accessor(int view, size_t offset, size_t count, int component, const char *type) {
    return json_pack("{sisisisiss}", "bufferView", view, "byteOffset", (int)offset, "count", (int)count,
                     "componentType", component, "type", type);
}

static json_t *extreme(const vertex *vertices, size_t count, float (*pick)(float, float)) {
    vec3 found = vertices[0].position;
    for (size_t i = 1; i < count; i++) {
        const vec3 at = vertices[i].position;
        found = (vec3){pick(found.x, at.x), pick(found.y, at.y), pick(found.z, at.z)};
    }
    return json_pack("[fff]", found.x, found.y, found.z);
}

static json_t *add_attributes(document *scene, const dp_text *bytes) {
    const size_t count = bytes->size / sizeof(vertex);
    const int view = add_view(scene, bytes->data, bytes->size, sizeof(vertex));
    json_t *positions = accessor(view, offsetof(vertex, position), count, GL_FLOAT, "VEC3");
    json_object_set_new(positions, "min", extreme((const vertex *)bytes->data, count, fminf));
    json_object_set_new(positions, "max", extreme((const vertex *)bytes->data, count, fmaxf));
    const int first = add(scene, "accessors", positions);
    add(scene, "accessors", accessor(view, offsetof(vertex, normal), count, GL_FLOAT, "VEC3"));
    add(scene, "accessors", accessor(view, offsetof(vertex, u), count, GL_FLOAT, "VEC2"));
    return json_pack("{sisisi}", "POSITION", first, "NORMAL", first + 1, "TEXCOORD_0", first + 2);
}

static json_t *add_primitive(document *scene, const part *shape, const struct look *look) {
    if (shape->vertices.failed || shape->indices.failed) {
        scene->binary.failed = true;
        return NULL;
    }
    json_t *attributes = add_attributes(scene, &shape->vertices);
    const int view = add_view(scene, shape->indices.data, shape->indices.size, 0);
    const size_t count = shape->indices.size / sizeof(uint32_t);
    const int indices = add(scene, "accessors", accessor(view, 0, count, GL_UNSIGNED_INT, "SCALAR"));
    return json_pack("{sosisi}", "attributes", attributes, "indices", indices, "material",
                     add_material(scene, look));
}

static void describe(document *scene) {
    part parts[PART_COUNT] = {0};
    grow_scene(parts);
    json_t *primitives = json_array();
    for (int i = 0; i < PART_COUNT; i++) {
        json_array_append_new(primitives, add_primitive(scene, &parts[i], &looks[i]));
        dp_free(NULL, parts[i].vertices.data);
        dp_free(NULL, parts[i].indices.data);
    }
    add(scene, "meshes", json_pack("{ssso}", "name", "Maple", "primitives", primitives));
    add(scene, "nodes", json_pack("{sssi}", "name", "Maple", "mesh", 0));
    add(scene, "scenes", json_pack("{s[i]}", "nodes", 0));
    add(scene, "buffers", json_pack("{si}", "byteLength", (int)scene->binary.size));
}

static void append_chunk(dp_text *file, const char *type, const char *data, size_t size) {
    const uint32_t padded = (uint32_t)(size + (-size & 3));
    dp_text_append(file, (const char *)&padded, 4);
    dp_text_append(file, type, 4);
    dp_text_append(file, data, size);
    dp_text_append(file, "   ", -size & 3);
}

static dapple_status save(const document *scene, const char *path, dapple_error *error) {
    char *json = scene->binary.failed ? NULL : json_dumps(scene->root, JSON_COMPACT);
    if (!json)
        return DP_OUT_OF_MEMORY(error);
    dp_text file = {0};
    dp_text_append(&file, "glTF\2\0\0\0size", 12);
    append_chunk(&file, "JSON", json, strlen(json));
    append_chunk(&file, "BIN", scene->binary.data, scene->binary.size);
    free(json);
    if (file.failed) {
        dp_free(NULL, file.data);
        return DP_OUT_OF_MEMORY(error);
    }
    const uint32_t size = (uint32_t)file.size;
    memcpy(file.data + 8, &size, 4);
    const dapple_status status = dp_write_file(path, file.data, file.size, NULL, error);
    dp_free(NULL, file.data);
    return status;
}

int main(int argc, char **argv) {
    if (argc != 2) {
        fputs("Usage: make-tree OUT.glb\n", stderr);
        return 2;
    }
    document scene = {.root = json_pack("{s{ssss}si}", "asset", "version", "2.0", "generator",
                                        "Dapple example tree", "scene", 0)};
    describe(&scene);
    dapple_error error;
    const dapple_status status = save(&scene, argv[1], &error);
    if (status != DAPPLE_OK)
        fprintf(stderr, "%s\n", error.message);
    json_decref(scene.root);
    dp_free(NULL, scene.binary.data);
    return status == DAPPLE_OK ? 0 : 2;
}
