/* Handing a scene's micromaps on without the scene: as a pack file, or as raw arrays. */
#ifndef DP_EXCHANGE_H
#define DP_EXCHANGE_H

#include "scene/io/guard.h"

#include <dapple/layout.h>
#include <dapple/pack.h>
#include <dapple/scene.h>

#include <jansson.h>

/* One for each of the scene's meshes, in a block for dp_free(); NULL if memory ran out. The id is
 * gltf_mesh << 32 | gltf_primitive, and the name "MESH / MATERIAL". */
dapple_label *dp_scene_labels(const dapple_scene *scene, const dapple_host *host);

/* Writes `set`, a bake of the scene's meshes, with their labels and the scene's recipe. A failure leaves
 * the old file whole. */
dapple_status dp_pack_write(const dapple_scene *scene, const dapple_set *set, const char *path,
                            dp_guard *guard, const dapple_host *host, dapple_error *error);

/* Errors start with the path. */
dapple_status dp_pack_read(const char *path, const dapple_host *host, dapple_pack **pack,
                           dapple_error *error);

/* Fails with DAPPLE_ERROR_DATA unless the pack's meshes are the scene's: the same primitives, with as many
 * triangles. Names and fingerprints are not compared. */
dapple_status dp_pack_check_scene(const dapple_pack *pack, const dapple_scene *scene, dapple_error *error);

/* Writes micromaps.json and the files that it describes into `folder`, all or none. They are the set's own
 * arrays, or with `api` one upload. `labels` has one entry per mesh. `guard` may be NULL. */
dapple_status dp_export(const dapple_set *set, const dapple_label *labels, const dapple_layout_options *api,
                        const char *folder, dp_guard *guard, const dapple_host *host, dapple_error *error);

/* An object with 16 hexadecimal digits for each part, or null if none was recorded. */
json_t *dp_fingerprint_json(const dapple_fingerprint *fingerprint);

#endif
