/* Affinity, and the quotas of cgroups of either version. Any ancestor's quota binds too. */
#include "fallback/processors.h"

#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_THREADS = 1024 };

static int least(int a, int b) {
    return a < b ? a : b;
}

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
        quota = least(quota, quota_of(folder));
    }
    return quota;
}

int processors_in_quota(const char *cgroup_file, const char *mount) {
    FILE *file = fopen(cgroup_file, "re");
    if (!file)
        return INT_MAX;
    int quota = INT_MAX;
    for (char line[PATH_MAX / 2]; fgets(line, sizeof line, file);)
        quota = least(quota, quota_on_line(line, mount));
    fclose(file);
    return quota;
}

int processors_usable(void) {
    const char *setting = getenv("KERNELCAST_THREADS");
    long wanted = setting ? strtol(setting, NULL, 10) : 0;
    if (wanted > 0)
        return wanted < MOST_THREADS ? (int)wanted : MOST_THREADS;
    cpu_set_t allowed;
    int count = sched_getaffinity(0, sizeof allowed, &allowed) ? MOST_THREADS : CPU_COUNT(&allowed);
    return least(count, processors_in_quota("/proc/self/cgroup", "/sys/fs/cgroup"));
}
