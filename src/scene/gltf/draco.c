#include "scene/gltf/draco.h"

static bool needs_decoding(const dp_gltf_primitive *primitive) {
    return primitive->wanted && primitive->draco && !primitive->decompressed && primitive->triangle_count;
}

#if DP_HAVE_DRACO

#include "base/memory.h"
#include "scene/gltf/buffers.h"
#include "scene/gltf/draco_decoder.h"
#include "scene/gltf/json.h"

#include <string.h>

typedef struct draco_job {
    dp_gltf_primitive *primitive;
    dapple_host *host;
    dp_bytes stream;
    dp_draco_mesh mesh;
    dapple_status status;
} draco_job;

/* Its number in the stream, or DAPPLE_NONE if Draco does not hold it or nothing here reads it. */
static uint32_t attribute_id(dp_gltf *gltf, const dp_gltf_primitive *primitive, const char *name) {
    if (strcmp(name, "POSITION") != 0 && strcmp(name, "NORMAL") != 0 && strcmp(name, "COLOR_0") != 0 &&
        strncmp(name, "TEXCOORD_", 9) != 0)
        return DAPPLE_NONE;
    return dp_json_count(gltf, dp_json_object(gltf, primitive->draco, "attributes"), name, DAPPLE_NONE);
}

static draco_job plan_job(dp_gltf *gltf, dp_gltf_primitive *primitive) {
    draco_job job = {.primitive = primitive, .host = &gltf->host};
    dp_json_need(gltf, primitive->draco, "bufferView");
    const uint32_t view = dp_json_reference(gltf, primitive->draco, "bufferView", "bufferViews");
    job.mesh.attributes = dp_keep(gltf, json_object_size(primitive->attributes), sizeof *job.mesh.attributes);
    if (dp_failed(gltf))
        return job;
    job.stream = dp_view_bytes(gltf, view);
    const char *name;
    const json_t *value;
    json_object_foreach((json_t *)primitive->attributes, name, value) {
        const uint32_t id = attribute_id(gltf, primitive, name);
        if (id != DAPPLE_NONE && dp_json_need(gltf, primitive->attributes, name))
            job.mesh.attributes[job.mesh.attribute_count++].id = id;
    }
    /* By the declared counts, so that a file past the limit is refused before any of it is decoded. */
    dp_count_decoded(gltf, primitive->json,
                     UINT64_C(12) *
                         (primitive->triangle_count + primitive->vertex_count * job.mesh.attribute_count));
    return job;
}

static void *allocate(void *host, size_t size) {
    return dp_alloc(host, size, 1);
}

static dapple_status run_job(void *context, size_t item, uint32_t worker, dapple_error *error) {
    (void)worker;
    draco_job *job = (draco_job *)context + item;
    job->status = dp_draco_decode(job->stream.data, job->stream.size,
                                  (dapple_allocator){.allocate = allocate, .user = job->host}, &job->mesh);
    return job->status == DAPPLE_ERROR_MEMORY ? DP_OUT_OF_MEMORY(error) : DAPPLE_OK;
}

static void adopt_arrays(dp_gltf *gltf, const dp_draco_mesh *mesh) {
    if (mesh->indices)
        dp_adopt(gltf, mesh->indices);
    for (size_t a = 0; a < mesh->attribute_count; a++)
        if (mesh->attributes[a].data)
            dp_adopt(gltf, mesh->attributes[a].data);
}

static dp_accessor wrap(const json_t *json, dp_draco_attribute array, uint32_t count) {
    return (dp_accessor){.json = json,
                         .count = count,
                         .width = array.width,
                         .component = array.component,
                         .view = DAPPLE_NONE,
                         .data = array.data,
                         .stride = (size_t)array.width * dp_component_size(array.component)};
}

/* Where the stream and the JSON differ on a count, renderers go by the stream. */
static void finish_job(dp_gltf *gltf, const draco_job *job) {
    dp_gltf_primitive *primitive = job->primitive;
    const dp_draco_mesh *mesh = &job->mesh;
    if (job->status != DAPPLE_OK || mesh->triangle_count == 0 || mesh->triangle_count > DAPPLE_MAX_TRIANGLES)
        dp_damaged(gltf, primitive->draco, NULL, "the compressed mesh is damaged or lacks an attribute");
    dp_accessor *made = dp_keep(gltf, json_object_size(primitive->attributes) + 1, sizeof *made);
    if (dp_failed(gltf))
        return;
    const dp_draco_attribute *next = mesh->attributes;
    dp_accessor *accessor = made;
    const char *name;
    const json_t *value;
    json_object_foreach((json_t *)primitive->attributes, name, value) {
        const dp_accessor *declared = dp_accessor_at(gltf, primitive->attributes, name);
        if (declared && attribute_id(gltf, primitive, name) != DAPPLE_NONE) {
            *accessor = wrap(declared->json, *next++, mesh->vertex_count);
            accessor->normalized = declared->normalized;
        }
        accessor++;
    }
    *accessor = wrap(primitive->draco, (dp_draco_attribute){0, DP_UINT32, 1, mesh->indices},
                     3 * mesh->triangle_count);
    primitive->decompressed = made;
    primitive->indices = accessor;
    primitive->topology = DAPPLE_TRIANGLE_LIST;
    primitive->triangle_count = mesh->triangle_count;
    primitive->vertex_count = mesh->vertex_count;
}

void dp_decompress_primitives(dp_gltf *gltf, dp_gltf_primitives *primitives, dp_workers *workers) {
    size_t count = 0;
    for (uint32_t p = 0; p < primitives->count; p++)
        count += needs_decoding(&primitives->items[p]);
    draco_job *jobs = count ? dp_keep(gltf, count, sizeof *jobs) : NULL;
    if (!jobs)
        return;
    for (uint32_t p = 0, planned = 0; p < primitives->count; p++)
        if (needs_decoding(&primitives->items[p]))
            jobs[planned++] = plan_job(gltf, &primitives->items[p]);
    dapple_error error;
    if (!dp_failed(gltf))
        dp_take_result(gltf, dp_parallel_for(workers, count, run_job, jobs, &error), &error);
    for (size_t j = 0; j < count; j++) {
        adopt_arrays(gltf, &jobs[j].mesh);
        finish_job(gltf, &jobs[j]);
    }
}

#else

void dp_decompress_primitives(dp_gltf *gltf, dp_gltf_primitives *primitives, dp_workers *workers) {
    (void)workers;
    for (uint32_t p = 0; p < primitives->count; p++)
        if (needs_decoding(&primitives->items[p]))
            dp_fail_at(gltf, DAPPLE_ERROR_UNSUPPORTED, primitives->items[p].draco, NULL,
                       "this build has no Draco; install libdraco-dev and build Dapple again");
}

#endif
