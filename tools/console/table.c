#include "console/table.h"

#include "base/memory.h"
#include "console/console.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

#define MAX_CELL_BYTES 160

/* Columns on a terminal, which are not bytes once a name leaves ASCII. */
static int shown_width(const char *cell) {
    wchar_t wide[MAX_CELL_BYTES];
    const size_t count = mbstowcs(wide, cell, MAX_CELL_BYTES);
    const int width = count < MAX_CELL_BYTES ? wcswidth(wide, count) : -1;
    return width >= 0 ? width : (int)strlen(cell);
}

void dp_table_cell(dp_table *table, const char *format, ...) {
    char cell[MAX_CELL_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cell, sizeof cell, format, arguments);
    va_end(arguments);
    dp_text_make_safe(cell);
    const int shown = shown_width(cell);
    int *width = &table->widths[table->cell_count++ % strlen(table->alignment)];
    *width = DP_MAX(*width, shown);
    dp_text_append(&table->cells, cell, strlen(cell) + 1);
}

void dp_table_headings(dp_table *table, const char *headings) {
    while (*headings) {
        const int length = (int)strcspn(headings, "|");
        dp_table_cell(table, "%.*s", length, headings);
        headings += length + (headings[length] == '|');
    }
}

/* Returns the first cell of the next row. */
static const char *print_row(const dp_table *table, const char *cell, const dp_call *call) {
    dp_text line = {0};
    for (size_t column = 0; table->alignment[column]; column++, cell += strlen(cell) + 1) {
        const int gap = table->widths[column] - shown_width(cell);
        const int before = table->alignment[column] == 'r' ? gap : 0;
        dp_text_printf(&line, "%*s%s%*s", before + (column ? 2 : 0), "", cell, gap - before, "");
    }
    while (line.size > 0 && line.data[line.size - 1] == ' ')
        line.size--;
    dp_say(call, "%.*s", (int)line.size, line.data ? line.data : "");
    dp_free(NULL, line.data);
    return cell;
}

void dp_table_print(dp_table *table, const dp_call *call) {
    const char *cell = table->cells.data;
    const size_t rows = table->cells.failed ? 0 : table->cell_count / strlen(table->alignment);
    for (size_t row = 0; row < rows; row++)
        cell = print_row(table, cell, call);
    dp_free(NULL, table->cells.data);
    *table = (dp_table){.alignment = table->alignment};
}
