/* Unit "cpu" starts in the interpreter, and moves to native code when that pays. Each test has a
 * process in which LLVM is not yet loaded. */
#include "tests/launch/fixture.h"

#include <stdlib.h>
#include <string.h>

enum { LOADED_LLVM = 3, TRIES = 5 };

/* That happens in the background, so it is given time to show. */
static void exit_if_llvm_loads(void) {
    sleep_microseconds(100000);
    if (is_mapped("libLLVM"))
        exit(LOADED_LLVM);
}

/* A virtual machine may count a stall of its host as processor time, so one load proves nothing. */
static void expect_no_llvm_in(void (*body)(void)) {
    int status = LOADED_LLVM;
    for (int i = 0; i < TRIES && status == LOADED_LLVM; i++)
        status = await_child(start_child(body));
    EXPECT_INT(status, 0);
}

static void launch_briefly(void) {
    kernel_instance *kernel = make_kernel(increment_text, "cpu");
    EXPECT(increments(kernel, 256));
    EXPECT(ran_on(kernel, "vm"));
    EXPECT_INT(kernel_get_report(kernel)->interpreted, 256);
    exit_if_llvm_loads();
    EXPECT(!is_mapped("libOpenCL"));

    EXPECT_OK(kernel_set_unit(kernel, "jit"));
    EXPECT(increments(kernel, 256));
    EXPECT(is_mapped("libLLVM"));
    kernel_free(kernel);
}

static void a_short_launch_never_loads_llvm(void) {
    expect_no_llvm_in(launch_briefly);
}

static void stall(void) {
    sleep_microseconds(20000);
}

/* As when the machine is busy, and takes the processor away in the middle of a launch. */
static void launch_with_a_stall(void) {
    kernel_instance *kernel = make_kernel("host stall()\nkernel once() call stall end\n", "cpu");
    EXPECT_OK(kernel_bind_function(kernel, "stall", stall, KERNEL_ANY_THREAD));
    EXPECT_OK(kernel_execute(kernel, kernel_range_1d(1)));
    exit_if_llvm_loads();
    kernel_free(kernel);
}

static void time_off_the_processor_does_not_load_llvm(void) {
    expect_no_llvm_in(launch_with_a_stall);
}

/* Launches a new module, checks that each item ran once a pass, and says whether it ended native.
 */
static bool launch_fresh(int64_t items, int64_t passes) {
    enum { STEPS = 8 };
    uint64_t *out = zeroed(items, sizeof *out);
    kernel_instance *kernel = make_churn_kernel("cpu");
    bind_1d(kernel, "out", KERNEL_U64, out, items);
    EXPECT_OK(kernel_bind_int(kernel, "steps", STEPS));
    EXPECT_OK(kernel_execute_passes(kernel, kernel_range_1d(items), passes));
    int64_t wrong = 0;
    for (int64_t i = 0; i < items; i++)
        wrong += out[i] != churned(i, STEPS) * passes;
    EXPECT_INT(wrong, 0);

    const kernel_report *report = kernel_get_report(kernel);
    bool switched = strcmp(report->unit, "jit") == 0;
    if (switched) {
        EXPECT(report->interpreted > 0 && report->interpreted < items * passes);
        EXPECT_OK(kernel_execute(kernel, kernel_range_1d(items)));
        EXPECT(ran_on(kernel, "jit"));
    } else {
        EXPECT_INT(report->interpreted, items * passes);
    }
    kernel_free(kernel);
    free(out);
    return switched;
}

/* How long a launch must be to outlast a compile depends on the machine, so these grow. */
CHILD_TEST(a_long_launch_switches_to_native_code) {
    bool switched = false;
    for (int64_t items = 100003; items < 100000000 && !switched; items *= 3)
        switched = launch_fresh(items, 1);
    EXPECT(switched);
}

CHILD_TEST(many_short_passes_switch_to_native_code) {
    bool switched = false;
    for (int64_t passes = 1000; passes < 1000000 && !switched; passes *= 3)
        switched = launch_fresh(101, passes);
    EXPECT(switched);
}

/* Each group scans its ids, passes them through local memory, and adds what the group before it
 * published. So every group must run once, whole and in order, whichever tier takes it. */
static const char relay_text[] =
    "kernel relay(out: i64[], totals: i64[], visits: i64[])\n"
    "    local sums: i64[50]\n"
    "    var before: i64\n"
    "    $sums local_id 0  global_id 0 group_scan add  $sums local_id 0 load add  store\n"
    "    barrier\n"
    "    loop  $totals group_id 0 atomic_load  dup set $before  0 ne  break_if  end\n"
    "    $out global_id 0  $before $sums local_id 0 load add  store\n"
    "    local_id 0 0 eq  if\n"
    "        $totals group_id 0 1 add  $before $sums 49 load add  atomic_store\n"
    "    end\n"
    "    $visits 0 1 atomic_add  drop\n"
    "end\n";

static bool relay_fresh(int64_t groups) {
    enum { GROUP = 50 };
    int64_t items = groups * GROUP, visits = 0, wrong = 0;
    int64_t *out = zeroed(items, sizeof *out), *totals = zeroed(groups + 1, sizeof *totals);
    totals[0] = 1;
    kernel_instance *kernel = make_kernel(relay_text, "cpu");
    bind_1d(kernel, "out", KERNEL_I64, out, items);
    bind_1d(kernel, "totals", KERNEL_I64, totals, groups + 1);
    bind_1d(kernel, "visits", KERNEL_I64, &visits, 1);
    EXPECT_OK(kernel_execute(kernel, in_groups(groups, GROUP)));
    for (int64_t i = 0; i < items; i++)
        wrong += out[i] != 1 + i * (i + 1) / 2;
    EXPECT_INT(wrong, 0);
    EXPECT_INT(visits, items);

    const kernel_report *report = kernel_get_report(kernel);
    bool switched = strcmp(report->unit, "jit") == 0;
    EXPECT(report->interpreted > 0 && report->interpreted % GROUP == 0);
    EXPECT(switched == (report->interpreted < items));
    kernel_free(kernel);
    free(out);
    free(totals);
    return switched;
}

/* Its native batches are thicker than the interpreter's tiles. */
static const char box_text[] =
    "kernel box(out: i32[,,], a: i32[,])\n"
    "    var k: i64, row: i32[]\n"
    "    $out global_id 2 pick 0  global_id 1 pick 0  set $row\n"
    "    loop\n"
    "        $k $a extent 1 ge  break_if\n"
    "        $row global_id 0  $row global_id 0 load\n"
    "            $a global_id 1 $k load  $a $k global_id 0 load  mul add  store\n"
    "        $k 1 add  set $k\n"
    "    end\n"
    "end\n";

CHILD_TEST(a_launch_on_three_axes_switches_to_native_code) {
    enum { SIDE = 75 };
    static int32_t ones[SIDE * SIDE];
    for (size_t i = 0; i < COUNT(ones); i++)
        ones[i] = 1;
    bool switched = false;
    for (int64_t layers = 101; layers < 20000 && !switched; layers *= 3) {
        int64_t items = layers * SIDE * SIDE, wrong = 0;
        int32_t *out = zeroed(items, sizeof *out);
        kernel_instance *kernel = make_kernel(box_text, "cpu");
        kernel_view box = kernel_view_nd(KERNEL_I32, out, 3, (int64_t[]){layers, SIDE, SIDE});
        EXPECT_OK(kernel_bind_array(kernel, "out", box));
        EXPECT_OK(kernel_bind_array(kernel, "a", kernel_view_2d(KERNEL_I32, ones, SIDE, SIDE)));
        EXPECT_OK(kernel_execute(kernel, kernel_range_3d(SIDE, SIDE, layers)));
        for (int64_t i = 0; i < items; i++)
            wrong += out[i] != SIDE;
        EXPECT_INT(wrong, 0);
        switched = strcmp(kernel_get_report(kernel)->unit, "jit") == 0;
        kernel_free(kernel);
        free(out);
    }
    EXPECT(switched);
}

CHILD_TEST(cooperating_groups_switch_to_native_code) {
    bool switched = false;
    for (int64_t groups = 10007; groups < 1000000 && !switched; groups *= 3)
        switched = relay_fresh(groups);
    EXPECT(switched);
}

/* The child's deadline ends this if they never do. */
CHILD_TEST(many_short_launches_become_native) {
    kernel_instance *kernel = make_kernel(increment_text, "cpu");
    while (EXPECT(increments(kernel, 256)) && !ran_on(kernel, "jit"))
        continue;
    EXPECT(strlen(kernel_get_report(kernel)->schedule) > 0);
    kernel_free(kernel);
}

TEST_MAIN(TEST(a_short_launch_never_loads_llvm), TEST(time_off_the_processor_does_not_load_llvm),
          TEST(a_long_launch_switches_to_native_code),
          TEST(many_short_passes_switch_to_native_code),
          TEST(a_launch_on_three_axes_switches_to_native_code),
          TEST(cooperating_groups_switch_to_native_code), TEST(many_short_launches_become_native))
