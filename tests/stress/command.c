/* The command in a hard host. tests/cli has Ctrl-C. */
#include "tests/cli/shell.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Only the command gets the library, and only when it is wanted. */
#define IN(hardship) "HARDSHIP='" hardship "' LD_PRELOAD=libhardship.so "

#define GRID RUN "grid --range 500x400 "

static void start(void) {
    shell_start();
    EXPECT_SUCCEEDS(GRID "-u vm out=right.npy");
}

static void eight_at_once_on_one_output(void) {
    start();
    EXPECT_SUCCEEDS("seq 8 | xargs -P 8 -I N " GRID "-u cpu -o out=o.npy && cmp o.npy right.npy");
}

static void half_a_processor(void) {
    start();
    EXPECT_SUCCEEDS("unset KERNELCAST_THREADS; " IN("quota") "kernelcast devices");
    EXPECT_CONTAINS(shell_output, " 1 thread");
}

static void no_executable_memory(void) {
    start();
    EXPECT_SAYS(1, "forbids this process executable memory", IN("code") GRID "-u jit out=o.npy");
    EXPECT_SUCCEEDS(IN("code") GRID "--passes 20 out=o.npy && cmp o.npy right.npy");
}

/* It writes `made` just as it would have; or it says what it lacked, and leaves no file. */
static void refuse_each(const char *scarcity, const char *command, const char *right) {
    int nth = 1;
    for (bool struck = true; struck; nth += getenv("STRESS_IN_FULL") ? 1 : 1 + nth / 3) {
        int status = shell_run("rm -rf new; mkdir new; " IN("%s %d") "%s", scarcity, nth, command);
        struck = strstr(shell_errors, "struck");
        if (status) {
            expect(status == 1 && struck && strstr(shell_errors, "memory"), shell_errors, __FILE__,
                   __LINE__);
            EXPECT_SUCCEEDS("rmdir new");
        } else {
            EXPECT_SUCCEEDS("cmp new/made.* %s && rm new/made.??? && rmdir new", right);
        }
    }
    printf("%s: %d; ", scarcity, nth - 2);
    EXPECT(nth > 3);
}

static void each_thread_is_refused(void) {
    start();
    refuse_each("threads", GRID "-u vm -o out=new/made.npy", "right.npy");
}

#define ADD RUN "add -r 4 -u vm a=a.npy b=b.npy -o out="

static void each_allocation_is_refused(void) {
    shell_start();
    EXPECT_SUCCEEDS(ADD "right.npy && kernelcast asm kernels.kca -o right.kcb");
    refuse_each("allocation", ADD "new/made.npy", "right.npy");
    refuse_each("allocations", ADD "new/made.npy", "right.npy");
    refuse_each("allocation", "kernelcast asm kernels.kca -o new/made.kcb", "right.kcb");
}

TEST_MAIN(TEST(eight_at_once_on_one_output), TEST(half_a_processor), TEST(no_executable_memory),
          TEST(each_thread_is_refused), TEST(each_allocation_is_refused))
