/* A module's names and strings stay text on every unit: none can become OpenCL C, or a format. */
#include "kernelcast_builder.h"
#include "tests/launch/fixture.h"

#include <stdlib.h>
#include <string.h>

#define HOSTILE "\"); /* */ // ?\?/\n#error %s%n%v4f 100% \\\" \\ '\t\r\x1b é 变量 \xff ?\?= \\"

/* Keywords, macros, the translation's own names, and names that are alike in their plain start. */
static const char *const names[] = {
    "kernel",
    "__global",
    "int",
    "barrier",
    "run",
    "id0",
    "report",
    "NAN",
    "v1",
    "p0_a",
    "a",
    "a_start",
    "é",
    "è",
    "x\xff",
    "x\xfe",
    "_",
    "a_name_of_more_than_twenty_bytes_1",
    "a_name_of_more_than_twenty_bytes_2",
};
enum { NAMES = COUNT(names) };

/* Prints the text and then the sum of its arrays' elements, and asserts that this is not 0. */
static kernel_instance *build(const char *text) {
    char format[128];
    snprintf(format, sizeof format, "%s{{{}}}", text);
    kernel_builder *b = kernel_builder_create(text);
    kernel_builder_line(b, 1);
    kernel_function kernel = kernel_declare_kernel(b, "void", false);
    kernel_begin_body(b, kernel);
    kernel_emit_int(b, KERNEL_I64, 0);
    for (int i = 0; i < NAMES; i++) {
        kernel_emit_get(b, kernel_add_parameter(b, kernel, names[i], KERNEL_I64, 1));
        kernel_emit_index(b, KERNEL_OP_GLOBAL_ID, 0);
        kernel_emit(b, KERNEL_OP_LOAD);
        kernel_emit(b, KERNEL_OP_ADD);
    }
    kernel_emit(b, KERNEL_OP_DUP);
    kernel_emit_string(b, KERNEL_OP_PRINT, format);
    kernel_emit_int(b, KERNEL_I64, 0);
    kernel_emit(b, KERNEL_OP_NE);
    kernel_emit_string(b, KERNEL_OP_ASSERT, text);
    kernel_end_body(b);
    kernel_module *module = kernel_builder_finish(b);
    kernel_instance *made = kernel_create(module, NULL);
    kernel_module_free(module);
    REQUIRE(made);
    return made;
}

static void keep_line(void *kept, const char *line) {
    snprintf(kept, 128, "%s", line);
}

static void names_bind_and_strings_come_back_as_they_were(void) {
    kernel_instance *kernel = build(HOSTILE);
    int64_t elements[NAMES];
    char line[128] = "";
    for (int i = 0; i < NAMES; i++) {
        elements[i] = INT64_C(1) << i;
        bind_1d(kernel, names[i], KERNEL_I64, &elements[i], 1);
    }
    kernel_set_print(kernel, keep_line, line);
    EXPECT_RUNS(kernel, kernel_range_1d(1));
    EXPECT_TEXT(line, HOSTILE "{524287}");

    memset(elements, 0, sizeof elements);
    EXPECT_ERROR(kernel_execute(kernel, kernel_range_1d(1)), KERNEL_ERROR_ASSERT, HOSTILE);
    EXPECT_TEXT(kernel_last_error()->file, HOSTILE);
    kernel_free(kernel);
}

static void opencl_source_is_ascii_and_holds_no_string(void) {
    kernel_instance *hostile = build(HOSTILE), *plain = build("plain");
    char *source = kernel_translate(hostile, KERNEL_FORM_OPENCL);
    char *expected = kernel_translate(plain, KERNEL_FORM_OPENCL);
    REQUIRE(source && expected);
    EXPECT_TEXT(source, expected);
    const char *c = source;
    while (*c == '\n' || (*c >= ' ' && *c <= '~'))
        c++;
    EXPECT_TEXT(c, "");
    free(source);
    free(expected);
    kernel_free(hostile);
    kernel_free(plain);
}

TEST_MAIN(TEST(names_bind_and_strings_come_back_as_they_were),
          TEST(opencl_source_is_ascii_and_holds_no_string))
