/* The supervisor does nothing but wait, so it outlives a signal or a crash at any point of the
 * work. All stay in the caller's process group, where the terminal's keys reach them. */
#include "frontends/cuda/cc/process.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *scratch;
static bool shows_commands;
static VECTOR(pid_t) tools;

/* The child is sent SIGTERM when its parent ends. */
static pid_t fork_dependent(void) {
    pid_t parent = getpid(), child = fork();
    if (child == 0 && (prctl(PR_SET_PDEATHSIG, SIGTERM) != 0 || getppid() != parent))
        _exit(CC_FAILURE);
    return child;
}

static void stop_tools(void) {
    for (uint32_t i = 0; i < tools.count; i++)
        if (waitpid(tools.at[i], NULL, WNOHANG) == 0 && kill(tools.at[i], SIGKILL) == 0)
            waitpid(tools.at[i], NULL, 0);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
    (void)status;
    (void)kind;
    (void)walk;
    remove(path);
    return 0;
}

static void clean_up(const cc_words *outputs, bool failed) {
    nftw(scratch, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    struct stat status;
    for (uint32_t i = 0; failed && i < outputs->count; i++)
        if (lstat(outputs->at[i], &status) == 0 && S_ISREG(status.st_mode))
            unlink(outputs->at[i]);
}

/* Passes the signals on to the worker until it ends, and gives its status. */
static int await_worker(pid_t worker, const sigset_t *signals) {
    int status = 0;
    while (waitpid(worker, &status, WNOHANG) == 0) {
        int number = sigwaitinfo(signals, NULL);
        if (number > 0 && number != SIGCHLD)
            kill(worker, number);
    }
    /* The tools of a worker that was killed are ours now, and might yet write an output. */
    while (WIFSIGNALED(status) && wait(NULL) > 0)
        continue;
    return status;
}

void process_supervise(const cc_words *outputs, bool verbose) {
    static const int awaited[] = {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM};
    sigset_t signals, before;
    sigemptyset(&signals);
    for (size_t i = 0; i < COUNT_OF(awaited); i++)
        sigaddset(&signals, awaited[i]);
    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &signals, &before);
    prctl(PR_SET_CHILD_SUBREAPER, 1);

    const char *folder = getenv("TMPDIR");
    folder = folder && *folder ? folder : P_tmpdir;
    scratch = mkdtemp(cc_format("%s/kernelcast-cc-XXXXXX", folder));
    if (!scratch)
        CC_FAIL("cannot make a folder in %s: %s; TMPDIR can name another", folder, strerror(errno));
    /* The tools' own temporary files go there too. */
    pid_t worker = setenv("TMPDIR", scratch, true) == 0 ? fork_dependent() : -1;
    if (worker < 0) {
        int error = errno;
        rmdir(scratch);
        CC_FAIL("cannot start a process: %s", strerror(error));
    }
    if (worker == 0) {
        shows_commands = verbose;
        signal(SIGPIPE, SIG_IGN);
        sigprocmask(SIG_SETMASK, &before, NULL);
        atexit(stop_tools);
        return;
    }

    int status = await_worker(worker, &signals);
    clean_up(outputs, status != 0);
    if (WIFEXITED(status))
        exit(WEXITSTATUS(status));
    sigprocmask(SIG_SETMASK, &before, NULL);
    if (sigismember(&signals, WTERMSIG(status)))
        raise(WTERMSIG(status));
    CC_FAIL("the compiler was ended by a signal: %s", strsignal(WTERMSIG(status)));
}

const char *process_scratch(const char *name) {
    static unsigned count;
    return cc_format("%s/%u-%s", scratch, count++, name);
}

/* In a form that a shell would run. */
static void show(const cc_words *command) {
    for (uint32_t i = 0; i < command->count; i++) {
        const char *word = command->at[i];
        const char *quote = !*word || strpbrk(word, " \t\n\"'\\$`&|;<>()*?[]{}#~") ? "'" : "";
        fputs(quote, stderr);
        for (; *word; word++)
            fputs(*word == '\'' ? "'\\''" : (char[]){*word, '\0'}, stderr);
        fprintf(stderr, "%s%c", quote, i + 1 < command->count ? ' ' : '\n');
    }
}

static bool redirect_errors(const char *path) {
    int file = open(path, O_WRONLY | O_CLOEXEC);
    return file >= 0 && dup2(file, STDERR_FILENO) >= 0;
}

pid_t process_start(const cc_words *command, int input, const char *errors) {
    if (shows_commands)
        show(command);
    if (errors)
        cc_write(errors, (cc_bytes){"", 0});
    cc_words words = {0};
    cc_extend(&words, command);
    CC_PUSH(&words, NULL);
    pid_t tool = fork_dependent();
    if (tool < 0)
        CC_FAIL("cannot start a process: %s", strerror(errno));
    if (tool == 0) {
        signal(SIGPIPE, SIG_DFL);
        if ((input < 0 || fcntl(input, F_SETFD, 0) == 0) && (!errors || redirect_errors(errors)))
            execvp(words.at[0], (char *const *)words.at);
        fprintf(stderr, "kernelcast cc: cannot run %s: %s\n", words.at[0], strerror(errno));
        _exit(CC_FAILURE);
    }
    CC_PUSH(&tools, tool);
    return tool;
}

void process_finish(pid_t tool, const char *errors) {
    int status;
    if (waitpid(tool, &status, 0) != tool)
        CC_FAIL("cannot wait for a tool: %s", strerror(errno));
    if (errors) {
        cc_bytes said = cc_read(errors);
        fwrite(said.at, 1, said.size, stderr);
    }
    if (WIFSIGNALED(status))
        CC_FAIL("a tool was ended by a signal: %s", strsignal(WTERMSIG(status)));
    if (status != 0)
        exit(CC_FAILURE);
}

void process_run(const cc_words *command) {
    process_finish(process_start(command, -1, NULL), NULL);
}
