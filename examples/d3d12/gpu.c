#define INITGUID
#include "gpu.h"

#include <stdio.h>
#include <stdlib.h>

void exit_with_error(const char *message) {
    fprintf(stderr, "error: %s\n", message);
    exit(EXIT_FAILURE);
}

/* Where a call puts a new object, so that close_gpu finds it. */
static void **new_object(d3d12_gpu *gpu) {
    if (gpu->object_count == MAX_OBJECTS)
        exit_with_error("too many objects for this example");
    return (void **)&gpu->objects[gpu->object_count++];
}

static void *last_object(const d3d12_gpu *gpu) {
    return gpu->objects[gpu->object_count - 1];
}

void open_gpu(d3d12_gpu *gpu) {
    *gpu = (d3d12_gpu){0};
    CHECK_HR(D3D12CreateDevice(NULL, D3D_FEATURE_LEVEL_11_0, &IID_ID3D12Device5, new_object(gpu)));
    ID3D12Device5 *device = gpu->device = last_object(gpu);
    D3D12_FEATURE_DATA_D3D12_OPTIONS5 options = {0};
    CHECK_HR(
        ID3D12Device5_CheckFeatureSupport(device, D3D12_FEATURE_D3D12_OPTIONS5, &options, sizeof options));
    if (options.RaytracingTier < D3D12_RAYTRACING_TIER_1_2)
        exit_with_error("the device lacks DXR 1.2, and so has no opacity micromaps");
    const D3D12_COMMAND_QUEUE_DESC queue = {.Type = D3D12_COMMAND_LIST_TYPE_DIRECT};
    CHECK_HR(ID3D12Device5_CreateCommandQueue(device, &queue, &IID_ID3D12CommandQueue, new_object(gpu)));
    gpu->queue = last_object(gpu);
    CHECK_HR(ID3D12Device5_CreateFence(device, 0, D3D12_FENCE_FLAG_NONE, &IID_ID3D12Fence, new_object(gpu)));
    gpu->fence = last_object(gpu);
    CHECK_HR(ID3D12Device5_CreateCommandAllocator(device, queue.Type, &IID_ID3D12CommandAllocator,
                                                  new_object(gpu)));
    ID3D12CommandAllocator *allocator = last_object(gpu);
    CHECK_HR(ID3D12Device5_CreateCommandList(device, 0, queue.Type, allocator, NULL,
                                             &IID_ID3D12GraphicsCommandList4, new_object(gpu)));
    gpu->commands = last_object(gpu);
}

void close_gpu(d3d12_gpu *gpu) {
    while (gpu->object_count) {
        IUnknown *object = gpu->objects[--gpu->object_count];
        object->lpVtbl->Release(object);
    }
}

void finish_commands(d3d12_gpu *gpu) {
    CHECK_HR(ID3D12GraphicsCommandList4_Close(gpu->commands));
    ID3D12CommandQueue_ExecuteCommandLists(gpu->queue, 1, (ID3D12CommandList **)&gpu->commands);
    CHECK_HR(ID3D12CommandQueue_Signal(gpu->queue, gpu->fence, 1));
    CHECK_HR(ID3D12Fence_SetEventOnCompletion(gpu->fence, 1, NULL)); /* with no event, it waits */
}

static ID3D12Resource *create_buffer(d3d12_gpu *gpu, uint64_t size, D3D12_HEAP_TYPE type,
                                     D3D12_RESOURCE_STATES state) {
    const D3D12_HEAP_PROPERTIES heap = {.Type = type};
    const D3D12_RESOURCE_DESC desc = {.Dimension = D3D12_RESOURCE_DIMENSION_BUFFER,
                                      .Width = size ? size : 1,
                                      .Height = 1,
                                      .DepthOrArraySize = 1,
                                      .MipLevels = 1,
                                      .SampleDesc.Count = 1,
                                      .Layout = D3D12_TEXTURE_LAYOUT_ROW_MAJOR,
                                      .Flags = type == D3D12_HEAP_TYPE_DEFAULT
                                                   ? D3D12_RESOURCE_FLAG_ALLOW_UNORDERED_ACCESS
                                                   : D3D12_RESOURCE_FLAG_NONE};
    CHECK_HR(ID3D12Device5_CreateCommittedResource(gpu->device, &heap, D3D12_HEAP_FLAG_NONE, &desc, state,
                                                   NULL, &IID_ID3D12Resource, new_object(gpu)));
    return last_object(gpu);
}

D3D12_GPU_VIRTUAL_ADDRESS create_upload(d3d12_gpu *gpu, uint64_t size, void **mapped) {
    ID3D12Resource *buffer =
        create_buffer(gpu, size, D3D12_HEAP_TYPE_UPLOAD, D3D12_RESOURCE_STATE_GENERIC_READ);
    CHECK_HR(ID3D12Resource_Map(buffer, 0, NULL, mapped));
    return ID3D12Resource_GetGPUVirtualAddress(buffer);
}

D3D12_GPU_VIRTUAL_ADDRESS upload_bytes(d3d12_gpu *gpu, const void *bytes, size_t size) {
    void *mapped;
    const D3D12_GPU_VIRTUAL_ADDRESS address = create_upload(gpu, size, &mapped);
    memcpy(mapped, bytes, size);
    return address;
}

D3D12_GPU_VIRTUAL_ADDRESS
build_structure(d3d12_gpu *gpu, const D3D12_BUILD_RAYTRACING_ACCELERATION_STRUCTURE_INPUTS *inputs) {
    D3D12_RAYTRACING_ACCELERATION_STRUCTURE_PREBUILD_INFO sizes;
    ID3D12Device5_GetRaytracingAccelerationStructurePrebuildInfo(gpu->device, inputs, &sizes);
    ID3D12Resource *result = create_buffer(gpu, sizes.ResultDataMaxSizeInBytes, D3D12_HEAP_TYPE_DEFAULT,
                                           D3D12_RESOURCE_STATE_RAYTRACING_ACCELERATION_STRUCTURE);
    ID3D12Resource *scratch = create_buffer(gpu, sizes.ScratchDataSizeInBytes, D3D12_HEAP_TYPE_DEFAULT,
                                            D3D12_RESOURCE_STATE_COMMON);
    const D3D12_BUILD_RAYTRACING_ACCELERATION_STRUCTURE_DESC build = {
        .DestAccelerationStructureData = ID3D12Resource_GetGPUVirtualAddress(result),
        .Inputs = *inputs,
        .ScratchAccelerationStructureData = ID3D12Resource_GetGPUVirtualAddress(scratch)};
    const D3D12_RESOURCE_BARRIER barrier = {.Type = D3D12_RESOURCE_BARRIER_TYPE_UAV, .UAV.pResource = result};
    ID3D12GraphicsCommandList4_BuildRaytracingAccelerationStructure(gpu->commands, &build, 0, NULL);
    ID3D12GraphicsCommandList4_ResourceBarrier(gpu->commands, 1, &barrier);
    return build.DestAccelerationStructureData;
}

static void bind_pipeline(d3d12_gpu *gpu, D3D12_SHADER_BYTECODE shader) {
    const D3D12_ROOT_PARAMETER parameters[] = {
        {.ParameterType = D3D12_ROOT_PARAMETER_TYPE_SRV},
        {.ParameterType = D3D12_ROOT_PARAMETER_TYPE_SRV, .Descriptor.ShaderRegister = 1},
        {.ParameterType = D3D12_ROOT_PARAMETER_TYPE_UAV}};
    const D3D12_ROOT_SIGNATURE_DESC root = {.NumParameters = 3, .pParameters = parameters};
    CHECK_HR(
        D3D12SerializeRootSignature(&root, D3D_ROOT_SIGNATURE_VERSION_1, (ID3DBlob **)new_object(gpu), NULL));
    ID3DBlob *blob = last_object(gpu);
    CHECK_HR(ID3D12Device5_CreateRootSignature(gpu->device, 0, ID3D10Blob_GetBufferPointer(blob),
                                               ID3D10Blob_GetBufferSize(blob), &IID_ID3D12RootSignature,
                                               new_object(gpu)));
    const D3D12_COMPUTE_PIPELINE_STATE_DESC pipeline = {.pRootSignature = last_object(gpu), .CS = shader};
    CHECK_HR(ID3D12Device5_CreateComputePipelineState(gpu->device, &pipeline, &IID_ID3D12PipelineState,
                                                      new_object(gpu)));
    ID3D12GraphicsCommandList4_SetComputeRootSignature(gpu->commands, pipeline.pRootSignature);
    ID3D12GraphicsCommandList4_SetPipelineState(gpu->commands, last_object(gpu));
}

const uint32_t *dispatch(d3d12_gpu *gpu, D3D12_SHADER_BYTECODE shader, D3D12_GPU_VIRTUAL_ADDRESS t0,
                         D3D12_GPU_VIRTUAL_ADDRESS t1, uint32_t width, uint32_t height) {
    const uint64_t size = sizeof(uint32_t) * width * height;
    ID3D12Resource *output = create_buffer(gpu, size, D3D12_HEAP_TYPE_DEFAULT, D3D12_RESOURCE_STATE_COMMON);
    ID3D12Resource *readback =
        create_buffer(gpu, size, D3D12_HEAP_TYPE_READBACK, D3D12_RESOURCE_STATE_COPY_DEST);
    const D3D12_RESOURCE_BARRIER barrier = {
        .Type = D3D12_RESOURCE_BARRIER_TYPE_TRANSITION,
        .Transition = {output, 0, D3D12_RESOURCE_STATE_UNORDERED_ACCESS, D3D12_RESOURCE_STATE_COPY_SOURCE}};
    bind_pipeline(gpu, shader);
    ID3D12GraphicsCommandList4_SetComputeRootShaderResourceView(gpu->commands, 0, t0);
    ID3D12GraphicsCommandList4_SetComputeRootShaderResourceView(gpu->commands, 1, t1);
    ID3D12GraphicsCommandList4_SetComputeRootUnorderedAccessView(gpu->commands, 2,
                                                                 ID3D12Resource_GetGPUVirtualAddress(output));
    ID3D12GraphicsCommandList4_Dispatch(gpu->commands, width / 8, height / 8, 1);
    ID3D12GraphicsCommandList4_ResourceBarrier(gpu->commands, 1, &barrier);
    ID3D12GraphicsCommandList4_CopyResource(gpu->commands, readback, output);
    void *mapped;
    CHECK_HR(ID3D12Resource_Map(readback, 0, NULL, &mapped));
    return mapped;
}
