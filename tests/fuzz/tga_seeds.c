#include "fuzz/fuzz.h"
#include "scene/image/containers.h"

#include <string.h>

void fuzz_seeds(void (*add)(const void *data, size_t size)) {
    for (uint32_t i = 0; i < 12; i++) {
        const uint32_t kind = i / 2;
        const tga_format format = {kind < 4 ? kind + 1 : kind - 1, kind >= 4, i % 2, i % 3 == 0, i % 4 < 2};
        const image_file pixels = random_file(128, i);
        memset(pixels.bytes + 4, 7, 40);
        const image_file file = make_tga(format, 6, 5, pixels.bytes);
        add(file.bytes, file.size);
    }
}
