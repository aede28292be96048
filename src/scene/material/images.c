#include "scene/material/images.h"

#include "base/hash.h"
#include "base/memory.h"
#include "scene/gltf/buffers.h"
#include "scene/gltf/json.h"
#include "scene/io/path.h"

#include <string.h>

static dp_scene_image *add_image(dp_gltf *gltf, dp_images *images, dp_scene_image added) {
    if (!images->by_path)
        images->by_path = json_object();
    if (!dp_allocated(gltf, dp_reserve(&gltf->host, &images->items, &images->capacity, images->count + 1,
                                       sizeof(dp_scene_image *))))
        return NULL;
    const char *path = added.uri.exists ? added.uri.path : NULL;
    const json_t *known = path ? json_object_get(images->by_path, path) : NULL;
    if (known)
        return images->items[images->count++] = images->items[json_integer_value(known)];
    dp_scene_image *image = dp_keep(gltf, 1, sizeof *image);
    if (!image)
        return NULL;
    *image = added;
    image->number = (uint32_t)images->count;
    if (path) {
        json_t *number = json_integer(image->number);
        dp_allocated(gltf, json_object_set_new_nocheck(images->by_path, path, number) == 0);
        dp_add_dependency(gltf, path);
    }
    return images->items[images->count++] = image;
}

void dp_read_images(dp_gltf *gltf, dp_images *images) {
    for (uint32_t i = 0; i < dp_list_size(gltf, "images") && !dp_failed(gltf); i++) {
        dp_scene_image image = {.json = dp_list_item(gltf, "images", i)};
        image.uri = dp_uri_read(gltf, image.json);
        image.name = image.uri.name ? image.uri.name : dp_json_name(gltf, image.json, "image", i);
        dp_json_reference(gltf, image.json, "bufferView", "bufferViews");
        add_image(gltf, images, image);
    }
}

void dp_close_images(dp_gltf *gltf, dp_images *images) {
    dp_free(&gltf->host, images->items);
    json_decref(images->by_path);
}

dp_scene_image *dp_image_at_path(dp_gltf *gltf, dp_images *images, const char *path) {
    const json_t *known = json_object_get(images->by_path, path);
    if (known)
        return images->items[json_integer_value(known)];
    const char *kept = dp_keep_text(gltf, "%s", path);
    return add_image(gltf, images, (dp_scene_image){.name = dp_path_name(kept), .uri = dp_uri_of_path(kept)});
}

static bool is_missing(const dp_scene_image *image) {
    return image->uri.kind == DP_URI_REMOTE || (image->uri.kind == DP_URI_FILE && !image->uri.exists);
}

dapple_status dp_open_image(const dp_scene_image *image, const dapple_host *host, dp_file *file,
                            dp_bytes *bytes, dapple_error *error) {
    *bytes = image->bytes;
    if (image->uri.kind == DP_URI_FILE) {
        DP_TRY(dp_file_open(image->uri.path, SIZE_MAX, host, file, error));
        *bytes = (dp_bytes){file->data, file->size};
    }
    return DAPPLE_OK;
}

static void fetch_embedded(dp_gltf *gltf, dp_scene_image *image) {
    if (image->uri.kind == DP_URI_DATA)
        image->bytes = dp_uri_decode(gltf, image->json, &image->uri);
    else if (image->uri.kind == DP_URI_ABSENT && dp_json_need(gltf, image->json, "bufferView"))
        image->bytes = dp_view_bytes(gltf, dp_json_reference(gltf, image->json, "bufferView", "bufferViews"));
}

static dapple_status probe(dp_gltf *gltf, dp_scene_image *image, dapple_error *error) {
    if (is_missing(image))
        return DP_FAIL(error, DAPPLE_ERROR_IO, "%s", dp_uri_problem(gltf, &image->uri));
    fetch_embedded(gltf, image);
    if (dp_failed(gltf))
        return DP_FAIL(error, DAPPLE_ERROR_DATA, "%s is damaged", image->name);
    dp_file file = {0};
    dp_bytes bytes;
    DP_TRY(dp_open_image(image, &gltf->host, &file, &bytes, error));
    image->encoded_size = bytes.size;
    const dapple_status status = dp_image_probe(bytes.data, bytes.size, &image->info, error);
    dp_file_close(&file, &gltf->host);
    if (status != DAPPLE_OK)
        dp_error_prefix(error, "%s", image->name);
    return status;
}

bool dp_probe_image(dp_gltf *gltf, dp_scene_image *image) {
    if (!image->probed) {
        dapple_error error;
        image->probed = true;
        image->status = probe(gltf, image, &error);
        if (image->status != DAPPLE_OK)
            image->problem = dp_keep_text(gltf, "%s", error.message);
        dp_allocated(gltf, image->status != DAPPLE_ERROR_MEMORY);
    }
    return image->status == DAPPLE_OK;
}

dp_bytes dp_keep_image(dp_gltf *gltf, const dp_scene_image *image) {
    dapple_error error;
    dp_bytes bytes = image->bytes;
    if (image->uri.kind == DP_URI_FILE)
        dp_take_result(gltf, dp_keep_file(gltf, image->uri.path, SIZE_MAX, &bytes, &error), &error);
    return bytes;
}

uint64_t dp_image_file_hash(dp_gltf *gltf, dp_scene_image *image) {
    dp_probe_image(gltf, image);
    if (image->file_hash || is_missing(image))
        return image->file_hash;
    dp_file file = {0};
    dp_bytes bytes;
    const dapple_status status = dp_open_image(image, &gltf->host, &file, &bytes, NULL);
    if (status == DAPPLE_OK)
        image->file_hash = XXH3_64bits(bytes.data, bytes.size);
    dp_allocated(gltf, status != DAPPLE_ERROR_MEMORY);
    dp_file_close(&file, &gltf->host);
    return image->file_hash;
}

void dp_refuse_outside_images(dp_gltf *gltf, const dp_images *images, const char *option) {
    for (size_t i = 0; i < images->count && !dp_failed(gltf); i++) {
        const dp_scene_image *image = images->items[i];
        if (image->uri.exists && !dp_uri_is_inside(gltf, &image->uri))
            dp_fail_at(gltf, DAPPLE_ERROR_ARGUMENT, image->json, NULL,
                       "%s lies outside the scene's folder, and the output would show it; allow that with %s",
                       image->uri.path, option);
    }
}

void dp_warn_of_missing_images(dp_gltf *gltf, const dp_images *images) {
    for (size_t i = 0; i < images->count; i++)
        if (is_missing(images->items[i]))
            dp_gltf_warn(gltf, "missing-image", "an image that the bake does not need: %s",
                         dp_uri_problem(gltf, &images->items[i]->uri));
}
