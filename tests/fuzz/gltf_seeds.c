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

static gltf_builder *with_vrm(void) {
    gltf_builder *card = new_card();
    put(card, "materials.0.extensions.VRMC_materials_mtoon", "{'uvAnimationScrollXSpeedFactor':0}");
    put(card, "extensions.VRMC_vrm.expressions",
        "{'preset':{'a':{'materialColorBinds':[{'material':0,'type':'color','targetValue':[1,1,1,0.7]}]}},"
        "'custom':{'b':{'textureTransformBinds':[{'material':1}]}}}");
    put(card, "extensions.VRM",
        "{'materialProperties':[{'name':'L','shader':'VRM/"
        "MToon','floatProperties':{'_BlendMode':1,'_Cutoff':0.4,"
        "'_UvAnimScrollX':0},'textureProperties':{'_MainTex':0},'vectorProperties':{'_MainTex':[0,0,1,1],"
        "'_Color':[1,1,1,1]}}],'blendShapeMaster':{'blendShapeGroups':[{'materialValues':[{'materialName':'"
        "Leaf',"
        "'propertyName':'_Color','targetValue':[1,1,1,0.6]},{'materialName':'L','propertyName':'_Cutoff',"
        "'targetValue':[0.7]},{'materialName':'B','propertyName':'_MainTex_ST'}]}]}}");
    return card;
}

static gltf_builder *with_behaviour_graphs(void) {
    gltf_builder *card = new_card();
    put(card, "extensions.KHR_interactivity.graphs",
        "[{'declarations':[{'op':'pointer/set'},{'op':'pointer/interpolate'},{'op':'math/"
        "combine4'}],'nodes':["
        "{'declaration':2,'values':{'d':{'value':[0.75]}}},{'declaration':0,'configuration':{'pointer':{'"
        "value':"
        "['/materials/[i]/pbrMetallicRoughness/"
        "baseColorFactor']}},'values':{'i':{'value':[0]},'value':{'node':0}}},"
        "{'declaration':1,'configuration':{'pointer':{'value':['/materials/{r}/alphaCutoff']}},'values':{'r':"
        "{'value':['/materials/0']},'value':{'value':[0.6]},'p1':{'value':[0,0]},'p2':{'value':[1,1]}}}]}]");
    put(card, "extensions.MOZ_behavior.behaviors",
        "[{'nodes':[{'type':'material/property/"
        "set','configuration':{'property':'opacity'},'parameters':{'material':"
        "{'value':{'index':0}},'opacity':{'value':0.9}}},{'type':'material/"
        "set','parameters':{'entity':{'value':"
        "{'index':1}}}}]}]");
    put(card, "nodes.0.extensions.MOZ_hubs_components",
        "{'uv-scroll':{'speed':{'x':0,'y':0}},'video-texture-target':{'targetBaseColorMap':false}}");
    return card;
}

static gltf_builder *with_shared_accessors(void) {
    gltf_builder *card = new_card();
    put(card, "materials.0.alphaMode", "'BLEND'");
    put(card, "materials.1", "{'pbrMetallicRoughness':{'baseColorTexture':{'index':0}}}");
    put(card, "materials.2", "{'extensions':{'MSFT_lod':{'ids':[0]}}}");
    put(card, "meshes.1",
        "{'primitives':[{'attributes':{'POSITION':0,'TEXCOORD_0':1},'indices':2,'material':1},"
        "{'attributes':{'POSITION':0,'TEXCOORD_0':1},'material':2},{'attributes':{'POSITION':0}}]}");
    return card;
}

void fuzz_seeds(void (*add)(const void *data, size_t size)) {
    add_scene(new_card(), add);
    add_scene(with_accessors_and_nodes(), add);
    add_scene(with_materials(), add);
    add_scene(with_vrm(), add);
    add_scene(with_behaviour_graphs(), add);
    add_scene(with_shared_accessors(), add);
}
