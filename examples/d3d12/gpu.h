/* The least Direct3D 12 code that the example needs. It stands for your engine's own. Any failure ends the
 * program. */
#ifndef GPU_H
#define GPU_H

#define COBJMACROS
#ifdef _WIN32
#include <windows.h>
#else
#include <wsl/winadapter.h>
#endif
#include <dapple/d3d12.h>

_Noreturn void exit_with_error(const char *message);

/* Runs a Dapple call whose last argument is `&error`. */
#define CHECK(call)                         \
    do {                                    \
        dapple_error error;                 \
        if ((call) != DAPPLE_OK)            \
            exit_with_error(error.message); \
    } while (0)

#define CHECK_HR(call) (FAILED(call) ? exit_with_error(#call " failed") : (void)0)

#define MAX_OBJECTS 64

typedef struct d3d12_gpu {
    ID3D12Device5 *device;
    ID3D12CommandQueue *queue;
    ID3D12GraphicsCommandList4 *commands;
    ID3D12Fence *fence;
    IUnknown *objects[MAX_OBJECTS]; /* all that close_gpu releases */
    uint32_t object_count;
} d3d12_gpu;

/* Opens the default adapter, which must have DXR 1.2, and starts gpu->commands. */
void open_gpu(d3d12_gpu *gpu);
void close_gpu(d3d12_gpu *gpu);

/* Submits gpu->commands and waits for them. It is called once. */
void finish_commands(d3d12_gpu *gpu);

/* A mapped buffer that builds and shaders can read. To keep the example short it stays in the upload heap. */
D3D12_GPU_VIRTUAL_ADDRESS create_upload(d3d12_gpu *gpu, uint64_t size, void **mapped);
D3D12_GPU_VIRTUAL_ADDRESS upload_bytes(d3d12_gpu *gpu, const void *bytes, size_t size);

/* Records the build of a micromap array, BLAS or TLAS into a new buffer, and a UAV barrier after it. */
D3D12_GPU_VIRTUAL_ADDRESS build_structure(d3d12_gpu *gpu,
                                          const D3D12_BUILD_RAYTRACING_ACCELERATION_STRUCTURE_INPUTS *inputs);

/* Records a compute shader over width x height threads in groups of 8 x 8, with `t0` and `t1` bound. It
 * writes a word for each thread to u0. The result shows those after finish_commands. */
const uint32_t *dispatch(d3d12_gpu *gpu, D3D12_SHADER_BYTECODE shader, D3D12_GPU_VIRTUAL_ADDRESS t0,
                         D3D12_GPU_VIRTUAL_ADDRESS t1, uint32_t width, uint32_t height);

#endif
