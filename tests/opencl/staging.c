/* Random views of one block of memory, run on the device and by plain C on a copy of the block. */
#include "tests/harness.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { BLOCK = 1024, TRIALS = 200, RANK = 3, ARRAYS = 3 };

/* One work-item does it all, so that the order is known however the views overlap. */
static const char source[] =
    "kernel mix(a: u32[,,], b: u32[,,], c: %s[,,])\n"
    "    var n: i64, i: i64, j: i64, k: i64\n"
    "    loop\n"
    "        $n  $a extent 0 $a extent 1 mul $a extent 2 mul  ge break_if\n"
    "        $n $a extent 2 rem set $k\n"
    "        $n $a extent 2 div $a extent 1 rem set $j\n"
    "        $n $a extent 2 div $a extent 1 div set $i\n"
    "        $a $i $j $k  $a $i $j $k load 3u32 mul $b $i $j $k load add  store\n"
    "        $c $i $j $k  $b $i $j $k load 1u32 add convert %s  store\n"
    "        $n 1 add set $n\n"
    "    end\n"
    "end\n";

static unsigned short seed[3] = {1, 2, 3};

static int64_t below(int64_t limit) {
    return nrand48(seed) % limit;
}

static char *element(const kernel_view *view, int64_t n) {
    char *at = view->data;
    for (int d = RANK - 1; d >= 0; n /= view->extent[d--])
        at += n % view->extent[d] * view->stride[d];
    return at;
}

static uint32_t load(const kernel_view *view, int64_t n) {
    uint32_t value;
    memcpy(&value, element(view, n), sizeof value);
    return value;
}

static void store(const kernel_view *view, int64_t n, uint32_t value) {
    memcpy(element(view, n), &value, kernel_type_size(view->type));
}

static void mix(const kernel_view *views) {
    const int64_t *extent = views[0].extent;
    for (int64_t n = 0; n < extent[0] * extent[1] * extent[2]; n++) {
        store(&views[0], n, load(&views[0], n) * 3 + load(&views[1], n));
        store(&views[2], n, load(&views[1], n) + 1);
    }
}

/* Dense, padded, reversed and transposed views, and others with any strides at all. */
static kernel_view random_view(kernel_type type, char *block, const int64_t *extent, int64_t unit) {
    kernel_view view =
        kernel_view_nd(type, block + BLOCK / 2 + (below(33) - 16) * unit, RANK, extent);
    bool wild = below(3) == 0;
    int64_t stride = (int64_t)kernel_type_size(type) * (1 + below(2));
    for (int64_t i = 0, first = below(RANK); i < RANK; i++) {
        int64_t d = (first + RANK - i) % RANK;
        view.stride[d] = wild ? (below(15) - 7) * unit : below(4) ? stride : -stride;
        stride = stride * extent[d] + below(2) * unit;
    }
    return view;
}

static bool agrees(kernel_instance *kernel, kernel_type third) {
    static const char *const names[ARRAYS] = {"a", "b", "c"};
    _Alignas(8) char actual[BLOCK], expected[BLOCK];
    for (int i = 0; i < BLOCK; i++)
        actual[i] = expected[i] = (char)below(256);
    int64_t extent[RANK] = {1 + below(3), below(16) ? 1 + below(3) : 0, 1 + below(3)};
    int64_t unit = below(4) ? 4 : 1;
    kernel_view views[ARRAYS], copies[ARRAYS];
    for (int i = 0; i < ARRAYS; i++) {
        kernel_type type = i == 2 ? third : KERNEL_U32;
        views[i] = i && below(4) == 0 ? views[i - 1] : random_view(type, actual, extent, unit);
        views[i].type = type;
        copies[i] = views[i];
        copies[i].data = expected + ((char *)views[i].data - actual);
        EXPECT_OK(kernel_bind_array(kernel, names[i], views[i]));
    }
    mix(copies);
    return EXPECT_OK(kernel_execute(kernel, kernel_range_1d(1))) &&
           EXPECT(ran_on(kernel, "opencl")) && EXPECT(memcmp(actual, expected, BLOCK) == 0);
}

static void try_views(kernel_type third) {
    char text[sizeof source + 16];
    snprintf(text, sizeof text, source, kernel_type_name(third), kernel_type_name(third));
    kernel_instance *kernel = test_kernel(text, "opencl");
    int trial = 0;
    while (trial < TRIALS && agrees(kernel, third))
        trial++;
    EXPECT_INT(trial, TRIALS);
    kernel_free(kernel);
}

static void views_of_one_type(void) {
    try_views(KERNEL_U32);
}

static void views_of_two_types(void) {
    try_views(KERNEL_U16);
}

/* Two overlapping views of every other page, so that their buffer spans pages that are barred. */
static void gaps_are_neither_read_nor_written(void) {
    enum { ROWS = 4 };
    int64_t step = 2 * sysconf(_SC_PAGESIZE);
    char *pages = mmap(NULL, ROWS * step, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (!EXPECT(pages != MAP_FAILED))
        return;
    for (int64_t row = 0; row < ROWS; row++)
        EXPECT_INT(mprotect(pages + row * step, step / 2, PROT_READ | PROT_WRITE), 0);
    char text[sizeof source + 16];
    snprintf(text, sizeof text, source, "u32", "u32");
    kernel_instance *kernel = test_kernel(text, "opencl");
    kernel_view view = {pages, KERNEL_U32, RANK, {1, 1, ROWS - 1}, {0, 0, step}, false};
    EXPECT_OK(kernel_bind_array(kernel, "b", view));
    view.data = pages + step;
    EXPECT_OK(kernel_bind_array(kernel, "c", view));
    view.data = pages + sizeof(uint32_t);
    EXPECT_OK(kernel_bind_array(kernel, "a", view));
    EXPECT_OK(kernel_execute(kernel, kernel_range_1d(1)));
    view.data = pages;
    view.extent[2] = ROWS;
    for (int64_t row = 0; row < ROWS; row++)
        EXPECT_INT(load(&view, row), row);
    kernel_free(kernel);
    munmap(pages, ROWS * step);
}

TEST_MAIN(TEST(views_of_one_type), TEST(views_of_two_types),
          TEST(gaps_are_neither_read_nor_written))
