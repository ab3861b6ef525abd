/* Loads from *steady* arrays: those that have no gaps, and that nothing can write while the launch
 * runs. Any of their elements may be read at any time. So neighbouring elements serve as lanes
 * where they lie; and where each item walks a row of its own, the next few elements of all the rows
 * are turned into lanes at once, as a *tile*, which touches each cache line only once. */
#include "vm/interpreter/batch.h"

#include "vm/view.h"

enum {
    PIECE = 16, /* bytes: a vector that every processor has */
    MOST_COLUMNS = 16,
    TILES = 4,
    PATIENCE = 8, /* the tiles that may be made in vain */
};

/* Lane i of column k is the element at base + i * slope + k * size. */
typedef struct tile {
    uint64_t base, slope;
    uint64_t end;       /* of its array; another that overlaps it may have elements beyond */
    size_t size, width; /* of an element, and of all the columns */
    uint32_t count;     /* of lanes */
    vm_lanes *columns[MOST_COLUMNS];
} tile;

typedef struct vm_steady {
    tile tiles[TILES];
    uint64_t made, reused;
    struct {
        bool known;
        vm_span span; /* empty unless the array is steady */
    } arrays[];
} vm_steady;

/* ---- Which arrays are steady ---- */

/* Also tells whether the elements fill the span, or overlap. */
static vm_span span_of(const vm_launch *launch, const vm_variable *array, bool *gapless) {
    kernel_view view = {.type = array->type.element,
                        .rank = array->type.rank,
                        .data = vm_pointer_to(launch->words[array->word])};
    uint64_t bytes = kernel_type_size(view.type);
    for (int d = 0; d < view.rank; d++) {
        view.extent[d] = (int64_t)launch->words[vm_extent_word(array, d)];
        view.stride[d] = (int64_t)launch->words[vm_stride_word(array, d)];
    }
    vm_span span;
    vm_view_span(&view, &span);
    /* Each dimension in turn must step by no more than those before it have covered. */
    for (int round = 0, left = (1 << view.rank) - 1; round < view.rank; round++) {
        for (int d = 0; d < view.rank; d++) {
            uint64_t step =
                view.stride[d] < 0 ? -(uint64_t)view.stride[d] : (uint64_t)view.stride[d];
            if (left >> d & 1 && step <= bytes) {
                bytes += step * (uint64_t)(view.extent[d] - 1);
                left ^= 1 << d;
            }
        }
    }
    *gapless = bytes == span.end - span.begin;
    return span;
}

static bool is_global_array(const vm_variable *variable) {
    return variable->type.rank && variable->type.space == KERNEL_GLOBAL;
}

/* The host, or whatever an atomic synchronises with, may write to any array. */
static vm_span find_steady_span(const vm_launch *launch, const vm_variable *array) {
    const vm_function *kernel = launch->kernel;
    if (kernel->features & (VM_USES_HOST | VM_USES_PRINT | VM_USES_ATOMICS) ||
        !is_global_array(array))
        return (vm_span){0};
    bool steady;
    vm_span span = span_of(launch, array, &steady);
    for (uint32_t p = 0; p < kernel->parameter_count && steady; p++) {
        const vm_variable *other = &kernel->variables.at[p];
        if (other->written && is_global_array(other))
            steady = !vm_spans_overlap(span, span_of(launch, other, &(bool){0}));
    }
    return steady ? span : (vm_span){0};
}

static vm_span steady_span(vm_batch *batch, uint32_t parameter) {
    const vm_function *kernel = batch->launch->kernel;
    if (!batch->steady) {
        size_t size = sizeof(vm_steady) + kernel->parameter_count * sizeof *batch->steady->arrays;
        batch->steady = arena_array(&batch->memory, 1, size);
    }
    if (!batch->steady) {
        vm_trap_memory(batch);
        return (vm_span){0};
    }
    if (!batch->steady->arrays[parameter].known) {
        batch->steady->arrays[parameter].known = true;
        batch->steady->arrays[parameter].span =
            find_steady_span(batch->launch, &kernel->variables.at[parameter]);
    }
    return batch->steady->arrays[parameter].span;
}

/* ---- Tiles ---- */

typedef uint8_t piece __attribute__((vector_size(PIECE)));

#ifdef __clang__
#define SHUFFLE(a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
#define SHUFFLE(a, b, ...) __builtin_shuffle(a, b, (piece){__VA_ARGS__})
#endif

/* Byte i of the elements of two pieces in turn, from a byte of each on. */
#define PICK(i, size, from) \
    ((from) + (i) / (size) % 2 * PIECE + (i) / (2 * (size)) * (size) + (i) % (size))
#define FOUR(i, ...)                                                          \
    PICK(i, __VA_ARGS__), PICK(i + 1, __VA_ARGS__), PICK(i + 2, __VA_ARGS__), \
        PICK(i + 3, __VA_ARGS__)
#define ZIP(a, b, ...)                                                              \
    SHUFFLE(a, b, FOUR(0, __VA_ARGS__), FOUR(4, __VA_ARGS__), FOUR(8, __VA_ARGS__), \
            FOUR(12, __VA_ARGS__))

VM_INLINE void zip(piece *out, piece a, piece b, size_t size) {
    switch (size) {
    case 1: out[0] = ZIP(a, b, 1, 0), out[1] = ZIP(a, b, 1, 8); break;
    case 2: out[0] = ZIP(a, b, 2, 0), out[1] = ZIP(a, b, 2, 8); break;
    case 4: out[0] = ZIP(a, b, 4, 0), out[1] = ZIP(a, b, 4, 8); break;
    default: out[0] = ZIP(a, b, 8, 0), out[1] = ZIP(a, b, 8, 8); break;
    }
}

/* Transposes a square of one piece from each of as many rows as it has elements. Zipping the first
 * half of the pieces with the second moves one bit of an element's row number to its column. */
VM_INLINE void turn_square(unsigned char *const *columns, size_t lane, uint64_t address,
                           uint64_t slope, size_t size) {
    const size_t side = PIECE / size;
    piece pieces[PIECE], zipped[PIECE];
#pragma GCC unroll 16
    for (size_t i = 0; i < side; i++)
        memcpy(&pieces[i], vm_pointer_to(address + i * slope), PIECE);
#pragma GCC unroll 16
    for (int bit = 0; bit < __builtin_ctzll(side); bit++) {
#pragma GCC unroll 16
        for (size_t i = 0; i < side / 2; i++)
            zip(&zipped[2 * i], pieces[i], pieces[i + side / 2], size);
#pragma GCC unroll 16
        for (size_t i = 0; i < side; i++)
            pieces[i] = zipped[i];
    }
#pragma GCC unroll 16
    for (size_t i = 0; i < side; i++)
        memcpy(columns[i] + lane * size, &pieces[i], PIECE);
}

/* The last few rows, from which a whole piece would reach outside, go element by element. */
VM_INLINE void turn_rows(const tile *t, size_t size) {
    unsigned char *columns[MOST_COLUMNS];
    const size_t base = t->base, slope = t->slope, width = t->width, count = t->count, end = t->end,
                 side = PIECE / size;
    for (size_t k = 0; k < MOST_COLUMNS; k++)
        columns[k] = t->columns[k] ? t->columns[k]->bytes : NULL;
    size_t lane = 0;
    for (; lane < count && base + (lane + side - 1) * slope + width <= end; lane += side) {
        /* There are too many rows for the processor to see that each is read in order. */
        for (size_t i = lane; i < lane + side && slope > width; i++)
            __builtin_prefetch(vm_pointer_to(base + i * slope + width + CACHE_LINE - 1), 0, 2);
        for (size_t at = 0; at < width; at += PIECE)
            turn_square(columns + at / size, lane, base + lane * slope + at, slope, size);
    }
    for (; lane < count; lane++)
        for (size_t at = 0; at < width && base + lane * slope + at + size <= end; at += size)
            memcpy(columns[at / size] + lane * size, vm_pointer_to(base + lane * slope + at), size);
}

static bool make_tile(vm_batch *batch, tile *t, tile wanted) {
    for (size_t k = 0; k < MOST_COLUMNS; k++)
        vm_release(batch, t->columns[k]);
    *t = wanted;
    for (size_t k = 0; k < t->width / t->size; k++)
        t->columns[k] = vm_new_lanes(batch, t->size);
    if (batch->halted)
        return false;
    switch (t->size) {
    case 1: turn_rows(t, 1); break;
    case 2: turn_rows(t, 2); break;
    case 4: turn_rows(t, 4); break;
    default: turn_rows(t, 8); break;
    }
    return true;
}

static vm_lanes *share_column(const tile *t, uint64_t base) {
    return vm_share((vm_value){.lanes = t->columns[(base - t->base) / t->size]}).lanes;
}

static vm_lanes *read_column(vm_batch *batch, vm_span span, uint64_t base, uint64_t slope,
                             size_t size) {
    vm_steady *steady = batch->steady;
    for (const tile *t = steady->tiles; t < steady->tiles + TILES; t++) {
        if (base - t->base < t->width && t->slope == slope && t->size == size &&
            t->end == span.end && t->count > batch->last) {
            steady->reused++;
            return share_column(t, base);
        }
    }
    /* A tile is as wide as a short row, or else it keeps to whole cache lines if it can. */
    size_t widest = MOST_COLUMNS * size < CACHE_LINE ? MOST_COLUMNS * size : CACHE_LINE;
    tile wanted = {.base = base,
                   .slope = slope,
                   .end = span.end,
                   .size = size,
                   .width = widest,
                   .count = batch->last + 1};
    if (slope <= widest)
        wanted.width = (slope + PIECE - 1) / PIECE * PIECE;
    else if (base - span.begin >= base % widest)
        wanted.base -= base % widest;
    bool pays = steady->made < PATIENCE + steady->reused &&
                (batch->dense || 4 * vm_mask_count(&batch->active) >= wanted.count);
    if (!pays || slope > UINT32_MAX)
        return NULL;
    tile *t = &steady->tiles[steady->made++ % TILES];
    return make_tile(batch, t, wanted) ? share_column(t, base) : NULL;
}

vm_lanes *vm_read_steady(vm_batch *batch, uint32_t parameter, uint64_t base, uint64_t slope,
                         size_t size) {
    vm_span span = steady_span(batch, parameter);
    if (base < span.begin || base >= span.end || base & (size - 1))
        return NULL;
    if (slope != size)
        return read_column(batch, span, base, slope, size);
    vm_lanes *lanes = batch->capacity * size <= span.end - base ? vm_new_lanes(batch, size) : NULL;
    if (lanes)
        lanes->bytes = vm_pointer_to(base);
    return lanes;
}
