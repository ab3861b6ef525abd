/* What the text form, the binary form and the builder share. */
#ifndef VM_FORMS_FORMS_H
#define VM_FORMS_FORMS_H

#include "vm/module.h"

/* A verified module from either form, or NULL with the error set. `name` is for messages. */
kernel_module *forms_assemble(const char *text, size_t size, const char *name);
kernel_module *forms_decode_module(const uint8_t *data, size_t size, const char *name);

/* Whether the bytes are meant as the binary form, even if they are cut short or damaged. */
bool forms_is_binary(const uint8_t *data, size_t size);

/* Makes the arrays that a function declares among its variables its last parameters, and renumbers
 * its code to match. False if memory runs out. */
bool forms_gather_arrays(arena *scratch, vm_function *function);

/* The word that declares an array in the text form. */
static inline const char *forms_storage_name(kernel_space space) {
    return space == KERNEL_GLOBAL ? "constant" : vm_space_name(space);
}

/* The word that declares a function in the text form. */
static inline const char *forms_role_name(vm_role role) {
    return role == VM_KERNEL ? "kernel" : role == VM_HOST ? "host" : "function";
}

static inline bool forms_opens_region(kernel_op op) {
    return op == KERNEL_OP_BLOCK || op == KERNEL_OP_LOOP || op == KERNEL_OP_IF;
}

#endif
