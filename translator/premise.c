/* A premise keeps the function as it was, and tests a launch by finding its intervals again. */
#include "translator/premise.h"

#include "translator/axes.h"
#include "translator/intervals.h"

#include <stdatomic.h>
#include <string.h>

enum { REMEMBERED = 8, MOST_SCALARS_TRIED = 32 };

/* That a bool has this value, a CHECK or an ASSERT passes, or a float that is truncated is small.
 */
typedef struct fact {
    ir_value v;
    bool value;
} fact;

typedef struct verdict {
    uint64_t *words;
    bool holds;
} verdict;

struct ir_premise {
    const vm_function *kernel;
    ir_function f; /* without a context */
    VECTOR(fact) facts;
    uint64_t *fixed; /* by word: the bits that the facts may depend on */

    atomic_flag busy; /* a thread that finds it set does without what follows */
    verdict verdicts[REMEMBERED];
    uint32_t verdict_count, oldest;
};

/* What the intervals say of one launch. It lives in its context's arena. */
typedef struct findings {
    ir_context context;
    ir_function f;
    const ir_interval *of; /* NULL if memory has run out */
    bool *passes;
} findings;

static void examine(const ir_premise *p, const uint64_t *words, findings *found) {
    found->context =
        (ir_context){.kernel = p->kernel, .assumptions = {.fixed = p->fixed, .words = words}};
    found->f = p->f;
    found->f.context = &found->context;
    found->passes = ARENA_NEW(&found->context.memory, bool, p->f.code.count);
    found->of = ir_find_passing(&found->f, found->passes);
    if (found->context.memory.failed)
        found->of = NULL;
}

static bool is_check(const ir_function *f, ir_value v) {
    return ir_class_of(ir_at(f, v)->op) == IR_CLASS_CHECK;
}

static bool truncates(const ir_function *f, ir_value v) {
    kernel_type to = ir_type_of(f, v).element;
    return ir_at(f, v)->op == KERNEL_OP_CONVERT && (to == KERNEL_I32 || to == KERNEL_I64) &&
           vm_is_float(ir_type_of(f, ir_operand(f, v, 0)).element);
}

static bool confirms(const findings *found, fact claimed) {
    ir_interval bounds = found->of[claimed.v];
    if (truncates(&found->f, claimed.v))
        return ir_covers((ir_interval){-IR_SMALL_FLOAT, IR_SMALL_FLOAT}, bounds);
    return is_check(&found->f, claimed.v)
               ? found->passes[claimed.v]
               : bounds.low == claimed.value && bounds.high == claimed.value;
}

static bool prove(const ir_premise *p, const uint64_t *words) {
    findings found;
    examine(p, words, &found);
    bool holds = found.of != NULL;
    for (uint32_t i = 0; holds && i < p->facts.count; i++)
        holds = confirms(&found, p->facts.at[i]);
    arena_free(&found.context.memory);
    return holds;
}

/* ---- Launches ---- */

static const verdict *recall(const ir_premise *p, const uint64_t *words) {
    for (const verdict *v = p->verdicts; v < p->verdicts + p->verdict_count; v++) {
        uint64_t changed = 0;
        for (uint32_t w = 0; w < p->kernel->word_count; w++)
            changed |= (v->words[w] ^ words[w]) & p->fixed[w];
        if (!changed)
            return v;
    }
    return NULL;
}

static const verdict *remember(ir_premise *p, const uint64_t *words, bool holds) {
    verdict *v = &p->verdicts[p->oldest];
    p->oldest = (p->oldest + 1) % REMEMBERED;
    p->verdict_count += p->verdict_count < REMEMBERED;
    memcpy(v->words, words, p->kernel->word_count * sizeof *words);
    v->holds = holds;
    return v;
}

bool ir_premise_holds(ir_premise *p, const uint64_t *words) {
    if (!p)
        return true;
    if (atomic_flag_test_and_set(&p->busy))
        return prove(p, words);
    const verdict *known = recall(p, words);
    bool holds = (known ? known : remember(p, words, prove(p, words)))->holds;
    atomic_flag_clear(&p->busy);
    return holds;
}

/* ---- Choosing the facts ---- */

static void *copy_of(arena *memory, const void *items, size_t count, size_t size) {
    void *copy = arena_array(memory, count, size);
    return copy && count ? memcpy(copy, items, count * size) : copy;
}

/* It may depend on the range, and on every integer that the code reads but the pass. */
static ir_premise *new_premise(const ir_function *f, arena *memory) {
    const ir_context *context = f->context;
    uint32_t count = context->kernel->word_count;
    ir_premise *p = ARENA_NEW(memory, ir_premise, 1);
    if (!p)
        return NULL;
    *p = (ir_premise){
        .kernel = context->kernel,
        .f.code.at = copy_of(memory, f->code.at, f->code.count, sizeof *f->code.at),
        .f.code.count = f->code.count,
        .f.operands.at = copy_of(memory, f->operands.at, f->operands.count, sizeof(ir_value)),
        .fixed = copy_of(memory, context->assumptions.fixed, count, sizeof(uint64_t)),
        .busy = ATOMIC_FLAG_INIT,
    };
    for (int i = 0; i < REMEMBERED; i++)
        p->verdicts[i].words = ARENA_NEW(memory, uint64_t, count);
    if (memory->failed)
        return NULL;
    for (uint32_t w = 0; w < VM_WORD_PASS; w++)
        p->fixed[w] = UINT64_MAX;
    for (ir_value v = 1; v < f->code.count; v++) {
        const ir_instruction *at = ir_at(f, v);
        if (at->op == IR_WORD && at->immediate != VM_WORD_PASS && !vm_is_float(at->type.element))
            p->fixed[at->immediate] = UINT64_MAX;
    }
    return p;
}

/* A comparison is worth a fact if other launches are likely to decide it the same way. */
static bool is_likely_to_last(const ir_function *f, const ir_axes *axes, fact found) {
    unsigned op = ir_at(f, found.v)->op;
    if (op != KERNEL_OP_LT && op != KERNEL_OP_LE)
        return is_check(f, found.v) || truncates(f, found.v);
    bool denies_negative = found.value == (op == KERNEL_OP_LE) &&
                           ir_equals(f, ir_operand(f, found.v, op == KERNEL_OP_LT), 0);
    return denies_negative || (axes && axes[found.v].varies && !ir_is_irregular(&axes[found.v]));
}

static void choose_facts(ir_premise *p, const ir_function *f, bool guards, arena *memory) {
    const ir_axes *axes = guards ? ir_analyse_axes(f, IR_RANGE_AXES, NULL) : NULL;
    findings found;
    examine(p, f->context->assumptions.words, &found);
    for (ir_value v = 1; found.of && v < f->code.count; v++) {
        fact candidate = {v, found.of[v].low != 0};
        if (is_likely_to_last(f, axes, candidate) && confirms(&found, candidate))
            (void)VECTOR_PUSH(memory, &p->facts, candidate);
    }
    arena_free(&found.context.memory);
}

/* A seed or a step number may be new in every launch, and need not be a reason to prove again. */
static void ignore_idle_scalars(ir_premise *p, const ir_assumptions *assumed) {
    for (uint32_t i = 0, tried = 0; i < p->kernel->parameter_count && tried < MOST_SCALARS_TRIED;
         i++) {
        const vm_variable *scalar = &p->kernel->variables.at[i];
        if (scalar->type.rank || p->fixed[scalar->word] == assumed->fixed[scalar->word])
            continue;
        tried++;
        p->fixed[scalar->word] = assumed->fixed[scalar->word];
        if (!prove(p, assumed->words))
            p->fixed[scalar->word] = UINT64_MAX;
    }
}

/* ---- Using them ---- */

static ir_value copy_as_proven(ir_rewrite *r, ir_value check) {
    ir_context *context = r->to->context;
    const ir_instruction *old = ir_at(r->from, check);
    if (!VECTOR_PUSH(&context->memory, &context->sites, context->sites.at[old->immediate]))
        return 0;
    return IR_EMIT(r->to, IR_CHECK, old->type, context->sites.count - 1, ir_mapped(r, check, 0),
                   ir_mapped(r, check, 1), ir_mapped(r, check, 2));
}

static void apply_facts(const ir_premise *p, const ir_function *from, ir_function *to) {
    ir_rewrite r;
    if (!ir_rewrite_begin(&r, from, to))
        return;
    to->context->first_proven = to->context->sites.count;
    for (uint32_t v = 1, next = 0; v < from->code.count; v++) {
        if (next == p->facts.count || p->facts.at[next].v != v) {
            ir_copy(&r, v);
            continue;
        }
        bool value = p->facts.at[next++].value;
        if (truncates(from, v))
            r.map[v] = ir_convert(
                to, IR_EMIT(to, IR_TRUNCATE, ir_scalar(KERNEL_I32), 0, ir_mapped(&r, v, 0)),
                ir_type_of(from, v).element);
        else
            r.map[v] = ir_at(from, v)->op == IR_CHECK ? copy_as_proven(&r, v) : ir_bool(to, value);
    }
}

ir_premise *ir_adopt_premise(ir_function *f, bool guards, arena *memory) {
    ir_premise *p = ir_failed(f->context) ? NULL : new_premise(f, memory);
    if (p)
        choose_facts(p, f, guards, memory);
    ir_function result;
    if (!p || !p->facts.count || !ir_begin(&result, f->context))
        return NULL;
    ignore_idle_scalars(p, &f->context->assumptions);
    apply_facts(p, f, &result);
    *f = result;
    ir_optimise(f);
    return p;
}

void ir_drop_proven(const ir_function *from, ir_function *to) {
    uint32_t first_proven = from->context->first_proven;
    ir_rewrite r;
    if (!ir_rewrite_begin(&r, from, to))
        return;
    for (ir_value v = 1; v < from->code.count; v++) {
        const ir_instruction *old = ir_at(from, v);
        if (old->op == IR_CHECK && first_proven && old->immediate >= first_proven)
            r.map[v] = ir_mapped(&r, v, 0);
        else
            ir_copy(&r, v);
    }
}
