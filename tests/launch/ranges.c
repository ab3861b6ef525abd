/* Any range: each work-item runs exactly once, and no other does. */
#include "tests/launch/fixture.h"

#include <stdlib.h>
#include <unistd.h>

static void lengths_around_every_boundary(void) {
    int64_t cores = sysconf(_SC_NPROCESSORS_ONLN);
    const int64_t lengths[] = {0,    4,    1,    cores - 1, cores + 1, 7,     8,      9,
                               31,   33,   63,   64,        65,        255,   256,    257,
                               1000, 1023, 1025, 4097,      10007,     65536, 1000003};
    kernel_instance *kernel = test_kernel(increment_text, unit_under_test());
    for (size_t i = 0; i < COUNT(lengths); i++) {
        EXPECT(increments(kernel, lengths[i]));
        EXPECT(ran_on(kernel, unit_under_test()));
    }
    kernel_free(kernel);
}

static void empty_arrays_need_no_memory(void) {
    kernel_instance *kernel = test_kernel(increment_text, unit_under_test());
    bind_1d(kernel, "a", KERNEL_I32, NULL, 0);
    EXPECT_RUNS(kernel, kernel_range_1d(0));
    EXPECT_RUNS(kernel, kernel_range_3d(INT64_C(1) << 40, 0, INT64_C(1) << 40));
    EXPECT_ERROR(kernel_execute(kernel, kernel_range_1d(1)), KERNEL_ERROR_INDEX, "extent 0");
    kernel_free(kernel);
}

/* The array has a margin of one element on every side of the range. */
static void check_box(kernel_instance *kernel, const int64_t size[3], int64_t offset) {
    int64_t extent[] = {size[2] + 2, size[1] + 2, size[0] + 2};
    int64_t length = extent[0] * extent[1] * extent[2], wrong = 0;
    uint8_t *visits = zeroed(length, 1);
    kernel_range range = kernel_range_3d(size[0], size[1], size[2]);
    for (int axis = 0; axis < range.axes; axis++)
        range.offset[axis] = offset;
    EXPECT_OK(kernel_bind_array(kernel, "visits", kernel_view_nd(KERNEL_U8, visits, 3, extent)));
    EXPECT_OK(kernel_bind_int(kernel, "corner", offset - 1));
    EXPECT_RUNS(kernel, range);
    for (int64_t i = 0; i < length; i++) {
        int64_t x = i % extent[2], y = i / extent[2] % extent[1], z = i / extent[2] / extent[1];
        bool inside = x > 0 && x <= size[0] && y > 0 && y <= size[1] && z > 0 && z <= size[2];
        wrong += visits[i] != inside;
    }
    EXPECT_INT(wrong, 0);
    free(visits);
}

static void boxes_of_any_shape_anywhere(void) {
    static const char text[] = "kernel visit(visits: u8[,,], corner: i64)\n"
                               "    var x: i64, y: i64, z: i64\n"
                               "    global_id 0 $corner sub  set $x\n"
                               "    global_id 1 $corner sub  set $y\n"
                               "    global_id 2 $corner sub  set $z\n"
                               "    $visits $z $y $x  $visits $z $y $x load 1u8 add  store\n"
                               "end\n";
    static const int64_t sizes[][3] = {{1, 1, 1},     {10007, 1, 1}, {1, 10007, 1}, {1, 1, 70001},
                                       {257, 131, 1}, {3, 5, 7},     {67, 31, 29},  {5, 0, 5}};
    const int64_t id_limit = INT64_C(1) << 62;
    const int64_t offsets[] = {0, -3, INT32_MAX - 1, UINT32_MAX - 1, id_limit - 70001, -id_limit};
    kernel_instance *kernel = test_kernel(text, unit_under_test());
    for (size_t size = 0; size < COUNT(sizes); size++)
        for (size_t offset = 0; offset < COUNT(offsets); offset++)
            check_box(kernel, sizes[size], offsets[offset]);
    kernel_free(kernel);
}

/* A view that repeats one element has any extent at no cost. */
static void indices_past_32_bits(void) {
    static const char text[] = "kernel last(a: i32[], out: i64[])\n"
                               "    $out  global_id 0 global_offset 0 sub\n"
                               "    $a global_id 0 load convert i64  $a extent 0 add  store\n"
                               "end\n";
    const int64_t extent = (INT64_C(1) << 32) + 2;
    int32_t element = 7;
    int64_t out[5] = {0};
    kernel_instance *kernel = test_kernel(text, unit_under_test());
    kernel_view repeated = {&element, KERNEL_I32, 1, {extent}, {0}, true};
    EXPECT_OK(kernel_bind_array(kernel, "a", repeated));
    bind_1d(kernel, "out", KERNEL_I64, out, COUNT(out));
    kernel_range range = {.axes = 1, .size = {4}, .offset = {extent - 4}};
    EXPECT_RUNS(kernel, range);
    for (int i = 0; i < 4; i++)
        EXPECT_INT(out[i], extent + element);
    range.size[0]++;
    EXPECT_ERROR(kernel_execute(kernel, range), KERNEL_ERROR_INDEX, "4294967298");
    EXPECT_INT(kernel_last_error()->item[0], extent);
    EXPECT_INT(kernel_last_error()->index, extent);
    EXPECT_INT(kernel_last_error()->extent, extent);
    kernel_free(kernel);
}

TEST_MAIN(TEST(lengths_around_every_boundary), TEST(empty_arrays_need_no_memory),
          TEST(boxes_of_any_shape_anywhere), TEST(indices_past_32_bits))
