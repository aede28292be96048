#include "vulkan/baker/input.h"

#include "base/align.h"
#include "base/error.h"
#include "base/hash.h"
#include "base/keys.h"
#include "base/mesh_arrays.h"
#include "shared/material.h"

_Static_assert(sizeof(dp_vk_view) == DP_VK_VIEW_BYTES && sizeof(dp_vk_mesh) == DP_VK_MESH_BYTES &&
                   sizeof(dp_vk_counts) / 4 == DP_VK_COUNTS_WORDS &&
                   offsetof(dp_vk_totals, counts) == DP_VK_COUNTS_START,
               "see tables.h");

/* The least number that a half float rounds to infinity. */
#define HALF_OVERFLOW 65520.0f

/* Two states approximate, and see only the mesh's own surface. */
static uint32_t surfaces_read(const dapple_mesh *mesh) {
    return mesh->triangle_count == 0                       ? 0
           : dp_mesh_format(mesh) == DAPPLE_FORMAT_2_STATE ? 1
                                                           : mesh->variant_count + 1;
}

static uint64_t arrays_start(const dp_vk_tables *tables) {
    return tables->input->mesh_count * sizeof(dp_vk_mesh) + tables->surface_count * sizeof(dp_vk_surface) +
           tables->view_count * sizeof(dp_vk_view);
}

/* Many meshes may draw on one large vertex buffer, which must not be staged for each. Only arrays that are
 * read get a place, as write_array() takes all before the last that it wrote to be staged. */
static bool place_arrays(dp_vk_tables *tables, uint32_t count, const dapple_host *host) {
    const dapple_vk_input *input = tables->input;
    dp_vk_array *arrays = dp_alloc_zero(host, count, sizeof *arrays);
    uint32_t *numbers = dp_alloc(host, count, 2 * sizeof *numbers), *firsts = numbers + count, distinct;
    for (uint32_t m = 0, at = 0; arrays && m < input->mesh_count;
         at += dp_vk_array_count(&input->meshes[m++]))
        for (uint32_t a = 0; a < 2 + 2 * surfaces_read(&input->meshes[m]); a++)
            arrays[at + a] = dp_vk_array_of(input, m, a);
    const bool numbered =
        arrays && numbers && dp_number_keys(host, arrays, count, sizeof *arrays, numbers, &distinct);
    for (uint32_t i = 0, seen = 0; numbered && i < count; i++) {
        if (numbers[i] == seen) {
            firsts[seen++] = i;
            tables->offsets[i] = tables->bytes;
            tables->bytes += arrays[i].data ? dp_align(arrays[i].count * arrays[i].size, 4) : 0;
        }
        tables->offsets[i] = tables->offsets[firsts[numbers[i]]];
    }
    dp_free(host, arrays);
    dp_free(host, numbers);
    return numbered;
}

dapple_status dp_vk_tables_lay_out(dp_vk_tables *tables, const dapple_host *host, dapple_error *error) {
    uint32_t array_count = 0;
    for (uint32_t m = 0; m < tables->input->mesh_count; m++) {
        const dapple_mesh *mesh = &tables->input->meshes[m];
        uint32_t views = 0;
        for (uint32_t s = 0; s < surfaces_read(mesh); s++)
            views += dp_mips_read(mesh, s);
        tables->triangle_count += mesh->triangle_count;
        tables->surface_count += surfaces_read(mesh);
        tables->view_count += views;
        tables->most_views = DP_MAX(views, tables->most_views);
        array_count += dp_vk_array_count(mesh);
    }
    tables->bytes = arrays_start(tables);
    tables->offsets = dp_alloc(host, array_count, sizeof *tables->offsets);
    return tables->offsets && place_arrays(tables, array_count, host) ? DAPPLE_OK : DP_OUT_OF_MEMORY(error);
}

uint32_t dp_vk_highest_level(const dp_vk_tables *tables, uint32_t m) {
    const dapple_mesh *mesh = &tables->input->meshes[m];
    const uint32_t level =
        dp_vk_array_of(tables->input, m, 1).size ? DAPPLE_MAX_LEVEL : mesh->surface.material->level;
    return tables->limits ? DP_MIN(level, dapple_level_limit(tables->limits, dp_mesh_format(mesh), false))
                          : level;
}

/* Where each table has got to, as offsets. */
typedef struct writer {
    dp_vk_tables *tables;
    const dp_vk_mips *mips;
    uint8_t *to;
    VkDeviceAddress address;
    uint64_t surface, view, array;
    const uint64_t *offsets; /* of this mesh's arrays */
} writer;

/* Stages an array of the host's, packed, unless an earlier mesh has. */
static dp_vk_attribute write_array(writer *w, uint32_t m, uint32_t number, dapple_type type) {
    const dp_vk_array array = dp_vk_array_of(w->tables->input, m, number);
    if (!array.data)
        return (dp_vk_attribute){array.address, (uint32_t)array.stride, type};
    const uint64_t offset = w->offsets[number];
    if (offset >= w->array) {
        const uint64_t runs = array.stride == array.size ? 1 : array.count;
        const size_t run = array.stride == array.size ? array.count * array.size : array.size;
        for (uint64_t i = 0; i < runs; i++)
            memcpy(w->to + offset + i * run, (const uint8_t *)array.data + i * array.stride, run);
        w->array = offset + array.count * array.size;
    }
    return (dp_vk_attribute){w->address + offset, (uint32_t)array.size, type};
}

/* Floats take UVs to texels with no error of their own only if they have nothing to compute. */
static bool is_placed_exactly(const dapple_surface *surface) {
    const float(*rows)[3] = surface->material->uv_transform;
    return (surface->uvs.type == DAPPLE_FLOAT32 || surface->uvs.type == DAPPLE_FLOAT16) && rows[0][0] == 1 &&
           rows[0][1] == 0 && rows[0][2] == 0 && rows[1][0] == 0 && rows[1][1] == 1 && rows[1][2] == 0;
}

static dp_vk_view view_of(const dapple_vk_input *input, uint32_t m, uint32_t s, const dp_vk_mip_use *use) {
    const dapple_surface *surface = dp_mesh_surface(&input->meshes[m], s);
    const dp_alpha_test test = dp_vk_surface_test(input, m, s);
    const dapple_material *material = surface->material;
    const dapple_sampler sampler = dp_sampler_of(material);
    const float one = dp_vk_raw_one(&use->copy);
    const dp_uv_mapping mapping = dp_uv_mapping_of(material);
    dp_vk_view view = {
        .mip = use->copy,
        .fraction = mapping.fraction,
        .uv_error = mapping.uv_error + (is_placed_exactly(surface) ? 0 : DP_FLOAT_CORNER_ERROR),
        .test = dp_vk_mip_test(use, test),
        .scaled_tolerance = use->is_unbounded ? test.tolerance * test.factor * (1 + DP_ALPHA_SLACK) : 0,
        .one = one,
        .border = sampler.border_alpha * one,
        .wrap_u = sampler.wrap_u,
        .wrap_v = sampler.wrap_v,
        .reach = sampler.filter == DAPPLE_FILTER_LINEAR,
        .surface = s,
        .hides_opaque = !material->allow_opaque};
    view.plain = dp_plain_thresholds(view.test, one);
    view.has_planes = view.plain.transparent_below == use->planes.transparent_below &&
                      view.plain.opaque_from == use->planes.opaque_from;
    memcpy(view.transform, mapping.transform, sizeof view.transform);
    return view;
}

/* See PLAIN in shaders/memory.glsl. */
static bool is_plain_view(const dp_vk_view *view) {
    const uint32_t width = view->mip.width, height = view->mip.height;
    return view->has_planes && view->reach && view->wrap_u == DAPPLE_WRAP_REPEAT &&
           view->wrap_v == DAPPLE_WRAP_REPEAT && view->mip.shift < 2 && DP_MIN(width, height) >= 32 &&
           !(width & (width - 1)) && !(height & (height - 1));
}

/* Returns a hash of the surface's views. */
static XXH128_hash_t write_surface(writer *w, uint32_t m, uint32_t s, XXH128_hash_t hash) {
    const dapple_mesh *mesh = &w->tables->input->meshes[m];
    const dapple_surface *surface = dp_mesh_surface(mesh, s);
    struct {
        XXH128_hash_t earlier;
        dp_vk_view view;
    } hashed = {.earlier = hash};
    for (uint32_t i = 0; i < dp_mips_read(mesh, s); i++, w->view += sizeof hashed.view) {
        hashed.view = view_of(w->tables->input, m, s, dp_vk_mips_find(w->mips, surface->material, i));
        memcpy(w->to + w->view, &hashed.view, sizeof hashed.view);
        hashed.earlier = XXH3_128bits(&hashed, sizeof hashed);
        w->tables->is_plain &= is_plain_view(&hashed.view);
    }
    const dp_uv_mapping mapping = dp_uv_mapping_of(surface->material);
    const float grid = mapping.grid;
    dp_vk_surface made = {.uvs = write_array(w, m, 2 * s + 2, surface->uvs.type),
                          .grid = grid,
                          .per_grid = grid > 0 ? 1 / grid : 0,
                          .largest_uv =
                              surface->material->sampler.half_uvs ? nextafterf(HALF_OVERFLOW, 0) : FLT_MAX};
    made.alphas = write_array(w, m, 2 * s + 3, surface->vertex_alpha.type);
    w->tables->is_plain &= !made.alphas.data && made.uvs.data && made.uvs.type == DAPPLE_FLOAT32 &&
                           (made.uvs.data | made.uvs.stride) % 4 == 0;
    const dp_vk_mip *first = &dp_vk_mips_find(w->mips, surface->material, 0)->copy;
    for (int i = 0; i < 4; i++)
        made.to_texels[i] = mapping.transform[i / 2][i % 2] * (float)(i < 2 ? first->width : first->height);
    memcpy(w->to + w->surface, &made, sizeof made);
    w->surface += sizeof made;
    return hashed.earlier;
}

/* What makes meshes one material class. It has no padding. */
typedef struct class_key {
    XXH128_hash_t views;
    uint32_t mode, level, has_levels;
    float per_texel;
} class_key;

static dp_vk_mesh write_mesh(writer *w, uint32_t m, class_key *key) {
    const dapple_mesh *mesh = &w->tables->input->meshes[m];
    dp_vk_mesh made = {.surfaces = w->address + w->surface,
                       .views = w->address + w->view,
                       .vertex_count = mesh->vertex_count,
                       .index_size = mesh->index_size,
                       .topology = mesh->topology,
                       .surface_count = surfaces_read(mesh)};
    if (mesh->triangle_count == 0)
        return made;
    made.indices = write_array(w, m, 0, 0).data;
    made.levels = write_array(w, m, 1, 0).data;
    for (uint32_t s = 0; s < made.surface_count; s++)
        key->views = write_surface(w, m, s, key->views);
    made.view_count = (uint32_t)((w->address + w->view - made.views) / sizeof(dp_vk_view));
    const dapple_material *material = mesh->surface.material;
    made.mode = key->mode = w->tables->modes                                ? w->tables->modes[m]
                            : dp_mesh_format(mesh) == DAPPLE_FORMAT_2_STATE ? DAPPLE_JOB_2_STATE
                                                                            : DAPPLE_JOB_4_STATE;
    w->tables->is_plain &= made.mode == DAPPLE_JOB_4_STATE && mesh->topology == DAPPLE_TRIANGLE_LIST &&
                           (!made.indices || made.indices % mesh->index_size == 0);
    made.level = key->level = dp_vk_highest_level(w->tables, m);
    if (!made.levels && material->level_rule == DAPPLE_LEVEL_BY_FOOTPRINT)
        made.per_texel = key->per_texel =
            fminf(fmaxf(1 / (material->texels_per_edge * material->texels_per_edge), FLT_MIN), FLT_MAX);
    key->has_levels = made.levels != 0;
    return made;
}

dapple_status dp_vk_tables_write(dp_vk_tables *tables, const dp_vk_mips *mips, uint8_t *to,
                                 VkDeviceAddress address, const dapple_host *host, dapple_error *error) {
    const uint32_t count = tables->input->mesh_count;
    writer w = {tables,         mips, to, address, count * sizeof(dp_vk_mesh), 0, arrays_start(tables),
                tables->offsets};
    tables->is_plain = true;
    w.view = w.surface + tables->surface_count * sizeof(dp_vk_surface);
    dp_vk_mesh *meshes = (dp_vk_mesh *)(void *)to;
    class_key *keys = dp_alloc_zero(host, count, sizeof *keys);
    uint32_t *classes = dp_alloc(host, count, sizeof *classes), distinct;
    for (uint32_t m = 0, first_triangle = 0; keys && m < count; m++) {
        meshes[m] = write_mesh(&w, m, &keys[m]);
        meshes[m].first_triangle = first_triangle;
        first_triangle += tables->input->meshes[m].triangle_count;
        w.offsets += dp_vk_array_count(&tables->input->meshes[m]);
    }
    const bool numbered =
        keys && classes && dp_number_keys(host, keys, count, sizeof *keys, classes, &distinct);
    for (uint32_t m = 0; numbered && m < count; m++)
        meshes[m].material_class = classes[m];
    dp_free(host, keys);
    dp_free(host, classes);
    return numbered ? DAPPLE_OK : DP_OUT_OF_MEMORY(error);
}
