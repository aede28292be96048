#include "core/bake/cpu/texture_cache.h"

#include "base/error.h"
#include "core/bake/cpu/prepared.h"
#include "core/bake/cpu/pyramid.h"
#include "core/mesh/texture.h"

#include <inttypes.h>

/* In texels. Enough is held to give every thread a texture to load, and work worth waking it for. */
#define ENOUGH_PER_THREAD ((uint64_t)4 << 20)
#define MOST ((uint64_t)256 << 20)
#define LEAST_PER_LOAD ((uint64_t)1 << 20)

/* Levels by value may come back to a texture, so a few are held even for one thread. */
#define FEW_TEXTURES 8
#define FEW_TEXELS ((uint64_t)24 << 20)

typedef struct held_texture {
    const dapple_texture *texture;
    dapple_image *mips; /* NULL unless open */
    uint32_t asked;     /* the last batch that did */
} held_texture;

/* Numbers of uses or of textures. */
typedef struct list {
    uint32_t *numbers;
    uint32_t count;
} list;

typedef struct use_notes {
    const dapple_prepared *prepared; /* or NULL */
    /* With half UVs, results depend on how the pyramid is aligned, so it is always made as a prepared one is.
     */
    bool whole;
} use_notes;

struct dp_texture_cache {
    dapple_baker *baker;
    const dp_kernel *kernel;
    use_notes *notes;
    dp_sampled_mip **mips, **fresh_mips;
    uint32_t *mips_asked;
    held_texture *textures;
    /* What is held, followed by what is newly asked for. */
    list mip_list, texture_list;
    uint32_t batch, textures_asked;
    uint64_t texels_asked;
};

static dapple_status take_notes(dp_texture_cache *cache, dapple_error *error) {
    const dapple_baker *baker = cache->baker;
    for (uint32_t m = 0; m < baker->mesh_count; m++) {
        const dp_material_class *kind = &baker->classes.of_mesh[m];
        for (const dp_mip_view *view = kind->views; view < kind->views + kind->view_count; view++) {
            const dapple_material *material = dp_mesh_surface(&baker->meshes[m], view->surface)->material;
            cache->notes[view->use].whole |= dp_has_half_uvs(&view->mapping);
            if (!material->prepared)
                continue;
            if (!dp_prepared_suits(material->prepared, material))
                return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT,
                               "meshes[%" PRIu32
                               "]: material->prepared was made for another texture, sampler, "
                               "factor or thresholds; prepare again",
                               m);
            cache->notes[view->use].prepared = material->prepared;
        }
    }
    return DAPPLE_OK;
}

dapple_status dp_texture_cache_create(dapple_baker *baker, const dp_kernel *kernel, dp_texture_cache **made,
                                      dapple_error *error) {
    const dapple_host *host = &baker->workers.host;
    const size_t uses = baker->classes.use_count, textures = baker->classes.texture_count;
    dp_texture_cache *cache = *made = dp_alloc_zero(host, 1, sizeof *cache);
    if (!cache)
        return DP_OUT_OF_MEMORY(error);
    cache->baker = baker;
    cache->kernel = kernel;
    cache->mips = dp_alloc_zero(host, 3 * uses, sizeof(dp_sampled_mip *));
    cache->notes = dp_alloc_zero(host, uses, sizeof *cache->notes);
    cache->mips_asked = dp_alloc_zero(host, 2 * uses + textures, sizeof *cache->mips_asked);
    cache->textures = dp_alloc_zero(host, textures, sizeof *cache->textures);
    if (!cache->mips || !cache->notes || !cache->mips_asked || !cache->textures)
        return DP_OUT_OF_MEMORY(error);
    cache->fresh_mips = cache->mips + uses;
    cache->mip_list.numbers = cache->mips_asked + uses;
    cache->texture_list.numbers = cache->mips_asked + 2 * uses;
    return take_notes(cache, error);
}

static void release_unasked(dp_texture_cache *cache) {
    const dapple_host *host = &cache->baker->workers.host;
    uint32_t kept = 0;
    for (uint32_t i = 0; i < cache->mip_list.count; i++) {
        const uint32_t number = cache->mip_list.numbers[i];
        if (cache->mips_asked[number] == cache->batch) {
            cache->mip_list.numbers[kept++] = number;
        } else if (cache->mips[number]) {
            dp_free(host, cache->mips[number][0].plane_memory);
            dp_free(host, cache->mips[number][1].plane_memory);
            dp_free(host, cache->mips[number]);
            cache->mips[number] = NULL;
        }
    }
    cache->mip_list.count = kept;
    kept = 0;
    for (uint32_t i = 0; i < cache->texture_list.count; i++) {
        held_texture *held = &cache->textures[cache->texture_list.numbers[i]];
        if (held->asked == cache->batch) {
            cache->texture_list.numbers[kept++] = cache->texture_list.numbers[i];
        } else if (held->mips) {
            dapple_texture_close(held->texture, host, held->mips);
            dp_free(host, held->mips);
            held->mips = NULL;
        }
    }
    cache->texture_list.count = kept;
}

void dp_texture_cache_destroy(dp_texture_cache *cache) {
    if (!cache)
        return;
    const dapple_host *host = &cache->baker->workers.host;
    cache->batch++;
    release_unasked(cache);
    dp_free(host, cache->mips);
    dp_free(host, cache->notes);
    dp_free(host, cache->mips_asked);
    dp_free(host, cache->textures);
    dp_free(host, cache);
}

static void ask_for_mip(dp_texture_cache *cache, uint32_t number) {
    const dp_mip_use *use = &cache->baker->classes.uses[number];
    const dapple_image *image = &use->key.texture->mips[use->key.mip];
    held_texture *held = &cache->textures[use->texture];
    cache->mips_asked[number] = cache->batch;
    cache->texels_asked += (uint64_t)image->width * image->height;
    if (!cache->mips[number])
        cache->mip_list.numbers[cache->mip_list.count++] = number;
    if (held->asked == cache->batch)
        return;
    held->asked = cache->batch;
    held->texture = use->key.texture;
    cache->textures_asked++;
    cache->texels_asked += held->texture->load ? LEAST_PER_LOAD : 0;
    if (!held->mips)
        cache->texture_list.numbers[cache->texture_list.count++] = use->texture;
}

/* Returns false if the mesh needs another mip, and enough were asked for before it. */
static bool ask_for_mesh(dp_texture_cache *cache, uint32_t mesh) {
    const dp_material_class *kind = &cache->baker->classes.of_mesh[mesh];
    const uint32_t threads = cache->baker->workers.count;
    const bool few = cache->baker->pending.forecasts && cache->textures_asked < FEW_TEXTURES;
    const uint64_t least = DP_MAX(threads * ENOUGH_PER_THREAD, few ? FEW_TEXELS : 0);
    const bool enough =
        cache->texels_asked >= MOST || (cache->textures_asked >= threads && cache->texels_asked >= least);
    for (uint32_t v = 0; v < kind->view_count; v++) {
        if (cache->mips_asked[kind->views[v].use] == cache->batch)
            continue;
        if (enough)
            return false;
        ask_for_mip(cache, kind->views[v].use);
    }
    return true;
}

static dapple_status open_texture(const dp_texture_cache *cache, size_t place, dp_workers *workers,
                                  dapple_error *error) {
    const dapple_host *host = &cache->baker->workers.host;
    held_texture *held = &cache->textures[cache->texture_list.numbers[place]];
    if (held->mips)
        return DAPPLE_OK;
    dapple_image *mips = dp_alloc(host, DAPPLE_MAX_MIPS, sizeof *mips);
    const dapple_status status =
        mips ? dp_texture_open(held->texture, host, workers, mips, error) : DP_OUT_OF_MEMORY(error);
    if (status == DAPPLE_OK)
        held->mips = mips;
    else
        dp_free(host, mips);
    return status;
}

static dapple_status open_on_worker(void *cache, size_t place, uint32_t worker, dapple_error *error) {
    (void)worker;
    return open_texture(cache, place, NULL, error);
}

/* Several textures load at once. Blocks of only a few are decoded one texture at a time, on all threads. */
static dapple_status open_textures(dp_texture_cache *cache, dapple_error *error) {
    dp_workers *workers = &cache->baker->workers;
    uint32_t loaded = 0, slow = 0;
    for (uint32_t i = 0; i < cache->texture_list.count; i++) {
        const held_texture *held = &cache->textures[cache->texture_list.numbers[i]];
        loaded += !held->mips && held->texture->load;
        slow += !held->mips && dp_texture_is_slow_to_open(held->texture);
    }
    if (loaded > 1 || slow >= workers->count)
        return dp_parallel_for(workers, cache->texture_list.count, open_on_worker, cache, error);
    for (uint32_t i = 0; i < cache->texture_list.count; i++)
        DP_TRY(open_texture(cache, i, workers, error));
    return DAPPLE_OK;
}

/* Makes the mip for plain triangles and, after it, the one for vertex alpha. Each has planes only if it is
 * used. */
static bool set_up_mips(const dp_texture_cache *cache, uint32_t number, dp_sampled_mip pair[2]) {
    const dp_mip_use *use = &cache->baker->classes.uses[number];
    const dapple_host *host = &cache->baker->workers.host;
    dp_mip_init(pair, &use->key);
    dp_mip_set_region(pair, cache->notes[number].whole ? NULL : &use->touched);
    dp_mip_bind(pair, &cache->textures[use->texture].mips[use->key.mip]);
    pair[1] = pair[0];
    if (use->with_alpha)
        dp_mip_allow_vertex_alpha(&pair[1], use->alphas);
    return (!use->plain || dp_borrow_planes(cache->notes[number].prepared, use->key.mip, pair) ||
            dp_mip_allocate_planes(pair, host)) &&
           (!use->with_alpha || dp_mip_allocate_planes(&pair[1], host));
}

dapple_status dp_texture_cache_open(dp_texture_cache *cache, const uint32_t *meshes, uint32_t count,
                                    uint32_t *opened, dapple_error *error) {
    dapple_baker *baker = cache->baker;
    cache->batch++;
    cache->textures_asked = 0;
    cache->texels_asked = 0;
    for (*opened = 0; *opened < count && ask_for_mesh(cache, meshes[*opened]);)
        ++*opened;
    release_unasked(cache);
    DP_TRY(open_textures(cache, error));
    uint32_t fresh = 0;
    for (uint32_t i = 0; i < cache->mip_list.count; i++) {
        const uint32_t number = cache->mip_list.numbers[i];
        if (cache->mips[number])
            continue;
        dp_sampled_mip *pair = cache->mips[number] = dp_alloc(&baker->workers.host, 2, sizeof *pair);
        if (!pair || !set_up_mips(cache, number, pair))
            return DP_OUT_OF_MEMORY(error);
        for (int with_alpha = 0; with_alpha < 2; with_alpha++)
            if (pair[with_alpha].plane_memory)
                cache->fresh_mips[fresh++] = &pair[with_alpha];
    }
    return dp_fill_pyramids(cache->kernel, cache->fresh_mips, fresh, &baker->workers, error);
}

dp_sampled_mip *const *dp_texture_cache_mips(const dp_texture_cache *cache) {
    return cache->mips;
}
