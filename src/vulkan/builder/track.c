/* Which BLAS uses which version, and which BLASes have fallen behind. */
#include "base/memory.h"
#include "vulkan/builder/version.h"

#include <string.h>

/* ---- The table ---- */

static size_t home_slot(const dp_vk_blases *table, VkAccelerationStructureKHR handle) {
    return (size_t)(dp_vk_handle_number(handle) * 0x9e3779b97f4a7c15u >> 32) & (table->slot_count - 1);
}

/* The slot that holds the handle, or the empty one that would. */
static size_t find_slot(const dp_vk_blases *table, VkAccelerationStructureKHR handle) {
    size_t slot = home_slot(table, handle);
    while (table->slots[slot] && table->slots[slot]->handle != handle)
        slot = (slot + 1) & (table->slot_count - 1);
    return slot;
}

static dp_vk_blas *find(const dp_vk_blases *table, VkAccelerationStructureKHR handle) {
    return table->count ? table->slots[find_slot(table, handle)] : NULL;
}

static bool reserve_slot(const dapple_host *host, dp_vk_blases *table) {
    if (2 * table->count < table->slot_count)
        return true;
    dp_vk_blases grown = *table;
    grown.slot_count = DP_MAX(2 * table->slot_count, 16);
    grown.slots = dp_alloc_zero(host, grown.slot_count, sizeof(dp_vk_blas *));
    if (!grown.slots)
        return false;
    for (size_t i = 0; i < table->slot_count; i++)
        if (table->slots[i])
            grown.slots[find_slot(&grown, table->slots[i]->handle)] = table->slots[i];
    dp_free(host, table->slots);
    *table = grown;
    return true;
}

/* Later entries that had to pass this slot move back, so that searches still reach them. */
static void empty_slot(dp_vk_blases *table, size_t gap) {
    const size_t mask = table->slot_count - 1;
    for (size_t slot = (gap + 1) & mask; table->slots[slot]; slot = (slot + 1) & mask) {
        if (((slot - home_slot(table, table->slots[slot]->handle)) & mask) >= ((slot - gap) & mask)) {
            table->slots[gap] = table->slots[slot];
            gap = slot;
        }
    }
    table->slots[gap] = NULL;
    table->count--;
}

/* ---- Staleness ---- */

static bool is_same_usage(const dapple_usage *a, uint32_t a_count, const dapple_usage *b, uint32_t b_count) {
    return a_count == b_count && (!a_count || memcmp(a, b, a_count * sizeof *a) == 0);
}

/* A BLAS's sizes hold only for an "equivalent micromap" (valid usage 10126 and 12259). The specification does
 * not define that, so this compares all that a size query can see of one. A compacted copy stays equivalent.
 */
static bool is_equivalent(const dp_vk_micromap *a, const dp_vk_micromap *b) {
    return a->lossy == b->lossy && a->fast_build == b->fast_build && a->compactable == b->compactable &&
           is_same_usage(a->usage, a->usage_count, b->usage, b->usage_count);
}

/* Nor can an update change a BLAS's geometries, or whether each has a micromap, a null one or none. */
static bool can_update(const dp_vk_version *old, const dp_vk_version *live, uint32_t mesh) {
    if (!dp_vk_has_micromap(old, mesh) || !dp_vk_has_micromap(live, mesh) ||
        old->meshes[mesh].range_count != live->meshes[mesh].range_count)
        return false;
    for (uint32_t i = 0; i < old->meshes[mesh].range_count; i++) {
        const uint32_t was = old->meshes[mesh].first_range + i, is = live->meshes[mesh].first_range + i;
        const dp_vk_attachment *a = &old->attachments[was], *b = &live->attachments[is];
        if (old->ranges[was].triangle_count != live->ranges[is].triangle_count ||
            a->index_size != b->index_size ||
            !is_same_usage(a->usage, a->usage_count, b->usage, b->usage_count) ||
            (a->usage_count && !is_equivalent(&old->micromaps[old->ranges[was].micromap],
                                              &live->micromaps[live->ranges[is].micromap])))
            return false;
    }
    return true;
}

static void update_staleness(dapple_vk_builder *builder, dp_vk_blas *blas) {
    VkBuildAccelerationStructureFlagsKHR needed = VK_BUILD_ACCELERATION_STRUCTURE_ALLOW_UPDATE_BIT_KHR;
    if (builder->extension)
        needed |= VK_BUILD_ACCELERATION_STRUCTURE_ALLOW_OPACITY_MICROMAP_UPDATE_BIT_KHR;
    builder->blases.stale_count -= blas->stale;
    blas->stale = false;
    blas->update_is_enough = (blas->flags & needed) == needed;
    for (uint32_t i = 0; i < blas->reference_count; i++) {
        const dp_vk_reference *used = &blas->references[i];
        const dp_vk_version *live = used->set->live;
        if (used->version == (dp_vk_has_micromap(live, used->mesh) ? live : NULL))
            continue;
        blas->stale = true;
        blas->update_is_enough &= can_update(used->version, live, used->mesh);
    }
    builder->blases.stale_count += blas->stale;
}

void dp_vk_find_stale(dapple_vk_builder *builder) {
    for (size_t i = 0; i < builder->blases.slot_count; i++)
        if (builder->blases.slots[i])
            update_staleness(builder, builder->blases.slots[i]);
}

uint32_t dapple_vk_get_stale(const dapple_vk_builder *builder, dapple_vk_stale *stale, uint32_t capacity) {
    if (!builder)
        return 0;
    const dp_vk_blases *table = &builder->blases;
    const uint32_t wanted = stale ? DP_MIN(capacity, table->stale_count) : 0;
    for (size_t i = 0, listed = 0; listed < wanted; i++) {
        const dp_vk_blas *blas = table->slots[i];
        if (blas && blas->stale)
            stale[listed++] = (dapple_vk_stale){
                blas->handle, blas->update_is_enough ? VK_BUILD_ACCELERATION_STRUCTURE_MODE_UPDATE_KHR
                                                     : VK_BUILD_ACCELERATION_STRUCTURE_MODE_BUILD_KHR};
    }
    return table->stale_count;
}

/* ---- References ---- */

static void destroy_entry(dapple_vk_builder *builder, dp_vk_blas *blas) {
    for (uint32_t i = 0; i < blas->reference_count; i++) {
        const dp_vk_reference *used = &blas->references[i];
        used->set->users--;
        if (used->version) {
            used->version->users--;
            dp_vk_retire_if_unused(builder, used->version);
        }
    }
    builder->blases.stale_count -= blas->stale;
    dp_free(&builder->device.host, blas);
}

static void add_entry(dapple_vk_builder *builder, dp_vk_blas *blas) {
    for (uint32_t i = 0; i < blas->reference_count; i++) {
        const dp_vk_reference *used = &blas->references[i];
        used->set->users++;
        if (used->version) {
            used->version->users++;
            dp_link_remove(&used->version->in_retiring);
        }
    }
    dp_vk_blas **slot = &builder->blases.slots[find_slot(&builder->blases, blas->handle)];
    if (*slot)
        destroy_entry(builder, *slot);
    else
        builder->blases.count++;
    *slot = blas;
    update_staleness(builder, blas);
}

static dapple_status start_entry(dapple_vk_builder *builder, VkAccelerationStructureKHR handle,
                                 VkBuildAccelerationStructureFlagsKHR flags, uint32_t capacity,
                                 dp_vk_blas **blas, dapple_error *error) {
    const dapple_host *host = &builder->device.host;
    if (!handle)
        return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT, "the BLAS to track is VK_NULL_HANDLE");
    *blas = reserve_slot(host, &builder->blases)
                ? dp_alloc(host, 1, sizeof **blas + capacity * sizeof(dp_vk_reference))
                : NULL;
    if (!*blas)
        return DP_OUT_OF_MEMORY(error);
    **blas = (dp_vk_blas){.handle = handle, .flags = flags};
    return DAPPLE_OK;
}

static dapple_status add_reference(const dapple_vk_builder *builder, dp_vk_blas *blas,
                                   const dapple_vk_mesh *mesh, dapple_error *error) {
    if (!mesh->set)
        return DAPPLE_OK;
    if (mesh->set->builder != builder)
        return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT, "mesh %u belongs to another builder", mesh->number);
    dp_vk_reference used = {(dapple_vk_set *)mesh->set, NULL, mesh->number};
    DP_EACH (at, &used.set->versions)
        if (DP_ITEM(at, dp_vk_version, in_set)->number == mesh->version)
            used.version = DP_ITEM(at, dp_vk_version, in_set);
    if (mesh->version && !used.version)
        return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT,
                       DP_VK_VERSION " has been freed; call dapple_vk_get_mesh again for mesh %u",
                       used.set->number, used.set->name, mesh->version, mesh->number);
    blas->references[blas->reference_count++] = used;
    return DAPPLE_OK;
}

dapple_status dapple_vk_track(dapple_vk_builder *builder, VkAccelerationStructureKHR blas,
                              VkBuildAccelerationStructureFlagsKHR flags, const dapple_vk_mesh *meshes,
                              uint32_t mesh_count, dapple_error *error) {
    if (dp_vk_is_off(builder))
        return DAPPLE_OK;
    if (mesh_count && !meshes)
        return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT, "meshes is NULL");
    dapple_error found;
    dp_vk_blas *entry = NULL;
    dapple_status status = start_entry(builder, blas, flags, mesh_count, &entry, &found);
    for (uint32_t i = 0; status == DAPPLE_OK && i < mesh_count; i++)
        status = add_reference(builder, entry, &meshes[i], &found);
    if (status == DAPPLE_OK)
        add_entry(builder, entry);
    else
        dp_free(&builder->device.host, entry);
    return dp_vk_end_call(builder, status, &found, error);
}

dapple_status dapple_vk_track_copy(dapple_vk_builder *builder, VkAccelerationStructureKHR copy,
                                   VkAccelerationStructureKHR source, dapple_error *error) {
    if (dp_vk_is_off(builder))
        return DAPPLE_OK;
    const dp_vk_blas *original = find(&builder->blases, source);
    if (!original)
        return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT,
                       "BLAS 0x%" PRIx64 " is not tracked; note its copy before you untrack it",
                       dp_vk_handle_number(source));
    dapple_error found;
    dp_vk_blas *entry = NULL;
    const dapple_status status =
        start_entry(builder, copy, original->flags, original->reference_count, &entry, &found);
    if (status == DAPPLE_OK) {
        for (uint32_t i = 0; i < original->reference_count; i++)
            entry->references[entry->reference_count++] = original->references[i];
        add_entry(builder, entry);
    }
    return dp_vk_end_call(builder, status, &found, error);
}

void dapple_vk_untrack(dapple_vk_builder *builder, VkAccelerationStructureKHR blas) {
    dp_vk_blas *entry = builder ? find(&builder->blases, blas) : NULL;
    if (!entry)
        return;
    empty_slot(&builder->blases, find_slot(&builder->blases, blas));
    destroy_entry(builder, entry);
}

void dp_vk_untrack_all(dapple_vk_builder *builder) {
    for (size_t i = 0; i < builder->blases.slot_count; i++)
        if (builder->blases.slots[i])
            destroy_entry(builder, builder->blases.slots[i]);
    dp_free(&builder->device.host, builder->blases.slots);
    builder->blases = (dp_vk_blases){0};
}

VkAccelerationStructureKHR dp_vk_find_user(const dapple_vk_builder *builder, const dapple_vk_set *set) {
    for (size_t i = 0; i < builder->blases.slot_count; i++) {
        const dp_vk_blas *blas = builder->blases.slots[i];
        for (uint32_t r = 0; blas && r < blas->reference_count; r++)
            if (blas->references[r].set == set)
                return blas->handle;
    }
    return VK_NULL_HANDLE;
}
