/* Baking: meshes and their alpha tests in, one set of micromaps out.
 *
 * A known 4-state micro-triangle is right at every one of its points, as a GPU filters them. The same
 * input gives the same bytes on every processor and with any number of threads. */
#ifndef DAPPLE_BAKE_H
#define DAPPLE_BAKE_H

#include "fit.h"
#include "mesh.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum dapple_isa {
    DAPPLE_ISA_BEST = 0,
    DAPPLE_ISA_SCALAR,
    DAPPLE_ISA_SSE2,
    DAPPLE_ISA_AVX2,
    DAPPLE_ISA_AVX512,
    DAPPLE_ISA_NEON
} dapple_isa;

/* Whether this build has the instruction set and this processor runs it. */
DAPPLE_API bool dapple_isa_available(dapple_isa isa);

/* "scalar", "sse2", "avx2", "avx512" or "neon"; for DAPPLE_ISA_BEST, the one that it stands for here. */
DAPPLE_API const char *dapple_isa_name(dapple_isa isa);

typedef struct dapple_backend dapple_backend;

/* Start from dapple_default_bake_options(). */
typedef struct dapple_bake_options {
    dapple_target target;
    const dapple_backend *backend; /* NULL for the CPU's; see bake_backend.h */
    /* From 0 to 1: make the smallest bake whose unknown share of the weight is no more than this, or fail
     * with DAPPLE_ERROR_LIMIT and the reason. Negative, the default, for no such aim. */
    float max_unknown;
    bool fingerprints; /* record what each mesh depends on; on by default */
    dapple_isa isa;
    uint32_t mark; /* set by the maker function; a struct without it is refused */
} dapple_bake_options;

DAPPLE_API dapple_bake_options dapple_default_bake_options(void);

/* What a bake met on its way that the caller may want to pass on. */
typedef struct dapple_bake_notes {
    uint32_t broken_triangles; /* left unknown, as a UV or a vertex alpha is NaN or infinite */
    uint32_t first_broken_mesh, first_broken_triangle;
    /* Not 0 if the default's limits on size and time left much unknown that could be known: a budget to
     * try, and an estimate of the unknown share that it would leave. */
    uint64_t suggested_budget;
    float suggested_unknown;
} dapple_bake_notes;

/* Mesh i of the set belongs to meshes[i]. `options`, `host`, `notes` and `error` may be NULL. States are
 * limited to 4 GiB, as offsets have 32 bits; past that the error names a level that would fit. */
DAPPLE_API dapple_status dapple_bake(const dapple_mesh *meshes, uint32_t mesh_count,
                                     const dapple_bake_options *options, const dapple_host *host,
                                     dapple_set **set, dapple_bake_notes *notes, dapple_error *error);

/* Compares a material's texture with its thresholds once, for many bakes. Store the result in
 * `prepared` of any material with the same texture, sampler, factor and thresholds. The texels must
 * stay as they are while it is in use. */
DAPPLE_API dapple_status dapple_prepare(const dapple_material *material, const dapple_host *host,
                                        dapple_prepared **prepared, dapple_error *error);

DAPPLE_API void dapple_prepared_destroy(dapple_prepared *prepared);

#ifdef __cplusplus
}
#endif
#endif
