/* Finds the roots, follows pointers from them until nothing changes, and chooses their elements. */
#include "frontends/cuda/translate/roots.h"

#include <sys/param.h>

/* ---- Sets and families ---- */

uint32_t root_set_next(const root_set *set, uint32_t from) {
    for (; from < MOST_ROOTS; from = from / 64 * 64 + 64)
        if (set->bits[from / 64] >> from % 64)
            return from + (uint32_t)__builtin_ctzll(set->bits[from / 64] >> from % 64);
    return MOST_ROOTS;
}

static root_set only(uint32_t number) {
    root_set set = {0};
    set.bits[number / 64] = UINT64_C(1) << number % 64;
    return set;
}

/* Gives whether that added any. */
static bool include(root_set *set, root_set more) {
    bool grew = false;
    for (size_t i = 0; i < COUNT_OF(set->bits); i++) {
        grew |= (more.bits[i] & ~set->bits[i]) != 0;
        set->bits[i] |= more.bits[i];
    }
    return grew;
}

const root_set *cuda_roots_of(const memory_map *m, LLVMValueRef pointer) {
    return &m->sets[cuda_find(&m->code, pointer)];
}

root *cuda_family(const memory_map *m, uint32_t number) {
    while (m->roots.at[number].family != number)
        number = m->roots.at[number].family;
    return &m->roots.at[number];
}

unsigned cuda_element_size(const root *family) {
    return MAX(family->least_access ? family->least_access : 1, family->widest_atomic);
}

unsigned cuda_element_slack(const root *family) {
    return family->widest_atomic ? cuda_element_size(family) - 1 : 0;
}

static void unite(memory_map *m, root_set set) {
    uint32_t first = root_set_next(&set, ROOT_NOWHERE + 1);
    FOR_EACH_ROOT(number, &set)
    if (number != ROOT_NOWHERE)
        cuda_family(m, number)->family = cuda_family(m, first)->family;
}

/* ---- Roots ---- */

static uint32_t add_root(memory_map *m, LLVMValueRef at, root made) {
    for (uint32_t i = FIXED_ROOTS; made.kind != ROOT_PRIVATE && i < m->roots.count; i++)
        if (m->roots.at[i].kind == made.kind && m->roots.at[i].global == made.global &&
            memcmp(&m->roots.at[i].pointer, &made.pointer, sizeof made.pointer) == 0)
            return i;
    made.family = m->roots.count;
    if (m->roots.count == MOST_ROOTS)
        cuda_refuse(m->t, at, "a kernel may use up to %d arrays, pointers and strings",
                    MOST_ROOTS - FIXED_ROOTS);
    return !m->t->failed && VECTOR_PUSH(&m->t->memory, &m->roots, made) ? made.family
                                                                        : ROOT_NOWHERE;
}

static uint32_t root_of_global(memory_map *m, LLVMValueRef at, LLVMValueRef global) {
    translation *t = m->t;
    const char *name = cuda_source_name(t, global);
    if (!LLVMIsAGlobalVariable(global)) {
        cuda_refuse(t, at, "the address of '%s' is taken, and function pointers are not supported",
                    name);
        return ROOT_NOWHERE;
    }
    if (LLVMIsDeclaration(global) && cuda_is_shared(global)) {
        m->roots.at[ROOT_DYNAMIC].name = name;
        return ROOT_DYNAMIC;
    }
    if (LLVMIsDeclaration(global))
        cuda_refuse(t, at, "'%s' has no definition; one in another file needs -rdc=true", name);
    root made = {.kind = cuda_is_shared(global) ? ROOT_SHARED : ROOT_VARIABLE,
                 .global = global,
                 .name = name,
                 .bytes = LLVMABISizeOfType(t->layout, LLVMGlobalGetValueType(global))};
    made.pointer = (cuda_binding){.is_variable = true, .source = cuda_variable_number(t, global)};
    return add_root(m, at, made);
}

static uint32_t root_of_alloca(memory_map *m, LLVMValueRef at) {
    if (!LLVMIsAConstantInt(LLVMGetOperand(at, 0))) {
        cuda_refuse(m->t, at, "local arrays of variable size are not supported");
        return ROOT_NOWHERE;
    }
    uint64_t size = LLVMABISizeOfType(m->t->layout, LLVMGetAllocatedType(at));
    return add_root(m, at,
                    (root){.kind = ROOT_PRIVATE,
                           .name = cuda_source_name(m->t, at),
                           .bytes = size * (uint64_t)cuda_constant(at, 0)});
}

static uint32_t root_of_argument(memory_map *m, LLVMValueRef at) {
    return add_root(m, at,
                    (root){.kind = cuda_is_shared(at) ? ROOT_LOCAL_ARGUMENT : ROOT_ARGUMENT,
                           .pointer = cuda_binding_of(at)});
}

static bool is_frozen_constant(LLVMValueRef at) {
    return LLVMIsAFreezeInst(at) && LLVMIsConstant(LLVMGetOperand(at, 0));
}

static bool starts_pointer(const memory_map *m, LLVMValueRef at) {
    return cuda_is_pointer(at) && (is_frozen_constant(at) || LLVMIsAAllocaInst(at) ||
                                   cuda_is_primitive(m->t, at, PRIMITIVE_PARAMETER));
}

static uint32_t new_root(memory_map *m, LLVMValueRef at) {
    if (!is_frozen_constant(at))
        return LLVMIsAAllocaInst(at) ? root_of_alloca(m, at) : root_of_argument(m, at);
    LLVMValueRef constant = LLVMGetOperand(at, 0);
    return LLVMIsAGlobalValue(constant) ? root_of_global(m, at, constant) : ROOT_NOWHERE;
}

uint32_t cuda_root_made_by(memory_map *m, LLVMValueRef instruction) {
    return starts_pointer(m, instruction) ? root_set_next(cuda_roots_of(m, instruction), 0)
                                          : MOST_ROOTS;
}

/* ---- Following pointers ---- */

/* Whether its value is one of its pointer operands, perhaps moved. */
static bool passes_on(LLVMValueRef at) {
    return LLVMIsAGetElementPtrInst(at) || LLVMIsAAddrSpaceCastInst(at) || LLVMIsAPHINode(at) ||
           LLVMIsASelectInst(at) || LLVMIsAFreezeInst(at);
}

/* Whether the operand's address becomes data, which a wild pointer may then be made from. */
static bool escapes(LLVMValueRef at, int operand) {
    if (LLVMIsAStoreInst(at) || LLVMIsAPtrToIntInst(at))
        return operand == 0;
    return operand > 0 && (LLVMIsAAtomicRMWInst(at) || LLVMIsAAtomicCmpXchgInst(at));
}

static bool follow(memory_map *m, uint32_t place) {
    LLVMValueRef at = m->code.at[place];
    bool grew = false;
    if (cuda_is_pointer(at) && !passes_on(at) && !starts_pointer(m, at))
        grew = include(&m->sets[place], m->wild);
    for (int i = 0; i < LLVMGetNumOperands(at); i++) {
        if (!cuda_is_pointer(LLVMGetOperand(at, i)))
            continue;
        const root_set *set = cuda_roots_of(m, LLVMGetOperand(at, i));
        if (passes_on(at))
            grew |= include(&m->sets[place], *set);
        FOR_EACH_ROOT(number, set) {
            root_kind kind = m->roots.at[number].kind;
            bool is_global = kind == ROOT_ARGUMENT || kind == ROOT_VARIABLE;
            if (escapes(at, i) && kind != ROOT_NOWHERE && (!is_global || m->t->options->standalone))
                grew |= include(&m->wild, only(number));
        }
    }
    return grew;
}

/* ---- Choosing elements ---- */

enum { FOR_A_COPY = 1, FOR_AN_ACCESS, FOR_AN_ATOMIC, AS_DECLARED };

static void ask_for_type(root *r, kernel_type type, int conviction) {
    if (conviction > r->conviction)
        r->type = type, r->conviction = conviction;
}

static bool is_atomic(kernel_op op) {
    return op != KERNEL_OP_LOAD && op != KERNEL_OP_STORE;
}

static void narrow_family(root *family, unsigned size) {
    family->least_access = family->least_access ? MIN(family->least_access, size) : size;
}

static void measure(memory_map *m, const memory_use *a, LLVMValueRef pointer) {
    FOR_EACH_ROOT(number, cuda_roots_of(m, pointer)) {
        root *r = &m->roots.at[number], *family = cuda_family(m, number);
        r->accessed = true;
        r->written |= pointer == a->pointer && a->site.op != KERNEL_OP_LOAD;
        narrow_family(family, a->grain);
        if (is_atomic(a->site.op))
            family->widest_atomic = MAX(family->widest_atomic, kernel_type_size(a->site.type));
    }
}

static void vote(memory_map *m, const memory_use *a) {
    kernel_op op = a->site.op;
    bool computes = op >= KERNEL_OP_ATOMIC_ADD && op <= KERNEL_OP_ATOMIC_XOR;
    FOR_EACH_ROOT(number, cuda_roots_of(m, a->pointer))
    if (a->value && a->site.type != KERNEL_BOOL &&
        kernel_type_size(a->site.type) == cuda_element_size(cuda_family(m, number)))
        ask_for_type(&m->roots.at[number], a->site.type, computes ? FOR_AN_ATOMIC : FOR_AN_ACCESS);
}

static void look_for_rags(memory_map *m, LLVMValueRef address) {
    LLVMTypeRef type = NULL;
    for (int i = 1; i < LLVMGetNumOperands(address); i++) {
        int64_t scale = cuda_next_term(m->t, address, i, &type).scale;
        FOR_EACH_ROOT(number, cuda_roots_of(m, address)) {
            root *family = cuda_family(m, number);
            family->ragged |= scale % cuda_element_size(family) != 0;
        }
    }
}

/* In a plain module, users bind arrays of the types that the source declares. */
static kernel_type declared_type(const memory_map *m, const root *r) {
    bool is_argument = r->kind == ROOT_ARGUMENT || r->kind == ROOT_LOCAL_ARGUMENT;
    return m->t->options->standalone && is_argument ? cuda_declared_type(m->t, r->pointer.source)
                                                    : 0;
}

static void choose_elements(memory_map *m) {
    for (uint32_t i = 0; i < m->code.count; i++) {
        memory_use a = cuda_access_of(m->t, m->code.at[i]);
        if (a.pointer)
            measure(m, &a, a.pointer);
        if (a.source)
            measure(m, &a, a.source);
    }
    for (uint32_t i = 0; i < m->roots.count; i++)
        if (declared_type(m, &m->roots.at[i]))
            narrow_family(cuda_family(m, i), kernel_type_size(declared_type(m, &m->roots.at[i])));
    for (uint32_t i = 0; i < m->roots.count; i++) {
        root *r = &m->roots.at[i];
        unsigned size = cuda_element_size(cuda_family(m, i));
        ask_for_type(r, (kernel_type)(KERNEL_I8 + __builtin_ctz(size)), FOR_A_COPY);
        if (kernel_type_size(declared_type(m, r)) == size)
            ask_for_type(r, declared_type(m, r), AS_DECLARED);
    }
    cuda_family(m, ROOT_HEAP)->ragged = true;
    for (uint32_t i = 0; i < m->code.count; i++) {
        memory_use a = cuda_access_of(m->t, m->code.at[i]);
        if (a.pointer)
            vote(m, &a);
        if (LLVMIsAGetElementPtrInst(m->code.at[i]))
            look_for_rags(m, m->code.at[i]);
    }
}

static void form_families(memory_map *m) {
    for (uint32_t i = 0; i < m->code.count; i++) {
        memory_use a = cuda_access_of(m->t, m->code.at[i]);
        root_set related = m->sets[i];
        if (a.source) {
            related = *cuda_roots_of(m, a.pointer);
            include(&related, *cuda_roots_of(m, a.source));
        }
        unite(m, related);
    }
}

void cuda_find_roots(memory_map *m) {
    translation *t = m->t;
    static const char *const names[] = {"null", "memory", "shared"};
    for (uint32_t i = 0; i < FIXED_ROOTS; i++)
        (void)VECTOR_PUSH(&t->memory, &m->roots, (root){.kind = i, .name = names[i], .family = i});
    m->code = cuda_list(t, t->function);
    m->sets = ARENA_NEW(&t->memory, root_set, m->code.count + 1);
    m->wild = only(ROOT_HEAP);
    if (cuda_has_failed(t))
        return;
    for (uint32_t i = 0; i < m->code.count; i++)
        if (starts_pointer(m, m->code.at[i]))
            m->sets[i] = only(new_root(m, m->code.at[i]));
    for (bool grew = true; grew;) {
        grew = false;
        for (uint32_t i = 0; i < m->code.count; i++)
            grew |= follow(m, i);
    }
    form_families(m);
    choose_elements(m);
}
