#include "base/memory.h"
#include "fuzz/fuzz.h"
#include "scene/image/containers.h"

void fuzz_seeds(void (*add)(const void *data, size_t size)) {
    static const struct {
        dds_format format;
        surface_shape shape;
    } seeds[] = {{{.four_cc = "DXT1"}, {9, 6, 4, 8, true}},
                 {{.four_cc = "DXT3"}, {4, 4, 1, 16, true}},
                 {{.four_cc = "DXT5"}, {8, 8, 2, 16, true}},
                 {{.four_cc = "ATI1"}, {5, 3, 1, 8, true}},
                 {{.dxgi = 98}, {16, 12, 3, 16, true}},
                 {{.dxgi = 10}, {3, 5, 1, 8, false}},
                 {{.flags = 0x41, .masks = {0xff0000, 0xff00, 0xff, 0xff000000}}, {7, 2, 3, 4, false}},
                 {{.flags = 0x41, .masks = {0x7c00, 0x3e0, 0x1f, 0x8000}}, {6, 6, 1, 2, false}},
                 {{.flags = 0x20000, .masks = {0xff}}, {6, 7, 1, 1, false}}};
    for (size_t i = 0; i < DP_COUNT(seeds); i++) {
        const image_file file = make_dds(seeds[i].format, seeds[i].shape, random_file(1024, i).bytes);
        add(file.bytes, file.size);
    }
}
