/* What a command works on: a scene, a pack or both, and their micromaps. Each way to get one prints the
 * scene's warnings, and must be followed by dp_input_close() even if it fails. */
#ifndef DP_INPUT_H
#define DP_INPUT_H

#include "console/command.h"

#include <dapple/bake_backend.h>
#include <dapple/pack.h>
#include <dapple/scene.h>
#include <dapple/settings.h>

/* For the option tables of commands that call dp_input_load() or dp_input_open(). */
#define DP_PACK_OPTION \
    { "pack", "FILE", "take the micromaps and their settings from this .dapple file", 0 }

/* For those of commands with a `picture_option`. */
#define DP_OUTSIDE_OPTION \
    { "allow-outside-files", NULL, "let pictures show images from outside the scene's folder", 0 }

typedef struct dp_input {
    const char *path;
    dapple_scene *scene;   /* NULL if `path` is a pack */
    dapple_pack *pack;     /* NULL unless the set came from one */
    const dapple_set *set; /* NULL if there is none */
    bool baked_now;
    double load_seconds, bake_seconds;

    /* The rest is private. */
    dapple_set *own_set;
    uint32_t warnings_shown;
} dp_input;

/* A scene without any micromaps that the file holds, and then a new bake of it. `backend` is NULL for the
 * CPU. */
dapple_status dp_input_load_to_bake(const dp_call *call, const char *path, const dapple_settings *settings,
                                    dp_input *input, dapple_error *error);
dapple_status dp_input_bake(const dp_call *call, const dapple_settings *settings,
                            const dapple_backend *backend, dp_input *input, dapple_error *error);

/* The micromaps in a pack or a baked scene, without geometry or textures. */
dapple_status dp_input_read_micromaps(const dp_call *call, const char *path, dp_input *input,
                                      dapple_error *error);

/* A scene with the micromaps of --pack, or else its own, under the settings that they were baked with. Bake
 * options replace those settings. The set may no longer fit the scene. */
dapple_status dp_input_load(const dp_call *call, const char *path, dp_input *input, dapple_error *error);

/* A scene and a set that fits it: that of --pack, or the file's own, or a new bake if there is neither or
 * bake options were given. A stale set gets a warning. */
dapple_status dp_input_open(const dp_call *call, const char *path, dp_input *input, dapple_error *error);

/* Whether its set records what it was baked from. */
bool dp_input_has_fingerprints(const dp_input *input);

/* Those that have not been shown yet. */
void dp_input_show_warnings(const dp_call *call, dp_input *input);

/* Also prints the warnings that came since. */
void dp_input_close(const dp_call *call, dp_input *input);

#endif
