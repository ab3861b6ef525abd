/* The builtins that are Kernelcast's own: ids, atomics, vectors, subgroups and collectives. */
#include "frontends/typing/array.h"
#include "frontends/typing/builtin.h"
#include "frontends/typing/infer.h"
#include "frontends/typing/object.h"
#include "frontends/typing/scalar.h"
#include "frontends/typing/sequence.h"
#include "vm/ordering.h"

#include <inttypes.h>

static term *effect(typer *t, kernel_op op, kernel_type type, int count, term *const *operands) {
    return term_append(t, TERM_EFFECT, op, vm_scalar(type), count, operands);
}

/* ---- Ids and sizes ---- */

static term *query(typer *t, kernel_op op, int axis) {
    uint64_t sources = TERM_UNKNOWN;
    bool sized = vm_opcodes[op].kind == VM_KIND_QUERY && op != KERNEL_OP_PASS_ID;
    int64_t size = -1;
    if (sized && pin_holds(t, (source){.dimension = axis, .query = op}, &sources)) {
        size = pin_range_size(t->request->range, op, axis);
        if (size < 0)
            typer_fail(t, "%s", kernel_last_error()->message);
    }
    term *made = term_append(t, TERM_PURE, op, vm_scalar(KERNEL_I64), 0, NULL);
    made->bits = (uint64_t)axis;
    made->sources = sources;
    made->natural = op != KERNEL_OP_GLOBAL_ID;
    if (size < 0)
        return made;
    /* The module may be saved, and launched by one who does not know. */
    term_check(t, term_with(t, KERNEL_OP_EQ, made, size), NULL,
               typer_format(t, "this kernel was compiled for a %s of %" PRId64, vm_opcodes[op].name,
                            size));
    return term_i64(t, size);
}

static const value *position(typer *t, const builtin_use *use) {
    kernel_op op = (kernel_op)use->variant;
    int origin = t->rules->origin;
    term *axis = term_i64(t, 0);
    if (use->at[0])
        axis = term_with(t, KERNEL_OP_SUB, scalar_index(t, use->at[0], "the dimension"), origin);
    term *valid = term_with(t, KERNEL_OP_LT, term_convert(t, axis, KERNEL_U64), KERNEL_MAX_AXES);
    const char *rule = typer_format(t, "the dimension of %s() must be %d, %d or %d", use->name,
                                    origin, origin + 1, origin + 2);
    if (term_equals(valid, 0))
        return typer_fail(t, "%s\na range has at most %d dimensions", rule, KERNEL_MAX_AXES);
    term_check(t, valid, t->rules->index_error, rule);
    term *result = query(t, op, term_is_constant(axis) ? (int)axis->bits : 0);
    for (int a = 1; a < KERNEL_MAX_AXES && !term_is_constant(axis); a++) {
        term *chosen = term_with(t, KERNEL_OP_EQ, axis, a);
        result = term_select(t, chosen, query(t, op, a), result);
    }
    bool counts = vm_opcodes[op].kind == VM_KIND_ID || op == KERNEL_OP_PASS_ID;
    return value_number(t, term_with(t, KERNEL_OP_ADD, result, counts ? origin : 0), true);
}

/* ---- Memory ---- */

static const value *barrier(typer *t, const builtin_use *use) {
    (void)use;
    effect(t, KERNEL_OP_BARRIER, 0, 0, NULL);
    return builtin_nothing(t);
}

static const value *rest(typer *t, const builtin_use *use) {
    effect(t, KERNEL_OP_SLEEP, 0, 1, (term *[]){scalar_cast(t, use->at[0], KERNEL_I64)});
    return builtin_nothing(t);
}

void builtin_set_ordering(typer *t, term *made, const builtin_use *use, int first) {
    static const char *const orders[] = {"relaxed", "acquire", "release",
                                         "acq_rel", "seq_cst", NULL};
    static const char *const scopes[] = {"group", "device", "system", NULL};
    kernel_op op = (kernel_op)use->variant;
    vm_ordering usual = vm_default_ordering(op);
    const value *order = use->at[first], *scope = use->at[first + 1];
    made->order = order ? (uint8_t)builtin_choice(t, order, "the order", orders) : usual.order;
    made->scope = scope ? (uint8_t)builtin_choice(t, scope, "the scope", scopes) : usual.scope;
    if (!vm_allows_order(op, made->order))
        typer_fail(t, "the order of %s() cannot be \"%s\"\nuse \"relaxed\", \"%s\" or \"seq_cst\"",
                   use->name, orders[made->order], orders[usual.order]);
}

static const value *fence(typer *t, const builtin_use *use) {
    builtin_set_ordering(t, effect(t, KERNEL_OP_FENCE, 0, 0, NULL), use, 0);
    return builtin_nothing(t);
}

/* The element that the first two arguments name; or NULL, with a problem. */
static const value *element_in(typer *t, const builtin_use *use) {
    const value *array = value_not_none(t, use->at[0]);
    if ((array->kind == VALUE_ELEMENT ? array->items[0] : array)->kind != VALUE_ARRAY) {
        typer_fail(t,
                   "%s() takes an array of real numbers, not %s\ngive the array and the index "
                   "as two arguments",
                   use->name, value_name(t, array));
        return NULL;
    }
    const value *element = array_locate(t, array, use->at[1]);
    if (element->kind != VALUE_ELEMENT)
        typer_fail(
            t, "%s() needs one element of this %s\ngive a %s with an integer for each dimension",
            use->name, value_name(t, array), t->rules->tuple);
    return typer_failed(t) ? NULL : element;
}

bool builtin_check_atomic(typer *t, const builtin_use *use, kernel_type type, bool as_bits) {
    vm_domain domain = vm_opcodes[use->variant].domain;
    bool is_number = vm_stored_as(type) == type;
    if (is_number ? domain == VM_DOMAIN_INTEGER && vm_is_float(type)
                  : domain != VM_DOMAIN_SCALAR || !as_bits)
        typer_fail(t, "%s() does not work on elements of %s\nuse an array of integers%s", use->name,
                   value_type_name(t, type),
                   domain == VM_DOMAIN_INTEGER ? "" : ", or of floats of 32 or 64 bits");
    return !typer_failed(t);
}

static const value *atomic(typer *t, const builtin_use *use) {
    kernel_op op = (kernel_op)use->variant;
    const value *element = element_in(t, use);
    if (!element)
        return t->no_value;
    kernel_type type = term_type(element->items[0]->term), bits = vm_stored_as(type);
    if (!builtin_check_atomic(t, use, type, true))
        return t->no_value;
    term *operands[2];
    int count = vm_atomic_arity(op);
    for (int i = 0; i < count; i++)
        operands[i] = element_encode(t, element, use->at[2 + i]);
    bool stores = op == KERNEL_OP_ATOMIC_STORE;
    term *made = element_access(t, op, stores ? 0 : bits, element, count, operands);
    builtin_set_ordering(t, made, use, 2 + count);
    return stores ? builtin_nothing(t) : element_decode(t, element, made);
}

static bool is_vector(typer *t, const builtin_use *use, const value *element, int64_t count) {
    if (count < 1 || count > VM_MAX_VECTOR)
        typer_fail(t, "%s() moves 1 to %d elements, not %" PRId64, use->name, VM_MAX_VECTOR, count);
    else if (element && element->items[0]->tag)
        typer_fail(t, "%s() cannot work along a transposed view\nindex its row first", use->name);
    return element && !typer_failed(t);
}

static const value *load_vector(typer *t, const builtin_use *use) {
    const value *element = element_in(t, use), *items[VM_MAX_VECTOR];
    int64_t count = pin_integer(t, use->at[2], "the count");
    term **results = ARENA_NEW(&t->memory, term *, VM_MAX_VECTOR);
    if (!is_vector(t, use, element, count))
        return t->no_value;
    if (count == 1) {
        items[0] = element_load(t, element);
    } else {
        term *made = element_access(t, KERNEL_OP_VLOAD, 0, element, 0, NULL);
        made->bits = (uint64_t)count;
        made->results = results;
        made->result_count = (int)count;
        vm_type bits = vm_scalar(vm_stored_as(term_type(element->items[0]->term)));
        for (int i = 0; i < count; i++) {
            results[i] = term_create(t, TERM_VARIABLE, bits);
            items[i] = element_decode(t, element, results[i]);
        }
    }
    return builtin_several(t, (int)count, items);
}

static const value *store_vector(typer *t, const builtin_use *use) {
    const value *element = element_in(t, use), *values = use->at[2];
    if (t->rules->multiple_results && values->kind == VALUE_NUMBER)
        values = sequence_append(t, value_of(t, VALUE_TUPLE, 1, &values), use->rest);
    values = sequence_spread(t, values, KERNEL_PACK);
    if (!is_vector(t, use, element, values->count))
        return t->no_value;
    term *operands[VM_MAX_VECTOR];
    if (values->count == 1) {
        element_store(t, element, values->items[0]);
        return builtin_nothing(t);
    }
    for (int i = 0; i < values->count; i++)
        operands[i] = element_encode(t, element, values->items[i]);
    element_access(t, KERNEL_OP_VSTORE, 0, element, values->count, operands)->bits =
        (uint64_t)values->count;
    return builtin_nothing(t);
}

/* ---- Subgroups ---- */

typedef struct exchange {
    kernel_op op;
    term *other;
} exchange;

static const value *exchange_leaf(typer *t, const value *leaf, void *context) {
    const exchange *how = context;
    if (leaf->kind != VALUE_NUMBER)
        return typer_fail(t, "work-items can exchange numbers, but not %s", value_name(t, leaf));
    return value_with_term(
        t, leaf, effect(t, how->op, term_type(leaf->term), 2, (term *[]){leaf->term, how->other}));
}

static const value *shuffle(typer *t, const builtin_use *use) {
    exchange how = {(kernel_op)use->variant, scalar_index(t, use->at[1], "the lane")};
    if (how.op == KERNEL_OP_SHUFFLE)
        how.other = term_with(t, KERNEL_OP_SUB, how.other, t->rules->origin);
    return value_map(t, use->at[0], exchange_leaf, &how);
}

static const value *vote(typer *t, const builtin_use *use) {
    kernel_op op = (kernel_op)use->variant;
    const char *stack = vm_opcodes[op].effect;
    const value *v = use->at[0];
    term *x = stack[0] == 'b' || scalar_is_bool(v) ? value_truth(t, v)
                                                   : scalar_real(t, v, "the value")->term;
    if (stack[2] == 'b')
        return value_number(t, effect(t, op, KERNEL_BOOL, 1, &x), true);
    return scalar_read(t, effect(t, op, KERNEL_U32, 1, &x));
}

/* ---- Collectives ---- */

static const value *apply(typer *t, const value *a, const value *b, const void *function) {
    return call_for_one(t, function, value_pair(t, VALUE_PACK, a, b));
}

/* The loop of docs/cooperation.md, for any value and any function. */
static const value *scan_with(typer *t, kernel_op op, const value *v, const value *function) {
    bool group = op == KERNEL_OP_GROUP_SCAN || op == KERNEL_OP_GROUP_REDUCE;
    exchange how = {.op = group ? KERNEL_OP_GROUP_READ : KERNEL_OP_SUBGROUP_READ};
    uint32_t owner = merge_begin(t);
    const value *total = loop_accumulator(t, owner, v, NULL, (loop_operator){apply, function});
    term *rank =
        effect(t, group ? KERNEL_OP_GROUP_RANK : KERNEL_OP_SUBGROUP_RANK, KERNEL_I64, 0, NULL);
    term *size = term_i64(t, group ? 1 : VM_SUBGROUP), *distance = term_cell(t, term_i64(t, 1));
    for (int axis = 0; group && axis < KERNEL_MAX_AXES; axis++)
        size = term_binary(t, KERNEL_OP_MUL, size, query(t, KERNEL_OP_GROUP_SIZE, axis));

    term_loop loop = term_begin_loop(t);
    int next = term_label(t);
    term_jump(t, term_binary(t, KERNEL_OP_GE, distance, size), loop.exit);
    const value *own = loop_read(t, total);
    how.other = term_binary(t, KERNEL_OP_SUB, rank, distance);
    const value *earlier = value_map(t, own, exchange_leaf, &how);
    term_jump(t, term_binary(t, KERNEL_OP_LT, rank, distance), next);
    merge_assign(t, owner, apply(t, earlier, own, function), total);
    term_place(t, next);
    term_assign(t, distance, term_binary(t, KERNEL_OP_ADD, distance, distance));
    term_end_loop(t, loop);

    total = loop_read(t, total);
    if (op == KERNEL_OP_GROUP_SCAN || op == KERNEL_OP_SUBGROUP_SCAN)
        return total;
    term *count =
        effect(t, group ? KERNEL_OP_GROUP_COUNT : KERNEL_OP_SUBGROUP_COUNT, KERNEL_I64, 0, NULL);
    how.other = term_with(t, KERNEL_OP_SUB, count, 1);
    return value_map(t, total, exchange_leaf, &how);
}

static const value *collective(typer *t, const builtin_use *use) {
    static const char *const names[] = {"add", "mul", "min", "max", "and", "or", "xor", NULL};
    static const kernel_op opcodes[] = {KERNEL_OP_ADD, KERNEL_OP_MUL, KERNEL_OP_MIN, KERNEL_OP_MAX,
                                        KERNEL_OP_AND, KERNEL_OP_OR,  KERNEL_OP_XOR};
    static const char *const functions[] = {"numpy.add", "numpy.multiply", "builtins.min",
                                            "builtins.max"};
    kernel_op op = (kernel_op)use->variant;
    const value *v = value_present(t, use->at[0]), *how = use->at[1];
    if (how && how->kind != VALUE_STRING)
        return scan_with(t, op, v, how);
    size_t chosen = how ? (size_t)builtin_choice(t, how, "the operator", names) : 0;
    bool bitwise = chosen >= COUNT_OF(functions);
    if (v->kind != VALUE_NUMBER && !bitwise)
        return scan_with(t, op, v, builtin_value(t, functions[chosen], NULL));
    if (v->kind != VALUE_NUMBER || (bitwise && scalar_is_float(v)))
        return typer_fail(t, "\"%s\" works on integers, not on %s", names[chosen],
                          value_name(t, v));
    if (scalar_is_bool(v) && !bitwise)
        v = value_number(t, term_convert(t, v->term, KERNEL_I64), true);
    term *made = effect(t, op, term_type(v->term), 1, &v->term);
    made->combine = opcodes[chosen];
    return value_with_term(t, v, made);
}

// clang-format off
#define OWN(name, run, parameters, op) {"kernelcast." name, run, parameters, KERNEL_OP_##op}
#define ATOMIC(name, op) OWN("atomic_" name, atomic, "array index value ? order scope", ATOMIC_##op)

const builtin builtin_cooperation[] = {
    OWN("global_id", position, "d", GLOBAL_ID),
    OWN("local_id", position, "d", LOCAL_ID),
    OWN("group_id", position, "d", GROUP_ID),
    OWN("global_size", position, "d", GLOBAL_SIZE),
    OWN("group_size", position, "d", GROUP_SIZE),
    OWN("num_groups", position, "d", NUM_GROUPS),
    OWN("pass_id", position, "", PASS_ID),
    OWN("lane_id", position, "", LANE_ID),
    {"tile.bid", position, "axis", KERNEL_OP_GLOBAL_ID},
    {"tile.num_blocks", position, "axis", KERNEL_OP_GLOBAL_SIZE},
    OWN("barrier", barrier, "", BARRIER),
    OWN("sleep", rest, "ns", SLEEP),
    OWN("fence", fence, "? order scope", FENCE),
    OWN("vload", load_vector, "array index n", VLOAD),
    OWN("vstore", store_vector, "array index values *", VSTORE),
    ATOMIC("add", ADD), ATOMIC("sub", SUB), ATOMIC("min", MIN), ATOMIC("max", MAX),
    ATOMIC("and", AND), ATOMIC("or", OR), ATOMIC("xor", XOR),
    ATOMIC("exchange", EXCHANGE), ATOMIC("store", STORE),
    OWN("atomic_load", atomic, "array index ? order scope", ATOMIC_LOAD),
    OWN("atomic_cas", atomic, "array index expected value ? order scope", ATOMIC_CAS),
    OWN("shuffle", shuffle, "v lane", SHUFFLE),
    OWN("shuffle_up", shuffle, "v delta", SHUFFLE_UP),
    OWN("shuffle_down", shuffle, "v delta", SHUFFLE_DOWN),
    OWN("shuffle_xor", shuffle, "v mask", SHUFFLE_XOR),
    OWN("vote_any", vote, "condition", VOTE_ANY),
    OWN("vote_all", vote, "condition", VOTE_ALL),
    OWN("vote_equal", vote, "v", VOTE_EQUAL),
    OWN("ballot", vote, "condition", BALLOT),
    OWN("match_any", vote, "v", MATCH_ANY),
    OWN("subgroup_scan", collective, "v ? op", SUBGROUP_SCAN),
    OWN("subgroup_reduce", collective, "v ? op", SUBGROUP_REDUCE),
    OWN("group_scan", collective, "v ? op", GROUP_SCAN),
    OWN("group_reduce", collective, "v ? op", GROUP_REDUCE),
    {0},
};
// clang-format on
