#include "render/model.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/mesh_arrays.h"

/* An instance that shrinks a direction by more than this counts as having a scale of 0. */
#define MOST_SHRINKING 1e12f

static float determinant(const float m[3][4]) {
    const vec3 x = vec3(m[0][0], m[0][1], m[0][2]), y = vec3(m[1][0], m[1][1], m[1][2]);
    return dot(cross(x, y), vec3(m[2][0], m[2][1], m[2][2]));
}

/* At least as much as the inverse lengthens any vector. */
static float shrinking(const float m[3][4]) {
    const vec3 x = vec3(m[0][0], m[0][1], m[0][2]), y = vec3(m[1][0], m[1][1], m[1][2]),
               z = vec3(m[2][0], m[2][1], m[2][2]);
    const float volume = determinant(m);
    return length(cross(x, y) / volume) + length(cross(y, z) / volume) + length(cross(z, x) / volume);
}

/* Traversal inverts the transform. Scenes hide nodes with a scale of 0. */
static bool is_invertible(const float m[3][4]) {
    return isnormal(determinant(m)) && shrinking(m) < MOST_SHRINKING && isfinite(m[0][3] + m[1][3] + m[2][3]);
}

static void grow_box(float low[3], float high[3], vec3 point) {
    for (int axis = 0; axis < 3; axis++) {
        low[axis] = min(low[axis], point[axis]);
        high[axis] = max(high[axis], point[axis]);
    }
}

static void empty_box(float low[3], float high[3]) {
    for (int axis = 0; axis < 3; axis++) {
        low[axis] = INFINITY;
        high[axis] = -INFINITY;
    }
}

vec3 dp_instance_point(const Instance *instance, vec3 p) {
    const vec4 *rows = instance->rows;
    return vec3(dot(rows[0], p) + rows[0][3], dot(rows[1], p) + rows[1][3], dot(rows[2], p) + rows[2][3]);
}

float dp_instance_scale(const Instance *instance) {
    return cbrtf(fabsf(dot(cross(instance->rows[0], instance->rows[1]), instance->rows[2])));
}

static vec2 transformed(const float m[2][3], const float uv[2]) {
    return vec2(m[0][0] * uv[0] + m[0][1] * uv[1] + m[0][2], m[1][0] * uv[0] + m[1][1] * uv[1] + m[1][2]);
}

static Vertex vertex_of(const dapple_drawable *drawable, const dapple_color_texture *texture,
                        const float base_color[4], size_t i) {
    const vec2 uv = drawable->uvs ? transformed(texture->uv_transform, drawable->uvs + 2 * i) : vec2(0, 0);
    Vertex vertex = {.position = {0, 0, 0, uv[0]}, .normal = {0, 0, 0, uv[1]}};
    for (size_t axis = 0; axis < 3; axis++) {
        vertex.position[axis] = drawable->positions[3 * i + axis];
        vertex.normal[axis] = drawable->normals ? drawable->normals[3 * i + axis] : 0;
        vertex.color[axis] = base_color[axis] * (drawable->colors ? drawable->colors[4 * i + axis] : 1);
    }
    return vertex;
}

static void add_vertices(dp_model *model, const dapple_geometry *geometry, uint32_t number) {
    const dapple_drawable *drawable = &geometry->drawables[number];
    const dapple_surface *alpha = &drawable->alpha;
    const uint32_t material = model->scene->primitives[number].material;
    for (uint32_t i = 0; i < drawable->vertex_count; i++, model->vertex_count++) {
        model->vertices[model->vertex_count] = vertex_of(drawable, &geometry->textures[material],
                                                         model->scene->materials[material].base_color, i);
        if (!alpha->material)
            continue;
        float uv[2] = {0};
        if (alpha->uvs.data)
            dp_read_uv(&alpha->uvs, i, uv);
        model->alpha_uvs[model->vertex_count] = transformed(alpha->material->uv_transform, uv);
        model->vertex_alphas[model->vertex_count] = dp_read_vertex_alpha(&alpha->vertex_alpha, i);
    }
}

static void add_triangles(dp_model *model, dp_model_primitive *primitive, const dapple_drawable *drawable,
                          uint32_t first_vertex) {
    empty_box(primitive->low, primitive->high);
    for (size_t triangle = 0; triangle < drawable->triangle_count; triangle++) {
        uint32_t *corners = model->indices + 3 * (size_t)model->triangle_count++;
        vec3 sum = {0};
        for (size_t i = 0; i < 3; i++) {
            corners[i] = first_vertex + drawable->indices[3 * triangle + i];
            sum += model->vertices[corners[i]].position;
        }
        for (size_t i = 0; i < 3; i++)
            if (isfinite(dot(sum, sum)))
                grow_box(primitive->low, primitive->high, model->vertices[corners[i]].position);
            else
                corners[i] = DP_NULL_VERTEX;
        primitive->area += dp_model_triangle_area(model, corners);
    }
}

static AlphaTest alpha_test_of(const dapple_surface *surface, const dapple_scene_material *described) {
    const dapple_material *material = surface->material;
    AlphaTest test = {.texture_slot = NOTHING, .factor = 1};
    if (!material)
        return test;
    test.factor = material->factor;
    test.cutoff = clamp(described->cutoff, material->transparent_below, material->opaque_from);
    if (described->mode == DAPPLE_ALPHA_BLEND && material->opaque_from > material->transparent_below) {
        test.cutoff = material->transparent_below;
        test.blend = material->opaque_from - material->transparent_below;
    }
    test.extras = (surface->vertex_alpha.data ? EXTRA_VERTEX_ALPHA : 0) |
                  (material->sampler.half_uvs ? EXTRA_HALF_UVS : 0) | (test.blend > 0 ? EXTRA_BLEND : 0);
    return test;
}

static void add_primitive(dp_model *model, const dapple_geometry *geometry, uint32_t number) {
    const dapple_drawable *drawable = &geometry->drawables[number];
    const dapple_scene_primitive *described = &model->scene->primitives[number];
    model->primitives[number] = (dp_model_primitive){
        .part = {.mesh = NOTHING,
                 .first_triangle = model->triangle_count,
                 .opaque = !drawable->alpha.material,
                 .color_slot = NOTHING,
                 .alpha = alpha_test_of(&drawable->alpha, &model->scene->materials[described->material])},
        .triangle_count = drawable->triangle_count,
        .mesh = described->mesh};
    const uint32_t first_vertex = model->vertex_count;
    if (drawable->triangle_count)
        add_vertices(model, geometry, number);
    add_triangles(model, &model->primitives[number], drawable, first_vertex);
}

void dp_model_visit_outline(const dp_model *model, bool tested_only, void (*visit)(void *context, vec3 point),
                            void *context) {
    uint32_t blases_seen = 0;
    for (uint32_t i = 0; i < model->instance_count; i++) {
        const Instance *instance = &model->instances[i];
        const dp_model_blas blas = model->blases[model->instance_blases[i]];
        const bool first = model->instance_blases[i] == blases_seen;
        blases_seen += first;
        for (uint32_t j = 0; j < blas.primitive_count; j++) {
            const dp_model_primitive *primitive = &model->primitives[blas.first_primitive + j];
            if (tested_only && primitive->part.opaque)
                continue;
            const uint32_t *corners = model->indices + 3 * (size_t)primitive->part.first_triangle;
            const float *ends[2] = {primitive->low, primitive->high};
            for (size_t k = 0; first && k < 3 * (size_t)primitive->triangle_count; k++)
                if (corners[k] != DP_NULL_VERTEX)
                    visit(context, dp_instance_point(instance, model->vertices[corners[k]].position));
            for (int k = 0; !first && primitive->low[0] <= primitive->high[0] && k < 8; k++)
                visit(context, dp_instance_point(instance,
                                                 vec3(ends[k & 1][0], ends[k >> 1 & 1][1], ends[k >> 2][2])));
        }
    }
}

static void add_to_bounds(void *context, vec3 point) {
    dp_model *model = context;
    grow_box(model->low, model->high, point);
}

/* `blases_by_primitive` starts as zeros, and holds a BLAS's number + 1 at its first primitive. */
static void add_instance(dp_model *model, const dapple_geometry *geometry, const dapple_instance *instance,
                         uint32_t *blases_by_primitive) {
    if (!instance->primitive_count || !is_invertible(instance->transform))
        return;
    uint32_t *blas = &blases_by_primitive[instance->first_primitive];
    if (!*blas) {
        model->blases[model->blas_count++] =
            (dp_model_blas){instance->first_primitive, instance->primitive_count};
        *blas = model->blas_count;
        for (uint32_t i = instance->first_primitive;
             i - instance->first_primitive < instance->primitive_count; i++) {
            add_primitive(model, geometry, i);
            /* finish_alpha_test() multiplies this by the texels per unit of the mesh's own space. */
            model->primitives[i].part.alpha.texels_per_unit =
                1 / cbrtf(fabsf(determinant(instance->transform)));
        }
    }
    model->shrinking = max(model->shrinking, shrinking(instance->transform));
    memcpy(&model->instances[model->instance_count], instance->transform, sizeof(Instance));
    model->instance_blases[model->instance_count++] = *blas - 1;
}

static dapple_status allocate_arrays(dp_model *model, const dapple_geometry *geometry, dapple_error *error) {
    const dapple_host *host = &model->host;
    const uint32_t primitive_count = model->scene->primitive_count;
    uint64_t vertex_count = 1, triangle_count = 0;
    for (uint32_t i = 0; i < primitive_count; i++) {
        vertex_count += geometry->drawables[i].triangle_count ? geometry->drawables[i].vertex_count : 0;
        triangle_count += geometry->drawables[i].triangle_count;
    }
    if (vertex_count > DAPPLE_MAX_TRIANGLES || triangle_count > DAPPLE_MAX_TRIANGLES)
        return DP_FAIL(error, DAPPLE_ERROR_LIMIT,
                       "the renderer takes %u triangles and as many vertices; draw the scene in parts",
                       DAPPLE_MAX_TRIANGLES);
    model->vertices = dp_alloc(host, vertex_count, sizeof *model->vertices);
    model->alpha_uvs = dp_alloc_zero(host, vertex_count, sizeof *model->alpha_uvs);
    model->vertex_alphas = dp_alloc_zero(host, vertex_count, sizeof *model->vertex_alphas);
    model->indices = dp_alloc(host, 3 * triangle_count, sizeof *model->indices);
    model->primitives = dp_alloc_zero(host, primitive_count, sizeof *model->primitives);
    model->blases = dp_alloc(host, primitive_count, sizeof *model->blases);
    model->instances = dp_alloc(host, geometry->instance_count, sizeof *model->instances);
    model->instance_blases = dp_alloc(host, geometry->instance_count, sizeof *model->instance_blases);
    return model->vertices && model->alpha_uvs && model->vertex_alphas && model->indices &&
                   model->primitives && model->blases && model->instances && model->instance_blases
               ? DAPPLE_OK
               : DP_OUT_OF_MEMORY(error);
}

static dapple_status lay_out(dp_model *model, const dapple_geometry *geometry, dapple_error *error) {
    DP_TRY(allocate_arrays(model, geometry, error));
    uint32_t *blases_by_primitive =
        dp_alloc_zero(&model->host, model->scene->primitive_count, sizeof(uint32_t));
    if (!blases_by_primitive)
        return DP_OUT_OF_MEMORY(error);
    model->vertices[model->vertex_count++] = (Vertex){.position = {0}};
    empty_box(model->low, model->high);
    for (uint32_t i = 0; i < geometry->instance_count; i++)
        add_instance(model, geometry, &geometry->instances[i], blases_by_primitive);
    dp_free(&model->host, blases_by_primitive);
    dp_model_visit_outline(model, false, add_to_bounds, model);
    if (!(model->low[0] <= model->high[0]))
        grow_box(model->low, model->high, vec3(0, 0, 0));
    return dp_model_load_images(model, geometry, error);
}

static dapple_status create(const dapple_scene *scene, const dapple_geometry *geometry, bool bounded,
                            const dapple_host *host, dp_model **model, dapple_error *error) {
    *model = dp_alloc_zero(host, 1, sizeof **model);
    if (!*model)
        return DP_OUT_OF_MEMORY(error);
    (*model)->scene = scene;
    (*model)->bounded = bounded;
    if (host)
        (*model)->host = *host;
    const dapple_status status = lay_out(*model, geometry, error);
    if (status != DAPPLE_OK) {
        dp_model_destroy(*model);
        *model = NULL;
    }
    return status;
}

dapple_status dp_model_create(const dapple_scene *scene, const dapple_geometry *geometry,
                              const dapple_host *host, dp_model **model, dapple_error *error) {
    return create(scene, geometry, false, host, model, error);
}

dapple_status dp_model_create_bounded(const dapple_scene *scene, const dapple_geometry *geometry,
                                      const dapple_host *host, dp_model **model, dapple_error *error) {
    return create(scene, geometry, true, host, model, error);
}

void dp_model_destroy(dp_model *model) {
    if (!model)
        return;
    dp_model_free_images(model);
    const dapple_host host = model->host;
    void *const arrays[] = {model->vertices,  model->alpha_uvs,       model->vertex_alphas,
                            model->indices,   model->primitives,      model->blases,
                            model->instances, model->instance_blases, model};
    for (size_t i = 0; i < DP_COUNT(arrays); i++)
        dp_free(&host, arrays[i]);
}

void dp_model_bounds(const dp_model *model, float low[3], float high[3]) {
    memcpy(low, model->low, sizeof model->low);
    memcpy(high, model->high, sizeof model->high);
}
