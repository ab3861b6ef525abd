/* Where work runs, given the memory that it uses. */
#include "frontends/cuda/runtime/units.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static struct {
    char names[256];
    cuda_reach farthest; /* of the work that goes to those units; the rest is for the pool */
    bool has_device;
} chosen;

/* A device that is asked for by name gets pinned memory too, and `auto` takes no such risk. */
kernel_status cuda_choose_units(void) {
    const char *names = getenv("KERNELCAST_UNIT");
    snprintf(chosen.names, sizeof chosen.names, "%s", names && *names ? names : "auto");
    bool is_named = strstr(chosen.names, "opencl"), is_automatic = strstr(chosen.names, "auto");
    chosen.has_device = is_named || is_automatic;
    chosen.farthest = is_named       ? CUDA_REACH_PINNED
                      : is_automatic ? CUDA_REACH_MANAGED
                                     : CUDA_REACH_ALL;
    return kernel_find_unit(NULL, &(kernel_unit_info){0});
}

const char *cuda_units(cuda_reach reach) {
    return reach <= chosen.farthest ? chosen.names : "cpu";
}

bool cuda_may_leave_host(cuda_reach reach) {
    return chosen.has_device && reach <= chosen.farthest;
}
