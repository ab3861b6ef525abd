/* Makes indices what the back ends understand best: 64-bit sums of global ids and loop counters.
 *
 * C computes them in `int`, where overflow is undefined, so such a sum may as well be wide. Only
 * what leads to an index is widened, and a program whose data overflows still sees it wrap. */
#include "frontends/cuda/translate/translation.h"

enum { DEEPEST_SUM = 24 };

/* ---- Global ids ---- */

/* The axis if the value is that query, perhaps narrowed, and otherwise -1. */
static int64_t axis_of(LLVMValueRef value, kernel_op query) {
    while (LLVMIsATruncInst(value) || LLVMIsAZExtInst(value) || LLVMIsASExtInst(value)) {
        value = LLVMGetOperand(value, 0);
        if (LLVMGetIntTypeWidth(LLVMTypeOf(value)) < 32)
            return -1;
    }
    bool is_query =
        cuda_opcode_call(value).op == query && LLVMIsAConstantInt(LLVMGetOperand(value, 0));
    return is_query ? cuda_constant(value, 0) : -1;
}

static bool is(LLVMValueRef value, LLVMOpcode opcode) {
    return LLVMIsAInstruction(value) && LLVMGetInstructionOpcode(value) == opcode;
}

/* The axis if the value is blockIdx * blockDim, and otherwise -1. */
static int64_t axis_of_block_start(LLVMValueRef value) {
    for (unsigned side = 0; side < 2 && is(value, LLVMMul); side++) {
        int64_t axis = axis_of(LLVMGetOperand(value, side), KERNEL_OP_GROUP_ID);
        if (axis >= 0 && axis == axis_of(LLVMGetOperand(value, !side), KERNEL_OP_GROUP_SIZE))
            return axis;
    }
    return -1;
}

static LLVMValueRef query(translation *t, const char *name, int64_t axis) {
    LLVMValueRef function = LLVMGetNamedFunction(t->ir, name), argument = cuda_i32(t, axis);
    if (!function)
        function = LLVMAddFunction(t->ir, name, LLVMFunctionType(t->i64, &t->i32, 1, false));
    LLVMValueRef call = cuda_call(t, function, t->i64, &argument, 1);
    cuda_mark_pure(t, call);
    return call;
}

/* The sum is the id less the offset, which a CUDA launch never has. */
static void find_global_id(translation *t, LLVMValueRef sum) {
    for (unsigned side = 0; side < 2; side++) {
        int64_t axis = axis_of(LLVMGetOperand(sum, side), KERNEL_OP_LOCAL_ID);
        if (axis < 0 || axis != axis_of_block_start(LLVMGetOperand(sum, !side)))
            continue;
        LLVMPositionBuilderBefore(t->build, sum);
        LLVMValueRef id = query(t, "__kc_global_id", axis);
        if (t->options->standalone)
            id = LLVMBuildSub(t->build, id, query(t, "__kc_global_offset", axis), "");
        LLVMReplaceAllUsesWith(sum, LLVMBuildIntCast2(t->build, id, LLVMTypeOf(sum), true, ""));
        return;
    }
}

/* ---- Widening ---- */

typedef struct widener {
    translation *t;
    listing code;
    LLVMValueRef *twins; /* by instruction: its value in 64 bits */
} widener;

static LLVMValueRef widen(widener *w, LLVMValueRef value, int depth);

static LLVMValueRef widen_phi(widener *w, LLVMValueRef phi, LLVMValueRef *twin, int depth) {
    LLVMPositionBuilderBefore(w->t->build, phi);
    *twin = LLVMBuildPhi(w->t->build, w->t->i64, "");
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
        LLVMValueRef value = widen(w, LLVMGetIncomingValue(phi, i), depth + 1);
        LLVMAddIncoming(*twin, &value, &(LLVMBasicBlockRef){LLVMGetIncomingBlock(phi, i)}, 1);
    }
    return *twin;
}

static bool cannot_overflow(LLVMValueRef value) {
    return (is(value, LLVMAdd) || is(value, LLVMSub) || is(value, LLVMMul)) && LLVMGetNSW(value);
}

static LLVMValueRef widen(widener *w, LLVMValueRef value, int depth) {
    translation *t = w->t;
    uint32_t place = cuda_find(&w->code, value);
    if (place == w->code.count)
        return LLVMBuildSExt(t->build, value, t->i64, ""); /* a constant, which this folds */
    LLVMValueRef *twin = &w->twins[place];
    if (*twin)
        return *twin;
    if (depth < DEEPEST_SUM && is(value, LLVMPHI))
        return widen_phi(w, value, twin, depth);
    bool is_sum = depth < DEEPEST_SUM && cannot_overflow(value);
    bool is_choice = depth < DEEPEST_SUM && is(value, LLVMSelect);
    LLVMValueRef a = NULL, b = NULL;
    if (is_sum || is_choice) {
        a = widen(w, LLVMGetOperand(value, is_choice), depth + 1);
        b = widen(w, LLVMGetOperand(value, is_choice + 1), depth + 1);
    }
    if (*twin) /* by way of a loop */
        return *twin;
    cuda_build_after(t, value);
    return *twin = is_sum      ? LLVMBuildBinOp(t->build, LLVMGetInstructionOpcode(value), a, b, "")
                   : is_choice ? LLVMBuildSelect(t->build, LLVMGetOperand(value, 0), a, b, "")
                               : LLVMBuildSExt(t->build, value, t->i64, "");
}

static void widen_address(widener *w, LLVMValueRef address) {
    for (int i = 1; i < LLVMGetNumOperands(address); i++) {
        LLVMValueRef index = LLVMGetOperand(address, i);
        if (is(index, LLVMSExt) && LLVMTypeOf(LLVMGetOperand(index, 0)) == w->t->i32 &&
            cuda_find(&w->code, index) < w->code.count)
            LLVMSetOperand(address, i, widen(w, LLVMGetOperand(index, 0), 0));
    }
}

/* A loop's test, or a guard, must speak of the very values that the indices are made of. */
static void widen_comparison(widener *w, LLVMValueRef test) {
    LLVMValueRef a = LLVMGetOperand(test, 0), b = LLVMGetOperand(test, 1);
    LLVMIntPredicate predicate = LLVMGetICmpPredicate(test);
    if ((predicate >= LLVMIntUGT && predicate <= LLVMIntULE) ||
        !(w->twins[cuda_find(&w->code, a)] || w->twins[cuda_find(&w->code, b)]))
        return;
    a = widen(w, a, 0), b = widen(w, b, 0);
    LLVMPositionBuilderBefore(w->t->build, test);
    LLVMReplaceAllUsesWith(test, LLVMBuildICmp(w->t->build, predicate, a, b, ""));
}

void cuda_widen_indices(translation *t) {
    listing code = cuda_list(t, t->function);
    for (uint32_t i = 0; i < code.count; i++)
        if (is(code.at[i], LLVMAdd))
            find_global_id(t, code.at[i]);
    widener w = {t, cuda_list(t, t->function), NULL};
    w.twins = ARENA_NEW(&t->memory, LLVMValueRef, w.code.count + 1);
    for (uint32_t i = 0; w.twins && i < w.code.count; i++)
        if (is(w.code.at[i], LLVMGetElementPtr))
            widen_address(&w, w.code.at[i]);
    for (uint32_t i = 0; w.twins && i < w.code.count; i++)
        if (is(w.code.at[i], LLVMICmp))
            widen_comparison(&w, w.code.at[i]);
    /* A loop need not carry its counter twice. */
    for (uint32_t i = 0; w.twins && i < w.code.count; i++) {
        if (w.twins[i] && is(w.twins[i], LLVMPHI)) {
            cuda_build_after(t, w.code.at[i]);
            LLVMReplaceAllUsesWith(w.code.at[i], LLVMBuildTrunc(t->build, w.twins[i], t->i32, ""));
        }
    }
}
