/* Views that users have made. */
#ifndef SCHEDULER_VIEWS_H
#define SCHEDULER_VIEWS_H

#include "kernelcast.h"

/* Fails, with KERNEL_ERROR_ARGUMENT, unless the view describes memory that there could be. */
kernel_status view_check(const kernel_view *view);

/* Such as "3 x 4". */
typedef struct view_shape {
    char text[KERNEL_MAX_RANK * 24];
} view_shape;
view_shape view_shape_of(int rank, const int64_t *extent);

#endif
