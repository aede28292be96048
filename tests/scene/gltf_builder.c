#include "scene/gltf_builder.h"

#include "scene/image/image.h"
#include "scene/io/output.h"

#include <stdio.h>
#include <stdlib.h>

/* ---- What is freed when the program ends ---- */

typedef struct owned {
    json_t *json;
    dapple_scene *scene;
    dapple_set *set;
    struct owned *next;
} owned;

static owned *all_owned;

static void free_owned(void) {
    while (all_owned) {
        owned *item = all_owned;
        all_owned = item->next;
        json_decref(item->json);
        dapple_scene_destroy(item->scene);
        dapple_set_destroy(item->set);
        free(item);
    }
}

static owned *own(void) {
    if (!all_owned)
        atexit(free_owned);
    owned *item = calloc(1, sizeof *item);
    if (!item)
        abort();
    item->next = all_owned;
    return all_owned = item;
}

/* ---- JSON ---- */

static json_t *parse(const char *text) {
    char *quoted = (char *)text_of("%s", text);
    for (char *quote = quoted; (quote = strchr(quote, '\''));)
        *quote = '"';
    json_t *value = json_loads(quoted, JSON_DECODE_ANY, NULL);
    if (!value)
        fail_msg("not JSON: %s", quoted);
    return own()->json = value;
}

static json_t *child_of(json_t *parent, const char *key) {
    return json_is_array(parent) ? json_array_get(parent, strtoul(key, NULL, 10))
                                 : json_object_get(parent, key);
}

static void set_child(json_t *parent, const char *key, json_t *value) {
    if (!json_is_array(parent))
        assert_int_equal(json_object_set_new(parent, key, value), 0);
    else if (child_of(parent, key))
        json_array_set_new(parent, strtoul(key, NULL, 10), value);
    else
        json_array_append_new(parent, value);
}

/* Walks to the parent of a path's last part, which it leaves in `path`. */
static json_t *parent_of(json_t *at, const char **path, bool make) {
    for (const char *dot; (dot = strchr(*path, '.')); *path = dot + 1) {
        const char *key = text_of("%.*s", (int)(dot - *path), *path);
        if (make && !child_of(at, key))
            set_child(at, key, json_object());
        at = child_of(at, key);
    }
    return at;
}

json_t *find(json_t *root, const char *path) {
    json_t *parent = parent_of(root, &path, false);
    return child_of(parent, path);
}

void assert_json(json_t *root, const char *path, const char *expected) {
    if (!json_equal(find(root, path), parse(expected)))
        fail_msg("%s is %s, not %s", path, json_dumps(find(root, path), JSON_ENCODE_ANY), expected);
}

void put(gltf_builder *scene, const char *path, const char *format, ...) {
    char text[4096];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    json_t *parent = parent_of(scene->root, &path, true);
    set_child(parent, path, json_deep_copy(parse(text)));
}

void drop(gltf_builder *scene, const char *path) {
    json_t *parent = parent_of(scene->root, &path, false);
    assert_int_equal(json_object_del(parent, path), 0);
}

json_t *read_gltf(const char *path) {
    size_t size;
    const char *bytes = read_bytes(path, &size);
    const size_t start = strncmp(bytes, "glTF", 4) == 0 ? 20 : 0;
    json_t *root = json_loadb(bytes + start, size - start, JSON_DISABLE_EOF_CHECK, NULL);
    assert_non_null(root);
    return own()->json = root;
}

/* ---- Building ---- */

int add_view(gltf_builder *scene, const void *data, size_t size) {
    const int number = (int)json_array_size(find(scene->root, "bufferViews"));
    assert_true(scene->size + size <= sizeof scene->binary);
    memcpy(scene->binary + scene->size, data, size);
    put(scene, text_of("bufferViews.%d", number), "{'buffer':0,'byteOffset':%zu,'byteLength':%zu}",
        scene->size, size);
    scene->size += (size + 3) / 4 * 4;
    put(scene, "buffers.0.byteLength", "%zu", scene->size);
    return number;
}

int add_accessor(gltf_builder *scene, const void *data, size_t size, int count, const char *type,
                 int component) {
    const int number = (int)json_array_size(find(scene->root, "accessors"));
    put(scene, text_of("accessors.%d", number), "{'bufferView':%d,'count':%d,'type':'%s','componentType':%d}",
        add_view(scene, data, size), count, type, component);
    return number;
}

const char *in_folder(const gltf_builder *scene, const char *name) {
    return text_of("%s/%s", scene->folder, name);
}

const char *write_bytes(const char *path, const void *data, size_t size) {
    remove(path);
    assert_ok(dp_write_file(path, data, size, NULL, &error));
    return path;
}

const char *write_stripe(const char *path, uint32_t channels, uint32_t edge) {
    uint8_t pixels[16 * 16 * 4], *png;
    size_t size;
    for (uint32_t i = 0; i < 16 * 16 * channels; i++)
        pixels[i] = i / channels % 16 < edge ? 255 : 0;
    assert_ok(dp_png_encode(pixels, 16, 16, channels, NULL, &png, &size, &error));
    return write_bytes(path, keep_until_exit(png), size);
}

gltf_builder *new_card(void) {
    static int count;
    static const float positions[] = {0, 0, 0, 1, 0, 0, 1, 1, 0, 0, 1, 0}, uvs[] = {0, 0, 1, 0, 1, 1, 0, 1};
    static const uint16_t indices[] = {0, 1, 2, 0, 2, 3};
    gltf_builder *scene = keep_until_exit(calloc(1, sizeof *scene));
    scene->folder = scratch_path("scene%d/in", count++);
    scene->root = parse(
        "{'asset':{'version':'2.0'},'scenes':[{'nodes':[0]}],'nodes':[{'mesh':0}],"
        "'meshes':[{'primitives':[{'attributes':{'POSITION':0,'TEXCOORD_0':1},'indices':2,'material':0}]}],"
        "'materials':[{'name':'Leaf','alphaMode':'MASK','pbrMetallicRoughness':{'baseColorTexture':"
        "{'index':0}}}],'textures':[{'source':0,'sampler':0}],'samplers':[{}],"
        "'images':[{'uri':'leaf.png'}],'accessors':[],'bufferViews':[],'buffers':[{'uri':'scene.bin'}]}");
    add_array(scene, positions, 4, "VEC3", F32);
    add_array(scene, uvs, 4, "VEC2", F32);
    add_array(scene, indices, 6, "SCALAR", U16);
    write_stripe(in_folder(scene, "leaf.png"), 4, 8);
    return scene;
}

const char *save(gltf_builder *scene) {
    const char *text = keep_until_exit(json_dumps(scene->root, JSON_INDENT(1)));
    write_bytes(in_folder(scene, "scene.bin"), scene->binary, scene->size);
    return write_bytes(in_folder(scene, "scene.gltf"), text, strlen(text));
}

/* ---- The library ---- */

dapple_scene *load_file(const char *path, dapple_scene_purpose purpose, const char *config) {
    dapple_settings *settings;
    assert_ok(dapple_settings_create(NULL, &settings, &error));
    if (config)
        assert_ok(dapple_settings_read(settings, config, strlen(config), path, &error));
    const dapple_scene_options options = {.purpose = purpose, .settings = settings, .weigh_skipped = true};
    assert_ok(dapple_scene_load(path, &options, NULL, &own()->scene, &error));
    dapple_settings_destroy(settings);
    return all_owned->scene;
}

dapple_scene *load(gltf_builder *scene, const char *config) {
    return load_file(save(scene), DAPPLE_SCENE_TO_BAKE, config);
}

const dapple_set *bake(dapple_scene *scene) {
    assert_ok(dapple_scene_bake(scene, NULL, NULL, &own()->set, &error));
    return all_owned->set;
}

const dapple_set *stored_set(dapple_scene *scene) {
    assert_ok(dapple_scene_micromaps(scene, NULL, &own()->set, &error));
    return all_owned->set;
}

const dapple_geometry *geometry_of(dapple_scene *scene) {
    const dapple_geometry *geometry;
    assert_ok(dapple_scene_geometry(scene, NULL, &geometry, &error));
    return geometry;
}

const char *bake_file(const char *input, const char *output, const char *config) {
    dapple_scene *scene = load_file(input, DAPPLE_SCENE_TO_BAKE, config);
    assert_ok(dapple_scene_write(scene, bake(scene), output, NULL, &error));
    return output;
}

static void assert_same_set(const dapple_set *found, const dapple_set *expected) {
    assert_int_equal(dapple_set_bytes(found), dapple_set_bytes(expected));
    assert_int_equal(found->record_count, expected->record_count);
    assert_int_equal(found->mesh_count, expected->mesh_count);
    assert_memory_equal(found->states, expected->states, found->state_bytes);
    assert_memory_equal(found->records, expected->records, found->record_count * sizeof *found->records);
    for (uint32_t m = 0; m < found->mesh_count; m++)
        for (uint32_t t = 0; t < found->meshes[m].triangle_count; t++)
            assert_int_equal(dapple_triangle_record(&found->meshes[m], t),
                             dapple_triangle_record(&expected->meshes[m], t));
}

void assert_good_bake(const char *path, const dapple_set *expected) {
    dapple_scene *scene = load_file(path, DAPPLE_SCENE_AS_BAKED, NULL);
    const dapple_set *set = stored_set(scene);
    dapple_verdict verdict;
    assert_ok(dapple_verify(set, scene->meshes, scene->mesh_count, NULL, &verdict, NULL, &error));
    if (verdict.total.wrong_triangles)
        fail_msg("%s has a wrong state", path);
    if (dapple_set_bytes(set))
        assert_ok(dapple_check_fresh(set, scene->meshes, scene->mesh_count, 0, NULL, &error));
    if (expected)
        assert_same_set(set, expected);
}

void assert_refused(const char *path, dapple_status status, const char *text) {
    const dapple_scene_options options = {.purpose = DAPPLE_SCENE_AS_BAKED};
    dapple_error error = {.message = "no error"};
    dapple_status found = dapple_scene_load(path, &options, NULL, &own()->scene, &error);
    dapple_scene *scene = all_owned->scene;
    if (found == DAPPLE_OK && scene->has_micromaps)
        found = dapple_scene_micromaps(scene, NULL, &own()->set, &error);
    if (found != status || !strstr(error.message, text) || !strstr(error.message, path))
        fail_msg("wanted status %d and \"%s\", but got %d: %s", status, text, found, error.message);
}

int warnings_with(const dapple_scene *scene, const char *text) {
    int count = 0;
    for (uint32_t w = 0; w < scene->warning_count; w++)
        count += strstr(scene->warnings[w], text) != NULL;
    return count;
}

dapple_state card_state(const dapple_set *set, float x, float y) {
    return x >= y ? dapple_lookup(set, 0, 0, x - y, y) : dapple_lookup(set, 0, 1, x, y - x);
}

const dapple_material *test_of(gltf_builder *card, const char *config) {
    return load(card, config)->meshes[0].surface.material;
}

void assert_states(gltf_builder *card, const char *config, const char *expected) {
    const dapple_set *set = bake(load(card, text_of("level: 5\n%s", config ? config : "")));
    char found[5] = "";
    for (int i = 0; i < 4; i++)
        found[i] = "TO??"[card_state(set, 0.126f + 0.25f * (float)i, 0.51f)];
    assert_string_equal(found, expected);
}
