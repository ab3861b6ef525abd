/* Contexts on a device that has memory of its own, lacks f64, or fails. */
#include "tests/context/reference.h"
#include "tests/opencl/fixture.h"

enum { COUNT = 100000, SEED = 9 };

static void expect_normals(const kernel_array *array, kernel_type type) {
    static double values[COUNT];
    CU_ASSERT_PTR_NOT_NULL_FATAL(array);
    EXPECT_OK(kernel_copy(kernel_view_1d(type, values, COUNT), kernel_array_view(array)));
    for (size_t n = 0; n < COUNT; n += COUNT / 9)
        expect_number((char *)values + n * kernel_type_size(type), KERNEL_NORMAL, type, SEED, n);
}

SHIM_TEST(a_device_without_f64_fills_f32_in_its_own_memory) {
    shim->discrete = shim->no_fp64 = true;
    kernel_context *context = kernel_context_create("opencl", KERNEL_F32, SEED);
    kernel_array *array = kernel_context_array(context, KERNEL_ZEROS, 1, &(int64_t){COUNT});
    shim->bytes_read = shim->bytes_written = 0;
    EXPECT_OK(kernel_context_fill(context, kernel_array_view(array), KERNEL_NORMAL));
    EXPECT(shim->enqueues > 0);
    EXPECT(shim->bytes_read + shim->bytes_written < COUNT / 10); /* a report, but no elements */
    expect_normals(array, KERNEL_F32);
    kernel_array_free(array);
    kernel_context_free(context);
}

SHIM_TEST(uniform_numbers_need_no_exact_floats) {
    float values[5];
    shim->no_fp64 = shim->no_denormals = shim->no_rounding = true;
    kernel_context *context = kernel_context_create("opencl", KERNEL_F32, SEED);
    EXPECT_OK(kernel_context_fill(context, kernel_view_1d(KERNEL_F32, values, 5), KERNEL_UNIFORM));
    for (int n = 0; n < 5; n++)
        expect_number(&values[n], KERNEL_UNIFORM, KERNEL_F32, SEED, n);
    kernel_context_free(context);
}

SHIM_TEST(a_failed_fill_says_why_and_draws_nothing) {
    shim->discrete = shim->no_fp64 = true;
    kernel_context *context = kernel_context_create("opencl", KERNEL_F64, SEED);
    EXPECT(!kernel_context_array(context, KERNEL_NORMAL, 1, &(int64_t){COUNT}));
    EXPECT_ERROR(kernel_last_error()->status, KERNEL_ERROR_UNIT,
                 "could not fill an array of f64 with normal numbers: ");
    EXPECT_INT(kernel_context_describe(context).counter, 0);
    kernel_context_free(context);
}

SHIM_TEST(the_next_unit_fills_what_a_device_cannot) {
    shim->discrete = shim->no_fp64 = true;
    kernel_context *context = kernel_context_create("opencl,vm", KERNEL_F64, SEED);
    kernel_array *array = kernel_context_array(context, KERNEL_NORMAL, 1, &(int64_t){COUNT});
    expect_normals(array, KERNEL_F64);
    EXPECT_INT(kernel_context_describe(context).counter, COUNT);
    kernel_array_free(array);
    kernel_context_free(context);
}

TEST_MAIN(TEST(a_device_without_f64_fills_f32_in_its_own_memory),
          TEST(uniform_numbers_need_no_exact_floats),
          TEST(a_failed_fill_says_why_and_draws_nothing),
          TEST(the_next_unit_fills_what_a_device_cannot))
