/* dapple_bake(): the driver, with the CPU as its back end unless the caller brings another. */
#include "base/error.h"
#include "core/bake/bake.h"
#include "core/bake/cpu/classify.h"
#include "core/bake/cpu/texture_cache.h"

typedef struct cpu_backend {
    const dp_kernel *kernel;
    dp_texture_cache *cache; /* NULL until the first textures are opened */
} cpu_backend;

static dapple_status open_textures(void *user, dapple_baker *baker, const uint32_t *meshes, uint32_t count,
                                   uint32_t *opened, dapple_error *error) {
    cpu_backend *cpu = user;
    if (!cpu->cache)
        DP_TRY(dp_texture_cache_create(baker, cpu->kernel, &cpu->cache, error));
    return dp_texture_cache_open(cpu->cache, meshes, count, opened, error);
}

static dapple_status classify(void *user, dapple_baker *baker, const dapple_job *jobs, uint32_t count,
                              dapple_error *error) {
    const cpu_backend *cpu = user;
    return dp_classify_jobs(baker, cpu->kernel, dp_texture_cache_mips(cpu->cache), jobs, count, error);
}

static void close_textures(void *user) {
    dp_texture_cache_destroy(((cpu_backend *)user)->cache);
}

dapple_status dapple_bake(const dapple_mesh *meshes, uint32_t mesh_count, const dapple_bake_options *options,
                          const dapple_host *host, dapple_set **set, dapple_bake_notes *notes,
                          dapple_error *error) {
    if (options && options->backend)
        return dp_bake(options->backend, meshes, mesh_count, options, host, set, notes, error);
    const dapple_isa isa = options ? options->isa : DAPPLE_ISA_BEST;
    cpu_backend cpu = {.kernel = dp_kernel_for(isa)};
    if (!cpu.kernel) {
        if (set)
            *set = NULL;
        return DP_FAIL(error, DAPPLE_ERROR_UNSUPPORTED,
                       "options->isa is %s, which this build or processor lacks; use DAPPLE_ISA_BEST",
                       dapple_isa_name(isa));
    }
    const dapple_backend backend = {
        .open = open_textures, .classify = classify, .close = close_textures, .user = &cpu};
    return dp_bake(&backend, meshes, mesh_count, options, host, set, notes, error);
}
