/* Constants in text: their bits, their ranges, and their independence of the host's settings. */
#include "kernelcast_builder.h"
#include "tests/forms/common.h"

#include <fenv.h>
#include <locale.h>

static kernel_module *parse_constant(const char *constant) {
    char text[256];
    snprintf(text, sizeof text, "kernel k() %s drop end", constant);
    return parse(text);
}

/* The module that parse_constant gives for a constant with these bits. */
static kernel_module *build_constant(kernel_type type, uint64_t bits) {
    kernel_builder *b = kernel_builder_create("t.kca");
    kernel_builder_line(b, 1);
    kernel_begin_body(b, kernel_declare_kernel(b, "k", false));
    kernel_emit_bits(b, type, bits);
    kernel_emit(b, KERNEL_OP_DROP);
    kernel_end_body(b);
    return required(kernel_builder_finish(b));
}

static void constants_have_their_bits(void) {
    static const struct {
        const char *text;
        kernel_type type;
        uint64_t bits;
    } cases[] = {
        {"true", KERNEL_BOOL, 1},
        {"-7", KERNEL_I64, (uint64_t)-7},
        {"010", KERNEL_I64, 10},
        {"0x1f32", KERNEL_I64, 0x1f32},
        {"0x1e", KERNEL_I64, 0x1e},
        {"-9223372036854775808", KERNEL_I64, UINT64_C(1) << 63},
        {"-128i8", KERNEL_I8, 0x80},
        {"+0xffu32", KERNEL_U32, 0xff},
        {"18446744073709551615u64", KERNEL_U64, UINT64_MAX},
        {"0.1", KERNEL_F64, 0x3fb999999999999a},
        {"0.3", KERNEL_F64, 0x3fd3333333333333},
        {"-0.0", KERNEL_F64, UINT64_C(1) << 63},
        {"5e-324", KERNEL_F64, 1},
        {".5f32", KERNEL_F32, 0x3f000000},
        {"1f32", KERNEL_F32, 0x3f800000},
        {"0.1f32", KERNEL_F32, 0x3dcccccd},
        {"0x1.8p1f32", KERNEL_F32, 0x40400000},
        {"1e-45f32", KERNEL_F32, 1},
        {"3.4028235e38f32", KERNEL_F32, 0x7f7fffff},
        /* Just above a tie, which is where rounding through f64 would leave it. */
        {"1.00000005960464477539062500001f32", KERNEL_F32, 0x3f800001},
        {"-inf", KERNEL_F64, 0xfff0000000000000},
        {"inff32", KERNEL_F32, 0x7f800000},
        {"nan", KERNEL_F64, 0x7ff8000000000000},
        {"-nanf32", KERNEL_F32, 0xffc00000},
        {"nan.1f32", KERNEL_F32, 0x7f800001},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        kernel_module *parsed = required(parse_constant(cases[i].text));
        kernel_module *built = build_constant(cases[i].type, cases[i].bits);
        expect(same_binary(parsed, built), cases[i].text, __FILE__, __LINE__);
        expect_round_trip(parsed);
        kernel_module_free(parsed);
        kernel_module_free(built);
    }
}

static void bad_constants_are_refused(void) {
    static const char *const cases[][2] = {
        {"256u8", "u8 holds 0 to 255"},
        {"-1u32", "u32 holds 0 to 4294967295"},
        {"128i8", "i8 holds -128 to 127"},
        {"-32769i16", "out of range"},
        {"9223372036854775808", "out of range"},
        {"18446744073709551616u64", "out of range"},
        {"3.5e38f32", "as an f32 it would be inf"},
        {"1e309", "as an f64 it would be inf"},
        {"1e-46f32", "as an f32 it would be 0"},
        {"nan.0", "payload"},
        {"nan.8388608f32", "from 1 to 8388607"},
        {"1.5i32", "not a constant"},
        {"1.5f", "not a constant"},
        {"1f16", "not a constant"},
        {"1e", "not a constant"},
        {"0x", "not a constant"},
        {"--1", "not a constant"},
        {"-i8", "not a constant"},
        {"infi32", "not a constant"},
        {"-infinity", "not a constant"},
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        EXPECT_ERROR(status_of(parse_constant(cases[i][0])), KERNEL_ERROR_MODULE, cases[i][1]);
}

static void any_bits_round_trip(void) {
    uint64_t state = 2;
    for (int trial = 0; trial < 4000; trial++) {
        kernel_type type = trial % 2 ? KERNEL_F32 + trial / 2 % 2 : KERNEL_I8 + trial / 2 % 8;
        uint64_t bits = random_bits(&state) | (trial % 5 ? 0 : UINT64_C(0x7ff) << 52);
        kernel_module *module = build_constant(type, bits >> (64 - 8 * kernel_type_size(type)));
        expect_round_trip(module);
        kernel_module_free(module);
    }
}

static void the_rounding_mode_is_ignored_and_kept(void) {
    static const int modes[] = {FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
    for (size_t i = 0; i < COUNT(modes); i++) {
        fesetround(modes[i]);
        constants_have_their_bits();
        EXPECT_INT(fegetround(), modes[i]);
    }
    fesetround(FE_TONEAREST);
}

static void the_locale_is_ignored_and_kept(void) {
    EXPECT(setlocale(LC_NUMERIC, "comma") != NULL);
    constants_have_their_bits();
    EXPECT_TEXT(localeconv()->decimal_point, ",");
    setlocale(LC_NUMERIC, "C");
}

TEST_MAIN(TEST(constants_have_their_bits), TEST(bad_constants_are_refused),
          TEST(any_bits_round_trip), TEST(the_rounding_mode_is_ignored_and_kept),
          TEST(the_locale_is_ignored_and_kept))
