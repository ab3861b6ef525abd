/* Where shadow cells are. Arrays whose bytes may overlap share a zone, so that accesses meet by
 * address whatever their views. A zone that nothing writes needs no shadow, and the others get
 * pages of cells as those are touched. */
#include "vm/check/checker.h"

#include "vm/view.h"

#include <stdlib.h>

enum { FIRST_CAPACITY = 8 };

typedef struct placed {
    check_array *array;
    vm_span span;
} placed;

static kernel_view view_of(const vm_launch *launch, const vm_variable *array) {
    kernel_view view = {.data = vm_pointer_to(launch->words[array->word]),
                        .type = array->type.element,
                        .rank = array->type.rank};
    for (int d = 0; d < view.rank; d++) {
        view.extent[d] = (int64_t)launch->words[vm_extent_word(array, d)];
        view.stride[d] = (int64_t)launch->words[vm_stride_word(array, d)];
    }
    return view;
}

static int by_place(const void *left, const void *right) {
    const placed *a = left, *b = right;
    if (check_is_local(a->array) != check_is_local(b->array))
        return check_is_local(a->array) ? 1 : -1;
    return (a->span.begin > b->span.begin) - (a->span.begin < b->span.begin);
}

static uint64_t common_divisor(uint64_t a, uint64_t b) {
    while (b) {
        uint64_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

/* The largest granule in which two elements share a cell only if they share a byte. */
static uint64_t find_granule(const placed *arrays, size_t count) {
    uint64_t spacing = 0, smallest = UINT64_MAX, largest = 1;
    for (size_t i = 0; i < count; i++) {
        const kernel_view *view = &arrays[i].array->view;
        spacing = common_divisor(spacing, arrays[i].span.begin - arrays->span.begin);
        for (int d = 0; d < view->rank; d++)
            if (view->extent[d] > 1)
                spacing = common_divisor(spacing, (uint64_t)llabs(view->stride[d]));
        uint64_t size = kernel_type_size(view->type);
        smallest = size < smallest ? size : smallest;
        largest = size > largest ? size : largest;
    }
    return spacing >= largest ? spacing : common_divisor(spacing, smallest);
}

static void add_zone(checker *c, const placed *arrays, size_t count) {
    check_zone *zone = ARENA_NEW(&c->memory, check_zone, 1);
    if (!zone)
        return;
    *zone = (check_zone){.begin = arrays->span.begin, .granule = find_granule(arrays, count)};
    for (size_t i = 0; i < count; i++) {
        check_array *array = arrays[i].array;
        array->zone = zone;
        for (uint64_t byte = 0; byte < kernel_type_size(array->view.type); byte += zone->granule)
            array->cells++;
    }
}

/* Takes the arrays in order of place, and gives a zone to each run of overlapping ones. */
static void add_zones(checker *c, const placed *arrays, size_t count) {
    for (size_t first = 0, next; first < count; first = next) {
        bool local = check_is_local(arrays[first].array), needed = local;
        uintptr_t end = arrays[first].span.end;
        for (next = first; next < count && arrays[next].span.begin < end &&
                           check_is_local(arrays[next].array) == local;
             next++) {
            end = arrays[next].span.end > end ? arrays[next].span.end : end;
            needed |= arrays[next].array->variable->written;
        }
        if (needed)
            add_zone(c, arrays + first, next - first);
    }
}

void check_lay_out(checker *c) {
    const vm_function *kernel = c->launch->kernel;
    c->arrays = ARENA_NEW(&c->memory, check_array, kernel->parameter_count);
    placed *used = ARENA_NEW(&c->memory, placed, kernel->parameter_count);
    if (c->memory.failed)
        return;
    size_t count = 0;
    for (uint32_t p = 0; p < kernel->parameter_count; p++) {
        const vm_variable *variable = &kernel->variables.at[p];
        if (!(variable->read || variable->written) || variable->type.space == KERNEL_PRIVATE)
            continue;
        c->arrays[p] = (check_array){.variable = variable, .view = view_of(c->launch, variable)};
        used[count].array = &c->arrays[p];
        if (vm_view_span(&c->arrays[p].view, &used[count].span) && used[count].span.end)
            count++;
    }
    qsort(used, count, sizeof *used, by_place);
    add_zones(c, used, count);
}

/* ---- Pages, in a hash table that is at most half full ---- */

static check_page **slot_of(const check_zone *zone, uint64_t number) {
    for (size_t i = number * UINT64_C(0x9e3779b97f4a7c15) >> 32;; i++) {
        check_page **slot = &zone->pages[i & (zone->capacity - 1)];
        if (!*slot || (*slot)->number == number)
            return slot;
    }
}

static bool grow_table(checker *c, check_zone *zone) {
    check_zone grown = *zone;
    grown.capacity = zone->capacity ? 2 * zone->capacity : FIRST_CAPACITY;
    grown.pages = ARENA_NEW(&c->memory, check_page *, grown.capacity);
    if (!grown.pages)
        return false;
    for (size_t i = 0; i < zone->capacity; i++)
        if (zone->pages[i])
            *slot_of(&grown, zone->pages[i]->number) = zone->pages[i];
    *zone = grown;
    return true;
}

check_page *check_find_page(checker *c, check_zone *zone, uint64_t number) {
    if (2 * zone->count >= zone->capacity && !grow_table(c, zone))
        return NULL;
    check_page **slot = slot_of(zone, number);
    if (*slot)
        return *slot;
    *slot = ARENA_NEW(&c->memory, check_page, 1);
    if (*slot) {
        (*slot)->number = number;
        zone->count++;
    }
    return *slot;
}
