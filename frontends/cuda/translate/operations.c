/* Writes arithmetic and calls. LLVM's integers have no sign, so each operation reads its operands
 * in the type that it needs. */
#include "frontends/cuda/translate/emitter.h"

#include "vm/opcode.h"

#include <sys/param.h>

typedef enum reading { AS_HELD, AS_SIGNED, AS_UNSIGNED } reading;

/* ---- Types ---- */

static kernel_type type_of(LLVMValueRef value) {
    return cuda_type_of(LLVMTypeOf(value));
}

/* The type to compute on the value in. */
static kernel_type working_type(LLVMValueRef value, reading sign) {
    kernel_type type = MAX(type_of(value), KERNEL_I8);
    return sign == AS_UNSIGNED && !vm_is_float(type) ? vm_unsigned(type) : type;
}

void cuda_convert(emitter *e, kernel_type from, kernel_type to) {
    if (from != to)
        kernel_emit_type(e->b, KERNEL_OP_CONVERT, to);
}

void cuda_reinterpret(emitter *e, kernel_type from, kernel_type to) {
    if (from != to)
        kernel_emit_type(
            e->b, vm_is_float(from) || vm_is_float(to) ? KERNEL_OP_BITCAST : KERNEL_OP_CONVERT, to);
}

static void apply_constant(emitter *e, kernel_op op, kernel_type type, uint64_t bits) {
    kernel_emit_bits(e->b, type, bits);
    kernel_emit(e->b, op);
}

void cuda_push_as(emitter *e, LLVMValueRef value, kernel_type type) {
    kernel_type held = type_of(value);
    cuda_push(e, value);
    if (vm_is_integer(held) || (held == KERNEL_BOOL && vm_is_signed(type))) {
        kernel_type read = working_type(value, vm_is_signed(type) ? AS_SIGNED : AS_UNSIGNED);
        uint64_t spare = 8 * kernel_type_size(read) - LLVMGetIntTypeWidth(LLVMTypeOf(value));
        cuda_convert(e, held, read);
        if (spare) {
            apply_constant(e, KERNEL_OP_SHL, read, spare);
            apply_constant(e, KERNEL_OP_SHR, read, spare);
        }
        held = read;
    }
    cuda_convert(e, held, type);
}

/* Turns what is on the stack into the instruction's value. */
static void finish(emitter *e, LLVMValueRef at, kernel_type computed) {
    if (type_of(at) == KERNEL_BOOL && computed != KERNEL_BOOL)
        apply_constant(e, KERNEL_OP_AND, computed, 1);
    cuda_convert(e, computed, type_of(at));
}

/* ---- Arithmetic ---- */

static void apply(emitter *e, LLVMValueRef at, kernel_op op, reading sign) {
    bool is_bitwise = op >= KERNEL_OP_AND && op <= KERNEL_OP_XOR;
    kernel_type type = is_bitwise ? type_of(at) : working_type(at, sign);
    for (int i = 0; i < vm_arity(op); i++) {
        if (sign == AS_HELD && type == type_of(at) && !(op == KERNEL_OP_SHL && i == 1))
            cuda_push(e, LLVMGetOperand(at, i));
        else
            cuda_push_as(e, LLVMGetOperand(at, i), type);
    }
    kernel_emit(e->b, op);
    finish(e, at, type);
}

static void compare_integers(emitter *e, LLVMValueRef at) {
    static const kernel_op orderings[] = {KERNEL_OP_GT, KERNEL_OP_GE, KERNEL_OP_LT, KERNEL_OP_LE};
    LLVMIntPredicate predicate = LLVMGetICmpPredicate(at);
    bool is_unsigned = predicate >= LLVMIntUGT && predicate <= LLVMIntULE;
    kernel_type type = working_type(LLVMGetOperand(at, 0), is_unsigned ? AS_UNSIGNED : AS_SIGNED);
    cuda_push_as(e, LLVMGetOperand(at, 0), type);
    cuda_push_as(e, LLVMGetOperand(at, 1), type);
    kernel_emit(e->b, predicate == LLVMIntEQ ? KERNEL_OP_EQ
                      : predicate == LLVMIntNE
                          ? KERNEL_OP_NE
                          : orderings[(predicate - LLVMIntUGT) % COUNT_OF(orderings)]);
}

static void test_floats(emitter *e, LLVMValueRef at, kernel_op op) {
    cuda_push(e, LLVMGetOperand(at, 0));
    cuda_push(e, LLVMGetOperand(at, 1));
    kernel_emit(e->b, op);
}

/* A predicate that holds for NaN is the opposite of one that does not. */
static void compare_floats(emitter *e, LLVMValueRef at) {
    static const kernel_op tests[][2] = {[LLVMRealOEQ] = {KERNEL_OP_EQ},
                                         [LLVMRealOGT] = {KERNEL_OP_GT},
                                         [LLVMRealOGE] = {KERNEL_OP_GE},
                                         [LLVMRealOLT] = {KERNEL_OP_LT},
                                         [LLVMRealOLE] = {KERNEL_OP_LE},
                                         [LLVMRealONE] = {KERNEL_OP_LT, KERNEL_OP_GT},
                                         [LLVMRealORD] = {KERNEL_OP_LT, KERNEL_OP_GE}};
    LLVMRealPredicate predicate = LLVMGetFCmpPredicate(at);
    bool opposite = predicate >= LLVMRealUNO;
    const kernel_op *either = tests[opposite ? LLVMRealPredicateTrue - predicate : predicate];
    if (either[0])
        test_floats(e, at, either[0]);
    else
        kernel_emit_int(e->b, KERNEL_BOOL, false);
    if (either[1]) {
        test_floats(e, at, either[1]);
        kernel_emit(e->b, KERNEL_OP_OR);
    }
    if (opposite)
        kernel_emit(e->b, KERNEL_OP_NOT);
}

static void cast(emitter *e, LLVMValueRef at, reading sign) {
    LLVMValueRef value = LLVMGetOperand(at, 0);
    kernel_type from = working_type(value, sign);
    kernel_type to = vm_is_float(from) ? working_type(at, sign) : from;
    if (type_of(value) == KERNEL_BOOL && sign == AS_UNSIGNED) {
        cuda_push(e, value);
        cuda_convert(e, KERNEL_BOOL, type_of(at));
        return;
    }
    cuda_push_as(e, value, from);
    cuda_convert(e, from, to);
    finish(e, at, to);
}

/* ---- LLVM's intrinsics ---- */

static const struct {
    const char *name;
    kernel_op op;
    reading sign;
} renamed[] = {
    {"fabs", KERNEL_OP_ABS, AS_HELD},           {"fmuladd", KERNEL_OP_FMA, AS_HELD},
    {"minnum", KERNEL_OP_FMIN, AS_HELD},        {"maxnum", KERNEL_OP_FMAX, AS_HELD},
    {"nearbyint", KERNEL_OP_RINT, AS_HELD},     {"roundeven", KERNEL_OP_RINT, AS_HELD},
    {"smin", KERNEL_OP_MIN, AS_SIGNED},         {"smax", KERNEL_OP_MAX, AS_SIGNED},
    {"umin", KERNEL_OP_MIN, AS_UNSIGNED},       {"umax", KERNEL_OP_MAX, AS_UNSIGNED},
    {"ctlz", KERNEL_OP_CLZ, AS_UNSIGNED},       {"cttz", KERNEL_OP_CTZ, AS_UNSIGNED},
    {"ctpop", KERNEL_OP_POPCOUNT, AS_UNSIGNED}, {"abs", KERNEL_OP_ABS, AS_SIGNED},
};

static bool is_intrinsic(LLVMValueRef call, const char *name) {
    const char *own = cuda_callee(call) + strlen("llvm.");
    return name && strncmp(own, name, strlen(name)) == 0 && strchr(".", own[strlen(name)]);
}

/* Reverses the order of fields of that many bits, by swapping halves, then quarters, and so on. */
static void reverse(emitter *e, LLVMValueRef call, uint64_t field) {
    kernel_type type = working_type(call, AS_UNSIGNED);
    kernel_variable bits = cuda_temporary(e, type);
    uint64_t width = 8 * kernel_type_size(type), mask = UINT64_MAX >> (64 - width);
    if (width != LLVMGetIntTypeWidth(LLVMTypeOf(call)))
        cuda_refuse(e->t, call, "only integers of 8, 16, 32 or 64 bits can be reversed");
    cuda_push_as(e, LLVMGetOperand(call, 0), type);
    for (uint64_t half = width / 2; half >= field; half /= 2) {
        mask = (mask ^ mask << half) & UINT64_MAX >> (64 - width);
        kernel_emit(e->b, KERNEL_OP_DUP);
        kernel_emit_set(e->b, bits);
        apply_constant(e, KERNEL_OP_AND, type, mask);
        apply_constant(e, KERNEL_OP_SHL, type, half);
        kernel_emit_get(e->b, bits);
        apply_constant(e, KERNEL_OP_SHR, type, half);
        apply_constant(e, KERNEL_OP_AND, type, mask);
        kernel_emit(e->b, KERNEL_OP_OR);
    }
    finish(e, call, type);
}

static bool is_rotation(LLVMValueRef call) {
    return (is_intrinsic(call, "fshl") || is_intrinsic(call, "fshr")) &&
           LLVMGetOperand(call, 0) == LLVMGetOperand(call, 1);
}

/* The classes that isnan, isinf and isfinite ask for. */
static kernel_op test_of_class(int64_t classes) {
    return classes == 0x3     ? KERNEL_OP_IS_NAN
           : classes == 0x204 ? KERNEL_OP_IS_INF
           : classes == 0x1f8 ? KERNEL_OP_IS_FINITE
                              : 0;
}

static bool emit_intrinsic(emitter *e, LLVMValueRef call) {
    for (size_t i = 0; i < COUNT_OF(renamed); i++)
        if (is_intrinsic(call, renamed[i].name))
            return apply(e, call, renamed[i].op, renamed[i].sign), true;
    for (int op = 0; op < VM_OPCODE_LIMIT; op++)
        if (vm_opcodes[op].domain == VM_DOMAIN_FLOAT && is_intrinsic(call, vm_opcodes[op].name))
            return apply(e, call, op, AS_HELD), true;
    if (is_intrinsic(call, "bswap") || is_intrinsic(call, "bitreverse")) {
        reverse(e, call, is_intrinsic(call, "bswap") ? 8 : 1);
    } else if (is_rotation(call)) {
        cuda_push(e, LLVMGetOperand(call, 0));
        cuda_push(e, LLVMGetOperand(call, 2));
        kernel_emit(e->b, is_intrinsic(call, "fshl") ? KERNEL_OP_ROTL : KERNEL_OP_ROTR);
    } else if (is_intrinsic(call, "is.fpclass") && test_of_class(cuda_constant(call, 1))) {
        cuda_push(e, LLVMGetOperand(call, 0));
        kernel_emit(e->b, test_of_class(cuda_constant(call, 1)));
    } else if (is_intrinsic(call, "trap") || is_intrinsic(call, "debugtrap")) {
        kernel_emit_int(e->b, KERNEL_BOOL, false);
        kernel_emit_string(e->b, KERNEL_OP_ASSERT, CUDA_TRAP);
    } else {
        return is_intrinsic(call, "assume");
    }
    return true;
}

/* ---- Opcodes by name ---- */

static kernel_type type_of_letter(char letter, kernel_type own) {
    static const kernel_type types[] = {
        ['b'] = KERNEL_BOOL, ['f'] = KERNEL_F32, ['h'] = KERNEL_U16,
        ['i'] = KERNEL_I64,  ['u'] = KERNEL_U32, ['w'] = KERNEL_U64};
    return letter == 'T' || letter == 'U' ? own : types[(int)letter];
}

static bool emit_opcode(emitter *e, LLVMValueRef call, opcode_call named) {
    const vm_opcode *row = &vm_opcodes[named.op];
    const char *results = strchr(row->effect, ':');
    unsigned first = row->operand == VM_OPERAND_ORDERING ? 2 : row->operand == VM_OPERAND_AXIS;
    if (!results || strchr(row->effect, 'A') || row->kind < VM_KIND_ID || strlen(results) > 2 ||
        LLVMGetNumArgOperands(call) != first + vm_arity(named.op) || !results[1] != !type_of(call))
        return false;
    for (unsigned i = 0; i < first; i++)
        if (!LLVMIsAConstantInt(LLVMGetOperand(call, i)))
            return false;
    kernel_type own = named.type            ? named.type
                      : *row->effect == 'T' ? type_of(LLVMGetOperand(call, first))
                                            : type_of(call);
    for (int i = 0; i < vm_arity(named.op); i++)
        cuda_push_as(e, LLVMGetOperand(call, first + i), type_of_letter(row->effect[i], own));
    switch (row->operand) {
    case VM_OPERAND_AXIS: kernel_emit_index(e->b, named.op, (int)cuda_constant(call, 0)); break;
    case VM_OPERAND_TYPE: kernel_emit_type(e->b, named.op, own); break;
    case VM_OPERAND_OPERATOR: kernel_emit_collective(e->b, named.op, named.combine); break;
    case VM_OPERAND_ORDERING:
        kernel_emit_ordered(e->b, named.op, (kernel_order)cuda_constant(call, 0),
                            (kernel_scope)cuda_constant(call, 1));
        break;
    default: kernel_emit(e->b, named.op);
    }
    if (results[1])
        cuda_convert(e, type_of_letter(results[1], own), type_of(call));
    return true;
}

/* ---- Primitives ---- */

static void emit_print(emitter *e, LLVMValueRef call) {
    bool is_record = cuda_constant(call, 0) < 0;
    char record[3 * VM_MAX_PRINTED + 1] = "";
    for (unsigned i = 1; i < LLVMGetNumArgOperands(call); i++) {
        LLVMValueRef value = LLVMGetOperand(call, i);
        text_append(record, sizeof record, i > 1 ? " {}" : "{}");
        bool is_float = vm_is_float(type_of(value));
        cuda_push_as(e, value, !is_record ? type_of(value) : is_float ? KERNEL_F64 : KERNEL_U64);
        if (is_record && is_float)
            cuda_reinterpret(e, KERNEL_F64, KERNEL_U64);
    }
    kernel_emit_string(e->b, KERNEL_OP_PRINT,
                       is_record ? record : e->t->strings.at[cuda_constant(call, 0)]);
}

static void emit_assert(emitter *e, LLVMValueRef call) {
    LLVMValueRef holds = LLVMGetOperand(call, 1);
    int64_t string = cuda_constant(call, 0);
    if (LLVMIsAConstantInt(holds) && !LLVMIsNull(holds))
        return;
    cuda_push(e, holds);
    kernel_emit_string(e->b, KERNEL_OP_ASSERT,
                       string < 0 ? CUDA_BAD_POINTER : e->t->strings.at[string]);
}

static void emit_call(emitter *e, LLVMValueRef call) {
    const translation *t = e->t;
    opcode_call named = cuda_opcode_call(call);
    if (cuda_is_primitive(t, call, PRIMITIVE_PARAMETER)) {
        const parameter *p = cuda_find_parameter(e, cuda_binding_of(call));
        kernel_emit_get(e->b, p->variable);
        cuda_convert(e, p->type, type_of(call));
    } else if (cuda_is_primitive(t, call, PRIMITIVE_ACCESS)) {
        cuda_emit_access(e, call);
    } else if (cuda_is_primitive(t, call, PRIMITIVE_FILL) ||
               cuda_is_primitive(t, call, PRIMITIVE_COPY)) {
        cuda_emit_block_access(e, call);
    } else if (cuda_is_primitive(t, call, PRIMITIVE_LOCATE)) {
        cuda_emit_locate(e, call);
    } else if (cuda_is_primitive(t, call, PRIMITIVE_BOUND)) {
        cuda_emit_bound(e, call);
    } else if (cuda_is_primitive(t, call, PRIMITIVE_ASSERT)) {
        emit_assert(e, call);
    } else if (cuda_is_primitive(t, call, PRIMITIVE_PRINT)) {
        emit_print(e, call);
    } else if (!(named.op ? emit_opcode(e, call, named) : emit_intrinsic(e, call))) {
        cuda_refuse(e->t, call, "the builtin that LLVM calls %s is not supported",
                    cuda_callee(call));
    }
}

/* ---- Instructions ---- */

bool cuda_is_pure(const emitter *e, LLVMValueRef at) {
    switch (LLVMGetInstructionOpcode(at)) {
    case LLVMUDiv:
    case LLVMSDiv:
    case LLVMURem:
    case LLVMSRem: return LLVMIsAConstantInt(LLVMGetOperand(at, 1));
    case LLVMCall:
        return cuda_calls(at, "llvm.") || cuda_is_pure_opcode(cuda_opcode_call(at).op) ||
               cuda_is_primitive(e->t, at, PRIMITIVE_PARAMETER);
    default: return true;
    }
}

void cuda_emit_operation(emitter *e, LLVMValueRef at) {
    switch (LLVMGetInstructionOpcode(at)) {
    case LLVMAdd:
    case LLVMFAdd: apply(e, at, KERNEL_OP_ADD, AS_HELD); break;
    case LLVMSub:
    case LLVMFSub: apply(e, at, KERNEL_OP_SUB, AS_HELD); break;
    case LLVMMul:
    case LLVMFMul: apply(e, at, KERNEL_OP_MUL, AS_HELD); break;
    case LLVMSDiv:
    case LLVMFDiv: apply(e, at, KERNEL_OP_DIV, AS_SIGNED); break;
    case LLVMUDiv: apply(e, at, KERNEL_OP_DIV, AS_UNSIGNED); break;
    case LLVMSRem: apply(e, at, KERNEL_OP_REM, AS_SIGNED); break;
    case LLVMURem: apply(e, at, KERNEL_OP_REM, AS_UNSIGNED); break;
    case LLVMFRem: apply(e, at, KERNEL_OP_FMOD, AS_HELD); break;
    case LLVMFNeg: apply(e, at, KERNEL_OP_NEG, AS_HELD); break;
    case LLVMAnd: apply(e, at, KERNEL_OP_AND, AS_HELD); break;
    case LLVMOr: apply(e, at, KERNEL_OP_OR, AS_HELD); break;
    case LLVMXor: apply(e, at, KERNEL_OP_XOR, AS_HELD); break;
    case LLVMShl: apply(e, at, KERNEL_OP_SHL, AS_HELD); break;
    case LLVMAShr: apply(e, at, KERNEL_OP_SHR, AS_SIGNED); break;
    case LLVMLShr: apply(e, at, KERNEL_OP_SHR, AS_UNSIGNED); break;
    case LLVMICmp: compare_integers(e, at); break;
    case LLVMFCmp: compare_floats(e, at); break;
    case LLVMZExt:
    case LLVMUIToFP:
    case LLVMFPToUI: cast(e, at, AS_UNSIGNED); break;
    case LLVMTrunc:
    case LLVMSExt:
    case LLVMSIToFP:
    case LLVMFPToSI:
    case LLVMFPExt:
    case LLVMFPTrunc: cast(e, at, AS_SIGNED); break;
    case LLVMBitCast:
    case LLVMFreeze:
        cuda_push(e, LLVMGetOperand(at, 0));
        cuda_reinterpret(e, type_of(LLVMGetOperand(at, 0)), type_of(at));
        break;
    case LLVMSelect:
        for (unsigned i = 1; i <= 3; i++)
            cuda_push(e, LLVMGetOperand(at, i % 3));
        kernel_emit(e->b, KERNEL_OP_SELECT);
        break;
    case LLVMFence:
        kernel_emit_ordered(e->b, KERNEL_OP_FENCE, cuda_order_of(LLVMGetOrdering(at)),
                            KERNEL_SCOPE_DEVICE);
        break;
    case LLVMCall: emit_call(e, at); break;
    default: cuda_refuse(e->t, at, "this operation is not supported");
    }
}
