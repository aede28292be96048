#include "vulkan/builder/rig.h"

void blas_record(test_blas *blas, const dapple_vk_set *set, const dapple_set *baked,
                 VkBuildAccelerationStructureModeKHR mode) {
    static VkAccelerationStructureGeometryKHR geometries[MAX_RANGES];
    static VkAccelerationStructureBuildRangeInfoKHR ranges[MAX_RANGES];
    static dapple_vk_mesh meshes[MAX_RANGES];
    uint32_t count = 0;
    for (uint32_t m = 0; m < blas->mesh_count; m++) {
        const uint32_t number = blas->first_mesh + m, triangles = baked->meshes[number].triangle_count;
        uint32_t covered = 0;
        meshes[m] = dapple_vk_get_mesh(set, number);
        for (uint32_t r = 0; r < meshes[m].range_count; r++, count++) {
            assert_true(count < MAX_RANGES);
            geometries[count] = (VkAccelerationStructureGeometryKHR){
                .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_KHR,
                .geometry.triangles = {
                    .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_TRIANGLES_DATA_KHR,
                    .vertexFormat = VK_FORMAT_R32G32B32_SFLOAT,
                    .vertexData.deviceAddress = rig.vertices.address,
                    .vertexStride = sizeof(float[3]),
                    .maxVertex = 3 * triangles - 1,
                    .indexType = VK_INDEX_TYPE_NONE_KHR}};
            ranges[count] = (VkAccelerationStructureBuildRangeInfoKHR){.primitiveCount = triangles};
            assert_ok(dapple_vk_attach(&meshes[m], r, &geometries[count], &ranges[count], &error));
            assert_int_equal(meshes[m].ranges[r].first_triangle, covered);
            assert_int_equal(ranges[count].firstVertex, 3 * covered);
            blas->geometries[count].mesh = number;
            blas->geometries[count].first_triangle = covered;
            blas->geometries[count].triangle_count = ranges[count].primitiveCount;
            blas->geometries[count].lookup = meshes[m].lookup;
            covered += ranges[count].primitiveCount;
        }
        assert_int_equal(covered, triangles);
    }
    blas->geometry_count = count;
    const VkAccelerationStructureBuildGeometryInfoKHR info = {
        .type = VK_ACCELERATION_STRUCTURE_TYPE_BOTTOM_LEVEL_KHR,
        .flags = dapple_vk_get_opt_in(rig.builder).blas_flags,
        .mode = mode,
        .geometryCount = count,
        .pGeometries = geometries};
    assert_ok(dp_gpu_structure_build(&rig.gpu, info, ranges, &blas->structure, &error));
    if (mode == VK_BUILD_ACCELERATION_STRUCTURE_MODE_BUILD_KHR)
        blas->in_layer = rig.layer->newest_blas;
    assert_ok(
        dapple_vk_track(rig.builder, blas->structure.handle, info.flags, meshes, blas->mesh_count, &error));
}

void blas_build(test_blas *blas, const dapple_vk_set *set, const dapple_set *baked) {
    *blas = (test_blas){.mesh_count = baked->mesh_count};
    assert_ok(dp_gpu_begin(&rig.gpu, &error));
    assert_ok(dapple_vk_record(rig.builder, rig.gpu.commands, &error));
    blas_record(blas, set, baked, VK_BUILD_ACCELERATION_STRUCTURE_MODE_BUILD_KHR);
    assert_ok(dp_gpu_finish(&rig.gpu, &error));
}

void blas_destroy(test_blas *blas) {
    dapple_vk_untrack(rig.builder, blas->structure.handle);
    dp_gpu_structure_destroy(&rig.gpu, &blas->structure);
}

/* On lavapipe a device address is a pointer. */
static const uint32_t *words_at(VkDeviceAddress address) {
    assert_int_equal(address % 4, 0);
    return (const uint32_t *)(uintptr_t)address; /* NOLINT(performance-no-int-to-ptr) */
}

/* The loads of dapple/lookup.glsl. */
static int look_up(dapple_vk_lookup lookup, uint32_t triangle, double u, double v) {
    assert_int_equal(lookup.triangles % 8, 0);
    const uint32_t *entry = words_at(lookup.triangles) + (size_t)2 * triangle, format = entry[1] >> 16;
    if (entry[1] == 0)
        return (int)entry[0];
    const uint32_t bit =
        dapple_curve_index((float)u, (float)v, entry[1] & 0xffff) * format + entry[0] % 4 * 8;
    return (int)(words_at(lookup.states)[entry[0] / 4 + bit / 32] >> bit % 32 & (2 * format - 1));
}

layer_hit blas_find(const test_blas *blas, uint32_t geometry, uint32_t triangle, double u, double v) {
    layer_hit hit = rig.layer->find(blas->in_layer, geometry, triangle, u, v);
    if (blas->geometries[geometry].lookup.triangles) {
        assert_int_equal(hit.state, LAYER_NO_MICROMAP);
        hit.state = look_up(blas->geometries[geometry].lookup,
                            blas->geometries[geometry].first_triangle + triangle, u, v);
    }
    return hit;
}

double blas_lost_share(const test_blas *blas, const dapple_set *baked) {
    uint64_t seed = 5, samples = 0, lost = 0;
    for (uint32_t g = 0; g < blas->geometry_count; g++) {
        const uint32_t mesh = blas->geometries[g].mesh;
        for (uint32_t i = 0; i < 8 * blas->geometries[g].triangle_count; i++, samples++) {
            /* Exact in a float, and on no micro-triangle's edge. */
            const uint32_t x = random_below(&seed, 4096), y = random_below(&seed, 4096 - x);
            const double u = (x + 0.25) / 4096, v = (y + 0.25) / 4096;
            const int expected =
                !baked->meshes[mesh].index_size
                    ? LAYER_NO_MICROMAP
                    : (int)dapple_lookup(baked, mesh, blas->geometries[g].first_triangle + i / 8, (float)u,
                                         (float)v);
            const int found = blas_find(blas, g, i / 8, u, v).state;
            if (found == DAPPLE_TRANSPARENT || found == DAPPLE_OPAQUE)
                assert_int_equal(found, expected);
            lost += found != expected;
        }
    }
    return (double)lost / (double)samples;
}

void assert_matches(const dapple_vk_set *set, const dapple_set *baked) {
    static test_blas blas;
    blas_build(&blas, set, baked);
    assert_blas_equals(&blas, baked);
    blas_destroy(&blas);
}
