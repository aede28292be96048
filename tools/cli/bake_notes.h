/* What a user should know about a new bake besides its figures. */
#ifndef DP_BAKE_NOTES_H
#define DP_BAKE_NOTES_H

#include "cli/summary.h"

/* Lists the materials that became masks and the primitives left unbaked, in the text and in `result`, which
 * may be NULL. Warns of each material that is mostly unknown. */
void dp_print_bake_notes(const dp_call *call, const dp_input *input, const dp_summary *summary,
                         json_t *result);

#endif
