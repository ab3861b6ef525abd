/* Each allocation of a launch fails in turn. The linker sends the interpreter's requests here. */
#include "support/arena.h"
#include "tests/harness.h"

#include <stdint.h>

static int64_t requests_left = INT64_MAX;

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

    int64_t failures = 0;
    for (;; failures++) {
        requests_left = failures;
        kernel_status status = kernel_execute(kernel, kernel_range_2d(WIDTH, HEIGHT));
        if (requests_left >= 0) {
            EXPECT_OK(status);
            break;
        }
        EXPECT_ERROR(status, KERNEL_ERROR_MEMORY, "memory");
    }
    requests_left = INT64_MAX;
    EXPECT(failures > 10);
    for (int64_t y = 0; y < HEIGHT; y++)
        for (int64_t x = 0; x < WIDTH; x++)
            EXPECT_INT(out[y][x], (y % 2 ? 6 : 2) * x);
    kernel_free(kernel);
}

TEST_MAIN(TEST(a_failed_allocation_ends_the_launch))
