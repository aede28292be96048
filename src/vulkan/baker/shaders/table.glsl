/* A hash table that finds the first triangle with a key, whatever the order of insertion. The includer
 * defines the type `key`, hash_of(key) and has_key(triangle, key).
 *
 * A slot is 0, or has in its low bits a triangle counted from the end, so that atomicMax() keeps the first.
 * The bits above hold part of the hash, which spares most comparisons of keys. */

/* The table is at most half full, where so many probes have no chance worth naming. */
const uint MOST_PROBES = 1024;

/* Each probe is independent of the last, so there are no long runs for the slowest lane to walk. */
uint slot_at(uint hash, uint probe) {
    uint slot, unused;
    umulExtended(dp_vk_scramble(hash + probe * 0x9e3779b9u), 2 * push.triangle_count, slot, unused);
    return slot;
}

bool holds(uint held, uint hash, key wanted) {
    return ((held ^ hash) & ~triangle_mask()) == 0 && has_key(triangle_in(held), wanted);
}

/* Returns the key's slot. `repeated` is true for all but one of the triangles that have it. */
uint insert(uint triangle, key wanted, out bool repeated) {
    const uint hash = hash_of(wanted), own = (hash & ~triangle_mask()) | (push.triangle_count - triangle);
    for (uint probe = 0; probe < MOST_PROBES; probe++) {
        const uint slot = slot_at(hash, probe), held = atomicCompSwap(TABLE[slot], 0, own);
        repeated = held != 0 && holds(held, hash, wanted);
        if (repeated && held < own)
            atomicMax(TABLE[slot], own);
        if (held == 0 || repeated)
            return slot;
    }
    return NO_SLOT;
}
