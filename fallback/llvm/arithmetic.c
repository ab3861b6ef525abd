/* The bytecode's arithmetic in LLVM's terms, with everything that LLVM leaves undefined pinned
 * down. */
#include "fallback/llvm/emitter.h"

#include "vm/arithmetic.h"

#include <math.h>

typedef struct operation {
    kernel_op op;
    ir_type type, to; /* of the first operand, and of the result */
    llvm_value a, b, c;
} operation;

/* Fast math never includes "no NaN" or "no infinity": those make poison, which could skip a check.
 */
static llvm_value relaxed(const emitter *e, llvm_value value) {
    if (e->f->context->kernel->fast_math && llvm.LLVMCanValueUseFastMathFlags(value))
        llvm.LLVMSetFastMathFlags(value, LLVMFastMathAllowContract | LLVMFastMathAllowReciprocal |
                                             LLVMFastMathApproxFunc | LLVMFastMathNoSignedZeros);
    return value;
}

static llvm_value intrinsic(const emitter *e, const char *name, unsigned count,
                            const operation *o) {
    LLVMTypeRef type = emit_type(e, o->type);
    return emit_intrinsic(e, name, 1, &type, count, (llvm_value[]){o->a, o->b, o->c});
}

/* An intrinsic whose second argument, false, asks for a defined result at the edge. */
static llvm_value defined_intrinsic(const emitter *e, const char *name, operation o) {
    o.b = emit_constant(e, ir_scalar(KERNEL_BOOL), false);
    return intrinsic(e, name, 2, &o);
}

/* Gives LLVM's i1. */
static llvm_value compare(const emitter *e, kernel_op op, kernel_type type, llvm_value a,
                          llvm_value b) {
    static const struct {
        LLVMRealPredicate real;
        LLVMIntPredicate with_sign, without_sign;
    } predicates[] = {
        [KERNEL_OP_EQ] = {LLVMRealOEQ, LLVMIntEQ, LLVMIntEQ},
        [KERNEL_OP_NE] = {LLVMRealUNE, LLVMIntNE, LLVMIntNE},
        [KERNEL_OP_LT] = {LLVMRealOLT, LLVMIntSLT, LLVMIntULT},
        [KERNEL_OP_LE] = {LLVMRealOLE, LLVMIntSLE, LLVMIntULE},
    };
    if (vm_is_float(type))
        return BUILD(e, FCmp, predicates[op].real, a, b);
    return BUILD(e, ICmp,
                 vm_is_signed(type) ? predicates[op].with_sign : predicates[op].without_sign, a, b);
}

/* Calls the interpreter's own routine, through memory: the call would spill every vector anyway. */
static llvm_value call_routine(const emitter *e, const operation *o) {
    llvm_value operands[] = {o->a, o->b, o->c};
    for (size_t i = 0; i < COUNT_OF(operands) && operands[i]; i++)
        emit_store(e, operands[i], e->buffers[1 + i], 0);
    EMIT_CALL(
        e, vm_find_routine(o->op, o->type.element, o->to.element, e->f->context->kernel->fast_math),
        e->buffers[0], e->buffers[1], e->buffers[2], e->buffers[3], emit_i64(e, o->type.lanes));
    return emit_load(e, emit_type(e, o->to), e->buffers[0], 0);
}

/* SSE2 has no instruction for these, and LLVM would call the C library lane by lane. */
static llvm_value beyond_sse2(const emitter *e, const char *name, const operation *o) {
    return vm_cpu_isa() == VM_SSE2 ? call_routine(e, o) : intrinsic(e, name, vm_arity(o->op), o);
}

static llvm_value float_operation(const emitter *e, const operation *o) {
    llvm_value a = o->a, b = o->b;
    switch (o->op) {
    case KERNEL_OP_ADD: return relaxed(e, BUILD(e, FAdd, a, b));
    case KERNEL_OP_SUB: return relaxed(e, BUILD(e, FSub, a, b));
    case KERNEL_OP_MUL: return relaxed(e, BUILD(e, FMul, a, b));
    case KERNEL_OP_DIV: return relaxed(e, BUILD(e, FDiv, a, b));
    case KERNEL_OP_NEG: return relaxed(e, BUILD(e, FNeg, a));
    case KERNEL_OP_SQRT: return relaxed(e, intrinsic(e, "llvm.sqrt", 1, o));
    case KERNEL_OP_ABS: return intrinsic(e, "llvm.fabs", 1, o);
    case KERNEL_OP_COPYSIGN: return intrinsic(e, "llvm.copysign", 2, o);
    case KERNEL_OP_MIN: return BUILD(e, Select, BUILD(e, FCmp, LLVMRealOLT, b, a), b, a);
    case KERNEL_OP_MAX: return BUILD(e, Select, BUILD(e, FCmp, LLVMRealOGT, b, a), b, a);
    case KERNEL_OP_FMA: return beyond_sse2(e, "llvm.fma", o);
    case KERNEL_OP_FLOOR: return beyond_sse2(e, "llvm.floor", o);
    case KERNEL_OP_CEIL: return beyond_sse2(e, "llvm.ceil", o);
    case KERNEL_OP_TRUNC: return beyond_sse2(e, "llvm.trunc", o);
    case KERNEL_OP_RINT: return beyond_sse2(e, "llvm.rint", o);
    default: return call_routine(e, o);
    }
}

/* Divides by 1 in place of 0 and -1, at which the processor would trap. */
static llvm_value divide(const emitter *e, const operation *o) {
    if (o->type.lanes > 1 && !llvm.LLVMIsConstant(o->b))
        return call_routine(e, o); /* as quick as going lane by lane here, and much shorter */
    bool with_sign = vm_is_signed(o->type.element);
    llvm_value zero = emit_constant(e, o->type, 0), one = emit_constant(e, o->type, 1);
    llvm_value awkward = with_sign ? BUILD(e, ICmp, LLVMIntULE, BUILD(e, Add, o->b, one), one)
                                   : BUILD(e, ICmp, LLVMIntEQ, o->b, zero);
    llvm_value divisor = BUILD(e, Select, awkward, one, o->b);
    if (o->op == KERNEL_OP_REM)
        return BUILD(e, BinOp, with_sign ? LLVMSRem : LLVMURem, o->a, divisor);
    llvm_value instead = BUILD(e, And, BUILD(e, Neg, o->a), o->b); /* 0, or -a */
    return BUILD(e, Select, awkward, instead,
                 BUILD(e, BinOp, with_sign ? LLVMSDiv : LLVMUDiv, o->a, divisor));
}

static llvm_value low_half(const emitter *e, ir_type type, llvm_value word) {
    return BUILD(e, And, word, emit_constant(e, type, UINT32_MAX));
}

static llvm_value high_half(const emitter *e, ir_type type, llvm_value word) {
    return BUILD(e, LShr, word, emit_constant(e, type, 32));
}

/* Vectors have no product of 128 bits, so this is long multiplication by halves. */
static llvm_value multiply_halves(const emitter *e, const operation *o) {
    ir_type t = o->type;
    llvm_value a[] = {low_half(e, t, o->a), high_half(e, t, o->a)};
    llvm_value b[] = {low_half(e, t, o->b), high_half(e, t, o->b)};
    llvm_value first =
        BUILD(e, Add, BUILD(e, Mul, a[1], b[0]), high_half(e, t, BUILD(e, Mul, a[0], b[0])));
    llvm_value second = BUILD(e, Add, BUILD(e, Mul, a[0], b[1]), low_half(e, t, first));
    llvm_value high = BUILD(e, Add, BUILD(e, Mul, a[1], b[1]),
                            BUILD(e, Add, high_half(e, t, first), high_half(e, t, second)));
    if (!vm_is_signed(t.element))
        return high;
    llvm_value sign = emit_constant(e, t, 63); /* read as unsigned, a negative is 2^64 too great */
    high = BUILD(e, Sub, high, BUILD(e, And, BUILD(e, BinOp, LLVMAShr, o->a, sign), o->b));
    return BUILD(e, Sub, high, BUILD(e, And, BUILD(e, BinOp, LLVMAShr, o->b, sign), o->a));
}

static llvm_value multiply_high(const emitter *e, const operation *o) {
    unsigned bits = 8 * kernel_type_size(o->type.element);
    if (bits == 64 && o->type.lanes > 1)
        return multiply_halves(e, o);
    bool with_sign = vm_is_signed(o->type.element);
    LLVMTypeRef twice = emit_integer_type(e, 2 * bits, o->type.lanes);
    llvm_value product = BUILD(e, Mul, BUILD(e, IntCast2, o->a, twice, with_sign),
                               BUILD(e, IntCast2, o->b, twice, with_sign));
    llvm_value count = BUILD(e, IntCast2, emit_constant(e, o->type, bits), twice, false);
    return BUILD(e, IntCast2, BUILD(e, LShr, product, count), emit_type(e, o->type), false);
}

static llvm_value shift(const emitter *e, LLVMOpcode opcode, const operation *o) {
    llvm_value most = emit_constant(e, o->type, 8 * kernel_type_size(o->type.element) - 1);
    return BUILD(e, BinOp, opcode, o->a, BUILD(e, And, o->b, most));
}

static llvm_value integer_operation(const emitter *e, const operation *o) {
    llvm_value a = o->a, b = o->b;
    bool with_sign = vm_is_signed(o->type.element);
    switch (o->op) {
    case KERNEL_OP_ADD: return BUILD(e, Add, a, b);
    case KERNEL_OP_SUB: return BUILD(e, Sub, a, b);
    case KERNEL_OP_MUL: return BUILD(e, Mul, a, b);
    case KERNEL_OP_NEG: return BUILD(e, Neg, a);
    case KERNEL_OP_AND: return BUILD(e, And, a, b);
    case KERNEL_OP_OR: return BUILD(e, Or, a, b);
    case KERNEL_OP_XOR: return BUILD(e, Xor, a, b);
    case KERNEL_OP_NOT: return BUILD(e, Not, a);
    case KERNEL_OP_DIV:
    case KERNEL_OP_REM: return divide(e, o);
    case KERNEL_OP_MUL_HIGH: return multiply_high(e, o);
    case KERNEL_OP_SHL: return shift(e, LLVMShl, o);
    case KERNEL_OP_SHR: return shift(e, with_sign ? LLVMAShr : LLVMLShr, o);
    case KERNEL_OP_ROTL:
        return intrinsic(e, "llvm.fshl", 3, &(operation){.type = o->type, .a = a, a, b});
    case KERNEL_OP_MIN: return intrinsic(e, with_sign ? "llvm.smin" : "llvm.umin", 2, o);
    case KERNEL_OP_MAX: return intrinsic(e, with_sign ? "llvm.smax" : "llvm.umax", 2, o);
    case KERNEL_OP_ABS: return with_sign ? defined_intrinsic(e, "llvm.abs", *o) : a;
    case KERNEL_OP_CLZ: return defined_intrinsic(e, "llvm.ctlz", *o);
    case KERNEL_OP_POPCOUNT: return intrinsic(e, "llvm.ctpop", 1, o);
    default: return call_routine(e, o);
    }
}

/* ---- Conversions ---- */

/* Before AVX-512, x86 converts 64-bit integers one lane at a time. Their halves convert together:
 * in the low bits of a power of two, an integer reads as a float that is greater by that power. */
static bool converts_by_halves(ir_type integer) {
    return kernel_type_size(integer.element) == 8 && integer.lanes > 1 &&
           (vm_cpu_isa() == VM_AVX2 || vm_cpu_isa() == VM_SSE2);
}

static llvm_value real(const emitter *e, ir_type type, double value) {
    return emit_constant(e, type, vm_float_bits(KERNEL_F64, value));
}

static llvm_value halves_to_f64(const emitter *e, ir_type type, llvm_value a) {
    ir_type f64 = {KERNEL_F64, type.lanes};
    double offset = vm_is_signed(type.element) ? 0x1p63 : 0; /* which makes the high half natural */
    llvm_value high = BUILD(e, Xor, high_half(e, type, a), real(e, type, 0x1p84 + offset));
    llvm_value low = BUILD(e, Or, low_half(e, type, a), real(e, type, 0x1p52));
    high = BUILD(e, FSub, BUILD(e, BitCast, high, emit_type(e, f64)),
                 real(e, f64, 0x1p84 + offset + 0x1p52));
    return BUILD(e, FAdd, high, BUILD(e, BitCast, low, emit_type(e, f64)));
}

/* For an f64 in the type's range. The high half is rounded, so the low one has a sign. */
static llvm_value f64_to_halves(const emitter *e, ir_type type, llvm_value a) {
    ir_type f64 = {KERNEL_F64, type.lanes};
    llvm_value whole = intrinsic(e, "llvm.trunc", 1, &(operation){.type = f64, .a = a});
    llvm_value high = BUILD(e, FAdd, whole, real(e, f64, 0x1.8p84));
    llvm_value low = BUILD(e, FSub, whole, BUILD(e, FSub, high, real(e, f64, 0x1.8p84 + 0x1.8p52)));
    high = BUILD(e, BinOp, LLVMShl, BUILD(e, BitCast, high, emit_type(e, type)),
                 emit_constant(e, type, 32));
    low = BUILD(e, Sub, BUILD(e, BitCast, low, emit_type(e, type)), real(e, type, 0x1.8p52));
    return BUILD(e, Add, high, low);
}

/* Where an f64 would round the integer, gathers the bits that it lacks into the lowest that it has.
 * The f64 is then exact, and rounds to the same f32 as the integer. */
static llvm_value with_sticky_bit(const emitter *e, ir_type type, llvm_value a) {
    llvm_value lacked = emit_constant(e, type, 0x7ff);
    llvm_value carry = BUILD(e, Add, BUILD(e, And, a, lacked), lacked);
    llvm_value gathered = BUILD(e, And, BUILD(e, Or, a, carry), BUILD(e, Not, lacked));
    uint64_t offset = (uint64_t)vm_is_signed(type.element) << 52;
    llvm_value top = BUILD(e, LShr, BUILD(e, Add, a, emit_constant(e, type, offset)),
                           emit_constant(e, type, 53));
    return BUILD(e, Select, BUILD(e, ICmp, LLVMIntEQ, top, emit_constant(e, type, 0)), a, gathered);
}

/* NEON converts vectors of 64-bit integers only to f64, and LLVM 19 would round twice for f32. */
static llvm_value integer_to_float(const emitter *e, ir_type type, llvm_value a, ir_type to) {
    LLVMOpcode cast = vm_is_signed(type.element) ? LLVMSIToFP : LLVMUIToFP;
    if (kernel_type_size(type.element) < 8 || type.lanes == 1 || vm_cpu_isa() == VM_AVX512)
        return BUILD(e, Cast, cast, a, emit_type(e, to));
    if (to.element == KERNEL_F32)
        a = with_sticky_bit(e, type, a);
    a = converts_by_halves(type)
            ? halves_to_f64(e, type, a)
            : BUILD(e, Cast, cast, a, emit_type(e, (ir_type){KERNEL_F64, to.lanes}));
    return BUILD(e, FPCast, a, emit_type(e, to));
}

/* Right only for what is in range. SSE2 has no instruction to truncate. */
static llvm_value float_to_integer(const emitter *e, llvm_value a, ir_type to) {
    if (converts_by_halves(to) && vm_cpu_isa() != VM_SSE2)
        return f64_to_halves(e, to,
                             BUILD(e, FPCast, a, emit_type(e, (ir_type){KERNEL_F64, to.lanes})));
    return BUILD(e, Cast, vm_is_signed(to.element) ? LLVMFPToSI : LLVMFPToUI, a, emit_type(e, to));
}

/* LLVM's own saturating conversion goes lane by lane on x86. */
static llvm_value saturate(const emitter *e, const operation *o) {
    bool with_sign = vm_is_signed(o->to.element);
    int bits = 8 * (int)kernel_type_size(o->to.element) - with_sign;
    uint64_t largest = UINT64_MAX >> (64 - bits);
    kernel_type from = o->type.element;
    llvm_value above = emit_constant(e, o->type, vm_float_bits(from, ldexp(1, bits)));
    llvm_value below =
        emit_constant(e, o->type, vm_float_bits(from, with_sign ? -ldexp(1, bits) : 0));
    llvm_value result = float_to_integer(e, o->a, o->to);
    result = BUILD(e, Select, BUILD(e, FCmp, LLVMRealOGE, o->a, above),
                   emit_constant(e, o->to, largest), result);
    result = BUILD(e, Select, BUILD(e, FCmp, LLVMRealOLE, o->a, below),
                   emit_constant(e, o->to, ~largest), result);
    return BUILD(e, Select, BUILD(e, FCmp, LLVMRealUNO, o->a, o->a), emit_constant(e, o->to, 0),
                 result);
}

static llvm_value convert(const emitter *e, const operation *o) {
    kernel_type from = o->type.element, to = o->to.element;
    LLVMTypeRef type = emit_type(e, o->to);
    if (to == KERNEL_BOOL)
        return emit_from_i1(e, compare(e, KERNEL_OP_NE, from, o->a, emit_constant(e, o->type, 0)),
                            o->to.lanes);
    if (vm_is_float(from))
        return vm_is_float(to) ? BUILD(e, FPCast, o->a, type) : saturate(e, o);
    llvm_value a = from == KERNEL_BOOL ? emit_to_i1(e, o->a, o->to.lanes) : o->a;
    return vm_is_float(to) ? integer_to_float(e, o->type, a, o->to)
                           : BUILD(e, IntCast2, a, type, vm_is_signed(from));
}

llvm_value emit_arithmetic(const emitter *e, ir_value v) {
    const ir_instruction *at = ir_at(e->f, v);
    operation o = {at->op,
                   emit_operand_type(e, v, 0),
                   at->type,
                   emit_operand(e, v, 0),
                   at->count > 1 ? emit_operand(e, v, 1) : NULL,
                   at->count > 2 ? emit_operand(e, v, 2) : NULL};
    switch (o.op) {
    case KERNEL_OP_EQ:
    case KERNEL_OP_NE:
    case KERNEL_OP_LT:
    case KERNEL_OP_LE:
        return emit_from_i1(e, compare(e, o.op, o.type.element, o.a, o.b), o.to.lanes);
    case KERNEL_OP_SELECT: return BUILD(e, Select, emit_to_i1(e, o.c, o.to.lanes), o.a, o.b);
    case KERNEL_OP_CONVERT: return convert(e, &o);
    case KERNEL_OP_BITCAST: return BUILD(e, BitCast, o.a, emit_type(e, o.to));
    default: return vm_is_float(o.type.element) ? float_operation(e, &o) : integer_operation(e, &o);
    }
}
