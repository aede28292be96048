/* What a user should know about a bake besides its figures. Each call prints lines, and adds to `result`,
 * which may be NULL. Many notes of one kind become one line. */
#ifndef DP_BAKE_NOTES_H
#define DP_BAKE_NOTES_H

#include "cli/summary.h"

/* The blends that became masks, and how much of their look that changes. */
void dp_print_new_masks(const dp_call *call, dapple_scene *scene, json_t *result);

/* The primitives that were left unbaked, and why. */
void dp_print_unbaked(const dp_call *call, const dapple_scene *scene, json_t *result);

/* For a new bake: both of the above, warnings of materials that leave much unknown, and what a budget would
 * buy. */
void dp_print_bake_notes(const dp_call *call, const dp_input *input, const dp_summary *summary,
                         json_t *result);

#endif
