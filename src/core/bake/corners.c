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

/* Each UV stays in one piece here, as that takes one load and one store. */
typedef float uv_pairs[3][DP_BATCH][2];

/* Constant arguments let the compiler drop every choice from the loop. */
DP_INLINE void read_uvs(dapple_mesh mesh, dapple_attribute uvs, const uint32_t *triangles, uint32_t count,
                        uv_pairs pairs) {
    for (size_t i = 0; i < count; i++) {
        uint32_t vertices[3];
        dp_read_corners(&mesh, triangles[i], vertices);
        for (int c = 0; c < 3; c++)
            if (uvs.type == DAPPLE_FLOAT32 && uvs.stride)
                memcpy(pairs[c][i], (const uint8_t *)uvs.data + vertices[c] * uvs.stride, sizeof pairs[c][i]);
            else
                dp_read_uv(&uvs, vertices[c], pairs[c][i]);
    }
}

DP_INLINE void read_listed_floats(const dapple_mesh *mesh, const dapple_attribute *uvs, uint32_t index_size,
                                  const uint32_t *triangles, uint32_t count, uv_pairs pairs) {
    const dapple_mesh list = {
        .indices = mesh->indices, .index_size = index_size, .topology = DAPPLE_TRIANGLE_LIST};
    if (uvs->stride > sizeof pairs[0][0])
        read_uvs(list, (dapple_attribute){uvs->data, uvs->stride, DAPPLE_FLOAT32}, triangles, count, pairs);
    else
        read_uvs(list, (dapple_attribute){uvs->data, sizeof pairs[0][0], DAPPLE_FLOAT32}, triangles, count,
                 pairs);
}

void dp_read_batch(const dapple_mesh *mesh, uint32_t surface, const dp_uv_mapping *mapping,
                   const uint32_t *triangles, uint32_t count, dp_corner_batch *batch) {
    const dapple_surface *source = dp_mesh_surface(mesh, surface);
    const bool usual =
        mesh->indices && mesh->topology == DAPPLE_TRIANGLE_LIST && source->uvs.type == DAPPLE_FLOAT32;
    uv_pairs pairs;
    if (!source->material->texture)
        memset(pairs, 0, sizeof pairs);
    else if (usual && mesh->index_size == 2)
        read_listed_floats(mesh, &source->uvs, 2, triangles, count, pairs);
    else if (usual && mesh->index_size == 4)
        read_listed_floats(mesh, &source->uvs, 4, triangles, count, pairs);
    else
        read_uvs(*mesh, source->uvs, triangles, count, pairs);
    const float grid = mapping->grid;
    batch->has_alphas = source->vertex_alpha.data != NULL;
    for (uint32_t i = 0; batch->has_alphas && i < count; i++) {
        uint32_t vertices[3];
        dp_read_corners(mesh, triangles[i], vertices);
        for (int c = 0; c < 3; c++)
            batch->alphas[c][i] = dp_read_vertex_alpha(&source->vertex_alpha, vertices[c]);
    }
    for (int c = 0; c < 3; c++) {
        for (uint32_t i = count; i < DP_BATCH; i++)
            memcpy(pairs[c][i], pairs[c][0], sizeof pairs[c][0]);
        for (int i = 0; i < DP_BATCH; i++) {
            batch->uvs[c][0][i] = dp_round_to_grid(pairs[c][i][0], grid);
            batch->uvs[c][1][i] = dp_round_to_grid(pairs[c][i][1], grid);
        }
        for (uint32_t i = count; batch->has_alphas && i < DP_BATCH; i++)
            batch->alphas[c][i] = batch->alphas[c][0];
    }
}
