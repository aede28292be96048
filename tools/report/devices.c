/* What each device's limits would do to the set, found by the call that the Vulkan builder makes. */
#include "base/memory.h"
#include "report/measurements.h"

#include <dapple/split.h>

/* Adds nothing for a lossy build that the set does not allow. */
static dapple_status add_device(dp_report *report, const dp_device *device, bool lossy, dapple_error *error) {
    dapple_target target = dapple_default_target();
    target.limits = device->limits;
    target.lossy = lossy;
    dapple_split *split;
    dapple_stats stats;
    DP_TRY(dapple_split_fit(report->request.set, &target, report->summary.worth, NULL, report->host, &split,
                            error));
    const dapple_status status =
        dapple_set_stats(split->whole, report->summary.worth, report->host, NULL, &stats, error);
    if (status == DAPPLE_OK && split->lossy == lossy)
        report->devices[report->device_count++] =
            (dp_device_fit){.device = *device,
                            .lossy = lossy,
                            .records_lowered = split->records_lowered,
                            .records = split->whole->record_count,
                            .bytes = split->bytes,
                            .unknown = report->unbaked + (1 - report->unbaked) * dapple_unknown_share(&stats),
                            .micromaps = split->part_count,
                            .meshes_cut = split->meshes_cut};
    dapple_split_destroy(split);
    return status;
}

/* Known without a profile: the least that Vulkan lets a device offer, and the fixed limit of the others. */
static dapple_status add_standard(dp_report *report, const char *name, uint32_t level, uint64_t records,
                                  dapple_error *error) {
    dp_device device = {name, dapple_no_limits()};
    device.limits.max_2_state_level = device.limits.max_4_state_level = device.limits.max_lossy_level = level;
    device.limits.max_records = records;
    return add_device(report, &device, false, error);
}

dapple_status dp_report_devices(dp_report *report, dapple_error *error) {
    const dp_report_request *request = &report->request;
    report->devices = dp_alloc(report->host, 2 * (size_t)request->device_count + 2, sizeof *report->devices);
    if (!report->devices)
        return DP_OUT_OF_MEMORY(error);
    for (const dp_device *device = request->devices; device < request->devices + request->device_count;
         device++) {
        DP_TRY(add_device(report, device, false, error));
        if (device->limits.max_lossy_level > device->limits.max_4_state_level)
            DP_TRY(add_device(report, device, true, error));
    }
    DP_TRY(add_standard(report, "Vulkan's guaranteed minimum", 3, 1u << 27, error));
    return add_standard(report, "DXR 1.2 and OptiX", 12, UINT32_MAX, error);
}
