/* Sorts random keys to find their median. The steps that reach between groups are passes of one
 * launch, so the keys never leave their unit in between. */
#include "example.h"

#include <stdio.h>
#include <stdlib.h>

enum { LARGEST_GROUP = 256 }; /* as bitonic_sort.kca expects */

static int compare_keys(const void *a, const void *b) {
    int32_t x = *(const int32_t *)a, y = *(const int32_t *)b;
    return (x > y) - (x < y);
}

/* The tiles take one pass, and each doubling of the runs takes one more than the last. */
static int count_passes(int count, int tile) {
    int passes = 0;
    for (int run = tile, more = 1; run <= count; run *= 2, more++)
        passes += more;
    return passes;
}

int main(int argc, char **argv) {
    example_usage(argc, argv, 0, 1, "[LOG2_OF_COUNT]");
    int count = 1 << example_count(argc, argv, 1, 18, 26);
    int32_t *keys = example_zeros((size_t)count, sizeof *keys);
    int32_t *expected = example_zeros((size_t)count, sizeof *expected);
    for (int i = 0; i < count; i++)
        keys[i] = expected[i] = (int32_t)example_random(-1e6, 1e6);

    kernel_instance *kernel = example_load(KERNEL_FOLDER "/bitonic_sort.kca");
    example_check(kernel_bind_array(kernel, "keys", kernel_view_1d(KERNEL_I32, keys, count)));
    int group = count / 2 < LARGEST_GROUP ? count / 2 : LARGEST_GROUP;
    example_run(kernel, example_groups(count, group, 2), count_passes(count, 2 * group));
    kernel_free(kernel);

    qsort(expected, (size_t)count, sizeof *expected, compare_keys);
    int right = 0;
    for (int i = 0; i < count; i++)
        right += keys[i] == expected[i];
    printf("least %d, median %d, greatest %d\n", keys[0], keys[count / 2], keys[count - 1]);
    printf("%d of %d keys are in their place\n", right, count);
    free(keys);
    free(expected);
    return right != count;
}
