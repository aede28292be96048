#include "base/error.h"
#include "base/mesh_arrays.h"

#include <dapple/check.h>

#include <inttypes.h>

static dapple_status check_image(dapple_image *image, const dapple_image *declared, dapple_error *error) {
    if (!image->pixels)
        return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT, "pixels is NULL");
    if (image->width != declared->width || image->height != declared->height)
        return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT, "`load` changed the size; give the true size first");
    if (image->type != DAPPLE_UNORM8 && image->type != DAPPLE_UNORM16 && image->type != DAPPLE_FLOAT32)
        return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT,
                       "type must be DAPPLE_UNORM8, DAPPLE_UNORM16 or DAPPLE_FLOAT32");
    if (!image->pixel_stride)
        image->pixel_stride = dp_type_size(image->type);
    if (!image->row_stride)
        image->row_stride = image->width * image->pixel_stride;
    if (image->pixel_stride < dp_type_size(image->type) || image->row_stride < dp_type_size(image->type))
        return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT,
                       "a stride is smaller than one value of its type; strides are in bytes");
    return DAPPLE_OK;
}

dapple_status dapple_texture_open(const dapple_texture *texture, dapple_image mips[DAPPLE_MAX_MIPS],
                                  dapple_error *error) {
    if (!texture || !mips)
        return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT, "dapple_texture_open needs `texture` and `mips`");
    const dapple_material material = dapple_blend_material(texture);
    DP_TRY(dapple_check_material(&material, error));
    memcpy(mips, texture->mips, texture->mip_count * sizeof *mips);
    if (texture->load) {
        dapple_error failure = {.message = "the texture's `load` callback failed"};
        const dapple_status status = texture->load(texture->user, mips, &failure);
        if (status != DAPPLE_OK)
            return DP_FAIL(error, status, "%s", failure.message);
    }
    for (uint32_t mip = 0; mip < texture->mip_count; mip++) {
        const dapple_status status = check_image(&mips[mip], &texture->mips[mip], error);
        if (status != DAPPLE_OK) {
            dp_error_prefix(error, "texture->mips[%" PRIu32 "]", mip);
            dapple_texture_close(texture, mips);
            return status;
        }
    }
    return DAPPLE_OK;
}

void dapple_texture_close(const dapple_texture *texture, const dapple_image mips[DAPPLE_MAX_MIPS]) {
    if (texture->load && texture->unload)
        texture->unload(texture->user, mips);
}
