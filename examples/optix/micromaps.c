/* Building a micromap array from a layout, and attaching it to geometry. */
#include "example.h"

micromaps build_micromaps(const optix_tracer *tracer, const dapple_layout *layout, const void *bytes) {
    /* cudaMalloc aligns to 256 bytes, which covers layout->alignment. */
    const CUdeviceptr upload = device_memory(bytes, layout->bytes);
    const OptixOpacityMicromapArrayBuildInput input = dapple_optix_array_input(layout, upload);

    OptixMicromapBufferSizes sizes;
    CHECK(optixOpacityMicromapArrayComputeMemoryUsage(tracer->context, &input, &sizes));
    const OptixMicromapBuffers buffers = {.output = device_memory(NULL, sizes.outputSizeInBytes),
                                          .outputSizeInBytes = sizes.outputSizeInBytes,
                                          .temp = device_memory(NULL, sizes.tempSizeInBytes),
                                          .tempSizeInBytes = sizes.tempSizeInBytes};
    CHECK(optixOpacityMicromapArrayBuild(tracer->context, NULL, &input, &buffers));
    return (micromaps){layout, upload, buffers.output};
}

OptixTraversableHandle build_meshes(const optix_tracer *tracer, const dapple_scene *scene,
                                    CUdeviceptr positions, const micromaps *attached, uint32_t build_flags) {
    static const unsigned geometry_flags = OPTIX_GEOMETRY_FLAG_REQUIRE_SINGLE_ANYHIT_CALL;
    OptixBuildInput *inputs = host_memory(scene->mesh_count * sizeof *inputs);
    CUdeviceptr *vertices = host_memory(scene->mesh_count * sizeof *vertices);
    for (uint32_t m = 0; m < scene->mesh_count; m++) {
        vertices[m] = positions;
        positions += scene->meshes[m].triangle_count * sizeof(float[3][3]);
        inputs[m].type = OPTIX_BUILD_INPUT_TYPE_TRIANGLES;
        OptixBuildInputTriangleArray *triangles = &inputs[m].triangleArray;
        triangles->vertexBuffers = &vertices[m];
        triangles->numVertices = 3 * scene->meshes[m].triangle_count;
        triangles->vertexFormat = OPTIX_VERTEX_FORMAT_FLOAT3;
        triangles->flags = &geometry_flags;
        triangles->numSbtRecords = 1;
        if (attached)
            triangles->opacityMicromap =
                dapple_optix_geometry_input(attached->layout, m, attached->upload, attached->array);
    }
    return build_accel(tracer, inputs, scene->mesh_count, build_flags);
}
