/* Where "auto" sends launches, with the shim posing as a discrete GPU.
 *
 * The device computes its real results, but this program's clock shows the shim's set times for
 * them. Those are so far from the pool's that no load on the machine changes the better choice. */
#include "tests/opencl/fixture.h"

#include "kernelcast_array.h"
#include "support/clock.h"

#include <dlfcn.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

static int64_t (*skew)(void);
static _Thread_local int64_t dawdled, dawdle_per_reading;

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): they are time.h's affair
int clock_gettime(clockid_t clock, struct timespec *time) {
    int status = (int)syscall(SYS_clock_gettime, clock, time);
    if (skew && clock == CLOCK_MONOTONIC) {
        dawdled += dawdle_per_reading;
        int64_t now = time->tv_sec * SECOND + time->tv_nsec + skew() + dawdled;
        *time = (struct timespec){now / SECOND, now % SECOND};
    }
    return status;
}

static void pose(double command_time, double byte_time) {
    shim->as_gpu = shim->discrete = true;
    shim->compute_units = 100;
    shim->command_time = command_time;
    shim->byte_time = byte_time;
    memcpy((void *)&skew, &(void *){dlsym(shim_library, "shim_skew")}, sizeof skew);
}

/* Each item takes `steps` steps of a generator, so one that runs twice, or never, shows. */
static const char churn_text[] = "kernel churn(values: u32[], steps: i64)\n"
                                 "    var x: u32, n: i64\n"
                                 "    $values global_id 0 load set $x\n"
                                 "    loop\n"
                                 "        $n $steps ge break_if\n"
                                 "        $x $x 3u32 shr xor 2654435761u32 mul 1u32 add set $x\n"
                                 "        $n 1 add set $n\n"
                                 "    end\n"
                                 "    $values global_id 0 $x store\n"
                                 "end\n";

typedef struct churning {
    kernel_instance *kernel;
    uint32_t *values, expected;
    kernel_array *array;
    int64_t length, steps;
} churning;

static churning start(int64_t length, int64_t steps, const char *home) {
    churning c = {test_kernel(churn_text, "auto"), calloc((size_t)length, sizeof *c.values),
                  .length = length, .steps = steps};
    c.array = home ? kernel_array_create(home, KERNEL_U32, 1, &length) : NULL;
    EXPECT_OK(kernel_bind_array(c.kernel, "values",
                                home ? kernel_array_view(c.array)
                                     : kernel_view_1d(KERNEL_U32, c.values, length)) ||
              kernel_bind_int(c.kernel, "steps", steps));
    return c;
}

static uint32_t advance(uint32_t x, int64_t steps) {
    for (int64_t n = 0; n < steps; n++)
        x = (x ^ x >> 3) * 2654435761U + 1;
    return x;
}

static const kernel_report *churn(churning *c, int64_t passes) {
    CU_ASSERT_FATAL(
        EXPECT_OK(kernel_execute_passes(c->kernel, kernel_range_1d(c->length), passes)));
    c->expected = advance(c->expected, c->steps * passes);
    return kernel_get_report(c->kernel);
}

/* The fixture's alarm ends a test that never sees the words. */
static const kernel_report *churn_until(churning *c, const char *words) {
    while (!strstr(churn(c, 1)->reason, words))
        continue;
    return kernel_get_report(c->kernel);
}

/* Or until the JIT has refused. */
static void churn_until_compiled(churning *c) {
    const char *reason;
    do
        reason = churn(c, 1)->reason;
    while (!strstr(reason, "; native code was ready") && !strstr(reason, "jit: "));
}

static void finish(churning *c) {
    if (c->array)
        EXPECT_OK(kernel_copy(kernel_view_1d(KERNEL_U32, c->values, c->length),
                              kernel_array_view(c->array)));
    int64_t right = 0;
    for (int64_t i = 0; i < c->length; i++)
        right += c->values[i] == c->expected;
    EXPECT_INT(right, c->length);
    kernel_free(c->kernel);
    kernel_array_free(c->array);
    free(c->values);
}

/* Once the program itself has opened a GPU, "auto" times it without waiting for more work. */
static void open_the_gpu(void) {
    kernel_array_free(kernel_array_create("opencl", KERNEL_U8, 1, &(int64_t){1}));
}

static void await_the_gpu(void) {
    open_the_gpu();
    churning c = start(1 << 16, 10, NULL);
    while (strstr(churn(&c, 1)->reason, "opencl: "))
        continue;
    finish(&c);
}

static void refuse_all_calls(const char *function) {
    CU_FAIL(the driver was called);
    fprintf(stderr, "%s\n", function);
}

SHIM_TEST(a_short_program_never_meets_the_driver) {
    pose(0, 0);
    shim->before_call = refuse_all_calls;
    churning c = start(100, 1, "auto");
    for (int i = 0; i < 3; i++)
        EXPECT_CONTAINS(churn(&c, 1)->reason, "too little has run to look for a GPU");
    finish(&c);
}

SHIM_TEST(pocl_is_left_alone) {
    shim->as_pocl = true;
    churning c = start(1 << 16, 300, NULL);
    churn_until(&c, "no GPU among the OpenCL devices");
    EXPECT_INT(shim->listings, 0);
    finish(&c);
}

SHIM_TEST(small_launches_stay_on_the_pool) {
    pose(10.0 * SECOND, MILLISECOND);
    open_the_gpu();
    churning small = start(1 << 16, 10, NULL);
    churn_until(&small, "it is too short for the GPU");
    finish(&small);
    EXPECT(shim->builds == 0 && shim->enqueues == 0);
}

/* Moving one byte must take less than the launch, even as native code, or it is just too short. */
SHIM_TEST(transfer_bound_launches_stay_on_the_pool) {
    pose(MICROSECOND, MICROSECOND);
    open_the_gpu();
    churning c = start(1 << 20, 1, NULL);
    churn_until(&c, "the pool is quicker");
    for (int i = 0; i < 20; i++)
        churn(&c, 1);
    finish(&c);
    EXPECT(shim->builds == 0 && shim->enqueues == 0);
}

SHIM_TEST(heavy_launches_go_to_the_gpu_and_light_ones_return) {
    setenv("KERNELCAST_THREADS", "1", 1); /* many would be too quick for a forecast's figures */
    pose(MICROSECOND, 0);
    churning c = start(1 << 15, 400, NULL);
    const kernel_report *report = churn_until(&c, "the GPU is quicker");
    EXPECT(ran_on(c.kernel, "opencl") && report->compile_time == 0);
    EXPECT(report->bytes_to_device == 4 << 15 && report->bytes_to_host == 4 << 15);
    churn_until(&c, "the GPU is quicker, at a forecast");
    shim->item_time = MILLISECOND;
    churn_until(&c, "the pool is quicker");
    finish(&c);
}

SHIM_TEST(an_array_moves_once_staying_has_cost_as_much) {
    pose(MICROSECOND, 0.3 * SECOND / (4 << 15));
    open_the_gpu();
    churning c = start(1 << 15, 400, "auto");
    churn_until(&c, "moving them would not pay");
    const kernel_report *report = churn_until(&c, "the GPU is quicker");
    EXPECT(report->bytes_to_device == 4 << 15 && report->bytes_to_host == 0);
    EXPECT_TEXT(kernel_array_describe(c.array).place, "opencl:0");
    churn(&c, 3);
    EXPECT(ran_on(c.kernel, "opencl") && report->bytes_to_device == 0);
    finish(&c);
}

static const char touch_text[] = "kernel touch(values: u32[], out: u32[])\n"
                                 "    $values 0 $values 0 load store  $out 0 7u32 store\n"
                                 "end\n";

/* Launches a kernel of one item, on an array that another has just taken to the GPU. */
static const kernel_report *touch(kernel_instance *kernel, churning *c) {
    uint32_t out = 0;
    EXPECT_OK(kernel_set_unit(c->kernel, "opencl"));
    churn(c, 1);
    EXPECT_OK(kernel_bind_array(kernel, "values", kernel_array_view(c->array)) ||
              kernel_bind_array(kernel, "out", kernel_view_1d(KERNEL_U32, &out, 1)) ||
              kernel_execute(kernel, kernel_range_1d(1)));
    EXPECT_INT(out, 7);
    return kernel_get_report(kernel);
}

/* The pool would be quicker for it, but for the move. */
SHIM_TEST(a_light_kernel_joins_its_array_on_the_gpu) {
    pose(MICROSECOND, (double)SECOND / 1000);
    await_the_gpu();
    churning c = start(1000, 1, "auto");
    kernel_instance *kernel = test_kernel(touch_text, "auto");
    while (strcmp(touch(kernel, &c)->unit, "opencl:0") != 0)
        continue;
    EXPECT_CONTAINS(kernel_get_report(kernel)->reason, "moving them would not pay");
    EXPECT(touch(kernel, &c)->bytes_to_host == sizeof(uint32_t));
    kernel_free(kernel);
    finish(&c);
}

/* Whatever the device's latency is beside the pool's time, and with no program to stay for. */
SHIM_TEST(a_kernel_without_a_program_does_not_wait_for_its_array) {
    pose(MILLISECOND, 1000);
    await_the_gpu();
    churning there = start(1 << 12, 1, "auto");
    EXPECT_OK(kernel_set_unit(there.kernel, "opencl"));
    churn(&there, 1);
    shim->failing = "clCreateProgramWithSource";
    shim->dies = true;
    for (int64_t steps = 2; steps < 4000; steps += steps / 2) {
        churning here = start(there.length, steps, NULL);
        churn_until_compiled(&here);
        EXPECT_OK(kernel_bind_array(here.kernel, "values", kernel_array_view(there.array)));
        there.expected = advance(there.expected, steps);
        EXPECT_OK(kernel_execute(here.kernel, kernel_range_1d(here.length)));
        EXPECT(kernel_get_report(here.kernel)->bytes_to_host > 0);
        finish(&here);
        churn(&there, 1);
    }
    finish(&there);
}

static void launch_in_child(void) {
    churning c = start(1 << 15, 400, NULL);
    EXPECT_CONTAINS(churn(&c, 1)->reason, "before a fork");
    finish(&c);
}

SHIM_TEST(a_child_says_why_it_has_no_gpu) {
    pose(MICROSECOND, 0);
    await_the_gpu();
    in_child(launch_in_child);
}

/* Keeps the pool from finishing before the background has built a program, however quick the
 * machine: the clock races, so that the pool polls after every few items, and the polls pace it to
 * take a minute in all. Both end once the device has been given work. */
static bool dawdle(void *user, double done) {
    double *most = user;
    EXPECT(done >= *most);
    if (shim->enqueues)
        dawdle_per_reading = 0;
    else
        usleep((useconds_t)((done - *most) * 60 * SECOND / MICROSECOND));
    *most = done;
    return true;
}

static void expect_takeover(int64_t passes, const char *failing, const char *words) {
    setenv("KERNELCAST_THREADS", "1", 1); /* a worker would not dawdle */
    pose(MICROSECOND, 0);
    shim->failing = failing;
    shim->countdown = 1;
    churning c = start((1 << 23) / passes + 77, 8, NULL);
    kernel_set_poll(c.kernel, dawdle, &(double){0});
    dawdle_per_reading = (int64_t)25 * MILLISECOND;
    EXPECT_CONTAINS(churn(&c, passes)->reason, words);
    EXPECT((strcmp(kernel_get_report(c.kernel)->unit, "opencl:0") == 0) == !failing);
    finish(&c);
}

SHIM_TEST(the_gpu_takes_over_a_first_long_launch) {
    expect_takeover(3, NULL, "the GPU took over from the pool");
}

SHIM_TEST(the_pool_finishes_if_the_takeover_fails) {
    expect_takeover(1, "clEnqueueNDRangeKernel", "clEnqueueNDRangeKernel failed");
}

static void ignore(int number) {
    (void)number;
}

/* Stands for the host, which runs on while the background is in the driver. */
static void install_handlers(const char *function) {
    if (strcmp(function, "clCreateContext") == 0) {
        signal(SIGUSR1, ignore);
        signal(SIGPIPE, SIG_IGN);
    }
}

SHIM_TEST(the_host_keeps_the_handlers_that_it_installs_meanwhile) {
    pose(10.0 * SECOND, 0);
    shim->before_call = install_handlers;
    void (*before)(int) = signal(SIGTERM, SIG_DFL);
    churning c = start(1 << 16, 100, NULL);
    churn_until(&c, "it is too short for the GPU");
    finish(&c);
    EXPECT(signal(SIGUSR1, SIG_DFL) == ignore && signal(SIGPIPE, SIG_DFL) == SIG_IGN);
    EXPECT(signal(SIGTERM, before) == SIG_DFL);
}

TEST_MAIN(TEST(pocl_is_left_alone), TEST(small_launches_stay_on_the_pool),
          TEST(transfer_bound_launches_stay_on_the_pool),
          TEST(heavy_launches_go_to_the_gpu_and_light_ones_return),
          TEST(an_array_moves_once_staying_has_cost_as_much),
          TEST(a_light_kernel_joins_its_array_on_the_gpu),
          TEST(a_kernel_without_a_program_does_not_wait_for_its_array),
          TEST(a_child_says_why_it_has_no_gpu), TEST(the_gpu_takes_over_a_first_long_launch),
          TEST(the_pool_finishes_if_the_takeover_fails),
          TEST(the_host_keeps_the_handlers_that_it_installs_meanwhile),
          TEST(a_short_program_never_meets_the_driver))
