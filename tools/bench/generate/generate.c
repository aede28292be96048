/* Each material has a texture of its own, and one sheet of quads that covers it. */
#include "bench/generate/generate.h"

#include "base/memory.h"
#include "scene/image/image.h"
#include "scene/io/output.h"
#include "scene/io/path.h"
#include "scene/io/text.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

typedef struct recipe {
    const char *name;
    uint32_t materials;
    uint32_t texture_size, leaf_size; /* the one is a multiple of the other */
    uint32_t quads_across;
} recipe;

static const recipe recipes[] = {{"two_triangles", 1, 4096, 64, 1},
                                 {"texture_16k", 1, 16384, 512, 100},
                                 {"tiny_1m", 1, 1024, 64, 708},
                                 {"triangles_10m", 1, 8192, 256, 2237},
                                 {"materials_5000", 5000, 256, 64, 8}};

enum {
    GL_UNSIGNED_INT = 5125,
    GL_FLOAT = 5126
};

typedef struct document {
    json_t *root;
    dp_output output;
    size_t buffer_size;
} document;

static int append(const document *scene, const char *list, json_t *item) {
    json_array_append_new(json_object_get(scene->root, list), item);
    return (int)json_array_size(json_object_get(scene->root, list)) - 1;
}

static dapple_status add_view(document *scene, const void *data, size_t size, int *view,
                              dapple_error *error) {
    *view = append(scene, "bufferViews",
                   json_pack("{sisIsI}", "buffer", 0, "byteOffset", (json_int_t)scene->buffer_size,
                             "byteLength", (json_int_t)size));
    scene->buffer_size += size + (-size & 3);
    DP_TRY(dp_output_write(&scene->output, data, size, error));
    return dp_output_write(&scene->output, "\0\0\0", -size & 3, error);
}

static dapple_status add_image(document *scene, const recipe *plan, uint32_t seed, int *view,
                               dapple_error *error) {
    const uint32_t side = plan->texture_size;
    uint8_t *pixels = dp_alloc(NULL, (size_t)side * side, 2), *png = NULL;
    if (!pixels)
        return DP_OUT_OF_MEMORY(error);
    bench_paint_leaves(pixels, side, plan->leaf_size, seed);
    size_t size;
    dapple_status status = dp_png_encode(pixels, side, side, 2, NULL, &png, &size, error);
    if (status == DAPPLE_OK)
        status = add_view(scene, png, size, view, error);
    dp_free(NULL, pixels);
    dp_free(NULL, png);
    return status;
}

static dapple_status add_material(document *scene, const recipe *plan, uint32_t seed, dapple_error *error) {
    int view;
    DP_TRY(add_image(scene, plan, seed, &view, error));
    const int image =
        append(scene, "images", json_pack("{sssi}", "mimeType", "image/png", "bufferView", view));
    const int texture = append(scene, "textures", json_pack("{si}", "source", image));
    append(scene, "materials",
           json_pack("{sssbs{s{si}}}", "alphaMode", "MASK", "doubleSided", 1, "pbrMetallicRoughness",
                     "baseColorTexture", "index", texture));
    return DAPPLE_OK;
}

/* Inner vertices are shaken, so that no two triangles are alike. */
static void lay_sheet(uint32_t quads, float (*positions)[3], float (*uvs)[2], uint32_t *indices) {
    const uint32_t row = quads + 1;
    for (uint32_t i = 0; i < row * row; i++) {
        const uint32_t place[2] = {i % row, i / row};
        for (uint32_t axis = 0; axis < 2; axis++) {
            const float shake = place[axis] % quads ? 0.4f * (bench_noise(axis, i) - 0.5f) : 0;
            positions[i][axis] = uvs[i][axis] = ((float)place[axis] + shake) / (float)quads;
        }
        positions[i][2] = 0;
        if (place[0] < quads && place[1] < quads) {
            memcpy(indices, (const uint32_t[]){i, i + 1, i + row, i + 1, i + row + 1, i + row}, 6 * sizeof i);
            indices += 6;
        }
    }
}

/* Accessors 0, 1 and 2 are positions, UVs and indices. */
static dapple_status add_sheet(document *scene, uint32_t quads, dapple_error *error) {
    const size_t vertices = (size_t)(quads + 1) * (quads + 1);
    const size_t counts[3] = {vertices, vertices, 6 * (size_t)quads * quads}, sizes[3] = {12, 8, 4};
    static const char *const types[3] = {"VEC3", "VEC2", "SCALAR"};
    void *arrays[3];
    for (int i = 0; i < 3; i++)
        arrays[i] = dp_alloc(NULL, counts[i], sizes[i]);
    dapple_status status = arrays[0] && arrays[1] && arrays[2] ? DAPPLE_OK : DP_OUT_OF_MEMORY(error);
    if (status == DAPPLE_OK)
        lay_sheet(quads, arrays[0], arrays[1], arrays[2]);
    for (int i = 0, view = 0; i < 3; i++) {
        if (status == DAPPLE_OK)
            status = add_view(scene, arrays[i], counts[i] * sizes[i], &view, error);
        json_t *accessor =
            json_pack("{sisisIss}", "bufferView", view, "componentType", i < 2 ? GL_FLOAT : GL_UNSIGNED_INT,
                      "count", (json_int_t)counts[i], "type", types[i]);
        if (i == 0)
            json_object_update_new(accessor, json_pack("{s[iii]s[iii]}", "min", 0, 0, 0, "max", 1, 1, 0));
        append(scene, "accessors", accessor);
        dp_free(NULL, arrays[i]);
    }
    return status;
}

static dapple_status write_buffer(document *scene, const recipe *plan, dapple_error *error) {
    DP_TRY(add_sheet(scene, plan->quads_across, error));
    json_t *nodes = json_array();
    append(scene, "scenes", json_pack("{so}", "nodes", nodes));
    for (int m = 0; m < (int)plan->materials; m++) {
        DP_TRY(add_material(scene, plan, (uint32_t)m, error));
        append(scene, "meshes",
               json_pack("{s[{s{sisi}sisi}]}", "primitives", "attributes", "POSITION", 0, "TEXCOORD_0", 1,
                         "indices", 2, "material", m));
        append(scene, "nodes",
               json_pack("{sis[iii]}", "mesh", m, "translation", m % 16, m / 16 % 16, m / 256));
        json_array_append_new(nodes, json_integer(m));
    }
    return DAPPLE_OK;
}

static dapple_status write_scene(document *scene, const recipe *plan, const char *path,
                                 const char *buffer_path, dapple_error *error) {
    DP_TRY(dp_output_begin(&scene->output, buffer_path, error));
    DP_TRY(write_buffer(scene, plan, error));
    append(
        scene, "buffers",
        json_pack("{sssI}", "uri", dp_path_name(buffer_path), "byteLength", (json_int_t)scene->buffer_size));
    char *text = json_dumps(scene->root, JSON_COMPACT);
    if (!text)
        return DP_OUT_OF_MEMORY(error);
    const dapple_status status = dp_output_add(&scene->output, path, text, strlen(text), error);
    free(text);
    return status;
}

dapple_status bench_generate(const char *path, dapple_error *error) {
    const char *name = dp_path_name(path), *extension = dp_path_extension(path);
    const recipe *plan = recipes, *end = recipes + DP_COUNT(recipes);
    while (plan < end &&
           !(name + strlen(plan->name) == extension && strncmp(name, plan->name, strlen(plan->name)) == 0))
        plan++;
    if (plan == end || !dp_path_has_extension(path, ".gltf"))
        return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT,
                       "%s: give FOLDER/NAME.gltf, with a NAME of " BENCH_GENERATED_NAMES, path);
    char *buffer_path = dp_format(NULL, "%.*s.bin", (int)(extension - path), path);
    document scene = {.root = json_pack("{s{ss}sis[]s[]s[]s[]s[]s[]s[]s[]s[]}", "asset", "version", "2.0",
                                        "scene", 0, "scenes", "nodes", "meshes", "materials", "textures",
                                        "images", "accessors", "bufferViews", "buffers")};
    dapple_status status = buffer_path && scene.root ? DAPPLE_OK : DP_OUT_OF_MEMORY(error);
    if (status == DAPPLE_OK)
        status = dp_output_finish(&scene.output, write_scene(&scene, plan, path, buffer_path, error), error);
    json_decref(scene.root);
    dp_free(NULL, buffer_path);
    return status;
}
