/* CPU quotas and memory limits, read from a cgroup tree that the test lays out. */
#include "tests/harness.h"

#include "fallback/host.h"
#include "fallback/processors.h"

#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static void write_file(const char *path, const char *text) {
    FILE *file = fopen(path, "w");
    CU_ASSERT_FATAL(file && fputs(text, file) >= 0 && fclose(file) == 0);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *walk) {
    (void)status, (void)kind, (void)walk;
    return remove(path);
}

static int quota_for(const char *membership) {
    write_file("cgroup", membership);
    return processors_in_quota("cgroup", ".");
}

static void the_tightest_quota_binds(void) {
    char folder[] = "/tmp/kernelcast-quota-XXXXXX";
    CU_ASSERT_FATAL(mkdtemp(folder) && chdir(folder) == 0);
    const char *const folders[] = {"outer", "outer/inner", "half", "cpu,cpuacct",
                                   "cpu,cpuacct/job"};
    for (size_t i = 0; i < sizeof folders / sizeof *folders; i++)
        EXPECT(mkdir(folders[i], 0700) == 0);
    write_file("cpu.max", "max 100000\n");
    write_file("outer/cpu.max", "250000 100000\n");
    write_file("outer/inner/cpu.max", "800000 100000\n");
    write_file("half/cpu.max", "50000 100000\n");
    write_file("cpu,cpuacct/cpu.cfs_quota_us", "-1\n");
    write_file("cpu,cpuacct/job/cpu.cfs_quota_us", "400000\n");
    write_file("cpu,cpuacct/job/cpu.cfs_period_us", "100000\n");

    EXPECT_INT(quota_for("0::/\n"), INT_MAX);
    EXPECT_INT(quota_for("0::/outer/inner\n"), 3);
    EXPECT_INT(quota_for("0::/half\n"), 1);
    EXPECT_INT(quota_for("5:memory:/half\n3:cpu,cpuacct:/job\n"), 4);
    EXPECT_INT(quota_for("3:cpu,cpuacct:/\n"), INT_MAX);
    write_file("cpu.max", "200000 100000\n"); /* a container sees its own group as the root */
    EXPECT_INT(quota_for("0::/not/mounted/here\n"), 2);
    EXPECT_INT(processors_in_quota("absent", "."), INT_MAX);
    EXPECT(nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS) == 0);
}

static void expect_memory(const char *membership, int64_t total, int64_t unused) {
    write_file("cgroup", membership);
    host_memory memory = host_memory_within((host_memory){9000, 5000}, "cgroup", ".");
    EXPECT_INT(memory.total, total);
    EXPECT_INT(memory.free, unused);
}

static void the_tightest_memory_limit_binds(void) {
    char folder[] = "/tmp/kernelcast-quota-XXXXXX";
    CU_ASSERT_FATAL(mkdtemp(folder) && chdir(folder) == 0);
    const char *const folders[] = {"outer", "outer/inner", "full", "memory", "memory/job"};
    for (size_t i = 0; i < sizeof folders / sizeof *folders; i++)
        EXPECT(mkdir(folders[i], 0700) == 0);
    write_file("memory.max", "max\n");
    write_file("outer/memory.max", "4000\n");
    write_file("outer/memory.current", "3900\n");
    write_file("outer/memory.stat", "anon 3600\ninactive_file 200\nactive_file 100\n");
    write_file("outer/inner/memory.max", "2000\n");
    write_file("outer/inner/memory.current", "500\n");
    write_file("full/memory.max", "1000\n");
    write_file("full/memory.current", "1200\n");
    write_file("memory/memory.limit_in_bytes", "9223372036854771712\n");
    write_file("memory/job/memory.limit_in_bytes", "3000\n");
    write_file("memory/job/memory.usage_in_bytes", "1000\n");
    write_file("memory/job/memory.stat", "inactive_file 10\ntotal_inactive_file 50\n");

    expect_memory("0::/\n", 9000, 5000);
    expect_memory("0::/outer/inner\n", 2000, 400);
    expect_memory("0::/full\n", 1000, 0);
    expect_memory("5:memory:/job\n3:cpu:/full\n", 3000, 2050);
    expect_memory("5:memory:/\n", 9000, 5000);
    EXPECT(nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS) == 0);
}

TEST_MAIN(TEST(the_tightest_quota_binds), TEST(the_tightest_memory_limit_binds))
