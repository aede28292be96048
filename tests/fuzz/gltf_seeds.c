#include "fuzz/fuzz.h"
#include "scene/gltf_builder.h"

/* As a .glb, which holds its own buffer, and as a .gltf with that buffer in a data URI. */
static void add_scene(gltf_builder *card, void (*add)(const void *data, size_t size)) {
    size_t size;
    const char *glb = read_bytes(bake_file(save(card), in_folder(card, "seed.glb"), "level: 1"), &size);
    add(glb, size);
    const char *uri = "data:,";
    for (size_t i = 0; i < card->size; i++)
        uri = text_of("%s%%%02x", uri, card->binary[i]);
    put(card, "buffers.0.uri", "'%s'", uri);
    const char *text = keep_until_exit(json_dumps(card->root, JSON_COMPACT));
    add(text, strlen(text));
}

static gltf_builder *with_accessors_and_nodes(void) {
    static const uint8_t colors[16] = {1, 2, 3, 200};
    gltf_builder *card = new_card();
    put(card, CARD ".mode", "5");
    put(card, CARD ".attributes.COLOR_0", "%d", add_array(card, colors, 4, "VEC4", U8));
    put(card, "accessors.3.normalized", "true");
    put(card, "accessors.1.sparse",
        "{'count':1,'indices':{'bufferView':2,'componentType':5123},'values':{'bufferView':0}}");
    put(card, "bufferViews.0.byteStride", "12");
    put(card, CARD ".targets", "[{'POSITION':0,'TEXCOORD_1':1}]");
    put(card, "nodes",
        "[{'children':[1,2],'rotation':[0,0,0,1]},{'mesh':0,'skin':0,'extensions':{'EXT_mesh_gpu_instancing':"
        "{'attributes':{'SCALE':0,'ROTATION':3}}}},{'camera':0,'matrix':[1,0,0,0,0,1,0,0,0,0,1,0,0,0,0,1]}]");
    put(card, "skins", "[{'joints':[2]}]");
    put(card, "cameras", "[{'orthographic':{'ymag':2}}]");
    return card;
}

static gltf_builder *with_materials(void) {
    static const float keys[] = {0, 1, 0.5f};
    gltf_builder *card = new_card();
    put(card, "materials.1",
        "{'alphaMode':'BLEND','extensions':{'KHR_materials_pbrSpecularGlossiness':{'diffuseFactor':[1,1,1,1],"
        "'diffuseTexture':{'index':0,'extensions':{'KHR_texture_transform':{'rotation':1,'texCoord':0}}}},"
        "'KHR_materials_transmission':{'transmissionFactor':1}}}");
    put(card, "samplers.0", "{'magFilter':9728,'wrapS':33071}");
    put(card, "textures.0.extensions.EXT_texture_webp.source", "0");
    put(card, "extensions.KHR_materials_variants.variants", "[{'name':'A'}]");
    put(card, CARD ".extensions.KHR_materials_variants.mappings", "[{'material':1,'variants':[0]}]");
    put(card, "animations",
        "[{'samplers':[{'input':3,'output':3,'interpolation':'CUBICSPLINE'}],'channels':[{'sampler':0,'"
        "target':"
        "{'extensions':{'KHR_animation_pointer':{'pointer':'/materials/0/alphaCutoff'}}}}]}]");
    add_array(card, keys, 3, "SCALAR", F32);
    return card;
}

void fuzz_seeds(void (*add)(const void *data, size_t size)) {
    add_scene(new_card(), add);
    add_scene(with_accessors_and_nodes(), add);
    add_scene(with_materials(), add);
}
