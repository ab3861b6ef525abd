/* Ranges and arrays whose sizes do not fit in 32 bits. */
#include "tests/launch/fixture.h"

#include <string.h>
#include <sys/mman.h>

/* Counts the visits of every 2^28th item, and has the last item store its id. */
static void check_range(int64_t size) {
    static const char text[] = "kernel last(marks: i32[], out: i64[])\n"
                               "    var i: i64\n"
                               "    global_id 0  set $i\n"
                               "    $i 0xfffffff and 0 eq  if\n"
                               "        $marks $i 28 shr  $marks $i 28 shr load 1i32 add  store\n"
                               "        $i global_size 0 1 sub eq  if $out 0 $i store end\n"
                               "    end\n"
                               "end\n";
    int32_t marks[32] = {0};
    int64_t last = 0;
    kernel_instance *kernel = test_kernel(text, unit_under_test());
    bind_1d(kernel, "marks", KERNEL_I32, marks, COUNT(marks));
    bind_1d(kernel, "out", KERNEL_I64, &last, 1);
    EXPECT_RUNS(kernel, kernel_range_1d(size));
    EXPECT_INT(last, size - 1);
    for (int64_t i = 0; i < (int64_t)COUNT(marks); i++)
        EXPECT_INT(marks[i], i << 28 < size);
    kernel_free(kernel);
}

static void range_past_31_bits(void) {
    check_range((INT64_C(1) << 31) + 1);
}

static void range_past_32_bits(void) {
    check_range((INT64_C(1) << 32) + 1);
}

static void array_past_31_bits(void) {
    static const char text[] = "kernel poke(a: f32[])  $a global_id 0 1f32 store  end\n";
    const int64_t length = (INT64_C(1) << 29) + 1;
    size_t size = length * sizeof(float);
    float *a = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    REQUIRE(a != MAP_FAILED);
    madvise(a, size, MADV_HUGEPAGE); /* only so that reading it all takes fewer faults */
    a[0] = a[length - 2] = 5;

    kernel_instance *kernel = test_kernel(text, unit_under_test());
    bind_1d(kernel, "a", KERNEL_F32, a, length);
    kernel_range last = {.axes = 1, .size = {1}, .offset = {length - 1}};
    EXPECT_RUNS(kernel, last);
    EXPECT(a[0] == 5 && a[length - 2] == 5 && a[length - 1] == 1);

    /* Zeros equal themselves shifted by one. */
    EXPECT(a[1] == 0 && memcmp((char *)&a[1], (char *)&a[2], size - 4 * sizeof *a) == 0);
    kernel_free(kernel);
    munmap(a, size);
}

TEST_MAIN(TEST(range_past_31_bits), TEST(range_past_32_bits), TEST(array_past_31_bits))
