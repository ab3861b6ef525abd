/* The host's floating-point mode reaches no result, and the host always gets it back. Each test has
 * a fresh process, so the library's threads start from the host's mode too. */
#include "tests/launch/fixture.h"

#include <fenv.h>
#include <fpu_control.h>
#include <math.h>
#include <stdatomic.h>
#include <stdlib.h>

#if defined(__x86_64__)
#include <xmmintrin.h>

enum { FLUSH_TO_ZERO = 0x8040, STATUS_FLAGS = 0x3f };

static unsigned get_mode(void) {
    return _mm_getcsr() & ~STATUS_FLAGS;
}

static void set_mode(unsigned mode) {
    _mm_setcsr(mode);
}
#else
enum { FLUSH_TO_ZERO = 1 << 24 };

static unsigned get_mode(void) {
    uint64_t mode;
    _FPU_GETCW(mode);
    return (unsigned)mode;
}

static void set_mode(unsigned mode) {
    _FPU_SETCW((uint64_t)mode);
}
#endif

enum { ITEMS = 100003, RESULTS = 9 };

/* Each result is computed from an array, and then again from constants, which folding may take. */
static const char sensitive_text[] =
    "function compute(out: f32[], tiny: f32, one: f32, big: i32, tenth: f64)\n"
    "    $out 0  $tiny $tiny add  store\n"
    "    $out 1  $one 0x1p-100f32 mul 0x1p-40f32 mul  store\n"
    "    $out 2  $one 0x1p-30f32 add  store\n"
    "    $out 3  $one 0x1p-30f32 sub  store\n"
    "    $out 4  $big convert f32  store\n"
    "    $out 5  $tenth convert f32  store\n"
    "    $out 6  $one 2.5f32 mul rint  store\n"
    "    $out 7  $one  $one $one sub  div  store\n"
    "    $out 8  $one 0.7f32 mul  store\n"
    "end\n"
    "kernel sensitive(ones: f32[], tiny: f32, big: i32, tenth: f64, out: f32[,,])\n"
    "    var mine: f32[,], one: f32\n"
    "    $out global_id 0 pick 0  set $mine\n"
    "    $ones global_id 0 load  set $one\n"
    "    $mine 0 pick 0  $tiny $one mul  $one $big $tenth  call compute\n"
    "    $mine 1 pick 0  0x1p-140f32 1f32 16777217i32 0.1  call compute\n"
    "end\n";

static const float nearest[RESULTS] = {0x1p-139f, 0x1p-140f, 1,        1,   0x1p24f,
                                       0.1f,      2,         INFINITY, 0.7f};

/* Loading and binding happen in the host's mode as well, since both round numbers. */
static void check_results(void (*disturb)(void)) {
    static float ones[ITEMS], out[ITEMS][2][RESULTS];
    for (int i = 0; i < ITEMS; i++)
        ones[i] = 1;
    disturb();
    unsigned mode = get_mode();
    int rounding = fegetround();

    kernel_instance *kernel = make_kernel(sensitive_text, unit_under_test());
    bind_1d(kernel, "ones", KERNEL_F32, ones, ITEMS);
    EXPECT_OK(kernel_bind_float(kernel, "tiny", 0x1.0001p-140));
    EXPECT_OK(kernel_bind_int(kernel, "big", 16777217));
    EXPECT_OK(kernel_bind_float(kernel, "tenth", 0.1));
    kernel_view results = kernel_view_nd(KERNEL_F32, out, 3, (int64_t[]){ITEMS, 2, RESULTS});
    EXPECT_OK(kernel_bind_array(kernel, "out", results));
    EXPECT_RUNS(kernel, kernel_range_1d(ITEMS));
    EXPECT_INT(get_mode(), mode);
    kernel_range outside = {.axes = 1, .size = {1}, .offset = {-1}};
    EXPECT_ERROR(kernel_execute(kernel, outside), KERNEL_ERROR_INDEX, "");
    EXPECT_INT(get_mode(), mode);
    EXPECT_INT(fegetround(), rounding);
    kernel_free(kernel);

    fesetenv(FE_DFL_ENV);
    for (int result = 0; result < RESULTS; result++) {
        int wrong_computed = -1, wrong_folded = -1;
        for (int i = 0; i < ITEMS; i++) {
            wrong_computed = out[i][0][result] == nearest[result] ? wrong_computed : result;
            wrong_folded = out[i][1][result] == nearest[result] ? wrong_folded : result;
        }
        EXPECT_INT(wrong_computed, -1);
        EXPECT_INT(wrong_folded, -1);
    }
}

static void flush_and_round_up(void) {
    fesetround(FE_UPWARD);
    set_mode(get_mode() | FLUSH_TO_ZERO);
}

static void round_down(void) {
    fesetround(FE_DOWNWARD);
}

/* Most AArch64 processors cannot trap, and ignore this. */
static void trap_exceptions(void) {
    feenableexcept(FE_DIVBYZERO | FE_INVALID | FE_OVERFLOW);
}

CHILD_TEST(a_host_that_flushes_and_rounds_up) {
    check_results(flush_and_round_up);
}

CHILD_TEST(a_host_that_rounds_down) {
    check_results(round_down);
}

CHILD_TEST(a_host_that_traps_exceptions) {
    check_results(trap_exceptions);
}

static unsigned host_mode;
static atomic_int callbacks, in_wrong_mode;

/* Notes the mode that host code finds, and leaves another behind. */
static void meddle(void) {
    callbacks++;
    in_wrong_mode += get_mode() != host_mode;
    fesetround(FE_TOWARDZERO);
}

static void note_print(void *user, const char *line) {
    (void)user;
    (void)line;
    callbacks++;
    in_wrong_mode += get_mode() != host_mode;
}

static bool note_poll(void *user, double done) {
    (void)done;
    note_print(user, "");
    return false;
}

CHILD_TEST(callbacks_run_in_the_hosts_mode) {
    static const char text[] = "kernel talk()\n"
                               "    global_id 0 pass_id or 0 eq  if print \"hello\" end\n"
                               "end\n";
    flush_and_round_up();
    host_mode = get_mode();
    kernel_instance *kernel = make_kernel(text, unit_under_test());
    kernel_set_print(kernel, note_print, NULL);
    EXPECT_RUNS(kernel, kernel_range_1d(1));
    EXPECT_INT(callbacks, 1);
    kernel_set_poll(kernel, note_poll, NULL);
    EXPECT_ERROR(kernel_execute_passes(kernel, kernel_range_1d(1), INT64_C(1) << 50),
                 KERNEL_ERROR_CANCELLED, "");
    EXPECT_INT(in_wrong_mode, 0);
    EXPECT_INT(get_mode(), host_mode);
    kernel_free(kernel);
}

CHILD_TEST(host_functions_run_in_the_hosts_mode) {
    static const char text[] = "host meddle()\n"
                               "kernel around(a: f32[])\n"
                               "    call meddle\n"
                               "    $a global_id 0  $a global_id 0 load 0x1p-140f32 add\n"
                               "    0.9f32 mul  store\n"
                               "end\n";
    static float a[ITEMS];
    flush_and_round_up();
    host_mode = get_mode();
    kernel_instance *kernel = make_kernel(text, unit_under_test());
    bind_1d(kernel, "a", KERNEL_F32, a, ITEMS);
    EXPECT_OK(kernel_bind_function(kernel, "meddle", meddle, KERNEL_ANY_THREAD));
    EXPECT_RUNS(kernel, kernel_range_1d(ITEMS));
    EXPECT_INT(callbacks, ITEMS);
    EXPECT_INT(in_wrong_mode, 0);
    kernel_free(kernel);

    /* 2^-140 is 512 of the least denormal, and 0.9 of that is 460.8. */
    fesetenv(FE_DFL_ENV);
    int wrong = 0;
    for (int i = 0; i < ITEMS; i++)
        wrong += a[i] != 461 * 0x1p-149f;
    EXPECT_INT(wrong, 0);
}

int main(int argc, char **argv) {
    enum { POOL_ONLY = 1 };
    static const test_case tests[] = {
        TEST(a_host_that_flushes_and_rounds_up),    TEST(a_host_that_rounds_down),
        TEST(a_host_that_traps_exceptions),         TEST(callbacks_run_in_the_hosts_mode),
        TEST(host_functions_run_in_the_hosts_mode),
    };
    return run_tests(tests, COUNT(tests) - (testing_device() ? POOL_ONLY : 0), argc, argv);
}
