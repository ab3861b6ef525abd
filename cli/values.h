/* Numbers as the command line gives them. */
#ifndef CLI_VALUES_H
#define CLI_VALUES_H

#include "cli/cli.h"

/* Reads "1024x768" into at most `capacity` numbers, none below `least`, and gives their count, or
 * 0 if the text is anything else. */
int values_parse_sizes(const char *text, int64_t least, int capacity, int64_t *sizes);

/* Binds a scalar parameter to a literal, or to the one element of a 0-d .npy file. */
cli_status values_bind_scalar(kernel_instance *kernel, const kernel_parameter *parameter,
                              const char *text);

/* Whether the text ends in .npy. */
bool values_is_file(const char *text);

#endif
