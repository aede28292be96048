/* A hash table that finds the first triangle with a key, whatever the order of insertion. The includer
 * defines the type `key`, hash_of(key) and has_key(triangle, key).
 *
 * A slot is 0, or has in its low bits a triangle counted from the end, so that atomicMax() keeps the first.
 * The bits above hold part of the hash, which spares most comparisons of keys. */

/* The table is at most half full, where so many probes have no chance worth naming. */
const uint MOST_PROBES = 1024;

const uint NO_TRIANGLE = ~0u;

/* Each probe is independent of the last, so there are no long runs for the slowest lane to walk. */
uint slot_at(uint hash, uint probe) {
    uint slot, unused;
    umulExtended(dp_vk_scramble(hash + probe * 0x9e3779b9u), 2 * push.triangle_count, slot, unused);
    return slot;
}

/* Goes on to a slot that was empty, and now holds `own`, or that may hold the key. Returns what it held.
 * Lanes leave this loop together, so they compare their keys together. */
uint probe_for(uint hash, uint own, inout uint probe, out uint slot) {
    while (probe < MOST_PROBES) {
        slot = slot_at(hash, probe++);
        const uint held = atomicCompSwap(TABLE[slot], 0, own);
        if (held == 0 || ((held ^ hash) & ~triangle_mask()) == 0)
            return held;
    }
    slot = NO_SLOT;
    return 0;
}

/* Returns the key's slot. `repeat` is this triangle or the one that it displaces, so that all but the first
 * with a key are named once. */
uint insert(uint triangle, key wanted, out uint repeat) {
    const uint hash = hash_of(wanted), own = (hash & ~triangle_mask()) | (push.triangle_count - triangle);
    uint probe = 0, slot, held;
    do
        held = probe_for(hash, own, probe, slot);
    while (held != 0 && !has_key(triangle_in(held), wanted));
    repeat = held == 0 ? NO_TRIANGLE : triangle;
    if (held != 0 && held < own)
        repeat = triangle_in(min(atomicMax(TABLE[slot], own), own));
    return slot;
}
