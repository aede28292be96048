/* What the parts of the report share: a scene's meshes by material, and what was measured of each. */
#ifndef DP_REPORT_MEASUREMENTS_H
#define DP_REPORT_MEASUREMENTS_H

#include "report/report.h"
#include "scene/io/text.h"
#include "textures/decoded_meshes.h"

#include <dapple/scene.h>
#include <dapple/stats.h>

/* ---- The meshes, with every texture decoded once ---- */

/* A material's meshes. */
typedef struct dp_group {
    uint32_t material;
    uint32_t count;
    const uint32_t *meshes; /* their numbers in the scene */
} dp_group;

typedef struct dp_roster {
    const dapple_scene *scene;
    const dapple_mesh *meshes; /* the scene's, but with textures that stay in memory */
    dp_group *groups;          /* one for each material that has a mesh */
    uint32_t group_count;

    /* The rest is private. */
    uint32_t *members;
    dp_decoded_meshes decoded;
} dp_roster;

/* Close it even if this fails. */
dapple_status dp_roster_open(const dapple_scene *scene, const dapple_host *host, dp_roster *roster,
                             dapple_error *error);
void dp_roster_close(dp_roster *roster, const dapple_host *host);

/* A triangle's UVs after the material's transform. False if one is not finite. */
bool dp_triangle_uvs(const dapple_mesh *mesh, uint32_t triangle, double uvs[3][2]);

/* The largest mip that the material's alpha test reads. It has a texture. */
static inline const dapple_image *dp_tested_image(const dapple_material *material) {
    return &material->texture->mips[material->sampler.first_mip];
}

/* ---- Measurements ---- */

/* Of a mesh or a material. Shares are of the surface area. */
typedef struct dp_evidence {
    dapple_stats baked;
    dapple_stats affordable; /* 4-state, at the highest level that costs little */
    uint64_t broken_triangles;
    double collapsed; /* share whose UVs have no area */
    double tiled;     /* share in triangles that span many repeats of the texture */
    double visible;   /* share that shows, before the alpha factor */
    double hazy;      /* share that shows only in part, away from any edge */
    double texels;    /* mean length of a triangle's longest side */
} dp_evidence;

/* A point of the surface, and what the alpha test gives there: 0 or 1, or a blend's alpha. */
typedef struct dp_sample {
    uint32_t triangle;
    float u, v, coverage;
} dp_sample;

/* Fills all of the evidence but its statistics, from `count` samples spread by area. */
void dp_survey_mesh(const dapple_mesh *mesh, dp_sample *samples, uint32_t count, dp_evidence *evidence);
void dp_evidence_add(dp_evidence *sum, const dp_evidence *part);

/* A material baked at one fixed level. */
typedef struct dp_level_cost {
    uint64_t records, bytes, two_state_bytes;
    double unknown, two_state_error;
} dp_level_cost;

typedef struct dp_material_study {
    dp_evidence evidence;
    dp_level_cost levels[DAPPLE_MAX_LEVEL + 1];
    uint32_t level_count, two_state_count, affordable_level;
    dp_level_cost as_mask; /* of a blend, at the affordable level; else all zero */
} dp_material_study;

/* Surveys a group and bakes it at rising levels. `meshes`, by number in the scene, comes with `baked` set. */
dapple_status dp_study_material(const dp_roster *roster, const dp_group *group, const dapple_host *host,
                                dp_evidence *meshes, dp_material_study *study, dapple_error *error);

/* ---- Verdicts ---- */

#define DP_TILED_REPEATS 4

/* Adds "verdict", "cause", "reason", "remedy", "rule" and "also" to `entry`. `evidence` is of the studied
 * material, or of one of its meshes. */
void dp_add_verdict(const dapple_scene_material *material, const dapple_material *test,
                    const dp_material_study *study, const dp_evidence *evidence, json_t *entry);

/* ---- Pictures ---- */

typedef struct dp_png {
    uint8_t *bytes; /* for dp_free(); NULL if there is no picture */
    size_t size;
} dp_png;

/* The part of the alpha texture that a group uses, with its states over it, `side` pixels at most. */
dapple_status dp_draw_states(const dp_roster *roster, const dp_group *group, const dapple_set *set,
                             uint32_t side, const dapple_host *host, dp_png *png, dapple_error *error);

typedef enum dp_shot {
    DP_SHOT_OFF = 0,
    DP_SHOT_ON, /* left out if it equals the first */
    DP_SHOT_DIFFERENCE,
    DP_SHOT_HEAT_OFF,
    DP_SHOT_HEAT_ON,
    DP_SHOT_COUNT
} dp_shot;

/* ---- Parts of the figures. Each adds its keys to `figures` ---- */

/* `shots` may be NULL. Where nothing can be rendered, the figures say why. */
dapple_status dp_add_renders(const dp_report_request *request, const dapple_host *host, json_t *figures,
                             dp_png shots[DP_SHOT_COUNT], dapple_error *error);
dapple_status dp_add_devices(const dp_report_request *request, const dapple_worth *worth,
                             const dapple_host *host, json_t *figures, dapple_error *error);
dapple_status dp_add_record(const dp_report_request *request, const dp_roster *roster,
                            const dapple_host *host, json_t *figures, dapple_error *error);

/* These two need "materials" and "settings". */
void dp_add_config(const dapple_scene *scene, json_t *figures);
void dp_add_checks(const dp_gates *gates, const dapple_stats *total, json_t *figures);

/* `states` has a picture for each of the scene's materials. */
void dp_print_page(const json_t *figures, const dp_png shots[DP_SHOT_COUNT], const dp_png *states,
                   uint32_t material_count, dp_text *page);

#endif
