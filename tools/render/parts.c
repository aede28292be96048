/* Dividing a model's primitives into the geometries of its bottom-level structures. */
#include "render/accel.h"

#include "base/error.h"
#include "base/memory.h"

#include <dapple/edit.h>

#include <string.h>

dapple_status dp_accel_add_part(dp_accel *accel, Part part, dp_part_source source, dapple_error *error) {
    const dapple_host *host = &accel->renderer->host;
    const size_t count = (size_t)accel->part_count + 1;
    if (!dp_reserve(host, &accel->parts, &accel->part_capacity, count, sizeof part) ||
        !dp_reserve(host, &accel->sources, &accel->source_capacity, count, sizeof source))
        return DP_OUT_OF_MEMORY(error);
    accel->parts[accel->part_count] = part;
    accel->sources[accel->part_count++] = source;
    return DAPPLE_OK;
}

dapple_status dp_accel_divide(dp_accel *accel, dp_divider divider, dapple_error *error) {
    const dp_model *model = accel->model;
    accel->first_parts = dp_alloc_zero(&accel->renderer->host, model->blas_count + 1, sizeof(uint32_t));
    if (!accel->first_parts)
        return DP_OUT_OF_MEMORY(error);
    for (uint32_t i = 0; i < model->blas_count; i++) {
        const dp_model_blas blas = model->blases[i];
        for (uint32_t j = blas.first_primitive; j < blas.first_primitive + blas.primitive_count; j++)
            if (model->primitives[j].triangle_count)
                DP_TRY(divider(accel, j, error));
        accel->first_parts[i + 1] = accel->part_count;
    }
    return DAPPLE_OK;
}

/* Puts the mixed triangles first, then the opaque and the transparent ones. `order` is scratch. */
static void sort_primitive(dp_accel *accel, const dp_model_primitive *primitive, uint32_t *order,
                           uint32_t *sources) {
    const dapple_triangle_groups groups = accel->groups[primitive->mesh] =
        dapple_sort_triangles(&accel->set->meshes[primitive->mesh], order);
    const size_t first = primitive->part.first_triangle, visible = (size_t)groups.opaque + groups.mixed;
    for (size_t i = 0; i < primitive->triangle_count; i++) {
        const size_t from = sources[i] = order[i < visible ? (i + groups.opaque) % visible : i];
        accel->triangle_numbers[first + i] = (uint32_t)(first + from);
        memcpy(accel->indices + 3 * (first + i), accel->model->indices + 3 * (first + from),
               3 * sizeof(uint32_t));
    }
}

/* `order` and `sources` have a word for each of the model's triangles. */
static dapple_status sort_into(dp_accel *accel, dapple_remap *remaps, uint32_t *order, uint32_t *sources,
                               dapple_error *error) {
    if (!remaps || !order || !sources || !accel->groups)
        return DP_OUT_OF_MEMORY(error);
    /* A mesh that is not drawn keeps no triangles. */
    for (uint32_t m = 0; m < accel->set->mesh_count; m++)
        remaps[m] = (dapple_remap){.mesh = m, .sources = sources};
    for (uint32_t i = 0; i < accel->model->scene->primitive_count; i++) {
        const dp_model_primitive *primitive = &accel->model->primitives[i];
        if (!primitive->triangle_count || primitive->mesh == DAPPLE_NONE ||
            !accel->set->meshes[primitive->mesh].index_size)
            continue;
        sort_primitive(accel, primitive, order, sources + primitive->part.first_triangle);
        remaps[primitive->mesh].sources += primitive->part.first_triangle;
        remaps[primitive->mesh].source_count = primitive->triangle_count;
    }
    return dapple_set_remap(accel->set, remaps, accel->set->mesh_count, &accel->renderer->host,
                            &accel->sorted_set, error);
}

dapple_status dp_accel_sort(dp_accel *accel, dapple_error *error) {
    if (!accel->set || accel->options.instance_flags & DAPPLE_INSTANCE_DISABLE_MICROMAPS)
        return DAPPLE_OK;
    const dapple_host *host = &accel->renderer->host;
    accel->groups = dp_alloc(host, accel->set->mesh_count, sizeof *accel->groups);
    dapple_remap *remaps = dp_alloc(host, accel->set->mesh_count, sizeof *remaps);
    uint32_t *order = dp_alloc(host, accel->model->triangle_count, sizeof *order);
    uint32_t *sources = dp_alloc(host, accel->model->triangle_count, sizeof *sources);
    const dapple_status status = sort_into(accel, remaps, order, sources, error);
    dp_free(host, remaps);
    dp_free(host, order);
    dp_free(host, sources);
    return status;
}

dapple_status dp_divide_by_state(dp_accel *accel, uint32_t number, dapple_error *error) {
    const dp_model_primitive *primitive = &accel->model->primitives[number];
    Part part = primitive->part;
    if (!accel->sorted_set || primitive->mesh == DAPPLE_NONE ||
        !accel->sorted_set->meshes[primitive->mesh].index_size)
        return dp_accel_add_part(accel, part, (dp_part_source){number, primitive->triangle_count, 0}, error);
    const dapple_triangle_groups groups = accel->groups[primitive->mesh];
    part.mesh = primitive->mesh;
    part.opaque = false;
    /* A wholly transparent primitive keeps one triangle, so that the filter check has a part to try. */
    if (groups.mixed || !groups.opaque)
        DP_TRY(dp_accel_add_part(accel, part, (dp_part_source){number, DP_MAX(groups.mixed, 1), 0}, error));
    part.first_triangle += groups.mixed;
    part.opaque = true;
    return groups.opaque ? dp_accel_add_part(accel, part, (dp_part_source){number, groups.opaque, 0}, error)
                         : DAPPLE_OK;
}
