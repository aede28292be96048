/* The core library from end to end: bake a card, verify it, look a hit up, fit it to a small device, follow
 * it through a mesh optimiser and lay it out for an API. */
#include <dapple/dapple.h>

#include <stdio.h>
#include <stdlib.h>

enum {
    SIZE = 256
};

static uint8_t alpha[SIZE][SIZE];

static void draw_disc(void) {
    for (int y = 0; y < SIZE; y++)
        for (int x = 0; x < SIZE; x++)
            alpha[y][x] = (x - 128) * (x - 128) + (y - 128) * (y - 128) < 100 * 100 ? 255 : 0;
}

static dapple_status use(const dapple_set *set, const dapple_mesh *mesh, dapple_error *error) {
    dapple_verdict verdict;
    if (dapple_verify(set, mesh, 1, NULL, &verdict, NULL, error) != DAPPLE_OK)
        return error->status;

    /* Mesh 0, triangle 0, and the hit's barycentrics. */
    const dapple_state state = dapple_lookup(set, 0, 0, 0.1f, 0.4f);

    dapple_target target = dapple_default_target();
    target.limits.max_4_state_level = 6;
    target.max_bytes = 1000;
    dapple_set *fitted;
    if (dapple_fit(set, &target, NULL, NULL, &fitted, error) != DAPPLE_OK)
        return error->status;

    printf("%llu bytes, %llu wrong triangles, the middle is %s; fitted to %llu bytes\n",
           (unsigned long long)dapple_set_bytes(set), (unsigned long long)verdict.total.wrong_triangles,
           state == DAPPLE_OPAQUE ? "opaque" : "not opaque", (unsigned long long)dapple_set_bytes(fitted));
    dapple_set_destroy(fitted);
    return DAPPLE_OK;
}

static dapple_status lay_out(const dapple_set *set, dapple_error *error) {
    const dapple_layout_options options = {.api = DAPPLE_API_DXR, .zero_base = true};
    dapple_layout *layout;
    if (dapple_layout_create(set, &options, NULL, &layout, error) != DAPPLE_OK)
        return error->status;
    void *upload = malloc((size_t)layout->bytes); /* in an engine, a mapped buffer */
    const dapple_status status = dapple_layout_write(layout, 0, layout->bytes, upload, error);

    printf("an upload of %llu bytes, with %u-byte indices\n", (unsigned long long)layout->bytes,
           (unsigned)layout->meshes[0].index_size);
    free(upload);
    dapple_layout_destroy(layout);
    return status;
}

static dapple_status follow_optimiser(const dapple_set *set, const dapple_mesh *mesh, dapple_error *error) {
    /* The two triangles have changed places, and one starts from another corner. */
    const uint16_t optimised_indices[6] = {2, 3, 0, 0, 1, 2};
    dapple_mesh optimised = *mesh;
    optimised.indices = optimised_indices;
    const dapple_remap remap = {.mesh = 0, .before = mesh, .after = &optimised};
    dapple_set *remapped;
    if (dapple_set_remap(set, &remap, 1, NULL, &remapped, error) != DAPPLE_OK)
        return error->status;

    dapple_status status = dapple_check_fresh(remapped, &optimised, 1, 0, NULL, error);
    if (status == DAPPLE_OK)
        status = lay_out(remapped, error);
    dapple_set_destroy(remapped);
    return status;
}

int main(void) {
    draw_disc();
    const float uvs[4][2] = {{0, 0}, {1, 0}, {1, 1}, {0, 1}};
    const uint16_t indices[6] = {0, 1, 2, 0, 2, 3};

    const dapple_image image = {.pixels = alpha, .width = SIZE, .height = SIZE, .type = DAPPLE_UNORM8};
    const dapple_texture texture = {.mips = &image, .mip_count = 1};
    const dapple_material leaf = dapple_mask_material(&texture, 0.5f);
    const dapple_mesh mesh = {.surface = {.material = &leaf, .uvs = {.data = uvs, .type = DAPPLE_FLOAT32}},
                              .triangle_count = 2,
                              .vertex_count = 4,
                              .indices = indices,
                              .index_size = sizeof indices[0]};
    dapple_set *set;
    dapple_error error;
    if (dapple_bake(&mesh, 1, NULL, NULL, &set, NULL, &error) != DAPPLE_OK) {
        fprintf(stderr, "%s\n", error.message);
        return 1;
    }

    dapple_status status = use(set, &mesh, &error);
    if (status == DAPPLE_OK)
        status = follow_optimiser(set, &mesh, &error);
    if (status != DAPPLE_OK)
        fprintf(stderr, "%s\n", error.message);
    dapple_set_destroy(set);
    return status != DAPPLE_OK;
}
