#include "tools/render/test_scene.h"

#include <dapple/mips.h>

#include <string.h>

float *tableau_add(tableau *self, specimen *piece) {
    const uint32_t i = self->scene.mesh_count++;
    assert_true(i < MAX_PIECES);
    const dapple_material *material = piece->mesh.surface.material;
    float *positions = specimen_allocate(piece, 3 * sizeof(float) * piece->mesh.vertex_count);
    self->pieces[i] = piece;
    self->meshes[i] = piece->mesh;
    self->primitives[i] = (dapple_scene_primitive){.material = i, .mesh = i};
    self->materials[i] = (dapple_scene_material){
        .mode = material->transparent_below < material->opaque_from ? DAPPLE_ALPHA_BLEND : DAPPLE_ALPHA_MASK,
        .base_color = {1, 0, 0, 1}};
    self->drawables[i] = (dapple_drawable){.triangle_count = piece->mesh.triangle_count,
                                           .vertex_count = piece->mesh.vertex_count,
                                           .indices = piece->corners[0],
                                           .positions = positions,
                                           .alpha = piece->mesh.surface};
    self->textures[i].image = DAPPLE_NONE;
    return positions;
}

void tableau_add_card(tableau *self, float x, float z, uint8_t alpha) {
    const float uvs[6] = {0, 0, 1, 0, 0, 1};
    const float corners[9] = {x - 0.3f, 0, z - 0.3f, x + 0.6f, 0, z - 0.3f, x - 0.3f, 0, z + 0.6f};
    memcpy(tableau_add(self, specimen_plain(&alpha, 1, 1, uvs, 1, 1)), corners, sizeof corners);
}

void tableau_place(tableau *self, uint32_t first, uint32_t count, float x) {
    self->instances[self->geometry.instance_count++] =
        (dapple_instance){.transform = {{1, 0, 0, x}, {0, 1, 0, 0}, {0, 0, 1, 0}},
                          .first_primitive = first,
                          .primitive_count = count};
}

void tableau_finish(tableau *self) {
    self->scene.meshes = self->meshes;
    self->scene.primitives = self->primitives;
    self->scene.materials = self->materials;
    self->scene.primitive_count = self->scene.material_count = self->scene.mesh_count;
    self->geometry.drawables = self->drawables;
    self->geometry.textures = self->textures;
    self->geometry.instances = self->instances;
    assert_ok(dp_model_create(&self->scene, &self->geometry, NULL, &self->model, &error));
}

/* Its vertices depend on `place` alone, so that pieces with the same one share triangles. */
static void add_scattered(tableau *self, specimen *piece, uint64_t place) {
    /* Vulkan has no other borders, and no mips past 1x1. */
    for (size_t i = 0; i < MAX_LOOKS; i++) {
        dapple_sampler *sampler = &piece->looks[i].material.sampler;
        sampler->border_alpha = sampler->border_alpha > 0.5f ? 1 : 0;
        dapple_texture *texture = &piece->looks[i].texture;
        while (texture->mip_count > 1 &&
               texture->mip_count > dapple_mip_count(texture->mips->width, texture->mips->height)) {
            const uint32_t dropped = --texture->mip_count;
            sampler->first_mip -= sampler->first_mip == dropped;
            sampler->last_mip -= sampler->last_mip == dropped;
        }
    }
    float *positions = tableau_add(self, piece);
    for (size_t i = 0; i < 3 * (size_t)piece->mesh.vertex_count; i++)
        positions[i] = (float)random_between(&place, 0, 1);
    self->materials[self->scene.mesh_count - 1].base_color[1] = (float)self->scene.mesh_count / 8;
}

void tableau_grow_thicket(tableau *self, uint32_t seed, unsigned vary) {
    for (uint32_t i = 0; i < 4; i++)
        add_scattered(self, specimen_random(4 * seed + i, vary), seed + i / 2);
    for (uint32_t i = 0; i < 2; i++)
        add_scattered(self, specimen_foliage(2 * seed + i, 64, 12, 0.3, 5), seed + 2);
    add_scattered(self, specimen_foliage(seed, 8, 1, 0.3, 1), seed + 2);
    self->drawables[6].alpha.material = NULL;
    self->primitives[6].mesh = DAPPLE_NONE;
    tableau_place(self, 0, 4, 0);
    tableau_place(self, 4, 3, 0.8f);
    tableau_place(self, 4, 3, 0.8f);
    tableau_place(self, 0, 4, 1.6f);
    tableau_finish(self);
    assert_ok(dapple_bake(self->meshes, self->scene.mesh_count, NULL, NULL, &self->set, NULL, &error));
}

void tableau_destroy(tableau *self) {
    dp_model_destroy(self->model);
    dapple_set_destroy(self->set);
    for (uint32_t i = 0; i < self->scene.mesh_count; i++)
        specimen_destroy(self->pieces[i]);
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
    dp_render_stage *stage;
    dp_picture picture;
    const dp_stage_options staging = {.instance_flags = instance_flags, .shader_lookup = true};
    assert_ok(dp_stage_create(renderer, model, set, &staging, &stage, &error));
    assert_ok(dp_stage_draw(stage, options, &picture, &error));
    dp_stage_destroy(stage);
    return picture;
}
