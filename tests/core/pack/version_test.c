/* Packs that were once written stay readable. version_1.inc is such a pack, and must never be made again. */
#include "support/test.h"

#include <dapple/pack.h>

#include <string.h>

static const uint8_t version_1[] = {
#include "version_1.inc"
};

enum {
    RECORDS = 12,
    TRIANGLES = 100
};

/* Several blocks, trees of every height, records of several trees, and repeats both aligned and not. */
static const uint16_t levels[RECORDS] = {5, 0, 5, 9, 1, 2, 3, 4, 4, 6, 7, 8};
static const uint16_t formats[RECORDS] = {2, 2, 2, 2, 1, 1, 2, 2, 2, 1, 2, 2};

/* A disc about corner 0, with an unknown rim. Every step is exact in floats. */
static uint32_t state_at(uint32_t level, uint32_t format, float u, float v) {
    const float size = (float)(1u << level), radius = level < 6 ? 0.625f * size : 12;
    const float rim = (u * size) * (u * size) + (v * size) * (v * size) - radius * radius;
    return (rim < 0) + (format == 2 && rim > -radius && rim < radius ? 2u : 0u);
}

static int64_t record_of(uint32_t mesh, uint32_t triangle) {
    return triangle % 10 > 6 ? -1 - (int64_t)(triangle / 30)
                             : mesh + (triangle < 60 ? triangle % 10 : triangle * triangle % 9);
}

static void reads_version_1(void **state) {
    (void)state;
    dapple_pack *pack = NULL;
    assert_ok(dapple_pack_load(version_1, sizeof version_1, 0, NULL, &pack, &error));
    const dapple_set *set = pack->set;
    assert_string_equal(pack->settings, "{\"level\":5}");
    assert_true(set->record_count == RECORDS && set->mesh_count == 4);
    for (uint32_t r = 0; r < RECORDS; r++) {
        const uint32_t size = 1u << levels[r];
        assert_true(set->records[r].level == levels[r] && set->records[r].format == formats[r]);
        for (uint32_t cell = 0; cell < 2 * size * size; cell++) {
            const uint32_t x = cell / 2 % size, y = cell / 2 / size, flipped = cell % 2;
            const float u = ((float)x + (flipped ? 0.75f : 0.25f)) / (float)size;
            const float v = ((float)y + (flipped ? 0.75f : 0.25f)) / (float)size;
            if (x + y + flipped < size)
                assert_true(
                    dapple_record_state(set->states, set->records[r], dapple_curve_index(u, v, levels[r])) ==
                    state_at(levels[r], formats[r], u, v));
        }
    }
    for (uint32_t m = 0; m < 4; m++) {
        const dapple_mesh_map *mesh = &set->meshes[m];
        assert_true(mesh->index_size == (1u << m) / 2 && mesh->triangle_count == TRIANGLES &&
                    mesh->base_record == m);
        assert_true(mesh->fingerprint.uvs == 0x0123456789abcdefu + m / 2 && mesh->fingerprint.settings == 7);
        assert_true(pack->labels[m].id == ((uint64_t)m << 32 | 1) &&
                    strcmp(pack->labels[m].name, &"leaf"[m]) == 0);
        for (uint32_t t = 0; m > 0 && t < TRIANGLES; t++)
            assert_true(dapple_triangle_record(mesh, t) == record_of(m, t));
    }
    dapple_pack_destroy(pack);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(reads_version_1)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
