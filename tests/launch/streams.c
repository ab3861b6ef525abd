/* Queued launches and copies on the unit under test: their order, and their failures. */
#include "tests/launch/gate.h"

#include "kernelcast_array.h"

#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* Beyond what a variant would take as a constant, so that the kernel is built once. */
enum { LENGTH = 64, FIRST_ADDEND = 100 };

static const char step_text[] =
    "kernel step(to: u32[], from: u32[], by: u32)\n"
    "    $to global_id 0  $from global_id 0 load 3u32 mul  $by add  store\n"
    "end\n";

static uint32_t rows[6][LENGTH];
static kernel_stream *first, *second;
static kernel_module *module;
static kernel_instance *step;

static kernel_instance *make_step(void) {
    kernel_instance *kernel = kernel_create(module, NULL);
    REQUIRE(kernel && kernel_set_unit(kernel, unit_under_test()) == KERNEL_OK);
    return kernel;
}

static void begin(void) {
    if (!module)
        module = kernel_module_parse(step_text, strlen(step_text), "test.kca");
    memset(rows, 0, sizeof rows);
    step = make_step();
    first = kernel_stream_create();
    second = kernel_stream_create();
}

static void end(void) {
    EXPECT_OK(kernel_stream_free(first));
    EXPECT_OK(kernel_stream_free(second));
    kernel_free(step);
}

static kernel_view row(int number) {
    return kernel_view_1d(KERNEL_U32, rows[number], LENGTH);
}

static kernel_instance *bound(kernel_instance *kernel, kernel_view to, kernel_view from,
                              uint32_t by) {
    REQUIRE(!kernel_bind_array(kernel, "to", to) && !kernel_bind_array(kernel, "from", from) &&
            !kernel_bind_uint(kernel, "by", by));
    return kernel;
}

/* rows[to] = 3 * rows[from] + by */
static kernel_instance *stepping(int to, int from, uint32_t by) {
    return bound(step, row(to), row(from), by);
}

static bool holds(int number, uint32_t value) {
    for (int i = 0; i < LENGTH; i++)
        if (rows[number][i] != value)
            return EXPECT_INT(rows[number][i], value);
    return true;
}

static void a_launch_keeps_the_bindings_that_it_was_queued_with(void) {
    begin();
    gate_close(first);
    kernel_event *one = queued(first, stepping(1, 0, 100), LENGTH);
    kernel_event *two = queued(first, stepping(2, 1, 200), LENGTH);
    kernel_free(step);
    step = NULL;
    EXPECT(!kernel_event_done(one, 0) && !kernel_event_done(one, 0.002));
    EXPECT(kernel_event_progress(one) == 0 && isnan(kernel_event_elapsed(one, two)));
    EXPECT_TEXT(kernel_event_report(one)->unit, "");
    EXPECT(holds(1, 0));
    gate_open();
    end();
    EXPECT(holds(1, 100) && holds(2, 500));
    EXPECT_OK(kernel_event_wait(two));
    EXPECT(kernel_event_progress(two) == 1 && kernel_event_elapsed(one, two) > 0);
    EXPECT_CONTAINS(kernel_event_report(two)->unit, unit_under_test());
    EXPECT(!kernel_event_error(two, NULL));
    kernel_event_free(one);
    kernel_event_free(two);
}

static void only_work_that_conflicts_waits(void) {
    static const struct {
        int to, from;
        bool waits;
    } cases[] = {{2, 1, true}, {0, 2, true}, {1, 2, true}, {2, 0, false}, {3, 2, false}};
    for (size_t i = 0; i < COUNT(cases); i++) {
        begin();
        gate_close(first);
        queue(first, stepping(1, 0, 100), LENGTH);
        kernel_event *other = queued(second, stepping(cases[i].to, cases[i].from, 200), LENGTH);
        EXPECT(kernel_event_done(other, cases[i].waits ? 0.01 : INFINITY) != cases[i].waits);
        gate_open();
        end();
        EXPECT(holds(cases[i].to, cases[i].from == 1 ? 500 : 200));
        EXPECT(cases[i].to == 1 || holds(1, 100));
        kernel_event_free(other);
    }
}

static void interleaved_views_do_not_conflict(void) {
    begin();
    kernel_view even = kernel_view_1d(KERNEL_U32, rows, LENGTH), odd;
    even.stride[0] *= 2;
    odd = even;
    odd.data = &rows[0][1];
    gate_close(first);
    kernel_event_free(kernel_stream_copy(first, even, row(2)));
    EXPECT(kernel_view_ready(odd, true, 0) && kernel_view_ready(row(2), false, 0));
    EXPECT(!kernel_view_ready(row(1), false, 0.002) && !kernel_view_ready(row(2), true, 0));
    EXPECT_OK(kernel_copy(odd, row(3)));
    gate_open();
    EXPECT(kernel_view_ready(even, true, INFINITY));
    end();
}

static void synchronous_calls_wait_too(void) {
    begin();
    gate_close(first);
    queue(first, stepping(1, 0, 100), LENGTH);
    gate_open_soon();
    EXPECT_RUNS(stepping(2, 1, 200), kernel_range_1d(LENGTH));
    EXPECT(holds(2, 500));
    gate_close(first);
    queue(first, stepping(3, 2, 100), LENGTH);
    gate_open_soon();
    EXPECT_OK(kernel_copy(row(2), row(0)));
    EXPECT(holds(3, 1600) && holds(2, 0));
    end();
}

static bool give_up_at_once(void *polls, double done) {
    *(int *)polls += done == 0;
    return false;
}

static void a_waiting_launch_is_polled(void) {
    begin();
    gate_close(first);
    queue(first, stepping(1, 0, 100), LENGTH);
    int polls = 0;
    kernel_set_poll(step, give_up_at_once, &polls);
    EXPECT_ERROR(kernel_execute(stepping(2, 1, 200), kernel_range_1d(LENGTH)),
                 KERNEL_ERROR_CANCELLED, "'step'");
    EXPECT_INT(polls, 1);
    gate_open();
    end();
    EXPECT(holds(1, 100) && holds(2, 0));
}

/* Any mix of streams and synchronous calls gives what the calls would give one after another. */
static void any_mix_keeps_the_order_of_the_program(void) {
    begin();
    uint32_t expected[COUNT(rows)] = {0};
    kernel_stream *third = kernel_stream_create(), *choices[] = {first, second, third};
    for (uint32_t n = 0; n < (testing_device() ? 400U : 4000U); n++) {
        uint64_t bits = mix_bits(n);
        int to = (int)(bits % COUNT(rows)),
            from = (to + 1 + (int)(bits >> 8 & 3)) % (int)COUNT(rows);
        kernel_stream *stream = (bits >> 16) % 32 ? choices[(bits >> 24) % 3] : NULL;
        bool copies = (bits >> 40) % 8 == 0;
        if (copies && stream)
            kernel_event_free(kernel_stream_copy(stream, row(to), row(from)));
        else if (copies)
            EXPECT_OK(kernel_copy(row(to), row(from)));
        else if (stream)
            queue(stream, stepping(to, from, FIRST_ADDEND + n), LENGTH);
        else
            EXPECT_RUNS(stepping(to, from, FIRST_ADDEND + n), kernel_range_1d(LENGTH));
        expected[to] = copies ? expected[from] : 3 * expected[from] + FIRST_ADDEND + n;
        EXPECT(stream || holds(to, expected[to]));
    }
    EXPECT_OK(kernel_stream_free(third));
    end();
    for (int i = 0; i < (int)COUNT(rows); i++)
        EXPECT(holds(i, expected[i]));
}

enum { ROUNDS = 50 };

static void *step_a_pair_of_rows(void *start) {
    int low = *(int *)start;
    kernel_instance *own = make_step();
    for (int n = 0; n < ROUNDS; n++) {
        queue(first, bound(own, row(low + 1), row(low), 100), LENGTH);
        queue(second, bound(own, row(low), row(low + 1), 100), LENGTH);
        REQUIRE(n % 8 || kernel_stream_wait(second) == KERNEL_OK);
    }
    kernel_free(own);
    return NULL;
}

static void threads_share_streams(void) {
    begin();
    int starts[] = {0, 2, 4};
    pthread_t threads[COUNT(starts)];
    for (size_t i = 0; i < COUNT(starts); i++)
        REQUIRE(pthread_create(&threads[i], NULL, step_a_pair_of_rows, &starts[i]) == 0);
    for (size_t i = 0; i < COUNT(starts); i++)
        pthread_join(threads[i], NULL);
    end();
    uint32_t expected = 0;
    for (int n = 0; n < 2 * ROUNDS; n++)
        expected = 3 * expected + 100;
    EXPECT(holds(0, expected) && holds(2, expected) && holds(4, expected));
}

static void queued_work_keeps_its_arrays(void) {
    begin();
    kernel_array *x = kernel_array_create(unit_under_test(), KERNEL_U32, 1, (int64_t[]){LENGTH});
    kernel_array *y = kernel_array_create(unit_under_test(), KERNEL_U32, 1, (int64_t[]){LENGTH});
    REQUIRE(x && y);
    for (int i = 0; i < LENGTH; i++)
        rows[0][i] = 7;
    gate_close(first);
    kernel_event_free(kernel_stream_copy(first, kernel_array_view(x), row(0)));
    queue(second, bound(step, kernel_array_view(y), kernel_array_view(x), 100), LENGTH);
    kernel_event_free(kernel_stream_copy(first, row(1), kernel_array_view(y)));
    kernel_array_free(x);
    kernel_array_free(y);
    gate_open();
    end();
    EXPECT(holds(1, 121));
}

#define EXPECT_TRAP(status) EXPECT_ERROR(status, KERNEL_ERROR_INDEX, "index 64 is out of bounds")

static void a_failure_skips_what_was_queued_before_its_delivery(void) {
    begin();
    kernel_event *bad = queued(first, stepping(1, 0, 100), LENGTH + 1);
    EXPECT(kernel_event_done(bad, INFINITY));
    kernel_event *skipped = queued(first, stepping(3, 2, 100), LENGTH);
    EXPECT_TRAP(kernel_event_wait(bad));
    EXPECT_INT(kernel_last_error()->item[0], LENGTH);
    queue(first, stepping(4, 2, 100), LENGTH);
    EXPECT_OK(kernel_stream_wait(first));
    EXPECT_TRAP(kernel_event_wait(skipped));
    EXPECT(holds(3, 0) && holds(4, 100));
    bool own;
    EXPECT(kernel_event_error(bad, &own)->status == KERNEL_ERROR_INDEX && own);
    EXPECT(kernel_event_error(skipped, &own)->status == KERNEL_ERROR_INDEX && !own);
    EXPECT_TEXT(kernel_event_report(skipped)->unit, "");
    kernel_event_free(bad);
    kernel_event_free(skipped);
    end();
}

static void nothing_reads_what_a_failure_left_unwritten(void) {
    begin();
    queue(first, stepping(1, 0, 100), LENGTH + 1);
    queue(first, stepping(2, 0, 100), LENGTH);
    queue(second, stepping(3, 0, 100), LENGTH);
    queue(second, stepping(4, 2, 100), LENGTH);
    EXPECT_TRAP(kernel_execute(stepping(5, 4, 100), kernel_range_1d(LENGTH)));
    EXPECT_TRAP(kernel_copy(row(5), row(1)));
    EXPECT(holds(4, 0) && holds(5, 0));
    EXPECT_OK(kernel_copy(row(5), row(3)));
    EXPECT(holds(5, 100));
    EXPECT_TRAP(kernel_stream_wait(first));
    EXPECT_OK(kernel_copy(row(5), row(2)));
    EXPECT_TRAP(kernel_stream_wait(second));
    EXPECT_RUNS(stepping(5, 4, 200), kernel_range_1d(LENGTH));
    end();
}

static void a_delivery_does_not_excuse_work_that_is_still_queued(void) {
    begin();
    gate_close(second);
    queue(first, stepping(1, 0, 100), LENGTH + 1);
    queue(second, stepping(2, 1, 100), LENGTH);
    EXPECT_TRAP(kernel_stream_wait(first));
    gate_open();
    EXPECT_TRAP(kernel_stream_wait(second));
    EXPECT(holds(2, 0));
    end();
}

static void freeing_a_stream_delivers_its_failure(void) {
    begin();
    queue(first, stepping(1, 0, 100), LENGTH + 1);
    EXPECT_TRAP(kernel_stream_free(first));
    first = NULL;
    EXPECT_OK(kernel_copy(row(2), row(1)));
    end();
}

static void a_mark_joins_streams(void) {
    begin();
    gate_close(first);
    kernel_event *bad = queued(first, stepping(1, 0, 100), LENGTH + 1);
    kernel_event *mark = kernel_stream_mark(second, bad);
    kernel_event_free(bad);
    EXPECT(!kernel_event_done(mark, 0.01));
    gate_open();
    EXPECT_TRAP(kernel_event_wait(mark));
    EXPECT_TRAP(kernel_stream_wait(first));
    kernel_event_free(mark);
    end();
}

static void work_that_has_not_begun_is_cancelled(void) {
    begin();
    gate_close(first);
    kernel_event *behind = queued(first, stepping(1, 0, 100), LENGTH);
    kernel_event *blocked = kernel_stream_copy(second, row(0), row(2));
    EXPECT(!kernel_event_done(blocked, 0.002));
    kernel_event_cancel(blocked);
    EXPECT_ERROR(kernel_event_wait(blocked), KERNEL_ERROR_CANCELLED, "copy");
    kernel_event_cancel(behind);
    gate_open();
    EXPECT_ERROR(kernel_event_wait(behind), KERNEL_ERROR_CANCELLED, "'step'");
    EXPECT(holds(1, 0));
    kernel_event_free(behind);
    kernel_event_free(blocked);
    end();
}

static void a_long_launch_shows_progress_and_is_cancelled(void) {
    begin();
    for (int n = 0; n < 6; n++) {
        kernel_event *event = kernel_stream_execute(first, stepping(1, 0, 100),
                                                    kernel_range_1d(LENGTH), INT64_C(1) << 50);
        while (n == 0 && kernel_event_progress(event) == 0)
            REQUIRE(!kernel_event_done(event, 0.001));
        kernel_event_cancel(event);
        EXPECT_ERROR(kernel_event_wait(event), KERNEL_ERROR_CANCELLED, "'step'");
        EXPECT(kernel_event_progress(event) < 1);
        kernel_event_free(event);
    }
    end();
}

#define EXPECT_REFUSED(event, part) \
    EXPECT_ERROR((event) ? KERNEL_OK : kernel_last_error()->status, KERNEL_ERROR_ARGUMENT, part)

static void wrong_arguments_are_refused_at_once(void) {
    begin();
    kernel_range range = kernel_range_1d(LENGTH);
    kernel_instance *pinned = make_caller(abort, KERNEL_CALLING_THREAD);
    EXPECT_REFUSED(kernel_stream_execute(first, pinned, range, 1), "pinned");
    EXPECT_REFUSED(kernel_stream_execute(first, step, range, 1), "not bound");
    EXPECT_REFUSED(kernel_stream_execute(first, NULL, range, 1), "kernel is NULL");
    EXPECT_REFUSED(kernel_stream_execute(NULL, stepping(1, 0, 100), range, 1), "stream is NULL");
    EXPECT_REFUSED(kernel_stream_execute(first, step, range, -1), "negative");
    EXPECT_REFUSED(kernel_stream_copy(first, row(0), kernel_view_1d(KERNEL_F32, rows, LENGTH)),
                   "f32");
    EXPECT_ERROR(kernel_stream_wait(NULL), KERNEL_ERROR_ARGUMENT, "NULL");
    EXPECT_ERROR(kernel_event_wait(NULL), KERNEL_ERROR_ARGUMENT, "NULL");
    kernel_free(pinned);
    end();
}

TEST_MAIN(TEST(a_launch_keeps_the_bindings_that_it_was_queued_with),
          TEST(only_work_that_conflicts_waits), TEST(interleaved_views_do_not_conflict),
          TEST(synchronous_calls_wait_too), TEST(a_waiting_launch_is_polled),
          TEST(any_mix_keeps_the_order_of_the_program), TEST(threads_share_streams),
          TEST(queued_work_keeps_its_arrays),
          TEST(a_failure_skips_what_was_queued_before_its_delivery),
          TEST(nothing_reads_what_a_failure_left_unwritten),
          TEST(a_delivery_does_not_excuse_work_that_is_still_queued),
          TEST(freeing_a_stream_delivers_its_failure), TEST(a_mark_joins_streams),
          TEST(work_that_has_not_begun_is_cancelled),
          TEST(a_long_launch_shows_progress_and_is_cancelled),
          TEST(wrong_arguments_are_refused_at_once))
