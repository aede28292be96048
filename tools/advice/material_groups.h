/* A set's statistics by mesh, by material and in total. */
#ifndef DP_ADVICE_MATERIAL_GROUPS_H
#define DP_ADVICE_MATERIAL_GROUPS_H

#include <dapple/pack.h>
#include <dapple/scene.h>
#include <dapple/stats.h>

/* The meshes of one material. A pack knows no materials, so there each mesh is a group of its own. */
typedef struct dp_material_group {
    const char *name;
    uint32_t material; /* in the scene; DAPPLE_NONE in a pack */
    uint32_t mesh_count;
    const uint32_t *meshes; /* their numbers in the set */
    dapple_stats stats;
} dp_material_group;

typedef struct dp_summary {
    dapple_stats total;
    dapple_stats *meshes;
    dapple_worth *worth;       /* of each mesh */
    dp_material_group *groups; /* one for each material that has a mesh, in the scene's order */
    uint32_t group_count;
    bool by_area;      /* else each triangle counts the same, as no geometry was read */
    uint32_t *members; /* the memory of the groups' lists */
} dp_summary;

/* `labels` is read only if `scene` is NULL. Free the summary even if this fails. */
dapple_status dp_group_by_material(const dapple_set *set, const dapple_scene *scene,
                                   const dapple_label *labels, const dapple_host *host, dp_summary *summary,
                                   dapple_error *error);
void dp_summary_free(dp_summary *summary, const dapple_host *host);

/* The share of a scene's alpha-tested area that was left unbaked, given the statistics of the rest. */
double dp_unbaked_share(const dapple_scene *scene, const dapple_stats *baked);

#endif
