/* Where a function's arrays may live, and how large those that a kernel declares may be. */
#include "vm/launch.h"
#include "vm/verifier/verifier.h"

#include <inttypes.h>
#include <sys/param.h>

static bool check_place(verifier *v, uint32_t index) {
    const vm_function *f = v->function;
    const vm_variable *array = &f->variables.at[index];
    if (f->role != VM_KERNEL)
        return verify_fail(
            v, "'%s' declares the array '%s', but only a kernel can; pass it in as an argument",
            f->name, array->name);
    return (array->type.rank && index < f->parameter_count &&
            (index + 1 == f->parameter_count || array[1].storage)) ||
           verify_fail(v, "'%s' must be an array, and among the last parameters of '%s'",
                       array->name, f->name);
}

/* `used` has the bytes that the earlier arrays take in each space. */
static bool check_size(verifier *v, const vm_variable *array, uint64_t *used) {
    static const uint64_t limits[] = {[KERNEL_GLOBAL] = VM_MAX_MODULE_BYTES,
                                      [KERNEL_LOCAL] = VM_MAX_LOCAL_BYTES,
                                      [KERNEL_PRIVATE] = VM_MAX_PRIVATE_BYTES};
    for (int d = 0; d < array->type.rank; d++)
        if (array->storage->extent[d] < 1)
            return verify_fail(v, "the array '%s' has an extent of %" PRId64 "; the least is 1",
                               array->name, array->storage->extent[d]);
    kernel_space space = array->type.space;
    uint64_t bytes = vm_array_bytes(array->type, array->storage->extent);
    if (bytes > limits[space] - used[space])
        return verify_fail(
            v, "with '%s', the %s arrays of '%s' are past the limit of %" PRIu64 " bytes",
            array->name, space ? vm_space_name(space) : "constant", v->function->name,
            limits[space]);
    used[space] += roundup(bytes, VM_BLOCK_ALIGNMENT);
    return true;
}

/* A constant holds only what the text form can say. */
static bool check_elements(verifier *v, const vm_variable *array) {
    if (array->type.space != KERNEL_GLOBAL)
        return true;
    const uint8_t *bytes = array->storage->elements;
    if (!bytes)
        return verify_fail(v, "the constant array '%s' has no elements", array->name);
    bool flags = array->type.element == KERNEL_BOOL;
    for (uint64_t i = flags ? vm_array_bytes(array->type, array->storage->extent) : 0; i-- > 0;)
        if (bytes[i] > 1)
            return verify_fail(v, "an element of '%s' is neither true nor false", array->name);
    return true;
}

bool verify_storage(verifier *v) {
    const vm_function *f = v->function;
    uint64_t used[KERNEL_PRIVATE + 1] = {0};
    for (uint32_t i = 0; i < f->variables.count; i++) {
        const vm_variable *variable = &f->variables.at[i];
        if (variable->type.space == KERNEL_LOCAL)
            graph_mark(&v->calls, f->index, VERIFY_GROUP_WORK);
        if (variable->storage) {
            if (!check_place(v, i) || !check_size(v, variable, used) ||
                !check_elements(v, variable))
                return false;
        } else if (f->role == VM_KERNEL && i < f->parameter_count &&
                   variable->type.space == KERNEL_PRIVATE) {
            return verify_fail(v,
                               "parameter '%s' of kernel '%s' cannot be private; declare a private "
                               "array in the body",
                               variable->name, f->name);
        }
    }
    return true;
}
