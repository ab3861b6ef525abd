/* Making arrays, each on the first unit that has room for it. */
#include "kernelcast_array.h"

#include "scheduler/lease.h"
#include "scheduler/units.h"
#include "scheduler/views.h"
#include "support/error.h"

#include <stdlib.h>
#include <string.h>

struct kernel_array {
    block *block;
    kernel_view view;
};

static kernel_status measure(kernel_type type, int rank, const int64_t *extent, size_t *size) {
    if (!kernel_type_name(type))
        return error_set(KERNEL_ERROR_ARGUMENT, "the array's type, %d, is not a kernel_type", type);
    if (rank < 1 || rank > KERNEL_MAX_RANK || !extent)
        return error_set(KERNEL_ERROR_ARGUMENT, "an array has from 1 to %d extents, not %d",
                         KERNEL_MAX_RANK, extent ? rank : 0);
    int64_t bytes = (int64_t)kernel_type_size(type);
    bool empty = false;
    for (int d = 0; d < rank; d++) {
        if (extent[d] < 0 || __builtin_mul_overflow(bytes, extent[d] + !extent[d], &bytes))
            return error_set(KERNEL_ERROR_ARGUMENT, "an array cannot be %s: %s",
                             view_shape_of(rank, extent).text,
                             extent[d] < 0 ? "an extent is negative" : "that is over 2^63 bytes");
        empty |= !extent[d];
    }
    *size = empty ? 0 : (size_t)bytes;
    return KERNEL_OK;
}

/* The block goes to its device now, so that a lack of room shows here. */
static block *create_on_device(size_t size, int number) {
    device *d = device_find(number);
    block *b = d ? block_create(size, HOME_DEVICE, d) : NULL;
    if (!b)
        return NULL;
    lease l;
    lease_open(&l, NULL, NULL);
    kernel_view all = kernel_view_1d(KERNEL_U8, b->base, (int64_t)size);
    bool placed =
        !lease_add(&l, &all, true, false) && !lease_begin(&l, d) && lease_end(&l, LEASE_DONE);
    lease_close(&l);
    if (!placed)
        block_release(b);
    return placed ? b : NULL;
}

static block *create_on_first(const unit_order *order, size_t size) {
    char reasons[sizeof error_current()->message] = "";
    for (int i = 0; i < order->count; i++) {
        unit choice = order->choices[i];
        block *b =
            choice.kind == UNIT_DEVICE
                ? create_on_device(size, choice.device)
                : block_create(size, choice.kind == UNIT_AUTO ? HOME_ANYWHERE : HOME_HOST, NULL);
        if (b)
            return b;
        text_append(reasons, sizeof reasons, "%s%s: %s", i ? "; " : "", unit_name_of(choice).text,
                    error_current()->message);
    }
    error_set(error_current()->status, "an array cannot be made on %s", reasons);
    return NULL;
}

kernel_array *kernel_array_create(const char *units, kernel_type type, int rank,
                                  const int64_t *extent) {
    size_t size = 0;
    unit_order order;
    if (measure(type, rank, extent, &size) || unit_parse_order(units, &order))
        return NULL;
    kernel_array *array = malloc(sizeof *array);
    if (!array) {
        error_out_of_memory();
        return NULL;
    }
    array->block = create_on_first(&order, size);
    if (!array->block) {
        free(array);
        return NULL;
    }
    array->view = kernel_view_nd(type, array->block->base, rank, extent);
    return array;
}

void kernel_array_free(kernel_array *array) {
    if (array)
        block_release(array->block);
    free(array);
}

kernel_view kernel_array_view(const kernel_array *array) {
    return array ? array->view : (kernel_view){0};
}

kernel_array_info kernel_array_describe(const kernel_array *array) {
    kernel_array_info info = {0};
    if (!array)
        return info;
    block *b = array->block;
    unit home = b->home == HOME_ANYWHERE ? (unit){.kind = UNIT_AUTO} : unit_at(b->home_device);
    unit place = unit_at(b->size ? block_place(b, true) : b->home_device);
    memcpy(info.home, unit_name_of(home).text, sizeof info.home);
    memcpy(info.place, unit_name_of(place).text, sizeof info.place);
    return info;
}
