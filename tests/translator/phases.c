/* The shape of a kernel that is cut into phases. The random kernels show that it is right; these,
 * that it does no more than it must. */
#include "tests/translator/fixture.h"

#include "support/error.h"

#define HEAD                                                  \
    "kernel k(a: f32[], out: f32[], n: i64) local t: f32[64]" \
    " var me: i64, k: i64, s: f32 local_id 0 set $me\n"

static ir_function cut(const char *text) {
    ir_function f = translated(text);
    EXPECT_OK(ir_cooperate(&f));
    return f;
}

static void indices_are_derived_and_data_is_kept(void) {
    ir_function f = cut(HEAD "$t $me $a $me load dup set $s store  barrier"
                             " $out $me  $t 63 $me sub load $s add  store end");
    EXPECT_INT(count_of(&f, IR_PHASE), 2);
    EXPECT_INT(f.context->cells.count, 1);
    EXPECT_INT(f.context->cells.at[0], KERNEL_F32);
}

static void a_loop_that_all_leave_together_needs_no_vote(void) {
    ir_function f = cut(HEAD "loop $k $a 0 load convert i64 ge break_if  $t $me $s store barrier"
                             " $s $t 0 load add set $s barrier  $k 1 add set $k end"
                             " $out $me $s store end");
    EXPECT_INT(count_of(&f, IR_GROUP_ANY), 0);
    EXPECT_INT(count_within(&f, IR_PUT, 1), 2); /* the sum in place, and its copy on leaving */
}

static void a_loop_that_items_leave_apart_asks_the_group(void) {
    ir_function f = cut(HEAD "loop $k $me ge break_if barrier $k 1 add set $k end end");
    EXPECT_INT(count_within(&f, IR_GROUP_ANY, 1), 1);
    /* Memory that the kernel writes may hold another value for each item that reads it. */
    f = cut(HEAD "$out 0 1f32 store loop $k $out 1 load convert i64 ge break_if barrier"
                 " $k 1 add set $k end end");
    EXPECT_INT(count_within(&f, IR_GROUP_ANY, 1), 1);
}

static void only_a_scan_after_some_have_left_counts_the_items(void) {
    ir_function f = cut(HEAD "$out $me $a $me load group_reduce add store"
                             " $me 0 ne if return end $out 0 0f32 store end");
    EXPECT_INT(count_of(&f, IR_RANK) + count_of(&f, IR_GROUP_ANY), 0);
    f = cut(HEAD "$me $n ge if return end $out $me $a $me load group_reduce add store end");
    EXPECT_INT(count_of(&f, IR_RANK), 1);
    EXPECT_INT(count_within(&f, IR_RANK, 1), 0);
}

static void a_chain_that_is_the_same_for_all_is_made_once(void) {
    enum { LINKS = 20 };
    char text[2048] = HEAD;
    for (int i = 0; i < LINKS; i++)
        text_append(text, sizeof text, "$a $k load convert i64 set $k $out $k $s store barrier\n");
    text_append(text, sizeof text, "end");
    ir_function f = cut(text);
    EXPECT(count_of(&f, IR_LOAD) <= 2 * LINKS);
}

static int atomics_left(const char *body) {
    char text[512];
    snprintf(text, sizeof text,
             "kernel k(a: i32[,,], n: i64) var x: i64, y: i64, z: i64"
             " global_id 0 set $x global_id 1 set $y global_id 2 set $z %s end",
             body);
    ir_function f = translated(text);
    return count_of(&f, IR_ATOMIC);
}

static void an_element_that_one_item_owns_needs_no_atomic(void) {
#define BUMP(indices) " $a " indices " 1i32 atomic_add drop "
    EXPECT_INT(atomics_left(BUMP("$z $y $x")), 0);
    EXPECT_INT(atomics_left(BUMP("$x $y $z 2 mul") BUMP("$x $y $z 2 mul 1 add")), 0);
    EXPECT_INT(atomics_left(BUMP("$x $y $z 2 mul") BUMP("$x $y $z 2 mul 2 add")), 2);
    EXPECT_INT(atomics_left(BUMP("$z $y $x") BUMP("$y $z $x")), 2);
    EXPECT_INT(atomics_left(BUMP("0 $y $x")), 1);
    EXPECT_INT(atomics_left(BUMP("$z $y $x $y add")), 1);
    EXPECT_INT(atomics_left(BUMP("$n $a extent 2 slice 2 $z $y $x")), 1);
    EXPECT_INT(atomics_left("$a $z $y $x 1i32 atomic_add relaxed system drop"), 1);
}

TEST_MAIN(TEST(a_chain_that_is_the_same_for_all_is_made_once),
          TEST(indices_are_derived_and_data_is_kept),
          TEST(a_loop_that_all_leave_together_needs_no_vote),
          TEST(a_loop_that_items_leave_apart_asks_the_group),
          TEST(only_a_scan_after_some_have_left_counts_the_items),
          TEST(an_element_that_one_item_owns_needs_no_atomic))
