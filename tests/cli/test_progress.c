/* The progress bar of `run`, on a pseudo-terminal whose screen the test keeps. */
#include "tests/cli/shell.h"

#include <poll.h>
#include <pty.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_COLUMNS = 200, PATIENCE = 60000 /* milliseconds; a guard against hangs */ };

static const char module[] = "kernel chatter(every: i64, out: f32[])\n"
                             "    $out 0 1f32 store\n"
                             "    pass_id $every rem  $every 1 sub eq  if print \"tick\" end\n"
                             "end\n";

#define CHATTER "kernelcast run chatter.kca -u vm -r 1 out=out.npy "
#define ENDLESS CHATTER "--passes 1000000000000 "
#define SILENTLY "every=2000000000000"

typedef struct terminal {
    int master, columns, column;
    pid_t child;
    char line[MOST_COLUMNS + 1]; /* the one that the cursor is on */
    int drawings, ticks_after_drawing;
    char others[4096]; /* every finished line but "tick" */
} terminal;

static terminal start(int columns, const char *command) {
    shell_start();
    shell_write("chatter.kca", module, strlen(module));
    terminal t = {.columns = columns};
    t.child = forkpty(&t.master, NULL, NULL, &(struct winsize){.ws_col = (uint16_t)columns});
    CU_ASSERT_FATAL(t.child >= 0);
    if (t.child == 0) {
        setenv("TERM", "xterm", true);
        execl("/bin/sh", "sh", "-c", command, NULL);
        _exit(127);
    }
    return t;
}

/* The next byte; or -1 at the end, or after that many milliseconds of silence. */
static int next_byte(const terminal *t, int patience) {
    unsigned char byte;
    bool ready = poll(&(struct pollfd){t->master, POLLIN, 0}, 1, patience) == 1;
    return ready && read(t->master, &byte, 1) == 1 ? byte : -1;
}

static void finish_line(terminal *t) {
    /* The terminal echoes Ctrl-C wherever its cursor is, even within a line. */
    for (char *echo; (echo = strstr(t->line, "^C"));)
        memmove(echo, echo + 2, strlen(echo + 2) + 1);
    size_t used = strlen(t->others);
    if (strcmp(t->line, "tick") != 0)
        snprintf(t->others + used, sizeof t->others - used, "%s\n", t->line);
    else
        t->ticks_after_drawing += t->drawings > 0;
    memset(t->line, 0, sizeof t->line);
}

/* Acts on one character or control sequence. False if none came. */
static bool advance(terminal *t, int patience) {
    int byte = next_byte(t, patience);
    if (byte == '\033') {
        EXPECT_INT(next_byte(t, PATIENCE), '[');
        EXPECT_INT(next_byte(t, PATIENCE), 'K');
        memset(t->line + t->column, 0, sizeof t->line - (size_t)t->column);
        t->drawings += strchr(t->line, '%') != NULL;
        EXPECT(t->column < t->columns);
    } else if (byte == '\r') {
        t->column = 0;
    } else if (byte == '\n') {
        finish_line(t);
    } else if (byte >= 0 && t->column < MOST_COLUMNS) {
        t->line[t->column++] = (char)byte;
    }
    return byte >= 0;
}

/* Gives the signal that ended the command, or 0 if it succeeded. The last line is left empty. */
static int finish(terminal *t) {
    while (advance(t, PATIENCE))
        continue;
    close(t->master);
    int status;
    EXPECT(waitpid(t->child, &status, 0) == t->child);
    EXPECT_TEXT(t->line, "");
    return WIFSIGNALED(status) ? WTERMSIG(status) : -status;
}

static void interrupt(terminal *t) {
    struct termios modes; /* or Ctrl-C would discard output that is on its way */
    EXPECT(tcgetattr(t->master, &modes) == 0);
    modes.c_lflag |= NOFLSH;
    EXPECT(tcsetattr(t->master, TCSANOW, &modes) == 0 && write(t->master, "\003", 1) == 1);
    EXPECT_INT(finish(t), SIGINT);
    EXPECT_TEXT(t->others, "kernelcast: interrupted; no file was changed\n");
    EXPECT_SUCCEEDS("! test -e out.npy");
}

static void await_drawings(terminal *t, int count) {
    while (t->drawings < count && EXPECT(advance(t, PATIENCE)))
        continue;
}

static void a_long_launch_has_a_bar_until_it_is_interrupted(void) {
    terminal t = start(80, "exec " ENDLESS SILENTLY);
    await_drawings(&t, 1);
    EXPECT_CONTAINS(t.line, "[........................................]   0%  0:");
    await_drawings(&t, 2);
    interrupt(&t);
}

static void printed_lines_stay_clear_of_a_bar_that_fits_the_terminal(void) {
    terminal t = start(24, "exec " ENDLESS "every=5000");
    await_drawings(&t, 2);
    while (t.ticks_after_drawing < 3 && EXPECT(advance(&t, PATIENCE)))
        continue;
    interrupt(&t);
}

static void printed_lines_go_where_standard_output_does(void) {
    terminal t = start(80, "exec " ENDLESS "every=5000 > printed");
    await_drawings(&t, 1);
    interrupt(&t);
    EXPECT_INT(t.ticks_after_drawing, 0);
    EXPECT_PRINTS("tick\n", "uniq printed");
}

static void a_finished_launch_leaves_only_its_report(void) {
    terminal t = start(MOST_COLUMNS, "exec " CHATTER "every=1");
    EXPECT_INT(finish(&t), 0);
    EXPECT(strncmp(t.others, "kernelcast: ran on vm", strlen("kernelcast: ran on vm")) == 0);
    EXPECT_CONTAINS(t.others, "\nkernelcast: compile 0 ms, transfer 0 ms, run ");
    EXPECT_CONTAINS(t.others, "; moved 0 B to the device and 0 B to the host\n");
}

static void there_is_no_bar_when_quiet_or_off_a_terminal(void) {
    terminal t = start(80, "stop='timeout --foreground 0.8'; $stop " ENDLESS SILENTLY
                           " 2> errors & $stop " ENDLESS SILENTLY " --quiet; wait");
    EXPECT_INT(finish(&t), 0);
    EXPECT_INT(t.drawings, 0);
    EXPECT_PRINTS("", "sed /^kernelcast:.interrupted/d errors");
}

TEST_MAIN(TEST(a_long_launch_has_a_bar_until_it_is_interrupted),
          TEST(printed_lines_stay_clear_of_a_bar_that_fits_the_terminal),
          TEST(printed_lines_go_where_standard_output_does),
          TEST(a_finished_launch_leaves_only_its_report),
          TEST(there_is_no_bar_when_quiet_or_off_a_terminal))
