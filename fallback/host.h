/* What the host is: the name of its processor, and the memory that this process may use. */
#ifndef FALLBACK_HOST_H
#define FALLBACK_HOST_H

#include <stddef.h>
#include <stdint.h>

/* The maker's name for the processor, or else that of its architecture. */
void host_name_processor(char *name, size_t size);

/* In bytes. Cached files count as free, since the system gives them up on demand. */
typedef struct host_memory {
    int64_t total, free;
} host_memory;

/* The machine's, within the limits of the process's cgroups. It reads several files. */
host_memory host_memory_now(void);

/* The same from given figures for the machine, and cgroups as for cgroup_least. */
host_memory host_memory_within(host_memory machine, const char *list, const char *mount);

#endif
