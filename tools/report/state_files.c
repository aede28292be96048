#include "base/memory.h"
#include "report/measurements.h"
#include "scene/io/output.h"
#include "scene/io/text.h"
#include "textures/decoded_meshes.h"

#include <ctype.h>

enum {
    PICTURE_SIDE = 2048,
    LONGEST_NAME = 48
};

/* Whatever the name holds, the result is a plain file name on every system. */
static char *picture_path(const dapple_host *host, const char *folder, uint32_t material, const char *name) {
    char plain[LONGEST_NAME + 1] = "";
    for (size_t i = 0; name[i] && i < LONGEST_NAME; i++)
        plain[i] = isascii(name[i]) && (isalnum((unsigned char)name[i]) || name[i] == '-') ? name[i] : '_';
    return dp_format(host, "%s/%u-%s.png", folder, material, plain);
}

static dapple_status add_picture(const dapple_mesh *meshes, const dp_material_group *group,
                                 const dapple_set *set, const char *folder, dp_output *output,
                                 uint32_t *count, dapple_error *error) {
    char *path = picture_path(output->host, folder, group->material, group->name);
    if (!path)
        return DP_OUT_OF_MEMORY(error);
    dp_png png;
    dapple_status status = dp_draw_states(meshes, group, set, PICTURE_SIDE, output->host, &png, error);
    if (status == DAPPLE_OK && png.bytes) {
        status = dp_output_add(output, path, png.bytes, png.size, error);
        ++*count;
    }
    dp_free(output->host, png.bytes);
    dp_free(output->host, path);
    return status;
}

dapple_status dp_write_state_pictures(const dapple_scene *scene, const dapple_set *set,
                                      const dp_summary *summary, const char *folder, dp_guard *guard,
                                      const dapple_host *host, uint32_t *count, dapple_error *error) {
    dp_output output = {.host = host, .guard = guard};
    dp_decoded_meshes decoded;
    dapple_status status = dp_decode_meshes(scene->meshes, scene->mesh_count, host, &decoded, error);
    *count = 0;
    for (uint32_t g = 0; g < summary->group_count && status == DAPPLE_OK; g++)
        status = add_picture(decoded.meshes, &summary->groups[g], set, folder, &output, count, error);
    dp_decoded_meshes_free(&decoded, host);
    return dp_output_finish(&output, status, error);
}
