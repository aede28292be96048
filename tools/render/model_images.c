/* A model's images: each decoded once, however many materials read it. */
#include "render/model.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/workers.h"
#include "scene/io/text.h"

#include <stdlib.h>

/* One primitive's need for an image. */
typedef struct image_use {
    const dapple_texture *texture;
    const dapple_encoded_image *encoded;
    dapple_sampler sampler;
    uint *slot;
} image_use;

static uintptr_t source_of(const image_use *use) {
    return use->texture ? (uintptr_t)use->texture : (uintptr_t)use->encoded;
}

/* All that a sampler's reading depends on, but its border. */
static uint32_t sampler_key(const dapple_sampler *sampler) {
    return (uint32_t)sampler->filter | (uint32_t)sampler->wrap_u << 1 | (uint32_t)sampler->wrap_v << 4 |
           sampler->first_mip << 8 | sampler->last_mip << 16;
}

static int compare_uses(const void *first, const void *second) {
    const image_use *a = first, *b = second;
    if (source_of(a) != source_of(b))
        return source_of(a) < source_of(b) ? -1 : 1;
    if (sampler_key(&a->sampler) != sampler_key(&b->sampler))
        return sampler_key(&a->sampler) < sampler_key(&b->sampler) ? -1 : 1;
    return (a->sampler.border_alpha > b->sampler.border_alpha) -
           (a->sampler.border_alpha < b->sampler.border_alpha);
}

static size_t list_uses(dp_model *model, const dapple_geometry *geometry, image_use *uses) {
    size_t count = 0;
    for (uint32_t i = 0; i < model->scene->primitive_count; i++) {
        if (!model->primitives[i].triangle_count)
            continue;
        Part *part = &model->primitives[i].part;
        const dapple_material *alpha = geometry->drawables[i].alpha.material;
        const dapple_color_texture *color = &geometry->textures[model->scene->primitives[i].material];
        if (alpha && alpha->texture)
            uses[count++] = (image_use){alpha->texture, NULL, alpha->sampler, &part->alpha.texture_slot};
        if (color->image != DAPPLE_NONE)
            uses[count++] =
                (image_use){NULL, &geometry->images[color->image], color->sampler, &part->color_slot};
    }
    return count;
}

static void assign_slots(dp_model *model, image_use *uses, size_t count) {
    qsort(uses, count, sizeof *uses, compare_uses);
    for (size_t i = 0; i < count; i++) {
        const image_use *use = &uses[i];
        const uint32_t mip_count = use->texture ? use->texture->mip_count : 1;
        if (i == 0 || source_of(use) != source_of(use - 1))
            model->images[model->image_count++] =
                (dp_model_image){.texture = use->texture, .encoded = use->encoded, .mip_count = mip_count};
        if (i == 0 || compare_uses(use, use - 1)) {
            dp_slot *slot = &model->slots[model->slot_count++];
            *slot = (dp_slot){&model->images[model->image_count - 1], use->sampler};
            slot->sampler.first_mip = DP_MIN(use->sampler.first_mip, mip_count - 1);
            slot->sampler.last_mip = DP_MIN(use->sampler.last_mip, mip_count - 1);
        }
        *use->slot = model->slot_count - 1;
    }
}

static dapple_status decode_colors(const dapple_host *host, dp_model_image *image, dapple_error *error) {
    static const uint8_t white[4] = {255, 255, 255, 255};
    dp_rgba_image rgba;
    dapple_error failure = {0};
    const dapple_status status =
        dp_image_decode_rgba(image->encoded->bytes, image->encoded->size, host, &rgba, &failure);
    image->open = status == DAPPLE_OK;
    if (image->open) {
        image->mips[0] =
            (dapple_image){rgba.pixels, rgba.width, rgba.height, DAPPLE_UNORM8, 4, 4 * (size_t)rgba.width};
        return DAPPLE_OK;
    }
    image->mips[0] = (dapple_image){white, 1, 1, DAPPLE_UNORM8, 4, 4};
    image->warning = dp_format(host, "%s: %s; it is drawn white", image->encoded->name, failure.message);
    return status != DAPPLE_ERROR_MEMORY && image->warning ? DAPPLE_OK : DP_OUT_OF_MEMORY(error);
}

static dapple_status open_image(void *context, size_t item, uint32_t worker, dapple_error *error) {
    (void)worker;
    dp_model *model = context;
    dp_model_image *image = &model->images[item];
    if (!image->texture)
        return decode_colors(&model->host, image, error);
    DP_TRY(dapple_texture_open(image->texture, image->mips, error));
    image->open = true;
    return DAPPLE_OK;
}

/* A ray picks its mip from one density for the whole primitive, which is enough to visit the whole range. */
static void measure_texel_density(const dp_model *model, dp_model_primitive *primitive) {
    AlphaTest *test = &primitive->part.alpha;
    const dp_slot *slot = &model->slots[test->texture_slot];
    if (slot->sampler.last_mip <= slot->sampler.first_mip)
        return;
    double uv_area = 0, area = 0;
    for (size_t i = 0; i < primitive->triangle_count; i++) {
        const uint32_t *at = model->indices + 3 * (primitive->part.first_triangle + i);
        const vec3 origin = model->vertices[at[0]].position;
        const vec2 s = model->alpha_uvs[at[1]] - model->alpha_uvs[at[0]];
        const vec2 t = model->alpha_uvs[at[2]] - model->alpha_uvs[at[0]];
        const float in_uvs = fabsf(s[0] * t[1] - s[1] * t[0]);
        const float in_space =
            length(cross(model->vertices[at[1]].position - origin, model->vertices[at[2]].position - origin));
        if (isfinite(in_uvs + in_space)) {
            uv_area += in_uvs;
            area += in_space;
        }
    }
    const dapple_image *first = &slot->image->mips[slot->sampler.first_mip];
    test->texels_per_unit *= area > 0 ? (float)sqrt(uv_area * first->width * first->height / area) : 1;
    test->mip_span = (float)(slot->sampler.last_mip - slot->sampler.first_mip);
    test->extras |= EXTRA_MIPS;
}

dapple_status dp_model_load_images(dp_model *model, const dapple_geometry *geometry, dapple_error *error) {
    const size_t most = 2 * (size_t)model->scene->primitive_count;
    image_use *uses = dp_alloc(&model->host, most, sizeof *uses);
    const size_t count = uses ? list_uses(model, geometry, uses) : 0;
    model->images = dp_alloc(&model->host, count, sizeof *model->images);
    model->slots = dp_alloc(&model->host, count, sizeof *model->slots);
    const bool allocated = uses && model->images && model->slots;
    if (allocated)
        assign_slots(model, uses, count);
    dp_free(&model->host, uses);
    if (!allocated)
        return DP_OUT_OF_MEMORY(error);

    dp_workers workers;
    dp_workers_init(&workers, &model->host);
    const dapple_status status = dp_parallel_for(&workers, model->image_count, open_image, model, error);
    dp_workers_destroy(&workers);
    for (uint32_t i = 0; status == DAPPLE_OK && i < model->scene->primitive_count; i++)
        if (model->primitives[i].triangle_count && model->primitives[i].part.alpha.texture_slot != NOTHING)
            measure_texel_density(model, &model->primitives[i]);
    return status;
}

void dp_model_free_images(dp_model *model) {
    for (uint32_t i = 0; i < model->image_count; i++) {
        const dp_model_image *image = &model->images[i];
        if (image->open && image->texture)
            dapple_texture_close(image->texture, image->mips);
        else if (image->open)
            dp_free(&model->host, (void *)image->mips[0].pixels);
        dp_free(&model->host, image->warning);
    }
    dp_free(&model->host, model->images);
    dp_free(&model->host, model->slots);
}

const char *dp_model_warning(const dp_model *model, uint32_t number) {
    for (uint32_t i = 0; i < model->image_count; i++)
        if (model->images[i].warning && number-- == 0)
            return model->images[i].warning;
    return NULL;
}
