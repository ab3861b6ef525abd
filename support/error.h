/* The calling thread's last error, and the log. */
#ifndef SUPPORT_ERROR_H
#define SUPPORT_ERROR_H

#include "kernelcast.h"

#include <stdarg.h>

#define PRINTF_LIKE(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

/* Replaces the last error and returns `status`. Arguments may point into the error it replaces. */
kernel_status error_set(kernel_status status, const char *format, ...) PRINTF_LIKE(2);
kernel_status error_set_list(kernel_status status, const char *format, va_list arguments)
    __attribute__((format(printf, 2, 0)));
kernel_status error_out_of_memory(void);

/* The last error, to fill in its other fields after error_set. */
kernel_error *error_current(void);

/* Adds to the string in a buffer of `size` bytes, cutting what does not fit. */
void text_append(char *buffer, size_t size, const char *format, ...) PRINTF_LIKE(3);

/* One line on standard error, if KERNELCAST_LOG asks for it. */
bool log_enabled(void);
void log_line(const char *format, ...) PRINTF_LIKE(1);

#endif
