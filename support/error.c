/* Errors live in thread-local storage, so reporting one never allocates. */
#include "support/error.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static _Thread_local kernel_error last_error;

const kernel_error *kernel_last_error(void) {
    return &last_error;
}

kernel_error *error_current(void) {
    return &last_error;
}

kernel_status error_set_list(kernel_status status, const char *format, va_list arguments) {
    kernel_error error = {.status = status};
    vsnprintf(error.message, sizeof error.message, format, arguments);
    last_error = error;
    return status;
}

kernel_status error_set(kernel_status status, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    error_set_list(status, format, arguments);
    va_end(arguments);
    return status;
}

kernel_status error_out_of_memory(void) {
    return error_set(KERNEL_ERROR_MEMORY, "out of memory");
}

void text_append(char *buffer, size_t size, const char *format, ...) {
    size_t used = strlen(buffer);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(buffer + used, size - used, format, arguments);
    va_end(arguments);
}

bool log_enabled(void) {
    enum { UNREAD, OFF, ON };
    static atomic_int setting; /* threads that race to read it store the same answer */
    if (setting == UNREAD) {
        const char *text = getenv("KERNELCAST_LOG");
        setting = text && *text && strcmp(text, "0") != 0 ? ON : OFF;
    }
    return setting == ON;
}

void log_line(const char *format, ...) {
    if (!log_enabled())
        return;
    char line[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    fprintf(stderr, "kernelcast: %s\n", line);
}
