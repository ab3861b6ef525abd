/* Launches from several host threads at once. CUnit is for the main thread alone, so the others
 * count what went wrong. */
#include "tests/launch/fixture.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_THREADS = 8, ROUNDS = 40, SHARE = 20011 };

typedef struct worker {
    void (*work)(struct worker *self);
    pthread_barrier_t *start;
    kernel_instance *kernel;
    kernel_range range;
    int number, failures;
} worker;

static void *run_worker(void *argument) {
    worker *self = argument;
    pthread_barrier_wait(self->start);
    for (int round = 0; round < ROUNDS; round++) {
        self->work(self);
        self->failures += !ran_on(self->kernel, unit_under_test());
    }
    kernel_free(self->kernel);
    return NULL;
}

/* The workers' kernels are all that keeps their one module alive. */
static void make_workers(worker *workers, int count, void (*work)(worker *self)) {
    kernel_module *module = kernel_module_parse(increment_text, strlen(increment_text), "test.kca");
    for (int i = 0; i < count; i++) {
        workers[i] = (worker){.work = work, .kernel = kernel_create(module, NULL), .number = i};
        REQUIRE(workers[i].kernel && !kernel_set_unit(workers[i].kernel, unit_under_test()));
    }
    kernel_module_free(module);
}

static void run_workers(worker *workers, int count) {
    pthread_t threads[MAX_THREADS];
    pthread_barrier_t start;
    pthread_barrier_init(&start, NULL, count);
    for (int i = 0; i < count; i++) {
        workers[i].start = &start;
        REQUIRE(pthread_create(&threads[i], NULL, run_worker, &workers[i]) == 0);
    }
    for (int i = 0; i < count; i++) {
        pthread_join(threads[i], NULL);
        EXPECT_INT(workers[i].failures, 0);
    }
    pthread_barrier_destroy(&start);
}

static void increment_own_array(worker *self) {
    self->failures += !increments(self->kernel, 1 + (int64_t)self->number * SHARE);
}

static void eight_threads_share_a_module(void) {
    worker workers[MAX_THREADS];
    make_workers(workers, MAX_THREADS, increment_own_array);
    run_workers(workers, MAX_THREADS);
}

static void overrun_own_array(worker *self) {
    int32_t a[MAX_THREADS] = {0};
    bind_1d(self->kernel, "a", KERNEL_I32, a, self->number);
    kernel_status status = kernel_execute(self->kernel, kernel_range_1d(self->number + 1));
    sched_yield();
    self->failures += status != KERNEL_ERROR_INDEX || kernel_last_error()->index != self->number;
}

static void a_trap_stays_with_its_thread(void) {
    worker workers[MAX_THREADS];
    make_workers(workers, MAX_THREADS, increment_own_array);
    for (int i = 0; i < MAX_THREADS; i += 2)
        workers[i].work = overrun_own_array;
    run_workers(workers, MAX_THREADS);
}

static void launch_range(worker *self) {
    self->failures += kernel_execute(self->kernel, self->range) != KERNEL_OK;
}

/* Thread i has a view that starts at element i * start, and a range that starts at i * offset. */
static void check_shared_array(int64_t start, int64_t step, int64_t offset) {
    enum { THREADS = 2, LENGTH = THREADS * SHARE };
    int32_t *a = zeroed(LENGTH, sizeof *a);
    worker workers[THREADS];
    make_workers(workers, THREADS, launch_range);
    for (int i = 0; i < THREADS; i++) {
        kernel_view part = kernel_view_1d(KERNEL_I32, a + i * start, SHARE + offset);
        part.stride[0] *= step;
        EXPECT_OK(kernel_bind_array(workers[i].kernel, "a", part));
        workers[i].range = (kernel_range){.axes = 1, .size = {SHARE}, .offset = {i * offset}};
    }
    run_workers(workers, THREADS);
    for (int i = 0; i < LENGTH; i++)
        if (!EXPECT_INT(a[i], ROUNDS))
            break;
    free(a);
}

static void two_threads_on_halves(void) {
    check_shared_array(SHARE, 1, 0);
}

static void two_threads_on_alternate_elements(void) {
    check_shared_array(1, 2, 0);
}

static void two_threads_on_one_view_with_different_ranges(void) {
    check_shared_array(0, 1, SHARE);
}

TEST_MAIN(TEST(eight_threads_share_a_module), TEST(a_trap_stays_with_its_thread),
          TEST(two_threads_on_halves), TEST(two_threads_on_alternate_elements),
          TEST(two_threads_on_one_view_with_different_ranges))
