/* A copy has its array's strides, since native code may have assumed them. */
#include "scheduler/tallies.h"

#include "support/integer.h"
#include "translator/ir.h"
#include "vm/atomic.h"
#include "vm/view.h"

#include <stdlib.h>
#include <string.h>

enum {
    LARGEST_TALLY = 4 << 20, /* bytes */
    ITEMS_FOR_EACH_ELEMENT = 4,
    /* Elements that are worth a copy whatever the range, without loops and with: */
    FEW_ELEMENTS = 16,
    FEW_ELEMENTS_FOR_LOOPS = 4096,
};

typedef struct tally {
    kernel_view view;
    vm_span span;
    int64_t elements;
} tally;

static tally tally_of(const vm_variable *array, const uint64_t *words) {
    tally t = {.view = {.type = array->type.element, .rank = array->type.rank}, .elements = 1};
    memcpy((void *)&t.view.data, &words[array->word], sizeof t.view.data);
    for (int d = 0; d < t.view.rank; d++) {
        t.view.extent[d] = (int64_t)words[vm_extent_word(array, d)];
        t.view.stride[d] = (int64_t)words[vm_stride_word(array, d)];
        t.elements = (int64_t)((uint64_t)t.elements * (uint64_t)t.view.extent[d]);
    }
    vm_view_span(&t.view, &t.span);
    return t;
}

uint64_t tallies_choose(const vm_function *kernel, const uint64_t *words, bool disjoint) {
    if (!disjoint || !(kernel->features & VM_USES_ATOMICS) || kernel->features & VM_USES_HOST)
        return 0;
    uint64_t items = vm_range_items(words), tallied = 0;
    int64_t few = kernel->features & VM_USES_LOOPS ? FEW_ELEMENTS_FOR_LOOPS : FEW_ELEMENTS;
    for (uint32_t i = 0; i < kernel->parameter_count && i < IR_MOST_TALLIED; i++) {
        const vm_variable *array = &kernel->variables.at[i];
        if (!array->reduction || array->type.space != KERNEL_GLOBAL)
            continue;
        tally t = tally_of(array, words);
        if (t.span.end - t.span.begin <= LARGEST_TALLY &&
            (t.elements <= few || (uint64_t)t.elements <= items / ITEMS_FOR_EACH_ELEMENT))
            tallied |= UINT64_C(1) << i;
    }
    return tallied;
}

static int64_t offset_of(const kernel_view *view, int64_t element) {
    int64_t offset = 0;
    for (int d = view->rank - 1; d > 0; element /= view->extent[d--])
        offset += element % view->extent[d] * view->stride[d];
    return offset + element * view->stride[0];
}

static const vm_variable *lowest(const vm_launch *launch, uint64_t parameters) {
    return &launch->kernel->variables.at[__builtin_ctzll(parameters)];
}

uint64_t *tallies_begin(const vm_launch *launch, uint64_t tallied) {
    size_t word_bytes = launch->kernel->word_count * sizeof(uint64_t),
           bytes = whole_cache_lines(word_bytes);
    for (uint64_t left = tallied; left; left &= left - 1) {
        vm_span span = tally_of(lowest(launch, left), launch->words).span;
        bytes += whole_cache_lines(span.end - span.begin);
    }
    uint64_t *words = aligned_alloc(CACHE_LINE, bytes);
    if (!words)
        return NULL;
    char *room = (char *)memcpy(words, launch->words, word_bytes) + whole_cache_lines(word_bytes);
    for (uint64_t left = tallied; left; left &= left - 1) {
        const vm_variable *array = lowest(launch, left);
        tally t = tally_of(array, words);
        uint64_t identity = vm_atomic_identity(array->reduction, t.view.type);
        char *data = t.elements ? room + ((uintptr_t)t.view.data - t.span.begin) : room;
        for (int64_t element = 0; element < t.elements; element++)
            memcpy(data + offset_of(&t.view, element), &identity, kernel_type_size(t.view.type));
        words[array->word] = (uintptr_t)data;
        room += whole_cache_lines(t.span.end - t.span.begin);
    }
    return words;
}

static void fold_in(const vm_variable *array, const tally *copy, char *target) {
    kernel_type type = copy->view.type;
    size_t size = kernel_type_size(type);
    uint64_t identity = vm_atomic_identity(array->reduction, type);
    for (int64_t element = 0; element < copy->elements; element++) {
        int64_t offset = offset_of(&copy->view, element);
        uint64_t bits = 0;
        memcpy(&bits, (char *)copy->view.data + offset, size);
        if (bits != identity)
            vm_atomic_lanes(array->reduction, type, 1, &(char *){target + offset}, NULL, &bits,
                            NULL);
    }
}

void tallies_end(const vm_launch *launch, uint64_t tallied, uint64_t *words) {
    for (uint64_t left = tallied; left; left &= left - 1) {
        const vm_variable *array = lowest(launch, left);
        tally copy = tally_of(array, words);
        fold_in(array, &copy, tally_of(array, launch->words).view.data);
    }
    free(words);
}
