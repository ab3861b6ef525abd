/* A name that programs include by habit. */
#include "builtin_types.h"
