#include "console/help.h"

#include "base/memory.h"
#include "console/bake_options.h"
#include "console/options.h"

#include <stdio.h>
#include <string.h>

#define LINE_WIDTH 80
#define HELP_COLUMN 28

static const char purpose[] = "bake, check and preview opacity micromaps";
static const char exit_statuses[] = "0 fine, 1 a check failed, 2 bad usage or input.";

/* Continues a line that has reached column `indent`, and starts the later ones there. */
static void print_wrapped(const char *text, int indent) {
    for (int column = indent; *text; text += strspn(text, " ")) {
        const int length = (int)strcspn(text, " ");
        if (column > indent && column + 1 + length >= LINE_WIDTH)
            column = printf("\n%*s", indent, "") - 1;
        column += printf("%s%.*s", column > indent ? " " : "", length, text);
        text += length;
    }
    putchar('\n');
}

typedef struct label {
    char text[96];
} label;

/* "-o, --output FILE" */
static label label_of(const dp_option *option) {
    label made;
    const char letter[] = {'-', option->letter, ',', ' ', '\0'};
    snprintf(made.text, sizeof made.text, "%s--%s%s%s", option->letter ? letter : "", option->name,
             option->value ? " " : "", option->value ? option->value : "");
    return made;
}

static void print_options(const dp_option *table) {
    for (const dp_option *option = table; option && option->name; option++) {
        int column = printf("  %s%s", option->letter ? "" : "    ", label_of(option).text);
        if (column + 2 > HELP_COLUMN)
            column = printf("\n") - 1;
        printf("%*s", HELP_COLUMN - column, "");
        print_wrapped(option->help, HELP_COLUMN);
    }
}

void dp_print_overview(const dp_command *const *commands) {
    printf("dapple: %s\n\nUsage: dapple COMMAND [OPTION]... FILE...\n\n", purpose);
    for (; *commands; commands++)
        printf("  %-9s %s%s\n", (*commands)->name, (*commands)->summary,
               (*commands)->needs ? " (not in this build)" : "");
    printf("\n`dapple COMMAND --help` describes one. `dapple --version` lists this build's parts.\n"
           "Exit status: %s\n",
           exit_statuses);
}

void dp_print_help(const char *invocation, const dp_command *command) {
    printf("Usage: %s [OPTION]... %s\n\n", invocation, command->synopsis);
    print_wrapped(command->description, 0);
    printf("\nOptions:\n");
    print_options(command->options);
    print_options(dp_common_options);
    if (command->has_bake_options) {
        printf("\nBake options:\n");
        print_options(dp_bake_options);
    }
}

void dp_print_version(void) {
    static const struct {
        const char *name;
        bool present;
    } parts[] = {{"Embree", DP_HAVE_EMBREE}, {"Vulkan", DP_HAVE_VULKAN},
                 {"Draco", DP_HAVE_DRACO},   {"meshoptimizer", DP_HAVE_MESHOPTIMIZER},
                 {"WebP", DP_HAVE_WEBP},     {"ASTC", DP_HAVE_ASTC},
                 {"Basis", DP_HAVE_KTX}};
    printf("dapple %s\nOptional parts:", dapple_version());
    for (size_t i = 0; i < DP_COUNT(parts); i++)
        printf(" %c%s", parts[i].present ? '+' : '-', parts[i].name);
    putchar('\n');
}

/* One line of roff that stays plain text. */
static void print_roff(const char *text) {
    fputs("\\&", stdout);
    for (; *text; text++) {
        if (*text == '-' || *text == '\\')
            putchar('\\');
        putchar(*text);
    }
    putchar('\n');
}

static void print_roff_options(const dp_option *table) {
    for (const dp_option *option = table; option && option->name; option++) {
        puts(".TP\n.B");
        print_roff(label_of(option).text);
        print_roff(option->help);
    }
}

void dp_print_man_page(const dp_command *const *commands) {
    printf(".TH DAPPLE 1 \"\" \"Dapple %s\"\n.SH NAME\ndapple \\- %s\n.SH SYNOPSIS\n", dapple_version(),
           purpose);
    for (const dp_command *const *command = commands; *command; command++) {
        printf(".br\n.B dapple %s\n[OPTION]...\n", (*command)->name);
        print_roff((*command)->synopsis);
    }
    puts(".SH COMMANDS");
    for (; *commands; commands++) {
        printf(".SS %s\n", (*commands)->name);
        print_roff((*commands)->description);
        if ((*commands)->has_bake_options)
            puts("It takes the bake options.");
        print_roff_options((*commands)->options);
    }
    puts(".SH OPTIONS OF EVERY COMMAND");
    print_roff_options(dp_common_options);
    puts(".SH BAKE OPTIONS");
    print_roff_options(dp_bake_options);
    printf(".SH EXIT STATUS\n%s\n.SH SEE ALSO\nThe manual, installed in share/doc/dapple.\n", exit_statuses);
}
