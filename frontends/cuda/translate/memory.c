/* Writes accesses: a branch for each root that the pointer may be in, and there one instruction, or
 * a loop of compare-and-swap where the root's elements do not suit the operation. */
#include "frontends/cuda/translate/emitter.h"

#include "vm/opcode.h"

/* A value of LLVM's or, where that is NULL, a variable. */
typedef struct operand {
    LLVMValueRef value;
    kernel_variable variable;
} operand;

typedef struct visit {
    const site *site;
    LLVMValueRef number; /* of the root */
    LLVMValueRef index, first, end, bit;
    operand step; /* unless it is zeroed, it is added to the index */
    operand values[2];
} visit;

static bool is_given(operand o) {
    return o.value || o.variable.function || o.variable.id;
}

/* In the site's own type. */
static void push_operand(emitter *e, const visit *v, operand o) {
    if (o.value)
        cuda_push_as(e, o.value, v->site->type);
    else
        kernel_emit_get(e->b, o.variable);
}

static bool gives_value(kernel_op op) {
    return op != KERNEL_OP_STORE && op != KERNEL_OP_ATOMIC_STORE;
}

static void push_index(emitter *e, const visit *v) {
    cuda_push(e, v->index);
    if (is_given(v->step)) {
        kernel_emit_get(e->b, v->step.variable);
        kernel_emit(e->b, KERNEL_OP_ADD);
    }
}

static void push_in_heap(emitter *e, LLVMValueRef index, const root *heap) {
    cuda_push(e, index);
    kernel_emit_int(e->b, KERNEL_I64, CUDA_HEAP_START / (int64_t)kernel_type_size(heap->type));
    kernel_emit(e->b, KERNEL_OP_SUB);
}

static void push_element(emitter *e, const visit *v, const root *r) {
    kernel_emit_get(e->b, r->array);
    if (r->kind == ROOT_HEAP) {
        push_in_heap(e, v->first, r);
        push_in_heap(e, v->end, r);
        kernel_emit_index(e->b, KERNEL_OP_SLICE, 0);
    }
    push_index(e, v);
    if (r->kind == ROOT_HEAP) {
        cuda_push(e, v->first);
        kernel_emit(e->b, KERNEL_OP_SUB);
    }
}

static bool is_global(const root *r) {
    return r->kind == ROOT_HEAP || r->kind == ROOT_ARGUMENT || r->kind == ROOT_VARIABLE;
}

static void emit_atomic(emitter *e, const root *r, kernel_op op, kernel_order order) {
    kernel_emit_ordered(e->b, op, order, is_global(r) ? KERNEL_SCOPE_DEVICE : KERNEL_SCOPE_GROUP);
}

/* ---- An access to one element ---- */

static bool suits(const site *s, const root *r) {
    bool orders = s->op == KERNEL_OP_ATOMIC_MIN || s->op == KERNEL_OP_ATOMIC_MAX;
    bool only_moves = s->op < KERNEL_OP_ATOMIC_ADD;
    return kernel_type_size(s->type) == kernel_type_size(r->type) &&
           (only_moves || s->type == r->type ||
            (vm_is_integer(s->type) && vm_is_integer(r->type) && !orders));
}

/* Other items may poll what is volatile in global memory. */
static void access_element(emitter *e, const visit *v, const root *r) {
    const site *s = v->site;
    kernel_op op = s->op;
    if (s->is_volatile && is_global(r) && vm_opcodes[op].kind != VM_KIND_ATOMIC)
        op = op == KERNEL_OP_LOAD ? KERNEL_OP_ATOMIC_LOAD : KERNEL_OP_ATOMIC_STORE;
    bool is_atomic = vm_opcodes[op].kind == VM_KIND_ATOMIC;
    kernel_type element = is_atomic ? vm_stored_as(r->type) : r->type;
    push_element(e, v, r);
    for (size_t i = 0; i < COUNT_OF(v->values) && is_given(v->values[i]); i++) {
        push_operand(e, v, v->values[i]);
        cuda_reinterpret(e, s->type, element);
    }
    if (is_atomic)
        emit_atomic(e, r, op, s->order);
    else
        kernel_emit(e->b, op);
    if (gives_value(op))
        cuda_reinterpret(e, element, s->type);
}

/* ---- An access to a field of an element, or in another type ---- */

static kernel_type bits_of(kernel_type type) {
    return (kernel_type)(KERNEL_U8 + __builtin_ctzl(kernel_type_size(type)));
}

static void push_new_field(emitter *e, const visit *v, kernel_variable field) {
    static const kernel_op updates[] = {KERNEL_OP_ADD, KERNEL_OP_SUB, KERNEL_OP_MIN, KERNEL_OP_MAX,
                                        KERNEL_OP_AND, KERNEL_OP_OR,  KERNEL_OP_XOR};
    kernel_op op = v->site->op;
    if (op == KERNEL_OP_ATOMIC_CAS) {
        push_operand(e, v, v->values[1]);
        kernel_emit_get(e->b, field);
    }
    if (op >= KERNEL_OP_ATOMIC_CAS)
        kernel_emit_get(e->b, field);
    push_operand(e, v, v->values[0]);
    if (op == KERNEL_OP_ATOMIC_CAS) {
        kernel_emit(e->b, KERNEL_OP_EQ);
        kernel_emit(e->b, KERNEL_OP_SELECT);
    } else if (op > KERNEL_OP_ATOMIC_CAS) {
        kernel_emit(e->b, updates[op - KERNEL_OP_ATOMIC_ADD]);
    }
}

static void read_field(emitter *e, const visit *v, const root *r, kernel_variable word,
                       kernel_variable field) {
    kernel_type whole = bits_of(r->type), part = bits_of(v->site->type);
    push_element(e, v, r);
    emit_atomic(e, r, KERNEL_OP_ATOMIC_LOAD,
                v->site->op == KERNEL_OP_ATOMIC_LOAD ? v->site->order : KERNEL_RELAXED);
    cuda_reinterpret(e, vm_stored_as(r->type), whole);
    kernel_emit(e->b, KERNEL_OP_DUP);
    kernel_emit_set(e->b, word);
    cuda_push_as(e, v->bit, whole);
    kernel_emit(e->b, KERNEL_OP_SHR);
    cuda_convert(e, whole, part);
    cuda_reinterpret(e, part, v->site->type);
    kernel_emit_set(e->b, field);
}

/* Pushes whether the element was still `word`, and so has been changed. */
static void swap_field(emitter *e, const visit *v, const root *r, kernel_variable word,
                       kernel_variable field) {
    kernel_type whole = bits_of(r->type), part = bits_of(v->site->type),
                element = vm_stored_as(r->type);
    push_element(e, v, r);
    kernel_emit_get(e->b, word);
    cuda_reinterpret(e, whole, element);
    push_new_field(e, v, field);
    cuda_reinterpret(e, v->site->type, part);
    kernel_emit_get(e->b, field);
    cuda_reinterpret(e, v->site->type, part);
    kernel_emit(e->b, KERNEL_OP_XOR);
    cuda_convert(e, part, whole);
    cuda_push_as(e, v->bit, whole);
    kernel_emit(e->b, KERNEL_OP_SHL);
    kernel_emit_get(e->b, word);
    kernel_emit(e->b, KERNEL_OP_XOR);
    cuda_reinterpret(e, whole, element);
    emit_atomic(e, r, KERNEL_OP_ATOMIC_CAS, v->site->order);
    cuda_reinterpret(e, element, whole);
    kernel_emit_get(e->b, word);
    kernel_emit(e->b, KERNEL_OP_EQ);
}

static void access_field(emitter *e, const visit *v, const root *r) {
    kernel_variable word = cuda_temporary(e, bits_of(r->type)),
                    field = cuda_temporary(e, v->site->type);
    if (v->site->op == KERNEL_OP_LOAD || v->site->op == KERNEL_OP_ATOMIC_LOAD) {
        read_field(e, v, r, word, field);
    } else {
        kernel_region loop = kernel_emit_region(e->b, KERNEL_OP_LOOP);
        read_field(e, v, r, word, field);
        swap_field(e, v, r, word, field);
        kernel_emit_break_if(e->b, loop);
        kernel_emit(e->b, KERNEL_OP_END);
    }
    if (gives_value(v->site->op))
        kernel_emit_get(e->b, field);
}

/* ---- Roots ---- */

/* Code for a warp that runs in lockstep marks its shared memory as volatile. */
static void access_root(emitter *e, const visit *v, const root *r) {
    const site *s = v->site;
    if (r->kind == ROOT_NOWHERE || (r->kind == ROOT_HEAP && e->t->options->standalone)) {
        kernel_emit_int(e->b, KERNEL_BOOL, false);
        kernel_emit_string(e->b, KERNEL_OP_ASSERT, CUDA_BAD_POINTER);
        if (gives_value(s->op))
            kernel_emit_bits(e->b, s->type, 0);
        return;
    }
    bool in_lockstep = s->is_volatile && !is_global(r) && r->kind != ROOT_PRIVATE;
    if (in_lockstep)
        kernel_emit(e->b, KERNEL_OP_SUBGROUP_BARRIER);
    (suits(s, r) ? access_element : access_field)(e, v, r);
    if (in_lockstep && !gives_value(s->op))
        kernel_emit(e->b, KERNEL_OP_SUBGROUP_BARRIER);
}

/* Leaves any value on the stack, in the site's type. */
static void access_any_root(emitter *e, const visit *v) {
    const root_set *roots = &v->site->roots;
    if (LLVMIsConstant(v->number)) {
        uint64_t number =
            LLVMIsAConstantInt(v->number) ? LLVMConstIntGetZExtValue(v->number) : ROOT_NOWHERE;
        access_root(
            e, v,
            &e->m->roots
                 .at[number < MOST_ROOTS && root_set_has(roots, number) ? number : ROOT_NOWHERE]);
        return;
    }
    kernel_variable result = cuda_temporary(e, v->site->type);
    int open = 0;
    FOR_EACH_ROOT(number, roots) {
        bool is_last = root_set_next(roots, number + 1) == MOST_ROOTS;
        if (!is_last) {
            cuda_push(e, v->number);
            kernel_emit_int(e->b, KERNEL_I32, number);
            kernel_emit(e->b, KERNEL_OP_EQ);
            kernel_emit_region(e->b, KERNEL_OP_IF);
            open++;
        }
        access_root(e, v, &e->m->roots.at[number]);
        if (gives_value(v->site->op))
            kernel_emit_set(e->b, result);
        if (!is_last)
            kernel_emit(e->b, KERNEL_OP_ELSE);
    }
    while (open--)
        kernel_emit(e->b, KERNEL_OP_END);
    if (gives_value(v->site->op))
        kernel_emit_get(e->b, result);
}

static visit visit_of(const emitter *e, LLVMValueRef call, unsigned place) {
    return (visit){.site = &e->m->sites.at[cuda_constant(call, place + PLACE_SITE)],
                   .number = LLVMGetOperand(call, place + PLACE_ROOT),
                   .index = LLVMGetOperand(call, place + PLACE_INDEX),
                   .first = LLVMGetOperand(call, place + PLACE_FIRST),
                   .end = LLVMGetOperand(call, place + PLACE_END)};
}

void cuda_emit_access(emitter *e, LLVMValueRef call) {
    enum { BIT = PLACE_OPERANDS, VALUES };
    visit v = visit_of(e, call, 0);
    v.bit = LLVMGetOperand(call, BIT);
    for (unsigned i = VALUES; i < LLVMGetNumArgOperands(call); i++)
        v.values[i - VALUES].value = LLVMGetOperand(call, i);
    access_any_root(e, &v);
    if (gives_value(v.site->op))
        cuda_convert(e, v.site->type, cuda_type_of(LLVMTypeOf(call)));
}

/* ---- Copies and fills ---- */

enum { COUNT = PLACE_OPERANDS, SOURCE };

/* A copy that may overlap its source runs down if it moves elements up. */
static void push_step(emitter *e, LLVMValueRef call, kernel_variable trip, const visit *to,
                      const visit *from) {
    if (from && from->site->may_overlap) {
        cuda_push(e, LLVMGetOperand(call, COUNT));
        kernel_emit_get(e->b, trip);
        kernel_emit(e->b, KERNEL_OP_NOT);
        kernel_emit(e->b, KERNEL_OP_ADD);
    }
    kernel_emit_get(e->b, trip);
    if (from && from->site->may_overlap) {
        cuda_push(e, to->index);
        cuda_push(e, from->index);
        kernel_emit(e->b, KERNEL_OP_GT);
        kernel_emit(e->b, KERNEL_OP_SELECT);
    }
}

void cuda_emit_block_access(emitter *e, LLVMValueRef call) {
    bool copies = cuda_is_primitive(e->t, call, PRIMITIVE_COPY);
    visit to = visit_of(e, call, 0), from = copies ? visit_of(e, call, SOURCE) : to;
    kernel_variable trip = cuda_temporary(e, KERNEL_I64);
    to.step.variable = from.step.variable = cuda_temporary(e, KERNEL_I64);
    to.values[0] = copies ? (operand){.variable = cuda_temporary(e, to.site->type)}
                          : (operand){.value = LLVMGetOperand(call, SOURCE)};
    kernel_emit_int(e->b, KERNEL_I64, 0);
    kernel_emit_set(e->b, trip);
    kernel_region loop = kernel_emit_region(e->b, KERNEL_OP_LOOP);
    kernel_emit_get(e->b, trip);
    cuda_push(e, LLVMGetOperand(call, COUNT));
    kernel_emit(e->b, KERNEL_OP_GE);
    kernel_emit_break_if(e->b, loop);
    push_step(e, call, trip, &to, copies ? &from : NULL);
    kernel_emit_set(e->b, to.step.variable);
    if (copies) {
        access_any_root(e, &from);
        kernel_emit_set(e->b, to.values[0].variable);
    }
    access_any_root(e, &to);
    kernel_emit_get(e->b, trip);
    kernel_emit_int(e->b, KERNEL_I64, 1);
    kernel_emit(e->b, KERNEL_OP_ADD);
    kernel_emit_set(e->b, trip);
    kernel_emit(e->b, KERNEL_OP_END);
}
