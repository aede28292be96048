#include "core/bake/texture_cache.h"

#include "base/error.h"
#include "core/bake/cpu/pyramid.h"
#include "core/mesh/texture.h"

/* In texels. Enough is held to give every thread a texture to load, and work worth waking it for. */
#define ENOUGH_PER_THREAD ((uint64_t)4 << 20)
#define MOST ((uint64_t)256 << 20)
#define LEAST_PER_LOAD ((uint64_t)1 << 20)

typedef struct held_texture {
    const dapple_texture *texture;
    dapple_image *mips; /* NULL unless open */
    uint32_t asked;     /* the last wave that did */
} held_texture;

/* Numbers of layers or of textures. */
typedef struct list {
    uint32_t *numbers;
    uint32_t count;
} list;

struct dp_stock {
    dp_baker *baker;
    dp_sampled_mip **layers, **fresh_layers;
    uint32_t *layers_asked;
    held_texture *textures;
    /* What is held, followed by what is newly asked for. */
    list layer_list, texture_list;
    uint32_t wave, textures_asked;
    uint64_t texels_asked;
};

dp_stock *dp_stock_create(dp_baker *baker) {
    const dapple_host *host = &baker->workers.host;
    const size_t layers = baker->recipes.layer_count, textures = baker->recipes.texture_count;
    dp_stock *stock = dp_alloc_zero(host, 1, sizeof *stock);
    if (!stock)
        return NULL;
    stock->baker = baker;
    stock->layers = dp_alloc_zero(host, 3 * layers, sizeof(dp_sampled_mip *));
    stock->layers_asked = dp_alloc_zero(host, 2 * layers + textures, sizeof *stock->layers_asked);
    stock->textures = dp_alloc_zero(host, textures, sizeof *stock->textures);
    if (!stock->layers || !stock->layers_asked || !stock->textures) {
        dp_stock_destroy(stock);
        return NULL;
    }
    stock->fresh_layers = stock->layers + layers;
    stock->layer_list.numbers = stock->layers_asked + layers;
    stock->texture_list.numbers = stock->layers_asked + 2 * layers;
    return stock;
}

static void release_unasked(dp_stock *stock) {
    const dapple_host *host = &stock->baker->workers.host;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < stock->layer_list.count; i++) {
        const uint32_t number = stock->layer_list.numbers[i];
        if (stock->layers_asked[number] == stock->wave) {
            stock->layer_list.numbers[kept++] = number;
        } else if (stock->layers[number]) {
            dp_free(host, stock->layers[number][0].plane_memory);
            dp_free(host, stock->layers[number][1].plane_memory);
            dp_free(host, stock->layers[number]);
            stock->layers[number] = NULL;
        }
    }
    stock->layer_list.count = kept;
    kept = 0;
    for (uint32_t i = 0; i < stock->texture_list.count; i++) {
        held_texture *held = &stock->textures[stock->texture_list.numbers[i]];
        if (held->asked == stock->wave) {
            stock->texture_list.numbers[kept++] = stock->texture_list.numbers[i];
        } else if (held->mips) {
            dp_texture_close(held->texture, held->mips);
            dp_free(host, held->mips);
            held->mips = NULL;
        }
    }
    stock->texture_list.count = kept;
}

void dp_stock_destroy(dp_stock *stock) {
    if (!stock)
        return;
    const dapple_host *host = &stock->baker->workers.host;
    dp_stock_begin(stock);
    release_unasked(stock);
    dp_free(host, stock->layers);
    dp_free(host, stock->layers_asked);
    dp_free(host, stock->textures);
    dp_free(host, stock);
}

void dp_stock_begin(dp_stock *stock) {
    stock->wave++;
    stock->textures_asked = 0;
    stock->texels_asked = 0;
}

static void ask_for_layer(dp_stock *stock, uint32_t number) {
    const dp_layer_use *use = &stock->baker->recipes.layers[number];
    const dapple_image *image = &use->key.texture->mips[use->key.mip];
    held_texture *held = &stock->textures[use->texture];
    stock->layers_asked[number] = stock->wave;
    stock->texels_asked += (uint64_t)image->width * image->height;
    if (!stock->layers[number])
        stock->layer_list.numbers[stock->layer_list.count++] = number;
    if (held->asked == stock->wave)
        return;
    held->asked = stock->wave;
    held->texture = use->key.texture;
    stock->textures_asked++;
    stock->texels_asked += held->texture->load ? LEAST_PER_LOAD : 0;
    if (!held->mips)
        stock->texture_list.numbers[stock->texture_list.count++] = use->texture;
}

bool dp_stock_ask(dp_stock *stock, uint32_t mesh) {
    const dp_recipe *recipe = &stock->baker->recipes.of_mesh[mesh];
    const uint32_t threads = stock->baker->workers.count;
    const bool enough = stock->texels_asked >= MOST || (stock->textures_asked >= threads &&
                                                        stock->texels_asked >= threads * ENOUGH_PER_THREAD);
    for (uint32_t v = 0; v < recipe->view_count; v++) {
        if (stock->layers_asked[recipe->views[v].layer] == stock->wave)
            continue;
        if (enough)
            return false;
        ask_for_layer(stock, recipe->views[v].layer);
    }
    return true;
}

static dapple_status open_textures(void *context, uint32_t first, uint32_t end, uint32_t worker,
                                   dapple_error *error) {
    (void)worker;
    const dp_stock *stock = context;
    const dapple_host *host = &stock->baker->workers.host;
    for (uint32_t i = first; i < end; i++) {
        held_texture *held = &stock->textures[stock->texture_list.numbers[i]];
        if (held->mips)
            continue;
        dapple_image *mips = dp_alloc(host, DAPPLE_MAX_MIPS, sizeof *mips);
        const dapple_status status =
            mips ? dp_texture_open(held->texture, mips, error) : DP_OUT_OF_MEMORY(error);
        if (status != DAPPLE_OK) {
            dp_free(host, mips);
            return status;
        }
        held->mips = mips;
    }
    return DAPPLE_OK;
}

/* Makes the plain layer and the shaded one after it. Each has planes only if it is used. */
static bool set_up_layers(const dp_stock *stock, const dp_layer_use *use, dp_sampled_mip layers[2]) {
    const dapple_host *host = &stock->baker->workers.host;
    dp_mip_init(layers, &use->key);
    dp_mip_set_region(layers, &use->touched);
    dp_mip_bind(layers, &stock->textures[use->texture].mips[use->key.mip]);
    layers[1] = layers[0];
    if (use->prepared) {
        memcpy(layers->axes, use->prepared->axes, sizeof layers->axes);
        memcpy(layers->levels, use->prepared->levels, sizeof layers->levels);
        layers->level_count = use->prepared->level_count;
    }
    if (use->shaded)
        dp_mip_allow_vertex_alpha(&layers[1], use->alphas);
    return (!use->plain || use->prepared || dp_mip_allocate_planes(layers, host)) &&
           (!use->shaded || dp_mip_allocate_planes(&layers[1], host));
}

dapple_status dp_stock_open(dp_stock *stock, dapple_error *error) {
    dp_baker *baker = stock->baker;
    release_unasked(stock);
    bool loads = false;
    for (uint32_t i = 0; i < stock->texture_list.count; i++)
        loads |= stock->textures[stock->texture_list.numbers[i]].texture->load != NULL;
    DP_TRY(dp_parallel_ranges(&baker->workers, stock->texture_list.count, loads ? 1 : UINT32_MAX,
                              open_textures, stock, error));
    uint32_t fresh = 0;
    for (uint32_t i = 0; i < stock->layer_list.count; i++) {
        const uint32_t number = stock->layer_list.numbers[i];
        if (stock->layers[number])
            continue;
        dp_sampled_mip *layers = stock->layers[number] = dp_alloc(&baker->workers.host, 2, sizeof *layers);
        if (!layers || !set_up_layers(stock, &baker->recipes.layers[number], layers))
            return DP_OUT_OF_MEMORY(error);
        for (int shaded = 0; shaded < 2; shaded++)
            if (layers[shaded].plane_memory)
                stock->fresh_layers[fresh++] = &layers[shaded];
    }
    return dp_fill_pyramids(baker->kernel, stock->fresh_layers, fresh, &baker->workers, error);
}

dp_sampled_mip *const *dp_stock_layers(const dp_stock *stock) {
    return stock->layers;
}
