/* Rewrites the ways in which CUDA programs usually share memory into those that bytecode expects.
 * None of this changes what a thread does, so an idiom that is missed or mistaken is no error. */
#include "frontends/cuda/translate/roots.h"

/* ---- Reads that are atomic in all but name ---- */

static void make_atomic(translation *t, LLVMValueRef load) {
    memory_use a = cuda_access_of(t, load);
    if (a.site.op == KERNEL_OP_LOAD && a.grain >= sizeof(short) &&
        a.grain == LLVMStoreSizeOfType(t->layout, a.value))
        LLVMSetOrdering(load, LLVMAtomicOrderingMonotonic);
}

/* A loop of compare-and-swap starts from a plain read, and is right whatever that gives. */
static void mark_first_guess(translation *t, LLVMValueRef swap) {
    LLVMValueRef expected = LLVMGetOperand(swap, 1);
    while (LLVMIsABitCastInst(expected))
        expected = LLVMGetOperand(expected, 0);
    for (unsigned i = 0; LLVMIsAPHINode(expected) && i < LLVMCountIncoming(expected); i++) {
        LLVMValueRef guess = LLVMGetIncomingValue(expected, i);
        while (LLVMIsABitCastInst(guess))
            guess = LLVMGetOperand(guess, 0);
        if (LLVMIsALoadInst(guess) && LLVMGetOperand(guess, 0) == LLVMGetOperand(swap, 0))
            make_atomic(t, guess);
    }
}

/* Only a loop that polls with atomics is known to wait, and is ended if it waits in vain. */
static void mark_poll(translation *t, LLVMValueRef load) {
    LLVMBasicBlockRef block = LLVMGetInstructionParent(load);
    LLVMValueRef end = LLVMGetBasicBlockTerminator(block);
    if (LLVMIsAPHINode(LLVMGetFirstInstruction(block)))
        return;
    for (unsigned i = 0; i < LLVMGetNumSuccessors(end); i++)
        if (LLVMGetSuccessor(end, i) == block)
            make_atomic(t, load);
}

void cuda_mark_atomic_reads(translation *t) {
    listing code = cuda_list(t, t->function);
    for (uint32_t i = 0; i < code.count; i++) {
        if (LLVMIsAAtomicCmpXchgInst(code.at[i]))
            mark_first_guess(t, code.at[i]);
        else if (LLVMIsALoadInst(code.at[i]) && LLVMGetVolatile(code.at[i]))
            mark_poll(t, code.at[i]);
    }
}

/* ---- Spin locks ----
 *
 * A block runs in lockstep, so the thread that leaves `while (atomicCAS(...));` would wait there
 * for those that wait for it. The loop is therefore stretched to end after the lock's release. */

/* Places in the listing: the loop is from `first` to `latch`. */
typedef struct section {
    listing code;
    uint32_t first, latch, release;
} section;

bool cuda_may_lock(translation *t, LLVMValueRef instruction) {
    kernel_op op = cuda_access_of(t, instruction).site.op;
    return op == KERNEL_OP_ATOMIC_CAS || op == KERNEL_OP_ATOMIC_EXCHANGE;
}

/* Whether it stores what a free lock holds, in what may be the lock. */
static bool may_release(translation *t, LLVMValueRef at, LLVMValueRef taking) {
    bool is_store = LLVMIsAStoreInst(at);
    if (!is_store && !cuda_may_lock(t, at))
        return false;
    memory_use a = cuda_access_of(t, at);
    LLVMValueRef value = LLVMGetOperand(at, is_store ? 0 : (unsigned)LLVMGetNumOperands(at) - 1);
    return (LLVMIsAAtomicCmpXchgInst(taking) ? value == LLVMGetOperand(taking, 1)
                                             : LLVMIsNull(value)) &&
           (a.site.op != KERNEL_OP_STORE || a.site.is_volatile ||
            a.pointer == LLVMGetOperand(taking, 0));
}

static bool is_within(const section *s, uint32_t place) {
    return place >= s->first && place <= s->release;
}

/* Whether it is entered only at its start and left only at its end, and no thread meets another. */
static bool is_closed(const section *s) {
    for (uint32_t i = 0; i < s->code.count; i++) {
        LLVMValueRef at = s->code.at[i];
        if (is_within(s, i) && cuda_involves_others(cuda_opcode_call(at).op))
            return false;
        for (unsigned k = 0; LLVMIsATerminatorInst(at) && k < LLVMGetNumSuccessors(at); k++) {
            uint32_t target = cuda_find_successor(&s->code, at, k);
            bool enters = i < s->first && target == s->first;
            if (!enters && is_within(s, i) != is_within(s, target))
                return false;
        }
    }
    return true;
}

static LLVMBasicBlockRef block_at(const section *s, uint32_t place) {
    return LLVMGetInstructionParent(s->code.at[place]);
}

static void retarget(LLVMValueRef at, LLVMBasicBlockRef from, LLVMBasicBlockRef to) {
    for (unsigned k = 0; LLVMIsATerminatorInst(at) && k < LLVMGetNumSuccessors(at); k++)
        if (LLVMGetSuccessor(at, k) == from)
            LLVMSetSuccessor(at, k, to);
}

/* Moves the release, and what precedes it in its block, to a new block, where the builder stays. */
static void split_after_release(translation *t, const section *s) {
    LLVMBasicBlockRef rest = block_at(s, s->release);
    LLVMBasicBlockRef head = LLVMInsertBasicBlockInContext(t->context, rest, "");
    LLVMPositionBuilderAtEnd(t->build, head);
    LLVMSetCurrentDebugLocation2(t->build, NULL);
    for (uint32_t i = s->first; i <= s->release; i++) {
        retarget(s->code.at[i], rest, head);
        if (block_at(s, i) == rest) {
            LLVMInstructionRemoveFromParent(s->code.at[i]);
            LLVMInsertIntoBuilder(t->build, s->code.at[i]);
        }
    }
}

/* A phi of the meeting of those that failed to take the lock with those that have released it. A
 * value that is NULL is not needed. */
static LLVMValueRef either(translation *t, const section *s, LLVMValueRef failed,
                           LLVMValueRef released) {
    LLVMTypeRef type = LLVMTypeOf(failed ? failed : released);
    LLVMValueRef phi = LLVMBuildPhi(t->build, type, ""), unused = LLVMConstNull(type);
    LLVMAddIncoming(phi, (LLVMValueRef[]){failed ? failed : unused, released ? released : unused},
                    (LLVMBasicBlockRef[]){block_at(s, s->latch), block_at(s, s->release)}, 2);
    return phi;
}

static void pass_results(translation *t, const section *s) {
    for (uint32_t i = 0; i < s->code.count; i++) {
        for (int k = 0; !is_within(s, i) && k < LLVMGetNumOperands(s->code.at[i]); k++) {
            LLVMValueRef value = LLVMGetOperand(s->code.at[i], k);
            if (is_within(s, cuda_find(&s->code, value)))
                LLVMSetOperand(s->code.at[i], k, either(t, s, NULL, value));
        }
    }
}

/* The C interface cannot change the block that a phi's value comes from, so this makes another. */
static void pass_round(translation *t, const section *s, LLVMValueRef phi) {
    LLVMBasicBlockRef meeting = LLVMGetInsertBlock(t->build);
    LLVMPositionBuilderBefore(t->build, phi);
    LLVMValueRef made = LLVMBuildPhi(t->build, LLVMTypeOf(phi), "");
    LLVMPositionBuilderAtEnd(t->build, meeting);
    for (unsigned i = 0; i < LLVMCountIncoming(phi); i++) {
        LLVMValueRef value = LLVMGetIncomingValue(phi, i);
        LLVMBasicBlockRef from = LLVMGetIncomingBlock(phi, i);
        if (from == block_at(s, s->latch))
            value = either(t, s, value, NULL), from = meeting;
        LLVMAddIncoming(made, &value, &from, 1);
    }
    cuda_replace(phi, made);
}

static void stretch(translation *t, const section *s) {
    LLVMBasicBlockRef start = block_at(s, s->first), rest = block_at(s, s->release);
    split_after_release(t, s);
    LLVMBasicBlockRef meeting = LLVMInsertBasicBlockInContext(t->context, rest, "");
    LLVMBuildBr(t->build, meeting);
    retarget(s->code.at[s->latch], start, meeting);
    LLVMPositionBuilderAtEnd(t->build, meeting);
    pass_results(t, s);
    for (uint32_t i = s->first; LLVMIsAPHINode(s->code.at[i]); i++)
        pass_round(t, s, s->code.at[i]);
    LLVMBuildCondBr(t->build, either(t, s, LLVMConstNull(t->i1), LLVMConstAllOnes(t->i1)), rest,
                    start);
}

/* Gives whether it changed the function. */
static bool mend_lock(translation *t, listing code, uint32_t taking) {
    section s = {.code = code};
    if (!cuda_find_loop(&code, taking, &s.first, &s.latch))
        return false;
    for (s.release = taking + 1; s.release < code.count; s.release++) {
        if (!may_release(t, code.at[s.release], code.at[taking]))
            continue;
        if (s.release < s.latch)
            return false;
        if (is_closed(&s))
            return stretch(t, &s), true;
    }
    return false;
}

/* Inner locks come first. A change moves nothing that precedes it in the listing. */
void cuda_mend_locks(translation *t) {
    listing code = cuda_list(t, t->function);
    for (uint32_t i = code.count; i-- > 0 && !cuda_has_failed(t);)
        if (cuda_may_lock(t, code.at[i]) && mend_lock(t, code, i))
            code = cuda_list(t, t->function);
}
