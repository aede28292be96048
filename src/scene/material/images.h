/* A scene's images. Loading the scene reads their headers alone. */
#ifndef DP_SCENE_IMAGES_H
#define DP_SCENE_IMAGES_H

#include "scene/gltf/uri.h"
#include "scene/image/image.h"

typedef struct dp_scene_image {
    const char *name;
    const json_t *json; /* NULL for one that the settings name */
    uint32_t number;    /* its first place among the images */
    dp_uri uri;
    dp_bytes bytes; /* once fetched, unless it is a file */

    bool probed;
    size_t encoded_size;
    dp_image_info info;
    dapple_status status; /* of the probe */
    const char *problem;  /* the probe's message, if it failed */

    uint64_t file_hash;
    bool scrolls; /* in Hubs, where all materials that share an image share its offset */
    struct dp_alpha_texture *textures;
} dp_scene_image;

typedef struct dp_images {
    dp_scene_image **items; /* glTF's, in its order, then others. Two entries for one file are one image */
    size_t count, capacity;
    json_t *by_path;
} dp_images;

void dp_read_images(dp_gltf *gltf, dp_images *images);
void dp_close_images(dp_gltf *gltf, dp_images *images);

/* NULL comes only with a failure. */
dp_scene_image *dp_image_at_path(dp_gltf *gltf, dp_images *images, const char *path);

/* Reads the header, once. False if the image is missing or cannot be decoded; the document does not fail. */
bool dp_probe_image(dp_gltf *gltf, dp_scene_image *image);

/* The encoded bytes of an image that has passed its probe, until the document is closed. */
dp_bytes dp_keep_image(dp_gltf *gltf, const dp_scene_image *image);

/* The same for one use, so that thousands of images never lie in memory together. `file` starts all zero;
 * close it afterwards. Any thread may call this. */
dapple_status dp_open_image(const dp_scene_image *image, const dapple_host *host, dp_file *file,
                            dp_bytes *bytes, dapple_error *error);

/* Of its encoded bytes, in any format. 0 if it cannot be read. */
uint64_t dp_image_file_hash(dp_gltf *gltf, dp_scene_image *image);

/* Warns of each image that cannot be found. */
void dp_warn_of_missing_images(dp_gltf *gltf, const dp_images *images);

/* Fails the document if an image lies outside the scene's folder. The message offers `option`. */
void dp_refuse_outside_images(dp_gltf *gltf, const dp_images *images, const char *option);

#endif
