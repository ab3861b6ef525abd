/* The translator's IR: SSA in one flat array, with structured control flow.
 *
 * A value is the index of the instruction that defines it. A region runs from its BLOCK, LOOP or IF
 * to its END; an IF always has an ELSE, and so two arms. Every arm ends in a BREAK, a REPEAT or a
 * TRAP, unless it ends in a region that nothing breaks to. There are no phis: a LOOP is followed by
 * its ARGUMENTs, an END by its region's RESULTs, and a value leaves a region only as a result.
 *
 *     %5 = loop %zero          initial arguments
 *       %6 = argument 0
 *       %7 = ge %6 %n
 *       break_if %5 %7 %6      leaves with %6 as result 0
 *       %9 = add %6 %one
 *       repeat %5 %9
 *     end
 *     %12 = result 0
 *
 * The bytecode's PURE and MATH opcodes appear as themselves, with their operands in stack order,
 * and never trap: an integer div or rem by zero gives 0, and a separate ASSERT comes before it. An
 * array reference has dissolved into i64 values, as vm/type.h describes.
 *
 * A kernel that cooperates is cut into phases (ir_cut_phases), and is then the code of one group.
 * A PHASE is a region, without results, that each work-item runs; no jump leaves it. Outside the
 * phases, every value and branch is the same for the whole group. What an item keeps from one phase
 * to a later one is in its own copy of a *cell*, which holds anything until it is first set. */
#ifndef TRANSLATOR_IR_H
#define TRANSLATOR_IR_H

#include "vm/launch.h"

#include <stdio.h>

typedef uint32_t ir_value; /* 0 is no value */

/* An element and a shape. The shape is a number of lanes: 1 until a kernel is widened. */
typedef struct ir_type {
    uint8_t element; /* a scalar kernel_type, or 0 for an instruction without a value */
    uint8_t lanes;
} ir_type;

/* X(NAME, text, class). The comments give the operands, then after a semicolon the immediate. */
// clang-format off
#define IR_OPCODES(X) \
    X(NONE,      "none",      STRUCTURE) /* instruction 0 */ \
    X(CONST,     "const",     PURE)      /* ; the bits, in every lane */ \
    X(WORD,      "word",      PURE)      /* ; a word of the launch, as this type */ \
    X(ID,        "id",        PURE)      /* ; axis. The global id or, if the kernel cooperates, the local one */ \
    X(GROUP,     "group",     PURE)      /* ; axis. The group's id, if the kernel cooperates */ \
    X(BLOCK,     "block",     STRUCTURE) /* ; its END */ \
    X(LOOP,      "loop",      STRUCTURE) /* initial arguments; its END */ \
    X(IF,        "if",        STRUCTURE) /* condition; its END */ \
    X(ELSE,      "else",      STRUCTURE) /* ; its IF */ \
    X(END,       "end",       STRUCTURE) /* ; its BLOCK, LOOP or IF */ \
    X(ARGUMENT,  "argument",  STRUCTURE) /* ; its position after the LOOP */ \
    X(RESULT,    "result",    STRUCTURE) /* ; its position after the END */ \
    X(BREAK,     "break",     JUMP)      /* results; the region left */ \
    X(BREAK_IF,  "break_if",  JUMP)      /* condition, results; the region left */ \
    X(REPEAT,    "repeat",    JUMP)      /* next arguments; the LOOP that it is the last of */ \
    X(CHECK,     "check",     CHECK)     /* index, extent, array; site. Gives the index back */ \
    X(ASSERT,    "assert",    CHECK)     /* condition; site */ \
    X(LOAD,      "load",      READ)      /* array, byte offset from its data; kernel_space */ \
    X(STORE,     "store",     EFFECT)    /* array, byte offset, value; kernel_space */ \
    X(PREFETCH,  "prefetch",  EFFECT)    /* array, any byte offset, which is the same for all items */ \
    X(FORESEE,   "foresee",   EFFECT)    /* as PREFETCH, then a vm_rows' stride, count and bytes */ \
    X(ATOMIC,    "atomic",    EFFECT)    /* array, byte offset, the opcode's values; an ir_atomic */ \
    X(FENCE,     "fence",     EFFECT)    /* ; an ir_atomic */ \
    X(SLEEP,     "sleep",     EFFECT)    /* nanoseconds */ \
    X(WAIT,      "wait",      EFFECT)    /* trips so far; site. It ends each trip of a loop that waits */ \
    X(PRINT,     "print",     EFFECT)    /* values; site */ \
    X(CALL_HOST, "call_host", EFFECT)    /* arguments; site */ \
    X(TRUNCATE,  "truncate",  PURE)      /* float. As an i32, if it is within IR_SMALL_FLOAT */ \
    /* Only for a target with `packs`. Their elements are adjacent, and fill 16 bytes or are a stored pair: */ \
    X(LOAD_PACK, "load_pack", EFFECT)    /* as LOAD. Its lanes are read with EXTRACT */ \
    X(STORE_PACK, "store_pack", EFFECT)  /* as STORE, with several values */ \
    /* Only for a target with `halves`: */ \
    X(TO_HALF,   "to_half",   PURE)      /* f32. As `to_f16` */ \
    X(FROM_HALF, "from_half", PURE)      /* u16. As `from_f16` */ \
    /* Only for tensor cores: */ \
    X(ALIGNED,   "aligned",   PURE)      /* global array, byte offset. Whether that is a multiple of 16 in memory */ \
    X(COPY_PACK, "copy_pack", EFFECT)    /* those, then local ones, and how many of 16 bytes are not zeros */ \
    X(PATCHES,   "patches",   EFFECT)    /* as LOAD, in local memory; a vm_route. Has the dealt words for lanes */ \
    X(SQUARES,   "squares",   EFFECT)    /* two local arrays with offsets, the sums; a vm_squares. Has the sums for lanes */ \
    X(FRAGMENT,  "fragment",  EFFECT)    /* as in vm/tiles/fragment.h; the factors' type. Has the sums for lanes */ \
    /* Only for a team (teams.h): */ \
    X(SHUFFLE,   "shuffle",   EFFECT)    /* value, i32 member. Gives that member's value */ \
    /* Only until the kernel is cut into phases: */ \
    X(SYNC,      "sync",      EFFECT)    /* those of a GROUP opcode, or the address of a barrier's errand; that opcode */ \
    X(WHOLE,     "whole",     EFFECT)    /* whether all of the group is active. Only for an IF to test */ \
    /* Only after that, within a phase: */ \
    X(PHASE,     "phase",     STRUCTURE) /* ; its END */ \
    X(PUT,       "put",       EFFECT)    /* value; cell */ \
    X(TAKE,      "take",      READ)      /* ; cell */ \
    X(PEEK,      "peek",      READ)      /* item; cell. Another's copy, for a target with `peeks` */ \
    /* And between phases, where operands are constants that number cells: */ \
    X(BARRIER,   "barrier",   EFFECT) \
    X(ERRAND,    "errand",    EFFECT)    /* ; the address of a vm_errand */ \
    X(GROUP_ANY, "group_any", EFFECT)    /* bool cell. Gives whether it is set in any item */ \
    X(BALLOT,    "ballot",    EFFECT)    /* u32 cell, bool cell. Sets the first to the subgroup's bits */ \
    X(FETCH,     "fetch",     EFFECT)    /* cell, cell, i32 cell. Sets the first to the second of the item \
                                            in the third; whether that is always in the same subgroup */ \
    X(RANK,      "rank",      EFFECT)    /* i32 cell, i32 cell, bool cell. Counts the items in which the last \
                                            is set. Sets the first to the count before each item, and the \
                                            second, in item r, to the item whose count is r */ \
    /* Only until ir_promote_variables has run: */ \
    X(VARIABLE,  "variable",  EFFECT)    /* initial value */ \
    X(GET,       "get",       EFFECT)    /* variable */ \
    X(SET,       "set",       EFFECT)    /* variable, value */ \
    /* Only for the JIT, when work-items that do not cooperate have private arrays: */ \
    X(CROWD,     "crowd",     PURE)      /* the number of items in a batch */ \
    X(SEAT,      "seat",      PURE)      /* the item's place among them */ \
    /* Only for the JIT: */ \
    X(ASSUME,    "assume",    CHECK)     /* condition; a number that pins it to its place, or 0. Gives up the \
                                            batch unless it holds, and gives a token */ \
    X(PROVEN,    "proven",    PURE)      /* index, extent, token. A CHECK that an assumption stands for */ \
    X(ADD_CAPPED, "add_capped", PURE)    /* two u8. Their sum, or 255 if that is less */ \
    /* Only where a loop's trips are spread along IR_LOOP_AXIS, whose ID counts them from 0: */ \
    X(SPREAD,    "spread",    PURE)      /* the number of trips that run together */ \
    X(WITHIN,    "within",    PURE)      /* count, at most that. Whether the trip is among so many */ \
    X(ACROSS,    "across",    PURE)      /* value; kernel_op. Combines those of all the trips */ \
    X(ADD_IN_TURN, "add_in_turn", PURE)  /* sum, value. Adds those of all the trips, in their order */ \
    /* Only in widened code (LIMIT also in lockstep), where an ID is that of the first work-item of a run of batches: */ \
    X(LIMIT,     "limit",     PURE)      /* ; 0 for the id at which each row ends, 1 for that after the last row */ \
    X(SPLAT,     "splat",     PURE)      /* scalar */ \
    X(RAMP,      "ramp",      PURE)      /* ; step. Lane i holds i * step */ \
    X(EXTRACT,   "extract",   PURE)      /* vector, i64 lane */ \
    X(INSERT,    "insert",    PURE)      /* vector, scalar; lane */ \
    X(ROTATE,    "rotate",    PURE)      /* vector; lanes that it moves down by */ \
    X(PICK,      "pick",      PURE)      /* vector, unsigned integers of its size. The lanes that those number, modulo their count */ \
    X(ZIP,       "zip",       PURE)      /* vectors; which vector, of all their lanes taken in turn */ \
    X(ANY,       "any",       PURE)      /* mask */ \
    X(ALL,       "all",       PURE)      /* mask */ \
    X(FIRST,     "first",     PURE)      /* mask. The lowest lane that is set, as an i64 */ \
    X(LOAD_RUN,  "load_run",  READ)      /* array, offset of lane 0, mask; bytes between lanes */ \
    X(STORE_RUN, "store_run", EFFECT)    /* array, offset of lane 0, value, mask; the same */ \
    X(GATHER,    "gather",    READ)      /* array, offsets, mask */ \
    X(SCATTER,   "scatter",   EFFECT)    /* array, offsets, value, mask */ \
    X(UPDATE,    "update",    EFFECT)    /* as ATOMIC for each lane, then a mask */ \
    X(GUARD,     "guard",     CHECK)     /* condition, value. Gives it back, or gives up the run */ \
    X(AFTER,     "after",     PURE)      /* token, value. Gives it back, and keeps its users below the token */ \
    X(STREAM,    "stream",    EFFECT)    /* as STORE_RUN, of adjacent lanes, past the caches */ \
    X(CHECK_RUN, "check_run", EFFECT)    /* as TRAP for lane 0, then an axis, a stride, a mask; site */ \
    X(ANCHOR,    "anchor",    EFFECT)    /* value. Gives it back, and keeps its users below it */ \
    X(PROGRESS,  "progress",  EFFECT)    /* the id up to which the run is done; 0 or 1, as for LIMIT */ \
    X(STALL,     "stall",     EFFECT)    /* three ids, trips; site. What a WAIT does now and then */ \
    X(POLL,      "poll",      EFFECT)    /* gives up the run if the launch has stopped */ \
    X(TRAP,      "trap",      JUMP)      /* three ids, index, extent, array; site */

typedef enum ir_op {
    IR_LAST_BYTECODE_OP = VM_OPCODE_LIMIT - 1,
#define IR_OPCODE_NAME(name, ...) IR_##name,
    IR_OPCODES(IR_OPCODE_NAME)
#undef IR_OPCODE_NAME
} ir_op;
// clang-format on

typedef enum ir_class {
    IR_CLASS_PURE,
    IR_CLASS_READ,
    IR_CLASS_CHECK,
    IR_CLASS_EFFECT,
    IR_CLASS_STRUCTURE,
    IR_CLASS_JUMP,
} ir_class;

typedef enum ir_flag {
    IR_RARE = 1 << 0,       /* on an IF: its first arm seldom runs */
    IR_REACHED = 1 << 1,    /* on a BLOCK, LOOP or IF: something breaks to it */
    IR_CLOSED = 1 << 2,     /* on the start of an arm: the arm is complete */
    IR_SECOND_ARM = 1 << 3, /* on a BLOCK being built: it stands for an IF that is never true */
    IR_SYNCS = 1 << 4,      /* on a BLOCK, LOOP or IF: a SYNC, or what it is cut into, is inside */
} ir_flag;

typedef struct ir_instruction {
    uint16_t op; /* an ir_op or a kernel_op */
    ir_type type;
    uint8_t flags;
    ir_value arm;          /* the BLOCK, LOOP, IF or ELSE that starts its arm; 0 at the top */
    uint32_t first, count; /* its operands, in ir_function.operands */
    uint64_t immediate;
} ir_instruction;

/* The immediate of an ATOMIC or a FENCE. An atomic's type is that of the element, even if it
 * stores.
 */
typedef union ir_atomic {
    struct {
        uint8_t op;    /* kernel_op */
        uint8_t space; /* kernel_space */
        vm_ordering ordering;
        bool dropped; /* nothing uses its value */
        bool alone;   /* for the JIT: no other thread can reach the element */
    };
    uint64_t bits;
} ir_atomic;

enum {
    IR_MOST_TALLIED = 64,
    IR_LOOP_AXIS = KERNEL_MAX_AXES, /* follows the axes of the range */
    IR_AXES = IR_LOOP_AXIS + 1,
    IR_LONGEST_RUN = 1024, /* the most items or trips along an axis that run together */
    IR_SMALL_FLOAT = 1 << 28,
    IR_SMALLEST_DIVISOR = 64, /* whose quotient stays put for long, as its dividend counts up */
};

/* What a variant takes for granted about a launch. All zeros is right for every launch. */
typedef struct ir_assumptions {
    const uint64_t *fixed; /* by word: its highest bits, which are taken to be as in `words` */
    const uint64_t *words; /* of a typical launch. Both may be NULL */
    bool disjoint;         /* no array that the kernel may write overlaps another, or itself */
    bool vast;             /* the arrays are larger than the caches, which matters only for speed */
    uint64_t tallied;      /* a bit for each parameter of which every thread has its own copy */
} ir_assumptions;

static inline bool ir_is_known(const ir_assumptions *assumed, uint32_t word) {
    return assumed->fixed && assumed->fixed[word] == UINT64_MAX;
}

/* 0 if it is not known. */
static inline int64_t ir_known_word(const ir_assumptions *assumed, uint32_t word) {
    return ir_is_known(assumed, word) ? (int64_t)assumed->words[word] : 0;
}

/* What the code is for. */
typedef struct ir_target_traits {
    bool estimates;  /* inline the library's estimates, for a target that has no maths of its own */
    bool has_maths;  /* but only the few that beat the routines of a GPU */
    bool packs;      /* `vload` and `vstore` may become LOAD_PACK and STORE_PACK */
    bool halves;     /* it has instructions that convert to and from f16 */
    bool warpgroups; /* it can do SQUARES */
    bool aligned_rows; /* as in OPENCL_ALIGNED_ROWS */
    bool peeks;        /* cells are memory that the whole group can read, so no FETCH is needed */
} ir_target_traits;

/* What stays the same from pass to pass. */
typedef struct ir_context {
    arena memory;
    const vm_function *kernel;
    ir_assumptions assumptions;
    ir_target_traits target;
    VECTOR(vm_site) sites;
    uint32_t first_proven; /* unless 0, the CHECKs of this site and later ones cannot fail */
    VECTOR(uint8_t) cells; /* the kernel_type of each */
    bool hears_outside; /* it acquires at system scope, so others may change any array meanwhile */
    /* For ir_narrow: the set of axes that lanes may run along, which is empty if the code stays
     * scalar, and the size that fills a register. */
    uint8_t lane_axes, lane_bytes;
    uint64_t streamed; /* a bit for each of the first parameters that has IR_STREAM stores */
    bool too_large;
    const char *broken; /* the rule that a pass has broken, which is a fault of ours */
} ir_context;

typedef struct ir_function {
    ir_context *context;
    VECTOR(ir_instruction) code;
    VECTOR(ir_value) operands;

    /* While it is being built: */
    ir_value arm;
    bool unreachable;
    ir_value *numbers; /* a hash table of the values that may be used again */
    uint32_t number_count, number_capacity;
} ir_function;

static inline const ir_instruction *ir_at(const ir_function *f, ir_value v) {
    return &f->code.at[v];
}

static inline ir_value ir_operand(const ir_function *f, ir_value v, uint32_t index) {
    return f->operands.at[ir_at(f, v)->first + index];
}

static inline ir_type ir_type_of(const ir_function *f, ir_value v) {
    return ir_at(f, v)->type;
}

static inline ir_type ir_scalar(kernel_type element) {
    return (ir_type){element, 1};
}

static inline bool ir_is_const(const ir_function *f, ir_value v) {
    return ir_at(f, v)->op == IR_CONST;
}

static inline ir_atomic ir_atomic_at(const ir_function *f, ir_value v) {
    return (ir_atomic){.bits = ir_at(f, v)->immediate};
}

static inline bool ir_opens_region(unsigned op) {
    return op == IR_BLOCK || op == IR_LOOP || op == IR_IF || op == IR_PHASE;
}

static inline bool ir_is_math(const ir_function *f, ir_value v) {
    return ir_at(f, v)->op < IR_NONE && vm_opcodes[ir_at(f, v)->op].kind == VM_KIND_MATH;
}

/* The region that an instruction is directly inside; 0 at the top. */
static inline ir_value ir_parent(const ir_function *f, ir_value v) {
    ir_value arm = ir_at(f, v)->arm;
    return ir_at(f, arm)->op == IR_ELSE ? (ir_value)ir_at(f, arm)->immediate : arm;
}

static inline ir_value ir_end(const ir_function *f, ir_value region) {
    return (ir_value)ir_at(f, region)->immediate;
}

/* The region that a BREAK, BREAK_IF or REPEAT goes to. */
static inline ir_value ir_target(const ir_function *f, ir_value jump) {
    return (ir_value)ir_at(f, jump)->immediate;
}

/* A jump's condition, or 0 if it is certain. */
static inline ir_value ir_condition(const ir_function *f, ir_value jump) {
    return ir_at(f, jump)->op == IR_BREAK_IF ? ir_operand(f, jump, 0) : 0;
}

/* The index of the first operand that a LOOP or a jump passes on. */
static inline uint32_t ir_first_passed(const ir_function *f, ir_value v) {
    return ir_at(f, v)->op == IR_BREAK_IF;
}

/* The ARGUMENT or RESULT that receives the operand at `index` of a LOOP or a jump; otherwise 0. */
ir_value ir_receiver(const ir_function *f, ir_value v, uint32_t index);

/* How many ARGUMENTs follow a LOOP, or RESULTs an END. */
uint32_t ir_receiver_count(const ir_function *f, ir_value marker);

bool ir_contains(const ir_function *f, unsigned op);

ir_class ir_class_of(unsigned op);
const char *ir_op_name(unsigned op);

/* The kernel parameter that an array operand stands for, or NULL if it is chosen at run time or is
 * a reference that was never set. */
const vm_variable *ir_array(const ir_function *f, ir_value array);

/* Whether the instruction reads memory that nothing changes during the launch. */
bool ir_reads_constant_memory(const ir_function *f, unsigned op, ir_value array);

/* Whether such a read may also run where it was not going to. In a kernel that had tiles, it is
 * branches that keep accesses in bounds, and not checks. */
static inline bool ir_may_read_early(const ir_function *f, unsigned op, ir_value array) {
    return !f->context->kernel->block_items && ir_reads_constant_memory(f, op, array);
}

/* Translates context->kernel into optimised scalar IR, which lives in the context's arena. Fails
 * with KERNEL_ERROR_UNIT and the reason if the kernel has no translation. */
kernel_status ir_translate(ir_context *context, ir_function *result);

/* Cuts a translated kernel into phases if it cooperates. A failure shows as for ir_translate. An
 * *item* in a PEEK or a FETCH is a position in the group, counted along axis 0 first. */
kernel_status ir_cooperate(ir_function *f);

void ir_print(const ir_function *f, FILE *out);

/* NULL if the function keeps the IR's rules, or else the rule that `*where` breaks. */
const char *ir_check(const ir_function *f, ir_value *where);

#endif
