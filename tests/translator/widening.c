/* The shape of the JIT's code. The random kernels show that it is right; these, that it is wide. */
#include "tests/translator/fixture.h"

#include "fallback/jit.h"
#include "fallback/jit/bets.h"
#include "fallback/jit/versions.h"
#include "fallback/jit/widen.h"

#include <stdlib.h>

#define IDS "var x: i64, y: i64, k: i64, s: f32 global_id 0 set $x global_id 1 set $y\n"

static const char product[] =
    "kernel k(a: f32[,], b: f32[,], c: f32[,])" IDS "loop $k $a extent 1 ge break_if"
    "  $s $a $y $k load $b $k $x load mul add set $s  $k 1 add set $k end $c $y $x $s store end";

static ir_function widened(const char *text, jit_schedule schedule, jit_mode mode) {
    ir_function scalar = translated(text), f = jit_widen(&scalar, &schedule, mode);
    EXPECT_OK(ir_status(f.context));
    return f;
}

static ir_value first_store(const ir_function *f) {
    ir_value v = 1, last = last_of(f, IR_STORE_RUN);
    while (v < last && ir_at(f, v)->op != IR_STORE_RUN)
        v++;
    return v;
}

static void values_are_computed_along_their_own_axes(void) {
    ir_function f = widened(product, (jit_schedule){0, 8, {2, 4, 1}}, JIT_HOPEFUL);
    EXPECT_INT(count_of(&f, IR_LOAD_RUN), 2);
    EXPECT_INT(count_of(&f, IR_GATHER), 4);
    EXPECT_INT(ir_type_of(&f, last_of(&f, IR_GATHER)).lanes, 1);
    EXPECT_INT(count_of(&f, IR_STORE_RUN), 8);
    EXPECT_INT(count_of(&f, IR_ANY) + count_of(&f, KERNEL_OP_SELECT), 0);
}

static void a_clamped_index_is_a_run_with_a_fallback(void) {
    const char *text =
        "kernel k(a: f32[], out: f32[])" IDS "$out $x $a $x 1 sub 0 max load store end";
    jit_schedule schedule = {0, 8, {1, 1, 1}};
    ir_function f = widened(text, schedule, JIT_HOPEFUL);
    EXPECT_INT(count_of(&f, IR_LOAD_RUN), 1);
    EXPECT_INT(count_of(&f, IR_GATHER) + count_of(&f, IR_RAMP), 0);
    f = widened(text, schedule, JIT_GENERAL);
    EXPECT_INT(count_of(&f, IR_LOAD_RUN), 1);
    EXPECT_INT(count_of(&f, IR_GATHER), 1);
    EXPECT_INT(count_of(&f, IR_GUARD), 0);
}

static void no_batch_is_given_up_after_an_update_in_place(void) {
    ir_function f = widened("kernel k(a: f32[], b: f32[])" IDS "$a $x $a $x load 1f32 add store "
                            "$b $x 0f32 store end",
                            (jit_schedule){0, 8, {1, 1, 1}}, JIT_HOPEFUL);
    EXPECT(last_of(&f, IR_GUARD) < first_store(&f));
    EXPECT(last_of(&f, IR_CHECK_RUN) > first_store(&f));
}

/* After the update, a row's own check is masked, and so proves nothing of an inactive row. */
static void a_run_is_masked_unless_its_row_is_active(void) {
    ir_function f =
        widened("kernel k(a: f32[,], b: f32[,], n: i64)" IDS "$a $y $x $a $y $x load neg store "
                "$y $n lt if $a $y $x $b $y $x load store end end",
                (jit_schedule){0, 8, {1, 2, 1}}, JIT_HOPEFUL);
    ir_value masked = last_of(&f, IR_LOAD_RUN);
    while (masked &&
           (ir_at(&f, masked)->op != IR_LOAD_RUN || ir_is_const(&f, ir_operand(&f, masked, 2))))
        masked--;
    EXPECT(masked && ir_at(&f, ir_parent(&f, masked))->flags & IR_RARE);
}

static void a_border_test_is_a_bet_but_an_exit_from_a_loop_is_not(void) {
    jit_schedule schedule = {0, 8, {2, 2, 1}};
    ir_function f = widened("kernel k(a: f32[,], out: f32[,], n: i64)" IDS "$x 0 gt $y $n lt and if"
                            " $out $y $x $a $y $x 1 sub load store end end",
                            schedule, JIT_HOPEFUL);
    EXPECT_INT(count_of(&f, IR_ANY) + count_of(&f, IR_RAMP), 0);
    f = widened("kernel k(a: f32[], out: f32[])" IDS "loop $k $x ge break_if"
                " $s $a $k load add set $s $k 1 add set $k end $out $x $s store end",
                schedule, JIT_HOPEFUL);
    EXPECT_INT(count_within(&f, IR_ANY, 2), 1);
}

static void a_vector_is_loaded_at_its_use_unless_a_store_comes_first(void) {
    jit_schedule schedule = {0, 8, {4, 1, 1}};
    ir_function f = widened("kernel k(a: f32[], b: f32[], out: f32[])" IDS
                            "$out $x $a $x load $b $x load neg mul store end",
                            schedule, JIT_HOPEFUL);
    EXPECT_INT(ir_at(&f, last_of(&f, IR_LOAD_RUN) + 1)->op, KERNEL_OP_MUL);
    f = widened("kernel k(a: f32[], out: f32[])" IDS
                "$a $x load set $s  $a $x 0f32 store  $out $x $s neg store end",
                schedule, JIT_HOPEFUL);
    EXPECT(last_of(&f, IR_LOAD_RUN) < first_store(&f));
}

static void a_ring_buffer_is_read_in_runs(void) {
    ir_function f = widened("kernel k(a: f32[], out: f32[], n: i64)" IDS
                            "$out $x $a $x $n 1 sub and load store end",
                            (jit_schedule){0, 8, {1, 1, 1}}, JIT_HOPEFUL);
    EXPECT_INT(count_of(&f, IR_LOAD_RUN), 1);
    EXPECT_INT(count_of(&f, IR_GATHER), 0);
}

static void an_index_from_data_is_bet_not_to_count_from_the_end(void) {
    ir_function f = translated("kernel k(a: f32[], at: i64[], out: f32[])" IDS "$at $x load set $k"
                               " $out $x $a  $k $a extent 0 add $k $k 0 lt select  load store end");
    ir_run(&f, jit_bet_on_values);
    ir_run(&f, ir_remove_dead);
    EXPECT_INT(count_of(&f, KERNEL_OP_SELECT), 0);
}

static void a_batch_adds_to_one_element_once(void) {
    ir_function f =
        widened("kernel k(a: f32[], total: f32[])" IDS "$total 0 $a $x load atomic_add drop end",
                (jit_schedule){0, 8, {4, 1, 1}}, JIT_HOPEFUL);
    EXPECT_INT(count_of(&f, IR_UPDATE), 1);
    EXPECT_INT(ir_type_of(&f, last_of(&f, IR_UPDATE)).lanes, 1);
}

static void guarded_loads_leave_loops(void) {
    ir_function f = widened("kernel k(a: f32[], out: f32[], n: i64)" IDS "loop $k $n ge break_if"
                            "  $s $a $x load mul set $s  $k 1 add set $k end $out $x $s store end",
                            (jit_schedule){0, 8, {1, 1, 1}}, JIT_HOPEFUL);
    EXPECT_INT(count_within(&f, IR_LOAD_RUN, 2), 1);
    EXPECT_INT(count_within(&f, IR_LOAD_RUN, 3), 0);
    EXPECT_INT(count_within(&f, IR_POLL, 3), 1);
}

static jit_schedule chosen(const char *text) {
    ir_function f = translated(text);
    jit_schedule schedules[JIT_RIVALS];
    EXPECT_OK(jit_choose_schedules(&(jit_forms){f, {f, f}}, (int64_t[]){1000, 1000, 1}, schedules));
    return schedules[0];
}

static void lanes_follow_the_strides(void) {
    unsetenv("KERNELCAST_SCHEDULE");
    jit_schedule rows = chosen("kernel k(a: f32[,])" IDS "$a $y $x $a $y $x load neg store end");
    jit_schedule columns = chosen("kernel k(a: f32[,])" IDS "$a $x $y $a $x $y load neg store end");
    EXPECT(rows.axis == 0 && rows.lanes >= 4);
    EXPECT(columns.axis == 1 && columns.lanes >= 4);
    jit_schedule tiled = chosen(product);
    EXPECT(tiled.axis == 0 && tiled.copies[1] > 1 && tiled.copies[2] == 1);
}

/* The hopeful code for 1,000 items, with that many elements in each array and that for `n`. */
static ir_function hopeful_along_row(const char *text) {
    ir_function f = translated(text);
    const vm_function *kernel = f.context->kernel;
    uint64_t *words = (uint64_t *)f.context->assumptions.words;
    uint64_t *fixed = (uint64_t *)f.context->assumptions.fixed;
    words[VM_WORD_SIZE] = 1000;
    fixed[VM_WORD_OFFSET] = UINT64_MAX;
    for (uint32_t i = 0; i < kernel->parameter_count; i++) {
        const vm_variable *p = &kernel->variables.at[i];
        uint32_t word = p->type.rank ? vm_extent_word(p, 0) : p->word;
        words[word] = 1000;
        fixed[word] = fixed[VM_WORD_SIZE] = UINT64_MAX << 15;
    }
    setenv("KERNELCAST_SCHEDULE", "0,8,1x1x1", true);
    jit_versions versions;
    EXPECT_OK(jit_make_versions(f, (int64_t[]){1024, 1, 1}, &versions));
    return versions.hopeful[0];
}

#define ROW(body) \
    "kernel k(a: f32[], at: u8[], out: f32[], n: i64)" IDS body " $out $x $s store end"

static void a_window_round_the_item_needs_no_mask(void) {
    ir_function f =
        hopeful_along_row(ROW("$x 2 sub 0 max set $k loop $k $x 3 add $n min ge break_if"
                              "  $s $a $k load add set $s  $k 1 add set $k end"));
    EXPECT_INT(count_of(&f, IR_LOAD_RUN), 5);
    EXPECT_INT(count_of(&f, IR_ANY) + count_of(&f, IR_GATHER), 0);
}

#define TAPS(test)                     \
    ROW("loop $k 40 ge break_if " test \
        " if $s $a $x $k add load add set $s end $k 1 add set $k end")

static void only_a_test_at_the_border_is_decided_ahead_of_its_loop(void) {
    ir_function f = hopeful_along_row(TAPS("$x $k add $n lt"));
    EXPECT_INT(count_of(&f, IR_RAMP), 0);
    f = hopeful_along_row(TAPS("$x $k add 700 lt"));
    EXPECT(count_of(&f, IR_RAMP) > 0);
}

static void lanes_are_picked_from_a_table_or_a_window(void) {
    bool picks = vm_cpu_permutes(4, 8);
    ir_function f = hopeful_along_row(ROW("$a $at $x load convert i64 15 and load set $s"));
    EXPECT_INT(count_of(&f, IR_PICK), picks ? 2 : 0);
    EXPECT_INT(count_of(&f, IR_GATHER), !picks);
    f = hopeful_along_row(ROW("$a $x 3 div load set $s"));
    EXPECT_INT(count_of(&f, IR_PICK), picks);
    f = hopeful_along_row(ROW("$a $x $x mul 997 rem load set $s"));
    EXPECT_INT(count_of(&f, IR_PICK), 0);
}

static void illegal_schedules_are_refused(void) {
    static const char *const texts[] = {"3,8,1x1x1", "0,6,1x1x1",   "0,8,4x4x2",  "0,8,0x1x1",
                                        "0,8",       "0,128,1x1x1", "0,8,1x1x1x", "wide"};
    ir_function f = translated(product);
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        setenv("KERNELCAST_SCHEDULE", texts[i], true);
        EXPECT_ERROR(jit_choose_schedules(&(jit_forms){.scalar = f}, (int64_t[]){1, 1, 1},
                                          (jit_schedule[JIT_RIVALS]){{0}}),
                     KERNEL_ERROR_UNIT, texts[i]);
    }
}

/* Every break passes every variable, so LLVM's work grows with the square of their number. */
static const vm_function *many_exits(int count) {
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    fputs("kernel k(a: f32[])" IDS "$a $x load set $s block @done\n", out);
    for (int i = 0; i < count; i++)
        fprintf(out, "var v%d: f32 $s %df32 add set $v%d $s %df32 eq break_if @done\n", i, i, i, i);
    fputs("end $a $x $s\n", out);
    for (int i = 0; i < count; i++)
        fprintf(out, "$v%d add ", i);
    fputs("store end", out);
    fclose(out);
    ir_function f = translated(text);
    free(text);
    return f.context->kernel;
}

static void long_compiles_are_put_off_or_declined(void) {
    unsetenv("KERNELCAST_SCHEDULE");
    jit_request request = {.kernel = many_exits(40), .size = {1024, 1, 1}};
    EXPECT(!jit_prepare(&request, 10));
    EXPECT_ERROR(kernel_last_error()->status, KERNEL_ERROR_CANCELLED, "so large");
    request.kernel = many_exits(250);
    EXPECT(!jit_prepare(&request, JIT_LONGEST_COMPILE));
    EXPECT_ERROR(kernel_last_error()->status, KERNEL_ERROR_UNIT, "so large");
}

static jit_versions versions_of_long_sum(int terms, const char *target) {
    char *text;
    size_t size;
    FILE *out = open_memstream(&text, &size);
    fputs("kernel k(a: f32[], b: f32[])" IDS, out);
    for (int i = 0; i < terms; i++)
        fprintf(out, "$s 0.5f32 mul $a $x %d add load add set $s\n", i);
    fprintf(out, "$%s $x $s store end", target);
    fclose(out);
    ir_function f = translated(text);
    free(text);
    f.context->assumptions.disjoint = true;
    jit_versions versions;
    EXPECT_OK(jit_make_versions(f, (int64_t[]){1024, 1, 1}, &versions));
    return versions;
}

static void a_large_kernel_is_masked_only_if_it_updates_in_place(void) {
    unsetenv("KERNELCAST_SCHEDULE");
    jit_versions apart = versions_of_long_sum(500, "b"), in_place = versions_of_long_sum(500, "a");
    EXPECT(apart.hopeful[0].code.count && apart.general_lanes == 1);
    EXPECT(!in_place.hopeful[0].code.count && in_place.general_lanes > 1);
}

TEST_MAIN(TEST(long_compiles_are_put_off_or_declined),
          TEST(a_large_kernel_is_masked_only_if_it_updates_in_place),
          TEST(values_are_computed_along_their_own_axes),
          TEST(a_clamped_index_is_a_run_with_a_fallback),
          TEST(no_batch_is_given_up_after_an_update_in_place),
          TEST(a_run_is_masked_unless_its_row_is_active), TEST(guarded_loads_leave_loops),
          TEST(a_border_test_is_a_bet_but_an_exit_from_a_loop_is_not),
          TEST(a_vector_is_loaded_at_its_use_unless_a_store_comes_first),
          TEST(a_ring_buffer_is_read_in_runs),
          TEST(an_index_from_data_is_bet_not_to_count_from_the_end),
          TEST(a_batch_adds_to_one_element_once), TEST(lanes_follow_the_strides),
          TEST(a_window_round_the_item_needs_no_mask),
          TEST(only_a_test_at_the_border_is_decided_ahead_of_its_loop),
          TEST(lanes_are_picked_from_a_table_or_a_window), TEST(illegal_schedules_are_refused))
