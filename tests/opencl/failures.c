/* Fallback loses nothing: every OpenCL call of a launch is made to fail in turn. */
#include "tests/opencl/fixture.h"

#include "kernelcast_array.h"

#include <limits.h>
#include <stdlib.h>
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
    expect_no_leaks();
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

SHIM_TEST(nvidias_ptx_is_repaired_or_not_run) {
    static const char *const functions[] = {"clGetProgramInfo", "clCreateProgramWithBinary"};
    shim->as_gpu = true;
    shim->capability = 6;
    shim->ptx = "neg.s16 %rs2, %rs1; abs.s32 %r2, %r1; sub.s16\t%rs3, %rs4, %rs2;";
    counters c;
    counters_start(&c, "opencl,vm");
    for (int32_t i = 0; i < 2; i++) {
        arm(functions[i], 1);
        expect_fallback(&c, counters_step(&c, 1), i + 1);
    }
    int builds = shim->builds;
    EXPECT_OK(counters_step(&c, 1));
    EXPECT(ran_on(c.kernel, "opencl") && counters_are(&c, 3) && shim->builds == builds + 2);
    EXPECT_TEXT(shim->loaded_ptx,
                "sub.u16 %rs2, 0, %rs1; abs.s32 %r2, %r1; sub.u16\t%rs3, %rs4, %rs2;");
    kernel_free(c.kernel);
    expect_no_leaks();
}

/* ---- Each call of a launch in turn ---- */

typedef struct scene {
    const char *home; /* of the array, or NULL for borrowed memory */
    int64_t length;
    bool may_be_lost; /* the device alone has it */
} scene;

typedef struct take {
    const scene *scene;
    kernel_array *array;
    int32_t *values;
    kernel_view host, view;
} take;

static take start_take(const scene *s) {
    take t = {s, .values = calloc((size_t)s->length, sizeof *t.values)};
    if (!t.values)
        abort();
    for (int32_t i = 0; i < s->length; i++)
        t.values[i] = i;
    t.view = t.host = kernel_view_1d(KERNEL_I32, t.values, s->length);
    if (s->home) {
        t.array = kernel_array_create(s->home, KERNEL_I32, 1, &s->length);
        t.view = kernel_array_view(t.array);
        EXPECT_OK(kernel_copy(t.view, t.host));
    }
    return t;
}

static void expect_steps(const take *t, int32_t steps) {
    EXPECT_OK(kernel_copy(t->host, t->view));
    int64_t right = 0;
    for (int32_t i = 0; i < t->scene->length; i++)
        right += t->values[i] == i + steps;
    EXPECT_INT(right, t->scene->length);
}

/* An array is either lost for good, or still on a device that has come back. */
static void expect_loss(const take *t) {
    EXPECT(t->scene->may_be_lost);
    EXPECT_CONTAINS(kernel_last_error()->message, "only copy");
    if (kernel_copy(t->host, t->view)) {
        EXPECT_ERROR(kernel_last_error()->status, KERNEL_ERROR_LOST, "was lost when opencl:0");
        EXPECT_OK(kernel_copy(t->view, t->host));
    }
    expect_steps(t, 0);
}

/* Gives whether the launch made that many calls. */
static bool fail_call(kernel_instance *kernel, const scene *s, int nth, bool may_fall_back) {
    take t = start_take(s);
    EXPECT_OK(kernel_bind_array(kernel, "values", t.view));
    arm(SHIM_ANY, nth);
    kernel_status status = kernel_execute_passes(kernel, kernel_range_1d(s->length), PASSES);
    bool failed = has_failed();
    shim->failing = NULL;
    if (status == KERNEL_ERROR_LOST) {
        expect_loss(&t);
    } else {
        EXPECT(!status || (status == KERNEL_ERROR_UNIT && failed && !may_fall_back));
        EXPECT(failed || ran_on(kernel, "opencl"));
        expect_steps(&t, status ? 0 : PASSES);
    }
    kernel_array_free(t.array);
    free(t.values);
    return failed;
}

static void fail_each_call(const scene *scenes, size_t count) {
    counters c;
    counters_start(&c, "opencl");
    for (const scene *s = scenes; s < scenes + count; s++) {
        for (int mode = 0; mode < 4; mode++) {
            bool may_fall_back = mode & 1;
            shim->dies = mode & 2;
            EXPECT_OK(kernel_set_unit(c.kernel, may_fall_back ? "opencl,vm" : "opencl"));
            fail_call(c.kernel, s, INT_MAX, may_fall_back);
            int nth = 1;
            while (fail_call(c.kernel, s, nth, may_fall_back))
                nth++;
            EXPECT(nth > 3);
        }
    }
    kernel_free(c.kernel);
    shim->dies = false;
    expect_no_leaks();
}

SHIM_TEST(running_fails_on_a_discrete_device) {
    enum { PINNED = 300000 };
    shim->discrete = true;
    fail_each_call((scene[]){{NULL, COUNTERS, false},
                             {NULL, PINNED, false},
                             {"cpu", COUNTERS, false},
                             {"auto", COUNTERS, false},
                             {"opencl", COUNTERS, true}},
                   5);
    EXPECT(shim->maps > 0 && shim->unblocked_transfers > 0);
}

/* There a launch has no events, and its report comes back through pinned memory. */
SHIM_TEST(running_fails_on_nvidias_device) {
    shim->discrete = shim->as_gpu = true;
    shim->capability = 9;
    fail_each_call((scene[]){{NULL, COUNTERS, false}, {"opencl", COUNTERS, true}}, 2);
    counters c;
    counters_start(&c, "opencl");
    shim->unblocked_transfers = 0;
    EXPECT_ERROR(kernel_execute(c.kernel, kernel_range_1d(COUNTERS + 1)), KERNEL_ERROR_INDEX,
                 "1000");
    EXPECT(shim->unblocked_transfers > 0);
    kernel_free(c.kernel);
}

SHIM_TEST(running_fails_on_a_device_that_shares_memory) {
    fail_each_call((scene[]){{NULL, COUNTERS, false},
                             {"cpu", COUNTERS, false},
                             {"auto", COUNTERS, false},
                             {"opencl", COUNTERS, true}},
                   4);
}

SHIM_TEST(a_failed_build_brings_an_array_back_to_the_pool) {
    shim->discrete = true;
    take t = start_take(&(scene){"opencl", COUNTERS, true});
    counters c;
    counters_start(&c, "auto");
    EXPECT_OK(kernel_bind_array(c.kernel, "values", t.view));
    arm("clBuildProgram", 1);
    EXPECT_OK(counters_step(&c, PASSES));
    EXPECT_CONTAINS(kernel_get_report(c.kernel)->reason, "clBuildProgram");
    EXPECT_INT(kernel_get_report(c.kernel)->bytes_to_host, sizeof c.values);
    expect_steps(&t, PASSES);
    kernel_free(c.kernel);
    kernel_array_free(t.array);
    free(t.values);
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
    EXPECT(nth >= 5); /* the report, the lines and two arrays, and then no failure */
    kernel_free(kernel);
}

SHIM_TEST(a_failed_release_changes_nothing) {
    counters c;
    counters_start(&c, "opencl");
    arm("clReleaseEvent", 1);
    EXPECT_OK(counters_step(&c, 1));
    EXPECT(has_failed() && counters_are(&c, 1));
    arm("clReleaseMemObject", 1);
    EXPECT_OK(counters_step(&c, 1));
    EXPECT(counters_are(&c, 2));
    EXPECT(has_failed() == shim->shares_memory); /* a discrete device keeps the buffer */
    kernel_free(c.kernel);
}

TEST_MAIN(TEST(listing_fails), TEST(preparing_fails),
          TEST(a_failed_build_is_remembered_with_its_log), TEST(nvidias_ptx_is_repaired_or_not_run),
          TEST(running_fails_on_a_discrete_device), TEST(running_fails_on_nvidias_device),
          TEST(running_fails_on_a_device_that_shares_memory),
          TEST(a_failed_build_brings_an_array_back_to_the_pool),
          TEST(no_output_or_line_precedes_the_last_read), TEST(a_failed_release_changes_nothing))
