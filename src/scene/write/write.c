#include "base/align.h"
#include "base/bytes.h"
#include "base/memory.h"
#include "scene/io/path.h"
#include "scene/write/output_document.h"

#include <string.h>

static dp_text print_json(const dp_output_document *out) {
    dp_text text = {.host = &out->gltf->host};
    dp_print_document(out, &text);
    if (out->glb)
        dp_text_append(&text, "   ", (4 - text.size % 4) % 4);
    else
        dp_text_append(&text, "\n", 1);
    dp_allocated(out->gltf, !text.failed);
    return text;
}

static dapple_status write_words(dp_output *output, const uint32_t *words, size_t count,
                                 dapple_error *error) {
    uint8_t bytes[DP_GLB_HEADER_BYTES + DP_GLB_CHUNK_HEADER_BYTES];
    for (size_t i = 0; i < count; i++)
        dp_store32(bytes + 4 * i, words[i]);
    return dp_output_write(output, bytes, 4 * count, error);
}

static dapple_status write_glb(const dp_output_document *out, const dp_text *json, dp_output *output,
                               dapple_error *error) {
    const uint64_t binary = dp_align(out->size, 4);
    const uint64_t total = DP_GLB_HEADER_BYTES + DP_GLB_CHUNK_HEADER_BYTES + json->size +
                           (binary ? DP_GLB_CHUNK_HEADER_BYTES + binary : 0);
    if (total > UINT32_MAX)
        return DP_FAIL(error, DAPPLE_ERROR_LIMIT,
                       "%s: %s is past the 4 GiB that a .glb can hold; write a .gltf", out->path,
                       dp_format_size(total).text);
    const uint32_t header[] = {DP_GLB_MAGIC, 2, (uint32_t)total, (uint32_t)json->size, DP_GLB_JSON};
    DP_TRY(dp_output_begin(output, out->path, error));
    DP_TRY(write_words(output, header, DP_COUNT(header), error));
    DP_TRY(dp_output_write(output, json->data, json->size, error));
    if (!binary)
        return DAPPLE_OK;
    DP_TRY(write_words(output, (const uint32_t[]){(uint32_t)binary, DP_GLB_BINARY}, 2, error));
    return dp_write_parts(out, binary, output, error);
}

static dapple_status write_gltf(const dp_output_document *out, const dp_text *json, const char *binary_path,
                                dp_output *output, dapple_error *error) {
    /* The scene comes first, so that it is the file named if it would overwrite the input. */
    DP_TRY(dp_output_add(output, out->path, json->data, json->size, error));
    if (!out->size)
        return DAPPLE_OK;
    DP_TRY(dp_output_begin(output, binary_path, error));
    return dp_write_parts(out, out->size, output, error);
}

static void finish_gltf_buffer(dp_output_document *out, const char *binary_path) {
    dp_text uri = {.host = &out->gltf->host};
    dp_uri_append(&uri, dp_path_name(binary_path), strlen(dp_path_name(binary_path)));
    if (dp_allocated(out->gltf, !uri.failed))
        dp_finish_buffer(out, uri.data);
    dp_free(uri.host, uri.data);
}

static void write_files(dp_output_document *out, const dapple_host *host) {
    dp_gltf *gltf = out->gltf;
    const char *binary_path = dp_adopt(gltf, dp_path_of_side_file(&gltf->host, out->path));
    if (!binary_path)
        return;
    if (out->glb)
        dp_finish_buffer(out, NULL);
    else
        finish_gltf_buffer(out, binary_path);
    if (dp_failed(gltf))
        return;
    const dp_text json = print_json(out);
    if (!dp_failed(gltf)) {
        dapple_error error;
        dp_guard guard = {.host = host};
        dp_output output = {.host = host, .guard = &guard};
        dapple_status status = dp_guard_add_inputs(&guard, gltf->files.items, gltf->files.count, &error);
        if (status == DAPPLE_OK)
            status = out->glb ? write_glb(out, &json, &output, &error)
                              : write_gltf(out, &json, binary_path, &output, &error);
        dp_take_result(gltf, dp_output_finish(&output, status, &error), &error);
        dp_guard_destroy(&guard);
    }
    dp_free(json.host, json.data);
}

static dapple_status check_call(const dp_scene *scene, const dapple_set *set, const char *path,
                                dapple_error *error) {
    if (!scene || !set || !path || scene->purpose == DAPPLE_SCENE_MICROMAPS_ONLY)
        return DP_FAIL(
            error, DAPPLE_ERROR_ARGUMENT,
            "dapple_scene_write needs `set`, `path`, and a scene that was loaded with its geometry");
    if (!dp_path_has_extension(path, ".glb") && !dp_path_has_extension(path, ".gltf"))
        return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT, "%s: the name must end in .glb or .gltf", path);
    bool same = set->mesh_count == scene->view.mesh_count;
    for (uint32_t m = 0; same && m < set->mesh_count; m++)
        same = set->meshes[m].triangle_count == scene->meshes[m].triangle_count;
    if (!same)
        return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT, "%s: the set was not baked from this scene's meshes",
                       scene->gltf.path);
    return DAPPLE_OK;
}

dapple_status dapple_scene_write(dapple_scene *scene, const dapple_set *set, const char *path,
                                 const dapple_host *host, dapple_error *error) {
    dp_scene *owner = (dp_scene *)scene;
    DP_TRY(check_call(owner, set, path, error));
    dp_output_document out;
    dp_output_document_init(&out, owner, path);
    dp_place_buffers(&out);
    dp_place_resources(&out);
    dp_place_materials(&out);
    dp_place_micromaps(&out, set);
    dp_close_gaps(&out);
    write_files(&out, host);
    dp_output_document_free(&out);
    return dp_scene_end_call(owner, error);
}
