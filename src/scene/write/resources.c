#include "base/memory.h"
#include "scene/gltf/json.h"
#include "scene/io/path.h"
#include "scene/write/output_document.h"

#include <string.h>

static const struct {
    const char *format, *extension, *media_type;
} image_types[] = {{"PNG", ".png", "image/png"},    {"JPEG", ".jpg", "image/jpeg"},
                   {"WebP", ".webp", "image/webp"}, {"DDS", ".dds", "image/vnd-ms.dds"},
                   {"KTX2", ".ktx2", "image/ktx2"}, {"AVIF", ".avif", "image/avif"}};

bool dp_may_copy(dp_output_document *out, const dp_uri *uri) {
    dp_gltf *gltf = out->gltf;
    if (!uri->exists)
        return false;
    if (out->scene->copy_outside_files || dp_uri_is_inside(gltf, uri))
        return true;
    dp_gltf_warn(gltf, "outside-file",
                 "%s lies outside the scene's folder, so the output refers to it and holds no copy; take "
                 "it in with %s",
                 uri->path, out->scene->outside_files_option);
    return false;
}

/* From the output's folder. With `folder_only`, up to its last slash. */
static const char *uri_of(const dp_output_document *out, const char *target, bool folder_only) {
    dp_gltf *gltf = out->gltf;
    char *way = dp_path_relative(&gltf->host, out->path, target);
    dp_text uri = {.host = &gltf->host, .failed = !way};
    dp_text_append(&uri, "", 0);
    if (way)
        dp_uri_append(&uri, way, folder_only ? (size_t)(dp_path_name(way) - way) : strlen(way));
    dp_free(&gltf->host, way);
    const char *kept = dp_adopt(gltf, uri.data);
    return dp_allocated(gltf, kept && !uri.failed) ? kept : "";
}

void dp_refer_to_file(dp_output_document *out, json_t *owner, const dp_uri *uri) {
    if (!out->scene_folder_uri)
        out->scene_folder_uri = uri_of(out, out->gltf->path, true);
    const bool absolute = dp_path_is_absolute(uri->name);
    const bool windows = strchr(dp_json_string(out->gltf, owner, "uri", ""), '\\') != NULL;
    if (!windows && (absolute || !*out->scene_folder_uri))
        return;
    dp_text text = {.host = &out->gltf->host};
    if (strncmp(uri->name, "../", 3) == 0) {
        dp_text_printf(&text, "%s", uri_of(out, uri->path, false));
    } else {
        dp_text_printf(&text, "%s", absolute ? "" : out->scene_folder_uri);
        dp_uri_append(&text, uri->name, strlen(uri->name));
    }
    dp_put(out, owner, "uri", text.failed ? NULL : json_string(text.data));
    dp_free(text.host, text.data);
}

/* NULL for a file that is no image, which stays out of the output. */
static const char *media_type_of(dp_gltf *gltf, dp_scene_image *image) {
    const bool decodable = dp_probe_image(gltf, image);
    for (size_t i = 0; i < DP_COUNT(image_types); i++)
        if (decodable ? strcmp(image->info.format, image_types[i].format) == 0
                      : image->status == DAPPLE_ERROR_UNSUPPORTED &&
                            dp_path_has_extension(image->uri.path, image_types[i].extension))
            return image_types[i].media_type;
    return NULL;
}

/* `views` has, by an image's first number, 1 + the view that it went into. */
static void place_image(dp_output_document *out, uint32_t number, uint32_t *views) {
    dp_scene_image *image = out->scene->images.items[number];
    if (image->uri.kind != DP_URI_FILE)
        return;
    json_t *json = dp_edit_item(out, "images", number);
    const char *type = out->glb && dp_may_copy(out, &image->uri) ? media_type_of(out->gltf, image) : NULL;
    if (!type) {
        if (out->glb && image->problem)
            dp_gltf_warn(out->gltf, "unreadable-image",
                         "the output refers to an image, and holds no copy: %s", image->problem);
        dp_refer_to_file(out, json, &image->uri);
        return;
    }
    const dp_buffer_part part = {.path = image->uri.path, .size = image->encoded_size};
    if (!views[image->number])
        views[image->number] = 1 + dp_add_view(out, dp_add_part(out, part));
    json_object_del(json, "uri");
    dp_put_number(out, json, "bufferView", views[image->number] - 1);
    dp_put(out, json, "mimeType", json_string(type));
}

/* Extensions for sounds, light profiles and the like list their files as glTF lists its images. */
static void place_listed_files(dp_output_document *out, const char *extension, const char *key,
                               const json_t *list) {
    for (size_t i = 0; i < json_array_size(list); i++) {
        const json_t *item = json_array_get(list, i);
        const dp_uri uri =
            json_is_string(json_object_get(item, "uri")) ? dp_uri_read(out->gltf, item) : (dp_uri){0};
        if (!uri.exists)
            continue;
        json_t *owner = dp_edit_object(out, dp_edit_object(out, out->root, "extensions"), extension);
        dp_refer_to_file(out, dp_edit_at(out, dp_edit_array(out, owner, key), i), &uri);
    }
}

void dp_place_resources(dp_output_document *out) {
    const uint32_t image_count = dp_list_size(out->gltf, "images");
    uint32_t *views = dp_keep(out->gltf, image_count, sizeof *views);
    for (uint32_t i = 0; i < image_count && !dp_failed(out->gltf); i++)
        place_image(out, i, views);
    json_t *extensions = json_object_get(out->gltf->root, "extensions"), *extension;
    const char *name, *key;
    const json_t *list;
    json_object_foreach(extensions, name, extension) {
        json_object_foreach(extension, key, list) {
            place_listed_files(out, name, key, list);
        }
    }
}
