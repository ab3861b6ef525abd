/* The builder's state. It checks only what it needs for its own safety, and what the module could
 * not show afterwards; types and limits are the verifier's. */
#ifndef VM_FORMS_BUILDER_H
#define VM_FORMS_BUILDER_H

#include "kernelcast_builder.h"
#include "support/error.h"
#include "vm/forms/flow.h"

typedef struct builder_region {
    kernel_op op;   /* block, loop, if or else; end once it is closed */
    uint32_t level; /* among the open regions */
} builder_region;

typedef struct builder_label {
    bool placed, used;
    uint32_t line; /* of a jump to it */
} builder_label;

struct kernel_builder {
    kernel_module *module;
    kernel_error error; /* the first, if its status is set */
    arena scratch;
    uint32_t source, line; /* the line is as the module has it, with its source folded in */

    /* The body being built. A handle's id is an index plus one. */
    kernel_function body; /* zero between bodies */
    bool keeps_order;
    VECTOR(builder_region) regions;
    VECTOR(uint32_t) open; /* indices in `regions` */
    VECTOR(builder_label) labels;
    VECTOR(flow_mark) marks;
};

/* Whether there is a builder, with no error so far. */
static inline bool builder_is_sound(const kernel_builder *builder) {
    return builder && builder->error.status == KERNEL_OK;
}

/* Records a misuse, unless there is an error already. Gives false. */
bool builder_fail(kernel_builder *builder, const char *format, ...) PRINTF_LIKE(2);

/* Passes on whether an allocation worked, and records it if not. */
bool builder_allocated(kernel_builder *builder, bool worked);

/* A copy in the module, or NULL with an error recorded. `what` names it in that error. */
const char *builder_copy(kernel_builder *builder, const char *string, const char *what);

/* Both give 0, with an error recorded, for what the module could not hold. */
vm_list builder_list(kernel_builder *builder, vm_list_adder *add, int count,
                     const int64_t *numbers);
vm_shape builder_shape(kernel_builder *builder, kernel_shape shape);

/* The function behind a handle, or NULL with an error recorded. Declarations move it. */
vm_function *builder_function(kernel_builder *builder, kernel_function function);

#endif
