/* The adoption report: measures a scene's bake, gives each material a verdict, and writes the page.
 * docs/report.md describes the figures and the thresholds. */
#ifndef DP_REPORT_H
#define DP_REPORT_H

#include <dapple/scene.h>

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
    double bake_seconds;   /* negative if the set came from a file */
    const dp_device *devices;
    uint32_t device_count;
    dp_gates gates;
    uint32_t render_width; /* of pictures at 4:3 */
    const char *page;      /* the file to write, or NULL for the figures alone */
} dp_report_request;

/* `figures` is the object that the page shows. Its "checks" say whether the asset passed. */
dapple_status dp_report(const dp_report_request *request, const dapple_host *host, json_t **figures,
                        dapple_error *error);

/* Writes NUMBER-NAME.png into `folder` for each material that has an alpha texture, all or none. */
dapple_status dp_write_state_pictures(const dapple_scene *scene, const dapple_set *set, const char *folder,
                                      const dapple_host *host, uint32_t *count, dapple_error *error);

#endif
