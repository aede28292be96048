#include "console/holds_for.h"

#include "base/memory.h"
#include "console/console.h"

#include <string.h>

enum {
    MOST_NAMES = 3 /* to stay within a line */
};

static const char *const filter_names[] = {"linear", "nearest"};

static void describe_images(const dapple_scene *scene, dp_text *line) {
    json_t *names = json_object();
    for (const dapple_scene_texture *texture = scene->textures;
         texture < scene->textures + scene->texture_count; texture++) {
        const size_t before = json_object_size(names);
        json_object_set_new_nocheck(names, texture->image, json_true());
        if (json_object_size(names) > before && before < MOST_NAMES)
            dp_text_printf(line, "%s%s%s", before ? ", " : "", texture->image,
                           texture->from_settings ? " (an alpha-image)" : "");
    }
    if (json_object_size(names) > MOST_NAMES)
        dp_text_printf(line, " and %zu more", json_object_size(names) - MOST_NAMES);
    json_decref(names);
}

static const char *transcodes_of(const dapple_scene *scene, bool *differ) {
    const char *first = NULL;
    for (uint32_t m = 0; m < scene->texture_count; m++) {
        const char *transcodes = scene->textures[m].transcodes;
        first = first ? first : transcodes;
        *differ = *differ || (transcodes && strcmp(transcodes, first) != 0);
    }
    return first;
}

static void describe_sampling(const dapple_scene *scene, dp_text *line) {
    uint32_t first = DAPPLE_MAX_MIPS, last = 0, filters = 0;
    bool mips_differ = false, generated = false;
    for (const dapple_scene_texture *texture = scene->textures;
         texture < scene->textures + scene->texture_count; texture++) {
        first = DP_MIN(first, texture->first_mip);
        last = DP_MAX(last, texture->last_mip);
        mips_differ |= texture->first_mip != scene->textures->first_mip ||
                       texture->last_mip != scene->textures->last_mip;
        generated |= texture->last_mip > 0 && !texture->stored_mips;
        filters |= 1u << texture->filter;
    }
    if (first == last)
        dp_text_printf(line, "; mip %u only", first);
    else
        dp_text_printf(line, mips_differ ? "; some of mips %u to %u, by image" : "; mips %u to %u", first,
                       last);
    dp_text_printf(line, "%s; %s filtering, not anisotropic.", generated ? ", box-filtered" : "",
                   filters == 3 ? "linear or nearest" : filter_names[filters >> 1]);
}

static void list_in_json(const dapple_scene *scene, json_t *list) {
    for (const dapple_scene_texture *texture = scene->textures;
         list && texture < scene->textures + scene->texture_count; texture++)
        json_array_append_new(
            list, json_pack("{so ss so sb si si sb ss}", "image", dp_json_text(texture->image), "format",
                            texture->format, "transcodes", dp_json_text(texture->transcodes), "from_settings",
                            texture->from_settings, "first_mip", (int)texture->first_mip, "last_mip",
                            (int)texture->last_mip, "stored_mips", texture->stored_mips, "filter",
                            filter_names[texture->filter]));
}

void dp_print_holds_for(const dp_call *call, const dapple_scene *scene, json_t *result) {
    list_in_json(scene, dp_json_list(result, "holds_for"));
    if (!scene->texture_count)
        return;
    dp_text line = {.host = &call->host};
    describe_images(scene, &line);
    bool differ = false;
    const char *transcodes = transcodes_of(scene, &differ);
    if (transcodes)
        dp_text_printf(&line, ", with Basis as %s%s", transcodes, differ ? " or as a rule says" : "");
    describe_sampling(scene, &line);
    if (!line.failed)
        dp_say(call, "Holds for %s", line.data);
    dp_free(line.host, line.data);
}
