#include "bench.h"

#include "console/console.h"
#include "console/table.h"

#include <math.h>
#include <string.h>

static void put(bench *run, const char *key, json_t *value) {
    json_object_set_new(json_array_get(run->rows, json_array_size(run->rows) - 1), key, value);
}

void bench_row(bench *run) {
    json_array_append_new(run->rows, json_object());
    bench_text(run, "model", run->model->name);
}

void bench_text(bench *run, const char *key, const char *text) {
    put(run, key, dp_json_text(text));
}

void bench_count(bench *run, const char *key, uint64_t count) {
    put(run, key, json_integer((json_int_t)count));
}

void bench_number(bench *run, const char *key, double number) {
    put(run, key, dp_json_number(number));
}

bench_spread bench_spread_of(const bench *run, const char *key, const char *where, const char *equals) {
    bench_spread spread = {NAN, NAN, NAN};
    double log_sum = 0, count = 0;
    for (size_t i = 0; i < json_array_size(run->rows); i++) {
        const json_t *row = json_array_get(run->rows, i);
        const char *text = where ? json_string_value(json_object_get(row, where)) : NULL;
        const double value = json_number_value(json_object_get(row, key));
        if (value <= 0 || (where && (!text || strcmp(text, equals) != 0)))
            continue;
        log_sum += log(value);
        spread = (bench_spread){exp(log_sum / ++count), fmin(spread.least, value), fmax(spread.most, value)};
    }
    return spread;
}

void bench_conclusion(bench *run, const char *key, double number) {
    json_object_set_new(run->summary, key, dp_json_number(number));
}

void bench_remark(bench *run, const char *key, const char *format, ...) {
    dp_text line = {0};
    va_list arguments;
    va_start(arguments, format);
    dp_text_vprintf(&line, format, arguments);
    va_end(arguments);
    if (!json_object_get(run->summary, key))
        json_object_set_new(run->summary, key, json_array());
    json_array_append_new(json_object_get(run->summary, key), dp_json_text(line.data));
    dp_free(NULL, line.data);
}

/* Enough for three significant digits. */
static int decimals_for(double number) {
    const double size = fabs(number);
    return size >= 100 || size == 0 ? 0 : size >= 10 ? 1 : size >= 1 ? 2 : size >= 0.1 ? 3 : 4;
}

static void add_cell(dp_table *table, const json_t *value) {
    if (json_is_string(value))
        dp_table_cell(table, "%s", json_string_value(value));
    else if (json_is_integer(value))
        dp_table_cell(table, "%" JSON_INTEGER_FORMAT, json_integer_value(value));
    else if (json_is_real(value))
        dp_table_cell(table, "%.*f", decimals_for(json_real_value(value)), json_real_value(value));
    else
        dp_table_cell(table, "%s", "");
}

static void print_rows(const bench *run) {
    json_t *columns = json_object(), *example;
    for (size_t i = 0; i < json_array_size(run->rows); i++)
        json_object_update_missing(columns, json_array_get(run->rows, i));
    char alignment[DP_MAX_COLUMNS + 1] = "";
    const char *keys[DP_MAX_COLUMNS], *key;
    size_t count = 0;
    json_object_foreach(columns, key, example) {
        if (count == DP_MAX_COLUMNS)
            break;
        alignment[count] = json_is_string(example) ? 'l' : 'r';
        keys[count++] = key;
    }
    dp_table table = {.alignment = alignment};
    for (size_t column = 0; column < count; column++)
        dp_table_cell(&table, "%s", keys[column]);
    for (size_t i = 0; i < json_array_size(run->rows); i++)
        for (size_t column = 0; column < count; column++)
            add_cell(&table, json_object_get(json_array_get(run->rows, i), keys[column]));
    if (count)
        dp_table_print(&table, run->call);
    json_decref(columns);
}

/* Suites may have lists of the same name. */
static void merge_summary(json_t *whole, json_t *summary) {
    const char *key;
    json_t *value;
    json_object_foreach(summary, key, value) {
        if (json_array_extend(json_object_get(whole, key), value) != 0)
            json_object_set(whole, key, value);
    }
}

void bench_publish(const bench *run, const bench_suite *suite) {
    if (run->call->json) {
        json_object_set(run->call->json, suite->name, run->rows);
        merge_summary(run->call->json, run->summary);
        return;
    }
    dp_say_gap(run->call);
    dp_say(run->call, "%s: %s", suite->name, suite->summary);
    print_rows(run);
    const char *key;
    json_t *value;
    json_object_foreach(run->summary, key, value) {
        if (json_is_real(value))
            dp_say(run->call, "%s: %.*f", key, decimals_for(json_real_value(value)), json_real_value(value));
        for (size_t i = 0; i < json_array_size(value); i++)
            dp_say(run->call, "%s: %s", key, json_string_value(json_array_get(value, i)));
    }
}
