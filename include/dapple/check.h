/* Checks of input, with errors that name the field. Dapple's calls make them on their own; they are public
 * for importers, and for code that takes the same structs, such as a bake back end. */
#ifndef DAPPLE_CHECK_H
#define DAPPLE_CHECK_H

#include "fit.h"
#include "mesh.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Every level, format, offset and index. Histograms are not read. */
DAPPLE_API dapple_status dapple_check_set(const dapple_set *set, dapple_error *error);

/* All but the texels, which dapple_texture_open() checks. */
DAPPLE_API dapple_status dapple_check_material(const dapple_material *material, dapple_error *error);

/* Their materials too. After a success, every index is below its mesh's vertex count. */
DAPPLE_API dapple_status dapple_check_meshes(const dapple_mesh *meshes, uint32_t mesh_count,
                                             dapple_error *error);

/* That they came from their maker functions. A target's limits are checked with it. */
DAPPLE_API dapple_status dapple_check_limits(const dapple_limits *limits, dapple_error *error);
DAPPLE_API dapple_status dapple_check_target(const dapple_target *target, dapple_error *error);

/* `worth` has one entry for each mesh of `set`, or is NULL. */
DAPPLE_API dapple_status dapple_check_worth(const dapple_set *set, const dapple_worth *worth,
                                            dapple_error *error);

#ifdef __cplusplus
}
#endif
#endif
