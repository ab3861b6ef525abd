/* Takes apart what is not a scalar: arguments, structs and vectors in memory, and constant
 * expressions. LLVM's own passes then remove the structs and vectors that are left in registers. */
#include "frontends/cuda/translate/translation.h"

/* ---- Members ---- */

static bool is_vector(LLVMTypeRef type) {
    return LLVMGetTypeKind(type) == LLVMVectorTypeKind;
}

/* Gives the scalar that is a member of `source`. */
typedef LLVMValueRef scalar_reader(translation *t, LLVMValueRef source, member scalar);

static LLVMValueRef assemble(translation *t, scalar_reader *read, LLVMValueRef source, member m) {
    if (!cuda_is_compound(m.type))
        return read(t, source, m);
    LLVMValueRef whole = LLVMGetPoison(m.type);
    for (unsigned i = 0; i < cuda_member_count(m.type); i++) {
        LLVMValueRef part = assemble(t, read, source, cuda_member(t, m, i));
        whole = is_vector(m.type)
                    ? LLVMBuildInsertElement(t->build, whole, part, cuda_i32(t, i), "")
                    : LLVMBuildInsertValue(t->build, whole, part, i, "");
    }
    return whole;
}

static LLVMValueRef extract(translation *t, LLVMValueRef whole, unsigned number) {
    return is_vector(LLVMTypeOf(whole))
               ? LLVMBuildExtractElement(t->build, whole, cuda_i32(t, number), "")
               : LLVMBuildExtractValue(t->build, whole, number, "");
}

/* ---- Arguments ---- */

static LLVMValueRef read_argument(translation *t, LLVMValueRef number, member scalar) {
    return cuda_parameter(t, scalar.type,
                          (cuda_binding){.kind = CUDA_BIND_VALUE,
                                         .source = (uint32_t)LLVMConstIntGetZExtValue(number),
                                         .offset = (uint32_t)scalar.offset});
}

static bool is_only_read(LLVMValueRef pointer) {
    for (LLVMUseRef use = LLVMGetFirstUse(pointer); use; use = LLVMGetNextUse(use)) {
        LLVMValueRef user = LLVMGetUser(use);
        bool is_copied = LLVMIsAMemCpyInst(user) && LLVMGetOperand(user, 0) != pointer;
        if (LLVMIsAGetElementPtrInst(user) ? !is_only_read(user)
                                           : !LLVMIsALoadInst(user) && !is_copied)
            return false;
    }
    return true;
}

/* The variable that the runtime copies the argument to, which is made at the first call. */
static LLVMValueRef deposit_of(translation *t, unsigned number) {
    translated_kernel *k = t->kernel;
    if (k->deposits.count && k->deposits.at[k->deposits.count - 1].source == number)
        return t->variables.at[t->variables.count - 1];
    LLVMTypeRef type = cuda_type_by_value(t, number);
    LLVMValueRef global =
        LLVMAddGlobal(t->ir, type, cuda_source_name(t, LLVMGetParam(t->function, number)));
    LLVMSetInitializer(global, LLVMConstNull(type));
    cuda_deposit made = {number, t->variables.count, (uint32_t)LLVMABISizeOfType(t->layout, type)};
    k->deposited_bytes += made.size;
    if (VECTOR_PUSH(&t->memory, &t->variables, global))
        (void)VECTOR_PUSH(&t->memory, &k->deposits, made);
    return global;
}

/* Has each address with a varying index, from a pointer at that offset, start in the deposit. */
static void divert_indexing(translation *t, unsigned number, LLVMValueRef pointer, int64_t offset) {
    for (LLVMUseRef use = LLVMGetFirstUse(pointer), next; use; use = next) {
        next = LLVMGetNextUse(use);
        LLVMValueRef user = LLVMGetUser(use), bytes = cuda_i64(t, offset);
        if (!LLVMIsAGetElementPtrInst(user))
            continue;
        LLVMTypeRef type = NULL;
        int64_t moved = offset;
        bool varies = false;
        for (int i = 1; i < LLVMGetNumOperands(user); i++) {
            term step = cuda_next_term(t, user, i, &type);
            varies |= step.index != NULL;
            moved += step.scale;
        }
        if (varies)
            LLVMSetOperand(user, 0, LLVMConstGEP2(t->i8, deposit_of(t, number), &bytes, 1));
        else
            divert_indexing(t, number, user, moved);
    }
}

/* A varying index would keep each item's copy in memory, and make a parameter of every member. */
static bool suits_deposit(const translation *t, LLVMValueRef argument, LLVMTypeRef type) {
    enum { CHEAP_COPY = 64 };
    uint64_t size = LLVMABISizeOfType(t->layout, type);
    return !t->options->standalone && size > CHEAP_COPY &&
           t->kernel->deposited_bytes + size <= CUDA_ARGUMENT_BYTES && is_only_read(argument);
}

/* A struct that is passed by value is each item's own copy, until that is optimised away. */
void cuda_lower_arguments(translation *t) {
    LLVMPositionBuilderBefore(t->build,
                              LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(t->function)));
    for (unsigned i = 0; i < LLVMCountParams(t->function); i++) {
        LLVMValueRef argument = LLVMGetParam(t->function, i);
        LLVMTypeRef copied = cuda_type_by_value(t, i),
                    type = copied ? copied : LLVMTypeOf(argument);
        if (copied && suits_deposit(t, argument, type))
            divert_indexing(t, i, argument, 0);
        LLVMValueRef value = assemble(t, read_argument, cuda_i32(t, i), (member){type, 0});
        if (copied) {
            LLVMValueRef copy = LLVMBuildAlloca(t->build, type, cuda_source_name(t, argument));
            LLVMBuildStore(t->build, value, copy);
            value = copy;
        }
        LLVMReplaceAllUsesWith(argument, value);
    }
}

/* ---- Memory ---- */

static LLVMValueRef address_of(translation *t, LLVMValueRef base, uint64_t offset) {
    LLVMValueRef bytes = cuda_i64(t, (int64_t)offset);
    return LLVMBuildGEP2(t->build, t->i8, base, &bytes, 1, "");
}

static LLVMValueRef imitate(LLVMValueRef access, LLVMValueRef whole, uint64_t offset) {
    uint64_t both = LLVMGetAlignment(whole) | offset;
    LLVMSetAlignment(access, (unsigned)(both & -both));
    LLVMSetVolatile(access, LLVMGetVolatile(whole));
    return access;
}

static LLVMValueRef read_memory(translation *t, LLVMValueRef load, member scalar) {
    LLVMValueRef address = address_of(t, LLVMGetOperand(load, 0), scalar.offset);
    return imitate(LLVMBuildLoad2(t->build, scalar.type, address, ""), load, scalar.offset);
}

static void write_memory(translation *t, LLVMValueRef store, LLVMValueRef value, member m) {
    if (!cuda_is_compound(m.type))
        imitate(LLVMBuildStore(t->build, value, address_of(t, LLVMGetOperand(store, 1), m.offset)),
                store, m.offset);
    for (unsigned i = 0; i < cuda_member_count(m.type); i++)
        write_memory(t, store, extract(t, value, i), cuda_member(t, m, i));
}

/* ---- Casts that regroup bits ---- */

static LLVMTypeRef bits_of(const translation *t, LLVMTypeRef type) {
    return LLVMIntTypeInContext(t->context, (unsigned)LLVMSizeOfTypeInBits(t->layout, type));
}

static unsigned lanes_of(LLVMTypeRef type) {
    return is_vector(type) ? LLVMGetVectorSize(type) : 0;
}

/* Gathers the scalar's bits from each lane of the source that has some of them. */
static LLVMValueRef read_bits(translation *t, LLVMValueRef source, member scalar) {
    LLVMTypeRef type = LLVMTypeOf(source), whole = bits_of(t, scalar.type);
    LLVMTypeRef lane = bits_of(t, is_vector(type) ? LLVMGetElementType(type) : type);
    uint64_t first = 8 * scalar.offset, width = LLVMGetIntTypeWidth(lane);
    LLVMValueRef joined = LLVMConstNull(whole);
    for (uint64_t done = 0; done < LLVMGetIntTypeWidth(whole);) {
        uint64_t number = (first + done) / width, skipped = (first + done) % width;
        LLVMValueRef part = is_vector(type) ? extract(t, source, (unsigned)number) : source;
        part = LLVMBuildBitCast(t->build, part, lane, "");
        part = LLVMBuildLShr(t->build, part, LLVMConstInt(lane, skipped, false), "");
        part = LLVMBuildIntCast2(t->build, part, whole, false, "");
        part = LLVMBuildShl(t->build, part, LLVMConstInt(whole, done, false), "");
        joined = LLVMBuildOr(t->build, joined, part, "");
        done += width - skipped;
    }
    return LLVMBuildBitCast(t->build, joined, scalar.type, "");
}

void cuda_split_values(translation *t) {
    listing code = cuda_list(t, t->function);
    for (uint32_t i = 0; i < code.count; i++) {
        LLVMValueRef at = code.at[i], first = LLVMGetNumOperands(at) ? LLVMGetOperand(at, 0) : at;
        member result = {LLVMTypeOf(at), 0};
        LLVMPositionBuilderBefore(t->build, at);
        if (LLVMIsALoadInst(at) && cuda_is_compound(result.type)) {
            cuda_replace(at, assemble(t, read_memory, at, result));
        } else if (LLVMIsAStoreInst(at) && cuda_is_compound(LLVMTypeOf(first))) {
            write_memory(t, at, first, (member){LLVMTypeOf(first), 0});
            cuda_replace(at, NULL);
        } else if (LLVMIsABitCastInst(at) && lanes_of(result.type) != lanes_of(LLVMTypeOf(first))) {
            cuda_replace(at, assemble(t, read_bits, first, result));
        }
    }
}

/* ---- Structs in registers ---- */

enum { DEEPEST_MEMBER = 64 };

/* The way from a struct to one of its scalars, from `first` to the end. */
typedef struct path {
    unsigned steps[DEEPEST_MEMBER], first;
} path;

/* A value that has the scalar too, and the way to it there; NULL if there is no earlier one. */
static LLVMValueRef trace_back(LLVMValueRef whole, path *p) {
    if (LLVMIsConstant(whole))
        return LLVMGetAggregateElement(whole, p->steps[p->first++]);
    if (!LLVMIsAExtractValueInst(whole) && !LLVMIsAInsertValueInst(whole))
        return NULL;
    unsigned count = LLVMGetNumIndices(whole);
    size_t size = count * sizeof *p->steps;
    if (LLVMIsAExtractValueInst(whole)) {
        if (count > p->first)
            return NULL;
        memcpy(&p->steps[p->first -= count], LLVMGetIndices(whole), size);
        return LLVMGetOperand(whole, 0);
    }
    bool is_inserted = count <= DEEPEST_MEMBER - p->first &&
                       memcmp(&p->steps[p->first], LLVMGetIndices(whole), size) == 0;
    p->first += is_inserted ? count : 0;
    return LLVMGetOperand(whole, is_inserted);
}

/* LLVM's mild passes do this only for structs that have none within them. */
void cuda_forward_members(translation *t) {
    listing code = cuda_list(t, t->function);
    for (uint32_t i = 0; i < code.count; i++) {
        LLVMValueRef at = code.at[i], value = at;
        if (!LLVMIsAExtractValueInst(at) ||
            (cuda_is_compound(LLVMTypeOf(at)) && !is_vector(LLVMTypeOf(at))))
            continue;
        path p = {.first = DEEPEST_MEMBER};
        do
            value = trace_back(value, &p);
        while (value && p.first < DEEPEST_MEMBER);
        if (value)
            cuda_replace(at, value);
    }
}

/* ---- Constants ---- */

/* A freeze keeps the builder from folding the expression again. */
static LLVMValueRef expand(translation *t, LLVMValueRef constant) {
    if (!LLVMIsAConstantExpr(constant))
        return LLVMBuildFreeze(t->build, constant, "");
    LLVMValueRef first = expand(t, LLVMGetOperand(constant, 0));
    LLVMOpcode opcode = LLVMGetConstOpcode(constant);
    unsigned count = (unsigned)LLVMGetNumOperands(constant) - 1;
    if (!count)
        return LLVMBuildCast(t->build, opcode, first, LLVMTypeOf(constant), "");
    LLVMValueRef *rest = ARENA_NEW(&t->memory, LLVMValueRef, count);
    if (!rest)
        return constant;
    for (unsigned i = 0; i < count; i++) {
        rest[i] = LLVMGetOperand(constant, i + 1);
        rest[i] = LLVMIsAConstantExpr(rest[i]) ? expand(t, rest[i]) : rest[i];
    }
    return opcode == LLVMGetElementPtr
               ? LLVMBuildGEP2(t->build, LLVMGetGEPSourceElementType(constant), first, rest, count,
                               "")
               : LLVMBuildBinOp(t->build, opcode, first, rest[0], "");
}

/* Afterwards every pointer is an instruction, and only a freeze has a constant one as an operand.
 */
void cuda_expand_constants(translation *t) {
    listing code = cuda_list(t, t->function);
    for (uint32_t i = 0; i < code.count; i++) {
        LLVMValueRef at = code.at[i];
        int count = LLVMIsACallInst(at) ? (int)LLVMGetNumArgOperands(at) : LLVMGetNumOperands(at);
        for (int k = 0; k < count; k++) {
            LLVMValueRef operand = LLVMGetOperand(at, k);
            if (!LLVMIsAConstantExpr(operand) &&
                !(LLVMIsConstant(operand) && cuda_is_pointer(operand)))
                continue;
            LLVMPositionBuilderBefore(
                t->build,
                LLVMIsAPHINode(at) ? LLVMGetBasicBlockTerminator(LLVMGetIncomingBlock(at, k)) : at);
            LLVMSetOperand(at, k, expand(t, operand));
        }
    }
}
