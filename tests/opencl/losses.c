/* What a failing device leaves of several arrays: each call of a copy, and of a launch with an
 * input and two outputs, is made to fail in turn, for each place that each array can be in. */
#include "tests/opencl/fixture.h"

#include "kernelcast_array.h"

#include <string.h>

enum { LENGTH = 64 };

typedef enum place { BORROWED, ON_HOST, IN_BOTH, ON_DEVICE, PLACES } place;

/* Element i starts as first + i. */
typedef struct store {
    place place;
    int32_t first, values[LENGTH];
    kernel_array *array;
    kernel_view view;
} store;

static kernel_instance *reader;

static void fill(store *s, place where, int32_t first) {
    *s = (store){.place = where, .first = first};
    for (int32_t i = 0; i < LENGTH; i++)
        s->values[i] = first + i;
    kernel_view host = s->view = kernel_view_1d(KERNEL_I32, s->values, LENGTH);
    if (where == BORROWED)
        return;
    s->array = kernel_array_create(where == ON_DEVICE ? "opencl" : "auto", KERNEL_I32, 1,
                                   &(int64_t){LENGTH});
    s->view = kernel_array_view(s->array);
    EXPECT_OK(kernel_copy(s->view, host));
    if (where != IN_BOTH)
        return;
    if (!reader)
        reader = test_kernel("kernel k(x: i32[], y: i32[]) $y 0 $x 0 load store end", "opencl");
    EXPECT_OK(kernel_bind_array(reader, "x", s->view) ||
              kernel_bind_array(reader, "y", kernel_view_1d(KERNEL_I32, &first, 1)) ||
              kernel_execute(reader, kernel_range_1d(1)));
}

/* Frees the store, and gives whether it could be read into `values`. */
static bool settle(store *s) {
    kernel_status status = kernel_copy(kernel_view_1d(KERNEL_I32, s->values, LENGTH), s->view);
    EXPECT(!status || (status == KERNEL_ERROR_LOST && s->place == ON_DEVICE));
    kernel_array_free(s->array);
    return !status;
}

static bool counts(const int32_t *values, int count, int32_t first, int32_t step) {
    for (int i = 0; i < count; i++)
        if (values[i] != first + step * i)
            return false;
    return true;
}

static void expect_untouched(store *s) {
    EXPECT(settle(s) && counts(s->values, LENGTH, s->first, 1));
}

static void arm(int nth) {
    shim->failing = SHIM_ANY;
    shim->countdown = nth;
}

/* Gives whether a call has failed. */
static bool disarm(void) {
    shim->failing = NULL;
    return shim->countdown <= 0;
}

/* ---- Copies ---- */

static bool fail_copy(place target, place source, int count, int step, int nth) {
    store to, from;
    fill(&to, target, 1000);
    fill(&from, source, 2000);
    kernel_view written = to.view, read = from.view;
    int first = step > 0 ? 0 : count - 1;
    EXPECT_OK(kernel_view_slice(&written, 0, 0, count, 1) ||
              kernel_view_slice(&read, 0, first, first + step * count, step));
    arm(nth);
    kernel_status status = kernel_copy(written, read);
    bool failed = disarm();
    bool needs_device = source == ON_DEVICE || (target == ON_DEVICE && count < LENGTH);
    EXPECT(!status || (failed && needs_device));
    EXPECT(status != KERNEL_ERROR_LOST || source == ON_DEVICE || step < 0);
    if (settle(&to))
        EXPECT((status || counts(to.values, count, from.first + first, step)) &&
               counts(to.values + count, LENGTH - count, to.first + count, 1));
    else
        EXPECT(status && count == LENGTH);
    expect_untouched(&from);
    return failed;
}

static void fail_copies(void) {
    for (int scene = 0; scene < 8 * PLACES * PLACES; scene++) {
        shim->dies = scene & 1;
        int count = scene & 2 ? LENGTH : LENGTH / 2, step = scene & 4 ? -1 : 1;
        place target = scene / 8 % PLACES, source = scene / 8 / PLACES;
        fail_copy(target, source, count, step, INT32_MAX); /* a failed build would be remembered */
        for (int nth = 1; fail_copy(target, source, count, step, nth);)
            nth++;
    }
}

static bool fail_shift(int nth) {
    store s;
    fill(&s, IN_BOTH, 0);
    kernel_view low = s.view, high = s.view;
    EXPECT_OK(kernel_view_slice(&low, 0, 0, LENGTH / 2, 1) ||
              kernel_view_slice(&high, 0, LENGTH / 2, LENGTH, 1));
    arm(nth);
    EXPECT_OK(kernel_copy(low, high));
    bool failed = disarm();
    EXPECT(settle(&s) && counts(s.values, LENGTH / 2, LENGTH / 2, 1));
    return failed;
}

/* ---- Launches ---- */

static const char trade_text[] = "kernel trade(in: i32[], sum: i32[], old: i32[])\n"
                                 "    $old global_id 0  $sum global_id 0 load  store\n"
                                 "    $sum global_id 0\n"
                                 "    $sum global_id 0 load  $in global_id 0 load  add  store\n"
                                 "end\n";

static bool fail_launch(kernel_instance *kernel, int scene, int nth) {
    store in, sum, old;
    fill(&in, scene % PLACES, 1000);
    fill(&sum, scene / PLACES % PLACES, 2000);
    fill(&old, scene / PLACES / PLACES, 3000);
    EXPECT_OK(kernel_bind_array(kernel, "in", in.view) ||
              kernel_bind_array(kernel, "sum", sum.view) ||
              kernel_bind_array(kernel, "old", old.view));
    arm(nth);
    kernel_status status = kernel_execute_passes(kernel, kernel_range_1d(LENGTH), 2);
    bool failed = disarm();
    bool needs_device =
        sum.place == ON_DEVICE || (shim->dies && (in.place == ON_DEVICE || old.place == ON_DEVICE));
    EXPECT(!status || (status == KERNEL_ERROR_LOST && failed && needs_device));
    EXPECT(failed || ran_on(kernel, "opencl"));
    expect_untouched(&in);
    if (status)
        EXPECT(!settle(&sum) || counts(sum.values, LENGTH, sum.first, 1));
    else
        EXPECT(settle(&sum) && counts(sum.values, LENGTH, sum.first + 2 * in.first, 3));
    EXPECT(settle(&old) && (status || counts(old.values, LENGTH, sum.first + in.first, 2)));
    return failed;
}

static void fail_launches(void) {
    kernel_instance *kernel = test_kernel(trade_text, "opencl,vm");
    for (int scene = 0; scene < 2 * PLACES * PLACES * PLACES; scene++) {
        shim->dies = scene % 2;
        fail_launch(kernel, scene / 2, INT32_MAX);
        for (int nth = 1; fail_launch(kernel, scene / 2, nth);)
            nth++;
    }
    kernel_free(kernel);
}

static void fail_everything(void) {
    fail_copies();
    for (int nth = 1; fail_shift(nth);)
        nth++;
    fail_launches();
    kernel_free(reader);
}

SHIM_TEST(on_a_discrete_device) {
    shim->discrete = true;
    fail_everything();
}

SHIM_TEST(on_a_device_that_shares_memory) {
    fail_everything();
}

/* ---- Forks ---- */

static store inherited;

static void read_inherited(void) {
    expect_untouched(&inherited);
}

static void fork_at_enqueue(const char *function) {
    if (strcmp(function, "clEnqueueNDRangeKernel") == 0)
        in_child(read_inherited);
}

SHIM_TEST(a_child_has_what_the_host_had_when_a_launch_began) {
    shim->discrete = true;
    fill(&inherited, ON_HOST, 0);
    counters c;
    counters_start(&c, "opencl");
    EXPECT_OK(kernel_bind_array(c.kernel, "values", inherited.view));
    shim->before_call = fork_at_enqueue;
    EXPECT_OK(kernel_execute(c.kernel, kernel_range_1d(LENGTH)));
    EXPECT(settle(&inherited) && counts(inherited.values, LENGTH, 1, 1));
    kernel_free(c.kernel);
}

TEST_MAIN(TEST(on_a_discrete_device), TEST(on_a_device_that_shares_memory),
          TEST(a_child_has_what_the_host_had_when_a_launch_began))
