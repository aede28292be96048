/* Any pack, given a right size and checksum: one that loads is a valid set, and survives being saved. */
#include "core/pack/seal.h"
#include "fuzz/fuzz.h"
#include "support/random_set.h"

#include <dapple/pack.h>

#include <string.h>

/* Larger ones reach no other code, and slow the search. */
#define MOST_BYTES (1 << 20)

static void check_saving(const dapple_pack *pack) {
    void *data;
    size_t size;
    dapple_pack *again;
    FUZZ_REQUIRE(dapple_pack_save(pack, &fuzz_host, &data, &size, NULL) == DAPPLE_OK);
    FUZZ_REQUIRE(dapple_pack_load(data, size, 0, &fuzz_host, &again, NULL) == DAPPLE_OK);
    const dapple_set *first = pack->set, *second = again->set;
    FUZZ_REQUIRE(dapple_set_bytes(first) == dapple_set_bytes(second));
    FUZZ_REQUIRE(memcmp(first->states, second->states, first->state_bytes) == 0);
    for (uint32_t m = 0; m < first->mesh_count; m++)
        for (uint32_t t = 0; first->meshes[m].index_size && t < first->meshes[m].triangle_count; t++)
            FUZZ_REQUIRE(dapple_triangle_record(&first->meshes[m], t) ==
                         dapple_triangle_record(&second->meshes[m], t));
    dapple_pack_destroy(again);
    dapple_pack_data_free(data, &fuzz_host);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    uint8_t *sealed = malloc(size ? size : 1);
    FUZZ_REQUIRE(sealed);
    memcpy(sealed, data, size);
    seal_pack(sealed, size);
    dapple_error error = {0};
    dapple_pack *pack;
    if (fuzz_accepted(dapple_pack_load(sealed, size, MOST_BYTES, &fuzz_host, &pack, &error), &error))
        check_saving(pack);
    dapple_pack_destroy(pack);
    free(sealed);
    return 0;
}

void fuzz_seeds(void (*add)(const void *data, size_t size)) {
    for (uint64_t seed = 1, added = 0; added < 6;) {
        dapple_set *set = random_set(&seed, 1 + (uint32_t)added);
        /* Each record twice, so that there are copies. */
        dapple_record records[24];
        dapple_set doubled = *set;
        doubled.records = records;
        doubled.record_count *= 2;
        void *data = NULL;
        size_t size;
        for (uint32_t r = 0; r < doubled.record_count && r < 24; r++)
            records[r] = set->records[r % set->record_count];
        if (set->record_count > 2 && set->record_count <= 12 && set->mesh_count <= 2) {
            FUZZ_REQUIRE(dapple_pack_save(&(dapple_pack){&doubled, NULL, "{}", 2}, NULL, &data, &size,
                                          NULL) == DAPPLE_OK);
            add(data, size);
            added++;
        }
        dapple_pack_data_free(data, NULL);
        dapple_set_destroy(set);
    }
}
