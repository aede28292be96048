/* Sharing by content: jobs are candidates if their level, format and hash are equal. */
#include "entries.glsl"

#define key uvec2

key key_of(uint triangle) {
    return key(ENTRIES[triangle] & (JOB_LEVEL | JOB_2_STATE), HASHES[triangle]);
}

uint hash_of(key wanted) {
    return scramble(scramble(wanted.y) + wanted.x);
}

bool has_key(uint triangle, key wanted) {
    return key_of(triangle) == wanted;
}

#include "table.glsl"
