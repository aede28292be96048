/* From an alpha texture to traced rays on Direct3D 12: bakes a card with a ring on it, builds its micromap
 * array, BLAS and TLAS, and prints what rays through it hit.
 *
 *     dxc -T cs_6_9 -Fo card.cso card.hlsl
 *     example-d3d12 card.cso
 *
 * With no shader it stops after the builds. */
#include "micromaps.h"

#include <dapple/bake.h>

#include <stdio.h>

#ifdef _WIN32
/* Windows finds the Agility SDK's runtime through these. */
__declspec(dllexport) const UINT D3D12SDKVersion = D3D12_SDK_VERSION;
__declspec(dllexport) const char *D3D12SDKPath = ".\\D3D12\\";
#endif

/* These are in card.hlsl too. */
#define SIZE 256
#define COLUMNS 64
#define ROWS 32

static uint8_t alpha[SIZE][SIZE];

/* The card's UVs are its x and y. */
static const float positions[4][3] = {{0, 0, 0}, {1, 0, 0}, {1, 1, 0}, {0, 1, 0}};
static const uint16_t indices[6] = {0, 1, 2, 0, 2, 3};

static dapple_set *bake_card(void) {
    for (int y = 0; y < SIZE; y++) {
        for (int x = 0; x < SIZE; x++) {
            const int squared = (x - 128) * (x - 128) + (y - 128) * (y - 128);
            alpha[y][x] = squared > 50 * 50 && squared < 110 * 110 ? 255 : 0;
        }
    }
    const dapple_image image = {.pixels = alpha, .width = SIZE, .height = SIZE, .type = DAPPLE_UNORM8};
    const dapple_texture texture = {.mips = &image, .mip_count = 1};
    dapple_material ring = dapple_mask_material(&texture, 0.5f);
    ring.sampler.filter = DAPPLE_FILTER_NEAREST;
    const dapple_mesh mesh = {
        .surface = {.material = &ring,
                    .uvs = {.data = positions, .stride = sizeof *positions, .type = DAPPLE_FLOAT32}},
        .triangle_count = 2,
        .vertex_count = 4,
        .indices = indices,
        .index_size = sizeof *indices};
    dapple_set *set;
    CHECK(dapple_bake(&mesh, 1, NULL, NULL, &set, NULL, &error));
    return set;
}

static D3D12_GPU_VIRTUAL_ADDRESS build_scene(d3d12_gpu *gpu, const dapple_set *set) {
    D3D12_RAYTRACING_GEOMETRY_DESC card = {
        .Type = D3D12_RAYTRACING_GEOMETRY_TYPE_TRIANGLES,
        .Triangles = {.IndexFormat = DXGI_FORMAT_R16_UINT,
                      .VertexFormat = DXGI_FORMAT_R32G32B32_FLOAT,
                      .IndexCount = 6,
                      .VertexCount = 4,
                      .IndexBuffer = upload_bytes(gpu, indices, sizeof indices),
                      .VertexBuffer = {upload_bytes(gpu, positions, sizeof positions), sizeof *positions}}};
    const D3D12_RAYTRACING_INSTANCE_DESC instance = {.Transform = {{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}},
                                                     .InstanceMask = 0xff,
                                                     .AccelerationStructure = build_blas(gpu, set, &card)};
    const D3D12_BUILD_RAYTRACING_ACCELERATION_STRUCTURE_INPUTS inputs = {
        .Type = D3D12_RAYTRACING_ACCELERATION_STRUCTURE_TYPE_TOP_LEVEL,
        .NumDescs = 1,
        .InstanceDescs = upload_bytes(gpu, &instance, sizeof instance)};
    return build_structure(gpu, &inputs);
}

static D3D12_SHADER_BYTECODE read_shader(const char *path) {
    static uint32_t code[1 << 16];
    FILE *file = fopen(path, "rb");
    if (!file)
        exit_with_error("the compiled shader cannot be opened");
    const D3D12_SHADER_BYTECODE shader = {code, fread(code, 1, sizeof code, file)};
    fclose(file);
    return shader;
}

int main(int argc, char **argv) {
    dapple_set *set = bake_card();
    d3d12_gpu gpu;
    open_gpu(&gpu);
    const D3D12_GPU_VIRTUAL_ADDRESS tlas = build_scene(&gpu, set);
    const uint32_t *results = argc > 1 ? dispatch(&gpu, read_shader(argv[1]), tlas,
                                                  upload_bytes(&gpu, alpha, sizeof alpha), COLUMNS, ROWS)
                                       : NULL;
    finish_commands(&gpu);
    printf("built a micromap array of %u records, a BLAS and a TLAS\n", set->record_count);

    uint32_t alpha_tests = 0;
    for (uint32_t i = 0; results && i < ROWS * COLUMNS; i++) {
        printf("%c%s", results[i] & 1 ? '#' : '.', (i + 1) % COLUMNS ? "" : "\n");
        alpha_tests += results[i] / 2;
    }
    if (results)
        printf("alpha tests: %u for %u rays\n", alpha_tests, ROWS * COLUMNS);
    close_gpu(&gpu);
    dapple_set_destroy(set);
    return 0;
}
