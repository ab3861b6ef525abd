/* Finding and describing units. Each test starts in a fresh process. */
#include "tests/launch/fixture.h"

#include <stdlib.h>
#include <unistd.h>

CHILD_TEST(the_host_is_described_without_loading_anything) {
    static const char *const names[] = {"auto", "cpu", "vm", "check"};
    uint64_t installed = (uint64_t)sysconf(_SC_PHYS_PAGES) * (uint64_t)sysconf(_SC_PAGESIZE);
    for (size_t i = 0; i < COUNT(names); i++) {
        kernel_unit_info info;
        EXPECT_OK(kernel_find_unit(names[i], &info));
        EXPECT_TEXT(info.unit, names[i]);
        EXPECT_TEXT(info.kind, "cpu");
        EXPECT(info.available && !info.gpu && *info.name);
        EXPECT(0 < info.free_memory && info.free_memory <= info.total_memory &&
               info.total_memory <= installed);
    }
    EXPECT(!is_mapped("libLLVM") && !is_mapped("libOpenCL"));
}

CHILD_TEST(a_device_is_found_under_its_own_name) {
    kernel_unit_info best, again;
    EXPECT_OK(kernel_find_unit("opencl", &best));
    EXPECT_CONTAINS(best.unit, "opencl:");
    EXPECT(*best.kind && *best.name && best.total_memory > 0);
    EXPECT_OK(kernel_find_unit(best.unit, &again));
    EXPECT_TEXT(again.name, best.name);
    EXPECT_ERROR(kernel_find_unit("opencl:999", &again), KERNEL_ERROR_UNIT, "opencl:999");
}

CHILD_TEST(the_first_available_unit_is_found) {
    REQUIRE(!setenv("KERNELCAST_OPENCL", "/missing", true) &&
            !setenv("KERNELCAST_LLVM", "/missing", true) &&
            !setenv("KERNELCAST_UNIT", "opencl,jit,check,vm", true));
    kernel_unit_info info;
    EXPECT_OK(kernel_find_unit(NULL, &info));
    EXPECT_TEXT(info.unit, "check");
    EXPECT_ERROR(kernel_find_unit("opencl,jit", &info), KERNEL_ERROR_UNIT, "; jit: ");
    EXPECT_CONTAINS(kernel_last_error()->message, "/missing");
    EXPECT_ERROR(kernel_find_unit("gpu", &info), KERNEL_ERROR_ARGUMENT, "unknown unit 'gpu'");
    EXPECT_ERROR(kernel_find_unit("vm", NULL), KERNEL_ERROR_ARGUMENT, "NULL");
}

TEST_MAIN(TEST(the_host_is_described_without_loading_anything),
          TEST(a_device_is_found_under_its_own_name), TEST(the_first_available_unit_is_found))
