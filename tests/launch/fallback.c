/* With a unit missing or unwilling, the work is done once on the pool and the report says why. A
 * unit that is named alone fails instead. Each test has a fresh process. */
#include "tests/launch/fixture.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { LARGE = 1000003 };

static void expect_refusal(const char *unit, const char *cause) {
    int32_t a = 0;
    kernel_instance *kernel = make_kernel(increment_text, unit);
    bind_1d(kernel, "a", KERNEL_I32, &a, 1);
    EXPECT_ERROR(kernel_execute(kernel, kernel_range_1d(1)), KERNEL_ERROR_UNIT, cause);
    EXPECT_INT(a, 0);
    EXPECT_TEXT(kernel_get_report(kernel)->unit, "");
    EXPECT_CONTAINS(kernel_get_report(kernel)->reason, cause);
    kernel_free(kernel);
}

static void expect_fallback(const char *units, const char *cause) {
    kernel_instance *kernel = make_kernel(increment_text, units);
    EXPECT(increments(kernel, LARGE));
    const kernel_report *report = kernel_get_report(kernel);
    EXPECT(strcmp(report->unit, "vm") == 0 || strcmp(report->unit, "jit") == 0);
    EXPECT_CONTAINS(report->reason, cause);
    kernel_free(kernel);
}

static void expect_unavailable(int index, const char *unit, const char *cause) {
    kernel_unit_info info;
    REQUIRE(kernel_get_unit(index, &info));
    EXPECT_TEXT(info.unit, unit);
    EXPECT(!info.available);
    EXPECT_CONTAINS(info.description, cause);
}

static void expect_no_opencl(const char *cause) {
    expect_fallback("auto", "too little has run to look for a GPU");
    expect_fallback("opencl,cpu", cause);
    expect_fallback("auto", cause);
    expect_refusal("opencl", cause);
    expect_refusal("opencl:0", cause);
    expect_unavailable(2, "opencl", cause);
    EXPECT(!kernel_get_unit(3, &(kernel_unit_info){0}));
}

CHILD_TEST(no_loader) {
    setenv("KERNELCAST_OPENCL", "/missing/libOpenCL.so", true);
    expect_no_opencl("/missing/libOpenCL.so");
}

CHILD_TEST(a_loader_that_is_some_other_library) {
    setenv("KERNELCAST_OPENCL", "libm.so.6", true);
    expect_no_opencl("libm.so.6");
}

CHILD_TEST(no_platform) {
    char vendors[] = P_tmpdir "/kernelcast-XXXXXX";
    REQUIRE(mkdtemp(vendors) != NULL);
    setenv("OCL_ICD_VENDORS", vendors, true);
    unsetenv("OCL_ICD_FILENAMES");
    expect_no_opencl("platform");
    rmdir(vendors);
}

CHILD_TEST(no_such_device) {
    expect_refusal("opencl:99", "99");
    expect_fallback("opencl:99,cpu", "99");
}

/* A build without the JIT has no file to blame. */
static const char *remove_llvm(void) {
    setenv("KERNELCAST_LLVM", "/missing/libLLVM.so", true);
    return HAVE_JIT ? "/missing/libLLVM.so" : "LLVM";
}

CHILD_TEST(no_llvm) {
    const char *cause = remove_llvm();
    expect_refusal("jit", cause);
    expect_fallback("jit,vm", cause);
    expect_unavailable(1, "jit", cause);
}

/* The pool looks for LLVM and OpenCL in the background, once it has worked long enough. The child's
 * deadline ends this if the report never tells of them. */
CHILD_TEST(nothing_but_the_interpreter) {
    const char *cause = remove_llvm();
    setenv("KERNELCAST_OPENCL", "/missing/libOpenCL.so", true);
    kernel_instance *kernel = make_kernel(increment_text, "auto");
    while (EXPECT(increments(kernel, LARGE)) && EXPECT(ran_on(kernel, "vm")) &&
           !(strstr(kernel_get_report(kernel)->reason, cause) &&
             strstr(kernel_get_report(kernel)->reason, "/missing/libOpenCL.so")))
        continue;
    kernel_free(kernel);
}

static int calls;

static void count_call(void) {
    calls++;
}

CHILD_TEST(a_device_declines_host_calls) {
    kernel_instance *kernel = make_kernel("host tick()  kernel ticks() call tick end", "opencl");
    EXPECT_OK(kernel_bind_function(kernel, "tick", count_call, KERNEL_CALLING_THREAD));
    EXPECT_ERROR(kernel_execute(kernel, kernel_range_1d(10)), KERNEL_ERROR_UNIT, "host");
    EXPECT_INT(calls, 0);
    EXPECT_OK(kernel_set_unit(kernel, "opencl,vm"));
    EXPECT_OK(kernel_execute(kernel, kernel_range_1d(10)));
    EXPECT(ran_on(kernel, "vm"));
    EXPECT_CONTAINS(kernel_get_report(kernel)->reason, "host");
    EXPECT_INT(calls, 10);
    kernel_free(kernel);
}

CHILD_TEST(a_trap_is_no_reason_to_fall_back) {
    int32_t a[100] = {0};
    kernel_instance *kernel = make_kernel(increment_text, "opencl,vm");
    bind_1d(kernel, "a", KERNEL_I32, a, COUNT(a));
    EXPECT_ERROR(kernel_execute(kernel, kernel_range_1d(COUNT(a) + 1)), KERNEL_ERROR_INDEX, "100");
    EXPECT(ran_on(kernel, "opencl"));
    for (size_t i = 0; i < COUNT(a); i++)
        EXPECT(a[i] <= 1);
    kernel_free(kernel);
}

CHILD_TEST(auto_uses_a_device_only_if_it_is_a_gpu) {
    kernel_instance *kernel = make_kernel(increment_text, "auto");
    EXPECT(increments(kernel, LARGE));
    bool any_gpu = false;
    kernel_unit_info info;
    for (int i = 0; kernel_get_unit(i, &info); i++)
        any_gpu |= info.available && info.gpu;
    EXPECT_INT(ran_on(kernel, "opencl"), any_gpu);
    EXPECT(strlen(kernel_get_report(kernel)->reason) > 0);
    kernel_free(kernel);
}

CHILD_TEST(the_environment_sets_the_default_unit) {
    setenv("KERNELCAST_UNIT", "opencl", true);
    kernel_instance *kernel = make_kernel(increment_text, "vm");
    EXPECT(increments(kernel, 10));
    EXPECT(ran_on(kernel, "vm"));
    EXPECT_OK(kernel_set_unit(kernel, NULL));
    EXPECT(increments(kernel, 10));
    EXPECT(ran_on(kernel, "opencl"));
    kernel_free(kernel);
}

CHILD_TEST(a_bad_default_unit_is_an_error) {
    setenv("KERNELCAST_UNIT", "gpu", true);
    kernel_module *module = kernel_module_parse(increment_text, strlen(increment_text), "test.kca");
    kernel_instance *kernel = kernel_create(module, NULL);
    EXPECT(!kernel || !increments(kernel, 10));
    EXPECT_CONTAINS(kernel_last_error()->message, "KERNELCAST_UNIT");
    EXPECT_CONTAINS(kernel_last_error()->message, "gpu");
    kernel_free(kernel);
    kernel_module_free(module);
}

TEST_MAIN(TEST(no_loader), TEST(a_loader_that_is_some_other_library), TEST(no_platform),
          TEST(no_such_device), TEST(no_llvm), TEST(nothing_but_the_interpreter),
          TEST(a_device_declines_host_calls), TEST(a_trap_is_no_reason_to_fall_back),
          TEST(auto_uses_a_device_only_if_it_is_a_gpu), TEST(the_environment_sets_the_default_unit),
          TEST(a_bad_default_unit_is_an_error))
