/* The steps of a report. */
#ifndef DP_REPORT_MEASUREMENTS_H
#define DP_REPORT_MEASUREMENTS_H

#include "base/error.h"
#include "report/report.h"

#define DP_MOST_DETAILED 128u /* materials that get a chart and a picture */

/* The largest mip that the material's alpha test reads. It has a texture. */
static inline const dapple_image *dp_tested_image(const dapple_material *material) {
    return &material->texture->mips[material->sampler.first_mip];
}

/* Adds `broken_triangles`, `collapsed`, `tiled` and `texels`. */
void dp_measure_uvs(const dapple_mesh *mesh, dp_measurements *measured);

/* ---- Working on materials with only a few textures in memory ---- */

#define DP_BATCH_BYTES (64.0 * 1024 * 1024) /* four 4K textures */

double dp_texture_bytes(const dapple_texture *texture);

/* Some groups' meshes, one group after another, with their textures decoded. */
typedef struct dp_batch {
    const dapple_mesh *meshes;
    const uint32_t *mesh_numbers; /* in the scene */
    uint32_t mesh_count;
    const uint32_t *groups, *first_meshes; /* each group's number in the summary, and its place in `meshes` */
    uint32_t group_count;
} dp_batch;

typedef dapple_status (*dp_batch_work)(void *context, const dp_batch *batch, dapple_error *error);

/* `wanted` has an entry for each group, or is NULL for all. */
dapple_status dp_for_each_batch(const dapple_scene *scene, const dp_summary *summary, const bool *wanted,
                                const dapple_host *host, dp_batch_work work, void *context,
                                dapple_error *error);

/* Runs items in parallel, and gives each a host with an equal share of the threads that are left over. */
typedef dapple_status (*dp_nested_work)(void *context, uint32_t item, const dapple_host *host,
                                        dapple_error *error);
dapple_status dp_run_nested(const dapple_host *host, uint32_t count, dp_nested_work work, void *context,
                            dapple_error *error);

/* ---- Baking at fixed levels ---- */

typedef struct dp_level_request {
    const dapple_scene *scene; /* for its settings */
    const dapple_mesh *meshes; /* to bake together, with their textures decoded */
    uint32_t mesh_count;
    const uint32_t *members; /* those of them to give the level; NULL for all */
    uint32_t member_count;
    const dapple_host *host;
} dp_level_request;

/* Fills the statistics of each mesh, at level 0 with four states. */
dapple_status dp_bake_whole_triangles(const dp_level_request *request, dapple_stats *stats,
                                      dapple_error *error);

/* Bakes a material at rising levels, for its chart if it gets one. With `meshes`, the measurements of the
 * whole scene, it also finds the affordable level, and sets `reachable` for the material and for each mesh of
 * `group`. */
dapple_status dp_try_levels(const dp_level_request *request, const dp_report *report,
                            const dp_material_group *group, dp_material_report *material,
                            dp_measurements *meshes, dapple_error *error);

/* ---- Pictures ---- */

/* The part of the alpha texture that a group uses, with its states over it. `meshes` are the group's. The
 * longer side has a few pixels a texel, within the two bounds. */
dapple_status dp_draw_states(const dapple_mesh *meshes, const dp_material_group *group, const dapple_set *set,
                             uint32_t least_side, uint32_t most_side, const dapple_host *host, dp_png *png,
                             dapple_error *error);

/* ---- Each of these fills the report's field of the same name, and needs those above it ---- */

dapple_status dp_report_materials(dp_report *report, dapple_error *error);
dapple_status dp_report_config(dp_report *report, dapple_error *error);
dapple_status dp_report_suggested(dp_report *report, dapple_error *error);
dapple_status dp_report_devices(dp_report *report, dapple_error *error);
dapple_status dp_report_renders(dp_report *report, dapple_error *error);

#endif
