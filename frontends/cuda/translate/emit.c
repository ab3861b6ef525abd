/* Writes a kernel's blocks as labels and jumps, which the builder structures. A pure value that is
 * used once, in its own block, stays on the stack; the rest have variables. */
#include "frontends/cuda/translate/emitter.h"

#include <sys/param.h>

enum { DEEPEST_EXPRESSION = 32 };

/* ---- Values ---- */

static slot *slot_of(const emitter *e, LLVMValueRef value) {
    return &e->slots[cuda_find(&e->code, value)];
}

kernel_variable cuda_temporary(emitter *e, kernel_type type) {
    temporaries *pool = &e->temporaries[type];
    if (pool->used == pool->all.count &&
        !VECTOR_PUSH(&e->t->memory, &pool->all,
                     kernel_add_variable(e->b, e->kernel, NULL, type, 0)))
        return (kernel_variable){0};
    return pool->all.at[pool->used++];
}

static void push_constant(emitter *e, LLVMValueRef value) {
    kernel_type type = cuda_type_of(LLVMTypeOf(value));
    if (LLVMIsAConstantFP(value))
        value = LLVMConstBitCast(value, type == KERNEL_F32 ? e->t->i32 : e->t->i64);
    bool is_known = type && LLVMIsAConstantInt(value);
    kernel_emit_bits(e->b, type, is_known ? LLVMConstIntGetZExtValue(value) : 0);
}

void cuda_push(emitter *e, LLVMValueRef value) {
    if (LLVMIsConstant(value))
        push_constant(e, value);
    else if (slot_of(e, value)->is_inlined)
        cuda_emit_operation(e, value);
    else
        kernel_emit_get(e->b, slot_of(e, value)->variable);
}

/* A phi uses its value at the end of the block that it comes from. */
static bool is_used_only_in(LLVMValueRef user, LLVMValueRef value, LLVMBasicBlockRef block) {
    if (!LLVMIsAPHINode(user))
        return LLVMGetInstructionParent(user) == block;
    for (unsigned i = 0; i < LLVMCountIncoming(user); i++)
        if (LLVMGetIncomingValue(user, i) == value && LLVMGetIncomingBlock(user, i) != block)
            return false;
    return true;
}

static bool stays_in_block(LLVMValueRef at) {
    for (LLVMUseRef use = LLVMGetFirstUse(at); use; use = LLVMGetNextUse(use))
        if (!is_used_only_in(LLVMGetUser(use), at, LLVMGetInstructionParent(at)))
            return false;
    return !LLVMIsAPHINode(at);
}

static bool is_supported(LLVMValueRef value) {
    LLVMTypeKind kind = LLVMGetTypeKind(LLVMTypeOf(value));
    return kind == LLVMVoidTypeKind || kind == LLVMLabelTypeKind || kind == LLVMPointerTypeKind ||
           cuda_type_of(LLVMTypeOf(value));
}

static void check_types(emitter *e, LLVMValueRef at) {
    for (int i = -1; i < LLVMGetNumOperands(at); i++) {
        LLVMValueRef value = i < 0 ? at : LLVMGetOperand(at, i);
        if (is_supported(value))
            continue;
        char *name = LLVMPrintTypeToString(LLVMTypeOf(value));
        cuda_refuse(e->t, at, "values of the type that LLVM calls %.80s are not supported", name);
        LLVMDisposeMessage(name);
    }
}

/* A value that stays in its block gets its variable only when that block is written. */
static void plan_value(emitter *e, LLVMValueRef at) {
    slot *own = slot_of(e, at);
    LLVMUseRef use = LLVMGetFirstUse(at);
    check_types(e, at);
    for (int i = 0; i < LLVMGetNumOperands(at); i++) {
        const slot *operand = slot_of(e, LLVMGetOperand(at, i));
        own->depth = MAX(own->depth, operand->is_inlined ? operand->depth + 1 : 0);
    }
    own->is_inlined = cuda_is_primitive(e->t, at, PRIMITIVE_PARAMETER) ||
                      (use && !LLVMGetNextUse(use) && stays_in_block(at) && cuda_is_pure(e, at) &&
                       own->depth < DEEPEST_EXPRESSION);
    if (!own->is_inlined && !stays_in_block(at) && !e->t->failed)
        own->variable = kernel_add_variable(e->b, e->kernel, NULL, cuda_type_of(LLVMTypeOf(at)), 0);
}

/* ---- Control flow ---- */

static kernel_label label_of(const emitter *e, LLVMBasicBlockRef block) {
    return slot_of(e, LLVMGetFirstInstruction(block))->label;
}

static LLVMValueRef incoming(LLVMValueRef phi, LLVMBasicBlockRef from) {
    unsigned i = 0;
    while (LLVMGetIncomingBlock(phi, i) != from)
        i++;
    return LLVMGetIncomingValue(phi, i);
}

/* All the values are pushed before any phi is set, since one may be another's value. */
static void emit_edge(emitter *e, LLVMBasicBlockRef from, LLVMBasicBlockRef to) {
    LLVMValueRef last = NULL;
    for (LLVMValueRef phi = LLVMGetFirstInstruction(to); LLVMIsAPHINode(phi);
         phi = LLVMGetNextInstruction(last = phi))
        if (incoming(phi, from) != phi)
            cuda_push(e, incoming(phi, from));
    for (LLVMValueRef phi = last; phi; phi = LLVMGetPreviousInstruction(phi))
        if (incoming(phi, from) != phi)
            kernel_emit_set(e->b, slot_of(e, phi)->variable);
    kernel_emit_jump(e->b, label_of(e, to));
}

/* Takes the edge if the bool on the stack is true. */
static void emit_edge_if(emitter *e, LLVMBasicBlockRef from, LLVMBasicBlockRef to) {
    if (!LLVMIsAPHINode(LLVMGetFirstInstruction(to))) {
        kernel_emit_jump_if(e->b, label_of(e, to));
        return;
    }
    kernel_label otherwise = kernel_add_label(e->b);
    kernel_emit(e->b, KERNEL_OP_NOT);
    kernel_emit_jump_if(e->b, otherwise);
    emit_edge(e, from, to);
    kernel_emit_label(e->b, otherwise);
}

static void emit_switch(emitter *e, LLVMValueRef at) {
    LLVMBasicBlockRef block = LLVMGetInstructionParent(at);
    kernel_type type = vm_unsigned(MAX(cuda_type_of(LLVMTypeOf(LLVMGetOperand(at, 0))), KERNEL_I8));
    for (unsigned i = 1; i < LLVMGetNumSuccessors(at); i++) {
        cuda_push_as(e, LLVMGetOperand(at, 0), type);
        kernel_emit_bits(e->b, type, LLVMConstIntGetZExtValue(LLVMGetOperand(at, 2 * i)));
        kernel_emit(e->b, KERNEL_OP_EQ);
        emit_edge_if(e, block, LLVMGetSuccessor(at, i));
    }
    emit_edge(e, block, LLVMGetSuccessor(at, 0));
}

/* Whether the edge is an early return past a barrier. The builder would make of that an `if` around
 * the barrier, which `check` lets no item skip; in a loop it makes a `break`, which is allowed. */
static bool returns_early(const emitter *e, LLVMValueRef branch, unsigned edge) {
    uint32_t place = cuda_find(&e->code, branch), first, latch;
    if (!LLVMIsAReturnInst(e->code.at[cuda_find_successor(&e->code, branch, edge)]) ||
        cuda_find_loop(&e->code, place, &first, &latch))
        return false;
    while (place < e->code.count && cuda_opcode_call(e->code.at[place]).op != KERNEL_OP_BARRIER)
        place++;
    return place < e->code.count;
}

static void emit_branch(emitter *e, LLVMValueRef at) {
    LLVMBasicBlockRef block = LLVMGetInstructionParent(at);
    cuda_push(e, LLVMGetCondition(at));
    bool is_swapped = returns_early(e, at, 1);
    if (is_swapped)
        kernel_emit(e->b, KERNEL_OP_NOT);
    if (is_swapped || returns_early(e, at, 0)) {
        kernel_emit_region(e->b, KERNEL_OP_IF);
        kernel_emit(e->b, KERNEL_OP_RETURN);
        kernel_emit(e->b, KERNEL_OP_END);
    } else {
        emit_edge_if(e, block, LLVMGetSuccessor(at, 0));
    }
    emit_edge(e, block, LLVMGetSuccessor(at, !is_swapped));
}

static void emit_terminator(emitter *e, LLVMValueRef at) {
    LLVMBasicBlockRef block = LLVMGetInstructionParent(at);
    switch (LLVMGetInstructionOpcode(at)) {
    case LLVMSwitch: emit_switch(e, at); break;
    case LLVMBr:
        if (LLVMIsConditional(at))
            emit_branch(e, at);
        else if (returns_early(e, at, 0))
            kernel_emit(e->b, KERNEL_OP_RETURN);
        else
            emit_edge(e, block, LLVMGetSuccessor(at, 0));
        break;
    case LLVMUnreachable:
        kernel_emit_int(e->b, KERNEL_BOOL, false);
        kernel_emit_string(e->b, KERNEL_OP_ASSERT, "the kernel reached code that it never may");
        kernel_emit(e->b, KERNEL_OP_RETURN);
        break;
    case LLVMRet: kernel_emit(e->b, KERNEL_OP_RETURN); break;
    default: cuda_refuse(e->t, at, "exceptions and computed gotos are not supported");
    }
}

/* ---- The kernel ---- */

static void set_line(emitter *e, LLVMValueRef at) {
    unsigned line = LLVMGetDebugLocLine(at), length;
    if (!line || line >= KERNEL_MAX_LINE)
        return;
    const char *name = LLVMGetDebugLocFilename(at, &length);
    char file[VM_MAX_STRING] = "";
    text_append(file, sizeof file, "%.*s", (int)length, name);
    kernel_builder_source(e->b, file);
    kernel_builder_line(e->b, (int)line);
}

static void emit_instruction(emitter *e, LLVMValueRef at) {
    slot *own = slot_of(e, at);
    if (!LLVMGetPreviousInstruction(at)) {
        kernel_emit_label(e->b, own->label);
        for (size_t i = 0; i < COUNT_OF(e->temporaries); i++)
            e->temporaries[i].used = 0;
    }
    if (own->is_inlined || LLVMIsAPHINode(at))
        return;
    set_line(e, at);
    if (LLVMIsATerminatorInst(at)) {
        emit_terminator(e, at);
        return;
    }
    cuda_emit_operation(e, at);
    kernel_type type = cuda_type_of(LLVMTypeOf(at));
    if (type && !own->variable.function && !own->variable.id)
        own->variable = cuda_temporary(e, type);
    if (type)
        kernel_emit_set(e->b, own->variable);
}

void cuda_emit_kernel(translation *t) {
    emitter e = {.t = t, .m = t->kernel->memory, .b = t->out, .code = cuda_list(t, t->function)};
    e.slots = ARENA_NEW(&t->memory, slot, e.code.count + 1);
    if (cuda_has_failed(t))
        return;
    set_line(&e, t->function);
    e.kernel = kernel_declare_kernel(e.b, t->kernel->name, t->options->fast_math);
    cuda_declare_parameters(&e);
    kernel_begin_body(e.b, e.kernel);
    for (uint32_t i = 0; i < e.code.count; i++) {
        plan_value(&e, e.code.at[i]);
        if (!LLVMGetPreviousInstruction(e.code.at[i]))
            e.slots[i].label = kernel_add_label(e.b);
    }
    for (uint32_t i = 0; i < e.code.count && !cuda_has_failed(t); i++)
        emit_instruction(&e, e.code.at[i]);
    kernel_end_body(e.b);
}
