#include "render/vulkan/backend.h"

#include "base/memory.h"

#define MAX_GROUPS 2048u
#define MAX_EFFORT 100 /* points tried for each known one wanted, before giving up */

/* One for each primitive with a 4-state micromap. Through its first part, all its triangles are in reach. */
static uint32_t list_subjects(const dp_render_stage *stage, Subject *subjects) {
    uint32_t count = 0;
    for (uint32_t i = 0; i < stage->part_count; i++) {
        const dp_primitive *primitive = &stage->model->primitives[stage->sources[i].primitive];
        if (stage->parts[i].mesh == NOTHING || (i > 0 && stage->parts[i - 1].mesh == primitive->mesh))
            continue;
        const dapple_material *material = stage->model->scene->meshes[primitive->mesh].surface.material;
        if (material->format == DAPPLE_FORMAT_4_STATE)
            subjects[count++] =
                (Subject){i, primitive->triangle_count, material->transparent_below, material->opaque_from};
    }
    return count;
}

static void add_finding(const dp_render_stage *stage, const Subject *subjects, const Finding *finding,
                        dp_filter_check *result) {
    const Part *part = &stage->parts[subjects[finding->subject].part];
    if (finding->wrong && (!result->wrong || finding->excess > result->worst))
        *result =
            (dp_filter_check){.known = result->known,
                              .wrong = result->wrong,
                              .worst = finding->excess,
                              .mesh = part->mesh,
                              .triangle = stage->triangle_numbers[part->first_triangle + finding->triangle] -
                                          part->first_triangle,
                              .u = finding->u,
                              .v = finding->v,
                              .alpha = finding->alpha,
                              .state = (dapple_state)finding->state};
    result->known += finding->known;
    result->wrong += finding->wrong;
}

static dapple_status try_points(dp_render_stage *stage, const Subject *subjects, dp_vk_job job,
                                uint64_t points, dp_filter_check *result, dapple_error *error) {
    dp_vk_renderer *renderer = stage->renderer->own;
    const dp_vk_stage *own = stage->own;
    const dapple_host *host = &stage->renderer->host;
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
        DP_TRY(dp_vk_run(stage, &(Frame){.width = 0}, launch, &seconds, error));
        const Finding *findings = own->buffers[DP_VK_TRANSFER].mapped;
        for (uint32_t i = 0; i < invocations; i++)
            add_finding(stage, subjects, &findings[i], result);
        launch.job.first_seed += invocations;
    }
    return DAPPLE_OK;
}

dapple_status dp_vk_check_filter(dp_render_stage *stage, uint64_t points, dp_filter_check *result,
                                 dapple_error *error) {
    dp_gpu *gpu = ((dp_vk_stage *)stage->own)->gpu;
    Subject *subjects = dp_alloc(&stage->renderer->host, stage->part_count, sizeof *subjects);
    if (!subjects)
        return DP_OUT_OF_MEMORY(error);
    const uint32_t count = list_subjects(stage, subjects);
    dp_gpu_buffer uploaded;
    dapple_status status = dp_gpu_upload(gpu, subjects, count * sizeof *subjects,
                                         VK_BUFFER_USAGE_STORAGE_BUFFER_BIT, &uploaded, error);
    if (status == DAPPLE_OK && count)
        status =
            try_points(stage, subjects, (dp_vk_job){.subjects = uploaded.address, .subject_count = count},
                       points, result, error);
    dp_gpu_buffer_destroy(gpu, &uploaded);
    dp_free(&stage->renderer->host, subjects);
    return status;
}
