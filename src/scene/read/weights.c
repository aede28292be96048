/* Each triangle's world-space area, summed over its instances.
 *
 * A transform M takes a triangle with the area vector n to the area |C n|, where C is M's cofactor matrix.
 * Summing that for every triangle and instance would take their product in time. With G = C'C and
 * s = sqrt(trace G), the sum is at most sqrt(sum(s) * n' sum(G / s) n), which takes one pass over each. The
 * two are equal unless the instances of one mesh are stretched in different ways. */
#include "scene/read/weights.h"

#include "base/area.h"
#include "base/memory.h"
#include "base/mesh_arrays.h"
#include "scene/gltf/json.h"

enum {
    RUN_TRIANGLES = 1 << 14 /* about 0.1 ms of work, which is worth handing to a thread */
};

typedef struct stretch {
    double form[3][3]; /* sum(G / s) */
    double size;       /* sum(s) */
    bool needed;
} stretch;

typedef struct triangle_run {
    dapple_mesh mesh;
    const dp_accessor *positions;
    const stretch *stretch;
    float *weights; /* NULL for a skipped primitive */
    uint32_t primitive, first, end;
    double area;
} triangle_run;

static void add_instance(void *stretches, uint32_t mesh, const dp_affine *world) {
    stretch *sum = (stretch *)stretches + mesh;
    double c[3][3];
    for (int row = 0; row < 3; row++)
        dp_cross(world->m[(row + 1) % 3], world->m[(row + 2) % 3], c[row]);
    const double size = sqrt(dp_dot(c[0], c[0]) + dp_dot(c[1], c[1]) + dp_dot(c[2], c[2]));
    if (!isnormal(size))
        return;
    sum->size += size;
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            sum->form[i][j] += (c[0][i] * c[0][j] + c[1][i] * c[1][j] + c[2][i] * c[2][j]) / size;
}

static const stretch *sum_instances(dp_scene *scene) {
    const uint32_t count = dp_list_size(&scene->gltf, "meshes");
    stretch *stretches = dp_keep(&scene->gltf, count, sizeof *stretches);
    if (!stretches)
        return NULL;
    for (uint32_t p = 0; p < scene->primitives.count; p++)
        stretches[scene->primitives.items[p].mesh].needed |= scene->primitives.items[p].wanted;
    for (const dp_gltf_node *node = scene->nodes.items; node < scene->nodes.items + scene->nodes.count;
         node++)
        if (node->mesh != DAPPLE_NONE && stretches[node->mesh].needed)
            dp_visit_instances(&scene->gltf, &scene->nodes, node, add_instance, stretches);
    /* A mesh that no node shows, or only at a scale of 0, counts once: an engine may place it. */
    for (uint32_t m = 0; m < count; m++)
        if (stretches[m].size == 0)
            add_instance(stretches, m, &dp_identity);
    return stretches;
}

static void read_position(const dp_accessor *positions, uint32_t vertex, float position[3]) {
    if (positions->component == DP_FLOAT)
        memcpy(position, positions->data + vertex * positions->stride, 3 * sizeof *position);
    else
        dp_accessor_element(positions, vertex, position);
}

static dapple_status weigh_run(void *runs, size_t item, uint32_t worker, dapple_error *error) {
    (void)worker;
    (void)error;
    const triangle_run run = ((const triangle_run *)runs)[item];
    const dapple_mesh mesh = run.mesh;
    double total = 0;
    const stretch sum = *run.stretch;
    for (uint32_t t = run.first; t < run.end; t++) {
        uint32_t vertices[3];
        float a[3], b[3], c[3];
        dp_read_corners(&mesh, t, vertices);
        read_position(run.positions, vertices[0], a);
        read_position(run.positions, vertices[1], b);
        read_position(run.positions, vertices[2], c);
        double n[3];
        dp_area_vector(a, b, c, n);
        const double stretched[3] = {dp_dot(sum.form[0], n), dp_dot(sum.form[1], n), dp_dot(sum.form[2], n)};
        const float weight = dp_area_weight(sum.size * dp_dot(n, stretched));
        if (run.weights)
            run.weights[t] = weight;
        total += weight;
    }
    ((triangle_run *)runs)[item].area = total;
    return DAPPLE_OK;
}

/* Returns how many runs it added. */
static size_t add_runs(dp_scene *scene, uint32_t number, const stretch *stretches, triangle_run *runs) {
    dp_gltf *gltf = &scene->gltf;
    const dp_gltf_primitive *primitive = &scene->primitives.items[number];
    const uint32_t mesh = scene->public_primitives[number].mesh;
    triangle_run run = {.mesh = mesh == DAPPLE_NONE ? dp_primitive_triangles(gltf, primitive)
                                                    : scene->meshes[mesh],
                        .positions = dp_primitive_attribute(gltf, primitive, "POSITION", 3, 3),
                        .stretch = &stretches[primitive->mesh],
                        .primitive = number};
    if (mesh != DAPPLE_NONE)
        scene->meshes[mesh].weights = run.weights =
            dp_keep_decoded(gltf, primitive->json, primitive->triangle_count, sizeof *run.weights);
    size_t count = 0;
    for (; run.first < primitive->triangle_count; run.first = run.end) {
        run.end = DP_MIN(run.first + RUN_TRIANGLES, primitive->triangle_count);
        runs[count++] = run;
    }
    return count;
}

void dp_weigh_meshes(dp_scene *scene, dp_workers *workers) {
    dp_gltf *gltf = &scene->gltf;
    const dp_gltf_primitives *primitives = &scene->primitives;
    size_t room = 0, count = 0;
    for (uint32_t p = 0; p < primitives->count; p++)
        room += primitives->items[p].wanted ? primitives->items[p].triangle_count / RUN_TRIANGLES + 1 : 0;
    const stretch *stretches = sum_instances(scene);
    triangle_run *runs = dp_alloc(&gltf->host, room, sizeof *runs);
    if (!dp_allocated(gltf, runs != NULL))
        return;
    for (uint32_t p = 0; p < primitives->count && !dp_failed(gltf); p++)
        if (primitives->items[p].wanted)
            count += add_runs(scene, p, stretches, runs + count);
    dapple_error error;
    if (!dp_failed(gltf))
        dp_take_result(gltf, dp_parallel_for(workers, count, weigh_run, runs, &error), &error);
    for (size_t r = 0; r < count; r++)
        scene->public_primitives[runs[r].primitive].area += runs[r].area;
    dp_free(&gltf->host, runs);
}
