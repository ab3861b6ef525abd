/* The tools that the compiler runs, and the supervisor that cleans up after them all. */
#ifndef CC_PROCESS_H
#define CC_PROCESS_H

#include "frontends/cuda/cc/basics.h"

#include <sys/types.h>

/* Returns in a child, which does the work. The caller's process waits for it, removes the scratch
 * folder, and ends as the child did. Unless that was in success, it first removes the outputs.
 * If `verbose`, commands are shown as they start. */
void process_supervise(const cc_words *outputs, bool verbose);

/* A new path in the scratch folder, which ends in `name`. */
const char *process_scratch(const char *name);

/* `input` is a descriptor for the tool to inherit, or -1. `errors` is a file that takes the place
 * of its standard error, or NULL. A tool that is running at exit is stopped. */
pid_t process_start(const cc_words *command, int input, const char *errors);

/* Shows what the tool wrote to `errors`, and exits if it failed. */
void process_finish(pid_t tool, const char *errors);

void process_run(const cc_words *command);

#endif
