#include "base/memory.h"
#include "fuzz/fuzz.h"
#include "scene/image/containers.h"

#include <string.h>

void fuzz_seeds(void (*add)(const void *data, size_t size)) {
    static const struct {
        const char *swizzle;
        uint32_t vk_format;
        surface_shape shape;
    } seeds[] = {{NULL, 133, {9, 6, 4, 8, true}},    {"000r", 139, {8, 8, 1, 8, true}},
                 {NULL, 145, {16, 12, 3, 16, true}}, {"rrrg", 16, {7, 5, 3, 2, false}},
                 {NULL, 109, {3, 3, 1, 16, false}},  {"abgr", 64, {4, 6, 2, 4, false}}};
    for (size_t i = 0; i < 2 * DP_COUNT(seeds); i++) {
        const image_file texels = random_file(1024, i);
        memset(texels.bytes + 16, 255, 48);
        const image_file file =
            make_ktx2(seeds[i / 2].vk_format, i % 2, seeds[i / 2].swizzle, seeds[i / 2].shape, texels.bytes);
        add(file.bytes, file.size);
    }
}
