#include "base/error.h"
#include "base/hash.h"
#include "core/micromap/set.h"
#include "core/pack/frame.h"
#include "core/pack/sequence.h"
#include "core/pack/tree.h"

#include <inttypes.h>
#include <string.h>

#define REMEDY "; copy it again, or bake again"

enum {
    LEAST_MESH_BYTES = 6
};

typedef struct owned_pack {
    dapple_pack view; /* first, so that the public pointer leads back here */
    dp_set *set;
    dapple_label *labels;
    char *text; /* the settings and all names */
    dapple_host host;
} owned_pack;

typedef struct loader {
    const dapple_host *host;
    dp_bit_reader table, main, nodes[DP_NODE_STREAMS];
    const char *part; /* being read, for the message */
    dapple_set counts;
    uint32_t index_count;
    dapple_mesh_map *meshes;
    uint32_t *values;
    owned_pack *pack;
} loader;

bool dapple_is_pack(const void *data, size_t size) {
    return data && size >= DP_MAGIC_BYTES / 2 && memcmp(data, DP_PACK_MAGIC, DP_MAGIC_BYTES / 2) == 0;
}

static dapple_status check_frame(const uint8_t *bytes, size_t size, dapple_error *error) {
    if (!dapple_is_pack(bytes, size))
        return DP_FAIL(error, DAPPLE_ERROR_DATA,
                       "not a Dapple pack; make one with `dapple bake SCENE -o OUT.dapple`");
    if (size < DP_HEADER_BYTES + DP_CHECKSUM_BYTES)
        return DP_FAIL(error, DAPPLE_ERROR_DATA, "the pack is truncated to %zu bytes" REMEDY, size);
    if (memcmp(bytes, DP_PACK_MAGIC, DP_MAGIC_BYTES) != 0)
        return DP_FAIL(error, DAPPLE_ERROR_DATA,
                       "the pack's signature is altered, as when it is stored as text; copy it again as a "
                       "binary file");
    const uint64_t stated = dp_load64(bytes + DP_SIZE_AT);
    if (stated != size)
        return DP_FAIL(error, DAPPLE_ERROR_DATA,
                       "the pack is %s: it has %zu bytes, and should have %" PRIu64 REMEDY,
                       stated > size ? "truncated" : "too long", size, stated);
    if (dp_load64(bytes + size - DP_CHECKSUM_BYTES) != XXH3_64bits(bytes, size - DP_CHECKSUM_BYTES))
        return DP_FAIL(error, DAPPLE_ERROR_DATA, "the pack is altered: its checksum does not match" REMEDY);
    const uint32_t version = dp_load32(bytes + DP_VERSION_AT);
    if (version != DP_PACK_VERSION)
        return DP_FAIL(error, DAPPLE_ERROR_UNSUPPORTED,
                       "the pack has format version %" PRIu32 ", and Dapple " DAPPLE_VERSION
                       " reads version %d; use a newer Dapple, or bake again",
                       version, DP_PACK_VERSION);
    return DAPPLE_OK;
}

static uint64_t bytes_left(const dp_bit_reader *in) {
    return dp_overran(in) ? 0 : (in->end - in->at) / 8;
}

/* One that is malformed or above `most` reads as 0, and leaves the stream overrun. */
static uint64_t get_varint(dp_bit_reader *in, uint64_t most) {
    uint64_t value = 0;
    for (uint32_t shift = 0; shift < 64 && bytes_left(in); shift += 7) {
        const uint64_t byte = dp_get_bits(in, 8);
        value |= (byte & 0x7f) << shift;
        if (value > most || (shift == 63 && byte > 1))
            break;
        if (byte < 0x80)
            return value;
    }
    in->at = in->end + 1;
    return 0;
}

/* The next bytes, as a stream of their own. */
static dp_bit_reader take_bytes(dp_bit_reader *in, uint64_t size) {
    if (size > bytes_left(in)) {
        in->at = in->end + 1;
        return (dp_bit_reader){.bytes = in->bytes};
    }
    in->at += 8 * size;
    return (dp_bit_reader){.bytes = in->bytes + in->at / 8 - size, .end = 8 * size};
}

/* Copies a text to `*to`, ends it, and moves `*to` past it. */
static size_t get_text(dp_bit_reader *in, char **to) {
    const dp_bit_reader text = take_bytes(in, get_varint(in, UINT64_MAX));
    const size_t size = (size_t)(text.end / 8);
    memcpy(*to, text.bytes, size);
    (*to)[size] = '\0';
    *to += size + 1;
    return size;
}

static bool get_fingerprint(dp_bit_reader *in, uint64_t parts[DP_FINGERPRINT_PARTS]) {
    const uint32_t changed = dp_get_bits(in, 8);
    for (uint32_t i = 0; i < DP_FINGERPRINT_PARTS; i++)
        if (changed >> i & 1) {
            parts[i] = dp_get_bits(in, 32);
            parts[i] |= (uint64_t)dp_get_bits(in, 32) << 32;
        }
    return changed >> DP_FINGERPRINT_PARTS == 0;
}

/* Nothing is allocated before this has passed. */
static dapple_status read_counts(loader *self, size_t size, uint64_t max_bytes, dapple_error *error) {
    dapple_set *counts = &self->counts;
    counts->state_bytes = (size_t)get_varint(&self->table, UINT32_MAX);
    counts->record_count = (uint32_t)get_varint(&self->table, DP_MIN(counts->state_bytes, DP_MAX_PACK_ITEMS));
    self->index_count = (uint32_t)get_varint(&self->table, DP_MAX_PACK_ITEMS);
    counts->mesh_count = (uint32_t)get_varint(&self->table, DP_MIN(size / LEAST_MESH_BYTES, UINT32_MAX));
    const uint64_t footprint =
        dp_pack_footprint(counts->state_bytes, counts->record_count, self->index_count, counts->mesh_count);
    if (dp_overran(&self->table) || size < dp_least_pack_bytes(footprint))
        return DP_FAIL(error, DAPPLE_ERROR_DATA,
                       "the pack is malformed: %zu bytes cannot hold what its counts claim" REMEDY, size);
    if (footprint > (max_bytes ? DP_MIN(max_bytes, SIZE_MAX) : SIZE_MAX))
        return DP_FAIL(error, DAPPLE_ERROR_LIMIT,
                       "the pack may take %" PRIu64 " bytes to load; raise max_bytes, or bake with a budget",
                       footprint);
    return DAPPLE_OK;
}

static bool read_meshes(loader *self, char *text) {
    dp_bit_reader *in = &self->table;
    uint64_t fingerprint[DP_FINGERPRINT_PARTS] = {0}, index_count = 0;
    for (uint32_t m = 0; m < self->counts.mesh_count; m++) {
        dapple_mesh_map *mesh = &self->meshes[m];
        dapple_label *label = &self->pack->labels[m];
        *mesh = (dapple_mesh_map){.triangle_count = (uint32_t)get_varint(in, UINT32_MAX)};
        mesh->index_size = (uint32_t)get_varint(in, 4);
        mesh->base_record = (uint32_t)get_varint(in, UINT32_MAX);
        label->id = get_varint(in, UINT64_MAX);
        label->name = text;
        const size_t length = get_text(in, &text);
        if (!get_fingerprint(in, fingerprint) || dp_overran(in) || mesh->index_size == 3 ||
            strlen(label->name) != length)
            return false;
        memcpy(&mesh->fingerprint, fingerprint, sizeof fingerprint);
        index_count += mesh->index_size ? mesh->triangle_count : 0;
    }
    return index_count == self->index_count;
}

static bool find_streams(loader *self) {
    dp_bit_reader *in = &self->table;
    uint64_t sizes[1 + DP_NODE_STREAMS];
    for (size_t i = 0; i < DP_COUNT(sizes); i++)
        sizes[i] = get_varint(in, UINT64_MAX);
    self->main = take_bytes(in, sizes[0]);
    for (int stream = 0; stream < DP_NODE_STREAMS; stream++)
        self->nodes[stream] = take_bytes(in, sizes[1 + stream]);
    return !dp_overran(in);
}

static dapple_status read_table(loader *self) {
    owned_pack *pack = self->pack;
    self->part = "its list of meshes";
    /* Each text is stored with a length, which leaves room for the 0 that ends it here. */
    pack->text = dp_alloc(self->host, (size_t)bytes_left(&self->table) + 2, 1);
    pack->labels = dp_alloc(self->host, self->counts.mesh_count, sizeof *pack->labels);
    self->counts.meshes = self->meshes = dp_alloc(self->host, self->counts.mesh_count, sizeof *self->meshes);
    if (!pack->text || !pack->labels || !self->meshes)
        return DAPPLE_ERROR_MEMORY;
    char *text = pack->text;
    pack->view.settings = text;
    pack->view.settings_bytes = get_text(&self->table, &text);
    pack->view.labels = pack->labels;
    return read_meshes(self, text) && find_streams(self) ? DAPPLE_OK : DAPPLE_ERROR_DATA;
}

static dapple_status read_records(loader *self, dp_set *set) {
    self->part = "its records";
    DP_TRY(
        dp_read_sequence(&self->main, self->host, DP_RECORD_KINDS, self->values, self->counts.record_count));
    uint64_t offset = 0;
    for (uint32_t r = 0; r < self->counts.record_count; r++) {
        const uint16_t level = (uint16_t)(self->values[r] / 2), format = (uint16_t)(self->values[r] % 2 + 1);
        set->records[r] = (dapple_record){(uint32_t)offset, level, format};
        offset += dapple_record_bytes(level, format);
    }
    return offset == self->counts.state_bytes ? DAPPLE_OK : DAPPLE_ERROR_DATA;
}

/* False if a record lies outside what the mesh's base and width can reach. */
static inline bool narrow(const uint32_t *values, dapple_mesh_map mesh, uint32_t index_size, void *indices) {
    const uint32_t highest = (UINT32_MAX >> (32 - 8 * index_size)) - DP_SPECIAL_VALUES;
    uint32_t outside = 0;
    for (uint32_t t = 0; t < mesh.triangle_count; t++) {
        const uint32_t record = values[t] - DP_SPECIAL_VALUES, index = record - mesh.base_record;
        const bool special = values[t] < DP_SPECIAL_VALUES;
        outside |= (uint32_t)!special & ((uint32_t)(record < mesh.base_record) | (uint32_t)(index > highest));
        dp_store_index(indices, index_size, t, special ? ~values[t] : index);
    }
    return !outside;
}

static dapple_status read_indices(loader *self, dp_set *set) {
    self->part = "its indices";
    DP_TRY(dp_read_sequence(&self->main, self->host, self->counts.record_count + DP_SPECIAL_VALUES,
                            self->values, self->index_count));
    const uint32_t *values = self->values;
    for (uint32_t m = 0; m < self->counts.mesh_count; m++) {
        const dapple_mesh_map mesh = set->meshes[m];
        if (mesh.index_size == 0)
            continue;
        void *indices = dp_set_indices(set, m);
        if (!(mesh.index_size == 1   ? narrow(values, mesh, 1, indices)
              : mesh.index_size == 2 ? narrow(values, mesh, 2, indices)
                                     : narrow(values, mesh, 4, indices)))
            return DAPPLE_ERROR_DATA;
        values += mesh.triangle_count;
    }
    return DAPPLE_OK;
}

static bool is_used_up(const dp_bit_reader *in) {
    return !dp_overran(in) && in->end - in->at < 8;
}

static dapple_status read_states(loader *self, dp_set *set) {
    self->part = "its states";
    const dp_record_cursor cursor = {.record = set->records, .end = set->records + self->counts.record_count};
    if (self->counts.record_count)
        DP_TRY(dp_read_trees(&self->main, self->nodes, self->host, cursor, set->states,
                             self->counts.state_bytes));
    for (int stream = 0; stream < DP_NODE_STREAMS; stream++)
        if (!is_used_up(&self->nodes[stream]))
            return DAPPLE_ERROR_DATA;
    return is_used_up(&self->main) ? DAPPLE_OK : DAPPLE_ERROR_DATA;
}

static dapple_status read_pack(loader *self) {
    owned_pack *pack = self->pack;
    DP_TRY(read_table(self));
    DP_TRY(dp_set_allocate(&self->counts, self->host, &pack->set, NULL));
    pack->view.set = &pack->set->view;
    self->values =
        dp_alloc(self->host, DP_MAX(self->counts.record_count, self->index_count), sizeof *self->values);
    if (!self->values)
        return DAPPLE_ERROR_MEMORY;
    DP_TRY(read_records(self, pack->set));
    DP_TRY(read_indices(self, pack->set));
    /* The tree reader can then reuse these pages; fresh ones cost a small pack as much as decoding. */
    dp_free(self->host, self->values);
    self->values = NULL;
    DP_TRY(read_states(self, pack->set));
    return dp_set_finish(pack->set, NULL);
}

dapple_status dapple_pack_load(const void *data, size_t size, uint64_t max_bytes, const dapple_host *host,
                               dapple_pack **pack, dapple_error *error) {
    if (!pack)
        return DP_FAIL(error, DAPPLE_ERROR_ARGUMENT, "dapple_pack_load needs `pack`");
    *pack = NULL;
    DP_TRY(check_frame(data, size, error));
    loader self = {.host = host,
                   .table = {data, UINT64_C(8) * DP_HEADER_BYTES, UINT64_C(8) * (size - DP_CHECKSUM_BYTES)}};
    DP_TRY(read_counts(&self, size, max_bytes, error));
    self.pack = dp_alloc_zero(host, 1, sizeof *self.pack);
    if (!self.pack)
        return DP_OUT_OF_MEMORY(error);
    self.pack->host = dp_memory_host(host);
    const dapple_status status = read_pack(&self);
    dp_free(host, self.meshes);
    dp_free(host, self.values);
    if (status == DAPPLE_OK) {
        *pack = &self.pack->view;
        return DAPPLE_OK;
    }
    dapple_pack_destroy(&self.pack->view);
    if (status == DAPPLE_ERROR_MEMORY)
        return DP_OUT_OF_MEMORY(error);
    return DP_FAIL(error, DAPPLE_ERROR_DATA, "the pack is malformed in %s; bake again", self.part);
}

void dapple_pack_destroy(dapple_pack *pack) {
    if (!pack)
        return;
    owned_pack *owner = (owned_pack *)pack;
    const dapple_host host = owner->host;
    dapple_set_destroy(owner->set ? &owner->set->view : NULL);
    dp_free(&host, owner->labels);
    dp_free(&host, owner->text);
    dp_free(&host, owner);
}
