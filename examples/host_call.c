/* Lends a kernel two functions of the C library. No device can call those, so it runs on the pool
 * even where there is a GPU. */
#include "example.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
    example_usage(argc, argv, 0, 1, "[ZEROS]");
    int count = example_count(argc, argv, 1, 100000, 100000000);
    double *zeros = example_zeros((size_t)count, sizeof *zeros);

    kernel_instance *kernel = example_load(KERNEL_FOLDER "/host_call.kca");
    example_check(kernel_bind_function(kernel, "j0", (kernel_host_function)j0, KERNEL_ANY_THREAD));
    example_check(kernel_bind_function(kernel, "j1", (kernel_host_function)j1, KERNEL_ANY_THREAD));
    example_check(kernel_bind_array(kernel, "zeros", kernel_view_1d(KERNEL_F64, zeros, count)));
    example_run(kernel, kernel_range_1d(count), 1);
    kernel_free(kernel);

    for (int i = 0; i < count && i < 3; i++)
        printf("zero %d of J0 is %.10f\n", i + 1, zeros[i]);
    int right = 0;
    for (int i = 0; i < count; i++)
        right += fabs(j0(zeros[i])) < 1e-9 && (i == 0 || zeros[i] > zeros[i - 1] + 3);
    printf("%d of %d are distinct zeros\n", right, count);
    free(zeros);
    return right != count;
}
