/* From a glTF scene to its traced shadow, with micromaps on whichever path the device has.
 *
 *     example-shadow build/release/examples/tree.glb [--plain]
 *
 * engine.c and ../common stand for your own Vulkan code. open_gpu() calls dapple_vk_query() and
 * dapple_vk_enable(). */
#include "shadow.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const uint32_t plain_shader[] = {
#include "shadow.spv.inc"
};
static const uint32_t khr_shader[] = {
#include "shadow_khr.spv.inc"
};

static shadow_engine engine;
static VkAccelerationStructureGeometryKHR wholes[MAX_COUNT], geometries[MAX_COUNT];
static VkAccelerationStructureBuildRangeInfoKHR ranges[MAX_COUNT];
static shadow_geometry shadings[MAX_COUNT];

static void build_blas(dapple_vk_builder *builder, const dapple_vk_set *set,
                       const dapple_scene_primitive *primitive, uint32_t number) {
    const dapple_vk_mesh mesh = dapple_vk_get_mesh(set, primitive->mesh);
    if (engine.geometry_count + mesh.range_count > MAX_COUNT)
        fail("the scene has too many geometries for this example");
    engine.first_geometry[number] = engine.geometry_count;
    for (uint32_t r = 0; r < mesh.range_count; r++) {
        geometries[r] = wholes[number];
        ranges[r] = (VkAccelerationStructureBuildRangeInfoKHR){.primitiveCount = primitive->triangle_count};
        CHECK(dapple_vk_attach(&mesh, r, &geometries[r], &ranges[r], &error));

        shadow_geometry *shading = &engine.geometries[engine.geometry_count++];
        *shading = shadings[number];
        shading->first_triangle = mesh.ranges[r].first_triangle;
        shading->micromap = mesh.lookup;
    }
    const VkAccelerationStructureBuildGeometryInfoKHR info = {
        .type = VK_ACCELERATION_STRUCTURE_TYPE_BOTTOM_LEVEL_KHR,
        .flags = dapple_vk_get_opt_in(builder).blas_flags,
        .geometryCount = mesh.range_count,
        .pGeometries = geometries};
    engine.blases[number] = build_structure(&engine, info, ranges);
    CHECK(dapple_vk_track(builder, engine.blases[number], info.flags, &mesh, 1, &error));
}

int main(int argc, char **argv) {
    const bool plain = argc == 3 && strcmp(argv[2], "--plain") == 0;
    if (argc != 2 + plain) {
        fputs("usage: example-shadow SCENE [--plain]\n", stderr);
        return EXIT_FAILURE;
    }
    dapple_scene *scene;
    dapple_set *baked;
    const dapple_geometry *world;
    CHECK(dapple_scene_load(argv[1], NULL, NULL, &scene, &error));
    CHECK(dapple_scene_bake(scene, NULL, NULL, &baked, &error));
    CHECK(dapple_scene_geometry(scene, NULL, &world, &error));
    if (scene->primitive_count > MAX_COUNT)
        fail("the scene has too many primitives for this example");

    const example_gpu *gpu = &engine.gpu;
    engine.gpu = open_gpu(true, plain ? DAPPLE_VK_NONE : DAPPLE_VK_KHR);
    for (uint32_t i = 0; i < scene->primitive_count; i++)
        upload_primitive(&engine, &world->drawables[i], &wholes[i], &shadings[i]);

    dapple_vk_builder *builder;
    dapple_vk_set *set;
    const dapple_vk_options options = {.shader_lookup = !plain};
    CHECK(dapple_vk_create(&gpu->support, gpu->device, &options, NULL, &builder, &error));
    CHECK(dapple_vk_add(builder, baked, NULL, &set, &error));
    dapple_set_destroy(baked);

    begin_commands(gpu);
    CHECK(dapple_vk_record(builder, gpu->commands, &error));
    for (uint32_t i = 0; i < scene->primitive_count; i++)
        build_blas(builder, set, &scene->primitives[i], i);

    const dapple_vk_opt_in opt_in = dapple_vk_get_opt_in(builder);
    if (opt_in.ray_query_mode)
        trace_shadow(&engine, world, khr_shader, sizeof khr_shader);
    else
        trace_shadow(&engine, world, plain_shader, sizeof plain_shader);
    printf("path: %s\n", dapple_vk_path_name(opt_in.path));

    for (uint32_t i = 0; i < scene->primitive_count; i++)
        dapple_vk_untrack(builder, engine.blases[i]);
    CHECK(dapple_vk_release(builder, set, &error));
    dapple_vk_destroy(builder);

    clear_engine(&engine);
    close_gpu(gpu);
    dapple_scene_destroy(scene);
    return EXIT_SUCCESS;
}
