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

static RTCGeometry new_part(const dp_render_stage *stage, uint32_t number) {
    const dp_model *model = stage->model;
    const dp_part_source *source = &stage->sources[number];
    Part *part = &stage->parts[number];
    const uint32_t *indices = stage->indices + 3 * (size_t)part->first_triangle;
    RTCGeometry geometry = rtcNewGeometry(stage->renderer->own, RTC_GEOMETRY_TYPE_TRIANGLE);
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

static RTCScene new_shape(const dp_render_stage *stage, uint32_t shape) {
    RTCScene scene = new_scene(stage->renderer->own);
    for (uint32_t part = stage->first_parts[shape]; part < stage->first_parts[shape + 1]; part++)
        attach(scene, new_part(stage, part), part - stage->first_parts[shape]);
    rtcCommitScene(scene);
    return scene;
}

static dapple_status load_stage(dp_render_stage *stage, dapple_error *error) {
    const dp_model *model = stage->model;
    RTCDevice device = stage->renderer->own;
    stage->path = stage->set ? "filter" : "none";
    stage->own_rules = true;
    DP_TRY(dp_stage_sort(stage, error));
    DP_TRY(dp_stage_divide(stage, dp_divide_by_state, error));
    RTCScene *shapes = dp_alloc(&stage->renderer->host, model->shape_count, sizeof(RTCScene));
    if (!shapes)
        return DP_OUT_OF_MEMORY(error);
    for (uint32_t i = 0; i < model->shape_count; i++)
        shapes[i] = new_shape(stage, i);
    stage->own = new_scene(device);
    for (uint32_t i = 0; i < model->instance_count; i++) {
        RTCGeometry instance = rtcNewGeometry(device, RTC_GEOMETRY_TYPE_INSTANCE);
        rtcSetGeometryInstancedScene(instance, shapes[model->instance_shapes[i]]);
        rtcSetGeometryTransform(instance, 0, RTC_FORMAT_FLOAT3X4_ROW_MAJOR, &model->instances[i]);
        attach(stage->own, instance, i);
    }
    rtcCommitScene(stage->own);
    for (uint32_t i = 0; i < model->shape_count; i++)
        rtcReleaseScene(shapes[i]);
    dp_free(&stage->renderer->host, shapes);
    return check_device(device, error);
}

static void unload_stage(dp_render_stage *stage) {
    if (stage->own)
        rtcReleaseScene(stage->own);
}

const dp_backend_calls dp_embree_calls = {.open = open_embree,
                                          .close = close_embree,
                                          .load = load_stage,
                                          .unload = unload_stage,
                                          .draw = dp_embree_draw};
