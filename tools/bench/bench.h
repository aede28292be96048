/* The frame of dapple-bench. A suite measures one model at a time and adds rows, which become a table or
 * JSON. To add one, write suites/NAME.c with a `const bench_suite NAME_suite`, and add bench_suite(NAME) to
 * CMakeLists.txt. */
#ifndef BENCH_H
#define BENCH_H

#include "base/memory.h"
#include "console/command.h"
#include "textures/decoded_meshes.h"

#include <dapple/dapple.h>
#include <dapple/scene.h>

/* A scene with BLEND taken as a mask. */
typedef struct bench_model {
    const char *path;
    const char *name; /* the file's, or its folder's for a "scene.gltf" */
    dapple_scene *scene;
    dapple_mesh *meshes; /* the scene's, but with their textures decoded */
    uint32_t mesh_count;
    dp_decoded_meshes decoded; /* owns them */
} bench_model;

/* In place of a fixed level: by footprint, up to BENCH_ADAPTIVE_TOP. */
#define BENCH_ADAPTIVE (DAPPLE_MAX_LEVEL + 1)
#define BENCH_ADAPTIVE_TOP 8
#define BENCH_TEXELS_PER_EDGE 2.0f

/* One suite's run. */
typedef struct bench {
    const dp_call *call;
    dapple_host host; /* one thread, unless --threads says otherwise */
    dapple_isa isa;
    uint32_t levels;  /* a bit for each level asked for, BENCH_ADAPTIVE included; 0 for the suite's choice */
    double patience;  /* seconds that one bake may take */
    json_t *baseline; /* the rows of --baseline, or NULL */
    bool check;       /* false under --no-check */
    bool failed;      /* set it to exit with status 1 */

    const bench_model *model; /* the one being measured */

    /* The rest is private. */
    json_t *rows, *summary;
} bench;

typedef struct bench_suite {
    const char *name;
    const char *summary;
    dapple_status (*measure)(bench *run, const bench_model *model, dapple_error *error);
    void (*conclude)(bench *run); /* optional, after the last model */
} bench_suite;

/* ---- Results ---- */

/* Starts a row, whose first column is the model. Keys are the headings, of which a table has up to 16. */
void bench_row(bench *run);
void bench_text(bench *run, const char *key, const char *text);
void bench_count(bench *run, const char *key, uint64_t count);
void bench_number(bench *run, const char *key, double number); /* NaN leaves the cell empty */

/* Over the positive values of `key`, in all rows or in those whose text at `where` is `equals`. The numbers
 * are NaN if there are none. */
typedef struct bench_spread {
    double geomean, least, most;
} bench_spread;
bench_spread bench_spread_of(const bench *run, const char *key, const char *where, const char *equals);

/* A line under the table, and a field at the top level of the JSON. */
void bench_conclusion(bench *run, const char *key, double number);

/* Adds a line to the list `key` in the same places. */
DP_PRINTF(3) void bench_remark(bench *run, const char *key, const char *format, ...);

/* ---- Timing ---- */

typedef struct bench_task {
    dapple_status (*work)(void *context, dapple_error *error);
    void (*undo)(void *context); /* optional; untimed, between runs: the last run's result stays */
    void *context;
    bool processor_time; /* for work on one thread that never waits; it is steadier on a busy machine */
} bench_task;

/* The best of several runs, in milliseconds. Work that takes seconds runs once. */
dapple_status bench_time(const bench_task *task, double *milliseconds, dapple_error *error);

/* Times dapple_bake() with the run's host and instruction set. `set` gets the result. */
dapple_status bench_time_bake(const bench *run, const dapple_mesh *meshes, uint32_t mesh_count,
                              dapple_bake_options options, double *milliseconds, dapple_set **set,
                              dapple_error *error);

/* ---- Levels ---- */

#define BENCH_USUAL_LEVELS (1u << 4 | 1u << 6 | 1u << 8 | 1u << BENCH_ADAPTIVE)

/* A bit for each level of --levels, or else `usual`. */
static inline uint32_t bench_levels(const bench *run, uint32_t usual) {
    return run->levels ? run->levels : usual;
}

static inline bool bench_wants_level(const bench *run, uint32_t level, uint32_t usual) {
    return bench_levels(run, usual) >> level & 1;
}

static inline const char *bench_level_name(uint32_t level) {
    static const char *const names[] = {"0", "1", "2", "3",  "4",  "5",  "6",
                                        "7", "8", "9", "10", "11", "12", "adaptive"};
    return names[level];
}

static inline void bench_set_level(dapple_material *material, uint32_t level) {
    material->level_rule = level == BENCH_ADAPTIVE ? DAPPLE_LEVEL_BY_FOOTPRINT : DAPPLE_LEVEL_FIXED;
    material->level = level == BENCH_ADAPTIVE ? BENCH_ADAPTIVE_TOP : level;
    material->texels_per_edge = BENCH_TEXELS_PER_EDGE;
}

/* ---- Options that are lists, separated by commas ---- */

bool bench_list_has(const char *list, const char *word);

/* Fails if the option has a word that is not in `allowed`. */
dapple_status bench_check_list(const dp_call *call, const char *option, const char *allowed,
                               dapple_error *error);

/* ---- For main.c ---- */

/* Close the model after a failure too. */
dapple_status bench_model_open(bench_model *model, const char *path, dapple_error *error);
void bench_model_close(bench_model *model);

/* Prints the rows and conclusions, or moves them into the call's JSON. */
void bench_publish(const bench *run, const bench_suite *suite);

#endif
