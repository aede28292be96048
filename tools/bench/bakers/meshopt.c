/* meshoptimizer's three stages: measure, rasterize and compact. */
#include "bench/bakers/peer.h"

#include <meshoptimizer.h>
#include <stdlib.h>

typedef struct entries {
    unsigned char *levels;
    unsigned *sources, *offsets;
    size_t count;
} entries;

static void rasterize(const dapple_mesh *mesh, const entries *list, int states, unsigned char *data) {
    const dapple_image *image = mesh->surface.material->texture->mips;
    for (size_t i = 0; i < list->count; i++) {
        const uint32_t t = list->sources[i];
        meshopt_opacityMapRasterize(data + list->offsets[i], list->levels[i], states, bench_uv(mesh, t, 0),
                                    bench_uv(mesh, t, 1), bench_uv(mesh, t, 2), image->pixels, 1,
                                    image->row_stride, image->width, image->height);
    }
}

static bool run_stages(const dapple_mesh *mesh, entries *list, int *indices, peer_result *result) {
    const dapple_material *material = mesh->surface.material;
    const dapple_image *image = material->texture->mips;
    const int states = material->format == DAPPLE_FORMAT_2_STATE ? 2 : 4;
    list->count = meshopt_opacityMapMeasure(
        list->levels, list->sources, indices, mesh->indices, 3 * (size_t)mesh->triangle_count,
        mesh->surface.uvs.data, mesh->vertex_count, 2 * sizeof(float), image->width, image->height,
        (int)material->level, material->level_rule == DAPPLE_LEVEL_FIXED ? 0 : material->texels_per_edge);
    size_t size = 0;
    for (size_t i = 0; i < list->count; i++) {
        list->offsets[i] = (unsigned)size;
        size += meshopt_opacityMapEntrySize(list->levels[i], states);
    }
    unsigned char *data = result->memory[1] = size && size <= UINT32_MAX ? malloc(size) : NULL;
    dapple_record *records = result->memory[2] = data ? malloc(list->count * sizeof *records) : NULL;
    if (!records)
        return false;
    rasterize(mesh, list, states, data);
    list->count = meshopt_opacityMapCompact(data, size, list->levels, list->offsets, list->count, indices,
                                            mesh->triangle_count, states);
    for (size_t i = 0; i < list->count; i++) {
        records[i] = (dapple_record){list->offsets[i], list->levels[i], (uint16_t)material->format};
        result->state_bytes = records[i].offset + dapple_record_bytes(records[i].level, records[i].format);
    }
    result->states = data;
    result->records = records;
    result->record_count = (uint32_t)list->count;
    return true;
}

static bool bake(const dapple_mesh *mesh, uint32_t tuning, peer_result *result) {
    (void)tuning;
    const size_t count = mesh->triangle_count;
    entries list = {malloc(count), malloc(count * sizeof(unsigned)), malloc(count * sizeof(unsigned)), 0};
    result->indices = result->memory[0] = malloc(count * sizeof(int));
    result->index_size = sizeof(int);
    const bool baked = list.levels && list.sources && list.offsets && result->indices &&
                       run_stages(mesh, &list, result->memory[0], result);
    free(list.levels);
    free(list.sources);
    free(list.offsets);
    return baked;
}

static void release(const peer_result *result) {
    for (int i = 0; i < 3; i++)
        free(result->memory[i]);
}

const bench_peer meshopt_peer = {
    .tunings_4_state = 1, .tunings_2_state = 1, .bake = bake, .release = release};
