/* Counts the primes up to every number at once, as the running total of a sieve's marks. */
#include "example.h"

#include <stdio.h>
#include <stdlib.h>

enum { GROUP = 256, EACH = 8 }; /* prefix_sum.kca expects this EACH, and takes any group */

/* 1 for each prime below `count`, and 0 for the rest. */
static int32_t *sieve(int count) {
    int32_t *marks = example_zeros((size_t)count, sizeof *marks);
    for (int n = 2; n < count; n++)
        marks[n] = 1;
    for (int n = 2; n * n < count; n++)
        for (int multiple = n * n; marks[n] && multiple < count; multiple += n)
            marks[multiple] = 0;
    return marks;
}

static void prefix_sum(int32_t *values, int32_t *sums, int count) {
    kernel_range range = example_groups(count, GROUP, EACH);
    int64_t groups = range.size[0] / GROUP;
    int32_t *states = example_zeros((size_t)groups, sizeof *states); /* zero at each launch */
    int32_t *totals = example_zeros(2 * (size_t)groups, sizeof *totals);

    kernel_instance *kernel = example_load(KERNEL_FOLDER "/prefix_sum.kca");
    example_check(kernel_bind_array(kernel, "values", kernel_view_1d(KERNEL_I32, values, count)));
    example_check(kernel_bind_array(kernel, "sums", kernel_view_1d(KERNEL_I32, sums, count)));
    example_check(kernel_bind_array(kernel, "states", kernel_view_1d(KERNEL_I32, states, groups)));
    example_check(
        kernel_bind_array(kernel, "totals", kernel_view_2d(KERNEL_I32, totals, 2, groups)));
    example_run(kernel, range, 1);
    kernel_free(kernel);
    free(states);
    free(totals);
}

int main(int argc, char **argv) {
    example_usage(argc, argv, 0, 1, "[LIMIT]");
    int limit = example_count(argc, argv, 1, 1000000, 100000000), count = limit + 1;
    int32_t *marks = sieve(count), *primes = example_zeros((size_t)count, sizeof *primes);
    prefix_sum(marks, primes, count);

    int right = 0;
    for (int n = 0, sum = 0; n < count; n++) {
        sum += marks[n];
        right += primes[n] == sum;
    }
    for (int n = 10; n < limit; n *= 10)
        printf("%d primes up to %d\n", primes[n], n);
    printf("%d primes up to %d\n%d of %d counts are right\n", primes[limit], limit, right, count);
    free(marks);
    free(primes);
    return right != count;
}
