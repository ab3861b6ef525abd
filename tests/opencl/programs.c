/* Programs that are fitted to a launch, and what happens when the next launch differs. */
#include "tests/opencl/fixture.h"

#include <stdlib.h>
#include <string.h>

/* Enough for the launch to be heavy, and no multiple of a group, a bundle or a span. */
enum { ROWS = 259, COLUMNS = 1061 };

/* The range's second axis runs along memory, and its first starts at 1. */
static void add_to_each_then_overrun(void) {
    static uint8_t a[ROWS + 1][COLUMNS];
    kernel_instance *kernel =
        test_kernel("kernel k(a: u8[,])\n"
                    "    var i: i64, j: i64\n"
                    "    global_id 0 set $i  global_id 1 set $j\n"
                    "    $a $i $j  $a $i $j load  $i $j 3 mul add 1 or convert u8 add  store\n"
                    "end\n",
                    "opencl");
    kernel_view view = kernel_view_nd(KERNEL_U8, a, 2, (int64_t[]){ROWS + 1, COLUMNS});
    kernel_range range = kernel_range_2d(ROWS, COLUMNS);
    range.offset[0] = 1;
    EXPECT_OK(kernel_bind_array(kernel, "a", view));
    EXPECT_OK(kernel_execute(kernel, range));
    range.size[1] -= 60;
    EXPECT_OK(kernel_execute(kernel, range));
    EXPECT(ran_on(kernel, "opencl") && shim->builds == 1);
    int wrong = 0;
    for (int i = 0; i <= ROWS; i++)
        for (int j = 0; j < COLUMNS; j++)
            wrong += a[i][j] != (uint8_t)(((i + 3 * j) | 1) * (i > 0) * (j < COLUMNS - 60 ? 2 : 1));
    EXPECT_INT(wrong, 0);

    range.size[1] = COLUMNS + 1;
    EXPECT_ERROR(kernel_execute(kernel, range), KERNEL_ERROR_INDEX, "1061");
    const kernel_error *error = kernel_last_error();
    EXPECT(error->item[0] >= 1 && error->item[0] <= ROWS && error->item[1] == COLUMNS);
    EXPECT(error->index == COLUMNS && error->extent == COLUMNS);
    kernel_free(kernel);
}

SHIM_TEST(bundles_on_a_gpu) {
    shim->as_gpu = true;
    add_to_each_then_overrun();
    EXPECT(shim->items < (uint64_t)2 * ROWS * COLUMNS);
}

/* In place, so that an item that runs twice shows. The last row and column are odd ones out. */
static void add_neighbours(void) {
    static int32_t a[ROWS + 1][COLUMNS + 1], out[ROWS + 1][COLUMNS];
    kernel_instance *kernel =
        test_kernel("kernel k(a: i32[,], out: i32[,])\n"
                    "    var i: i64, j: i64\n"
                    "    global_id 0 set $i  global_id 1 set $j\n"
                    "    $out $i $j  $out $i $j load  $a $i $j load add\n"
                    "    $a $i 1 add $j load add  $a $i $j 1 add load add  store\n"
                    "end\n",
                    "opencl");
    for (int i = 0; i <= ROWS; i++)
        for (int j = 0; j <= COLUMNS; j++)
            a[i][j] = 4096 * i + j;
    EXPECT_OK(kernel_bind_array(
        kernel, "a", kernel_view_nd(KERNEL_I32, a, 2, (int64_t[]){ROWS + 1, COLUMNS + 1})));
    EXPECT_OK(kernel_bind_array(
        kernel, "out", kernel_view_nd(KERNEL_I32, out, 2, (int64_t[]){ROWS + 1, COLUMNS})));
    EXPECT_OK(kernel_execute(kernel, kernel_range_2d(ROWS, COLUMNS)));
    int wrong = 0;
    for (int i = 0; i <= ROWS; i++)
        for (int j = 0; j < COLUMNS; j++)
            wrong += out[i][j] != (i < ROWS ? 3 * a[i][j] + 4097 : 0);
    EXPECT_INT(wrong, 0);
    kernel_free(kernel);
}

SHIM_TEST(bundles_of_two_rows_on_a_gpu) {
    shim->as_gpu = true;
    add_neighbours();
    EXPECT(shim->items < (uint64_t)ROWS * COLUMNS / 3);
}

SHIM_TEST(spans_on_pocl) {
    shim->as_pocl = true;
    add_to_each_then_overrun();
}

enum { LONG_ROWS = 2051, ROW_LENGTH = 141 };

/* Each loop reads what other members of a team have written, and so does the code between. */
static void walk_long_rows(void) {
    static int32_t a[LONG_ROWS][ROW_LENGTH], copy[LONG_ROWS][ROW_LENGTH];
    static double out[LONG_ROWS][2];
    kernel_instance *kernel =
        test_kernel("kernel k(a: i32[,], out: f64[,]) fastmath\n"
                    "    var i: i64, j: i64, at: i64, best: i32, x: i32, sum: f64\n"
                    "    global_id 0 set $i\n"
                    "    loop  $j $a extent 1 ge break_if  $a $i $j load set $x\n"
                    "        $a $i $j  $x 3i32 mul  store\n"
                    "        $x $best gt if  $x set $best  $j set $at  end  $j 1 add set $j\n"
                    "    end\n"
                    "    $a $i 7  $a $i 7 load $a $i 40 load add  store  5 set $j  0.5 set $sum\n"
                    "    loop  $j $a extent 1 ge break_if\n"
                    "        $sum $a $i $j load convert f64 add set $sum  $j 1 add set $j\n"
                    "    end\n"
                    "    $out $i 0 $sum store  $out $i 1 $at convert f64 store\n"
                    "end\n",
                    "opencl");
    for (int i = 0; i < LONG_ROWS; i++)
        for (int j = 0; j < ROW_LENGTH; j++)
            a[i][j] = copy[i][j] = (i + 7 * j * j) % 61;
    EXPECT_OK(kernel_bind_array(
        kernel, "a", kernel_view_nd(KERNEL_I32, a, 2, (int64_t[]){LONG_ROWS, ROW_LENGTH})));
    EXPECT_OK(kernel_bind_array(kernel, "out",
                                kernel_view_nd(KERNEL_F64, out, 2, (int64_t[]){LONG_ROWS, 2})));
    EXPECT_OK(kernel_execute(kernel, kernel_range_1d(LONG_ROWS)));
    int wrong = 0;
    for (int i = 0; i < LONG_ROWS; i++) {
        int at = 0, sum = 0;
        for (int j = 0; j < ROW_LENGTH; j++) {
            int32_t wanted = 3 * (copy[i][j] + (j == 7 ? copy[i][40] : 0));
            wrong += a[i][j] != wanted;
            sum += j >= 5 ? wanted : 0;
            at = copy[i][j] > copy[i][at] ? j : at;
        }
        wrong += out[i][0] != sum + 0.5 || out[i][1] != at;
    }
    EXPECT_INT(wrong, 0);
    kernel_free(kernel);
}

SHIM_TEST(teams_on_a_gpu) {
    shim->as_gpu = true;
    walk_long_rows();
    EXPECT_INT(shim->items, (int64_t)32 * LONG_ROWS);
}

/* Row i has i % 19 terms, and the last trips of a row would reach far outside if they ran. */
static void gather_rows_then_overrun(void) {
    enum { WIDTH = 20, TABLE = 100, FAILING = 19 * 50 + 17 };
    static int32_t picks[LONG_ROWS][WIDTH];
    static int64_t out[LONG_ROWS], table[TABLE];
    kernel_instance *kernel = test_kernel(
        "kernel k(picks: i32[,], table: i64[], out: i64[])\n"
        "    var i: i64, j: i64, hash: i64\n"
        "    global_id 0 set $i\n"
        "    loop  $j $i 19 rem ge break_if\n"
        "        $hash 3 mul  $table $picks $i $j load convert i64 load  add set $hash\n"
        "        $j 1 add set $j\n"
        "    end\n"
        "    $out $i  $hash $j add  store\n"
        "end\n",
        "opencl");
    for (int i = 0; i < TABLE; i++)
        table[i] = 5 * i + 1;
    for (int i = 0; i < LONG_ROWS; i++)
        for (int j = 0; j < WIDTH; j++)
            picks[i][j] = j < i % 19 ? (i + 11 * j) % TABLE : INT32_MAX;
    EXPECT_OK(kernel_bind_array(
        kernel, "picks", kernel_view_nd(KERNEL_I32, picks, 2, (int64_t[]){LONG_ROWS, WIDTH})));
    EXPECT_OK(kernel_bind_array(kernel, "table", kernel_view_1d(KERNEL_I64, table, TABLE)));
    EXPECT_OK(kernel_bind_array(kernel, "out", kernel_view_1d(KERNEL_I64, out, LONG_ROWS)));
    EXPECT_OK(kernel_execute(kernel, kernel_range_1d(LONG_ROWS)));
    int wrong = 0;
    for (int i = 0; i < LONG_ROWS; i++) {
        int64_t hash = 0;
        for (int j = 0; j < i % 19; j++)
            hash = 3 * hash + table[picks[i][j]];
        wrong += out[i] != hash + i % 19;
    }
    EXPECT_INT(wrong, 0);

    picks[FAILING][10] = INT32_MAX - 1, picks[FAILING][11] = TABLE;
    EXPECT_ERROR(kernel_execute(kernel, kernel_range_1d(LONG_ROWS)), KERNEL_ERROR_INDEX, "table");
    EXPECT(kernel_last_error()->item[0] == FAILING && kernel_last_error()->index == INT32_MAX - 1);
    kernel_free(kernel);
}

SHIM_TEST(reading_ahead_on_a_gpu) {
    shim->as_gpu = true;
    gather_rows_then_overrun();
}

/* The shim hides a GPU's vendor, and so its own form. */
static void loops_on_the_device_itself(void) {
    in_child(walk_long_rows);
    in_child(gather_rows_then_overrun);
}

SHIM_TEST(changing_arguments_take_few_builds) {
    static int32_t out[ROWS * COLUMNS];
    shim->skip_kernels = true;
    kernel_instance *kernel = test_kernel("kernel k(out: i32[], step: i32)\n"
                                          "    $out global_id 0 $step store\n"
                                          "end\n",
                                          "opencl");
    for (int step = 0; step < 40; step++) {
        int64_t length = ROWS * COLUMNS - step;
        EXPECT_OK(kernel_bind_array(kernel, "out", kernel_view_1d(KERNEL_I32, out, length)));
        EXPECT_OK(kernel_bind_int(kernel, "step", step));
        EXPECT_OK(kernel_execute(kernel, kernel_range_1d(step % 2 ? length : step + 1)));
    }
    EXPECT(shim->builds <= 3);
    kernel_free(kernel);
}

static int arguments_set;

static void count_arguments(const char *function) {
    arguments_set += strcmp(function, "clSetKernelArg") == 0;
}

SHIM_TEST(a_proved_launch_moves_only_its_array) {
    shim->discrete = true;
    counters c;
    counters_start(&c, "opencl");
    EXPECT_OK(counters_step(&c, 1));
    shim->before_call = count_arguments;
    shim->enqueues = 0;
    shim->bytes_written = shim->bytes_read = 0;
    EXPECT_OK(counters_step(&c, 1));
    EXPECT(counters_are(&c, 2));
    EXPECT_INT(shim->bytes_written, sizeof c.values);
    EXPECT_INT(shim->bytes_read, sizeof c.values);
    EXPECT(arguments_set <= 4 * shim->enqueues); /* the buffer, and the slice's place and size */
    kernel_free(c.kernel);
}

/* The plain sum is exact in any order. The other loses its small terms if it is reordered. */
SHIM_TEST(fast_math_keeps_a_compensated_sum) {
    enum { TERMS = 1025 };
    shim->as_pocl = true;
    kernel_instance *kernel =
        test_kernel("kernel k(a: f32[], out: f32[]) fastmath\n"
                    "    var k: i64, sum: f32, lost: f32, term: f32, next: f32\n"
                    "    loop  $k $a extent 0 ge break_if\n"
                    "        $a $k load $lost sub set $term  $sum $term add set $next\n"
                    "        $next $sum sub $term sub set $lost  $next set $sum  $k 1 add set $k\n"
                    "    end\n"
                    "    $out 0 $sum store  0f32 set $sum  1 set $k\n"
                    "    loop  $k $a extent 0 ge break_if\n"
                    "        $sum $a $k load 3f32 mul add set $sum  $k 1 add set $k\n"
                    "    end\n"
                    "    $out 1 $sum store\n"
                    "end\n",
                    "opencl");
    float a[TERMS] = {0x1p26F}, out[2] = {0};
    for (int i = 1; i < TERMS; i++)
        a[i] = 1;
    EXPECT_OK(kernel_bind_array(kernel, "a", kernel_view_1d(KERNEL_F32, a, TERMS)));
    EXPECT_OK(kernel_bind_array(kernel, "out", kernel_view_1d(KERNEL_F32, out, 2)));
    EXPECT_OK(kernel_execute(kernel, kernel_range_1d(1)));
    EXPECT(ran_on(kernel, "opencl") && out[0] == (1 << 26) + 1024 && out[1] == 3 * 1024);
    kernel_free(kernel);
}

TEST_MAIN(TEST(loops_on_the_device_itself), TEST(teams_on_a_gpu), TEST(reading_ahead_on_a_gpu),
          TEST(bundles_on_a_gpu), TEST(bundles_of_two_rows_on_a_gpu), TEST(spans_on_pocl),
          TEST(changing_arguments_take_few_builds), TEST(a_proved_launch_moves_only_its_array),
          TEST(fast_math_keeps_a_compensated_sum))
