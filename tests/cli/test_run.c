/* kernelcast run: its options and arguments, and what becomes of files. */
#include "tests/cli/shell.h"

#include <signal.h>
#include <string.h>

#define ADD RUN "add --range 4 a=a.npy b=b.npy "
#define SCALARS RUN "scalars --range 1 "
#define SUMS "11\n22\n33\n44\n"
#define EXPECT_UNCHANGED(path) EXPECT_SUCCEEDS("cmp " path " \"$DATA\"/" path)
#define EXPECT_NO_FILE(path) EXPECT_PRINTS("", "! test -e " path " && find . -name '.kernel*'")

static void outputs_are_made_and_remade(void) {
    shell_start();
    EXPECT_SAYS(0, "wrote 'out' to sum.npy: float32 (4,)", ADD "out=sum.npy");
    EXPECT_CONTAINS(shell_errors, "ran on ");
    EXPECT_HOLDS("sum.npy", SUMS);
    EXPECT_SAYS(1, "sum.npy exists, so it is an input", ADD "out=sum.npy");
    EXPECT_CONTAINS(shell_errors, "add  --out out=OTHER.npy\n");
    EXPECT_CONTAINS(shell_errors, "add  --overwrite\n");
    EXPECT_CONTAINS(shell_errors, "--out out=sum.npy  in place of  out=sum.npy\n");
    EXPECT_SAYS(1, "it is an input", RUN "poke --range 4 x=sum.npy");
    EXPECT_HOLDS("sum.npy", SUMS);
    EXPECT_SUCCEEDS(RUN "poke --range 4 -u vm --out x=sum.npy");
    EXPECT_HOLDS("sum.npy", "0\n9\n0\n0\n");
    EXPECT_SAYS(0, "(2,)", RUN "add --range 2 a=a.npy b=a.npy --out out=sum.npy");
    EXPECT_PRINTS("", "touch blank && " ADD "--out out=blank --quiet 2>&1");
    EXPECT_HOLDS("blank", SUMS);
}

static void a_new_file_needs_a_npy_name(void) {
    shell_start();
    static const char *const words[] = {"out=0.5", "out=-", "--out out=0.5", "--out out=-"};
    for (size_t i = 0; i < sizeof words / sizeof *words; i++)
        EXPECT_SAYS(2, "takes a .npy file or a device", ADD "%s", words[i]);
    EXPECT_NO_FILE("0.5");
    EXPECT_NO_FILE("./-");
}

static void shapes_of_new_arrays(void) {
    shell_start();
    EXPECT_SAYS(0, "int64 (2, 3)", RUN "grid --range 3x2 out=grid.npy");
    EXPECT_PRINTS(" 0 1 2 10 11 12", "od -An -v -j 128 -t d8 grid.npy | tr -s ' \\n' ' ' | "
                                     "sed 's/ $//'");
    EXPECT_SAYS(0, "(5, 7)", RUN "grid --range 3x2 --out out=grid.npy --shape out=5x7");
    EXPECT_SAYS(0, "(0, 3)", RUN "grid --range 3x0 --out out=grid.npy");
    EXPECT_SAYS(2, "--shape out=2x3", RUN "grid --range 3 out=new.npy");
    EXPECT_SAYS(2, "--shape out=2x3", RUN "grid --range 3x2 --offset 1x0 out=new.npy");
    EXPECT_SAYS(2, "not a shape for it", RUN "grid --range 3x2 out=new.npy --shape out=6");
    EXPECT_SAYS(1, "overflows", RUN "grid -r 1x1 out=new.npy -s out=4294967296x4294967296");
    EXPECT_SAYS(1, "cannot read absent.npy", RUN "scale -r 4 by=2 x=absent.npy --out x=new.npy");
    EXPECT_NO_FILE("new.npy");
    EXPECT_SAYS(1, "new.npy does not exist", RUN "scale --range 4 by=2 x=new.npy");
    EXPECT_SAYS(0, "(4,), which started as zeros",
                RUN "scale --range 4 by=2 x=new.npy --shape x=4");
    EXPECT_HOLDS("new.npy", "0\n0\n0\n0\n");
    EXPECT_PRINTS("", RUN "scale --range 4 by=2 --shape x=4");
    EXPECT_SAYS(2, "has no file", ADD "--shape out=4");
}

static void updating_an_input(void) {
    shell_start();
    EXPECT_SAYS(1, "--out x=OTHER.npy", RUN "scale --range 4 by=2 x=a.npy");
    EXPECT_SUCCEEDS(RUN "scale --range 4 by=2 x=a.npy --out x=twice.npy");
    EXPECT_HOLDS("twice.npy", "2\n4\n6\n8\n");
    EXPECT_SAYS(1, "it is an input", RUN "scale --range 4 by=2 x=a.npy --out x=./a.npy");
    EXPECT_SAYS(1, "drop --shape", RUN "scale --range 4 by=2 x=a.npy --shape x=8");
    EXPECT_SAYS(1, "drop --shape", RUN "scale --range 4 by=2 x=a.npy --shape x=8 --overwrite");
    EXPECT_SAYS(1, "drop --shape", RUN "poke --range 4 x=a.npy --shape x=8");
    EXPECT_SAYS(2, "cannot be updated in place", "cat a.npy | " RUN "scale -r 4 by=2 x=/dev/stdin");
    EXPECT_UNCHANGED("a.npy");
    EXPECT_SAYS(0, "updated 'x' in a.npy", RUN "scale -r 3 by=2 --passes 3 x=a.npy --overwrite");
    EXPECT_HOLDS("a.npy", "8\n16\n24\n4\n");
}

static void data_that_is_only_stored_to_is_still_an_input(void) {
    shell_start();
    EXPECT_SAYS(1, "a.npy exists, so it is an input", RUN "poke --range 1 x=a.npy");
    EXPECT_UNCHANGED("a.npy");
    EXPECT_SUCCEEDS(RUN "poke --range 1 x=a.npy --overwrite");
    EXPECT_HOLDS("a.npy", "1\n9\n3\n4\n");
    EXPECT_SAYS(1, "a.npy exists, so it is an input", RUN "poke --range 1 x=a.npy");
    EXPECT_SAYS(1, "give just --out x=f8.npy", RUN "poke --range 1 x=f8.npy --overwrite");
    EXPECT_UNCHANGED("f8.npy");
    EXPECT_SUCCEEDS(RUN "two --range 4 --out x=a.npy --out y=/dev/null");
    EXPECT_HOLDS("a.npy", "1\n1\n1\n1\n");
}

static void other_names_for_an_input(void) {
    shell_start();
    EXPECT_SUCCEEDS("ln a.npy hard.npy && ln -s a.npy soft.npy && ln -s . here");
    static const char *const names[] = {"a.npy", "./a.npy", "hard.npy", "soft.npy", "here/a.npy"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        EXPECT_SAYS(1, "it is an input", ADD "out=%s", names[i]);
        EXPECT_SAYS(1, "would replace the input a=a.npy", ADD "--out out=%s --overwrite", names[i]);
        EXPECT_SAYS(1, "would replace the input a=a.npy", ADD "--out out=%s", names[i]);
    }
    EXPECT_SAYS(1, "replace the input by=scalar_f8.npy",
                RUN "scale -r 4 by=scalar_f8.npy x=a.npy --out x=scalar_f8.npy");
    EXPECT_SAYS(1, "would replace the module", ADD "--out out=kernels.kca --overwrite");
    EXPECT_UNCHANGED("a.npy");
    EXPECT_SUCCEEDS(ADD "out=sum.npy");
    EXPECT_SAYS(1, "replace the input a=sum.npy", RUN "add -r 4 a=sum.npy b=b.npy -o out=sum.npy");
    EXPECT_SUCCEEDS(ADD "out=soft.npy --overwrite && test -L soft.npy");
    EXPECT_HOLDS("a.npy", SUMS);
}

static void two_outputs_need_two_files(void) {
    shell_start();
    EXPECT_SUCCEEDS("mkdir folder && ln -s ../new.npy folder/dangling.npy");
    EXPECT_SAYS(1, "both be written", RUN "two --range 4 x=new.npy y=folder/../new.npy");
    EXPECT_SAYS(1, "both be written", RUN "two --range 4 x=new.npy y=folder/dangling.npy");
    EXPECT_NO_FILE("new.npy");
    EXPECT_SUCCEEDS(RUN "two --range 4 x=folder/new.npy y=folder/dangling.npy");
    EXPECT_HOLDS("new.npy", "2\n2\n2\n2\n");
}

static void permissions_and_pipes(void) {
    shell_start();
    EXPECT_PRINTS("640\n", "umask 027 && " ADD "out=sum.npy && stat -c %%a sum.npy");
    EXPECT_PRINTS("604\n", "chmod 604 sum.npy && " ADD "-o out=sum.npy && stat -c %%a sum.npy");
    EXPECT_PRINTS(SUMS, ADD "out=/dev/stdout | " RUN "show -r 4 -u vm x=/dev/stdin");
}

static void open_files_are_added_to(void) {
    shell_start();
    static const char *const endings[] = {"out=/dev/stdout >> log", "--out out=/dev/stdout >> log",
                                          "-q --out out=/dev/stderr 2>> log",
                                          "--out out=/dev/fd/3 3>> log"};
    EXPECT_SUCCEEDS(ADD "out=sum.npy && echo kept | cat - sum.npy > expected");
    for (size_t i = 0; i < sizeof endings / sizeof *endings; i++)
        EXPECT_SUCCEEDS("echo kept > log && " ADD "%s && cmp log expected", endings[i]);
    EXPECT_SUCCEEDS("echo kept > log && kernelcast dis kernels.kca -o /dev/stdout >> log && "
                    "(echo kept && kernelcast dis kernels.kca) | cmp - log");
}

static void nothing_is_written_after_a_failure(void) {
    shell_start();
    EXPECT_SAYS(1, "cannot write no/x.npy", RUN "cube -r 1 x=cube.npy --out x=no/x.npy");
    EXPECT_TEXT(shell_output, ""); /* it never ran */
    EXPECT_SAYS(1, "index 4", RUN "scale --range 5 by=2 x=a.npy --overwrite");
    EXPECT_SAYS(1, "No space", RUN "two --range 4 --out x=a.npy y=/dev/full");
    EXPECT_SAYS(1, "File too large",
                "ulimit -f 8 && " RUN "two -u vm -r 4 --out x=a.npy y=big.npy --shape y=100000");
    EXPECT_UNCHANGED("a.npy");
    EXPECT_SAYS(1, "standard output", RUN "cube -r 1 x=cube.npy --out x=big.npy > /dev/full");
    EXPECT_NO_FILE("big.npy");
}

static void a_trap_shows_its_line(void) {
    shell_start();
    EXPECT_SAYS(1, "kernels.kca:12:", RUN "scale --range 5 by=2 x=a.npy --out x=new.npy");
    EXPECT_CONTAINS(shell_errors, "\n   12 |     $x global_id 0  $x global_id 0 load");
    EXPECT_SAYS(1, "kernels.kca:12:",
                "kernelcast asm kernels.kca && "
                "kernelcast run kernels.kcb -k scale -r 5 by=2 x=a.npy --out x=new.npy");
    EXPECT(!strstr(shell_errors, "   12 |"));
    EXPECT_SAYS(1, "'x' took the shape (1,) from the range", RUN "poke --range 1 x=new.npy");
}

static void the_line_is_shown_however_the_text_was_saved(void) {
#define TRAPS "kernel k() false assert \"no\""
    static const struct {
        const char *text, *place, *shown;
    } cases[] = {
        {"\xef\xbb\xbf" TRAPS "\r\nend", "t.kca:1: ", "\n    1 | " TRAPS "\n"},
        {"# note\r" TRAPS "\rend\r", "t.kca:2: ", "\n    2 | " TRAPS "\n"},
        {"line 3\n" TRAPS "\nend", "t.kca:3: ", NULL},
        {"source \"a.py\"\n" TRAPS "\nend", "a.py:2: ", NULL},
        {"line 0\n" TRAPS "\nend", "t.kca: assert failed: no (kernel 'k'", NULL},
    };
    shell_start();
    EXPECT_SUCCEEDS("mkdir folder");
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        shell_write("folder/t.kca", cases[i].text, strlen(cases[i].text));
        EXPECT_SAYS(1, cases[i].place, "kernelcast run folder/t.kca -r 1 -u vm");
        if (cases[i].shown)
            EXPECT_CONTAINS(shell_errors, cases[i].shown);
        else
            EXPECT(!strstr(shell_errors, " | "));
    }
}

/* The shell becomes the command, and its child signals it once the kernel has begun to print. */
static void interruption(void) {
    shell_start();
    static const int signals[] = {SIGINT, SIGTERM};
    for (size_t i = 0; i < sizeof signals / sizeof *signals; i++)
        EXPECT_SAYS(128 + signals[i], "interrupted; no file was changed",
                    "rm -f log; (while kill -0 $$ && ! test -s log; do sleep 0.01; done; "
                    "kill -%d $$) & exec " RUN "endless -r 1 -u cpu out=a.npy --overwrite > log",
                    signals[i]);
    EXPECT_SAYS(128 + SIGTERM, "interrupted",
                "rm -f log; (while kill -0 $$ && ! test -s log; do sleep 0.01; done; "
                "kill -INT $$; sleep 0.3; kill $$) & "
                "trap '' INT; exec " RUN "endless -r 1 -u cpu out=a.npy --overwrite > log");
    EXPECT_UNCHANGED("a.npy");
}

static void ranges(void) {
    shell_start();
    EXPECT_PRINTS("-3 7 2 0\n-2 7 2 0\n-3 7 2 1\n-2 7 2 1\n",
                  RUN "ids -u vm --range 2x1 --offset -3x7 --group 2x1 --passes 2");
    EXPECT_PRINTS("", RUN "ids --range 0");
    EXPECT_SAYS(2, "needs --range", RUN "ids");
    static const char *const bad[] = {
        "''", "-1", "4x", "1e6", "1,000", "1x1x1x1", "9223372036854775808"};
    for (size_t i = 0; i < sizeof bad / sizeof *bad; i++)
        EXPECT_SAYS(2, "expected one to three sizes", RUN "ids --range %s", bad[i]);
    EXPECT_SAYS(2, "--offset 1: expected", RUN "ids --range 2x2 --offset 1");
    EXPECT_SAYS(2, "--group 0: expected", RUN "ids --range 2 --group 0");
    EXPECT_SAYS(2, "--passes -1: expected", RUN "ids --range 2 --passes -1");
    EXPECT_SAYS(2, "abacus", RUN "ids --range 2 --unit abacus");
}

static void scalars(void) {
    shell_start();
    EXPECT_PRINTS("true -128 -9223372036854775808 18446744073709551615 0.25\n",
                  SCALARS "flag=true small=-128 whole=-9223372036854775808 "
                          "big=18446744073709551615 real=2.5e-1");
    EXPECT_PRINTS("false 10 -16 255 -inf\n",
                  SCALARS "flag=0 small=010 whole=-0x10 big=0xFF real=-inf");
    EXPECT_SAYS(2, "true or false", SCALARS "flag=2 small=0 whole=0 big=0 real=0");
    EXPECT_SAYS(2, "128", SCALARS "flag=1 small=128 whole=0 big=0 real=0");
    EXPECT_SAYS(2, "a whole number", SCALARS "flag=1 small=0 whole=1.5 big=0 real=0");
    EXPECT_SAYS(2, "-1", SCALARS "flag=1 small=0 whole=0 big=-1 real=0");
    EXPECT_SAYS(2, "its range", SCALARS "flag=1 small=0 whole=0 big=18446744073709551616 real=0");
    EXPECT_SAYS(2, "its range", SCALARS "flag=1 small=0 whole=0 big=0 real=1e39");
    EXPECT_SAYS(2, "such as 2.5", SCALARS "flag=1 small=0 whole=0 big=0 real=2,5");
}

#define LOCAL "kernelcast run local.kca -r 1 "

static void local_arrays_take_a_size(void) {
    static const char text[] = "kernel k(t: local f32[,]) local own: i8[1]  $t 2 4 load drop\n"
                               "$t extent 0 $t extent 1 print \"{} {}\" end";
    shell_start();
    shell_write("local.kca", text, strlen(text));
    EXPECT_PRINTS("3 5\n", LOCAL "-u vm t=3x5");
    EXPECT_SAYS(1, "index 2", LOCAL "-u vm t=2x5");
    EXPECT(!strstr(shell_errors, "--shape"));
    EXPECT_SAYS(1, "ran on check", LOCAL "-u check t=3x5");
    EXPECT_SAYS(2, "add t=SIZE\nThe kernel's parameters are:\n  t: local f32[,]\n", LOCAL);
    EXPECT_SAYS(2, "takes a size such as t=8x4, not '15'", LOCAL "t=15");
    EXPECT_SAYS(2, "'t' is a local array, which has no file", LOCAL "--shape t=3x5");
    EXPECT_SAYS(2, "past the limit", LOCAL "t=1024x1024");
}

static void wrong_arguments(void) {
    shell_start();
    EXPECT_SAYS(2, "'out' is missing", ADD);
    EXPECT_CONTAINS(shell_errors, "  b: f32[] (input)\n  out: f32[] (output)\n");
    EXPECT_SAYS(2, "no parameter 'ou'", ADD "ou=sum.npy");
    EXPECT_SAYS(2, "'sum.npy' should be NAME=", ADD "sum.npy");
    EXPECT_SAYS(2, "'out=' should be NAME=", ADD "out=");
    EXPECT_SAYS(2, "'a' is given twice", ADD "a=b.npy out=sum.npy");
    EXPECT_SAYS(2, "never writes 'a'", ADD "out=sum.npy --out a=copy.npy");
    EXPECT_SAYS(2, "'by' is a scalar", RUN "scale -r 4 by=2 x=a.npy --out by=by.npy");
    EXPECT_SAYS(2, "not both", RUN "scale -r 4 by=2 x=a.npy --out x=y.npy --shape x=4");
    EXPECT_SAYS(2, "'x' is f32[], and takes a .npy file", RUN "show -r 4 x=2.5");
    EXPECT_SAYS(1, "cannot read absent.npy", RUN "show -r 4 x=absent.npy");
    EXPECT_NO_FILE("sum.npy");
}

TEST_MAIN(TEST(outputs_are_made_and_remade), TEST(a_new_file_needs_a_npy_name),
          TEST(shapes_of_new_arrays), TEST(updating_an_input),
          TEST(data_that_is_only_stored_to_is_still_an_input), TEST(other_names_for_an_input),
          TEST(two_outputs_need_two_files), TEST(permissions_and_pipes),
          TEST(open_files_are_added_to), TEST(nothing_is_written_after_a_failure),
          TEST(a_trap_shows_its_line), TEST(the_line_is_shown_however_the_text_was_saved),
          TEST(interruption), TEST(ranges), TEST(scalars), TEST(local_arrays_take_a_size),
          TEST(wrong_arguments))
