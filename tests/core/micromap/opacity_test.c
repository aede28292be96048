#include "support/test.h"

static const uint32_t ray_flags[5] = {0, DAPPLE_RAY_OPAQUE, DAPPLE_RAY_NO_OPAQUE, DAPPLE_RAY_CULL_OPAQUE,
                                      DAPPLE_RAY_CULL_NO_OPAQUE};
static const uint32_t forces[3] = {0, DAPPLE_INSTANCE_FORCE_OPAQUE, DAPPLE_INSTANCE_FORCE_NO_OPAQUE};

/* The specification's outcomes (miss, hit, ask) by what the lookup gave, instance force and ray flag. */
static const char *const outcomes[3][3] = {
    {"mmmmm", "mmmmm", "mmmmm"}, /* dropped */
    {"hhamh", "hhamh", "ahaam"}, /* opaque */
    {"ahaam", "hhamh", "ahaam"}, /* not opaque */
};

static void follows_the_whole_table(void **state) {
    (void)state;
    for (uint32_t bits = 0; bits < 128 * 15; bits++) {
        const bool geometry_opaque = bits & 4, has_micromap = bits & 8, disabled = bits & 16;
        const bool ray_two = bits & 32, instance_two = bits & 64;
        const uint32_t force = bits / 128 % 3, ray = bits / 128 / 3;
        const dapple_candidate candidate = {
            .geometry_opaque = geometry_opaque,
            .has_micromap = has_micromap,
            .allow_disable = true,
            .instance_flags = forces[force] | (disabled ? DAPPLE_INSTANCE_DISABLE_MICROMAPS : 0u) |
                              (instance_two ? DAPPLE_INSTANCE_FORCE_2_STATE : 0u) | 0x1,
            .ray_flags = ray_flags[ray] | (ray_two ? DAPPLE_RAY_FORCE_2_STATE : 0u) | 0x4,
            .state = (dapple_state)(bits & 3)};
        const char *rows = ray_two || instance_two ? "0101" : "0122";
        const int row = has_micromap && !disabled ? rows[bits & 3] - '0' : geometry_opaque ? 1 : 2;
        dapple_hit_action action = DAPPLE_HIT_IGNORE;
        assert_ok(dapple_resolve_hit(&candidate, &action, &error));
        assert_int_equal("mha"[action], outcomes[row][force][ray]);
    }
}

static void assert_forbidden(dapple_candidate candidate) {
    dapple_hit_action action;
    assert_int_equal(dapple_resolve_hit(&candidate, &action, NULL), DAPPLE_ERROR_ARGUMENT);
}

static void refuses_forbidden_flags(void **state) {
    (void)state;
    for (int a = 1; a < 5; a++)
        for (int b = 1; b < a; b++)
            assert_forbidden((dapple_candidate){.ray_flags = ray_flags[a] | ray_flags[b]});
    assert_forbidden((dapple_candidate){.instance_flags = forces[1] | forces[2]});
    assert_forbidden((dapple_candidate){.instance_flags = DAPPLE_INSTANCE_DISABLE_MICROMAPS});
    assert_forbidden((dapple_candidate){.has_micromap = true, .state = (dapple_state)4});
}

static void sorts_triangles_into_rising_groups(void **state) {
    (void)state;
    const int16_t indices[] = {-1, 0, -2, -3, -1, -2, -4, 1};
    const uint32_t expected[] = {2, 5, 1, 3, 6, 7, 0, 4};
    dapple_mesh_map mesh = {.indices = indices, .index_size = 2, .triangle_count = 8};
    uint32_t order[8];
    const dapple_triangle_groups groups = dapple_sort_triangles(&mesh, order);
    assert_memory_equal(&groups, (&(dapple_triangle_groups){2, 4, 2}), sizeof groups);
    assert_memory_equal(order, expected, sizeof order);
    mesh.index_size = 0;
    assert_int_equal(dapple_sort_triangles(&mesh, NULL).mixed, 8);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(follows_the_whole_table),
                                       cmocka_unit_test(refuses_forbidden_flags),
                                       cmocka_unit_test(sorts_triangles_into_rising_groups)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
