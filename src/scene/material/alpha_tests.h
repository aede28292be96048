/* From a material, its images and its settings to alpha tests. One material can stand for several, all of
 * which a state must satisfy: a renderer may pick another of its images or shading models, and its factor
 * may animate. */
#ifndef DP_SCENE_ALPHA_TESTS_H
#define DP_SCENE_ALPHA_TESTS_H

#include "scene/material/materials.h"

/* Makes a material's tests, once. An opaque one gets a test that always passes. */
const dp_gltf_material *dp_material_tests(dp_materials *materials, uint32_t index);

/* An OPAQUE material that the settings want as a mask has one if its texture has alpha, or cannot be read. */
bool dp_has_alpha_test(dp_materials *materials, uint32_t index);

/* Turns `blend: auto` into `blend: mask` for one material. Its tests are made anew when next asked for. */
void dp_make_mask(dp_materials *materials, uint32_t index);

#endif
