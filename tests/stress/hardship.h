/* A library that is preloaded, and makes a process a hard place for Kernelcast to live in. */
#ifndef TESTS_STRESS_HARDSHIP_H
#define TESTS_STRESS_HARDSHIP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Begins one of these. So does the variable HARDSHIP, as in "allocation 7", for a whole program,
 * which then says "struck" on standard error as it exits, if it was.
 *
 *     allocation, thread     Kernelcast's nth request for one is refused, counting from 1
 *     allocations, threads   that and all later ones are
 *     quota                  the files of its cgroup give it half a processor
 *     code                   the system will make no memory executable, as under systemd's
 *                            MemoryDenyWriteExecute */
void hardship_begin(const char *name, int64_t n);

/* Ends the refusals, and says whether there was one. */
bool hardship_end(void);

/* Counts a request for memory that does not pass through malloc. */
bool hardship_refuses_memory(void);

/* Bytes that malloc has given out, that are mapped in all, and that are resident. */
typedef struct hardship_memory {
    int64_t heap, mapped, resident;
} hardship_memory;

hardship_memory hardship_measure(void);

#endif
