/* Text in aligned columns. */
#ifndef DP_TABLE_H
#define DP_TABLE_H

#include "console/command.h"
#include "scene/io/text.h"

#define DP_MAX_COLUMNS 16

/* Start from {.alignment = "lrr"}, with an l or r for each column. */
typedef struct dp_table {
    const char *alignment;

    /* The rest is private. */
    dp_text cells;
    size_t cell_count;
    int widths[DP_MAX_COLUMNS];
} dp_table;

/* Cells fill the rows from left to right. */
DP_PRINTF(2) void dp_table_cell(dp_table *table, const char *format, ...);

/* A cell for each part of "Name|Size|Share". */
void dp_table_headings(dp_table *table, const char *headings);

/* Prints as dp_say() does, and frees the table. */
void dp_table_print(dp_table *table, const dp_call *call);

#endif
