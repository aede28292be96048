#include "render/vulkan/state.h"

#include "base/align.h"
#include "base/memory.h"
#include "base/mesh_arrays.h"
#include "vk_device/image.h"

static VkFormat format_of(const dp_model_image *image) {
    if (!image->texture)
        return VK_FORMAT_R8G8B8A8_UNORM;
    return image->mips[0].type == DAPPLE_UNORM8    ? VK_FORMAT_R8_UNORM
           : image->mips[0].type == DAPPLE_UNORM16 ? VK_FORMAT_R16_UNORM
                                                   : VK_FORMAT_R32_SFLOAT;
}

static size_t texel_size(const dp_model_image *image) {
    return image->texture ? dp_type_size(image->mips[0].type) : 4;
}

static dapple_status create_image(const dp_gpu *gpu, const dp_model_image *source, VkImage *image,
                                  dapple_error *error) {
    const dapple_image *top = &source->mips[0];
    VkFormatProperties format;
    vkGetPhysicalDeviceFormatProperties(gpu->physical_device, format_of(source), &format);
    if (DP_MAX(top->width, top->height) > gpu->properties.limits.maxImageDimension2D ||
        !(format.optimalTilingFeatures & VK_FORMAT_FEATURE_SAMPLED_IMAGE_FILTER_LINEAR_BIT))
        return DP_FAIL(error, DAPPLE_ERROR_UNSUPPORTED,
                       "%s cannot filter a %ux%u image of %zu bytes a texel; draw the scene on the cpu",
                       gpu->properties.deviceName, top->width, top->height, texel_size(source));
    if (source->mip_count > dapple_mip_count(top->width, top->height))
        return DP_FAIL(error, DAPPLE_ERROR_UNSUPPORTED,
                       "a Vulkan image has no mips past 1x1; draw the scene on the cpu");
    const VkImageCreateInfo info = {.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO,
                                    .imageType = VK_IMAGE_TYPE_2D,
                                    .format = format_of(source),
                                    .extent = {top->width, top->height, 1},
                                    .mipLevels = source->mip_count,
                                    .arrayLayers = 1,
                                    .samples = VK_SAMPLE_COUNT_1_BIT,
                                    .usage = VK_IMAGE_USAGE_SAMPLED_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT};
    return dp_vk_check(vkCreateImage(gpu->device, &info, NULL, image), "vkCreateImage", error);
}

/* Places an image at the end of `whole`, and returns its offset. */
static VkDeviceSize place_image(const dp_gpu *gpu, VkImage image, VkMemoryRequirements *whole) {
    VkMemoryRequirements needs;
    vkGetImageMemoryRequirements(gpu->device, image, &needs);
    const VkDeviceSize offset = (whole->size + needs.alignment - 1) / needs.alignment * needs.alignment;
    whole->size = offset + needs.size;
    whole->memoryTypeBits &= needs.memoryTypeBits;
    return offset;
}

/* They share one allocation, as devices may allow fewer than a scene has images. */
static dapple_status create_images(const dp_model *model, dp_vk_accel *own, dapple_error *error) {
    const dp_gpu *gpu = own->gpu;
    VkMemoryRequirements whole = {.memoryTypeBits = UINT32_MAX};
    for (uint32_t i = 0; i < model->image_count; i++) {
        DP_TRY(create_image(gpu, &model->images[i], &own->images[i], error));
        place_image(gpu, own->images[i], &whole);
    }
    if (whole.size)
        DP_TRY(dp_gpu_allocate(gpu, &whole, false, &own->image_memory, error));
    whole.size = 0;
    for (uint32_t i = 0; i < model->image_count; i++)
        DP_VK_TRY(vkBindImageMemory(gpu->device, own->images[i], own->image_memory,
                                    place_image(gpu, own->images[i], &whole)),
                  "vkBindImageMemory", error);
    return DAPPLE_OK;
}

static void pack_texels(const dapple_image *mip, size_t size, uint8_t *to) {
    const size_t run = mip->pixel_stride == size ? mip->width : 1;
    for (size_t y = 0; y < mip->height; y++)
        for (size_t x = 0; x < mip->width; x += run, to += run * size)
            memcpy(to, (const uint8_t *)mip->pixels + y * mip->row_stride + x * mip->pixel_stride,
                   run * size);
}

/* `staging` grows to suit. */
static dapple_status upload_image(dp_gpu *gpu, const dp_model_image *source, VkImage image,
                                  dp_gpu_buffer *staging, dapple_error *error) {
    VkBufferImageCopy regions[DAPPLE_MAX_MIPS];
    VkDeviceSize size = 0;
    for (uint32_t i = 0; i < source->mip_count; i++) {
        const dapple_image *mip = &source->mips[i];
        regions[i] = (VkBufferImageCopy){.bufferOffset = size,
                                         .imageSubresource = {VK_IMAGE_ASPECT_COLOR_BIT, i, 0, 1},
                                         .imageExtent = {mip->width, mip->height, 1}};
        size += dp_align(texel_size(source) * mip->width * mip->height, 4);
    }
    if (!staging->mapped || staging->size < size) {
        dp_gpu_buffer_destroy(gpu, staging);
        DP_TRY(dp_gpu_buffer_create(gpu, size, 0, true, staging, error));
    }
    for (uint32_t i = 0; i < source->mip_count; i++)
        pack_texels(&source->mips[i], texel_size(source),
                    (uint8_t *)staging->mapped + regions[i].bufferOffset);
    return dp_gpu_fill_image(gpu, image, staging->buffer, regions, source->mip_count, error);
}

static dapple_status sampler_for(dp_vk_renderer *renderer, const dapple_sampler *wanted, VkSampler *sampler,
                                 dapple_error *error) {
    const dp_gpu *gpu = &renderer->gpu;
    const bool bordered = wanted->wrap_u == DAPPLE_WRAP_BORDER || wanted->wrap_v == DAPPLE_WRAP_BORDER;
    const bool mirrored_once =
        wanted->wrap_u == DAPPLE_WRAP_MIRROR_ONCE || wanted->wrap_v == DAPPLE_WRAP_MIRROR_ONCE;
    const bool white = wanted->border_alpha == 1;
    if (bordered && !white && wanted->border_alpha != 0)
        return DP_FAIL(error, DAPPLE_ERROR_UNSUPPORTED,
                       "a Vulkan sampler's border has alpha 0 or 1; draw the scene on the cpu");
    if (mirrored_once && !gpu->features_1_2.samplerMirrorClampToEdge)
        return DP_FAIL(error, DAPPLE_ERROR_UNSUPPORTED, "%s cannot mirror once; draw the scene on the cpu",
                       gpu->properties.deviceName);
    const VkFilter filter = wanted->filter == DAPPLE_FILTER_LINEAR ? VK_FILTER_LINEAR : VK_FILTER_NEAREST;
    /* Dapple numbers its wraps as Vulkan does. */
    const VkSamplerCreateInfo info = {.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO,
                                      .magFilter = filter,
                                      .minFilter = filter,
                                      .mipmapMode = VK_SAMPLER_MIPMAP_MODE_LINEAR,
                                      .addressModeU = (VkSamplerAddressMode)wanted->wrap_u,
                                      .addressModeV = (VkSamplerAddressMode)wanted->wrap_v,
                                      .maxLod = VK_LOD_CLAMP_NONE,
                                      .borderColor = white ? VK_BORDER_COLOR_FLOAT_OPAQUE_WHITE
                                                           : VK_BORDER_COLOR_FLOAT_TRANSPARENT_BLACK};
    VkSampler *kept =
        &renderer->samplers[((wanted->wrap_u * 5 + wanted->wrap_v) * 2 + wanted->filter) * 2 + white];
    if (!*kept)
        DP_VK_TRY(vkCreateSampler(gpu->device, &info, NULL, kept), "vkCreateSampler", error);
    *sampler = *kept;
    return DAPPLE_OK;
}

static dapple_status bind_slot(dp_accel *accel, uint32_t number, dapple_error *error) {
    dp_vk_accel *own = accel->own;
    const dp_gpu *gpu = own->gpu;
    const dp_slot *slot = &accel->model->slots[number];
    const VkImageViewCreateInfo view = {
        .sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
        .image = own->images[slot->image - accel->model->images],
        .viewType = VK_IMAGE_VIEW_TYPE_2D,
        .format = format_of(slot->image),
        .subresourceRange = {VK_IMAGE_ASPECT_COLOR_BIT, slot->sampler.first_mip,
                             slot->sampler.last_mip - slot->sampler.first_mip + 1, 0, 1}};
    DP_VK_TRY(vkCreateImageView(gpu->device, &view, NULL, &own->views[number]), "vkCreateImageView", error);
    VkDescriptorImageInfo image = {.imageView = own->views[number],
                                   .imageLayout = VK_IMAGE_LAYOUT_SHADER_READ_ONLY_OPTIMAL};
    DP_TRY(sampler_for(accel->renderer->own, &slot->sampler, &image.sampler, error));
    const VkWriteDescriptorSet write = {.sType = VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                        .dstSet = own->descriptors,
                                        .dstBinding = BINDING_TEXTURES,
                                        .dstArrayElement = number,
                                        .descriptorCount = 1,
                                        .descriptorType = VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER,
                                        .pImageInfo = &image};
    vkUpdateDescriptorSets(gpu->device, 1, &write, 0, NULL);
    return DAPPLE_OK;
}

dapple_status dp_vk_load_textures(dp_accel *accel, dapple_error *error) {
    const dp_model *model = accel->model;
    dp_vk_accel *own = accel->own;
    own->images = dp_alloc_zero(&accel->renderer->host, model->image_count, sizeof(VkImage));
    own->views = dp_alloc_zero(&accel->renderer->host, model->slot_count, sizeof(VkImageView));
    if (!own->images || !own->views)
        return DP_OUT_OF_MEMORY(error);
    dapple_status status = create_images(model, own, error);
    dp_gpu_buffer staging = {0};
    for (uint32_t i = 0; i < model->image_count && status == DAPPLE_OK; i++)
        status = upload_image(own->gpu, &model->images[i], own->images[i], &staging, error);
    dp_gpu_buffer_destroy(own->gpu, &staging);
    for (uint32_t i = 0; i < model->slot_count && status == DAPPLE_OK; i++)
        status = bind_slot(accel, i, error);
    return status;
}

void dp_vk_unload_textures(dp_accel *accel) {
    dp_vk_accel *own = accel->own;
    const dp_gpu *gpu = own->gpu;
    for (uint32_t i = 0; own->views && i < accel->model->slot_count; i++)
        vkDestroyImageView(gpu->device, own->views[i], NULL);
    for (uint32_t i = 0; own->images && i < accel->model->image_count; i++)
        vkDestroyImage(gpu->device, own->images[i], NULL);
    vkFreeMemory(gpu->device, own->image_memory, NULL);
    dp_free(&accel->renderer->host, own->views);
    dp_free(&accel->renderer->host, own->images);
}
