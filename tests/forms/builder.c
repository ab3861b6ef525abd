/* The builder: the modules that it makes, and its errors. */
#include "kernelcast_builder.h"
#include "tests/forms/common.h"

static kernel_builder *b;
static kernel_function k;
static kernel_variable x;

/* Starts the body of `kernel k(x: bool)`. */
static void begin(void) {
    b = kernel_builder_create("t.py");
    k = kernel_declare_kernel(b, "k", false);
    x = kernel_add_parameter(b, k, "x", KERNEL_BOOL, 0);
    kernel_begin_body(b, k);
}

static kernel_module *finish(void) {
    kernel_end_body(b);
    return kernel_builder_finish(b);
}

static void expect_built(const char *expected) {
    kernel_module *module = required(finish());
    char *text = kernel_module_text(module, false);
    EXPECT_TEXT(text, expected);
    expect_round_trip(module);
    free(text);
    kernel_module_free(module);
}

static void say(const char *text) {
    kernel_emit_string(b, KERNEL_OP_PRINT, text);
}

static void every_kind_of_call_makes_its_text(void) {
    begin();
    kernel_function later = kernel_declare_function(b, "later");
    kernel_function note = kernel_declare_host(b, "note");
    kernel_add_parameter(b, note, NULL, KERNEL_F32, 0);
    kernel_variable nameless = kernel_add_variable(b, k, NULL, KERNEL_I8, 0);
    kernel_add_variable(b, k, "_1", KERNEL_F16, 2);
    kernel_region outer = kernel_emit_region(b, KERNEL_OP_BLOCK);
    kernel_region loop = kernel_emit_region(b, KERNEL_OP_LOOP);
    kernel_emit_call(b, later);
    kernel_emit_break_if(b, loop);
    kernel_emit_int(b, KERNEL_I8, -128);
    kernel_emit_set(b, nameless);
    kernel_emit_float(b, KERNEL_F32, 0.1);
    kernel_emit_call(b, note);
    kernel_emit_break(b, outer);
    kernel_emit(b, KERNEL_OP_END);
    kernel_emit(b, KERNEL_OP_END);
    kernel_end_body(b);
    kernel_add_result(b, later, KERNEL_BOOL, 0);
    kernel_begin_body(b, later);
    kernel_emit_index(b, KERNEL_OP_GLOBAL_ID, 1);
    kernel_emit_type(b, KERNEL_OP_CONVERT, KERNEL_BOOL);
    expect_built("kernel k(x: bool)\n    var _2: i8, _1: f16[,]\n"
                 "    block @L1\n        loop\n"
                 "            call later break_if\n            -128i8 set $_2\n"
                 "            0.1f32 call note\n            break @L1\n"
                 "        end\n    end\nend\n\n"
                 "function later() -> bool\n    global_id 1 convert bool\nend\n\n"
                 "host note(_1: f32)\n");
}

static void jumps_become_the_regions_that_one_would_write(void) {
    begin();
    kernel_label top = kernel_add_label(b), done = kernel_add_label(b);
    kernel_label otherwise = kernel_add_label(b), join = kernel_add_label(b);
    kernel_emit_label(b, top);
    kernel_emit_get(b, x);
    kernel_emit_jump_if(b, done);
    kernel_emit_get(b, x);
    kernel_emit(b, KERNEL_OP_NOT);
    kernel_emit_jump_if(b, otherwise);
    say("then");
    kernel_emit_jump(b, join);
    kernel_emit_label(b, otherwise);
    say("else");
    kernel_emit_label(b, join);
    say("join");
    kernel_emit_jump(b, top);
    say("never");
    kernel_emit_label(b, done);
    say("done");
    expect_built("kernel k(x: bool)\n    loop\n        $x break_if\n"
                 "        $x if\n            print \"then\"\n"
                 "        else\n            print \"else\"\n        end\n"
                 "        print \"join\"\n    end\n    print \"done\"\n    return\nend\n");
}

static void lines_reach_errors_at_run_time(void) {
    begin();
    kernel_builder_line(b, 41);
    kernel_emit_get(b, x);
    kernel_emit_string(b, KERNEL_OP_ASSERT, "no x");
    kernel_instance *kernel = interpreted(finish());
    EXPECT_OK(kernel_bind_int(kernel, "x", 0));
    EXPECT_ERROR(kernel_execute(kernel, kernel_range_1d(1)), KERNEL_ERROR_ASSERT, "t.py:41");
    kernel_free(kernel);
}

#define EXPECT_MISUSE(part, ...) \
    (begin(), __VA_ARGS__, EXPECT_ERROR(status_of(finish()), KERNEL_ERROR_MODULE, part))

static void wrong_instructions_are_errors(void) {
    EXPECT_MISUSE("999 is not an opcode", kernel_emit(b, 999));
    EXPECT_MISUSE("with kernel_emit_index, not kernel_emit", kernel_emit(b, KERNEL_OP_EXTENT));
    EXPECT_MISUSE("with kernel_emit_region", kernel_emit(b, KERNEL_OP_IF));
    EXPECT_MISUSE("not kernel_emit_region", kernel_emit_region(b, KERNEL_OP_ADD));
    EXPECT_MISUSE("the index -1", kernel_emit_index(b, KERNEL_OP_GLOBAL_ID, -1));
    EXPECT_MISUSE("the string is NULL", say(NULL));
    EXPECT_MISUSE("256 does not fit in u8", kernel_emit_int(b, KERNEL_U8, 256));
    EXPECT_MISUSE("2 does not fit in bool", kernel_emit_int(b, KERNEL_BOOL, 2));
    EXPECT_MISUSE("an integer type", kernel_emit_int(b, KERNEL_F32, 1));
    EXPECT_MISUSE("f32 or f64", kernel_emit_float(b, KERNEL_I32, 1));
    EXPECT_MISUSE("1e+300 does not fit in f32", kernel_emit_float(b, KERNEL_F32, 1e300));
    EXPECT_MISUSE("t.py: in 'k': 'add' needs", kernel_emit(b, KERNEL_OP_ADD));
    EXPECT_MISUSE("does not fit in u8", kernel_emit_bits(b, KERNEL_U8, 256));
    EXPECT_MISUSE("'const' needs bool", kernel_emit_bits(b, 256 + KERNEL_U8, 0));
    EXPECT_MISUSE("variable does not belong to 'k'", kernel_emit_get(b, (kernel_variable){0}));
    EXPECT_MISUSE("not one that this builder declared", kernel_emit_call(b, (kernel_function){9}));
    EXPECT_MISUSE("t.py:7: 'add' needs", kernel_builder_line(b, 7), kernel_emit(b, KERNEL_OP_ADD));
}

static void wrong_structure_is_an_error(void) {
    kernel_region region;
    kernel_label label;
    EXPECT_MISUSE("no region to close", kernel_emit(b, KERNEL_OP_END));
    EXPECT_MISUSE("'else' belongs", kernel_emit(b, KERNEL_OP_ELSE));
    EXPECT_MISUSE("has no 'end'", kernel_emit_region(b, KERNEL_OP_LOOP));
    EXPECT_MISUSE("still open", region = kernel_emit_region(b, KERNEL_OP_BLOCK),
                  kernel_emit(b, KERNEL_OP_END), kernel_emit_break(b, region));
    EXPECT_MISUSE("region does not belong", kernel_emit_break(b, (kernel_region){0}));
    EXPECT_MISUSE("t.py:3: a jump in 'k' goes to a label that is never placed",
                  kernel_builder_line(b, 3), kernel_emit_jump(b, kernel_add_label(b)),
                  kernel_builder_line(b, 4));
    EXPECT_MISUSE("placed twice", label = kernel_add_label(b), kernel_emit_label(b, label),
                  kernel_emit_label(b, label));
    EXPECT_MISUSE("label does not belong to 'f'", label = kernel_add_label(b), kernel_end_body(b),
                  kernel_begin_body(b, kernel_declare_function(b, "f")), kernel_add_label(b),
                  kernel_emit_jump(b, label));
}

/* Each letter is one call: push 1 or x, drop, jump or jump if to A or B, or place A or B. */
static void emit_script(const char *script) {
    kernel_label labels[] = {kernel_add_label(b), kernel_add_label(b)};
    for (const char *c = script; *c; c++) {
        switch (*c) {
        case '1': kernel_emit_int(b, KERNEL_I64, 1); break;
        case 'x': kernel_emit_get(b, x); break;
        case 'd': kernel_emit(b, KERNEL_OP_DROP); break;
        case '>': kernel_emit_jump(b, labels[*++c - 'A']); break;
        case '?': kernel_emit_jump_if(b, labels[*++c - 'A']); break;
        default: kernel_emit_label(b, labels[*c - 'A']);
        }
    }
}

static void errors_among_jumps_name_what_was_emitted(void) {
    static const char *const leaving[] = {"x?A1>BA1Bd", "A1>A", "A1x?Ad", "1x?AdA"};
    for (size_t i = 0; i < COUNT(leaving); i++)
        EXPECT_MISUSE("the stack must be empty at a label or jump; pass values in variables",
                      emit_script(leaving[i]));
    static const char *const lacking[] = {"?A1dA", "A?A", "A1?A", "1?A1dA"};
    for (size_t i = 0; i < COUNT(lacking); i++)
        EXPECT_MISUSE("jump_if, break_if or 'if' needs a condition", emit_script(lacking[i]));
    EXPECT_MISUSE("'drop' needs an operand", emit_script("x?AdA"));
}

static void wrong_declarations_are_errors(void) {
    EXPECT_MISUSE("name is NULL", kernel_declare_function(b, NULL));
    EXPECT_MISUSE("'f' is declared, but has no body", kernel_declare_function(b, "f"));
    EXPECT_MISUSE("declared twice", kernel_add_variable(b, k, "x", KERNEL_I8, 0));
    EXPECT_MISUSE("'<lambda>' is not a name", kernel_add_variable(b, k, "<lambda>", KERNEL_I8, 0));
    EXPECT_MISUSE("the rank 256", kernel_add_variable(b, k, "a", KERNEL_I8, 256));
    EXPECT_MISUSE("does not exist", kernel_add_variable(b, k, "a", 99, 0));
    EXPECT_MISUSE("must come before", kernel_add_variable(b, k, "a", KERNEL_I8, 0),
                  kernel_add_parameter(b, k, "p", KERNEL_I8, 0));
    EXPECT_MISUSE("no body is open", kernel_end_body(b));
    EXPECT_MISUSE("needs kernel_end_body", kernel_begin_body(b, k));
    EXPECT_MISUSE("already has a body", kernel_end_body(b), kernel_begin_body(b, k));
    EXPECT_MISUSE("cannot have code", kernel_end_body(b),
                  kernel_begin_body(b, kernel_declare_host(b, "h")));
    begin();
    EXPECT_ERROR(status_of(kernel_builder_finish(b)), KERNEL_ERROR_MODULE, "needs kernel_end_body");
}

static void the_first_error_lasts(void) {
    EXPECT_MISUSE("is negative", kernel_builder_line(b, -1), kernel_emit(b, 999), parse("wrong"));
}

static void make_random_call(uint64_t bits) {
    uint32_t id = bits >> 8 & 3, owner = bits >> 10 & 7 ? 1 : 2;
    switch (bits % 12) {
    case 0: kernel_emit(b, bits >> 16 & 1 ? KERNEL_OP_END : KERNEL_OP_ELSE); break;
    case 1: kernel_emit(b, bits >> 16 & 1 ? KERNEL_OP_RETURN : KERNEL_OP_NOT); break;
    case 2: kernel_emit_region(b, KERNEL_OP_BLOCK + id % 3); break;
    case 3: kernel_emit_break(b, (kernel_region){owner, id}); break;
    case 4: kernel_emit_label(b, (kernel_label){owner, id + 1}); break;
    case 5: kernel_emit_jump(b, (kernel_label){owner, id + 1}); break;
    case 6: kernel_emit_jump_if(b, (kernel_label){owner, id + 1}); break;
    case 7: kernel_emit_set(b, (kernel_variable){owner, id}); break;
    case 8: kernel_emit_call(b, (kernel_function){id}); break;
    case 9: kernel_emit_label(b, kernel_add_label(b)); break;
    default: kernel_emit_get(b, x);
    }
}

static void random_calls_give_a_module_or_an_error(void) {
    uint64_t state = 4;
    for (int trial = 0; trial < 50000; trial++) {
        begin();
        if (trial % 100 == 0) {
            kernel_builder_free(b);
            b = NULL;
        }
        kernel_emit_label(b, kernel_add_label(b));
        for (int i = 0; i < trial % 7; i++)
            make_random_call(random_bits(&state));
        kernel_module *module = finish();
        if (module)
            expect_round_trip(module);
        else if (trial % 100)
            EXPECT_ERROR(kernel_last_error()->status, KERNEL_ERROR_MODULE, "t.py: in 'k': ");
        kernel_module_free(module);
    }
}

TEST_MAIN(TEST(every_kind_of_call_makes_its_text),
          TEST(jumps_become_the_regions_that_one_would_write), TEST(lines_reach_errors_at_run_time),
          TEST(wrong_instructions_are_errors), TEST(wrong_structure_is_an_error),
          TEST(errors_among_jumps_name_what_was_emitted), TEST(wrong_declarations_are_errors),
          TEST(the_first_error_lasts), TEST(random_calls_give_a_module_or_an_error))
