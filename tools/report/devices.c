/* What each device's limits would do to the set, found by doing it. */
#include "report/measurements.h"
#include "scene/io/json.h"

#include <dapple/split.h>

/* Known without a profile: the least that Vulkan lets a device offer, and the fixed limit of the others. */
static const dp_device standards[] = {{"Vulkan's guaranteed minimum", {3, 3, 3, 1u << 27}},
                                      {"DXR 1.2 and OptiX", {12, 12, 12, UINT32_MAX}}};

static uint32_t level_limit(const dapple_limits *limits, bool lossy, uint32_t format) {
    return format == DAPPLE_FORMAT_2_STATE ? limits->max_2_state_level
           : lossy                         ? limits->max_lossy_level
                                           : limits->max_4_state_level;
}

static dapple_status add_outcome(const dapple_set *set, const dapple_worth *worth, uint64_t max_records,
                                 const dapple_host *host, json_t *entry, dapple_error *error) {
    dapple_stats stats;
    dapple_split *split = NULL;
    DP_TRY(dapple_set_stats(set, worth, host, NULL, &stats, error));
    if (set->record_count > max_records)
        DP_TRY(dapple_split_create(set, max_records, false, host, &split, error));
    uint32_t cut = 0;
    for (uint32_t m = 0; split && m < split->mesh_count; m++)
        cut += split->first_range[m + 1] - split->first_range[m] > 1;
    stats.bytes = split ? 0 : stats.bytes;
    for (uint32_t part = 0; split && part < split->part_count; part++)
        stats.bytes += dapple_set_bytes(split->parts[part]);
    json_object_update_new(entry, json_pack("{sI sI so sI sI}", "records", (json_int_t)set->record_count,
                                            "bytes", (json_int_t)stats.bytes, "unknown_share",
                                            dp_json_number(dapple_unknown_share(&stats)), "micromaps",
                                            (json_int_t)(split ? split->part_count : 1), "meshes_cut",
                                            (json_int_t)cut));
    dapple_split_destroy(split);
    return DAPPLE_OK;
}

static dapple_status add_device(const dapple_set *set, const dp_device *device, bool lossy,
                                const dapple_worth *worth, const dapple_host *host, json_t *list,
                                dapple_error *error) {
    const dapple_limits *limits = &device->limits;
    json_int_t lowered = 0;
    for (const dapple_usage *bar = set->usage; bar < set->usage + set->usage_count; bar++)
        lowered += bar->level > level_limit(limits, lossy, bar->format) ? bar->count : 0;
    json_t *entry = json_pack("{so sb si si so sI}", "name", dp_json_text(device->name), "lossy", lossy,
                              "max_2_state_level", (int)limits->max_2_state_level, "max_4_state_level",
                              (int)level_limit(limits, lossy, DAPPLE_FORMAT_4_STATE), "max_records",
                              limits->max_records < UINT32_MAX ? json_integer((json_int_t)limits->max_records)
                                                               : json_null(),
                              "records_lowered", lowered);
    json_array_append_new(list, entry);

    dapple_target target = dapple_default_target();
    target.limits = *limits;
    target.limits.max_records = dapple_no_limits().max_records;
    target.lossy = lossy;
    dapple_set *fitted = NULL;
    if (lowered)
        DP_TRY(dapple_fit(set, &target, worth, host, &fitted, error));
    const dapple_status status =
        add_outcome(fitted ? fitted : set, worth, limits->max_records, host, entry, error);
    dapple_set_destroy(fitted);
    return status;
}

dapple_status dp_add_devices(const dp_report_request *request, const dapple_worth *worth,
                             const dapple_host *host, json_t *figures, dapple_error *error) {
    const dapple_set *set = request->set;
    json_t *usage = dp_json_list(figures, "usage"), *list = dp_json_list(figures, "devices");
    bool four_states_only = true;
    for (const dapple_usage *bar = set->usage; bar < set->usage + set->usage_count; bar++) {
        json_array_append_new(usage, json_pack("{si si sI}", "level", (int)bar->level, "states",
                                               1 << bar->format, "records", (json_int_t)bar->count));
        four_states_only &= bar->format == DAPPLE_FORMAT_4_STATE;
    }
    for (const dp_device *device = request->devices; device < request->devices + request->device_count;
         device++) {
        DP_TRY(add_device(set, device, false, worth, host, list, error));
        if (four_states_only && device->limits.max_lossy_level > device->limits.max_4_state_level)
            DP_TRY(add_device(set, device, true, worth, host, list, error));
    }
    DP_TRY(add_device(set, &standards[0], false, worth, host, list, error));
    return add_device(set, &standards[1], false, worth, host, list, error);
}
