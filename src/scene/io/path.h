/* File paths, in UTF-8. Functions that take a host return a string for dp_free(), or NULL if memory ran out.
 * Windows takes '\' between the parts too, but resolved and relative paths come back with '/'. */
#ifndef DP_PATH_H
#define DP_PATH_H

#include <dapple/base.h>

/* Both point into `path`: "tree.glb" and ".glb" for "a/tree.glb". With no extension, its end. */
const char *dp_path_name(const char *path);
const char *dp_path_extension(const char *path);

/* Compares without regard to case. `extension` includes the dot. */
bool dp_path_has_extension(const char *path, const char *extension);

bool dp_path_is_absolute(const char *path);

/* `name` as seen from the folder that holds `file`. An absolute name stays as it is. */
char *dp_path_beside(const dapple_host *host, const char *file, const char *name);

/* Where a baked .gltf has its new data: "a/tree.omm.bin" for "a/tree.gltf". */
char *dp_path_of_side_file(const dapple_host *host, const char *scene);

/* Absolute, with no link, "." or "..". The path need not exist. */
char *dp_path_resolve(const dapple_host *host, const char *path);

/* The same for the folder that holds `file`, with a final slash. */
char *dp_path_resolve_folder(const dapple_host *host, const char *file);

/* The length of the folders that two resolved paths start with. 0 if they are on different drives. */
size_t dp_path_shared_length(const char *a, const char *b);

/* The inverse of dp_path_beside(): how to name `target` from the folder that holds `file`. Links among
 * the folders are followed. Neither need exist. From one drive to another, the result is absolute. */
char *dp_path_relative(const dapple_host *host, const char *file, const char *target);

bool dp_path_exists(const char *path);
bool dp_path_is_folder(const char *path);
bool dp_path_is_plain_file(const char *path);

#endif
