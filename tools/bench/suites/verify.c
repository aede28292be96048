/* dapple_verify() of a model's own materials, beside the bake that it checks. */
#include "bench/bench.h"

typedef struct check {
    const bench *run;
    const bench_model *model;
    const dapple_set *set;
    dapple_verdict verdict;
} check;

static dapple_status verify(void *context, dapple_error *error) {
    check *self = context;
    return dapple_verify(self->set, self->model->meshes, self->model->mesh_count, &self->run->host,
                         &self->verdict, NULL, error);
}

static dapple_status measure(bench *run, const bench_model *model, dapple_error *error) {
    double bake_ms, verify_ms;
    dapple_set *set;
    DP_TRY(bench_time_bake(run, model->meshes, model->mesh_count, dapple_default_bake_options(), &bake_ms,
                           &set, error));
    check self = {.run = run, .model = model, .set = set};
    const dapple_status status =
        bench_time(&(bench_task){verify, NULL, &self, run->host.threads == 1}, &verify_ms, error);
    const uint64_t bytes = dapple_set_bytes(set);
    dapple_set_destroy(set);
    DP_TRY(status);
    bench_row(run);
    bench_count(run, "bytes", bytes);
    bench_number(run, "bake_ms", bake_ms);
    bench_number(run, "verify_ms", verify_ms);
    bench_count(run, "wrong_triangles", self.verdict.total.wrong_triangles);
    run->failed |= self.verdict.total.wrong_triangles > 0;
    return DAPPLE_OK;
}

const bench_suite verify_suite = {"verify", "a bake at default settings, and its check", measure, NULL};
