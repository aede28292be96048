#include "textures/decoded_meshes.h"

#include "base/error.h"
#include "base/keys.h"
#include "base/memory.h"
#include "base/mesh_arrays.h"
#include "base/workers.h"

/* Gives each surface a material of its own, and lists the textures of those that have one. */
static uint32_t copy_meshes(const dapple_mesh *meshes, dp_decoded_meshes *decoded,
                            const dapple_texture **sources) {
    dapple_surface *surface = decoded->surfaces;
    dapple_material *material = decoded->materials;
    uint32_t count = 0;
    for (uint32_t m = 0; m < decoded->mesh_count; m++) {
        const dapple_surface *first = surface;
        for (uint32_t s = 0; s <= meshes[m].variant_count; s++, surface++, material++) {
            *surface = *dp_mesh_surface(&meshes[m], s);
            *material = *surface->material;
            surface->material = material;
            if (material->texture)
                sources[count++] = material->texture;
        }
        decoded->meshes[m] = meshes[m];
        decoded->meshes[m].surface = *first;
        decoded->meshes[m].variants = first + 1;
        /* Neighbours that shared a material still do, as dapple_measure_coverage() goes by that. */
        if (m > 0 && meshes[m].surface.material == meshes[m - 1].surface.material)
            decoded->meshes[m].surface.material = decoded->meshes[m - 1].surface.material;
    }
    return count;
}

static bool list_textures(const dapple_mesh *meshes, size_t surface_count, const dapple_host *host,
                          dp_decoded_meshes *decoded) {
    const dapple_texture **sources = dp_alloc(host, surface_count, sizeof(dapple_texture *));
    uint32_t *numbers = dp_alloc(host, surface_count, sizeof *numbers), distinct = 0;
    const bool numbered = sources && numbers &&
                          dp_number_keys(host, sources, copy_meshes(meshes, decoded, sources),
                                         sizeof(dapple_texture *), numbers, &distinct);
    decoded->textures = numbered ? dp_alloc_zero(host, distinct, sizeof *decoded->textures) : NULL;
    for (size_t s = 0, used = 0; decoded->textures && s < surface_count; s++) {
        if (!decoded->materials[s].texture)
            continue;
        dp_decoded_texture *entry = &decoded->textures[numbers[used++]];
        entry->source = decoded->materials[s].texture;
        decoded->materials[s].texture = &entry->texture;
        decoded->texture_count = distinct;
    }
    dp_free(host, sources);
    dp_free(host, numbers);
    return decoded->textures != NULL;
}

static dapple_status decode_texture(void *textures, size_t item, uint32_t worker, dapple_error *error) {
    (void)worker;
    dp_decoded_texture *entry = (dp_decoded_texture *)textures + item;
    const dapple_texture *source = entry->source;
    DP_TRY(dapple_texture_open(source, NULL, entry->mips, error));
    entry->texture = (dapple_texture){
        .mips = entry->mips,
        .mip_count = source->mip_count,
        .tolerance = source->tolerance,
        .hash = source->hash || !source->known_hash ? source->hash : source->known_hash(source->user)};
    return DAPPLE_OK;
}

dapple_status dp_decode_meshes(const dapple_mesh *meshes, uint32_t mesh_count, const dapple_host *host,
                               dp_decoded_meshes *decoded, dapple_error *error) {
    size_t surface_count = 0;
    for (uint32_t m = 0; m < mesh_count; m++)
        surface_count += 1 + (size_t)meshes[m].variant_count;
    *decoded = (dp_decoded_meshes){.meshes = dp_alloc(host, mesh_count, sizeof *decoded->meshes),
                                   .mesh_count = mesh_count,
                                   .surfaces = dp_alloc(host, surface_count, sizeof *decoded->surfaces),
                                   .materials = dp_alloc(host, surface_count, sizeof *decoded->materials)};
    if (!decoded->meshes || !decoded->surfaces || !decoded->materials ||
        !list_textures(meshes, surface_count, host, decoded))
        return DP_OUT_OF_MEMORY(error);
    dp_workers workers;
    dp_workers_init(&workers, host);
    const dapple_status status =
        dp_parallel_for(&workers, decoded->texture_count, decode_texture, decoded->textures, error);
    dp_workers_destroy(&workers);
    return status;
}

void dp_decoded_meshes_free(dp_decoded_meshes *decoded, const dapple_host *host) {
    for (uint32_t i = 0; i < decoded->texture_count; i++) {
        const dp_decoded_texture *entry = &decoded->textures[i];
        if (entry->texture.mips)
            dapple_texture_close(entry->source, NULL, entry->mips);
    }
    dp_free(host, decoded->meshes);
    dp_free(host, decoded->surfaces);
    dp_free(host, decoded->materials);
    dp_free(host, decoded->textures);
}
