/* The adoption report: measures a scene's bake, gives each material a verdict, and writes the page.
 * docs/report.md describes the figures and the thresholds. */
#ifndef DP_REPORT_H
#define DP_REPORT_H

#include "advice/advice.h"
#include "advice/material_groups.h"
#include "scene/io/guard.h"

#include <dapple/verify.h>

#include <jansson.h>

typedef struct dp_device {
    const char *name;
    dapple_limits limits;
} dp_device;

/* What a studio's CI may reject an asset for. */
typedef struct dp_gates {
    double max_unknown; /* from 0 to 1; negative for no limit */
    uint64_t max_bytes; /* or DAPPLE_NO_BUDGET */
    bool no_fixes;      /* no material may have the verdict "fix" */
} dp_gates;

typedef struct dp_report_request {
    dapple_scene *scene;
    const dapple_set *set; /* of the scene's meshes */
    const char *pack;      /* the file that it came from, if not the scene */
    double bake_seconds;   /* negative if the set came from a file */
    const dp_device *devices;
    uint32_t device_count;
    dp_gates gates;
    uint32_t render_width; /* of pictures at 4:3; 0 to suit the scene */
    bool pictures;         /* false for the figures alone */
} dp_report_request;

/* ---- What a report finds ---- */

typedef struct dp_png {
    uint8_t *bytes; /* NULL if there is no picture */
    size_t size;
} dp_png;

/* A bake with one material at a fixed level. */
typedef struct dp_level_cost {
    uint64_t bytes, scene_bytes;
    double unknown, scene_unknown;
    double error; /* of two states: the share in the wrong one, estimated */
} dp_level_cost;

typedef struct dp_level_chart {
    dp_level_cost four_states[DAPPLE_MAX_LEVEL + 1], two_states[DAPPLE_MAX_LEVEL + 1];
    uint32_t four_state_count, two_state_count;
    bool in_scene; /* it was baked with the rest of the scene, under the report's config; else alone */
} dp_level_chart;

typedef struct dp_material_report {
    dp_measurements measured;
    dp_verdict_input verdict_input;
    dp_verdict verdict;
    bool detailed;          /* among the largest, which get a chart and a picture */
    bool with_two_states;   /* among the fewer whose chart may show two states too */
    dp_level_chart chart;   /* after the verdict's rule, if that changes the alpha test */
    dapple_stats suggested; /* under the report's config; no triangles if that leaves it out */
    char *selector;         /* the line of YAML that selects it in a config */
    dp_png states;
} dp_material_report;

/* What a device's limits do to the set. */
typedef struct dp_device_fit {
    dp_device device;
    bool lossy;
    uint64_t records_lowered, records, bytes;
    double unknown;
    uint32_t micromaps, meshes_cut;
} dp_device_fit;

typedef enum dp_shot {
    DP_SHOT_OFF = 0,
    DP_SHOT_ON, /* left out if it equals the first */
    DP_SHOT_DIFFERENCE,
    DP_SHOT_HEAT_OFF,
    DP_SHOT_HEAT_ON,
    DP_SHOT_COUNT
} dp_shot;

#define DP_REPORT_SAMPLES 2 /* per pixel */

typedef struct dp_frame_counts {
    uint64_t rays, alpha_tests;
    double seconds;
} dp_frame_counts;

typedef struct dp_renders {
    dapple_error failure; /* if there are none, why */
    char tracer[256];
    uint32_t width, height;
    bool met; /* alpha-tested geometry shows in them */
    dp_frame_counts off, on;
    uint64_t differing_pixels;
    uint32_t textures_left_out; /* alpha textures that are drawn shrunk, and not compared */
    char warning[1024];
    dp_png shots[DP_SHOT_COUNT];
} dp_renders;

/* What the report's config bakes. */
typedef struct dp_suggested_bake {
    dapple_error failure; /* if it cannot be baked, why */
    dapple_stats total;
    double unbaked;
    /* Where the default limits stop that bake early, a budget and what it bakes; else 0. A large budget,
     * or one for very many materials, is not baked: its bytes are then 0, and its unknown share is the
     * planner's estimate. */
    uint64_t budget, budget_bytes;
    double budget_unknown;
} dp_suggested_bake;

typedef struct dp_check {
    const char *name;
    bool passed;
    char message[256];
} dp_check;

typedef struct dp_report {
    dp_report_request request;
    const dapple_host *host;
    dp_summary summary;
    double unbaked;                /* the share of the alpha-tested area that has no mesh */
    dapple_stats total;            /* the summary's, with that share added as unknown */
    dp_material_report *materials; /* one for each of the summary's groups */
    dp_measurements *meshes;
    dapple_findings verified;
    double verify_seconds;
    char *config;       /* this bake's settings, and the verdicts' rules */
    char *level_config; /* the same, ready for a rule with a fixed level to be appended */
    dp_suggested_bake suggested;
    dp_device_fit *devices;
    uint32_t device_count;
    dp_renders renders;
    dp_check checks[5];
    uint32_t check_count;
} dp_report;

/* Free the report even if this fails, and before the request's scene. */
dapple_status dp_report_measure(const dp_report_request *request, const dapple_host *host, dp_report *report,
                                dapple_error *error);
void dp_report_free(dp_report *report);

/* The object that `--json` prints. The page's copy leaves out what it does not show. */
json_t *dp_report_to_json(const dp_report *report, bool for_page);

dapple_status dp_report_write_page(const dp_report *report, const char *path, dp_guard *guard,
                                   dapple_error *error);

/* Writes NUMBER-NAME.png into `folder` for each material that has an alpha texture, all or none. */
dapple_status dp_write_state_pictures(const dapple_scene *scene, const dapple_set *set,
                                      const dp_summary *summary, const char *folder, dp_guard *guard,
                                      const dapple_host *host, uint32_t *count, dapple_error *error);

#endif
