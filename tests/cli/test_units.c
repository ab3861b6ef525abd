/* One binary on machines that lack a loader, a platform or LLVM: it gives the right answer, and
 * says why it ran where it did. The build defines HAVE_JIT as 0 or 1. */
#include "tests/cli/shell.h"

#include <stdio.h>
#include <string.h>

#define ADD RUN "add --range 4 a=a.npy b=b.npy --out out=sum.npy"
#define NO_LOADER "KERNELCAST_OPENCL=/missing "
#define NO_PLATFORM "mkdir -p none && env -u OCL_ICD_FILENAMES OCL_ICD_VENDORS=\"$PWD/none\" "
#define NO_LLVM "KERNELCAST_LLVM=/missing "

static void expect_sums(const char *machine, const char *units, const char *unit,
                        const char *cause) {
    char place[32];
    snprintf(place, sizeof place, "ran on %s", unit);
    EXPECT_SAYS(0, place, "rm -f sum.npy && %s" ADD " --unit %s", machine, units);
    EXPECT_CONTAINS(shell_errors, cause);
    EXPECT_HOLDS("sum.npy", "11\n22\n33\n44\n");
}

static void expect_lack(const char *machine, const char *unit, const char *cause) {
    shell_start();
    EXPECT_SAYS(1, cause, "%s" ADD " --unit %s", machine, unit);
    EXPECT_SUCCEEDS("! test -e sum.npy");
    EXPECT_SUCCEEDS("%s kernelcast devices > list && grep '^%s  *unavailable' list", machine, unit);
    EXPECT_CONTAINS(shell_output, cause);
    char units[32];
    snprintf(units, sizeof units, "%s,vm", unit);
    expect_sums(machine, units, "vm", cause);
}

static void every_unit(void) {
    shell_start();
    expect_sums("", "vm", "vm", "");
    expect_sums("", "opencl", "opencl:", "");
    if (HAVE_JIT)
        expect_sums("", "jit", "jit", "");
    EXPECT_SAYS(0, "ran on opencl:0", "KERNELCAST_UNIT=opencl:0 " ADD);
    EXPECT_PRINTS(HAVE_JIT ? "vm\njit\nopencl:0\n" : "vm\nopencl:0\n",
                  "kernelcast devices > list && grep -Eo '^(vm|jit|opencl:0) +[cg]pu ' list | "
                  "cut -d ' ' -f 1");
    EXPECT_PRINTS("vm\nopencl:0\n",
                  "grep -E '^(vm|opencl:0) .* [0-9.]+ [MGT]iB free of [0-9.]+ [MGT]iB ' list | "
                  "cut -d ' ' -f 1");
    EXPECT_SAYS(0, "moved ", ADD " --unit opencl");
    EXPECT(!strstr(shell_errors, "compile 0 ms") && !strstr(shell_errors, "run 0 ms"));
}

static void no_loader(void) {
    expect_lack(NO_LOADER, "opencl", "/missing");
    expect_sums(NO_LOADER, "auto", "vm", "");
}

static void no_platform(void) {
    expect_lack(NO_PLATFORM, "opencl", "platform");
    expect_sums(NO_PLATFORM, "auto", "vm", "");
}

static void no_llvm(void) {
    const char *cause = HAVE_JIT ? "/missing" : "JIT";
    expect_lack(NO_LLVM, "jit", cause);
    expect_sums(NO_LLVM NO_LOADER, "auto", "vm", "");
    /* Work enough that the pool asks for native code. */
    EXPECT_SAYS(0, "ran on vm",
                NO_LLVM RUN "scale -u cpu -r 4 --passes 100001 by=-1 x=a.npy --overwrite");
    EXPECT_CONTAINS(shell_errors, cause);
    EXPECT_HOLDS("a.npy", "-1\n-2\n-3\n-4\n");
}

TEST_MAIN(TEST(every_unit), TEST(no_loader), TEST(no_platform), TEST(no_llvm))
