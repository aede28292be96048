/* Building Embree's scenes. */
#include "render/cpu/embree.h"

#include "base/error.h"
#include "base/memory.h"

#include <stdio.h>

static dapple_status check_device(RTCDevice device, dapple_error *error) {
    const enum RTCError code = rtcGetDeviceError(device);
    if (code == RTC_ERROR_OUT_OF_MEMORY)
        return DP_OUT_OF_MEMORY(error);
    return code == RTC_ERROR_NONE
               ? DAPPLE_OK
               : DP_FAIL(error, DAPPLE_ERROR_DEVICE, "Embree failed with error %d", (int)code);
}

static dapple_status open_embree(dp_renderer *renderer, dapple_error *error) {
    char config[32];
    snprintf(config, sizeof config, "threads=%u", renderer->host.threads);
    RTCDevice device = rtcNewDevice(config);
    renderer->own = device;
    DP_TRY(check_device(device, error));
    if (!rtcGetDeviceProperty(device, RTC_DEVICE_PROPERTY_FILTER_FUNCTION_SUPPORTED) ||
        rtcGetDeviceProperty(device, RTC_DEVICE_PROPERTY_BACKFACE_CULLING_ENABLED))
        return DP_FAIL(
            error, DAPPLE_ERROR_UNSUPPORTED,
            "this Embree lacks filter functions or culls back faces; use one with default options");
    const int version = (int)rtcGetDeviceProperty(device, RTC_DEVICE_PROPERTY_VERSION);
    snprintf(renderer->device, sizeof renderer->device, "Embree %d.%d.%d", version / 10000,
             version / 100 % 100, version % 100);
    return DAPPLE_OK;
}

static void close_embree(dp_renderer *renderer) {
    if (renderer->own)
        rtcReleaseDevice(renderer->own);
}

/* Robust traversal makes a ray's hits independent of the tree, which differs with micromaps on. */
static RTCScene new_scene(RTCDevice device) {
    RTCScene scene = rtcNewScene(device);
#if DP_EMBREE_MAJOR >= 4
    rtcSetSceneFlags(scene, RTC_SCENE_FLAG_ROBUST | RTC_SCENE_FLAG_FILTER_FUNCTION_IN_ARGUMENTS);
#else
    rtcSetSceneFlags(scene, RTC_SCENE_FLAG_ROBUST | RTC_SCENE_FLAG_CONTEXT_FILTER_FUNCTION);
#endif
    return scene;
}

static void attach(RTCScene scene, RTCGeometry geometry, uint32_t number) {
    rtcCommitGeometry(geometry);
    rtcAttachGeometryByID(scene, geometry, number);
    rtcReleaseGeometry(geometry);
}

static RTCGeometry new_part(const dp_accel *accel, uint32_t number) {
    const dp_model *model = accel->model;
    const dp_part_source *source = &accel->sources[number];
    Part *part = &accel->parts[number];
    const uint32_t *indices = accel->indices + 3 * (size_t)part->first_triangle;
    RTCGeometry geometry = rtcNewGeometry(accel->renderer->own, RTC_GEOMETRY_TYPE_TRIANGLE);
    rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3, model->vertices, 0,
                               sizeof(Vertex), model->vertex_count);
    rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3, indices, 0,
                               3 * sizeof *indices, source->triangle_count);
    rtcSetGeometryUserData(geometry, part);
    if (!part->opaque) {
        rtcSetGeometryIntersectFilterFunction(geometry, dp_embree_filter);
        rtcSetGeometryOccludedFilterFunction(geometry, dp_embree_filter);
    }
    return geometry;
}

static RTCScene new_blas(const dp_accel *accel, uint32_t blas) {
    RTCScene scene = new_scene(accel->renderer->own);
    for (uint32_t part = accel->first_parts[blas]; part < accel->first_parts[blas + 1]; part++)
        attach(scene, new_part(accel, part), part - accel->first_parts[blas]);
    rtcCommitScene(scene);
    return scene;
}

static dapple_status load_accel(dp_accel *accel, dapple_error *error) {
    const dp_model *model = accel->model;
    RTCDevice device = accel->renderer->own;
    accel->path = accel->set ? "filter" : "none";
    accel->tracer_applies_rules = true;
    DP_TRY(dp_accel_sort(accel, error));
    DP_TRY(dp_accel_divide(accel, dp_divide_by_state, error));
    RTCScene *blases = dp_alloc(&accel->renderer->host, model->blas_count, sizeof(RTCScene));
    if (!blases)
        return DP_OUT_OF_MEMORY(error);
    for (uint32_t i = 0; i < model->blas_count; i++)
        blases[i] = new_blas(accel, i);
    accel->own = new_scene(device);
    for (uint32_t i = 0; i < model->instance_count; i++) {
        RTCGeometry instance = rtcNewGeometry(device, RTC_GEOMETRY_TYPE_INSTANCE);
        rtcSetGeometryInstancedScene(instance, blases[model->instance_blases[i]]);
        rtcSetGeometryTransform(instance, 0, RTC_FORMAT_FLOAT3X4_ROW_MAJOR, &model->instances[i]);
        attach(accel->own, instance, i);
    }
    rtcCommitScene(accel->own);
    for (uint32_t i = 0; i < model->blas_count; i++)
        rtcReleaseScene(blases[i]);
    dp_free(&accel->renderer->host, blases);
    return check_device(device, error);
}

static void unload_accel(dp_accel *accel) {
    if (accel->own)
        rtcReleaseScene(accel->own);
}

const dp_backend_calls dp_embree_calls = {.open = open_embree,
                                          .close = close_embree,
                                          .load = load_accel,
                                          .unload = unload_accel,
                                          .draw = dp_embree_draw};
