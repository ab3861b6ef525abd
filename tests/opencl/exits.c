/* exit() on one thread while another is in a driver's compiler. The shim's hook stands for that
 * compiler: it registers a destructor as it runs, which must not run under it. */
#include "tests/opencl/fixture.h"

#include "kernelcast_stream.h"

#include <pthread.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static sem_t ready, compiling;
static atomic_bool is_inside, is_destroyed;
static int builds_to_go; /* the exit comes during the last of them */

static void destroy(void) {
    is_destroyed = true;
    if (is_inside)
        abort();
}

static void compile(const char *function) {
    static bool has_destructor;
    if (strcmp(function, "clBuildProgram") != 0)
        return;
    is_inside = true;
    if (is_destroyed)
        abort();
    if (!has_destructor)
        has_destructor = atexit(destroy) == 0;
    if (--builds_to_go == 0) {
        sem_post(&compiling);
        usleep(50000);
    }
    is_inside = false;
}

static _Noreturn void wait_for_ever(void) {
    for (;;)
        pause();
}

/* ---- Roles ---- */

static counters kernels[2];

static void *build(void *unused) {
    (void)unused;
    sem_wait(&ready);
    for (int i = 0; builds_to_go > 0; i++) {
        counters_start(&kernels[i], "opencl,vm");
        counters_step(&kernels[i], 1);
    }
    wait_for_ever();
}

static void *only_exit(void *unused) {
    (void)unused;
    sem_post(&ready);
    sem_wait(&compiling);
    exit(EXIT_SUCCESS);
}

static void *launch_and_exit(void *unused) {
    counters c;
    counters_start(&c, "vm");
    counters_step(&c, 1);
    kernel_free(c.kernel);
    return only_exit(unused);
}

static void *queue_and_exit(void *unused) {
    static kernel_stream *stream;
    stream = kernel_stream_create();
    counters_start(kernels, "opencl");
    kernel_event_free(kernel_stream_execute(stream, kernels->kernel, kernel_range_1d(COUNTERS), 1));
    return only_exit(unused);
}

static void *idle(void *unused) {
    (void)unused;
    wait_for_ever();
}

typedef void *role(void *unused);

static void play(role *on_main, role *on_other, int builds) {
    sem_init(&ready, 0, 0);
    sem_init(&compiling, 0, 0);
    builds_to_go = builds;
    shim->before_call = compile;
    pthread_t other;
    if (EXPECT_INT(pthread_create(&other, NULL, on_other, NULL), 0))
        on_main(NULL);
}

SHIM_TEST(the_main_thread_exits) {
    play(only_exit, build, 1);
}

SHIM_TEST(a_thread_that_has_launched_exits) {
    play(build, launch_and_exit, 1);
}

SHIM_TEST(a_thread_exits_with_its_work_queued) {
    play(idle, queue_and_exit, 1);
}

SHIM_TEST(any_thread_exits_after_the_first_build) {
    play(build, only_exit, 2);
}

TEST_MAIN(TEST(the_main_thread_exits), TEST(a_thread_that_has_launched_exits),
          TEST(a_thread_exits_with_its_work_queued), TEST(any_thread_exits_after_the_first_build))
