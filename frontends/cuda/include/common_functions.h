/* A name that programs include by habit. */
#include "cuda_runtime.h"
