/* A input's micromaps by material, as a table and as JSON. */
#ifndef DP_SUMMARY_H
#define DP_SUMMARY_H

#include "advice/material_groups.h"
#include "cli/input.h"

/* The input has a set. Free the summary even if this fails. */
dapple_status dp_summarize(const dp_call *call, const dp_input *input, dp_summary *summary,
                           dapple_error *error);

void dp_print_summary(const dp_call *call, const dp_summary *summary);

/* Adds its fields to `object`, which may be NULL. */
void dp_summary_to_json(const dp_summary *summary, json_t *object);

#endif
