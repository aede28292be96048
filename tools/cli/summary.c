#include "cli/summary.h"

#include "console/console.h"
#include "console/table.h"

dapple_status dp_summarize(const dp_call *call, const dp_input *input, dp_summary *summary,
                           dapple_error *error) {
    return dp_group_by_material(input->set, input->scene, input->pack ? input->pack->labels : NULL,
                                &call->host, summary, error);
}

static void add_row(dp_table *table, const char *name, const dapple_stats *stats) {
    dp_table_cell(table, "%s", name);
    dp_table_cell(table, "%llu", (unsigned long long)stats->triangles);
    if (stats->records == 0)
        dp_table_cell(table, "-");
    else if (stats->min_level == stats->max_level)
        dp_table_cell(table, "%u", stats->max_level);
    else
        dp_table_cell(table, "%u-%u", stats->min_level, stats->max_level);
    dp_table_cell(table, "%s", dp_format_size(stats->bytes).text);
    dp_table_cell(table, "%.1f%%", 100 * stats->share[DAPPLE_OPAQUE]);
    dp_table_cell(table, "%.1f%%", 100 * stats->share[DAPPLE_TRANSPARENT]);
    dp_table_cell(table, "%.1f%%", 100 * dapple_unknown_share(stats));
}

void dp_print_summary(const dp_call *call, const dp_summary *summary) {
    if (call->json || summary->group_count == 0)
        return;
    dp_table table = {.alignment = "lrrrrrr"};
    dp_table_cell(&table, summary->groups[0].material == DAPPLE_NONE ? "Mesh / material" : "Material");
    dp_table_headings(&table, "Triangles|Levels|Bytes|Opaque|Transparent|Unknown");
    for (uint32_t i = 0; i < summary->group_count; i++)
        add_row(&table, summary->groups[i].name, &summary->groups[i].stats);
    if (summary->group_count > 1)
        add_row(&table, "Total", &summary->total);
    dp_table_print(&table, call);
}

void dp_summary_to_json(const dp_summary *summary, json_t *object) {
    if (!object)
        return;
    dp_stats_to_json(&summary->total, object);
    json_object_set_new(object, "shares_of", json_string(summary->by_area ? "area" : "triangles"));
    json_t *rows = dp_json_list(object, "materials");
    for (uint32_t i = 0; i < summary->group_count; i++) {
        const dp_material_group *row = &summary->groups[i];
        json_t *entry = json_pack("{so so*}", "name", dp_json_text(row->name), "index",
                                  row->material == DAPPLE_NONE ? NULL : json_integer(row->material));
        dp_stats_to_json(&row->stats, entry);
        json_array_append_new(rows, entry);
    }
}
