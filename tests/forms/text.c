/* The text form: what it accepts, how it reports mistakes, and what the disassembler writes. */
#include "tests/forms/common.h"

#include <unistd.h>

static void errors_show_the_line_and_a_caret(void) {
    static const struct {
        const char *text, *message;
    } cases[] = {
        {"kernel k()\n    1 2 addd drop\nend", "t.kca:2:9: unknown instruction 'addd'; did you "
                                               "mean 'add'?\n    1 2 addd drop\n        ^"},
        {"kernel k()\r\n\t1\t$x\r\nend",
         "t.kca:2:4: unknown variable '$x'; declare it with 'var' before its first use\n"
         "\t1\t$x\n\t \t^"},
        {"kernel k(é: i8, 数: i8) ? end",
         "t.kca:1:24: unexpected character '?'\nkernel k(é: i8, 数: i8) ? end\n"
         "                        ^"},
        {"\xef\xbb\xbfkernel k(\n\n", "t.kca:1:10: expected a name, but the text ends\nkernel k(\n"
                                      "         ^"},
        {"kernel k()\n  1 if end\nend",
         "t.kca:2:5: 'if' needs a condition of type bool, but found i64; use 'convert bool'\n"
         "  1 if end\n    ^"},
        {"source \"a.py\"\nkernel k()\nline 90\n  drop\nend",
         "t.kca:4:3: 'drop' needs an operand, but the stack is empty (from a.py:90)\n  drop\n  ^"},
    };
    for (size_t i = 0; i < COUNT(cases); i++) {
        EXPECT_INT(status_of(parse(cases[i].text)), KERNEL_ERROR_MODULE);
        const kernel_error *error = kernel_last_error();
        EXPECT_TEXT(error->message, cases[i].message);
        char place[32];
        snprintf(place, sizeof place, "t.kca:%d:%d: ", error->line, error->column);
        EXPECT_CONTAINS(cases[i].message, place);
    }
}

static void a_long_line_is_shown_around_the_caret(void) {
    char *head = repeat("kernel k() ", "1 drop ", 5000, "wrong ");
    char *text = repeat(head, "1 drop ", 5000, "end");
    EXPECT_ERROR(status_of(parse(text)), KERNEL_ERROR_MODULE, "t.kca:1:35012: ");
    const char *message = kernel_last_error()->message;
    const char *line = strchr(message, '\n'), *under = strrchr(message, '\n');
    EXPECT(strncmp(line, "\n...", 4) == 0 && strncmp(under - 3, "...", 3) == 0);
    EXPECT_INT(strchr(under, '^') - under, strstr(line, "wrong") - line);
    free(head);
    free(text);
}

static void mistakes_are_named(void) {
    static const struct {
        const char *text, *part;
    } cases[] = {
        {"", "the module is empty"},
        {"kernal k() end", "1:1: expected 'kernel', 'function' or 'host', not 'kernal'"},
        {"kernel k end", "1:10: expected '(', not 'end'"},
        {"kernel k(a f32) end", "1:12: expected ':'"},
        {"kernel k(a: f32 b: f32) end", "1:17: expected ',' or ')'"},
        {"kernel k(a: float) end", "1:13: expected a type (bool, i8,"},
        {"kernel k(a: f32[4]) end", "1:17: expected ']', not '4'"},
        {"kernel k(a: f32[,,,,,,]) end", "1:22: an array has at most 6 dimensions"},
        {"kernel k(a: f32[][]) end", "1:18: dimensions share one pair of brackets, as in f32[,]"},
        {"kernel k() 1 2 + end", "1:16: '+' is not an instruction; use 'add'"},
        {"kernel k() 1 2 -\nend", "use 'sub'"},
        {"kernel k() 1 2 * end", "use 'mul'"},
        {"kernel k() 1 2 /", "use 'div'"},
        {"kernel k() 1 2 % end", "use 'rem' (with the dividend's sign) or 'floor_mod'"},
        {"kernel k() 1 2 mod end", "use 'rem' (with the dividend's sign) or 'floor_mod'"},
        {"kernel 9k() end", "1:8: '9k' is not a name"},
        {"kernel k(a: i8) var a: i8 end", "1:21: 'a' is declared twice"},
        {"kernel k() end function k() end", "1:25: 'k' is declared twice"},
        {"kernel k()", "1:1: this 'kernel' has no 'end'"},
        {"kernel k() loop kernel j() end", "1:12: this 'loop' has no 'end'"},
        {"kernel k() end end", "1:16: expected 'kernel'"},
        {"kernel k(total: i8) $totla end", "did you mean '$total'?"},
        {"kernel k(total: i8) total end", "did you mean '$total'?"},
        {"kernel k(x: i8) set x end", "1:21: expected a variable, written as $name"},
        {"kernel k() $ x end", "expected a name right after '$'"},
        {"kernel k() SQRT end", "did you mean 'sqrt'?"},
        {"kernel k() call helpr end function helper() end", "1:17: unknown function 'helpr'; did"},
        {"kernel k() call sqrt end", "'sqrt' is an instruction"},
        {"kernel k() block break end end", "1:18: 'break' is not in a loop"},
        {"kernel k() block @a end loop break @a end end", "1:36: unknown label '@a'"},
        {"kernel k() block @1 end end", "a label needs a name"},
        {"kernel k() global_id drop end", "expected the number of an axis, not 'drop'"},
        {"kernel k() global_id 4294967296 end", "too large"},
        {"kernel k() const add end", "expected a constant, not 'add'"},
        {"kernel k() print hello end", "expected a string"},
        {"kernel k() print \"a\nend", "1:18: the string has no closing"},
        {"kernel k() print \"a\\", "1:18: the string has no closing"},
        {"kernel k() print \"a\\q\" end", "1:20: unknown escape"},
        {"kernel k() print \"\\x4\" end", "unknown escape"},
        {"kernel k() print \"\\x00\" end", "cannot hold a zero byte"},
        {"kernel k() print 'a' end", "strings are in double quotes"},
        {"// note\nkernel k() end", "comments start with '#'"},
        {"source \"a\" source \"b\"", "1:19: a module has one source"},
        {"line -1", "expected a line number"},
        {"kernel k() print “a” end", "1:18: U+201C is a typographic quote"},
        {"kernel k() print \"a” end", "1:20: U+201D is a typographic quote"},
        {"kernel\xc2\xa0k() end", "1:7: U+00A0 is a no-break space"},
        {"kernel k() −1 drop end", "1:12: U+2212 is a Unicode minus sign"},
        {"kernel k() 1e−3 drop end", "1:14: U+2212"},
        {"kernel k() dr\xe2\x80\x8bop end", "U+200B is an invisible character"},
        {"kernel k() print \"caf\xe9\" end", "1:22: the byte 0xe9 is not UTF-8"},
        {"kernel k() \x1b end", "control character U+001B"},
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        EXPECT_ERROR(status_of(parse(cases[i].text)), KERNEL_ERROR_MODULE, cases[i].part);
}

static void input_that_is_not_text_is_named(void) {
    static const struct {
        const char data[9], *part;
    } cases[] = {
        {"\xff\xfek\0e\0r\0", "UTF-16"},     {"\xfe\xff\0k\0e\0r", "UTF-16"},
        {"k\0e\0r\0n\0", "UTF-16"},          {"\0k\0e\0r\0n", "UTF-16"},
        {"\177ELF\2\1\1\0", "neither text"}, {"\x89PNG\r\n\x1a\n", "not UTF-8"},
    };
    for (size_t i = 0; i < COUNT(cases); i++)
        EXPECT_ERROR(status_of(kernel_module_parse(cases[i].data, 8, "t")), KERNEL_ERROR_MODULE,
                     cases[i].part);
}

static void spellings_of_one_module_give_one_binary(void) {
    static const char *const same[][2] = {
        {"kernel k() # a\n 1 drop\nend\n", "kernel k() # a\r\n 1 drop\r\nend\r\n"},
        {"kernel k() # a\n 1 drop\nend\n", "kernel k() # a\r 1 drop\rend\r"},
        {"kernel k() # a\n 1 drop\nend\n", "\xef\xbb\xbfkernel\tk()\t# caf\xe9\n\t1\tdrop\nend"},
        {"function f(x: i32[,])->i32 $x drop 5i32 end",
         "function f ( x : i32 [ , ] ) -> i32 get $x drop const 5i32 end"},
        {"kernel k() block @a loop break @a end end end",
         "kernel k() block loop break 1 end end end"},
        {"kernel k() block @a loop true break_if @a\nend end end",
         "kernel k() block loop true break_if 1\nend end end"},
        {"kernel k() block @a block @a break @a end break @a end end",
         "kernel k() block block break @0 end break @0 end end"},
        {"kernel k() loop true break_if 1 drop end end",
         "kernel k() loop true break_if @0 const 1 drop end end"},
    };
    for (size_t i = 0; i < COUNT(same); i++) {
        kernel_module *a = required(parse(same[i][0])), *b = required(parse(same[i][1]));
        EXPECT(same_binary(a, b));
        kernel_module_free(a);
        kernel_module_free(b);
    }
}

static void tidy_text_disassembles_to_itself(void) {
    const char *text = "host note(x: f64)\n"
                       "\n"
                       "function pair(x: f32) -> f32, u8\n"
                       "    $x 0.1f32 mul 255u8\n"
                       "end\n"
                       "\n"
                       "kernel k(m: f32[,], \"a\\xff\": bool) fastmath\n"
                       "    var i: i64, end: f32\n"
                       "    loop\n"
                       "        block @L1\n"
                       "            $i $m extent 1 ge break_if\n"
                       "            $\"a\\xff\" if\n"
                       "                break @L1\n"
                       "            else\n"
                       "                $m 0 $i load call pair drop\n"
                       "                set $end\n"
                       "            end\n"
                       "        end\n"
                       "        -1e+100 call note\n"
                       "        $i print \"é\\t\\\"{}\\\"\\\\\\x01\\n\"\n"
                       "    end\n"
                       "end\n";
    kernel_module *module = required(parse(text));
    char *written = kernel_module_text(module, false);
    EXPECT_TEXT(written, text);
    expect_round_trip(module);
    free(written);
    kernel_module_free(module);
}

static void files_are_loaded_under_their_base_name(void) {
    kernel_module *module = required(kernel_module_load(FOLDER "/version1.kca"));
    expect_round_trip(module);
    kernel_module_free(module);

    char path[] = "/tmp/kernelcast-XXXXXX",
         *text = repeat("", "# padding\n", 9000, "kernel k() end");
    int file = mkstemp(path);
    EXPECT(file >= 0 && dprintf(file, "%s", text) > 0 && close(file) == 0);
    kernel_module *loaded = required(kernel_module_load(path));
    kernel_module *parsed = required(kernel_module_parse(text, strlen(text), basename(path)));
    EXPECT(same_binary(loaded, parsed));
    EXPECT_INT(truncate(path, (64 << 20) + 1), 0);
    EXPECT_ERROR(status_of(kernel_module_load(path)), KERNEL_ERROR_MODULE, "at most 64 MiB");
    unlink(path);
    EXPECT_ERROR(status_of(kernel_module_load(path)), KERNEL_ERROR_FILE, "No such file");
    EXPECT_ERROR(status_of(kernel_module_load(FOLDER)), KERNEL_ERROR_FILE, "Is a directory");
    EXPECT_ERROR(status_of(kernel_module_load(NULL)), KERNEL_ERROR_ARGUMENT, "NULL");
    kernel_module_free(loaded);
    kernel_module_free(parsed);
    free(text);
}

static void mutated_text_is_refused_or_round_trips(void) {
    static const char letters[] = "\"\\$@#()[],:->\n\r\t 0x.e\xc3\x80\xe2";
    kernel_module *module = required(kernel_module_load(FOLDER "/version1.kca"));
    char *original = kernel_module_text(module, true);
    kernel_module_free(module);
    uint64_t state = 1;
    for (int trial = 0; trial < 5000; trial++) {
        size_t size = trial % 4 ? strlen(original) : 1 + random_bits(&state) % strlen(original);
        char *text = memcpy(malloc(size), original, size);
        size_t at = random_bits(&state) % size;
        text[at] = letters[random_bits(&state) % strlen(letters)];
        module = kernel_module_parse(text, size, "t.kca");
        if (module)
            expect_round_trip(module);
        else
            EXPECT_ERROR(kernel_last_error()->status, KERNEL_ERROR_MODULE, "^");
        kernel_module_free(module);
        free(text);
    }
    free(original);
}

TEST_MAIN(TEST(errors_show_the_line_and_a_caret), TEST(a_long_line_is_shown_around_the_caret),
          TEST(mistakes_are_named), TEST(input_that_is_not_text_is_named),
          TEST(spellings_of_one_module_give_one_binary), TEST(tidy_text_disassembles_to_itself),
          TEST(files_are_loaded_under_their_base_name),
          TEST(mutated_text_is_refused_or_round_trips))
