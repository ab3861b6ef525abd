/* The task system that ISPC's `launch` calls, on OpenMP. A launch returns when its tasks have. */
#include <err.h>
#include <omp.h>
#include <stdalign.h>
#include <stdint.h>
#include <stdlib.h>

typedef void task_function(void *arguments, int thread, int threads, int task, int tasks, int x,
                           int y, int z, int x_count, int y_count, int z_count);

/* One launch is in progress at a time, so one block holds the arguments of each. */
void *ISPCAlloc(void **handle, int64_t size, int32_t alignment) {
    enum { ALIGNMENT = 256 };
    static alignas(ALIGNMENT) char arguments[1024];
    if (size > (int64_t)sizeof arguments || alignment > ALIGNMENT)
        errx(EXIT_FAILURE, "a task's arguments must fit in %zu bytes", sizeof arguments);
    return *handle = arguments;
}

void ISPCLaunch(void **handle, task_function *function, void *arguments, int x_count, int y_count,
                int z_count) {
    (void)handle;
    int tasks = x_count * y_count * z_count;
#pragma omp parallel for schedule(dynamic)
    for (int task = 0; task < tasks; task++)
        function(arguments, omp_get_thread_num(), omp_get_num_threads(), task, tasks,
                 task % x_count, task / x_count % y_count, task / x_count / y_count, x_count,
                 y_count, z_count);
}

void ISPCSync(void *handle) {
    (void)handle;
}
