/* The pack beside general compressors, which get the same arrays end to end: records, indices and states.
 * Neither side has names or fingerprints. */
#include "bench/bench.h"

#include <lz4.h>
#include <zstd.h>

#include <stdlib.h>
#include <string.h>

#define DEFAULTS (BENCH_ADAPTIVE + 1)
#define SLOW_ZSTD_LEVEL 19
#define SLOW_ZSTD_BYTES (16 << 20)

typedef struct pack_run {
    const dapple_set *set;
    void *file;
    size_t file_size;
    dapple_pack *loaded;
    char *arrays, *compressed;
    size_t array_bytes, compressed_bytes;
} pack_run;

static dapple_status save(void *context, dapple_error *error) {
    pack_run *self = context;
    return dapple_pack_save(&(dapple_pack){.set = self->set}, NULL, &self->file, &self->file_size, error);
}

static void drop_file(void *context) {
    dapple_pack_data_free(((pack_run *)context)->file, NULL);
}

static dapple_status load(void *context, dapple_error *error) {
    pack_run *self = context;
    return dapple_pack_load(self->file, self->file_size, 0, NULL, &self->loaded, error);
}

static void drop_loaded(void *context) {
    dapple_pack_destroy(((pack_run *)context)->loaded);
}

static dapple_status expand_zstd(void *context, dapple_error *error) {
    pack_run *self = context;
    if (ZSTD_decompress(self->arrays, self->array_bytes, self->compressed, self->compressed_bytes) !=
        self->array_bytes)
        return DP_FAIL(error, DAPPLE_ERROR_DATA, "zstd did not give the arrays back");
    return DAPPLE_OK;
}

static dapple_status expand_lz4(void *context, dapple_error *error) {
    pack_run *self = context;
    if (LZ4_decompress_safe(self->compressed, self->arrays, (int)self->compressed_bytes,
                            (int)self->array_bytes) < 0)
        return DP_FAIL(error, DAPPLE_ERROR_DATA, "LZ4 did not give the arrays back");
    return DAPPLE_OK;
}

static void join_arrays(const dapple_set *set, char *to) {
    to = mempcpy(to, set->records, set->record_count * sizeof *set->records);
    for (const dapple_mesh_map *mesh = set->meshes; mesh < set->meshes + set->mesh_count; mesh++)
        if (mesh->index_size)
            to = mempcpy(to, mesh->indices, (size_t)mesh->triangle_count * mesh->index_size);
    memcpy(to, set->states, set->state_bytes);
}

static dapple_status add_rate(bench *run, const char *key, size_t bytes, const bench_task *task,
                              dapple_error *error) {
    double milliseconds;
    DP_TRY(bench_time(task, &milliseconds, error));
    bench_number(run, key, (double)bytes / milliseconds / 1e6);
    return DAPPLE_OK;
}

static dapple_status compare(bench *run, pack_run *self, size_t room, dapple_error *error) {
    const size_t bytes = self->array_bytes;
    double save_ms, load_ms;
    DP_TRY(bench_time(&(bench_task){save, drop_file, self, true}, &save_ms, error));
    DP_TRY(bench_time(&(bench_task){load, drop_loaded, self, true}, &load_ms, error));
    join_arrays(self->set, self->arrays);
    join_arrays(self->loaded->set, self->compressed);
    if (memcmp(self->arrays, self->compressed, bytes) != 0)
        return DP_FAIL(error, DAPPLE_ERROR_DATA, "the pack did not give the arrays back");
    const double size = (double)self->file_size;
    bench_count(run, "state_bytes", self->set->state_bytes);
    bench_count(run, "bytes", bytes);
    bench_count(run, "pack_bytes", self->file_size);
    bench_number(run, "save_gbs", (double)bytes / save_ms / 1e6);
    bench_number(run, "load_gbs", (double)bytes / load_ms / 1e6);
    bench_number(run, "load_states_gbs", (double)self->set->state_bytes / load_ms / 1e6);

    self->compressed_bytes =
        (size_t)LZ4_compress_default(self->arrays, self->compressed, (int)bytes, (int)room);
    bench_number(run, "of_lz4", size / (double)self->compressed_bytes);
    DP_TRY(add_rate(run, "lz4_gbs", bytes, &(bench_task){expand_lz4, NULL, self, true}, error));
    self->compressed_bytes = ZSTD_compress(self->compressed, room, self->arrays, bytes, ZSTD_CLEVEL_DEFAULT);
    bench_number(run, "of_zstd", size / (double)self->compressed_bytes);
    DP_TRY(add_rate(run, "zstd_gbs", bytes, &(bench_task){expand_zstd, NULL, self, true}, error));
    if (bytes <= SLOW_ZSTD_BYTES)
        bench_number(run, "of_zstd_19",
                     size /
                         (double)ZSTD_compress(self->compressed, room, self->arrays, bytes, SLOW_ZSTD_LEVEL));
    return DAPPLE_OK;
}

static dapple_status measure_set(bench *run, const dapple_set *set, dapple_error *error) {
    pack_run self = {.set = set, .array_bytes = (size_t)dapple_set_bytes(set)};
    const size_t room = (size_t)LZ4_compressBound((int)self.array_bytes) + 128;
    self.arrays = malloc(room);
    self.compressed = malloc(room);
    dapple_status status = DAPPLE_ERROR_MEMORY;
    if (self.arrays && self.compressed)
        status = compare(run, &self, room, error);
    else
        dp_error_set(error, status, "out of memory");
    drop_file(&self);
    drop_loaded(&self);
    free(self.arrays);
    free(self.compressed);
    return status;
}

static const char *name_of(uint32_t level) {
    return level == DEFAULTS ? "default" : bench_level_name(level);
}

static dapple_status measure_level(bench *run, const bench_model *model, uint32_t level, dapple_mesh *meshes,
                                   dapple_material *materials, dapple_error *error) {
    for (uint32_t m = 0; m < model->mesh_count; m++) {
        meshes[m] = model->meshes[m];
        materials[m] = *meshes[m].surface.material;
        meshes[m].surface.material = &materials[m];
        if (level != DEFAULTS)
            bench_set_level(&materials[m], level);
    }
    dapple_bake_options options = dapple_default_bake_options();
    options.fingerprints = false;
    dapple_set *set;
    DP_TRY(dapple_bake(meshes, model->mesh_count, &options, NULL, &set, NULL, error));
    dapple_status status = DAPPLE_OK;
    if (set->record_count > 0 && dapple_set_bytes(set) <= LZ4_MAX_INPUT_SIZE) {
        bench_row(run);
        bench_text(run, "level", name_of(level));
        status = measure_set(run, set, error);
    }
    dapple_set_destroy(set);
    return status;
}

static dapple_status measure(bench *run, const bench_model *model, dapple_error *error) {
    dapple_mesh *meshes = dp_alloc(NULL, model->mesh_count, sizeof *meshes + sizeof(dapple_material));
    if (!meshes)
        return DP_OUT_OF_MEMORY(error);
    dapple_status status = DAPPLE_OK;
    for (uint32_t level = 0; level <= DEFAULTS && status == DAPPLE_OK; level++)
        if (level == DEFAULTS || bench_wants_level(run, level, 1u << 4 | 1u << 6 | 1u << 8))
            status = measure_level(run, model, level, meshes, (dapple_material *)(meshes + model->mesh_count),
                                   error);
    dp_free(NULL, meshes);
    return status;
}

static void conclude(bench *run) {
    static const char *const keys[] = {"of_lz4",   "of_zstd",  "of_zstd_19", "load_states_gbs",
                                       "load_gbs", "save_gbs", "lz4_gbs",    "zstd_gbs"};
    for (uint32_t level = 0; level <= DEFAULTS; level++)
        for (size_t i = 0; i < DP_COUNT(keys); i++) {
            const bench_spread spread = bench_spread_of(run, keys[i], "level", name_of(level));
            if (spread.geomean > 0)
                bench_remark(run, "pack_means", "level %s, %s: %.2f (%.2f to %.2f)", name_of(level), keys[i],
                             spread.geomean, spread.least, spread.most);
        }
}

const bench_suite pack_suite = {"pack", "the pack's size and speed, beside LZ4 and zstd", measure, conclude};
