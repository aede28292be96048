/* The options of every command that can bake, and the settings that they make. */
#ifndef DP_BAKE_OPTIONS_H
#define DP_BAKE_OPTIONS_H

#include "console/command.h"

#include <dapple/settings.h>

extern const dp_option dp_bake_options[];

bool dp_bake_options_given(const dp_call *call);

/* Whether it is a --config or a --device. */
bool dp_names_settings_file(const dp_given *given);

/* Each --config in order, then the other options over them, within the limits of every --device. */
dapple_status dp_read_settings(const dp_call *call, dapple_settings **settings, dapple_error *error);

/* The limits in one --device file. */
dapple_status dp_read_profile(const dp_call *call, const char *path, dapple_limits *limits,
                              dapple_error *error);

#endif
