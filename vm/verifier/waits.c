/* Finds the loops that wait: those that poll memory with an atomic, and get nowhere by themselves.
 *
 * A loop gets somewhere through an effect, or through its own state. That state is the variables
 * that one trip carries to the next, and the elements that its atomics write. If no part of it that
 * steers the loop is computed from state, a few trips exhaust it, and only another work-item can
 * end the loop. So `s = atomic_load` may steer a wait and `n = n + 1` may not, though n may count
 * the trips or lengthen the sleep.
 *
 * Each innermost loop, and each function without loops, is a span that is walked once. All share
 * one graph, whose edges lead from a value to those that it is made from, and from a callee to its
 * callers. Any doubt counts against a wait. */
#include "vm/verifier/verifier.h"

#include <sys/param.h>

/* The marks of a value, by where it goes. */
enum {
    STEERS = 1 << 0,  /* to a branch, an atomic, or something that can trap */
    CARRIED = 1 << 1, /* to a later trip, which it steers */
    WRITTEN = 1 << 2, /* to memory. On a span: what it writes may lead it on */
};

/* The marks of a span. Its node is also the source of what it reads from memory. */
enum {
    POLLS = 1 << 3,
    POLLS_HOST = 1 << 4,
    ACTS = 1 << 5, /* it does something that a wait does not */
};

/* Branches can make a binary counter from this many assignments, which is over in a moment. */
enum { MOST_STATE = 16 };

typedef struct value {
    uint32_t node;
    bool is_zero;
} value;

/* A variable within one span. */
typedef struct usage {
    uint32_t span; /* the node of that span, plus one */
    uint32_t node; /* what the span sets it to; the next node is what it held at the start */
    uint32_t arm;  /* an arm that has set it in this trip, if that is still open */
    uint32_t sets;
    bool read_early; /* whether it may be read before this trip sets it */
} usage;

typedef struct candidate {
    const vm_function *function;
    vm_step *loop;
    uint32_t span, earlier; /* `earlier` is the source of all that earlier trips left */
} candidate;

typedef struct finder {
    const kernel_module *module;
    arena *memory;
    graph flow;
    uint32_t *first_node; /* by function: its span, and then its parameters */
    VECTOR(candidate) candidates;
    VECTOR(uint32_t) carried; /* the nodes of the variables that loops carry */

    /* The walk through one span: */
    uint32_t span, writers;
    usage *usages; /* by slot */
    VECTOR(uint32_t) used;
    value stack[VM_MAX_STACK];
    uint32_t height;
    uint32_t arms[VM_MAX_NESTING + 1], depth; /* those open, by their numbers in `is_open` */
    VECTOR(bool) is_open;
} finder;

/* ---- Values and variables ---- */

static void push(finder *f, uint32_t node, uint32_t count) {
    while (count-- > 0)
        f->stack[f->height++] = (value){.node = node};
}

/* Pops values, and gives a node that is made from them. */
static uint32_t pop(finder *f, uint32_t count, unsigned marks) {
    uint32_t node = graph_add_nodes(&f->flow, 1);
    graph_mark(&f->flow, node, marks);
    while (count-- > 0)
        graph_connect(&f->flow, node, f->stack[--f->height].node);
    return node;
}

static void push_from_memory(finder *f, uint32_t address, uint32_t count) {
    uint32_t node = pop(f, 0, 0);
    graph_connect(&f->flow, node, address);
    graph_connect(&f->flow, node, f->span);
    push(f, node, count);
}

static usage *usage_of(finder *f, uint32_t slot) {
    usage *variable = &f->usages[slot];
    if (variable->span != f->span + 1) {
        *variable = (usage){.span = f->span + 1, .node = graph_add_nodes(&f->flow, 2)};
        graph_connect(&f->flow, variable->node + 1, variable->node);
        (void)VECTOR_PUSH(f->memory, &f->used, slot);
    }
    return variable;
}

static bool is_set(const finder *f, const usage *variable) {
    return variable->sets && f->is_open.at[variable->arm];
}

static void walk_get(finder *f, usage *variable) {
    bool early = !is_set(f, variable);
    variable->read_early |= early;
    push(f, variable->node + early, 1);
}

static void walk_set(finder *f, usage *variable) {
    graph_connect(&f->flow, variable->node, pop(f, 1, 0));
    if (!is_set(f, variable))
        variable->arm = f->arms[f->depth - 1];
    variable->sets++;
}

static void open_arm(finder *f) {
    f->arms[f->depth++] = f->is_open.count;
    (void)VECTOR_PUSH(f->memory, &f->is_open, true);
}

static void close_arm(finder *f) {
    f->is_open.at[f->arms[--f->depth]] = false;
}

/* ---- Steps. A function that gives false has met something that a wait does not do. ---- */

static bool walk_atomic(finder *f, const vm_step *step) {
    kernel_op op = step->op;
    bool accumulates =
        op == KERNEL_OP_ATOMIC_ADD || op == KERNEL_OP_ATOMIC_SUB || op == KERNEL_OP_ATOMIC_XOR;
    value last = f->stack[f->height - 1];
    if (op == KERNEL_OP_ATOMIC_STORE || step->dropped || (accumulates && !last.is_zero))
        return false;
    if (op != KERNEL_OP_ATOMIC_LOAD && !accumulates) {
        graph_mark(&f->flow, last.node, WRITTEN);
        f->writers++;
    }
    graph_mark(&f->flow, f->span,
               POLLS | (step->ordering.scope == KERNEL_SCOPE_SYSTEM ? POLLS_HOST : 0));
    push_from_memory(f, pop(f, 1 + step->type.rank + vm_atomic_arity(op), STEERS), 1);
    return true;
}

static bool walk_call(finder *f, const vm_function *callee) {
    uint32_t count = callee->parameter_count;
    if (callee->features & (VM_USES_LOOPS | VM_USES_RECURSION | VM_USES_HOST))
        return false;
    if (callee->from_library) {
        /* The library has arithmetic, and work that a group does together. */
        push(f, pop(f, count, 0), callee->results.count);
        return true;
    }
    uint32_t first = f->first_node[callee->index];
    graph_connect(&f->flow, first, f->span);
    for (uint32_t i = 0; i < count; i++)
        graph_connect(&f->flow, first + 1 + i, f->stack[f->height - count + i].node);
    push_from_memory(f, pop(f, count, 0), callee->results.count);
    return true;
}

static void walk_fixed_effect(finder *f, const vm_step *step) {
    const vm_opcode *opcode = &vm_opcodes[step->op];
    uint32_t arity = vm_arity(step->op);
    bool divides = step->op == KERNEL_OP_DIV || step->op == KERNEL_OP_REM;
    if (divides && vm_is_integer(step->to))
        graph_mark(&f->flow, f->stack[f->height - 1].node, STEERS);
    bool steers = opcode->kind == VM_KIND_CONTROL || opcode->kind == VM_KIND_ARRAY ||
                  step->op == KERNEL_OP_ASSERT;
    bool is_zero = step->op == KERNEL_OP_CONST
                       ? step->bits == 0
                       : step->op == KERNEL_OP_CONVERT && f->stack[f->height - 1].is_zero;
    push(f, pop(f, arity, steers ? STEERS : 0), (uint32_t)strlen(opcode->effect + arity + 1));
    if (is_zero)
        f->stack[f->height - 1].is_zero = true;
}

static bool walk_step(finder *f, const vm_function *function, const vm_step *step) {
    switch (step->op) {
    case KERNEL_OP_STORE:
    case KERNEL_OP_VSTORE:
    case KERNEL_OP_PRINT: return false;
    case KERNEL_OP_CALL: return walk_call(f, step->callee);
    case KERNEL_OP_GET: walk_get(f, usage_of(f, step->slot)); return true;
    case KERNEL_OP_SET: walk_set(f, usage_of(f, step->slot)); return true;
    case KERNEL_OP_RETURN: f->height -= function->results.count; return true;
    case KERNEL_OP_LOAD:
    case KERNEL_OP_VLOAD:
        push_from_memory(f, pop(f, 1 + step->type.rank, STEERS),
                         step->op == KERNEL_OP_LOAD ? 1 : step->index);
        return true;
    default: break;
    }
    if (vm_opcodes[step->op].kind == VM_KIND_ATOMIC)
        return walk_atomic(f, step);
    if (step->op == KERNEL_OP_ELSE || step->op == KERNEL_OP_END)
        close_arm(f);
    if (step->op == KERNEL_OP_ELSE || step->op == KERNEL_OP_IF || step->op == KERNEL_OP_BLOCK)
        open_arm(f);
    walk_fixed_effect(f, step);
    return true;
}

/* ---- Spans ---- */

/* Walks steps that hold no loop, and leaves in `used` the slots of their variables. */
static void walk_span(finder *f, const vm_function *function, uint32_t span, uint32_t begin,
                      uint32_t end) {
    f->span = span;
    f->writers = f->height = f->depth = f->used.count = f->is_open.count = 0;
    open_arm(f);
    for (uint32_t i = begin; i < end && !f->memory->failed; i++) {
        if (!walk_step(f, function, &function->steps.at[i])) {
            graph_mark(&f->flow, span, ACTS);
            return;
        }
    }
    uint32_t state = f->writers;
    for (uint32_t i = 0; i < f->used.count; i++) {
        const usage *variable = &f->usages[f->used.at[i]];
        state += variable->read_early || variable->sets > 1 ? variable->sets : 0;
    }
    if (state > MOST_STATE)
        graph_mark(&f->flow, span, WRITTEN);
}

static void walk_function(finder *f, const vm_function *function) {
    uint32_t first = f->first_node[function->index];
    walk_span(f, function, first, 0, function->steps.count);
    for (uint32_t i = 0; i < function->parameter_count; i++)
        graph_connect(&f->flow, usage_of(f, function->variables.at[i].slot)->node + 1,
                      first + 1 + i);
}

static void walk_loop(finder *f, const vm_function *function, uint32_t position) {
    candidate found = {.function = function, .loop = &function->steps.at[position]};
    found.span = graph_add_nodes(&f->flow, 1);
    found.earlier = graph_add_nodes(&f->flow, 1);
    walk_span(f, function, found.span, position + 1, found.loop->next);
    for (uint32_t i = 0; i < f->used.count; i++) {
        const usage *variable = &f->usages[f->used.at[i]];
        if (variable->read_early && variable->sets) {
            graph_connect(&f->flow, variable->node + 1, found.earlier);
            (void)VECTOR_PUSH(f->memory, &f->carried, variable->node);
        }
    }
    (void)VECTOR_PUSH(f->memory, &f->candidates, found);
}

static void walk_innermost_loops(finder *f, const vm_function *function) {
    uint32_t following = function->steps.count;
    for (uint32_t i = function->steps.count; i-- > 0;) {
        if (function->steps.at[i].op != KERNEL_OP_LOOP)
            continue;
        if (function->steps.at[i].next < following)
            walk_loop(f, function, i);
        following = i;
    }
}

static void walk_module(finder *f) {
    uint32_t count = f->module->functions.count, slots = 0;
    const vm_function *functions = f->module->functions.at;
    f->first_node = ARENA_NEW(f->memory, uint32_t, count);
    for (uint32_t i = 0; i < count && !f->memory->failed; i++) {
        f->first_node[i] = graph_add_nodes(&f->flow, 1 + functions[i].parameter_count);
        slots = MAX(slots, functions[i].frame_slots);
    }
    f->usages = ARENA_NEW(f->memory, usage, slots);
    for (uint32_t i = 0; i < count && !f->memory->failed; i++) {
        if (functions[i].features & VM_USES_TILES)
            continue;
        if (!(functions[i].features & VM_USES_LOOPS))
            walk_function(f, &functions[i]);
        else if (functions[i].features & VM_USES_ATOMICS)
            walk_innermost_loops(f, &functions[i]);
    }
}

static bool has_atomic_loop(const kernel_module *module) {
    for (uint32_t i = 0; i < module->functions.count; i++) {
        unsigned features = module->functions.at[i].features;
        if (features & VM_USES_LOOPS && features & VM_USES_ATOMICS)
            return true;
    }
    return false;
}

void verify_find_waits(verifier *v) {
    if (!has_atomic_loop(v->module))
        return;
    finder f = {.module = v->module, .memory = &v->scratch, .flow.memory = &v->scratch};
    walk_module(&f);
    graph_spread(&f.flow);
    for (uint32_t i = 0; i < f.carried.count; i++)
        if (graph_marks(&f.flow, f.carried.at[i] + 1) & STEERS)
            graph_mark(&f.flow, f.carried.at[i], CARRIED);
    graph_spread(&f.flow);
    for (uint32_t i = 0; i < f.candidates.count; i++) {
        const candidate *found = &f.candidates.at[i];
        unsigned marks = graph_marks(&f.flow, found->span);
        if (!(marks & POLLS) || marks & ACTS || graph_marks(&f.flow, found->earlier) & CARRIED)
            continue;
        /* One that the host or its own writes may end is no deadlock, but may still be a wait. */
        found->loop->waits = !(marks & (POLLS_HOST | WRITTEN));
        graph_mark(&v->calls, found->function->index, VM_MAY_WAIT);
    }
}
