#include "core/bake/cpu/prepared.h"

#include "base/error.h"
#include "core/bake/cpu/pyramid.h"
#include "core/mesh/texture.h"
#include <dapple/check.h>

struct dapple_prepared {
    dapple_host host;
    dp_mip_key source;  /* with both thresholds, whatever the format */
    dapple_image image; /* the first mip, as the caller described it */
    uint32_t count;
    uint32_t first_mip;
    dp_sampled_mip mips[DAPPLE_MAX_MIPS];
};

/* The caller's texture struct may have moved, so its address does not count. */
static bool is_same_test(dp_mip_key a, dp_mip_key b) {
    return a.test.factor == b.test.factor && a.test.transparent_below == b.test.transparent_below &&
           a.test.opaque_from == b.test.opaque_from && a.test.tolerance == b.test.tolerance &&
           a.border_alpha == b.border_alpha && a.wrap_u == b.wrap_u && a.wrap_v == b.wrap_v;
}

bool dp_prepared_suits(const dapple_prepared *prepared, const dapple_material *material) {
    const dp_mip_key key = dp_mip_key_of(material, DAPPLE_FORMAT_4_STATE, false, 0);
    const dapple_image *image = dp_finest_mip(key.texture), *source = &prepared->image;
    return is_same_test(key, prepared->source) && image->width == source->width &&
           image->height == source->height &&
           (key.texture->load
                ? key.texture->user == source->pixels
                : image->pixels == source->pixels && image->type == source->type &&
                      image->pixel_stride == source->pixel_stride && image->row_stride == source->row_stride);
}

bool dp_borrow_planes(const dapple_prepared *prepared, uint32_t number, dp_sampled_mip *mip) {
    if (!prepared || number - prepared->first_mip >= prepared->count)
        return false;
    const dp_sampled_mip *source = &prepared->mips[number - prepared->first_mip];
    for (uint32_t side = 0; side < 2; side++) {
        const dp_interval ours = dp_mip_side_range(mip, side), theirs = dp_mip_side_range(source, side);
        if (ours.least != theirs.least || ours.most != theirs.most ||
            dp_is_on_side(mip->border, mip->thresholds, side) !=
                dp_is_on_side(source->border, source->thresholds, side))
            return false;
    }
    memcpy(mip->axes, source->axes, sizeof mip->axes);
    memcpy(mip->levels, source->levels, sizeof mip->levels);
    mip->level_count = source->level_count;
    return true;
}

static dapple_status fill(dapple_prepared *prepared, const dapple_material *material,
                          const dapple_image *images, const dapple_host *host, dapple_error *error) {
    const dapple_format format = material->allow_opaque ? material->format : DAPPLE_FORMAT_4_STATE;
    const uint32_t first = material->texture ? material->sampler.first_mip : 0;
    const uint32_t last =
        material->texture && format == DAPPLE_FORMAT_4_STATE ? material->sampler.last_mip : first;
    dp_sampled_mip *mips[DAPPLE_MAX_MIPS];
    prepared->first_mip = first;
    for (uint32_t mip = first; mip <= last; mip++) {
        const uint32_t i = prepared->count++;
        const dp_mip_key key = dp_mip_key_of(material, format, false, mip);
        mips[i] = &prepared->mips[i];
        dp_mip_init(mips[i], &key);
        dp_mip_set_region(mips[i], NULL);
        dp_mip_bind(mips[i], &images[mip]);
        if (!dp_mip_allocate_planes(mips[i], host))
            return DP_OUT_OF_MEMORY(error);
    }
    dp_workers workers;
    dp_workers_init(&workers, host);
    dp_workers_progress_to(&workers, 1);
    const dapple_status status =
        dp_fill_pyramids(dp_kernel_for(DAPPLE_ISA_BEST), mips, prepared->count, &workers, error);
    dp_workers_destroy(&workers);
    return status;
}

dapple_status dapple_prepare(const dapple_material *material, const dapple_host *host,
                             dapple_prepared **prepared, dapple_error *error) {
    if (!prepared)
        return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT, "dapple_prepare needs `prepared`");
    *prepared = NULL;
    DP_TRY(dapple_check_material(material, error));
    dapple_prepared *made = dp_alloc_zero(host, 1, sizeof *made);
    if (!made)
        return DP_OUT_OF_MEMORY(error);
    made->host = dp_memory_host(host);
    made->source = dp_mip_key_of(material, DAPPLE_FORMAT_4_STATE, false, 0);
    const dapple_texture *texture = made->source.texture;
    made->image = *dp_finest_mip(texture);
    if (texture->load)
        made->image.pixels = texture->user;

    dapple_image images[DAPPLE_MAX_MIPS];
    dapple_status status = dapple_texture_open(texture, host, images, error);
    if (status == DAPPLE_OK) {
        status = fill(made, material, images, host, error);
        dapple_texture_close(texture, host, images);
    }
    if (status == DAPPLE_OK)
        *prepared = made;
    else
        dapple_prepared_destroy(made);
    return status;
}

void dapple_prepared_destroy(dapple_prepared *prepared) {
    if (!prepared)
        return;
    const dapple_host host = prepared->host;
    for (uint32_t i = 0; i < prepared->count; i++)
        dp_free(&host, prepared->mips[i].plane_memory);
    dp_free(&host, prepared);
}
