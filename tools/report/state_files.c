#include "base/memory.h"
#include "report/measurements.h"
#include "scene/io/output.h"
#include "scene/io/text.h"

#include <ctype.h>

enum {
    SMALLEST_SIDE = 64,
    LARGEST_SIDE = 2048,
    LONGEST_NAME = 48
};

/* Whatever the name holds, the result is a plain file name on every system. */
static char *picture_path(const dapple_host *host, const char *folder, uint32_t material, const char *name) {
    char plain[LONGEST_NAME + 1] = "";
    for (size_t i = 0; name[i] && i < LONGEST_NAME; i++)
        plain[i] = isascii(name[i]) && (isalnum((unsigned char)name[i]) || name[i] == '-') ? name[i] : '_';
    return dp_format(host, "%s/%u-%s.png", folder, material, plain);
}

typedef struct picture_job {
    const dapple_set *set;
    const dp_summary *summary;
    const char *folder;
    dp_output output;
    uint32_t count;
    const dp_batch *batch;
    dp_png *pictures; /* of its groups */
} picture_job;

static dapple_status draw_group(void *context, uint32_t item, const dapple_host *host, dapple_error *error) {
    const picture_job *job = context;
    return dp_draw_states(job->batch->meshes + job->batch->first_meshes[item],
                          &job->summary->groups[job->batch->groups[item]], job->set, SMALLEST_SIDE,
                          LARGEST_SIDE, host, &job->pictures[item], error);
}

static dapple_status add_pictures(void *context, const dp_batch *batch, dapple_error *error) {
    picture_job *job = context;
    const dapple_host *host = job->output.host;
    job->batch = batch;
    job->pictures = dp_alloc_zero(host, batch->group_count, sizeof *job->pictures);
    if (!job->pictures)
        return DP_OUT_OF_MEMORY(error);
    dapple_status status = dp_run_nested(host, batch->group_count, draw_group, job, error);
    for (uint32_t i = 0; i < batch->group_count; i++) {
        const dp_material_group *group = &job->summary->groups[batch->groups[i]];
        const dp_png *png = &job->pictures[i];
        char *path = picture_path(host, job->folder, group->material, group->name);
        if (status == DAPPLE_OK && png->bytes)
            status = path ? dp_output_add(&job->output, path, png->bytes, png->size, error)
                          : DP_OUT_OF_MEMORY(error);
        job->count += png->bytes != NULL;
        dp_free(host, png->bytes);
        dp_free(host, path);
    }
    dp_free(host, job->pictures);
    return status;
}

dapple_status dp_write_state_pictures(const dapple_scene *scene, const dapple_set *set,
                                      const dp_summary *summary, const char *folder, dp_guard *guard,
                                      const dapple_host *host, uint32_t *count, dapple_error *error) {
    picture_job job = {
        .set = set, .summary = summary, .folder = folder, .output = {.host = host, .guard = guard}};
    const dapple_status status = dp_for_each_batch(scene, summary, NULL, host, add_pictures, &job, error);
    *count = job.count;
    return dp_output_finish(&job.output, status, error);
}
