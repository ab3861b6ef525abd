/* The library as a guest: it leaves signals alone, prints nothing unasked, and rests when idle.
 * Each test has a fresh process, since the risk is in what gets loaded first. */
#include "tests/launch/fixture.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* Enough to wake the pool's workers. */
enum { LARGE = 2000003 };

static void succeed_and_fail(const char *unit) {
    kernel_instance *kernel = make_kernel(increment_text, unit);
    EXPECT_ERROR(kernel_execute(kernel, kernel_range_1d(1)), KERNEL_ERROR_ARGUMENT, "");
    bind_1d(kernel, "a", KERNEL_I32, NULL, 0);
    EXPECT_ERROR(kernel_execute(kernel, kernel_range_1d(1)), KERNEL_ERROR_INDEX, "");
    EXPECT(increments(kernel, LARGE));
    EXPECT(strcmp(unit, "auto") == 0 || ran_on(kernel, unit));
    kernel_free(kernel);
}

static void list_units(void) {
    kernel_unit_info info;
    int count = 0;
    while (kernel_get_unit(count, &info))
        count++;
    EXPECT(count >= 3);
}

typedef struct signal_state {
    struct sigaction actions[NSIG];
    sigset_t blocked;
    stack_t stack;
} signal_state;

static void get_signals(signal_state *state) {
    memset(state, 0, sizeof *state);
    for (int signal = 1; signal < NSIG; signal++)
        sigaction(signal, NULL, &state->actions[signal]);
    pthread_sigmask(SIG_BLOCK, NULL, &state->blocked);
    sigaltstack(NULL, &state->stack);
}

static void expect_signals(const signal_state *before) {
    const int flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK | SA_NODEFER;
    signal_state now;
    get_signals(&now);
    for (int signal = 1; signal < NSIG; signal++) {
        const struct sigaction *old = &before->actions[signal], *new = &now.actions[signal];
        expect(new->sa_handler == old->sa_handler &&
                   (new->sa_flags &flags) == (old->sa_flags & flags) &&
                   sigismember(&now.blocked, signal) == sigismember(&before->blocked, signal),
               strsignal(signal), __FILE__, __LINE__);
    }
    EXPECT(now.stack.ss_sp == before->stack.ss_sp);
}

static void ignore_signal(int signal) {
    (void)signal;
}

CHILD_TEST(signal_handlers_are_left_as_found) {
    signal(SIGINT, ignore_signal);
    signal(SIGFPE, ignore_signal);
    signal(SIGPIPE, SIG_IGN);
    signal_state before;
    get_signals(&before);
    succeed_and_fail("auto");
    expect_signals(&before);
    succeed_and_fail(unit_under_test());
    expect_signals(&before);
    list_units();
    expect_signals(&before);
}

/* What `body` writes to one of the standard streams. */
static const char *capture(int descriptor, void (*body)(void)) {
    static char text[4096];
    FILE *file = tmpfile();
    int original = dup(descriptor);
    REQUIRE(file && original >= 0 && dup2(fileno(file), descriptor) >= 0);
    body();
    fflush(NULL);
    REQUIRE(dup2(original, descriptor) >= 0);
    ssize_t length = pread(fileno(file), text, sizeof text - 1, 0);
    REQUIRE(length >= 0);
    text[length] = '\0';
    close(original);
    fclose(file);
    return text;
}

static void use_unit(void) {
    succeed_and_fail(unit_under_test());
}

static void use_everything(void) {
    EXPECT(!kernel_module_parse("kernel (", 8, "bad.kca"));
    use_unit();
    succeed_and_fail("auto");
    list_units();
}

static void expect_no_output(void) {
    EXPECT_TEXT(capture(STDOUT_FILENO, use_everything), "");
}

CHILD_TEST(nothing_is_printed_unasked) {
    unsetenv("KERNELCAST_LOG");
    EXPECT_TEXT(capture(STDERR_FILENO, expect_no_output), "");
}

CHILD_TEST(the_log_explains_when_asked) {
    setenv("KERNELCAST_LOG", "1", true);
    const char *log = capture(STDERR_FILENO, use_unit);
    EXPECT_CONTAINS(log, "increment");
    EXPECT_CONTAINS(log, unit_under_test());
}

static void greet(void) {
    kernel_instance *kernel =
        make_kernel("kernel greet()  pass_id print \"pass {}\"  end", unit_under_test());
    EXPECT_OK(kernel_execute_passes(kernel, kernel_range_1d(2), 2));
    EXPECT(ran_on(kernel, unit_under_test()));
    kernel_free(kernel);
}

CHILD_TEST(print_goes_to_standard_output) {
    EXPECT_TEXT(capture(STDOUT_FILENO, greet), "pass 0\npass 0\npass 1\npass 1\n");
}

/* One spinning thread would use the whole of each nap, even on a busy machine a good part. */
CHILD_TEST(no_processor_time_is_used_when_idle) {
    enum { NAP = 100000, NAPS = 20 };
    use_unit();
    bool idle = false;
    for (int nap = 0; nap < NAPS && !idle; nap++) {
        clock_t before = clock();
        sleep_microseconds(NAP);
        idle = clock() - before < CLOCKS_PER_SEC / 1000;
    }
    EXPECT(idle);
}

TEST_MAIN(TEST(signal_handlers_are_left_as_found), TEST(nothing_is_printed_unasked),
          TEST(the_log_explains_when_asked), TEST(print_goes_to_standard_output),
          TEST(no_processor_time_is_used_when_idle))
