/* What the parts that write a lowered kernel share.
 *
 * Every item of a group works out the block's scalars for itself. A *sweep* is a nest of loops in
 * which the group visits each element of a shape once. The shape's *layout* is the set of positions
 * in a place that come from the item's number; the others come from the loops' counters.
 *
 * The kernel is written twice. The first time is a rehearsal, which shows when and by which items
 * each buffer is used, and so where it can live. */
#ifndef VM_TILES_WRITER_H
#define VM_TILES_WRITER_H

#include "vm/tiles/fragment.h"
#include "vm/tiles/place.h"

/* Times count sweeps, from 1. */
typedef struct tile_buffer {
    vm_type type;
    tile_mask layout;
    uint32_t first, last, last_read;
    uint32_t last_skewed; /* when it was read at a place other than the sweep's own */
    bool shared;          /* an element is used by an item other than the one that it belongs to */
    bool in_squares;      /* as in fragment.h */
    uint32_t host;        /* a buffer whose memory it takes over, or 0 */
    uint32_t array;       /* the parameter that holds it */
} tile_buffer;

/* A tile that goes round a loop. */
typedef struct tile_carry {
    uint32_t phi, next; /* buffers */
    uint32_t free_from; /* the time from which a trip may overwrite the phi */
    uint32_t last_exit, end;
} tile_carry;

typedef struct tile_region {
    bool loops;
    uint32_t step;             /* that awaits the position of its else or end */
    uint32_t start, last_exit; /* times */
} tile_region;

/* An element that the current trip has computed. */
typedef struct tile_known {
    const tile_node *node;
    tile_place place;
    tile_variable value;
} tile_known;

/* A row that is likely to be loaded soon. */
typedef struct tile_expectation {
    tile_node *load; /* of the row before it */
    uint32_t step;   /* where that was */
    int64_t fetched; /* cache lines */
} tile_expectation;

typedef struct tile_sweep {
    vm_shape shape;
    tile_mask layout;
    tile_mask unrolled; /* positions that get no loop, and that the body must fill in */
    tile_node *source;  /* what it computes, or NULL */
    bool joins_next;    /* the next sweep is independent of it, and one barrier does for both */

    tile_place place;
    int version;
    bool has_edges;
    uint32_t depth; /* the regions that were open before it */
    int loops;
    tile_variable counters[KERNEL_MAX_RANK];
} tile_sweep;

typedef struct tile_writer {
    tile_graph *g;
    arena *memory; /* the function's */
    vm_function *function;
    bool rehearsing;
    int group_bits;
    tile_variable item;
    uint32_t line;
    VECTOR(tile_region) regions;

    uint32_t time;
    VECTOR(tile_buffer) buffers;
    uint32_t buffers_made; /* in this writing */
    VECTOR(tile_carry) carries;
    bool has_slabs, has_squares;
    bool needs_barrier; /* since the last, it has used memory that another item may write or read */

    const tile_sweep *sweep; /* or NULL between sweeps */
    bool interior;           /* each tile that the sweep loads or stores is inside its array */
    VECTOR(tile_known) known;
    VECTOR(tile_expectation) expected;
} tile_writer;

/* ---- steps.c ---- */

void tile_put(tile_writer *w, vm_step step);
void tile_put_op(tile_writer *w, kernel_op op, kernel_type type);
void tile_put_convert(tile_writer *w, kernel_type from, kernel_type to);
void tile_put_bits(tile_writer *w, kernel_type type, uint64_t bits);
void tile_put_int(tile_writer *w, int64_t value);

/* Applies an opcode to the i64 on the stack and a constant. */
void tile_put_with(tile_writer *w, kernel_op op, int64_t value);

/* Pushes the i64 that a place's bits spell. */
void tile_put_number(tile_writer *w, tile_place bits);

void tile_put_extent(tile_writer *w, tile_variable array, int d);

/* Turns what an array holds into an element's value, or back. */
void tile_put_loaded(tile_writer *w, kernel_type element);
void tile_put_stored(tile_writer *w, kernel_type element);

tile_variable tile_declare(tile_writer *w, vm_type type);
void tile_get(tile_writer *w, tile_variable variable);
void tile_set(tile_writer *w, tile_variable variable);

/* Pops into a new variable. */
tile_variable tile_keep(tile_writer *w, vm_type type);

/* Writes `block`, `loop`, `if`, `else` or `end`. */
void tile_put_control(tile_writer *w, kernel_op op);

/* A loop of 2^bits trips. Opening gives its counter. */
tile_variable tile_open_loop(tile_writer *w, int bits);
void tile_close_loop(tile_writer *w, tile_variable counter);

/* Writes a barrier if one is needed. */
void tile_settle(tile_writer *w);

/* Writes the step of a vm_errand, which it copies. */
void tile_put_errand(tile_writer *w, const void *errand, size_t size);

/* ---- buffers.c ---- */

uint32_t tile_new_buffer(tile_writer *w, vm_type type);
uint32_t tile_new_squares(tile_writer *w, int bits); /* for 2^bits elements */
bool tile_same_buffer(const tile_writer *w, uint32_t a, uint32_t b);
tile_variable tile_read(tile_writer *w, uint32_t buffer, const tile_place *place);
void tile_write(tile_writer *w, uint32_t buffer, const tile_place *place, tile_variable value);

/* Pushes the array and the index of an element that other items are to read; gives their type. */
vm_type tile_put_shared(tile_writer *w, uint32_t buffer, const tile_place *place);

/* Pushes the words that are dealt from a pack at that place. */
void tile_put_patches(tile_writer *w, uint32_t buffer, const tile_place *place, vm_route route);

/* Copies a pack from a `tile_load`, as VM_TO_SLAB says. A barrier must follow. */
void tile_copy_pack(tile_writer *w, uint32_t buffer, const tile_place *to, tile_node *load,
                    const tile_place *from);

/* Notes that an errand uses a buffer, and gives the word of its array. */
uint32_t tile_lend(tile_writer *w, uint32_t buffer);

/* The elements that a bit of a place stands for, in a shared buffer of that type. */
int64_t tile_step_of(const tile_writer *w, vm_type type, int bit);

/* Each notes what happens in the innermost region, which is a loop around sweeps. */
void tile_note_carry(tile_writer *w, uint32_t phi, uint32_t next);
void tile_note_loop_end(tile_writer *w);

/* After the rehearsal: adds the arrays that hold the buffers to the function's parameters, and
 * gives the bytes of the local ones. */
size_t tile_house_buffers(tile_writer *w);

/* ---- sweep.c ---- */

/* The logarithm of the size of group that suits the kernel. */
int tile_choose_group(const tile_graph *g);

tile_mask tile_layout(const tile_writer *w, vm_shape shape);
tile_sweep tile_sweep_over(const tile_writer *w, vm_shape shape, tile_node *source);

/* Used as `for (tile_sweep s = ...; tile_next_version(w, &s);)`, around what writes the work for
 * s.place. That is written once, or twice if the edges of arrays need a version of their own. */
bool tile_next_version(tile_writer *w, tile_sweep *s);

/* Computes a tile into a buffer: the one given, or a new one, which it gives. */
void tile_fill(tile_writer *w, uint32_t buffer, tile_node *source);
uint32_t tile_hold(tile_writer *w, tile_node *source);

/* The buffer that a tile has, or else a new one that holds it. */
uint32_t tile_buffer_of(tile_writer *w, tile_node *source);

/* ---- element.c ---- */

/* An element of a tile, or the value of what is not a tile. */
tile_variable tile_element(tile_writer *w, tile_node *node, const tile_place *place);
tile_variable tile_scalar(tile_writer *w, tile_node *node);

/* What a TILED node does for one element: its value, if it has any. */
tile_variable tile_compute(tile_writer *w, tile_node *node, const tile_place *place);

/* The same for all its elements, where only the effect is wanted. */
void tile_perform(tile_writer *w, tile_node *node);

/* Pushes the array of a `tile_load`, and the indices of an element, which may be outside it. */
void tile_put_origin(tile_writer *w, tile_node *load, const tile_place *place);

/* Writes what a TILED node does once for all its elements. */
void tile_anchor(tile_writer *w, tile_node *node);

/* ---- prefetch.c ---- */

void tile_look_ahead(tile_writer *w, tile_node *load);

/* Before a loop of the kernel's own ends: what follows it would fetch too late. */
void tile_end_expectations(tile_writer *w);

/* At the start of each trip of a sweep's outermost loop. */
void tile_prefetch(tile_writer *w, tile_variable counter, int64_t trips);

/* ---- fold.c, mma.c and transpose.c. Each gives the buffer of the result. ---- */

uint32_t tile_reduce(tile_writer *w, tile_node *node);
uint32_t tile_scan(tile_writer *w, tile_node *node);
uint32_t tile_mma(tile_writer *w, tile_node *node);
uint32_t tile_transpose(tile_writer *w, tile_node *node);

/* On a device, the layout that suits the accumulator of an `mma`. */
tile_mask tile_mma_layout(const tile_writer *w, const tile_node *node);

#endif
