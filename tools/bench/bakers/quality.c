#include "bench/bakers/compare.h"

#include "base/surface_points.h"
#include "bench/bakers/peer.h"
#include "core/mesh/sampler.h"

#define SAMPLES 1000000

static bool is_wrong(const dapple_mesh *mesh, uint32_t triangle, float u, float v, dapple_state state) {
    const dapple_material *material = mesh->surface.material;
    double at[2];
    for (int axis = 0; axis < 2; axis++) {
        const double origin = bench_uv(mesh, triangle, 0)[axis];
        at[axis] = origin + (bench_uv(mesh, triangle, 1)[axis] - origin) * u +
                   (bench_uv(mesh, triangle, 2)[axis] - origin) * v;
    }
    const double alpha = dp_sample_alpha(material->texture->mips, &material->sampler, at[0], at[1]);
    return (alpha >= material->opaque_from) != (state == DAPPLE_OPAQUE);
}

/* Every baker gets the same points. */
static double count_wrong_samples(const bench_common_input *input, const dapple_set *set, double area) {
    uint32_t number = 0, wrong = 0;
    double passed = 0;
    for (uint32_t m = 0; m < input->mesh_count; m++)
        for (uint32_t t = 0; t < input->meshes[m].triangle_count; t++)
            for (passed += input->meshes[m].weights[t]; (number + 0.5) * area < passed * SAMPLES; number++) {
                float u, v;
                dp_triangle_point(number, &u, &v);
                const dapple_state state = dapple_lookup(set, m, t, u, v);
                wrong += state <= DAPPLE_OPAQUE && is_wrong(&input->meshes[m], t, u, v, state);
            }
    return wrong;
}

static dapple_status take_stats(const bench_common_input *input, const dapple_set *set, dapple_stats *stats,
                                dapple_error *error) {
    dapple_worth *worth = dp_alloc_zero(NULL, input->mesh_count, sizeof *worth);
    if (!worth)
        return DP_OUT_OF_MEMORY(error);
    for (uint32_t m = 0; m < input->mesh_count; m++)
        worth[m].weights = input->meshes[m].weights;
    const dapple_status status = dapple_set_stats(set, worth, NULL, NULL, stats, error);
    dp_free(NULL, worth);
    return status;
}

dapple_status bench_measure_quality(const bench *run, const bench_common_input *input, bench_baker baker,
                                    const dapple_set *set, bench_quality *quality, dapple_error *error) {
    dapple_stats stats;
    DP_TRY(take_stats(input, set, &stats, error));
    *quality = (bench_quality){stats.bytes, dapple_unknown_share(&stats), NAN, NAN, NAN};
    const bool two_state = input->materials[0].format == DAPPLE_FORMAT_2_STATE;
    if (run->check && !two_state)
        quality->wrong_samples = count_wrong_samples(input, set, stats.weight);
    if (!two_state && !(run->check && baker == BENCH_DAPPLE))
        return DAPPLE_OK;
    dapple_verdict verdict;
    DP_TRY(dapple_verify(set, input->meshes, input->mesh_count, &run->host, &verdict, NULL, error));
    if (two_state)
        quality->two_state_error = verdict.total.two_state_error / verdict.total.area;
    else
        quality->wrong_triangles = (double)verdict.total.wrong_triangles;
    return DAPPLE_OK;
}
