// Device code alone, which gives the host's linker no reason to take it from an archive.
#include <factor.h>

__device__ int triple(int x) {
    return FACTOR * x;
}
