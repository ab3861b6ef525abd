/* Turns steps into actions, in a walk that knows where each slot of the stack really is. */
#include "vm/interpreter/action.h"

#include "vm/tiles/fragment.h"

enum { MOST_CONSTANTS = 64 }; /* that a frame holds; the rest are pushed */

/* How a variable is used. Its home is the arm, or the function, that it first appears in. */
typedef struct usage {
    bool seen;
    bool temporary; /* it is first set, and never appears outside its home */
    uint32_t home;  /* the step that ends the home */
} usage;

typedef struct decoder {
    vm_function *function;
    arena *memory;
    const vm_step *step;
    usage *usages;       /* by first slot */
    uint32_t *homes;     /* by step: the step that ends the innermost arm around it */
    uint32_t *positions; /* by step: the last action that was made for it */
    uint32_t *floors;    /* by else or end: the top of the stack when its region opened */
    uint32_t *sources;   /* by slot of the stack: the slot that holds its value */
    uint32_t top;
    uint32_t settled; /* the slots below this hold their own values */
} decoder;

/* ---- A first look ---- */

static uint32_t first_constant(const vm_function *function) {
    return function->frame_slots + function->result_slots;
}

/* The count of constants if these bits are not among them. */
static uint32_t find_constant(const vm_function *function, uint64_t bits) {
    uint32_t i = 0;
    while (i < function->constants.count && function->constants.at[i] != bits)
        i++;
    return i;
}

static void note_usage(usage *variable, const vm_step *step, uint32_t position, uint32_t home) {
    if (!variable->seen)
        *variable = (usage){.seen = true, .temporary = step->op == KERNEL_OP_SET, .home = home};
    variable->temporary &= position < variable->home;
}

static void survey(decoder *d) {
    vm_function *function = d->function;
    uint32_t homes[1 + VM_MAX_NESTING], depth = 0;
    homes[0] = function->steps.count;
    for (uint32_t i = 0; i < function->steps.count; i++) {
        const vm_step *step = &function->steps.at[i];
        d->homes[i] = homes[depth];
        switch (step->op) {
        case KERNEL_OP_BLOCK:
        case KERNEL_OP_LOOP:
        case KERNEL_OP_IF: homes[++depth] = step->next; break;
        case KERNEL_OP_ELSE: homes[depth] = step->next; break;
        case KERNEL_OP_END: depth -= depth > 0; break;
        case KERNEL_OP_GET:
        case KERNEL_OP_SET: note_usage(&d->usages[step->slot], step, i, homes[depth]); break;
        case KERNEL_OP_CONST:
            if (function->constants.count < MOST_CONSTANTS &&
                find_constant(function, step->bits) == function->constants.count)
                VECTOR_PUSH(d->memory, &function->constants, step->bits);
            break;
        default: break;
        }
    }
}

/* ---- The stack ---- */

static void push(decoder *d, uint32_t source) {
    d->sources[d->top++] = source;
}

/* Gives the source of the first slot. */
static uint32_t pop(decoder *d, uint32_t slots) {
    d->top -= slots;
    if (d->settled > d->top)
        d->settled = d->top;
    return d->sources[d->top];
}

static void emit(decoder *d, vm_action action) {
    action.step = d->step;
    VECTOR_PUSH(d->memory, &d->function->actions, action);
}

/* Puts every value on the stack in its own slot. That is needed before a step that uses the stack,
 * and before one that may change a variable or the active lanes. */
static void settle(decoder *d) {
    for (; d->settled < d->top; d->settled++) {
        uint32_t slot = d->settled;
        if (d->sources[slot] != slot)
            emit(d, (vm_action){.op = VM_ACTION_MOVE,
                                .count = 1,
                                .result = slot,
                                .top = slot,
                                .operands = {d->sources[slot]}});
        d->sources[slot] = slot;
    }
}

static vm_destination destination_of(const decoder *d, const vm_step *set) {
    const usage *variable = &d->usages[set->slot];
    bool at_home = d->homes[set - d->function->steps.at] == variable->home;
    return variable->temporary && at_home ? VM_TO_TEMPORARY : VM_TO_VARIABLE;
}

/* ---- Steps ---- */

/* An action for the current step, whose operands have been popped. */
static vm_action begin(const decoder *d) {
    const vm_step *step = d->step;
    return (vm_action){
        .op = step->op, .type = vm_slot_type(step->type), .to = step->to, .top = d->top};
}

/* Emits an action that gives a scalar, along with any `set` that follows. */
static void finish(decoder *d, vm_action action) {
    const vm_step *next = d->step + 1; /* there is one, since a function ends in control flow */
    if (next->op == KERNEL_OP_SET) {
        settle(d);
        action.destination = destination_of(d, next);
        action.result = next->slot;
    } else {
        action.result = d->top;
        push(d, d->top);
    }
    emit(d, action);
    d->step += next->op == KERNEL_OP_SET;
}

/* Pops one slot for each of `count` operands, from the one numbered `first`. */
static void take(decoder *d, vm_action *action, uint32_t first, uint32_t count) {
    action->count = (uint8_t)(first + count);
    while (count-- > 0)
        action->operands[first + count] = pop(d, 1);
    action->top = d->top;
}

static void decode_set(decoder *d) {
    for (uint32_t i = vm_slot_count(d->step->type); i-- > 0;) {
        vm_action move = begin(d);
        take(d, &move, 0, 1);
        settle(d);
        move.op = VM_ACTION_MOVE;
        move.to = move.type;
        move.destination = destination_of(d, d->step);
        move.result = d->step->slot + i;
        emit(d, move);
    }
}

static void decode_access(decoder *d) {
    vm_action action = begin(d);
    vm_type type = d->step->type;
    take(d, &action, 1, type.rank + (action.op == KERNEL_OP_STORE));
    action.operands[0] = pop(d, vm_slot_count(type));
    action.top = d->top;
    action.to = vm_stored_as(type.element);
    if (action.op == KERNEL_OP_LOAD)
        finish(d, action);
    else
        emit(d, action);
}

/* By how many slots a step that uses the stack makes it grow. */
static int growth(const vm_step *step) {
    int slots = (int)vm_slot_count(step->type), element = slots + step->type.rank;
    switch (step->op) {
    case KERNEL_OP_CALL:
        return (int)step->callee->result_slots - (int)step->callee->parameter_slots;
    case KERNEL_OP_DUP: return slots;
    case KERNEL_OP_DROP: return -slots;
    case KERNEL_OP_SELECT: return -slots - 1;
    case KERNEL_OP_PRINT: return -(int)step->format->count;
    case KERNEL_OP_EXTENT: return 1 - slots;
    case KERNEL_OP_PICK: return -3; /* the index, an extent and a stride */
    case KERNEL_OP_TILE_LOAD: return -element;
    case KERNEL_OP_MMA: return step->route ? -2 * element : VM_FRAGMENT_SUMS - VM_FRAGMENT_OPERANDS;
    case KERNEL_OP_VLOAD: return (vm_deals(step) ? VM_PATCHES : (int)step->index) - element;
    case KERNEL_OP_VSTORE:
        return -(int)(step->route ? vm_slot_count(vm_slab_type(step->type)) + 1 : step->index) -
               element;
    default: break;
    }
    const vm_opcode *opcode = &vm_opcodes[step->op];
    if (opcode->kind == VM_KIND_ATOMIC)
        return (step->op != KERNEL_OP_ATOMIC_STORE) - vm_atomic_arity(step->op) - element;
    return (int)strlen(opcode->effect) - 1 - 2 * vm_arity(step->op);
}

static void decode_on_stack(decoder *d) {
    settle(d);
    emit(d, begin(d));
    int change =
        d->step->op == KERNEL_OP_RETURN ? -(int)d->function->result_slots : growth(d->step);
    uint32_t top = d->top + (uint32_t)change;
    while (d->top < top)
        push(d, d->top);
    d->top = d->settled = top;
}

static void decode_branch(decoder *d) {
    vm_action action = begin(d);
    take(d, &action, 0, 1);
    settle(d);
    emit(d, action);
}

/* False unless the step pushes what is in the frame already, or leaves the stack as it is. */
static bool decode_in_place(decoder *d) {
    const vm_step *step = d->step;
    uint32_t slots = vm_slot_count(step->type);
    switch (step->op) {
    case KERNEL_OP_GET:
        for (uint32_t i = 0; i < slots; i++)
            push(d, step->slot + i);
        return true;
    case KERNEL_OP_CONST: {
        uint32_t found = find_constant(d->function, step->bits);
        if (found < d->function->constants.count)
            push(d, first_constant(d->function) + found);
        return found < d->function->constants.count;
    }
    case KERNEL_OP_EXTENT:
        if (step->route || d->sources[d->top - slots] == d->top - slots)
            return false;
        push(d, pop(d, slots) + VM_SLOT_EXTENTS + step->index);
        return true;
    case KERNEL_OP_CONVERT:
        return vm_is_wide_integer(step->type.element) && vm_is_wide_integer(step->to);
    default: return step->op == KERNEL_OP_BITCAST;
    }
}

static const uint8_t wrap[] = {KERNEL_OP_GET, KERNEL_OP_GET,   KERNEL_OP_GET,   KERNEL_OP_CONST,
                               KERNEL_OP_LT,  KERNEL_OP_GET,   KERNEL_OP_CONST, KERNEL_OP_GE,
                               KERNEL_OP_AND, KERNEL_OP_SELECT};

/* Whether the steps from the current one are `$a $b  $b 0 lt  $a 0 ge  and select` on i64. */
static bool is_wrap(const decoder *d) {
    const vm_step *s = d->step;
    for (size_t i = 0; i < sizeof wrap; i++)
        if (s[i].op != wrap[i]) /* as it is at the function's last step, if not before */
            return false;
    return s[0].type.element == KERNEL_I64 && !s[0].type.rank && s[2].slot == s[1].slot &&
           s[5].slot == s[0].slot && s[3].bits == 0 && s[6].bits == 0;
}

static void decode_wrap(decoder *d) {
    uint32_t wrapped = d->step[0].slot, index = d->step[1].slot;
    d->step += sizeof wrap - 1;
    vm_action action = begin(d);
    action.op = VM_ACTION_WRAP;
    action.count = 2;
    action.operands[0] = wrapped, action.operands[1] = index;
    finish(d, action);
}

/* An `add` of floats takes over the action before it, if that is a `mul` which gives an operand. */
static void decode_arithmetic(decoder *d) {
    vm_action action = begin(d);
    take(d, &action, 0, (uint32_t)vm_arity(action.op));
    const vm_action *last = d->function->actions.count ? &VECTOR_LAST(&d->function->actions) : NULL;
    if (action.op == KERNEL_OP_ADD && vm_is_float(action.type) && last &&
        last->op == KERNEL_OP_MUL && last->type == action.type &&
        last->destination == VM_TO_STACK &&
        (last->result == action.operands[0] || last->result == action.operands[1])) {
        action.op = VM_ACTION_MUL_ADD;
        action.count = 3;
        action.operands[2] = action.operands[last->result == action.operands[0]];
        action.operands[0] = last->operands[0], action.operands[1] = last->operands[1];
        d->function->actions.count--;
    }
    finish(d, action);
}

static void decode_step(decoder *d) {
    kernel_op op = d->step->op;
    vm_kind kind = vm_opcodes[op].kind;
    if (is_wrap(d)) {
        decode_wrap(d);
    } else if (decode_in_place(d)) {
        return;
    } else if (op == KERNEL_OP_SET) {
        decode_set(d);
    } else if (op == KERNEL_OP_LOAD || op == KERNEL_OP_STORE) {
        decode_access(d);
    } else if (op == KERNEL_OP_IF || op == KERNEL_OP_BREAK_IF) {
        decode_branch(d);
    } else if ((kind == VM_KIND_PURE || kind == VM_KIND_MATH) && !d->step->type.rank) {
        decode_arithmetic(d);
    } else {
        decode_on_stack(d);
    }
}

static bool opens_arm(kernel_op op) {
    return op == KERNEL_OP_BLOCK || op == KERNEL_OP_LOOP || op == KERNEL_OP_IF ||
           op == KERNEL_OP_ELSE;
}

/* The steps that would have emptied an arm's stack are missing if they are unreachable. False if
 * memory runs out, since each step builds on the constants and actions before it. */
static bool decode_steps(decoder *d) {
    const vm_step *steps = d->function->steps.at;
    for (d->step = steps; d->step < steps + d->function->steps.count; d->step++) {
        if (d->memory->failed)
            return false;
        if (d->step->op == KERNEL_OP_ELSE || d->step->op == KERNEL_OP_END)
            d->top = d->settled = d->floors[d->step - steps];
        decode_step(d);
        d->positions[d->step - steps] = d->function->actions.count - 1;
        if (opens_arm(d->step->op))
            d->floors[d->step->next] = d->top;
    }
    return !d->memory->failed;
}

static void link_regions(const decoder *d) {
    for (uint32_t i = 0; i < d->function->actions.count; i++) {
        vm_action *action = &d->function->actions.at[i];
        if (opens_arm(action->op))
            action->next = d->positions[action->step->next];
    }
}

bool vm_decode(vm_function *function, arena *memory) {
    arena scratch = {0};
    uint32_t count = function->steps.count;
    uint32_t most_slots = first_constant(function) + MOST_CONSTANTS + function->stack_slots;
    decoder d = {
        .function = function,
        .memory = memory,
        .usages = ARENA_NEW(&scratch, usage, function->frame_slots),
        .homes = ARENA_NEW(&scratch, uint32_t, count),
        .positions = ARENA_NEW(&scratch, uint32_t, count),
        .floors = ARENA_NEW(&scratch, uint32_t, count),
        .sources = ARENA_NEW(&scratch, uint32_t, most_slots),
    };
    function->constants = (__typeof__(function->constants)){0};
    function->actions = (__typeof__(function->actions)){0};
    if (!scratch.failed) {
        survey(&d);
        d.top = d.settled = first_constant(function) + function->constants.count;
        if (decode_steps(&d))
            link_regions(&d);
    }
    bool decoded = !scratch.failed && !memory->failed;
    arena_free(&scratch);
    return decoded;
}
