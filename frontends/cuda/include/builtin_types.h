/* The types alone, without the calls. */
#include "driver_types.h"
#include "vector_types.h"
