/* One input gives one output: on every instruction set, with any threads, and on every platform. */
#include "core/bake/bakes.h"
#include "core/bake/strict_host.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef enum workload {
    FIXED_LEVELS,
    CHOSEN_LEVELS,
    TWO_STATES,
    BUDGETED,
    WORKLOADS
} workload;

/* A change to the baker's results changes these. Paste in what the failure prints on x86-64; the other
 * platforms then have to agree. */
static const uint64_t pinned_hashes[WORKLOADS] = {0xca72219c5b8506d5u, 0x7f1bddb7d2b007bfu,
                                                  0xda824b9005e26272u, 0xb7a68372a3aea3b0u};

#define MESHES 48

typedef struct job {
    test_mesh *inputs[MESHES];
    dapple_mesh meshes[MESHES];
    dapple_bake_options options;
} job;

/* Many small meshes of every kind, one with a few large triangles, and one with thousands. */
static void begin_job(job *made, workload kind) {
    made->options = dapple_default_bake_options();
    if (kind == BUDGETED)
        made->options.target.max_bytes = 20000;
    for (uint32_t i = 0; i < MESHES; i++) {
        test_mesh *input =
            i == 0   ? test_mesh_foliage(1, 400, 2, 1, 9)
            : i == 1 ? test_mesh_foliage(2, 128, 3000, 0.05, 3)
                     : test_mesh_random(i + 100 * kind,
                                        kind == FIXED_LEVELS ? VARY_ALL ^ VARY_LEVEL_RULE : VARY_ALL);
        if (kind == TWO_STATES)
            input->surfaces[0].material.format = DAPPLE_FORMAT_2_STATE;
        if (kind == BUDGETED || (kind == CHOSEN_LEVELS && i < 2))
            input->surfaces[0].material.level_rule = DAPPLE_LEVEL_BY_VALUE;
        made->inputs[i] = input;
        made->meshes[i] = input->mesh;
    }
}

static void end_job(const job *done) {
    for (uint32_t i = 0; i < MESHES; i++)
        test_mesh_destroy(done->inputs[i]);
}

static uint64_t hash_of_bake(const job *input, const dapple_host *host) {
    dapple_set *set = NULL;
    assert_ok(dapple_bake(input->meshes, MESHES, &input->options, host, &set, NULL, &error));
    const uint64_t hash = hash_set(set);
    dapple_set_destroy(set);
    return hash;
}

static const dapple_host one_thread = {.threads = 1};

static void platforms_agree(void **unused) {
    (void)unused;
    uint64_t hashes[WORKLOADS];
    for (workload kind = 0; kind < WORKLOADS; kind++) {
        job work;
        begin_job(&work, kind);
        hashes[kind] = hash_of_bake(&work, NULL);
        end_job(&work);
    }
    if (memcmp(hashes, pinned_hashes, sizeof hashes) == 0)
        return;
    for (workload kind = 0; kind < WORKLOADS; kind++)
        printf("0x%016" PRIx64 "u%s", hashes[kind], kind + 1 < WORKLOADS ? ", " : "\n");
    fail_msg("the hashes above are not the pinned ones");
}

static void instruction_sets_agree(void **unused) {
    (void)unused;
    assert_true(dapple_isa_available(DAPPLE_ISA_SCALAR));
    for (workload kind = 0; kind < WORKLOADS; kind++) {
        job work;
        begin_job(&work, kind);
        const uint64_t best = hash_of_bake(&work, &one_thread);
        for (dapple_isa isa = DAPPLE_ISA_SCALAR; isa <= DAPPLE_ISA_NEON; isa++) {
            work.options.isa = isa;
            dapple_set *set = NULL;
            if (!dapple_isa_available(isa))
                assert_int_equal(dapple_bake(work.meshes, 1, &work.options, NULL, &set, NULL, NULL),
                                 DAPPLE_ERROR_UNSUPPORTED);
            else if (hash_of_bake(&work, &one_thread) != best)
                fail_msg("workload %d differs with %s", (int)kind, dapple_isa_name(isa));
        }
        end_job(&work);
    }
}

static void instruction_sets_agree_on_small_bakes(void **unused) {
    (void)unused;
    const seed_range seeds = seeds_to_try(200);
    for (uint32_t seed = seeds.first; seed < seeds.end; seed++) {
        test_mesh *input = test_mesh_random(seed, VARY_ALL);
        input->surfaces[0].material.format = seed % 4 ? DAPPLE_FORMAT_4_STATE : DAPPLE_FORMAT_2_STATE;
        dapple_bake_options options = dapple_default_bake_options();
        uint64_t best = 0;
        for (options.isa = DAPPLE_ISA_BEST; options.isa <= DAPPLE_ISA_NEON; options.isa++) {
            if (!dapple_isa_available(options.isa))
                continue;
            dapple_set *set = bake_meshes(&input->mesh, 1, &options);
            if (options.isa == DAPPLE_ISA_BEST)
                best = hash_set(set);
            if (hash_set(set) != best)
                fail_msg("%s differs with %s", input->name, dapple_isa_name(options.isa));
            dapple_set_destroy(set);
        }
        test_mesh_destroy(input);
    }
}

/* Several threads classify a deep triangle in parts, which take another way into the kernel. */
static void assert_parts_agree(const test_mesh *input) {
    const dapple_host host = {.threads = 2};
    dapple_set *whole = bake_test_mesh(input), *in_parts = NULL;
    assert_ok(dapple_bake(&input->mesh, 1, NULL, &host, &in_parts, NULL, &error));
    if (hash_set(whole) != hash_set(in_parts))
        fail_msg("%s differs on two threads", input->name);
    dapple_set_destroy(whole);
    dapple_set_destroy(in_parts);
}

static void threads_agree_on_deep_triangles(void **unused) {
    (void)unused;
    const seed_range seeds = seeds_to_try(100);
    for (uint32_t seed = seeds.first; seed < seeds.end; seed++) {
        test_mesh *input = test_mesh_random(seed, VARY_ALL ^ VARY_LEVEL_RULE);
        dapple_material *material = &input->surfaces[0].material;
        input->mesh.triangle_count = 1;
        material->level = 8;
        material->format = seed % 5 ? DAPPLE_FORMAT_4_STATE : DAPPLE_FORMAT_2_STATE;
        assert_parts_agree(input);
        test_mesh_destroy(input);
    }
}

/* Half UVs make the guard band 17 texels wide, and one opaque texel moves across its edge. */
static void threads_agree_at_the_edge_of_a_wide_guard_band(void **unused) {
    (void)unused;
    for (int column = 0; column < 16; column++) {
        uint8_t texels[128][128] = {{0}};
        texels[40][column] = 255;
        test_mesh *input = test_mesh_plain(texels[0], 128, 128,
                                           (const float[]){133.22f, 0.2f, 133.6f, 0.2f, 133.22f, 0.6f}, 1, 8);
        input->surfaces[0].material.sampler.half_uvs = true;
        assert_parts_agree(input);
        test_mesh_destroy(input);
    }
}

static void threads_and_task_systems_agree(void **unused) {
    (void)unused;
    static const uint32_t counts[] = {2, 3, 16, 7};
    for (workload kind = 0; kind < WORKLOADS; kind++) {
        job work;
        begin_job(&work, kind);
        const uint64_t alone = hash_of_bake(&work, &one_thread);
        for (size_t i = 0; i < COUNT(counts); i++) {
            strict_host strict;
            strict_host_init(&strict, counts[i]);
            const bool own_tasks = i + 1 == COUNT(counts);
            if (own_tasks)
                strict_host_take_tasks(&strict);
            if (hash_of_bake(&work, &strict.host) != alone)
                fail_msg("workload %d differs with %u threads", (int)kind, (unsigned)counts[i]);
            assert_false(strict.promise_broken);
            assert_true(strict.progress == 1 && strict.live_bytes == 0 &&
                        (strict.task_runs > 0) == own_tasks);
        }
        end_job(&work);
    }
}

static void prepared_textures_agree(void **unused) {
    (void)unused;
    for (workload kind = 0; kind < WORKLOADS; kind++) {
        job work;
        begin_job(&work, kind);
        const uint64_t plain = hash_of_bake(&work, NULL);
        dapple_prepared *prepared[MESHES] = {0};
        for (uint32_t i = 0; i < MESHES; i++) {
            dapple_material *material = &work.inputs[i]->surfaces[0].material;
            if (material->texture)
                assert_ok(dapple_prepare(material, NULL, &prepared[i], &error));
            material->prepared = prepared[i];
        }
        assert_true(hash_of_bake(&work, NULL) == plain);
        assert_true(hash_of_bake(&work, &one_thread) == plain);
        for (uint32_t i = 0; i < MESHES; i++)
            dapple_prepared_destroy(prepared[i]);
        end_job(&work);
    }
}

typedef struct open_counts {
    atomic_int open, most_open;
} open_counts;

typedef struct lazy_texture {
    open_counts *on;
    const test_surface *source;
    dapple_image sizes[DAPPLE_MAX_MIPS];
} lazy_texture;

/* Hands out a copy that unloading frees, so that a sanitizer sees any later read. */
static dapple_status load(void *user, dapple_image *mips, dapple_error *error) {
    (void)error;
    const lazy_texture *self = user;
    const int open = atomic_fetch_add(&self->on->open, 1) + 1;
    if (open > self->on->most_open)
        self->on->most_open = open;
    for (uint32_t mip = 0; mip < self->source->texture.mip_count; mip++) {
        const dapple_image *image = &self->source->mips[mip];
        const size_t size = image->type == DAPPLE_FLOAT32 ? 4 : image->type == DAPPLE_UNORM16 ? 2 : 1;
        const size_t pixel = image->pixel_stride ? image->pixel_stride : size;
        const size_t row = image->row_stride ? image->row_stride : image->width * pixel;
        const size_t bytes = (image->height - 1) * row + (image->width - 1) * pixel + size;
        void *copy = malloc(bytes);
        if (!copy)
            abort();
        mips[mip] = *image;
        mips[mip].pixels = memcpy(copy, image->pixels, bytes);
    }
    return DAPPLE_OK;
}

static void unload(void *user, const dapple_image *mips) {
    const lazy_texture *self = user;
    for (uint32_t mip = 0; mip < self->source->texture.mip_count; mip++)
        free((void *)mips[mip].pixels);
    self->on->open--;
}

static void textures_loaded_on_demand_agree(void **unused) {
    (void)unused;
    static lazy_texture textures[MESHES * MAX_TEST_SURFACES];
    for (workload kind = 0; kind < WORKLOADS; kind++) {
        job work;
        begin_job(&work, kind);
        const uint64_t plain = hash_of_bake(&work, NULL);
        open_counts all = {0, 0};
        for (size_t i = 0; i < COUNT(textures); i++) {
            test_surface *source = &work.inputs[i / MAX_TEST_SURFACES]->surfaces[i % MAX_TEST_SURFACES];
            textures[i] = (lazy_texture){.on = &all, .source = source};
            for (uint32_t mip = 0; mip < source->texture.mip_count; mip++)
                textures[i].sizes[mip] =
                    (dapple_image){.width = source->mips[mip].width, .height = source->mips[mip].height};
            source->texture.mips = textures[i].sizes;
            source->texture.load = load;
            source->texture.unload = unload;
            source->texture.user = &textures[i];
        }
        assert_true(hash_of_bake(&work, &(dapple_host){.threads = 2}) == plain);
        assert_int_equal(all.open, 0);
        assert_in_range(all.most_open, 1, 16);
        end_job(&work);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(platforms_agree),
        cmocka_unit_test(instruction_sets_agree),
        cmocka_unit_test(instruction_sets_agree_on_small_bakes),
        cmocka_unit_test(threads_agree_on_deep_triangles),
        cmocka_unit_test(threads_agree_at_the_edge_of_a_wide_guard_band),
        cmocka_unit_test(threads_and_task_systems_agree),
        cmocka_unit_test(prepared_textures_agree),
        cmocka_unit_test(textures_loaded_on_demand_agree),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
