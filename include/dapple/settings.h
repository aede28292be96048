/* How to bake a scene: settings for all materials, rules for some, and device profiles. Part of the scene
 * library. docs/settings.md lists every key. Wherever settings are only read, NULL means the defaults. */
#ifndef DAPPLE_SETTINGS_H
#define DAPPLE_SETTINGS_H

#include "bake.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct dapple_settings dapple_settings;

DAPPLE_API dapple_status dapple_settings_create(const dapple_host *host, dapple_settings **settings,
                                                dapple_error *error);
DAPPLE_API void dapple_settings_destroy(dapple_settings *settings);

/* Sets a key as a config's top level does: ("level", "6"), ("mips", "0-3"), ("budget", "8MiB"). The later
 * of two values holds. Rules for single materials win over both. */
DAPPLE_API dapple_status dapple_settings_set(dapple_settings *settings, const char *key, const char *value,
                                             dapple_error *error);

/* Their `fraction_bits` caps that of every material. If dapple_no_limits() did not make them, loading a scene
 * or baking with these settings fails. */
DAPPLE_API void dapple_settings_set_limits(dapple_settings *settings, const dapple_limits *limits);

/* Adds what a config says: YAML, or the JSON of dapple_settings_write(). `path` is the file that the text
 * came from. Errors name it, and paths in the text start at its folder. After a failure, part of the text
 * may have been added. */
DAPPLE_API dapple_status dapple_settings_read(dapple_settings *settings, const void *text, size_t size,
                                              const char *path, dapple_error *error);

/* The settings as a JSON object, to be stored in the file `path`, to which paths are made relative. Equal
 * settings give equal text. Free it with dapple_text_destroy() and the same host. */
DAPPLE_API dapple_status dapple_settings_write(const dapple_settings *settings, const char *path,
                                               const dapple_host *host, char **json, dapple_error *error);

DAPPLE_API void dapple_text_destroy(char *text, const dapple_host *host);

/* The budget, the device's limits and whatever else holds for a whole bake. */
DAPPLE_API dapple_bake_options dapple_settings_bake_options(const dapple_settings *settings);

/* The one KHR_materials_variants name to bake for, or NULL for all. */
DAPPLE_API const char *dapple_settings_variant(const dapple_settings *settings);

typedef enum dapple_blend_mode {
    DAPPLE_BLEND_EXACT = 0, /* known only at alpha 0 and 1 */
    DAPPLE_BLEND_MASK,      /* turn it into a mask, if it has an alpha texture */
    DAPPLE_BLEND_SKIP,
    DAPPLE_BLEND_AUTO /* the same as MASK where dapple_is_cut_out() holds, and as EXACT elsewhere */
} dapple_blend_mode;

/* Which of a glTF texture's images the renderer uses. A texture that lacks it keeps all that it has. */
typedef enum dapple_source {
    DAPPLE_SOURCE_ALL = 0,
    DAPPLE_SOURCE_FALLBACK,  /* the texture's own `source` */
    DAPPLE_SOURCE_COMPRESSED /* those that its extensions name: WebP, DDS, KTX2 */
} dapple_source;

/* The format that the renderer transcodes a Basis Universal image to. Each gives slightly different texels.
 */
typedef enum dapple_transcode {
    DAPPLE_TRANSCODE_ALL = 0, /* any of those below that this build can decode */
    DAPPLE_TRANSCODE_RGBA8,
    DAPPLE_TRANSCODE_BC3,
    DAPPLE_TRANSCODE_BC7,
    DAPPLE_TRANSCODE_ASTC
} dapple_transcode;

typedef enum dapple_channel {
    DAPPLE_CHANNEL_RED = 0, /* red, green and blue all give a grey image's value */
    DAPPLE_CHANNEL_GREEN,
    DAPPLE_CHANNEL_BLUE,
    DAPPLE_CHANNEL_ALPHA,
    DAPPLE_CHANNEL_AUTO /* alpha; but red in a separate alpha image that has no alpha channel */
} dapple_channel;

/* What a scene's reader must know of one material before it can describe its alpha test. */
typedef struct dapple_material_settings {
    bool skip;
    dapple_blend_mode blend;
    dapple_source source;
    const char *alpha_image; /* path of an image to use in place of the texture's, or NULL */
    dapple_channel alpha_channel;
    float alpha_tolerance; /* add to dapple_texture.tolerance */
    float priority;        /* for dapple_mesh.priority; above 0 */
    dapple_transcode transcode;
    float alpha_factor; /* in place of the colour factor's alpha; negative to keep that */
    bool ignore_vertex_alpha;
    bool opaque_as_mask; /* turn an OPAQUE material into a mask, if it has an alpha texture */
} dapple_material_settings;

/* Resolves the rules for the scene's material `index`, whose `name` may be NULL. Strings in the result live
 * until `settings` changes.
 *
 * `material` may be NULL. Otherwise it holds what the scene says, and whatever the settings give replaces
 * that: format, levels, thresholds, allow_opaque and the sampler. The mip range may then reach past the
 * texture's last mip, to which the caller cuts it. */
DAPPLE_API dapple_material_settings dapple_settings_resolve(const dapple_settings *settings, uint32_t index,
                                                            const char *name, dapple_material *material);

/* Calls `unmatched` with a message for each rule that fits none of the materials, and returns how many
 * there are. `names` has one entry per material, NULL where it has no name. */
DAPPLE_API uint32_t dapple_settings_unmatched(const dapple_settings *settings, const char *const *names,
                                              uint32_t count,
                                              void (*unmatched)(void *user, const char *message), void *user);

/* Reads "4096", "64K", "1.5MiB" or "8 MB". K, M and G alone or before "iB" are powers of 1024; before "B"
 * they are powers of 1000. */
DAPPLE_API dapple_status dapple_parse_size(const char *text, uint64_t *bytes, dapple_error *error);

/* Reads a device profile, or the output of `vulkaninfo --json`. Errors name `path`. */
DAPPLE_API dapple_status dapple_profile_read(const void *text, size_t size, const char *path,
                                             dapple_limits *limits, dapple_error *error);

/* Writes a profile. `device_name` may be NULL. Free the text with dapple_text_destroy(). */
DAPPLE_API dapple_status dapple_profile_write(const dapple_limits *limits, const char *device_name,
                                              const dapple_host *host, char **json, dapple_error *error);

#ifdef __cplusplus
}
#endif
#endif
