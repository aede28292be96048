/* What an asset's UVs and alpha are like, whatever a bake makes of them. */
#include "base/memory.h"
#include "base/surface_points.h"
#include "core/mesh/sampler.h"
#include "report/measurements.h"

/* Set so that the soft rims of the corpus's leaves count as edges, and its glass does not. */
#define LEAST_VISIBLE 0.1
#define LEAST_SOLID 0.9
#define EDGE_REACH 2.0 /* texels */
#define EDGE_CONTRAST 0.5

static double total_weight(const dapple_mesh *mesh) {
    double total = 0;
    for (uint32_t t = 0; mesh->weights && t < mesh->triangle_count; t++)
        total += mesh->weights[t];
    return total;
}

static bool repeats(dapple_wrap wrap) {
    return wrap == DAPPLE_WRAP_REPEAT || wrap == DAPPLE_WRAP_MIRROR;
}

static void measure_uvs(const dapple_material *material, double uvs[3][2], double share,
                        dp_measurements *measured) {
    const dapple_image *image = dp_tested_image(material);
    double longest = 0, span = 0;
    for (int corner = 0; corner < 3; corner++) {
        const double du = fabs(uvs[corner][0] - uvs[(corner + 1) % 3][0]);
        const double dv = fabs(uvs[corner][1] - uvs[(corner + 1) % 3][1]);
        longest = DP_MAX(longest, DP_MAX(du * image->width, dv * image->height));
        span = DP_MAX(span, repeats(material->sampler.wrap_u) ? du : 0);
        span = DP_MAX(span, repeats(material->sampler.wrap_v) ? dv : 0);
    }
    const double area =
        (uvs[1][0] - uvs[0][0]) * (uvs[2][1] - uvs[0][1]) - (uvs[2][0] - uvs[0][0]) * (uvs[1][1] - uvs[0][1]);
    measured->texels += share * longest;
    measured->tiled += span > DP_TILED_REPEATS ? share : 0;
    measured->collapsed += area == 0 ? share : 0;
}

static double interpolate(const dp_sample *at, double a, double b, double c) {
    return a + (b - a) * at->u + (c - a) * at->v;
}

/* Whether the texels around a point differ as they do at a cut-out's edge, however soft. */
static bool is_at_edge(const dapple_material *material, double u, double v) {
    const dapple_image *image = dp_tested_image(material);
    double lowest = 1, highest = 0;
    for (int tap = 0; tap < 9; tap++) {
        const int across = tap % 3 - 1, down = tap / 3 - 1;
        const double alpha =
            dp_sample_alpha(image, &material->sampler, u + across * EDGE_REACH / image->width,
                            v + down * EDGE_REACH / image->height);
        lowest = DP_MIN(lowest, alpha);
        highest = DP_MAX(highest, alpha);
    }
    return highest - lowest > EDGE_CONTRAST;
}

static void take_sample(const dapple_mesh *mesh, double uvs[3][2], double share, dp_sample *sample,
                        dp_measurements *measured) {
    const dapple_material *material = mesh->surface.material;
    const dapple_attribute *alphas = &mesh->surface.vertex_alpha;
    uint32_t corners[3];
    dp_read_corners(mesh, sample->triangle, corners);
    const double u = interpolate(sample, uvs[0][0], uvs[1][0], uvs[2][0]);
    const double v = interpolate(sample, uvs[0][1], uvs[1][1], uvs[2][1]);
    const double unscaled =
        interpolate(sample, dp_read_vertex_alpha(alphas, corners[0]),
                    dp_read_vertex_alpha(alphas, corners[1]), dp_read_vertex_alpha(alphas, corners[2])) *
        (material->texture ? dp_sample_alpha(dp_tested_image(material), &material->sampler, u, v) : 1);
    const double alpha = unscaled * material->factor;
    sample->coverage = alpha >= material->opaque_from         ? 1
                       : alpha >= material->transparent_below ? (float)alpha
                                                              : 0;
    if (!(unscaled >= LEAST_VISIBLE))
        return;
    measured->visible += share;
    if (unscaled < LEAST_SOLID && !(material->texture && is_at_edge(material, u, v)))
        measured->hazy += share;
}

void dp_sample_mesh(const dapple_mesh *mesh, dp_sample *samples, uint32_t count, dp_measurements *measured) {
    const double total = total_weight(mesh);
    double reached = 0;
    for (uint32_t t = 0, taken = 0; t < mesh->triangle_count; t++) {
        const double share = total > 0 ? mesh->weights[t] / total : 1.0 / mesh->triangle_count;
        double uvs[3][2];
        if (!dp_triangle_uvs(mesh, t, uvs))
            measured->broken_triangles++;
        else if (mesh->surface.material->texture)
            measure_uvs(mesh->surface.material, uvs, share, measured);
        reached = t + 1 < mesh->triangle_count ? reached + share : 1;
        for (; taken < count && taken + 0.5 < reached * count; taken++) {
            samples[taken] = (dp_sample){.triangle = t};
            dp_triangle_point(taken, &samples[taken].u, &samples[taken].v);
            take_sample(mesh, uvs, 1.0 / count, &samples[taken], measured);
        }
    }
}

/* Parts count as they do in dapple_stats_add(): by weight, or by triangles if nothing has any. */
void dp_measurements_add(dp_measurements *sum, const dp_measurements *part) {
    const double weight = sum->baked.weight + part->baked.weight;
    const double triangles = (double)(sum->baked.triangles + part->baked.triangles);
    const double share =
        weight > 0 ? part->baked.weight / weight : (double)part->baked.triangles / DP_MAX(triangles, 1);
    sum->broken_triangles += part->broken_triangles;
    sum->collapsed = dp_blend(sum->collapsed, part->collapsed, share);
    sum->tiled = dp_blend(sum->tiled, part->tiled, share);
    sum->visible = dp_blend(sum->visible, part->visible, share);
    sum->hazy = dp_blend(sum->hazy, part->hazy, share);
    sum->texels = dp_blend(sum->texels, part->texels, share);
    dapple_stats_add(&sum->baked, &part->baked);
    dapple_stats_add(&sum->affordable, &part->affordable);
}
