/* The AND or the OR of two sets. A dp_origin here is a triangle's record or ~state in each. */
#include <dapple/edit.h>

#include "base/bits.h"
#include "base/error.h"
#include "base/memory.h"
#include "base/mesh_layout.h"
#include "core/edit/derive.h"
#include "core/mesh/check.h"

#include <inttypes.h>

#define LOW_BITS 0x55555555u /* of 16 states of two bits */

typedef struct combiner {
    const dapple_set *a, *b;
    bool either;
} combiner;

/* A triangle's states in one set. Level 0 has them in `state`. */
typedef struct operand {
    const uint8_t *states;
    dapple_record record;
    uint32_t state;
} operand;

static operand operand_of(const dapple_set *set, int64_t number) {
    if (number < 0) /* a known state suits a record of either format */
        return (operand){.record.format =
                             ~number <= DAPPLE_OPAQUE ? DAPPLE_FORMAT_2_STATE : DAPPLE_FORMAT_4_STATE,
                         .state = (uint32_t)~number};
    return (operand){set->states, set->records[number],
                     dapple_record_state(set->states, set->records[number], 0)};
}

/* States 16 i to 16 i + 15 at `level`, which is 2 or more and no lower than the record's, in two bits each.
 */
static inline uint32_t read_word(const operand *from, uint32_t level, uint32_t i) {
    const dapple_record record = from->record;
    const uint32_t shift = 2 * (level - record.level);
    if (record.level == 0)
        return from->state * LOW_BITS;
    if (shift >= 4)
        return dapple_record_state(from->states, record, i >> (shift - 4)) * LOW_BITS;
    uint32_t word = 0;
    if (shift == 0 && record.format == DAPPLE_FORMAT_4_STATE)
        for (uint32_t byte = 0; byte < 4; byte++)
            word |= (uint32_t)from->states[record.offset + 4 * (size_t)i + byte] << 8 * byte;
    else if (shift == 0)
        for (uint32_t j = 0; j < 16; j++)
            word |= (uint32_t)dapple_record_state(from->states, record, 16 * i + j) << 2 * j;
    else
        for (uint32_t j = 0; j < 4; j++)
            word |= dapple_record_state(from->states, record, 4 * i + j) * 0x55u << 8 * j;
    return word;
}

/* A state's high bit says that it is unknown, and its low bit is its side. One known transparent state
 * settles an AND. An OR is the same with the sides exchanged. */
static inline uint32_t combine_words(uint32_t a, uint32_t b, bool either) {
    const uint32_t exchange = either ? LOW_BITS : 0;
    a ^= exchange;
    b ^= exchange;
    const uint32_t unsettled = (a | a >> 1) & (b | b >> 1) & LOW_BITS;
    return (((a | b) & unsettled << 1) | (a & b & LOW_BITS)) ^ exchange;
}

static dapple_record describe(const void *context, dp_origin origin) {
    const combiner *self = context;
    const dapple_record a = operand_of(self->a, origin.first).record,
                        b = operand_of(self->b, origin.second).record;
    return (dapple_record){0, DP_MAX(a.level, b.level), DP_MAX(a.format, b.format)};
}

static void write_states(const void *context, dp_origin origin, dapple_record record, uint8_t *states) {
    const combiner *self = context;
    const operand a = operand_of(self->a, origin.first), b = operand_of(self->b, origin.second);
    const uint32_t level = DP_MAX(record.level, 2), format = record.format;
    const size_t word_bytes = DP_MIN(dapple_record_bytes(record.level, format), (size_t)2 * format);
    for (uint32_t i = 0; i < 1u << 2 * (level - 2); i++) {
        uint32_t word = combine_words(read_word(&a, level, i), read_word(&b, level, i), self->either);
        if (record.level == 1) /* each of its states came four times */
            word = (word & 3) | (word >> 6 & 0xc) | (word >> 12 & 0x30) | (word >> 18 & 0xc0);
        if (format == DAPPLE_FORMAT_2_STATE)
            word = dp_even_bits(word);
        for (size_t byte = 0; byte < word_bytes; byte++)
            *states++ = (uint8_t)(word >> 8 * byte);
    }
}

static dapple_status count_triangles(const dapple_set *a, const dapple_set *b, uint64_t *triangles,
                                     dapple_error *error) {
    DP_REQUIRE(a->mesh_count == b->mesh_count,
               "`a` has %" PRIu32 " meshes and `b` has %" PRIu32 "; they must be bakes of the same triangles",
               a->mesh_count, b->mesh_count);
    for (uint32_t m = 0; m < a->mesh_count; m++) {
        DP_REQUIRE(a->meshes[m].triangle_count == b->meshes[m].triangle_count,
                   "mesh %" PRIu32 " has %" PRIu32 " triangles in `a` and %" PRIu32
                   " in `b`; they must be bakes of the same triangles",
                   m, a->meshes[m].triangle_count, b->meshes[m].triangle_count);
        *triangles += a->meshes[m].triangle_count;
    }
    return dp_check_triangle_total(*triangles, "make several sets", error);
}

/* Returns how many origins there are. */
static uint32_t list_origins(const combiner *self, dapple_mesh_map *meshes, dp_origin *origins) {
    /* A triangle that is all in this state settles the result, and needs no record at the other's level. */
    const int64_t settling = ~(int64_t)(self->either ? DAPPLE_OPAQUE : DAPPLE_TRANSPARENT);
    uint32_t count = 0;
    for (uint32_t m = 0; m < self->a->mesh_count; m++) {
        const dapple_mesh_map *a = &self->a->meshes[m], *b = &self->b->meshes[m];
        meshes[m] = (dapple_mesh_map){.index_size = DP_MAX(a->index_size, b->index_size),
                                      .triangle_count = a->triangle_count};
        for (uint32_t t = 0; meshes[m].index_size && t < a->triangle_count; t++) {
            const dp_origin pair = {dapple_triangle_record(a, t), dapple_triangle_record(b, t)};
            origins[count++] =
                pair.first == settling || pair.second == settling ? (dp_origin){settling, settling} : pair;
        }
    }
    return count;
}

dapple_status dapple_set_combine(const dapple_set *a, const dapple_set *b, dapple_combination combination,
                                 const dapple_host *host, dapple_set **combined, dapple_error *error) {
    DP_REQUIRE(combined, "dapple_set_combine needs `combined`");
    *combined = NULL;
    DP_REQUIRE((unsigned)combination <= DAPPLE_COMBINE_OR, "combination is no dapple_combination");
    DP_TRY(dapple_check_set(a, error));
    DP_TRY(dapple_check_set(b, error));
    uint64_t triangles = 0;
    DP_TRY(count_triangles(a, b, &triangles, error));
    const combiner self = {a, b, combination == DAPPLE_COMBINE_OR};
    dapple_mesh_map *meshes = dp_alloc(host, a->mesh_count, sizeof *meshes);
    dp_origin *origins = dp_alloc(host, (size_t)triangles, sizeof *origins);
    dapple_status status = meshes && origins ? DAPPLE_OK : DP_OUT_OF_MEMORY(error);
    if (status == DAPPLE_OK) {
        const dp_derivation derivation = {
            meshes,   a->mesh_count, origins, list_origins(&self, meshes, origins),
            describe, write_states,  &self};
        status = dp_derive_set(&derivation, host, combined, error);
    }
    dp_free(host, meshes);
    dp_free(host, origins);
    return status;
}
