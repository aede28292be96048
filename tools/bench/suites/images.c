/* Decoding each alpha texture of a model, and making its mips. */
#include "bench/bench.h"

typedef struct texture_run {
    const dapple_texture *texture;
    dapple_image mips[DAPPLE_MAX_MIPS];
    void *memory;
} texture_run;

static dapple_status decode(void *context, dapple_error *error) {
    texture_run *self = context;
    return dapple_texture_open(self->texture, NULL, self->mips, error);
}

static void discard(void *context) {
    texture_run *self = context;
    dapple_texture_close(self->texture, NULL, self->mips);
}

static dapple_status make_mips(void *context, dapple_error *error) {
    texture_run *self = context;
    return dapple_generate_mips(self->mips, dapple_mip_count(self->mips->width, self->mips->height),
                                self->memory, error);
}

static dapple_status measure_texture(bench *run, const dapple_texture *texture, dapple_error *error) {
    double decode_ms, mips_ms = 0;
    texture_run decoding = {.texture = texture};
    DP_TRY(bench_time(&(bench_task){decode, discard, &decoding, true}, &decode_ms, error));
    const dapple_image top = decoding.mips[0];
    texture_run shrinking = {.mips = {top},
                             .memory = dp_alloc(NULL, dapple_mip_bytes(&top, DAPPLE_MAX_MIPS), 1)};
    const dapple_status status =
        bench_time(&(bench_task){make_mips, NULL, &shrinking, true}, &mips_ms, error);
    dp_free(NULL, shrinking.memory);
    discard(&decoding);
    DP_TRY(status);
    bench_row(run);
    bench_count(run, "width", top.width);
    bench_count(run, "height", top.height);
    bench_number(run, "decode_ms", decode_ms);
    bench_number(run, "mips_ms", mips_ms);
    return DAPPLE_OK;
}

static dapple_status measure(bench *run, const bench_model *model, dapple_error *error) {
    for (uint32_t i = 0; i < model->decoded.texture_count; i++)
        DP_TRY(measure_texture(run, model->decoded.textures[i].source, error));
    return DAPPLE_OK;
}

const bench_suite images_suite = {"images", "decoding each alpha texture, and making its mips", measure,
                                  NULL};
