/* Where tiles are kept. A buffer is in local memory, in C order; or, on a device and if no item
 * needs another's elements, in private memory, where each has only its own. Buffers whose lives do
 * not overlap use one array. */
#include "support/integer.h"
#include "vm/launch.h"
#include "vm/tiles/writer.h"

#include <assert.h>
#include <stdlib.h>
#include <sys/param.h>

static tile_buffer *host_of(const tile_writer *w, uint32_t buffer) {
    tile_buffer *b = &w->buffers.at[buffer - 1];
    return b->host ? host_of(w, b->host) : b;
}

uint32_t tile_new_buffer(tile_writer *w, vm_type type) {
    if (w->rehearsing)
        (void)VECTOR_PUSH(
            w->g->memory, &w->buffers,
            {type, tile_layout(w, type.shape), .shared = w->g->target == TILE_FOR_POOL});
    return ++w->buffers_made;
}

uint32_t tile_new_squares(tile_writer *w, int bits) {
    uint32_t buffer = tile_new_buffer(w, (vm_type){KERNEL_U16, .shape = vm_list_with(0, 0, bits)});
    if (w->rehearsing && !tile_failed(w->g))
        w->has_squares = host_of(w, buffer)->in_squares = host_of(w, buffer)->shared = true;
    return buffer;
}

bool tile_same_buffer(const tile_writer *w, uint32_t a, uint32_t b) {
    return a && b && !tile_failed(w->g) && host_of(w, a) == host_of(w, b);
}

/* ---- Addresses ---- */

static int column_bits(vm_shape shape) {
    return shape ? vm_list_at(shape, vm_list_length(shape) - 1) : 0;
}

/* Long rows are padded, or a column would lie in one set of a cache, or in one bank. */
static int64_t pitch_of(const tile_writer *w, vm_type type) {
    static const int64_t shortest[TILE_TARGETS] = {256, 32, 32, 32},
                         padding[TILE_TARGETS] = {64, 4, 16, 16};
    int64_t columns = INT64_C(1) << column_bits(type.shape);
    int64_t size = (int64_t)kernel_type_size(type.element);
    bool padded = columns * size >= shortest[w->g->target] &&
                  vm_shape_bits(type.shape, 0) > column_bits(type.shape);
    return columns + (padded ? (padding[w->g->target] + size - 1) / size : 0);
}

int64_t tile_step_of(const tile_writer *w, vm_type type, int bit) {
    int columns = column_bits(type.shape);
    assert(bit >= 0);
    return bit < columns ? INT64_C(1) << bit : pitch_of(w, type) << (bit - columns);
}

static int64_t length_of(const tile_writer *w, const tile_buffer *b) {
    int bits = vm_shape_bits(b->type.shape, 0);
    return b->shared ? tile_step_of(w, b->type, bits)
                     : INT64_C(1) << (bits - __builtin_popcount(b->layout));
}

static vm_type array_type(const tile_buffer *b) {
    return (vm_type){vm_stored_as(b->type.element), 1,
                     .space = b->shared ? KERNEL_LOCAL : KERNEL_PRIVATE};
}

/* What lies above the first eight rows is added, so that a compiler finds constant offsets. */
static void put_index_in_squares(tile_writer *w, const tile_place *place) {
    tile_mask rows = (VM_PATCH_ROWS - 1) << VM_SQUARE_BITS,
              near = rows | tile_run(0, VM_SQUARE_BITS);
    tile_put_number(w, tile_pick(place, rows));
    tile_put_with(w, KERNEL_OP_SHL, vm_pack_bits(KERNEL_U16));
    tile_put_number(w, tile_pick(place, near));
    tile_put_op(w, KERNEL_OP_XOR, KERNEL_I64);
    tile_put_number(w, tile_pick(place, ~near));
    tile_put_with(w, KERNEL_OP_MUL, near + 1);
    tile_put_op(w, KERNEL_OP_ADD, KERNEL_I64);
}

static void put_address(tile_writer *w, const tile_buffer *b, const tile_place *place) {
    uint32_t slot = w->rehearsing ? 0 : w->function->variables.at[b->array].slot;
    tile_get(w, (tile_variable){slot, array_type(b)});
    int64_t pitch = pitch_of(w, b->type);
    tile_mask columns = tile_run(0, column_bits(b->type.shape));
    w->needs_barrier |= b->shared;
    if (b->in_squares) {
        put_index_in_squares(w, place);
        return;
    }
    if (!b->shared || pitch == columns + 1) {
        tile_put_number(w, tile_pick(place, b->shared ? ~0U : ~b->layout));
        return;
    }
    tile_put_number(w, tile_pick(place, ~columns));
    tile_put_with(w, KERNEL_OP_MUL, pitch);
    tile_put_number(w, tile_pick(place, columns));
    tile_put_op(w, KERNEL_OP_ADD, KERNEL_I64);
}

/* ---- Uses ---- */

/* Whether each item that is active has the element at that place for its own. */
static bool is_own(const tile_writer *w, const tile_buffer *b, const tile_place *place) {
    int active = w->sweep ? __builtin_popcount(w->sweep->layout) : w->group_bits;
    tile_place owner = tile_pick(place, b->layout), item = tile_bits_of(w->item, active);
    return tile_same_place(&owner, &item);
}

/* `place` is NULL for a use of all the elements. */
static const tile_buffer *use(tile_writer *w, uint32_t buffer, const tile_place *place,
                              bool reads) {
    tile_buffer *b = host_of(w, buffer);
    if (!w->rehearsing)
        return b;
    b->first = b->first ? b->first : w->time;
    b->last = w->time;
    b->shared |= !place || !is_own(w, b, place);
    if (reads)
        b->last_read = w->time;
    if (reads && !(place && w->sweep && tile_same_place(place, &w->sweep->place)))
        b->last_skewed = w->time;
    return b;
}

tile_variable tile_read(tile_writer *w, uint32_t buffer, const tile_place *place) {
    if (tile_failed(w->g))
        return w->item;
    const tile_buffer *b = use(w, buffer, place, true);
    put_address(w, b, place);
    tile_put(w, (vm_step){KERNEL_OP_LOAD, .type = array_type(b), .proven = true});
    tile_put_loaded(w, b->type.element);
    return tile_keep(w, b->type);
}

void tile_write(tile_writer *w, uint32_t buffer, const tile_place *place, tile_variable value) {
    if (tile_failed(w->g))
        return;
    const tile_buffer *b = use(w, buffer, place, false);
    put_address(w, b, place);
    tile_get(w, value);
    tile_put_stored(w, b->type.element);
    tile_put(w, (vm_step){KERNEL_OP_STORE, .type = array_type(b), .proven = true});
}

static vm_step pack_step(kernel_op op, vm_type array, vm_route route) {
    return (vm_step){op, .type = array, .proven = true, .route = route,
                     .index = 1U << vm_pack_bits(array.element)};
}

vm_type tile_put_shared(tile_writer *w, uint32_t buffer, const tile_place *place) {
    if (tile_failed(w->g))
        return vm_scalar(KERNEL_U8);
    const tile_buffer *b = use(w, buffer, NULL, true);
    put_address(w, b, place);
    return array_type(b);
}

void tile_put_patches(tile_writer *w, uint32_t buffer, const tile_place *place, vm_route route) {
    tile_put(w, pack_step(KERNEL_OP_VLOAD, tile_put_shared(w, buffer, place), route));
}

void tile_copy_pack(tile_writer *w, uint32_t buffer, const tile_place *to, tile_node *load,
                    const tile_place *from) {
    if (tile_failed(w->g))
        return;
    const tile_buffer *b = use(w, buffer, NULL, false);
    put_address(w, b, to);
    tile_put_origin(w, load, from);
    vm_step step = pack_step(KERNEL_OP_VSTORE, load->operands[0]->type, VM_TO_SLAB);
    step.proven = w->interior;
    tile_put(w, step);
}

uint32_t tile_lend(tile_writer *w, uint32_t buffer) {
    if (tile_failed(w->g))
        return 0;
    const tile_buffer *b = use(w, buffer, NULL, true);
    return w->rehearsing ? 0 : w->function->variables.at[b->array].word;
}

/* ---- Loops ---- */

void tile_note_carry(tile_writer *w, uint32_t phi, uint32_t next) {
    if (!w->rehearsing || tile_failed(w->g))
        return;
    const tile_buffer *b = host_of(w, phi);
    const tile_region *loop = &VECTOR_LAST(&w->regions);
    int64_t free_from = greatest(greatest(b->last_read, b->last_skewed + 1), loop->start + 1);
    (void)VECTOR_PUSH(w->g->memory, &w->carries,
                      {phi, next, (uint32_t)free_from, loop->last_exit, w->time + 1});
}

/* What a loop uses from before it, the next trip may use again. */
void tile_note_loop_end(tile_writer *w) {
    uint32_t start = VECTOR_LAST(&w->regions).start, end = ++w->time;
    for (uint32_t i = 0; w->rehearsing && i < w->buffers.count; i++) {
        tile_buffer *b = &w->buffers.at[i];
        if (b->first <= start && b->last > start)
            b->last = end;
        if (b->first <= start && b->last_read > start)
            b->last_read = end;
    }
}

/* A trip computes the next value in the phi's own buffer if, by then, nothing needs the old. */
static void carry_in_place(tile_writer *w, const tile_carry *carry) {
    tile_buffer *phi = host_of(w, carry->phi), *next = host_of(w, carry->next);
    bool outlives = phi->last > carry->end && carry->last_exit >= next->first;
    if (next->first < carry->free_from || outlives)
        return;
    next->host = carry->phi;
    phi->last = (uint32_t)greatest(phi->last, next->last);
    phi->shared |= next->shared;
}

/* ---- Arrays ---- */

typedef struct house {
    vm_type type;
    int64_t length;
    uint32_t last;
} house;

/* The vacant one that is nearest in size; or `count` if a new one would do better. */
static uint32_t find_house(const house *houses, uint32_t count, const house *wanted,
                           uint32_t from) {
    uint32_t best = count;
    int64_t nearest = 4 * wanted->length;
    for (uint32_t i = 0; i < count; i++) {
        int64_t gap = labs(houses[i].length - wanted->length);
        if (houses[i].last < from && vm_same_type(houses[i].type, wanted->type) && gap < nearest)
            best = i, nearest = gap;
    }
    return best;
}

static size_t local_bytes(const tile_writer *w, const house *h) {
    size_t bytes = (size_t)h->length * kernel_type_size(h->type.element);
    if (h->type.space != KERNEL_LOCAL)
        return 0;
    return w->has_squares ? roundup(bytes, VM_SQUARES_ALIGNMENT) : whole_cache_lines(bytes);
}

static void declare_array(tile_writer *w, const house *h) {
    vm_function *f = w->function;
    vm_storage *storage = ARENA_NEW(w->memory, vm_storage, 1);
    w->g->memory->failed |= !storage;
    tile_declare(w, h->type);
    if (!storage || tile_failed(w->g))
        return;
    storage->extent[0] =
        greatest(h->length, (int64_t)(local_bytes(w, h) / kernel_type_size(h->type.element)));
    vm_variable *array = &f->variables.at[f->parameter_count++];
    array->storage = storage;
    array->read = array->written = true;
    array->word = f->word_count;
    f->word_count = vm_stride_word(array, 1);
    f->parameter_slots = f->frame_slots;
}

size_t tile_house_buffers(tile_writer *w) {
    for (uint32_t i = 0; i < w->carries.count; i++)
        carry_in_place(w, &w->carries.at[i]);
    house houses[VM_MAX_PARAMETERS + 1];
    uint32_t count = 0, first = w->function->parameter_count;
    for (uint32_t i = 0; i < w->buffers.count && !tile_failed(w->g); i++) {
        tile_buffer *b = &w->buffers.at[i];
        if (b->host)
            continue;
        house wanted = {array_type(b), length_of(w, b), b->last};
        uint32_t found = find_house(houses, count, &wanted, b->first);
        wanted.length =
            found < count ? greatest(wanted.length, houses[found].length) : wanted.length;
        houses[found] = wanted;
        count += found == count;
        b->array = first + found;
        tile_limit(w->g, first + count > VM_MAX_PARAMETERS,
                   "its parameters and the tiles that it holds at once are more than 255");
    }
    size_t bytes = 0;
    for (uint32_t i = 0; i < count; i++) {
        declare_array(w, &houses[i]);
        bytes += local_bytes(w, &houses[i]);
    }
    return bytes;
}
