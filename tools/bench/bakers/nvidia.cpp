/* The CPU baker of NVIDIA's OMM SDK, whose header is C++ only. */
#include "bench/bakers/peer.h"

#include <omm.h>

static_assert(sizeof(ommCpuOpacityMicromapDesc) == sizeof(dapple_record), "both are Vulkan's layout");

/* A cutoff given here costs a pass over the texture and speeds up the bake, so tuning 1 tries without. */
static ommCpuTexture create_texture(ommBaker baker, const dapple_material *material, uint32_t tuning) {
    const dapple_image *image = material->texture->mips;
    ommCpuTextureMipDesc mip = ommCpuTextureMipDescDefault();
    mip.width = image->width;
    mip.height = image->height;
    mip.textureData = image->pixels;
    ommCpuTextureDesc description = ommCpuTextureDescDefault();
    description.format = ommCpuTextureFormat_UNORM8;
    description.flags = ommCpuTextureFlags_DisableZOrder;
    description.mips = &mip;
    description.mipCount = 1;
    if (tuning == 0 || material->format == DAPPLE_FORMAT_2_STATE)
        description.alphaCutoff = material->opaque_from;
    ommCpuTexture texture = nullptr;
    return ommCpuCreateTexture(baker, &description, &texture) == ommResult_SUCCESS ? texture : nullptr;
}

static ommCpuBakeInputDesc describe(const dapple_mesh *mesh, ommCpuTexture texture, uint32_t tuning) {
    const dapple_material *material = mesh->surface.material;
    ommCpuBakeInputDesc input = ommCpuBakeInputDescDefault();
    input.texture = texture;
    input.runtimeSamplerDesc.addressingMode = ommTextureAddressMode_Wrap;
    input.runtimeSamplerDesc.filter = ommTextureFilterMode_Linear;
    input.alphaMode = ommAlphaMode_Test;
    input.alphaCutoff = material->opaque_from;
    input.texCoordFormat = ommTexCoordFormat_UV32_FLOAT;
    input.texCoords = mesh->surface.uvs.data;
    input.indexFormat = ommIndexFormat_UINT_32;
    input.indexBuffer = mesh->indices;
    input.indexCount = 3 * mesh->triangle_count;
    input.maxSubdivisionLevel = static_cast<uint8_t>(material->level);
    input.dynamicSubdivisionScale =
        material->level_rule == DAPPLE_LEVEL_FIXED ? 0 : material->texels_per_edge;
    if (material->format == DAPPLE_FORMAT_2_STATE) {
        input.format = ommFormat_OC1_2_State;
        input.unknownStatePromotion = static_cast<ommUnknownStatePromotion>(tuning);
    }
    return input;
}

static bool bake(const dapple_mesh *mesh, uint32_t tuning, peer_result *result) {
    ommBakerCreationDesc creation = ommBakerCreationDescDefault();
    creation.type = ommBakerType_CPU;
    ommBaker baker = nullptr;
    if (ommCreateBaker(&creation, &baker) != ommResult_SUCCESS)
        return false;
    result->memory[0] = baker;
    ommCpuTexture texture = create_texture(baker, mesh->surface.material, tuning);
    if (!texture)
        return false;
    const ommCpuBakeInputDesc input = describe(mesh, texture, tuning);
    ommCpuBakeResult baked = nullptr;
    const ommCpuBakeResultDesc *arrays = nullptr;
    const bool succeeded = ommCpuBake(baker, &input, &baked) == ommResult_SUCCESS &&
                           ommCpuGetBakeResultDesc(baked, &arrays) == ommResult_SUCCESS;
    ommCpuDestroyTexture(baker, texture);
    result->memory[1] = baked;
    if (!succeeded)
        return false;
    result->states = static_cast<const uint8_t *>(arrays->arrayData);
    result->state_bytes = arrays->arrayDataSize;
    result->records = reinterpret_cast<const dapple_record *>(arrays->descArray);
    result->record_count = arrays->descArrayCount;
    result->indices = arrays->indexBuffer;
    result->index_size = arrays->indexFormat == ommIndexFormat_UINT_16 ? 2 : 4;
    return true;
}

static void release(const peer_result *result) {
    if (result->memory[1])
        ommCpuDestroyBakeResult(static_cast<ommCpuBakeResult>(result->memory[1]));
    if (result->memory[0])
        ommDestroyBaker(static_cast<ommBaker>(result->memory[0]));
}

const bench_peer nvidia_peer = {2, ommUnknownStatePromotion_MAX_NUM, bake, release};
