/* The control groups that limit this process, of either version. */
#ifndef FALLBACK_CGROUP_H
#define FALLBACK_CGROUP_H

#include <stdint.h>

/* The file that lists this process's cgroups, and the folder where they are mounted. */
#define CGROUP_LIST "/proc/self/cgroup"
#define CGROUP_MOUNT "/sys/fs/cgroup"

/* The least that `limit` gives for the folder of any listed cgroup that may have the controller,
 * or of any ancestor, since their limits bind too. INT64_MAX if there is none. */
int64_t cgroup_least(const char *list, const char *mount, const char *controller,
                     int64_t (*limit)(const char *folder));

/* The nth number after `key`, on the first line of a file that starts with it; or -1. */
int64_t cgroup_number(const char *folder, const char *name, const char *key, int index);

#endif
