/* Fallback loses nothing: every OpenCL call of a launch is made to fail in turn. */
#include "tests/opencl/fixture.h"

#include <string.h>

enum { PASSES = 2 };

static void arm(const char *function, int nth) {
    shim->failing = function;
    shim->countdown = nth;
}

static bool has_failed(void) {
    return shim->countdown <= 0;
}

static void expect_fallback(counters *c, kernel_status status, int32_t steps) {
    EXPECT_OK(status);
    EXPECT(counters_are(c, steps));
    EXPECT(strncmp(kernel_get_report(c->kernel)->unit, "opencl", strlen("opencl")) != 0);
    EXPECT_CONTAINS(kernel_get_report(c->kernel)->reason, shim->failing);
}

static int failing_call;

static void fail_while_listing(void) {
    counters c;
    counters_start(&c, "opencl,cpu");
    shim->countdown = failing_call;
    expect_fallback(&c, counters_step(&c, PASSES), PASSES);
    EXPECT_OK(kernel_set_unit(c.kernel, "opencl"));
    EXPECT_ERROR(counters_step(&c, PASSES), KERNEL_ERROR_UNIT, shim->failing);
    EXPECT(counters_are(&c, PASSES));
    kernel_free(c.kernel);
}

SHIM_TEST(listing_fails) {
    static const struct {
        const char *function;
        int nth;
    } calls[] = {{"clGetPlatformIDs", 2}, {"clGetPlatformIDs", 3}, {"clGetDeviceIDs", 1},
                 {"clGetDeviceIDs", 2},   {"clGetDeviceInfo", 1},  {"clGetDeviceInfo", 2},
                 {"clGetDeviceInfo", 15}};
    for (size_t i = 0; i < sizeof calls / sizeof *calls; i++) {
        shim->failing = calls[i].function;
        failing_call = calls[i].nth;
        in_child(fail_while_listing);
    }
}

SHIM_TEST(preparing_fails) {
    static const char *const functions[] = {"clCreateContext", "clCreateCommandQueue",
                                            "clCreateProgramWithSource", "clCreateKernel",
                                            "clGetKernelWorkGroupInfo"};
    counters c;
    counters_start(&c, NULL);
    int32_t steps = 0;
    for (size_t i = 0; i < sizeof functions / sizeof *functions; i++) {
        arm(functions[i], 1);
        EXPECT_OK(kernel_set_unit(c.kernel, "opencl"));
        EXPECT_ERROR(counters_step(&c, PASSES), KERNEL_ERROR_UNIT, functions[i]);
        EXPECT(counters_are(&c, steps));
        arm(functions[i], 1);
        /* Not "cpu", whose background compile would keep the module alive past the end. */
        EXPECT_OK(kernel_set_unit(c.kernel, "opencl,vm"));
        expect_fallback(&c, counters_step(&c, PASSES), steps += PASSES);
        EXPECT_INT(shim->live_objects, 0);
    }
    EXPECT_OK(counters_step(&c, PASSES));
    EXPECT(ran_on(c.kernel, "opencl") && counters_are(&c, steps + PASSES));
    kernel_free(c.kernel);
    EXPECT_INT(shim->live_objects, 0);
}

SHIM_TEST(a_failed_build_is_remembered_with_its_log) {
    counters c;
    counters_start(&c, "opencl,cpu");
    arm("clBuildProgram", 1);
    for (int launch = 1; launch <= 2; launch++) {
        expect_fallback(&c, counters_step(&c, 1), launch);
        EXPECT_CONTAINS(kernel_get_report(c.kernel)->reason, "the shim refuses to compile");
    }
    EXPECT_OK(kernel_set_unit(c.kernel, "opencl"));
    EXPECT_ERROR(counters_step(&c, 1), KERNEL_ERROR_UNIT, "CL_BUILD_PROGRAM_FAILURE");
    EXPECT(counters_are(&c, 2));
    EXPECT_INT(shim->builds, 1);
    kernel_free(c.kernel);
    EXPECT_INT(shim->live_objects, 0);
}

/* Fails the first call of the function, then the second, and so on until a launch has too few. */
static void fail_each_call(counters *c, int32_t *steps, const char *function, bool may_fall_back) {
    EXPECT_OK(kernel_set_unit(c->kernel, may_fall_back ? "opencl,cpu" : "opencl"));
    int live_objects = shim->live_objects;
    for (int nth = 1;; nth++) {
        arm(function, nth);
        kernel_status status = counters_step(c, PASSES);
        EXPECT_INT(shim->live_objects, live_objects);
        if (!has_failed()) {
            EXPECT_OK(status);
            EXPECT(nth > 1 && ran_on(c->kernel, "opencl") && counters_are(c, *steps += PASSES));
            return;
        }
        if (may_fall_back) {
            expect_fallback(c, status, *steps += PASSES);
        } else {
            EXPECT_ERROR(status, KERNEL_ERROR_UNIT, function);
            EXPECT(counters_are(c, *steps));
        }
    }
}

SHIM_TEST(running_fails) {
    static const char *const functions[] = {
        "clCreateBuffer",  "clEnqueueWriteBuffer", "clSetKernelArg", "clEnqueueNDRangeKernel",
        "clWaitForEvents", "clGetEventInfo",       SHIM_COMMAND,     "clEnqueueReadBuffer"};
    counters c;
    counters_start(&c, "opencl");
    EXPECT_OK(counters_step(&c, 1));
    int32_t steps = 1;
    for (size_t i = 0; i < sizeof functions / sizeof *functions; i++) {
        fail_each_call(&c, &steps, functions[i], true);
        fail_each_call(&c, &steps, functions[i], false);
    }
    kernel_free(c.kernel);
}

static void count_line(void *lines, const char *line) {
    EXPECT_TEXT(line, "once");
    ++*(int *)lines;
}

SHIM_TEST(no_output_or_line_precedes_the_last_read) {
    kernel_instance *kernel = test_kernel("kernel two(a: i32[], b: i32[])\n"
                                          "    $a 0 $a 0 load 1i32 add store\n"
                                          "    $b 0 $b 0 load 1i32 add store\n"
                                          "    print \"once\"\n"
                                          "end\n",
                                          "opencl,vm");
    int32_t a = 0, b = 0;
    int lines = 0, nth = 0;
    kernel_set_print(kernel, count_line, &lines);
    EXPECT_OK(kernel_bind_array(kernel, "a", kernel_view_1d(KERNEL_I32, &a, 1)));
    EXPECT_OK(kernel_bind_array(kernel, "b", kernel_view_1d(KERNEL_I32, &b, 1)));
    do {
        arm("clEnqueueReadBuffer", ++nth);
        EXPECT_OK(kernel_execute(kernel, kernel_range_1d(1)));
        EXPECT(ran_on(kernel, has_failed() ? "vm" : "opencl"));
        EXPECT(a == nth && b == nth && lines == nth);
    } while (has_failed());
    EXPECT_INT(nth, 5); /* the report, the lines and two arrays, and then no failure */
    kernel_free(kernel);
}

SHIM_TEST(a_failed_release_changes_nothing) {
    counters c;
    counters_start(&c, "opencl");
    arm("clReleaseMemObject", 1);
    EXPECT_OK(counters_step(&c, 1));
    EXPECT(has_failed() && counters_are(&c, 1));
    kernel_free(c.kernel);
}

TEST_MAIN(TEST(listing_fails), TEST(preparing_fails),
          TEST(a_failed_build_is_remembered_with_its_log), TEST(running_fails),
          TEST(no_output_or_line_precedes_the_last_read), TEST(a_failed_release_changes_nothing))
