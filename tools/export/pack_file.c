#include "base/error.h"
#include "base/memory.h"
#include "export/exchange.h"
#include "scene/io/file.h"
#include "scene/io/output.h"
#include "scene/io/text.h"

#include <inttypes.h>
#include <stdio.h>

static uint64_t id_of(const dapple_scene_primitive *primitive) {
    return (uint64_t)primitive->gltf_mesh << 32 | primitive->gltf_primitive;
}

/* Returns the bytes that the name takes. */
static size_t print_name(const dapple_scene *scene, uint32_t mesh, char *name, size_t room) {
    const dapple_scene_primitive *primitive = dapple_scene_mesh_primitive(scene, mesh);
    return 1 + (size_t)snprintf(name, room, "%.200s / %.200s", primitive->mesh_name,
                                scene->materials[primitive->material].name);
}

dapple_label *dp_scene_labels(const dapple_scene *scene, const dapple_host *host) {
    size_t room = 0;
    for (uint32_t m = 0; m < scene->mesh_count; m++)
        room += print_name(scene, m, NULL, 0);
    dapple_label *labels = dp_alloc(host, scene->mesh_count * sizeof *labels + room, 1);
    for (size_t m = 0, used = 0; labels && m < scene->mesh_count; m++) {
        char *name = (char *)(labels + scene->mesh_count) + used;
        used += print_name(scene, (uint32_t)m, name, room - used);
        dp_text_make_utf8(name);
        labels[m] = (dapple_label){id_of(dapple_scene_mesh_primitive(scene, (uint32_t)m)), name};
    }
    return labels;
}

dapple_status dp_pack_write(const dapple_scene *scene, const dapple_set *set, const char *path,
                            dp_guard *guard, const dapple_host *host, dapple_error *error) {
    dapple_label *labels = dp_scene_labels(scene, host);
    if (!labels)
        return DP_OUT_OF_MEMORY(error);
    const dapple_pack pack = {set, labels, scene->recipe, scene->recipe_size};
    dp_output output = {.host = host, .guard = guard};
    void *data = NULL;
    size_t size;
    dapple_status status = dapple_pack_save(&pack, host, &data, &size, error);
    if (status == DAPPLE_OK)
        status = dp_output_add(&output, path, data, size, error);
    dapple_pack_data_free(data, host);
    dp_free(host, labels);
    return dp_output_finish(&output, status, error);
}

dapple_status dp_pack_read(const char *path, const dapple_host *host, dapple_pack **pack,
                           dapple_error *error) {
    dp_file file;
    *pack = NULL;
    DP_TRY(dp_file_open(path, SIZE_MAX, host, &file, error));
    const dapple_status status = dapple_pack_load(file.data, file.size, 0, host, pack, error);
    dp_file_close(&file, host);
    if (status != DAPPLE_OK)
        dp_error_prefix(error, "%s", path);
    return status;
}

#define STALE "the pack is stale, or belongs to another scene: "

dapple_status dp_pack_check_scene(const dapple_pack *pack, const dapple_scene *scene, dapple_error *error) {
    if (pack->set->mesh_count != scene->mesh_count)
        return DP_FAIL(error, DAPPLE_ERROR_DATA,
                       STALE "the number of alpha-tested primitives was %" PRIu32 " and now is %" PRIu32
                             "; bake again",
                       pack->set->mesh_count, scene->mesh_count);
    /* A pack that an engine saved without labels goes by order alone. */
    for (uint32_t m = 0; m < scene->mesh_count; m++) {
        const dapple_scene_primitive *primitive = dapple_scene_mesh_primitive(scene, m);
        const dapple_label *label = &pack->labels[m];
        if (*label->name && label->id != id_of(primitive))
            return DP_FAIL(error, DAPPLE_ERROR_DATA,
                           STALE "'%s' was meshes[%" PRIu32 "].primitives[%" PRIu32
                                 "], and in its place is now meshes[%" PRIu32 "].primitives[%" PRIu32
                                 "]; bake again",
                           label->name, (uint32_t)(label->id >> 32), (uint32_t)label->id,
                           primitive->gltf_mesh, primitive->gltf_primitive);
        if (pack->set->meshes[m].triangle_count != scene->meshes[m].triangle_count)
            return DP_FAIL(error, DAPPLE_ERROR_DATA,
                           STALE "'%s' had %" PRIu32 " triangles and now has %" PRIu32 "; bake again",
                           primitive->mesh_name, pack->set->meshes[m].triangle_count,
                           scene->meshes[m].triangle_count);
    }
    return DAPPLE_OK;
}
