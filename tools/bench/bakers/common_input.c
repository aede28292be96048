#include "bench/bakers/common_input.h"

#include "core/mesh/sampler.h"

#include <stdlib.h>

typedef struct texture_group {
    const dapple_texture *source;
    dapple_texture texture;
    dapple_image image;
    uint8_t *texels; /* NULL if an earlier group has the texture */
    uint32_t *indices;
    float (*uvs)[2];
    float *weights;
} texture_group;

static uint32_t find_group(bench_common_input *input, const dapple_material *material,
                           bench_cutoffs cutoffs) {
    const float cutoff =
        cutoffs == BENCH_CUTOFF_HALF ? 0.5f : fminf(material->opaque_from / material->factor, 1);
    uint32_t g = 0;
    while (g < input->mesh_count &&
           (input->groups[g].source != material->texture || input->materials[g].opaque_from != cutoff))
        g++;
    if (g == input->mesh_count) {
        input->mesh_count++;
        input->groups[g].source = material->texture;
        input->materials[g] = dapple_mask_material(&input->groups[g].texture, cutoff);
    }
    return g;
}

static bool pack_texture(const bench_common_input *input, uint32_t g) {
    texture_group *group = &input->groups[g];
    for (uint32_t earlier = 0; earlier < g; earlier++)
        if (input->groups[earlier].source == group->source) {
            input->materials[g].texture = &input->groups[earlier].texture;
            return true;
        }
    const dapple_image *source = group->source->mips;
    const size_t size = ((size_t)source->width * source->height / BENCH_CACHE_LINE + 1) * BENCH_CACHE_LINE;
    uint8_t *texel = group->texels = aligned_alloc(BENCH_CACHE_LINE, size);
    if (!texel)
        return false;
    memset(texel + size - BENCH_CACHE_LINE, 0, BENCH_CACHE_LINE);
    for (size_t y = 0; y < source->height; y++)
        for (size_t x = 0; x < source->width; x++)
            *texel++ = (uint8_t)(fminf(fmaxf(dp_read_texel(source, x, y), 0), 1) * 255 + 0.5f);
    group->image =
        (dapple_image){group->texels, source->width, source->height, DAPPLE_UNORM8, 1, source->width};
    group->texture = (dapple_texture){.mips = &group->image, .mip_count = 1};
    return true;
}

/* Takes the mesh's counts as sizes, and sets them back to 0 for appending. */
static bool allocate_mesh(const bench_common_input *input, uint32_t g) {
    texture_group *group = &input->groups[g];
    dapple_mesh *mesh = &input->meshes[g];
    group->indices = dp_alloc(NULL, mesh->triangle_count, 3 * sizeof *group->indices);
    group->weights = dp_alloc(NULL, mesh->triangle_count, sizeof *group->weights);
    group->uvs = dp_alloc(NULL, mesh->vertex_count, sizeof *group->uvs);
    *mesh = (dapple_mesh){.surface = {.material = &input->materials[g], .uvs = {.data = group->uvs}},
                          .indices = group->indices,
                          .index_size = sizeof *group->indices,
                          .weights = group->weights};
    return group->indices && group->weights && group->uvs;
}

static void append_mesh(const texture_group *group, dapple_mesh *joined, const dapple_mesh *mesh) {
    for (uint32_t t = 0; t < mesh->triangle_count; t++, joined->triangle_count++) {
        uint32_t *corners = &group->indices[3 * (size_t)joined->triangle_count];
        dp_read_corners(mesh, t, corners);
        for (int i = 0; i < 3; i++)
            corners[i] += joined->vertex_count;
        group->weights[joined->triangle_count] = mesh->weights ? mesh->weights[t] : 1;
    }
    for (uint32_t vertex = 0; vertex < mesh->vertex_count; vertex++, joined->vertex_count++) {
        float uv[2];
        dp_read_uv(&mesh->surface.uvs, vertex, uv);
        for (int axis = 0; axis < 2; axis++) {
            const float *row = mesh->surface.material->uv_transform[axis];
            group->uvs[joined->vertex_count][axis] = row[0] * uv[0] + row[1] * uv[1] + row[2];
        }
    }
}

static bool takes_part(const dapple_mesh *mesh) {
    return mesh->triangle_count && mesh->surface.material->texture;
}

static bool make_common_input(bench_common_input *input, const bench_model *model, bench_cutoffs cutoffs) {
    const dapple_mesh *end = model->meshes + model->mesh_count;
    input->meshes = dp_alloc_zero(NULL, model->mesh_count, sizeof *input->meshes);
    input->materials = dp_alloc_zero(NULL, model->mesh_count, sizeof *input->materials);
    input->groups = dp_alloc_zero(NULL, model->mesh_count, sizeof *input->groups);
    if (!input->meshes || !input->materials || !input->groups)
        return false;
    for (const dapple_mesh *mesh = model->meshes; mesh < end; mesh++)
        if (takes_part(mesh)) {
            dapple_mesh *joined = &input->meshes[find_group(input, mesh->surface.material, cutoffs)];
            joined->triangle_count += mesh->triangle_count;
            joined->vertex_count += mesh->vertex_count;
            input->triangle_count += mesh->triangle_count;
        }
    for (uint32_t g = 0; g < input->mesh_count; g++)
        if (!pack_texture(input, g) || !allocate_mesh(input, g))
            return false;
    for (const dapple_mesh *mesh = model->meshes; mesh < end; mesh++)
        if (takes_part(mesh)) {
            const uint32_t g = find_group(input, mesh->surface.material, cutoffs);
            append_mesh(&input->groups[g], &input->meshes[g], mesh);
        }
    return true;
}

static dapple_status measure_levels(bench *run, const bench_common_input *input, uint32_t levels,
                                    bench_at_level measure, dapple_error *error) {
    for (uint32_t level = 0; level <= BENCH_ADAPTIVE; level++) {
        if (!(levels >> level & 1))
            continue;
        for (uint32_t m = 0; m < input->mesh_count; m++) {
            bench_set_level(&input->materials[m], level);
            input->materials[m].format = DAPPLE_FORMAT_4_STATE;
        }
        DP_TRY(measure(run, input, level, error));
    }
    return DAPPLE_OK;
}

dapple_status bench_with_common_input(bench *run, const bench_model *model, bench_cutoffs cutoffs,
                                      uint32_t levels, bench_at_level measure, dapple_error *error) {
    bench_common_input input = {0};
    dapple_status status = make_common_input(&input, model, cutoffs) ? DAPPLE_OK : DP_OUT_OF_MEMORY(error);
    if (status == DAPPLE_OK && input.mesh_count)
        status = measure_levels(run, &input, levels, measure, error);
    else if (status == DAPPLE_OK)
        bench_remark(run, "without_alpha_texture", "%s", model->name);
    for (uint32_t g = 0; g < input.mesh_count; g++) {
        free(input.groups[g].texels);
        dp_free(NULL, input.groups[g].indices);
        dp_free(NULL, input.groups[g].uvs);
        dp_free(NULL, input.groups[g].weights);
    }
    dp_free(NULL, input.groups);
    dp_free(NULL, input.materials);
    dp_free(NULL, input.meshes);
    return status;
}
