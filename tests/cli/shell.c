/* The build gives DATA_FOLDER, and puts the programs under test on PATH. */
#include "tests/cli/shell.h"

#include <ftw.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { CAPACITY = 1 << 16 };

char shell_output[CAPACITY], shell_errors[CAPACITY];
static char command[4096], scratch[PATH_MAX];

/* Without a scratch folder or a shell, no test can go on. */
static void require(bool held, const char *what) {
    if (!held) {
        perror(what);
        abort();
    }
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
    (void)status;
    (void)kind;
    (void)walk;
    return remove(path);
}

static void remove_scratch(void) {
    nftw(scratch, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

void shell_start(void) {
    if (scratch[0])
        remove_scratch();
    else
        atexit(remove_scratch);
    signal(SIGINT, SIG_DFL); /* a suite run in the background would pass it on as ignored */
    const char *folder = getenv("TMPDIR");
    snprintf(scratch, sizeof scratch, "%s/kernelcast-test-XXXXXX", folder ? folder : P_tmpdir);
    require(mkdtemp(scratch) && chdir(scratch) == 0, scratch);
    require(setenv("DATA", DATA_FOLDER, true) == 0 && unsetenv("KERNELCAST_UNIT") == 0, "setenv");
    require(shell_run("cp \"$DATA\"/* . && chmod u+w *") == 0, DATA_FOLDER);
}

void shell_write(const char *path, const void *data, size_t size) {
    FILE *file = fopen(path, "wb");
    require(file && fwrite(data, 1, size, file) == size && fclose(file) == 0, path);
}

static void collect(FILE *file, char *text) {
    require(fseek(file, 0, SEEK_SET) == 0, "fseek");
    text[fread(text, 1, CAPACITY - 1, file)] = '\0';
    fclose(file);
}

int shell_run(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(command, sizeof command, format, arguments);
    va_end(arguments);

    FILE *output = tmpfile(), *errors = tmpfile();
    require(output && errors, "tmpfile");
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, fileno(output), STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, fileno(errors), STDERR_FILENO);
    pid_t child;
    int status = 0;
    char *words[] = {"sh", "-c", command, NULL};
    require(posix_spawn(&child, "/bin/sh", &actions, NULL, words, environ) == 0 &&
                waitpid(child, &status, 0) == child,
            "/bin/sh");
    posix_spawn_file_actions_destroy(&actions);
    collect(output, shell_output);
    collect(errors, shell_errors);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

bool shell_expect(int status, int expected, const char *output, const char *part, const char *file,
                  int line) {
    char message[8192];
    snprintf(message, sizeof message,
             "%s\n  gave status %d, output \"%.1000s\" and errors \"%.2000s\"\n"
             "  not status %d, output \"%s\" and errors with \"%s\"",
             command, status, shell_output, shell_errors, expected, output ? output : "...", part);
    bool held = status == expected && (!output || strcmp(shell_output, output) == 0) &&
                strstr(shell_errors, part);
    return expect(held, message, file, line);
}
