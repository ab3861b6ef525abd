/* Child processes, the shim, and a kernel that counts its runs. */
#include "tests/opencl/fixture.h"

#include <CUnit/Basic.h>
#include <dlfcn.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { DEADLINE_SECONDS = 200 };

shim_controls *shim;
void *shim_library;

void in_child(void (*run)(void)) {
    fflush(stdout);
    pid_t child = fork();
    if (child == 0) {
        alarm(DEADLINE_SECONDS);
        unsigned failures = CU_get_number_of_failures(), checks = CU_get_number_of_asserts();
        run();
        bool passed =
            CU_get_number_of_failures() == failures && CU_get_number_of_asserts() > checks;
        if (!passed)
            CU_basic_show_failures(CU_get_failure_list());
        exit(passed ? EXIT_SUCCESS : EXIT_FAILURE);
    }
    int status = -1;
    EXPECT(child > 0 && waitpid(child, &status, 0) == child);
    EXPECT_INT(status, 0);
}

void with_shim(void (*run)(void)) {
    const char *path = getenv("OPENCL_SHIM");
    shim_library = path ? dlopen(path, RTLD_NOW | RTLD_LOCAL) : NULL;
    if (!shim_library) {
        CU_FAIL("OPENCL_SHIM does not name a library");
        return;
    }
    shim = dlsym(shim_library, "controls");
    setenv("KERNELCAST_OPENCL", path, 1);
    in_child(run);
    unsetenv("KERNELCAST_OPENCL");
}

void counters_start(counters *c, const char *unit) {
    c->kernel = test_kernel("kernel count(values: i32[])\n"
                            "    $values global_id 0\n"
                            "    $values global_id 0 load 1i32 add\n"
                            "    store\n"
                            "end\n",
                            unit);
    for (int i = 0; i < COUNTERS; i++)
        c->values[i] = i;
    EXPECT_OK(
        kernel_bind_array(c->kernel, "values", kernel_view_1d(KERNEL_I32, c->values, COUNTERS)));
}

kernel_status counters_step(counters *c, int64_t passes) {
    return kernel_execute_passes(c->kernel, kernel_range_1d(COUNTERS), passes);
}

bool counters_are(const counters *c, int32_t steps) {
    for (int i = 0; i < COUNTERS; i++)
        if (c->values[i] != i + steps)
            return false;
    return true;
}

/* A launch that fails drops the buffers that are kept for reuse, which leaves only a pinned one. */
void expect_no_leaks(void) {
    counters c;
    counters_start(&c, "opencl");
    shim->failing = "clEnqueueNDRangeKernel";
    shim->countdown = 1;
    EXPECT_ERROR(counters_step(&c, 1), KERNEL_ERROR_UNIT, shim->failing);
    shim->failing = NULL;
    kernel_free(c.kernel);
    EXPECT_INT(shim->live_objects, shim->maps > 0);
}
