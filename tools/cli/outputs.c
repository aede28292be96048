#include "cli/outputs.h"

#include "base/memory.h"
#include "console/bake_options.h"
#include "console/options.h"
#include "scene/io/path.h"
#include "scene/io/text.h"

#include <string.h>

/* In the order of --format. */
static const char *const extensions[] = {".glb", ".gltf", ".dapple"};

static bool names_a_format(const char *path) {
    for (size_t i = 0; i < DP_COUNT(extensions); i++)
        if (dp_path_has_extension(path, extensions[i]))
            return true;
    return false;
}

/* Replaces each path with its place in `folder`. Scenes keep the subfolders that set them apart, since so
 * many are called scene.gltf. */
static bool place_in_folder(const dp_call *call, const char *folder, const char *extension, char **paths) {
    size_t shared = SIZE_MAX;
    for (uint32_t i = 0; i < call->operand_count; i++) {
        /* From the root, with links among the folders followed, but under the name that was typed. */
        if (!(paths[i] = dp_path_relative(&call->host, "/", call->operands[i])))
            return false;
        size_t same = 0;
        for (size_t at = 0; paths[i][at] && paths[i][at] == paths[0][at]; at++)
            same = paths[i][at] == '/' ? at + 1 : same;
        shared = DP_MIN(shared, same);
    }
    for (uint32_t i = 0; i < call->operand_count; i++) {
        char *scene = paths[i];
        const int length = (int)(dp_path_extension(scene) - scene - (ptrdiff_t)shared);
        paths[i] = dp_format(&call->host, "%s%s%.*s%s", folder, *dp_path_name(folder) ? "/" : "", length,
                             scene + shared, extension);
        dp_free(&call->host, scene);
        if (!paths[i])
            return false;
    }
    return true;
}

/* `taken` is a set of resolved paths, each with what the file there is for. */
static dapple_status claim(const dp_call *call, json_t *taken, const char *path, const char *role,
                           const char *owner, dapple_error *error) {
    char *place = dp_path_resolve(&call->host, path), *use = dp_format(&call->host, "%s %s", role, owner);
    const char *earlier = place ? json_string_value(json_object_get(taken, place)) : NULL;
    const bool is_input = path == owner;
    dapple_status status = DAPPLE_OK;
    if (earlier && !is_input)
        status = DP_FAIL(error, DAPPLE_ERROR_ARGUMENT, "%s: this would overwrite %s; choose another output",
                         path, earlier);
    else if (!place || !use || json_object_set_new_nocheck(taken, place, json_string_nocheck(use)) != 0)
        status = DP_OUT_OF_MEMORY(error);
    dp_free(&call->host, place);
    dp_free(&call->host, use);
    return status;
}

static dapple_status check_collisions(const dp_call *call, char *const *paths, json_t *taken,
                                      dapple_error *error) {
    for (uint32_t i = 0; i < call->operand_count; i++)
        DP_TRY(claim(call, taken, call->operands[i], "the input", call->operands[i], error));
    for (uint32_t i = 0; i < call->given_count; i++)
        if (dp_names_settings_file(&call->given[i]))
            DP_TRY(claim(call, taken, call->given[i].value, "the input", call->given[i].value, error));
    for (uint32_t i = 0; i < call->operand_count; i++)
        DP_TRY(claim(call, taken, paths[i], "the bake of", call->operands[i], error));
    const char *depfile = dp_option_text(call, "depfile");
    return depfile ? claim(call, taken, depfile, "the", "depfile", error) : DAPPLE_OK;
}

static dapple_status check_file_name(const dp_call *call, const char *output, const char *extension,
                                     dapple_error *error) {
    if (!names_a_format(output))
        return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT,
                       "%s: the output must end in .glb, .gltf or .dapple, or in / for a folder", output);
    if (call->operand_count > 1)
        return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT,
                       "%s: several scenes need a folder as their output, such as -o baked/", output);
    if (dp_option_given(call, "format") && !dp_path_has_extension(output, extension))
        return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT, "%s: --format asks for %s; leave it out", output,
                       extension);
    return DAPPLE_OK;
}

dapple_status dp_plan_outputs(const dp_call *call, dp_outputs *outputs, dapple_error *error) {
    *outputs = (dp_outputs){0};
    const char *output;
    uint32_t format = 0;
    DP_TRY(dp_option_required(call, "output", &output, error));
    DP_TRY(dp_option_choice(call, "format", &format, error));
    outputs->in_folder = !names_a_format(output) &&
                         (call->operand_count > 1 || !*dp_path_name(output) || dp_path_is_folder(output));
    if (!outputs->in_folder)
        DP_TRY(check_file_name(call, output, extensions[format], error));
    outputs->paths = dp_alloc_zero(&call->host, call->operand_count, sizeof *outputs->paths);
    if (!outputs->paths ||
        (outputs->in_folder ? !place_in_folder(call, output, extensions[format], outputs->paths)
                            : !(outputs->paths[0] = dp_format(&call->host, "%s", output))))
        return DP_OUT_OF_MEMORY(error);
    json_t *taken = json_object();
    const dapple_status status = check_collisions(call, outputs->paths, taken, error);
    json_decref(taken);
    return status;
}

void dp_outputs_destroy(const dp_call *call, dp_outputs *outputs) {
    for (uint32_t i = 0; outputs->paths && i < call->operand_count; i++)
        dp_free(&call->host, outputs->paths[i]);
    dp_free(&call->host, outputs->paths);
}
