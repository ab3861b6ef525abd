/* Runs the module that `kernelcast cc --bytecode` made of dialect.cl, which DIALECT names. */
#include "tests/harness.h"

#include <stdio.h>
#include <stdlib.h>

static kernel_instance *load(const char *name) {
    kernel_module *module = kernel_module_load(getenv("DIALECT"));
    kernel_instance *kernel = kernel_create(module, name);
    kernel_module_free(module);
    CU_ASSERT_PTR_NOT_NULL_FATAL(kernel);
    return kernel;
}

static void functions(void) {
    enum { MOST_CHECKS = 128 };
    int32_t lines[MOST_CHECKS] = {0};
    kernel_instance *kernel = load("functions");
    EXPECT_OK(kernel_bind_array(kernel, "lines", kernel_view_1d(KERNEL_I32, lines, MOST_CHECKS)));
    EXPECT_OK(kernel_bind_int(kernel, "zero", 0));
    EXPECT_OK(kernel_execute(kernel, kernel_range_1d(1)));
    EXPECT(lines[0] != 0);
    for (int i = 0; i < MOST_CHECKS && lines[i]; i++)
        expect(lines[i] > 0, "the check holds", "dialect.cl", abs(lines[i]));
    kernel_free(kernel);
}

enum { LINE_SIZE = 64 };

static void keep_line(void *line, const char *printed) {
    snprintf(line, LINE_SIZE, "%s", printed);
}

static void groups(void) {
    enum { WIDTH = 24, HEIGHT = 2, GROUP = 8, FLOATS = 2 * WIDTH * HEIGHT, PART = 2 * GROUP };
    float values[FLOATS];
    uint32_t totals[3] = {0};
    char line[LINE_SIZE] = "";
    for (int i = 0; i < FLOATS; i++)
        values[i] = (float)i;
    kernel_instance *kernel = load("groups");
    kernel_set_print(kernel, keep_line, line);
    EXPECT_OK(kernel_bind_array(kernel, "values", kernel_view_1d(KERNEL_F32, values, FLOATS)));
    EXPECT_OK(kernel_bind_array(kernel, "totals", kernel_view_1d(KERNEL_U32, totals, 3)));
    EXPECT_OK(kernel_bind_local(kernel, "part", 1, &(int64_t){PART}));
    EXPECT_OK(kernel_bind_int(kernel, "step", 3));
    EXPECT_OK(kernel_execute(
        kernel,
        (kernel_range){.axes = 2, .size = {WIDTH, HEIGHT}, .offset = {5}, .group = {GROUP, 1}}));
    for (int i = 0; i < FLOATS; i++)
        EXPECT_INT((int)values[i], i ^ (PART - 1));
    EXPECT_INT(totals[0], 3L * WIDTH * HEIGHT);
    EXPECT_INT(totals[1], 100 + WIDTH - 1);
    EXPECT_INT(totals[2], WIDTH + 1);
    EXPECT_TEXT(line, "3 of 2.5");
    kernel_free(kernel);
}

TEST_MAIN(TEST(functions), TEST(groups))
