/* Brings device memory to the host: a finished bake, or the arrays of meshes that are to be baked to the
 * host. */
#include "vulkan/baker/baker.h"

#include "base/align.h"
#include "base/error.h"
#include "base/keys.h"

typedef struct transfer {
    VkDeviceAddress from; /* 0 for none */
    uint64_t bytes;
    const uint8_t *to; /* set by download() */
} transfer;

/* Return `span` to the host heap whether this succeeds or not. */
static dapple_status download(dapple_vk_baker *baker, dapple_vk_queue queue, transfer *transfers,
                              size_t count, dp_vk_span *span, dapple_error *error) {
    uint64_t bytes = 0;
    for (size_t i = 0; i < count; i++)
        bytes += transfers[i].from ? dp_align(transfers[i].bytes, 16) : 0;
    DP_TRY(dp_vk_heap_take(&baker->host_heap, DP_MAX(bytes, 1), span, error));
    dp_vk_steps steps = {.host = &baker->device.host};
    for (uint64_t i = 0, offset = 0; i < count; i++) {
        if (!transfers[i].from)
            continue;
        transfers[i].to = span->mapped + offset;
        dp_vk_steps_copy(&steps, offset == 0, span->address + offset, transfers[i].from, transfers[i].bytes);
        offset += dp_align(transfers[i].bytes, 16);
    }
    const dapple_status status = bytes ? dp_vk_run_steps(baker, queue, &steps, error) : DAPPLE_OK;
    dp_free(steps.host, steps.list);
    return status;
}

dapple_status dapple_vk_bake_download(dapple_vk_bake *bake, dapple_vk_queue queue, const dapple_host *host,
                                      dapple_set **set, dapple_error *error) {
    if (!set)
        return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT, "dapple_vk_bake_download needs `set`");
    *set = NULL;
    dapple_vk_bake_result result;
    DP_TRY(dapple_vk_bake_get_result(bake, &result, error));
    const dapple_vk_resident *resident = &result.resident;
    dapple_set arrays = resident->counts;
    dapple_mesh_map *meshes = dp_alloc(host, arrays.mesh_count, sizeof *meshes);
    if (!meshes)
        return DP_OUT_OF_MEMORY(error);
    const uint64_t index_size = arrays.mesh_count ? arrays.meshes->index_size : 0;
    transfer transfers[] = {
        {resident->address + resident->states, arrays.state_bytes, NULL},
        {resident->address + resident->records, arrays.record_count * sizeof(dapple_record), NULL},
        {resident->address + resident->indices, bake->steps.constants.triangle_count * index_size, NULL}};
    dp_vk_span span;
    dapple_status status = download(bake->baker, queue, transfers, DP_COUNT(transfers), &span, error);
    const uint8_t *indices = transfers[2].to;
    for (uint32_t m = 0; m < arrays.mesh_count; m++) {
        meshes[m] = arrays.meshes[m];
        meshes[m].indices = indices;
        indices = indices ? indices + meshes[m].triangle_count * index_size : NULL;
    }
    arrays.states = transfers[0].to;
    arrays.records = (const dapple_record *)(const void *)transfers[1].to;
    arrays.meshes = meshes;
    if (status == DAPPLE_OK)
        status = dapple_set_create(&arrays, host, set, error);
    dp_vk_heap_return(&bake->baker->host_heap, &span);
    dp_free(host, meshes);
    return status;
}

/* Copies of the meshes, in which arrays that were on the device point into `span`. */
typedef struct host_meshes {
    dapple_mesh *meshes;
    dapple_surface *variants;
    transfer *transfers; /* no two alike, as many meshes may draw on one large vertex buffer */
    uint32_t *numbers;   /* of the transfer for each array of each mesh */
    dp_vk_span span;
} host_meshes;

static void replace(const void **data, const transfer *done) {
    *data = done->from ? done->to : *data;
}

static dapple_status bring_meshes(dapple_vk_baker *baker, dapple_vk_queue queue, const dapple_vk_input *input,
                                  host_meshes *out, dapple_error *error) {
    const dapple_host *host = &baker->device.host;
    size_t array_count = 0, variant_count = 0;
    for (uint32_t m = 0; m < input->mesh_count; m++) {
        array_count += dp_vk_array_count(&input->meshes[m]);
        variant_count += input->meshes[m].variant_count;
    }
    out->meshes = dp_alloc(host, input->mesh_count, sizeof *out->meshes);
    out->variants = dp_alloc(host, variant_count, sizeof *out->variants);
    transfer *transfers = out->transfers = dp_alloc(host, array_count, sizeof *transfers);
    uint32_t *numbers = out->numbers = dp_alloc(host, array_count, sizeof *numbers), distinct;
    if (!out->meshes || !out->variants || !transfers || !numbers)
        return DP_OUT_OF_MEMORY(error);
    for (uint32_t m = 0, at = 0; m < input->mesh_count; m++)
        for (uint32_t a = 0; a < dp_vk_array_count(&input->meshes[m]); a++) {
            const dp_vk_array array = dp_vk_array_of(input, m, a);
            transfers[at++] = (transfer){
                array.address, array.count ? (array.count - 1) * array.stride + array.size : 0, NULL};
        }
    if (!dp_number_keys(host, transfers, (uint32_t)array_count, sizeof *transfers, numbers, &distinct))
        return DP_OUT_OF_MEMORY(error);
    for (size_t i = 0; i < array_count; i++)
        transfers[numbers[i]] = transfers[i];
    DP_TRY(download(baker, queue, transfers, distinct, &out->span, error));
    dapple_surface *variants = out->variants;
    for (uint32_t m = 0; m < input->mesh_count; m++) {
        dapple_mesh *mesh = &out->meshes[m];
        *mesh = input->meshes[m];
        replace(&mesh->indices, &transfers[numbers[0]]);
        mesh->levels = transfers[numbers[1]].from ? transfers[numbers[1]].to : mesh->levels;
        for (size_t s = 0; mesh->triangle_count && s <= mesh->variant_count; s++) {
            dapple_surface *surface = s ? &variants[s - 1] : &mesh->surface;
            *surface = s ? mesh->variants[s - 1] : mesh->surface;
            replace(&surface->uvs.data, &transfers[numbers[2 * s + 2]]);
            replace(&surface->vertex_alpha.data, &transfers[numbers[2 * s + 3]]);
        }
        mesh->variants = mesh->triangle_count ? variants : mesh->variants;
        variants += mesh->variant_count;
        numbers += dp_vk_array_count(mesh);
    }
    return DAPPLE_OK;
}

dapple_status dapple_vk_bake_to_host(dapple_vk_baker *baker, dapple_vk_queue queue,
                                     const dapple_vk_input *input, const dapple_bake_options *options,
                                     const dapple_host *host, dapple_set **set, dapple_bake_notes *notes,
                                     dapple_error *error) {
    if (!baker || !set)
        return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT, "dapple_vk_bake_to_host needs `baker` and `set`");
    *set = NULL;
    DP_TRY(dp_vk_check_input(input, error));
    dapple_bake_options with_backend = options ? *options : dapple_default_bake_options();
    const dp_vk_backend callers = baker->backend; /* from an earlier dapple_vk_get_backend() */
    with_backend.backend = dapple_vk_get_backend(baker, queue, input->images, input->image_count);
    host_meshes brought = {0};
    dapple_status status = input->arrays ? bring_meshes(baker, queue, input, &brought, error) : DAPPLE_OK;
    if (status == DAPPLE_OK)
        status = dapple_bake(input->arrays ? brought.meshes : input->meshes, input->mesh_count, &with_backend,
                             host, set, notes, error);
    baker->backend = callers;
    dp_vk_heap_return(&baker->host_heap, &brought.span);
    dp_free(&baker->device.host, brought.meshes);
    dp_free(&baker->device.host, brought.variants);
    dp_free(&baker->device.host, brought.transfers);
    dp_free(&baker->device.host, brought.numbers);
    return status;
}
