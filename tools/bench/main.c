#include "base/platform/terminal.h"
#include "bench/bakers/compare.h"
#include "bench/generate/generate.h"
#include "console/console.h"
#include "console/options.h"
#include "console/run.h"

#include <stdio.h>
#include <string.h>

/* CMakeLists.txt defines BENCH_SUITES as SUITE(speed) SUITE(...) and so on. */
#define SUITE(name) extern const bench_suite name##_suite;
BENCH_SUITES
#undef SUITE
#define SUITE(name) &name##_suite,
static const bench_suite *const suites[] = {BENCH_SUITES};
#undef SUITE
#define SUITE(name) #name ","
#define SUITE_NAMES BENCH_SUITES "all"

#define LEVEL_NAMES "0,1,2,3,4,5,6,7,8,9,10,11,12,adaptive"

static dapple_status read_baseline(const char *path, bench *run, dapple_error *error) {
    json_error_t fault;
    json_t *earlier = json_load_file(path, 0, &fault);
    run->baseline = json_incref(json_object_get(earlier, "speed"));
    json_decref(earlier);
    return run->baseline ? DAPPLE_OK
                         : DP_FAIL(error, DAPPLE_ERROR_DATA, "%s: %s; --baseline takes the output of --json",
                                   path, earlier ? "no results of the speed suite" : fault.text);
}

static dapple_status read_options(const dp_call *call, bench *run, dapple_error *error) {
    *run = (bench){
        .call = call, .host = {.threads = 1}, .check = !dp_option_given(call, "no-check"), .patience = 60};
    DP_TRY(bench_check_list(call, "suites", SUITE_NAMES, error));
    DP_TRY(bench_check_list(call, "levels", LEVEL_NAMES, error));
    DP_TRY(bench_check_list(call, "bakers", BENCH_BAKER_NAMES, error));
    DP_TRY(bench_check_list(call, "backends", "cpu,vulkan-pipeline,vulkan-query", error));
    DP_TRY(dp_option_integer(call, "threads", 0, DAPPLE_MAX_THREADS, &run->host.threads, error));
    DP_TRY(dp_option_number(call, "patience", 0.001, 1e6, &run->patience, error));
    uint32_t isa = DAPPLE_ISA_BEST;
    DP_TRY(dp_option_choice(call, "isa", &isa, error));
    run->isa = (dapple_isa)isa;
    if (!dapple_isa_available(run->isa))
        return DP_FAIL(error, DAPPLE_ERROR_UNSUPPORTED, "--isa: this machine cannot run %s",
                       dapple_isa_name(run->isa));
    const char *levels = dp_option_text(call, "levels"), *baseline = dp_option_text(call, "baseline");
    for (uint32_t level = 0; levels && level <= BENCH_ADAPTIVE; level++)
        run->levels |= (uint32_t)bench_list_has(levels, bench_level_name(level)) << level;
    return baseline ? read_baseline(baseline, run, error) : DAPPLE_OK;
}

/* A suite takes part if its run has rows. */
static dapple_status measure_model(bench *runs, const char *path, dapple_error *error) {
    bench_model model;
    dapple_status status = bench_model_open(&model, path, error);
    for (size_t i = 0; i < DP_COUNT(suites) && status == DAPPLE_OK; i++) {
        runs[i].model = &model;
        if (runs[i].rows && (status = suites[i]->measure(&runs[i], &model, error)) != DAPPLE_OK)
            dp_error_prefix(error, "%s: suite %s", path, suites[i]->name);
        runs[i].model = NULL;
    }
    bench_model_close(&model);
    return status;
}

static void describe_run(const bench *run) {
    const char *isa = dapple_isa_name(run->isa);
    const dp_machine_text machine = dp_describe_machine();
    dp_say(run->call, "Dapple %s with %s on %s; threads: %u; bakers in this build: %s", dapple_version(), isa,
           machine.text, (unsigned)run->host.threads, BENCH_BAKER_NAMES);
    json_object_update_new(run->call->json,
                           json_pack("{sssssosi}", "version", dapple_version(), "isa", isa, "machine",
                                     dp_json_text(machine.text), "thread_count", (int)run->host.threads));
}

static dapple_status run_suites(dp_call *call, dapple_error *error) {
    const char *chosen = dp_option_given(call, "suites") ? dp_option_text(call, "suites") : "speed";
    bench common, runs[DP_COUNT(suites)];
    DP_TRY(read_options(call, &common, error));
    describe_run(&common);
    for (size_t i = 0; i < DP_COUNT(suites); i++) {
        runs[i] = common;
        runs[i].summary = json_object();
        if (bench_list_has(chosen, suites[i]->name) || bench_list_has(chosen, "all"))
            runs[i].rows = json_array();
    }
    dapple_status status = DAPPLE_OK;
    for (uint32_t i = 0; i < call->operand_count && status == DAPPLE_OK; i++) {
        dp_stage("%s", call->operands[i]);
        status = measure_model(runs, call->operands[i], error);
        dp_show_progress(NULL, (float)(i + 1) / (float)call->operand_count);
    }
    /* What was measured before a failure is still worth showing, but its means are not. */
    for (size_t i = 0; i < DP_COUNT(suites); i++) {
        if (runs[i].rows && suites[i]->conclude && status == DAPPLE_OK)
            suites[i]->conclude(&runs[i]);
        if (runs[i].rows)
            bench_publish(&runs[i], suites[i]);
        call->check_failed |= runs[i].failed;
        json_decref(runs[i].rows);
        json_decref(runs[i].summary);
    }
    json_decref(common.baseline);
    return status;
}

static dapple_status run(dp_call *call, dapple_error *error) {
    if (!dp_option_given(call, "generate"))
        return run_suites(call, error);
    for (uint32_t i = 0; i < call->operand_count; i++)
        DP_TRY(bench_generate(call->operands[i], error));
    return DAPPLE_OK;
}

static const dp_option options[] = {
    {"suites", "LIST", "any of " SUITE_NAMES " (default: speed)", 0},
    {"levels", "LIST", "any of 0 to 12 and adaptive (default: the suite's; for speed 4,6,8,adaptive)", 0},
    {"bakers", "LIST", "any of " BENCH_BAKER_NAMES " (default: all of these)", 0},
    {"modes", "LIST", "the rows of the modes suite to time (default: all)", 0},
    {"backends", "LIST", "for frames and forest: cpu, vulkan-pipeline, vulkan-query (default: all that run)",
     0},
    {"isa", "best|scalar|sse2|avx2|avx512|neon", "the instruction set of Dapple's baker", 0},
    {"patience", "SECONDS", "leave out a peer's bake that takes longer (default: 60)", 0},
    {"baseline", "FILE", "take the times of peers that do not run from the --json output of an earlier run",
     0},
    {"no-check", NULL, "do not look for wrong states", 0},
    {"generate", NULL,
     "write the scenes in place of timing them; each is FOLDER/NAME.gltf, with a NAME "
     "of " BENCH_GENERATED_NAMES,
     0},
    {0}};

static const dp_command command = {
    .name = "bench",
    .synopsis = "SCENE...",
    .description =
        "Times Dapple on glTF scenes, beside the other bakers that were built in. It uses one thread "
        "unless --threads is given. Lists are separated by commas.",
    .min_operands = 1,
    .max_operands = UINT32_MAX,
    .options = options,
    .run = run};

int main(int argc, char **argv) {
    dp_os_start_program(&argc, &argv);
    return dp_run_program("dapple-bench", &command, argc, argv);
}
