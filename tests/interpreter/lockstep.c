/* What could go wrong only because the interpreter runs work-items together: ids that are ramps,
 * lanes that part ways, and references that differ between lanes. */
#include "tests/interpreter/samples.h"

#include <stdio.h>
#include <stdlib.h>

enum { ITEMS = 9000 }; /* enough for batches of the full width, in a kernel with loops too */

static void bind_words(kernel_instance *kernel, const char *name, void *words, int64_t count) {
    EXPECT_OK(kernel_bind_array(kernel, name, kernel_view_1d(KERNEL_I64, words, count)));
}

static void run(kernel_instance *kernel, kernel_range range) {
    EXPECT_OK(kernel_execute(kernel, range));
    EXPECT(ran_on(kernel, "vm"));
}

/* Runs and frees a kernel whose work-item i should write expected(i) to out[i]. */
static void check_outputs(kernel_instance *kernel, int64_t (*expected)(int64_t)) {
    int64_t out[ITEMS] = {0};
    bind_words(kernel, "out", out, ITEMS);
    run(kernel, kernel_range_1d(ITEMS));
    for (int64_t i = 0; i < ITEMS && EXPECT_INT(out[i], expected(i)); i++)
        continue;
    kernel_free(kernel);
}

static void check_ids(kernel_instance *kernel, kernel_range range) {
    const int64_t *size = range.size, *group = range.group;
    int64_t count = size[0] * size[1] * size[2];
    uint64_t *out = new_words(count);
    kernel_view view = kernel_view_nd(KERNEL_I64, out, 3, (int64_t[]){size[2], size[1], size[0]});
    EXPECT_OK(kernel_bind_array(kernel, "out", view));
    run(kernel, range);
    for (int64_t i = 0; i < count; i++) {
        int64_t x = i % size[0], y = i / size[0] % size[1];
        int64_t expected = x % group[0] + 100 * (y / group[1]) + 100000 * (size[0] / group[0]);
        if (!EXPECT_INT((int64_t)out[i], expected))
            break;
    }
    free(out);
}

static void each_item_runs_once_whatever_the_shape(void) {
    kernel_instance *kernel =
        test_kernel("kernel k(out: i64[,,])\n"
                    "  var row: i64[], x: i64\n"
                    "  $out  global_id 2 global_offset 2 sub  pick 0\n"
                    "        global_id 1 global_offset 1 sub  pick 0  set $row\n"
                    "  global_id 0 global_offset 0 sub  set $x\n"
                    "  $row $x  $row $x load  local_id 0 add  group_id 1 100 mul add\n"
                    "           num_groups 0 100000 mul add  store\n"
                    "end",
                    "vm");
    static const kernel_range ranges[] = {
        {3, {1, 1, 1}, {0, 0, 0}, {1, 1, 1}},
        {3, {3, 1000, 1}, {-2, 5, 0}, {3, 8, 1}},
        {3, {1, 1, 300}, {7, 7, -150}, {1, 1, 1}},
        {3, {6, 14, 9}, {1LL << 61, -(1LL << 61), 1LL << 32}, {2, 7, 3}},
        {3, {63, 6, 2}, {0, 0, 0}, {1, 2, 1}},
        {3, {20, 30, 40}, {INT32_MAX - 9, 0, -9}, {1, 2, 1}},
        {3, {2, 1100, 65}, {0, 0, 0}, {2, 5, 1}},
        {3, {770, 4, 2}, {-300, 1, 1}, {7, 2, 1}},
    };
    for (int r = 0; r < COUNT(ranges); r++)
        check_ids(kernel, ranges[r]);
    kernel_free(kernel);
}

static bool ramps_agree(const int64_t *results, uint64_t a, uint64_t b) {
    int64_t x = (int64_t)a, y = (int64_t)b;
    int64_t order = (x < y) + 2 * (x <= y) + 4 * (a > b) + 8 * (a >= b);
    return results[0] == order && results[1] == (y < x ? y : x) &&
           (uint64_t)results[2] == (b > a ? b : a) && (uint64_t)results[3] == a * b;
}

static void ramps_may_cross_and_wrap(void) {
    kernel_instance *kernel =
        test_kernel("kernel k(p: i64[], out: i64[,])\n"
                    "  var i: i64, x: i64, y: i64, a: u64, b: u64\n"
                    "  global_id 0  set $i\n"
                    "  $i $p 0 load mul $p 1 load add  dup set $x  convert u64 set $a\n"
                    "  $p 2 load $i mul $p 3 load sub  dup set $y  bitcast u64 set $b\n"
                    "  $out $i 0  1 0 $x $y lt select  2 0 $x $y le select add\n"
                    "             4 0 $a $b gt select add  8 0 $a $b ge select add  store\n"
                    "  $out $i 1  $x $y min  store\n"
                    "  $out $i 2  $a $b max convert i64  store\n"
                    "  $out $i 3  $x $y mul  store\n"
                    "end",
                    "vm");
    static const int64_t choices[] = {0,         1,         -1,          255, INT64_MAX - 99,
                                      INT64_MIN, 1LL << 56, -(1LL << 57)};
    enum { N = COUNT(choices), LENGTH = 257 };
    int64_t p[4], out[LENGTH][4];
    bind_words(kernel, "p", p, COUNT(p));
    EXPECT_OK(kernel_bind_array(kernel, "out", kernel_view_2d(KERNEL_I64, out, LENGTH, 4)));
    int wrong = 0;
    for (int n = 0; n < N * N * N * N; n++) {
        for (int k = 0, rest = n; k < COUNT(p); k++, rest /= N)
            p[k] = choices[rest % N];
        run(kernel, kernel_range_1d(LENGTH));
        for (uint64_t i = 0; i < LENGTH; i++)
            wrong += !ramps_agree(out[i], i * (uint64_t)p[0] + (uint64_t)p[1],
                                  i * (uint64_t)p[2] - (uint64_t)p[3]);
    }
    EXPECT_INT(wrong, 0);
    kernel_free(kernel);
}

static int64_t wander(int64_t i) {
    int64_t n = i + 1, steps = 0;
    for (; n != 1; steps++) {
        if (n % 2 == 0)
            n /= 2;
        else if (n > 1000)
            return 7 + -steps * n;
        else if (n == 13)
            break;
        else
            n = 3 * n + 1;
    }
    return 7 + steps * n;
}

/* The break and the return leave values of outer regions behind on the stack. */
static void lanes_part_and_meet_again(void) {
    check_outputs(test_kernel("function walk(n: i64) -> i64, i64\n"
                              "  var steps: i64\n"
                              "  loop\n"
                              "    $n 1 eq break_if\n"
                              "    $steps 1 add\n"
                              "    $n 2 rem 0 eq if\n"
                              "      $n 2 div set $n\n"
                              "    else\n"
                              "      $n 1000 gt if  $steps neg $n return  end\n"
                              "      $n 13 eq if  break  end\n"
                              "      $n 3 mul 1 add set $n\n"
                              "    end\n"
                              "    set $steps\n"
                              "  end\n"
                              "  $steps $n\n"
                              "end\n"
                              "kernel k(out: i64[])\n"
                              "  $out global_id 0  7 global_id 0 1 add call walk mul add  store\n"
                              "end",
                              "vm"),
                  wander);
}

enum { VARIABLES = 70 }; /* more than may wait to be merged, and than a frame has constants */

static int64_t late_sum(int64_t i) {
    int64_t sum = 0;
    for (int64_t v = 0; v < VARIABLES; v++)
        sum += (v + 1) * (i % 11 ? (i % 11) << v % 40 : 0);
    return sum;
}

/* Each variable gets a uniform value on each trip, and some outgrow narrow lanes. */
static void lanes_that_leave_a_loop_keep_their_variables(void) {
    char code[8192];
    FILE *text = fmemopen(code, sizeof code, "w");
    if (!text)
        abort();
    fprintf(text, "kernel k(out: i64[])  var trip: i64");
    for (int v = 0; v < VARIABLES; v++)
        fprintf(text, ", v%d: i64", v);
    fprintf(text, "\nloop  $trip global_id 0 11 rem ge break_if  $trip 1 add set $trip\n");
    for (int v = 0; v < VARIABLES; v++)
        fprintf(text, "$trip %d shl set $v%d\n", v % 40, v);
    fprintf(text, "end  $out global_id 0  0\n");
    for (int v = 0; v < VARIABLES; v++)
        fprintf(text, "$v%d %d mul add\n", v, v + 1);
    fprintf(text, "store end");
    fclose(text);
    check_outputs(test_kernel(code, "vm"), late_sum);
}

static int64_t carried(int64_t i) {
    int64_t a = 1, b = 2, last = 0, own, sum = 0;
    for (int64_t trip = 0; trip < 6; trip++) {
        if ((i + trip) % 3 == 0)
            continue;
        sum += last;
        last = own = trip;
        if (i % 2)
            own = -own;
        int64_t old = a;
        a = b + own, b = old;
    }
    return 10000 * sum + 100 * a + b;
}

/* `last` appears in one arm alone, as `own` does, but is read there before it is set. And `a` is on
 * the stack when it changes. */
static void variables_outlive_their_arms(void) {
    check_outputs(test_kernel("kernel k(out: i64[])\n"
                              "  var a: i64, b: i64, last: i64, own: i64, sum: i64, trip: i64\n"
                              "  1 set $a  2 set $b\n"
                              "  loop  $trip 6 ge break_if\n"
                              "    global_id 0 $trip add 3 rem 0 ne if\n"
                              "      $sum $last add set $sum  $trip set $last  $trip set $own\n"
                              "      global_id 0 2 rem 0 ne if  $own neg set $own  end\n"
                              "      $a  $b $own add set $a  set $b\n"
                              "    end\n"
                              "    $trip 1 add set $trip\n"
                              "  end\n"
                              "  $out global_id 0  $sum 10000 mul $a 100 mul add $b add  store\n"
                              "end",
                              "vm"),
                  carried);
}

static int64_t wrapped(int64_t i) {
    int64_t index = i - 3000, from_end = index + 1500;
    return (index < 0 && from_end >= 0 ? from_end : index) +
           100000 * (index < 1 && from_end >= 0 ? from_end : index);
}

/* The second select only looks like the first. */
static void negative_indices_count_from_the_end(void) {
    check_outputs(test_kernel("kernel k(out: i64[])\n"
                              "  var i: i64, w: i64\n"
                              "  global_id 0 3000 sub set $i  $i 1500 add set $w\n"
                              "  $out global_id 0\n"
                              "  $w $i  $i 0 lt $w 0 ge and  select\n"
                              "  $w $i  $i 1 lt $w 0 ge and  select  100000 mul add  store\n"
                              "end",
                              "vm"),
                  wrapped);
}

static int64_t itself(int64_t i) {
    return i;
}

/* (1 + 2^-30)^2 rounds to 1 + 2^-29, so each sum is 0 unless it is fused. Each operand is uniform
 * in some sums, and has lanes in others. */
static void a_product_is_rounded_before_it_is_added(void) {
    check_outputs(
        test_kernel("kernel k(out: i64[])\n"
                    "  var x: f64, xs: f64, c: f64, cs: f64\n"
                    "  0x1.00000004p0 set $x  -0x1.00000008p0 set $c\n"
                    "  global_id 0 convert f64 0.0 mul  dup $x add set $xs  $c add set $cs\n"
                    "  $out global_id 0\n"
                    "  $xs $xs mul $cs add abs  $cs $x $xs mul add abs add\n"
                    "  $xs $xs mul $c add abs add  $c $xs $x mul add abs add\n"
                    "  $x $x mul $cs add abs add  $x $x mul $c add abs add\n"
                    "  0.0 eq convert i64 global_id 0 mul store\n"
                    "end",
                    "vm"),
        itself);
}

static int64_t fibonacci(int64_t i) {
    static const int64_t numbers[] = {0, 1, 1, 2, 3, 5, 8, 13, 21, 34, 55};
    return numbers[i % COUNT(numbers)];
}

static void lanes_recurse_to_different_depths(void) {
    check_outputs(test_kernel("function fib(n: i64) -> i64\n"
                              "  $n 2 lt if  $n return  end\n"
                              "  $n 1 sub call fib  $n 2 sub call fib  add\n"
                              "end\n"
                              "kernel k(out: i64[])\n"
                              "  $out global_id 0  global_id 0 11 rem call fib  store\n"
                              "end",
                              "vm"),
                  fibonacci);
}

static void library_calls_do_not_count_towards_depth(void) {
    kernel_instance *kernel = test_kernel("function down(n: i64)\n"
                                          "  $n 1 floor_div 1 gt if\n"
                                          "    $n 1 sub call down\n"
                                          "  end\n"
                                          "end\n"
                                          "kernel k()  global_id 0 call down  end",
                                          "vm");
    run(kernel, (kernel_range){1, {11}, {990}, {0}});
    EXPECT_ERROR(kernel_execute(kernel, (kernel_range){1, {12}, {990}, {0}}), KERNEL_ERROR_DEPTH,
                 "test.kca:3:");
    EXPECT_INT(kernel_last_error()->item[0], 1001);
    kernel_free(kernel);
}

enum { TABLE = 20 };

/* The length and the last element of table[start:TABLE][::n], where table[k] is k or 100 + k. */
static int64_t view_summary(int64_t i) {
    int64_t start = i % 7, n = i % 5 < 2 ? i % 5 - 2 : i % 5 - 1, length = 0, last = 0;
    for (int64_t k = n > 0 ? start : TABLE - 1; k >= start && k < TABLE; k += n, length++)
        last = k;
    return 1000 * length + last + (i % 3 ? 0 : 100);
}

static void references_differ_between_lanes(void) {
    kernel_instance *kernel = test_kernel(
        "kernel k(low: i64[], high: i64[], out: i64[])\n"
        "  var i: i64, n: i64, view: i64[]\n"
        "  global_id 0  set $i\n"
        "  $i 5 rem 2 sub  dup 0 ge convert i64 add  set $n\n"
        "  $low $high $i 3 rem 0 ne select  $i 7 rem 20 slice 0  set $view\n"
        "  $n 1 ne if  $view $n step 0  set $view  end\n"
        "  $out $i  $view extent 0 1000 mul  $view $view extent 0 1 sub load  add  store\n"
        "end",
        "vm");
    int64_t low[TABLE], high[TABLE];
    for (int k = 0; k < TABLE; k++) {
        low[k] = k;
        high[k] = 100 + k;
    }
    bind_words(kernel, "low", low, TABLE);
    bind_words(kernel, "high", high, TABLE);
    check_outputs(kernel, view_summary);
}

static int64_t guarded_quotient(int64_t i) {
    return i % 3 ? 12 / (i % 3) : 0;
}

static void inactive_lanes_neither_trap_nor_store(void) {
    check_outputs(
        test_kernel("kernel k(out: i64[])\n"
                    "  var r: i64, view: i64[]\n"
                    "  global_id 0 3 rem  set $r\n"
                    "  $r 0 ne if\n"
                    "    $r 0 gt assert \"inactive\"\n"
                    "    $out $r step 0  0 $r 1 sub slice 0  drop\n"
                    "    $out set $view\n"
                    "    $view global_id 0  12 $r div  $view global_id 0 load add  store\n"
                    "  end\n"
                    "end",
                    "vm"),
        guarded_quotient);
}

static void a_trap_in_the_library_names_the_calling_line(void) {
    kernel_instance *kernel = test_kernel("kernel k()\n"
                                          "  1 global_id 1 70 sub\n"
                                          "  floor_mod\n"
                                          "  drop\n"
                                          "end",
                                          "vm");
    EXPECT_ERROR(kernel_execute(kernel, kernel_range_2d(1, 100)), KERNEL_ERROR_DIVISION,
                 "test.kca:3:");
    EXPECT_INT(kernel_last_error()->item[1], 70);
    kernel_free(kernel);
}

TEST_MAIN(TEST(each_item_runs_once_whatever_the_shape), TEST(ramps_may_cross_and_wrap),
          TEST(lanes_part_and_meet_again), TEST(lanes_that_leave_a_loop_keep_their_variables),
          TEST(variables_outlive_their_arms), TEST(a_product_is_rounded_before_it_is_added),
          TEST(negative_indices_count_from_the_end), TEST(lanes_recurse_to_different_depths),
          TEST(library_calls_do_not_count_towards_depth), TEST(references_differ_between_lanes),
          TEST(inactive_lanes_neither_trap_nor_store),
          TEST(a_trap_in_the_library_names_the_calling_line))
