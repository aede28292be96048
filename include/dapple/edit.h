/* Making a new set from finished ones, with no texture: following a mesh through an optimiser, and joining
 * the bakes of two alpha tests.
 *
 * The new set holds only the records that it uses, each once, and a triangle that is all in one state gets a
 * special index. A mesh has 8-bit indices only if it had them. */
#ifndef DAPPLE_EDIT_H
#define DAPPLE_EDIT_H

#include "mesh.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Where one mesh of the new set comes from. With `mesh` alone, it is copied as it is. */
typedef struct dapple_remap {
    uint32_t mesh; /* in the old set */
    /* Both or neither: that mesh as it was baked, and as it is now. Its triangles may have been reordered,
     * dropped, repeated, rotated or flipped, and its vertices renumbered. Each is recognised by the UVs and
     * vertex alphas at its corners and by its entry in `levels`, none of which may have changed. For a
     * combined set, give the second surface as a variant. No texture is read, and a mesh without `levels`
     * needs no materials. The fingerprint becomes that of `after`. */
    const dapple_mesh *before, *after;
    /* Optional: each new triangle's number in the old mesh. Without `before` and `after` it is all that is
     * needed, but corners must then have kept their order, and the mesh loses its fingerprint. */
    const uint32_t *sources;
    uint32_t source_count;
} dapple_remap;

/* Mesh i of `remapped` follows remaps[i], so meshes too can be reordered, dropped or cut into several; list
 * the parts of one mesh in a row, and it is read only once. Every point of a triangle keeps its state, or
 * without `sources` may take that of another triangle with the same corners. Fails with DAPPLE_ERROR_DATA if
 * the set was not baked from `before`, or if `after` has a triangle that `before` has not. A mesh with no
 * fingerprint needs `sources` if triangles that look alike have different states. */
DAPPLE_API dapple_status dapple_set_remap(const dapple_set *set, const dapple_remap *remaps, uint32_t count,
                                          const dapple_host *host, dapple_set **remapped,
                                          dapple_error *error);

typedef enum dapple_combination {
    DAPPLE_COMBINE_AND = 0, /* solid where both alpha tests pass */
    DAPPLE_COMBINE_OR       /* solid where either does */
} dapple_combination;

/* `a` and `b` are bakes of the same triangles in the same order, and may differ in all else. A triangle gets
 * the higher of its two levels, and four states if either record has four. A state is known wherever the two
 * settle it; 2-state data counts as known. The result has no fingerprints, as no one material describes it:
 * check `a` and `b`. */
DAPPLE_API dapple_status dapple_set_combine(const dapple_set *a, const dapple_set *b,
                                            dapple_combination combination, const dapple_host *host,
                                            dapple_set **combined, dapple_error *error);

#ifdef __cplusplus
}
#endif
#endif
