/* Which device is chosen, what it declines, and what it is asked to do. */
#include "tests/opencl/fixture.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

static void expect_passed_over(const char *unit, const char *reason) {
    counters c;
    counters_start(&c, unit);
    EXPECT_OK(counters_step(&c, 1));
    EXPECT(counters_are(&c, 1) && !strstr(kernel_get_report(c.kernel)->unit, "opencl"));
    EXPECT_CONTAINS(kernel_get_report(c.kernel)->reason, reason);
    kernel_free(c.kernel);
}

static void expect_taken(const char *unit) {
    counters c;
    counters_start(&c, unit);
    EXPECT_OK(counters_step(&c, 1));
    EXPECT(counters_are(&c, 1) && ran_on(c.kernel, "opencl:0"));
    kernel_free(c.kernel);
}

SHIM_TEST(no_loader) {
    setenv("KERNELCAST_OPENCL", "/nonexistent/libOpenCL.so.1", 1);
    expect_passed_over("opencl,cpu", "no OpenCL loader");
    expect_passed_over("auto", "no OpenCL loader: /nonexistent/libOpenCL.so.1");
}

SHIM_TEST(no_platform) {
    shim->no_platform = true;
    expect_passed_over("opencl:0,cpu", "no OpenCL platform");
    expect_passed_over("auto", "no OpenCL platform");
}

SHIM_TEST(a_gpu_is_described) {
    shim->as_gpu = true;
    shim->total_bytes = UINT64_C(5) << 30;
    expect_taken("opencl");
    expect_passed_over("opencl:1,cpu", "there is no OpenCL device 1");
    kernel_unit_info info;
    EXPECT(kernel_get_unit(2, &info) && info.gpu && info.available);
    EXPECT_TEXT(info.unit, "opencl:0");
    EXPECT_CONTAINS(info.description, "(Shim)");
    EXPECT_TEXT(info.kind, "gpu");
    EXPECT(info.total_memory == shim->total_bytes && info.free_memory == info.total_memory);
    EXPECT(!kernel_get_unit(3, &info));
}

SHIM_TEST(a_kernel_allows_smaller_groups_than_its_device) {
    shim->largest_group = 24;
    expect_taken("opencl");
}

/* Runs `out[0] = in[0] CODE`, which the device declines with the reason or, given NULL, takes. */
static void expect_verdict(const char *mode, const char *code, float expected, const char *reason) {
    char text[256];
    snprintf(text, sizeof text, "kernel k(a: f32[]) %s  $a 0  $a 0 load %s  store end", mode, code);
    kernel_instance *kernel = test_kernel(text, "opencl,vm");
    float a = 9;
    EXPECT_OK(kernel_bind_array(kernel, "a", kernel_view_1d(KERNEL_F32, &a, 1)));
    EXPECT_OK(kernel_execute(kernel, kernel_range_1d(1)));
    EXPECT(a > expected - 1e-5F && a < expected + 1e-5F &&
           ran_on(kernel, reason ? "vm" : "opencl"));
    EXPECT_CONTAINS(kernel_get_report(kernel)->reason, reason ? reason : "by name");
    kernel_free(kernel);
}

SHIM_TEST(a_device_without_fp64) {
    shim->no_fp64 = true;
    expect_verdict("", "convert f64 0.5 add convert f32", 9.5F, "the kernel needs f64");
    expect_verdict("fastmath", "convert f64 0.1 add convert f32", 9.1F, "the kernel needs f64");
    expect_verdict("", "sqrt", 3, NULL);
}

SHIM_TEST(a_device_without_denormals) {
    shim->no_denormals = true;
    expect_verdict("", "dup mul", 81, "the kernel needs f32 denormals");
    expect_verdict("fastmath", "dup mul", 81, NULL);
    expect_taken("opencl");
}

SHIM_TEST(a_device_without_correct_rounding) {
    shim->no_rounding = true;
    expect_verdict("", "sqrt 5f32 div", 0.6F, NULL);
}

SHIM_TEST(a_device_without_correct_rounding_or_fp64) {
    shim->no_rounding = shim->no_fp64 = true;
    expect_verdict("", "sqrt", 3, "correctly rounded");
    expect_verdict("", "5f32 div", 1.8F, "correctly rounded");
    expect_verdict("fastmath", "sqrt", 3, NULL);
    expect_verdict("", "dup mul", 81, NULL);
}

SHIM_TEST(an_array_larger_than_any_buffer) {
    shim->largest_buffer = COUNTERS * sizeof(int32_t) - 1;
    expect_passed_over("opencl,cpu", "values needs a buffer of 4000 bytes");
}

static void count_line(void *lines, const char *line) {
    *(atomic_int *)lines += strcmp(line, "line") == 0;
}

SHIM_TEST(more_lines_than_any_buffer_holds) {
    enum { LINES = 100000 };
    shim->largest_buffer = 1 << 19;
    kernel_instance *kernel = test_kernel("kernel k() print \"line\" end", "opencl,vm");
    atomic_int lines = 0;
    kernel_set_print(kernel, count_line, &lines);
    EXPECT_OK(kernel_execute(kernel, kernel_range_1d(LINES)));
    EXPECT_CONTAINS(kernel_get_report(kernel)->reason, "prints more than the device can hold");
    EXPECT_INT(lines, LINES);
    kernel_free(kernel);
}

SHIM_TEST(an_enqueue_has_fewer_than_2_to_the_31_groups) {
    shim->largest_group = 1;
    shim->skip_kernels = shim->as_gpu = true;
    counters c;
    counters_start(&c, "opencl");
    const int64_t huge = INT64_C(1) << 34;
    const kernel_range ranges[] = {kernel_range_1d(huge + 1), kernel_range_2d(huge / 64 + 1, 67),
                                   kernel_range_3d(4099, 4099, 1031)};
    for (size_t i = 0; i < sizeof ranges / sizeof *ranges; i++) {
        shim->items = 0;
        EXPECT_OK(kernel_execute(c.kernel, ranges[i]));
        EXPECT_INT(shim->items, ranges[i].size[0] * ranges[i].size[1] * ranges[i].size[2]);
    }
    EXPECT(shim->most_groups < UINT64_C(1) << 31);
    kernel_free(c.kernel);
}

SHIM_TEST(only_elements_travel_and_only_as_needed) {
    enum { ROWS = 500, COLUMNS = 40, PASSES = 7 };
    static int32_t matrix[ROWS][COLUMNS];
    shim->discrete = true;
    kernel_instance *kernel = test_kernel("kernel k(from: i32[], to: i32[], unused: i32[])\n"
                                          "    $to global_id 0 $from global_id 0 load store\n"
                                          "end\n",
                                          "opencl");
    static const char *const names[] = {"from", "to", "unused"};
    for (int column = 0; column < 3; column++) {
        kernel_view view = kernel_view_1d(KERNEL_I32, &matrix[0][column], ROWS);
        view.stride[0] = sizeof *matrix;
        EXPECT_OK(kernel_bind_array(kernel, names[column], view));
    }
    matrix[ROWS - 1][0] = 5;
    EXPECT_OK(kernel_execute_passes(kernel, kernel_range_1d(ROWS), PASSES));
    EXPECT_INT(matrix[ROWS - 1][1], 5);
    /* Beside the arrays, a report of some tens of bytes goes once and returns after each batch. */
    uint64_t column = ROWS * sizeof(int32_t);
    EXPECT_INT(shim->bytes_written / column, 1); /* all of `to` is overwritten */
    EXPECT(shim->bytes_read >= column &&
           shim->bytes_read < column + 100 * (uint64_t)shim->enqueues);
    kernel_free(kernel);
}

TEST_MAIN(TEST(no_loader), TEST(no_platform), TEST(a_gpu_is_described),
          TEST(a_kernel_allows_smaller_groups_than_its_device), TEST(a_device_without_fp64),
          TEST(a_device_without_denormals), TEST(a_device_without_correct_rounding),
          TEST(a_device_without_correct_rounding_or_fp64), TEST(an_array_larger_than_any_buffer),
          TEST(more_lines_than_any_buffer_holds),
          TEST(an_enqueue_has_fewer_than_2_to_the_31_groups),
          TEST(only_elements_travel_and_only_as_needed))
