/* The steps of a report. */
#ifndef DP_REPORT_MEASUREMENTS_H
#define DP_REPORT_MEASUREMENTS_H

#include "base/error.h"
#include "report/report.h"

/* The largest mip that the material's alpha test reads. It has a texture. */
static inline const dapple_image *dp_tested_image(const dapple_material *material) {
    return &material->texture->mips[material->sampler.first_mip];
}

/* A point of the surface, and what the alpha test gives there: 0 or 1, or a blend's alpha. */
typedef struct dp_sample {
    uint32_t triangle;
    float u, v, coverage;
} dp_sample;

/* Fills all of `measured` but its statistics, from `count` samples spread by area. */
void dp_sample_mesh(const dapple_mesh *mesh, dp_sample *samples, uint32_t count, dp_measurements *measured);
void dp_measurements_add(dp_measurements *sum, const dp_measurements *part);

/* In the next two, `meshes` are the scene's with their textures decoded. */

/* Samples group `number` and bakes it at rising levels. Fills its part of the report, up to the verdict. */
dapple_status dp_measure_material(dp_report *report, uint32_t number, const dapple_mesh *meshes,
                                  const dapple_host *host, dapple_error *error);

/* The part of the alpha texture that a group uses, with its states over it, `side` pixels at most. */
dapple_status dp_draw_states(const dapple_mesh *meshes, const dp_material_group *group, const dapple_set *set,
                             uint32_t side, const dapple_host *host, dp_png *png, dapple_error *error);

/* Each of these fills the report's field of the same name. */
dapple_status dp_report_config(dp_report *report, dapple_error *error);
dapple_status dp_report_devices(dp_report *report, dapple_error *error);
dapple_status dp_report_renders(dp_report *report, dapple_error *error);

#endif
