/* Making small glTF scenes by editing one. All that these calls return lives until the program ends.
 *
 * Paths into JSON look like "materials.0.alphaCutoff". JSON text may have ' in place of ". */
#ifndef TEST_GLTF_BUILDER_H
#define TEST_GLTF_BUILDER_H

#include "support/files.h"
#include "support/test.h"

#include <dapple/scene.h>
#include <dapple/settings.h>

#include <jansson.h>
#include <string.h>

#define CARD "meshes.0.primitives.0"
#define COLOR "materials.0.pbrMetallicRoughness"
#define MICROMAP "extensions.EXT_mesh_opacity_micromap"

enum {
    I8 = 5120,
    U8,
    I16,
    U16,
    U32 = 5125,
    F32
};

typedef struct gltf_builder {
    const char *folder;
    json_t *root;
    uint8_t binary[1 << 14];
    size_t size;
} gltf_builder;

/* In a folder of its own: a unit square of two triangles, whose UVs are its positions, in the MASK material
 * "Leaf". Accessors and views 0 to 2 are its positions, UVs and indices. The texture, leaf.png, is 16x16
 * and opaque in its left half. */
gltf_builder *new_card(void);

/* Makes objects on the way as needed. A number one past the end of an array appends. */
DP_PRINTF(3) void put(gltf_builder *scene, const char *path, const char *format, ...);
void drop(gltf_builder *scene, const char *path);

int add_view(gltf_builder *scene, const void *data, size_t size);
int add_accessor(gltf_builder *scene, const void *data, size_t size, int count, const char *type,
                 int component);
#define add_array(scene, array, count, type, component) \
    add_accessor(scene, array, sizeof(array), count, type, component)

const char *in_folder(const gltf_builder *scene, const char *name);
const char *write_bytes(const char *path, const void *data, size_t size);

/* A 16x16 PNG of 1 to 4 channels, each of which is 255 left of column `edge` and 0 from there on. */
const char *write_stripe(const char *path, uint32_t channels, uint32_t edge);

/* Writes scene.gltf and scene.bin, and returns the first's path. */
const char *save(gltf_builder *scene);

/* The JSON of a .gltf or a .glb. */
json_t *read_gltf(const char *path);
json_t *find(json_t *root, const char *path); /* NULL if absent */
void assert_json(json_t *root, const char *path, const char *expected);

/* `config` is YAML, or NULL. Its paths start at the scene's folder. */
dapple_scene *load_file(const char *path, dapple_scene_purpose purpose, const char *config);
dapple_scene *load(gltf_builder *scene, const char *config);
const dapple_set *bake(dapple_scene *scene);
const dapple_set *stored_set(dapple_scene *scene);
const dapple_geometry *geometry_of(dapple_scene *scene);

/* Loads, bakes and writes. Returns `output`. */
const char *bake_file(const char *input, const char *output, const char *config);

/* The file's bake is exact and fresh, and equals `expected` unless that is NULL. */
void assert_good_bake(const char *path, const dapple_set *expected);

/* Loading, or then reading its micromaps if it has some, fails with the path and `text` in the message. */
void assert_refused(const char *path, dapple_status status, const char *text);

/* How many of its warnings hold `text`. */
int warnings_with(const dapple_scene *scene, const char *text);

/* The state of the card, as mesh 0, at a point of the unit square. */
dapple_state card_state(const dapple_set *set, float x, float y);

/* The card's first alpha test. */
const dapple_material *test_of(gltf_builder *card, const char *config);

/* Bakes the card. The states at x = 1/8, 3/8, 5/8 and 7/8: O for opaque, T for transparent, ? for unknown. */
void assert_states(gltf_builder *card, const char *config, const char *expected);

#endif
