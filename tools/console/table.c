#include "console/table.h"

#include "base/memory.h"
#include "base/platform/terminal.h"
#include "console/console.h"

#include <stdio.h>
#include <string.h>

void dp_table_cell(dp_table *table, const char *format, ...) {
    char cell[DP_MAX_MEASURED_BYTES];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cell, sizeof cell, format, arguments);
    va_end(arguments);
    dp_text_make_safe(cell);
    const int shown = dp_os_text_width(cell);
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
        const int gap = table->widths[column] - dp_os_text_width(cell);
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
