#include "console/bake_options.h"

#include "base/memory.h"
#include "scene/io/file.h"

#define MAX_TEXT_BYTES ((size_t)64 << 20)

enum {
    CONFIG,
    DEVICE
};

/* All but the first two set the config key of the same name. */
const dp_option dp_bake_options[] = {
    {"config", "FILE", "read settings, for all materials or for some, from a YAML file", 'c'},
    {"device", "FILE", "stay within a profile from `dapple device` or `vulkaninfo --json`; may repeat", 0},
    {"level", "N", "give every record this level, 0 to 12 (default: by content and area)", 0},
    {"max-level", "N", "choose levels no higher than this", 0},
    {"states", "2|4", "4 is exact (default); 2 needs no alpha test, and moves edges", 0},
    {"blend", "exact|auto|mask|skip",
     "for BLEND materials: keep their look (default), make the cut-outs masks, make all masks, or leave them "
     "out",
     0},
    {"ignore-vertex-alpha", NULL,
     "the renderer leaves COLOR_0 out of its alpha test, as for foliage that keeps wind there", 0},
    {"budget", "SIZE", "cap states + records + indices for each scene: 500000, 64K, 8MiB", 0},
    {"max-unknown", "PERCENT", "make the smallest bake that leaves no more of the area unknown", 0},
    {"mips", "FIRST-LAST", "make states hold for isotropic filtering of these mips (default: 0)", 0},
    {"half-uvs", NULL, "allow for a renderer that rounds UVs to half precision", 0},
    {"fraction-bits", "N", "allow for a texture filter with 4 to 8 fraction bits (default: 8)", 0},
    {"variant", "NAME", "bake for one material variant (default: right for all)", 0},
    {"source", "all|fallback|compressed", "which of a texture's images the renderer uses (default: all)", 0},
    {"transcode", "all|rgba8|bc3|bc7|astc", "what the renderer transcodes Basis images to (default: all)", 0},
    {"lossy", NULL, "use the device's level limit for lossy builds", 0},
    {"byte-indices", NULL, "allow 8-bit indices, which OptiX and VK_EXT_opacity_micromap lack", 0},
    {0}};

static bool is_bake_option(const dp_option *option) {
    for (const dp_option *known = dp_bake_options; known->name; known++)
        if (option == known)
            return true;
    return false;
}

bool dp_bake_options_given(const dp_call *call) {
    for (uint32_t i = 0; i < call->given_count; i++)
        if (is_bake_option(call->given[i].option))
            return true;
    return false;
}

bool dp_names_settings_file(const dp_given *given) {
    return given->option == &dp_bake_options[CONFIG] || given->option == &dp_bake_options[DEVICE];
}

dapple_status dp_read_profile(const dp_call *call, const char *path, dapple_limits *limits,
                              dapple_error *error) {
    dp_file file;
    DP_TRY(dp_file_open(path, MAX_TEXT_BYTES, &call->host, &file, error));
    const dapple_status status = dapple_profile_read(file.data, file.size, path, limits, error);
    dp_file_close(&file, &call->host);
    return status;
}

static dapple_status read_config(const dp_call *call, const char *path, dapple_settings *settings,
                                 dapple_error *error) {
    dp_file file;
    DP_TRY(dp_file_open(path, MAX_TEXT_BYTES, &call->host, &file, error));
    const dapple_status status = dapple_settings_read(settings, file.data, file.size, path, error);
    dp_file_close(&file, &call->host);
    return status;
}

static dapple_status narrow_to_device(const dp_call *call, const char *path, dapple_settings *settings,
                                      dapple_error *error) {
    dapple_limits device, limits = dapple_settings_bake_options(settings).target.limits;
    DP_TRY(dp_read_profile(call, path, &device, error));
    limits.max_2_state_level = DP_MIN(limits.max_2_state_level, device.max_2_state_level);
    limits.max_4_state_level = DP_MIN(limits.max_4_state_level, device.max_4_state_level);
    limits.max_lossy_level = DP_MIN(limits.max_lossy_level, device.max_lossy_level);
    limits.max_records = DP_MIN(limits.max_records, device.max_records);
    limits.fraction_bits = DP_MIN(limits.fraction_bits, device.fraction_bits);
    dapple_settings_set_limits(settings, &limits);
    return DAPPLE_OK;
}

static dapple_status set_key(const dp_given *given, dapple_settings *settings, dapple_error *error) {
    const dapple_status status =
        dapple_settings_set(settings, given->option->name, given->value ? given->value : "true", error);
    if (status != DAPPLE_OK)
        dp_error_prefix(error, "--%s", given->option->name);
    return status;
}

static dapple_status apply_options(const dp_call *call, dapple_settings *settings, dapple_error *error) {
    const dp_given *end = call->given + call->given_count;
    for (const dp_given *given = call->given; given < end; given++)
        if (given->option == &dp_bake_options[CONFIG])
            DP_TRY(read_config(call, given->value, settings, error));
    for (const dp_given *given = call->given; given < end; given++) {
        if (given->option == &dp_bake_options[DEVICE])
            DP_TRY(narrow_to_device(call, given->value, settings, error));
        else if (is_bake_option(given->option) && !dp_names_settings_file(given))
            DP_TRY(set_key(given, settings, error));
    }
    return DAPPLE_OK;
}

dapple_status dp_read_settings(const dp_call *call, dapple_settings **settings, dapple_error *error) {
    DP_TRY(dapple_settings_create(&call->host, settings, error));
    const dapple_status status = apply_options(call, *settings, error);
    if (status != DAPPLE_OK) {
        dapple_settings_destroy(*settings);
        *settings = NULL;
    }
    return status;
}
