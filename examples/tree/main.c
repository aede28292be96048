/* Writes the example scene as a .glb file. */
#include "tree.h"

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

static const struct material {
    const char *name;
    void (*paint)(picture canvas);
    int size;
    bool cut_out;
} materials[PART_COUNT] = {[BARK] = {"Bark", paint_bark, 256, false},
                           [LEAVES] = {"Leaves", paint_leaves, 1024, true},
                           [GRASS] = {"Grass", paint_grass, 512, true}};

typedef struct document {
    json_t *root;
    byte_array binary;
} document;

static void require(bool succeeded, const char *what) {
    if (succeeded)
        return;
    perror(what);
    exit(2);
}

void append(byte_array *array, const void *data, size_t size) {
    if (array->size + size >= array->capacity) {
        array->capacity = 2 * (array->size + size) + 1;
        array->data = realloc(array->data, array->capacity);
        require(array->data, "make-tree");
    }
    memcpy(array->data + array->size, data, size);
    array->size += size;
}

/* Returns the item's number in the top-level list `key`. */
static int add(document *scene, const char *key, json_t *item) {
    if (!json_object_get(scene->root, key))
        json_object_set_new(scene->root, key, json_array());
    json_t *list = json_object_get(scene->root, key);
    require(json_array_append_new(list, item) == 0, key);
    return (int)json_array_size(list) - 1;
}

static int add_view(document *scene, const void *data, size_t size, int stride) {
    json_t *view =
        json_pack("{sisisi}", "buffer", 0, "byteOffset", (int)scene->binary.size, "byteLength", (int)size);
    if (stride)
        json_object_set_new(view, "byteStride", json_integer(stride));
    append(&scene->binary, data, size);
    append(&scene->binary, "\0\0\0", -size & 3);
    return add(scene, "bufferViews", view);
}

static int add_image(document *scene, const struct material *material) {
    png_image png = {.version = PNG_IMAGE_VERSION, .format = PNG_FORMAT_RGBA};
    png.width = png.height = (png_uint_32)material->size;
    png_alloc_size_t size = (png_alloc_size_t)png.width * png.height * 8;
    const picture canvas = {material->size, malloc(size)};
    void *encoded = malloc(size);
    require(canvas.pixels && encoded, material->name);
    material->paint(canvas);
    require(png_image_write_to_memory(&png, encoded, &size, 0, canvas.pixels, 0, NULL), material->name);
    const int view = add_view(scene, encoded, size, 0);
    free(encoded);
    free(canvas.pixels);
    return add(scene, "images",
               json_pack("{sssssi}", "name", material->name, "mimeType", "image/png", "bufferView", view));
}

static int add_material(document *scene, const struct material *material) {
    const int wrap = material->cut_out ? GL_CLAMP_TO_EDGE : GL_REPEAT, image = add_image(scene, material);
    const int sampler = add(scene, "samplers", json_pack("{sisi}", "wrapS", wrap, "wrapT", wrap));
    const int texture = add(scene, "textures", json_pack("{sisi}", "source", image, "sampler", sampler));
    return add(scene, "materials",
               json_pack("{sssssbs{s{si}sf}}", "name", material->name, "alphaMode",
                         material->cut_out ? "MASK" : "OPAQUE", "doubleSided", material->cut_out,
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

static json_t *add_attributes(document *scene, const byte_array *bytes) {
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

static json_t *add_primitive(document *scene, const part *shape, const struct material *material) {
    json_t *attributes = add_attributes(scene, &shape->vertices);
    const int view = add_view(scene, shape->indices.data, shape->indices.size, 0);
    const size_t count = shape->indices.size / sizeof(uint32_t);
    const int indices = add(scene, "accessors", accessor(view, 0, count, GL_UNSIGNED_INT, "SCALAR"));
    return json_pack("{sosisi}", "attributes", attributes, "indices", indices, "material",
                     add_material(scene, material));
}

static void describe(document *scene) {
    part parts[PART_COUNT] = {0};
    grow_scene(parts);
    json_t *primitives = json_array();
    for (int i = 0; i < PART_COUNT; i++) {
        json_array_append_new(primitives, add_primitive(scene, &parts[i], &materials[i]));
        free(parts[i].vertices.data);
        free(parts[i].indices.data);
    }
    add(scene, "meshes", json_pack("{ssso}", "name", "Maple", "primitives", primitives));
    add(scene, "nodes", json_pack("{sssi}", "name", "Maple", "mesh", 0));
    add(scene, "scenes", json_pack("{s[i]}", "nodes", 0));
    add(scene, "buffers", json_pack("{si}", "byteLength", (int)scene->binary.size));
}

static void append_chunk(byte_array *file, const char *type, const char *data, size_t size) {
    const uint32_t padded = (uint32_t)(size + (-size & 3));
    append(file, &padded, 4);
    append(file, type, 4);
    append(file, data, size);
    append(file, "   ", -size & 3);
}

static void save(const document *scene, const char *path) {
    char *json = json_dumps(scene->root, JSON_COMPACT);
    require(json, path);
    byte_array glb = {0};
    append(&glb, "glTF\2\0\0\0size", 12);
    append_chunk(&glb, "JSON", json, strlen(json));
    append_chunk(&glb, "BIN", scene->binary.data, scene->binary.size);
    const uint32_t size = (uint32_t)glb.size;
    memcpy(glb.data + 8, &size, 4);
    FILE *file = fopen(path, "wb");
    require(file && fwrite(glb.data, 1, size, file) == size && fclose(file) == 0, path);
    free(glb.data);
    free(json);
}

int main(int argc, char **argv) {
    if (argc != 2) {
        fputs("Usage: make-tree OUT.glb\n", stderr);
        return 2;
    }
    document scene = {.root = json_pack("{s{ssss}si}", "asset", "version", "2.0", "generator",
                                        "Dapple example tree", "scene", 0)};
    describe(&scene);
    save(&scene, argv[1]);
    json_decref(scene.root);
    free(scene.binary.data);
    return 0;
}
