/* Host functions, which run on the pool. */
#include "tests/launch/fixture.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

enum { ITEMS = 1009 };

static const char apply_text[] = "host f(i: i64) -> i64\n"
                                 "kernel apply(out: i64[])\n"
                                 "    global_id 0 3 rem 0 eq  if return end\n"
                                 "    $out global_id 0  global_id 0 call f  store\n"
                                 "end\n";

static atomic_int calls, strays;
static pthread_t caller;

static kernel_instance *make_apply(int64_t (*function)(int64_t), kernel_affinity affinity,
                                   int64_t *out, int64_t length) {
    kernel_instance *kernel = test_kernel(apply_text, unit_under_test());
    EXPECT_OK(kernel_bind_function(kernel, "f", HOST(function), affinity));
    bind_1d(kernel, "out", KERNEL_I64, out, length);
    calls = strays = 0;
    caller = pthread_self();
    return kernel;
}

static int64_t square(int64_t i) {
    calls++;
    strays += !pthread_equal(pthread_self(), caller);
    return i * i;
}

static void expect_squares(const int64_t *out, int64_t length) {
    for (int64_t i = 0; i < length; i++)
        if (!EXPECT_INT(out[i], i % 3 ? i * i : 0))
            break;
}

static void called_once_by_each_item_that_gets_there(void) {
    int64_t out[ITEMS] = {0};
    kernel_instance *kernel = make_apply(square, KERNEL_ANY_THREAD, out, ITEMS);
    EXPECT_RUNS(kernel, kernel_range_1d(ITEMS));
    EXPECT_INT(calls, ITEMS * 2 / 3);
    expect_squares(out, ITEMS);
    kernel_free(kernel);
}

static void count_call(void) {
    calls++;
}

static int32_t count_and_return(int32_t value) {
    calls++;
    return value;
}

static void calls_are_neither_merged_nor_dropped(void) {
    static const char text[] = "host tick()\n"
                               "host same(value: i32) -> i32\n"
                               "kernel ticks()\n"
                               "    call tick  call tick\n"
                               "    7i32 call same drop  7i32 call same drop\n"
                               "end\n";
    kernel_instance *kernel = test_kernel(text, unit_under_test());
    EXPECT_OK(kernel_bind_function(kernel, "tick", count_call, KERNEL_ANY_THREAD));
    EXPECT_OK(kernel_bind_function(kernel, "same", HOST(count_and_return), KERNEL_ANY_THREAD));
    calls = 0;
    EXPECT_RUNS(kernel, kernel_range_2d(ITEMS, 3));
    EXPECT_INT(calls, 4L * ITEMS * 3);
    kernel_free(kernel);
}

/* More integers than either processor passes in registers. */
static bool are_extremes(bool truth, int8_t i8, float f32, int16_t i16, int32_t i32, int64_t i64,
                         uint8_t u8, double f64, uint16_t u16, uint32_t u32, uint64_t u64) {
    return truth && i8 == INT8_MIN && f32 == 0.1f && i16 == INT16_MIN && i32 == INT32_MIN &&
           i64 == INT64_MIN && u8 == UINT8_MAX && f64 == -0.1 && u16 == UINT16_MAX &&
           u32 == UINT32_MAX && u64 == UINT64_MAX;
}

static void arguments_of_every_type(void) {
    static const char text[] =
        "host check(a: bool, b: i8, c: f32, d: i16, e: i32, f: i64, g: u8, h: f64, i: u16, j: u32,"
        " k: u64) -> bool\n"
        "kernel pass(out: bool[])\n"
        "    $out global_id 0\n"
        "    global_id 0 0 eq  -128i8 0.1f32 -32768i16 -2147483648i32 -9223372036854775808\n"
        "    255u8 -0.1 65535u16 4294967295u32 18446744073709551615u64  call check  store\n"
        "end\n";
    bool out[] = {false, true};
    kernel_instance *kernel = test_kernel(text, unit_under_test());
    EXPECT_OK(kernel_bind_function(kernel, "check", HOST(are_extremes), KERNEL_ANY_THREAD));
    bind_1d(kernel, "out", KERNEL_BOOL, out, COUNT(out));
    EXPECT_RUNS(kernel, kernel_range_1d(COUNT(out)));
    EXPECT(out[0] && !out[1]);
    kernel_free(kernel);
}

/* X(name, C type): each gets a function that negates. */
#define RESULT_TYPES(X) \
    X(i8, int8_t)       \
    X(i16, int16_t)     \
    X(i32, int32_t)     \
    X(i64, int64_t)     \
    X(u8, uint8_t) X(u16, uint16_t) X(u32, uint32_t) X(u64, uint64_t) X(f32, float) X(f64, double)

#define DEFINE_NEGATE(name, type)           \
    static type negate_##name(type value) { \
        return (type) - value;              \
    }
RESULT_TYPES(DEFINE_NEGATE)

#define RESULT_ROW(name, type)                                                               \
    {"host negate(value: " #name ") -> " #name "\n"                                          \
     "kernel result(out: f64[])  $out 0  3" #name " call negate  convert f64  store  end\n", \
     HOST(negate_##name), (double)(type) - 3},

static void results_of_every_type(void) {
    static const struct {
        const char *text;
        kernel_host_function function;
        double expected;
    } rows[] = {RESULT_TYPES(RESULT_ROW)};
    for (size_t i = 0; i < COUNT(rows); i++) {
        double out = 0;
        kernel_instance *kernel = test_kernel(rows[i].text, unit_under_test());
        EXPECT_OK(kernel_bind_function(kernel, "negate", rows[i].function, KERNEL_ANY_THREAD));
        bind_1d(kernel, "out", KERNEL_F64, &out, 1);
        EXPECT_RUNS(kernel, kernel_range_1d(1));
        expect(out == rows[i].expected, rows[i].text, __FILE__, __LINE__);
        kernel_free(kernel);
    }
}

static void a_module_reaches_only_what_is_bound(void) {
    static const char text[] = "host abort()\n"
                               "kernel crash(out: i32[])  $out 0 1i32 store  call abort  end\n";
    int32_t out = 0;
    kernel_instance *kernel = test_kernel(text, unit_under_test());
    bind_1d(kernel, "out", KERNEL_I32, &out, 1);
    EXPECT_ERROR(kernel_execute(kernel, kernel_range_1d(1)), KERNEL_ERROR_ARGUMENT, "'abort'");
    EXPECT_INT(out, 0);
    EXPECT_ERROR(kernel_bind_function(kernel, "abrot", count_call, KERNEL_ANY_THREAD),
                 KERNEL_ERROR_ARGUMENT, "'abrot'");
    EXPECT_ERROR(kernel_bind_function(kernel, "abort", NULL, KERNEL_ANY_THREAD),
                 KERNEL_ERROR_ARGUMENT, "'abort'");
    kernel_free(kernel);
}

static int64_t negate(int64_t i) {
    return -i;
}

static void a_new_binding_replaces_the_old(void) {
    int64_t out[ITEMS] = {0};
    kernel_instance *kernel = make_apply(negate, KERNEL_ANY_THREAD, out, ITEMS);
    EXPECT_RUNS(kernel, kernel_range_1d(ITEMS));
    EXPECT_INT(out[5], -5);
    EXPECT_OK(kernel_bind_function(kernel, "f", HOST(square), KERNEL_ANY_THREAD));
    EXPECT_RUNS(kernel, kernel_range_1d(ITEMS));
    expect_squares(out, ITEMS);
    kernel_free(kernel);
}

static void a_pinned_function_stays_on_the_calling_thread(void) {
    enum { MANY = 300007 };
    int64_t *out = zeroed(MANY, sizeof *out);
    kernel_instance *kernel = make_apply(square, KERNEL_CALLING_THREAD, out, MANY);
    EXPECT_RUNS(kernel, kernel_range_1d(MANY));
    EXPECT_RUNS(kernel, kernel_range_1d(MANY));
    EXPECT_INT(strays, 0);
    expect_squares(out, MANY);
    kernel_free(kernel);
    free(out);
}

static int64_t refuse_700(int64_t i) {
    if (i == 700)
        kernel_fail("700 is 100% wrong");
    return i * i;
}

static void a_host_function_can_fail_the_launch(void) {
    int64_t out[ITEMS] = {0};
    kernel_instance *kernel = make_apply(refuse_700, KERNEL_ANY_THREAD, out, ITEMS);
    EXPECT_ERROR(kernel_execute(kernel, kernel_range_1d(ITEMS)), KERNEL_ERROR_HOST,
                 "700 is 100% wrong");
    EXPECT_CONTAINS(kernel_last_error()->message, "'f'");
    EXPECT_INT(kernel_last_error()->item[0], 700);
    EXPECT_INT(kernel_last_error()->line, 4);
    EXPECT_INT(out[700], 0);

    kernel_fail("outside any host function, this fails nothing");
    EXPECT_RUNS(kernel, kernel_range_1d(700));
    expect_squares(out, 700);
    kernel_free(kernel);
}

static _Thread_local int inner_calls;
static kernel_module *inner_module;

static int64_t count_on_this_thread(int64_t i) {
    inner_calls++;
    return i;
}

/* Every inner item must call the host from this very thread. An inner trap, met on the way, must
 * not reach the outer launch. */
static int64_t launch_inner(int64_t i) {
    enum { INNER_ITEMS = 30000 };
    int64_t *out = zeroed(INNER_ITEMS, sizeof *out);
    kernel_instance *inner = kernel_create(inner_module, NULL);
    REQUIRE(inner &&
            !kernel_bind_function(inner, "f", HOST(count_on_this_thread), KERNEL_ANY_THREAD));
    bind_1d(inner, "out", KERNEL_I64, out, 1);
    strays += kernel_execute(inner, kernel_range_1d(2)) != KERNEL_ERROR_INDEX;
    bind_1d(inner, "out", KERNEL_I64, out, INNER_ITEMS);
    inner_calls = 0;
    strays += kernel_execute(inner, kernel_range_1d(INNER_ITEMS)) != KERNEL_OK || out[i] != i ||
              !ran_on(inner, unit_under_test()) || inner_calls != INNER_ITEMS * 2 / 3;
    kernel_free(inner);
    free(out);
    return i * i;
}

static void a_nested_launch_runs_on_its_own_thread(void) {
    int64_t out[24] = {0};
    inner_module = kernel_module_parse(apply_text, sizeof apply_text - 1, "inner.kca");
    kernel_instance *kernel = make_apply(launch_inner, KERNEL_ANY_THREAD, out, COUNT(out));
    EXPECT_RUNS(kernel, kernel_range_1d(COUNT(out)));
    EXPECT_INT(strays, 0);
    expect_squares(out, COUNT(out));
    kernel_free(kernel);
    kernel_module_free(inner_module);
}

static kernel_instance *running;

static int64_t disturb_own_kernel(int64_t i) {
    kernel_view nothing = kernel_view_1d(KERNEL_I64, NULL, 0);
    strays += kernel_execute(running, kernel_range_1d(2)) != KERNEL_ERROR_ARGUMENT;
    strays += kernel_bind_array(running, "out", nothing) != KERNEL_ERROR_ARGUMENT;
    return i * i;
}

static void a_running_kernel_cannot_be_launched_or_rebound(void) {
    int64_t out[24] = {0};
    running = make_apply(disturb_own_kernel, KERNEL_CALLING_THREAD, out, COUNT(out));
    EXPECT_RUNS(running, kernel_range_1d(COUNT(out)));
    EXPECT_INT(strays, 0);
    expect_squares(out, COUNT(out));
    kernel_free(running);
}

TEST_MAIN(TEST(called_once_by_each_item_that_gets_there),
          TEST(calls_are_neither_merged_nor_dropped), TEST(arguments_of_every_type),
          TEST(results_of_every_type), TEST(a_module_reaches_only_what_is_bound),
          TEST(a_new_binding_replaces_the_old), TEST(a_pinned_function_stays_on_the_calling_thread),
          TEST(a_host_function_can_fail_the_launch), TEST(a_nested_launch_runs_on_its_own_thread),
          TEST(a_running_kernel_cannot_be_launched_or_rebound))
