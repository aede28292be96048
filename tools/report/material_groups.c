#include "base/memory.h"
#include "core/mesh/read.h"
#include "report/measurements.h"

static uint32_t material_of(const dapple_scene *scene, uint32_t mesh) {
    return dapple_scene_mesh_primitive(scene, mesh)->material;
}

static void group_meshes(dp_roster *roster) {
    const dapple_scene *scene = roster->scene;
    dp_group *groups = roster->groups;
    for (uint32_t m = 0; m < scene->mesh_count; m++)
        groups[material_of(scene, m)].count++;
    for (uint32_t material = 0, first = 0; material < scene->material_count; material++) {
        const uint32_t count = groups[material].count;
        groups[material] = (dp_group){material, 0, roster->members + first};
        first += count;
    }
    for (uint32_t m = 0; m < scene->mesh_count; m++) {
        dp_group *group = &groups[material_of(scene, m)];
        roster->members[group->meshes - roster->members + group->count++] = m;
    }
    for (uint32_t material = 0; material < scene->material_count; material++)
        if (groups[material].count)
            groups[roster->group_count++] = groups[material];
}

dapple_status dp_roster_open(const dapple_scene *scene, const dapple_host *host, dp_roster *roster,
                             dapple_error *error) {
    *roster = (dp_roster){.scene = scene,
                          .groups = dp_alloc_zero(host, scene->material_count, sizeof *roster->groups),
                          .members = dp_alloc(host, scene->mesh_count, sizeof *roster->members)};
    if (!roster->groups || !roster->members)
        return DP_OUT_OF_MEMORY(error);
    group_meshes(roster);
    DP_TRY(dp_decode_meshes(scene->meshes, scene->mesh_count, host, &roster->decoded, error));
    roster->meshes = roster->decoded.meshes;
    return DAPPLE_OK;
}

void dp_roster_close(dp_roster *roster, const dapple_host *host) {
    dp_decoded_meshes_free(&roster->decoded, host);
    dp_free(host, roster->groups);
    dp_free(host, roster->members);
}

bool dp_triangle_uvs(const dapple_mesh *mesh, uint32_t triangle, double uvs[3][2]) {
    const dapple_material *material = mesh->surface.material;
    uint32_t vertices[3];
    bool finite = true;
    dp_read_corners(mesh, triangle, vertices);
    for (int corner = 0; corner < 3; corner++) {
        float stored[2] = {0, 0};
        if (material->texture)
            dp_read_uv(&mesh->surface.uvs, vertices[corner], stored);
        for (int axis = 0; axis < 2; axis++) {
            const float *row = material->uv_transform[axis];
            uvs[corner][axis] = (double)row[0] * stored[0] + (double)row[1] * stored[1] + row[2];
            finite = finite && isfinite(uvs[corner][axis]);
        }
    }
    return finite;
}
