/* Runs through a kernel's steps with nodes for values. A call becomes a block, and `return` a break
 * from it. A variable is only a name for a node, so to set one costs nothing unless paths meet. */
#include "vm/tiles/graph.h"

enum { MOST_BYTES = 1 << 27, DEEPEST_NESTING = VM_MAX_NESTING / 4 };

/* A way to the end of a region. */
typedef struct edge {
    tile_node *jump;
    tile_node **bindings;
} edge;

typedef struct region {
    kernel_op op;
    uint32_t height, outer_loop;
    tile_node **at_start; /* the bindings */
    VECTOR(edge) edges;
} region;

/* A call. Its bindings are by slot, with the results after the variables. */
typedef struct frame {
    tile_node **bindings;
    uint32_t width;
    uint32_t body; /* the index of its block among the open regions */
} frame;

typedef struct tracer {
    tile_graph *g;
    VECTOR(tile_node *) stack;
    VECTOR(region) regions;
    frame frame;
    uint32_t loop, line;
    bool reachable;
} tracer;

static tile_node **duplicate(tile_graph *g, tile_node *const *nodes, uint32_t count) {
    g->bytes += sizeof(tile_node) + count * sizeof(tile_node *);
    tile_limit(g, g->bytes > MOST_BYTES,
               "its operations and branches are too many once calls are inlined");
    tile_node **copy = ARENA_NEW(g->memory, tile_node *, count);
    for (uint32_t i = 0; copy && i < count; i++)
        copy[i] = nodes[i];
    return copy;
}

tile_node *tile_add(tile_graph *g, tile_node node) {
    tile_node *added = ARENA_NEW(g->memory, tile_node, 1);
    node.operands = duplicate(g, node.operands, node.count);
    node.number = g->nodes.count + 1;
    if (!added || !node.operands ||
        (node.kind != TILE_CONSTANT && !VECTOR_PUSH(g->memory, &g->nodes, added)))
        return NULL;
    *added = node;
    return added;
}

static tile_node *add(tracer *t, tile_node node) {
    node.loop = t->loop;
    node.step.line = t->line;
    return tile_add(t->g, node);
}

static void push(tracer *t, tile_node *node) {
    (void)VECTOR_PUSH(t->g->memory, &t->stack, node);
}

static tile_node **pop(tracer *t, uint32_t count) {
    t->stack.count -= count;
    return count ? &t->stack.at[t->stack.count] : NULL;
}

/* ---- Regions ---- */

static tile_node **snapshot(tracer *t) {
    return duplicate(t->g, t->frame.bindings, t->frame.width);
}

static void copy(tracer *t, tile_node *jump, tile_node *phi, tile_node *value) {
    if (jump && phi && phi != value) {
        (void)VECTOR_PUSH(t->g->memory, &jump->copies, {phi, value});
        (void)VECTOR_PUSH(t->g->memory, &phi->copies, {phi, value});
    }
}

static tile_node *add_control(tracer *t, kernel_op op, uint32_t depth) {
    uint32_t count = op == KERNEL_OP_IF || op == KERNEL_OP_BREAK_IF;
    return add(t, (tile_node){TILE_CONTROL, .step = {.op = op, .index = depth}, .count = count,
                              .operands = pop(t, count)});
}

static void open_region(tracer *t, kernel_op op) {
    add_control(t, op, 0);
    region opened = {op, t->stack.count, t->loop, .at_start = snapshot(t)};
    tile_limit(t->g, t->regions.count == DEEPEST_NESTING,
               "its regions and calls nest more than 256 deep");
    (void)VECTOR_PUSH(t->g->memory, &t->regions, opened);
    if (op == KERNEL_OP_LOOP)
        t->loop = t->g->nodes.count;
}

/* Each variable that the loop sets gets a phi. */
static void open_loop(tracer *t, const vm_step *loop, const vm_step *end) {
    tile_node *entry = add(t, (tile_node){.kind = TILE_ENTRY});
    for (const vm_step *step = loop; step < end && !tile_failed(t->g); step++) {
        tile_node **binding = step->op == KERNEL_OP_SET ? &t->frame.bindings[step->slot] : NULL;
        if (!binding || ((*binding)->kind == TILE_PHI && (*binding)->number > entry->number))
            continue;
        tile_node *phi = add(t, (tile_node){TILE_PHI, .type = step->type});
        copy(t, entry, phi, *binding);
        *binding = phi;
    }
    open_region(t, KERNEL_OP_LOOP);
}

static void add_edge(tracer *t, uint32_t depth, tile_node *jump) {
    region *target = &t->regions.at[t->regions.count - 1 - depth];
    (void)VECTOR_PUSH(t->g->memory, &target->edges, {jump, snapshot(t)});
}

static void trace_break(tracer *t, kernel_op op, uint32_t depth) {
    add_edge(t, depth, add_control(t, op, depth));
    t->reachable = op == KERNEL_OP_BREAK_IF;
}

static void end_arm(tracer *t) {
    region *r = &VECTOR_LAST(&t->regions);
    t->stack.count = r->height;
    if (t->reachable && r->op == KERNEL_OP_LOOP) {
        tile_node *repeat = add(t, (tile_node){.kind = TILE_REPEAT});
        for (uint32_t slot = 0; slot < t->frame.width; slot++)
            copy(t, repeat, r->at_start[slot], t->frame.bindings[slot]);
    } else if (t->reachable) {
        add_edge(t, 0, add(t, (tile_node){.kind = TILE_ENTRY}));
    }
}

static void trace_else(tracer *t) {
    end_arm(t);
    add_control(t, KERNEL_OP_ELSE, 0);
    VECTOR_LAST(&t->regions).op = KERNEL_OP_ELSE;
    t->frame.bindings = VECTOR_LAST(&t->regions).at_start;
    t->reachable = true;
}

static tile_node *merge(tracer *t, const region *r, uint32_t slot) {
    tile_node *first = r->edges.at[0].bindings[slot];
    bool same = true;
    for (uint32_t i = 1; i < r->edges.count; i++)
        same &= r->edges.at[i].bindings[slot] == first;
    if (same)
        return first;
    tile_node *phi = add(t, (tile_node){TILE_PHI, .type = first->type});
    for (uint32_t i = 0; i < r->edges.count; i++)
        copy(t, r->edges.at[i].jump, phi, r->edges.at[i].bindings[slot]);
    return phi;
}

static void close_region(tracer *t) {
    if (VECTOR_LAST(&t->regions).op == KERNEL_OP_IF)
        trace_else(t);
    end_arm(t);
    const region *r = &t->regions.at[--t->regions.count];
    t->loop = r->outer_loop;
    add_control(t, KERNEL_OP_END, 0);
    t->reachable = r->edges.count > 0;
    for (uint32_t slot = 0; slot < t->frame.width && t->reachable && !tile_failed(t->g); slot++)
        t->frame.bindings[slot] = merge(t, r, slot);
}

/* ---- Operations ---- */

typedef struct effect {
    uint32_t pops, pushes;
    vm_type type; /* of what is pushed */
} effect;

static effect effect_of_tiles(const vm_step *step) {
    uint32_t access = step->type.rank + 2U;
    vm_type loaded = {vm_loaded_as(step->type.element), .shape = (vm_shape)step->bits};
    switch (step->op) {
    case KERNEL_OP_TILE_LOAD:
    case KERNEL_OP_GATHER: return (effect){access, 1, loaded};
    case KERNEL_OP_TILE_STORE:
    case KERNEL_OP_SCATTER: return (effect){.pops = access};
    case KERNEL_OP_IOTA: return (effect){0, 1, step->type};
    case KERNEL_OP_EXTRACT: return (effect){1 + vm_list_length(step->type.shape), 1, step->type};
    case KERNEL_OP_CAT: return (effect){2, 1, step->type};
    case KERNEL_OP_MMA: return (effect){3, 1, step->type};
    default: return (effect){1, 1, step->type};
    }
}

static effect effect_of(const vm_step *step) {
    const vm_opcode *opcode = &vm_opcodes[step->op];
    vm_type type = step->type;
    uint32_t place = 1U + type.rank;
    if (opcode->kind == VM_KIND_TILE)
        return effect_of_tiles(step);
    if (opcode->kind == VM_KIND_ATOMIC)
        return (effect){place + vm_atomic_arity(step->op), step->op != KERNEL_OP_ATOMIC_STORE,
                        vm_scalar(vm_stored_as(type.element))};
    switch (step->op) {
    case KERNEL_OP_CALL:
        return (effect){step->callee->parameter_count, step->callee->results.count,
                        step->callee->results.count ? step->callee->results.at[0] : type};
    case KERNEL_OP_PRINT: return (effect){.pops = step->format->count};
    case KERNEL_OP_LOAD: return (effect){place, 1, vm_scalar(vm_stored_as(type.element))};
    case KERNEL_OP_VLOAD:
        return (effect){place, step->index, vm_scalar(vm_stored_as(type.element))};
    case KERNEL_OP_STORE: return (effect){.pops = place + 1};
    case KERNEL_OP_VSTORE: return (effect){.pops = place + step->index};
    case KERNEL_OP_PICK: type.rank--; break;
    case KERNEL_OP_SLICE:
    case KERNEL_OP_STEP:
    case KERNEL_OP_SELECT: break;
    default: type = vm_scalar(step->to);
    }
    uint32_t arity = vm_arity(step->op);
    return (effect){arity, (uint32_t)strlen(opcode->effect) - arity - 1, type};
}

static void trace_operation(tracer *t, const vm_step *step) {
    effect e = effect_of(step);
    tile_node node = {TILE_SCALAR,
                      *step,
                      e.pushes ? e.type : (vm_type){0},
                      .count = e.pops,
                      .operands = pop(t, e.pops),
                      .loop = t->loop};
    node.step.line = t->line;
    for (uint32_t i = 0; i < node.count && step->op < KERNEL_OP_IOTA; i++)
        vm_broadcast(&node.type.shape, node.operands[i]->type.shape);
    if (node.type.shape || vm_opcodes[step->op].kind == VM_KIND_TILE)
        node.kind = TILE_TILED;
    node.constant = node.type.rank && step->op != KERNEL_OP_SELECT && node.operands[0]->constant;
    if (step->op == KERNEL_OP_MMA)
        tile_prepare_factors(t->g, &node);
    tile_node *result = add(t, node);
    for (uint32_t i = 0; i < e.pushes && result; i++) {
        push(t, result);
        if (i + 1 < e.pushes)
            result = result->sibling = add(t, (tile_node){TILE_SIBLING, .type = e.type});
    }
}

/* ---- Functions ---- */

static void trace_function(tracer *t, const vm_function *function);

/* Whether a call stays one: it is to the library or the host, or is made for each element. */
static bool is_operation(const tracer *t, const vm_function *callee) {
    bool kept = callee->from_library || callee->role == VM_HOST;
    for (uint32_t i = 0; i < callee->parameter_count; i++)
        kept |= t->stack.at[t->stack.count - callee->parameter_count + i]->type.shape !=
                callee->variables.at[i].type.shape;
    return kept;
}

static void trace_return(tracer *t, const vm_function *function) {
    for (uint32_t i = function->results.count; i-- > 0;)
        t->frame.bindings[function->frame_slots + i] = *pop(t, 1);
    trace_break(t, KERNEL_OP_BREAK, t->regions.count - 1 - t->frame.body);
}

static void trace_step(tracer *t, const vm_function *function, const vm_step *step) {
    switch (step->op) {
    case KERNEL_OP_BLOCK:
    case KERNEL_OP_IF: open_region(t, step->op); break;
    case KERNEL_OP_LOOP: open_loop(t, step, &function->steps.at[step->next]); break;
    case KERNEL_OP_ELSE: trace_else(t); break;
    case KERNEL_OP_END: close_region(t); break;
    case KERNEL_OP_BREAK:
    case KERNEL_OP_BREAK_IF: trace_break(t, step->op, step->index); break;
    case KERNEL_OP_RETURN: trace_return(t, function); break;
    case KERNEL_OP_CONST:
        push(t, add(t, (tile_node){TILE_CONSTANT, *step, .type = step->type}));
        break;
    case KERNEL_OP_GET: push(t, t->frame.bindings[step->slot]); break;
    case KERNEL_OP_SET: t->frame.bindings[step->slot] = *pop(t, 1); break;
    case KERNEL_OP_DUP: push(t, VECTOR_LAST(&t->stack)); break;
    case KERNEL_OP_DROP: pop(t, 1); break;
    default:
        if (step->op == KERNEL_OP_CALL && !is_operation(t, step->callee))
            trace_function(t, step->callee);
        else
            trace_operation(t, step);
    }
}

static void bind_variables(tracer *t, const vm_function *function) {
    tile_node **arguments = pop(t, function->parameter_count);
    for (uint32_t i = 0; i < function->variables.count; i++) {
        const vm_variable *variable = &function->variables.at[i];
        t->frame.bindings[variable->slot] =
            i < function->parameter_count
                ? arguments[i]
                : add(t, (tile_node){TILE_CONSTANT, .type = variable->type});
    }
    for (uint32_t i = 0; i < function->results.count; i++)
        t->frame.bindings[function->frame_slots + i] =
            add(t, (tile_node){TILE_CONSTANT, .type = function->results.at[i]});
}

/* Takes the arguments from the stack, and leaves the results there. */
static void trace_function(tracer *t, const vm_function *function) {
    frame caller = t->frame;
    uint32_t width = function->frame_slots + function->results.count;
    t->frame = (frame){ARENA_NEW(t->g->memory, tile_node *, width), width, t->regions.count};
    if (tile_failed(t->g))
        return;
    bind_variables(t, function);
    open_region(t, KERNEL_OP_BLOCK);
    for (uint32_t i = 0; i < function->steps.count && !tile_failed(t->g); i++) {
        t->line = function->steps.at[i].line;
        trace_step(t, function, &function->steps.at[i]);
    }
    if (tile_failed(t->g))
        return;
    close_region(t);
    for (uint32_t i = 0; i < function->results.count; i++)
        push(t, t->frame.bindings[function->frame_slots + i]);
    t->frame = caller;
    t->reachable = true; /* as the verifier has it, even if the callee never returns */
}

void tile_trace(tile_graph *g) {
    tracer t = {.g = g, .reachable = true};
    for (uint32_t i = 0; i < g->kernel->parameter_count; i++) {
        const vm_variable *parameter = &g->kernel->variables.at[i];
        push(&t, add(&t, (tile_node){TILE_PARAMETER, .type = parameter->type,
                                     .constant = g->disjoint && !parameter->written,
                                     .variable = {parameter->slot, parameter->type}}));
    }
    trace_function(&t, g->kernel);
}
