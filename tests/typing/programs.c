/* What compiled functions compute, and how they trap, on the unit that KERNELCAST_UNIT names. */
#include "tests/typing/language.h"

#define OUT(type, array) array_thing("out", type, array, sizeof(array) / sizeof *(array))

static void expect_all(script *s, const int64_t *got, const int64_t *wanted, int count) {
    EXPECT_OK(script_run(s));
    for (int i = 0; i < count; i++)
        EXPECT_INT(got[i], wanted[i]);
    script_free(s);
}

static void each_language_has_its_arithmetic(void) {
    static const char text[] = "def k k.x out a b wide\n"
                               "r = a % b; set out 1 r; r = a // b; set out 2 r\n"
                               "r = a >> 62; set out 3 r; r = b << wide; set out 4 r";
    int64_t out[5] = {0};
    script s = {text, .things = {OUT(KERNEL_I64, out), integer_thing("a", -10),
                                 integer_thing("b", 3), integer_thing("wide", 64)}};
    expect_all(&s, out, (int64_t[]){0, 2, -4, -1, 0}, 5);
    s.rules = kernel_lua_rules();
    expect_all(&s, out, (int64_t[]){2, -4, 3, 0}, 4);
}

static void a_merge_never_narrows(void) {
    float a[] = {16777216, 1, 1};
    double out[1];
    script s = {"def k k.x a out\n"
                "s = 0.0; it = iterate a; top:; x = next it done; s = s + x; goto top\n"
                "done:; set out 0 s",
                .things = {array_thing("a", KERNEL_F32, a, 3), OUT(KERNEL_F64, out)}};
    EXPECT_OK(script_run(&s));
    EXPECT(out[0] == 16777218);
    script_free(&s);
}

static void a_hash_goes_on_wrapping_after_its_loop(void) {
    uint32_t a[] = {4000000000, 7}, hash = 5381;
    for (int i = 0; i < 2; i++)
        hash = hash * 33 ^ a[i];
    int64_t out[1];
    script s = {
        "def k k.x a out\n"
        "h = 5381; it = iterate a; top:; x = next it done; h = h * 33; h = h ^ x; goto top\n"
        "done:; h = h * 65599; set out 0 h",
        .things = {array_thing("a", KERNEL_U32, a, 2), OUT(KERNEL_I64, out)}};
    expect_all(&s, out, (int64_t[]){(uint32_t)(hash * 65599)}, 1);
}

static void loop_variables_move_at_once(void) {
    int64_t out[2];
    script s = {"def k k.x out n\n"
                "a = 0; b = 1; top:; old = a; a = b; b = old + b; n = n - 1; if n top\n"
                "set out 0 old; set out 1 a",
                .things = {OUT(KERNEL_I64, out), integer_thing("n", 10)}};
    expect_all(&s, out, (int64_t[]){34, 55}, 2);
}

static void a_loop_may_be_entered_at_its_side(void) {
    int64_t out[4];
    script s = {"def k k.x out\n"
                "i = call kernelcast.global_id 0; x = 1; odd = i & 1; if odd side\n"
                "top:; x = x * 3\n"
                "side:; x = x + 1; more = x < 20; if more top; set out i x",
                .things = {OUT(KERNEL_I64, out)}, .range = kernel_range_1d(4)};
    expect_all(&s, out, (int64_t[]){40, 22, 40, 22}, 4);
}

static void a_count_may_end_at_the_greatest_integer(void) {
    int64_t out[1] = {0};
    script s = {"def k k.x out from to\n"
                "it = count from to 1; top:; i = next it done; add out 1 1; goto top; done:",
                .things = {OUT(KERNEL_I64, out), integer_thing("from", INT64_MAX - 2),
                           integer_thing("to", INT64_MAX)},
                .rules = kernel_lua_rules()};
    expect_all(&s, out, (int64_t[]){3}, 1);
    s.things[1] = integer_thing("from", INT64_MIN);
    s.things[2] = integer_thing("to", INT64_MIN + 1);
    expect_all(&s, out, (int64_t[]){5}, 1);
}

static void a_global_is_read_at_each_launch(void) {
    int64_t out[1];
    script s = {"def k k.x out\n x = call $outer 2; set out 0 x\n"
                "def outer k.x x\n y = call $inner x; return y\n"
                "def inner k.x x\n y = x * $G; return y",
                .things = {OUT(KERNEL_I64, out), integer_thing("G", 5)}};
    EXPECT_OK(script_run(&s));
    EXPECT_INT(out[0], 10);
    EXPECT_INT(s.program ? s.program->pin_count : -1, 0);
    s.things[1].description.integer = 10;
    expect_all(&s, out, (int64_t[]){20}, 1);
}

static void recursion_finds_its_result_type(void) {
    double out[1];
    script s = {"def k k.x out\n x = call $halves 3; set out 0 x\n"
                "def halves k.x n\n if n more; return 1\n"
                "more:; n = n - 1; x = call $halves n; x = x / 2; return x",
                .things = {OUT(KERNEL_F64, out)}, .unit = "vm"};
    EXPECT_OK(script_run(&s));
    EXPECT(out[0] == 0.125);
    script_free(&s);
}

static void each_evaluation_makes_its_own_zeros(void) {
    int64_t out[1] = {0};
    script s = {"def k k.x out n\n"
                "top:; a = call $make; b = call $make; add a 0 1; add b 0 10\n"
                "x = get a 0; add out 0 x; n = n - 1; if n top\n"
                "def make k.x\n z = call numpy.zeros 20 \"i64\"; return z",
                .things = {OUT(KERNEL_I64, out), integer_thing("n", 3)}};
    expect_all(&s, out, (int64_t[]){3}, 1);
}

static void a_function_is_the_operator_of_a_scan(void) {
    int64_t out[4];
    script s = {"def k k.x out\n i = call kernelcast.global_id 0; v = i + 1\n"
                "v = call kernelcast.group_scan v $mix; set out i v\n"
                "def mix k.x a b\n c = a + b; c = c + $G; return c",
                .things = {OUT(KERNEL_I64, out), integer_thing("G", 100)},
                .range = kernel_range_1d(4)};
    expect_all(&s, out, (int64_t[]){1, 103, 206, 310}, 4);
}

/* One item returns from within a loop, and the others leave the next in different trips. */
static void items_meet_again_as_in_the_source(void) {
    int64_t out[8];
    script s = {
        "def k k.x out\n"
        "n = call kernelcast.group_size 0; t = call kernelcast.local n \"i64\"\n"
        "i = call kernelcast.local_id 0; set t i i; k = 0\n"
        "top:; c = i == 7; unless c stay; unless k a; set out i 1; a:; if k b; set out i -1; b:; "
        "return\n"
        "stay:; call kernelcast.barrier; k = k + 1; c = k < 2; if c top\n"
        "j = 0; again:; c = j == i; if c found; j = j + 1; c = j == 3; if c found; goto again\n"
        "found:; call kernelcast.barrier; j = 6 - i; x = get t j; set out i x",
        .things = {OUT(KERNEL_I64, out)}, .range = kernel_range_1d(8)};
    const int64_t wanted[] = {6, 5, 4, 3, 2, 1, 0, -1};
    expect_all(&s, out, wanted, 8);
    s.unit = "check";
    expect_all(&s, out, wanted, 8);
}

static void an_unset_variable_traps_on_its_path_alone(void) {
    int64_t out[1];
    script s = {"def k k.x out c\n unless c skip; x = 7; skip:\n set out 0 x",
                .things = {OUT(KERNEL_I64, out), flag_thing("c", false)}};
    EXPECT_INT(script_run(&s), KERNEL_ERROR_ASSERT);
    EXPECT_TEXT(s.error_class, "UnboundLocalError");
    EXPECT_CONTAINS(s.error.message, "k.x:3: 'x' is read before it is set");
    s.things[1] = flag_thing("c", true);
    expect_all(&s, out, (int64_t[]){7}, 1);
}

static void a_trap_names_the_file_and_index_that_the_user_wrote(void) {
    int64_t out[3];
    script s = {"def k k.x out i\n call $put out i\n"
                "def put other.x a i\n\n\n set a i 1",
                .things = {OUT(KERNEL_I64, out), integer_thing("i", -4)}};
    EXPECT_INT(script_run(&s), KERNEL_ERROR_INDEX);
    EXPECT_CONTAINS(s.error.message,
                    "other.x:4: index -4 is out of bounds for 'out' with extent 3");
    EXPECT_TEXT(s.error.file, "other.x");
    EXPECT_INT(s.error.line, 4);
    script_free(&s);
    s.rules = kernel_lua_rules();
    s.things[1] = integer_thing("i", 0);
    EXPECT_INT(script_run(&s), KERNEL_ERROR_INDEX);
    EXPECT_CONTAINS(s.error.message,
                    "index 0 is out of bounds for 'out' with extent 3 (kernel 'k', work-item 1)");
    script_free(&s);
}

TEST_MAIN(TEST(each_language_has_its_arithmetic), TEST(a_merge_never_narrows),
          TEST(a_hash_goes_on_wrapping_after_its_loop), TEST(loop_variables_move_at_once),
          TEST(a_loop_may_be_entered_at_its_side), TEST(a_count_may_end_at_the_greatest_integer),
          TEST(a_global_is_read_at_each_launch), TEST(recursion_finds_its_result_type),
          TEST(each_evaluation_makes_its_own_zeros), TEST(a_function_is_the_operator_of_a_scan),
          TEST(items_meet_again_as_in_the_source), TEST(an_unset_variable_traps_on_its_path_alone),
          TEST(a_trap_names_the_file_and_index_that_the_user_wrote))
