/* What a resident bake does besides classifying: sharing, caps, bad arrays and the caller's memory. */
#include "core/bake/strict_host.h"
#include "vulkan/baker/device_bakes.h"
#include "vulkan/baker/tables.h"

#include <stdlib.h>
#include <string.h>

static dapple_vk_input input_of(const dapple_mesh *meshes, uint32_t count) {
    return (dapple_vk_input){.meshes = meshes, .mesh_count = count};
}

/* Empty meshes are among them, in both formats and with shared arrays. */
static void many_meshes_share_records(void **unused) {
    (void)unused;
    enum {
        KINDS = 5,
        MESHES = 41
    };
    test_mesh *kinds[KINDS];
    dapple_mesh meshes[MESHES] = {0};
    for (uint32_t i = 0; i < KINDS; i++) {
        kinds[i] = test_mesh_foliage(i, 24 + 8 * i, 7, 0.4, i + 1);
        kinds[i]->surfaces[0].material.format = i % 2 ? DAPPLE_FORMAT_2_STATE : DAPPLE_FORMAT_4_STATE;
    }
    for (uint32_t m = 0; m < MESHES; m++)
        meshes[m] = m % 8 ? kinds[m % KINDS]->mesh : meshes[m];
    dapple_set *all = bake_on_device(meshes, MESHES), *once = bake_on_device(meshes + 1, KINDS),
               *none = bake_on_device(meshes, 1);
    assert_int_equal(all->record_count, once->record_count);
    assert_int_equal(none->record_count, 0);
    for (uint32_t m = 1; m < MESHES; m++)
        if (m % 8 && m % KINDS % 2 == 0)
            assert_exact(kinds[m % KINDS], all, m);
    dapple_set_destroy(all);
    dapple_set_destroy(once);
    dapple_set_destroy(none);
    for (uint32_t i = 0; i < KINDS; i++)
        test_mesh_destroy(kinds[i]);
}

/* Two states read no variants. Their UVs must reach the device all the same for a later mesh that does. */
static void an_array_that_one_mesh_does_not_read_serves_another(void **unused) {
    (void)unused;
    test_mesh *inputs[3];
    dapple_mesh meshes[3];
    for (uint32_t m = 0; m < 3; m++)
        meshes[m] = (inputs[m] = test_mesh_foliage(20 + m, 32, 7, 0.4, 3))->mesh;
    inputs[0]->surfaces[0].material.format = DAPPLE_FORMAT_2_STATE;
    meshes[0].variants = &meshes[2].surface;
    meshes[0].variant_count = 1;
    dapple_set *set = bake_on_device(meshes, 3);
    assert_exact(inputs[2], set, 2);
    assert_tight(inputs[2], set, 2);
    dapple_set_destroy(set);
    for (uint32_t m = 0; m < 3; m++)
        test_mesh_destroy(inputs[m]);
}

/* A word whose states are `unset` or `set`, by 16 bits. */
static uint32_t word_of(uint32_t bits, dapple_state unset, dapple_state set) {
    uint32_t word = 0;
    for (uint32_t i = 0; i < 16; i++)
        word |= (uint32_t)(bits >> i & 1 ? set : unset) << 2 * i;
    return word;
}

static int compare_candidates(const void *a, const void *b) {
    return (*(const uint64_t *)a > *(const uint64_t *)b) - (*(const uint64_t *)a < *(const uint64_t *)b);
}

/* Two patterns of 32 states whose words have the same hash. */
static void find_collision(dapple_state unset, dapple_state set, uint32_t patterns[2]) {
    static uint64_t tried[400000];
    for (uint32_t i = 0; i < COUNT(tried); i++) {
        const uint32_t pattern = i * 2654435761u;
        const uint32_t hash = dp_vk_word_hash(word_of(pattern, unset, set), 0) +
                              dp_vk_word_hash(word_of(pattern >> 16, unset, set), 1);
        tried[i] = (uint64_t)hash << 32 | pattern;
    }
    qsort(tried, COUNT(tried), sizeof *tried, compare_candidates);
    size_t i = 1;
    while (i < COUNT(tried) && tried[i] >> 32 != tried[i - 1] >> 32)
        i++;
    assert_true(i < COUNT(tried));
    patterns[0] = (uint32_t)tried[i - 1];
    patterns[1] = (uint32_t)tried[i];
}

/* Each triangle has a square of its own, painted with its pattern. The third is the first, one period on. */
static void equal_content_is_shared_but_an_equal_hash_is_not(void **unused) {
    (void)unused;
    enum {
        SIZE = 128
    };
    uint32_t patterns[2];
    find_collision(DAPPLE_TRANSPARENT, DAPPLE_OPAQUE, patterns);
    static uint8_t texels[SIZE][2 * SIZE];
    for (uint32_t y = 0; y < SIZE; y++)
        for (uint32_t x = 0; x < 2 * SIZE; x++) {
            const uint32_t place =
                dapple_curve_index(((float)(x % SIZE) + 0.5f) / SIZE, ((float)y + 0.5f) / SIZE, 3);
            texels[y][x] = place < 32 && patterns[x / SIZE] >> place & 1 ? 255 : 0;
        }
    const float uvs[] = {0, 0, 0.5f, 0, 0, 1, 0.5f, 0, 1, 0, 0.5f, 1, 1, 0, 1.5f, 0, 1, 1};
    test_mesh *input = test_mesh_plain(*texels, 2 * SIZE, SIZE, uvs, 3, 3);
    input->surfaces[0].material.format = DAPPLE_FORMAT_2_STATE;
    dapple_set *set = bake_on_device(&input->mesh, 1);
    assert_int_equal(set->record_count, 2);
    for (uint32_t t = 0; t < 3; t++) {
        const dapple_record record = set->records[dapple_triangle_record(set->meshes, t)];
        for (uint32_t place = 0; place < 32; place++)
            assert_int_equal(dapple_record_state(set->states, record, place), patterns[t % 2] >> place & 1);
    }
    dapple_set_destroy(set);
    test_mesh_destroy(input);
}

/* Two opaque triangles have a hole in the middle of each micro-triangle of their patterns. Beside a mesh of
 * two states each keeps its own record; alone they share what both know. */
static void an_equal_hash_makes_none_of_four_states_wrong(void **unused) {
    (void)unused;
    enum {
        SIZE = 128,
        EDGE = SIZE / 8
    };
    uint32_t patterns[2];
    find_collision(DAPPLE_OPAQUE, DAPPLE_UNKNOWN_OPAQUE, patterns);
    static uint8_t texels[SIZE][2 * SIZE];
    memset(texels, 255, sizeof texels);
    for (uint32_t y = 0; y < SIZE; y++)
        for (uint32_t x = 0; x < 2 * SIZE; x++) {
            const uint32_t place =
                dapple_curve_index(((float)(x % SIZE) + 0.5f) / SIZE, ((float)y + 0.5f) / SIZE, 3);
            const bool is_middle = x % EDGE == y % EDGE && (x % EDGE == EDGE / 3 || x % EDGE == 2 * EDGE / 3);
            if (is_middle && x % SIZE + y < SIZE && place < 32 && patterns[x / SIZE] >> place & 1)
                texels[y][x] = 0;
        }
    const float uvs[] = {0, 0, 0.5f, 0, 0, 1, 0.5f, 0, 1, 0, 0.5f, 1};
    test_mesh *input = test_mesh_plain(*texels, 2 * SIZE, SIZE, uvs, 2, 3),
              *other = test_mesh_foliage(1, 32, 1, 1, 0);
    other->surfaces[0].material.format = DAPPLE_FORMAT_2_STATE;
    for (uint32_t count = 1; count <= 2; count++) {
        dapple_set *set = bake_on_device((const dapple_mesh[]){input->mesh, other->mesh}, count);
        assert_int_equal(set->record_count, count);
        assert_exact(input, set, 0);
        for (uint32_t t = 0; t < 2; t++) {
            const dapple_record record = set->records[dapple_triangle_record(set->meshes, t)];
            const uint32_t holes = count == 2 ? patterns[t] : patterns[0] | patterns[1];
            for (uint32_t place = 0; place < 32; place++)
                assert_int_equal(dapple_record_state(set->states, record, place) > DAPPLE_OPAQUE,
                                 holes >> place & 1);
        }
        dapple_set_destroy(set);
    }
    test_mesh_destroy(input);
    test_mesh_destroy(other);
}

static double mean_level(const dapple_set *set, uint32_t mesh) {
    double levels = 0, triangles = 0;
    for (uint32_t i = 0; i < set->meshes[mesh].usage_count; i++) {
        levels += set->meshes[mesh].usage[i].count * set->meshes[mesh].usage[i].level;
        triangles += set->meshes[mesh].usage[i].count;
    }
    return levels / triangles;
}

static void a_cap_lowers_all_meshes_alike(void **unused) {
    (void)unused;
    test_mesh *inputs[3];
    dapple_mesh meshes[3];
    for (uint32_t m = 0; m < 3; m++)
        meshes[m] = (inputs[m] = test_mesh_foliage(m, 64, 100, 0.3, 5))->mesh;
    const dapple_vk_input input = input_of(meshes, 3);
    dapple_vk_bake_result whole, result;
    dapple_set *full = bake_resident(&input, NULL, &whole);
    assert_false(whole.lowered);
    const uint64_t caps[] = {whole.wanted_bytes, whole.wanted_bytes - 1, whole.wanted_bytes / 3,
                             whole.wanted_bytes / 9, 600};
    for (size_t i = 0; i < COUNT(caps); i++) {
        dapple_set *set = bake_resident(&input, &(dapple_vk_bake_options){.max_bytes = caps[i]}, &result);
        assert_int_equal(result.lowered, i > 0);
        assert_int_equal(result.wanted_bytes, whole.wanted_bytes);
        assert_int_equal(hash_set(set) == hash_set(full), i == 0);
        assert_in_range(dapple_set_bytes(set), caps[i] / 2, caps[i]);
        if (set->record_count)
            assert_within(mean_level(set, 2), mean_level(set, 0), 0.2);
        if (i > 1)
            assert_exact(inputs[2], set, 2);
        dapple_set_destroy(set);
    }
    dapple_vk_bake *bake;
    assert_int_equal(
        dapple_vk_bake_begin(device.baker, &input, &(dapple_vk_bake_options){.max_bytes = 599}, &bake, NULL),
        DAPPLE_ERROR_LIMIT);
    dapple_limits limits = dapple_no_limits();
    limits.max_4_state_level = 2;
    dapple_set *limited = bake_resident(&input, &(dapple_vk_bake_options){.limits = &limits}, NULL);
    assert_within(mean_level(limited, 1), 2, 0);
    dapple_set_destroy(limited);
    dapple_set_destroy(full);
    for (uint32_t m = 0; m < 3; m++)
        test_mesh_destroy(inputs[m]);
}

static void tiny_triangles_can_be_given_a_level(void **unused) {
    (void)unused;
    test_mesh *input = test_mesh_foliage(2, 32, 200, 0.04, DAPPLE_MAX_LEVEL);
    input->surfaces[0].material.level_rule = DAPPLE_LEVEL_BY_FOOTPRINT;
    input->surfaces[0].material.texels_per_edge = 8;
    const dapple_vk_input on_host = input_of(&input->mesh, 1);
    dapple_set *plain = bake_resident(&on_host, NULL, NULL),
               *raised = bake_resident(&on_host, &(dapple_vk_bake_options){.min_level = 1}, NULL);
    assert_int_equal(plain->record_count, 0);
    assert_within(mean_level(raised, 0), 1, 0);
    assert_right(input, raised);
    dapple_set_destroy(plain);
    dapple_set_destroy(raised);
    test_mesh_destroy(input);
}

/* A scan with several triangles to a lane, and more records than 16-bit indices reach. */
static void a_dense_mesh_gets_wide_indices(void **unused) {
    (void)unused;
    static uint8_t noise[64 * 64];
    uint64_t seed = 1;
    for (size_t i = 0; i < sizeof noise; i++)
        noise[i] = random_below(&seed, 2) ? 255 : 0;
    enum {
        TRIANGLES = 140000
    };
    static float uvs[TRIANGLES][6];
    for (size_t t = 0; t < TRIANGLES; t++)
        for (size_t i = 0; i < 6; i++)
            uvs[t][i] = t % 3 ? uvs[t - 1][i]
                              : (float)random_between(&seed, 0, 0.12) +
                                    (i < 2 ? (float)random_between(&seed, 0, 1) : uvs[t][i % 2] - 0.06f);
    test_mesh *input = test_mesh_plain(noise, 64, 64, *uvs, TRIANGLES, 3);
    dapple_set *set = bake_on_device(&input->mesh, 1), *by_cpu = bake_test_mesh(input);
    assert_int_equal(set->meshes->index_size, 4);
    assert_as_good("dense", set, by_cpu);
    for (uint32_t t = 0; t < TRIANGLES; t += 997)
        assert_int_equal(count_states(set, 0, t, 3).opaque / 4, count_states(by_cpu, 0, t, 3).opaque / 4);
    dapple_set_destroy(set);
    set = bake_resident(&(dapple_vk_input){.meshes = &input->mesh, .mesh_count = 1},
                        &(dapple_vk_bake_options){.max_bytes = 800000}, NULL);
    assert_in_range(dapple_set_bytes(set), 2 * TRIANGLES, 800000);
    assert_true(set->record_count > 0);
    dapple_set_destroy(set);
    dapple_set_destroy(by_cpu);
    test_mesh_destroy(input);
}

/* A wrong address would fault, as the indices are far outside any buffer. */
static void bad_indices_and_uvs_are_unknown_and_counted(void **unused) {
    (void)unused;
    test_mesh *input = test_mesh_foliage(3, 32, 8, 0.3, 3);
    uint32_t indices[24];
    for (uint32_t i = 0; i < 24; i++)
        indices[i] = i;
    dapple_set *clean = bake_on_device(&input->mesh, 1);
    indices[6] = 24;
    indices[11] = UINT32_MAX;
    input->mesh.indices = indices;
    input->mesh.index_size = 4;
    float(*uvs)[2] = (float(*)[2])input->mesh.surface.uvs.data;
    uvs[15][0] = NAN;
    uvs[19][1] = -INFINITY;
    uvs[21][0] = 3e38f; /* not broken, but too far out to know */
    for (uint32_t misaligned = 0; misaligned < 2; misaligned++) {
        device_mesh on_device;
        device_mesh_create(&on_device, input, misaligned);
        dapple_vk_bake_result result;
        dapple_set *set = bake_resident(&on_device.input, NULL, &result);
        assert_int_equal(result.notes.broken_triangles, 4);
        assert_int_equal(result.notes.first_broken_triangle, 2);
        for (uint32_t t = 0; t < 8; t++)
            if (t < 2 || t == 4)
                assert_true(same_known_states(set, t, clean, t, 3));
            else
                assert_int_equal(count_states(set, 0, t, 3).unknown, 64);
        dapple_set_destroy(set);
        device_mesh_destroy(&on_device);
    }
    dapple_set_destroy(clean);
    test_mesh_destroy(input);
}

static void signed_uvs(void **unused) {
    (void)unused;
    test_mesh *input = test_mesh_foliage(4, 32, 6, 0.3, 4);
    test_surface *own = input->surfaces;
    int16_t numbers[18][2];
    for (size_t i = 0; i < 36; i++)
        numbers[i / 2][i % 2] = (int16_t)((own->uvs[i / 2][i % 2] - 0.5f) * 20000);
    for (dapple_type type = DAPPLE_SNORM16; type <= DAPPLE_SINT16; type++) {
        own->material.uv_transform[0][0] = own->material.uv_transform[1][1] =
            type == DAPPLE_SINT16 ? 0x1p-14f : 1;
        for (size_t i = 0; i < 36; i++)
            own->uvs[i / 2][i % 2] = (float)numbers[i >> 1][i & 1] / (type == DAPPLE_SINT16 ? 1.0f : 32767);
        input->mesh.surface.uvs = (dapple_attribute){numbers, 0, type};
        dapple_set *set = bake_on_device(&input->mesh, 1);
        assert_right(input, set);
        assert_tight(input, set, 0);
        dapple_set_destroy(set);
    }
    test_mesh_destroy(input);
}

/* At the highest level too, as no record is begun for a triangle that can gain nothing. */
static void heavy_tiling_is_given_up(void **unused) {
    (void)unused;
    test_mesh *input =
        test_mesh_plain((const uint8_t[]){0, 255, 255, 0}, 2, 2,
                        (const float[]){0, 0, 1e5f, 0, 0, 1e5f, 0, 0, 1e9f, 0, 0, 1e9f}, 2, DAPPLE_MAX_LEVEL);
    dapple_vk_bake_result result;
    dapple_set *set =
        bake_resident(&(dapple_vk_input){.meshes = &input->mesh, .mesh_count = 1}, NULL, &result);
    assert_int_equal(result.wanted_bytes, 4);
    assert_within(unknown_share(set, 0, NULL), 1, 0);
    dapple_set_destroy(set);
    test_mesh_destroy(input);
}

/* The states take several waves to pack, and nothing is written outside the sizes that were asked for. */
static void the_callers_memory_is_enough(void **unused) {
    (void)unused;
    enum {
        GUARD = 256
    };
    test_mesh *input = test_mesh_foliage(5, 16, 40, 0.2, 7);
    const dapple_vk_input on_host = input_of(&input->mesh, 1);
    dapple_vk_bake_options options = {.lookup = true};
    dapple_vk_bake_sizes sizes;
    assert_ok(dapple_vk_get_bake_sizes(device.baker, &on_host, &options, &sizes, &error));
    assert_true(sizes.output <
                40ull * dapple_record_bytes(7, DAPPLE_FORMAT_4_STATE) * 7 / 4); /* several waves */
    dp_gpu_buffer buffers[2];
    dapple_vk_region *regions[2] = {&options.scratch, &options.output};
    for (int i = 0; i < 2; i++) {
        const uint64_t size = i ? sizes.output : sizes.scratch;
        assert_ok(dp_gpu_buffer_create(device.gpu, size + 3ull * GUARD, VK_BUFFER_USAGE_STORAGE_BUFFER_BIT,
                                       true, &buffers[i], &error));
        memset(buffers[i].mapped, 0xa5, buffers[i].size);
        *regions[i] = (dapple_vk_region){buffers[i].buffer, buffers[i].address,
                                         2ull * GUARD - buffers[i].address % GUARD, size};
    }
    dapple_set *set = bake_resident(&on_host, &options, NULL), *by_cpu = bake_test_mesh(input);
    assert_verified(input, set);
    assert_as_good(input->name, set, by_cpu);
    options.output.size--;
    dapple_vk_bake *bake;
    assert_int_equal(dapple_vk_bake_begin(device.baker, &on_host, &options, &bake, NULL),
                     DAPPLE_ERROR_ARGUMENT);
    options.output.size++;
    for (int i = 0; i < 2; i++) {
        const uint8_t *start = (const uint8_t *)buffers[i].mapped + regions[i]->offset;
        for (int at = 0; at < GUARD; at++)
            assert_true(start[-1 - at] == 0xa5 && start[regions[i]->size + (size_t)at] == 0xa5);
        dp_gpu_buffer_destroy(device.gpu, &buffers[i]);
    }
    dapple_set_destroy(set);
    dapple_set_destroy(by_cpu);
    test_mesh_destroy(input);
}

static void assert_refused(const dapple_mesh *mesh, const char *part) {
    dapple_vk_bake *bake;
    dapple_error refusal;
    const dapple_vk_input input = input_of(mesh, 1);
    assert_int_equal(dapple_vk_bake_begin(device.baker, &input, NULL, &bake, &refusal),
                     DAPPLE_ERROR_ARGUMENT);
    if (!strstr(refusal.message, part))
        fail_msg("no \"%s\" in: %s", part, refusal.message);
}

static void wrong_input_is_named(void **unused) {
    (void)unused;
    test_mesh *input = test_mesh_foliage(1, 16, 2, 0.2, 2);
    dapple_mesh mesh = input->mesh;
    mesh.surface.uvs.data = NULL;
    assert_refused(&mesh, "needs UVs");
    mesh = input->mesh;
    mesh.surface.uvs.stride = 2;
    assert_refused(&mesh, "uvs.stride");
    mesh = input->mesh;
    mesh.surface.vertex_alpha = (dapple_attribute){.data = mesh.surface.uvs.data, .type = DAPPLE_SINT16 + 1};
    assert_refused(&mesh, "vertex_alpha.type");
    mesh = input->mesh;
    mesh.variant_count = 1;
    mesh.variants = NULL;
    assert_refused(&mesh, "variants is NULL");
    mesh = input->mesh;
    mesh.indices = (const uint8_t[18]){0};
    mesh.index_size = 3;
    assert_refused(&mesh, "index_size");
    mesh = input->mesh;
    mesh.vertex_count = 5;
    assert_refused(&mesh, "need 6 vertices");
    mesh = input->mesh;
    mesh.triangle_count = DAPPLE_MAX_TRIANGLES + 1;
    const dapple_vk_input too_many = input_of(&mesh, 1);
    assert_int_equal(dapple_vk_bake_begin(device.baker, &too_many, NULL, &(dapple_vk_bake *){0}, NULL),
                     DAPPLE_ERROR_LIMIT);
    assert_int_equal(dapple_check_meshes(&mesh, 1, NULL), DAPPLE_ERROR_LIMIT);
    input->surfaces[0].material.level_rule = DAPPLE_LEVEL_BY_VALUE;
    assert_refused(&input->mesh, "dapple_vk_bake_to_host");
    test_mesh_destroy(input);
}

/* The baker's own host fails each of its allocations in turn. */
static void running_out_of_memory_leaks_nothing(void **unused) {
    (void)unused;
    test_mesh *mesh = test_mesh_foliage(1, 16, 4, 0.2, 2);
    device_mesh on_device;
    device_mesh_create(&on_device, mesh, 0);
    const test_device usual = device;
    strict_host memory;
    strict_host_init(&memory, 1);
    device_start(device.gpu, NULL, &memory.host);
    for (int kind = 0; kind < 3; kind++) {
        const dapple_vk_input input = kind ? on_device.input : input_of(&mesh->mesh, 1);
        dapple_status status = DAPPLE_ERROR_MEMORY;
        for (size_t failing = 1; status != DAPPLE_OK; failing++) {
            assert_int_equal(status, DAPPLE_ERROR_MEMORY);
            memory.fail_at = memory.allocations + failing;
            dapple_vk_bake *bake = NULL;
            dapple_set *set = NULL;
            status = kind == 2 ? dapple_vk_bake_to_host(device.baker, device.queue, &input, NULL, NULL, &set,
                                                        NULL, NULL)
                               : dapple_vk_bake_begin(device.baker, &input, NULL, &bake, NULL);
            if (bake && run_frames(0))
                status = dapple_vk_bake_download(bake, device.queue, NULL, &set, NULL);
            dapple_vk_bake_release(bake);
            dapple_vk_baker_idle(device.baker);
            dapple_set_destroy(set);
        }
    }
    dapple_vk_baker_destroy(device.baker);
    assert_int_equal(memory.live_bytes, 0);
    device = usual;
    device_mesh_destroy(&on_device);
    test_mesh_destroy(mesh);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(many_meshes_share_records),
        cmocka_unit_test(an_array_that_one_mesh_does_not_read_serves_another),
        cmocka_unit_test(equal_content_is_shared_but_an_equal_hash_is_not),
        cmocka_unit_test(an_equal_hash_makes_none_of_four_states_wrong),
        cmocka_unit_test(a_cap_lowers_all_meshes_alike),
        cmocka_unit_test(a_dense_mesh_gets_wide_indices),
        cmocka_unit_test(bad_indices_and_uvs_are_unknown_and_counted),
        cmocka_unit_test(signed_uvs),
        cmocka_unit_test(tiny_triangles_can_be_given_a_level),
        cmocka_unit_test(heavy_tiling_is_given_up),
        cmocka_unit_test(the_callers_memory_is_enough),
        cmocka_unit_test(wrong_input_is_named),
        cmocka_unit_test(running_out_of_memory_leaks_nothing),
    };
    return run_on_device(tests, COUNT(tests));
}
