#include "support/test.h"

#define SIDE 256

static uint8_t texels[SIDE][SIDE];

/* A disc of radius 0.4 with a soft rim, and a square pane in its middle whose alpha varies by `stain`. */
static void paint(int pane_side, int pane_alpha, uint32_t stain) {
    uint64_t seed = 1;
    for (int y = 0; y < SIDE; y++)
        for (int x = 0; x < SIDE; x++) {
            const double inside = 0.4 * SIDE - hypot(x - 127.5, y - 127.5);
            texels[y][x] = (uint8_t)(255 * fmin(1, fmax(0, 0.5 + inside / 4)));
            if (fmax(fabs(x - 127.5), fabs(y - 127.5)) < pane_side / 2.0)
                texels[y][x] = (uint8_t)(pane_alpha + (int)random_below(&seed, stain + 1));
        }
}

/* Of a square card as two meshes, the second of which has `weight` times the first's. */
static dapple_coverage measure(float factor, float weight, const float *vertex_alphas) {
    static const float uvs[2][6] = {{0, 0, 1, 0, 1, 1}, {0, 0, 1, 1, 0, 1}};
    const dapple_image image = {.pixels = texels, .width = SIDE, .height = SIDE, .type = DAPPLE_UNORM8};
    const dapple_texture texture = {.mips = &image, .mip_count = 1};
    dapple_material material = dapple_blend_material(&texture);
    material.factor = factor;
    const float weights[2] = {1, weight};
    dapple_mesh meshes[2];
    for (int m = 0; m < 2; m++)
        meshes[m] = (dapple_mesh){.surface = {.material = &material,
                                              .uvs.data = uvs[m],
                                              .vertex_alpha.data = m ? vertex_alphas : NULL},
                                  .triangle_count = 1,
                                  .vertex_count = 3,
                                  .weights = &weights[m]};
    dapple_coverage parts[2], sum = {0};
    assert_ok(dapple_measure_coverage(meshes, 2, NULL, parts, &error));
    dapple_coverage_add(&sum, &parts[0]);
    dapple_coverage_add(&sum, &parts[1]);
    return sum;
}

static bool is_cut_out(float factor) {
    const dapple_coverage coverage = measure(factor, 1, NULL);
    return dapple_is_cut_out(&coverage);
}

static void measures_shares_by_weight(void **state) {
    (void)state;
    paint(64, 102, 0);
    const dapple_coverage plain = measure(1, 1, NULL);
    assert_within(plain.visible, 3.14159 * 0.406 * 0.406, 0.01);
    assert_within(plain.histogram[(int)(0.4 * (DAPPLE_ALPHA_BINS - 1) + 0.5)], 1.0 / 16, 0.01);
    assert_within(plain.pane, 1.0 / 16, 0.015);
    const dapple_coverage half_hidden = measure(1, 3, (const float[]){0, 0, 0});
    assert_near(half_hidden.weight, 4);
    assert_within(half_hidden.visible, plain.visible / 4, 0.01);
}

static void tells_a_cut_out_from_glass(void **state) {
    (void)state;
    paint(0, 0, 0);
    assert_true(is_cut_out(1) && is_cut_out(0.9f));
    assert_false(is_cut_out(0.5f));
    const dapple_coverage fading = measure(1, 1, (const float[]){0.5f, 0.5f, 0.5f});
    assert_false(dapple_is_cut_out(&fading));
    /* Panes of 1.5% of the card: faint or dense, clean or stained. */
    for (int i = 0; i < 4; i++) {
        paint(32, i % 2 ? 180 : 15, i / 2 ? 40 : 0);
        assert_false(is_cut_out(1));
    }
    paint(SIDE, 255, 0);
    assert_true(is_cut_out(1));
    assert_false(is_cut_out(0.9f));
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(measures_shares_by_weight),
                                       cmocka_unit_test(tells_a_cut_out_from_glass)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
