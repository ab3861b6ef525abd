/* kernelcast devices: lists the units. */
#include "cli/cli.h"

#include <stdio.h>
#include <string.h>

static void print_unit(const kernel_unit_info *info) {
    if (!info->available) {
        printf("%-10s %-12s %s\n", info->unit, "unavailable", info->description);
        return;
    }
    printf("%-10s %-12s %9s free of %-10s %s", info->unit, info->kind,
           cli_format_bytes(info->free_memory).text, cli_format_bytes(info->total_memory).text,
           info->description);
    if (!strstr(info->description, info->name))
        printf(", on %s", info->name);
    putchar('\n');
}

static cli_status list_units(const cli_line *line) {
    (void)line;
    kernel_unit_info info;
    for (int i = 0; kernel_get_unit(i, &info); i++)
        print_unit(&info);
    return CLI_OK;
}

const cli_command cli_devices = {
    .name = "devices",
    .summary = "List the units that kernels can run on",
    .help = "Usage: kernelcast devices\n"
            "Lists the units, one a line: the name that --unit takes; cpu, gpu, accelerator or\n"
            "unavailable; its free and total memory; and what it is, or why it is not available.\n"
            "The unit 'auto' never uses an OpenCL device that is marked cpu.\n",
    .letters = ":h",
    .options = (const struct option[]){{"help", no_argument, NULL, 'h'}, {0}},
    .run = list_units,
};
