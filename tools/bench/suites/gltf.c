/* Reading and writing glTF, and how much a whole bake from file to file adds to the work that it must do. */
#include "bench/bench.h"
#include "bench/program.h"

#include "scene/io/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

typedef struct trip {
    const dapple_host *host;
    const bench_model *model;
    char *output;
    dapple_set *set;
} trip;

static dapple_status open_scene(const trip *self, dapple_scene **scene, dapple_error *error) {
    const dapple_scene_options options = {.recipe = self->model->scene->recipe,
                                          .recipe_size = self->model->scene->recipe_size};
    return dapple_scene_load(self->model->path, &options, self->host, scene, error);
}

static dapple_status load(void *self, dapple_error *error) {
    dapple_scene *scene;
    DP_TRY(open_scene(self, &scene, error));
    dapple_scene_destroy(scene);
    return DAPPLE_OK;
}

static dapple_status decode(void *context, dapple_error *error) {
    const trip *self = context;
    for (uint32_t i = 0; i < self->model->decoded.texture_count; i++) {
        dapple_image mips[DAPPLE_MAX_MIPS];
        DP_TRY(dapple_texture_open(self->model->decoded.textures[i].source, NULL, mips, error));
        dapple_texture_close(self->model->decoded.textures[i].source, NULL, mips);
    }
    return DAPPLE_OK;
}

static dapple_status write_scene(void *context, dapple_error *error) {
    const trip *self = context;
    return dapple_scene_write(self->model->scene, self->set, self->output, self->host, error);
}

static void remove_output(void *context) {
    remove(((const trip *)context)->output);
}

static dapple_status whole_bake(void *context, dapple_error *error) {
    const trip *self = context;
    dapple_scene *scene;
    dapple_set *set;
    DP_TRY(open_scene(self, &scene, error));
    dapple_status status = dapple_scene_bake(scene, NULL, self->host, &set, error);
    if (status == DAPPLE_OK)
        status = dapple_scene_write(scene, set, self->output, self->host, error);
    dapple_set_destroy(set);
    dapple_scene_destroy(scene);
    return status;
}

/* The same from outside, with the start of the process and its summary. */
static dapple_status time_command(bench *run, const trip *self, double parts_ms, dapple_error *error) {
    char threads[32];
    snprintf(threads, sizeof threads, "--threads=%u", run->host.threads);
    const char *const start[] = {"--version", NULL};
    const char *const bake[] = {"bake",       "--blend=mask", threads,           "-o",
                                self->output, "--",           self->model->path, NULL};
    double start_ms, command_ms;
    DP_TRY(bench_time_dapple(run, start, NULL, &start_ms, error));
    DP_TRY(bench_time_dapple(run, bake, self->output, &command_ms, error));
    bench_number(run, "start_ms", start_ms);
    bench_number(run, "command_ms", command_ms);
    bench_number(run, "command_vs_parts", command_ms / parts_ms);
    return DAPPLE_OK;
}

static dapple_status time_steps(bench *run, trip *self, dapple_error *error) {
    double load_ms, decode_ms, bake_ms, write_ms, whole_ms;
    const bool alone = run->host.threads == 1;
    DP_TRY(bench_time(&(bench_task){load, NULL, self, alone}, &load_ms, error));
    DP_TRY(bench_time(&(bench_task){decode, NULL, self, true}, &decode_ms, error));
    DP_TRY(bench_time_bake(run, self->model->meshes, self->model->mesh_count, dapple_default_bake_options(),
                           &bake_ms, &self->set, error));
    DP_TRY(bench_time(&(bench_task){write_scene, remove_output, self, alone}, &write_ms, error));
    remove_output(self);
    DP_TRY(bench_time(&(bench_task){whole_bake, remove_output, self, alone}, &whole_ms, error));
    bench_row(run);
    bench_number(run, "load_ms", load_ms);
    bench_number(run, "decode_ms", decode_ms);
    bench_number(run, "bake_ms", bake_ms);
    bench_number(run, "write_ms", write_ms);
    bench_number(run, "whole_ms", whole_ms);
    bench_number(run, "whole_vs_parts", whole_ms / (decode_ms + bake_ms + write_ms));
    return time_command(run, self, decode_ms + bake_ms + write_ms, error);
}

static dapple_status measure(bench *run, const bench_model *model, dapple_error *error) {
    const char *folder = getenv("TMPDIR");
    trip self = {.host = &run->host, .model = model};
    self.output = dp_format(NULL, "%s/dapple-bench-%ld.glb", folder ? folder : "/tmp", (long)getpid());
    if (!self.output)
        return DP_OUT_OF_MEMORY(error);
    const dapple_status status = time_steps(run, &self, error);
    remove_output(&self);
    dapple_set_destroy(self.set);
    dp_free(NULL, self.output);
    return status;
}

static void conclude(bench *run) {
    bench_conclusion(run, "most_whole_vs_parts", bench_spread_of(run, "whole_vs_parts", NULL, NULL).most);
    const bench_spread command = bench_spread_of(run, "command_vs_parts", NULL, NULL);
    bench_conclusion(run, "geomean_command_vs_parts", command.geomean);
    bench_conclusion(run, "most_command_vs_parts", command.most);
}

const bench_suite gltf_suite = {"gltf", "loading, decoding, baking and writing a scene, apart and together",
                                measure, conclude};
