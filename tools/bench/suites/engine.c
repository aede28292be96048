/* What an engine does to a default bake at load time, beside the bake itself. */
#include "bench/bench.h"

#include "base/error.h"
#include "base/mesh_arrays.h"

typedef struct steps {
    const dapple_host *host;
    const dapple_set *set;
    dapple_remap *remaps;
    dapple_set *result;
    void *upload;
} steps;

static dapple_status remap(void *context, dapple_error *error) {
    steps *self = context;
    return dapple_set_remap(self->set, self->remaps, self->set->mesh_count, self->host, &self->result, error);
}

static dapple_status combine(void *context, dapple_error *error) {
    steps *self = context;
    return dapple_set_combine(self->set, self->set, DAPPLE_COMBINE_AND, self->host, &self->result, error);
}

static dapple_status lay_out(void *context, dapple_error *error) {
    steps *self = context;
    dapple_layout *layout;
    DP_TRY(dapple_layout_create(self->set, &(dapple_layout_options){DAPPLE_API_DXR, .zero_base = true}, NULL,
                                &layout, error));
    self->upload = self->upload ? self->upload : dp_alloc(NULL, (size_t)layout->bytes, 1);
    const dapple_status status = self->upload
                                     ? dapple_layout_write(layout, 0, layout->bytes, self->upload, error)
                                     : DP_OUT_OF_MEMORY(error);
    dapple_layout_destroy(layout);
    return status;
}

static void drop_result(void *context) {
    steps *self = context;
    dapple_set_destroy(self->result);
    self->result = NULL;
}

/* The triangles in reverse order, with two of every three rotated. */
static dapple_mesh optimise(const dapple_mesh *mesh, uint32_t *indices) {
    for (uint32_t t = 0; t < mesh->triangle_count; t++) {
        uint32_t corners[3];
        dp_read_corners(mesh, mesh->triangle_count - 1 - t, corners);
        for (uint32_t c = 0; c < 3; c++)
            indices[3 * (size_t)t + c] = corners[(c + t) % 3];
    }
    dapple_mesh after = *mesh;
    after.indices = indices;
    after.index_size = sizeof *indices;
    after.topology = DAPPLE_TRIANGLE_LIST;
    return after;
}

static dapple_status time_steps(bench *run, steps *self, dapple_error *error) {
    static const struct {
        const char *key;
        dapple_status (*work)(void *context, dapple_error *error);
    } timed[] = {{"remap_ms", remap}, {"combine_ms", combine}, {"layout_ms", lay_out}};
    for (size_t i = 0; i < DP_COUNT(timed); i++) {
        double milliseconds;
        DP_TRY(bench_time(&(bench_task){timed[i].work, drop_result, self, run->host.threads == 1},
                          &milliseconds, error));
        drop_result(self);
        bench_number(run, timed[i].key, milliseconds);
    }
    return DAPPLE_OK;
}

static dapple_status measure(bench *run, const bench_model *model, dapple_error *error) {
    double bake_ms;
    dapple_set *set;
    DP_TRY(bench_time_bake(run, model->meshes, model->mesh_count, dapple_default_bake_options(), &bake_ms,
                           &set, error));
    size_t triangles = 0;
    for (uint32_t m = 0; m < model->mesh_count; m++)
        triangles += model->meshes[m].triangle_count;
    steps self = {&run->host, set, .remaps = dp_alloc(NULL, model->mesh_count, sizeof *self.remaps)};
    dapple_mesh *after = dp_alloc(NULL, model->mesh_count, sizeof *after);
    uint32_t *indices = dp_alloc(NULL, triangles, sizeof(uint32_t[3])), *next = indices;
    dapple_status status = self.remaps && after && indices ? DAPPLE_OK : DP_OUT_OF_MEMORY(error);
    for (uint32_t m = 0; status == DAPPLE_OK && m < model->mesh_count; m++) {
        after[m] = optimise(&model->meshes[m], next);
        next += (size_t)3 * after[m].triangle_count;
        self.remaps[m] = (dapple_remap){m, &model->meshes[m], .after = &after[m]};
    }
    bench_row(run);
    bench_count(run, "triangles", triangles);
    bench_count(run, "bytes", dapple_set_bytes(set));
    bench_number(run, "bake_ms", bake_ms);
    if (status == DAPPLE_OK)
        status = time_steps(run, &self, error);
    dp_free(NULL, self.upload);
    dp_free(NULL, self.remaps);
    dp_free(NULL, after);
    dp_free(NULL, indices);
    dapple_set_destroy(set);
    return status;
}

const bench_suite engine_suite = {"engine", "remapping, combining and laying out a default bake", measure,
                                  NULL};
