#include "base/error.h"
#include "base/hash.h"
#include "core/micromap/set.h"
#include "core/pack/frame.h"
#include "core/pack/sequence.h"
#include "core/pack/tree.h"

#include <string.h>

/* The sections of a pack, in its order. */
enum {
    TABLE,
    MAIN,
    NODES,
    SECTION_COUNT = NODES + DP_NODE_STREAMS
};

typedef struct saver {
    const dapple_set *set;
    const dapple_host *host;
    uint64_t state_bytes, index_count;
    bool end_to_end;
    dp_bit_writer sections[SECTION_COUNT];
} saver;

static dapple_status measure(saver *self, dapple_error *error) {
    const dapple_set *set = self->set;
    self->end_to_end = true;
    for (uint32_t r = 0; r < set->record_count; r++) {
        self->end_to_end &= set->records[r].offset == self->state_bytes;
        self->state_bytes += dapple_record_bytes(set->records[r].level, set->records[r].format);
    }
    for (uint32_t m = 0; m < set->mesh_count; m++)
        self->index_count += set->meshes[m].index_size ? set->meshes[m].triangle_count : 0;
    if (self->state_bytes > UINT32_MAX || DP_MAX(set->record_count, self->index_count) > DP_MAX_PACK_ITEMS)
        return DP_FAIL(error, DAPPLE_ERROR_LIMIT,
                       "a pack holds less than 4 GiB of states, and up to 2^31 records and indices; split "
                       "the set");
    return DAPPLE_OK;
}

/* Record kinds, then indices. */
static dapple_status write_numbers(saver *self, uint32_t *values) {
    const dapple_set *set = self->set;
    for (uint32_t r = 0; r < set->record_count; r++)
        values[r] = 2u * set->records[r].level + set->records[r].format - 1;
    DP_TRY(dp_write_sequence(values, set->record_count, &self->sections[MAIN]));
    uint32_t count = 0;
    for (uint32_t m = 0; m < set->mesh_count; m++) {
        const dapple_mesh_map mesh = set->meshes[m];
        for (uint32_t t = 0; mesh.index_size && t < mesh.triangle_count; t++) {
            const int64_t record = dapple_triangle_record(&mesh, t);
            values[count++] = (uint32_t)(record < 0 ? -1 - record : record + DP_SPECIAL_VALUES);
        }
    }
    return dp_write_sequence(values, count, &self->sections[MAIN]);
}

static dapple_status write_states(saver *self) {
    const dapple_set *set = self->set;
    if (set->record_count == 0)
        return DAPPLE_OK;
    const dp_record_cursor cursor = {.record = set->records, .end = set->records + set->record_count};
    uint8_t *gathered = self->end_to_end ? NULL : dp_alloc(self->host, (size_t)self->state_bytes, 1);
    if (!self->end_to_end && !gathered)
        return DAPPLE_ERROR_MEMORY;
    for (size_t r = 0, at = 0; gathered && r < set->record_count; r++) {
        const size_t bytes = dapple_record_bytes(set->records[r].level, set->records[r].format);
        memcpy(gathered + at, set->states + set->records[r].offset, bytes);
        at += bytes;
    }
    const dapple_status status =
        dp_write_trees(cursor, gathered ? gathered : set->states, (size_t)self->state_bytes,
                       &self->sections[MAIN], &self->sections[NODES]);
    dp_free(self->host, gathered);
    return status;
}

static void put_varint(dp_bit_writer *out, uint64_t value) {
    for (; value > 0x7f; value >>= 7)
        dp_put_bits(out, 0x80 | (value & 0x7f), 8);
    dp_put_bits(out, value, 8);
}

static void put_text(dp_bit_writer *out, const void *text, size_t size) {
    put_varint(out, size);
    for (size_t i = 0; i < size; i++)
        dp_put_bits(out, ((const uint8_t *)text)[i], 8);
}

/* Only the parts that differ from the mesh before: neighbours mostly share their material. */
static void put_fingerprint(dp_bit_writer *out, const dapple_fingerprint *fingerprint,
                            uint64_t before[DP_FINGERPRINT_PARTS]) {
    uint64_t parts[DP_FINGERPRINT_PARTS], changed = 0;
    memcpy(parts, fingerprint, sizeof parts);
    for (uint32_t i = 0; i < DP_FINGERPRINT_PARTS; i++)
        changed |= (uint64_t)(parts[i] != before[i]) << i;
    dp_put_bits(out, changed, 8);
    for (uint32_t i = 0; i < DP_FINGERPRINT_PARTS; i++)
        if (changed >> i & 1) {
            dp_put_bits(out, (uint32_t)parts[i], 32);
            dp_put_bits(out, parts[i] >> 32, 32);
        }
    memcpy(before, parts, sizeof parts);
}

static void write_table(saver *self, const dapple_pack *pack) {
    dp_bit_writer *out = &self->sections[TABLE];
    const dapple_set *set = self->set;
    put_varint(out, self->state_bytes);
    put_varint(out, set->record_count);
    put_varint(out, self->index_count);
    put_varint(out, set->mesh_count);
    put_text(out, pack->settings, pack->settings_bytes);
    uint64_t fingerprint[DP_FINGERPRINT_PARTS] = {0};
    for (uint32_t m = 0; m < set->mesh_count; m++) {
        const dapple_label label = pack->labels ? pack->labels[m] : (dapple_label){0};
        put_varint(out, set->meshes[m].triangle_count);
        put_varint(out, set->meshes[m].index_size);
        put_varint(out, set->meshes[m].base_record);
        put_varint(out, label.id);
        put_text(out, label.name, label.name ? strlen(label.name) : 0);
        put_fingerprint(out, &set->meshes[m].fingerprint, fingerprint);
    }
    for (int section = MAIN; section < SECTION_COUNT; section++)
        put_varint(out, dp_written_bytes(&self->sections[section]));
}

static dapple_status assemble(const saver *self, void **data, size_t *size) {
    size_t total = DP_HEADER_BYTES + DP_CHECKSUM_BYTES;
    for (int section = 0; section < SECTION_COUNT; section++) {
        if (self->sections[section].out_of_memory)
            return DAPPLE_ERROR_MEMORY;
        total += dp_written_bytes(&self->sections[section]);
    }
    const uint64_t least = dp_least_pack_bytes(dp_pack_footprint(self->state_bytes, self->set->record_count,
                                                                 self->index_count, self->set->mesh_count));
    total = DP_MAX(total, (size_t)least);
    uint8_t *bytes = dp_alloc_zero(self->host, total, 1);
    if (!bytes)
        return DAPPLE_ERROR_MEMORY;
    dp_store64(bytes, dp_load64((const uint8_t *)DP_PACK_MAGIC));
    dp_store32(bytes + DP_VERSION_AT, DP_PACK_VERSION);
    dp_store64(bytes + DP_SIZE_AT, total);
    uint8_t *at = bytes + DP_HEADER_BYTES;
    for (const dp_bit_writer *section = self->sections; section < self->sections + SECTION_COUNT; section++) {
        if (section->bytes)
            memcpy(at, section->bytes, dp_written_bytes(section));
        at += dp_written_bytes(section);
    }
    dp_store64(bytes + total - DP_CHECKSUM_BYTES, XXH3_64bits(bytes, total - DP_CHECKSUM_BYTES));
    *data = bytes;
    *size = total;
    return DAPPLE_OK;
}

static dapple_status save(saver *self, const dapple_pack *pack, void **data, size_t *size) {
    uint32_t *values =
        dp_alloc(self->host, (size_t)DP_MAX(self->set->record_count, self->index_count), sizeof *values);
    const dapple_status status = values ? write_numbers(self, values) : DAPPLE_ERROR_MEMORY;
    dp_free(self->host, values);
    DP_TRY(status);
    DP_TRY(write_states(self));
    write_table(self, pack);
    return assemble(self, data, size);
}

dapple_status dapple_pack_save(const dapple_pack *pack, const dapple_host *host, void **data, size_t *size,
                               dapple_error *error) {
    if (!pack || !pack->set || !data || !size || (pack->settings_bytes && !pack->settings))
        return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT,
                       "dapple_pack_save needs `pack`, its `set` and any `settings`, `data` and `size`");
    *data = NULL;
    *size = 0;
    saver self = {.set = pack->set, .host = host};
    DP_TRY(dapple_check_set(self.set, error));
    DP_TRY(measure(&self, error));
    for (int section = 0; section < SECTION_COUNT; section++)
        self.sections[section].host = host;
    const dapple_status status = save(&self, pack, data, size);
    for (int section = 0; section < SECTION_COUNT; section++)
        dp_free(host, self.sections[section].bytes);
    return status == DAPPLE_OK ? DAPPLE_OK : DP_OUT_OF_MEMORY(error);
}

void dapple_pack_data_free(void *data, const dapple_host *host) {
    dp_free(host, data);
}
