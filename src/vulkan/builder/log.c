#include "vulkan/builder/state.h"

#include <stdarg.h>
#include <stdio.h>

void dp_vk_log(const dapple_vk_builder *builder, const char *format, ...) {
    if (!builder->log.line)
        return;
    char line[DP_VK_LINE_BYTES];
    const int used = snprintf(line, sizeof line, "frame %" PRIu64 ": ", builder->frame);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line + used, sizeof line - (size_t)used, format, arguments);
    va_end(arguments);
    builder->log.line(builder->log.user, line);
}

void dp_vk_log_staged(const dp_vk_version *version, const char *verb) {
    const dapple_vk_builder *builder = version->set->builder;
    dp_vk_log(builder, "%s " DP_VK_VERSION ": %" PRIu64 " bytes%s", verb, DP_VK_VERSION_OF(version),
              version->bytes, version->lowered ? ", lowered to fit" : "");
    if (version->range_count > version->mesh_count)
        dp_vk_log(builder,
                  "its %u meshes are cut into %u ranges; to avoid that, raise scratch_limit or "
                  "max_micromap_work, or set whole_meshes",
                  version->mesh_count, version->range_count);
    if (version->meshes_dropped)
        dp_vk_log(builder, "the budget leaves %u of its %u meshes with no micromap", version->meshes_dropped,
                  version->mesh_count);
}

dapple_status dp_vk_end_call(dapple_vk_builder *builder, dapple_status status, const dapple_error *found,
                             dapple_error *error) {
    if (status == DAPPLE_OK)
        return status;
    dp_vk_trim(builder, false);
    dp_vk_log(builder, "failed: %s", found->message);
    return DP_FAIL(error, status, "%s", found->message);
}
