/* The Vulkan baker: on the device beside CuOmmBaking, and to the host beside all of the CPU's threads. */
#include "bench/bakers/compare.h"
#include "bench/bakers/cuomm.h"
#include "bench/bakers/resident.h"
#include "console/options.h"

#include <math.h>

/* The last is for levels by value, which only a bake to the host has. */
static const struct {
    const char *name;
    float texels;
} edges[] = {{"8", 8}, {"2", 2}, {"0.5", 0.5f}, {"by value", 0}};

static const dapple_host all_threads = {0};

/* Opened for the first model, as the pipelines are made once in an application's life. */
static dp_gpu gpu;
static dapple_vk_baker *baker;

typedef struct outcome {
    double milliseconds, scratch_bytes;
    bench_quality quality;
} outcome;

static const outcome no_outcome = {NAN, NAN, {0, NAN, NAN, NAN, NAN}};

/* Takes the set. */
static dapple_status judge(const bench *run, const bench_common_input *input, bool verify, dapple_set *set,
                           outcome *out, dapple_error *error) {
    bench judging = *run;
    judging.host = all_threads;
    const dapple_status status = bench_measure_quality(&judging, input, verify ? BENCH_DAPPLE : BENCH_NVIDIA,
                                                       set, &out->quality, error);
    dapple_set_destroy(set);
    return status;
}

#if BENCH_HAVE_CUOMM
static dapple_status check_peer(bool succeeded, dapple_error *error) {
    return succeeded ? DAPPLE_OK : DP_FAIL(error, DAPPLE_ERROR_DEVICE, "CuOmmBaking failed");
}

static dapple_status bake_with_peer(void *context, dapple_error *error) {
    return check_peer(bench_cuomm_bake(context), error);
}

/* Its cap sizes its launches, so a loose one costs it time, and a tight one makes it lower its levels. The
 * best time counts among the caps that leave its result as it is with none. */
static dapple_status time_peer(const bench *run, const bench_common_input *input, bench_cuomm *peer,
                               float edge, outcome *out, dapple_error *error) {
    static const double shares[] = {1, 1.25, 1.5, 2, 3, 4, 8};
    const uint32_t loose = 0xf0000000u;
    uint64_t scratch;
    dapple_set arrays, counts;
    DP_TRY(check_peer(bench_cuomm_prepare(peer, edge, loose, &scratch) && bench_cuomm_bake(peer) &&
                          bench_cuomm_download(peer, false, &arrays),
                      error));
    dapple_set *set;
    DP_TRY(dapple_set_create(&arrays, NULL, &set, error));
    DP_TRY(judge(run, input, false, set, out, error));
    for (size_t i = 0, timed = 0; i <= DP_COUNT(shares) && timed < 2; i++) {
        const double cap = i < DP_COUNT(shares) ? shares[i] * (double)arrays.state_bytes + 64 : loose;
        DP_TRY(check_peer(bench_cuomm_prepare(peer, edge, (uint32_t)fmin(cap, loose), &scratch) &&
                              bench_cuomm_bake(peer) && bench_cuomm_download(peer, true, &counts),
                          error));
        if (counts.state_bytes != arrays.state_bytes)
            continue;
        double milliseconds;
        DP_TRY(bench_time(&(bench_task){.work = bake_with_peer, .context = peer}, &milliseconds, error));
        out->milliseconds = fmin(milliseconds, out->milliseconds);
        out->scratch_bytes = fmin((double)scratch, out->scratch_bytes);
        timed++;
    }
    return DAPPLE_OK;
}

static dapple_status measure_peer(bench *run, const bench_common_input *input, float edge, outcome *out,
                                  dapple_error *error) {
    const char *chosen = dp_option_text(run->call, "bakers");
    if (chosen && !bench_list_has(chosen, "cuomm"))
        return DAPPLE_OK;
    bench_cuomm *peer = bench_cuomm_create(input->meshes, input->mesh_count);
    if (!peer || time_peer(run, input, peer, edge, out, error) != DAPPLE_OK) {
        bench_remark(run, "left_out", "cuomm on %s at %g texels: %s", run->model->name, edge,
                     peer ? error->message : "no CUDA device");
        *out = no_outcome;
    }
    bench_cuomm_destroy(peer);
    return DAPPLE_OK;
}
#endif

static dapple_status time_on_host(const bench *run, const bench_common_input *input,
                                  const dapple_backend *backend, outcome *out, dapple_error *error) {
    bench threaded = *run;
    threaded.host = all_threads;
    dapple_bake_options options = bench_plain_options();
    options.backend = backend;
    dapple_set *set;
    DP_TRY(bench_time_bake(&threaded, input->meshes, input->mesh_count, options, &out->milliseconds, &set,
                           error));
    return judge(run, input, backend != NULL, set, out, error);
}

static dapple_status measure_edge(bench *run, const bench_common_input *input, bench_resident *resident,
                                  size_t e, dapple_error *error) {
    for (dapple_material *material = input->materials; material < input->materials + input->mesh_count;
         material++) {
        material->level_rule = edges[e].texels > 0 ? DAPPLE_LEVEL_BY_FOOTPRINT : DAPPLE_LEVEL_BY_VALUE;
        material->texels_per_edge = edges[e].texels > 0 ? edges[e].texels : 1;
        material->level = DAPPLE_MAX_LEVEL;
    }
    outcome ours = no_outcome, peer = no_outcome, to_host = no_outcome, cpu = no_outcome;
    if (edges[e].texels > 0) {
        uint64_t scratch;
        dapple_set *set;
        DP_TRY(bench_time_resident(resident, &ours.milliseconds, &scratch, &set, error));
        ours.scratch_bytes = (double)scratch;
        DP_TRY(judge(run, input, true, set, &ours, error));
#if BENCH_HAVE_CUOMM
        DP_TRY(measure_peer(run, input, edges[e].texels, &peer, error));
#endif
    }
    const dapple_vk_queue queue = {gpu.queue, gpu.queue_family};
    DP_TRY(time_on_host(
        run, input, dapple_vk_get_backend(baker, queue, resident->input.images, resident->input.image_count),
        &to_host, error));
    DP_TRY(time_on_host(run, input, NULL, &cpu, error));

    const bench_quality *found = edges[e].texels > 0 ? &ours.quality : &to_host.quality;
    const double wrong = fmax(ours.quality.wrong_triangles, to_host.quality.wrong_triangles);
    run->failed |= wrong > 0;
    bench_row(run);
    bench_text(run, "edge", edges[e].name);
    bench_number(run, "ms", ours.milliseconds);
    bench_number(run, "cuomm_ms", peer.milliseconds);
    bench_number(run, "vs_cuomm", peer.milliseconds / ours.milliseconds);
    bench_number(run, "unknown_percent", 100 * found->unknown_share);
    bench_number(run, "cuomm_unknown_percent", 100 * peer.quality.unknown_share);
    bench_number(run, "scratch_kib", ours.scratch_bytes / 1024);
    bench_number(run, "scratch_vs_cuomm", ours.scratch_bytes / peer.scratch_bytes);
    bench_count(run, "bytes", found->bytes);
    bench_number(run, "bytes_vs_cuomm",
                 peer.quality.bytes ? (double)found->bytes / (double)peer.quality.bytes : NAN);
    bench_number(run, "bytes_vs_cpu", (double)found->bytes / (double)cpu.quality.bytes);
    bench_number(run, "unknown_vs_cpu", found->unknown_share / cpu.quality.unknown_share);
    bench_number(run, "to_host_ms", to_host.milliseconds);
    bench_number(run, "cpu_ms", cpu.milliseconds);
    bench_number(run, "wrong_triangles", wrong);
    return DAPPLE_OK;
}

static dapple_status measure_input(bench *run, const bench_common_input *input, uint32_t level,
                                   dapple_error *error) {
    (void)level;
    bench_resident resident;
    dapple_status status = bench_resident_open(&resident, &gpu, baker, input, error);
    for (size_t e = 0; e < DP_COUNT(edges) && status == DAPPLE_OK; e++)
        status = measure_edge(run, input, &resident, e, error);
    bench_resident_close(&resident);
    return status;
}

static dapple_status measure(bench *run, const bench_model *model, dapple_error *error) {
    if (!baker) {
        const dapple_status status = dp_gpu_open(&gpu, &(dp_gpu_options){.compute_queue = true}, error);
        if (status == DAPPLE_ERROR_UNSUPPORTED) {
            bench_remark(run, "left_out", "%s: %s", model->name, error->message);
            return DAPPLE_OK;
        }
        DP_TRY(status);
        DP_TRY(
            dapple_vk_baker_create(&gpu.support.gpu, gpu.device, VK_NULL_HANDLE, NULL, NULL, &baker, error));
        bench_remark(run, "device", "%s", gpu.properties.deviceName);
    }
    return bench_with_common_input(run, model, BENCH_CUTOFF_HALF, 1u << BENCH_ADAPTIVE, measure_input, error);
}

static void conclude(bench *run) {
    const bench_spread speed = bench_spread_of(run, "vs_cuomm", NULL, NULL);
    const bench_spread scratch = bench_spread_of(run, "scratch_vs_cuomm", NULL, NULL);
    bench_conclusion(run, "geomean_ms", bench_spread_of(run, "ms", NULL, NULL).geomean);
    bench_conclusion(run, "geomean_vs_cuomm", speed.geomean);
    bench_conclusion(run, "least_vs_cuomm", speed.least);
    bench_conclusion(run, "geomean_scratch_vs_cuomm", scratch.geomean);
    bench_conclusion(run, "most_scratch_vs_cuomm", scratch.most);
    bench_conclusion(run, "most_bytes_vs_cpu", bench_spread_of(run, "bytes_vs_cpu", NULL, NULL).most);
    bench_conclusion(run, "most_unknown_vs_cpu", bench_spread_of(run, "unknown_vs_cpu", NULL, NULL).most);
    bench_conclusion(run, "geomean_to_host_vs_cpu",
                     bench_spread_of(run, "cpu_ms", NULL, NULL).geomean /
                         bench_spread_of(run, "to_host_ms", NULL, NULL).geomean);
    dapple_vk_baker_destroy(baker);
    baker = NULL;
    dp_gpu_close(&gpu);
}

const bench_suite gpu_suite = {"gpu", "the Vulkan baker against CuOmmBaking and the CPU", measure, conclude};
