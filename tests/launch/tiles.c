/* Launches of kernels with tiles, which run through a stand-in. cases/tile_*.kca have the meanings
 * of the instructions. */
#include "tests/launch/fixture.h"

/* The same kernel is lowered anew once its arrays overlap. */
static void overlapping_arrays_are_loaded_before_they_are_stored(void) {
    enum { LENGTH = 1024 };
    static int32_t from[LENGTH + 1], to[LENGTH];
    kernel_instance *kernel = make_kernel("kernel k(from: i32[], to: i32[])\n"
                                          "    $to 0  $from 0 0i32 tile_load <1024>  tile_store\n"
                                          "end",
                                          unit_under_test());
    for (int i = 0; i < LENGTH; i++)
        from[i] = i;
    int32_t *targets[] = {to, from + 1};
    for (size_t t = 0; t < COUNT(targets); t++) {
        bind_1d(kernel, "from", KERNEL_I32, from, LENGTH);
        bind_1d(kernel, "to", KERNEL_I32, targets[t], LENGTH);
        EXPECT_RUNS(kernel, kernel_range_1d(1));
        for (int i = 0; i < LENGTH && EXPECT_INT(targets[t][i], i);)
            i++;
    }
    kernel_free(kernel);
}

static void the_largest_tile_runs(void) {
    int64_t total = 0;
    kernel_instance *kernel =
        make_kernel("kernel k(total: i64[])\n"
                    "    $total 0  iota <1024,1024> permute <1,0> reshape <1048576> reduce add 0\n"
                    "    tile_store\n"
                    "end",
                    unit_under_test());
    bind_1d(kernel, "total", KERNEL_I64, &total, 1);
    EXPECT_RUNS(kernel, kernel_range_1d(1));
    EXPECT_INT(total, (INT64_C(1) << 19) * ((1 << 20) - 1));
    kernel_free(kernel);
}

static void a_trap_names_its_block_and_pass(void) {
    kernel_instance *kernel =
        make_kernel("kernel k()\n"
                    "    iota <4> drop\n"
                    "    global_id 0 -2 ne  pass_id 1 ne  or  assert \"here\"\n"
                    "end",
                    unit_under_test());
    kernel_range range = kernel_range_1d(5);
    range.offset[0] = -3;
    EXPECT_ERROR(kernel_execute_passes(kernel, range, 3), KERNEL_ERROR_ASSERT,
                 "here (kernel 'k', work-item -2, pass 1)");
    range.offset[0] = INT64_C(1) << 61;
    EXPECT_ERROR(kernel_execute(kernel, range), KERNEL_ERROR_UNIT, "past the limit of 2^62");
    kernel_free(kernel);
}

static bool cancel_once_under_way(void *kernel, double done) {
    EXPECT(done < 1);
    if (done > 0)
        kernel_cancel(kernel);
    return true;
}

static void progress_and_cancellation_reach_the_blocks(void) {
    float total = 0;
    kernel_instance *kernel = make_kernel("kernel k(total: f32[])\n"
                                          "    $total 0  iota <64> convert f32  atomic_add drop\n"
                                          "end",
                                          unit_under_test());
    bind_1d(kernel, "total", KERNEL_F32, &total, 1);
    kernel_set_poll(kernel, cancel_once_under_way, kernel);
    EXPECT_ERROR(kernel_execute(kernel, kernel_range_1d(INT64_C(1) << 50)), KERNEL_ERROR_CANCELLED,
                 "was cancelled");
    kernel_free(kernel);
}

static int64_t next_number(void) {
    static int64_t count;
    return ++count;
}

static void a_block_calls_the_host_once(void) {
    int64_t out[128];
    kernel_instance *kernel = make_kernel("host next() -> i64\n"
                                          "kernel k(out: i64[])\n"
                                          "    $out 0  call next iota <128> add  tile_store\n"
                                          "end",
                                          testing_device() ? "vm" : unit_under_test());
    EXPECT_OK(kernel_bind_function(kernel, "next", HOST(next_number), KERNEL_ANY_THREAD));
    bind_1d(kernel, "out", KERNEL_I64, out, COUNT(out));
    EXPECT_OK(kernel_execute(kernel, kernel_range_1d(1)));
    EXPECT_INT(out[127], 128);
    EXPECT_INT(next_number(), 2);
    kernel_free(kernel);
}

/* Each function calls the one before twice. */
static void a_kernel_that_inlines_without_end_is_declined(void) {
    draft text;
    FILE *out = start_draft(&text);
    fputs("function f0(t: i64<2>) -> i64<2> $t $t add end\n", out);
    for (int i = 1; i < 40; i++)
        fprintf(out, "function f%d(t: i64<2>) -> i64<2> $t call f%d call f%d end\n", i, i - 1,
                i - 1);
    fputs("kernel k() iota <2> call f39 drop end\n", out);
    kernel_instance *kernel = finish_draft(&text, unit_under_test());
    EXPECT_ERROR(kernel_execute(kernel, kernel_range_1d(1)), KERNEL_ERROR_UNIT, "too large");
    kernel_free(kernel);
}

TEST_MAIN(TEST(overlapping_arrays_are_loaded_before_they_are_stored), TEST(the_largest_tile_runs),
          TEST(a_trap_names_its_block_and_pass), TEST(progress_and_cancellation_reach_the_blocks),
          TEST(a_block_calls_the_host_once), TEST(a_kernel_that_inlines_without_end_is_declined))
