/* Atomics, fences and `sleep`.
 *
 * Each atomic is a relaxed helper with fences around it, as C11 allows; only PTX's loads and stores
 * carry their own order. A device works on copies, so system scope is device scope. */
#include "translator/opencl/writer.h"

#include "vm/ordering.h"

#define ATOMIC(name) [KERNEL_OP_ATOMIC_##name - KERNEL_OP_ATOMIC_LOAD]

static const struct {
    const char *native;             /* the call for an integer of 32 or 64 bits, or for any bits */
    const char *result, *for_float; /* what the element becomes, where there is no call */
} meanings[] = {
    ATOMIC(LOAD) = {"add((volatile $Q $U *)p, ($U)0)", NULL, NULL},
    ATOMIC(STORE) = {"xchg((volatile $Q $U *)p, as_$U(value))", "value", NULL},
    ATOMIC(EXCHANGE) = {"xchg((volatile $Q $U *)p, as_$U(value))", "value", NULL},
    ATOMIC(CAS) = {"cmpxchg((volatile $Q $U *)p, as_$U(expected), as_$U(value))",
                   "old == expected ? value : old", NULL},
    ATOMIC(ADD) = {"add((volatile $Q $U *)p, value)", "old + value", "old + value"},
    ATOMIC(SUB) = {"sub((volatile $Q $U *)p, value)", "old - value", "old - value"},
    ATOMIC(MIN) = {"min((volatile $Q $S *)p, ($S)value)", "($S)value < ($S)old ? value : old",
                   "isnan(value) || value < old || (value == old && signbit(value)) ? value : old"},
    ATOMIC(MAX) = {"max((volatile $Q $S *)p, ($S)value)", "($S)value > ($S)old ? value : old",
                   "isnan(value) || value > old || (value == old && signbit(old)) ? value : old"},
    ATOMIC(AND) = {"and((volatile $Q $U *)p, value)", "old & value", NULL},
    ATOMIC(OR) = {"or((volatile $Q $U *)p, value)", "old | value", NULL},
    ATOMIC(XOR) = {"xor((volatile $Q $U *)p, value)", "old ^ value", NULL},
};

static const opencl_template result = {"after_$O_$N", "$T $F($T old$V) { return $1; }\n"};

static const opencl_template native = {"atomic_$O_$Q_$N",
                                       "$T $F($Q uchar *p$V) { return as_$T($A_$1); }\n"};

/* In these, $1 loads a whole word and $2 is a `result`. */
static const opencl_template retried = {
    "retried_$O_$Q_$N", "$T $F($Q uchar *p$V) {\n"
                        "    for ($U word = $1(p);;) {\n"
                        "        $U next = as_$U($2(as_$T(word)$W));\n"
                        "        $U seen = $A_cmpxchg((volatile $Q $U *)p, word, next);\n"
                        "        if (seen == word) return as_$T(word);\n"
                        "        word = seen;\n"
                        "    }\n"
                        "}\n"};
static const opencl_template narrow_load = {
    "atomic_$O_$Q_$N",
    "$T $F($Q uchar *p) { return $1(p - (size_t)p % 4) >> (size_t)p % 4 * 8; }\n"};
static const opencl_template narrow_retried = {
    "retried_$O_$Q_$N",
    "$T $F($Q uchar *p$V) {\n"
    "    uint shift = (size_t)p % 4 * 8, others = ~((uint)($T)-1 << shift);\n"
    "    p -= shift / 8;\n"
    "    for (uint word = $1(p);;) {\n"
    "        uint next = (word & others) | (uint)$2(word >> shift$W) << shift;\n"
    "        uint seen = atomic_cmpxchg((volatile $Q uint *)p, word, next);\n"
    "        if (seen == word) return word >> shift;\n"
    "        word = seen;\n"
    "    }\n"
    "}\n"};

/* In these, $1 is an order and $2 a scope. */
static const opencl_template ptx_load = {
    "load_$1_$2_$Q_$N",
    "$T $F($Q uchar *p) {\n"
    "    $U bits;\n"
    "    __asm__ volatile(\"ld.$1.$2.$P.b$B %0, [%1];\" : \"=$R\"(bits) : \"l\"(p) : \"memory\");\n"
    "    return as_$T(bits);\n"
    "}\n"};
static const opencl_template ptx_store = {
    "store_$1_$2_$Q_$N", "void $F($Q uchar *p$V) {\n"
                         "    __asm__ volatile(\"st.$1.$2.$P.b$B [%0], %1;\"\n"
                         "                     :: \"l\"(p), \"$R\"(as_$U(value)) : \"memory\");\n"
                         "}\n"};
static const opencl_template ptx_fence = {
    "fence_$1_$2", "void $F(void) { __asm__ volatile(\"fence.$1.$2;\" ::: \"memory\"); }\n"};

/* $1 is a first statement, $2 the value's sign and $3 its register's letter. */
static const opencl_template ptx_add = {
    "atomic_$O_$Q_$N",
    "$T $F($Q uchar *p$V) {\n"
    "$1"
    "    $T old;\n"
    "    __asm__ volatile(\"atom.$P.add.$N %0, [%1], %2;\"\n"
    "                     : \"=$3\"(old) : \"l\"(p), \"$3\"($2value) : \"memory\");\n"
    "    return old;\n"
    "}\n"};

/* Longer rests would stretch the time for which a loop may wait. */
static const opencl_template ptx_sleep = {
    "rest", "void $F(long time) {\n"
            "    __asm__ volatile(\"nanosleep.u32 %0;\" :: \"r\"((uint)clamp(time, 0L, 1000L)));\n"
            "}\n"};

static const char *ptx_scope(vm_ordering ordering) {
    return ordering.scope == KERNEL_SCOPE_GROUP ? "cta" : "gpu";
}

bool opencl_orders_groups(const ir_function *f, ir_value v) {
    ir_atomic atomic = ir_atomic_at(f, v);
    unsigned op = ir_at(f, v)->op;
    return (op == IR_FENCE || (op == IR_ATOMIC && atomic.space == KERNEL_GLOBAL)) &&
           atomic.ordering.order != KERNEL_RELAXED && atomic.ordering.scope != KERNEL_SCOPE_GROUP;
}

void opencl_write_fence(opencl_writer *w, vm_ordering ordering) {
    if (ordering.order == KERNEL_RELAXED)
        return;
    if (!(w->variant & OPENCL_PTX)) {
        opencl_line(w, "mem_fence(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);");
        return;
    }
    opencl_subject s = {
        .parts = {ordering.order == KERNEL_SEQ_CST ? "sc" : "acq_rel", ptx_scope(ordering)}};
    opencl_line(w, "%s();", opencl_helper(w, &ptx_fence, s).text);
}

void opencl_write_sleep(opencl_writer *w, ir_value v) {
    if (w->variant & OPENCL_PTX)
        opencl_line(w, "%s(%s);", opencl_helper(w, &ptx_sleep, (opencl_subject){0}).text,
                    opencl_operand(w, v, 0).text);
}

static bool is_narrow(kernel_type type) {
    return kernel_type_size(type) < sizeof(uint32_t);
}

static bool is_float_arithmetic(opencl_subject s) {
    return vm_is_float(s.type) && meanings[s.op - KERNEL_OP_ATOMIC_LOAD].for_float;
}

static opencl_term result_helper(opencl_writer *w, opencl_subject s) {
    size_t row = s.op - KERNEL_OP_ATOMIC_LOAD;
    s.parts[0] = is_float_arithmetic(s) ? meanings[row].for_float : meanings[row].result;
    return opencl_helper(w, &result, s);
}

static bool is_ptx_access(const opencl_writer *w, opencl_subject s) {
    return w->variant & OPENCL_PTX && !is_narrow(s.type) &&
           (s.op == KERNEL_OP_ATOMIC_LOAD || s.op == KERNEL_OP_ATOMIC_STORE);
}

static opencl_term ptx_access_helper(opencl_writer *w, opencl_subject s, vm_ordering ordering) {
    bool loads = s.op == KERNEL_OP_ATOMIC_LOAD;
    s.parts[0] = ordering.order == KERNEL_RELAXED ? "relaxed" : loads ? "acquire" : "release";
    s.parts[1] = ptx_scope(ordering);
    return opencl_helper(w, loads ? &ptx_load : &ptx_store, s);
}

static opencl_term relaxed_helper(opencl_writer *w, opencl_subject s);

/* For what has no instruction: a load of the containing word, and then compare-and-swap on it. */
static opencl_term emulating_helper(opencl_writer *w, opencl_subject s) {
    kernel_type word = is_narrow(s.type) ? KERNEL_U32 : vm_unsigned(s.type);
    opencl_term load = relaxed_helper(
        w, (opencl_subject){.type = word, .space = s.space, .op = KERNEL_OP_ATOMIC_LOAD});
    s.parts[0] = load.text;
    if (s.op == KERNEL_OP_ATOMIC_LOAD)
        return opencl_helper(w, &narrow_load, s);
    opencl_term after = result_helper(w, s);
    s.parts[1] = after.text;
    return opencl_helper(w, is_narrow(s.type) ? &narrow_retried : &retried, s);
}

/* In global memory the f32 instruction flushes denormals. That cannot show if the value is at least
 * 2^-100: a denormal element is then below a quarter of its ulp, and no sum is denormal. */
static opencl_term ptx_add_helper(opencl_writer *w, opencl_subject s) {
    opencl_term detour = {""};
    if (s.type == KERNEL_F32 && s.space == KERNEL_GLOBAL && !w->kernel->fast_math)
        detour = opencl_format("    if (fabs(value) < 0x1p-100f) return %s(p, value);\n",
                               emulating_helper(w, s).text);
    s.parts[0] = detour.text;
    s.parts[1] = s.op == KERNEL_OP_ATOMIC_SUB ? "-" : "";
    s.parts[2] = s.type == KERNEL_F32 ? "f" : "d";
    return opencl_helper(w, &ptx_add, s);
}

static opencl_term relaxed_helper(opencl_writer *w, opencl_subject s) {
    if (kernel_type_size(s.type) == sizeof(uint64_t))
        w->interface->needs |= OPENCL_WIDE_ATOMICS;
    if (is_ptx_access(w, s))
        return ptx_access_helper(w, s, (vm_ordering){KERNEL_RELAXED, KERNEL_SCOPE_DEVICE});
    if (w->variant & OPENCL_PTX && vm_is_float(s.type) &&
        (s.op == KERNEL_OP_ATOMIC_ADD || s.op == KERNEL_OP_ATOMIC_SUB))
        return ptx_add_helper(w, s);
    if (is_narrow(s.type) || is_float_arithmetic(s))
        return emulating_helper(w, s);
    s.parts[0] = meanings[s.op - KERNEL_OP_ATOMIC_LOAD].native;
    return opencl_helper(w, &native, s);
}

static void write_call(opencl_writer *w, ir_value v, opencl_subject s, opencl_term helper) {
    opencl_term name = opencl_value(w, v); /* which also notes the use of its type */
    opencl_indent(w);
    if (s.op != KERNEL_OP_ATOMIC_STORE)
        fprintf(w->out, "%s = ", name.text);
    fprintf(w->out, "%s(%s", helper.text, opencl_address(w, v, s.space).text);
    for (uint32_t i = 2; i < ir_at(w->f, v)->count; i++)
        fprintf(w->out, ", %s", opencl_operand(w, v, i).text);
    fputs(");\n", w->out);
}

void opencl_write_atomic(opencl_writer *w, ir_value v) {
    ir_atomic atomic = ir_atomic_at(w->f, v);
    vm_ordering ordering = atomic.ordering;
    opencl_subject s = {
        .type = ir_type_of(w->f, v).element, .space = atomic.space, .op = atomic.op};
    if (s.type == KERNEL_F32 && is_float_arithmetic(s) && !w->kernel->fast_math)
        w->interface->needs |= OPENCL_DENORMALS;
    bool carries_order = is_ptx_access(w, s);
    if (carries_order ? ordering.order == KERNEL_SEQ_CST : vm_releases(ordering.order))
        opencl_write_fence(w, ordering);
    write_call(w, v, s, carries_order ? ptx_access_helper(w, s, ordering) : relaxed_helper(w, s));
    if (!carries_order && vm_acquires(ordering.order))
        opencl_write_fence(w, (vm_ordering){KERNEL_ACQUIRE, ordering.scope});
}
