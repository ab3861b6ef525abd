#define CL_TARGET_OPENCL_VERSION 120
#include <cblas.h>
#include <clblast_c.h>
#include <kernelcast_array.h>
#include <stdio.h>

#include "c-2"

static kernel_status visit(kernel_array *x, int n) {
#include "c-3"
    return status;
}

int main(void) {
    float data[] = {1, 2};
    int64_t n = 2;
    kernel_instance *step = kernel_create(kernel_module_load("step.kca"), NULL);
#include "c-1"
    kernel_array *y = kernel_array_create("cpu", KERNEL_F32, 1, &n);
    return kernel_copy(kernel_array_view(y), host) || visit(y, 2) ||
           kernel_copy(host, kernel_array_view(y)) || data[1] != 501;
}
