/* From a path to a JSON tree that this reader supports. */
#ifndef DP_GLTF_OPEN_H
#define DP_GLTF_OPEN_H

#include "scene/gltf/document.h"

/* `gltf` is all zero but for its host. Close it even if this fails. */
void dp_gltf_open(dp_gltf *gltf, const char *path);

/* Whether extensionsRequired names it. */
bool dp_gltf_requires(const dp_gltf *gltf, const char *extension);

#endif
