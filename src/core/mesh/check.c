#include "core/mesh/check.h"

#include "base/blocks.h"
#include "base/mark.h"
#include "base/mesh_layout.h"

#include <float.h>
#include <inttypes.h>

static bool is_finite_nonnegative(float value) {
    return value >= 0 && value <= FLT_MAX;
}

dapple_status dp_check_texture(const dapple_texture *texture, dapple_error *error) {
    DP_REQUIRE(texture->mips && texture->mip_count >= 1 && texture->mip_count <= DAPPLE_MAX_MIPS,
               "texture->mips must hold 1 to %d images", DAPPLE_MAX_MIPS);
    DP_REQUIRE(is_finite_nonnegative(texture->tolerance), "texture->tolerance must be finite and 0 or more");
    DP_REQUIRE(texture->first_resident_mip < texture->mip_count,
               "texture->first_resident_mip must be below mip_count");
    const dapple_type first_type = texture->mips[texture->first_resident_mip].type;
    for (uint32_t mip = 0; mip < texture->mip_count; mip++) {
        const dapple_image *image = &texture->mips[mip];
        DP_REQUIRE(mip < texture->first_resident_mip || image->type == first_type ||
                       !(dp_block_bytes(image->type) || dp_block_bytes(first_type)),
                   "texture->mips must all have the same type if any has one of blocks");
        DP_REQUIRE(image->width && image->height, "texture->mips[%" PRIu32 "] has a width or height of 0",
                   mip);
        if (image->width > DAPPLE_MAX_IMAGE_SIZE || image->height > DAPPLE_MAX_IMAGE_SIZE)
            return DP_FAIL(error, DAPPLE_ERROR_LIMIT,
                           "texture->mips[%" PRIu32 "] is %" PRIu32 "x%" PRIu32
                           ", past the limit of %d a side; scale it down",
                           mip, image->width, image->height, DAPPLE_MAX_IMAGE_SIZE);
    }
    return DAPPLE_OK;
}

static dapple_status check_sampler(const dapple_sampler *sampler, const dapple_texture *texture,
                                   dapple_error *error) {
    DP_REQUIRE((unsigned)sampler->filter <= DAPPLE_FILTER_NEAREST, "sampler.filter is no dapple_filter");
    DP_REQUIRE((unsigned)sampler->wrap_u <= DAPPLE_WRAP_MIRROR_ONCE, "sampler.wrap_u is no dapple_wrap");
    DP_REQUIRE((unsigned)sampler->wrap_v <= DAPPLE_WRAP_MIRROR_ONCE, "sampler.wrap_v is no dapple_wrap");
    DP_REQUIRE(sampler->border_alpha >= 0 && sampler->border_alpha <= 1,
               "sampler.border_alpha must be 0 to 1");
    DP_REQUIRE(sampler->first_mip <= sampler->last_mip && sampler->last_mip < texture->mip_count,
               "sampler.first_mip to last_mip must be a range within the texture's %" PRIu32 " mips",
               texture->mip_count);
    DP_REQUIRE(sampler->first_mip >= texture->first_resident_mip,
               "sampler.first_mip must be texture->first_resident_mip, which is %" PRIu32 ", or more",
               texture->first_resident_mip);
    DP_REQUIRE(!sampler->fraction_bits || (sampler->fraction_bits >= 4 && sampler->fraction_bits <= 8),
               "sampler.fraction_bits must be 4 to 8, or 0 for 8");
    return DAPPLE_OK;
}

dapple_status dapple_check_material(const dapple_material *material, dapple_error *error) {
    DP_REQUIRE(material, "material is NULL");
    DP_TRY(dp_check_mark(material->mark, "material", "dapple_mask_material() or dapple_blend_material()",
                         error));
    DP_REQUIRE(material->format == DAPPLE_FORMAT_2_STATE || material->format == DAPPLE_FORMAT_4_STATE,
               "material->format is no dapple_format");
    DP_REQUIRE(is_finite_nonnegative(material->factor), "material->factor must be finite and 0 or more");
    DP_REQUIRE(isfinite(material->transparent_below) && isfinite(material->opaque_from) &&
                   material->transparent_below <= material->opaque_from,
               "material->transparent_below and opaque_from must be finite, and in that order");
    DP_REQUIRE((unsigned)material->level_rule <= DAPPLE_LEVEL_FIXED,
               "material->level_rule is no dapple_level_rule");
    DP_REQUIRE(material->level <= DAPPLE_MAX_LEVEL, "material->level must be 0 to %d", DAPPLE_MAX_LEVEL);
    DP_REQUIRE(material->level_rule != DAPPLE_LEVEL_BY_FOOTPRINT || material->texels_per_edge > 0,
               "material->texels_per_edge must be above 0");
    if (!material->texture)
        return DAPPLE_OK;
    for (int i = 0; i < 6; i++)
        DP_REQUIRE(isfinite(material->uv_transform[i / 3][i % 3]), "material->uv_transform must be finite");
    DP_TRY(dp_check_texture(material->texture, error));
    return check_sampler(&material->sampler, material->texture, error);
}

static dapple_status check_attribute(const dapple_attribute *attribute, const char *name, size_t numbers,
                                     dapple_error *error) {
    return attribute->data ? dp_check_attribute_layout(attribute, name, numbers, error) : DAPPLE_OK;
}

static dapple_status check_surface(const dapple_surface *surface, bool has_triangles, bool with_material,
                                   dapple_error *error) {
    if (with_material)
        DP_TRY(dapple_check_material(surface->material, error));
    DP_REQUIRE(surface->uvs.data || !dp_surface_reads_uvs(surface) || !has_triangles,
               "uvs.data is NULL, but the material has a texture");
    DP_TRY(check_attribute(&surface->uvs, "uvs", 2, error));
    return check_attribute(&surface->vertex_alpha, "vertex_alpha", 1, error);
}

static dapple_status check_surfaces(const dapple_mesh *mesh, bool with_materials, dapple_error *error) {
    DP_TRY(check_surface(&mesh->surface, mesh->triangle_count > 0,
                         with_materials && (mesh->triangle_count || mesh->surface.material), error));
    DP_TRY(check_attribute(&mesh->positions, "positions", 3, error));
    DP_TRY(dp_check_mesh_layout(mesh, mesh->indices != NULL, error));
    for (uint32_t v = 0; v < mesh->variant_count; v++) {
        const dapple_status status =
            check_surface(&mesh->variants[v], mesh->triangle_count > 0, with_materials, error);
        if (status != DAPPLE_OK) {
            dp_error_prefix(error, "variants[%" PRIu32 "]", v);
            return status;
        }
    }
    return DAPPLE_OK;
}

#define NUMBERS_PER_TASK (1 << 18)

static dapple_status check_all(dp_workers *workers, uint32_t count, dp_range_work check, const void *context,
                               dapple_error *error) {
    return workers && count > NUMBERS_PER_TASK
               ? dp_parallel_ranges(workers, count, NUMBERS_PER_TASK, check, (void *)context, error)
               : check((void *)context, 0, count, 0, error);
}

/* `context` is the mesh. */
static dapple_status check_index_range(void *context, uint32_t first, uint32_t end, uint32_t worker,
                                       dapple_error *error) {
    (void)worker;
    dapple_mesh rest = *(const dapple_mesh *)context;
    if (rest.indices)
        rest.indices = (const uint8_t *)rest.indices + (size_t)first * rest.index_size;
    const uint32_t highest = dp_highest_index(&rest, end - first);
    DP_REQUIRE(highest < rest.vertex_count,
               "the triangles use vertex %" PRIu32 ", but vertex_count is %" PRIu32, highest,
               rest.vertex_count);
    return DAPPLE_OK;
}

static dapple_status check_indices(const dapple_mesh *mesh, dp_workers *workers, dapple_error *error) {
    if (mesh->triangle_count == 0)
        return DAPPLE_OK;
    DP_REQUIRE(mesh->triangle_count <= DAPPLE_MAX_TRIANGLES, "triangle_count is past the limit of %u",
               DAPPLE_MAX_TRIANGLES);
    const uint32_t count = (uint32_t)dp_corner_count(mesh);
    return check_all(mesh->indices ? workers : NULL, count, check_index_range, mesh, error);
}

static dapple_status check_weight_range(void *context, uint32_t first, uint32_t end, uint32_t worker,
                                        dapple_error *error) {
    (void)worker;
    const float *weights = context;
    for (uint32_t t = first; t < end; t++)
        DP_REQUIRE(is_finite_nonnegative(weights[t]), "weights[%" PRIu32 "] must be finite and 0 or more", t);
    return DAPPLE_OK;
}

static dapple_status check_weights(const float *weights, uint32_t count, float priority, dp_workers *workers,
                                   dapple_error *error) {
    DP_REQUIRE(is_finite_nonnegative(priority), "priority must be finite and 0 or more");
    return check_all(workers, weights ? count : 0, check_weight_range, weights, error);
}

dapple_status dapple_check_worth(const dapple_set *set, const dapple_worth *worth, dapple_error *error) {
    DP_REQUIRE(set, "set is NULL");
    for (uint32_t m = 0; worth && m < set->mesh_count; m++) {
        const uint32_t count = set->meshes[m].triangle_count;
        if (check_weights(worth[m].weights, count, worth[m].priority, NULL, error) != DAPPLE_OK) {
            dp_error_prefix(error, "worth[%" PRIu32 "]", m);
            return DAPPLE_ERROR_ARGUMENT;
        }
    }
    return DAPPLE_OK;
}

dapple_status dp_check_triangles(const dapple_mesh *mesh, dapple_error *error) {
    DP_TRY(check_surfaces(mesh, false, error));
    return check_indices(mesh, NULL, error);
}

static dapple_status check_mesh(const dapple_mesh *mesh, dp_workers *workers, dapple_error *error) {
    DP_TRY(check_surfaces(mesh, true, error));
    for (uint32_t t = 0; mesh->levels && t < mesh->triangle_count; t++)
        DP_REQUIRE(mesh->levels[t] <= DAPPLE_MAX_LEVEL, "levels[%" PRIu32 "] must be 0 to %d", t,
                   DAPPLE_MAX_LEVEL);
    DP_TRY(check_weights(mesh->weights, mesh->triangle_count, mesh->priority, workers, error));
    return check_indices(mesh, workers, error);
}

dapple_status dp_check_meshes_on(dp_workers *workers, const dapple_mesh *meshes, uint32_t mesh_count,
                                 dapple_error *error) {
    DP_REQUIRE(meshes || !mesh_count, "meshes is NULL, but mesh_count is not 0");
    uint64_t triangles = 0;
    for (uint32_t m = 0; m < mesh_count; m++)
        triangles += meshes[m].triangle_count;
    DP_TRY(dp_check_triangle_total(triangles, "bake them in parts", error));
    for (uint32_t m = 0; m < mesh_count; m++) {
        const dapple_status status = check_mesh(&meshes[m], workers, error);
        if (status != DAPPLE_OK) {
            dp_error_prefix(error, "meshes[%" PRIu32 "]", m);
            return status;
        }
    }
    return DAPPLE_OK;
}

dapple_status dapple_check_meshes(const dapple_mesh *meshes, uint32_t mesh_count, dapple_error *error) {
    return dp_check_meshes_on(NULL, meshes, mesh_count, error);
}

dapple_status dapple_check_limits(const dapple_limits *limits, dapple_error *error) {
    DP_REQUIRE(limits, "limits is NULL");
    return dp_check_mark(limits->mark, "limits", "dapple_no_limits()", error);
}

dapple_status dapple_check_target(const dapple_target *target, dapple_error *error) {
    DP_REQUIRE(target, "target is NULL");
    DP_TRY(dp_check_mark(target->mark, "target", "dapple_default_target()", error));
    return dapple_check_limits(&target->limits, error);
}
