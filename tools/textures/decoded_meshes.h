/* A copy of meshes whose textures are decoded once and stay in memory, for work that bakes or reads
 * them many times. */
#ifndef DP_DECODED_MESHES_H
#define DP_DECODED_MESHES_H

#include <dapple/mesh.h>

typedef struct dp_decoded_texture {
    const dapple_texture *source; /* the original, which decodes at each load */
    dapple_texture texture;
    dapple_image mips[DAPPLE_MAX_MIPS];
} dp_decoded_texture;

typedef struct dp_decoded_meshes {
    dapple_mesh *meshes;
    uint32_t mesh_count;
    dp_decoded_texture *textures; /* each once, in the order of first use */
    uint32_t texture_count;

    /* The rest is private. */
    dapple_surface *surfaces;
    dapple_material *materials;
} dp_decoded_meshes;

/* Free them even if this fails, and before the originals go. Freeing an all-zero struct is fine. */
dapple_status dp_decode_meshes(const dapple_mesh *meshes, uint32_t mesh_count, const dapple_host *host,
                               dp_decoded_meshes *decoded, dapple_error *error);
void dp_decoded_meshes_free(dp_decoded_meshes *decoded, const dapple_host *host);

#endif
