/* Each triangle's world-space area, summed over its instances.
 *
 * A transform M takes a triangle with the area vector n to the area |C n|, where C is M's cofactor matrix.
 * Summing that for every triangle and instance would take their product in time. With G = C'C and
 * s = sqrt(trace G), the sum is at most sqrt(sum(s) * n' sum(G / s) n), which takes one pass over each. The
 * two are equal unless the instances of one mesh are stretched in different ways. */
#include "scene/read/weights.h"

#include "base/memory.h"
#include "base/mesh_arrays.h"
#include "scene/gltf/json.h"

enum {
    RUN_TRIANGLES = 1 << 14 /* about 0.1 ms of work, which is worth handing to a thread */
};

/* Far above any real area, and low enough for sums and priorities to stay finite. */
#define MAX_WEIGHT 1e24

typedef struct stretch {
    double form[3][3]; /* sum(G / s) */
    double size;       /* sum(s) */
    bool needed;
} stretch;

typedef struct triangle_run {
    const dapple_mesh *mesh;
    const dp_accessor *positions;
    const stretch *stretch;
    float *weights;
    uint32_t first, end;
} triangle_run;

static void cross(const double a[3], const double b[3], double product[3]) {
    product[0] = a[1] * b[2] - a[2] * b[1];
    product[1] = a[2] * b[0] - a[0] * b[2];
    product[2] = a[0] * b[1] - a[1] * b[0];
}

static double dot(const double a[3], const double b[3]) {
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

static void add_instance(void *stretches, uint32_t mesh, const dp_affine *world) {
    stretch *sum = (stretch *)stretches + mesh;
    double c[3][3];
    for (int row = 0; row < 3; row++)
        cross(world->m[(row + 1) % 3], world->m[(row + 2) % 3], c[row]);
    const double size = sqrt(dot(c[0], c[0]) + dot(c[1], c[1]) + dot(c[2], c[2]));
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
    for (uint32_t m = 0; m < scene->view.mesh_count; m++)
        stretches[dp_mesh_primitive(scene, m)->mesh].needed = true;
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
    const dapple_mesh mesh = *run.mesh;
    const stretch sum = *run.stretch;
    for (uint32_t t = run.first; t < run.end; t++) {
        uint32_t vertices[3];
        float a[3], b[3], c[3];
        dp_read_corners(&mesh, t, vertices);
        read_position(run.positions, vertices[0], a);
        read_position(run.positions, vertices[1], b);
        read_position(run.positions, vertices[2], c);
        const double ab[3] = {b[0] - a[0], b[1] - a[1], b[2] - a[2]};
        const double ac[3] = {c[0] - a[0], c[1] - a[1], c[2] - a[2]};
        double n[3];
        cross(ab, ac, n);
        const double stretched[3] = {dot(sum.form[0], n), dot(sum.form[1], n), dot(sum.form[2], n)};
        const double area = sqrt(sum.size * dot(n, stretched)) / 2;
        run.weights[t] = isfinite(area) ? (float)DP_MIN(area, MAX_WEIGHT) : 0;
    }
    return DAPPLE_OK;
}

void dp_weigh_meshes(dp_scene *scene, dp_workers *workers) {
    dp_gltf *gltf = &scene->gltf;
    size_t room = 0, count = 0;
    for (uint32_t m = 0; m < scene->view.mesh_count; m++)
        room += scene->meshes[m].triangle_count / RUN_TRIANGLES + 1;
    const stretch *stretches = sum_instances(scene);
    triangle_run *runs = dp_keep(gltf, room, sizeof *runs);
    for (uint32_t m = 0; m < scene->view.mesh_count && !dp_failed(gltf); m++) {
        dapple_mesh *mesh = &scene->meshes[m];
        const dp_gltf_primitive *primitive = dp_mesh_primitive(scene, m);
        const dp_accessor *positions = dp_primitive_attribute(gltf, primitive, "POSITION", 3, 3);
        float *weights = dp_keep_decoded(gltf, primitive->json, mesh->triangle_count, sizeof *weights);
        mesh->weights = weights;
        for (uint32_t first = 0; first < mesh->triangle_count; first += RUN_TRIANGLES)
            runs[count++] =
                (triangle_run){mesh,    positions, &stretches[primitive->mesh],
                               weights, first,     DP_MIN(first + RUN_TRIANGLES, mesh->triangle_count)};
    }
    dapple_error error;
    if (!dp_failed(gltf))
        dp_take_result(gltf, dp_parallel_for(workers, count, weigh_run, runs, &error), &error);
}
