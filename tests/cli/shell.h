/* Runs command lines as a user would: by sh, in a scratch folder, with the programs on PATH. */
#ifndef TESTS_CLI_SHELL_H
#define TESTS_CLI_SHELL_H

#include "tests/harness.h"

/* What the latest command wrote. */
extern char shell_output[], shell_errors[];

/* Moves to a fresh copy of data/, which is removed by the next call or at exit. */
void shell_start(void);

void shell_write(const char *path, const void *data, size_t size);

/* Gives the exit status, or 128 plus the signal that ended the command. */
__attribute__((format(printf, 1, 2))) int shell_run(const char *format, ...);

/* The command succeeds, and prints exactly `output`. */
#define EXPECT_PRINTS(output, ...) \
    shell_expect(shell_run(__VA_ARGS__), 0, output, "", __FILE__, __LINE__)

/* The command exits with `status`, and has `part` in its standard error. */
#define EXPECT_SAYS(status, part, ...) \
    shell_expect(shell_run(__VA_ARGS__), status, NULL, part, __FILE__, __LINE__)

#define EXPECT_SUCCEEDS(...) EXPECT_SAYS(0, "", __VA_ARGS__)

bool shell_expect(int status, int expected, const char *output, const char *part, const char *file,
                  int line);

/* The start of a command that runs one kernel of data/kernels.kca, whose name comes next. */
#define RUN "kernelcast run kernels.kca --kernel "

/* The file holds an f32 array that starts with these four values, each on a line. */
#define EXPECT_HOLDS(path, values) EXPECT_PRINTS(values, RUN "show --range 4 --unit vm x=" path)

#endif
