/* Adding, replacing and releasing sets. */
#include "base/memory.h"
#include "vulkan/builder/budget.h"
#include "vulkan/builder/version.h"
#include <dapple/check.h>

#include <float.h>
#include <string.h>

/* Keeps whole UTF-8 characters, and none that would break a line of the log. */
static void keep_name(char *kept, size_t capacity, const char *name) {
    size_t length = 0;
    while (name[length] && length + 1 < capacity)
        length++;
    while (length && (name[length] & 0xc0) == 0x80)
        length--;
    for (size_t i = 0; i < length; i++)
        kept[i] = (char)((unsigned char)name[i] < ' ' || name[i] == 0x7f ? '?' : name[i]);
    kept[length] = 0;
}

/* What a set is made from: one of the two. */
typedef struct set_data {
    const dapple_set *baked;
    const dapple_vk_resident *resident;
} set_data;

static dapple_status check_worth(const dapple_set *baked, const dapple_vk_set_options *options,
                                 dapple_error *error) {
    if (!(options->priority >= 0 && options->priority <= FLT_MAX))
        return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT, "priority must be finite and 0 or more");
    return dapple_check_worth(baked, options->worth, error);
}

static dapple_status stage(dapple_vk_set *set, set_data data, const dapple_vk_set_options *options,
                           dapple_error *error) {
    dapple_vk_builder *builder = set->builder;
    const dapple_set *baked = data.resident ? &data.resident->counts : data.baked;
    if (!baked)
        return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT, "the set to stage is NULL");
    DP_TRY(check_worth(baked, options, error));
    if (set->newest && baked->mesh_count != set->mesh_count)
        return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT,
                       "it has %u meshes and its replacement has %u; add that as a new set", set->mesh_count,
                       baked->mesh_count);
    const dapple_host *host = &builder->device.host;
    dp_vk_source *source = NULL;
    dp_vk_version *version = NULL;
    dapple_status status = DAPPLE_OK;
    if (data.resident)
        status = dp_vk_version_create_resident(builder, data.resident, options, dp_vk_budget_left(set),
                                               &version, error);
    else if (builder->budget != DAPPLE_NO_BUDGET)
        status = dp_vk_source_create(host, baked, options, &source, error);
    if (status == DAPPLE_OK && !data.resident)
        status = dp_vk_version_create(builder, baked, options, dp_vk_budget_left(set),
                                      source ? source->wanted : NULL, &version, error);
    dp_vk_source_destroy(host, status == DAPPLE_OK ? set->source : source);
    DP_TRY(status);
    set->source = source;
    set->mesh_count = baked->mesh_count;
    dp_vk_make_newest(set, version);
    dp_list_append(&builder->staged, &version->in_work);
    return DAPPLE_OK;
}

static dapple_status stage_and_name(dapple_vk_set *set, set_data data, const dapple_vk_set_options *options,
                                    dapple_error *error) {
    const dapple_vk_set_options chosen = options ? *options : (dapple_vk_set_options){0};
    char name[sizeof set->name];
    keep_name(name, sizeof name, chosen.name ? chosen.name : set->name);
    dapple_error found;
    const dapple_status status = stage(set, data, &chosen, &found);
    if (status == DAPPLE_OK) {
        memcpy(set->name, name, strlen(name) + 1);
        dp_vk_log_staged(set->newest, "staged");
    } else {
        dp_error_prefix(&found, DP_VK_SET, set->number, name);
    }
    return dp_vk_end_call(set->builder, status, &found, error);
}

static dapple_status add(dapple_vk_builder *builder, set_data data, const dapple_vk_set_options *options,
                         dapple_vk_set **set, dapple_error *error) {
    if (!set)
        return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT, "set is NULL");
    *set = NULL;
    if (dp_vk_is_off(builder))
        return DAPPLE_OK;
    dapple_vk_set *made = dp_alloc(&builder->device.host, 1, sizeof *made);
    if (!made) {
        dapple_error found;
        return dp_vk_end_call(builder, DP_OUT_OF_MEMORY(&found), &found, error);
    }
    *made = (dapple_vk_set){.builder = builder, .number = builder->sets_made};
    dp_link_init(&made->in_builder);
    dp_link_init(&made->versions);
    const dapple_status status = stage_and_name(made, data, options, error);
    if (status != DAPPLE_OK) {
        dp_free(&builder->device.host, made);
        return status;
    }
    builder->sets_made++;
    dp_list_append(&builder->sets, &made->in_builder);
    *set = made;
    return DAPPLE_OK;
}

static dapple_status replace(dapple_vk_builder *builder, dapple_vk_set *set, set_data data,
                             const dapple_vk_set_options *options, dapple_error *error) {
    if (dp_vk_is_off(builder))
        return DAPPLE_OK;
    if (!set || set->builder != builder)
        return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT, "this builder has no such set; use dapple_vk_add");
    return stage_and_name(set, data, options, error);
}

dapple_status dapple_vk_add(dapple_vk_builder *builder, const dapple_set *baked,
                            const dapple_vk_set_options *options, dapple_vk_set **set, dapple_error *error) {
    return add(builder, (set_data){.baked = baked}, options, set, error);
}

dapple_status dapple_vk_add_resident(dapple_vk_builder *builder, const dapple_vk_resident *resident,
                                     const dapple_vk_set_options *options, dapple_vk_set **set,
                                     dapple_error *error) {
    return add(builder, (set_data){.resident = resident}, options, set, error);
}

dapple_status dapple_vk_replace(dapple_vk_builder *builder, dapple_vk_set *set, const dapple_set *baked,
                                const dapple_vk_set_options *options, dapple_error *error) {
    return replace(builder, set, (set_data){.baked = baked}, options, error);
}

dapple_status dapple_vk_replace_resident(dapple_vk_builder *builder, dapple_vk_set *set,
                                         const dapple_vk_resident *resident,
                                         const dapple_vk_set_options *options, dapple_error *error) {
    return replace(builder, set, (set_data){.resident = resident}, options, error);
}

static dapple_status check_unused(dapple_vk_builder *builder, const dapple_vk_set *set, dapple_error *error) {
    if (set->builder != builder)
        return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT, DP_VK_SET " belongs to another builder", set->number,
                       set->name);
    if (set->users == 0)
        return DAPPLE_OK;
    dapple_error found;
    dp_error_set(&found, DAPPLE_ERROR_ARGUMENT,
                 DP_VK_SET " is still in use by BLAS 0x%" PRIx64
                           "; stop tracing that and call dapple_vk_untrack first",
                 set->number, set->name, dp_vk_handle_number(dp_vk_find_user(builder, set)));
    return dp_vk_end_call(builder, found.status, &found, error);
}

static void release(dapple_vk_builder *builder, dapple_vk_set *set) {
    dp_vk_log(builder, "released " DP_VK_SET, set->number, set->name);
    builder->current_bytes -= set->newest->bytes;
    builder->budget_is_shared = false;
    dp_vk_source_destroy(&builder->device.host, set->source);
    dp_vk_version *newest = set->newest;
    set->newest = NULL;
    if (newest != set->live)
        dp_vk_cancel(builder, newest);
    DP_EACH (at, &set->versions) {
        dp_vk_version *version = DP_ITEM(at, dp_vk_version, in_set);
        dp_link_remove(at);
        version->set = NULL;
        dp_vk_retire_if_unused(builder, version);
    }
    dp_link_remove(&set->in_builder);
    dp_free(&builder->device.host, set);
}

dapple_status dapple_vk_release(dapple_vk_builder *builder, dapple_vk_set *set, dapple_error *error) {
    if (!set)
        return DAPPLE_OK;
    DP_TRY(check_unused(builder, set, error));
    release(builder, set);
    return DAPPLE_OK;
}

dapple_status dapple_vk_release_all(dapple_vk_builder *builder, dapple_error *error) {
    if (!builder)
        return DAPPLE_OK;
    DP_EACH (at, &builder->sets)
        DP_TRY(check_unused(builder, DP_ITEM(at, dapple_vk_set, in_builder), error));
    DP_EACH (at, &builder->sets)
        release(builder, DP_ITEM(at, dapple_vk_set, in_builder));
    return DAPPLE_OK;
}
