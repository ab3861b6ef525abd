/* Counts processors by affinity, by the quotas of cgroups, and by the user's setting. */
#include "fallback/processors.h"

#include "fallback/cgroup.h"
#include "support/error.h"
#include "support/integer.h"

#include <limits.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_THREADS = 1024 };

static int64_t quota_of(const char *folder) {
    int64_t quota = cgroup_number(folder, "cpu.max", "", 0);
    int64_t period = cgroup_number(folder, "cpu.max", "", 1);
    if (quota <= 0) {
        quota = cgroup_number(folder, "cpu.cfs_quota_us", "", 0);
        period = cgroup_number(folder, "cpu.cfs_period_us", "", 0);
    }
    return quota > 0 && period > 0 ? (quota - 1) / period + 1 : INT64_MAX;
}

int processors_in_quota(const char *cgroup_file, const char *mount) {
    return (int)least(cgroup_least(cgroup_file, mount, "cpu", quota_of), INT_MAX);
}

/* 0 if there is no setting, and -1 if it is not valid. */
static int threads_wanted(void) {
    const char *setting = getenv("KERNELCAST_THREADS");
    if (!setting || !*setting)
        return 0;
    char *end;
    long wanted = strtol(setting, &end, 10);
    return !end[strspn(end, " \t\r\n")] && wanted > 0 && wanted <= MOST_THREADS ? (int)wanted : -1;
}

kernel_status processors_check_setting(void) {
    return threads_wanted() >= 0
               ? KERNEL_OK
               : error_set(KERNEL_ERROR_ARGUMENT,
                           "KERNELCAST_THREADS is '%.32s'; use a number from 1 to %d",
                           getenv("KERNELCAST_THREADS"), MOST_THREADS);
}

/* Empty if the machine has more processors than a set can hold. */
static cpu_set_t allowed_set(void) {
    cpu_set_t own = {0}, process = {0};
    sched_getaffinity(0, sizeof own, &own);
    sched_getaffinity(getpid(), sizeof process, &process);
    CPU_OR(&own, &own, &process);
    return own;
}

void processors_unpin(void) {
    cpu_set_t allowed = allowed_set();
    sched_setaffinity(0, sizeof allowed, &allowed);
}

int processors_usable(void) {
    if (threads_wanted() > 0)
        return threads_wanted();
    cpu_set_t allowed = allowed_set();
    return (int)least(CPU_COUNT(&allowed) ? CPU_COUNT(&allowed) : MOST_THREADS,
                      processors_in_quota(CGROUP_LIST, CGROUP_MOUNT));
}
