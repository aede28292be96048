/* One call of dapple_bake(), and its stages in the order that they run. A job is a distinct triangle: it
 * is traced once for all that have its corners and recipe, and is one piece of the draft. */
#ifndef DP_BAKER_H
#define DP_BAKER_H

#include "core/bake/material_classes.h"
#include "core/plan/plan.h"

#define DP_NOT_TRACED UINT8_MAX

typedef struct dp_job {
    uint32_t triangle;      /* the first that has it, in its mesh */
    uint8_t wanted, traced; /* levels */
    uint8_t ceiling;        /* the highest level allowed */
    uint8_t texel_level;    /* where leaves are about a texel across */
} dp_job;

/* How a job whose level is open stands at the level traced. */
typedef struct dp_prospect {
    float unknown;
    float reducible; /* the part of that which finer levels are expected to halve, each in turn */
} dp_prospect;

typedef struct dp_stock dp_stock;

typedef struct dp_baker {
    const dapple_mesh *meshes;
    uint32_t mesh_count;
    dapple_bake_options options;
    const dp_kernel *kernel;
    dp_workers workers;
    dp_recipes recipes;
    dp_draft draft;
    dp_stock *stock;

    dp_job *jobs;
    uint32_t *first_job; /* per mesh, and then the total */
    bool has_broken_jobs;

    dp_aims aims;
    double yield;           /* tracing goes as deep as steps of this yield are expected */
    dp_prospect *prospects; /* per job, if any level is open */
    uint64_t pinned_bytes;  /* of the distinct pinned shapes so far */
} dp_baker;

/* jobs.c: finds the distinct triangles. */
dapple_status dp_find_jobs(dp_baker *baker, dapple_error *error);

/* measure.c: sets each job's levels, and what each layer must cover. A job with broken corners is settled
 * here, and counted by triangle in the notes. */
dapple_status dp_measure_jobs(dp_baker *baker, dapple_error *error);
void dp_note_broken(const dp_baker *baker, dapple_bake_notes *notes);

/* waves.c: traces every job that wants another level, with a few textures open at a time. It stops with
 * DAPPLE_ERROR_LIMIT, and no message, once the pinned shapes pass the goal's bytes. */
dapple_status dp_trace_waves(dp_baker *baker, float progress_from, float progress_to, dapple_error *error);

/* trace.c: the same for some meshes, whose layers are open. `*traced` says if there was any such job. */
dapple_status dp_trace_meshes(dp_baker *baker, const uint32_t *meshes, uint32_t count, bool *traced,
                              dapple_error *error);

#endif
