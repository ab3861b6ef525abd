/* A kernel with tiles as a list of nodes in SSA form, with every call inlined.
 *
 * A tile is *lazy* unless it has a buffer: it is then only a recipe for any one of its elements,
 * which is followed inside the loop of whatever consumes it. That is what fuses chains. */
#ifndef VM_TILES_GRAPH_H
#define VM_TILES_GRAPH_H

#include "vm/tiles/tiles.h"

typedef enum tile_kind {
    TILE_CONSTANT, /* of any type: a tile is uniform, and an array empty. It is not in the list */
    TILE_PARAMETER,
    TILE_PHI,     /* what a variable holds where paths meet */
    TILE_SCALAR,  /* a step on scalars and arrays */
    TILE_SIBLING, /* a further result of one */
    TILE_TILED,   /* a TILE step, or any other with a tile among its operands */
    TILE_CONTROL, /* opens an arm, closes a region, or breaks */
    TILE_ENTRY,   /* the way into a loop, or off the end of an arm */
    TILE_REPEAT,  /* the way round a loop */
} tile_kind;

typedef struct tile_variable {
    uint32_t slot;
    vm_type type;
} tile_variable;

typedef struct tile_node tile_node;

typedef struct tile_copy {
    tile_node *phi, *value;
} tile_copy;

struct tile_node {
    tile_kind kind;
    vm_step step;
    vm_type type; /* without a result, it has no element, but still the shape that is worked on */
    uint32_t count;
    tile_node **operands;
    tile_node *sibling;
    VECTOR(tile_copy) copies; /* that a jump makes; for a phi, those to it */
    uint32_t number;          /* in the list, from 1 */
    uint32_t loop;            /* the number of the innermost loop around it, or 0 */
    bool constant;            /* an array that nothing writes during the launch */
    bool by_fragments;        /* an `mma` for tensor cores */
    bool transposed[2];       /* and whether it has each factor with its last dimensions swapped */

    /* From tile_plan: */
    bool live;
    bool held; /* it gets a buffer, though it could be lazy */
    bool repeated;
    tile_node *reader;
    uint32_t sides; /* of a `cat` that is held: the positions that its sweep unrolls */
    uint8_t weight, height;

    /* While it is being written: */
    uint32_t buffer; /* from 1 */
    uint32_t visited;
    int64_t later_trips;    /* of the loops that may prefetch for a load */
    tile_variable variable; /* a scalar's; or whether a tile lies wholly inside its array */
    tile_variable corner[KERNEL_MAX_RANK];
};

typedef struct tile_graph {
    arena *memory;
    const vm_function *kernel;
    tile_target target;
    bool disjoint;
    size_t
        slab_budget; /* the bytes of local memory that a product should pass its factors through */
    VECTOR(tile_node *) nodes;
    size_t bytes;       /* about what it has taken, which inlining could multiply without end */
    const char *excess; /* the limit that the kernel has passed, in words; or NULL */
} tile_graph;

static inline bool tile_failed(const tile_graph *g) {
    return g->memory->failed || g->excess;
}

static inline void tile_limit(tile_graph *g, bool passed, const char *excess) {
    if (passed && !g->excess)
        g->excess = excess;
}

/* Whether a TILED node only renumbers the elements of its operands. */
static inline bool tile_is_view(const tile_node *node) {
    return node->step.op >= KERNEL_OP_BROADCAST && node->step.op <= KERNEL_OP_CAT;
}

static inline bool tile_is_load(const tile_node *node) {
    return node->step.op == KERNEL_OP_TILE_LOAD || node->step.op == KERNEL_OP_GATHER;
}

static inline bool tile_pads_with_zero(const tile_node *load) {
    const tile_node *padding = load->operands[load->count - 1];
    return padding->kind == TILE_CONSTANT && padding->step.bits == 0;
}

static inline bool tile_moves_last_dimension(const tile_node *node) {
    int last = vm_list_length(node->type.shape) - 1;
    return node->step.op == KERNEL_OP_PERMUTE && vm_list_at((vm_list)node->step.bits, last) != last;
}

/* Whether a node is a `permute` that an errand does. */
bool tile_is_transposition(const tile_graph *g, const tile_node *node);

static inline bool tile_can_be_lazy(const tile_node *node) {
    kernel_op op = node->step.op;
    return node->kind == TILE_TILED && node->type.element &&
           vm_opcodes[op].kind != VM_KIND_ATOMIC && op != KERNEL_OP_REDUCE &&
           op != KERNEL_OP_SCAN && op != KERNEL_OP_MMA;
}

/* Appends a node that copies its operands. NULL if memory runs out. */
tile_node *tile_add(tile_graph *g, tile_node node);

/* Fills the list. */
void tile_trace(tile_graph *g);

/* Rounds or widens the factors of an `mma` that is about to be added. */
void tile_prepare_factors(tile_graph *g, tile_node *product);

/* What tensor cores take the factors for, as in fragment.h. */
kernel_type tile_fragment_type(const tile_node *product, kernel_type factors);

/* Finds the nodes that matter, and the tiles that should not be lazy. */
void tile_plan(tile_graph *g);

#endif
