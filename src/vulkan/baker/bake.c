/* Sizes a bake, lays its memory out, and lists its steps. */
#include "vulkan/baker/baker.h"

#include "base/align.h"
#include "base/error.h"
#include "shared/material.h"

#include <dapple/check.h>

#include <inttypes.h>
#include <string.h>

/* The shaders count bytes in 31 bits, and a sum that has passed that stays at the highest. */
#define MOST_BYTES 0x7ffffffeu
#define MOST_WORDS (1u << 29)

/* The default cap, for levels that only the device will know. It is the CPU baker's rule for a default size.
 */
#define BYTES_PER_TEXEL 4
#define BYTES_PER_TRIANGLE 16
#define LEAST_DEFAULT_BYTES (256u << 10)

/* Packing in place needs spare room of one wave, and each wave costs a barrier. A wave may be as large as the
 * mips' copies, which lie in that room until then, and a byte for each texel, but at least this much more. */
#define LEAST_WAVE_BYTES (96u << 10)

/* A barrier takes as long as moving about this many words, so more than a few waves must be this large. */
#define WAVE_WORDS (256u << 10)
#define FEW_WAVES 4
#define MOST_WAVES 16

/* Offsets within a bake's three memories. */
typedef struct layout {
    dp_vk_tables tables;
    dp_vk_bake_constants constants; /* the addresses are offsets */
    bool has_2_state, mips_are_in_output;
    uint64_t index_bytes;
    uint64_t counts_bytes, uploaded_bytes; /* the latter are the tables and then the totals */
    uint64_t staged_tables, staged_entries;
    dapple_vk_bake_sizes sizes;
} layout;

static uint64_t take(uint64_t *size, uint64_t bytes, uint64_t alignment) {
    const uint64_t offset = dp_align(*size, alignment);
    *size = offset + dp_align(bytes, 16);
    return offset;
}

/* The most that the triangles can want, if none is settled early or shared. */
typedef struct demand {
    uint64_t words;
    uint64_t known_bytes; /* of the meshes whose levels the host knows */
    bool has_open_levels, has_2_state;
} demand;

static void add_demand(demand *sum, uint64_t triangles, uint32_t level, dapple_format format, bool known) {
    sum->words += triangles * DP_MAX((1u << 2 * level) / 16, 1);
    sum->known_bytes += known ? triangles * (dapple_record_bytes(level, format) + sizeof(dapple_record)) : 0;
    sum->has_open_levels |= !known;
    sum->has_2_state |= format == DAPPLE_FORMAT_2_STATE;
}

static dapple_status find_demand(const dp_vk_tables *tables, demand *sum, dapple_error *error) {
    for (uint32_t m = 0; m < tables->input->mesh_count; m++) {
        const dapple_mesh *mesh = &tables->input->meshes[m];
        if (mesh->triangle_count == 0)
            continue;
        const dp_vk_array levels = dp_vk_array_of(tables->input, m, 1);
        const dapple_level_rule rule = mesh->surface.material->level_rule;
        const uint32_t highest = dp_vk_highest_level(tables, m);
        const dapple_format format = dp_mesh_format(mesh);
        if (!levels.size && rule == DAPPLE_LEVEL_BY_VALUE)
            return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT,
                           "meshes[%" PRIu32
                           "]: levels by value need a bake to the host; set material->level_rule "
                           "to DAPPLE_LEVEL_BY_FOOTPRINT, or call dapple_vk_bake_to_host",
                           m);
        if (!levels.data)
            add_demand(sum, mesh->triangle_count, highest, format,
                       !levels.size && rule == DAPPLE_LEVEL_FIXED);
        for (uint32_t t = 0; levels.data && t < mesh->triangle_count; t++)
            add_demand(sum, 1, DP_MIN(mesh->levels[t], highest), format, true);
    }
    return DAPPLE_OK;
}

static dapple_status set_cap(layout *l, const dp_vk_request *request, uint64_t texels, dapple_error *error) {
    demand wanted = {0};
    DP_TRY(find_demand(&l->tables, &wanted, error));
    const uint64_t triangles = l->tables.triangle_count;
    l->index_bytes = triangles * (triangles > DP_VK_SHORT_RECORDS ? 4 : 2);
    uint64_t bytes = wanted.known_bytes;
    if (request->options.max_bytes && request->options.max_bytes < l->index_bytes)
        return DP_FAIL(error, DAPPLE_ERROR_LIMIT,
                       "options->max_bytes is %" PRIu64 ", but the indices alone may take %" PRIu64,
                       request->options.max_bytes, l->index_bytes);
    if (request->options.max_bytes)
        bytes = request->options.max_bytes - l->index_bytes;
    else if (wanted.has_open_levels)
        bytes += DP_MAX(BYTES_PER_TEXEL * texels + BYTES_PER_TRIANGLE * triangles, LEAST_DEFAULT_BYTES);
    dp_vk_bake_constants *c = &l->constants;
    c->max_bytes = request->purpose == DP_VK_RESIDENT ? (uint32_t)DP_MIN(bytes, MOST_BYTES) : MOST_BYTES;
    /* Words have two bits to a state in either format, and even a job with no record has one. */
    const uint64_t words = c->max_bytes / (wanted.has_2_state ? 2 : 4) + triangles;
    c->max_words = (uint32_t)DP_MIN(DP_MIN(words, wanted.words), MOST_WORDS);
    l->has_2_state = wanted.has_2_state;
    return DAPPLE_OK;
}

static void choose_waves(layout *l, const dp_vk_mips *mips) {
    dp_vk_bake_constants *c = &l->constants;
    const uint32_t packed = DP_MIN(c->max_words, c->max_bytes / 4 + 1);
    const uint64_t mip_words = mips->device_bytes / 4;
    const uint64_t allowed = mip_words + DP_MAX(mips->texels, LEAST_WAVE_BYTES) / 4;
    const uint32_t most_waves = DP_MIN(DP_MAX(packed / WAVE_WORDS, FEW_WAVES), MOST_WAVES);
    const uint32_t waves =
        DP_MIN(dp_vk_groups_for(packed, (uint32_t)DP_MIN(allowed, MOST_WORDS)), most_waves);
    l->mips_are_in_output = mip_words <= packed;
    const uint32_t words = dp_vk_groups_for(packed, DP_MAX(waves, 1));
    c->wave_words = (uint32_t)dp_align(l->mips_are_in_output ? DP_MAX(words, mip_words) : words, DP_VK_GROUP);
}

static void lay_out_triangles(layout *l, const dp_vk_request *request) {
    dp_vk_bake_constants *c = &l->constants;
    dapple_vk_bake_sizes *sizes = &l->sizes;
    const uint64_t triangles = c->triangle_count = l->tables.triangle_count;
    c->mesh_count = request->input->mesh_count;
    c->two = 2;
    dp_vk_count_groups(c);
    l->counts_bytes = sizeof(dp_vk_counts) + (uint64_t)c->mesh_count * DP_VK_LEVELS * 4;

    c->meshes = take(&sizes->scratch, l->tables.bytes, 16);
    c->totals = take(&sizes->scratch, DP_VK_COUNTS_START + l->counts_bytes, 16);
    l->uploaded_bytes = sizes->scratch - c->meshes;
    const uint64_t starts = DP_MIN(1u << dp_vk_start_bits(c->triangle_count), c->max_words);
    c->sums = take(&sizes->scratch, (c->scan_groups * 5ull + starts) * 4, 16);
    c->entries = take(&sizes->scratch, triangles * 4, 16);
    c->firsts = take(&sizes->scratch, triangles * 4 + 4, 16);
    c->hashes = take(&sizes->scratch, triangles * 4, 16);
    l->staged_tables = take(&sizes->staging, l->uploaded_bytes, 16);
    if (request->purpose == DP_VK_STATES_ONLY) {
        l->staged_entries = take(&sizes->staging, c->hashes - c->entries, 16);
        c->work = take(&sizes->staging, c->max_words * 4ull, 16);
        c->records = take(&sizes->output, triangles * sizeof(dapple_record), DP_VK_ALIGNMENT);
        return;
    }
    c->flags = DP_VK_SHARE_UVS | (request->options.lookup ? DP_VK_LOOKUP : 0) |
               DP_MIN(request->options.min_level, DAPPLE_MAX_LEVEL) << DP_VK_MIN_LEVEL_SHIFT;
    const uint64_t wave_bytes = c->wave_words * 4ull;
    c->states = take(&sizes->output, wave_bytes + c->max_words * 4ull, DP_VK_ALIGNMENT);
    c->work = c->states + wave_bytes;
    c->records = take(&sizes->output, triangles * sizeof(dapple_record), DP_VK_ALIGNMENT);
    c->indices = take(&sizes->output,
                      request->options.lookup
                          ? dp_vk_lookup_start(c->triangle_count) * 4ull + triangles * sizeof(dapple_record)
                          : triangles * 4,
                      DP_VK_ALIGNMENT);
}

/* `mips` are the bake's own: listed, and open unless only the sizes are wanted. Free the tables' offsets
 * whether this succeeds or not. */
static dapple_status lay_out(layout *l, const dp_vk_request *request, dp_vk_mips *mips,
                             const dapple_host *host, dapple_error *error) {
    *l = (layout){
        .tables = {.input = request->input, .limits = request->options.limits, .modes = request->modes}};
    dp_vk_mips_lay_out(mips);
    take(&l->sizes.staging, mips->staging_bytes, 16);
    if (request->purpose == DP_VK_MIPS_ONLY) {
        l->sizes.scratch = mips->device_bytes;
        return DAPPLE_OK;
    }
    if (request->options.limits)
        DP_TRY(dapple_check_limits(request->options.limits, error));
    DP_TRY(dp_vk_tables_lay_out(&l->tables, host, error));
    DP_TRY(set_cap(l, request, mips->texels, error));
    choose_waves(l, mips);
    l->sizes.scratch = l->mips_are_in_output ? 0 : mips->device_bytes;
    lay_out_triangles(l, request);
    return DAPPLE_OK;
}

dapple_status dapple_vk_get_bake_sizes(const dapple_vk_baker *baker, const dapple_vk_input *input,
                                       const dapple_vk_bake_options *options, dapple_vk_bake_sizes *sizes,
                                       dapple_error *error) {
    if (!baker || !sizes)
        return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT, "dapple_vk_get_bake_sizes needs `baker` and `sizes`");
    DP_TRY(dp_vk_check_input(input, error));
    const dp_vk_request request = {.input = input,
                                   .options = options ? *options : (dapple_vk_bake_options){0}};
    dp_vk_mips mips;
    layout l = {0};
    dapple_status status = dp_vk_mips_list(&mips, input, &baker->device.host, error);
    if (status == DAPPLE_OK)
        status = lay_out(&l, &request, &mips, &baker->device.host, error);
    *sizes = l.sizes;
    dp_free(&baker->device.host, l.tables.offsets);
    dp_vk_mips_destroy(&mips);
    return status;
}

static dapple_status take_memory(dp_vk_heap *heap, dapple_vk_region given, const char *name, uint64_t size,
                                 dp_vk_span *span, dapple_error *error) {
    if (!given.buffer)
        return dp_vk_heap_take(heap, size, span, error);
    if (!given.address || (given.address + given.offset) % DP_VK_ALIGNMENT || given.size < size)
        return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT,
                       "options->%s needs %" PRIu64 " bytes at an address that is a multiple of %d; see "
                       "dapple_vk_get_bake_sizes",
                       name, size, DP_VK_ALIGNMENT);
    *span = (dp_vk_span){.buffer = given.buffer,
                         .offset = given.offset,
                         .size = size,
                         .address = given.address + given.offset};
    return DAPPLE_OK;
}

static dp_vk_bake_constants place_constants(dp_vk_bake_constants c, const dapple_vk_bake *bake,
                                            dp_vk_purpose purpose) {
    dp_vk_address *const in_scratch[] = {&c.meshes, &c.totals, &c.sums, &c.entries, &c.firsts, &c.hashes};
    for (size_t i = 0; i < DP_COUNT(in_scratch); i++)
        *in_scratch[i] += bake->scratch.address;
    c.work += purpose == DP_VK_STATES_ONLY ? bake->staging.address : bake->output.address;
    c.states += bake->output.address;
    c.records += bake->output.address;
    c.indices += bake->output.address;
    return c;
}

static dapple_status note_meshes(dapple_vk_bake *bake, const dapple_vk_input *input, dapple_error *error) {
    bake->meshes = dp_alloc_zero(bake->steps.host, input->mesh_count, sizeof *bake->meshes);
    if (!bake->meshes)
        return DP_OUT_OF_MEMORY(error);
    bake->mesh_count = input->mesh_count;
    for (uint32_t m = 0; m < input->mesh_count; m++)
        if (input->meshes[m].triangle_count)
            bake->meshes[m] =
                (dp_vk_baked_mesh){input->meshes[m].triangle_count, dp_mesh_format(&input->meshes[m])};
    return DAPPLE_OK;
}

static dapple_status add_steps(dapple_vk_bake *bake, const dp_vk_request *request, layout *l,
                               dapple_error *error) {
    dp_vk_steps *steps = &bake->steps;
    const dp_vk_bake_constants *c = &steps->constants;
    const dp_vk_span *staging = &bake->staging;
    const bool has_triangles = l->tables.triangle_count > 0;
    if (has_triangles) {
        dp_vk_steps_copy(steps, false, c->meshes, staging->address + l->staged_tables, l->uploaded_bytes);
        if (c->flags & DP_VK_SHARE_UVS)
            dp_vk_steps_copy(steps, false, c->records, 0, c->triangle_count * sizeof(dapple_record));
    }
    bake->has_bad_image = memset(staging->mapped, 0, sizeof *bake->has_bad_image);
    if (bake->mips.count)
        DP_TRY(dp_vk_mips_place(&bake->mips, l->mips_are_in_output ? c->states : bake->scratch.address,
                                *staging, &bake->baker->pipelines, &bake->image_sets, steps, error));
    if (request->purpose == DP_VK_MIPS_ONLY)
        return DAPPLE_OK;
    /* The counts come back to where their zeros were uploaded from. */
    const uint64_t staged_totals = l->staged_tables + (c->totals - c->meshes);
    dp_vk_totals *totals = memset(staging->mapped + staged_totals, 0, DP_VK_COUNTS_START + l->counts_bytes);
    bake->counts = &totals->counts;
    bake->counts_address = staging->address + staged_totals + DP_VK_COUNTS_START;
    if (!has_triangles)
        return DAPPLE_OK;
    DP_TRY(dp_vk_tables_write(&l->tables, request->mips ? request->mips : &bake->mips,
                              staging->mapped + l->staged_tables, c->meshes, steps->host, error));
    dp_vk_add_classifying(bake, &l->tables);
    if (request->purpose == DP_VK_RESIDENT) {
        dp_vk_add_packing(bake, l->has_2_state);
        totals->read_back = bake->counts_address;
    } else {
        dp_vk_steps_copy(steps, true, staging->address + l->staged_entries, c->entries,
                         c->hashes - c->entries);
        bake->entries = (const uint32_t *)(void *)(staging->mapped + l->staged_entries);
        bake->firsts = bake->entries + (c->firsts - c->entries) / 4;
        bake->words = staging->mapped + l->constants.work;
    }
    return DAPPLE_OK;
}

static dapple_status fill(dapple_vk_bake *bake, const dp_vk_request *request, layout *l,
                          dapple_error *error) {
    dapple_vk_baker *baker = bake->baker;
    if (!request->mips) {
        DP_TRY(dp_vk_mips_list(&bake->mips, request->input, bake->steps.host, error));
        bake->mips.driver = request->driver;
        DP_TRY(dp_vk_mips_open(&bake->mips, error));
    }
    DP_TRY(lay_out(l, request, &bake->mips, bake->steps.host, error));
    DP_TRY(take_memory(&baker->device_heap, request->options.scratch, "scratch", l->sizes.scratch,
                       &bake->scratch, error));
    DP_TRY(take_memory(&baker->device_heap, request->options.output, "output", l->sizes.output, &bake->output,
                       error));
    DP_TRY(dp_vk_heap_take(&baker->host_heap, l->sizes.staging, &bake->staging, error));
    DP_TRY(dp_vk_image_sets_take(&baker->pipelines, bake->mips.image_count, &bake->image_sets, error));
    bake->steps.constants = place_constants(l->constants, bake, request->purpose);
    bake->index_bytes = l->index_bytes;
    DP_TRY(add_steps(bake, request, l, error));
    if (bake->steps.out_of_memory)
        return DP_OUT_OF_MEMORY(error);
    if (request->purpose != DP_VK_RESIDENT)
        return DAPPLE_OK;
    dp_vk_mips_destroy(&bake->mips);
    return note_meshes(bake, request->input, error);
}

dapple_status dp_vk_bake_create(dapple_vk_baker *baker, const dp_vk_request *request, dapple_vk_bake **bake,
                                dapple_error *error) {
    const dapple_host *host = &baker->device.host;
    dapple_vk_bake *made = dp_alloc_zero(host, 1, sizeof *made);
    if (!made)
        return DP_OUT_OF_MEMORY(error);
    dp_link_init(&made->link);
    made->baker = baker;
    made->steps.host = host;
    layout l = {0};
    const dapple_status status = fill(made, request, &l, error);
    dp_free(host, l.tables.offsets);
    if (status == DAPPLE_OK)
        *bake = made;
    else
        dp_vk_bake_destroy(made);
    return status;
}

void dp_vk_bake_destroy(dapple_vk_bake *bake) {
    if (!bake)
        return;
    dapple_vk_baker *baker = bake->baker;
    const dapple_host *host = &baker->device.host;
    dp_link_remove(&bake->link);
    dp_vk_mips_destroy(&bake->mips);
    dp_vk_image_sets_return(&baker->pipelines, &bake->image_sets);
    dp_vk_heap_return(&baker->device_heap, &bake->scratch);
    dp_vk_heap_return(&baker->device_heap, &bake->output);
    dp_vk_heap_return(&baker->host_heap, &bake->staging);
    dp_free(host, bake->steps.list);
    dp_free(host, bake->meshes);
    dp_free(host, bake->result_memory);
    dp_free(host, bake);
}
