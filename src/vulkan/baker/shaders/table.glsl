/* A hash table that finds the first triangle with a key, whatever the order of insertion. The includer defines
 * the type `key`, hash_of(key) and has_key(triangle, key). A slot holds an inverted triangle number, or 0. */

/* The table is at most half full, where a run this long has no chance worth naming. */
const uint MOST_PROBES = 1024;

uint first_slot(key wanted) {
    uint slot, unused;
    umulExtended(hash_of(wanted), 2 * push.triangle_count, slot, unused);
    return slot;
}

uint next_slot(uint slot) {
    return slot + 1 < 2 * push.triangle_count ? slot + 1 : 0;
}

void insert(uint triangle, key wanted, out bool repeated) {
    repeated = false;
    for (uint slot = first_slot(wanted), i = 0; i < MOST_PROBES; slot = next_slot(slot), i++) {
        const uint held = atomicCompSwap(TABLE[slot], 0, ~triangle);
        if (held == 0)
            return;
        repeated = has_key(~held, wanted);
        if (repeated) {
            if (held < ~triangle)
                atomicMax(TABLE[slot], ~triangle);
            return;
        }
    }
}

/* In a later pass than the insertions. */
uint find_first(uint triangle, key wanted) {
    for (uint slot = first_slot(wanted), i = 0; i < MOST_PROBES; slot = next_slot(slot), i++) {
        const uint held = TABLE[slot];
        if (held == 0 || ~held == triangle)
            break;
        if (has_key(~held, wanted))
            return ~held;
    }
    return triangle;
}
