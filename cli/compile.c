/* Hands `kernelcast cc` over to the compiler, a program of its own because it links LLVM. */
#include "cli/cli.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

cli_status cli_compile(char **argv) {
    /* From this program's folder: as installed, and as built. */
    static const char *const places[] = {"kernelcast-cc", "../frontends/cuda/cc/kernelcast-cc"};
    char self[PATH_MAX + 1] = "", path[2 * PATH_MAX];
    if (readlink("/proc/self/exe", self, PATH_MAX) < 0)
        return CLI_FAIL("cannot find this program's folder: %s", strerror(errno));
    for (size_t i = 0; i < sizeof places / sizeof *places; i++) {
        snprintf(path, sizeof path, "%.*s%s", (int)(basename(self) - self), self, places[i]);
        argv[0] = path;
        execv(path, argv);
        if (errno != ENOENT)
            return CLI_FAIL("cannot run %s: %s", path, strerror(errno));
    }
    return CLI_FAIL("this installation has no CUDA compiler; install LLVM 19 or newer and its "
                    "clang, and build Kernelcast with -Dcuda=enabled");
}
