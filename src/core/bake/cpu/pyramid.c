#include "core/bake/cpu/pyramid.h"

#include "base/error.h"
#include "base/keys.h"

#define TEXELS_PER_ITEM (1u << 21)

typedef struct filling {
    const dp_kernel *kernel;
    dp_sampled_mip *const *mips;
    uint32_t count;
    uint32_t *first_strip;
} filling;

static dapple_status fill_strips(void *context, uint32_t first, uint32_t end, uint32_t worker,
                                 dapple_error *error) {
    (void)worker, (void)error;
    const filling *f = context;
    for (uint32_t strip = first; strip < end; strip++) {
        const uint32_t mip = dp_find_run(f->first_strip, f->count, strip);
        f->kernel->fill_strip(f->mips[mip], strip - f->first_strip[mip]);
    }
    return DAPPLE_OK;
}

dapple_status dp_fill_pyramids(const dp_kernel *kernel, dp_sampled_mip *const *mips, uint32_t count,
                               dp_workers *workers, dapple_error *error) {
    filling f = {kernel, mips, count,
                 dp_alloc_zero(&workers->host, count + (size_t)1, sizeof *f.first_strip)};
    if (!f.first_strip)
        return DP_OUT_OF_MEMORY(error);
    uint32_t widest = 1;
    for (uint32_t i = 0; i < count; i++) {
        f.first_strip[i + 1] = f.first_strip[i] + dp_mip_strips(mips[i]);
        widest = DP_MAX(mips[i]->levels[0].width, widest);
    }
    const uint32_t grain = TEXELS_PER_ITEM / DP_STRIP_ROWS / widest + 1;
    const dapple_status status =
        dp_parallel_ranges(workers, f.first_strip[count], grain, fill_strips, &f, error);
    for (uint32_t i = 0; status == DAPPLE_OK && i < count; i++)
        kernel->finish_pyramid(mips[i]);
    dp_free(&workers->host, f.first_strip);
    return status;
}
