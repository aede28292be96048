// The lookup, in what GLSL and HLSL have in common. Include lookup.glsl or lookup.hlsl, which define the rest.

// An unknown state's low bit says which known state it becomes for a ray that forces two states.
DAPPLE_CONSTANT uint DAPPLE_TRANSPARENT = 0u;
DAPPLE_CONSTANT uint DAPPLE_OPAQUE = 1u;
DAPPLE_CONSTANT uint DAPPLE_UNKNOWN_TRANSPARENT = 2u;
DAPPLE_CONSTANT uint DAPPLE_UNKNOWN_OPAQUE = 3u;

// The index, in the order of a record, of the micro-triangle that holds a hit.
uint dapple_curve_index(DAPPLE_FLOAT2 barycentrics, uint level) {
    // Whole cells of the grid along u, v and w = 1 - u - v. Hits that rounding put outside move in.
    uint last = (1u << level) - 1u;
    DAPPLE_FLOAT2 grid = clamp(barycentrics, 0.0, 1.0) * float(last + 1u);
    uint u = min(uint(grid.x), last);
    uint v = min(uint(grid.y), last - u);
    uint room = last - u - v;
    uint w = room - uint(room > 0u && (grid.x - float(u)) + (grid.y - float(v)) >= 1.0);
    // A base-4 digit is odd where w and u agree, and each odd digit swaps those two for the digits below.
    uint differ = w ^ u;
    uint low = ~differ & last;
    uint swapped = low ^ low >> 1;
    swapped ^= swapped >> 2;
    swapped ^= swapped >> 4;
    swapped ^= swapped >> 8;
    uint high = w ^ v ^ (differ & ~swapped);
    // Interleave the two halves.
    uint index = low | high << 16;
    uint moved = (index ^ index >> 8) & 0x0000ff00u;
    index ^= moved ^ moved << 8;
    moved = (index ^ index >> 4) & 0x00f000f0u;
    index ^= moved ^ moved << 4;
    moved = (index ^ index >> 2) & 0x0c0c0c0cu;
    index ^= moved ^ moved << 2;
    moved = (index ^ index >> 1) & 0x22222222u;
    return index ^ moved ^ moved << 1;
}

// The state at a hit on a mesh that has a micromap. `primitive` is the triangle's number in the mesh as baked.
uint dapple_lookup(DAPPLE_MESH_PARAMETERS, uint primitive, DAPPLE_FLOAT2 barycentrics) {
    // x is the byte offset of the triangle's states, and y is level | format << 16. A triangle that is all in
    // one state has that state in x, and 0 in y.
    DAPPLE_UINT2 record = DAPPLE_LOAD_RECORD(primitive);
    // The time goes into waiting for loads. So find the index at the finest level, which needs no record,
    // while the first is under way, and take no branch behind which a compiler would move that work.
    uint finest = dapple_curve_index(barycentrics, 12u);
    uint format = record.y >> 16, level = record.y & 0xffffu;
    uint bit = (finest >> (24u - 2u * level)) * format + (record.x & 3u) * 8u;
    bool special = record.y == 0u;
    // A special triangle ignores this word, and loads it from its mesh's records, as there may be no states.
    uint word = DAPPLE_LOAD_WORD(special ? mesh.triangles : mesh.states, (record.x >> 2) + (bit >> 5));
    return special ? record.x : word >> (bit & 31u) & (2u * format - 1u);
}
