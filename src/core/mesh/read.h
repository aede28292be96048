#include "base/mesh_arrays.h"
