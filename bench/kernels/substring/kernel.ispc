/* Where a pattern first occurs in each row of text, or -1. The program instances try
 * neighbouring starts. */
#include "bench/tasks.isph"

#define PARAMETERS uniform const uint8 text[], uniform const uint8 pattern[], uniform int out[], \
    uniform int columns, uniform int length, uniform int rows

static inline uniform int find(uniform const uint8 row[], uniform int columns,
                               uniform const uint8 pattern[], uniform int length) {
    uniform int starts = columns - length + 1;
    for (uniform int first = 0; first < starts; first += programCount) {
        int found = starts;
        foreach (start = first ... min(first + programCount, starts)) {
            bool matches = true;
            for (uniform int k = 0; k < length; k++)
                matches = matches & (row[start + k] == pattern[k]);
            found = matches ? start : starts;
        }
        if (any(found < starts))
            return reduce_min(found);
    }
    return -1;
}

task void part(PARAMETERS) {
    FOR_SHARE(row, rows)
        out[row] = find(text + row * columns, columns, pattern, length);
}

export void run(PARAMETERS) {
    launch[TASKS] part(text, pattern, out, columns, length, rows);
}
