/* Barriers, and what items tell each other through memory. An item touches another's slots only
 * between two barriers that no jump parts, and only if that peer is active at both. All else that
 * the peer does with them then comes before the first or after the second. */
#include "tests/random/writer.h"

static bool may_wait(const writer *w) {
    return w->here.whole || !w->signature->tidy;
}

bool write_barrier(writer *w) {
    bool narrow = writer_percent(w, 25);
    if (narrow || may_wait(w))
        write_words(w, narrow ? "subgroup_barrier" : "barrier");
    return narrow || may_wait(w);
}

static bool is_board(const writer *w, const variable *candidate, const variable *wanted) {
    return candidate->array && candidate->array->owned &&
           !(plan_all_axes(w->kernel) & ~plan_array_axes(candidate->array)) &&
           (candidate->access & wanted->access) == wanted->access &&
           (!wanted->type.space || candidate->type.space == wanted->type.space);
}

variable *writer_find_board(writer *w, unsigned access) {
    variable *local =
        writer_find(w, is_board, (variable){.type.space = KERNEL_LOCAL, .access = access});
    return local && writer_percent(w, 50) ? local
                                          : writer_find(w, is_board, (variable){.access = access});
}

/* The place of an active item, in the subgroup if `near`. No two items choose the same. */
static void write_partner(writer *w, bool near) {
    bool by_place = !near && w->here.whole && writer_percent(w, 80);
    const char *among = !near && writer_percent(w, 70) ? "group" : "subgroup";
    write_place(w);
    if (!by_place)
        write_words(w, "%s_rank", among);
    write_words(w, writer_percent(w, 30) ? "not %d add" : "%d add", writer_between(w, 1, 40));
    if (by_place)
        write_group_size(w);
    else
        write_words(w, "%s_count", among);
    write_words(w, by_place ? "floor_mod" : "floor_mod %s_read", among);
}

/* The place of any active item. */
static void write_informant(writer *w) {
    int kind = writer_between(w, 0, 3);
    if (kind < 2) {
        write_partner(w, false);
    } else if (w->here.whole) {
        write_affine(w);
        write_group_size(w);
        write_words(w, "floor_mod");
    } else {
        write_place(w);
        write_bounded(w, "32");
        write_words(w, kind == 2 ? "shuffle" : "group_read");
    }
}

/* Pops a peer's place, and gives the board as that peer has it. `shape` must outlive that. */
static variable write_peer(writer *w, const variable *board, plan_array *shape) {
    variable peer = write_variable(w, "peer", vm_scalar(KERNEL_I64)), theirs = *board;
    write_set(w, &peer);
    write_newline(w);
    *shape = *board->array;
    for (int d = 0; d < board->type.rank; d++)
        shape->dimensions[d].peer = w->names;
    theirs.array = shape;
    return theirs;
}

static void write_own_store(writer *w, variable *board) {
    if (!(board->access & PLAN_WRITE))
        return;
    writer_open_part(w);
    write_element(w, board, 0, NULL);
    write_stored_value(w, board);
    write_newline(w);
    writer_close_part(w, 0);
}

/* From here on, nothing that a peer could read is written, and no reference is kept for later. A
 * whole group may then read all of its local arrays. */
static void seal(writer *w) {
    w->here.sealed = true;
    for (int i = 0; i < w->here.variable_count; i++) {
        variable *each = &w->here.variables[i];
        each->locks += each->type.rank > 0;
        if (each->type.space == KERNEL_LOCAL && w->here.whole) {
            each->access = PLAN_READ;
            each->array = NULL;
        } else if (each->type.space != KERNEL_PRIVATE) {
            each->access &= ~(unsigned)PLAN_WRITE;
        }
    }
}

static void write_reading(writer *w, variable read, bool at_length) {
    scope before = w->here;
    writer_confine(w);
    write_words(w, "barrier");
    write_newline(w);
    seal(w);
    read.access = PLAN_READ;
    writer_share(w, read);
    for (int left = writer_between(w, 1, 2); left > 0; left--)
        write_mixed_element(w, &read);
    if (at_length) {
        write_statements(w, 2);
        write_newline(w);
    }
    write_words(w, "barrier");
    before.most_repeats = w->here.most_repeats;
    w->here = before;
}

bool write_gather(writer *w) {
    variable *board = writer_find_board(w, PLAN_READ);
    if (!board || !may_wait(w))
        return false;
    write_own_store(w, board);
    bounds jumps = writer_confine(w);
    plan_array shape;
    write_informant(w);
    write_reading(w, write_peer(w, board, &shape), w->budget > 0 && writer_percent(w, 50));
    w->here.jumps = jumps;
    if (writer_percent(w, 40))
        write_own_store(w, board);
    return true;
}

/* The element and its value wait on the stack while the group meets. */
bool write_scatter(writer *w) {
    variable *board = writer_find_board(w, PLAN_WRITE);
    bool near = writer_percent(w, 25);
    if (!board || (!near && !may_wait(w)))
        return false;
    kernel_type type = vm_is_scalar(board->type.element) ? board->type.element : KERNEL_F32;
    bounds jumps = writer_confine(w);
    plan_array shape;
    write_partner(w, near);
    variable theirs = write_peer(w, board, &shape);
    write_element(w, &theirs, 0, NULL);
    write_expression(w, type, 2);
    write_canonical(w, type);
    write_words(w, near ? "subgroup_barrier store subgroup_barrier" : "barrier store barrier");
    w->here.jumps = jumps;
    if (board->access & PLAN_READ)
        write_mixed_element(w, board);
    return true;
}

void write_local_tally_digest(writer *w) {
    for (int i = 0; i < w->here.variable_count && w->here.whole; i++) {
        const variable *each = &w->here.variables[i];
        if (each->type.space != KERNEL_LOCAL || !(each->access & PLAN_TALLY))
            continue;
        writer_open_part(w);
        write_newline(w);
        write_reading(w, *each, false);
        writer_close_part(w, 0);
    }
}
