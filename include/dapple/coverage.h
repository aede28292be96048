/* What a surface's alpha is like, estimated from samples: whether a blended material is really a cut-out, and
 * how much its look would change as a mask. */
#ifndef DAPPLE_COVERAGE_H
#define DAPPLE_COVERAGE_H

#include "mesh.h"

#ifdef __cplusplus
extern "C" {
#endif

#define DAPPLE_ALPHA_BINS 52

/* Alpha here is texture * vertex alpha, before the factor. Shares are of the triangles' weight. */
typedef struct dapple_coverage {
    double weight;
    double factor;  /* the material's */
    double visible; /* share where alpha is at least 0.1 */
    double hazy;    /* share that is visible only in part, away from any edge: smoke, or the tips of hair */
    double pane;    /* share that is evenly translucent over some distance, as glass is */
    float histogram[DAPPLE_ALPHA_BINS]; /* share whose alpha is nearest to i / (DAPPLE_ALPHA_BINS - 1) */
} dapple_coverage;

/* Fills one entry per mesh, from its own surface at the sampler's first mip. Thresholds do not matter. Meshes
 * that point to the same dapple_material share 4,096 samples, by weight. Each texture is loaded once. */
DAPPLE_API dapple_status dapple_measure_coverage(const dapple_mesh *meshes, uint32_t mesh_count,
                                                 const dapple_host *host, dapple_coverage *per_mesh,
                                                 dapple_error *error);

/* Adds a mesh to a group, such as a material's. Start from all zero. */
DAPPLE_API void dapple_coverage_add(dapple_coverage *sum, const dapple_coverage *part);

/* Whether it is solid with holes, so that a mask would only harden its edges. It is not if more than 0.5% is
 * a pane, if most of what is visible is hazy, or if the factor makes it translucent. */
DAPPLE_API bool dapple_is_cut_out(const dapple_coverage *coverage);

#ifdef __cplusplus
}
#endif
#endif
