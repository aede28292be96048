#include "core/tree/store.h"

#include "base/bits.h"
#include "base/hash.h"
#include "base/memory.h"

#include <string.h>

enum {
    CACHE_LINE = 64,
    FIRST_BLOCK = 16 << 10,
    LARGEST_BLOCK = 1 << 20
};

/* One lock's share of the hash table. The tags spare a look at most trees that differ. */
typedef struct shard {
    dp_mutex mutex;
    dp_stored_tree **trees;
    uint8_t *tags; /* 0 for a free slot */
    size_t mask, count;
    char padding[CACHE_LINE];
} shard;

typedef struct block {
    struct block *previous;
} block;

typedef struct arena {
    block *newest;
    uint8_t *free;
    size_t room, block_size;
    dp_scratch scratch;
    char padding[CACHE_LINE];
} arena;

struct dp_store {
    const dapple_host *host;
    uint32_t shard_count, worker_count;
    size_t first_slots;
    shard *shards;
    arena *arenas;
    dp_stored_tree *uniform[4];
};

static dp_stored_tree *copy_tree(const dp_store *store, arena *own, const dp_tree *tree) {
    const size_t bytes = sizeof(dp_stored_tree) + tree->count * sizeof(uint32_t);
    if (bytes > own->room) {
        own->block_size = DP_MIN(DP_MAX(2 * own->block_size, FIRST_BLOCK), LARGEST_BLOCK);
        /* A large tree gets a block of its own, so that little of any block is wasted. */
        const size_t size = bytes > LARGEST_BLOCK / 8 ? bytes : DP_MAX(own->block_size, bytes);
        block *fresh = dp_alloc(store->host, sizeof *fresh + size, 1);
        if (!fresh)
            return NULL;
        fresh->previous = own->newest;
        own->newest = fresh;
        own->free = (uint8_t *)(fresh + 1);
        own->room = size;
    }
    dp_stored_tree *stored = (void *)own->free;
    own->free += bytes;
    own->room -= bytes;
    *stored = (dp_stored_tree){.count = tree->count, .level = tree->level, .top = tree->top};
    if (tree->count)
        memcpy(stored->words, tree->words, tree->count * sizeof(uint32_t));
    return stored;
}

dp_store *dp_store_create(const dp_workers *workers, size_t expected) {
    const dapple_host *host = &workers->host;
    dp_store *store = dp_alloc_zero(host, 1, sizeof *store);
    if (!store)
        return NULL;
    const uint32_t shard_count =
        workers->count > 1 ? 2u << dp_bit_length(DP_MIN(expected / 16, DP_MIN(8 * workers->count, 127))) : 1;
    store->host = host;
    store->first_slots = (size_t)16 << dp_bit_length(expected / shard_count / 16);
    store->shards = dp_alloc_zero(host, shard_count, sizeof *store->shards);
    store->arenas = dp_alloc_zero(host, workers->count, sizeof *store->arenas);
    if (!store->shards || !store->arenas) {
        dp_free(host, store->shards);
        dp_free(host, store->arenas);
        dp_free(host, store);
        return NULL;
    }
    store->worker_count = workers->count;
    while (store->shard_count < shard_count)
        dp_mutex_init(&store->shards[store->shard_count++].mutex);
    bool whole = true;
    for (uint8_t state = 0; whole && state < 4; state++) {
        store->uniform[state] = copy_tree(store, store->arenas, &(dp_tree){.top = state});
        whole = store->uniform[state] != NULL;
    }
    if (whole)
        return store;
    dp_store_destroy(store);
    return NULL;
}

void dp_store_destroy(dp_store *store) {
    if (!store)
        return;
    for (uint32_t i = 0; i < store->shard_count; i++) {
        dp_mutex_destroy(&store->shards[i].mutex);
        dp_free(store->host, store->shards[i].trees);
    }
    for (uint32_t i = 0; i < store->worker_count; i++) {
        dp_free(store->host, store->arenas[i].scratch.words[0]);
        for (block *next = store->arenas[i].newest, *last; (last = next) != NULL;) {
            next = last->previous;
            dp_free(store->host, last);
        }
    }
    dp_free(store->host, store->shards);
    dp_free(store->host, store->arenas);
    dp_free(store->host, store);
}

dp_stored_tree *dp_store_uniform(const dp_store *store, uint32_t state) {
    return store->uniform[state];
}

static uint8_t tag_of(uint32_t hash) {
    return (uint8_t)(hash >> 24 | 1);
}

static bool grow(const dp_store *store, shard *table) {
    const size_t slots = table->trees ? 2 * (table->mask + 1) : store->first_slots;
    dp_stored_tree **trees = dp_alloc(store->host, slots, sizeof(dp_stored_tree *) + 1);
    if (!trees)
        return false;
    uint8_t *tags = memset(trees + slots, 0, slots);
    for (size_t old = 0; table->trees && old <= table->mask; old++) {
        if (!table->tags[old])
            continue;
        size_t slot = table->trees[old]->hash & (slots - 1);
        while (tags[slot])
            slot = (slot + 1) & (slots - 1);
        tags[slot] = table->tags[old];
        trees[slot] = table->trees[old];
    }
    dp_free(store->host, table->trees);
    table->trees = trees;
    table->tags = tags;
    table->mask = slots - 1;
    return true;
}

static dp_stored_tree *note_added(dp_stored_tree *stored, bool *added) {
    if (added && !stored->reported)
        *added = stored->reported = true;
    return stored;
}

static dp_stored_tree *find_or_add(dp_store *store, shard *table, uint32_t worker, const dp_tree *tree,
                                   dapple_format format, uint32_t hash, bool *added) {
    if (3 * table->count >= 2 * table->mask && !grow(store, table))
        return NULL;
    size_t slot = hash & table->mask;
    for (; table->tags[slot]; slot = (slot + 1) & table->mask) {
        if (table->tags[slot] != tag_of(hash))
            continue;
        dp_stored_tree *held = table->trees[slot];
        if (held->count == tree->count && held->level == tree->level && held->format == format &&
            memcmp(held->words, tree->words, tree->count * sizeof(uint32_t)) == 0)
            return note_added(held, added);
    }
    dp_stored_tree *stored = copy_tree(store, &store->arenas[worker], tree);
    if (!stored)
        return NULL;
    stored->hash = hash;
    stored->format = (uint8_t)format;
    table->tags[slot] = tag_of(hash);
    table->trees[slot] = stored;
    table->count++;
    return note_added(stored, added);
}

dp_stored_tree *dp_store_add(dp_store *store, uint32_t worker, const dp_tree *tree, dapple_format format,
                             bool *added) {
    if (!tree->count)
        return store->uniform[tree->top];
    const uint64_t hash = XXH3_64bits(tree->words, tree->count * sizeof(uint32_t));
    if (store->shard_count == 1)
        return find_or_add(store, store->shards, worker, tree, format, (uint32_t)hash, added);
    shard *table = &store->shards[hash >> 32 & (store->shard_count - 1)];
    dp_mutex_lock(&table->mutex);
    dp_stored_tree *stored = find_or_add(store, table, worker, tree, format, (uint32_t)hash, added);
    dp_mutex_unlock(&table->mutex);
    return stored;
}

const dp_scratch *dp_store_scratch(dp_store *store, uint32_t worker, uint32_t level) {
    dp_scratch *scratch = &store->arenas[worker].scratch;
    if (scratch->states && level <= scratch->level)
        return scratch;
    /* Growing moves the words, which is why callers ask for their highest level first. */
    level = DP_MAX(level, 6);
    const size_t words = dp_most_words(level);
    uint32_t *memory = dp_alloc(store->host, 4 * words, sizeof *memory);
    if (!memory)
        return NULL;
    dp_free(store->host, scratch->words[0]);
    *scratch =
        (dp_scratch){{memory, memory + words, memory + 2 * words}, (void *)(memory + 3 * words), level};
    return scratch;
}

dp_stored_tree *dp_store_lowered(dp_store *store, uint32_t worker, const dp_tree *tree, uint32_t level,
                                 dapple_format format, bool *added) {
    const dp_scratch *scratch = dp_store_scratch(store, worker, level);
    if (!scratch)
        return NULL;
    /* Lowering reads all of its tree before it writes the new one, so they may share the words. */
    dp_tree lowered = *tree;
    if (level < tree->level || format == DAPPLE_FORMAT_2_STATE)
        lowered = dp_tree_lower(tree, DP_MIN(level, tree->level), format, scratch->states, scratch->words[2]);
    level = lowered.count ? dp_tree_lossless_level(&lowered) : lowered.level;
    if (level < lowered.level)
        lowered = dp_tree_lower(&lowered, level, format, scratch->states, scratch->words[2]);
    return dp_store_add(store, worker, &lowered, format, added);
}
