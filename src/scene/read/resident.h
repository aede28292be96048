/* A copy of a scene's meshes whose textures are decoded once and stay in memory, for work that bakes or reads
 * them many times. */
#ifndef DP_SCENE_RESIDENT_H
#define DP_SCENE_RESIDENT_H

#include <dapple/scene.h>

typedef struct dp_resident {
    dapple_mesh *meshes;
    uint32_t mesh_count;

    /* The rest is private. */
    dapple_surface *surfaces;
    dapple_material *materials;
    struct dp_held_texture *textures;
    size_t texture_count;
} dp_resident;

/* Close it even if this fails, and before the scene is destroyed. Closing one that is all zero is fine. */
dapple_status dp_resident_open(const dapple_scene *scene, const dapple_host *host, dp_resident *resident,
                               dapple_error *error);
void dp_resident_close(dp_resident *resident, const dapple_host *host);

#endif
