/* What C leaves out for integers. */
#ifndef SUPPORT_INTEGER_H
#define SUPPORT_INTEGER_H

#include <stdint.h>

static inline int64_t least(int64_t a, int64_t b) {
    return a < b ? a : b;
}

#endif
