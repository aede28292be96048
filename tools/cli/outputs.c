#include "cli/outputs.h"

#include "base/memory.h"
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
        if (!(paths[i] = dp_path_resolve_folder(&call->host, call->operands[i])))
            return false;
        const size_t same = dp_path_shared_length(paths[i], paths[0]);
        shared = DP_MIN(shared, same);
    }
    for (uint32_t i = 0; i < call->operand_count; i++) {
        /* Scenes on several drives get a subfolder for each: C/ or server/share/. */
        char *resolved = paths[i], *subfolders = resolved + shared + strspn(resolved + shared, "/");
        if (!shared && dp_path_is_absolute(subfolders))
            *++subfolders = resolved[0];
        const char *name = dp_path_name(call->operands[i]);
        paths[i] = dp_format(&call->host, "%s%s%s%.*s%s", folder, *dp_path_name(folder) ? "/" : "",
                             subfolders, (int)(dp_path_extension(name) - name), name, extension);
        dp_free(&call->host, resolved);
        if (!paths[i])
            return false;
    }
    return true;
}

static dapple_status guard_bake(const dp_call *call, const char *scene, const char *output,
                                dapple_error *error) {
    char *purpose = dp_format(&call->host, "the bake of %s", scene),
         *side = dp_path_of_side_file(&call->host, output);
    dapple_status status =
        purpose && side ? dp_guard_add_output(call->guard, output, purpose, error) : DP_OUT_OF_MEMORY(error);
    if (status == DAPPLE_OK && dp_path_has_extension(output, ".gltf"))
        status = dp_guard_add_output(call->guard, side, purpose, error);
    dp_free(&call->host, purpose);
    dp_free(&call->host, side);
    return status;
}

dapple_status dp_guard_outputs(const dp_call *call, const dp_outputs *outputs, dapple_error *error) {
    for (uint32_t i = 0; i < call->operand_count; i++)
        DP_TRY(guard_bake(call, call->operands[i], outputs->paths[i], error));
    const char *depfile = dp_option_text(call, "depfile");
    return depfile ? dp_guard_add_output(call->guard, depfile, "the depfile", error) : DAPPLE_OK;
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
    return DAPPLE_OK;
}

void dp_outputs_destroy(const dp_call *call, dp_outputs *outputs) {
    for (uint32_t i = 0; outputs->paths && i < call->operand_count; i++)
        dp_free(&call->host, outputs->paths[i]);
    dp_free(&call->host, outputs->paths);
}
