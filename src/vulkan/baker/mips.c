#include "vulkan/baker/mips.h"

#include "base/align.h"
#include "base/error.h"
#include "base/mesh_arrays.h"
#include "shared/material.h"
#include "vulkan/baker/arrays.h"

#include <inttypes.h>
#include <stdlib.h>

/* Reading a texel costs about a quarter as much as classifying a micro-triangle. */
#define TILE_WORK (DP_VK_TILE * DP_VK_TILE / 4)

/* One task stages about this many texels. */
#define STAGED_TEXELS (1u << 19)

static const uint8_t white_texel = 255;
static const dapple_image white_image = {
    .pixels = &white_texel, .width = 1, .height = 1, .type = DAPPLE_UNORM8};
static const dapple_texture white = {.mips = &white_image, .mip_count = 1};

static int compare_uses(const void *one, const void *other) {
    const dp_vk_mip_use *a = one, *b = other;
    if (a->texture != b->texture)
        return (uintptr_t)a->texture < (uintptr_t)b->texture ? -1 : 1;
    return (a->level > b->level) - (a->level < b->level);
}

static int compare_with_users(const void *one, const void *other) {
    const dp_vk_mip_use *a = one, *b = other;
    const int order = compare_uses(a, b);
    return order ? order : (a->order > b->order) - (a->order < b->order);
}

static dp_vk_mip_use use_of(const dapple_material *material, uint32_t number) {
    return material->texture
               ? (dp_vk_mip_use){.texture = material->texture, .level = material->sampler.first_mip + number}
               : (dp_vk_mip_use){.texture = &white};
}

static dp_vk_mip_use *find_use(const dp_vk_mips *mips, dp_vk_mip_use wanted) {
    return mips->count ? bsearch(&wanted, mips->uses, mips->count, sizeof wanted, compare_uses) : NULL;
}

const dp_vk_mip_use *dp_vk_mips_find(const dp_vk_mips *mips, const dapple_material *material,
                                     uint32_t number) {
    return find_use(mips, use_of(material, number));
}

dp_alpha_test dp_vk_surface_test(const dapple_vk_input *input, uint32_t m, uint32_t s) {
    const dapple_mesh *mesh = &input->meshes[m];
    const dp_alpha_test test = dp_alpha_test_of(dp_mesh_surface(mesh, s)->material, dp_mesh_format(mesh));
    const bool has_vertex_alpha = dp_vk_array_of(input, m, 2 * s + 3).size > 0;
    return has_vertex_alpha && dp_mesh_format(mesh) == DAPPLE_FORMAT_4_STATE ? dp_test_for_vertex_alpha(test)
                                                                             : test;
}

static bool list_uses(dp_vk_mips *mips, const dapple_vk_input *input, const dapple_host *host) {
    size_t count = 0, room = 0;
    for (const dapple_mesh *mesh = input->meshes; mesh < input->meshes + input->mesh_count; mesh++)
        for (uint32_t s = 0; mesh->triangle_count && s <= mesh->variant_count; s++)
            for (uint32_t i = 0; i < dp_mips_read(mesh, s); i++) {
                dp_vk_mip_use use = use_of(dp_mesh_surface(mesh, s)->material, i);
                use.first_test = dp_vk_surface_test(input, (uint32_t)(mesh - input->meshes), s);
                use.order = (uint32_t)count;
                if (count && compare_uses(&use, &mips->uses[count - 1]) == 0)
                    continue;
                if (!dp_reserve(host, &mips->uses, &room, count + 1, sizeof use))
                    return false;
                mips->uses[count++] = use;
            }
    if (count)
        qsort(mips->uses, count, sizeof *mips->uses, compare_with_users);
    for (size_t i = 0; i < count; i++)
        if (i == 0 || compare_uses(&mips->uses[i], &mips->uses[mips->count - 1]) != 0)
            mips->uses[mips->count++] = mips->uses[i];
    return true;
}

static dapple_status attach_images(dp_vk_mips *mips, const dapple_vk_input *input, dapple_error *error) {
    for (uint32_t i = 0; i < input->image_count; i++) {
        const dapple_vk_image *image = &input->images[i];
        if (!image->texture || !image->view || image->channel > 3)
            return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT,
                           "images[%" PRIu32 "] needs a texture, a view, and a channel from 0 to 3", i);
        for (uint32_t level = 0; level < DP_MIN(image->texture->mip_count, DAPPLE_MAX_MIPS); level++) {
            dp_vk_mip_use *use = find_use(mips, (dp_vk_mip_use){.texture = image->texture, .level = level});
            if (use && use->image)
                return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT,
                               "images[%" PRIu32
                               "] is for the same texture as an earlier one; give each image "
                               "and channel a dapple_texture of its own",
                               i);
            if (use)
                use->image = image;
            mips->image_count += use != NULL;
        }
    }
    return DAPPLE_OK;
}

/* How a format's channel is kept. */
typedef enum copy_kind {
    EXACT_8,
    EXACT_16,
    ROUNDED_16, /* for values from 0 to 1 that devices decode with any precision */
    FLOATS
} copy_kind;

static copy_kind kind_of(const dapple_vk_image *image) {
    const VkFormat format = image->format;
    switch (format) {
    case VK_FORMAT_R8_UNORM:
    case VK_FORMAT_R8G8_UNORM:
    case VK_FORMAT_R8G8B8A8_UNORM:
    case VK_FORMAT_B8G8R8A8_UNORM:
    case VK_FORMAT_A8B8G8R8_UNORM_PACK32:
        return EXACT_8;
    case VK_FORMAT_R8G8B8A8_SRGB:
    case VK_FORMAT_B8G8R8A8_SRGB:
    case VK_FORMAT_A8B8G8R8_SRGB_PACK32:
    case VK_FORMAT_BC1_RGBA_UNORM_BLOCK:
    case VK_FORMAT_BC1_RGBA_SRGB_BLOCK:
    case VK_FORMAT_BC7_UNORM_BLOCK:
    case VK_FORMAT_BC7_SRGB_BLOCK:
        return image->channel == 3 ? EXACT_8 : ROUNDED_16;
    case VK_FORMAT_R16_UNORM:
    case VK_FORMAT_R16G16_UNORM:
    case VK_FORMAT_R16G16B16A16_UNORM:
        return EXACT_16;
    default:
        return (format >= VK_FORMAT_BC1_RGB_UNORM_BLOCK && format <= VK_FORMAT_BC4_UNORM_BLOCK) ||
                       format == VK_FORMAT_BC5_UNORM_BLOCK ||
                       (format >= VK_FORMAT_ETC2_R8G8B8_UNORM_BLOCK &&
                        format <= VK_FORMAT_EAC_R11_UNORM_BLOCK) ||
                       (format >= VK_FORMAT_ASTC_4x4_UNORM_BLOCK && format <= VK_FORMAT_ASTC_12x12_SRGB_BLOCK)
                   ? ROUNDED_16
                   : FLOATS;
    }
}

/* In raw values. It is a whole step and not a half, as nothing may be rounded to 0 or to 1. */
static float rounding_of(const dp_vk_mip_use *use) {
    return use->image && kind_of(use->image) == ROUNDED_16 ? 1 : 0;
}

dp_alpha_test dp_vk_mip_test(const dp_vk_mip_use *use, dp_alpha_test test) {
    test.tolerance += rounding_of(use) / dp_vk_raw_one(&use->copy);
    return use->is_unbounded ? dp_test_for_any_texels(test, 1) : test;
}

static uint32_t tile_count(const dp_vk_mip *copy) {
    return dp_vk_groups_for(copy->width, DP_VK_TILE) * dp_vk_groups_for(copy->height, DP_VK_TILE);
}

static uint64_t texel_bytes(const dp_vk_mip *copy) {
    return dp_align((uint64_t)dp_vk_pitch(copy->width) * copy->height << copy->shift, 16);
}

static uint32_t shift_of(const dp_vk_mip_use *use, const dapple_image *opened) {
    if (use->image)
        return kind_of(use->image) == EXACT_8 ? 0 : kind_of(use->image) == FLOATS ? 2 : 1;
    const dapple_type type = opened ? opened[use->level].type : use->texture->mips[use->level].type;
    if (type >= DAPPLE_BC1_RED)
        return 0;
    return use->texture->load && !opened ? 2 : (uint32_t)dp_type_size(type) / 2;
}

/* The texels and the planes come after the ranges of all mips, which placing adds. */
static void lay_out(dp_vk_mips *mips, dp_vk_mip_use *use, const dapple_image *opened) {
    const dapple_image *image = &use->texture->mips[use->level];
    dp_vk_mip *copy = &use->copy;
    *copy = (dp_vk_mip){.texels = mips->device_bytes,
                        .ranges = mips->range_bytes,
                        .width = image->width,
                        .height = image->height,
                        .shift = shift_of(use, opened),
                        .top_level = DP_VK_TILE_LEVELS - 1};
    while (dp_vk_range_count(DP_MAX(copy->width, copy->height), copy->top_level) > DP_VK_RANGE_SPAN)
        copy->top_level++;
    copy->planes = copy->texels + texel_bytes(copy);
    mips->device_bytes = dp_align(
        copy->planes + 8ull * dp_vk_groups_for(copy->width, 32) * dp_vk_column_rows(copy->height), 16);
    mips->range_bytes +=
        dp_align(8ull * dp_vk_range_start(copy->width, copy->height, copy->top_level + 1), 16);
    mips->texels += (uint64_t)copy->width * copy->height;
    use->staged = mips->staging_bytes;
    mips->staging_bytes += use->image ? 0 : texel_bytes(copy);
}

dapple_status dp_vk_mips_list(dp_vk_mips *mips, const dapple_vk_input *input, const dapple_host *host,
                              dapple_error *error) {
    *mips = (dp_vk_mips){.host = host};
    return list_uses(mips, input, host) ? attach_images(mips, input, error) : DP_OUT_OF_MEMORY(error);
}

static bool starts_texture(const dp_vk_mips *mips, uint32_t i) {
    return i == 0 || mips->uses[i].texture != mips->uses[i - 1].texture;
}

void dp_vk_mips_lay_out(dp_vk_mips *mips) {
    mips->staging_bytes = 16; /* for the word that marks a bad image */
    for (uint32_t i = 0, first = 0; i < mips->count; i++) {
        first = starts_texture(mips, i) ? i : first;
        lay_out(mips, &mips->uses[i], mips->uses[first].opened);
    }
    mips->device_bytes += mips->range_bytes;
}

typedef dapple_status (*range_work)(void *context, uint32_t first, uint32_t end, uint32_t worker,
                                    dapple_error *error);

static dapple_status share_out(const dp_vk_mips *mips, uint32_t count, uint32_t grain, range_work work,
                               void *context, dapple_error *error) {
    return mips->driver ? dapple_baker_parallel_for(mips->driver, count, grain, work, context, error)
                        : work(context, 0, count, 0, error);
}

static dapple_status open_textures(void *context, uint32_t first, uint32_t end, uint32_t worker,
                                   dapple_error *error) {
    (void)worker;
    const dp_vk_mips *mips = context;
    for (uint32_t i = first; i < end; i++) {
        dp_vk_mip_use *use = &mips->uses[i];
        if (use->image || !starts_texture(mips, i))
            continue;
        dapple_image *images = dp_alloc(mips->host, DAPPLE_MAX_MIPS, sizeof *images);
        const dapple_status status =
            images ? dapple_texture_open(use->texture, mips->host, images, error) : DP_OUT_OF_MEMORY(error);
        if (status != DAPPLE_OK) {
            dp_free(mips->host, images);
            return status;
        }
        use->opened = images;
    }
    return DAPPLE_OK;
}

dapple_status dp_vk_mips_open(dp_vk_mips *mips, dapple_error *error) {
    bool loads = false;
    for (uint32_t i = 0; i < mips->count; i++)
        loads |= !mips->uses[i].image && mips->uses[i].texture->load;
    return share_out(mips, mips->count, loads ? 1 : DP_MAX(mips->count, 1), open_textures, mips, error);
}

static void close_textures(dp_vk_mips *mips) {
    for (dp_vk_mip_use *use = mips->uses; use && use < mips->uses + mips->count; use++) {
        if (use->opened)
            dapple_texture_close(use->texture, mips->host, use->opened);
        dp_free(mips->host, use->opened);
        use->opened = NULL;
    }
}

void dp_vk_mips_destroy(dp_vk_mips *mips) {
    close_textures(mips);
    dp_free(mips->host, mips->uses);
    *mips = (dp_vk_mips){0};
}

typedef struct staged_mip {
    const dapple_image *image;
    uint8_t *to;
    size_t size; /* of a texel */
} staged_mip;

/* Constant sizes let the compiler make each copy one move. */
DP_INLINE void stage_row(uint8_t *to, const uint8_t *from, const dapple_image *image, size_t size) {
    if (image->pixel_stride == size)
        memcpy(to, from, image->width * size);
    else
        for (size_t x = 0, width = image->width, stride = image->pixel_stride; x < width; x++)
            memcpy(to + x * size, from + x * stride, size);
    for (size_t x = image->width; x < dp_vk_pitch(image->width); x++)
        memcpy(to + x * size, from + (image->width - 1) * image->pixel_stride, size);
}

static dapple_status stage_rows(void *context, uint32_t first, uint32_t end, uint32_t worker,
                                dapple_error *error) {
    (void)worker, (void)error;
    const staged_mip *mip = context;
    for (size_t y = first; y < end; y++) {
        uint8_t *to = mip->to + y * dp_vk_pitch(mip->image->width) * mip->size;
        const uint8_t *from = (const uint8_t *)mip->image->pixels + y * mip->image->row_stride;
        if (mip->size == 1)
            stage_row(to, from, mip->image, 1);
        else
            stage_row(to, from, mip->image, mip->size);
    }
    return DAPPLE_OK;
}

static bool leaves_0_to_1(const dapple_image *image) {
    for (size_t y = 0; y < image->height; y++)
        for (size_t x = 0; x < image->width; x++) {
            const float texel = dp_read_number((const uint8_t *)image->pixels + y * image->row_stride +
                                                   x * image->pixel_stride,
                                               image->type);
            if (!(texel >= 0 && texel <= 1))
                return true;
        }
    return false;
}

dapple_status dp_vk_mips_place(dp_vk_mips *mips, VkDeviceAddress memory, dp_vk_span staging,
                               const dp_vk_pipelines *pipelines, const dp_vk_image_sets *sets,
                               dp_vk_steps *steps, dapple_error *error) {
    dp_vk_steps_copy(steps, false, memory, 0, mips->range_bytes);
    for (uint32_t i = 0, first = 0; i < mips->count; i++) {
        dp_vk_mip_use *use = &mips->uses[i];
        use->copy.texels += memory + mips->range_bytes;
        use->copy.planes += memory + mips->range_bytes;
        use->copy.ranges += memory;
        first = starts_texture(mips, i) ? i : first;
        use->is_unbounded = use->copy.shift == 2 && use->texture->tolerance > 0 &&
                            (use->image || leaves_0_to_1(&mips->uses[first].opened[use->level]));
        use->planes = dp_plain_thresholds(dp_vk_mip_test(use, use->first_test), dp_vk_raw_one(&use->copy));
        dp_vk_step step = {use->image ? DP_VK_PREPARE_IMAGE : DP_VK_PREPARE, i == 0,
                           .groups = tile_count(&use->copy), .group_work = TILE_WORK,
                           .prepare = {.mip = use->copy,
                                       .from = staging.address + use->staged,
                                       .is_bad = staging.address,
                                       .transparent_below = use->planes.transparent_below,
                                       .opaque_from = use->planes.opaque_from,
                                       .image_level = use->level - use->texture->first_resident_mip,
                                       .channel = use->image ? use->image->channel : 0,
                                       .rounding = rounding_of(use)}};
        if (use->image)
            DP_TRY(dp_vk_image_sets_add(pipelines, sets, use->image->view, use->image->layout, &step.image,
                                        error));
        dp_vk_steps_add(steps, step);
        if (use->image)
            continue;
        staged_mip mip = {&mips->uses[first].opened[use->level], staging.mapped + use->staged,
                          (size_t)1 << use->copy.shift};
        DP_TRY(share_out(mips, use->copy.height, STAGED_TEXELS / use->copy.width, stage_rows, &mip, error));
    }
    close_textures(mips);
    return DAPPLE_OK;
}
