/* One LLVM function from one widened function: regions become blocks, and their arguments and
 * results become phis. Every way of giving up a run goes to one block that returns. */
#include "fallback/llvm/emitter.h"

#include "fallback/jit/groups.h"
#include "support/error.h"
#include "vm/tiles/errands.h"

#include <assert.h>
#include <stddef.h>
#include <string.h>

enum { BUFFER_WORDS = VM_MAX_PARAMETERS + 1 };

typedef enum odds { EVEN_ODDS, SELDOM_TAKEN, MOSTLY_TAKEN } odds;

static void branch(const emitter *e, llvm_value condition, LLVMBasicBlockRef taken,
                   LLVMBasicBlockRef not_taken, odds chance) {
    llvm_value jump = llvm.LLVMBuildCondBr(e->builder, condition, taken, not_taken);
    if (chance == EVEN_ODDS)
        return;
    ir_type weight = ir_scalar(KERNEL_I32);
    LLVMMetadataRef fields[] = {
        llvm.LLVMMDStringInContext2(e->context, "branch_weights", strlen("branch_weights")),
        llvm.LLVMValueAsMetadata(emit_constant(e, weight, chance == SELDOM_TAKEN ? 1 : 1 << 20)),
        llvm.LLVMValueAsMetadata(emit_constant(e, weight, chance == SELDOM_TAKEN ? 1 << 20 : 1))};
    emit_metadata(e, jump, "prof", COUNT_OF(fields), fields);
}

static void give_up_unless(const emitter *e, llvm_value condition) {
    LLVMBasicBlockRef next = emit_block(e);
    branch(e, condition, next, e->give_up, MOSTLY_TAKEN);
    emit_continue_in(e, next);
}

static void give_up_if_zero(const emitter *e, llvm_value number) {
    give_up_unless(e, BUILD(e, ICmp, LLVMIntNE, number, emit_i64(e, 0)));
}

/* The parts of a value come one after another, all under one condition. */
static llvm_value emit_guard(emitter *e, ir_value v) {
    const ir_function *f = e->f;
    if (!e->guarded || ir_operand(f, e->guarded, 0) != ir_operand(f, v, 0) ||
        ir_at(f, e->guarded)->arm != ir_at(f, v)->arm)
        give_up_unless(e, emit_operand(e, v, 0));
    e->guarded = v;
    return emit_operand(e, v, 1);
}

/* ---- Regions ---- */

/* Makes the block for a LOOP or END, with a phi for each argument or result after it. */
static void prepare_block(emitter *e, ir_value marker) {
    LLVMBasicBlockRef current = llvm.LLVMGetInsertBlock(e->builder);
    e->blocks[marker] = emit_block(e);
    llvm.LLVMPositionBuilderAtEnd(e->builder, e->blocks[marker]);
    ir_value last = marker + ir_receiver_count(e->f, marker);
    for (ir_value v = marker + 1; v <= last; v++)
        e->values[v] = BUILD(e, Phi, emit_type(e, ir_type_of(e->f, v)));
    llvm.LLVMPositionBuilderAtEnd(e->builder, current);
}

static void pass_values(const emitter *e, ir_value v) {
    LLVMBasicBlockRef current = llvm.LLVMGetInsertBlock(e->builder);
    for (uint32_t i = ir_first_passed(e->f, v); i < ir_at(e->f, v)->count; i++)
        llvm.LLVMAddIncoming(e->values[ir_receiver(e->f, v, i)], &e->values[ir_operand(e->f, v, i)],
                             &current, 1);
}

static void open_region(emitter *e, ir_value v) {
    const ir_instruction *at = ir_at(e->f, v);
    prepare_block(e, ir_end(e->f, v));
    if (at->op == IR_LOOP) {
        prepare_block(e, v);
        pass_values(e, v);
        llvm.LLVMBuildBr(e->builder, e->blocks[v]);
        emit_continue_in(e, e->blocks[v]);
    } else if (at->op == IR_IF) {
        LLVMBasicBlockRef first_arm = emit_block(e);
        e->blocks[v] = emit_block(e);
        e->rare_depth += (at->flags & IR_RARE) != 0;
        branch(e, emit_operand(e, v, 0), first_arm, e->blocks[v],
               at->flags & IR_RARE ? SELDOM_TAKEN : EVEN_ODDS);
        emit_continue_in(e, first_arm);
    }
}

static void emit_structure(emitter *e, ir_value v) {
    const ir_instruction *at = ir_at(e->f, v);
    ir_value region = (ir_value)at->immediate;
    switch (at->op) {
    case IR_ARGUMENT:
    case IR_RESULT: break;
    case IR_ELSE:
        e->rare_depth -= (ir_at(e->f, region)->flags & IR_RARE) != 0;
        emit_continue_in(e, e->blocks[region]);
        break;
    case IR_END:
        emit_continue_in(e, e->blocks[v]);
        if (!(ir_at(e->f, region)->flags & IR_REACHED))
            llvm.LLVMBuildUnreachable(e->builder);
        break;
    default: open_region(e, v);
    }
}

static void emit_jump(const emitter *e, ir_value v) {
    ir_value region = ir_target(e->f, v);
    unsigned op = ir_at(e->f, v)->op;
    LLVMBasicBlockRef target = e->blocks[op == IR_REPEAT ? region : ir_end(e->f, region)];
    pass_values(e, v);
    if (op == IR_BREAK_IF) {
        LLVMBasicBlockRef next = emit_block(e);
        branch(e, emit_operand(e, v, 0), target, next, EVEN_ODDS);
        emit_continue_in(e, next);
    } else {
        llvm.LLVMBuildBr(e->builder, target);
    }
}

/* ---- The launch and the host ---- */

/* Calls the runtime with the instruction's site, and its operands as words in a buffer. */
static llvm_value call_with_operands(const emitter *e, ir_value v, void (*function)(void)) {
    for (uint32_t i = 0; i < ir_at(e->f, v)->count; i++) {
        ir_type type = emit_operand_type(e, v, i);
        llvm_value bits = emit_operand(e, v, i);
        if (type.lanes > 1)
            bits = emit_mask_bits(e, bits, type.lanes);
        else if (vm_is_float(type.element))
            bits = BUILD(e, BitCast, bits, emit_type(e, ir_scalar(vm_unsigned(type.element))));
        emit_store(e, BUILD(e, IntCast2, bits, emit_integer_type(e, 64, 1), false), e->buffers[0],
                   i * (int64_t)sizeof(uint64_t));
    }
    return EMIT_CALL(e, function, e->run, emit_i64(e, ir_at(e->f, v)->immediate), e->buffers[0]);
}

/* The scalar in the low bytes of a word. */
static llvm_value load_word(const emitter *e, kernel_type type, llvm_value words, uint64_t index) {
    llvm_value value = emit_load(e, emit_type(e, ir_scalar(vm_stored_as(type))), words,
                                 (int64_t)(index * sizeof(uint64_t)));
    return type == KERNEL_BOOL ? BUILD(e, IntCast2, value, emit_integer_type(e, 1, 1), false)
                               : value;
}

/* Calls one of fallback/jit/groups.h. */
static llvm_value call_for_group(const emitter *e, ir_value v, void (*function)(void)) {
    llvm_value arguments[4];
    for (uint32_t i = 0; i < ir_at(e->f, v)->count; i++)
        arguments[i] = emit_operand(e, v, i);
    llvm_value result = emit_call(e, function, ir_at(e->f, v)->count, arguments);
    return ir_type_of(e->f, v).element == KERNEL_BOOL
               ? BUILD(e, ICmp, LLVMIntNE, result, emit_i64(e, 0))
               : result;
}

static llvm_value call_errand(const emitter *e, uintptr_t address) {
    const vm_errand *errand = (const vm_errand *)address; /* NOLINT(performance-no-int-to-ptr) */
    EMIT_CALL(e, errand->run, emit_i64(e, address), e->words, emit_i64(e, 0),
              emit_address(e, e->run, emit_i64(e, offsetof(jit_run, foreseen))));
    return NULL;
}

/* An array that is chosen at run time goes without. The intrinsic's numbers mean: for reading, into
 * the second cache, of data. */
static llvm_value emit_prefetch(const emitter *e, ir_value v) {
    if (!ir_array(e->f, ir_operand(e->f, v, 0)))
        return NULL;
    llvm_value address = emit_accessed(e, v);
    if (ir_at(e->f, v)->op == IR_FORESEE) {
        EMIT_CALL(e, jit_foresee, e->run, address, emit_operand(e, v, 2), emit_operand(e, v, 3),
                  emit_operand(e, v, 4));
        return NULL;
    }
    ir_type i32 = ir_scalar(KERNEL_I32);
    LLVMTypeRef type = llvm.LLVMTypeOf(address);
    emit_intrinsic(e, "llvm.prefetch", 1, &type, 4,
                   (llvm_value[]){address, emit_constant(e, i32, 0), emit_constant(e, i32, 2),
                                  emit_constant(e, i32, 1)});
    return NULL;
}

static llvm_value emit_effect(const emitter *e, ir_value v) {
    const ir_instruction *at = ir_at(e->f, v);
    switch (at->op) {
    case IR_ANCHOR: return emit_operand(e, v, 0);
    case IR_PROGRESS:
        emit_store(e, emit_operand(e, v, 0), e->run,
                   (int64_t)(offsetof(jit_run, progress) + at->immediate * sizeof(int64_t)));
        return NULL;
    case IR_POLL: give_up_if_zero(e, EMIT_CALL(e, jit_poll, e->run)); return NULL;
    case IR_CHECK_RUN:
        give_up_if_zero(e, call_with_operands(e, v, (void (*)(void))jit_check_run));
        return NULL;
    case IR_STALL:
        give_up_if_zero(e, call_with_operands(e, v, (void (*)(void))jit_stall));
        return NULL;
    case IR_SLEEP:
        give_up_if_zero(e, call_with_operands(e, v, (void (*)(void))jit_sleep));
        return NULL;
    case IR_GROUP_ANY: return call_for_group(e, v, (void (*)(void))jit_group_any);
    case IR_FORESEE:
    case IR_PREFETCH: return emit_prefetch(e, v);
    case IR_ERRAND: return call_errand(e, at->immediate);
    case IR_BALLOT: return call_for_group(e, v, (void (*)(void))jit_ballot);
    case IR_RANK: return call_for_group(e, v, (void (*)(void))jit_rank);
    case IR_UPDATE: return emit_update(e, v);
    case IR_PRINT:
        give_up_if_zero(e, call_with_operands(e, v, (void (*)(void))jit_print));
        return NULL;
    case IR_CALL_HOST:
        give_up_if_zero(e, call_with_operands(e, v, (void (*)(void))jit_call_host));
        return at->type.element ? load_word(e, at->type.element, e->buffers[0], 0) : NULL;
    default: return emit_access(e, v);
    }
}

static llvm_value emit_across_lanes(const emitter *e, ir_value v) {
    unsigned op = ir_at(e->f, v)->op, lanes = emit_operand_type(e, v, 0).lanes;
    llvm_value bits = emit_mask_bits(e, emit_operand(e, v, 0), lanes);
    if (op == IR_ANY)
        return BUILD(e, ICmp, LLVMIntNE, bits, emit_i64(e, 0));
    if (op == IR_ALL)
        return BUILD(e, ICmp, LLVMIntEQ, bits, emit_i64(e, UINT64_MAX >> (64 - lanes)));
    LLVMTypeRef type = llvm.LLVMTypeOf(bits);
    return emit_intrinsic(e, "llvm.cttz", 1, &type, 2,
                          (llvm_value[]){bits, emit_constant(e, ir_scalar(KERNEL_BOOL), false)});
}

static llvm_value emit_zip(const emitter *e, ir_value v) {
    const ir_instruction *at = ir_at(e->f, v);
    llvm_value fields[3];
    assert(at->count > 1 && at->count <= COUNT_OF(fields));
    uint32_t picks[JIT_MAX_LANES];
    for (uint32_t i = 0; i < at->count; i++)
        fields[i] = emit_operand(e, v, i);
    for (uint32_t i = 0, place = at->immediate * at->type.lanes; i < at->type.lanes; i++, place++)
        picks[i] = place % at->count * at->type.lanes + place / at->count;
    return emit_pick(e, fields, at->count, picks, at->type.lanes);
}

/* LLVM has no portable shuffle by variables. Spelt out lane by lane, some abort its version 19. */
static llvm_value emit_variable_pick(const emitter *e, ir_value v) {
    ir_type numbers = emit_operand_type(e, v, 1);
    unsigned size = kernel_type_size(numbers.element), bits = 8 * size * numbers.lanes;
    char name[40];
    snprintf(name, sizeof name, "llvm.x86.avx512.permvar.%ci.%u", "qhsd"[__builtin_ctz(size)],
             bits);
    llvm_value operands[] = {BUILD(e, BitCast, emit_operand(e, v, 0), emit_type(e, numbers)),
                             emit_operand(e, v, 1)};
    llvm_value picked = emit_intrinsic(e, size == 4 && bits == 256 ? "llvm.x86.avx2.permd" : name,
                                       0, NULL, 2, operands);
    return BUILD(e, BitCast, picked, emit_type(e, ir_type_of(e->f, v)));
}

static llvm_value emit_pure(const emitter *e, ir_value v) {
    const ir_instruction *at = ir_at(e->f, v);
    switch (at->op) {
    case IR_CONST: return emit_constant(e, at->type, at->immediate);
    case IR_RAMP: return emit_sequence(e, at->type, 0, at->immediate);
    case IR_WORD: return load_word(e, at->type.element, e->words, at->immediate);
    case IR_GROUP:
    case IR_ID: return load_word(e, KERNEL_I64, e->run, at->immediate);
    case IR_LIMIT:
        return load_word(e, KERNEL_I64, e->run,
                         offsetof(jit_run, limit) / sizeof(int64_t) + at->immediate);
    case IR_EXTRACT: {
        llvm_value vector = emit_operand(e, v, 0);
        if (at->type.element == KERNEL_BOOL)
            vector = emit_to_i1(e, vector, emit_operand_type(e, v, 0).lanes);
        return BUILD(e, ExtractElement, vector, emit_operand(e, v, 1));
    }
    case IR_AFTER: return emit_operand(e, v, 1);
    case IR_TRUNCATE:
        return BUILD(e, Freeze,
                     BUILD(e, Cast, LLVMFPToSI, emit_operand(e, v, 0), emit_type(e, at->type)));
    case IR_ADD_CAPPED:
        return emit_intrinsic(e, "llvm.uadd.sat", 1, (LLVMTypeRef[]){emit_type(e, at->type)}, 2,
                              (llvm_value[]){emit_operand(e, v, 0), emit_operand(e, v, 1)});
    case IR_PICK: return emit_variable_pick(e, v);
    case IR_ZIP: return emit_zip(e, v);
    case IR_ROTATE:
        return BUILD(e, ShuffleVector, emit_operand(e, v, 0), emit_operand(e, v, 0),
                     emit_sequence(e, (ir_type){KERNEL_I32, at->type.lanes}, at->immediate, 1));
    case IR_INSERT:
        return BUILD(e, InsertElement, emit_operand(e, v, 0), emit_operand(e, v, 1),
                     emit_i64(e, at->immediate));
    case IR_SPLAT: {
        llvm_value lanes = emit_splat(e, emit_operand(e, v, 0), at->type.lanes);
        return at->type.element == KERNEL_BOOL ? emit_from_i1(e, lanes, at->type.lanes) : lanes;
    }
    case IR_ANY:
    case IR_ALL:
    case IR_FIRST: return emit_across_lanes(e, v);
    default: return emit_arithmetic(e, v);
    }
}

static void emit_instruction(emitter *e, ir_value v) {
    unsigned op = ir_at(e->f, v)->op;
    switch (ir_class_of(op)) {
    case IR_CLASS_PURE: e->values[v] = emit_pure(e, v); break;
    case IR_CLASS_READ: e->values[v] = emit_access(e, v); break;
    case IR_CLASS_EFFECT: e->values[v] = emit_effect(e, v); break;
    case IR_CLASS_STRUCTURE: emit_structure(e, v); break;
    case IR_CLASS_CHECK: e->values[v] = emit_guard(e, v); break;
    case IR_CLASS_JUMP:
        if (op != IR_TRAP) {
            emit_jump(e, v);
            break;
        }
        call_with_operands(e, v, (void (*)(void))jit_trap);
        llvm.LLVMBuildBr(e->builder, e->give_up);
    }
}

static void begin_function(emitter *e, const char *name) {
    LLVMTypeRef pointer = emit_pointer_type(e, 1), parameters[] = {pointer, pointer};
    e->function = llvm.LLVMAddFunction(
        e->module, name,
        llvm.LLVMFunctionType(llvm.LLVMVoidTypeInContext(e->context), parameters, 2, false));
    unsigned no_unwind = llvm.LLVMGetEnumAttributeKindForName("nounwind", strlen("nounwind"));
    llvm.LLVMAddAttributeAtIndex(e->function, (LLVMAttributeIndex)LLVMAttributeFunctionIndex,
                                 llvm.LLVMCreateEnumAttribute(e->context, no_unwind, 0));
    e->words = llvm.LLVMGetParam(e->function, 0);
    e->run = llvm.LLVMGetParam(e->function, 1);
    LLVMBasicBlockRef entry = emit_block(e);
    e->give_up = emit_block(e);
    llvm.LLVMPositionBuilderAtEnd(e->builder, e->give_up);
    llvm.LLVMBuildRetVoid(e->builder);

    llvm.LLVMPositionBuilderAtEnd(e->builder, entry);
    for (size_t i = 0; i < COUNT_OF(e->buffers); i++) {
        e->buffers[i] = BUILD(e, ArrayAlloca, emit_integer_type(e, 64, 1),
                              emit_i64(e, i ? JIT_MAX_LANES : BUFFER_WORDS));
        llvm.LLVMSetAlignment(e->buffers[i], vm_vector_bytes(vm_cpu_isa()));
    }
    const vm_function *kernel = e->f->context->kernel;
    for (uint32_t i = 0; i < kernel->parameter_count; i++)
        if (kernel->variables.at[i].type.rank)
            e->arrays[i + 1] = emit_load(e, pointer, e->words,
                                         kernel->variables.at[i].word * (int64_t)sizeof(uint64_t));
}

kernel_status llvm_emit(const ir_function *f, LLVMModuleRef module, const char *name) {
    arena *memory = &f->context->memory;
    emitter e = {.f = f,
                 .module = module,
                 .context = llvm.LLVMGetModuleContext(module),
                 .values = ARENA_NEW(memory, llvm_value, f->code.count),
                 .arrays = ARENA_NEW(memory, llvm_value, f->context->kernel->parameter_count + 1),
                 .blocks = ARENA_NEW(memory, LLVMBasicBlockRef, f->code.count)};
    if (memory->failed)
        return error_out_of_memory();
    e.builder = llvm.LLVMCreateBuilderInContext(e.context);
    begin_function(&e, name);
    for (ir_value v = 1; v < f->code.count; v++)
        emit_instruction(&e, v);
    if (!llvm.LLVMGetBasicBlockTerminator(llvm.LLVMGetInsertBlock(e.builder)))
        llvm.LLVMBuildRetVoid(e.builder);
    llvm.LLVMDisposeBuilder(e.builder);
    return KERNEL_OK;
}
