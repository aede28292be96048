#include "core/bake/material_classes.h"

#include "base/error.h"
#include "base/hash.h"
#include "base/keys.h"

typedef struct class_key {
    XXH128_hash_t views;
    uint32_t format, level_rule, level;
    float texels_per_edge;
} class_key;

typedef struct builder {
    dp_material_classes *classes;
    const dapple_mesh *meshes;
    uint32_t mesh_count, view_count;
    const dapple_host *host;
    dp_mip_key *mip_keys; /* per view */
    class_key *class_keys;
    const dapple_texture **textures; /* per use */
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
            for (uint32_t i = 0, count = dp_mips_read(mesh, s); i < count; i++, next++) {
                b->mip_keys[next] =
                    dp_mip_key_of(material, dp_mesh_format(mesh),
                                  dp_mesh_surface(mesh, s)->vertex_alpha.data != NULL, first_mip + i);
                b->classes->views[next] =
                    (dp_mip_view){dp_uv_mapping_of(material), 0, s, !material->allow_opaque};
            }
        }
        b->classes->of_mesh[m] =
            (dp_material_class){b->classes->views + first, next - first, 0, dp_mesh_format(mesh)};
    }
}

static bool number_uses(builder *b) {
    dp_material_classes *classes = b->classes;
    if (!dp_number_keys(b->host, b->mip_keys, b->view_count, sizeof *b->mip_keys, b->numbers,
                        &classes->use_count))
        return false;
    classes->uses = dp_alloc(b->host, classes->use_count, sizeof *classes->uses);
    if (!classes->uses)
        return false;
    for (uint32_t v = 0; v < b->view_count; v++) {
        classes->views[v].use = b->numbers[v];
        classes->uses[b->numbers[v]] =
            (dp_mip_use){.key = b->mip_keys[v],
                         .touched = {{INT32_MAX, INT32_MAX}, {INT32_MIN, INT32_MIN}},
                         .alphas = {INFINITY, 0}};
        b->textures[b->numbers[v]] = b->mip_keys[v].texture;
    }
    if (!dp_number_keys(b->host, b->textures, classes->use_count, sizeof(dapple_texture *), b->numbers,
                        &classes->texture_count))
        return false;
    for (uint32_t u = 0; u < classes->use_count; u++)
        classes->uses[u].texture = b->numbers[u];
    return true;
}

static bool number_classes(builder *b) {
    for (uint32_t m = 0; m < b->mesh_count; m++) {
        const dp_material_class *kind = &b->classes->of_mesh[m];
        const dapple_material *material = b->meshes[m].surface.material;
        /* Levels per triangle make a rule of their own. */
        b->class_keys[m] = (class_key){XXH3_128bits(kind->views, kind->view_count * sizeof *kind->views),
                                       kind->format, b->meshes[m].levels ? UINT32_MAX : material->level_rule,
                                       material->level, material->texels_per_edge};
    }
    uint32_t distinct;
    if (!dp_number_keys(b->host, b->class_keys, b->mesh_count, sizeof *b->class_keys, b->numbers, &distinct))
        return false;
    for (uint32_t m = 0; m < b->mesh_count; m++)
        b->classes->of_mesh[m].number = b->numbers[m];
    return true;
}

dapple_status dp_material_classes_create(dp_material_classes *classes, const dapple_mesh *meshes,
                                         uint32_t mesh_count, const dapple_host *host, dapple_error *error) {
    builder b = {.classes = classes, .meshes = meshes, .mesh_count = mesh_count, .host = host};
    for (uint32_t m = 0; m < mesh_count; m++)
        for (uint32_t s = 0; s <= meshes[m].variant_count; s++)
            b.view_count += dp_mips_read(&meshes[m], s);
    *classes = (dp_material_classes){.of_mesh = dp_alloc(host, mesh_count, sizeof *classes->of_mesh),
                                     .views = dp_alloc(host, b.view_count, sizeof *classes->views)};
    b.mip_keys = dp_alloc(host, b.view_count, sizeof *b.mip_keys);
    b.class_keys = dp_alloc(host, mesh_count, sizeof *b.class_keys);
    b.textures = dp_alloc(host, b.view_count, sizeof(dapple_texture *));
    b.numbers = dp_alloc(host, b.view_count, sizeof *b.numbers);
    bool whole = classes->of_mesh && classes->views && b.mip_keys && b.class_keys && b.textures && b.numbers;
    if (whole) {
        list_views(&b);
        whole = number_uses(&b) && number_classes(&b);
    }
    dp_free(host, b.mip_keys);
    dp_free(host, b.class_keys);
    dp_free(host, b.textures);
    dp_free(host, b.numbers);
    return whole ? DAPPLE_OK : DP_OUT_OF_MEMORY(error);
}

void dp_material_classes_destroy(dp_material_classes *classes, const dapple_host *host) {
    dp_free(host, classes->of_mesh);
    dp_free(host, classes->views);
    dp_free(host, classes->uses);
}
