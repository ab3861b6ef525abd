/* Affinity, and the quotas of cgroups of either version. Any ancestor's quota binds too. */
#include "fallback/processors.h"

#include "support/error.h"
#include "support/integer.h"

#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MOST_THREADS = 1024 };

/* The nth number in a file, or 0 if it has none there. */
static long read_number(const char *folder, const char *name, int index) {
    char path[2 * PATH_MAX], text[64], *at = text;
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "re");
    long number = 0;
    if (file && fgets(text, sizeof text, file))
        while (index-- >= 0)
            number = strtol(at, &at, 10);
    if (file)
        fclose(file);
    return number;
}

static int quota_of(const char *folder) {
    long quota = read_number(folder, "cpu.max", 0), period = read_number(folder, "cpu.max", 1);
    if (quota <= 0) {
        quota = read_number(folder, "cpu.cfs_quota_us", 0);
        period = read_number(folder, "cpu.cfs_period_us", 0);
    }
    return quota > 0 && period > 0 && quota / period < INT_MAX ? (int)((quota - 1) / period + 1)
                                                               : INT_MAX;
}

/* A line is "number:controllers:/path". Version 1 mounts each list of controllers in a folder of
 * that name, and version 2 has an empty list. */
static int quota_on_line(char *line, const char *mount) {
    strsep(&line, ":");
    const char *controllers = strsep(&line, ":");
    if (!line || (*controllers && !strstr(controllers, "cpu")))
        return INT_MAX;
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%s/%s%s", mount, controllers, strsep(&line, "\n"));
    int quota = quota_of(folder);
    for (char *slash; (slash = strrchr(folder, '/')) && slash >= folder + strlen(mount);) {
        *slash = '\0';
        quota = (int)least(quota, quota_of(folder));
    }
    return quota;
}

int processors_in_quota(const char *cgroup_file, const char *mount) {
    FILE *file = fopen(cgroup_file, "re");
    if (!file)
        return INT_MAX;
    int quota = INT_MAX;
    for (char line[PATH_MAX / 2]; fgets(line, sizeof line, file);)
        quota = (int)least(quota, quota_on_line(line, mount));
    fclose(file);
    return quota;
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
                      processors_in_quota("/proc/self/cgroup", "/sys/fs/cgroup"));
}
