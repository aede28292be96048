#include "scene/read/resident.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/workers.h"
#include "core/mesh/read.h"
#include "core/mesh/texture.h"

#include <stdlib.h>

typedef struct dp_held_texture {
    const dapple_texture *source; /* first: it is the key */
    dapple_texture held;          /* has mips once it is open */
    dapple_image mips[DAPPLE_MAX_MIPS];
} held_texture;

static int compare_sources(const void *a, const void *b) {
    const uintptr_t first = (uintptr_t) * (const dapple_texture *const *)a;
    const uintptr_t second = (uintptr_t) * (const dapple_texture *const *)b;
    return (first > second) - (first < second);
}

static bool list_textures(dp_resident *resident, size_t surface_count, const dapple_host *host) {
    const dapple_texture **sources = dp_alloc(host, surface_count, sizeof(dapple_texture *));
    if (!sources)
        return false;
    size_t count = 0, distinct = 0;
    for (const dapple_mesh *mesh = resident->meshes; mesh < resident->meshes + resident->mesh_count; mesh++)
        for (uint32_t s = 0; s <= mesh->variant_count; s++)
            if (dp_mesh_surface(mesh, s)->material->texture)
                sources[count++] = dp_mesh_surface(mesh, s)->material->texture;
    qsort(sources, count, sizeof(dapple_texture *), compare_sources);
    for (size_t i = 0; i < count; i++)
        if (distinct == 0 || sources[i] != sources[distinct - 1])
            sources[distinct++] = sources[i];
    resident->textures = dp_alloc_zero(host, distinct, sizeof *resident->textures);
    for (; resident->textures && resident->texture_count < distinct; resident->texture_count++)
        resident->textures[resident->texture_count].source = sources[resident->texture_count];
    dp_free(host, sources);
    return resident->textures != NULL;
}

static dapple_status hold_texture(void *context, size_t item, uint32_t worker, dapple_error *error) {
    (void)worker;
    held_texture *texture = (held_texture *)context + item;
    DP_TRY(dp_texture_open(texture->source, texture->mips, error));
    texture->held = (dapple_texture){.mips = texture->mips,
                                     .mip_count = texture->source->mip_count,
                                     .tolerance = texture->source->tolerance,
                                     .hash = texture->source->hash};
    return DAPPLE_OK;
}

static void copy_surfaces(dp_resident *resident) {
    dapple_surface *surface = resident->surfaces;
    dapple_material *material = resident->materials;
    for (uint32_t m = 0; m < resident->mesh_count; m++) {
        const dapple_surface *first = surface;
        dapple_mesh *mesh = &resident->meshes[m];
        for (uint32_t s = 0; s <= mesh->variant_count; s++, surface++, material++) {
            *surface = *dp_mesh_surface(mesh, s);
            *material = *surface->material;
            surface->material = material;
            const held_texture *texture =
                bsearch(&material->texture, resident->textures, resident->texture_count,
                        sizeof *resident->textures, compare_sources);
            material->texture = texture ? &texture->held : NULL;
        }
        mesh->surface = *first;
        mesh->variants = first + 1;
    }
}

dapple_status dp_resident_open(const dapple_scene *scene, const dapple_host *host, dp_resident *resident,
                               dapple_error *error) {
    size_t surface_count = 0;
    for (uint32_t m = 0; m < scene->mesh_count; m++)
        surface_count += 1 + (size_t)scene->meshes[m].variant_count;
    *resident = (dp_resident){.meshes = dp_alloc(host, scene->mesh_count, sizeof *resident->meshes),
                              .mesh_count = scene->mesh_count,
                              .surfaces = dp_alloc(host, surface_count, sizeof *resident->surfaces),
                              .materials = dp_alloc(host, surface_count, sizeof *resident->materials)};
    for (uint32_t m = 0; resident->meshes && m < scene->mesh_count; m++)
        resident->meshes[m] = scene->meshes[m];
    if (!resident->meshes || !resident->surfaces || !resident->materials ||
        !list_textures(resident, surface_count, host))
        return DP_OUT_OF_MEMORY(error);
    copy_surfaces(resident);
    dp_workers workers;
    dp_workers_init(&workers, host);
    const dapple_status status =
        dp_parallel_for(&workers, resident->texture_count, hold_texture, resident->textures, error);
    dp_workers_destroy(&workers);
    return status;
}

void dp_resident_close(dp_resident *resident, const dapple_host *host) {
    for (size_t i = 0; i < resident->texture_count; i++)
        if (resident->textures[i].held.mips)
            dp_texture_close(resident->textures[i].source, resident->textures[i].mips);
    dp_free(host, resident->meshes);
    dp_free(host, resident->surfaces);
    dp_free(host, resident->materials);
    dp_free(host, resident->textures);
}
