/* The interpreter's quick ways to memory: lanes that are the array's own elements, tiles of rows,
 * runs within a gather, sums of atomics, and the rehearsal that chooses the lane axis. */
#include "scheduler/instance.h"
#include "tests/interpreter/samples.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static void run(kernel_instance *kernel, kernel_range range) {
    EXPECT_OK(kernel_execute(kernel, range));
    EXPECT(ran_on(kernel, "vm"));
}

/* Random bytes between two pages that fault. */
typedef struct fenced {
    unsigned char *begin, *end;
    size_t page;
} fenced;

static fenced map_fenced(size_t least) {
    size_t page = (size_t)sysconf(_SC_PAGESIZE), bytes = (least + page - 1) / page * page;
    unsigned char *pages =
        mmap(NULL, bytes + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CU_ASSERT_FATAL(pages != MAP_FAILED && !mprotect(pages + page, bytes, PROT_READ | PROT_WRITE));
    for (size_t i = 0; i < bytes; i++)
        pages[page + i] = (unsigned char)random_bits();
    return (fenced){pages + page, pages + page + bytes, page};
}

static void unmap(fenced memory) {
    munmap(memory.begin - memory.page, (size_t)(memory.end - memory.begin) + 2 * memory.page);
}

/* Each item hashes its row forwards and then backwards, unless it is one of every `skip`. */
static kernel_instance *row_hasher(kernel_type type) {
    char text[512];
    snprintf(
        text, sizeof text,
        "kernel k(a: %s[,], out: u64[], skip: i64)\n"
        "  var i: i64, j: i64, n: i64, h: u64\n"
        "  global_id 0 set $i  $a extent 1 set $n\n"
        "  $i $skip rem 1 eq if return end\n"
        "  loop  $j $n $n add ge break_if\n"
        "    $h 31u64 mul  $a $i  $j $n $n add 1 sub $j sub min  load convert u64 add  set $h\n"
        "    $j 1 add set $j\n"
        "  end\n"
        "  $out $i $h store\n"
        "end",
        kernel_type_name(type));
    return test_kernel(text, "vm");
}

static void check_rows(kernel_instance *kernel, kernel_view view, int64_t skip) {
    int64_t rows = view.extent[0], columns = view.extent[1], wrong = 0;
    uint64_t *out = new_words(rows);
    EXPECT_OK(kernel_bind_array(kernel, "a", view));
    EXPECT_OK(kernel_bind_array(kernel, "out", kernel_view_1d(KERNEL_U64, out, rows)));
    EXPECT_OK(kernel_bind_int(kernel, "skip", skip));
    run(kernel, kernel_range_1d(rows));
    for (int64_t i = 0; i < rows; i++) {
        uint64_t hash = 0;
        for (int64_t j = 0; j < 2 * columns && i % skip != 1; j++) {
            uint64_t element = 0;
            int64_t column = j < columns ? j : 2 * columns - 1 - j;
            memcpy(&element, (char *)view.data + i * view.stride[0] + column * view.stride[1],
                   kernel_type_size(view.type));
            hash = 31 * hash + element;
        }
        wrong += out[i] != hash;
    }
    EXPECT_INT(wrong, 0);
    free(out);
}

static void rows_are_read_up_to_both_ends_and_no_further(void) {
    static const int64_t heights[] = {2, 17, 130, 9001}, widths[] = {1, 2, 3, 8, 16, 17, 70};
    fenced memory = map_fenced((size_t)9001 * 70 * 8 + 1);
    for (kernel_type type = KERNEL_U8; type <= KERNEL_U64; type++) {
        kernel_instance *kernel = row_hasher(type);
        for (int n = 0; n < COUNT(heights) * COUNT(widths); n++) {
            int64_t rows = heights[n % COUNT(heights)], columns = widths[n / COUNT(heights)];
            size_t bytes = (size_t)(rows * columns) * kernel_type_size(type);
            unsigned char *starts[] = {memory.begin, memory.end - bytes, memory.end - bytes - 1};
            for (int s = 0; s < COUNT(starts); s++)
                check_rows(kernel, kernel_view_2d(type, starts[s], rows, columns), 1 + (n + s) % 3);
        }
        kernel_free(kernel);
    }
    unmap(memory);
}

static void gaps_are_not_read(void) {
    enum { ROWS = 40 };
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    fenced memory = map_fenced(2 * page * ROWS);
    for (size_t i = 0; i < ROWS; i++)
        EXPECT(!mprotect(memory.begin + (2 * i + 1) * page, page, PROT_NONE));
    kernel_instance *kernel = row_hasher(KERNEL_U32);
    kernel_view view =
        kernel_view_2d(KERNEL_U32, memory.begin + page - 3 * sizeof(uint32_t), ROWS, 3);
    view.stride[0] = (int64_t)(2 * page);
    check_rows(kernel, view, 1);
    kernel_free(kernel);
    unmap(memory);
}

/* Both arrays are the same memory, so what was loaded must be a copy, and a second load is new. */
static void an_array_that_is_written_through_another_is_read_afresh(void) {
    kernel_instance *kernel =
        test_kernel("kernel k(a: i64[,], b: i64[,])\n"
                    "  var i: i64, old: i64\n"
                    "  global_id 0 set $i  $a $i 0 load set $old\n"
                    "  $b $i 0 1000 store  $b $i 0  $a $i 0 load $old add  store\n"
                    "end",
                    "vm");
    enum { ROWS = 128 };
    for (int64_t columns = 1; columns <= 2; columns++) {
        int64_t data[2 * ROWS];
        for (int i = 0; i < COUNT(data); i++)
            data[i] = i;
        EXPECT_OK(kernel_bind_array(kernel, "a", kernel_view_2d(KERNEL_I64, data, ROWS, columns)));
        EXPECT_OK(kernel_bind_array(kernel, "b", kernel_view_2d(KERNEL_I64, data, ROWS, columns)));
        run(kernel, kernel_range_1d(ROWS));
        for (int64_t i = 0; i < ROWS && EXPECT_INT(data[i * columns], 1000 + i * columns); i++)
            continue;
    }
    kernel_free(kernel);
}

static void overlapping_arrays_have_tiles_of_their_own(void) {
    kernel_instance *kernel =
        test_kernel("kernel k(a: i32[,], b: i32[,], out: i32[])\n"
                    "  $out global_id 0  $a global_id 0 0 load  $b global_id 0 0 load  sub  store\n"
                    "end",
                    "vm");
    enum { ROWS = 100, COLUMNS = 3 };
    int32_t data[(ROWS + 1) * COLUMNS], out[ROWS];
    for (int i = 0; i < COUNT(data); i++)
        data[i] = i;
    EXPECT_OK(kernel_bind_array(kernel, "a", kernel_view_2d(KERNEL_I32, data, ROWS, COLUMNS)));
    EXPECT_OK(
        kernel_bind_array(kernel, "b", kernel_view_2d(KERNEL_I32, data + COLUMNS, ROWS, COLUMNS)));
    EXPECT_OK(kernel_bind_array(kernel, "out", kernel_view_1d(KERNEL_I32, out, ROWS)));
    run(kernel, kernel_range_1d(ROWS));
    for (int i = 0; i < ROWS && EXPECT_INT(out[i], -COLUMNS); i++)
        continue;
    kernel_free(kernel);
}

/* The indices are in order but for two, and the variable is the only user of the loaded lanes. */
static void neither_runs_nor_merges_take_too_much(void) {
    kernel_instance *kernel =
        test_kernel("kernel k(a: i32[], order: i32[], out: i32[])\n"
                    "  var i: i64, x: i32\n"
                    "  global_id 0 set $i  $a $i load set $x\n"
                    "  $i 70 ne if  $a $order $i load convert i64 load  neg set $x  end\n"
                    "  $out $i $x store\n"
                    "end",
                    "vm");
    enum { ITEMS = 256 };
    int32_t a[ITEMS], order[ITEMS], out[ITEMS];
    for (int i = 0; i < ITEMS; i++)
        a[i] = order[i] = i;
    order[10] = 20, order[20] = 10;
    EXPECT_OK(kernel_bind_array(kernel, "a", kernel_view_1d(KERNEL_I32, a, ITEMS)));
    EXPECT_OK(kernel_bind_array(kernel, "order", kernel_view_1d(KERNEL_I32, order, ITEMS)));
    EXPECT_OK(kernel_bind_array(kernel, "out", kernel_view_1d(KERNEL_I32, out, ITEMS)));
    run(kernel, kernel_range_1d(ITEMS));
    for (int i = 0; i < ITEMS && EXPECT(a[i] == i && out[i] == (i == 70 ? i : -order[i])); i++)
        continue;
    kernel_free(kernel);
}

/* With a stride of 6 bytes, the elements are no whole number of elements apart. */
static void sums_reach_their_own_elements(void) {
    kernel_instance *kernel =
        test_kernel("kernel k(bins: u32[])\n"
                    "  global_id 0 3 rem 0 ne if\n"
                    "    $bins global_id 0 7 rem  global_id 0 convert u32  atomic_sub drop\n"
                    "  end\n"
                    "end",
                    "vm");
    enum { ITEMS = 3000, BINS = 7, ROOM = 64 };
    static const int64_t strides[] = {4, -4, 8, 6, 0};
    for (int s = 0; s < COUNT(strides); s++) {
        _Alignas(uint32_t) char actual[2 * ROOM] = {0}, expected[2 * ROOM] = {0};
        for (uint32_t i = 0, bin; i < ITEMS; i++) {
            char *element = expected + ROOM + i % BINS * strides[s];
            memcpy(&bin, element, sizeof bin);
            bin -= i % 3 ? i : 0;
            memcpy(element, &bin, sizeof bin);
        }
        kernel_view view = kernel_view_1d(KERNEL_U32, actual + ROOM, BINS);
        view.stride[0] = strides[s];
        EXPECT_OK(kernel_bind_array(kernel, "bins", view));
        run(kernel, kernel_range_1d(ITEMS));
        EXPECT(!memcmp(actual, expected, sizeof actual));
    }
    kernel_free(kernel);
}

enum { SIDE = 70 };

/* Runs code that adds 1 to each element of `a`, and gives the axis that suits it. */
static int fitted_axis(const char *code, bool transposed) {
    char text[256];
    snprintf(text, sizeof text,
             "kernel k(a: i32[,])  var x: i64, y: i64\n"
             "global_id 0 set $x  global_id 1 set $y  %s  end",
             code);
    kernel_instance *kernel = test_kernel(text, "vm");
    int32_t a[SIDE * SIDE] = {0};
    kernel_view view = kernel_view_2d(KERNEL_I32, a, SIDE, SIDE);
    if (transposed)
        view.stride[1] = view.stride[0], view.stride[0] = sizeof *a;
    EXPECT_OK(kernel_bind_array(kernel, "a", view));
    run(kernel, kernel_range_2d(SIDE, SIDE));
    int axis = vm_fit_interpreter(&kernel->launch).axis;
    for (int i = 0; i < COUNT(a) && EXPECT_INT(a[i], 1); i++)
        continue;
    kernel_free(kernel);
    return axis;
}

static void lanes_follow_memory_and_the_rehearsal_leaves_no_trace(void) {
    const char *plain = "$a $x $y  $a $x $y load 1i32 add  store";
    EXPECT_INT(fitted_axis(plain, false), 1);
    EXPECT_INT(fitted_axis(plain, true), 0);
    EXPECT_INT(fitted_axis("$a $x $y load drop  $a $x $y 1i32 atomic_add drop", false), 1);
    /* Without its store, this one traps, and the next never ends. */
    EXPECT_INT(fitted_axis("$a $x $y  $a $x $y load 1i32 add  store\n"
                           "$a $x $y load 1i32 eq assert \"stored\"",
                           false),
               1);
    EXPECT_INT(fitted_axis("loop  $a $x $y load 1i32 eq break_if  $a $x $y 1i32 store  end", false),
               1);
}

TEST_MAIN(TEST(rows_are_read_up_to_both_ends_and_no_further), TEST(gaps_are_not_read),
          TEST(an_array_that_is_written_through_another_is_read_afresh),
          TEST(overlapping_arrays_have_tiles_of_their_own),
          TEST(neither_runs_nor_merges_take_too_much), TEST(sums_reach_their_own_elements),
          TEST(lanes_follow_memory_and_the_rehearsal_leaves_no_trace))
