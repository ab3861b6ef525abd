/* Libraries are opened locally, so that ours and a device driver's LLVM never see each other. */
#include "support/dynamic.h"

#include "support/error.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

kernel_status dynamic_open(const char *variable, const char *file, const char *const *names,
                           void *table) {
    const char *chosen = getenv(variable);
    void *library = dlopen(chosen && *chosen ? chosen : file, RTLD_LAZY | RTLD_LOCAL);
    if (!library)
        return error_set(KERNEL_ERROR_UNIT, "%s", dlerror());
    for (size_t i = 0; names[i]; i++) {
        void *function = dlsym(library, names[i]);
        if (!function)
            return error_set(KERNEL_ERROR_UNIT, "%s", dlerror());
        memcpy((char *)table + i * sizeof function, &function, sizeof function);
    }
    return KERNEL_OK;
}
