#include "advice/material_groups.h"

#include "base/error.h"
#include "base/memory.h"

static uint32_t group_of(const dapple_scene *scene, uint32_t mesh) {
    return scene ? dapple_scene_mesh_primitive(scene, mesh)->material : mesh;
}

dapple_status dp_group_by_material(const dapple_set *set, const dapple_scene *scene,
                                   const dapple_label *labels, const dapple_host *host, dp_summary *summary,
                                   dapple_error *error) {
    const uint32_t mesh_count = set->mesh_count, most_groups = scene ? scene->material_count : mesh_count;
    dp_material_group *groups = dp_alloc_zero(host, most_groups, sizeof *groups);
    *summary = (dp_summary){.meshes = dp_alloc(host, mesh_count, sizeof *summary->meshes),
                            .worth = dp_alloc_zero(host, mesh_count, sizeof *summary->worth),
                            .groups = groups,
                            .members = dp_alloc(host, mesh_count, sizeof *summary->members)};
    if (!summary->meshes || !summary->worth || !groups || !summary->members)
        return DP_OUT_OF_MEMORY(error);
    for (uint32_t m = 0; m < mesh_count; m++) {
        summary->worth[m].weights = scene ? scene->meshes[m].weights : NULL;
        summary->by_area = summary->by_area || summary->worth[m].weights;
        groups[group_of(scene, m)].mesh_count++;
    }
    DP_TRY(dapple_set_stats(set, summary->worth, host, summary->meshes, &summary->total, error));
    for (uint32_t g = 0, first = 0; g < most_groups; g++) {
        const uint32_t count = groups[g].mesh_count;
        groups[g] = (dp_material_group){.name = scene ? scene->materials[g].name : labels[g].name,
                                        .material = scene ? g : DAPPLE_NONE,
                                        .meshes = summary->members + first};
        first += count;
    }
    for (uint32_t m = 0; m < mesh_count; m++) {
        dp_material_group *group = &groups[group_of(scene, m)];
        summary->members[group->meshes - summary->members + group->mesh_count++] = m;
        dapple_stats_add(&group->stats, &summary->meshes[m]);
    }
    for (uint32_t g = 0; g < most_groups; g++)
        if (groups[g].mesh_count)
            groups[summary->group_count++] = groups[g];
    return DAPPLE_OK;
}

void dp_summary_free(dp_summary *summary, const dapple_host *host) {
    dp_free(host, summary->meshes);
    dp_free(host, summary->worth);
    dp_free(host, summary->groups);
    dp_free(host, summary->members);
}

double dp_unbaked_share(const dapple_scene *scene, const dapple_stats *baked) {
    double area = 0, triangles = 0;
    for (const dapple_scene_primitive *at = scene->primitives;
         at < scene->primitives + scene->primitive_count; at++) {
        area += at->skipped ? at->area : 0;
        triangles += at->skipped ? at->triangle_count : 0;
    }
    /* Where no node shows anything, triangles count the same, as in dapple_set_stats(). */
    return area + baked->weight > 0 ? area / (area + baked->weight)
                                    : triangles / DP_MAX(triangles + (double)baked->triangles, 1);
}
