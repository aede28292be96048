/* Creating and destroying renderers and acceleration structures. */
#include "render/accel.h"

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

static dapple_status load(dp_accel *accel, dapple_error *error) {
    const uint32_t count = accel->model->triangle_count;
    accel->indices = dp_alloc(&accel->renderer->host, count, 3 * sizeof(uint32_t));
    accel->triangle_numbers = dp_alloc(&accel->renderer->host, count, sizeof(uint32_t));
    if (!accel->indices || !accel->triangle_numbers)
        return DP_OUT_OF_MEMORY(error);
    memcpy(accel->indices, accel->model->indices, 3 * sizeof(uint32_t) * count);
    for (uint32_t i = 0; i < count; i++)
        accel->triangle_numbers[i] = i;
    return accel->renderer->calls->load(accel, error);
}

dapple_status dp_accel_create(dp_renderer *renderer, const dp_model *model, const dapple_set *set,
                              const dp_accel_options *options, dp_accel **accel, dapple_error *error) {
    *accel = NULL;
    const dp_accel_options chosen = options ? *options : (dp_accel_options){0};
    /* Forbidden instance flags must not reach a driver. */
    dapple_hit_action action;
    DP_TRY(dapple_resolve_hit(
        &(dapple_candidate){.allow_disable = true, .instance_flags = chosen.instance_flags}, &action, error));
    if (set)
        DP_TRY(check_set(model->scene, set, error));
    dp_accel *made = dp_alloc(&renderer->host, 1, sizeof *made);
    if (!made)
        return DP_OUT_OF_MEMORY(error);
    *made = (dp_accel){.renderer = renderer, .model = model, .set = set, .options = chosen};
    const dapple_status status = load(made, error);
    if (status == DAPPLE_OK)
        *accel = made;
    else
        dp_accel_destroy(made);
    return status;
}

void dp_accel_destroy(dp_accel *accel) {
    if (!accel)
        return;
    const dapple_host *host = &accel->renderer->host;
    accel->renderer->calls->unload(accel);
    dp_free(host, accel->parts);
    dp_free(host, accel->sources);
    dp_free(host, accel->first_parts);
    dp_free(host, accel->indices);
    dp_free(host, accel->triangle_numbers);
    dp_free(host, accel->groups);
    dapple_set_destroy(accel->sorted_set);
    dp_free(host, accel);
}

const char *dp_accel_path(const dp_accel *accel) {
    return accel->path;
}

dapple_status dp_accel_check_filter(dp_accel *accel, uint64_t points, dp_filter_check *result,
                                    dapple_error *error) {
    if (!accel->renderer->calls->check_filter || !accel->sorted_set)
        return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT,
                       "the filter check needs a Vulkan back end, with micromaps on");
    *result = (dp_filter_check){0};
    return accel->renderer->calls->check_filter(accel, points, result, error);
}
