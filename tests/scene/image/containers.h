/* Writing small DDS, KTX2 and TGA files, with no code from their readers. */
#ifndef TEST_CONTAINERS_H
#define TEST_CONTAINERS_H

#include "support/test.h"

/* The bytes live until the program ends. */
typedef struct image_file {
    uint8_t *bytes;
    size_t size;
} image_file;

image_file random_file(size_t size, uint64_t seed);
void put_le(image_file file, size_t at, uint64_t value, size_t size);

typedef struct surface_shape {
    uint32_t width, height, mip_count;
    uint32_t unit_bytes; /* of a texel or a block */
    bool blocks;
} surface_shape;

/* Where a mip starts among `texels`, which hold the mips largest first. `mip_count` gives their size. */
size_t mip_offset(surface_shape shape, uint32_t mip);

/* Give one of: a DXGI format, a four-character code, or flags and masks. */
typedef struct dds_format {
    uint32_t dxgi;
    const char *four_cc;
    uint32_t flags, masks[4];
} dds_format;

image_file make_dds(dds_format format, surface_shape shape, const uint8_t *texels);

/* `swizzle` may be NULL. The data format descriptor, which the reader passes over, is left out. */
image_file make_ktx2(uint32_t vk_format, bool zstd, const char *swizzle, surface_shape shape,
                     const uint8_t *texels);

typedef struct tga_format {
    uint32_t channels; /* 1 to 4: grey, grey and alpha, RGB, RGBA */
    bool palette;      /* for 3 or 4 channels and up to 250 colours */
    bool runs, from_right, from_top;
} tga_format;

/* `pixels` are packed, top row first. */
image_file make_tga(tga_format format, uint32_t width, uint32_t height, const uint8_t *pixels);

#endif
