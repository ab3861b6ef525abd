/* Atomics whose results do not depend on their order: any at all on a work-item's own elements, and
 * those of one kind on a tally. Also fences, sleep, and the chain of groups. */
#include "tests/random/writer.h"

static const char *const orders[] = {"relaxed", "acquire", "release", "acq_rel", "seq_cst"};
static const char *const scopes[] = {"group", "device", "system"};

static bool allows_order(kernel_op op, kernel_order order) {
    if (op == KERNEL_OP_ATOMIC_LOAD)
        return order != KERNEL_RELEASE && order != KERNEL_ACQ_REL;
    return op != KERNEL_OP_ATOMIC_STORE || (order != KERNEL_ACQUIRE && order != KERNEL_ACQ_REL);
}

/* Mostly the defaults, which are what compilers treat specially. */
static void write_ordered(writer *w, kernel_op op, kernel_type element, kernel_scope narrowest) {
    write_scalar_op(w, op, element);
    kernel_order order = writer_between(w, KERNEL_RELAXED, KERNEL_SEQ_CST);
    if (writer_percent(w, element ? 55 : 10) || !allows_order(op, order))
        return;
    write_words(w, "%s", orders[order]);
    if (writer_percent(w, 75))
        write_words(w, "%s", scopes[writer_between(w, narrowest, KERNEL_SCOPE_SYSTEM)]);
}

static void write_exact(writer *w, kernel_type type) {
    write_expression(w, type, 1);
    write_canonical(w, type);
}

/* ---- A work-item's own elements ---- */

/* Variables for an element's indices, so that it can be named more than once. */
typedef struct element {
    variable array, indices[KERNEL_MAX_RANK];
} element;

static element write_chosen_element(writer *w, variable *array) {
    element chosen = {.array = *array};
    write_element(w, array, 0, NULL);
    for (int d = array->type.rank - 1; d >= 0; d--) {
        chosen.indices[d] = write_variable(w, "i", vm_scalar(KERNEL_I64));
        write_set(w, &chosen.indices[d]);
    }
    write_words(w, "drop");
    write_newline(w);
    return chosen;
}

static void write_again(writer *w, const element *chosen) {
    write_get(w, &chosen->array);
    for (int d = 0; d < chosen->array.type.rank; d++)
        write_get(w, &chosen->indices[d]);
}

static void write_any_atomic(writer *w, const element *chosen, kernel_op op) {
    kernel_type type = chosen->array.type.element, stored = vm_stored_as(type);
    write_again(w, chosen);
    int values = vm_atomic_arity(op);
    if (op == KERNEL_OP_ATOMIC_CAS && writer_percent(w, 60)) { /* so that it succeeds */
        write_again(w, chosen);
        write_words(w, "atomic_load relaxed");
        values--;
    }
    for (; values > 0; values--)
        write_exact(w, stored);
    write_ordered(w, op, type, KERNEL_SCOPE_GROUP);
    if (op != KERNEL_OP_ATOMIC_STORE && writer_percent(w, 80))
        write_mix(w, stored);
    else if (op != KERNEL_OP_ATOMIC_STORE)
        write_scalar_op(w, KERNEL_OP_DROP, stored);
    if (vm_is_float(type) && vm_opcodes[op].domain == VM_DOMAIN_NUMBER) { /* it may now be a NaN */
        write_again(w, chosen);
        write_again(w, chosen);
        write_words(w, "load");
        write_canonical(w, type);
        write_words(w, "store");
    }
}

bool write_owned_atomic(writer *w) {
    kernel_op op = writer_between(w, KERNEL_OP_ATOMIC_LOAD, KERNEL_OP_ATOMIC_XOR);
    unsigned access = op == KERNEL_OP_ATOMIC_LOAD ? PLAN_READ : PLAN_WRITE;
    variable *array = writer_find_source(w, (variable){.access = access});
    if (!w->signature->atomics || !array || !coverage_is_legal(op, array->type.element, 0))
        return false;
    array->locks++;
    element chosen = write_chosen_element(w, array);
    write_any_atomic(w, &chosen, op);
    if (array->type.space && array->access & PLAN_READ) {
        write_again(w, &chosen);
        write_words(w, "atomic_load");
        write_mix(w, vm_stored_as(array->type.element));
    }
    array->locks--;
    return true;
}

/* ---- Tallies ---- */

static bool is_tally(const writer *w, const variable *candidate, const variable *wanted) {
    (void)w, (void)wanted;
    return candidate->access & PLAN_TALLY;
}

variable *writer_find_tally(writer *w) {
    return writer_find(w, is_tally, (variable){0});
}

static kernel_op draw_tally_op(writer *w, unsigned kind) {
    switch (kind) {
    case PLAN_ADD: return writer_percent(w, 70) ? KERNEL_OP_ATOMIC_ADD : KERNEL_OP_ATOMIC_SUB;
    case PLAN_MIN: return KERNEL_OP_ATOMIC_MIN;
    case PLAN_MAX: return KERNEL_OP_ATOMIC_MAX;
    case PLAN_AND: return KERNEL_OP_ATOMIC_AND;
    case PLAN_OR: return KERNEL_OP_ATOMIC_OR;
    case PLAN_XOR: return KERNEL_OP_ATOMIC_XOR;
    default: return writer_between(w, KERNEL_OP_ATOMIC_STORE, KERNEL_OP_ATOMIC_CAS);
    }
}

static void write_contribution(writer *w, unsigned kind, kernel_type type) {
    if (kind == PLAN_MARK || (kind == PLAN_ADD && writer_percent(w, 20))) {
        write_words(w, "1%s", kernel_type_name(type));
    } else if (kind == PLAN_ADD && vm_is_float(type)) {
        write_bounded(w, "6");
        write_words(w, "2 sub convert %s", kernel_type_name(type));
    } else if (kind & (PLAN_AND | PLAN_OR) && writer_percent(w, 70)) { /* one bit, so few fill up */
        write_words(w, "1%s", kernel_type_name(type));
        write_expression(w, type, 1);
        write_words(w, kind == PLAN_AND ? "shl not" : "shl");
    } else {
        write_exact(w, type);
    }
}

static kernel_scope narrowest_scope(const variable *tally) {
    return tally->type.space == KERNEL_LOCAL ? KERNEL_SCOPE_GROUP : KERNEL_SCOPE_DEVICE;
}

/* Adds by compare and swap. Some item succeeds in every trip, so the loop ends. */
static void write_retries(writer *w, variable *tally) {
    kernel_type type = tally->type.element;
    element chosen = write_chosen_element(w, tally);
    variable amount = write_variable(w, "v", vm_scalar(type));
    variable seen = write_variable(w, "seen", vm_scalar(type));
    write_contribution(w, PLAN_ADD, type);
    write_set(w, &amount);
    write_words(w, "loop $%s", seen.name);
    write_again(w, &chosen);
    write_words(w, "$%s dup $%s add", seen.name, amount.name);
    write_ordered(w, KERNEL_OP_ATOMIC_CAS, type, narrowest_scope(tally));
    write_words(w, "dup set $%s eq break_if end", seen.name);
}

static void write_tally_element(writer *w, variable *tally) {
    if (!tally->array || writer_percent(w, 20)) {
        write_element(w, tally, 0, NULL);
        return;
    }
    write_get(w, tally);
    for (int d = 0; d < tally->type.rank; d++)
        write_slot_index(w, &tally->array->dimensions[d], false);
}

static void write_tally_update(writer *w, variable *tally) {
    kernel_type stored = vm_stored_as(tally->type.element);
    kernel_op op = draw_tally_op(w, tally->access);
    write_tally_element(w, tally);
    if (op == KERNEL_OP_ATOMIC_CAS)
        write_words(w, "0%s", kernel_type_name(stored));
    write_contribution(w, tally->access, stored);
    write_ordered(w, op, tally->type.element, narrowest_scope(tally));
    if (op != KERNEL_OP_ATOMIC_STORE)
        write_words(w, writer_percent(w, 85) ? "drop" : "dup drop drop");
}

bool write_tally(writer *w) {
    variable *tally = writer_find_tally(w), view;
    if (!tally)
        return false;
    if (writer_percent(w, 15) && write_open_view(w, tally->access, &view))
        tally = &view;
    tally->locks++;
    if (tally->access == PLAN_ADD && !w->here.function && w->here.repeats == 1 &&
        writer_percent(w, 15))
        write_retries(w, tally);
    else
        write_tally_update(w, tally);
    tally->locks--;
    return true;
}

/* ---- Ordering and waiting ---- */

bool write_fence(writer *w) {
    write_ordered(w, KERNEL_OP_FENCE, 0, KERNEL_SCOPE_GROUP);
    return true;
}

bool write_sleep(writer *w) {
    if (writer_percent(w, 50))
        write_words(w, "%d", writer_between(w, -1, 100));
    else
        write_bounded(w, "64");
    write_words(w, "sleep");
    return true;
}

/* Group g has a flag at chain[2 g], which holds the passes that it has done, and a value after it.
 */
static void write_wait(writer *w, const char *link) {
    static const char *const polls[] = {"", " acquire system", " seq_cst", " relaxed"};
    int kind = chance_below(&w->random, COUNT_OF(polls));
    write_words(w, "$%s 0 gt if loop $chain $%s 2 sub atomic_load%s", link, link, polls[kind]);
    write_words(w, "convert i64 pass_id 1 add eq break_if");
    if (writer_percent(w, 50))
        write_words(w, "%d sleep", writer_between(w, 0, 200));
    write_words(w, kind == COUNT_OF(polls) - 1 ? "end fence acquire" : "end");
    write_words(w, "$chain $%s 1 sub load", link);
    write_mix(w, KERNEL_U64);
    write_words(w, "end");
    write_newline(w);
}

static void write_signal(writer *w, const char *link) {
    static const char *const signals[] = {"atomic_store", "atomic_store seq_cst system",
                                          "atomic_exchange acq_rel drop",
                                          "fence release atomic_store relaxed"};
    write_words(w, "$chain $%s 1 add $h store", link);
    write_words(w, "$chain $%s pass_id 1 add convert u64", link);
    write_words(w, "%s", CHANCE_PICK(&w->random, signals));
}

void write_chain(writer *w) {
    writer_open_part(w);
    write_newline(w);
    variable link = write_variable(w, "link", vm_scalar(KERNEL_I64));
    write_words(w, "group_id 2 num_groups 1 mul group_id 1 add num_groups 0 mul group_id 0 add");
    write_words(w, "2 mul set $%s", link.name);
    write_newline(w);
    bool all_wait = writer_percent(w, 35);
    if (all_wait)
        write_wait(w, link.name);
    write_place(w);
    write_words(w, "%d", writer_between(w, -1, 1));
    write_group_size(w);
    write_words(w, "floor_mod eq if");
    if (!all_wait)
        write_wait(w, link.name);
    write_signal(w, link.name);
    write_words(w, writer_percent(w, 50) ? "end barrier" : "end");
    writer_close_part(w, 0);
}
