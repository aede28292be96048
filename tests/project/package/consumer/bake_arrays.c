/* Bakes one triangle over a texture whose right half is opaque, and looks at both sides. */
#include <dapple/dapple.h>

#include <stdio.h>
#include <string.h>

int main(void) {
    static const uint8_t alpha[8] = {0, 0, 0, 0, 255, 255, 255, 255};
    static const float uvs[] = {0, 0, 1, 0, 0, 1};
    const dapple_image image = {.pixels = alpha, .width = 8, .height = 1, .type = DAPPLE_UNORM8};
    const dapple_texture texture = {.mips = &image, .mip_count = 1};
    const dapple_material material = dapple_mask_material(&texture, 0.5f);
    const dapple_mesh mesh = {
        .surface = {.material = &material, .uvs = {.data = uvs}}, .triangle_count = 1, .vertex_count = 3};

    dapple_set *set;
    dapple_error error;
    if (dapple_bake(&mesh, 1, NULL, NULL, &set, NULL, &error) != DAPPLE_OK) {
        fprintf(stderr, "%s\n", error.message);
        return 1;
    }
    const bool right = dapple_lookup(set, 0, 0, 0.26f, 0.1f) == DAPPLE_TRANSPARENT &&
                       dapple_lookup(set, 0, 0, 0.74f, 0.1f) == DAPPLE_OPAQUE;
    dapple_set_destroy(set);
    return right && strcmp(dapple_version(), DAPPLE_VERSION) == 0 ? 0 : 1;
}
