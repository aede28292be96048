/* Any image: what the probe promises, decoding keeps, and a plane agrees with the colours. */
#include "base/memory.h"
#include "fuzz/fuzz.h"
#include "scene/image/image.h"

/* Larger ones reach no other code, and slow the search. */
#define MOST_TEXELS (1 << 16)

static void check_plane(const dapple_image *mips, const dp_image_info *info, dapple_channel channel,
                        const dp_rgba_image *colours) {
    for (uint32_t mip = 0; mip < info->mip_count; mip++)
        FUZZ_REQUIRE(mips[mip].width == dapple_mip_size(info->width, mip) &&
                     mips[mip].height == dapple_mip_size(info->height, mip) && mips[mip].type == info->type);
    if (!colours->pixels || info->type != DAPPLE_UNORM8)
        return;
    const uint8_t *plane = mips->pixels;
    for (size_t i = 0; i < (size_t)info->width * info->height; i++)
        FUZZ_REQUIRE(plane[i] == colours->pixels[4 * i + channel] &&
                     (info->has_alpha || colours->pixels[4 * i + 3] == 255));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    dapple_error error = {0};
    dp_image_info info;
    if (!fuzz_accepted(dp_image_probe(data, size, &info, &error), &error) ||
        (uint64_t)info.width * info.height > MOST_TEXELS)
        return 0;
    dp_rgba_image colours = {0};
    fuzz_accepted(dp_image_decode_rgba(data, size, &fuzz_host, &colours, &error), &error);
    const dapple_channel channel = (dapple_channel)(data[size - 1] % 4);
    dapple_image mips[DAPPLE_MAX_MIPS];
    if (fuzz_accepted(dp_image_decode(data, size, DAPPLE_TRANSCODE_ALL, channel, info.mip_count, &fuzz_host,
                                      mips, &error),
                      &error)) {
        check_plane(mips, &info, channel, &colours);
        dp_image_free(mips, &fuzz_host);
    }
    dp_free(&fuzz_host, colours.pixels);
    return 0;
}
