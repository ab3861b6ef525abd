#include <kernelcast_array.h>
#include <kernelcast_stream.h>
#include <stdio.h>

int main(void) {
    float before[] = {1, 2}, after[2] = {0};
    int64_t n = 2;
    kernel_view input = kernel_view_1d(KERNEL_F32, before, n);
    kernel_view output = kernel_view_1d(KERNEL_F32, after, n);
    kernel_array *x = kernel_array_create(NULL, KERNEL_F32, 1, &n);
    kernel_instance *step = kernel_create(kernel_module_load("step.kca"), NULL);
    kernel_bind_array(step, "x", kernel_array_view(x));
#include "c-1"
    return after[1] != 1002;
}
