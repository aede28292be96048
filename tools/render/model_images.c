/* A model's images: each decoded once, however many materials read it. */
#include "render/model.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/workers.h"
#include "core/mesh/sampler.h"
#include "scene/io/text.h"

#include <stdio.h>
#include <stdlib.h>

/* A bounded model keeps about four 4K alpha textures whole. The other images share as many bytes again. */
#define WHOLE_ALPHA_BYTES (64.0 * 1024 * 1024)
#define SHRUNK_TEXELS ((size_t)16 << 20)
#define MOST_SHRUNK_TEXELS ((size_t)1 << 20) /* of one image */
#define BOUNDED_THREADS 2u                   /* each holds a whole image while it shrinks it */

/* One primitive's need for an image. */
typedef struct image_use {
    const dapple_texture *texture;
    const dapple_encoded_image *encoded;
    dapple_sampler sampler;
    uint *slot;
    double area;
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
            uses[count++] = (image_use){alpha->texture, NULL, alpha->sampler, &part->alpha.texture_slot,
                                        model->scene->primitives[i].area};
        if (color->image != DAPPLE_NONE)
            uses[count++] =
                (image_use){NULL, &geometry->images[color->image], color->sampler, &part->color_slot, 0};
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
        model->images[model->image_count - 1].area += use->area;
    }
}

static int compare_areas(const void *first, const void *second) {
    const dp_model_image *a = *(dp_model_image *const *)first, *b = *(dp_model_image *const *)second;
    return a->area != b->area ? (a->area < b->area ? 1 : -1) : (a > b) - (a < b);
}

/* For a bounded model. False if memory ran out. */
static bool choose_sizes(dp_model *model) {
    dp_model_image **ranked =
        (dp_model_image **)dp_alloc(&model->host, model->image_count, sizeof(dp_model_image *));
    if (!ranked)
        return false;
    for (uint32_t i = 0; i < model->image_count; i++)
        ranked[i] = &model->images[i];
    qsort((void *)ranked, model->image_count, sizeof(dp_model_image *), compare_areas);
    double bytes = 0;
    for (uint32_t i = 0; i < model->image_count; i++) {
        const dapple_image *top = ranked[i]->texture ? ranked[i]->texture->mips : NULL;
        if (top && bytes < WHOLE_ALPHA_BYTES) {
            bytes += (double)top->width * top->height * (double)dp_type_size(top->type);
            continue;
        }
        ranked[i]->most_texels = DP_MIN(SHRUNK_TEXELS / model->image_count + 1, MOST_SHRUNK_TEXELS);
        ranked[i]->mip_count = 1;
        model->shrunk_alpha_textures += top != NULL;
    }
    for (dp_slot *slot = model->slots; slot < model->slots + model->slot_count; slot++)
        if (slot->image->most_texels)
            slot->sampler.first_mip = slot->sampler.last_mip = 0;
    dp_free(&model->host, (void *)ranked);
    return true;
}

/* Keeps every n-th texel of mips[0], as the tracer has no mips to filter with either. An alpha image becomes
 * 8-bit. */
static dapple_status shrink(const dapple_host *host, dp_model_image *image, dapple_error *error) {
    const dapple_image whole = image->mips[0];
    const size_t step = (size_t)ceil(sqrt((double)whole.width * whole.height / (double)image->most_texels));
    const size_t width = DP_MAX(whole.width / step, 1), height = DP_MAX(whole.height / step, 1),
                 size = image->texture ? 1 : 4;
    uint8_t *pixels = dp_alloc(host, width * height, size);
    if (!pixels)
        return DP_OUT_OF_MEMORY(error);
    for (size_t i = 0; i < width * height; i++) {
        const size_t x = i % width * whole.width / width, y = i / width * whole.height / height;
        if (image->texture)
            pixels[i] = (uint8_t)(clamp(dp_read_texel(&whole, x, y), 0, 1) * 255 + 0.5f);
        else
            memcpy(pixels + 4 * i, image->pixels + y * whole.row_stride + 4 * x, 4);
    }
    if (image->open)
        dapple_texture_close(image->texture, NULL, image->mips);
    dp_free(host, image->pixels);
    image->open = false;
    image->pixels = pixels;
    image->mips[0] =
        (dapple_image){pixels, (uint32_t)width, (uint32_t)height, DAPPLE_UNORM8, size, size * width};
    return DAPPLE_OK;
}

static dapple_status decode_colors(const dapple_host *host, dp_model_image *image, dapple_error *error) {
    static const uint8_t white[4] = {255, 255, 255, 255};
    dp_rgba_image rgba;
    dapple_error failure = {0};
    const dapple_status status =
        dp_image_decode_rgba(image->encoded->bytes, image->encoded->size, host, &rgba, &failure);
    if (status == DAPPLE_OK) {
        image->pixels = rgba.pixels;
        image->mips[0] =
            (dapple_image){rgba.pixels, rgba.width, rgba.height, DAPPLE_UNORM8, 4, 4 * (size_t)rgba.width};
        return DAPPLE_OK;
    }
    image->mips[0] = (dapple_image){white, 1, 1, DAPPLE_UNORM8, 4, 4};
    image->failure = dp_format(host, "%s: %s", image->encoded->name, failure.message);
    return status != DAPPLE_ERROR_MEMORY && image->failure ? DAPPLE_OK : DP_OUT_OF_MEMORY(error);
}

static dapple_status open_image(void *context, size_t item, uint32_t worker, dapple_error *error) {
    (void)worker;
    dp_model *model = context;
    dp_model_image *image = &model->images[item];
    DP_TRY(image->texture ? dapple_texture_open(image->texture, NULL, image->mips, error)
                          : decode_colors(&model->host, image, error));
    image->open = image->texture != NULL;
    return image->most_texels && !image->failure ? shrink(&model->host, image, error) : DAPPLE_OK;
}

static void sum_up_failures(dp_model *model) {
    const char *first = NULL;
    uint32_t count = 0;
    for (uint32_t i = 0; i < model->image_count; i++)
        if (model->images[i].failure && count++ == 0)
            first = model->images[i].failure;
    if (count == 1)
        snprintf(model->warning, sizeof model->warning, "%s; it is drawn white", first);
    else if (count)
        snprintf(model->warning, sizeof model->warning, "%u colour images are drawn white; the first is %s",
                 count, first);
}

/* Adds what depends on the image. A ray picks its mip from one density for the whole primitive, which is
 * enough to visit the whole range. */
static void finish_alpha_test(const dp_model *model, dp_model_primitive *primitive) {
    AlphaTest *test = &primitive->part.alpha;
    const dp_slot *slot = &model->slots[test->texture_slot];
    if (slot->image->most_texels) {
        test->extras |= EXTRA_UNCOUNTED;
        primitive->mesh = DAPPLE_NONE;
    }
    if (slot->sampler.last_mip <= slot->sampler.first_mip)
        return;
    double uv_area = 0, area = 0;
    for (size_t i = 0; i < primitive->triangle_count; i++) {
        const uint32_t *at = model->indices + 3 * (primitive->part.first_triangle + i);

        const vec2 s = model->alpha_uvs[at[1]] - model->alpha_uvs[at[0]];
        const vec2 t = model->alpha_uvs[at[2]] - model->alpha_uvs[at[0]];
        const float in_uvs = fabsf(s[0] * t[1] - s[1] * t[0]);
        const float in_space = 2 * dp_model_triangle_area(model, at);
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
    if (!allocated || (model->bounded && !choose_sizes(model)))
        return DP_OUT_OF_MEMORY(error);

    dp_workers workers;
    dapple_host host = model->host;
    if (model->bounded)
        host.threads = DP_MIN(host.threads ? host.threads : BOUNDED_THREADS, BOUNDED_THREADS);
    dp_workers_init(&workers, &host);
    const dapple_status status = dp_parallel_for(&workers, model->image_count, open_image, model, error);
    dp_workers_destroy(&workers);
    sum_up_failures(model);
    for (uint32_t i = 0; status == DAPPLE_OK && i < model->scene->primitive_count; i++)
        if (model->primitives[i].triangle_count && model->primitives[i].part.alpha.texture_slot != NOTHING)
            finish_alpha_test(model, &model->primitives[i]);
    return status;
}

void dp_model_free_images(dp_model *model) {
    for (uint32_t i = 0; i < model->image_count; i++) {
        const dp_model_image *image = &model->images[i];
        if (image->open)
            dapple_texture_close(image->texture, NULL, image->mips);
        dp_free(&model->host, image->pixels);
        dp_free(&model->host, image->failure);
    }
    dp_free(&model->host, model->images);
    dp_free(&model->host, model->slots);
}

const char *dp_model_warning(const dp_model *model) {
    return model->warning;
}

uint32_t dp_model_shrunk_alpha_textures(const dp_model *model) {
    return model->shrunk_alpha_textures;
}
