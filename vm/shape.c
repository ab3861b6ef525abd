/* Arithmetic on the shapes of tiles, and their names. */
#include "vm/shape.h"

#include "support/error.h"
#include "support/vector.h"

#include <assert.h>
#include <inttypes.h>

int vm_list_length(vm_list list) {
    int length = 0;
    for (; list; list >>= VM_LIST_BITS)
        length++;
    return length;
}

vm_list vm_list_with(vm_list list, int n, int number) {
    return list + ((vm_list)(number - vm_list_at(list, n)) << n * VM_LIST_BITS);
}

bool vm_is_list(uint64_t operand) {
    if (operand >> KERNEL_MAX_RANK * VM_LIST_BITS)
        return false;
    for (int n = vm_list_length((vm_list)operand); n-- > 0;)
        if (vm_list_at((vm_list)operand, n) < 0)
            return false;
    return true;
}

int64_t vm_shape_extent(vm_shape shape, int dimension) {
    assert(vm_list_at(shape, dimension) >= 0);
    return INT64_C(1) << vm_list_at(shape, dimension);
}

int vm_shape_bits(vm_shape shape, int first) {
    int bits = 0;
    for (int d = first; d < vm_list_length(shape); d++)
        bits += vm_list_at(shape, d);
    return bits;
}

const char *vm_add_extent(vm_list *list, int64_t number) {
    if (number < 1 || number > KERNEL_MAX_TILE || number & (number - 1))
        return "an extent that is a power of two, from 1 to 1048576";
    *list = vm_list_with(*list, vm_list_length(*list), __builtin_ctzll((uint64_t)number));
    return NULL;
}

const char *vm_add_dimension(vm_list *list, int64_t number) {
    if (number < 0 || number >= KERNEL_MAX_RANK)
        return "the number of a dimension, from 0 to 5";
    *list = vm_list_with(*list, vm_list_length(*list), (int)number);
    return NULL;
}

bool vm_broadcast(vm_shape *shape, vm_shape other) {
    bool is_longer = vm_list_length(*shape) >= vm_list_length(other);
    vm_shape longer = is_longer ? *shape : other, shorter = is_longer ? other : *shape;
    int lead = vm_list_length(longer) - vm_list_length(shorter);
    for (int d = 0; d < vm_list_length(shorter); d++) {
        int a = vm_list_at(longer, lead + d), b = vm_list_at(shorter, d);
        if (a && b && a != b)
            return false;
        longer = vm_list_with(longer, lead + d, a ? a : b);
    }
    *shape = longer;
    return true;
}

vm_shape vm_permute(vm_shape shape, vm_list order) {
    vm_shape result = 0;
    for (int d = 0; d < vm_list_length(order); d++)
        result = vm_list_with(result, d, vm_list_at(shape, vm_list_at(order, d)));
    return result;
}

vm_shape vm_product_shape(vm_shape a, vm_shape b) {
    int last = vm_list_length(a) - 1;
    if (last < 1 || last > 2 || vm_list_length(b) != last + 1 ||
        vm_list_at(a, last) != vm_list_at(b, last - 1))
        return 0;
    vm_shape product = vm_list_with(a, last, 0);
    return vm_broadcast(&product, vm_list_with(b, last - 1, 0)) ? product : 0;
}

static vm_list_name name_list(vm_list list, bool of_extents) {
    vm_list_name name = {"<"};
    for (int n = 0; n < vm_list_length(list); n++)
        text_append(name.text, sizeof name.text, "%s%" PRId64, n ? "," : "",
                    of_extents ? vm_shape_extent(list, n) : vm_list_at(list, n));
    text_append(name.text, sizeof name.text, ">");
    return name;
}

vm_list_name vm_name_shape(vm_shape shape) {
    return name_list(shape, true);
}

vm_list_name vm_name_order(vm_list order) {
    return name_list(order, false);
}

const char *vm_precision_name(uint64_t precision) {
    static const char *const names[] = {"", "f16", "bf16", "tf32"};
    return precision < COUNT_OF(names) ? names[precision] : NULL;
}
