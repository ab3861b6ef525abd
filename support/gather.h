/* Output that is gathered in memory. Writers need not check each write. */
#ifndef SUPPORT_GATHER_H
#define SUPPORT_GATHER_H

#include <stdbool.h>
#include <stdio.h>

typedef struct gathering {
    FILE *out;  /* for writing, and for ftell */
    char *text; /* what has been flushed, with a terminator */
    size_t size, capacity;
    bool failed;
} gathering;

/* False if there is no memory. The gathering must not move, and gather_end must follow either way.
 */
bool gather_begin(gathering *g);

/* Gives all that was written, for free(); or NULL if memory ran out for any of it. */
char *gather_end(gathering *g);

#endif
