/* Usage, and the subcommands other than run. */
#include "tests/cli/shell.h"

#include <stdio.h>
#include <string.h>

static void help_and_version(void) {
    shell_start();
    static const char *const commands[] = {"devices", "run", "asm", "dis", "translate"};
    for (size_t i = 0; i < sizeof commands / sizeof *commands; i++) {
        EXPECT_SUCCEEDS("kernelcast --help");
        EXPECT_CONTAINS(shell_output, commands[i]);
        char usage[64];
        snprintf(usage, sizeof usage, "Usage: kernelcast %s", commands[i]);
        EXPECT_SUCCEEDS("kernelcast %s --help", commands[i]);
        EXPECT_CONTAINS(shell_output, usage);
    }
    char version[64];
    snprintf(version, sizeof version, "kernelcast %s\n", kernel_version());
    EXPECT_PRINTS(version, "kernelcast --version");
}

static void wrong_usage(void) {
    shell_start();
    EXPECT_SAYS(2, "Usage: kernelcast", "kernelcast");
    EXPECT_SAYS(2, "unknown command 'walk'", "kernelcast walk");
    EXPECT_SAYS(2, "unknown option '--fast'", "kernelcast dis kernels.kca --fast");
    EXPECT_SAYS(2, "unknown option '-z'", "kernelcast dis kernels.kca -zy");
    EXPECT_SAYS(2, "-o needs a value", "kernelcast asm kernels.kca -o");
    EXPECT_SAYS(2, "needs a .kca or .kcb file", "kernelcast translate");
    EXPECT_SAYS(2, "unexpected argument 'more'", "kernelcast dis kernels.kca more");
    EXPECT_SAYS(2, "unexpected argument 'all'", "kernelcast devices all");
    EXPECT_SAYS(1, "first: kernelcast cc --bytecode k.cl -o k.kcb",
                "echo 'kernel void k() {}' > k.cl && kernelcast run k.cl -r 1");
}

static void every_command_takes_both_forms(void) {
    shell_start();
    EXPECT_PRINTS("", "kernelcast asm kernels.kca && test -s kernels.kcb");
    EXPECT_PRINTS("", "kernelcast asm kernels.kcb -o - > copy && cmp copy kernels.kcb");
    EXPECT_PRINTS("", "kernelcast dis --lines kernels.kcb -o again.kca && "
                      "kernelcast asm again.kca && cmp again.kcb kernels.kcb");
    EXPECT_SUCCEEDS("kernelcast dis kernels.kca");
    EXPECT_CONTAINS(shell_output, "kernel scale(x: f32[], by: f32)");
    EXPECT_PRINTS("1\n2\n", "kernelcast run kernels.kcb -k show -r 2 -u vm x=a.npy");
    EXPECT_SUCCEEDS("kernelcast translate kernels.kcb -k add -o b.cl && "
                    "kernelcast translate kernels.kca -k add > a.cl && cmp a.cl b.cl && cat a.cl");
    EXPECT_CONTAINS(shell_output, "kernel void");
    EXPECT_SUCCEEDS("kernelcast translate kernels.kcb -k add --ir");
    EXPECT_CONTAINS(shell_output, "store");
    EXPECT(!strstr(shell_output, "kernel void"));
}

static void choosing_a_kernel(void) {
    shell_start();
    EXPECT_SAYS(2, "--kernel NAME", "kernelcast translate kernels.kca");
    EXPECT_SAYS(2, "absent", "kernelcast translate kernels.kca --kernel absent");
    EXPECT_CONTAINS(shell_errors, "scale");
    EXPECT_SAYS(2, "none.kca has no kernel",
                "echo 'function f() end' > none.kca && kernelcast run none.kca -r 1");
    EXPECT(!strstr(shell_errors, "--kernel"));
}

static void the_input_is_never_replaced(void) {
    shell_start();
    EXPECT_SUCCEEDS("kernelcast asm kernels.kca && ln -s kernels.kca link");
    EXPECT_SAYS(1, "kernels.kcb is the input", "kernelcast asm kernels.kcb");
    EXPECT_SAYS(1, "link is the input", "kernelcast dis kernels.kca -o link");
    EXPECT_SAYS(1, "is the input", "kernelcast translate kernels.kca -k add -o ./kernels.kca");
    EXPECT_SUCCEEDS("cmp kernels.kca \"$DATA\"/kernels.kca");
}

static void bad_modules(void) {
    shell_start();
    EXPECT_SAYS(1, "absent.kca", "kernelcast dis absent.kca");
    const char *typo = "kernel k(x: f32)\n    $x frobnicate drop\nend\n";
    shell_write("typo.kca", typo, strlen(typo));
    shell_write("typo.kcb", "old", 3);
    EXPECT_SAYS(1, "typo.kca:2:8: ", "kernelcast asm typo.kca");
    EXPECT_CONTAINS(shell_errors, "\n    $x frobnicate drop\n       ^");
    EXPECT_PRINTS("old", "cat typo.kcb");

    const char *mixed = "kernel k(x: f32)\n\n    $x 1 add drop\nend\n";
    shell_write("mixed.kca", mixed, strlen(mixed));
    EXPECT_SAYS(1, "mixed.kca:3:10: ", "kernelcast run mixed.kca --range 1 x=1");
    EXPECT_CONTAINS(shell_errors, "i64");
    EXPECT_CONTAINS(shell_errors, "^");

    EXPECT_SAYS(1, "truncated",
                "kernelcast asm kernels.kca && head -c 100 kernels.kcb > short.kcb && "
                "kernelcast dis short.kcb");
}

static void text_from_other_editors(void) {
    shell_start();
    static const char *const changes[] = {"s/$/\\r/", "1s/^/\\xef\\xbb\\xbf/", "s/  */\\t/g"};
    EXPECT_SUCCEEDS("sed 's/} {/}{/g' kernels.kca > plain.kca && "
                    "cp plain.kca m.kca && kernelcast asm m.kca -o plain.kcb");
    for (size_t i = 0; i < sizeof changes / sizeof *changes; i++)
        EXPECT_SUCCEEDS("sed '%s' plain.kca > m.kca && ! cmp -s m.kca plain.kca && "
                        "kernelcast asm m.kca && cmp m.kcb plain.kcb",
                        changes[i]);
}

static void failed_writes(void) {
    shell_start();
    EXPECT_SAYS(1, "standard output", "kernelcast --help > /dev/full");
    EXPECT_SAYS(1, "standard output", "kernelcast dis kernels.kca > /dev/full");
    EXPECT_SAYS(1, "standard output", "kernelcast asm kernels.kca -o - >&-");
    EXPECT_SAYS(1, "cannot write /dev/full: No space", "kernelcast asm kernels.kca -o /dev/full");
    EXPECT_SAYS(1, "cannot write no/k.kcb: No such", "kernelcast asm kernels.kca -o no/k.kcb");
    EXPECT_SAYS(1, "Is a directory", "kernelcast asm kernels.kca -o .");
}

TEST_MAIN(TEST(help_and_version), TEST(wrong_usage), TEST(every_command_takes_both_forms),
          TEST(choosing_a_kernel), TEST(the_input_is_never_replaced), TEST(bad_modules),
          TEST(text_from_other_editors), TEST(failed_writes))
