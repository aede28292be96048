#include "base/mesh_arrays.h"

#include <dapple/check.h>

#define dp_check_material dapple_check_material
#define dp_check_meshes dapple_check_meshes

dapple_status dp_check_worth(const float *weights, uint32_t count, float priority, dapple_error *error);
