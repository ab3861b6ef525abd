/* A driver is registered by a file that names its library. */
#include "scheduler/opencl/vendors.h"

#include "support/vector.h"

#include <glob.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool names_pocl(const char *path) {
    char library[256];
    FILE *file = fopen(path, "re");
    bool named = file && fgets(library, sizeof library, file) && strstr(library, "libpocl");
    if (file)
        fclose(file);
    return named;
}

static bool look(void) {
    static const char *const redirections[] = {"KERNELCAST_OPENCL", "OCL_ICD_VENDORS",
                                               "OCL_ICD_FILENAMES", "OPENCL_VENDOR_PATH"};
    for (size_t i = 0; i < COUNT_OF(redirections); i++)
        if (getenv(redirections[i]))
            return false;
    glob_t files;
    if (glob("/etc/OpenCL/vendors/*.icd", 0, NULL, &files) != 0)
        return false;
    bool only = true;
    for (size_t i = 0; i < files.gl_pathc; i++)
        only &= names_pocl(files.gl_pathv[i]);
    globfree(&files);
    return only;
}

bool vendors_are_only_pocl(void) {
    static atomic_int known = -1; /* threads that race find the same */
    if (known < 0)
        known = look();
    return known;
}
