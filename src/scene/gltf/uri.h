/* The `uri` of a buffer or an image. Nothing but data URIs and local files is ever read. */
#ifndef DP_GLTF_URI_H
#define DP_GLTF_URI_H

#include "scene/gltf/document.h"
#include "scene/io/text.h"

typedef enum dp_uri_kind {
    DP_URI_ABSENT = 0,
    DP_URI_DATA,
    DP_URI_FILE,
    DP_URI_REMOTE
} dp_uri_kind;

typedef struct dp_uri {
    dp_uri_kind kind;
    const char *text;
    const char *name; /* of a file, decoded: absolute, or relative to the scene's folder */
    const char *path; /* of a file, to open */
    bool exists;      /* and is a plain file */
    bool on_drive;    /* it is remote, as a path such as C:\art is */
} dp_uri;

dp_uri dp_uri_read(dp_gltf *gltf, const json_t *owner);

/* Whether a file is in the scene's folder or below it, once all links are followed. */
bool dp_uri_is_inside(dp_gltf *gltf, const dp_uri *uri);

/* For a file that is named outside the scene. It keeps `path`. */
dp_uri dp_uri_of_path(const char *path);

/* The contents of a data URI. NULL comes only with a failure. */
dp_bytes dp_uri_decode(dp_gltf *gltf, const json_t *owner, const dp_uri *uri);

/* Why a remote URI or a file that does not exist cannot be read, with the remedy. */
const char *dp_uri_problem(dp_gltf *gltf, const dp_uri *uri);

/* Appends a path, with all that a URI cannot hold percent-encoded. */
void dp_uri_append(dp_text *text, const char *path, size_t size);

#endif
