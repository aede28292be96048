#include "scene/material/motion/motion.h"

#include "scene/material/motion/readers.h"

static void join(dp_motion *motion, const dp_motion *other) {
    dp_join_ranges(&motion->cutoffs, other->cutoffs);
    dp_join_ranges(&motion->factors, other->factors);
    motion->texture_moves = motion->texture_moves ? motion->texture_moves : other->texture_moves;
    motion->replaced = motion->replaced ? motion->replaced : other->replaced;
    motion->transmits |= other->transmits;
}

/* What is declared on a texture or an image reaches each material that takes its alpha from there. */
static void follow_textures(dp_materials *materials, dp_gltf_material *material) {
    dp_gltf *gltf = materials->gltf;
    dp_shading_model models[DP_MAX_MODELS];
    for (uint32_t m = dp_read_models(gltf, material->json, models); m-- > 0;) {
        const json_t *texture = dp_json_follow(gltf, models[m].texture_info, "index", "textures");
        if (dp_member(texture, "extensions", "MPEG_texture_video"))
            material->motion.replaced = "a video replaces its texture";
        const dp_sampling read =
            dp_read_sampling(gltf, materials->images, models[m].texture_info, DAPPLE_SOURCE_ALL);
        for (uint32_t i = 0; i < read.image_count; i++)
            if (read.images[i]->scrolls)
                material->motion.texture_moves = "Hubs scrolls its texture";
    }
}

void dp_read_motion(dp_materials *materials) {
    dp_motion of_all = dp_no_motion();
    dp_read_animations(materials);
    dp_read_interactivity(materials, &of_all);
    dp_read_hubs(materials, &of_all);
    for (uint32_t m = 0; m < materials->count; m++) {
        join(&materials->items[m].motion, &of_all);
        if (dp_may_have_alpha_test(materials, m))
            follow_textures(materials, &materials->items[m]);
    }
    dp_read_vrm(materials);
}
