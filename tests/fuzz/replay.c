/* Runs a harness without libFuzzer. Given a folder, it writes the seeds there instead. */
#include "fuzz/fuzz.h"
#include "scene/io/output.h"
#include "support/test.h"

#include <string.h>

#define CUTS_PER_SEED 64
#define CHANGES_PER_SEED 256

static const char *folder;
static uint64_t seed_count;

static void write_seed(const void *data, size_t size) {
    char path[4096];
    snprintf(path, sizeof path, "%s/seed-%u", folder, (unsigned)seed_count++);
    FUZZ_REQUIRE(dp_write_file(path, data, size, NULL, NULL) == DAPPLE_OK);
}

/* The copy has the exact size, so that AddressSanitizer sees a read past its end. */
static void run_copy(const void *data, size_t size, uint32_t changes, uint64_t *random) {
    uint8_t *copy = malloc(size + !size);
    FUZZ_REQUIRE(copy);
    memcpy(copy, data, size);
    for (uint32_t i = 0; i < changes; i++) {
        /* Headers come first, so early bytes are picked more often. */
        const uint32_t at = random_below(random, 1 + random_below(random, (uint32_t)size));
        copy[at] = (uint8_t)(random_bits(random) % 2 ? random_bits(random) : copy[at] + 1u);
    }
    LLVMFuzzerTestOneInput(copy, size);
    free(copy);
}

static void replay_seed(const void *data, size_t size) {
    uint64_t random = ++seed_count;
    FUZZ_REQUIRE(size > 0);
    for (size_t cut = 0; cut <= CUTS_PER_SEED; cut++)
        run_copy(data, size * cut / CUTS_PER_SEED, 0, &random);
    for (uint32_t i = 0; i < CHANGES_PER_SEED; i++)
        run_copy(data, size, 1 + i % 3, &random);
}

int main(int argc, char **argv) {
    folder = argc > 1 ? argv[1] : NULL;
    fuzz_seeds(folder ? write_seed : replay_seed);
    FUZZ_REQUIRE(seed_count > 0);
    return 0;
}
