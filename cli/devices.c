/* kernelcast devices: lists the units. */
#include "cli/cli.h"

#include <stdio.h>

static cli_status list_units(const cli_line *line) {
    (void)line;
    kernel_unit_info info;
    for (int i = 0; kernel_get_unit(i, &info); i++) {
        const char *kind = info.gpu ? "gpu" : "cpu";
        printf("%-10s %-12s %s\n", info.unit, info.available ? kind : "unavailable",
               info.description);
    }
    return CLI_OK;
}

const cli_command cli_devices = {
    .name = "devices",
    .summary = "List the units that kernels can run on",
    .help = "Usage: kernelcast devices\n"
            "Lists the units, one a line: the name that --unit takes; cpu, gpu or unavailable;\n"
            "and what it is, or why it is not available. The unit 'auto' uses an OpenCL device\n"
            "only if it is marked gpu.\n",
    .letters = ":h",
    .options = (const struct option[]){{"help", no_argument, NULL, 'h'}, {0}},
    .run = list_units,
};
