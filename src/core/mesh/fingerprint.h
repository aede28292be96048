#ifndef DP_MESH_FINGERPRINT_H
#define DP_MESH_FINGERPRINT_H

#include "base/workers.h"

#include <dapple/check.h>
#include <dapple/fingerprint.h>

/* dapple_fingerprint_meshes() for a caller that has workers and has run dapple_check_meshes(). */
dapple_status dp_fingerprint_meshes(const dapple_mesh *meshes, uint32_t mesh_count, dp_workers *workers,
                                    dapple_fingerprint *fingerprints, dapple_error *error);

#endif
