/* Rewrites each pointer as integers, and each use of one as arithmetic or as a primitive.
 *
 * A pointer's index counts elements, which keeps it as simple as the source's own. Steps that are
 * not whole elements go into a second offset, of bytes. LLVM folds away a root's number that is
 * constant, and such an offset that is zero. A pointer into the heap also has the bounds of its
 * allocation. */
#include "frontends/cuda/translate/roots.h"

#include <sys/param.h>

/* An array that is not in global memory has no address, and is given one with its root's number in
 * the top byte. */
enum { NUMBER_SHIFT = 56 };

typedef union parts {
    struct {
        LLVMValueRef root, index, bytes, first, end;
    };
    LLVMValueRef all[5];
} parts;

typedef struct rewriter {
    memory_map *m;
    translation *t;
    LLVMBuilderRef b;
    parts *parts; /* by instruction: phis, or freezes that stand in until their values are known */
} rewriter;

/* ---- Parts ---- */

static parts parts_of(const rewriter *r, LLVMValueRef pointer) {
    return r->parts[cuda_find(&r->m->code, pointer)];
}

static const root *family_of(const rewriter *r, LLVMValueRef pointer) {
    uint32_t first = root_set_next(cuda_roots_of(r->m, pointer), ROOT_NOWHERE + 1);
    return cuda_family(r->m, first < MOST_ROOTS ? first : ROOT_NOWHERE);
}

static LLVMValueRef scaled(const rewriter *r, LLVMValueRef value, int64_t scale) {
    return LLVMBuildMul(r->b, value, cuda_i64(r->t, scale), "");
}

static LLVMValueRef sum(const rewriter *r, LLVMValueRef a, LLVMValueRef b) {
    return LLVMBuildAdd(r->b, a, b, "");
}

static LLVMValueRef is_root(const rewriter *r, LLVMValueRef number, uint32_t wanted) {
    return LLVMBuildICmp(r->b, LLVMIntEQ, number, cuda_i32(r->t, wanted), "");
}

static bool is_bound_by_address(const rewriter *r, const root *own) {
    return !r->t->options->standalone && (own->kind == ROOT_ARGUMENT || own->kind == ROOT_VARIABLE);
}

/* An argument may point anywhere within its allocation. */
static LLVMValueRef first_index(const rewriter *r, uint32_t number) {
    const root *own = &r->m->roots.at[number];
    if (own->kind != ROOT_ARGUMENT || !is_bound_by_address(r, own))
        return cuda_i64(r->t, 0);
    cuda_binding start = own->pointer;
    start.kind = CUDA_BIND_START;
    start.size = cuda_element_size(cuda_family(r->m, number));
    return cuda_parameter(r->t, r->t->i64, start);
}

static LLVMValueRef base_address(const rewriter *r, uint32_t number) {
    const root *own = &r->m->roots.at[number];
    if (!is_bound_by_address(r, own))
        return cuda_i64(r->t, number > ROOT_HEAP ? (int64_t)((uint64_t)number << NUMBER_SHIFT) : 0);
    int64_t size = cuda_element_size(cuda_family(r->m, number));
    return sum(r, cuda_parameter(r->t, r->t->i64, own->pointer),
               scaled(r, first_index(r, number), -size));
}

static LLVMValueRef address_of(const rewriter *r, LLVMValueRef pointer) {
    parts p = parts_of(r, pointer);
    LLVMValueRef base = NULL;
    FOR_EACH_ROOT(number, cuda_roots_of(r->m, pointer)) {
        LLVMValueRef own = base_address(r, number);
        base = base ? LLVMBuildSelect(r->b, is_root(r, p.root, number), own, base, "") : own;
    }
    LLVMValueRef offset =
        sum(r, scaled(r, p.index, cuda_element_size(family_of(r, pointer))), p.bytes);
    return base ? sum(r, base, offset) : offset;
}

static LLVMValueRef as_integer(const rewriter *r, LLVMValueRef value) {
    return cuda_is_pointer(value) ? address_of(r, value) : value;
}

static parts start_of(const rewriter *r, uint32_t number) {
    LLVMValueRef zero = cuda_i64(r->t, 0);
    return (parts){{cuda_i32(r->t, number), first_index(r, number), zero, zero, zero}};
}

static LLVMValueRef consult_table(const rewriter *r, primitive which, LLVMValueRef operand) {
    LLVMValueRef call = cuda_call(r->t, r->t->primitives[which], r->t->i64, &operand, 1);
    cuda_mark_pure(r->t, call);
    return call;
}

/* The elements that lie in the allocation, but for their slack. */
static void find_bounds(const rewriter *r, LLVMValueRef address, parts *p) {
    const root *family = cuda_family(r->m, ROOT_HEAP);
    int64_t size = cuda_element_size(family), slack = cuda_element_slack(family);
    LLVMValueRef place = consult_table(r, PRIMITIVE_LOCATE, address);
    LLVMValueRef first = consult_table(r, PRIMITIVE_BOUND, place);
    LLVMValueRef end = consult_table(r, PRIMITIVE_BOUND, sum(r, place, cuda_i64(r->t, 1)));
    LLVMValueRef shift = cuda_i64(r->t, __builtin_ctzll(size));
    p->first = LLVMBuildAShr(r->b, sum(r, first, cuda_i64(r->t, size - 1 - slack)), shift, "");
    p->end = LLVMBuildAShr(r->b, sum(r, end, cuda_i64(r->t, slack)), shift, "");
}

static parts from_address(const rewriter *r, LLVMValueRef address) {
    parts p = start_of(r, ROOT_HEAP);
    p.bytes = address;
    if (!r->t->options->standalone)
        find_bounds(r, address, &p);
    LLVMValueRef top = LLVMBuildLShr(r->b, address, cuda_i64(r->t, NUMBER_SHIFT), "");
    top = LLVMBuildTrunc(r->b, top, r->t->i32, "");
    FOR_EACH_ROOT(number, &r->m->wild) {
        if (number == ROOT_HEAP)
            continue;
        LLVMValueRef offset = LLVMBuildSub(r->b, address, base_address(r, number), "");
        p.root = LLVMBuildSelect(r->b, is_root(r, top, number), top, p.root, "");
        p.bytes = LLVMBuildSelect(r->b, is_root(r, top, number), offset, p.bytes, "");
    }
    return p;
}

static parts stepped(const rewriter *r, LLVMValueRef address) {
    parts p = parts_of(r, LLVMGetOperand(address, 0));
    int64_t size = cuda_element_size(family_of(r, address));
    bool is_nowhere = family_of(r, address)->kind == ROOT_NOWHERE;
    LLVMTypeRef type = NULL;
    for (int i = 1; i < LLVMGetNumOperands(address); i++) {
        term step = cuda_next_term(r->t, address, i, &type);
        LLVMValueRef count = step.index ? LLVMBuildIntCast2(r->b, step.index, r->t->i64, true, "")
                                        : cuda_i64(r->t, 1);
        if (step.scale % size || is_nowhere)
            p.bytes = sum(r, p.bytes, scaled(r, count, step.scale));
        else
            p.index = sum(r, p.index, scaled(r, count, step.scale / size));
    }
    return p;
}

/* ---- Accesses ---- */

/* Where a piece of an access is: its element, and its first bit there. */
typedef struct spot {
    LLVMValueRef index, bit;
} spot;

static void check_alignment(const rewriter *r, LLVMValueRef pointer, unsigned alignment) {
    if (!family_of(r, pointer)->ragged || alignment == 1)
        return;
    LLVMValueRef rest =
        LLVMBuildAnd(r->b, parts_of(r, pointer).bytes, cuda_i64(r->t, alignment - 1), "");
    LLVMValueRef arguments[] = {cuda_i32(r->t, -1), LLVMBuildIsNull(r->b, rest, "")};
    cuda_call(r->t, r->t->primitives[PRIMITIVE_ASSERT], NULL, arguments, COUNT_OF(arguments));
}

static spot spot_of(const rewriter *r, LLVMValueRef pointer, int64_t offset, unsigned piece) {
    parts p = parts_of(r, pointer);
    int64_t size = cuda_element_size(family_of(r, pointer));
    LLVMValueRef bytes = sum(r, p.bytes, cuda_i64(r->t, offset));
    LLVMValueRef whole = LLVMBuildAShr(r->b, bytes, cuda_i64(r->t, __builtin_ctzll(size)), "");
    LLVMValueRef rest = LLVMBuildAnd(r->b, bytes, cuda_i64(r->t, size - piece), "");
    return (spot){sum(r, p.index, whole), scaled(r, rest, 8)};
}

static void set_place(const rewriter *r, site s, LLVMValueRef pointer, LLVMValueRef index,
                      LLVMValueRef *place) {
    parts p = parts_of(r, pointer);
    s.roots = *cuda_roots_of(r->m, pointer);
    (void)VECTOR_PUSH(&r->t->memory, &r->m->sites, s);
    place[PLACE_SITE] = cuda_i32(r->t, r->m->sites.count - 1);
    place[PLACE_ROOT] = p.root;
    place[PLACE_INDEX] = index;
    place[PLACE_FIRST] = p.first;
    place[PLACE_END] = p.end;
}

static LLVMValueRef access_piece(const rewriter *r, const memory_use *a, LLVMTypeRef type,
                                 int64_t offset, LLVMValueRef first, LLVMValueRef second) {
    site s = a->site;
    s.type = type == a->value ? s.type : cuda_type_of(type);
    spot at = spot_of(r, a->pointer, offset, kernel_type_size(s.type));
    LLVMValueRef arguments[] = {[PLACE_OPERANDS] = at.bit, first, second};
    set_place(r, s, a->pointer, at.index, arguments);
    bool stores = s.op == KERNEL_OP_STORE || s.op == KERNEL_OP_ATOMIC_STORE;
    return cuda_call(r->t, r->t->primitives[PRIMITIVE_ACCESS], stores ? NULL : type, arguments,
                     COUNT_OF(arguments) - !first - !second);
}

static LLVMValueRef access_in_pieces(const rewriter *r, const memory_use *a, unsigned piece,
                                     LLVMValueRef stored) {
    LLVMContextRef context = r->t->context;
    unsigned size = (unsigned)LLVMStoreSizeOfType(r->t->layout, a->value);
    LLVMTypeRef part = LLVMIntTypeInContext(context, 8 * piece),
                whole = LLVMIntTypeInContext(context, 8 * size);
    LLVMTypeRef bits =
        LLVMIntTypeInContext(context, (unsigned)LLVMSizeOfTypeInBits(r->t->layout, a->value));
    LLVMValueRef joined = LLVMConstNull(whole);
    if (stored)
        stored = LLVMBuildZExtOrBitCast(r->b, LLVMBuildBitCast(r->b, stored, bits, ""), whole, "");
    for (unsigned offset = 0; offset < size; offset += piece) {
        LLVMValueRef shift = LLVMConstInt(whole, UINT64_C(8) * offset, false);
        if (stored) {
            LLVMValueRef low = LLVMBuildLShr(r->b, stored, shift, "");
            access_piece(r, a, part, offset, LLVMBuildTruncOrBitCast(r->b, low, part, ""), NULL);
        } else {
            LLVMValueRef low = access_piece(r, a, part, offset, NULL, NULL);
            low = LLVMBuildZExtOrBitCast(r->b, low, whole, "");
            joined = LLVMBuildOr(r->b, joined, LLVMBuildShl(r->b, low, shift, ""), "");
        }
    }
    return LLVMBuildBitCast(r->b, LLVMBuildTruncOrBitCast(r->b, joined, bits, ""), a->value, "");
}

/* Gives the value that it reads. */
static LLVMValueRef lower_access(const rewriter *r, LLVMValueRef at, const memory_use *a) {
    unsigned piece = MIN(a->grain, cuda_element_size(family_of(r, a->pointer)));
    bool is_store = LLVMIsAStoreInst(at);
    LLVMValueRef first = LLVMIsALoadInst(at) ? NULL : as_integer(r, LLVMGetOperand(at, !is_store));
    LLVMValueRef second =
        LLVMIsAAtomicCmpXchgInst(at) ? as_integer(r, LLVMGetOperand(at, 2)) : NULL;
    check_alignment(r, a->pointer, piece);
    if (UINT64_C(8) * piece != LLVMSizeOfTypeInBits(r->t->layout, a->value)) {
        if (a->site.op != KERNEL_OP_LOAD && a->site.op != KERNEL_OP_STORE)
            cuda_refuse(r->t, at, "atomics on misaligned memory are not supported");
        return access_in_pieces(r, a, piece, first);
    }
    LLVMValueRef old = access_piece(r, a, a->value, 0, first, second);
    if (!second)
        return old;
    LLVMTypeRef types[] = {a->value, r->t->i1};
    LLVMValueRef both = LLVMGetPoison(LLVMStructTypeInContext(r->t->context, types, 2, false));
    both = LLVMBuildInsertValue(r->b, both, old, 0, "");
    return LLVMBuildInsertValue(r->b, both, LLVMBuildICmp(r->b, LLVMIntEQ, old, first, ""), 1, "");
}

static void lower_block_access(const rewriter *r, LLVMValueRef at, const memory_use *a) {
    unsigned size = cuda_element_size(family_of(r, a->pointer));
    if (size > a->grain)
        cuda_refuse(r->t, at, "memory that has atomics can be copied or set only in their size");
    LLVMTypeRef element = LLVMIntTypeInContext(r->t->context, 8 * size);
    site s = {.op = KERNEL_OP_STORE, .type = cuda_type_of(element)};
    LLVMValueRef length = LLVMBuildIntCast2(r->b, a->length, r->t->i64, false, "");
    check_alignment(r, a->pointer, size);
    enum { COUNT = PLACE_OPERANDS, SOURCE };
    LLVMValueRef arguments[SOURCE + PLACE_OPERANDS] = {
        [COUNT] = LLVMBuildLShr(r->b, length, cuda_i64(r->t, __builtin_ctz(size)), "")};
    set_place(r, s, a->pointer, spot_of(r, a->pointer, 0, size).index, arguments);
    if (a->source) {
        check_alignment(r, a->source, size);
        s.op = KERNEL_OP_LOAD;
        s.may_overlap = LLVMIsAMemMoveInst(at);
        set_place(r, s, a->source, spot_of(r, a->source, 0, size).index, arguments + SOURCE);
    } else {
        LLVMValueRef byte = LLVMBuildZExtOrBitCast(r->b, LLVMGetOperand(at, 1), element, "");
        arguments[SOURCE] = LLVMBuildMul(
            r->b, byte, LLVMConstInt(element, UINT64_MAX / 255 >> (64 - 8 * size), false), "");
    }
    cuda_call(r->t, r->t->primitives[a->source ? PRIMITIVE_COPY : PRIMITIVE_FILL], NULL, arguments,
              SOURCE + (a->source ? PLACE_OPERANDS : 1));
}

/* ---- Instructions ---- */

/* Within one root the order of indices is that of addresses, and a loop's bounds stay simple. */
static LLVMValueRef compare(const rewriter *r, LLVMValueRef test) {
    LLVMValueRef a = LLVMGetOperand(test, 0), b = LLVMGetOperand(test, 1);
    const root_set *set = cuda_roots_of(r->m, a);
    uint32_t first = root_set_next(set, 0);
    LLVMIntPredicate predicate = LLVMGetICmpPredicate(test);
    if (memcmp(set, cuda_roots_of(r->m, b), sizeof *set) != 0 || first == ROOT_NOWHERE ||
        root_set_next(set, first + 1) < MOST_ROOTS || family_of(r, a)->ragged)
        return LLVMBuildICmp(r->b, predicate, address_of(r, a), address_of(r, b), "");
    if (predicate >= LLVMIntUGT && predicate <= LLVMIntULE)
        predicate += LLVMIntSGT - LLVMIntUGT;
    return LLVMBuildICmp(r->b, predicate, parts_of(r, a).index, parts_of(r, b).index, "");
}

static LLVMValueRef lower_print(const rewriter *r, LLVMValueRef call) {
    LLVMValueRef arguments[VM_MAX_PRINTED + 1];
    for (unsigned i = 0; i < LLVMGetNumArgOperands(call); i++)
        arguments[i] = as_integer(r, LLVMGetOperand(call, i));
    return cuda_call(r->t, LLVMGetCalledValue(call), NULL, arguments, LLVMGetNumArgOperands(call));
}

static bool has_pointer_operand(LLVMValueRef at) {
    int count = LLVMIsACallInst(at) ? (int)LLVMGetNumArgOperands(at) : LLVMGetNumOperands(at);
    for (int i = 0; i < count; i++)
        if (cuda_is_pointer(LLVMGetOperand(at, i)))
            return true;
    return false;
}

/* What stands for an instruction that uses a pointer, with any pointer that it gives as an address.
 */
static LLVMValueRef lower_use(const rewriter *r, LLVMValueRef at) {
    memory_use a = cuda_access_of(r->t, at);
    if (a.length)
        lower_block_access(r, at, &a);
    else if (a.pointer)
        return lower_access(r, at, &a);
    else if (LLVMIsAICmpInst(at))
        return compare(r, at);
    else if (LLVMIsAPtrToIntInst(at))
        return LLVMBuildIntCast2(r->b, address_of(r, LLVMGetOperand(at, 0)), LLVMTypeOf(at), false,
                                 "");
    else if (LLVMIsAIntToPtrInst(at))
        return LLVMBuildIntCast2(r->b, LLVMGetOperand(at, 0), r->t->i64, false, "");
    else if (cuda_is_primitive(r->t, at, PRIMITIVE_PRINT))
        return lower_print(r, at);
    else if (!cuda_calls(at, "llvm.lifetime") && !cuda_calls(at, "llvm.invariant") &&
             !cuda_calls(at, "llvm.prefetch") && !cuda_calls(at, "llvm.assume"))
        cuda_refuse(r->t, at, "this use of a pointer is not supported%s%s",
                    *cuda_callee(at) ? ": " : "", cuda_callee(at));
    return cuda_is_pointer(at) ? cuda_i64(r->t, 0) : NULL;
}

static parts lower_pointer(const rewriter *r, LLVMValueRef at) {
    uint32_t number = cuda_root_made_by(r->m, at);
    if (number < MOST_ROOTS)
        return start_of(r, number);
    if (LLVMIsAGetElementPtrInst(at))
        return stepped(r, at);
    if (LLVMIsAAddrSpaceCastInst(at) || LLVMIsAFreezeInst(at))
        return parts_of(r, LLVMGetOperand(at, 0));
    if (!LLVMIsASelectInst(at))
        return from_address(r, lower_use(r, at));
    parts a = parts_of(r, LLVMGetOperand(at, 1)), b = parts_of(r, LLVMGetOperand(at, 2));
    for (size_t i = 0; i < COUNT_OF(a.all); i++)
        a.all[i] = LLVMBuildSelect(r->b, LLVMGetOperand(at, 0), a.all[i], b.all[i], "");
    return a;
}

static void define_parts(const rewriter *r, LLVMValueRef at) {
    parts own = parts_of(r, at);
    for (unsigned k = 0; LLVMIsAPHINode(at) && k < LLVMCountIncoming(at); k++) {
        parts value = parts_of(r, LLVMGetIncomingValue(at, k));
        for (size_t i = 0; i < COUNT_OF(own.all); i++)
            LLVMAddIncoming(own.all[i], &value.all[i],
                            &(LLVMBasicBlockRef){LLVMGetIncomingBlock(at, k)}, 1);
    }
    if (LLVMIsAPHINode(at))
        return;
    parts value = lower_pointer(r, at);
    for (size_t i = 0; i < COUNT_OF(own.all); i++)
        LLVMSetOperand(own.all[i], 0, value.all[i]);
}

static parts declare_parts(const rewriter *r, LLVMValueRef at) {
    parts p;
    LLVMPositionBuilderBefore(r->b, LLVMIsAPHINode(at) ? at : LLVMGetNextInstruction(at));
    for (size_t i = 0; i < COUNT_OF(p.all); i++) {
        LLVMTypeRef type = i ? r->t->i64 : r->t->i32;
        p.all[i] = LLVMIsAPHINode(at) ? LLVMBuildPhi(r->b, type, "")
                                      : LLVMBuildFreeze(r->b, LLVMGetPoison(type), "");
    }
    return p;
}

/* What a set, or a family, leaves no doubt about is a constant, even round a loop. */
static void settle_parts(const rewriter *r, LLVMValueRef at) {
    parts own = parts_of(r, at), value = own;
    for (size_t i = 0; !LLVMIsAPHINode(at) && i < COUNT_OF(own.all); i++)
        value.all[i] = LLVMGetOperand(own.all[i], 0);
    uint32_t first = root_set_next(cuda_roots_of(r->m, at), 0);
    if (root_set_next(cuda_roots_of(r->m, at), first + 1) == MOST_ROOTS)
        value.root = cuda_i32(r->t, first);
    if (first != ROOT_NOWHERE && !family_of(r, at)->ragged)
        value.bytes = cuda_i64(r->t, 0);
    if (!root_set_has(cuda_roots_of(r->m, at), ROOT_HEAP))
        value.first = value.end = cuda_i64(r->t, 0);
    for (size_t i = 0; i < COUNT_OF(own.all); i++)
        if (value.all[i] != own.all[i])
            LLVMReplaceAllUsesWith(own.all[i], value.all[i]);
}

void cuda_lower_pointers(memory_map *m) {
    const listing *code = &m->code;
    rewriter r = {m, m->t, m->t->build, ARENA_NEW(&m->t->memory, parts, code->count + 1)};
    LLVMValueRef *values = ARENA_NEW(&m->t->memory, LLVMValueRef, code->count + 1);
    bool *goes = ARENA_NEW(&m->t->memory, bool, code->count + 1);
    if (cuda_has_failed(m->t))
        return;
    for (uint32_t i = 0; i < code->count; i++) {
        goes[i] = cuda_is_pointer(code->at[i]) || has_pointer_operand(code->at[i]);
        if (cuda_is_pointer(code->at[i]))
            r.parts[i] = declare_parts(&r, code->at[i]);
    }
    for (uint32_t i = 0; i < code->count; i++) {
        LLVMPositionBuilderBefore(r.b, code->at[i]);
        if (r.parts[i].root)
            define_parts(&r, code->at[i]);
        else if (goes[i])
            values[i] = lower_use(&r, code->at[i]);
    }
    for (uint32_t i = 0; i < code->count; i++)
        if (r.parts[i].root)
            settle_parts(&r, code->at[i]);
    for (uint32_t i = 0; i < code->count; i++) {
        if (values[i] && LLVMTypeOf(values[i]) != LLVMTypeOf(code->at[i]) &&
            LLVMGetFirstUse(code->at[i]))
            cuda_refuse(m->t, code->at[i], "compare-and-swap of a pointer is not supported");
        if (goes[i])
            cuda_replace(code->at[i], m->t->failed ? NULL : values[i]);
    }
}
