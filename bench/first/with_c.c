/* Prints the seconds from the bytecode file named to its first result, a sum of two arrays. */
#include "bench/clock.h"
#include "kernelcast.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>

enum { LENGTH = 256 };

int main(int argc, char **argv) {
    if (argc != 2)
        errx(EXIT_FAILURE, "usage: %s FILE", argv[0]);
    float a[LENGTH], b[LENGTH], out[LENGTH] = {0};
    for (int i = 0; i < LENGTH; i++) {
        a[i] = (float)i;
        b[i] = (float)(LENGTH + i);
    }

    double start = bench_seconds();
    kernel_module *module = kernel_module_load(argv[1]);
    kernel_instance *add = kernel_create(module, "add");
    if (!add || kernel_bind_array(add, "a", kernel_view_1d(KERNEL_F32, a, LENGTH)) ||
        kernel_bind_array(add, "b", kernel_view_1d(KERNEL_F32, b, LENGTH)) ||
        kernel_bind_array(add, "out", kernel_view_1d(KERNEL_F32, out, LENGTH)) ||
        kernel_execute(add, kernel_range_1d(LENGTH)))
        errx(EXIT_FAILURE, "%s", kernel_last_error()->message);
    double seconds = bench_seconds() - start;

    for (int i = 0; i < LENGTH; i++)
        if (out[i] != a[i] + b[i])
            errx(EXIT_FAILURE, "element %d of the sum is wrong", i);
    printf("%.9f\n", seconds);
    kernel_free(add);
    kernel_module_free(module);
    return EXIT_SUCCESS;
}
