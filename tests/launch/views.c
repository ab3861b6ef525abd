/* Any view: strides, alignment, gaps, protected pages and overlap. */
#include "tests/launch/fixture.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { ROWS = 7, COLUMNS = 67, CELL = sizeof(int32_t), ARENA = 16384, MIX_ARRAYS = 3 };

/* One array that is only read, one that is written in part, and one that is updated. */
static const char mix_text[] = "kernel mix(a: u32[,], some: u32[,], sum: u32[,])\n"
                               "    var x: i64, y: i64, value: u32\n"
                               "    global_id 0 set $x  global_id 1 set $y\n"
                               "    $a $y $x load  set $value\n"
                               "    $value 3u32 and 0u32 ne  if $some $y $x $value not store end\n"
                               "    $sum $y $x  $sum $y $x load $value add  store\n"
                               "end\n";
static const char *const mix_names[MIX_ARRAYS] = {"a", "some", "sum"};

static char *cell_at(const kernel_view *view, int64_t y, int64_t x) {
    return (char *)view->data + y * view->stride[0] + x * view->stride[1];
}

static uint32_t get_cell(const kernel_view *view, int64_t y, int64_t x) {
    uint32_t value;
    memcpy(&value, cell_at(view, y, x), sizeof value);
    return value;
}

static void set_cell(const kernel_view *view, int64_t y, int64_t x, uint32_t value) {
    memcpy(cell_at(view, y, x), &value, sizeof value);
}

static void mix_by_hand(const kernel_view views[MIX_ARRAYS]) {
    for (int64_t y = 0; y < views[0].extent[0]; y++) {
        for (int64_t x = 0; x < views[0].extent[1]; x++) {
            uint32_t value = get_cell(&views[0], y, x);
            if (value & 3)
                set_cell(&views[1], y, x, ~value);
            set_cell(&views[2], y, x, get_cell(&views[2], y, x) + value);
        }
    }
}

static void mix_on_unit(kernel_instance *kernel, const kernel_view views[MIX_ARRAYS]) {
    for (int i = 0; i < MIX_ARRAYS; i++)
        EXPECT_OK(kernel_bind_array(kernel, mix_names[i], views[i]));
    EXPECT_RUNS(kernel, kernel_range_2d(views[0].extent[1], views[0].extent[0]));
}

static void scramble(void *memory, size_t size) {
    static unsigned seed = 1;
    for (size_t i = 0; i < size; i++)
        ((uint8_t *)memory)[i] = (uint8_t)rand_r(&seed);
}

typedef struct layout {
    const char *name;
    int start, row_stride, column_stride;
} layout;

enum { ROW = COLUMNS * CELL, LAST_ROW = (ROWS - 1) * ROW, LAST_COLUMN = ROW - CELL };
static const layout dense = {"dense", 0, ROW, CELL};

static kernel_view lay_out(const layout *shape, void *memory) {
    return (kernel_view){(char *)memory + shape->start,
                         KERNEL_U32,
                         2,
                         {ROWS, COLUMNS},
                         {shape->row_stride, shape->column_stride},
                         false};
}

/* Compares whole arenas, so the gaps and the surroundings are canaries. Array i lies in arena i, or
 * with `shared` all lie in the first. */
static void check_layouts(kernel_instance *kernel, const layout *const layouts[MIX_ARRAYS],
                          bool shared, const char *name) {
    static _Alignas(64) char actual[MIX_ARRAYS][ARENA], expected[MIX_ARRAYS][ARENA];
    scramble(actual, sizeof actual);
    memcpy(expected, actual, sizeof actual);
    kernel_view views[MIX_ARRAYS], copies[MIX_ARRAYS];
    for (int i = 0; i < MIX_ARRAYS; i++) {
        views[i] = lay_out(layouts[i], actual[shared ? 0 : i] + ARENA / 16);
        copies[i] = lay_out(layouts[i], expected[shared ? 0 : i] + ARENA / 16);
    }
    mix_on_unit(kernel, views);
    mix_by_hand(copies);
    expect(memcmp(actual, expected, sizeof actual) == 0, name, __FILE__, __LINE__);
}

static void any_strides_on_any_array(void) {
    static const layout layouts[] = {
        {"dense", 0, ROW, CELL},
        {"transposed", 0, CELL, ROWS * CELL},
        {"rows reversed", LAST_ROW, -ROW, CELL},
        {"columns reversed", LAST_COLUMN, ROW, -CELL},
        {"both reversed", LAST_ROW + LAST_COLUMN, -ROW, -CELL},
        {"padded rows", 0, ROW + 5 * CELL, CELL},
        {"every other column", CELL, 2 * ROW, 2 * CELL},
        {"a field of a record", 2 * CELL, 3 * ROW, 3 * CELL},
        {"a field of a packed record", 1, 7 * COLUMNS, 7},
        {"a reversed field of a packed record", 5 * COLUMNS, 5 * COLUMNS, -5},
        {"unaligned", 3, ROW, CELL},
        {"unaligned rows", 0, ROW + 1, CELL},
    };
    kernel_instance *kernel = test_kernel(mix_text, unit_under_test());
    for (const layout *it = layouts; it < layouts + COUNT(layouts); it++) {
        check_layouts(kernel, (const layout *[]){it, it, it}, false, it->name);
        check_layouts(kernel, (const layout *[]){it, &dense, &dense}, false, it->name);
        check_layouts(kernel, (const layout *[]){&dense, it, &dense}, false, it->name);
        check_layouts(kernel, (const layout *[]){&dense, &dense, it}, false, it->name);
    }
    kernel_free(kernel);
}

static void inputs_that_repeat_elements(void) {
    static const layout layouts[] = {
        {"one row for all", 0, 0, CELL},        {"one column for all", 0, CELL, 0},
        {"one element for all", 0, 0, 0},       {"a sliding window", 0, CELL, CELL},
        {"elements that share bytes", 0, 2, 1},
    };
    kernel_instance *kernel = test_kernel(mix_text, unit_under_test());
    for (const layout *it = layouts; it < layouts + COUNT(layouts); it++)
        check_layouts(kernel, (const layout *[]){it, &dense, &dense}, false, it->name);
    kernel_free(kernel);
}

static void views_of_one_allocation(void) {
    static const layout first = {"", 0, 13 * COLUMNS, 13}, second = {"", 4, 13 * COLUMNS, 13},
                        third = {"", 9, 13 * COLUMNS, 13};
    kernel_instance *kernel = test_kernel(mix_text, unit_under_test());
    check_layouts(kernel, (const layout *[]){&dense, &dense, &dense}, false, "apart");
    check_layouts(kernel, (const layout *[]){&dense, &dense, &dense}, true, "passed three times");
    check_layouts(kernel, (const layout *[]){&first, &second, &third}, true, "three fields");
    check_layouts(kernel, (const layout *[]){&third, &first, &first}, true, "a field twice");
    kernel_free(kernel);
}

static void one_column_of_a_matrix(void) {
    int32_t matrix[100][3] = {{0}};
    kernel_instance *kernel = test_kernel(increment_text, unit_under_test());
    kernel_view column = kernel_view_1d(KERNEL_I32, &matrix[0][1], COUNT(matrix));
    column.stride[0] = sizeof matrix[0];
    EXPECT_OK(kernel_bind_array(kernel, "a", column));
    EXPECT_RUNS(kernel, kernel_range_1d(COUNT(matrix)));
    for (size_t row = 0; row < COUNT(matrix); row++)
        EXPECT(matrix[row][0] == 0 && matrix[row][1] == 1 && matrix[row][2] == 0);
    kernel_free(kernel);
}

/* ROWS usable pages, each between two that fault on any access. */
typedef struct fenced {
    char *pages;
    size_t page, size;
} fenced;

static char *usable_page(const fenced *memory, int index) {
    return memory->pages + (2 * index + 1) * memory->page;
}

static void protect(const fenced *memory, int access) {
    for (int i = 0; i < ROWS; i++)
        REQUIRE(mprotect(usable_page(memory, i), memory->page, access) == 0);
}

static fenced map_fenced(void) {
    fenced memory = {.page = (size_t)sysconf(_SC_PAGESIZE)};
    memory.size = (2 * ROWS + 1) * memory.page;
    memory.pages = mmap(NULL, memory.size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    REQUIRE(memory.pages != MAP_FAILED);
    protect(&memory, PROT_READ | PROT_WRITE);
    return memory;
}

/* Each row has a page to itself, and touches its start or its end. The input cannot be written. */
static void check_fenced(kernel_instance *kernel, int64_t columns, int64_t stride, bool at_end) {
    static uint32_t expected[MIX_ARRAYS][ROWS * COLUMNS];
    fenced memory[MIX_ARRAYS];
    kernel_view views[MIX_ARRAYS], copies[MIX_ARRAYS];
    int64_t reach = (columns - 1) * llabs(stride);
    scramble(expected, sizeof expected);
    for (int i = 0; i < MIX_ARRAYS; i++) {
        memory[i] = map_fenced();
        int64_t page = (int64_t)memory[i].page, lowest = at_end ? page - reach - CELL : 0;
        char *first = usable_page(&memory[i], 0) + lowest + (stride < 0 ? reach : 0);
        views[i] = (kernel_view){first, KERNEL_U32, 2, {ROWS, columns}, {2 * page, stride}, i == 0};
        copies[i] = kernel_view_2d(KERNEL_U32, expected[i], ROWS, columns);
        for (int64_t at = 0; at < ROWS * columns; at++)
            set_cell(&views[i], at / columns, at % columns, expected[i][at]);
    }
    protect(&memory[0], PROT_READ);
    mix_on_unit(kernel, views);
    mix_by_hand(copies);
    int wrong = 0;
    for (int i = 0; i < MIX_ARRAYS; i++) {
        for (int64_t at = 0; at < ROWS * columns; at++)
            wrong += get_cell(&views[i], at / columns, at % columns) != expected[i][at];
        munmap(memory[i].pages, memory[i].size);
    }
    EXPECT_INT(wrong, 0);
}

static void gaps_that_fault(void) {
    static const int64_t widths[] = {1, 3, 8, 17, 64, COLUMNS};
    static const int strides[] = {CELL, -CELL, 2 * CELL, 3 * CELL, 5};
    kernel_instance *kernel = test_kernel(mix_text, unit_under_test());
    for (size_t width = 0; width < COUNT(widths); width++) {
        for (size_t stride = 0; stride < COUNT(strides); stride++) {
            check_fenced(kernel, widths[width], strides[stride], false);
            check_fenced(kernel, widths[width], strides[stride], true);
        }
    }
    kernel_free(kernel);
}

typedef struct __attribute__((packed)) record {
    uint8_t tag;
    double weight;
    uint8_t spare;
    int16_t level;
    float size;
    uint16_t half;
    uint8_t flag;
} record;

static void fields_of_every_width(void) {
    enum { RECORDS = 131, HALF_ONE = 0x3c00, HALF_TWO = 0x4000 };
    static const char text[] =
        "kernel grow(tag: u8[], weight: f64[], level: i16[], size: f32[], half: f16[],"
        " flag: bool[])\n"
        "    var i: i64\n"
        "    global_id 0 set $i\n"
        "    $tag $i  $tag $i load 1u8 add  store\n"
        "    $weight $i  $weight $i load 0.5 add  store\n"
        "    $level $i  $level $i load neg  store\n"
        "    $size $i  $size $i load 2f32 mul  store\n"
        "    $half $i  $half $i load 2f32 mul  store\n"
        "    $flag $i  $flag $i load not  store\n"
        "end\n";
    static const size_t offsets[] = {offsetof(record, tag),   offsetof(record, weight),
                                     offsetof(record, level), offsetof(record, size),
                                     offsetof(record, half),  offsetof(record, flag)};
    record records[RECORDS], expected[RECORDS];
    for (int i = 0; i < RECORDS; i++) {
        records[i] = (record){i, i, 77, (int16_t)i, (float)i, HALF_ONE, i % 3};
        expected[i] = (record){i + 1, i + 0.5, 77, (int16_t)-i, (float)i * 2, HALF_TWO, i % 3 == 0};
    }
    kernel_instance *kernel = test_kernel(text, unit_under_test());
    kernel_parameter parameter;
    for (int i = 0; i < (int)COUNT(offsets) && kernel_get_parameter(kernel, i, &parameter); i++) {
        kernel_view field = kernel_view_1d(parameter.type, (char *)records + offsets[i], RECORDS);
        field.stride[0] = sizeof(record);
        EXPECT_OK(kernel_bind_array(kernel, parameter.name, field));
    }
    EXPECT_RUNS(kernel, kernel_range_1d(RECORDS));
    EXPECT(memcmp((char *)records, (char *)expected, sizeof records) == 0);
    kernel_free(kernel);
}

/* Each item owns the element that it stores through x, then y, then the lowest byte of. */
static void check_aliases(kernel_instance *kernel, int32_t *x, int32_t *y, int shift,
                          int32_t *bytes, int32_t expected) {
    int32_t out[COLUMNS] = {0};
    kernel_view low_bytes = kernel_view_1d(KERNEL_U8, bytes, COLUMNS);
    low_bytes.stride[0] = CELL;
    bind_1d(kernel, "x", KERNEL_I32, x, COLUMNS);
    bind_1d(kernel, "y", KERNEL_I32, y, COLUMNS + shift);
    bind_1d(kernel, "out", KERNEL_I32, out, COLUMNS);
    EXPECT_OK(kernel_bind_array(kernel, "bytes", low_bytes));
    EXPECT_OK(kernel_bind_int(kernel, "shift", shift));
    EXPECT_RUNS(kernel, kernel_range_1d(COLUMNS));
    for (int i = 0; i < COLUMNS; i++)
        if (!EXPECT_INT(out[i], expected) || !EXPECT_INT(x[i], expected))
            break;
}

static void a_store_shows_through_every_alias(void) {
    static const char text[] = "kernel alias(x: i32[], y: i32[], shift: i64, bytes: u8[],"
                               " out: i32[])\n"
                               "    var i: i64\n"
                               "    global_id 0 set $i\n"
                               "    $x $i 0x100i32 store\n"
                               "    $y $i $shift add 0x200i32 store\n"
                               "    $bytes $i 3u8 store\n"
                               "    $out $i  $x $i load  store\n"
                               "end\n";
    int32_t first[COLUMNS + 5] = {0}, second[COLUMNS] = {0}, third[COLUMNS] = {0};
    kernel_instance *kernel = test_kernel(text, unit_under_test());
    check_aliases(kernel, first, second, 0, third, 0x100);
    check_aliases(kernel, first, first, 0, third, 0x200);
    check_aliases(kernel, first + 5, first, 5, third, 0x200);
    check_aliases(kernel, first, second, 0, first, 0x103);
    check_aliases(kernel, first + 1, first, 1, first + 1, 0x203);
    check_aliases(kernel, first, second, 0, third, 0x100);
    kernel_free(kernel);
}

/* Reversing the order of six dimensions of 2 reverses the bits of each position. */
static void six_dimensions(void) {
    static const char text[] =
        "function bit(n: i64) -> i64  global_id 0 $n shr 1 and  end\n"
        "kernel flatten(a: i16[,,,,,], out: i16[])\n"
        "    $out global_id 0\n"
        "    $a 0 call bit 1 call bit 2 call bit 3 call bit 4 call bit 5 call bit load  store\n"
        "end\n";
    enum { LENGTH = 1 << KERNEL_MAX_RANK };
    int16_t a[LENGTH], out[LENGTH];
    for (int i = 0; i < LENGTH; i++)
        a[i] = (int16_t)i;
    kernel_instance *kernel = test_kernel(text, unit_under_test());
    kernel_view cube = kernel_view_nd(KERNEL_I16, a, 6, (int64_t[]){2, 2, 2, 2, 2, 2});
    EXPECT_OK(kernel_bind_array(kernel, "a", cube));
    bind_1d(kernel, "out", KERNEL_I16, out, LENGTH);
    EXPECT_RUNS(kernel, kernel_range_1d(LENGTH));
    for (int i = 0; i < LENGTH; i++) {
        int reversed = 0;
        for (int bit = 0; bit < KERNEL_MAX_RANK; bit++)
            reversed = reversed << 1 | (i >> bit & 1);
        EXPECT_INT(out[i], reversed);
    }
    kernel_free(kernel);
}

TEST_MAIN(TEST(any_strides_on_any_array), TEST(inputs_that_repeat_elements),
          TEST(views_of_one_allocation), TEST(one_column_of_a_matrix), TEST(gaps_that_fault),
          TEST(fields_of_every_width), TEST(a_store_shows_through_every_alias),
          TEST(six_dimensions))
