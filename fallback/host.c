/* Asks /proc and the cgroups about the host. */
#include "fallback/host.h"

#include "fallback/cgroup.h"
#include "support/integer.h"

#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

void host_name_processor(char *name, size_t size) {
    struct utsname system = {0};
    uname(&system);
    char line[256], model[sizeof line];
    bool found = false;
    FILE *file = fopen("/proc/cpuinfo", "re");
    while (file && !found && fgets(line, sizeof line, file))
        found = sscanf(line, "model name : %255[^\n]", model) == 1;
    if (file)
        fclose(file);
    const char *text = found && strcmp(model, "unknown") != 0 ? model : system.machine;
    int length = (int)strlen(text);
    while (length && text[length - 1] == ' ')
        length--;
    snprintf(name, size, "%.*s", length, text);
}

/* A figure under its name in version 2 of cgroups, or else in version 1; or -1. */
static int64_t either(const char *folder, const char *name, const char *older_name) {
    int64_t number = cgroup_number(folder, name, "", 0);
    return number >= 0 ? number : cgroup_number(folder, older_name, "", 0);
}

static int64_t limit_of(const char *folder) {
    int64_t limit = either(folder, "memory.max", "memory.limit_in_bytes");
    return limit >= 0 ? limit : INT64_MAX;
}

/* Version 1 counts a group's descendants only in its totals. */
static int64_t statistic(const char *folder, const char *key, const char *older_key) {
    return greatest(greatest(cgroup_number(folder, "memory.stat", key, 0),
                             cgroup_number(folder, "memory.stat", older_key, 0)),
                    0);
}

static int64_t room_in(const char *folder) {
    int64_t limit = limit_of(folder);
    if (limit == INT64_MAX)
        return limit;
    int64_t used = either(folder, "memory.current", "memory.usage_in_bytes") -
                   statistic(folder, "active_file ", "total_active_file ") -
                   statistic(folder, "inactive_file ", "total_inactive_file ");
    return greatest(limit - greatest(used, 0), 0);
}

host_memory host_memory_within(host_memory machine, const char *list, const char *mount) {
    return (host_memory){least(machine.total, cgroup_least(list, mount, "memory", limit_of)),
                         least(machine.free, cgroup_least(list, mount, "memory", room_in))};
}

host_memory host_memory_now(void) {
    int64_t page = sysconf(_SC_PAGESIZE);
    int64_t kilobytes = cgroup_number("/proc", "meminfo", "MemAvailable:", 0);
    host_memory machine = {page * sysconf(_SC_PHYS_PAGES),
                           kilobytes >= 0 ? 1024 * kilobytes : page * sysconf(_SC_AVPHYS_PAGES)};
    return host_memory_within(machine, CGROUP_LIST, CGROUP_MOUNT);
}
