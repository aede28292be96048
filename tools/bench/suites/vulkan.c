/* The Vulkan builder's host time: add, record, and attach and track a BLAS for each mesh. It takes the path
 * that the device offers, and the driver's calls are part of the time. Nothing is submitted. */
#include "bench/bench.h"
#include "core/micromap/set.h"
#include "vk_device/gpu.h"

#include <string.h>

#define SMALL_MESHES 10000
#define SMALL_TRIANGLES 32
#define LARGE_TRIANGLES 4000000
#define LEVEL 4
#define TRIANGLES_PER_RECORD 4

typedef struct upload {
    dp_gpu *gpu;
    const dapple_host *host;
    const dapple_set *baked;
    uint32_t copies;
    uint64_t budget;
    dapple_vk_builder *builder;
    dapple_vk_set *sets[SMALL_MESHES];
} upload;

static dapple_status attach_all(const upload *job, uint32_t copy, dapple_error *error) {
    for (uint32_t m = 0; m < job->baked->mesh_count; m++) {
        const dapple_vk_mesh mesh = dapple_vk_get_mesh(job->sets[copy], m);
        for (uint32_t r = 0; r < mesh.range_count; r++) {
            VkAccelerationStructureGeometryKHR geometry = {0};
            VkAccelerationStructureBuildRangeInfoKHR range = {.primitiveCount =
                                                                  job->baked->meshes[m].triangle_count};
            DP_TRY(dapple_vk_attach(&mesh, r, &geometry, &range, error));
        }
        /* The builder never looks behind a handle. */
        const uint64_t number = 64 * (1 + (uint64_t)copy * job->baked->mesh_count + m);
        VkAccelerationStructureKHR blas;
        memcpy(&blas, &number, sizeof number);
        DP_TRY(dapple_vk_track(job->builder, blas, 0, &mesh, 1, error));
    }
    return DAPPLE_OK;
}

static dapple_status build(void *context, dapple_error *error) {
    upload *job = context;
    dp_gpu *gpu = job->gpu;
    DP_TRY(dapple_vk_create(&gpu->support, gpu->device,
                            &(dapple_vk_options){.shader_lookup = true, .budget = job->budget}, job->host,
                            &job->builder, error));
    /* The worst order for a budget: each set outranks all before it. */
    for (uint32_t i = 0; i < job->copies; i++)
        DP_TRY(dapple_vk_add(job->builder, job->baked, &(dapple_vk_set_options){.priority = 1 + (float)i},
                             &job->sets[i], error));
    DP_TRY(dapple_vk_record(job->builder, gpu->commands, error));
    for (uint32_t i = 0; i < job->copies; i++)
        DP_TRY(attach_all(job, i, error));
    return DAPPLE_OK;
}

static void undo(void *context) {
    upload *job = context;
    dp_gpu_begin(job->gpu, NULL); /* which drops the commands */
    dapple_vk_destroy(job->builder);
    job->builder = NULL;
}

static dapple_status time_set(bench *run, dp_gpu *gpu, const char *input, const dapple_set *baked,
                              uint32_t copies, uint64_t budget, dapple_error *error) {
    static upload job;
    job = (upload){.gpu = gpu, .host = &run->host, .baked = baked, .copies = copies, .budget = budget};
    double milliseconds;
    const dapple_status status = bench_time(&(bench_task){build, undo, &job, true}, &milliseconds, error);
    if (status == DAPPLE_OK) {
        const dapple_vk_memory memory = dapple_vk_get_memory(job.builder);
        bench_row(run);
        bench_text(run, "input", input);
        bench_text(run, "path", dapple_vk_path_name(dapple_vk_get_opt_in(job.builder).path));
        bench_count(run, "bytes", copies * dapple_set_bytes(baked));
        bench_count(run, "device_bytes", memory.current);
        bench_count(run, "buffers", memory.buffer_count);
        bench_number(run, "host_ms", milliseconds);
    }
    undo(&job);
    return status;
}

/* Each mesh has records of its own. The builder's work does not depend on their states. */
static dapple_status generate(uint32_t mesh_count, uint32_t triangles, dapple_set **set,
                              dapple_error *error) {
    const uint32_t own = triangles / TRIANGLES_PER_RECORD, record_count = mesh_count * own;
    const size_t bytes = dapple_record_bytes(LEVEL, DAPPLE_FORMAT_4_STATE);
    const uint32_t index_size = dp_index_size(own, false);
    uint8_t *states = dp_alloc(NULL, record_count, bytes), *indices = dp_alloc(NULL, triangles, index_size);
    dapple_record *records = dp_alloc(NULL, record_count, sizeof *records);
    dapple_mesh_map *meshes = dp_alloc(NULL, mesh_count, sizeof *meshes);
    dapple_status status = DP_OUT_OF_MEMORY(error);
    if (states && indices && records && meshes) {
        memset(states, 0x1b, record_count * bytes);
        for (uint32_t r = 0; r < record_count; r++)
            records[r] = (dapple_record){(uint32_t)(r * bytes), LEVEL, DAPPLE_FORMAT_4_STATE};
        for (uint32_t t = 0; t < triangles; t++)
            dp_store_index(indices, index_size, t, t / TRIANGLES_PER_RECORD);
        for (uint32_t m = 0; m < mesh_count; m++)
            meshes[m] = (dapple_mesh_map){indices, index_size, triangles, .base_record = m * own};
        const dapple_set arrays = {states,       record_count * bytes, records,
                                   record_count, .meshes = meshes,     .mesh_count = mesh_count};
        status = dapple_set_create(&arrays, NULL, set, error);
    }
    dp_free(NULL, states);
    dp_free(NULL, indices);
    dp_free(NULL, records);
    dp_free(NULL, meshes);
    return status;
}

static dapple_status time_generated(bench *run, dp_gpu *gpu, dapple_error *error) {
    static const struct {
        const char *name;
        uint32_t sets, meshes, triangles, budget;
    } inputs[] = {{"generated: 10,000 meshes in one set", 1, SMALL_MESHES, SMALL_TRIANGLES, 0},
                  {"generated: 10,000 sets of one mesh", SMALL_MESHES, 1, SMALL_TRIANGLES, 0},
                  {"generated: the same under a budget of 4 MiB", SMALL_MESHES, 1, SMALL_TRIANGLES, 4 << 20},
                  {"generated: 4,000,000 triangles", 1, 1, LARGE_TRIANGLES, 0}};
    for (size_t i = 0; i < DP_COUNT(inputs); i++) {
        dapple_set *set;
        DP_TRY(generate(inputs[i].meshes, inputs[i].triangles, &set, error));
        const dapple_status status =
            time_set(run, gpu, inputs[i].name, set, inputs[i].sets, inputs[i].budget, error);
        dapple_set_destroy(set);
        DP_TRY(status);
    }
    return DAPPLE_OK;
}

static dapple_status time_all(bench *run, dp_gpu *gpu, const bench_model *model, dapple_error *error) {
    DP_TRY(dp_gpu_begin(gpu, error));
    if (json_array_size(run->rows) == 0)
        DP_TRY(time_generated(run, gpu, error));
    dapple_set *baked;
    DP_TRY(dapple_bake(model->meshes, model->mesh_count, NULL, &run->host, &baked, NULL, error));
    const dapple_status status = time_set(run, gpu, "its bake", baked, 1, 0, error);
    dapple_set_destroy(baked);
    return status;
}

static dapple_status measure(bench *run, const bench_model *model, dapple_error *error) {
    dp_gpu gpu;
    dapple_error missing;
    if (dp_gpu_open(&gpu, &(dp_gpu_options){.micromaps = DAPPLE_VK_KHR}, &missing) != DAPPLE_OK) {
        bench_remark(run, "left_out", "%s: %s", model->name, missing.message);
        return DAPPLE_OK;
    }
    const dapple_status status = time_all(run, &gpu, model, error);
    dp_gpu_close(&gpu);
    return status;
}

const bench_suite vulkan_suite = {"vulkan", "the Vulkan builder's host time", measure, NULL};
