/* Each pass does its job, and leaves alone what it must. */
#include "tests/translator/fixture.h"

#include "translator/loops.h"

#include <stdlib.h>

#define KERNEL(body)                                                                              \
    "kernel k(a: i64[], out: i64[], n: i64) var i: i64, k: i64, s: i64 global_id 0 set $i\n" body \
    "\nend"
#define COUNT_TO(limit, body) "loop $k " limit " ge break_if " body " $k 1 add set $k end "

static void constants_fold_through_calls_and_branches(void) {
    ir_function f =
        translated("function f(x: i64) -> i64 $x 3 lt if $x 2 mul return end 0 end\n" KERNEL(
            "$out $i  2 call f -7 2 floor_div add  store"));
    EXPECT(ir_equals(&f, ir_operand(&f, last_of(&f, IR_STORE), 2), 0));
    EXPECT_INT(count_of(&f, IR_IF) + count_of(&f, IR_BLOCK) + count_of(&f, IR_ASSERT), 0);
}

static void float_algebra_is_left_alone(void) {
    ir_function f = translated("kernel k(out: f32[], x: f32)"
                               "  $out 0  $x 0f32 add 1f32 add 2f32 add  store end");
    EXPECT_INT(count_of(&f, KERNEL_OP_ADD), 3);
}

static void loads_are_shared_only_if_nothing_writes_them(void) {
    ir_function f = translated(KERNEL("$out $i  $a $i load $a $i load add  store"));
    EXPECT_INT(count_of(&f, IR_LOAD), 1);
    EXPECT_INT(count_of(&f, IR_CHECK), 2);
    f = translated(
        KERNEL("$out $i load  $out $n 1 store  $out $i load add set $s  $out $i $s store"));
    EXPECT_INT(count_of(&f, IR_LOAD), 2);
}

static void dead_values_go_but_their_checks_stay(void) {
    ir_function f = translated(KERNEL(COUNT_TO("$n", "$s $a $k load $n div add set $s")));
    EXPECT_INT(count_of(&f, IR_LOAD) + count_of(&f, KERNEL_OP_DIV), 0);
    EXPECT_INT(count_of(&f, IR_ARGUMENT), 1);
    EXPECT_INT(count_of(&f, IR_CHECK), 1);
    EXPECT_INT(count_of(&f, IR_ASSERT), 1);
}

static void small_ifs_become_selects(void) {
    ir_function f =
        translated(KERNEL("$i $n lt if $i set $s else $n 1 add set $s end $out $i $s store"));
    EXPECT_INT(count_of(&f, IR_IF), 0);
    EXPECT_INT(count_of(&f, KERNEL_OP_SELECT), 1);
    f = translated(KERNEL("$i $n lt if $a $i load set $s end $out $i $s store"));
    EXPECT_INT(count_of(&f, IR_IF), 1);
}

static void invariants_leave_loops_but_checks_do_not(void) {
    ir_function f = translated(
        KERNEL(COUNT_TO("$n", "$s $i $n xor add $a $i load add set $s") "$out $i $s store"));
    EXPECT_INT(count_of(&f, KERNEL_OP_XOR), 1);
    EXPECT_INT(count_within(&f, KERNEL_OP_XOR, 1), 0);
    EXPECT_INT(count_within(&f, IR_CHECK, 1), 1);
    EXPECT_INT(count_within(&f, IR_LOAD, 1), 1);
}

static void only_short_constant_loops_unroll(void) {
    const struct {
        const char *text;
        int loops, loads;
    } cases[] = {
        {KERNEL(COUNT_TO("5", "$s $a $k load add set $s") "$out $i $s store"), 0, 5},
        {KERNEL(COUNT_TO("5000", "$s $a $k load add set $s") "$out $i $s store"), 1, 1},
        {KERNEL(COUNT_TO("$n", "$s $a $k load add set $s") "$out $i $s store"), 1, 1},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        ir_function f = translated(cases[i].text);
        ir_run(&f, ir_unroll);
        EXPECT_INT(count_of(&f, IR_LOOP), cases[i].loops);
        EXPECT_INT(count_of(&f, IR_LOAD), cases[i].loads);
    }
}

static void the_checker_finds_broken_rules(void) {
    const char *text = KERNEL(COUNT_TO("$n", "$s $a $k load add set $s") "$out $i $s store");
    ir_value where;
    ir_function f = translated(text);
    EXPECT(!ir_check(&f, &where));
    ir_value store = last_of(&f, IR_STORE);
    f.operands.at[ir_at(&f, store)->first + 2] = last_of(&f, IR_LOAD);
    EXPECT_CONTAINS(ir_check(&f, &where), "only as a result");
    EXPECT_INT(where, store);

    f = translated(text);
    f.code.at[last_of(&f, IR_REPEAT)].count--;
    EXPECT_CONTAINS(ir_check(&f, &where), "as many values");
    f = translated(text);
    f.code.at[last_of(&f, IR_LOAD)].type.element = KERNEL_F32;
    EXPECT_CONTAINS(ir_check(&f, &where), "agree in type");
}

/* Each function calls the one before it twice. */
static void inlining_without_end_is_declined(void) {
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    fputs("function f0(x: i64) -> i64 $x $x mul end\n", out);
    for (int i = 1; i < 60; i++)
        fprintf(out, "function f%d(x: i64) -> i64 $x call f%d call f%d end\n", i, i - 1, i - 1);
    fputs("kernel k(out: i64[]) $out 0 global_id 0 call f59 store end", out);
    fclose(out);
    kernel_instance *kernel = test_kernel(text, NULL);
    EXPECT(!kernel_translate(kernel, KERNEL_FORM_IR));
    EXPECT_ERROR(kernel_last_error()->status, KERNEL_ERROR_UNIT, "too large");
    kernel_free(kernel);
    free(text);
}

static void a_counter_is_never_negative(void) {
    ir_function f = translated("kernel k(a: f32[], out: f32[], n: i64) var k: i64, s: f32\n"
                               "loop $k $n ge break_if"
                               "  $s $a  $k $a extent 0 add $k $k 0 lt select  load add set $s"
                               "  $s $k 4 floor_div convert f32 add set $s  $k 1 add set $k end"
                               " $out  $n $out extent 0 add $n $n 0 lt select  $s store end");
    EXPECT_INT(count_within(&f, KERNEL_OP_SELECT, 1), 0);
    EXPECT_INT(count_of(&f, KERNEL_OP_SELECT), 1);
    EXPECT_INT(count_of(&f, KERNEL_OP_DIV), 0);
}

static int accesses_once_dissolved(const char *index) {
    char text[256];
    snprintf(text, sizeof text,
             "kernel k(out: f32[], n: i64) private v: f32[3] $v 1 2f32 store"
             " $out 0 $v %s load store end",
             index);
    ir_function f = translated(text);
    ir_run(&f, ir_unroll);
    ir_optimise(&f);
    ir_run(&f, ir_dissolve_privates);
    EXPECT_OK(ir_status(f.context));
    return count_of(&f, IR_LOAD) + count_of(&f, IR_STORE);
}

static void a_short_private_array_becomes_variables(void) {
    EXPECT_INT(accesses_once_dissolved("2"), 1);
    EXPECT_INT(accesses_once_dissolved("$n"), 6);
}

static kernel_type type_of_sum(const char *types, const char *use) {
    char text[256];
    snprintf(text, sizeof text,
             "kernel k(%s) var i: i64 global_id 0 set $i $out $i"
             " $a $i load convert i64  $b $i load convert i64  xor 7 mul %s store end",
             types, use);
    ir_function f = translated(text);
    f.context->lane_axes = 1;
    ir_run(&f, ir_narrow);
    ir_run(&f, ir_remove_dead);
    return ir_type_of(&f, last_of(&f, KERNEL_OP_XOR)).element;
}

static void data_is_as_narrow_as_its_bounds_or_its_users_allow(void) {
    EXPECT_INT(type_of_sum("a: u8[], b: u8[], out: bool[]", "3 eq"), KERNEL_U8);
    EXPECT_INT(type_of_sum("a: i32[], b: i32[], out: u8[]", "convert u8"), KERNEL_I8);
    EXPECT_INT(type_of_sum("a: i64[], b: i32[], out: u8[]", "8 shr convert u8"), KERNEL_I64);
}

/* Whether the loop that adds to $s is seen to count. */
static bool counts(const char *text) {
    ir_function f = translated(text);
    return ir_count_loop(&f, last_of(&f, IR_LOOP)).counter != 0;
}

#define UNTIL_N(body) KERNEL("loop $k $n ge break_if " body " end $out $i $s store")
#define ADD "$s $a $k load add set $s "

static void a_counter_is_one_value_whichever_way_a_trip_goes(void) {
    EXPECT(counts(UNTIL_N("block $k $i xor set $s $k 1 add set $k $k $i eq break_if " ADD "end")));
    EXPECT(counts(UNTIL_N("$k $i lt if " ADD "$k 1 add set $k else $k 1 add set $k end")));
    EXPECT(!counts(UNTIL_N("$k $i lt if " ADD "$k 1 add set $k else $k 2 add set $k end")));
}

TEST_MAIN(TEST(a_counter_is_one_value_whichever_way_a_trip_goes),
          TEST(data_is_as_narrow_as_its_bounds_or_its_users_allow),
          TEST(a_short_private_array_becomes_variables), TEST(a_counter_is_never_negative),
          TEST(constants_fold_through_calls_and_branches), TEST(float_algebra_is_left_alone),
          TEST(loads_are_shared_only_if_nothing_writes_them),
          TEST(dead_values_go_but_their_checks_stay), TEST(small_ifs_become_selects),
          TEST(invariants_leave_loops_but_checks_do_not), TEST(only_short_constant_loops_unroll),
          TEST(the_checker_finds_broken_rules), TEST(inlining_without_end_is_declined))
