#ifndef DP_LOAD_H
#define DP_LOAD_H

#include "scene/io/guard.h"

#include <dapple/settings.h>

/* Adds what a bake of the scene would read to the guard's inputs, from its JSON alone, and gives the size of
 * those files. A damaged scene is no error here: it adds the files that it names before the damage. */
dapple_status dp_guard_scene_files(dp_guard *guard, const char *path, const dapple_settings *settings,
                                   uint64_t *bytes, dapple_error *error);

#endif
