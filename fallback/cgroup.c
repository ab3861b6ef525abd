/* Walks cgroups up to their root, and reads their files. */
#include "fallback/cgroup.h"

#include "support/integer.h"

#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int64_t nth_number(char *text, int index) {
    char *end;
    int64_t number = strtoll(text, &end, 10);
    return end == text ? -1 : index ? nth_number(end, index - 1) : number;
}

int64_t cgroup_number(const char *folder, const char *name, const char *key, int index) {
    char path[2 * PATH_MAX], line[128];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "re");
    if (!file)
        return -1;
    bool found = false;
    while (!found && fgets(line, sizeof line, file))
        found = strncmp(line, key, strlen(key)) == 0;
    fclose(file);
    return found ? nth_number(line + strlen(key), index) : -1;
}

/* A line is "number:controllers:/path". Version 1 mounts each list of controllers in a folder of
 * that name, and version 2 has an empty list. */
static int64_t least_on_line(char *line, const char *mount, const char *controller,
                             int64_t (*limit)(const char *folder)) {
    strsep(&line, ":");
    const char *controllers = strsep(&line, ":");
    if (!line || (*controllers && !strstr(controllers, controller)))
        return INT64_MAX;
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%s/%s%s", mount, controllers, strsep(&line, "\n"));
    int64_t tightest = limit(folder);
    for (char *slash; (slash = strrchr(folder, '/')) && slash >= folder + strlen(mount);) {
        *slash = '\0';
        tightest = least(tightest, limit(folder));
    }
    return tightest;
}

int64_t cgroup_least(const char *list, const char *mount, const char *controller,
                     int64_t (*limit)(const char *folder)) {
    FILE *file = fopen(list, "re");
    if (!file)
        return INT64_MAX;
    int64_t tightest = INT64_MAX;
    for (char line[PATH_MAX / 2]; fgets(line, sizeof line, file);)
        tightest = least(tightest, least_on_line(line, mount, controller, limit));
    fclose(file);
    return tightest;
}
