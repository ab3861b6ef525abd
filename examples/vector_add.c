/* Adds two arrays: the whole of a Kernelcast program. Against an installed library, in this folder:
 *
 *     cc vector_add.c $(pkg-config --cflags --libs kernelcast) && ./a.out */
#include <kernelcast.h>
#include <stdio.h>

#ifndef KERNEL_FOLDER
#define KERNEL_FOLDER "."
#endif

enum { COUNT = 1000000 };

static float a[COUNT], b[COUNT], out[COUNT];

int main(void) {
    for (int i = 0; i < COUNT; i++) {
        a[i] = (float)i;
        b[i] = (float)(2 * i + 1);
    }

    kernel_module *module = kernel_module_load(KERNEL_FOLDER "/vector_add.kca");
    kernel_instance *add = kernel_create(module, "add");
    bool failed = !add || kernel_bind_array(add, "a", kernel_view_1d(KERNEL_F32, a, COUNT)) ||
                  kernel_bind_array(add, "b", kernel_view_1d(KERNEL_F32, b, COUNT)) ||
                  kernel_bind_array(add, "out", kernel_view_1d(KERNEL_F32, out, COUNT)) ||
                  kernel_execute(add, kernel_range_1d(COUNT));
    if (failed)
        fprintf(stderr, "%s\n", kernel_last_error()->message);
    else
        printf("ran on %s: %s\n", kernel_get_report(add)->unit, kernel_get_report(add)->reason);
    kernel_free(add);
    kernel_module_free(module);

    int right = 0;
    for (int i = 0; i < COUNT; i++)
        right += out[i] == a[i] + b[i];
    printf("%d of %d sums are right\n", right, COUNT);
    return failed || right != COUNT;
}
