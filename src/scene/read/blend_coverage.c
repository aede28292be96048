#include "scene/read/blend_coverage.h"

#include "base/memory.h"

/* Measuring a material costs about as much as decoding 32,000 texels, so here it adds a few percent at most.
 */
#define LEAST_TEXELS ((uint64_t)1 << 20)

/* Which materials to measure: those that `wanted` marks, or else the blends that read `texture`. */
typedef struct coverage_request {
    const bool *wanted;
    const dapple_texture *texture, *decoded;
} coverage_request;

static uint32_t material_of(const dp_scene *scene, uint32_t mesh) {
    return dapple_scene_mesh_primitive(&scene->view, mesh)->material;
}

/* Lists the meshes of the requested materials that are not measured yet. */
static uint32_t list_meshes(dp_scene *scene, const coverage_request *request, uint32_t *numbers) {
    uint32_t count = 0;
    dp_mutex_lock(&scene->textures.mutex);
    for (uint32_t m = 0; m < scene->view.mesh_count; m++) {
        const uint32_t index = material_of(scene, m);
        if (!scene->coverage[index].measured &&
            (request->wanted ? request->wanted[index]
                             : scene->meshes[m].surface.material->texture == request->texture &&
                                   scene->view.materials[index].file_mode == DAPPLE_ALPHA_BLEND))
            numbers[count++] = m;
    }
    dp_mutex_unlock(&scene->textures.mutex);
    return count;
}

/* Another thread's bake may have measured the same materials meanwhile. */
static void keep_results(dp_scene *scene, const uint32_t *numbers, const dapple_coverage *parts,
                         uint32_t count) {
    dp_mutex_lock(&scene->textures.mutex);
    for (uint32_t i = 0; i < count; i++) {
        dp_known_coverage *known = &scene->coverage[material_of(scene, numbers[i])];
        if (!known->measured)
            dapple_coverage_add(&known->sum, &parts[i]);
    }
    for (uint32_t i = 0; i < count; i++)
        scene->coverage[material_of(scene, numbers[i])].measured = true;
    dp_mutex_unlock(&scene->textures.mutex);
}

static dapple_status measure(dp_scene *scene, const coverage_request *request, const dapple_host *host,
                             dapple_error *error) {
    uint32_t *numbers = dp_alloc(host, scene->view.mesh_count, sizeof *numbers);
    const uint32_t count = numbers ? list_meshes(scene, request, numbers) : 0;
    dapple_mesh *meshes = dp_alloc(host, count, sizeof *meshes);
    dapple_coverage *parts = dp_alloc(host, count, sizeof *parts);
    dapple_material *tests = dp_alloc(host, count ? scene->materials.count : 0, sizeof *tests);
    dapple_status status = numbers && meshes && parts && tests ? DAPPLE_OK : DP_OUT_OF_MEMORY(error);
    for (uint32_t i = 0; status == DAPPLE_OK && i < count; i++) {
        meshes[i] = scene->meshes[numbers[i]];
        meshes[i].variant_count = 0;
        if (!request->decoded)
            continue;
        dapple_material *test = &tests[material_of(scene, numbers[i])];
        *test = *meshes[i].surface.material;
        test->texture = request->decoded;
        meshes[i].surface.material = test;
    }
    if (status == DAPPLE_OK)
        status = dapple_measure_coverage(meshes, count, host, parts, error);
    if (status == DAPPLE_OK)
        keep_results(scene, numbers, parts, count);
    void *const arrays[] = {numbers, meshes, parts, tests};
    for (size_t i = 0; i < DP_COUNT(arrays); i++)
        dp_free(host, arrays[i]);
    return status;
}

static dapple_status measure_decoded(void *scene, const dapple_texture *texture,
                                     const dapple_texture *decoded, const dapple_host *host,
                                     dapple_error *error) {
    if ((uint64_t)texture->mips->width * texture->mips->height < LEAST_TEXELS)
        return DAPPLE_OK;
    return measure(scene, &(coverage_request){.texture = texture, .decoded = decoded}, host, error);
}

void dp_measure_blends_on_decode(dp_scene *scene) {
    scene->textures.on_decode = measure_decoded;
    scene->textures.context = scene;
}

dapple_status dapple_scene_coverage(dapple_scene *scene, const bool *wanted, const dapple_host *host,
                                    dapple_coverage *per_material, dapple_error *error) {
    dp_scene *owner = (dp_scene *)scene;
    if (!scene || !wanted || !per_material || owner->purpose == DAPPLE_SCENE_MICROMAPS_ONLY)
        return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT,
                       "dapple_scene_coverage needs `wanted`, `per_material`, and a scene that was loaded "
                       "with its geometry");
    DP_TRY(measure(owner, &(coverage_request){.wanted = wanted}, host, error));
    dp_mutex_lock(&owner->textures.mutex);
    for (uint32_t m = 0; m < scene->material_count; m++)
        per_material[m] = wanted[m] ? owner->coverage[m].sum : (dapple_coverage){0};
    dp_mutex_unlock(&owner->textures.mutex);
    return DAPPLE_OK;
}
