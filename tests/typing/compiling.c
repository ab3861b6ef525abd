/* Pins, compile errors, limits, and the modules that come out. */
#include "tests/typing/language.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static thing output(void) {
    static int64_t elements[4];
    return array_thing("out", KERNEL_I64, elements, 4);
}

static void shapes_pin_what_they_come_from(void) {
    script s = {
        "def k k.x out unused\n w = $T + 1; n = call builtins.len out; shape = tuple n w\n"
        "t = call kernelcast.local shape \"f32\"; row = get t 0; x = get row unused; set out 0 x",
        .things = {output(), integer_thing("unused", 0), integer_thing("T", 16)}};
    if (!EXPECT(script_compile(&s)) || !EXPECT_INT(s.program->pin_count, 2))
        return;
    EXPECT(s.program->pins[0].object == 2 && s.program->pins[0].dimension == -1);
    EXPECT(s.program->pins[1].object == 0 && s.program->pins[1].extent == 4);
    char *text = kernel_module_text(s.program->module, false);
    EXPECT_CONTAINS(text, "t: f32[4, 17]");
    free(text);
    script_free(&s);
}

static void a_pinned_group_suits_only_its_like(void) {
    script s = {"def k k.x\n n = call kernelcast.group_size 0; t = call kernelcast.local n",
                .range = {1, {128}, .group = {64}}};
    if (!EXPECT(script_compile(&s)))
        return;
    EXPECT(kernel_program_suits(s.program, kernel_range_1d(64)));
    EXPECT(!kernel_program_suits(s.program, kernel_range_1d(128)));
    script_free(&s);
}

static void a_flag_is_pinned_if_its_branches_conflict(void) {
    script s = {"def k k.x out c\n x = out; if c skip; x = 1; skip:; unless c end; set x 0 1; end:",
                .things = {output(), flag_thing("c", true)}};
    EXPECT(script_compile(&s) && s.program->pin_count == 1 && s.program->input_count == 2);
    script_free(&s);
}

static void errors_say_what_and_where(void) {
    static const struct {
        const char *body, *problem, *advice;
    } cases[] = {
        {"x = out; if i a; x = 1; a:; set out 0 x", "'x' may be int or 1-D array of int64",
         "same type"},
        {"x = call kernelcast.private i", "shape must be a constant", "literals"},
        {"x = get out 0.5", "must be an integer, not float", "//"},
        {"x = out + 1", "cannot apply '+' to 1-D array of int64 and int", "index"},
        {"x = $absent", "there is no such global", "define it"},
        {"return i", "a kernel cannot return int", "array"},
        {"a = call numpy.zeros 2; top:; b = call numpy.zeros 2; x = get a 0; a = b; if x top",
         "'a' still holds", "before the loop"},
        {"t = 1; top:; t = tuple t; if i top", "'t' may be", "same type"},
        {"goto nowhere", "never placed", ""},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        char text[256];
        snprintf(text, sizeof text, "def k k.x out; i = call kernelcast.global_id 0; %s",
                 cases[i].body);
        script s = {text, .things = {output()}};
        EXPECT_ERROR(script_run(&s), KERNEL_ERROR_MODULE, "k.x:1: ");
        EXPECT_CONTAINS(s.diagnostic.problem, cases[i].problem);
        EXPECT_CONTAINS(s.diagnostic.advice, cases[i].advice);
        script_free(&s);
    }
}

static void lua_has_errors_of_its_own(void) {
    static const struct {
        const char *body, *problem;
    } cases[] = {
        {"x = out + 1", "1-D array of i64 and integer"},
        {"s = tuple 2 2; m = call kernelcast.private s; row = get m 1; set m 2 row", "whole row"},
        {"x = call lua.math.tointeger 0.5; t = tuple 1 x 3; it = call lua.ipairs t", "hold nil"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        char text[256];
        snprintf(text, sizeof text, "def k k.x out; %s", cases[i].body);
        script s = {text, .things = {output()}, .rules = kernel_lua_rules()};
        EXPECT(!script_compile(&s));
        EXPECT_CONTAINS(s.diagnostic.problem, cases[i].problem);
        script_free(&s);
    }
}

static void an_error_has_its_chain_of_calls(void) {
    script s = {"def k k.x out\n\n call $f out\ndef f f.x a\n x = a * a", .things = {output()}};
    EXPECT(!script_compile(&s));
    const kernel_frame *frames = s.diagnostic.frames;
    EXPECT_INT(s.diagnostic.frame_count, 2);
    EXPECT(strcmp(frames[0].file, "f.x") == 0 && frames[0].span.line == 2);
    EXPECT(strcmp(frames[1].function, "k") == 0 && frames[1].span.line == 3);
}

static void what_is_pruned_is_no_error(void) {
    script s = {"def k k.x out\n call $f 0\ndef f f.x c\n unless c end; x = $absent; end:",
                .things = {output()}};
    EXPECT(script_compile(&s));
    script_free(&s);
}

static void types_that_grow_without_end_meet_a_limit(void) {
    script s = {.text = "def k k.x\n call $f 1\ndef f f.x a\n a = tuple a; call $f a"};
    EXPECT(!script_compile(&s));
    EXPECT_CONTAINS(s.diagnostic.problem, "more than 64 deep");
    EXPECT_INT(s.diagnostic.frame_count, KERNEL_MAX_FRAMES);
    EXPECT_TEXT(s.diagnostic.frames[KERNEL_MAX_FRAMES - 1].function, "k");
    s.text = "def k k.x\n call $f 1\ndef f f.x a\n a = tuple a a; call $f a";
    EXPECT(!script_compile(&s));
    EXPECT_CONTAINS(s.diagnostic.problem, "1024 at all depths");
}

static void a_counted_loop_has_the_plain_shape(void) {
    script s = {"def k k.x out n\n r = call builtins.range n; it = iterate r\n"
                "top:; i = next it done; x = i ** 2; set out i x; goto top; done:",
                .things = {output(), integer_thing("n", 4)}};
    char *text = script_compile(&s) ? kernel_module_text(s.program->module, false) : NULL;
    EXPECT_CONTAINS(text, "loop\n        $_1 $n ge break_if\n        $out $_1 $_1 $_1 mul store\n"
                          "        $_1 1 add set $_1\n    end");
    free(text);
    script_free(&s);
}

static void both_forms_keep_the_sources_and_the_origin(void) {
    script s = {"def k k.x out\n call $f out\ndef f f.x a\n set a 5 1", .things = {output()},
                .rules = kernel_lua_rules()};
    if (!EXPECT(script_compile(&s)))
        return;
    char *text = kernel_module_text(s.program->module, true);
    EXPECT_CONTAINS(text, "source \"k.x\", \"f.x\" origin 1\n");
    kernel_module *assembled = kernel_module_parse(text, strlen(text), "text");
    size_t size = 0;
    void *binary = kernel_module_binary(assembled, &size);
    kernel_module_free(s.program->module);
    s.program->module = kernel_module_parse(binary, size, "binary");
    EXPECT_ERROR(script_run(&s), KERNEL_ERROR_INDEX, "f.x:2: index 5 is out of bounds");
    kernel_module_free(assembled);
    free(binary);
    free(text);
    script_free(&s);
}

/* Whatever the engine accepts, the verifier must accept too; and the rest must be refused in the
 * user's terms. The verifier's messages are the ones whose advice names the bytecode. */
static void every_builtin_takes_or_refuses_any_arguments(void) {
    static const char *const operands[] = {"out", "i", "x", "c", "t", "u", "2", "\"add\""};
    enum { KINDS = sizeof operands / sizeof *operands };
    uint32_t words[1];
    int accepted = 0;
    for (int b = 0; kernel_builtin_name(b); b++) {
        for (int n = 0; n < 3 * KINDS; n++) {
            char text[512];
            snprintf(text, sizeof text,
                     "def k k.x out w; i = get out 0; x = i / 2; c = x < 1; t = tuple i x\n"
                     "u = get w 0; r = call %s %s %s %s; call builtins.print r",
                     kernel_builtin_name(b), operands[n % KINDS],
                     n < KINDS ? "" : operands[(n * 5 + b) % KINDS],
                     n < 2 * KINDS ? "" : operands[(n * 3 + b) % KINDS]);
            script s = {text, .things = {output(), array_thing("w", KERNEL_U32, words, 1)},
                        .rules =
                            strncmp(kernel_builtin_name(b), "lua.", 4) ? NULL : kernel_lua_rules()};
            accepted += script_compile(&s);
            if (strstr(s.diagnostic.advice, "bytecode"))
                EXPECT_TEXT(s.diagnostic.problem, text);
            script_free(&s);
        }
    }
    EXPECT(accepted > 1000);
}

/* The same with tiles among the arguments. Each count of them gets combinations from all over. */
static void every_tile_builtin_takes_or_refuses_any_arguments(void) {
    static const char *const operands[] = {"out", "i", "x",  "0", "4", "-1",     "none",
                                           "s",   "m", "mm", "v", "c", "\"f16\""};
    enum { KINDS = sizeof operands / sizeof *operands, TRIES = 400, MOST = 4, LEAP = 7919 };
    int accepted = 0;
    for (int b = 0; kernel_builtin_name(b); b++) {
        for (int n = 0; n < TRIES && strncmp(kernel_builtin_name(b), "tile.", 5) == 0; n++) {
            const char *given[MOST];
            for (int k = 0, digits = n / MOST * LEAP + b; k < MOST; k++, digits /= KINDS)
                given[k] = k <= n % MOST ? operands[digits % KINDS] : "";
            char text[512];
            snprintf(text, sizeof text,
                     "def k k.x out; i = get out 0; x = i / 2; none = tuple; s = tuple 4 4\n"
                     "m = call tile.full s x \"f32\"; mm = tuple m m; v = call tile.load out 0 4\n"
                     "c = v < 1; r = call %s %s %s %s %s\n"
                     "r = call tile.sum r; call builtins.print r",
                     kernel_builtin_name(b), given[0], given[1], given[2], given[3]);
            script s = {text, .things = {output()}};
            accepted += script_compile(&s);
            if (strstr(s.diagnostic.advice, "bytecode"))
                EXPECT_TEXT(s.diagnostic.problem, text);
            script_free(&s);
        }
    }
    EXPECT(accepted > 1000);
}

TEST_MAIN(TEST(shapes_pin_what_they_come_from), TEST(a_pinned_group_suits_only_its_like),
          TEST(a_flag_is_pinned_if_its_branches_conflict), TEST(errors_say_what_and_where),
          TEST(lua_has_errors_of_its_own), TEST(an_error_has_its_chain_of_calls),
          TEST(what_is_pruned_is_no_error), TEST(types_that_grow_without_end_meet_a_limit),
          TEST(a_counted_loop_has_the_plain_shape),
          TEST(both_forms_keep_the_sources_and_the_origin),
          TEST(every_builtin_takes_or_refuses_any_arguments),
          TEST(every_tile_builtin_takes_or_refuses_any_arguments))
