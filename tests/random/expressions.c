/* Scalar expressions. Operators come from the opcode table, so a new row needs no change here
 * unless it can trap or can see a NaN's bits. */
#include "tests/random/writer.h"

#include <string.h>

typedef struct operation {
    kernel_op op;
    kernel_type type, to;
} operation;

static bool divides(operation it) {
    return it.op == KERNEL_OP_DIV || it.op == KERNEL_OP_REM || it.op == KERNEL_OP_FLOOR_DIV ||
           it.op == KERNEL_OP_FLOOR_MOD;
}

static bool sees_nan_bits(kernel_op op) {
    return op == KERNEL_OP_BITCAST || op == KERNEL_OP_COPYSIGN || op == KERNEL_OP_TO_F16 ||
           op == KERNEL_OP_TO_BF16;
}

/* Whether a device may give other bits. The floor divisions of floats are built on fmod. */
static bool is_rough(operation it) {
    return vm_opcodes[it.op].kind == VM_KIND_MATH ||
           (vm_is_float(it.type) && divides(it) && it.op != KERNEL_OP_DIV);
}

static kernel_type type_of_letter(operation it, char letter) {
    switch (letter) {
    case 'T': return it.type;
    case 'U': return it.to;
    case 'b': return KERNEL_BOOL;
    case 'f': return KERNEL_F32;
    case 'h': return KERNEL_U16;
    case 'w': return KERNEL_U64;
    default: return KERNEL_I64;
    }
}

/* Tries a random row of the table for a result of the type. */
static bool try_operation(writer *w, kernel_type result, operation *it) {
    static const kernel_op common[] = {KERNEL_OP_ADD,     KERNEL_OP_ADD,    KERNEL_OP_SUB,
                                       KERNEL_OP_MUL,     KERNEL_OP_SELECT, KERNEL_OP_CONVERT,
                                       KERNEL_OP_CONVERT, KERNEL_OP_BITCAST};
    *it = (operation){.op = chance_below(&w->random, VM_OPCODE_LIMIT)};
    if (writer_percent(w, 5))
        it->op = CHANCE_PICK(&w->random, common);
    const vm_opcode *row = &vm_opcodes[it->op];
    if (it->op >= KERNEL_OP_BARRIER && it->op <= KERNEL_OP_GROUP_REDUCE) /* for collectives.c */
        return false;
    if (it->op >= KERNEL_OP_PHILOX && writer_percent(w, 60)) /* each is long once it is inlined */
        return false;
    if (!row->name || (row->kind != VM_KIND_PURE && row->kind != VM_KIND_LIBRARY &&
                       (row->kind != VM_KIND_MATH || writer_percent(w, 50))))
        return false;
    char letter = strchr(row->effect, ':')[1];
    if (row->domain != VM_DOMAIN_NONE)
        it->type = letter == 'T' ? result : writer_type(w);
    if (letter == 'U')
        it->to = result;
    return coverage_is_legal(it->op, it->type, it->to) && type_of_letter(*it, letter) == result;
}

static void write_divisor(writer *w, kernel_type type, int depth) {
    if (writer_percent(w, 35)) {
        uint64_t bits = chance_value(&w->random, type);
        write_constant(w, type, bits ? bits : UINT64_MAX);
        return;
    }
    write_expression(w, type, depth);
    if (writer_percent(w, 50)) { /* small, so that the quotient is seldom 0 */
        write_constant(w, type, (uint64_t)writer_between(w, 2, 20));
        write_scalar_op(w, KERNEL_OP_REM, type);
    }
    write_words(w, "dup");
    write_constant(w, type, 0);
    write_words(w, "eq convert %s sub", kernel_type_name(type));
}

static void write_operation(writer *w, operation it, int depth) {
    const char *effect = vm_opcodes[it.op].effect;
    for (int i = 0; effect[i] != ':'; i++) {
        kernel_type type = type_of_letter(it, effect[i]);
        if (i == 1 && divides(it) && vm_is_integer(type))
            write_divisor(w, type, depth - 1);
        else if (i == 1 && effect[0] == effect[1] && writer_percent(w, 4))
            write_scalar_op(w, KERNEL_OP_DUP, type);
        else if (effect[i] == 'b')
            write_condition(w, depth - 1);
        else
            write_expression(w, type, depth - 1);
        if (sees_nan_bits(it.op))
            write_canonical(w, type);
    }
    write_op(w, it.op, vm_scalar(it.type), it.to);
    if (it.op == KERNEL_OP_PHILOX) /* which has two results */
        write_scalar_op(w, KERNEL_OP_SUB, KERNEL_U64);
}

static void write_operator(writer *w, kernel_type type, int depth) {
    operation it;
    while (!try_operation(w, type, &it) || (w->signature->portable && is_rough(it)))
        continue;
    write_operation(w, it, depth);
    /* These often give NaN, which would hide all that is computed from it. */
    bool partial = is_rough(it) || it.op == KERNEL_OP_SQRT || it.op == KERNEL_OP_RSQRT;
    if (partial || writer_percent(w, 25))
        write_observe(w, type);
    if (partial && writer_percent(w, 75)) {
        write_constant(w, type, vm_float_bits(type, -2.75));
        write_scalar_op(w, KERNEL_OP_FMAX, type);
    }
}

bool write_rough_result(writer *w) {
    plan *kernel = w->kernel;
    if (!w->signature->portable || w->here.function || kernel->rough_count == PLAN_ROUGH_RESULTS)
        return false;
    kernel_type type = writer_between(w, KERNEL_F32, KERNEL_F64);
    operation it;
    while (!try_operation(w, type, &it) || !is_rough(it))
        continue;
    write_words(w, "$rough");
    write_flat_position(w, plan_all_axes(kernel), false);
    write_words(w, "%d", kernel->rough_count);
    kernel->rough[kernel->rough_count++] = (plan_rough){it.op, type};
    write_operation(w, it, 2);
    write_convert(w, type, KERNEL_F64);
    write_words(w, "store");
    return true;
}

static bool is_in_reach(const writer *w, const variable *candidate, const variable *wanted) {
    return !candidate->type.rank && !(candidate->varies & ~w->here.varies) &&
           (!wanted->type.element || candidate->type.element == wanted->type.element);
}

static void write_leaf(writer *w, kernel_type type) {
    const variable *source = writer_find(w, is_in_reach, (variable){.type = vm_scalar(type)});
    if (!source || writer_percent(w, 15))
        source = writer_find(w, is_in_reach, (variable){0});
    bool suits = source && source->type.element == type;
    if (source && writer_percent(w, suits ? 65 : 35)) {
        write_get(w, source);
        write_convert(w, source->type.element, type);
    } else if (writer_percent(w, 45)) {
        write_constant(w, type, chance_value(&w->random, type));
    } else if (w->budget < -10 || writer_percent(w, 50) || !write_load(w, type, 0)) {
        write_affine(w);
        if (type == KERNEL_BOOL)
            write_words(w, "1 and");
        write_convert(w, KERNEL_I64, type);
    }
}

const helper *write_call(writer *w, kernel_type first, int depth) {
    if (!w->helper_count)
        return NULL;
    const helper *callee = &w->helpers[chance_below(&w->random, w->helper_count)];
    int repeats = w->here.repeats * callee->repeats;
    if (repeats > WRITER_REPEATS || (callee->whole && !w->here.whole) ||
        (first && (!callee->result_count || callee->results->type.rank)))
        return NULL;
    for (int i = 0; i < callee->parameter_count; i++)
        if (callee->parameters[i].type.rank && !writer_find_source(w, callee->parameters[i]))
            return NULL;
    if (repeats > w->here.most_repeats)
        w->here.most_repeats = repeats;
    w->budget -= callee->size / 2; /* it is inlined */
    for (int i = 0; i < callee->parameter_count; i++)
        write_value(w, &callee->parameters[i], depth - 1);
    write_words(w, "call %s", callee->name);
    write_mix(w, KERNEL_U64);
    return callee;
}

static bool write_call_for_value(writer *w, kernel_type type, int depth) {
    const helper *callee = write_call(w, type, depth);
    if (!callee)
        return false;
    for (int i = callee->result_count - 1; i > 0; i--)
        write_op(w, KERNEL_OP_DROP, callee->results[i].type, 0);
    write_convert(w, callee->results[0].type.element, type);
    return true;
}

static bool write_compound(writer *w, kernel_type type, int depth) {
    if (w->signature->cooperates && writer_percent(w, 8)) {
        write_collective(w, type, depth);
        return true;
    }
    int kind = writer_between(w, 0, 99);
    if (kind < 12)
        return write_load(w, type, depth);
    if (kind < 16)
        return write_call_for_value(w, type, depth);
    if (kind < (w->signature->cooperates ? 26 : 20)) {
        write_expression(w, type, depth - 1);
        write_interlude(w);
        return true;
    }
    if (kind < 92)
        write_operator(w, type, depth);
    return kind < 92;
}

void write_expression(writer *w, kernel_type type, int depth) {
    unsigned varies = w->here.varies;
    if (writer_percent(w, 12))
        w->here.varies &= writer_axes(w);
    writer_open_part(w);
    if (--w->budget < 0 || depth <= 0 || !write_compound(w, type, depth))
        write_leaf(w, type);
    writer_close_part(w, type);
    w->here.varies = varies;
}

/* Random comparisons of random values tend to be one-sided; these split the work-items. */
void write_condition(writer *w, int depth) {
    static const char *const comparisons[] = {"lt", "lt", "le", "gt", "ge", "ge", "eq", "ne"};
    int kind = writer_between(w, 0, 9);
    if (kind < 4) {
        write_expression(w, KERNEL_BOOL, depth + 1);
        return;
    }
    w->budget--;
    writer_open_part(w);
    write_affine(w);
    if (kind < 6)
        write_words(w, "%d and 1", writer_percent(w, 50) ? 3 : 2 << writer_between(w, 0, 5));
    else if (kind < 7)
        write_words(w, "%d floor_mod 1", writer_between(w, 3, 5));
    else if (kind < 8)
        write_words(w, "%d", writer_between(w, 0, 20));
    else if (kind < 9)
        write_words(w, "global_size %d 2 div", writer_between(w, 0, w->kernel->axes - 1));
    else
        write_affine(w);
    write_words(w, "%s", CHANCE_PICK(&w->random, comparisons));
    writer_close_part(w, KERNEL_BOOL);
}

void write_value(writer *w, const variable *wanted, int depth) {
    unsigned varies = w->here.varies;
    w->here.varies = wanted->varies;
    if (wanted->type.rank)
        write_reference(w, wanted, depth);
    else if (wanted->uniform)
        write_uniform(w);
    else
        write_expression(w, wanted->type.element, depth);
    w->here.varies = varies;
}
