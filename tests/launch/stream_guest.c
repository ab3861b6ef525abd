/* Streams within a process: calls from inside queued work, threads, fork and exit. Each test starts
 * in a fresh process. */
#include "tests/launch/gate.h"

#include "kernelcast_array.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

static kernel_stream *stream;
static int32_t counter;

static kernel_instance *make_counter(void) {
    kernel_instance *kernel = make_kernel(increment_text, "vm");
    bind_1d(kernel, "a", KERNEL_I32, &counter, 1);
    return kernel;
}

static void queue_increment(kernel_stream *on) {
    kernel_instance *kernel = make_counter();
    queue(on, kernel, 1);
    kernel_free(kernel);
}

static void queue_calls(kernel_stream *on, void (*function)(void), int64_t items) {
    kernel_instance *kernel = make_caller(function, KERNEL_ANY_THREAD);
    queue(on, kernel, items);
    kernel_free(kernel);
}

enum { CALLS = 256 };
static atomic_int ones_seen;

static void read_counter(void) {
    int32_t seen = -1;
    REQUIRE(kernel_copy(kernel_view_1d(KERNEL_I32, &seen, 1),
                        kernel_view_1d(KERNEL_I32, &counter, 1)) == KERNEL_OK);
    ones_seen += seen == 1;
}

static void read_counter_on_print(void *user, const char *line) {
    (void)user, (void)line;
    read_counter();
    sleep_microseconds(50);
}

/* The calls come from the stream's thread and from the pool's. Waiting for the later increment
 * would be a deadlock, and not waiting for the earlier one would give 0. */
CHILD_TEST(a_call_from_queued_work_waits_only_for_earlier_work) {
    REQUIRE(setenv("KERNELCAST_THREADS", "3", true) == 0);
    kernel_stream *other = kernel_stream_create();
    stream = kernel_stream_create();
    kernel_instance *printer = make_kernel("kernel printer()\n  print \"\"\nend\n", "vm");
    kernel_set_print(printer, read_counter_on_print, NULL);
    gate_close(other);
    queue_increment(other);
    queue_calls(stream, read_counter, CALLS);
    queue(stream, printer, 4L * CALLS);
    queue_increment(stream);
    gate_open_soon();
    EXPECT_OK(kernel_stream_free(stream));
    EXPECT_OK(kernel_stream_free(other));
    EXPECT_INT(ones_seen, 5L * CALLS);
    EXPECT_INT(counter, 2);
    kernel_free(printer);
}

static kernel_status inner_wait, inner_free;

static void wait_for_own_stream(void) {
    inner_wait = kernel_stream_wait(stream);
    inner_free = kernel_stream_free(stream);
}

CHILD_TEST(queued_work_cannot_wait_for_itself) {
    stream = kernel_stream_create();
    gate_close(stream);
    queue_calls(stream, wait_for_own_stream, 1);
    queue_increment(stream);
    kernel_event *last = kernel_stream_mark(stream, NULL);
    gate_open();
    EXPECT_OK(kernel_event_wait(last));
    EXPECT_INT(inner_wait, KERNEL_ERROR_DEADLOCK);
    EXPECT_INT(inner_free, KERNEL_ERROR_DEADLOCK);
    EXPECT_INT(counter, 1);
    kernel_event_free(last);
}

CHILD_TEST(a_stream_has_a_thread_only_while_it_is_busy) {
    int before = count_threads(false);
    stream = kernel_stream_create();
    EXPECT_OK(kernel_stream_wait(stream));
    EXPECT_INT(count_threads(false), before);
    gate_close(stream);
    int busy = count_threads(false);
    gate_open();
    while (count_threads(false) >= busy)
        sleep_microseconds(20000);
    queue_increment(stream);
    EXPECT_OK(kernel_stream_free(stream));
    EXPECT_INT(counter, 1);
}

static void set_stack_size(size_t size) {
    pthread_attr_t attributes;
    REQUIRE(!pthread_attr_init(&attributes) && !pthread_attr_setstacksize(&attributes, size) &&
            !pthread_setattr_default_np(&attributes) && !pthread_attr_destroy(&attributes));
}

CHILD_TEST(work_is_refused_if_no_thread_can_start) {
    stream = kernel_stream_create();
    set_stack_size((size_t)1 << 60);
    EXPECT(!kernel_stream_mark(stream, NULL));
    EXPECT_ERROR(kernel_last_error()->status, KERNEL_ERROR_MEMORY, "thread could not start");
    set_stack_size(8 << 20);
    queue_increment(stream);
    EXPECT_OK(kernel_stream_free(stream));
    EXPECT_INT(counter, 1);
}

static kernel_event *pending;

static void use_inherited_stream(void) {
    EXPECT(kernel_event_done(pending, 0));
    kernel_instance *kernel = make_counter();
    EXPECT_ERROR(kernel_execute(kernel, kernel_range_1d(1)), KERNEL_ERROR_CANCELLED, "fork");
    kernel_event *fresh = kernel_stream_mark(stream, NULL);
    EXPECT_OK(kernel_event_wait(fresh));
    EXPECT_ERROR(kernel_stream_wait(stream), KERNEL_ERROR_CANCELLED, "fork");
    EXPECT_ERROR(kernel_event_wait(pending), KERNEL_ERROR_CANCELLED, "fork");
    EXPECT_INT(counter, 0);
    queue(stream, kernel, 1);
    EXPECT_OK(kernel_stream_free(stream));
    EXPECT_INT(counter, 1);
    kernel_event_free(fresh);
    kernel_event_free(pending);
    kernel_free(kernel);
    /* What the gate's thread had on its stack at the fork would be reported as a leak. */
    if (HAVE_ASAN && !CU_get_number_of_failure_records())
        _exit(EXIT_SUCCESS);
}

CHILD_TEST(pending_work_fails_in_a_child_and_runs_in_the_parent) {
    stream = kernel_stream_create();
    gate_close(stream);
    queue_increment(stream);
    pending = kernel_stream_mark(stream, NULL);
    EXPECT_CHILD(start_child(use_inherited_stream));
    gate_open();
    EXPECT_OK(kernel_stream_free(stream));
    EXPECT_INT(counter, 1);
    kernel_event_free(pending);
}

static void increment_on_inherited_stream(void) {
    queue_increment(stream);
    EXPECT_OK(kernel_stream_free(stream));
    EXPECT_INT(counter, 2);
}

CHILD_TEST(an_idle_stream_works_in_a_child) {
    stream = kernel_stream_create();
    queue_increment(stream);
    EXPECT_OK(kernel_stream_wait(stream));
    EXPECT_CHILD(start_child(increment_on_inherited_stream));
    increment_on_inherited_stream();
}

static int64_t exit_delay;

static void require_cancelled(void) {
    REQUIRE(kernel_event_done(pending, 0) && kernel_event_wait(pending) == KERNEL_ERROR_CANCELLED);
    REQUIRE(!kernel_stream_mark(stream, NULL));
}

static kernel_event *queue_endless_work(const char *unit) {
    stream = kernel_stream_create();
    kernel_instance *kernel = make_counter();
    EXPECT_OK(kernel_set_unit(kernel, unit));
    kernel_event *event =
        kernel_stream_execute(stream, kernel, kernel_range_1d(1), INT64_C(1) << 50);
    queue(stream, kernel, 1);
    kernel_free(kernel);
    return event;
}

/* They fall before, while and after the unit loads and compiles. */
static void at_several_moments(void (*body)(void)) {
    for (int64_t i = 0; i < (testing_device() ? 3 : 5); i++) {
        exit_delay = (testing_device() ? 40000 : 4000) * i * i;
        EXPECT_CHILD(start_child(body));
    }
}

static void leave_endless_work(void) {
    pending = queue_endless_work(unit_under_test());
    REQUIRE(atexit(require_cancelled) == 0);
    sleep_microseconds(exit_delay);
}

static void exit_cancels_pending_work(void) {
    at_several_moments(leave_endless_work);
}

static void *queue_and_exit(void *unused) {
    (void)unused;
    kernel_event_free(queue_endless_work(testing_device() ? "cpu" : unit_under_test()));
    sleep_microseconds(exit_delay);
    exit(EXIT_SUCCESS);
}

static void exit_from_another_thread(void) {
    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, queue_and_exit, NULL) == 0);
    pthread_join(thread, NULL);
    abort();
}

/* On the pool, since only the main thread's exit comes before the destructors of a driver. */
static void another_thread_queues_and_exits(void) {
    at_several_moments(exit_from_another_thread);
}

CHILD_TEST(exit_does_not_wait_for_a_blocked_host_function) {
    stream = kernel_stream_create();
    gate_close(stream);
}

static void exit_with_success(void) {
    exit(EXIT_SUCCESS);
}

CHILD_TEST(queued_work_may_call_exit) {
    stream = kernel_stream_create();
    queue_calls(stream, exit_with_success, 1);
    sleep_microseconds(1000000L * DEADLINE_SECONDS);
    abort();
}

TEST_MAIN(TEST(a_call_from_queued_work_waits_only_for_earlier_work),
          TEST(queued_work_cannot_wait_for_itself),
          TEST(a_stream_has_a_thread_only_while_it_is_busy),
          TEST(work_is_refused_if_no_thread_can_start),
          TEST(pending_work_fails_in_a_child_and_runs_in_the_parent),
          TEST(an_idle_stream_works_in_a_child), TEST(exit_cancels_pending_work),
          TEST(another_thread_queues_and_exits),
          TEST(exit_does_not_wait_for_a_blocked_host_function), TEST(queued_work_may_call_exit))
