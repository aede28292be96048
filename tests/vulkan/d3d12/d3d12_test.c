/* dapple/d3d12.h and its example, on vkd3d-proton over the test layer. docs/d3d12.md says how to build this.
 */
#include "vulkan/builder/rig.h"

#include "micromaps.h"

#include <stdio.h>
#include <stdlib.h>

static test_blas blas;

static D3D12_RAYTRACING_GEOMETRY_DESC describe(uint32_t triangles, D3D12_GPU_VIRTUAL_ADDRESS vertices) {
    return (D3D12_RAYTRACING_GEOMETRY_DESC){.Triangles = {.VertexFormat = DXGI_FORMAT_R32G32B32_FLOAT,
                                                          .VertexCount = 3 * triangles,
                                                          .VertexBuffer = {vertices, sizeof(float[3])}}};
}

/* DXR has no usage counts for a geometry, so vkd3d-proton gives none, though the Vulkan extension demands
 * them. */
static void expect_only_missing_usage_counts(const dapple_set *baked) {
    char expected[sizeof rig.layer->broken_rules] = "";
    size_t length = 0;
    for (uint32_t m = 0; m < baked->mesh_count; m++)
        if (baked->meshes[m].usage_count)
            length += (size_t)snprintf(expected + length, sizeof expected - length,
                                       "an EXT attachment's usage counts its triangles\n");
    assert_string_equal(rig.layer->violations ? rig.layer->broken_rules : "", expected);
    rig.layer->violations = 0;
}

static void the_driver_finds_every_state(void **state) {
    (void)state;
    const set_spec specs[] = {{1, 100, 60, .max_level = 5},
                              {3, 101, 60, .max_level = 4, .index_size = 4, .unbaked_mesh = true},
                              {3, 101, 60, .max_level = 4},
                              {.meshes = 2, .triangles = 9}};
    for (size_t i = 0; i < sizeof specs / sizeof *specs; i++) {
        static float positions[101 * 9];
        for (size_t p = 0; p < sizeof positions / sizeof *positions; p++)
            positions[p] = (float)random_between(&rig.seed, 0, 1);
        dapple_set *baked = rig_random_set(specs[i]);
        d3d12_gpu gpu;
        open_gpu(&gpu);
        rig_find_layer();
        rig.layer->quiet = true;
        D3D12_RAYTRACING_GEOMETRY_DESC geometries[3];
        blas = (test_blas){.geometry_count = baked->mesh_count};
        for (uint32_t m = 0; m < baked->mesh_count; m++) {
            geometries[m] = describe(specs[i].triangles, upload_bytes(&gpu, positions, sizeof positions));
            blas.geometries[m].mesh = m;
            blas.geometries[m].triangle_count = specs[i].triangles;
        }
        build_blas(&gpu, baked, geometries);
        finish_commands(&gpu);
        blas.in_layer = rig.layer->newest_blas;
        assert_blas_equals(&blas, baked);
        expect_only_missing_usage_counts(baked);
        close_gpu(&gpu);
        dapple_set_destroy(baked);
    }
}

static void another_geometry_is_refused(void **state) {
    (void)state;
    dapple_set *baked = rig_random_set((set_spec){1, 10, 5, .index_size = 1});
    dapple_layout *layout = NULL;
    dapple_d3d12_geometry storage;
    assert_ok(
        dapple_layout_create(baked, &(dapple_layout_options){.api = DAPPLE_API_DXR}, NULL, &layout, &error));
    D3D12_RAYTRACING_GEOMETRY_DESC longer = describe(11, 0), right = describe(10, 0);
    assert_false(dapple_d3d12_attach(layout, 0, 256, 512, &longer, &storage));
    assert_false(dapple_d3d12_attach(layout, 1, 256, 512, &right, &storage));
    assert_true(dapple_d3d12_attach(layout, 0, 256, 512, &right, &storage));
    assert_int_equal(right.OmmTriangles.pOmmLinkage->OpacityMicromapIndexFormat, DXGI_FORMAT_R8_UINT);
    assert_false(dapple_d3d12_attach(layout, 0, 256, 512, &right, &storage));
    dapple_layout_destroy(layout);
    dapple_set_destroy(baked);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_driver_finds_every_state),
                                       cmocka_unit_test(another_geometry_is_refused)};
    rig_prepare();
    rig.seed = 1;
    setenv("VK_INSTANCE_LAYERS", LAYER_NAME, 1);
    setenv("DAPPLE_TEST_DEVICE", "EXT", 1);
    setenv("VKD3D_CONFIG", "dxr12", 1);
    setenv("VKD3D_FILTER_DEVICE_NAME", "llvmpipe", 1);
    setenv("VKD3D_SHADER_CACHE_PATH", "0", 1);
    setenv("VKD3D_DEBUG", "err", 1);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
