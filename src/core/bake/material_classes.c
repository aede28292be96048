#include "core/bake/material_classes.h"

#include "base/error.h"
#include "base/hash.h"
#include "base/keys.h"
#include "core/bake/cpu/prepared.h"

#include <inttypes.h>

/* Two states cannot say "unknown", which is how the opaque side is kept for the shader. */
static dapple_format format_of(const dapple_mesh *mesh) {
    for (uint32_t s = 0; s <= mesh->variant_count; s++)
        if (!dp_mesh_surface(mesh, s)->material->allow_opaque)
            return DAPPLE_FORMAT_4_STATE;
    return mesh->surface.material->format;
}

/* Two states approximate, and do so from the first mip of the mesh's own surface. */
static uint32_t mips_seen(const dapple_mesh *mesh, uint32_t surface) {
    const dapple_material *material = dp_mesh_surface(mesh, surface)->material;
    if (format_of(mesh) == DAPPLE_FORMAT_2_STATE)
        return surface == 0;
    return material->texture ? material->sampler.last_mip - material->sampler.first_mip + 1 : 1;
}

typedef struct recipe_key {
    XXH128_hash_t views;
    uint32_t format, level_rule, level;
    float texels_per_edge;
} recipe_key;

typedef struct builder {
    dp_recipes *recipes;
    const dapple_mesh *meshes;
    uint32_t mesh_count, view_count;
    const dapple_host *host;
    dp_mip_key *layer_keys; /* per view */
    recipe_key *recipe_keys;
    const dapple_texture **textures; /* per layer */
    uint32_t *numbers;
} builder;

static void list_views(builder *b) {
    uint32_t next = 0;
    for (uint32_t m = 0; m < b->mesh_count; m++) {
        const dapple_mesh *mesh = &b->meshes[m];
        const uint32_t first = next;
        for (uint32_t s = 0; s <= mesh->variant_count; s++) {
            const dapple_material *material = dp_mesh_surface(mesh, s)->material;
            const uint32_t first_mip = material->texture ? material->sampler.first_mip : 0;
            for (uint32_t i = 0, count = mips_seen(mesh, s); i < count; i++, next++) {
                b->layer_keys[next] = dp_mip_key_of(material, format_of(mesh), first_mip + i);
                b->recipes->views[next] =
                    (dp_view){dp_uv_mapping_of(material), 0, s, !material->allow_opaque};
            }
        }
        b->recipes->of_mesh[m] = (dp_recipe){b->recipes->views + first, next - first, 0, format_of(mesh)};
    }
}

static bool number_layers(builder *b) {
    dp_recipes *recipes = b->recipes;
    if (!dp_number_keys(b->host, b->layer_keys, b->view_count, sizeof *b->layer_keys, b->numbers,
                        &recipes->layer_count))
        return false;
    recipes->layers = dp_alloc(b->host, recipes->layer_count, sizeof *recipes->layers);
    if (!recipes->layers)
        return false;
    for (uint32_t v = 0; v < b->view_count; v++) {
        recipes->views[v].layer = b->numbers[v];
        recipes->layers[b->numbers[v]] =
            (dp_layer_use){.key = b->layer_keys[v],
                           .touched = {{INT32_MAX, INT32_MAX}, {INT32_MIN, INT32_MIN}},
                           .alphas = {INFINITY, 0}};
        b->textures[b->numbers[v]] = b->layer_keys[v].texture;
    }
    if (!dp_number_keys(b->host, b->textures, recipes->layer_count, sizeof(dapple_texture *), b->numbers,
                        &recipes->texture_count))
        return false;
    for (uint32_t layer = 0; layer < recipes->layer_count; layer++)
        recipes->layers[layer].texture = b->numbers[layer];
    return true;
}

static bool number_recipes(builder *b) {
    for (uint32_t m = 0; m < b->mesh_count; m++) {
        const dp_recipe *recipe = &b->recipes->of_mesh[m];
        const dapple_material *material = b->meshes[m].surface.material;
        /* Levels per triangle make a rule of their own. */
        b->recipe_keys[m] =
            (recipe_key){XXH3_128bits(recipe->views, recipe->view_count * sizeof *recipe->views),
                         recipe->format, b->meshes[m].levels ? UINT32_MAX : material->level_rule,
                         material->level, material->texels_per_edge};
    }
    uint32_t distinct;
    if (!dp_number_keys(b->host, b->recipe_keys, b->mesh_count, sizeof *b->recipe_keys, b->numbers,
                        &distinct))
        return false;
    for (uint32_t m = 0; m < b->mesh_count; m++)
        b->recipes->of_mesh[m].number = b->numbers[m];
    return true;
}

static dapple_status find_prepared(const builder *b, dapple_error *error) {
    for (uint32_t m = 0; m < b->mesh_count; m++) {
        const dp_recipe *recipe = &b->recipes->of_mesh[m];
        for (const dp_view *view = recipe->views; view < recipe->views + recipe->view_count; view++) {
            const dapple_material *material = dp_mesh_surface(&b->meshes[m], view->surface)->material;
            dp_layer_use *use = &b->recipes->layers[view->layer];
            if (!material->prepared)
                continue;
            if (!dp_prepared_suits(material->prepared, material))
                return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT,
                               "meshes[%" PRIu32
                               "]: material->prepared was made for another texture, sampler, "
                               "factor or thresholds; prepare again",
                               m);
            use->prepared = dp_prepared_mip(material->prepared, &use->key);
        }
    }
    return DAPPLE_OK;
}

dapple_status dp_recipes_create(dp_recipes *recipes, const dapple_mesh *meshes, uint32_t mesh_count,
                                const dapple_host *host, dapple_error *error) {
    builder b = {.recipes = recipes, .meshes = meshes, .mesh_count = mesh_count, .host = host};
    for (uint32_t m = 0; m < mesh_count; m++)
        for (uint32_t s = 0; s <= meshes[m].variant_count; s++)
            b.view_count += mips_seen(&meshes[m], s);
    *recipes = (dp_recipes){.of_mesh = dp_alloc(host, mesh_count, sizeof *recipes->of_mesh),
                            .views = dp_alloc(host, b.view_count, sizeof *recipes->views)};
    b.layer_keys = dp_alloc(host, b.view_count, sizeof *b.layer_keys);
    b.recipe_keys = dp_alloc(host, mesh_count, sizeof *b.recipe_keys);
    b.textures = dp_alloc(host, b.view_count, sizeof(dapple_texture *));
    b.numbers = dp_alloc(host, b.view_count, sizeof *b.numbers);
    bool whole =
        recipes->of_mesh && recipes->views && b.layer_keys && b.recipe_keys && b.textures && b.numbers;
    if (whole) {
        list_views(&b);
        whole = number_layers(&b) && number_recipes(&b);
    }
    dp_free(host, b.layer_keys);
    dp_free(host, b.recipe_keys);
    dp_free(host, b.textures);
    dp_free(host, b.numbers);
    return whole ? find_prepared(&b, error) : DP_OUT_OF_MEMORY(error);
}

void dp_recipes_destroy(dp_recipes *recipes, const dapple_host *host) {
    dp_free(host, recipes->of_mesh);
    dp_free(host, recipes->views);
    dp_free(host, recipes->layers);
}
