#include "scene/gltf/micromap_extension.h"

#include "base/memory.h"
#include "scene/gltf/json.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    FINGERPRINT_WORDS = sizeof(dapple_fingerprint) / sizeof(uint64_t),
    WORD_DIGITS = 16,
    FINGERPRINT_DIGITS = FINGERPRINT_WORDS * WORD_DIGITS
};

/* Another tool may put anything in `extras`. */
const json_t *dp_stored_notes(const json_t *object) {
    return json_object_get(json_object_get(object, "extras"), "dapple");
}

const json_t *dp_stored_micromaps(dp_gltf *gltf) {
    return json_object_get(dp_json_extension(gltf, gltf->root, DP_MICROMAP_EXTENSION), "micromaps");
}

const json_t *dp_stored_attachment(dp_gltf *gltf, const dp_gltf_primitive *primitive) {
    return dp_json_extension(gltf, primitive->json, DP_MICROMAP_EXTENSION);
}

dp_bytes dp_stored_recipe(dp_gltf *gltf) {
    const json_t *notes = dp_stored_notes(dp_json_extension(gltf, gltf->root, DP_MICROMAP_EXTENSION));
    if (dp_json_count(gltf, notes, "version", DP_NOTES_VERSION) > DP_NOTES_VERSION)
        dp_fail_at(gltf, DAPPLE_ERROR_UNSUPPORTED, notes, "version",
                   "a newer Dapple baked this file; update Dapple, or bake it again");
    const char *settings = dp_json_string(gltf, notes, "settings", "");
    return (dp_bytes){(const uint8_t *)settings, strlen(settings)};
}

uint32_t dp_attached_micromap(dp_gltf *gltf, const json_t *attachment) {
    const uint32_t number = dp_json_count(gltf, attachment, "micromap", DAPPLE_NONE);
    if (number < json_array_size(dp_stored_micromaps(gltf)))
        return number;
    dp_damaged(gltf, attachment, "micromap", "names none of the file's micromaps");
    return DAPPLE_NONE;
}

bool dp_stored_is_two_state(dp_gltf *gltf, const dp_gltf_primitive *primitive) {
    const uint32_t number = dp_attached_micromap(gltf, dp_stored_attachment(gltf, primitive));
    const json_t *formats =
        json_object_get(json_array_get(dp_stored_micromaps(gltf), number), "usageFormats");
    for (size_t i = 0; i < json_array_size(formats); i++)
        if (json_number_value(json_array_get(formats, i)) != DAPPLE_FORMAT_2_STATE)
            return false;
    return json_array_size(formats) > 0;
}

uint32_t dp_stored_triangle_count(dp_gltf *gltf, const dp_gltf_primitive *primitive) {
    const dp_accessor *indices =
        dp_accessor_at(gltf, dp_stored_attachment(gltf, primitive), "micromapIndices");
    return primitive->draco && indices ? DP_MIN(indices->count, DAPPLE_MAX_TRIANGLES)
                                       : primitive->triangle_count;
}

dapple_fingerprint dp_stored_fingerprint(dp_gltf *gltf, const json_t *attachment) {
    const char *text = dp_json_string(gltf, dp_stored_notes(attachment), "fingerprint", NULL);
    uint64_t words[FINGERPRINT_WORDS] = {0};
    if (text && (strlen(text) != FINGERPRINT_DIGITS || text[strspn(text, "0123456789abcdef")])) {
        dp_damaged(gltf, dp_stored_notes(attachment), "fingerprint", "must be %d hexadecimal digits",
                   FINGERPRINT_DIGITS);
        text = NULL;
    }
    for (size_t w = 0; text && w < FINGERPRINT_WORDS; w++) {
        char digits[WORD_DIGITS + 1] = "";
        words[w] = strtoull(memcpy(digits, text + w * WORD_DIGITS, WORD_DIGITS), NULL, 16);
    }
    dapple_fingerprint fingerprint;
    memcpy(&fingerprint, words, sizeof fingerprint);
    return fingerprint;
}

json_t *dp_fingerprint_notes(const dapple_fingerprint *fingerprint) {
    uint64_t words[FINGERPRINT_WORDS];
    char text[FINGERPRINT_DIGITS + 1];
    memcpy(words, fingerprint, sizeof words);
    for (size_t w = 0; w < FINGERPRINT_WORDS; w++)
        snprintf(text + w * WORD_DIGITS, WORD_DIGITS + 1, "%016" PRIx64, words[w]);
    return json_pack("{s{ss}}", "dapple", "fingerprint", text);
}
