/* Carries the lines of a kernel's `print` to sys.stdout.
 *
 * The library's threads only queue them, and so need no Python state. A thread of Python's writes
 * them out, and so they reach its sys.stdout and its notebook cell. */
#include "native.h"

#include <unistd.h>

enum { MOST_QUEUED = 1 << 20, PAUSE_MICROSECONDS = 1000 };

/* ---- Queues, which need no GIL ---- */

size_t output_add(output_queue *queue, const char *line) {
    size_t length = strlen(line);
    output *lines = &queue->lines;
    pthread_mutex_lock(&queue->lock);
    size_t needed = lines->length + length + 1;
    char *text = needed <= lines->capacity ? lines->text : realloc(lines->text, 2 * needed);
    if (text) {
        *(char *)mempcpy(text + lines->length, line, length) = '\n';
        lines->capacity = needed <= lines->capacity ? lines->capacity : 2 * needed;
        lines->text = text;
        lines->length = needed;
    }
    lines->incomplete |= !text;
    pthread_mutex_unlock(&queue->lock);
    return needed;
}

/* It never waits for room, since a launch that has stopped is polled no more. */
void output_keep_pace(size_t queued) {
    if (queued > MOST_QUEUED)
        usleep(PAUSE_MICROSECONDS);
}

output output_take(output_queue *queue) {
    pthread_mutex_lock(&queue->lock);
    output taken = queue->lines;
    queue->lines = (output){0};
    pthread_mutex_unlock(&queue->lock);
    return taken;
}

/* As with print, a missing sys.stdout discards the text. */
bool output_write(output lines) {
    if (!output_has_any(lines))
        return true;
    PyObject *stream = Py_XNewRef(PySys_GetObject("stdout"));
    if (lines.incomplete) {
        PyErr_NoMemory();
    } else if (stream && stream != Py_None) {
        PyObject *text = PyUnicode_DecodeUTF8(lines.text, (Py_ssize_t)lines.length, "replace");
        if (text)
            PyFile_WriteObject(text, stream, Py_PRINT_RAW);
        Py_XDECREF(text);
    }
    Py_XDECREF(stream);
    return !PyErr_Occurred();
}

/* ---- Streams share one queue, so that a wait for any of them empties it ---- */

static output_queue of_streams = {.lock = PTHREAD_MUTEX_INITIALIZER};

void output_print_later(void *unused, const char *line) {
    (void)unused;
    output_keep_pace(output_add(&of_streams, line));
}

bool output_catch_up(void) {
    output lines = output_take(&of_streams);
    bool written = output_write(lines);
    free(lines.text);
    return written && !PyErr_CheckSignals();
}

/* The lines are the parent's to write, and another thread may have been adding one. */
static void forget_streams(void) {
    of_streams = (output_queue){.lock = PTHREAD_MUTEX_INITIALIZER};
}

bool output_watch_for_fork(void) {
    return !pthread_atfork(NULL, NULL, forget_streams) || PyErr_NoMemory();
}
