/* No expression here draws two random numbers, as compilers differ in the order of evaluation. */
#include "core/bake/test_mesh.h"

#include "core/bake/paint.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct generator {
    test_mesh *made;
    uint64_t seed;
    unsigned vary;
} generator;

#define PICK(self, choices) ((choices)[random_below(&(self)->seed, COUNT(choices))])

static uint32_t below(generator *self, uint32_t bound) {
    return random_below(&self->seed, bound);
}

static float between(generator *self, double low, double high) {
    return (float)random_between(&self->seed, low, high);
}

/* With many things free to vary, each does so only half of the time. */
static bool varies(generator *self, unsigned what) {
    return self->vary == what || (self->vary & what && below(self, 2));
}

void *test_mesh_allocate(test_mesh *owner, size_t size) {
    void *block = calloc(size ? size : 1, 1);
    if (!block || owner->block_count == COUNT(owner->blocks))
        abort();
    return owner->blocks[owner->block_count++] = block;
}

static test_mesh *test_mesh_empty(void) {
    test_mesh *made = calloc(1, sizeof *made);
    if (!made)
        abort();
    return made;
}

void test_mesh_destroy(test_mesh *self) {
    for (uint32_t i = 0; i < self->block_count; i++)
        free(self->blocks[i]);
    free(self);
}

static size_t size_of(dapple_type type) {
    return type == DAPPLE_FLOAT32 ? 4 : type == DAPPLE_UNORM8 ? 1 : 2;
}

/* Writes a nearby number of the type, and returns it. Narrow types must hold the value's range. */
static float store(uint8_t *at, dapple_type type, float value) {
    uint16_t bits;
    if (type == DAPPLE_FLOAT32) {
        memcpy(at, &value, sizeof value);
        return value;
    }
    if (type == DAPPLE_UNORM8) {
        *at = (uint8_t)(fabsf(value) * 255 + 0.5f);
        return (float)*at / 255;
    }
    if (type == DAPPLE_UNORM16) {
        bits = (uint16_t)(fabsf(value) * 65535 + 0.5f);
        value = (float)bits / 65535;
    } else {
        int exponent = -13;
        while (fabsf(value) >= ldexpf(1, exponent))
            exponent++;
        const int steps = (int)ldexpf(fabsf(value), 11 - exponent);
        bits = (uint16_t)((value < 0 ? 0x8000 : 0) + (exponent + 13) * 1024 + steps);
        value = copysignf(ldexpf((float)steps, exponent - 11), value);
    }
    memcpy(at, &bits, sizeof bits);
    return value;
}

/* Exactly as long as its last value needs, at any alignment, with junk in the gaps. */
static uint8_t *make_buffer(generator *self, size_t size, bool aligned) {
    const size_t offset = aligned ? 0 : below(self, 4);
    uint8_t *block = test_mesh_allocate(self->made, offset + size);
    memset(block, 0xa5, offset + size);
    return block + offset;
}

static dapple_attribute make_attribute(generator *self, float *values, uint32_t width, dapple_type type,
                                       bool packed) {
    const size_t size = size_of(type), count = self->made->mesh.vertex_count;
    const size_t stride = width * size + (packed ? 0 : below(self, 9));
    uint8_t *data = make_buffer(self, (count - 1) * stride + width * size, packed);
    for (size_t i = 0; i < count * width; i++)
        values[i] = store(data + i / width * stride + i % width * size, type, values[i]);
    return (dapple_attribute){data, packed ? 0 : stride, type};
}

static void store_image(generator *self, dapple_image *image, float *texels, bool packed) {
    const size_t size = size_of(image->type), gaps[] = {0, 0, size, 3 * size, 3 * size, 1};
    const size_t pixel = size + (packed ? 0 : PICK(self, gaps));
    const size_t row = image->width * pixel + (packed ? 0 : below(self, 3) * 7);
    uint8_t *pixels =
        make_buffer(self, (image->height - 1) * row + (image->width - 1) * pixel + size, packed);
    for (size_t i = 0; i < (size_t)image->width * image->height; i++)
        texels[i] = store(pixels + i / image->width * row + i % image->width * pixel, image->type, texels[i]);
    image->pixels = pixels;
    image->pixel_stride = packed ? 0 : pixel;
    image->row_stride = packed ? 0 : row;
}

/* Each texel of a mip is one of those above it, which keeps large regions alike. */
static void shrink(const test_surface *input, uint32_t mip) {
    const dapple_image *to = &input->mips[mip], *from = to - 1;
    for (size_t y = 0; y < to->height; y++)
        for (size_t x = 0; x < to->width; x++)
            input->texels[mip][y * to->width + x] =
                input->texels[mip - 1]
                             [y * from->height / to->height * from->width + x * from->width / to->width];
}

static void make_texture(generator *self, test_surface *made) {
    static const uint32_t sizes[] = {1, 2, 3, 5, 8, 13, 16, 31, 32, 33, 47, 63, 64, 65, 100, 129, 200};
    static const dapple_type types[] = {DAPPLE_UNORM8, DAPPLE_UNORM16, DAPPLE_FLOAT32};
    const bool packed = !varies(self, VARY_IMAGE_LAYOUT);
    const dapple_type type = packed ? DAPPLE_UNORM8 : PICK(self, types);
    const uint32_t width = PICK(self, sizes);
    const uint32_t height = PICK(self, sizes);
    made->texture = (dapple_texture){.mips = made->mips, .mip_count = 1};
    if (varies(self, VARY_MIPS))
        made->texture.mip_count = 2 + below(self, 3);
    for (uint32_t mip = 0; mip < made->texture.mip_count; mip++) {
        dapple_image *image = &made->mips[mip];
        *image = (dapple_image){.width = width >> mip ? width >> mip : 1,
                                .height = height >> mip ? height >> mip : 1,
                                .type = type};
        made->texels[mip] = test_mesh_allocate(self->made, sizeof(float) * image->width * image->height);
        if (mip)
            shrink(made, mip);
        else
            paint_anything(&self->seed, made->texels[0], width, height);
        store_image(self, image, made->texels[mip], packed);
    }
}

static void choose_sampler(generator *self, test_surface *made) {
    dapple_sampler *sampler = &made->material.sampler;
    if (varies(self, VARY_SAMPLER)) {
        static const float borders[] = {0, 1, 0.4f};
        sampler->filter = below(self, 3) ? DAPPLE_FILTER_LINEAR : DAPPLE_FILTER_NEAREST;
        sampler->wrap_u = (dapple_wrap)below(self, 5);
        sampler->wrap_v = (dapple_wrap)below(self, 5);
        sampler->border_alpha = PICK(self, borders);
    }
    sampler->last_mip = below(self, made->texture.mip_count);
    sampler->first_mip = below(self, sampler->last_mip + 1);
    if (varies(self, VARY_PRECISION)) {
        sampler->fraction_bits = 4 + below(self, 5);
        sampler->half_uvs = below(self, 3) == 0;
        made->texture.tolerance = (float)below(self, 3) * 3 / 255;
    }
}

static void choose_thresholds(generator *self, dapple_material *material) {
    static const float cutoffs[] = {0, 1, 1.1f, 0.5f, 128.0f / 255, 127.0f / 255, 1.0f / 255, 0.25f, 0.9f};
    static const float factors[] = {1, 1, 1, 1, 0.5f, 0.7f, 0.93f, 0};
    material->factor = PICK(self, factors);
    material->allow_opaque = below(self, 8) != 0;
    material->opaque_from = below(self, 2) ? PICK(self, cutoffs) : between(self, 0, 1);
    material->transparent_below = material->opaque_from;
    if (below(self, 3) == 0)
        material->transparent_below *= between(self, 0, 1);
    if (below(self, 6) == 0) {
        material->transparent_below = FLT_MIN;
        material->opaque_from = 1;
    }
}

static void bend_into_odd_shape(generator *self, const test_surface *made) {
    enum {
        LINE,
        SLIVER,
        POINTS,
        TEXEL_GRID,
        FAR_AWAY,
        ONE_COLUMN,
        SHAPES
    };
    const uint32_t shape = below(self, SHAPES);
    const float slope = between(self, -2, 2);
    const float distant = floorf(between(self, -2000, 2000));
    const float grid[2] = {2.0f * (float)made->mips[0].width, 2.0f * (float)made->mips[0].height};
    for (uint32_t i = 0; i < self->made->mesh.vertex_count; i++) {
        float *uv = made->uvs[i];
        if (shape == LINE || shape == SLIVER)
            uv[1] = 0.3f + slope * uv[0] + (shape == SLIVER ? between(self, 0, 0.003) : 0);
        for (int axis = 0; axis < 2; axis++) {
            if ((shape == POINTS && i % 3) || (shape == ONE_COLUMN && i && axis == (slope > 0)))
                uv[axis] = made->uvs[i - 1][axis];
            if (shape == TEXEL_GRID)
                uv[axis] = floorf(uv[axis] * grid[axis]) / grid[axis];
            if (shape == FAR_AWAY)
                uv[axis] += distant;
        }
    }
}

static dapple_attribute make_uvs(generator *self, test_surface *made) {
    static const double spreads[] = {0.01, 0.05, 0.2, 0.2, 0.5, 0.5, 1.3};
    const uint32_t count = self->made->mesh.vertex_count;
    const bool packed = !varies(self, VARY_UV_LAYOUT);
    const dapple_type type = packed ? DAPPLE_FLOAT32 : (dapple_type)below(self, 4);
    const double spread = PICK(self, spreads);
    made->uvs = test_mesh_allocate(self->made, count * sizeof *made->uvs);
    for (int axis = 0; axis < 2; axis++) {
        const double middle = below(self, 2) ? between(self, 0, 1) : between(self, -2.5, 2.5);
        for (uint32_t i = 0; i < count; i++)
            made->uvs[i][axis] = between(self, middle - spread, middle + spread);
    }
    if (varies(self, VARY_UV_SHAPES))
        bend_into_odd_shape(self, made);
    float *numbers = (float *)made->uvs;
    for (uint32_t i = 0; i < 2 * count && type >= DAPPLE_UNORM16; i++)
        numbers[i] -= floorf(numbers[i]);
    return make_attribute(self, numbers, 2, type, packed);
}

static dapple_attribute make_vertex_alpha(generator *self, test_surface *made) {
    const uint32_t count = self->made->mesh.vertex_count, style = below(self, 4);
    const float usual = style ? 1 : between(self, 0.4, 1);
    made->vertex_alpha = test_mesh_allocate(self->made, count * sizeof(float));
    for (uint32_t i = 0; i < count; i++)
        made->vertex_alpha[i] = below(self, 3) >= style ? usual : below(self, 4) ? between(self, 0.2, 1) : 0;
    const dapple_type type = (dapple_type)below(self, 4);
    return make_attribute(self, made->vertex_alpha, 1, type, below(self, 2));
}

/* Every vertex has the alpha that brings a texel of 1, or some other, just to the cutoff. */
static dapple_attribute make_tied_vertex_alpha(generator *self, test_surface *made) {
    static const float alphas[] = {1, 1, 0.5f, 0.7f}, texels[] = {1, 1, 128.0f / 255};
    const float alpha = PICK(self, alphas);
    made->material.opaque_from = made->material.transparent_below =
        PICK(self, texels) * made->material.factor * alpha;
    made->vertex_alpha = test_mesh_allocate(self->made, self->made->mesh.vertex_count * sizeof(float));
    for (uint32_t i = 0; i < self->made->mesh.vertex_count; i++)
        made->vertex_alpha[i] = alpha;
    return make_attribute(self, made->vertex_alpha, 1, DAPPLE_FLOAT32, true);
}

/* The cutoff lies within the tolerance of 0 or of 1, and texels lie on both sides of that end. */
static void stretch_texels(generator *self, test_surface *made) {
    const bool high = below(self, 2);
    const float stretch = below(self, 2) ? 0.1f : 1.5f;

    made->texture.tolerance = 0.038f;
    made->material.opaque_from = made->material.transparent_below =
        (high ? 0.99f : 0.01f) * made->material.factor;
    for (uint32_t mip = 0; mip < made->texture.mip_count; mip++) {
        dapple_image *image = &made->mips[mip];
        for (size_t i = 0; i < (size_t)image->width * image->height; i++) {
            const float texel = made->texels[mip][i] = (float)high + (made->texels[mip][i] - 0.4f) * stretch;
            made->unbounded[mip] |= texel < 0 || texel > 1;
        }
        image->type = DAPPLE_FLOAT32;
        store_image(self, image, made->texels[mip], true);
    }
}

static dapple_surface make_surface(generator *self, test_surface *made) {
    dapple_surface surface = {.material = &made->material};
    make_texture(self, made);
    made->material = dapple_mask_material(&made->texture, 0.5f);
    choose_sampler(self, made);
    if (varies(self, VARY_THRESHOLDS))
        choose_thresholds(self, &made->material);
    if (varies(self, VARY_TRANSFORM))
        for (int i = 0; i < 6; i++)
            made->material.uv_transform[i / 3][i % 3] = below(self, 5) ? between(self, -1.2, 1.2) : 0;
    surface.uvs = make_uvs(self, made);
    if (varies(self, VARY_VERTEX_ALPHA)) {
        surface.vertex_alpha = make_vertex_alpha(self, made);
        if (below(self, 8) == 0)
            made->material.texture = NULL;
    }
    if (self->vary & VARY_TIES && below(self, 2))
        surface.vertex_alpha = make_tied_vertex_alpha(self, made);
    else if (self->vary & VARY_TIES)
        stretch_texels(self, made);
    return surface;
}

/* The places in the index list of a triangle's corners. */
static void list_places(dapple_topology topology, uint32_t t, uint32_t places[3]) {
    const uint32_t all[][3] = {
        {3 * t, 3 * t + 1, 3 * t + 2}, {t, t + 1, t + 2}, {t + 1, t + 2, 0}, {t, t + 2, t + 1}};
    memcpy(places, all[topology == DAPPLE_TRIANGLE_STRIP && t % 2 ? 3 : topology], sizeof all[0]);
}

static void make_triangles(generator *self, uint32_t count, bool vary) {
    dapple_mesh *mesh = &self->made->mesh;
    mesh->triangle_count = count;
    mesh->topology = vary ? (dapple_topology)below(self, 3) : DAPPLE_TRIANGLE_LIST;
    mesh->index_size = vary ? (1u << below(self, 4)) / 2 : 0;
    const uint32_t places = mesh->topology == DAPPLE_TRIANGLE_LIST ? 3 * count : count + 2;
    mesh->vertex_count = mesh->index_size ? 4 + below(self, 250) : places;
    uint32_t *vertices = test_mesh_allocate(self->made, places * sizeof *vertices);
    uint8_t *indices = mesh->index_size ? make_buffer(self, (size_t)places * mesh->index_size, false) : NULL;
    for (size_t i = 0; i < places; i++) {
        vertices[i] = indices ? below(self, mesh->vertex_count) : (uint32_t)i;
        if (indices) /* little-endian, as every target is */
            memcpy(indices + i * mesh->index_size, &vertices[i], mesh->index_size);
    }
    mesh->indices = indices;
    self->made->corners = test_mesh_allocate(self->made, count * sizeof *self->made->corners);
    for (uint32_t t = 0; t < count; t++) {
        uint32_t *corners = self->made->corners[t];
        list_places(mesh->topology, t, corners);
        for (int i = 0; i < 3; i++)
            corners[i] = vertices[corners[i]];
    }
}

static void choose_levels(generator *self) {
    dapple_material *material = &self->made->surfaces[0].material;
    material->level_rule = DAPPLE_LEVEL_FIXED;
    material->level = below(self, 6);
    if (!varies(self, VARY_LEVEL_RULE))
        return;
    material->level = 3 + below(self, 4);
    material->level_rule = below(self, 2) ? DAPPLE_LEVEL_BY_VALUE : DAPPLE_LEVEL_BY_FOOTPRINT;
    material->texels_per_edge = between(self, 0.5, 6);
    if (below(self, 3) == 0) {
        uint8_t *levels = test_mesh_allocate(self->made, self->made->mesh.triangle_count);
        for (uint32_t t = 0; t < self->made->mesh.triangle_count; t++)
            levels[t] = (uint8_t)below(self, 7);
        self->made->mesh.levels = levels;
    }
}

test_mesh *test_mesh_random(uint32_t seed, unsigned vary) {
    generator self = {test_mesh_empty(), (uint64_t)vary << 32 | seed, vary};
    test_mesh *made = self.made;
    snprintf(made->name, sizeof made->name, "test_mesh_random(%u, 0x%x)", (unsigned)seed, vary);
    const uint32_t count = 1 + below(&self, 5);
    make_triangles(&self, count, varies(&self, VARY_TOPOLOGY));
    made->mesh.surface = make_surface(&self, &made->surfaces[0]);
    if (varies(&self, VARY_VARIANTS)) {
        made->mesh.variant_count = 1 + below(&self, MAX_TEST_SURFACES - 1);
        made->mesh.variants = made->variants;
    }
    for (uint32_t i = 0; i < made->mesh.variant_count; i++)
        made->variants[i] = make_surface(&self, &made->surfaces[i + 1]);
    choose_levels(&self);
    return made;
}

/* A triangle list whose texels and UVs are still to be filled in. */
static generator begin_simple(uint32_t width, uint32_t height, uint32_t triangle_count, uint32_t level) {
    generator self = {test_mesh_empty(), 0, 0};
    test_surface *own = self.made->surfaces;
    make_triangles(&self, triangle_count, false);
    own->mips[0] = (dapple_image){.width = width, .height = height, .type = DAPPLE_UNORM8};
    own->texture = (dapple_texture){.mips = own->mips, .mip_count = 1};
    own->material = dapple_mask_material(&own->texture, 0.5f);
    own->material.level_rule = DAPPLE_LEVEL_FIXED;
    own->material.level = level;
    own->texels[0] = test_mesh_allocate(self.made, sizeof(float) * width * height);
    own->uvs = test_mesh_allocate(self.made, sizeof *own->uvs * 3 * triangle_count);
    self.made->mesh.surface = (dapple_surface){.material = &own->material, .uvs = {.data = own->uvs}};
    return self;
}

test_mesh *test_mesh_plain(const uint8_t *texels, uint32_t width, uint32_t height, const float *uvs,
                           uint32_t triangle_count, uint32_t level) {
    generator self = begin_simple(width, height, triangle_count, level);
    test_surface *own = self.made->surfaces;
    snprintf(self.made->name, sizeof self.made->name, "test_mesh_plain()");
    for (size_t i = 0; i < (size_t)width * height; i++)
        own->texels[0][i] = (float)texels[i] / 255;
    store_image(&self, own->mips, own->texels[0], true);
    memcpy(own->uvs, uvs, sizeof *own->uvs * 3 * triangle_count);
    return self.made;
}

test_mesh *test_mesh_fence(uint32_t panel_count, float repeats) {
    uint8_t texels[64 * 64];
    float uvs[100][6];
    assert_in_range(panel_count, 1, COUNT(uvs));
    for (uint32_t i = 0; i < sizeof texels; i++) {
        const uint32_t row = i / 64, check = row < 16 ? 8 : 1;
        texels[i] = row > 52 || (i / check + row / check) % 2 ? 255 : 0;
    }
    for (size_t t = 0; t < COUNT(uvs); t++)
        memcpy(uvs[t], (const float[]){0, 0, repeats, 0, 0, 1 + (float)t / 16384}, sizeof uvs[t]);
    return test_mesh_plain(texels, 64, 64, (const float *)uvs, panel_count, DAPPLE_MAX_LEVEL);
}

test_mesh *test_mesh_foliage(uint32_t seed, uint32_t texture_size, uint32_t triangle_count, double card_size,
                             uint32_t level) {
    generator self = begin_simple(texture_size, texture_size, triangle_count, level);
    test_surface *own = self.made->surfaces;
    self.seed = seed;
    snprintf(self.made->name, sizeof self.made->name, "test_mesh_foliage(%u, ...)", (unsigned)seed);
    paint_blobs(&self.seed, own->texels[0], texture_size, texture_size, texture_size / 12.0, 2);
    store_image(&self, own->mips, own->texels[0], true);
    float *weights = test_mesh_allocate(self.made, triangle_count * sizeof *weights);
    for (size_t t = 0; t < triangle_count; t++) {
        weights[t] = between(&self, 0.1, 10);
        for (int axis = 0; axis < 2; axis++) {
            const double start = between(&self, 0, 1);
            for (size_t i = 0; i < 3; i++)
                own->uvs[3 * t + i][axis] = between(&self, start, start + card_size);
        }
    }
    self.made->mesh.weights = weights;
    return self.made;
}

seed_range seeds_to_try(uint32_t usual_count) {
    const char *text = getenv("DAPPLE_TEST_SEEDS");
    if (!text)
        return (seed_range){0, usual_count};
    char *rest;
    const uint32_t first = (uint32_t)strtoul(text, &rest, 10);
    return (seed_range){first, 1 + (*rest == '-' ? (uint32_t)strtoul(rest + 1, NULL, 10) : first)};
}
