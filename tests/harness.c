/* CUnit, with messages that hold the values. */
#include "tests/harness.h"

#include <CUnit/Basic.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool is_wanted(const char *name, int argc, char **argv) {
    for (int i = 1; i < argc; i++)
        if (strcmp(argv[i], name) == 0)
            return true;
    return argc == 1;
}

int run_tests(const test_case *tests, size_t count, int argc, char **argv) {
    if (CU_initialize_registry() != CUE_SUCCESS)
        return EXIT_FAILURE;
    CU_pSuite suite = CU_add_suite(argv[0], NULL, NULL);
    for (size_t i = 0; i < count; i++)
        if (is_wanted(tests[i].name, argc, argv))
            CU_add_test(suite, tests[i].name, tests[i].run);
    CU_basic_set_mode(CU_BRM_VERBOSE);
    CU_basic_run_tests();
    bool passed = CU_get_number_of_asserts() > 0 && CU_get_number_of_failures() == 0;
    CU_cleanup_registry();
    return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}

bool expect(bool held, const char *what, const char *file, int line) {
    CU_assertImplementation(held, (unsigned)line, what, file, "", CU_FALSE);
    return held;
}

bool expect_int(int64_t actual, int64_t expected, const char *what, const char *file, int line) {
    char message[512];
    snprintf(message, sizeof message, "%s is %" PRId64 ", not %" PRId64, what, actual, expected);
    return expect(actual == expected, message, file, line);
}

bool expect_text(const char *actual, const char *expected, bool whole, const char *file, int line) {
    char message[4096];
    snprintf(message, sizeof message, "\"%s\" %s \"%s\"", actual ? actual : "(null)",
             whole ? "is not" : "lacks", expected);
    bool held = actual && (whole ? strcmp(actual, expected) == 0 : !!strstr(actual, expected));
    return expect(held, message, file, line);
}

bool expect_status(kernel_status actual, kernel_status expected, const char *part, const char *file,
                   int line) {
    const char *text = actual == KERNEL_OK ? "" : kernel_last_error()->message;
    char message[2048];
    snprintf(message, sizeof message, "status %d \"%s\" is not status %d \"%s\"", actual, text,
             expected, part);
    return expect(actual == expected && strstr(text, part), message, file, line);
}

kernel_instance *test_kernel(const char *text, const char *unit) {
    kernel_module *module = kernel_module_parse(text, strlen(text), "test.kca");
    kernel_instance *kernel = kernel_create(module, NULL);
    kernel_module_free(module);
    bool made = kernel && kernel_set_unit(kernel, unit) == KERNEL_OK;
    CU_assertImplementation(made, __LINE__, kernel_last_error()->message, __FILE__, "", CU_TRUE);
    return kernel;
}

bool ran_on(kernel_instance *kernel, const char *unit) {
    const kernel_report *report = kernel_get_report(kernel);
    size_t length = strlen(unit);
    return strncmp(report->unit, unit, length) == 0 &&
           (report->unit[length] == '\0' || report->unit[length] == ':') &&
           (report->interpreted == 0 || strcmp(unit, "vm") == 0 || strcmp(unit, "check") == 0);
}
