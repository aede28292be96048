/* The lives of renderers and stages. */
#include "render/stage.h"

#include "base/error.h"
#include "base/memory.h"

#include <string.h>

const char *dp_backend_name(dp_backend backend) {
    static const char *const names[] = {"cpu", "vulkan-pipeline", "vulkan-query"};
    return names[backend];
}

static const dp_backend_calls *calls_of(dp_backend backend) {
#if DP_HAVE_EMBREE
    if (backend == DP_BACKEND_CPU)
        return &dp_embree_calls;
#endif
#if DP_HAVE_VULKAN
    if (backend != DP_BACKEND_CPU)
        return &dp_vulkan_calls;
#endif
    (void)backend;
    return NULL;
}

dapple_status dp_renderer_create(dp_backend backend, const dapple_host *host, dp_renderer **renderer,
                                 dapple_error *error) {
    *renderer = NULL;
    const dp_backend_calls *calls = calls_of(backend);
    if (!calls)
        return DP_FAIL(error, DAPPLE_ERROR_UNSUPPORTED,
                       "the back end %s needs %s, which this build lacks; install it and build again",
                       dp_backend_name(backend),
                       backend == DP_BACKEND_CPU ? "Embree" : "Vulkan's headers with glslang");
    dp_renderer *made = dp_alloc(host, 1, sizeof *made);
    if (!made)
        return DP_OUT_OF_MEMORY(error);
    *made = (dp_renderer){.calls = calls, .backend = backend};
    if (host)
        made->host = *host;
    const dapple_status status = calls->open(made, error);
    if (status == DAPPLE_OK) {
        *renderer = made;
        return DAPPLE_OK;
    }
    dp_error_prefix(error, "the back end %s cannot run", dp_backend_name(backend));
    dp_renderer_destroy(made);
    return status;
}

void dp_renderer_destroy(dp_renderer *renderer) {
    if (!renderer)
        return;
    const dapple_host host = renderer->host;
    renderer->calls->close(renderer);
    dp_free(&host, renderer);
}

const char *dp_renderer_device(const dp_renderer *renderer) {
    return renderer->device;
}

bool dp_renderer_on_gpu(const dp_renderer *renderer) {
    return renderer->on_gpu;
}

static dapple_status check_set(const dapple_scene *scene, const dapple_set *set, dapple_error *error) {
    bool fits = set->mesh_count == scene->mesh_count;
    for (uint32_t i = 0; fits && i < set->mesh_count; i++)
        fits = !set->meshes[i].index_size || set->meshes[i].triangle_count == scene->meshes[i].triangle_count;
    return fits ? DAPPLE_OK
                : DP_FAIL(error, DAPPLE_ERROR_DATA,
                          "the micromaps were baked for other meshes than this scene's; bake it again");
}

static dapple_status load(dp_render_stage *stage, dapple_error *error) {
    const uint32_t count = stage->model->triangle_count;
    stage->indices = dp_alloc(&stage->renderer->host, count, 3 * sizeof(uint32_t));
    stage->triangle_numbers = dp_alloc(&stage->renderer->host, count, sizeof(uint32_t));
    if (!stage->indices || !stage->triangle_numbers)
        return DP_OUT_OF_MEMORY(error);
    memcpy(stage->indices, stage->model->indices, 3 * sizeof(uint32_t) * count);
    for (uint32_t i = 0; i < count; i++)
        stage->triangle_numbers[i] = i;
    return stage->renderer->calls->load(stage, error);
}

dapple_status dp_stage_create(dp_renderer *renderer, const dp_model *model, const dapple_set *set,
                              const dp_stage_options *options, dp_render_stage **stage, dapple_error *error) {
    *stage = NULL;
    const dp_stage_options chosen = options ? *options : (dp_stage_options){0};
    /* Forbidden instance flags must not reach a driver. */
    dapple_hit_action action;
    DP_TRY(dapple_resolve_hit(
        &(dapple_candidate){.allow_disable = true, .instance_flags = chosen.instance_flags}, &action, error));
    if (set)
        DP_TRY(check_set(model->scene, set, error));
    dp_render_stage *made = dp_alloc(&renderer->host, 1, sizeof *made);
    if (!made)
        return DP_OUT_OF_MEMORY(error);
    *made = (dp_render_stage){.renderer = renderer, .model = model, .set = set, .options = chosen};
    const dapple_status status = load(made, error);
    if (status == DAPPLE_OK)
        *stage = made;
    else
        dp_stage_destroy(made);
    return status;
}

void dp_stage_destroy(dp_render_stage *stage) {
    if (!stage)
        return;
    const dapple_host *host = &stage->renderer->host;
    stage->renderer->calls->unload(stage);
    dp_free(host, stage->parts);
    dp_free(host, stage->sources);
    dp_free(host, stage->first_parts);
    dp_free(host, stage->indices);
    dp_free(host, stage->triangle_numbers);
    dp_free(host, stage->groups);
    dapple_set_destroy(stage->sorted_set);
    dp_free(host, stage);
}

const char *dp_stage_path(const dp_render_stage *stage) {
    return stage->path;
}

dapple_status dp_stage_check_filter(dp_render_stage *stage, uint64_t points, dp_filter_check *result,
                                    dapple_error *error) {
    if (!stage->renderer->calls->check_filter || !stage->sorted_set)
        return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT,
                       "the filter check needs a Vulkan back end, with micromaps on");
    *result = (dp_filter_check){0};
    return stage->renderer->calls->check_filter(stage, points, result, error);
}
