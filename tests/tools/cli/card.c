#include "tools/cli/card.h"

#include "base/memory.h"
#include "scene/image/image.h"
#include "scene/io/output.h"
#include "scene/io/path.h"

#include <math.h>

#define SIDE 64

static const char *beside(const char *path, const char *name) {
    return text_of("%.*s%s", (int)(dp_path_name(path) - path), path, name);
}

static void write_image(const char *path, card spec) {
    uint8_t pixels[SIDE][SIDE][2];
    for (int y = 0; y < SIDE; y++) {
        for (int x = 0; x < SIDE; x++) {
            const double inside = (spec.radius > 0 ? spec.radius : 0.4) * SIDE - hypot(x - 31.5, y - 31.5);
            pixels[y][x][0] = 200;
            pixels[y][x][1] = (uint8_t)(255 * fmin(1, fmax(spec.haze, 0.5 + inside / 4)));
        }
    }
    uint8_t *png;
    size_t size;
    assert_ok(dp_png_encode(&pixels[0][0][0], SIDE, SIDE, 2, NULL, &png, &size, &error));
    assert_ok(dp_write_file(path, png, size, NULL, &error));
    dp_free(NULL, png);
}

static const char *as_uri(const char *name) {
    const char *uri = "";
    for (; *name; name++)
        uri = text_of("%s%%%02X", uri, (unsigned char)*name);
    return uri;
}

const char *write_card(const char *path, card spec) {
    static const float vertices[6][5] = {{0, 0, 0, 0, 0}, {1, 0, 0, 1, 0}, {1, 1, 0, 1, 1},
                                         {0, 0, 0, 0, 0}, {1, 1, 0, 1, 1}, {0, 1, 0, 0, 1}};
    const char *image = spec.image ? spec.image : "leaf.png";
    assert_ok(dp_write_file(beside(path, "card.bin"), vertices, sizeof vertices, NULL, &error));
    write_image(beside(path, image), spec);
    write_text(
        path,
        text_of("{\"asset\":{\"version\":\"2.0\"},\"scene\":0,\"scenes\":[{\"nodes\":[0]}],"
                "\"nodes\":[{\"mesh\":0}],\"meshes\":[{\"name\":\"card\",\"primitives\":[{\"material\":0,"
                "\"attributes\":{\"POSITION\":0,\"TEXCOORD_0\":1}}]}],"
                "\"materials\":[{\"alphaMode\":\"%s\",\"alphaCutoff\":%g,"
                "\"pbrMetallicRoughness\":{\"baseColorTexture\":{\"index\":0}}}],"
                "\"textures\":[{\"source\":0}],\"images\":[{\"uri\":\"%s\"}],"
                "\"accessors\":[{\"bufferView\":0,\"componentType\":5126,\"count\":6,\"type\":\"VEC3\","
                "\"min\":[0,0,0],\"max\":[1,1,0]},"
                "{\"bufferView\":0,\"byteOffset\":12,\"componentType\":5126,\"count\":6,\"type\":\"VEC2\"}],"
                "\"bufferViews\":[{\"buffer\":0,\"byteLength\":120,\"byteStride\":20}],"
                "\"buffers\":[{\"uri\":\"card.bin\",\"byteLength\":120}]}",
                spec.mode ? spec.mode : "MASK", spec.cutoff > 0 ? spec.cutoff : 0.5,
                strchr(image, '/') ? image : as_uri(image)));
    edit_gltf(path, "materials.0", "name", json_string(spec.material ? spec.material : "leaf"));
    return path;
}

void edit_gltf(const char *path, const char *place, const char *key, json_t *value) {
    json_t *root = json_load_file(path, 0, NULL);
    assert_int_equal(json_object_set_new(json_at(root, place), key, value), 0);
    assert_int_equal(json_dump_file(root, path, 0), 0);
    json_decref(root);
}
