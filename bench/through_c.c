/* Launches a kernel through the public API, with the loop and the clock in C. Its caller is
 * with_c.py, which it spares the API's structures. */
#include "clock.h"
#include "kernelcast.h"

#include <err.h>
#include <stdlib.h>
#include <string.h>

kernel_instance *bench_open(const char *module_bytes, size_t size, const char *name);
void bench_bind_array(kernel_instance *kernel, int index, void *data, const int64_t *extent,
                      const int64_t *stride);
void bench_bind_scalar(kernel_instance *kernel, int index, double value);
double bench_time(kernel_instance *kernel, int axes, const int64_t *size, const int64_t *offset,
                  const int64_t *group, int passes, int runs);
int64_t bench_report(kernel_instance *kernel, const char **unit, const char **reason,
                     const char **schedule);

/* Each side has a process of its own, so a failure may end it. */
static void require(bool succeeded) {
    if (!succeeded)
        errx(EXIT_FAILURE, "%s", kernel_last_error()->message);
}

kernel_instance *bench_open(const char *module_bytes, size_t size, const char *name) {
    kernel_module *module = kernel_module_parse(module_bytes, size, name);
    kernel_instance *kernel = kernel_create(module, NULL);
    require(kernel != NULL);
    kernel_module_free(module);
    return kernel;
}

/* An argument past the kernel's last parameter is for OpenCL C alone. */
void bench_bind_array(kernel_instance *kernel, int index, void *data, const int64_t *extent,
                      const int64_t *stride) {
    kernel_parameter parameter;
    if (!kernel_get_parameter(kernel, index, &parameter))
        return;
    kernel_view view = kernel_view_nd(parameter.type, data, parameter.rank, extent);
    memcpy(view.stride, stride, (size_t)view.rank * sizeof *stride);
    require(kernel_bind_array(kernel, parameter.name, view) == KERNEL_OK);
}

void bench_bind_scalar(kernel_instance *kernel, int index, double value) {
    kernel_parameter parameter;
    if (!kernel_get_parameter(kernel, index, &parameter))
        return;
    if (parameter.type == KERNEL_F32 || parameter.type == KERNEL_F64)
        require(kernel_bind_float(kernel, parameter.name, value) == KERNEL_OK);
    else
        require(kernel_bind_int(kernel, parameter.name, (int64_t)value) == KERNEL_OK);
}

double bench_time(kernel_instance *kernel, int axes, const int64_t *size, const int64_t *offset,
                  const int64_t *group, int passes, int runs) {
    kernel_range range = {.axes = axes};
    for (int axis = 0; axis < axes; axis++) {
        range.size[axis] = size[axis];
        range.offset[axis] = offset[axis];
        range.group[axis] = group[axis];
    }
    double start = bench_seconds();
    for (int run = 0; run < runs; run++)
        require(kernel_execute_passes(kernel, range, passes) == KERNEL_OK);
    return bench_seconds() - start;
}

/* Returns the number of work-items that were interpreted. */
int64_t bench_report(kernel_instance *kernel, const char **unit, const char **reason,
                     const char **schedule) {
    const kernel_report *report = kernel_get_report(kernel);
    *unit = report->unit;
    *reason = report->reason;
    *schedule = report->schedule;
    return report->interpreted;
}
