/* Dividing a model's primitives into the geometries of its bottom-level structures. */
#include "render/stage.h"

#include "base/error.h"
#include "base/memory.h"

#include <string.h>

dapple_status dp_stage_add_part(dp_render_stage *stage, Part part, dp_part_source source,
                                dapple_error *error) {
    const dapple_host *host = &stage->renderer->host;
    const size_t count = (size_t)stage->part_count + 1;
    if (!dp_reserve(host, &stage->parts, &stage->part_capacity, count, sizeof part) ||
        !dp_reserve(host, &stage->sources, &stage->source_capacity, count, sizeof source))
        return DP_OUT_OF_MEMORY(error);
    stage->parts[stage->part_count] = part;
    stage->sources[stage->part_count++] = source;
    return DAPPLE_OK;
}

dapple_status dp_stage_divide(dp_render_stage *stage, dp_divider divider, dapple_error *error) {
    const dp_model *model = stage->model;
    stage->first_parts = dp_alloc_zero(&stage->renderer->host, model->shape_count + 1, sizeof(uint32_t));
    if (!stage->first_parts)
        return DP_OUT_OF_MEMORY(error);
    for (uint32_t i = 0; i < model->shape_count; i++) {
        const dp_shape shape = model->shapes[i];
        for (uint32_t j = shape.first_primitive; j < shape.first_primitive + shape.primitive_count; j++)
            if (model->primitives[j].triangle_count)
                DP_TRY(divider(stage, j, error));
        stage->first_parts[i + 1] = stage->part_count;
    }
    return DAPPLE_OK;
}

/* Writes the mesh's indices in the new order to `map_indices`. `order` is scratch. */
static void sort_primitive(dp_render_stage *stage, const dp_primitive *primitive, uint32_t *order,
                           uint8_t *map_indices) {
    const dapple_mesh_map *map = &stage->set->meshes[primitive->mesh];
    const dapple_triangle_groups groups = stage->groups[primitive->mesh] = dapple_sort_triangles(map, order);
    const size_t first = primitive->part.first_triangle, visible = (size_t)groups.opaque + groups.mixed;
    for (size_t i = 0; i < primitive->triangle_count; i++) {
        const size_t from = order[i < visible ? (i + groups.opaque) % visible : i];
        stage->triangle_numbers[first + i] = (uint32_t)(first + from);
        memcpy(stage->indices + 3 * (first + i), stage->model->indices + 3 * (first + from),
               3 * sizeof(uint32_t));
        memcpy(map_indices + i * map->index_size, (const uint8_t *)map->indices + from * map->index_size,
               map->index_size);
    }
}

/* `maps` starts as zeros. `order` and `map_indices` have a word for each of the model's triangles. */
static dapple_status sort_into(dp_render_stage *stage, dapple_mesh_map *maps, uint32_t *order,
                               uint32_t *map_indices, dapple_error *error) {
    if (!maps || !order || !map_indices || !stage->groups)
        return DP_OUT_OF_MEMORY(error);
    for (uint32_t i = 0; i < stage->model->scene->primitive_count; i++) {
        const dp_primitive *primitive = &stage->model->primitives[i];
        if (!primitive->triangle_count || primitive->mesh == DAPPLE_NONE ||
            !stage->set->meshes[primitive->mesh].index_size)
            continue;
        uint8_t *sorted = (uint8_t *)(map_indices + primitive->part.first_triangle);
        sort_primitive(stage, primitive, order, sorted);
        maps[primitive->mesh] = stage->set->meshes[primitive->mesh];
        maps[primitive->mesh].indices = sorted;
    }
    dapple_set arrays = *stage->set;
    arrays.meshes = maps;
    return dapple_set_create(&arrays, &stage->renderer->host, &stage->sorted_set, error);
}

dapple_status dp_stage_sort(dp_render_stage *stage, dapple_error *error) {
    if (!stage->set || stage->options.instance_flags & DAPPLE_INSTANCE_DISABLE_MICROMAPS)
        return DAPPLE_OK;
    const dapple_host *host = &stage->renderer->host;
    stage->groups = dp_alloc(host, stage->set->mesh_count, sizeof *stage->groups);
    dapple_mesh_map *maps = dp_alloc_zero(host, stage->set->mesh_count, sizeof *maps);
    uint32_t *order = dp_alloc(host, stage->model->triangle_count, sizeof *order);
    uint32_t *map_indices = dp_alloc(host, stage->model->triangle_count, sizeof *map_indices);
    const dapple_status status = sort_into(stage, maps, order, map_indices, error);
    dp_free(host, maps);
    dp_free(host, order);
    dp_free(host, map_indices);
    return status;
}

dapple_status dp_divide_by_state(dp_render_stage *stage, uint32_t number, dapple_error *error) {
    const dp_primitive *primitive = &stage->model->primitives[number];
    Part part = primitive->part;
    if (!stage->sorted_set || primitive->mesh == DAPPLE_NONE ||
        !stage->sorted_set->meshes[primitive->mesh].index_size)
        return dp_stage_add_part(stage, part, (dp_part_source){number, primitive->triangle_count, 0}, error);
    const dapple_triangle_groups groups = stage->groups[primitive->mesh];
    part.mesh = primitive->mesh;
    part.opaque = false;
    /* A wholly transparent primitive keeps one triangle, so that the filter check has a part to try. */
    if (groups.mixed || !groups.opaque)
        DP_TRY(dp_stage_add_part(stage, part, (dp_part_source){number, DP_MAX(groups.mixed, 1), 0}, error));
    part.first_triangle += groups.mixed;
    part.opaque = true;
    return groups.opaque ? dp_stage_add_part(stage, part, (dp_part_source){number, groups.opaque, 0}, error)
                         : DAPPLE_OK;
}
