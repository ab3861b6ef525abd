/* Cooperating kernels on devices that lack something, and what then becomes of the launch. */
#include "tests/opencl/fixture.h"

#include <stdio.h>

enum { MOST_ITEMS = 1024 };

/* Runs one group of `out[id] = CODE`, and expects n - 1 - id in each element. The device declines
 * with the reason or, given NULL, takes it. */
static void expect_verdict(const char *declarations, const char *code, int64_t items,
                           const char *reason) {
    char text[512];
    snprintf(text, sizeof text,
             "kernel k(out: i64[])\n"
             "    %s\n"
             "    var other: i64\n"
             "    group_size 0 1 sub local_id 0 sub  set $other\n"
             "    $out local_id 0  %s  store\n"
             "end\n",
             declarations, code);
    kernel_instance *kernel = test_kernel(text, "opencl,vm");
    int64_t out[MOST_ITEMS] = {0}, right = 0;
    EXPECT_OK(kernel_bind_array(kernel, "out", kernel_view_1d(KERNEL_I64, out, items)));
    EXPECT_OK(kernel_execute(kernel, (kernel_range){.axes = 1, .size = {items}, .group = {items}}));
    for (int64_t i = 0; i < items; i++)
        right += out[i] == items - 1 - i;
    EXPECT_INT(right, items);
    EXPECT(ran_on(kernel, reason ? "vm" : "opencl"));
    EXPECT_CONTAINS(kernel_get_report(kernel)->reason, reason ? reason : "by name");
    kernel_free(kernel);
}

#define SHUFFLE "local_id 0 $other shuffle"
#define READ "local_id 0 $other group_read"
#define REVERSE "$a local_id 0 local_id 0 store  barrier  $a $other load"
#define RECALL "$a local_id 0 $other store  barrier  $a local_id 0 load"

SHIM_TEST(a_group_larger_than_the_kernel_allows) {
    shim->as_gpu = true;
    shim->largest_group = 24;
    expect_verdict("", SHUFFLE, 24, NULL);
    expect_verdict("", SHUFFLE, 25, "the group has 25 work-items");
}

SHIM_TEST(more_local_memory_than_the_device_has) {
    shim->as_gpu = true;
    shim->local_bytes = 1024;
    expect_verdict("local a: i64[128]", REVERSE, 24, NULL);
    expect_verdict("local a: i64[130]", REVERSE, 24, "needs 1040 bytes of local memory");
    expect_verdict("", READ, 129, "bytes of local memory");
}

/* The real device has far more than this. */
SHIM_TEST(nvidia_has_more_local_memory_than_it_reports) {
    shim->as_gpu = true;
    shim->capability = 9;
    shim->local_bytes = 1024;
    expect_verdict("local a: i64[520]", REVERSE, 24, NULL);
    expect_verdict("local a: i64[520]", REVERSE " drop " READ, 24, NULL);
    shim->failing = "clBuildProgram";
    shim->countdown = 1;
    expect_verdict("local a: i64[520]", REVERSE, 24, "needs 4160 bytes of local memory");
}

SHIM_TEST(more_private_memory_than_a_cpu_survives) {
    shim->as_other_cpu = true;
    shim->largest_group = MOST_ITEMS;
    expect_verdict("private a: i64[2048]", RECALL, 60, NULL);
    expect_verdict("private a: i64[2048]", RECALL, MOST_ITEMS, "bytes of private memory");
    /* Without a barrier, the groups are ours to choose. */
    expect_verdict("private a: i64[8192]", "$a $other $other store  $a $other load", MOST_ITEMS,
                   NULL);
}

SHIM_TEST(pocl_runs_a_group_as_one_work_item) {
    shim->as_pocl = true;
    shim->local_bytes = 1 << 15;
    expect_verdict("", READ, MOST_ITEMS / 2, NULL);
    EXPECT_INT(shim->items, 1);
    expect_verdict("private a: i64[64]", RECALL, 24, NULL);
    expect_verdict("private a: i64[64]", RECALL, 64, "bytes of local memory");
}

/* PoCL 7 adds barriers to a loop unless it sees that some work-items may leave before it. */
SHIM_TEST(pocl_sees_that_a_work_item_may_leave_at_once) {
    shim->as_pocl = shim->pad_kernels = true;
    expect_verdict("", "group_id 0 0 eq  assert \"padding ran\"  " READ, 24, NULL);
}

SHIM_TEST(a_device_without_wide_atomics) {
    shim->no_wide_atomics = true;
    expect_verdict("local a: i64[1]", "$a 0 1 atomic_add drop  $other", 24, "64-bit atomics");
    expect_verdict("local a: i32[1]", "$a 0 1i32 atomic_add drop  $other", 24, NULL);
}

SHIM_TEST(float_atomics_on_a_device_without_denormals) {
    shim->no_denormals = true;
    expect_verdict("local a: f32[1]", "$a 0 1f32 atomic_add drop  $other", 24, "f32 denormals");
}

SHIM_TEST(ptx_that_does_not_build) {
    shim->as_gpu = true;
    shim->capability = 9;
    shim->largest_group = MOST_ITEMS;
    expect_verdict("", SHUFFLE, 24, NULL);
    EXPECT(shim->assembly_builds == 1 && shim->builds == 2 && shim->large_group_builds == 0);
    expect_verdict("", "fence acq_rel group " READ, 257, NULL);
    EXPECT_INT(shim->large_group_builds, 1);
    expect_verdict("", "fence  $other", 24, "without PTX, the kernel needs fences between groups");
    expect_no_leaks();
}

SHIM_TEST(a_gpu_too_old_for_ptx) {
    shim->as_gpu = true;
    shim->capability = 6;
    expect_verdict("", SHUFFLE, 24, NULL);
    expect_verdict("", "fence  $other", 24, "fences between groups");
    EXPECT_INT(shim->assembly_builds, 0);
}

SHIM_TEST(a_gpu_of_another_vendor) {
    shim->as_gpu = true;
    expect_verdict("", "fence acq_rel group " READ, 24, NULL);
    expect_verdict("", "fence  $other", 24, "fences between groups");
}

static bool cancel(void *unused, double done) {
    (void)unused, (void)done;
    return false;
}

/* As a GPU, the device has less patience. */
SHIM_TEST(waits_that_nothing_ends) {
    static const char *const loops[][2] = {
        {"$flag 0 atomic_load relaxed", "the loop at line 3 waited too long"},
        {"$flag 0 atomic_load relaxed system", "a loop waited too long"},
        {"barrier  $flag 0 atomic_load relaxed system", "only for an earlier group"},
    };
    shim->as_gpu = true;
    for (size_t i = 0; i < sizeof loops / sizeof *loops; i++) {
        char text[256];
        snprintf(text, sizeof text,
                 "kernel k(flag: i32[])\n"
                 "    $flag 1 7i32 store\n"
                 "    loop  %s 0i32 ne  break_if  end\n"
                 "end\n",
                 loops[i][0]);
        kernel_instance *kernel = test_kernel(text, "opencl");
        int32_t flag[2] = {0};
        EXPECT_OK(kernel_bind_array(kernel, "flag", kernel_view_1d(KERNEL_I32, flag, 2)));
        EXPECT_ERROR(kernel_execute(kernel, kernel_range_1d(1)), KERNEL_ERROR_UNIT, loops[i][1]);
        kernel_set_poll(kernel, cancel, NULL);
        if (i == 0)
            EXPECT_ERROR(kernel_execute(kernel, kernel_range_1d(1)), KERNEL_ERROR_CANCELLED, "");
        EXPECT_INT(flag[1], 0);
        kernel_free(kernel);
    }
}

TEST_MAIN(TEST(a_group_larger_than_the_kernel_allows), TEST(more_local_memory_than_the_device_has),
          TEST(nvidia_has_more_local_memory_than_it_reports),
          TEST(more_private_memory_than_a_cpu_survives), TEST(pocl_runs_a_group_as_one_work_item),
          TEST(pocl_sees_that_a_work_item_may_leave_at_once), TEST(a_device_without_wide_atomics),
          TEST(float_atomics_on_a_device_without_denormals), TEST(ptx_that_does_not_build),
          TEST(a_gpu_too_old_for_ptx), TEST(a_gpu_of_another_vendor), TEST(waits_that_nothing_ends))
