/* A small OptiX ray tracer with alpha tests. Its one line on micromaps is the pipeline's opt-in. */
#include "example.h"

#include <optix_function_table_definition.h>
#include <stdio.h>
#include <stdlib.h>

extern const unsigned char programs_ptx[];

void require(int status, const char *call) {
    if (status == 0)
        return;
    fprintf(stderr, "error %d from %s\n", status, call);
    exit(2);
}

/* One allocation of host memory, with whatever device object came with it. */
typedef struct resource {
    struct resource *next;
    void *device;
    cudaArray_t texels;
    cudaTextureObject_t texture;
    max_align_t host[];
} resource;

static resource *resources;

static resource *new_resource(size_t host_size) {
    resource *made = calloc(1, sizeof *made + host_size);
    if (!made)
        exit(2);
    made->next = resources;
    return resources = made;
}

void *host_memory(size_t size) {
    return new_resource(size)->host;
}

CUdeviceptr device_memory(const void *data, size_t size) {
    resource *made = new_resource(0);
    CHECK(cudaMalloc(&made->device, size ? size : 1));
    if (data)
        CHECK(cudaMemcpy(made->device, data, size, cudaMemcpyHostToDevice));
    return (CUdeviceptr)made->device;
}

void release_scene(void) {
    for (resource *next; resources; resources = next) {
        next = resources->next;
        if (resources->texture)
            CHECK(cudaDestroyTextureObject(resources->texture));
        CHECK(cudaFreeArray(resources->texels));
        CHECK(cudaFree(resources->device));
        free(resources);
    }
}

static void print_log(unsigned level, const char *tag, const char *message, void *user) {
    (void)user;
    fprintf(stderr, "OptiX %u, %s: %s\n", level, tag, message);
}

static void create_pipeline(optix_tracer *tracer, OptixProgramGroup groups[3]) {
    const OptixPipelineCompileOptions options = {
        .allowOpacityMicromaps = 1,
        .traversableGraphFlags = OPTIX_TRAVERSABLE_GRAPH_FLAG_ALLOW_SINGLE_LEVEL_INSTANCING,
        .numPayloadValues = 2,
        .numAttributeValues = 2,
        .pipelineLaunchParamsVariableName = "parameters"};
    const char *source = (const char *)programs_ptx;
    OptixModule module;
    CHECK(optixModuleCreate(tracer->context, &(OptixModuleCompileOptions){0}, &options, source,
                            strlen(source), NULL, NULL, &module));
    const OptixProgramGroupDesc programs[3] = {
        {.kind = OPTIX_PROGRAM_GROUP_KIND_RAYGEN, .raygen = {module, "__raygen__trace"}},
        {.kind = OPTIX_PROGRAM_GROUP_KIND_MISS, .miss = {module, "__miss__nothing"}},
        {.kind = OPTIX_PROGRAM_GROUP_KIND_HITGROUP,
         .hitgroup = {.moduleCH = module,
                      .entryFunctionNameCH = "__closesthit__distance",
                      .moduleAH = module,
                      .entryFunctionNameAH = "__anyhit__alpha_test"}}};
    CHECK(optixProgramGroupCreate(tracer->context, programs, 3, &(OptixProgramGroupOptions){0}, NULL, NULL,
                                  groups));
    CHECK(optixPipelineCreate(tracer->context, &options, &(OptixPipelineLinkOptions){.maxTraceDepth = 1},
                              groups, 3, NULL, NULL, &tracer->pipeline));
}

optix_tracer tracer_create(void) {
    optix_tracer made = {0};
    CHECK(cudaFree(NULL)); /* starts CUDA */
    CHECK(optixInit());
    const OptixDeviceContextOptions options = {.logCallbackFunction = print_log,
                                               .logCallbackLevel = 3,
                                               .validationMode = OPTIX_DEVICE_CONTEXT_VALIDATION_MODE_ALL};
    CHECK(optixDeviceContextCreate(NULL, &options, &made.context));
    OptixProgramGroup groups[3];
    create_pipeline(&made, groups);

    char records[3][OPTIX_SBT_RECORD_HEADER_SIZE];
    for (int i = 0; i < 3; i++)
        CHECK(optixSbtRecordPackHeader(groups[i], records[i]));
    void *table;
    CHECK(cudaMalloc(&table, sizeof records));
    CHECK(cudaMemcpy(table, records, sizeof records, cudaMemcpyHostToDevice));
    made.table = (OptixShaderBindingTable){.raygenRecord = (CUdeviceptr)table,
                                           .missRecordBase = (CUdeviceptr)table + sizeof *records,
                                           .missRecordStrideInBytes = sizeof *records,
                                           .missRecordCount = 1,
                                           .hitgroupRecordBase = (CUdeviceptr)table + 2 * sizeof *records,
                                           .hitgroupRecordStrideInBytes = sizeof *records,
                                           .hitgroupRecordCount = 1};
    return made;
}

/* A scene's images and attributes have these three types. */
static size_t size_of(dapple_type type) {
    return type == DAPPLE_FLOAT32 ? 4 : type == DAPPLE_UNORM16 ? 2 : 1;
}

static float read_number(const dapple_attribute *attribute, size_t vertex, size_t width, size_t part) {
    const size_t size = size_of(attribute->type),
                 stride = attribute->stride ? attribute->stride : width * size;
    union {
        float real;
        uint16_t wide;
        uint8_t narrow;
    } value;
    memcpy(&value, (const uint8_t *)attribute->data + vertex * stride + part * size, size);
    return size == 4 ? value.real : size == 2 ? (float)value.wide / 65535 : (float)value.narrow / 255;
}

static cudaArray_t upload_texels(const dapple_texture *texture, uint32_t mip) {
    dapple_image mips[DAPPLE_MAX_MIPS];
    CHECK(dapple_texture_open(texture, NULL, mips, NULL));
    const dapple_image image = mips[mip];
    const size_t size = size_of(image.type), row = image.width * size;
    uint8_t *packed = host_memory(row * image.height);
    for (size_t y = 0; y < image.height; y++)
        for (size_t x = 0; x < image.width; x++)
            memcpy(packed + y * row + x * size,
                   (const uint8_t *)image.pixels + y * image.row_stride + x * image.pixel_stride, size);
    dapple_texture_close(texture, NULL, mips);
    const struct cudaChannelFormatDesc format = {
        .x = 8 * (int)size, .f = size == 4 ? cudaChannelFormatKindFloat : cudaChannelFormatKindUnsigned};
    resource *made = new_resource(0);
    CHECK(cudaMallocArray(&made->texels, &format, image.width, image.height, 0));
    CHECK(cudaMemcpy2DToArray(made->texels, 0, 0, packed, row, row, image.height, cudaMemcpyHostToDevice));
    return made->texels;
}

static cudaTextureObject_t create_texture(cudaArray_t texels, const dapple_sampler *sampler) {
    static const enum cudaTextureAddressMode wraps[] = {[DAPPLE_WRAP_REPEAT] = cudaAddressModeWrap,
                                                        [DAPPLE_WRAP_MIRROR] = cudaAddressModeMirror,
                                                        [DAPPLE_WRAP_CLAMP] = cudaAddressModeClamp,
                                                        [DAPPLE_WRAP_BORDER] = cudaAddressModeBorder};
    CHECK(sampler->wrap_u == DAPPLE_WRAP_MIRROR_ONCE || sampler->wrap_v == DAPPLE_WRAP_MIRROR_ONCE);
    struct cudaChannelFormatDesc format;
    CHECK(cudaGetChannelDesc(&format, texels));
    const struct cudaResourceDesc source = {.resType = cudaResourceTypeArray, .res.array.array = texels};
    const struct cudaTextureDesc reading = {
        .addressMode = {wraps[sampler->wrap_u], wraps[sampler->wrap_v]},
        .filterMode = sampler->filter == DAPPLE_FILTER_LINEAR ? cudaFilterModeLinear : cudaFilterModePoint,
        .readMode = format.x == 32 ? cudaReadModeElementType : cudaReadModeNormalizedFloat,
        .borderColor = {sampler->border_alpha},
        .normalizedCoords = 1};
    resource *made = new_resource(0);
    CHECK(cudaCreateTextureObject(&made->texture, &source, &reading, NULL));
    return made->texture;
}

static CUdeviceptr upload_corners(const dapple_drawable *drawable) {
    const dapple_surface *surface = &drawable->alpha;
    const size_t count = (size_t)3 * drawable->triangle_count;
    corner *corners = host_memory(count * sizeof *corners);
    for (size_t i = 0; i < count; i++) {
        const uint32_t vertex = drawable->indices[i];
        corners[i].alpha = surface->vertex_alpha.data ? read_number(&surface->vertex_alpha, vertex, 1, 0) : 1;
        if (surface->material->texture) {
            corners[i].u = read_number(&surface->uvs, vertex, 2, 0);
            corners[i].v = read_number(&surface->uvs, vertex, 2, 1);
        }
    }
    return device_memory(corners, count * sizeof *corners);
}

void tracer_load_cutouts(optix_tracer *tracer, const dapple_scene *scene, const dapple_geometry *geometry) {
    cutout *cutouts = host_memory(scene->mesh_count * sizeof *cutouts);
    const dapple_texture *last = NULL; /* neighbouring meshes often share their texture */
    cudaArray_t texels = NULL;
    for (uint32_t m = 0; m < scene->mesh_count; m++) {
        const dapple_drawable *drawable = &geometry->drawables[scene->mesh_primitives[m]];
        const dapple_material *material = drawable->alpha.material;
        if (material->texture && material->texture != last)
            texels = upload_texels(last = material->texture, material->sampler.first_mip);
        cutouts[m].texture = material->texture ? create_texture(texels, &material->sampler) : 0;
        cutouts[m].corners = upload_corners(drawable);
        memcpy(cutouts[m].uv_transform, material->uv_transform, sizeof material->uv_transform);
        cutouts[m].factor = material->factor;
        /* A mask's two thresholds are equal. A blend's bake holds for any cutoff between its two. */
        cutouts[m].cutoff = (material->transparent_below + material->opaque_from) / 2;
    }
    tracer->cutouts = device_memory(cutouts, scene->mesh_count * sizeof *cutouts);
}

OptixTraversableHandle build_accel(const optix_tracer *tracer, const OptixBuildInput *inputs, uint32_t count,
                                   uint32_t build_flags) {
    const OptixAccelBuildOptions options = {.buildFlags = OPTIX_BUILD_FLAG_PREFER_FAST_TRACE | build_flags,
                                            .operation = OPTIX_BUILD_OPERATION_BUILD};
    OptixAccelBufferSizes sizes;
    CHECK(optixAccelComputeMemoryUsage(tracer->context, &options, inputs, count, &sizes));
    const CUdeviceptr scratch = device_memory(NULL, sizes.tempSizeInBytes);
    const CUdeviceptr output = device_memory(NULL, sizes.outputSizeInBytes);
    OptixTraversableHandle handle;
    CHECK(optixAccelBuild(tracer->context, NULL, &options, inputs, count, scratch, sizes.tempSizeInBytes,
                          output, sizes.outputSizeInBytes, &handle, NULL, 0));
    return handle;
}

OptixTraversableHandle place(const optix_tracer *tracer, OptixTraversableHandle meshes,
                             uint32_t instance_flags) {
    const OptixInstance instance = {.transform = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0},
                                    .visibilityMask = 255,
                                    .flags = instance_flags,
                                    .traversableHandle = meshes};
    const OptixBuildInput input = {
        .type = OPTIX_BUILD_INPUT_TYPE_INSTANCES,
        .instanceArray = {.instances = device_memory(&instance, sizeof instance), .numInstances = 1}};
    return build_accel(tracer, &input, 1, 0);
}

void trace(const optix_tracer *tracer, OptixTraversableHandle scene, CUdeviceptr rays, uint32_t count,
           uint32_t ray_flags, result *results) {
    void *output;
    CHECK(cudaMalloc(&output, count * sizeof *results));
    const launch parameters = {scene, tracer->cutouts, rays, (CUdeviceptr)output, ray_flags};
    CHECK(optixLaunch(tracer->pipeline, NULL, device_memory(&parameters, sizeof parameters),
                      sizeof parameters, &tracer->table, count, 1, 1));
    CHECK(cudaMemcpy(results, output, count * sizeof *results, cudaMemcpyDeviceToHost));
    CHECK(cudaFree(output));
}
