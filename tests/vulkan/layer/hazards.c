/* Barriers between the accesses that the layer sees. Stricter than Vulkan: barriers do not chain. */
#include "state.h"

#include <stdlib.h>

typedef struct access {
    struct access *next;
    VkDeviceAddress start, end;
    scope how;
    bool writes;
    scope covered; /* what barriers have ordered after it */
} access;

static access *accesses; /* since the application last waited */

void note_access(VkDeviceAddress address, uint64_t size, scope how, bool writes, const char *rule) {
    for (const access *earlier = accesses; earlier; earlier = earlier->next) {
        if (earlier->start >= address + size || address >= earlier->end || !(earlier->writes || writes))
            continue;
        const bool ordered = (earlier->covered.stages & how.stages) == how.stages;
        const bool visible = !earlier->writes || (earlier->covered.access & how.access) == how.access;
        if (!require(ordered && visible, rule))
            break;
        /* Lavapipe has run the whole command buffer by the time that the layer reads its memory. */
        require(earlier->writes || how.access != VK_ACCESS_2_TRANSFER_WRITE_BIT ||
                    earlier->how.access == VK_ACCESS_2_TRANSFER_READ_BIT,
                "the layer cannot follow a copy over the inputs of a running build");
    }
    access *added = must_allocate(0, sizeof *added);
    *added = (access){accesses, address, address + size, how, writes, {0, 0}};
    accesses = added;
}

static scope expand_flags(scope named) {
    const VkAccessFlags2 writes = VK_ACCESS_2_TRANSFER_WRITE_BIT | VK_ACCESS_2_SHADER_WRITE_BIT |
                                  VK_ACCESS_2_ACCELERATION_STRUCTURE_WRITE_BIT_KHR |
                                  VK_ACCESS_2_MICROMAP_WRITE_BIT_EXT;
    if (named.stages & VK_PIPELINE_STAGE_2_ALL_COMMANDS_BIT)
        named.stages = UINT64_MAX;
    if (named.stages & VK_PIPELINE_STAGE_2_COPY_BIT)
        named.stages |= VK_PIPELINE_STAGE_2_TRANSFER_BIT;
    const VkAccessFlags2 access_named = named.access;
    if (access_named & VK_ACCESS_2_MEMORY_READ_BIT)
        named.access |= ~writes;
    if (access_named & VK_ACCESS_2_MEMORY_WRITE_BIT)
        named.access |= writes;
    return named;
}

void note_barrier(scope before, scope after, VkDeviceAddress start, VkDeviceAddress end) {
    before = expand_flags(before);
    after = expand_flags(after);
    for (access *earlier = accesses; earlier; earlier = earlier->next) {
        if (earlier->start < start || earlier->end > end || !(before.stages & earlier->how.stages) ||
            (earlier->writes && !(before.access & earlier->how.access)))
            continue;
        earlier->covered.stages |= after.stages;
        earlier->covered.access |= after.access;
    }
}

void forget_accesses(void) {
    for (access *next; accesses; accesses = next) {
        next = accesses->next;
        free(accesses);
    }
}
