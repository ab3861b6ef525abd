/* Each drawing is one write that fits the line and leaves the cursor at its start, and the bar is
 * erased before any other line is written. */
#include "cli/progress.h"

#include "support/clock.h"
#include "support/integer.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    FIRST_DELAY = 500 * MILLISECOND,
    BETWEEN_DRAWINGS = 100 * MILLISECOND,
    USUAL_COLUMNS = 80,
    MOST_CELLS = 40,
    FEWEST_CELLS = 5,
};

#define ERASE_LINE "\r\033[K"

void progress_begin(progress *bar, bool wanted) {
    const char *terminal = getenv("TERM");
    struct stat output = {0};
    fstat(STDOUT_FILENO, &output);
    int64_t now = clock_now();
    *bar = (progress){
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .enabled = wanted && isatty(STDERR_FILENO) && !(terminal && strcmp(terminal, "dumb") == 0),
        .output = isatty(STDOUT_FILENO)                                  ? PROGRESS_TO_SCREEN
                  : S_ISFIFO(output.st_mode) || S_ISSOCK(output.st_mode) ? PROGRESS_TO_PIPE
                                                                         : PROGRESS_TO_FILE,
        .start = now,
        .next_drawing = now + FIRST_DELAY};
}

static void erase(progress *bar) {
    if (bar->visible)
        fputs(ERASE_LINE, stderr);
    bar->visible = false;
}

/* A job in the background would draw over whatever the user is typing. */
static bool is_in_foreground(void) {
    pid_t group = tcgetpgrp(STDERR_FILENO);
    return group <= 0 || group == getpgrp();
}

static int columns(void) {
    struct winsize size;
    bool known = ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col;
    return known ? size.ws_col : USUAL_COLUMNS;
}

typedef struct clock_text {
    char text[32];
} clock_text;

static clock_text format_clock(double seconds) {
    clock_text clock;
    long whole = (long)seconds;
    if (whole < 3600)
        snprintf(clock.text, sizeof clock.text, "%ld:%02ld", whole / 60, whole % 60);
    else
        snprintf(clock.text, sizeof clock.text, "%ld:%02ld:%02ld", whole / 3600, whole / 60 % 60,
                 whole % 60);
    return clock;
}

/* Such as "[########............]  42%  0:03, 0:04 left". A narrow terminal loses the bar first. */
static void draw(double done, double seconds) {
    char figures[96], line[sizeof figures + MOST_CELLS + 4], *end = line;
    bool estimate = done >= 0.01;
    int length = snprintf(figures, sizeof figures, "%3d%%  %s%s%s%s", (int)(100 * done),
                          format_clock(seconds).text, estimate ? ", " : "",
                          estimate ? format_clock(seconds * (1 - done) / done + 0.5).text : "",
                          estimate ? " left" : "");
    int room = columns() - 1, cells = (int)least(room - length - (int)strlen("[] "), MOST_CELLS);
    if (cells >= FEWEST_CELLS) {
        *end++ = '[';
        for (int i = 0; i < cells; i++)
            *end++ = i < (int)(done * cells) ? '#' : '.';
        end = stpcpy(end, "] ");
    }
    memcpy(end, figures, (size_t)length + 1);
    fprintf(stderr, "\r%.*s\033[K\r", room, line);
}

void progress_show(progress *bar, double done) {
    int64_t now = clock_now();
    pthread_mutex_lock(&bar->lock);
    if (bar->enabled && now >= bar->next_drawing) {
        bar->next_drawing = now + BETWEEN_DRAWINGS;
        bar->visible = is_in_foreground();
        if (bar->visible)
            draw(done > 1 ? 1 : done > 0 ? done : 0, (double)(now - bar->start) / SECOND);
    }
    pthread_mutex_unlock(&bar->lock);
}

void progress_print(void *context, const char *line) {
    progress *bar = context;
    pthread_mutex_lock(&bar->lock);
    if (bar->output != PROGRESS_TO_FILE)
        erase(bar);
    /* The far end of a pipe may write the line to the screen at any later time. */
    if (bar->output == PROGRESS_TO_PIPE)
        bar->enabled = false;
    puts(line);
    if (bar->output == PROGRESS_TO_SCREEN)
        fflush(stdout);
    pthread_mutex_unlock(&bar->lock);
}

void progress_end(progress *bar) {
    if (is_in_foreground())
        erase(bar);
    pthread_mutex_destroy(&bar->lock);
}
