/* What hopeful code makes of loops, and the near misses that it must leave alone. */
#include "tests/translator/fixture.h"

#include "fallback/jit/bets.h"
#include "fallback/jit/runtime.h"
#include "fallback/jit/spread.h"
#include "fallback/jit/widen.h"

#include <stdio.h>
#include <stdlib.h>

#define LOOP(body) "loop $k $n ge break_if " body " $k 1 add set $k end "
#define KEEP_S "$out $x $s store "
#define KEEP_R "$out $x $r convert i64 $s add store "

/* For a typical launch, in which a few items find every array long enough. */
static ir_function typical(const char *qualifier, const char *body) {
    char text[1024];
    snprintf(text, sizeof text,
             "kernel k(a: i64[], u: u8[], f: f32[], out: i64[], n: i64) %s"
             " var x: i64, k: i64, s: i64, r: f32 global_id 0 set $x\n%s end",
             qualifier, body);
    ir_function f = translated(text);
    const vm_function *kernel = f.context->kernel;
    uint64_t *words = (uint64_t *)f.context->assumptions.words;
    words[VM_WORD_SIZE] = 100;
    for (uint32_t i = 0; i < kernel->parameter_count; i++) {
        const vm_variable *p = &kernel->variables.at[i];
        words[p->type.rank ? vm_extent_word(p, 0) : p->word] = p->type.rank ? 1000 : 100;
    }
    return f;
}

static ir_function after(ir_function f, ir_pass *pass) {
    ir_run(&f, pass);
    ir_run(&f, ir_promote_variables);
    ir_optimise(&f);
    EXPECT_OK(ir_status(f.context));
    return f;
}

static ir_function proved(const char *body) {
    return after(typical("", body), jit_prove_checks);
}

static int guards_in_loop(const char *body) {
    ir_function scalar = proved(body);
    ir_function f = jit_widen(&scalar, &(jit_schedule){0, 8, {1, 1, 1}}, JIT_HOPEFUL);
    EXPECT(count_within(&f, IR_LOAD_RUN, 3) + count_within(&f, IR_GATHER, 3) > 0);
    return count_within(&f, IR_GUARD, 3); /* the first two are over rows and batches */
}

static void a_proven_loop_has_no_guard(void) {
    EXPECT_INT(guards_in_loop(LOOP("$s $a $k $x add load add set $s") KEEP_S), 0);
    EXPECT_INT(guards_in_loop(LOOP("$s $a $n $k sub load add set $s") KEEP_S), 0);
    EXPECT_INT(guards_in_loop(LOOP("$s $a $u $k load convert i64 load add set $s") KEEP_S), 0);
    EXPECT_INT(guards_in_loop(LOOP("$s $a $a $k load load add set $s") KEEP_S), 1);
}

static void a_proof_that_the_typical_launch_fails_is_not_made(void) {
    ir_function f = proved(LOOP("$k 0 gt if $s $a $k 1 sub load add set $s end") KEEP_S);
    EXPECT_INT(count_within(&f, IR_CHECK, 1), 1);
}

static bool spreads(const char *qualifier, const char *body) {
    ir_function f = after(after(typical(qualifier, body), jit_prove_checks), jit_spread_loops);
    return ir_contains(&f, IR_SPREAD);
}

static void reductions_and_searches_are_spread(void) {
    EXPECT(spreads("", LOOP("$s $a $k load add set $s") KEEP_S));
    EXPECT(spreads("", LOOP("$a $k load $s max set $s") KEEP_S));
    EXPECT(spreads("", LOOP("$u $k load 0u8 gt if $s $a $k load sub set $s end") KEEP_S));
    EXPECT(spreads("", LOOP("$f $k load $r gt if $f $k load set $r $k set $s end") KEEP_R));
    EXPECT(spreads("", LOOP("$a $k load $x eq break_if") "$out $x $k store"));
    EXPECT(spreads("", LOOP("$out $k $a $k load store")));
    EXPECT(spreads("fastmath", LOOP("$r $f $k load add 1f32 add set $r") KEEP_R));
    EXPECT(spreads("", LOOP("$r $f $k load add set $r") KEEP_R)); /* in turn */
}

static void loops_whose_order_matters_are_not(void) {
    EXPECT(!spreads("", LOOP("$r $f $k load add 1f32 add set $r") KEEP_R));
    EXPECT(!spreads("", LOOP("$a $k load $s sub set $s") KEEP_S));
    EXPECT(!spreads("", LOOP("$s 3 mul $a $k load add set $s") KEEP_S));
    EXPECT(!spreads("", LOOP("$s $a $k load add set $s $out $k $s store")));
    EXPECT(!spreads("", LOOP("$s $a $k load add set $s $s 99 gt break_if") KEEP_S));
    EXPECT(!spreads("", LOOP("$f $k load $r ge if $f $k load set $r $k set $s end") KEEP_R));
    EXPECT(!spreads("", LOOP("$f $k load $r gt if $f $k load set $r $s 1 add set $s end") KEEP_R));
    EXPECT(!spreads("", LOOP("$out $k 1 add $out $k load store")));
    EXPECT(!spreads("", LOOP("$out $k 2 div $k store")));
    EXPECT(!spreads("", LOOP("$out $k 1 store $a $k load $x eq break_if")));
}

static int stores_in_loop(const char *body) {
    ir_function f = after(proved(body), ir_keep_elements);
    return count_within(&f, IR_STORE, 1);
}

static void an_element_is_kept_if_every_trip_stores_it_and_no_other(void) {
    EXPECT_INT(stores_in_loop(LOOP("$out $x $out $x load $a $k load add store")), 0);
    EXPECT_INT(stores_in_loop(LOOP("$out $x $out $k load store")), 1);
    EXPECT_INT(stores_in_loop(LOOP("$a $k load 0 gt if $out $x $k store end")), 1);
}

#define TWO_BYTES "$u $x load convert i64 $u 0 load convert i64 add set $s "

static int capped_sums(const char *body) {
    ir_function f = after(typical("", body), ir_saturate);
    return count_of(&f, IR_ADD_CAPPED);
}

static void bytes_saturate_only_if_their_excess_is_ignored(void) {
    EXPECT_INT(capped_sums(TWO_BYTES "$out $x $s 255 min store"), 1);
    EXPECT_INT(capped_sums(TWO_BYTES "$out $x $s 3 eq convert i64 store"), 1);
    EXPECT_INT(capped_sums(TWO_BYTES "$out $x $s 256 min store"), 0);
    EXPECT_INT(capped_sums(TWO_BYTES "$out $x $s 255 eq convert i64 store"), 0);
    EXPECT_INT(capped_sums(TWO_BYTES "$out $x $s 255 min $s add store"), 0);
}

static bool overlaps(const char *body) {
    ir_function f = typical("", body);
    jit_request request = {
        .kernel = f.context->kernel, .assumptions = f.context->assumptions, .size = {1024, 1, 1}};
    jit_program *program = jit_prepare(&request, JIT_LONGEST_COMPILE);
    bool answer = EXPECT(program) && ((const jit_code *)program)->overlaps;
    jit_release(program);
    return answer;
}

/* Hopeful code never loads the element, but another thread may be running the other code. */
static void items_that_read_their_output_never_run_twice(void) {
    unsetenv("KERNELCAST_SCHEDULE");
    EXPECT(overlaps(LOOP("$s $a $k load add set $s") KEEP_S));
    EXPECT(!overlaps(KEEP_S LOOP("$out $x $out $x load $a $k load add store")));
}

TEST_MAIN(TEST(a_proven_loop_has_no_guard), TEST(a_proof_that_the_typical_launch_fails_is_not_made),
          TEST(reductions_and_searches_are_spread), TEST(loops_whose_order_matters_are_not),
          TEST(an_element_is_kept_if_every_trip_stores_it_and_no_other),
          TEST(bytes_saturate_only_if_their_excess_is_ignored),
          TEST(items_that_read_their_output_never_run_twice))
