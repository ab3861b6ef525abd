/* How many threads this process should keep busy. */
#ifndef FALLBACK_PROCESSORS_H
#define FALLBACK_PROCESSORS_H

#include "kernelcast.h"

/* Lets a new thread run wherever its creator or the main thread may, so that one pinned thread
 * does not confine all of the library's. */
void processors_unpin(void);

/* KERNELCAST_THREADS, or else the least that CPU affinity and cgroup quotas allow. At least 1. */
int processors_usable(void);

/* Fails if KERNELCAST_THREADS is set to anything but a number of threads. */
kernel_status processors_check_setting(void);

/* The whole CPUs, rounded up, that quotas leave to a process whose cgroups the file lists, given
 * the folder where they are mounted. INT_MAX if there is no quota. */
int processors_in_quota(const char *cgroup_file, const char *mount);

#endif
