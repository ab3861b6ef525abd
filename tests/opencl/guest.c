/* Using a device leaves the host process as it was: its signals, its threads' work and its forks.
 */
#include "tests/opencl/fixture.h"

#include <fenv.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct host_state {
    struct sigaction actions[NSIG];
    stack_t stack;
} host_state;

static host_state original;

static void record(host_state *state) {
    *state = (host_state){0};
    for (int number = 1; number < NSIG; number++)
        sigaction(number, NULL, &state->actions[number]);
    sigaltstack(NULL, &state->stack);
}

static bool handlers_are_unchanged(void) {
    host_state now;
    record(&now);
    for (int number = 1; number < NSIG; number++)
        if (now.actions[number].sa_handler != original.actions[number].sa_handler)
            return false;
    return now.stack.ss_sp == original.stack.ss_sp;
}

static void ignore(int number) {
    (void)number;
}

/* Does what the worst of drivers would. */
static void meddle(const char *function) {
    static char stack[1 << 16];
    if (strcmp(function, "clBuildProgram") != 0 && strcmp(function, "clEnqueueNDRangeKernel") != 0)
        return;
    signal(SIGUSR2, ignore);
    signal(SIGINT, SIG_IGN);
    sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
    fesetround(FE_DOWNWARD);
}

SHIM_TEST(signals_and_rounding_stay_as_they_were) {
    signal(SIGINT, ignore);
    fesetround(FE_UPWARD);
    record(&original);
    shim->before_call = meddle;
    counters c;
    counters_start(&c, "opencl:1");
    EXPECT_ERROR(counters_step(&c, 1), KERNEL_ERROR_UNIT, "no OpenCL device 1");
    EXPECT(handlers_are_unchanged());
    EXPECT_OK(kernel_set_unit(c.kernel, "opencl"));
    EXPECT_OK(counters_step(&c, 1));
    EXPECT(handlers_are_unchanged());
    shim->before_call = NULL;
    EXPECT_OK(kernel_execute(c.kernel, kernel_range_2d(1, 1)));
    kernel_free(c.kernel);
    EXPECT(handlers_are_unchanged());
    EXPECT_INT(fegetround(), FE_UPWARD);
}

static counters shared;

/* Stands for another thread, which writes an element that the launch has uploaded. */
static void write_last_counter(const char *function) {
    if (strcmp(function, "clEnqueueNDRangeKernel") == 0)
        shared.values[COUNTERS - 1] = -1;
}

SHIM_TEST(a_write_during_the_launch_survives) {
    counters_start(&shared, "opencl");
    shim->before_call = write_last_counter;
    EXPECT_OK(kernel_execute(shared.kernel, kernel_range_1d(COUNTERS - 1)));
    EXPECT_INT(shared.values[COUNTERS - 2], COUNTERS - 1);
    EXPECT_INT(shared.values[COUNTERS - 1], -1);
    kernel_free(shared.kernel);
}

static void forbid_calls(const char *function) {
    fprintf(stderr, "%s was called while OpenCL was closed\n", function);
    abort();
}

/* Whether the device declines for the reason, without a call, and the interpreter stands in. */
static bool is_closed(counters *c, const char *reason) {
    shim->before_call = forbid_calls;
    int32_t steps = c->values[0];
    bool closed = !kernel_set_unit(c->kernel, "opencl,vm") && !counters_step(c, 1) &&
                  counters_are(c, steps + 1) && ran_on(c->kernel, "vm") &&
                  strstr(kernel_get_report(c->kernel)->reason, reason);
    kernel_free(c->kernel);
    return closed;
}

static sem_t arrived, released;

static void wait_inside_build(const char *function) {
    if (strcmp(function, "clBuildProgram") != 0)
        return;
    signal(SIGUSR2, ignore);
    sem_post(&arrived);
    sem_wait(&released);
}

static void *step_once(void *c) {
    return counters_step(c, 1) ? NULL : c;
}

SHIM_TEST(a_fork_while_another_thread_is_in_the_driver) {
    counters mine, theirs;
    counters_start(&mine, "opencl");
    counters_start(&theirs, "opencl");
    EXPECT_OK(counters_step(&mine, 1));
    record(&original);
    sem_init(&arrived, 0, 0);
    sem_init(&released, 0, 0);
    shim->before_call = wait_inside_build;
    pthread_t thread;
    if (!EXPECT_INT(pthread_create(&thread, NULL, step_once, &theirs), 0))
        return;
    sem_wait(&arrived);

    pid_t child = fork();
    if (child == 0) {
        alarm(60);
        _exit(handlers_are_unchanged() && is_closed(&mine, "fork") ? EXIT_SUCCESS : EXIT_FAILURE);
    }
    int status = -1;
    waitpid(child, &status, 0);
    EXPECT_INT(status, 0);

    sem_post(&released);
    void *result;
    pthread_join(thread, &result);
    EXPECT(result && counters_are(&theirs, 1));
    EXPECT_OK(counters_step(&mine, 1));
    EXPECT(counters_are(&mine, 2));
    kernel_free(mine.kernel);
    kernel_free(theirs.kernel);
}

static void launch_at_exit(void) {
    if (!is_closed(&shared, "exiting"))
        _exit(EXIT_FAILURE);
}

SHIM_TEST(nothing_is_called_at_exit) {
    EXPECT_INT(atexit(launch_at_exit), 0);
    counters_start(&shared, "opencl");
    EXPECT_OK(counters_step(&shared, 1));
}

enum { THREADS = 4, LAUNCHES = 25 };

static void *step_often(void *c) {
    for (int i = 0; i < LAUNCHES; i++)
        if (!step_once(c))
            return NULL;
    return c;
}

SHIM_TEST(threads_race_to_open_the_device) {
    shim->discrete = true;
    counters c[THREADS];
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        counters_start(&c[i], "opencl");
    record(&original);
    for (int i = 0; i < THREADS; i++)
        EXPECT_INT(pthread_create(&threads[i], NULL, step_often, &c[i]), 0);
    for (int i = 0; i < THREADS; i++) {
        void *result;
        pthread_join(threads[i], &result);
        EXPECT(result && counters_are(&c[i], LAUNCHES));
        kernel_free(c[i].kernel);
    }
    EXPECT(handlers_are_unchanged());
    expect_no_leaks();
}

static bool launch_and_cancel(void *inner, double done) {
    EXPECT(done >= 0 && done < 1);
    EXPECT_OK(counters_step(inner, 1));
    return false;
}

SHIM_TEST(a_poll_callback_may_use_the_device) {
    counters outer, inner;
    counters_start(&outer, "opencl");
    counters_start(&inner, "opencl");
    kernel_set_poll(outer.kernel, launch_and_cancel, &inner);
    EXPECT_ERROR(counters_step(&outer, INT64_C(1) << 40), KERNEL_ERROR_CANCELLED, "cancelled");
    EXPECT(counters_are(&inner, 1));
    kernel_free(outer.kernel);
    kernel_free(inner.kernel);
    expect_no_leaks();
}

TEST_MAIN(TEST(signals_and_rounding_stay_as_they_were), TEST(a_write_during_the_launch_survives),
          TEST(a_fork_while_another_thread_is_in_the_driver), TEST(nothing_is_called_at_exit),
          TEST(threads_race_to_open_the_device), TEST(a_poll_callback_may_use_the_device))
