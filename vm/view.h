/* The memory that views cover. */
#ifndef VM_VIEW_H
#define VM_VIEW_H

#include "kernelcast.h"

/* The addresses from a view's lowest byte up to one past its highest; both 0 if it is empty. */
typedef struct vm_span {
    uintptr_t begin, end;
} vm_span;

/* False if the view's strides lead outside the address space. Extents are not negative. */
bool vm_view_span(const kernel_view *view, vm_span *span);

static inline bool vm_spans_overlap(vm_span a, vm_span b) {
    return a.begin < b.end && b.begin < a.end;
}

#endif
