/* A input's micromaps by material, as a table and as JSON. */
#ifndef DP_SUMMARY_H
#define DP_SUMMARY_H

#include "cli/input.h"

#include <dapple/stats.h>

typedef struct dp_summary_row {
    const char *name;
    uint32_t material; /* DAPPLE_NONE in a pack, which has a row for each mesh */
    dapple_stats stats;
} dp_summary_row;

typedef struct dp_summary {
    dapple_stats total;
    dapple_stats *meshes;
    dp_summary_row *rows;
    uint32_t row_count;
    bool by_area; /* else each triangle counts the same, as no geometry was read */
} dp_summary;

/* The input has a set. Destroy the summary even if this fails. */
dapple_status dp_summarize(const dp_call *call, const dp_input *input, dp_summary *summary,
                           dapple_error *error);
void dp_summary_destroy(const dp_call *call, dp_summary *summary);

void dp_print_summary(const dp_call *call, const dp_summary *summary);

/* Adds its fields to `object`, which may be NULL. */
void dp_summary_to_json(const dp_summary *summary, json_t *object);

#endif
