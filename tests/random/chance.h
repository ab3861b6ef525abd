/* Seeded choices. C leaves the order of arguments and operands open, so an expression makes one
 * choice at most; a seed then means the same under every compiler. */
#ifndef TESTS_RANDOM_CHANCE_H
#define TESTS_RANDOM_CHANCE_H

#include "support/vector.h"
#include "vm/type.h"

typedef struct chance {
    uint64_t state;
} chance;

/* Streams of one seed are independent of each other. */
chance chance_start(uint64_t seed, uint64_t stream);

uint64_t chance_next(chance *random);
int chance_below(chance *random, int limit);
int chance_between(chance *random, int least, int most);
bool chance_percent(chance *random, int percent);

#define CHANCE_PICK(random, array) ((array)[chance_below(random, COUNT_OF(array))])

/* The bits of a scalar or array element: mostly ordinary values, often those at an edge. */
uint64_t chance_value(chance *random, kernel_type type);

#endif
