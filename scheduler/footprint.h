/* The set of elements that a view covers, whatever order it visits them in. */
#ifndef SCHEDULER_FOOTPRINT_H
#define SCHEDULER_FOOTPRINT_H

#include "vm/view.h"

/* Strides are positive and ascend, and every extent is at least 2. So a dense array has rank 1,
 * however it is reversed, transposed or broadcast. */
typedef struct footprint {
    vm_span span;
    char *first; /* the element at span.begin */
    size_t size; /* of an element; 0 if there is none */
    int rank;
    size_t extent[KERNEL_MAX_RANK], stride[KERNEL_MAX_RANK];
    bool nested;  /* each stride clears all that the lesser ones reach, so no elements overlap */
    bool repeats; /* two indices of the view may lead to one byte */
} footprint;

footprint footprint_of(const kernel_view *view);

bool footprints_equal(const footprint *a, const footprint *b);

/* False only if no byte belongs to both. */
bool footprints_may_meet(const footprint *a, const footprint *b);

/* For a nested footprint with its gaps closed: where the element that was `offset` bytes from the
 * first now lies, and the size of the whole. */
size_t footprint_packed_offset(const footprint *f, size_t offset);
size_t footprint_packed_size(const footprint *f);

#endif
