/* Bakes one scene in many ways and prints a hash of each result, for comparing platforms. It fails if its
 * own instruction sets or thread counts disagree. The input comes from integers alone. */
#include <dapple/dapple.h>

#include <stdio.h>
#include <stdlib.h>

#define WIDTH 190
#define HEIGHT 128
#define TRIANGLES 300

static uint8_t texels[HEIGHT][WIDTH], small_texels[HEIGHT / 2][WIDTH / 2], vertex_alpha[3 * TRIANGLES];
static float uvs[3 * TRIANGLES][2], weights[TRIANGLES];
static const dapple_image mips[] = {{texels, WIDTH, HEIGHT, DAPPLE_UNORM8, 0, 0},
                                    {small_texels, WIDTH / 2, HEIGHT / 2, DAPPLE_UNORM8, 0, 0}};
static const dapple_texture texture = {.mips = mips, .mip_count = 2};

static int next_below(int bound) {
    static uint32_t seed = 1;
    seed = seed * 1664525u + 1013904223u;
    return (int)(seed >> 8) % bound;
}

static void make_input(void) {
    for (int y = 0; y < HEIGHT; y++) {
        for (int x = 0; x < WIDTH; x++) {
            const int across = x % 47 - 23, down = y % 37 - 18;
            const int alpha = 700 - 2 * (across * across + down * down) + next_below(40);
            texels[y][x] = (uint8_t)(alpha < 0 ? 0 : alpha > 255 ? 255 : alpha);
            small_texels[y / 2][x / 2] = texels[y][x];
        }
    }
    for (int t = 0; t < TRIANGLES; t++) {
        const int reach = 8 << t % 8;
        for (int axis = 0; axis < 2; axis++) {
            const int start = next_below(3000) - 1000;
            for (int corner = 0; corner < 3; corner++)
                uvs[3 * t + corner][axis] = (float)(start + next_below(reach)) / 997;
        }
        for (int corner = 0; corner < 3; corner++)
            vertex_alpha[3 * t + corner] = (uint8_t)(128 + next_below(128));
        weights[t] = (float)(reach * (1 + next_below(9)));
    }
}

static void check(dapple_status status, const dapple_error *error) {
    if (status == DAPPLE_OK)
        return;
    fprintf(stderr, "%s\n", error->message);
    exit(1);
}

/* A pack holds every state, record, index and fingerprint, in one byte order. */
static uint64_t hash_of(const dapple_set *set) {
    const dapple_pack pack = {.set = set};
    dapple_error error;
    void *data;
    size_t size;
    check(dapple_pack_save(&pack, NULL, &data, &size, &error), &error);
    uint64_t hash = 0xcbf29ce484222325u;
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ ((const uint8_t *)data)[i]) * 0x100000001b3u;
    dapple_pack_data_free(data, NULL);
    return hash;
}

static void print_set(const char *name, const dapple_set *set) {
    printf("%016llx %8llu bytes  %s\n", (unsigned long long)hash_of(set),
           (unsigned long long)dapple_set_bytes(set), name);
}

static dapple_set *bake_every_way(const dapple_mesh *mesh, dapple_bake_options options) {
    dapple_set *first = NULL;
    for (dapple_isa isa = DAPPLE_ISA_SCALAR; isa <= DAPPLE_ISA_NEON; isa++) {
        if (!dapple_isa_available(isa))
            continue;
        const dapple_host host = {.threads = first ? 3 : 1};
        dapple_error error;
        dapple_set *set;
        options.isa = isa;
        check(dapple_bake(mesh, 1, &options, &host, &set, NULL, &error), &error);
        if (first && hash_of(set) != hash_of(first)) {
            fprintf(stderr, "%s and scalar differ\n", dapple_isa_name(isa));
            exit(1);
        }
        dapple_set_destroy(first);
        first = set;
    }
    return first;
}

static void print_bake(const char *name, const dapple_material *material, const uint8_t *alpha,
                       dapple_bake_options options) {
    const dapple_mesh mesh = {.surface = {material, {.data = uvs}, {.data = alpha, .type = DAPPLE_UNORM8}},
                              .triangle_count = TRIANGLES,
                              .vertex_count = 3 * TRIANGLES,
                              .weights = weights};
    dapple_set *set = bake_every_way(&mesh, options), *fitted;
    print_set(name, set);
    dapple_error error;
    options.target.max_bytes = dapple_set_bytes(set) / 3;
    check(dapple_fit(set, &options.target, &(dapple_worth){weights, 1}, NULL, &fitted, &error), &error);
    print_set("  fitted to a third", fitted);
    dapple_set_destroy(fitted);
    dapple_set_destroy(set);
}

/* With any argument, it first names the kernels that take part. */
int main(int argc, char **argv) {
    (void)argv;
    for (dapple_isa isa = DAPPLE_ISA_SCALAR; argc > 1 && isa <= DAPPLE_ISA_NEON; isa++)
        if (dapple_isa_available(isa))
            puts(dapple_isa_name(isa));
    make_input();
    const dapple_material mask = dapple_mask_material(&texture, 0.45f),
                          blend = dapple_blend_material(&texture);
    const dapple_bake_options plain = dapple_default_bake_options();
    print_bake("mask", &mask, NULL, plain);
    print_bake("blend", &blend, NULL, plain);
    print_bake("vertex alpha", &mask, vertex_alpha, plain);

    dapple_bake_options options = plain;
    options.target.max_bytes = 20000;
    print_bake("budget", &mask, NULL, options);
    options = plain;
    options.max_unknown = 0.3f;
    print_bake("max unknown", &mask, NULL, options);

    dapple_material material = mask;
    material.level_rule = DAPPLE_LEVEL_BY_FOOTPRINT;
    material.sampler = (dapple_sampler){.last_mip = 1, .half_uvs = true, .fraction_bits = 4};
    material.uv_transform[0][1] = 0.37f;
    print_bake("footprint, mips, half UVs, shear", &material, NULL, plain);

    material = mask;
    material.level_rule = DAPPLE_LEVEL_FIXED;
    material.level = 5;
    material.sampler = (dapple_sampler){DAPPLE_FILTER_NEAREST, .wrap_u = DAPPLE_WRAP_MIRROR};
    print_bake("level 5, nearest, mirror", &material, NULL, plain);
    material.sampler = (dapple_sampler){.wrap_u = DAPPLE_WRAP_CLAMP, .wrap_v = DAPPLE_WRAP_BORDER};
    material.format = DAPPLE_FORMAT_2_STATE;
    print_bake("level 5, 2 states, clamp and border", &material, NULL, plain);
    return 0;
}
