#include "console/options.h"

#include "base/memory.h"
#include "console/bake_options.h"

#include <ctype.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>

#define MAX_OPTIONS 96
/* getopt reports an option with no letter as this plus its place. */
#define FIRST_CODE 256

const dp_option dp_common_options[] = {{"json", NULL, "print one JSON object in place of the text", 0},
                                       {"threads", "N", "use at most N threads (default: one per core)", 0},
                                       {"help", NULL, "describe the command and its options", 'h'},
                                       {0}};

/* A command's tables, as getopt_long() wants them. */
typedef struct getopt_tables {
    const dp_option *options[MAX_OPTIONS];
    struct option names[MAX_OPTIONS + 1];
    char letters[2 * MAX_OPTIONS + 2];
    int count;
} getopt_tables;

static void add_table(getopt_tables *known, const dp_option *table) {
    for (const dp_option *option = table; option && option->name && known->count < MAX_OPTIONS; option++) {
        const int code = option->letter ? option->letter : FIRST_CODE + known->count;
        known->names[known->count] = (struct option){option->name, option->value != NULL, NULL, code};
        known->options[known->count++] = option;
        char *end = strchr(known->letters, '\0');
        end[0] = option->letter;
        end[1] = option->letter && option->value ? ':' : '\0';
    }
}

static const dp_option *find_code(const getopt_tables *known, int code) {
    for (int i = 0; i < known->count; i++)
        if (known->names[i].val == code)
            return known->options[i];
    return NULL;
}

static dapple_status needs_value(const dp_option *option, dapple_error *error) {
    return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT, "--%s needs a value: %s", option->name, option->value);
}

static dapple_status refuse(const getopt_tables *known, const char *word, dapple_error *error) {
    const dp_option *option = find_code(known, optopt);
    if (option && option->value)
        return needs_value(option, error);
    if (option)
        return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT, "--%s takes no value", option->name);
    if (optopt)
        return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT, "unknown option '-%c'", optopt);
    return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT, "unknown option '%s'", word);
}

static dapple_status check_operands(const dp_call *call, dapple_error *error) {
    const dp_command *command = call->command;
    if (call->operand_count < command->min_operands)
        return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT, "no file given");
    if (call->operand_count > command->max_operands)
        return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT, "unexpected argument '%s'",
                       call->operands[command->max_operands]);
    return DAPPLE_OK;
}

dapple_status dp_parse_arguments(dp_call *call, int argc, char **argv, dapple_error *error) {
    /* The colon keeps getopt from printing. */
    getopt_tables known = {.letters = ":"};
    add_table(&known, call->command->options);
    add_table(&known, call->command->has_bake_options ? dp_bake_options : NULL);
    add_table(&known, dp_common_options);
    for (int code; (code = getopt_long(argc, argv, known.letters, known.names, NULL)) != -1;) {
        const dp_option *option = find_code(&known, code);
        if (!option)
            return refuse(&known, argv[optind - 1], error);
        /* As an unset shell variable gives. */
        if (option->value && !*optarg)
            return needs_value(option, error);
        call->given[call->given_count++] = (dp_given){option, option->value ? optarg : NULL};
    }
    call->operands = argv + optind;
    call->operand_count = (uint32_t)(argc - optind);
    return dp_option_given(call, "help") ? DAPPLE_OK : check_operands(call, error);
}

static const dp_given *find_given(const dp_call *call, const char *name) {
    for (uint32_t i = call->given_count; i-- > 0;)
        if (strcmp(call->given[i].option->name, name) == 0)
            return &call->given[i];
    return NULL;
}

bool dp_option_given(const dp_call *call, const char *name) {
    return find_given(call, name) != NULL;
}

const char *dp_option_text(const dp_call *call, const char *name) {
    const dp_given *given = find_given(call, name);
    return given ? given->value : NULL;
}

dapple_status dp_option_required(const dp_call *call, const char *name, const char **text,
                                 dapple_error *error) {
    *text = dp_option_text(call, name);
    if (*text)
        return DAPPLE_OK;
    return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT, "--%s is missing: %s %s", name, call->invocation,
                   call->command->synopsis);
}

dapple_status dp_option_integer(const dp_call *call, const char *name, uint32_t lowest, uint32_t highest,
                                uint32_t *result, dapple_error *error) {
    const char *text = dp_option_text(call, name);
    if (!text)
        return DAPPLE_OK;
    char *end;
    const unsigned long long value = strtoull(text, &end, 10);
    if (!isdigit((unsigned char)text[0]) || *end || value < lowest || value > highest)
        return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT, "--%s: '%s' is not a whole number from %u to %u", name,
                       text, lowest, highest);
    *result = (uint32_t)value;
    return DAPPLE_OK;
}

dapple_status dp_option_number(const dp_call *call, const char *name, double lowest, double highest,
                               double *result, dapple_error *error) {
    const char *text = dp_option_text(call, name);
    if (!text)
        return DAPPLE_OK;
    char *end;
    const double value = strtod(text, &end);
    if (end == text || *end || !(value >= lowest && value <= highest))
        return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT, "--%s: '%s' is not a number from %g to %g", name, text,
                       lowest, highest);
    *result = value;
    return DAPPLE_OK;
}

dapple_status dp_option_choice(const dp_call *call, const char *name, uint32_t *result, dapple_error *error) {
    const dp_given *given = find_given(call, name);
    if (!given)
        return DAPPLE_OK;
    const char *word = given->option->value;
    for (uint32_t place = 0; *word; place++) {
        const size_t length = strcspn(word, "|");
        if (strlen(given->value) == length && strncmp(given->value, word, length) == 0) {
            *result = place;
            return DAPPLE_OK;
        }
        word += length + (word[length] == '|');
    }
    return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT, "--%s: '%s' is not one of %s", name, given->value,
                   given->option->value);
}
