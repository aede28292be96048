#include "tools/render/test_scene.h"

#include <dapple/mips.h>

#include <string.h>

float *test_scene_add(test_scene *self, test_mesh *mesh) {
    const uint32_t i = self->scene.mesh_count++;
    assert_true(i < MAX_TEST_PRIMITIVES);
    const dapple_material *material = mesh->mesh.surface.material;
    float *positions = test_mesh_allocate(mesh, 3 * sizeof(float) * mesh->mesh.vertex_count);
    self->test_meshes[i] = mesh;
    self->meshes[i] = mesh->mesh;
    self->primitives[i] = (dapple_scene_primitive){.material = i, .mesh = i};
    self->materials[i] = (dapple_scene_material){
        .mode = material->transparent_below < material->opaque_from ? DAPPLE_ALPHA_BLEND : DAPPLE_ALPHA_MASK,
        .base_color = {1, 0, 0, 1}};
    self->drawables[i] = (dapple_drawable){.triangle_count = mesh->mesh.triangle_count,
                                           .vertex_count = mesh->mesh.vertex_count,
                                           .indices = mesh->corners[0],
                                           .positions = positions,
                                           .alpha = mesh->mesh.surface};
    self->textures[i].image = DAPPLE_NONE;
    return positions;
}

void test_scene_add_card(test_scene *self, float x, float z, uint8_t alpha) {
    const float uvs[6] = {0, 0, 1, 0, 0, 1};
    const float corners[9] = {x - 0.3f, 0, z - 0.3f, x + 0.6f, 0, z - 0.3f, x - 0.3f, 0, z + 0.6f};
    memcpy(test_scene_add(self, test_mesh_plain(&alpha, 1, 1, uvs, 1, 1)), corners, sizeof corners);
}

void test_scene_place(test_scene *self, uint32_t first, uint32_t count, float x) {
    self->instances[self->geometry.instance_count++] =
        (dapple_instance){.transform = {{1, 0, 0, x}, {0, 1, 0, 0}, {0, 0, 1, 0}},
                          .first_primitive = first,
                          .primitive_count = count};
}

void test_scene_finish(test_scene *self) {
    self->scene.meshes = self->meshes;
    self->scene.primitives = self->primitives;
    self->scene.materials = self->materials;
    self->scene.primitive_count = self->scene.material_count = self->scene.mesh_count;
    self->geometry.drawables = self->drawables;
    self->geometry.textures = self->textures;
    self->geometry.instances = self->instances;
    assert_ok(dp_model_create(&self->scene, &self->geometry, NULL, &self->model, &error));
}

/* Its vertices depend on `place` alone, so that meshes with the same one share triangles. */
static void add_scattered(test_scene *self, test_mesh *mesh, uint64_t place) {
    /* Vulkan has no other borders, and no mips past 1x1. */
    for (size_t i = 0; i < MAX_TEST_SURFACES; i++) {
        dapple_sampler *sampler = &mesh->surfaces[i].material.sampler;
        sampler->border_alpha = sampler->border_alpha > 0.5f ? 1 : 0;
        dapple_texture *texture = &mesh->surfaces[i].texture;
        while (texture->mip_count > 1 &&
               texture->mip_count > dapple_mip_count(texture->mips->width, texture->mips->height)) {
            const uint32_t dropped = --texture->mip_count;
            sampler->first_mip -= sampler->first_mip == dropped;
            sampler->last_mip -= sampler->last_mip == dropped;
        }
    }
    float *positions = test_scene_add(self, mesh);
    for (size_t i = 0; i < 3 * (size_t)mesh->mesh.vertex_count; i++)
        positions[i] = (float)random_between(&place, 0, 1);
    self->materials[self->scene.mesh_count - 1].base_color[1] = (float)self->scene.mesh_count / 8;
}

void test_scene_randomize(test_scene *self, uint32_t seed, unsigned vary) {
    for (uint32_t i = 0; i < 4; i++)
        add_scattered(self, test_mesh_random(4 * seed + i, vary), seed + i / 2);
    for (uint32_t i = 0; i < 2; i++)
        add_scattered(self, test_mesh_foliage(2 * seed + i, 64, 12, 0.3, 5), seed + 2);
    add_scattered(self, test_mesh_foliage(seed, 8, 1, 0.3, 1), seed + 2);
    self->drawables[6].alpha.material = NULL;
    self->primitives[6].mesh = DAPPLE_NONE;
    test_scene_place(self, 0, 4, 0);
    test_scene_place(self, 4, 3, 0.8f);
    test_scene_place(self, 4, 3, 0.8f);
    test_scene_place(self, 0, 4, 1.6f);
    test_scene_finish(self);
    assert_ok(dapple_bake(self->meshes, self->scene.mesh_count, NULL, NULL, &self->set, NULL, &error));
}

void test_scene_destroy(test_scene *self) {
    dp_model_destroy(self->model);
    dapple_set_destroy(self->set);
    for (uint32_t i = 0; i < self->scene.mesh_count; i++)
        test_mesh_destroy(self->test_meshes[i]);
}

dp_draw_options from_above(uint32_t width, uint32_t height, float pixels_per_unit,
                           dapple_scene_camera *camera) {
    const float x = (float)(width - 1) / 2 / pixels_per_unit, z = (float)(height - 1) / 2 / pixels_per_unit;
    *camera = (dapple_scene_camera){.transform = {{1, 0, 0, x}, {0, 0, 1, 1}, {0, -1, 0, z}},
                                    .orthographic = true,
                                    .half_height = (float)height / 2 / pixels_per_unit};
    return (dp_draw_options){
        .width = width, .height = height, .samples = 1, .camera = camera, .sun = {0, 1, 0}};
}

dp_picture draw_once(dp_renderer *renderer, const dp_model *model, const dapple_set *set,
                     uint32_t instance_flags, const dp_draw_options *options) {
    dp_accel *accel;
    dp_picture picture;
    const dp_accel_options accel_options = {.instance_flags = instance_flags, .shader_lookup = true};
    assert_ok(dp_accel_create(renderer, model, set, &accel_options, &accel, &error));
    assert_ok(dp_accel_draw(accel, options, &picture, &error));
    dp_accel_destroy(accel);
    return picture;
}
