/* The services that every subcommand uses. */
#include "cli/cli.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

const char *cli_value(const cli_line *line, int letter) {
    for (int i = line->option_count - 1; i >= 0; i--)
        if (line->options[i].letter == letter)
            return line->options[i].value;
    return NULL;
}

void cli_say(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    fputs("kernelcast: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
}

cli_figure cli_format_bytes(uint64_t bytes) {
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"};
    double amount = (double)bytes;
    int unit = 0;
    for (; amount >= 1023.95; unit++)
        amount /= 1024;
    cli_figure figure;
    snprintf(figure.text, sizeof figure.text, "%.*f %s", unit > 0, amount, units[unit]);
    return figure;
}

cli_figure cli_format_time(double seconds) {
    cli_figure figure;
    if (seconds >= 0.9995)
        snprintf(figure.text, sizeof figure.text, "%.2f s", seconds);
    else
        snprintf(figure.text, sizeof figure.text, "%.3g ms", (double)(long)(seconds * 1e6) / 1e3);
    return figure;
}

cli_status cli_library_error(void) {
    const kernel_error *error = kernel_last_error();
    /* A message that starts with its file and line stands alone, as editors expect. */
    if (error->line > 0)
        fprintf(stderr, "%s\n", error->message);
    else
        cli_say("%s", error->message);
    return error->status == KERNEL_ERROR_ARGUMENT ? CLI_USAGE : CLI_FAILURE;
}

cli_status cli_flush(void) {
    if (fflush(stdout) != 0)
        return CLI_FAIL("cannot write to standard output: %s", strerror(errno));
    return ferror(stdout) ? CLI_FAIL("cannot write to standard output") : CLI_OK;
}

kernel_module *cli_load_module(const char *path) {
    kernel_module *module = kernel_module_load(path);
    if (module)
        return module;
    cli_library_error();
    const char *suffix = strrchr(path, '.');
    if (suffix && (strcmp(suffix, ".cl") == 0 || strcmp(suffix, ".cu") == 0))
        cli_say("make a module of it first: kernelcast cc --bytecode %s -o %.*s.kcb", path,
                (int)(suffix - path), path);
    return NULL;
}

cli_status cli_load_kernel(const char *path, const char *name, kernel_instance **kernel) {
    kernel_module *module = cli_load_module(path);
    if (!module)
        return CLI_FAILURE;
    *kernel = kernel_create(module, name);
    cli_status status = *kernel ? CLI_OK : cli_library_error();
    if (!*kernel && !name && kernel_module_kernel(module, 1))
        cli_say("choose a kernel with --kernel NAME");
    kernel_module_free(module);
    return status;
}
