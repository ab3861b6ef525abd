/* What the subcommands share: their description, exit statuses and ways to complain. */
#ifndef CLI_CLI_H
#define CLI_CLI_H

#include "kernelcast.h"

#include <getopt.h>

/* The process's exit status. Whoever returns a failure has already printed its cause. */
typedef enum cli_status { CLI_OK, CLI_FAILURE, CLI_USAGE } cli_status;

typedef struct cli_option {
    int letter;        /* the `val` of its struct option */
    const char *value; /* empty for a flag */
} cli_option;

/* A subcommand's words, sorted into options and operands, each in the order given. */
typedef struct cli_line {
    cli_option *options;
    char **operands;
    int option_count, operand_count;
} cli_line;

typedef struct cli_command {
    const char *name, *summary, *help;
    const char *letters;          /* for getopt_long; they start with ":h" */
    const struct option *options; /* these include --help as 'h' */
    int least_operands, most_operands;
    cli_status (*run)(const cli_line *line);
} cli_command;

extern const cli_command cli_devices, cli_run, cli_asm, cli_dis, cli_translate;

/* `kernelcast cc`, which reads its own words, from argv[1]. It returns only if it cannot start. */
cli_status cli_compile(char **argv);

/* The value that the option was last given, or NULL if it never was. */
const char *cli_value(const cli_line *line, int letter);

/* Prints a line on standard error, after the program's name. */
__attribute__((format(printf, 1, 2))) void cli_say(const char *format, ...);

/* Each says why, and gives the status. */
#define CLI_FAIL(...) (cli_say(__VA_ARGS__), CLI_FAILURE)
#define CLI_MISUSE(...) (cli_say(__VA_ARGS__), CLI_USAGE)

typedef struct cli_figure {
    char text[32];
} cli_figure;

/* Such as "1.5 GiB" and "12.3 ms". */
cli_figure cli_format_bytes(uint64_t bytes);
cli_figure cli_format_time(double seconds);

/* Prints the library's latest error. One about arguments is wrong usage. */
cli_status cli_library_error(void);

/* Fails if anything printed so far has not reached standard output. */
cli_status cli_flush(void);

/* The module in a file. It says why if there is none, and gives NULL. */
kernel_module *cli_load_module(const char *path);

/* A kernel of the module in a file; `name` may be NULL if it has just one. */
cli_status cli_load_kernel(const char *path, const char *name, kernel_instance **kernel);

#endif
