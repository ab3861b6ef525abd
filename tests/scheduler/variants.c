/* However its arguments change, a kernel gets few variants, and each launch gets one that fits. */
#include "tests/harness.h"

#include "scheduler/instance.h"

static const char scale[] = "kernel k(a: i64[], n: i64) $a global_id 0 $n store end";
static int64_t memory[4096];

static int launch(kernel_instance *kernel, int64_t n, int64_t length, int64_t step) {
    kernel_view view = kernel_view_1d(KERNEL_I64, memory, length);
    view.stride[0] *= step;
    EXPECT_OK(kernel_bind_array(kernel, "a", view));
    EXPECT_OK(kernel_bind_int(kernel, "n", n));
    EXPECT_OK(kernel_execute(kernel, kernel_range_1d(length)));
    EXPECT_INT(memory[(length - 1) * step], n);
    int count = 0;
    for (const variant *v = kernel->cache->variants; v; v = v->older)
        count++;
    return count;
}

static void a_scalar_that_changes_is_assumed_once(void) {
    kernel_instance *kernel = test_kernel(scale, "vm");
    EXPECT_INT(launch(kernel, 1, 100, 1), 1);
    EXPECT_INT(launch(kernel, 1, 200, 1), 1);
    for (int n = 2; n < 50; n++)
        EXPECT_INT(launch(kernel, n, 100, 1), 2);
    kernel_free(kernel);
}

static uint64_t fixed_in_n(const kernel_instance *kernel) {
    return kernel->variant->request.assumptions.fixed[kernel->launch.kernel->variables.at[1].word];
}

static void a_scalar_that_outgrows_its_bits_gets_another_variant(void) {
    kernel_instance *kernel = test_kernel(scale, "vm");
    EXPECT_INT(launch(kernel, 99, 100, 1), 1);
    EXPECT_INT(launch(kernel, (1 << 15) - 1, 100, 1), 1);
    EXPECT(fixed_in_n(kernel) == UINT64_MAX << 15);
    EXPECT_INT(launch(kernel, 1 << 15, 100, 1), 2);
    EXPECT(fixed_in_n(kernel) == UINT64_MAX << 28);
    EXPECT_INT(launch(kernel, -99, 100, 1), 3);
    EXPECT(fixed_in_n(kernel) == 0);
    kernel_free(kernel);
}

static void a_scalar_that_keeps_growing_costs_few_variants(void) {
    kernel_instance *kernel = test_kernel(scale, "vm");
    for (int bits = 0; bits < 63; bits++) {
        int64_t n = INT64_C(1) << bits;
        EXPECT(launch(kernel, n, 100, 1) <= 3);
        EXPECT(bits == 0 || !(fixed_in_n(kernel) & (uint64_t)n));
    }
    kernel_free(kernel);
}

static void a_dense_array_never_gets_the_code_for_a_sparse_one(void) {
    kernel_instance *kernel = test_kernel(scale, "vm");
    EXPECT_INT(launch(kernel, 99, 50, 40), 1);
    EXPECT_INT(launch(kernel, 99, 50, 41), 1);
    EXPECT_INT(launch(kernel, 99, 50, 1), 2);
    kernel_free(kernel);
}

static void the_last_variant_takes_everything(void) {
    kernel_instance *kernel = test_kernel(scale, "vm");
    int count = 0;
    for (int64_t length = 1; length < 200; length *= 7)
        for (int step = 1; step <= 16; step++)
            count = launch(kernel, step, length, step);
    EXPECT_INT(count, 16);
    EXPECT(kernel->variant->general);
    kernel_free(kernel);
}

static void a_launch_that_traps_teaches_no_pace(void) {
    kernel_instance *kernel = test_kernel(scale, "vm");
    launch(kernel, 99, 4000, 1);
    float pace = kernel->variant->pace[0];
    EXPECT_ERROR(kernel_execute(kernel, kernel_range_1d(1000000)), KERNEL_ERROR_INDEX, "'a'");
    EXPECT(pace > 0 && kernel->variant->pace[0] == pace);
    kernel_free(kernel);
}

TEST_MAIN(TEST(a_launch_that_traps_teaches_no_pace), TEST(a_scalar_that_changes_is_assumed_once),
          TEST(a_scalar_that_outgrows_its_bits_gets_another_variant),
          TEST(a_scalar_that_keeps_growing_costs_few_variants),
          TEST(a_dense_array_never_gets_the_code_for_a_sparse_one),
          TEST(the_last_variant_takes_everything))
