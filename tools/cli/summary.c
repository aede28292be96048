#include "cli/summary.h"

#include "base/memory.h"
#include "console/console.h"
#include "console/table.h"

static dapple_status measure(const dp_call *call, const dp_input *input, dp_summary *summary,
                             dapple_error *error) {
    const uint32_t count = input->set->mesh_count;
    summary->meshes = dp_alloc(&call->host, count, sizeof *summary->meshes);
    dapple_worth *worth = summary->meshes ? dp_alloc_zero(&call->host, count, sizeof *worth) : NULL;
    if (!worth)
        return DP_OUT_OF_MEMORY(error);
    for (uint32_t m = 0; input->scene && m < count; m++) {
        worth[m].weights = input->scene->meshes[m].weights;
        summary->by_area = summary->by_area || worth[m].weights;
    }
    const dapple_status status =
        dapple_set_stats(input->set, worth, &call->host, summary->meshes, &summary->total, error);
    dp_free(&call->host, worth);
    return status;
}

static void group_by_material(const dapple_scene *scene, dp_summary *summary) {
    for (uint32_t m = 0; m < scene->mesh_count; m++) {
        const uint32_t material = dapple_scene_mesh_primitive(scene, m)->material;
        dp_summary_row *row = &summary->rows[material];
        row->name = scene->materials[material].name;
        row->material = material;
        dapple_stats_add(&row->stats, &summary->meshes[m]);
    }
    for (uint32_t material = 0; material < scene->material_count; material++)
        if (summary->rows[material].name)
            summary->rows[summary->row_count++] = summary->rows[material];
}

dapple_status dp_summarize(const dp_call *call, const dp_input *input, dp_summary *summary,
                           dapple_error *error) {
    *summary = (dp_summary){0};
    DP_TRY(measure(call, input, summary, error));
    const uint32_t most_rows = input->scene ? input->scene->material_count : input->set->mesh_count;
    summary->rows = dp_alloc_zero(&call->host, most_rows, sizeof *summary->rows);
    if (!summary->rows)
        return DP_OUT_OF_MEMORY(error);
    if (input->scene)
        group_by_material(input->scene, summary);
    for (uint32_t m = 0; !input->scene && m < most_rows; m++)
        summary->rows[summary->row_count++] =
            (dp_summary_row){input->pack->labels[m].name, DAPPLE_NONE, summary->meshes[m]};
    return DAPPLE_OK;
}

void dp_summary_destroy(const dp_call *call, dp_summary *summary) {
    dp_free(&call->host, summary->meshes);
    dp_free(&call->host, summary->rows);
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
    if (call->json || summary->row_count == 0)
        return;
    dp_table table = {.alignment = "lrrrrrr"};
    dp_table_cell(&table, summary->rows[0].material == DAPPLE_NONE ? "Mesh / material" : "Material");
    dp_table_headings(&table, "Triangles|Levels|Bytes|Opaque|Transparent|Unknown");
    for (uint32_t i = 0; i < summary->row_count; i++)
        add_row(&table, summary->rows[i].name, &summary->rows[i].stats);
    if (summary->row_count > 1)
        add_row(&table, "Total", &summary->total);
    dp_table_print(&table, call);
}

void dp_summary_to_json(const dp_summary *summary, json_t *object) {
    if (!object)
        return;
    dp_stats_to_json(&summary->total, object);
    json_object_set_new(object, "shares_of", json_string(summary->by_area ? "area" : "triangles"));
    json_t *rows = dp_json_list(object, "materials");
    for (uint32_t i = 0; i < summary->row_count; i++) {
        const dp_summary_row *row = &summary->rows[i];
        json_t *entry = json_pack("{so so*}", "name", dp_json_text(row->name), "index",
                                  row->material == DAPPLE_NONE ? NULL : json_integer(row->material));
        dp_stats_to_json(&row->stats, entry);
        json_array_append_new(rows, entry);
    }
}
