#include "cuomm.h"

#include <OptiXToolkit/CuOmmBaking/CuOmmBaking.h>

#include <algorithm>
#include <map>
#include <memory>
#include <vector>

namespace omm = cuOmmBaking;

namespace {

/* Device memory that is freed all at once. Small pieces share a block, as a scene may need ten thousand. */
struct device_memory {
    std::vector<void *> blocks;
    char *next = nullptr;
    size_t left = 0;
    bool failed = false;

    CUdeviceptr take(size_t bytes, const void *contents = nullptr) {
        const size_t size = (bytes + 256) / 256 * 256;
        if (size > left) {
            void *block = nullptr;
            left = std::max(size, size_t{4} << 20);
            failed |= cudaMalloc(&block, left) != cudaSuccess;
            blocks.push_back(block);
            next = static_cast<char *>(block);
        }
        if (failed)
            return 0;
        char *piece = next;
        next += size;
        left -= size;
        failed = contents && cudaMemcpy(piece, contents, bytes, cudaMemcpyHostToDevice) != cudaSuccess;
        return reinterpret_cast<CUdeviceptr>(piece);
    }

    void clear() {
        for (void *block : blocks)
            cudaFree(block);
        *this = {};
    }
};

template <typename T> bool read_back(std::vector<T> &to, CUdeviceptr from, size_t count) {
    to.resize(count);
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    return cudaMemcpy(to.data(), reinterpret_cast<void *>(from), count * sizeof(T), cudaMemcpyDeviceToHost) ==
           cudaSuccess;
}

} // namespace

struct bench_cuomm {
    device_memory inputs_memory, bake_memory;
    std::vector<cudaArray_t> arrays;
    std::map<const dapple_texture *, omm::TextureDesc> textures;
    std::vector<omm::BakeInputDesc> inputs;
    cudaStream_t stream = nullptr;

    omm::BakeOptions options;
    omm::BakeBuffers buffers = {};
    std::vector<omm::BakeInputBuffers> input_buffers;

    std::vector<uint8_t> states;
    std::vector<dapple_record> records;
    std::vector<std::vector<uint8_t>> indices;
    std::vector<dapple_mesh_map> meshes;
};

static bool upload_texture(bench_cuomm *peer, const dapple_material *material, omm::TextureDesc *made) {
    const dapple_image *image = material->texture->mips;
    const cudaChannelFormatDesc format = cudaCreateChannelDesc(8, 0, 0, 0, cudaChannelFormatKindUnsigned);
    cudaResourceDesc resource = {};
    resource.resType = cudaResourceTypeArray;
    if (cudaMallocArray(&resource.res.array.array, &format, image->width, image->height) != cudaSuccess)
        return false;
    peer->arrays.push_back(resource.res.array.array);
    cudaTextureDesc sampler = {};
    sampler.addressMode[0] = sampler.addressMode[1] = cudaAddressModeWrap;
    sampler.filterMode = cudaFilterModeLinear;
    sampler.readMode = cudaReadModeNormalizedFloat;
    sampler.normalizedCoords = 1;
    made->type = omm::TextureType::CUDA;
    made->cuda = {omm::CudaTextureAlphaMode::CHANNEL_X, material->transparent_below, material->opaque_from, 0,
                  0};
    return cudaMemcpy2DToArray(peer->arrays.back(), 0, 0, image->pixels, image->row_stride, image->width,
                               image->height, cudaMemcpyHostToDevice) == cudaSuccess &&
           cudaCreateTextureObject(&made->cuda.texObject, &resource, &sampler, nullptr) == cudaSuccess;
}

bench_cuomm *bench_cuomm_create(const dapple_mesh *meshes, uint32_t mesh_count) {
    std::unique_ptr<bench_cuomm, void (*)(bench_cuomm *)> peer(new bench_cuomm, bench_cuomm_destroy);
    if (cudaStreamCreate(&peer->stream) != cudaSuccess)
        return nullptr;
    for (const dapple_mesh *mesh = meshes; mesh < meshes + mesh_count; mesh++) {
        const auto entry = peer->textures.emplace(mesh->surface.material->texture, omm::TextureDesc{});
        if (entry.second && !upload_texture(peer.get(), mesh->surface.material, &entry.first->second))
            return nullptr;
        omm::BakeInputDesc input = {};
        input.texCoordBuffer =
            peer->inputs_memory.take(mesh->vertex_count * sizeof(float[2]), mesh->surface.uvs.data);
        input.texCoordFormat = omm::TexCoordFormat::UV32_FLOAT2;
        input.indexBuffer =
            peer->inputs_memory.take(mesh->triangle_count * sizeof(uint32_t[3]), mesh->indices);
        input.numIndexTriplets = mesh->triangle_count;
        input.indexFormat = omm::IndexFormat::I32_UINT;
        input.numTextures = 1;
        input.textures = &entry.first->second;
        peer->inputs.push_back(input);
    }
    return peer->inputs_memory.failed ? nullptr : peer.release();
}

void bench_cuomm_destroy(bench_cuomm *peer) {
    if (!peer)
        return;
    for (const auto &entry : peer->textures)
        cudaDestroyTextureObject(entry.second.cuda.texObject);
    for (cudaArray_t array : peer->arrays)
        cudaFreeArray(array);
    peer->inputs_memory.clear();
    peer->bake_memory.clear();
    if (peer->stream)
        cudaStreamDestroy(peer->stream);
    delete peer;
}

bool bench_cuomm_prepare(bench_cuomm *peer, float texels_per_edge, uint32_t max_bytes,
                         uint64_t *scratch_bytes) {
    peer->options.flags = omm::BakeFlags::ENABLE_POST_BAKE_INFO;
    peer->options.maximumSizeInBytes = max_bytes;
    peer->options.subdivisionScale = texels_per_edge;
    peer->input_buffers.assign(peer->inputs.size(), {});
    omm::BakeBuffers &buffers = peer->buffers;
    if (omm::GetPreBakeInfo(&peer->options, static_cast<unsigned>(peer->inputs.size()), peer->inputs.data(),
                            peer->input_buffers.data(), &buffers) != omm::Result::SUCCESS)
        return false;
    device_memory &memory = peer->bake_memory;
    memory.clear();
    buffers.outputBuffer = memory.take(buffers.outputBufferSizeInBytes);
    buffers.perMicromapDescBuffer = memory.take(buffers.numMicromapDescs * sizeof(OptixOpacityMicromapDesc));
    buffers.micromapHistogramEntriesBuffer =
        memory.take(buffers.numMicromapHistogramEntries * sizeof(OptixOpacityMicromapHistogramEntry));
    buffers.postBakeInfoBuffer = memory.take(buffers.postBakeInfoBufferSizeInBytes);
    buffers.tempBuffer = memory.take(buffers.tempBufferSizeInBytes);
    for (omm::BakeInputBuffers &each : peer->input_buffers) {
        each.indexBuffer = memory.take(each.indexBufferSizeInBytes);
        each.micromapUsageCountsBuffer =
            memory.take(each.numMicromapUsageCounts * sizeof(OptixOpacityMicromapUsageCount));
    }
    *scratch_bytes = buffers.tempBufferSizeInBytes;
    return !memory.failed;
}

bool bench_cuomm_bake(bench_cuomm *peer) {
    return omm::BakeOpacityMicromaps(&peer->options, static_cast<unsigned>(peer->inputs.size()),
                                     peer->inputs.data(), peer->input_buffers.data(), &peer->buffers,
                                     peer->stream) == omm::Result::SUCCESS &&
           cudaStreamSynchronize(peer->stream) == cudaSuccess;
}

bool bench_cuomm_download(bench_cuomm *peer, bool counts_only, dapple_set *arrays) {
    std::vector<omm::PostBakeInfo> info;
    if (!read_back(info, peer->buffers.postBakeInfoBuffer, 1))
        return false;
    *arrays = {};
    arrays->state_bytes = info[0].compactedSizeInBytes;
    if (counts_only)
        return true;
    bool read = read_back(peer->states, peer->buffers.outputBuffer, arrays->state_bytes) &&
                read_back(peer->records, peer->buffers.perMicromapDescBuffer, info[0].numMicromapDescs);
    const uint32_t index_size = peer->buffers.indexFormat == omm::IndexFormat::I16_UINT ? 2 : 4;
    peer->indices.resize(peer->inputs.size());
    peer->meshes.assign(peer->inputs.size(), {});
    for (size_t m = 0; m < peer->inputs.size(); m++) {
        dapple_mesh_map &mesh = peer->meshes[m];
        mesh.index_size = index_size;
        mesh.triangle_count = peer->inputs[m].numIndexTriplets;
        read &= read_back(peer->indices[m], peer->input_buffers[m].indexBuffer,
                          size_t{mesh.triangle_count} * index_size);
        mesh.indices = peer->indices[m].data();
    }
    arrays->states = peer->states.data();
    arrays->records = peer->records.data();
    arrays->record_count = info[0].numMicromapDescs;
    arrays->meshes = peer->meshes.data();
    arrays->mesh_count = static_cast<uint32_t>(peer->meshes.size());
    return read;
}
