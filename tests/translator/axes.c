/* The gaits of values, and the divergence of regions. */
#include "tests/translator/fixture.h"

#include "translator/axes.h"

enum { X = 1, Y = 2, ALL_AXES = 7 };

static const ir_axes *analyse(const char *body, ir_function *f) {
    char text[512];
    snprintf(text, sizeof text,
             "kernel k(a: i64[], out: i64[], n: i64) var x: i64, y: i64, k: i64\n"
             "global_id 0 set $x global_id 1 set $y $out 0 %s store end",
             body);
    *f = translated(text);
    return ir_analyse_axes(f, ALL_AXES, NULL);
}

static void values_have_their_gaits(void) {
    static const struct {
        const char *value;
        ir_gait gait;
        int stride;
        unsigned varies;
    } cases[] = {
        {"$n 3 mul", IR_STILL, 0, 0},
        {"$a $y load", IR_STILL, 0, Y},
        {"$x", IR_LINEAR, 1, X},
        {"$n $x 3 mul sub", IR_LINEAR, -3, X},
        {"$y $n mul $x 2 shl add", IR_LINEAR, 4, X | Y},
        {"$x $n mul", IR_IRREGULAR, 0, X},
        {"$a $x load", IR_IRREGULAR, 0, X},
        {"$x 1 sub 0 max $n min", IR_MOSTLY_LINEAR, 1, X},
        {"$x convert i32 convert i64", IR_MOSTLY_LINEAR, 1, X},
        {"$x convert u8 convert i64", IR_IRREGULAR, 0, X},
        {"$x $n rem", IR_MOSTLY_LINEAR, 1, X},
        {"$x $n div", IR_MOSTLY_LINEAR, 0, X},
        {"$x 2 div", IR_IRREGULAR, 0, X},
        {"$n $x 1 sub $x 0 eq select", IR_MOSTLY_LINEAR, 1, X},
        {"$x set $k loop $a $y load 0 eq break_if $k $n add set $k end $k", IR_IRREGULAR, 0, X | Y},
        {"$x set $k loop $a $n load 0 eq break_if $k $n add set $k end $k", IR_LINEAR, 1, X},
        {"loop $k $x ge break_if $k 1 add set $k end $k", IR_IRREGULAR, 0, X},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        ir_function f;
        const ir_axes *of = analyse(cases[i].value, &f);
        ir_axes value = of[ir_operand(&f, last_of(&f, IR_STORE), 2)];
        expect(value.along[0].gait == cases[i].gait && value.along[0].stride == cases[i].stride &&
                   value.varies == cases[i].varies,
               cases[i].value, __FILE__, __LINE__);
    }
}

static void a_counter_is_still_inside_a_divergent_loop(void) {
    ir_function f;
    const ir_axes *of = analyse("loop $k $x ge break_if $k 1 add set $k end $k", &f);
    EXPECT_INT(of[last_of(&f, IR_LOOP)].varies, X);
    EXPECT_INT(of[last_of(&f, IR_ARGUMENT)].varies, 0);
}

static void a_break_past_a_loop_leaves_it_uniform(void) {
    ir_function f;
    const ir_axes *of =
        analyse("block @found loop $k $n ge break_if $a $k load $y eq break_if @found "
                "$k 1 add set $k end -1 set $k end $k",
                &f);
    EXPECT_INT(of[last_of(&f, IR_LOOP)].varies, 0);
    EXPECT_INT(of[last_of(&f, IR_LOOP)].escapes, Y);
    EXPECT_INT(of[last_of(&f, IR_BLOCK)].varies, Y);
}

TEST_MAIN(TEST(values_have_their_gaits), TEST(a_counter_is_still_inside_a_divergent_loop),
          TEST(a_break_past_a_loop_leaves_it_uniform))
