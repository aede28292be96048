/* Checks of a mesh's layout and size, which hold whether its arrays are on the host or on a device. */
#ifndef DP_MESH_LAYOUT_H
#define DP_MESH_LAYOUT_H

#include "base/error.h"
#include "base/mesh_arrays.h"

#include <inttypes.h>

/* Of an attribute that is given, and has this many `numbers` for each vertex. */
static inline dapple_status dp_check_attribute_layout(const dapple_attribute *attribute, const char *name,
                                                      size_t numbers, dapple_error *error) {
    DP_REQUIRE((unsigned)attribute->type <= DAPPLE_SINT16,
               "%s.type is not a dapple_type that vertices can have", name);
    DP_REQUIRE(!attribute->stride || attribute->stride >= numbers * dp_type_size(attribute->type),
               "%s.stride is smaller than one element; strides are in bytes", name);
    return DAPPLE_OK;
}

static inline dapple_status dp_check_mesh_layout(const dapple_mesh *mesh, bool indexed, dapple_error *error) {
    DP_REQUIRE(mesh->variants || !mesh->variant_count, "variants is NULL, but variant_count is not 0");
    DP_REQUIRE((unsigned)mesh->topology <= DAPPLE_TRIANGLE_FAN, "topology is no dapple_topology");
    DP_REQUIRE(!indexed || mesh->index_size == 1 || mesh->index_size == 2 || mesh->index_size == 4,
               "index_size must be 1, 2 or 4 bytes");
    return DAPPLE_OK;
}

static inline dapple_status dp_check_triangle_total(uint64_t triangles, const char *remedy,
                                                    dapple_error *error) {
    if (triangles <= DAPPLE_MAX_TRIANGLES)
        return DAPPLE_OK;
    return DP_FAIL(error, DAPPLE_ERROR_LIMIT, "%" PRIu64 " triangles are past the limit of %u in one set; %s",
                   triangles, DAPPLE_MAX_TRIANGLES, remedy);
}

#endif
