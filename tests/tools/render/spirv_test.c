/* Reads the opt-ins out of compiled shaders. The numbers are the SPIR-V specification's. */
#include "support/test.h"

#include <string.h>

static const uint32_t without[] = {
#include "without.spv.inc"
};
static const uint32_t constant[] = {
#include "constant.spv.inc"
};
static const uint32_t specialized[] = {
#include "specialized.spv.inc"
};
static const uint32_t plain_query[] = {
#include "plain_query.spv.inc"
};
static const uint32_t khr_query[] = {
#include "khr_query.spv.inc"
};
static const uint32_t extension_generation[] = {
#include "extension_generation.spv.inc"
};

enum {
    OP_CAPABILITY = 17,
    OP_CONSTANT_TRUE = 41,
    OP_SPEC_CONSTANT_TRUE = 48,
    OP_DECORATE = 71,
    OP_EXECUTION_MODE_ID = 331,
    DECORATION_SPEC_ID = 1,
    CAPABILITY_MICROMAP = 5381,
    MODE_MICROMAP = 6031,
    CAPABILITY_MICROMAP_MODE = 6032
};

/* The first instruction with that opcode whose word `place` is `value`, or NULL. */
static const uint32_t *find_in(const uint32_t *code, size_t size, uint32_t opcode, uint32_t place,
                               uint32_t value) {
    for (const uint32_t *at = code + 5; at < code + size / sizeof *code; at += *at >> 16)
        if ((*at & 0xffff) == opcode && place < *at >> 16 && at[place] == value)
            return at;
    return NULL;
}
#define FIND(code, opcode, place, value) find_in(code, sizeof(code), opcode, place, value)

/* The id of the mode's operand. */
static uint32_t assert_mode(const uint32_t *code, size_t size, uint32_t operand_opcode) {
    const char extension[] = "SPV_KHR_opacity_micromap";
    assert_non_null(memmem(code, size, extension, sizeof extension));
    assert_non_null(find_in(code, size, OP_CAPABILITY, 1, CAPABILITY_MICROMAP_MODE));
    const uint32_t *mode = find_in(code, size, OP_EXECUTION_MODE_ID, 2, MODE_MICROMAP);
    const uint32_t operand = mode ? mode[3] : 0;
    assert_non_null(find_in(code, size, operand_opcode, 2, operand));
    return operand;
}

static void the_constant_is_true(void **state) {
    (void)state;
    assert_mode(constant, sizeof constant, OP_CONSTANT_TRUE);
    assert_mode(khr_query, sizeof khr_query, OP_CONSTANT_TRUE);
}

static void the_specialization_constant_has_its_number(void **state) {
    (void)state;
    const uint32_t operand = assert_mode(specialized, sizeof specialized, OP_SPEC_CONSTANT_TRUE);
    const uint32_t *decoration = FIND(specialized, OP_DECORATE, 1, operand);
    assert_true(decoration && decoration[2] == DECORATION_SPEC_ID && decoration[3] == 7);
}

static void other_binaries_name_no_extension(void **state) {
    (void)state;
    assert_null(FIND(without, OP_EXECUTION_MODE_ID, 2, MODE_MICROMAP));
    assert_null(FIND(plain_query, OP_CAPABILITY, 1, CAPABILITY_MICROMAP_MODE));
    assert_null(FIND(plain_query, OP_CAPABILITY, 1, CAPABILITY_MICROMAP));
}

static void force_2_state_has_its_capability(void **state) {
    (void)state;
    assert_non_null(FIND(khr_query, OP_CAPABILITY, 1, CAPABILITY_MICROMAP));
    assert_non_null(FIND(extension_generation, OP_CAPABILITY, 1, CAPABILITY_MICROMAP));
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_constant_is_true),
                                       cmocka_unit_test(the_specialization_constant_has_its_number),
                                       cmocka_unit_test(other_binaries_name_no_extension),
                                       cmocka_unit_test(force_2_state_has_its_capability)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
