/* Dividing a set's records among parts, and its meshes into ranges that each use one part. */
#ifndef DP_PARTS_H
#define DP_PARTS_H

#include <dapple/split.h>

typedef struct dp_part_size {
    uint64_t records, bytes;
} dp_part_size;

typedef struct dp_parts {
    uint32_t part_count, range_count;
    dapple_range *ranges; /* in the order of meshes and triangles */
    /* Part p has records[first_record[p]] up to records[first_record[p + 1]], which are numbers in the set.
     */
    uint32_t *records;
    size_t *first_record;
    size_t range_capacity, record_capacity, part_capacity;
} dp_parts;

static inline uint64_t dp_stored_bytes(dapple_record record) {
    return sizeof record + dapple_record_bytes(record.level, record.format);
}

/* Fills `first_range`, which has an entry for each mesh and one more. False if memory ran out. Either way the
 * caller frees the three arrays of `parts`. */
bool dp_divide_into_parts(const dapple_set *set, dp_part_size limits, const dapple_host *host,
                          dp_parts *parts, uint32_t *first_range);

#endif
