/* Fills page/report.html, whose script lays the figures out. */
#include "base/memory.h"
#include "report/report.h"
#include "scene/io/output.h"
#include "scene/io/text.h"

#include <stdio.h>
#include <string.h>

static const unsigned char markup[] = {
#include "markup.inc"
};
static const unsigned char style[] = {
#include "style.inc"
};
static const unsigned char script[] = {
#include "script.inc"
};

/* Copies the markup up to `marker`, and returns what follows that. */
static const char *print_until(dp_text *page, const char *rest, const char *marker) {
    const char *found = strstr(rest, marker);
    dp_text_append(page, rest, (size_t)(found - rest));
    return found + strlen(marker);
}

/* With no '<' in it, no name can end the element that holds the JSON, or start a comment there. */
static int print_json_piece(const char *piece, size_t size, void *page) {
    for (const char *angle; (angle = memchr(piece, '<', size)); piece = angle + 1) {
        dp_text_append(page, piece, (size_t)(angle - piece));
        dp_text_printf(page, "\\u003c");
        size -= (size_t)(angle + 1 - piece);
    }
    dp_text_append(page, piece, size);
    return 0;
}

static void print_base64(dp_text *page, const uint8_t *bytes, size_t size) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (size_t at = 0; at < size; at += 3) {
        uint8_t three[3] = {0};
        char four[] = "====";
        const size_t count = DP_MIN(size - at, 3);
        memcpy(three, bytes + at, count);
        for (size_t i = 0; i <= count; i++)
            four[i] = digits[(three[0] << 16 | three[1] << 8 | three[2]) >> (18 - 6 * i) & 63];
        dp_text_append(page, four, 4);
    }
}

/* As data, so that the browser decodes only those that it shows. */
static void print_picture(dp_text *page, const char *name, const dp_png *png) {
    if (!png->bytes)
        return;
    dp_text_printf(page, "<data id=\"picture-%s\" value=\"data:image/png;base64,", name);
    print_base64(page, png->bytes, png->size);
    dp_text_printf(page, "\"></data>\n");
}

static void print_page(const dp_report *report, dp_text *page) {
    static const char *const shot_names[DP_SHOT_COUNT] = {"off", "on", "difference", "heat-off", "heat-on"};
    const char *rest = print_until(page, (const char *)markup, "/* style */");
    dp_text_append(page, (const char *)style, sizeof style - 1);
    rest = print_until(page, rest, "<!-- pictures -->");
    for (int shot = 0; shot < DP_SHOT_COUNT; shot++)
        print_picture(page, shot_names[shot], &report->renders.shots[shot]);
    for (uint32_t g = 0; g < report->summary.group_count; g++) {
        char name[16];
        snprintf(name, sizeof name, "%u", report->summary.groups[g].material);
        print_picture(page, name, &report->materials[g].states);
    }
    rest = print_until(page, rest, "\"figures go here\"");
    json_t *figures = dp_report_to_json(report, true);
    const bool dumped =
        json_dump_callback(figures, print_json_piece, page, JSON_COMPACT | JSON_REAL_PRECISION(6)) == 0;
    page->failed |= !dumped;
    json_decref(figures);
    rest = print_until(page, rest, "/* script */");
    dp_text_append(page, (const char *)script, sizeof script - 1);
    dp_text_append(page, rest, strlen(rest));
}

dapple_status dp_report_write_page(const dp_report *report, const char *path, dp_guard *guard,
                                   dapple_error *error) {
    dp_text page = {.host = report->host};
    dp_output output = {.host = report->host, .guard = guard};
    print_page(report, &page);
    const dapple_status status =
        page.failed ? DP_OUT_OF_MEMORY(error) : dp_output_add(&output, path, page.data, page.size, error);
    dp_free(report->host, page.data);
    return dp_output_finish(&output, status, error);
}
