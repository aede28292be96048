#include "bench/bakers/compare.h"

#include "bench/bakers/peer_run.h"
#include "console/options.h"

#include <errno.h>
#include <malloc.h>
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#define MEMORY_ALLOWED (UINT64_C(4) << 30) /* beyond the inputs */
/* Other tunings shorten set-up, which cannot matter to a bake that takes longer than this per texel. */
#define SLOW_NANOSECONDS 500

const char *const bench_baker_names[BENCH_BAKERS] = {"dapple", "nvidia", "meshopt"};

static const bench_peer *const peers[BENCH_BAKERS] = {
    [BENCH_DAPPLE] = NULL,
#if BENCH_HAVE_NVIDIA
    [BENCH_NVIDIA] = &nvidia_peer,
#endif
#if BENCH_HAVE_MESHOPT
    [BENCH_MESHOPT] = &meshopt_peer,
#endif
};

unsigned bench_chosen_bakers(const bench *run) {
    const char *list = dp_option_text(run->call, "bakers");
    unsigned chosen = 0;
    for (int baker = 0; baker < BENCH_BAKERS; baker++)
        if ((baker == BENCH_DAPPLE || peers[baker]) &&
            (!list || bench_list_has(list, bench_baker_names[baker])))
            chosen |= 1u << baker;
    return chosen;
}

/* ---- In the child ---- */

static uint64_t peak_resident_bytes(void) {
    struct rusage usage;
    return getrusage(RUSAGE_SELF, &usage) == 0 ? (uint64_t)usage.ru_maxrss * 1024 : 0;
}

static void cap_memory(void) {
    char pages[32];
    FILE *file = fopen("/proc/self/statm", "r");
    if (file && fgets(pages, sizeof pages, file)) {
        const rlim_t most = strtoull(pages, NULL, 10) * (rlim_t)sysconf(_SC_PAGESIZE) + MEMORY_ALLOWED;
        setrlimit(RLIMIT_AS, &(struct rlimit){most, most});
    }
    if (file)
        fclose(file);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
}

/* In processor time, so that a busy machine leaves out no more rows than an idle one. 0 stops it. */
static void set_alarm(double seconds) {
    const struct timeval time = {(time_t)seconds, (suseconds_t)(fmod(seconds, 1) * 1e6)};
    setitimer(ITIMER_PROF, &(struct itimerval){.it_value = time}, NULL);
}

typedef struct watched_run {
    peer_run bake; /* first, so that the two have one address */
    double patience;
} watched_run;

static void discard_and_rearm(void *context) {
    watched_run *run = context;
    peer_run_discard(&run->bake);
    set_alarm(run->patience);
}

static dapple_status time_peer(watched_run *run, double *milliseconds, dapple_error *error) {
    set_alarm(run->patience);
    const dapple_status status =
        bench_time(&(bench_task){peer_run_bake, discard_and_rearm, run, true}, milliseconds, error);
    set_alarm(0);
    return status;
}

static dapple_status try_once(const bench *run, const bench_common_input *input, bench_baker baker,
                              uint32_t tuning, bench_outcome *outcome, dapple_error *error) {
    const uint64_t resident = peak_resident_bytes();
    dapple_set *set = NULL;
    watched_run peer = {{peers[baker], input, tuning, NULL}, run->patience};
    dapple_status status = baker == BENCH_DAPPLE
                               ? bench_time_bake(run, input->meshes, input->mesh_count, bench_plain_options(),
                                                 &outcome->milliseconds, &set, error)
                               : time_peer(&peer, &outcome->milliseconds, error);
    outcome->peak_bytes = peak_resident_bytes() - resident;
    if (status == DAPPLE_OK && baker != BENCH_DAPPLE)
        status = peer_run_to_set(&peer.bake, &set, error);
    peer_run_discard(&peer.bake);
    if (status == DAPPLE_OK)
        status = bench_measure_quality(run, input, baker, set, &outcome->quality, error);
    dapple_set_destroy(set);
    outcome->finished = status == DAPPLE_OK;
    return status;
}

static bool is_slow(const bench_common_input *input, const bench_outcome *outcome) {
    double texels = 0;
    for (uint32_t m = 0; m < input->mesh_count; m++)
        texels +=
            (double)input->materials[m].texture->mips->width * input->materials[m].texture->mips->height;
    return outcome->milliseconds * 1e6 > SLOW_NANOSECONDS * texels;
}

static void run_baker(const bench *run, const bench_common_input *input, bench_comparison *comparison,
                      bench_baker baker) {
    const bool two_state = input->materials[0].format == DAPPLE_FORMAT_2_STATE;
    const bench_peer *peer = comparison->defaults_only ? NULL : peers[baker];
    const uint32_t tunings = !peer ? 1 : two_state ? peer->tunings_2_state : peer->tunings_4_state;
    bench_outcome *best = &comparison->outcomes[baker];
    dapple_error error;
    if (try_once(run, input, baker, 0, best, &error) != DAPPLE_OK) {
        snprintf(best->reason, sizeof best->reason, "%.*s", (int)sizeof best->reason - 1, error.message);
        return;
    }
    for (uint32_t tuning = 1; tuning < tunings && (two_state || !is_slow(input, best)); tuning++) {
        bench_outcome other = {0};
        if (try_once(run, input, baker, tuning, &other, &error) == DAPPLE_OK &&
            (two_state ? other.quality.two_state_error < best->quality.two_state_error
                       : other.milliseconds < best->milliseconds))
            *best = other;
    }
}

/* Memory that both processes see. */
typedef struct shared_results {
    bench_comparison comparison;
    int baker; /* who is at work, or is next */
} shared_results;

static void run_remaining(const bench *run, const bench_common_input *input, shared_results *results) {
    cap_memory();
    for (; results->baker < BENCH_BAKERS; results->baker++)
        if (results->comparison.bakers >> results->baker & 1)
            run_baker(run, input, &results->comparison, (bench_baker)results->baker);
}

/* ---- In the parent ---- */

static dapple_status run_children(const bench *run, const bench_common_input *input, shared_results *results,
                                  dapple_error *error) {
    while (results->baker < BENCH_BAKERS) {
        const pid_t child = fork();
        if (child == 0) {
            run_remaining(run, input, results);
            _exit(0);
        }
        int ending;
        if (child < 0 || waitpid(child, &ending, 0) < 0)
            return DP_FAIL(error, DAPPLE_ERROR_IO, "cannot run the bakers: %s", strerror(errno));
        if (results->baker == BENCH_BAKERS)
            break;
        bench_outcome *outcome = &results->comparison.outcomes[results->baker++];
        if (!outcome->finished && WIFSIGNALED(ending) && WTERMSIG(ending) == SIGPROF)
            snprintf(outcome->reason, sizeof outcome->reason, "took over %g s", run->patience);
        else if (!outcome->finished)
            snprintf(outcome->reason, sizeof outcome->reason, "crashed, or needed over 4 GiB");
    }
    return DAPPLE_OK;
}

dapple_status bench_compare(bench *run, const bench_common_input *input, bench_comparison *comparison,
                            const char *what, dapple_error *error) {
    shared_results *results =
        mmap(NULL, sizeof *results, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (results == MAP_FAILED)
        return DP_OUT_OF_MEMORY(error);
    *results = (shared_results){
        .comparison = {.bakers = comparison->bakers, .defaults_only = comparison->defaults_only}};
#ifdef __GLIBC__
    malloc_trim(0); /* or free memory that is still resident would hide part of the peak */
#endif
    const dapple_status status = run_children(run, input, results, error);
    *comparison = results->comparison;
    munmap(results, sizeof *results);
    for (int baker = 0; baker < BENCH_BAKERS; baker++)
        if (comparison->outcomes[baker].reason[0])
            bench_remark(run, "left_out", "%s, %s, %s: %s", run->model->name, what, bench_baker_names[baker],
                         comparison->outcomes[baker].reason);
    const bench_outcome *ours = &comparison->outcomes[BENCH_DAPPLE];
    run->failed |= ours->reason[0] || ours->quality.wrong_triangles > 0 || ours->quality.wrong_samples > 0;
    if (ours->quality.wrong_triangles > 0)
        bench_remark(run, "wrong", "%s, %s: %.0f triangles", run->model->name, what,
                     ours->quality.wrong_triangles);
    return status;
}
