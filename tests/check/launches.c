/* The checker with views that overlap, with passes, with many items, and when cancelled. */
#include "tests/harness.h"

static kernel_view strided(kernel_type type, void *data, int64_t length, int64_t stride) {
    kernel_view view = kernel_view_1d(type, data, length);
    view.stride[0] = stride;
    return view;
}

enum { ITEMS = 6, BYTES = 512 };

static bool elements_overlap(kernel_view a, int64_t i, kernel_view b, int64_t j) {
    const char *x = (char *)a.data + i * a.stride[0], *y = (char *)b.data + j * b.stride[0];
    return x < y + kernel_type_size(b.type) && y < x + kernel_type_size(a.type);
}

static bool should_race(kernel_view from, kernel_view to) {
    for (int64_t i = 0; i < ITEMS; i++)
        for (int64_t j = 0; j < ITEMS; j++)
            if (i != j && (elements_overlap(to, i, from, j) || elements_overlap(to, i, to, j)))
                return true;
    return false;
}

static void views_race_exactly_when_their_bytes_meet(void) {
    kernel_instance *kernel =
        test_kernel("kernel copy(from: u16[], to: u32[])\n"
                    "  $to global_id 0  $from global_id 0 load convert u32  store\n"
                    "end",
                    "check");
    static char bytes[BYTES];
    int races = 0, launches = 0;
    for (int64_t shift = -9; shift <= 9; shift++)
        for (int64_t read = -12; read <= 12; read++)
            for (int64_t written = -12; written <= 12; written++, launches++) {
                kernel_view from = strided(KERNEL_U16, bytes + BYTES / 2 + shift, ITEMS, read);
                kernel_view to = strided(KERNEL_U32, bytes + BYTES / 2, ITEMS, written);
                EXPECT_OK(kernel_bind_array(kernel, "from", from));
                EXPECT_OK(kernel_bind_array(kernel, "to", to));
                bool racy = should_race(from, to);
                races += racy;
                EXPECT_INT(kernel_execute(kernel, kernel_range_1d(ITEMS)),
                           racy ? KERNEL_ERROR_RACE : KERNEL_OK);
            }
    EXPECT(races > 1000 && launches - races > 1000);
    kernel_free(kernel);
}

static void a_report_names_both_views_and_the_pass(void) {
    kernel_instance *kernel = test_kernel("kernel shift(from: i32[], to: i32[])\n"
                                          "  var i: i64\n"
                                          "  global_id 0 5 add set $i  $to $i\n"
                                          "  $from $i pass_id 2 div add load\n"
                                          "  1i32 add store\n"
                                          "end",
                                          "check");
    int32_t a[5] = {0};
    EXPECT_OK(kernel_bind_array(kernel, "from", kernel_view_1d(KERNEL_I32, a, 5)));
    EXPECT_OK(kernel_bind_array(kernel, "to", kernel_view_1d(KERNEL_I32, a, 5)));
    kernel_range range = {.axes = 1, .size = {4}, .offset = {-5}};
    EXPECT_INT(kernel_execute_passes(kernel, range, 3), KERNEL_ERROR_RACE);
    EXPECT_TEXT(kernel_last_error()->message,
                "test.kca:5: data race on 'to'[1]: work-item -4 writes it at line 5 and work-item "
                "-5 reads it at line 4 through 'from', in no fixed order; write to another array, "
                "use atomics, or order them by a release and an acquire at device scope (kernel "
                "'shift', work-item -4, pass 2)");
    EXPECT_INT(kernel_last_error()->other_item[0], -5);
    EXPECT_TEXT(kernel_get_report(kernel)->unit, "check");
    kernel_free(kernel);
}

static void passes_are_ordered(void) {
    kernel_instance *kernel = test_kernel(
        "kernel rotate(a: i64[,])\n"
        "  $a pass_id 1 add 2 rem global_id 0  $a pass_id 2 rem global_id 0 1 add 300 rem load\n"
        "  store\n"
        "end",
        "check");
    int64_t a[2][300];
    for (int i = 0; i < 300; i++)
        a[0][i] = i;
    EXPECT_OK(kernel_bind_array(kernel, "a", kernel_view_2d(KERNEL_I64, a, 2, 300)));
    EXPECT_OK(kernel_execute_passes(kernel, kernel_range_1d(300), 10));
    for (int i = 0; i < 300; i++)
        EXPECT_INT(a[0][i], (i + 10) % 300);
    EXPECT_INT(kernel_get_report(kernel)->interpreted, 3000);
    EXPECT_OK(kernel_execute(kernel, kernel_range_1d(0)));
    kernel_free(kernel);
}

/* Work that grew with the square of the items would not end. */
static void each_of_many_items_may_synchronise(void) {
    enum { MANY = 1 << 18 };
    kernel_instance *kernel =
        test_kernel("kernel last(parts: i32[], state: i64[])\n"
                    "  var i: i64\n"
                    "  $parts global_id 0  $state 1 load convert i32 1i32 add  store\n"
                    "  $state 0 1 atomic_add acq_rel  global_size 0 1 sub ne  if  return  end\n"
                    "  loop\n"
                    "    $state 1  $state 1 load  $parts $i load convert i64  add  store\n"
                    "    $i 1 add  dup set $i  global_size 0 eq  break_if\n"
                    "  end\n"
                    "end",
                    "check");
    static int32_t parts[MANY];
    int64_t state[2] = {0};
    EXPECT_OK(kernel_bind_array(kernel, "parts", kernel_view_1d(KERNEL_I32, parts, MANY)));
    EXPECT_OK(kernel_bind_array(kernel, "state", kernel_view_1d(KERNEL_I64, state, 2)));
    EXPECT_OK(kernel_execute(kernel, kernel_range_1d(MANY)));
    EXPECT_INT(state[1], MANY);
    EXPECT_TEXT(kernel_get_report(kernel)->reason, "asked for by name");
    kernel_free(kernel);
}

static void the_report_says_when_order_was_assumed(void) {
    enum { BINS = 251, EACH = 256 };
    kernel_instance *kernel = test_kernel("kernel count(bins: i64[])\n"
                                          "  $bins global_id 0 251 rem 1 atomic_add acq_rel drop\n"
                                          "  barrier\n"
                                          "end",
                                          "check");
    int64_t bins[BINS] = {0};
    EXPECT_OK(kernel_bind_array(kernel, "bins", kernel_view_1d(KERNEL_I64, bins, BINS)));
    EXPECT_OK(kernel_execute(kernel, kernel_range_1d((int64_t)BINS * EACH)));
    EXPECT_INT(bins[BINS - 1], EACH);
    EXPECT_CONTAINS(kernel_get_report(kernel)->reason, "too many releases");
    kernel_free(kernel);
}

static bool stop_once_begun(void *user, double done) {
    *(double *)user = done;
    return done == 0;
}

static void the_poll_callback_sees_progress_and_cancels(void) {
    kernel_instance *kernel = test_kernel("kernel idle() end", "check");
    double done = 0;
    kernel_set_poll(kernel, stop_once_begun, &done);
    EXPECT_ERROR(kernel_execute(kernel, kernel_range_1d(INT64_C(1) << 50)), KERNEL_ERROR_CANCELLED,
                 "cancelled");
    EXPECT(done > 0 && done < 1);
    kernel_free(kernel);
}

TEST_MAIN(TEST(views_race_exactly_when_their_bytes_meet),
          TEST(a_report_names_both_views_and_the_pass), TEST(passes_are_ordered),
          TEST(each_of_many_items_may_synchronise), TEST(the_report_says_when_order_was_assumed),
          TEST(the_poll_callback_sees_progress_and_cancels))
