/* A progress bar on the last line of the terminal that standard error goes to. */
#ifndef CLI_PROGRESS_H
#define CLI_PROGRESS_H

#include <pthread.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct progress {
    pthread_mutex_t lock; /* threads print while the launching thread draws */
    bool enabled, visible;
    enum { PROGRESS_TO_FILE, PROGRESS_TO_PIPE, PROGRESS_TO_SCREEN } output; /* of printed lines */
    int64_t start, next_drawing;
} progress;

/* Starts the clock. Nothing is ever drawn unless it is `wanted` and the terminal can erase it. */
void progress_begin(progress *bar, bool wanted);

/* Draws the bar, if the launch has proved long and that is due. */
void progress_show(progress *bar, double done);

/* A kernel_print_callback whose context is the bar: writes a line to standard output, clear of it.
 */
void progress_print(void *context, const char *line);

/* Erases the bar. */
void progress_end(progress *bar);

#endif
