/* Files that are replaced whole or not at all: prepare, write, commit, and always discard. */
#ifndef CLI_OUTPUT_H
#define CLI_OUTPUT_H

#include "cli/cli.h"

#include <sys/types.h>

typedef struct output_file {
    const char *path; /* as the user gave it */
    char *target;     /* with links followed; NULL for a stream */
    char *temporary;  /* beside the target, from the write until the commit */
    mode_t mode;
} output_file;

/* Whether both names lead to one regular file, which exists. */
bool output_same_file(const char *path, const char *other);

/* Whether the path leads to something that is written directly, and never replaced: a device, a
 * pipe, or a file that the command was handed open, such as its standard output. */
bool output_is_stream(const char *path);

/* Checks that the file can be written, and leaves no trace. */
cli_status output_prepare(output_file *output, const char *path);

/* Whether two prepared outputs would land in one file. */
bool output_collides(const output_file *output, const output_file *other);

/* The contents are `head` and then `body`. They take the file's place only on commit. */
cli_status output_write(output_file *output, const void *head, size_t head_size, const void *body,
                        size_t body_size);
cli_status output_commit(output_file *output);

/* Removes what was not committed. A zeroed output is allowed. */
void output_discard(output_file *output);

#endif
