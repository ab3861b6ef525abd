/* Finds pi as the area under 4 / (1 + x^2) from 0 to 1, by adding up thin strips. */
#include "example.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { GROUP = 256, EACH = 8 }; /* as reduce.kca expects */

int main(int argc, char **argv) {
    example_usage(argc, argv, 0, 1, "[STRIPS]");
    int count = example_count(argc, argv, 1, 1000000, 1 << 24);
    float *strips = example_zeros((size_t)count, sizeof *strips), total = 0;
    double expected = 0;
    for (int i = 0; i < count; i++) {
        double x = (i + 0.5) / count;
        strips[i] = (float)(4 / (1 + x * x) / count);
        expected += strips[i];
    }

    kernel_instance *kernel = example_load(KERNEL_FOLDER "/reduce.kca");
    example_check(kernel_bind_array(kernel, "values", kernel_view_1d(KERNEL_F32, strips, count)));
    example_check(kernel_bind_array(kernel, "total", kernel_view_1d(KERNEL_F32, &total, 1)));
    example_run(kernel, example_groups(count, GROUP, EACH), 1);
    kernel_free(kernel);
    free(strips);

    /* The groups add their parts in any order, so the last digits may differ from run to run. */
    bool right = fabs(total - expected) < 1e-4;
    printf("%d strips add up to %.4f, which is %s\n", count, total, right ? "right" : "wrong");
    return !right;
}
