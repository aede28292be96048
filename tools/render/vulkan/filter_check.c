#include "render/vulkan/state.h"

#include "base/memory.h"

#define MAX_GROUPS 2048u
#define MAX_EFFORT 100 /* points tried for each known one wanted, before giving up */

/* One for each primitive with a 4-state micromap. Through its first part, all its triangles are in reach. */
static uint32_t list_checked_parts(const dp_accel *accel, CheckedPart *checked_parts) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < accel->part_count; i++) {
        const dp_model_primitive *primitive = &accel->model->primitives[accel->sources[i].primitive];
        if (accel->parts[i].mesh == NOTHING || (i > 0 && accel->parts[i - 1].mesh == primitive->mesh))
            continue;
        const dapple_material *material = accel->model->scene->meshes[primitive->mesh].surface.material;
        if (material->format == DAPPLE_FORMAT_4_STATE)
            checked_parts[count++] = (CheckedPart){i, primitive->triangle_count, material->transparent_below,
                                                   material->opaque_from};
    }
    return count;
}

static void add_finding(const dp_accel *accel, const CheckedPart *checked_parts, const Finding *finding,
                        dp_filter_check *result) {
    const Part *part = &accel->parts[checked_parts[finding->checked].part];
    if (finding->wrong && (!result->wrong || finding->excess > result->worst))
        *result =
            (dp_filter_check){.known = result->known,
                              .wrong = result->wrong,
                              .worst = finding->excess,
                              .mesh = part->mesh,
                              .triangle = accel->triangle_numbers[part->first_triangle + finding->triangle] -
                                          part->first_triangle,
                              .u = finding->u,
                              .v = finding->v,
                              .alpha = finding->alpha,
                              .state = (dapple_state)finding->state};
    result->known += finding->known;
    result->wrong += finding->wrong;
}

static dapple_status try_points(dp_accel *accel, const CheckedPart *checked_parts, dp_vk_job job,
                                uint64_t points, dp_filter_check *result, dapple_error *error) {
    dp_vk_renderer *renderer = accel->renderer->own;
    const dp_vk_accel *own = accel->own;
    const dapple_host *host = &accel->renderer->host;
    DP_TRY(dp_vk_filter_pipeline(renderer, error));
    const uint32_t groups =
        (uint32_t)DP_MIN(points / CHECKED_POINTS / GROUP_SIDE / GROUP_SIDE + 1, MAX_GROUPS);
    const uint32_t invocations = groups * GROUP_SIDE * GROUP_SIDE;
    dp_vk_launch launch = {&renderer->filter_check, job, groups, 1, invocations * sizeof(Finding)};
    for (uint64_t tried = 0; result->known < points && tried / MAX_EFFORT < points;
         tried += (uint64_t)invocations * CHECKED_POINTS) {
        if (host->cancel && host->cancel(host->user))
            return DP_FAIL(error, DAPPLE_ERROR_CANCELLED, "cancelled");
        double seconds = 0;
        DP_TRY(dp_vk_run(accel, &(Frame){.width = 0}, launch, &seconds, error));
        const Finding *findings = own->buffers[DP_VK_TRANSFER].mapped;
        for (uint32_t i = 0; i < invocations; i++)
            add_finding(accel, checked_parts, &findings[i], result);
        launch.job.first_seed += invocations;
    }
    return DAPPLE_OK;
}

dapple_status dp_vk_check_filter(dp_accel *accel, uint64_t points, dp_filter_check *result,
                                 dapple_error *error) {
    dp_gpu *gpu = ((dp_vk_accel *)accel->own)->gpu;
    CheckedPart *checked_parts = dp_alloc(&accel->renderer->host, accel->part_count, sizeof *checked_parts);
    if (!checked_parts)
        return DP_OUT_OF_MEMORY(error);
    const uint32_t count = list_checked_parts(accel, checked_parts);
    dp_gpu_buffer uploaded;
    dapple_status status = dp_gpu_upload(gpu, checked_parts, count * sizeof *checked_parts,
                                         VK_BUFFER_USAGE_STORAGE_BUFFER_BIT, &uploaded, error);
    if (status == DAPPLE_OK && count)
        status = try_points(accel, checked_parts,
                            (dp_vk_job){.checked_parts = uploaded.address, .checked_count = count}, points,
                            result, error);
    dp_gpu_buffer_destroy(gpu, &uploaded);
    dp_free(&accel->renderer->host, checked_parts);
    return status;
}
