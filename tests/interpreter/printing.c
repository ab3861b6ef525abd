/* How `print` spells values. */
#include "tests/interpreter/samples.h"

#include <fenv.h>
#include <stdio.h>

static char printed[256];

static void keep_line(void *user, const char *line) {
    (void)user;
    snprintf(printed, sizeof printed, "%s", line);
}

static void check_print(const char *body, const char *expected, int rounding) {
    char text[512];
    snprintf(text, sizeof text, "kernel k()  %s  end", body);
    kernel_instance *kernel = test_kernel(text, "vm");
    kernel_set_print(kernel, keep_line, NULL);
    fesetround(rounding);
    EXPECT_OK(kernel_execute(kernel, kernel_range_1d(1)));
    fesetround(FE_TONEAREST);
    EXPECT_TEXT(printed, expected);
    kernel_free(kernel);
}

static void integers_bools_and_braces(void) {
    check_print("-128i8 255u8 -9223372036854775808 0xffffffffffffffffu64 print \"{} {} {} {}\"",
                "-128 255 -9223372036854775808 18446744073709551615", FE_TONEAREST);
    check_print("true false print \"{{{}}}{{}}{}%s\"", "{true}{}false%s", FE_TONEAREST);
}

/* The expected text is Python's, and NumPy's digits for f32. */
static void floats_are_shortest_under_any_rounding(void) {
    static const char *const cases[][2] = {
        {"0.0", "0.0"},
        {"-0.0", "-0.0"},
        {"100.0", "100.0"},
        {"0.1", "0.1"},
        {"0.1f32", "0.1"},
        {"0.1f32 convert f64", "0.10000000149011612"},
        {"0.1 0.2 add", "0.30000000000000004"},
        {"-123.456", "-123.456"},
        {"1e-4", "0.0001"},
        {"1e-5", "1e-05"},
        {"1e15", "1000000000000000.0"},
        {"1.5e16", "1.5e+16"},
        {"1e23", "1e+23"},
        {"0x1p-44", "5.684341886080802e-14"},
        {"0x1p-1074", "5e-324"},
        {"0x1.fffffffffffffp1023", "1.7976931348623157e+308"},
        {"0x1p-149f32", "1e-45"},
        {"0x1.fffffep127f32", "3.4028235e+38"},
        {"inff32", "inf"},
        {"-inf", "-inf"},
        {"nan neg", "nan"},
    };
    for (int i = 0; i < COUNT(cases); i++) {
        char body[64];
        snprintf(body, sizeof body, "%s print \"{}\"", cases[i][0]);
        check_print(body, cases[i][1], FE_TONEAREST);
        check_print(body, cases[i][1], FE_UPWARD);
    }
}

TEST_MAIN(TEST(integers_bools_and_braces), TEST(floats_are_shortest_under_any_rounding))
