/* What C leaves out for integers. */
#ifndef SUPPORT_INTEGER_H
#define SUPPORT_INTEGER_H

#include <stddef.h>
#include <stdint.h>

enum { CACHE_LINE = 64 };

static inline size_t whole_cache_lines(size_t bytes) {
    return (bytes + CACHE_LINE - 1) / CACHE_LINE * CACHE_LINE;
}

static inline int64_t least(int64_t a, int64_t b) {
    return a < b ? a : b;
}

static inline int64_t greatest(int64_t a, int64_t b) {
    return a > b ? a : b;
}

#endif
