#include "base/memory.h"
#include "base/mesh_arrays.h"
#include "scene/image/astc.h"
#include "scene/image/basis.h"

#include <inttypes.h>

#define MAX_DECODED_MIB 1024

typedef struct opened_image {
    dp_encoded file;
    const dp_image_format *decoder;
    dp_gpu_image gpu_image; /* if the decoder unwraps one */
    void *transcoded;       /* for dp_basis_free() */
} opened_image;

/* TGA has no signature, so it comes last. */
static const dp_image_format *const decoders[] = {&dp_png_format, &dp_jpeg_format, &dp_webp_format,
                                                  &dp_dds_format, &dp_ktx2_format, &dp_tga_format};

static dapple_status check_decoded_size(const dp_image_info *info, size_t texel_size, dapple_error *error) {
    const uint64_t bytes = (uint64_t)info->width * info->height * texel_size;
    if (bytes > (uint64_t)MAX_DECODED_MIB << 20)
        return DP_FAIL(error, DAPPLE_ERROR_LIMIT,
                       "the image is %" PRIu32 "x%" PRIu32 " and decodes to %" PRIu64
                       " MiB, past the limit of %d MiB. Scale it down or split it",
                       info->width, info->height, (bytes + (1 << 20) - 1) >> 20, MAX_DECODED_MIB);
    return DAPPLE_OK;
}

static dapple_status refuse_unknown(dp_encoded file, dapple_error *error) {
    const bool avif = dp_has_signature(file, 4, "ftypavi");
    if (avif || dp_has_signature(file, 0, "sB"))
        return DP_FAIL(error, DAPPLE_ERROR_UNSUPPORTED,
                       "the image is %s, which Dapple cannot decode. " DP_DECODE_ELSEWHERE,
                       avif ? "AVIF" : "a .basis file rather than KTX2");
    if (file.size == 0)
        return DP_FAIL(error, DAPPLE_ERROR_DATA, "the image is empty. Copy or export it again");
    if (dp_has_signature(file, 0, "version https://git-lfs"))
        return DP_FAIL(error, DAPPLE_ERROR_DATA,
                       "this is a Git LFS pointer, not an image. Run `git lfs pull`");
    return DP_FAIL(error, DAPPLE_ERROR_DATA,
                   "not a PNG, JPEG, WebP, TGA, DDS or KTX2 image. Convert it to one of those");
}

static dapple_status open_image(dp_encoded file, opened_image *opened, dp_image_info *info,
                                dapple_error *error) {
    size_t i = 0;
    while (i < DP_COUNT(decoders) && !decoders[i]->recognise(file))
        i++;
    if (i == DP_COUNT(decoders))
        return refuse_unknown(file, error);
    *opened = (opened_image){.file = file, .decoder = decoders[i]};
    *info = (dp_image_info){.mip_count = 1, .type = DAPPLE_UNORM8, .format = decoders[i]->name};
    if (decoders[i]->unwrap) {
        DP_TRY(decoders[i]->unwrap(file, &opened->gpu_image, error));
        dp_gpu_image_describe(&opened->gpu_image, info);
    } else {
        DP_TRY(decoders[i]->probe(file, info, error));
    }
    DP_TRY(dp_image_check_size(info->width, info->height, error));
    DP_TRY(check_decoded_size(info, opened->gpu_image.basis ? 4 : dp_type_size(info->type), error));
    if (opened->gpu_image.basis)
        info->transcodes = 1u << DAPPLE_TRANSCODE_RGBA8 | 1u << DAPPLE_TRANSCODE_BC3 |
                           1u << DAPPLE_TRANSCODE_BC7 | (uint32_t)DP_HAVE_ASTC << DAPPLE_TRANSCODE_ASTC;
    info->stored_mips = info->mip_count > 1;
    if (!info->stored_mips)
        info->mip_count = dapple_mip_count(info->width, info->height);
    return DAPPLE_OK;
}

static dapple_status decode(opened_image *opened, dapple_transcode target, uint32_t mip,
                            const dp_image_output *output, const dapple_host *host, dapple_error *error) {
    if (opened->gpu_image.basis && !opened->transcoded)
        DP_TRY(dp_basis_transcode(opened->file, target, &opened->gpu_image, &opened->transcoded, error));
    return opened->decoder->unwrap ? dp_gpu_image_decode(&opened->gpu_image, mip, output, host, error)
                                   : opened->decoder->decode(opened->file, output, host, error);
}

dapple_status dp_image_probe(const void *bytes, size_t size, dp_image_info *info, dapple_error *error) {
    opened_image opened;
    return open_image((dp_encoded){bytes, size}, &opened, info, error);
}

dapple_status dp_image_decode(const void *bytes, size_t size, dapple_transcode target, dapple_channel channel,
                              uint32_t mip_count, const dapple_host *host, dapple_image *mips,
                              dapple_error *error) {
    opened_image opened;
    dp_image_info info;
    DP_TRY(open_image((dp_encoded){bytes, size}, &opened, &info, error));
    if (channel > DAPPLE_CHANNEL_ALPHA || mip_count < 1 || mip_count > info.mip_count)
        return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT, "the image has 4 channels and %" PRIu32 " mips",
                       info.mip_count);

    const dapple_image top = {.width = info.width, .height = info.height, .type = info.type};
    const size_t texel_size = dp_type_size(info.type);
    uint8_t *const memory =
        dp_alloc(host, (size_t)info.width * info.height * texel_size + dapple_mip_bytes(&top, mip_count), 1);
    if (!memory)
        return DP_OUT_OF_MEMORY(error);

    dapple_status status = DAPPLE_OK;
    uint8_t *next = memory;
    for (uint32_t mip = 0; mip < (info.stored_mips ? mip_count : 1) && status == DAPPLE_OK; mip++) {
        const uint32_t width = dapple_mip_size(info.width, mip), height = dapple_mip_size(info.height, mip);
        const dp_image_output output = {next, width, height, .channel = channel, .type = info.type};
        status = decode(&opened, target, mip, &output, host, error);
        mips[mip] = (dapple_image){next, width, height, info.type, texel_size, width * texel_size};
        next += mips[mip].row_stride * height;
    }
    dp_basis_free(opened.transcoded);
    if (status == DAPPLE_OK && !info.stored_mips)
        status = dapple_generate_mips(mips, mip_count, next, error);
    if (status != DAPPLE_OK) {
        dp_free(host, memory);
        mips[0].pixels = NULL;
    }
    return status;
}

float dp_transcode_tolerance(dapple_transcode target) {
    return target == DAPPLE_TRANSCODE_BC3    ? dp_block_tolerance(DAPPLE_BC3_ALPHA)
           : target == DAPPLE_TRANSCODE_ASTC ? DP_ASTC_TOLERANCE
                                             : 0;
}

void dp_image_free(const dapple_image *mips, const dapple_host *host) {
    dp_free(host, (void *)mips[0].pixels);
}

dapple_status dp_image_decode_rgba(const void *bytes, size_t size, const dapple_host *host,
                                   dp_rgba_image *image, dapple_error *error) {
    opened_image opened;
    dp_image_info info;
    DP_TRY(open_image((dp_encoded){bytes, size}, &opened, &info, error));
    DP_TRY(check_decoded_size(&info, 4, error));
    const dp_image_output output = {dp_alloc(host, (size_t)info.width * info.height, 4), info.width,
                                    info.height, .rgba = true};
    if (!output.pixels)
        return DP_OUT_OF_MEMORY(error);
    const dapple_status status = decode(&opened, DAPPLE_TRANSCODE_RGBA8, 0, &output, host, error);
    dp_basis_free(opened.transcoded);
    if (status == DAPPLE_OK)
        *image = (dp_rgba_image){output.pixels, info.width, info.height};
    else
        dp_free(host, output.pixels);
    return status;
}
