#include "core/bake/corners.h"

DP_INLINE void read_uv(const dapple_surface *surface, uint32_t vertex, float uv[2]) {
    uv[0] = uv[1] = 0;
    if (surface->material->texture)
        dp_read_uv(&surface->uvs, vertex, uv);
}

dp_corners dp_read_triangle(const dapple_mesh *mesh, uint32_t surface, const dp_uv_mapping *mapping,
                            uint32_t triangle) {
    const dapple_surface *source = dp_mesh_surface(mesh, surface);
    uint32_t vertices[3];

    dp_corners corners;
    dp_read_corners(mesh, triangle, vertices);
    for (size_t c = 0; c < 3; c++) {
        float uv[2];
        read_uv(source, vertices[c], uv);
        corners.uvs[c][0] = dp_round_to_grid(uv[0], mapping->grid);
        corners.uvs[c][1] = dp_round_to_grid(uv[1], mapping->grid);
        corners.alphas[c] = dp_read_vertex_alpha(&source->vertex_alpha, vertices[c]);
    }
    return corners;
}

/* Constant arguments let the compiler drop every choice from the loop. */
DP_INLINE void read_uvs(dapple_mesh mesh, dapple_surface source, const uint32_t *triangles, uint32_t count,
                        dp_corner_batch *batch) {
    for (uint32_t i = 0; i < count; i++) {
        uint32_t vertices[3];
        dp_read_corners(&mesh, triangles[i], vertices);
        for (int c = 0; c < 3; c++) {
            float uv[2];
            dp_read_uv(&source.uvs, vertices[c], uv);
            batch->uvs[c][0][i] = uv[0];
            batch->uvs[c][1][i] = uv[1];
        }
    }
}

DP_INLINE void read_listed_floats(const dapple_mesh *mesh, const dapple_surface *source, uint32_t index_size,
                                  const uint32_t *triangles, uint32_t count, dp_corner_batch *batch) {
    const size_t stride = source->uvs.stride ? source->uvs.stride : 2 * sizeof(float);
    read_uvs(
        (dapple_mesh){.indices = mesh->indices, .index_size = index_size, .topology = DAPPLE_TRIANGLE_LIST},
        (dapple_surface){.uvs = {source->uvs.data, stride, DAPPLE_FLOAT32}}, triangles, count, batch);
}

static void pad_with_first(float *values, uint32_t count) {
    for (uint32_t i = count; i < DP_BATCH; i++)
        values[i] = values[0];
}

void dp_read_batch(const dapple_mesh *mesh, uint32_t surface, const dp_uv_mapping *mapping,
                   const uint32_t *triangles, uint32_t count, dp_corner_batch *batch) {
    const dapple_surface *source = dp_mesh_surface(mesh, surface);
    const bool usual =
        mesh->indices && mesh->topology == DAPPLE_TRIANGLE_LIST && source->uvs.type == DAPPLE_FLOAT32;
    if (!source->material->texture)
        memset(batch->uvs, 0, sizeof batch->uvs);
    else if (usual && mesh->index_size == 2)
        read_listed_floats(mesh, source, 2, triangles, count, batch);
    else if (usual && mesh->index_size == 4)
        read_listed_floats(mesh, source, 4, triangles, count, batch);
    else
        read_uvs(*mesh, *source, triangles, count, batch);
    const float grid = mapping->grid;
    batch->has_alphas = source->vertex_alpha.data != NULL;
    for (uint32_t i = 0; batch->has_alphas && i < count; i++) {
        uint32_t vertices[3];
        dp_read_corners(mesh, triangles[i], vertices);
        for (int c = 0; c < 3; c++)
            batch->alphas[c][i] = dp_read_vertex_alpha(&source->vertex_alpha, vertices[c]);
    }
    for (int c = 0; c < 3; c++) {
        for (int a = 0; a < 2; a++) {
            pad_with_first(batch->uvs[c][a], count);
            for (int i = 0; i < DP_BATCH; i++)
                batch->uvs[c][a][i] = dp_round_to_grid(batch->uvs[c][a][i], grid);
        }
        if (batch->has_alphas)
            pad_with_first(batch->alphas[c], count);
    }
}
