/* Finds the subcommand, sorts its words into options and operands, and runs it. */
#include "cli/cli.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const cli_command *const commands[] = {&cli_devices, &cli_run,       &cli_asm,
                                              &cli_dis,     &cli_translate, NULL};

static void print_overview(FILE *stream) {
    fputs("Usage: kernelcast COMMAND [ARGUMENT...]\n"
          "Runs data-parallel kernels on an OpenCL device or on a pool of threads.\n\n",
          stream);
    for (const cli_command *const *command = commands; *command; command++)
        fprintf(stream, "  %-11s %s\n", (*command)->name, (*command)->summary);
    fputs("  cc          Build a CUDA program, or a module from CUDA or OpenCL C\n"
          "\n  -h, --help  Show this, or after a command its own help\n"
          "  --version   Show the version\n\n"
          "A module's FILE may be text (.kca) or binary (.kcb).\n"
          "The exit status is 0, 1 for a failure, or 2 for wrong usage.\n",
          stream);
}

/* `word` is the last that getopt_long finished, which in a cluster of letters is an earlier one. */
static cli_status reject_option(const cli_command *command, int result, const char *word) {
    if (result == ':')
        return CLI_MISUSE("%s needs a value; see 'kernelcast %s --help'", word, command->name);
    char letter[] = {'-', (char)optopt, '\0'};
    return CLI_MISUSE("unknown option '%s'; see 'kernelcast %s --help'",
                      optopt && strncmp(word, "--", 2) != 0 ? letter : word, command->name);
}

static cli_status parse_and_run(const cli_command *command, int argc, char **argv, cli_line *line) {
    int letter;
    while ((letter = getopt_long(argc, argv, command->letters, command->options, NULL)) != -1) {
        if (letter == '?' || letter == ':')
            return reject_option(command, letter, argv[optind - 1]);
        if (letter == 'h') {
            fputs(command->help, stdout);
            return CLI_OK;
        }
        line->options[line->option_count++] = (cli_option){letter, optarg ? optarg : ""};
    }
    line->operands = argv + optind;
    line->operand_count = argc - optind;
    if (line->operand_count < command->least_operands)
        return CLI_MISUSE("%s needs a .kca or .kcb file; see 'kernelcast %s --help'", command->name,
                          command->name);
    if (line->operand_count > command->most_operands)
        return CLI_MISUSE("unexpected argument '%s'; see 'kernelcast %s --help'",
                          line->operands[command->most_operands], command->name);
    return command->run(line);
}

static cli_status dispatch(int argc, char **argv) {
    if (argc < 2) {
        print_overview(stderr);
        return CLI_USAGE;
    }
    if (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0) {
        print_overview(stdout);
        return CLI_OK;
    }
    if (strcmp(argv[1], "--version") == 0) {
        printf("kernelcast %s\n", kernel_version());
        return CLI_OK;
    }
    if (strcmp(argv[1], "cc") == 0)
        return cli_compile(argv + 1);
    const cli_command *const *command = commands;
    while (*command && strcmp((*command)->name, argv[1]) != 0)
        command++;
    if (!*command)
        return CLI_MISUSE("unknown command '%s'; see 'kernelcast --help'", argv[1]);

    cli_option *options = calloc((size_t)argc, sizeof *options);
    if (!options)
        return CLI_FAIL("out of memory");
    cli_status status =
        parse_and_run(*command, argc - 1, argv + 1, &(cli_line){.options = options});
    free(options);
    return status;
}

int main(int argc, char **argv) {
    /* Passing the limit on file size is then a failed write, which is cleaned up like any other. */
    signal(SIGXFSZ, SIG_IGN);
    cli_status status = dispatch(argc, argv);
    return (int)(status ? status : cli_flush());
}
