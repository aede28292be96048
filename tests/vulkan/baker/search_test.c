/* Lone texels, which no sample meets and only the search can find. */
#include "vulkan/baker/device_bakes.h"

#include <stdio.h>
#include <string.h>

static void paint(uint64_t *random, uint8_t *texels, uint32_t width, uint32_t height) {
    const uint8_t ground = random_below(random, 2) ? 255 : 0;
    memset(texels, ground, (size_t)width * height);
    /* Lone texels and short bars, which only the planes and the ranges find. */
    for (uint32_t i = 1 + random_below(random, width * height / 150); i > 0; i--) {
        const uint32_t x = random_below(random, width), y = random_below(random, height);
        for (uint32_t n = random_below(random, 4) ? 1 : random_below(random, 30); n > 0; n--)
            texels[y * width + (x + n) % width] =
                random_below(random, 3) ? 255 - ground : (uint8_t)random_bits(random);
    }
}

/* Oblong textures of specks, indices of each size, and slivers over many windows and periods. Seeds that are
 * multiples of 3 keep the repeating sampler, and so take the shaders for the usual bake. */
static void specks(void **unused) {
    (void)unused;
    enum {
        TRIANGLES = 6
    };
    const seed_range seeds = seeds_to_try(60);
    for (uint32_t seed = seeds.first; seed < seeds.end; seed++) {
        uint64_t random = seed;
        static uint8_t texels[256 * 256];
        const uint32_t width = 32u << random_below(&random, 4), height = 32u << random_below(&random, 4);
        paint(&random, texels, width, height);
        float uvs[TRIANGLES][3][2];
        for (uint32_t t = 0; t < TRIANGLES; t++)
            for (uint32_t axis = 0; axis < 2; axis++) {
                const double start = random_between(&random, -3, 3),
                             size = exp2(random_between(&random, -5, 1));
                for (uint32_t c = 0; c < 3; c++)
                    uvs[t][c][axis] = (float)(start + size * random_between(&random, -1, 1));
                if (t % 3 == 0)
                    uvs[t][2][axis] = uvs[t][1][axis] + (float)random_between(&random, -0.01, 0.01);
            }
        test_mesh *input = test_mesh_plain(texels, width, height, **uvs, TRIANGLES, random_below(&random, 6));
        snprintf(input->name, sizeof input->name, "specks, seed %u", (unsigned)seed);
        dapple_sampler *sampler = &input->surfaces[0].material.sampler;
        if (seed % 3) {
            sampler->wrap_u = random_below(&random, 2) ? DAPPLE_WRAP_MIRROR : DAPPLE_WRAP_REPEAT;
            sampler->wrap_v = seed % 3 == 1 ? DAPPLE_WRAP_MIRROR : DAPPLE_WRAP_REPEAT;
            sampler->filter = random_below(&random, 2) ? DAPPLE_FILTER_LINEAR : DAPPLE_FILTER_NEAREST;
        }
        const uint32_t size = 1u << random_below(&random, 3);
        uint8_t *indices = test_mesh_allocate(input, (size_t)3 * TRIANGLES * size);
        for (uint32_t i = 0; i < 3 * TRIANGLES; i++)
            indices[(size_t)i * size] = (uint8_t)(input->corners[i / 3][i % 3] = 3 * TRIANGLES - 1 - i);
        input->mesh.indices = indices;
        input->mesh.index_size = size;
        device_mesh on_device;
        device_mesh_create(&on_device, input, 4 * seed);
        dapple_set *set = bake_resident(&on_device.input, NULL, NULL);
        assert_right(input, set);
        assert_tight(input, set, 0);
        dapple_set_destroy(set);
        device_mesh_destroy(&on_device);
        test_mesh_destroy(input);
    }
}

/* One speck lies just inside an edge, further from the first corner than a listed cell can be. */
static void a_far_cell_spoils_a_micro_triangle(void **unused) {
    (void)unused;
    enum {
        WIDTH = 4096,
        HEIGHT = 32
    };
    for (uint32_t x = 900; x < 3000; x += 350) {
        static uint8_t texels[HEIGHT][WIDTH];
        memset(texels, 255, sizeof texels);
        texels[8][x] = 0;
        const float top = 8.7f / HEIGHT;
        test_mesh *input = test_mesh_plain(*texels, WIDTH, HEIGHT,
                                           (const float[]){0.001f, top, 0.9f, top, 0.9f, 0.8f}, 1, 0);
        dapple_set *set = bake_on_device(&input->mesh, 1);
        assert_int_equal(count_states(set, 0, 0, 0).unknown, 1);
        dapple_set_destroy(set);
        test_mesh_destroy(input);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(specks),
        cmocka_unit_test(a_far_cell_spoils_a_micro_triangle),
    };
    return run_on_device(tests, COUNT(tests));
}
