/* The arguments of `run`: where each starts from, and where each result goes. */
#ifndef CLI_ARGUMENTS_H
#define CLI_ARGUMENTS_H

#include "cli/npy.h"

/* The letters of the options that bear on arguments. */
enum { OPTION_OUT = 'o', OPTION_SHAPE = 's', OPTION_OVERWRITE = 'w', OPTION_FLAT = 'l' };

typedef struct argument {
    kernel_parameter parameter;
    const char *value, *shape, *out;  /* from NAME=, --shape NAME= and --out NAME=, or NULL */
    const char *source, *destination; /* the files to read and to write, or NULL */
    bool flat;                        /* its array may have any shape, and is bound as one row */
    npy_array array;
    output_file output;
} argument;

typedef struct argument_list {
    argument *items; /* one for each parameter */
    int count;
} argument_list;

/* Binds every parameter. All that can be refused is refused here, before any work is done. The
 * first operand is the module. The list starts zeroed, and is freed even after a failure. */
cli_status arguments_bind(argument_list *list, kernel_instance *kernel, const cli_line *line,
                          const kernel_range *range);

/* Writes every result aside, and then puts them all in place. */
cli_status arguments_write(argument_list *list);
cli_status arguments_commit(argument_list *list, bool quiet);

/* After a bad index, points out each array that took its shape from the range. */
void arguments_explain_shapes(const argument_list *list);

void arguments_free(argument_list *list);

#endif
