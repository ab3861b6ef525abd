/* Each allocation of a launch fails in turn. The linker sends the interpreter's requests here. */
#include "support/arena.h"
#include "tests/harness.h"

#include <stdint.h>

static _Atomic int64_t requests_left = INT64_MAX;

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's names
void *__real_arena_array(arena *memory, size_t count, size_t size);
void *__wrap_arena_array(arena *memory, size_t count, size_t size);

void *__wrap_arena_array(arena *memory, size_t count, size_t size) {
    return __real_arena_array(memory, requests_left-- == 0 ? SIZE_MAX : count, size);
}
// NOLINTEND(bugprone-reserved-identifier)

enum { WIDTH = 5, HEIGHT = 9 };

static int64_t twice(int64_t x) {
    return 2 * x;
}

/* Launches until one has needed no more than it got. */
static void fail_in_turn(kernel_instance *kernel, kernel_range range) {
    int64_t failures = 0;
    for (;; failures++) {
        requests_left = failures;
        kernel_status status = kernel_execute(kernel, range);
        if (requests_left >= 0) {
            EXPECT_OK(status);
            break;
        }
        EXPECT_ERROR(status, KERNEL_ERROR_MEMORY, "memory");
    }
    requests_left = INT64_MAX;
    EXPECT(failures > 10);
}

static void a_failed_allocation_ends_the_launch(void) {
    kernel_instance *kernel = test_kernel(
        "host twice(x: i64) -> i64\n"
        "function sum(row: i64[], n: i64) -> i64\n"
        "  $n 0 eq if  0 return  end\n"
        "  $row 0 $n slice 0  -1 step 0  0 load call twice  $row $n 1 sub call sum  add\n"
        "end\n"
        "kernel k(a: i64[], b: i64[], out: i64[,])\n"
        "  $out global_id 1 global_id 0\n"
        "  $a $b global_id 1 2 floor_mod 0 eq select  global_id 0 call sum  store\n"
        "end",
        "vm");
    int64_t a[] = {1, 1, 1, 1}, b[] = {3, 3, 3, 3}, out[HEIGHT][WIDTH];
    EXPECT_OK(kernel_bind_array(kernel, "a", kernel_view_1d(KERNEL_I64, a, 4)));
    EXPECT_OK(kernel_bind_array(kernel, "b", kernel_view_1d(KERNEL_I64, b, 4)));
    EXPECT_OK(kernel_bind_array(kernel, "out", kernel_view_2d(KERNEL_I64, out, HEIGHT, WIDTH)));
    EXPECT_OK(
        kernel_bind_function(kernel, "twice", (kernel_host_function)twice, KERNEL_CALLING_THREAD));

    fail_in_turn(kernel, kernel_range_2d(WIDTH, HEIGHT));
    for (int64_t y = 0; y < HEIGHT; y++)
        for (int64_t x = 0; x < WIDTH; x++)
            EXPECT_INT(out[y][x], (y % 2 ? 6 : 2) * x);
    kernel_free(kernel);
}

static void so_it_does_in_a_group_and_under_the_checker(void) {
    kernel_instance *kernel =
        test_kernel("kernel k(out: i64[], count: i64[])\n"
                    "  local tile: i64[6]\n"
                    "  private own: i64[2]\n"
                    "  $own 0  local_id 0 local_id 1  vstore 2\n"
                    "  $tile lane_id  $own 0 vload 2 add  group_reduce add  store\n"
                    "  barrier  fence\n"
                    "  $count 0 0 0 atomic_cas acq_rel drop\n"
                    "  $out global_id 1 6 mul global_id 0 add  $tile 5 load  store\n"
                    "end",
                    NULL);
    int64_t out[12], count = 0;
    EXPECT_OK(kernel_bind_array(kernel, "out", kernel_view_1d(KERNEL_I64, out, 12)));
    EXPECT_OK(kernel_bind_array(kernel, "count", kernel_view_1d(KERNEL_I64, &count, 1)));
    for (int checked = 0; checked < 2; checked++) {
        EXPECT_OK(kernel_set_unit(kernel, checked ? "check" : "vm"));
        out[11] = 0;
        fail_in_turn(kernel, (kernel_range){.axes = 2, .size = {6, 2}, .group = {3, 2}});
        EXPECT_INT(out[11], 9);
    }
    kernel_free(kernel);
}

TEST_MAIN(TEST(a_failed_allocation_ends_the_launch),
          TEST(so_it_does_in_a_group_and_under_the_checker))
