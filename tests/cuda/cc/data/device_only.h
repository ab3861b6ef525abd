/* Only the pass for the device reads this. */
#define ARCHITECTURE __CUDA_ARCH__
