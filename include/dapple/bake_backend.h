/* Baking with a classifier of your own, such as one that reads textures on a GPU.
 *
 * Dapple finds the distinct triangles, chooses their levels, merges, keeps to the budget and lays the set
 * out. A back end only finds the states of given triangles at given levels. Set `backend` in the bake options
 * to use one in place of the CPU's.
 *
 * Dapple itself then reads only the sizes of a texture's mips, so their pixels may be NULL; such a texture
 * needs a `hash` if fingerprints are on. A back end gets at the others with dapple_texture_open(). */
#ifndef DAPPLE_BAKE_BACKEND_H
#define DAPPLE_BAKE_BACKEND_H

#include "bake.h"

#ifdef __cplusplus
extern "C" {
#endif

/* A bake in progress. It is valid during the back end's callbacks. */
typedef struct dapple_baker dapple_baker;

typedef enum dapple_job_mode {
    /* A state is known only if it holds at every point, on every mip of every surface of the mesh. Where a
     * surface's material does not allow opaque states, they are given as unknown-opaque. */
    DAPPLE_JOB_4_STATE = 0,
    /* Each micro-triangle is opaque or transparent, by the side that covers more of it. Only the first mip
     * of the mesh's own surface counts, with one cutoff halfway between the thresholds and no tolerance. */
    DAPPLE_JOB_2_STATE,
    /* The same, but micro-triangles that the contour may cross are given as unknown and lean to that side.
     * Dapple chooses a level by how many there are, and then stores two states. */
    DAPPLE_JOB_2_STATE_MARKED
} dapple_job_mode;

/* One triangle to classify. Its UVs are finite, and its vertex alphas are finite and not negative. */
typedef struct dapple_job {
    uint32_t mesh, triangle;
    uint32_t id; /* Dapple's own */
    uint8_t level;
    uint8_t mode; /* a dapple_job_mode */
    bool again;   /* it has been classified at a lower level, where it was not all in one known state */
    bool probe;   /* only a small part of the triangle is meant, which dapple_baker_corners() gives */
} dapple_job;

/* The callbacks run on the thread that called the bake, one at a time. A status other than DAPPLE_OK ends
 * the bake with that status. */
struct dapple_backend {
    /* Readies the textures of the first `*opened` of these meshes, which must be at least one, and may let go
     * of all others. Meshes of one texture are listed together. A mesh may be opened more than once. */
    dapple_status (*open)(void *user, dapple_baker *baker, const uint32_t *meshes, uint32_t count,
                          uint32_t *opened, dapple_error *error);
    /* Gives every job its states, through dapple_baker_store(). The jobs belong to the open meshes, and
     * those of one mesh lie together. */
    dapple_status (*classify)(void *user, dapple_baker *baker, const dapple_job *jobs, uint32_t count,
                              dapple_error *error);
    /* Lets go of all textures. It is called once, whether or not anything was opened or has failed. */
    void (*close)(void *user);
    void *user;
    uint32_t max_jobs; /* in one call of `classify`; 0 for 65,536 for each of the host's threads */
};

/* A job stands for all the triangles whose UVs differ from its own only by an exporter's noise. These are
 * the corners that they share, before the material's transform: the guard band counts from them. Surface 0
 * is the mesh's own, and its variants follow. Any thread may call this. */
DAPPLE_API void dapple_baker_corners(const dapple_baker *baker, const dapple_job *job, uint32_t surface,
                                     float uvs[3][2], float alphas[3]);

/* The meshes that the bake was called with. */
DAPPLE_API const dapple_mesh *dapple_baker_meshes(const dapple_baker *baker);

/* The host that the bake was called with, or an all-zero one. */
DAPPLE_API const dapple_host *dapple_baker_host(const dapple_baker *baker);

/* Calls `work` for the numbers below `count`, in ranges of `grain`, on the bake's threads. `worker` is below
 * DAPPLE_MAX_THREADS, and no two calls have the same one at once. Loops do not nest, and dapple_baker_store()
 * is one. */
DAPPLE_API dapple_status dapple_baker_parallel_for(dapple_baker *baker, uint32_t count, uint32_t grain,
                                                   dapple_status (*work)(void *context, uint32_t first,
                                                                         uint32_t end, uint32_t worker,
                                                                         dapple_error *error),
                                                   void *context, dapple_error *error);

/* A job's states, in one of three forms. All have two bits to a state, whatever the job's mode. */
typedef struct dapple_job_result {
    /* Either every state, as in a 4-state record of the job's level... */
    const uint8_t *states;
    /* ...or, if `states` is NULL, a tree. Each word holds the states of the 16 nodes two levels below its
     * parent, in curve order from the low bits up. At odd levels the first word has only 4, one level down.
     * Words lie depth first: above the job's level, each unknown node is followed by a word of its own, or by
     * 0 if it stays in that state all the way down. So no word may be all transparent... */
    const uint32_t *words;
    uint32_t word_count;
    /* ...or, if there are no words either, the dapple_state of the whole triangle. */
    uint32_t state;
} dapple_job_result;

/* Takes the results of `count` jobs, on the host's threads, and keeps no pointer. Call it from `classify`,
 * for all of its jobs at once or for some at a time. Return any failure from there. */
DAPPLE_API dapple_status dapple_baker_store(dapple_baker *baker, const dapple_job *jobs,
                                            const dapple_job_result *results, uint32_t count,
                                            dapple_error *error);

#ifdef __cplusplus
}
#endif
#endif
