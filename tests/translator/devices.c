/* What a translation for a device takes from its sample launch, and which launches it then serves.
 */
#include "tests/harness.h"

#include "scheduler/assumptions.h"
#include "scheduler/instance.h"
#include "translator/opencl/emit.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_WORDS = 32, MANY = 1000 };

/* The arrays are dense. Their extents, and the scalars, are listed in the order of the parameters.
 */
typedef struct launch {
    int64_t size[2], numbers[6], offset;
    bool by_columns;
} launch;

static kernel_instance *kernel;
static opencl_interface interface;
static uint64_t sample[MOST_WORDS], fixed[MOST_WORDS];

static const uint64_t *words_of(launch l) {
    static uint64_t words[MOST_WORDS];
    const vm_function *entry = kernel->launch.kernel;
    memset(words, 0, sizeof words);
    for (int a = 0; a < KERNEL_MAX_AXES; a++) {
        words[VM_WORD_SIZE + a] = a < 2 && l.size[a] ? l.size[a] : 1;
        words[VM_WORD_GROUP + a] = 1;
    }
    words[VM_WORD_OFFSET] = l.offset;
    const int64_t *next = l.numbers;
    for (uint32_t i = 0; i < entry->parameter_count; i++) {
        const vm_variable *p = &entry->variables.at[i];
        uint64_t stride = kernel_type_size(p->type.element);
        for (int n = 0; n < p->type.rank; n++) {
            int d = l.by_columns ? n : p->type.rank - 1 - n;
            words[vm_stride_word(p, d)] = stride;
            stride *= words[vm_extent_word(p, d)] = next[d];
        }
        if (!p->type.rank)
            words[p->word] = *next;
        next += p->type.rank ? p->type.rank : 1;
    }
    return words;
}

static void translate(const char *parameters, const char *body, launch l) {
    char text[1024];
    snprintf(text, sizeof text,
             "kernel k(%s)\nvar i: i64, j: i64, k: i64\nglobal_id 0 set $i  global_id 1 set $j\n"
             "%s\nend\n",
             parameters, body);
    arena_free(&interface.memory);
    kernel_free(kernel);
    kernel = test_kernel(text, NULL);
    interface = (opencl_interface){0};
    memcpy(sample, words_of(l), sizeof sample);
    memset(fixed, 0, sizeof fixed);
    assumptions_choose(kernel->launch.kernel, &(precedents){0}, sample, fixed);
    char *source = opencl_emit(kernel->launch.kernel, OPENCL_TYPED | OPENCL_DISJOINT | OPENCL_GPU,
                               &(opencl_sample){sample, fixed, true, true}, &interface);
    EXPECT_OK(source ? KERNEL_OK : kernel_last_error()->status);
    free(source);
}

static bool serves(launch l) {
    const uint64_t *words = words_of(l);
    ir_assumptions assumed = {.fixed = fixed, .words = sample};
    return assumptions_hold(kernel->launch.kernel, &assumed, words) &&
           ir_premise_holds(interface.premise, words);
}

#define LAUNCH(items, ...) ((launch){.size = {items}, .numbers = {__VA_ARGS__}})
#define PLANE(x, y, ...) ((launch){.size = {x, y}, .numbers = {__VA_ARGS__}})
#define TWO_ARRAYS "a: f32[], out: f32[]"

/* More launches than a premise remembers, and each of them twice. */
static void a_premise_holds_up_to_the_last_element(void) {
    translate(TWO_ARRAYS ", shift: i64", "$out $i  $a $i $shift add load  store",
              LAUNCH(MANY, MANY + 50, MANY, 50));
    EXPECT(!interface.has_report);
    for (int round = 0; round < 2 * 40; round++) {
        int64_t n = 100 + round / 2 % 20, shift = 33 + round / 4;
        EXPECT(serves(LAUNCH(n, n + shift, n, shift)));
        EXPECT(!serves(LAUNCH(n, n + shift - 1, n, shift)));
        EXPECT(!serves(LAUNCH(n, n + shift, n - 1, shift)));
        EXPECT(!serves(LAUNCH(n, n + shift, n, shift + 1)));
    }
    EXPECT(!serves(LAUNCH(MANY, MANY + 50, MANY, -1)));
}

static void guards_and_loops_prove_checks(void) {
    translate("a: i64[], out: f32[]",
              "$a $i load set $k\n"
              "$k 0 ge  $k $out extent 0 lt  and  if  $out $k 1f32 store  end",
              LAUNCH(MANY, MANY, 77));
    EXPECT(!interface.has_report && serves(LAUNCH(MANY, MANY, 40)));
    translate(TWO_ARRAYS ", taps: i64",
              "loop  $k $taps ge break_if  $out $i  $a $i $k add load  store  $k 1 add set $k  end",
              LAUNCH(MANY, MANY + 39, MANY, 40));
    EXPECT(!interface.has_report && !serves(LAUNCH(MANY, MANY + 39, MANY, 41)));
}

static void what_the_host_cannot_know_is_checked(void) {
    translate("a: i64[], out: f32[]", "$out  $a $i load  1f32 store", LAUNCH(MANY, MANY, MANY));
    EXPECT(interface.has_report);
    translate(TWO_ARRAYS, "$out pass_id 1f32 store", LAUNCH(MANY, MANY, MANY));
    EXPECT(interface.has_report);
    translate(TWO_ARRAYS, "$out $i 1f32 store", LAUNCH(MANY, MANY, MANY - 1));
    EXPECT(interface.has_report);
}

static void a_scaled_index_is_proved(void) {
    translate(TWO_ARRAYS,
              "$out $i  $a  $i convert f32 0.3f32 mul 0.5f32 add convert i64  load  store",
              LAUNCH(MANY, 301, MANY));
    EXPECT(!interface.has_report && serves(LAUNCH(MANY - 1, 300, MANY)));
    EXPECT(!serves(LAUNCH(MANY, 300, MANY)));
    translate(TWO_ARRAYS, "$out $i  $a  1f32 $i convert f32 div convert i64  load  store",
              LAUNCH(MANY, MANY, MANY));
    EXPECT(interface.has_report);
}

/* The group goes on past the barrier, though each of its items has failed the assertion. */
static void a_group_learns_nothing_from_a_check(void) {
    static const char body[] = "$a 0 load set $k  $k 0 ge $k 99 le and assert \"small\"  %s\n"
                               "$a $k load print \"{}\"";
    for (int cooperates = 0; cooperates < 2; cooperates++) {
        char text[256];
        snprintf(text, sizeof text, body, cooperates ? "barrier" : "");
        translate("a: i64[]", text, LAUNCH(MANY, 100));
        EXPECT_INT(serves(LAUNCH(MANY, 99)), cooperates);
    }
}

static bool overwrites(const char *body, launch l) {
    translate("a: f32[], out: f32[,]", body, l);
    return ir_fills_whole(&interface.fills, kernel->launch.kernel, sample, 1);
}

#define STORE " $out $i $j 1f32 store "
#define IF_DATA " $a 0 load 0f32 lt if "

static void arrays_that_are_overwritten(void) {
    launch whole = PLANE(40, 50, 1, 40, 50);
    EXPECT(overwrites(STORE, whole));
    EXPECT(overwrites("$out $j $i 1f32 store", PLANE(40, 50, 1, 50, 40)));
    EXPECT(overwrites("$out $i 0 1f32 store", LAUNCH(40, 1, 40, 1)));
    EXPECT(overwrites("$i $out extent 0 lt if" STORE "end", whole));
    EXPECT(overwrites(IF_DATA STORE "else" STORE "end", whole));

    EXPECT(!overwrites(STORE, PLANE(40, 49, 1, 40, 50)));
    EXPECT(!overwrites("$out $i 0 1f32 store", whole));
    EXPECT(!overwrites("$out $i $i 1f32 store", PLANE(40, 40, 1, 40, 40)));
    EXPECT(!overwrites("$i 39 lt if" STORE "end", whole));
    EXPECT(!overwrites(IF_DATA STORE "end", whole));
    EXPECT(!overwrites(IF_DATA "return end" STORE, whole));
    EXPECT(!overwrites("loop $a $k load 0f32 lt break_if" STORE "$k 1 add set $k end", whole));
    EXPECT(!overwrites("$out $i $j  $out $i $j load 1f32 add  store", whole));
}

static void x_runs_along_memory(void) {
    launch plane = PLANE(MANY, MANY, MANY, MANY);
    translate("out: f32[,]", STORE, plane);
    EXPECT(interface.axes[0] == 1 && interface.axes[1] == 0 && interface.bundle > 1);
    translate("out: f32[,]", "$out $j $i 1f32 store", plane);
    EXPECT_INT(interface.axes[0], 0);
    plane.by_columns = true;
    translate("out: f32[,]", STORE, plane);
    EXPECT_INT(interface.axes[0], 0);
    translate("out: f32[,]", STORE, LAUNCH(MANY, MANY, MANY));
    EXPECT_INT(interface.axes[0], 0);
}

#define EACH_K(body) "var s: i64 loop $k $a extent 1 ge break_if " body " $k 1 add set $k end "
#define SUM(indices) EACH_K("$s $a " indices " load add set $s") "$out $i $s store"

static void long_rows_get_teams(void) {
    static const char arrays[] = "a: i64[,], out: i64[]";
    translate(arrays, SUM("$i $k"), LAUNCH(MANY, MANY, MANY, MANY));
    EXPECT(interface.in_teams);
    translate(arrays, SUM("$i $k"), LAUNCH(MANY, MANY, 50, MANY));
    EXPECT(!interface.in_teams);
    translate(arrays, SUM("$k $i"), LAUNCH(MANY, MANY, MANY, MANY));
    EXPECT(!interface.in_teams);
    translate(arrays, EACH_K("$s 3 mul $a $i $k load add set $s") "$out $i $s store",
              LAUNCH(MANY, MANY, MANY, MANY));
    EXPECT(!interface.in_teams);
    /* Without fast math, floats are added in turn. */
    translate("a: f64[,], out: f64[]",
              "var x: f64 " EACH_K("$x $a $i $k load add set $x") "$out $i $x store",
              LAUNCH(MANY, MANY, MANY, MANY));
    EXPECT(!interface.in_teams);
    translate(arrays, SUM("$i $a $i $k load"), LAUNCH(MANY, MANY, MANY, MANY));
    EXPECT(!interface.in_teams && interface.gathers);
}

static void warps_take_the_shape_that_shares_most(void) {
    static const char arrays[] = "a: i64[,], out: i64[,]";
    translate(arrays, EACH_K("$s $a $i $k load $a $j $k load mul add set $s") "$out $i $j $s store",
              PLANE(MANY, MANY, MANY, 13, MANY, MANY));
    EXPECT(interface.compact);
    translate(arrays, EACH_K("$s $a $i $k load $a $k $j load mul add set $s") "$out $i $j $s store",
              PLANE(MANY, MANY, MANY, MANY, MANY, MANY));
    EXPECT(!interface.compact && !interface.in_teams);
}

TEST_MAIN(TEST(long_rows_get_teams), TEST(warps_take_the_shape_that_shares_most),
          TEST(a_premise_holds_up_to_the_last_element), TEST(guards_and_loops_prove_checks),
          TEST(what_the_host_cannot_know_is_checked), TEST(a_scaled_index_is_proved),
          TEST(a_group_learns_nothing_from_a_check), TEST(arrays_that_are_overwritten),
          TEST(x_runs_along_memory))
