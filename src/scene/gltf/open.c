#include "scene/gltf/open.h"

#include "base/bytes.h"
#include "base/memory.h"
#include "scene/gltf/json.h"
#include "scene/io/path.h"

#include <dapple/pack.h>

#include <inttypes.h>
#include <string.h>

/* Required extensions that this reader implements, or that have no bearing on alpha or on triangles. One
 * that ends in '_' stands for its family. */
static const char *const understood[] = {
    "EXT_lights_",
    "EXT_mesh_gpu_instancing",
    "EXT_mesh_opacity_micromap",
    "EXT_meshopt_compression",
    "EXT_texture_astc",
    "EXT_texture_avif",
    "EXT_texture_webp",
    "KHR_animation_pointer",
    "KHR_draco_mesh_compression",
    "KHR_interactivity",
    "KHR_lights_",
    "KHR_materials_anisotropy",
    "KHR_materials_clearcoat",
    "KHR_materials_diffuse_transmission",
    "KHR_materials_dispersion",
    "KHR_materials_emissive_strength",
    "KHR_materials_ior",
    "KHR_materials_iridescence",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_sheen",
    "KHR_materials_specular",
    "KHR_materials_transmission",
    "KHR_materials_unlit",
    "KHR_materials_variants",
    "KHR_materials_volume",
    "KHR_mesh_quantization",
    "KHR_meshopt_compression",
    "KHR_node_",
    "KHR_texture_basisu",
    "KHR_texture_transform",
    "KHR_xmp",
    "KHR_xmp_json_ld",
    "MOZ_behavior",
    "MOZ_hubs_components",
    "MSFT_lod",
    "MSFT_packing_",
    "MSFT_texture_dds",
    "VRM",
    "VRMC_",
};

static const char *const lists[] = {"accessors", "animations", "buffers", "bufferViews", "cameras",
                                    "images",    "materials",  "meshes",  "nodes",       "samplers",
                                    "scenes",    "skins",      "textures"};

#define THROUGH_BLENDER "import it into Blender and use File > Export > glTF 2.0"

static const struct {
    const char *extension, *way;
} other_formats[] = {
    {".obj", "convert it with `obj2gltf -i IN.obj -o OUT.glb`, or " THROUGH_BLENDER},
    {".fbx", "convert it with `FBX2glTF --binary IN.fbx`, or " THROUGH_BLENDER},
    {".usd", THROUGH_BLENDER},
    {".usda", THROUGH_BLENDER},
    {".usdc", THROUGH_BLENDER},
    {".usdz", THROUGH_BLENDER},
    {".dae", THROUGH_BLENDER},
    {".blend", "use Blender's File > Export > glTF 2.0"},
};

static bool starts_with(dp_bytes bytes, const char *start) {
    return bytes.size >= strlen(start) && memcmp(bytes.data, start, strlen(start)) == 0;
}

static void refuse_other_formats(dp_gltf *gltf) {
    for (size_t i = 0; i < DP_COUNT(other_formats); i++)
        if (dp_path_has_extension(gltf->path, other_formats[i].extension))
            dp_fail_at(gltf, DAPPLE_ERROR_UNSUPPORTED, NULL, NULL, "Dapple reads glTF, not %s files; %s",
                       other_formats[i].extension, other_formats[i].way);
}

/* Finds the chunks, and returns the JSON one. */
static dp_bytes split_glb(dp_gltf *gltf, dp_bytes file) {
    dp_bytes json = {0};
    if (file.size < DP_GLB_HEADER_BYTES || dp_load32(file.data + 8) > file.size) {
        dp_fail_at(gltf, DAPPLE_ERROR_DATA, NULL, NULL,
                   "the file is cut short at %zu bytes; copy or export it again", file.size);
        return json;
    }
    if (dp_load32(file.data + 4) != 2)
        dp_fail_at(gltf, DAPPLE_ERROR_UNSUPPORTED, NULL, NULL,
                   "this is a .glb of version %" PRIu32 "; export it as glTF 2.0", dp_load32(file.data + 4));
    const size_t end = dp_load32(file.data + 8);
    for (size_t at = DP_GLB_HEADER_BYTES; at + DP_GLB_CHUNK_HEADER_BYTES <= end && !dp_failed(gltf);) {
        const uint32_t type = dp_load32(file.data + at + 4);
        const dp_bytes chunk = {file.data + at + DP_GLB_CHUNK_HEADER_BYTES, dp_load32(file.data + at)};
        at += DP_GLB_CHUNK_HEADER_BYTES;
        if (chunk.size > end - at)
            dp_damaged(gltf, NULL, NULL, "the chunk at byte %zu ends past the file", at);
        else if (type == DP_GLB_JSON && !json.data)
            json = chunk;
        else if (type == DP_GLB_BINARY && !gltf->binary_chunk.data)
            gltf->binary_chunk = chunk;
        else
            dp_gltf_warn(gltf, "glb-chunk",
                         "the .glb has a chunk that glTF does not define; outputs leave it out");
        at += chunk.size;
    }
    if (!json.data)
        dp_damaged(gltf, NULL, NULL, "the .glb has no JSON chunk");
    return json;
}

/* What a file that is no JSON at all most likely is. */
static const char *mistaken_file(dp_bytes text) {
    if (text.size == 0)
        return "the file is empty; export it again";
    if (starts_with(text, "\xff\xfe") || starts_with(text, "\xfe\xff") ||
        (text.size > 1 && (text.data[0] == 0) != (text.data[1] == 0)))
        return "the text is UTF-16 or UTF-32, which glTF forbids; save it as UTF-8";
    if (dapple_is_pack(text.data, text.size))
        return "this is a pack, not a scene; give the .gltf or .glb that it was baked from";
    return NULL;
}

static void parse(dp_gltf *gltf, dp_bytes text) {
    if (starts_with(text, "\xef\xbb\xbf"))
        text = (dp_bytes){text.data + 3, text.size - 3};
    /* Some exporters pad the chunk with zeros, not spaces. */
    while (text.size && text.data[text.size - 1] == 0)
        text.size--;
    gltf->root_text = text;
    json_error_t fault;
    gltf->root = json_loadb((const char *)text.data, text.size, JSON_ALLOW_NUL, &fault);
    if (gltf->root)
        return;
    const enum json_error_code code = json_error_code(&fault);
    if (mistaken_file(text))
        dp_fail_at(gltf, DAPPLE_ERROR_DATA, NULL, NULL, "%s", mistaken_file(text));
    else if (code == json_error_stack_overflow)
        dp_fail_at(gltf, DAPPLE_ERROR_LIMIT, NULL, NULL,
                   "line %d: the JSON nests deeper than the limit of %d; flatten its extras", fault.line,
                   JSON_PARSER_MAX_DEPTH);
    else if (code == json_error_numeric_overflow)
        dp_fail_at(gltf, DAPPLE_ERROR_LIMIT, NULL, NULL,
                   "line %d, column %d: the number does not fit a signed 64-bit integer or a double; if it "
                   "is an ID in extras, put it in quotes",
                   fault.line, fault.column);
    else if (dp_allocated(gltf, code != json_error_out_of_memory && fault.text[0]))
        dp_fail_at(gltf, DAPPLE_ERROR_DATA, NULL, NULL, "line %d, column %d: not valid glTF JSON: %s; %s",
                   fault.line, fault.column, fault.text,
                   code == json_error_invalid_utf8 ? "save it as UTF-8" : "mend the file or export it again");
}

static void check_version(dp_gltf *gltf) {
    const json_t *asset = dp_json_object(gltf, gltf->root, "asset");
    const char *version = dp_json_string(gltf, asset, "version", NULL);
    const char *least = dp_json_string(gltf, asset, "minVersion", "2.0");
    if (!version)
        dp_fail_at(gltf, DAPPLE_ERROR_DATA, NULL, "asset.version",
                   "is missing, so this is not glTF; give a .gltf or .glb file");
    else if (strncmp(version, "2.", 2) != 0)
        dp_fail_at(gltf, DAPPLE_ERROR_UNSUPPORTED, asset, "version", "this is glTF %s; export it as glTF 2.0",
                   version);
    else if (strcmp(least, "2.0") != 0)
        dp_fail_at(gltf, DAPPLE_ERROR_UNSUPPORTED, asset, "minVersion",
                   "the file needs a reader of glTF %s; export it as glTF 2.0", least);
}

static bool is_understood(const char *extension) {
    for (size_t i = 0; i < DP_COUNT(understood); i++) {
        const size_t length = strlen(understood[i]);
        if (strncmp(extension, understood[i], length + (understood[i][length - 1] != '_')) == 0)
            return true;
    }
    return false;
}

static void check_extensions(dp_gltf *gltf) {
    dp_json_array(gltf, gltf->root, "extensionsUsed");
    const json_t *required = dp_json_array(gltf, gltf->root, "extensionsRequired");
    for (size_t i = 0; i < json_array_size(required); i++) {
        const char *name = json_string_value(json_array_get(required, i));
        if (!name)
            dp_damaged(gltf, required, NULL, "item %zu must be a string", i);
        else if (!is_understood(name))
            dp_fail_at(gltf, DAPPLE_ERROR_UNSUPPORTED, json_array_get(required, i), NULL,
                       "the file requires %s, which Dapple does not know; export it without that extension",
                       name);
    }
}

bool dp_gltf_requires(const dp_gltf *gltf, const char *extension) {
    const json_t *required = json_object_get(gltf->root, "extensionsRequired");
    for (size_t i = 0; i < json_array_size(required); i++)
        if (strcmp(json_string_value(json_array_get(required, i)), extension) == 0)
            return true;
    return false;
}

void dp_gltf_open(dp_gltf *gltf, const char *path) {
    dapple_error error;
    gltf->path = dp_keep_text(gltf, "%s", path);
    dp_add_dependency(gltf, path);
    refuse_other_formats(gltf);
    dp_bytes text;
    if (dp_failed(gltf) || !dp_take_result(gltf, dp_keep_file(gltf, path, UINT32_MAX, &text, &error), &error))
        return;
    if (text.size >= 4 && dp_load32(text.data) == DP_GLB_MAGIC)
        text = split_glb(gltf, text);
    if (!dp_failed(gltf))
        parse(gltf, text);
    if (dp_failed(gltf))
        return;
    check_version(gltf);
    check_extensions(gltf);
    for (size_t i = 0; i < DP_COUNT(lists); i++)
        dp_json_objects(gltf, gltf->root, lists[i]);
}
