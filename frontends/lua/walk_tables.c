/* Walks the instructions that make, read and write tables. A table that a kernel makes is a tuple.
 */
#include "frontends/lua/walker.h"

#include <string.h>

/* ---- Constructors ---- */

static void emit_tuple(klua_walker *w, int table, klua_constructor *made) {
    klua_emit(w, (kernel_statement){KERNEL_DO_TUPLE, .target = table, .count = made->count,
                                    .operands = made->items,
                                    .names = made->names[0] ? made->names : NULL});
    w->constructors[table] = made;
}

/* `b` gives the room for named fields, as a power of two. */
static void begin_constructor(klua_walker *w, klua_instruction i) {
    klua_constructor *made = klua_keep_block(w->L, w->keep, 1, sizeof *made);
    made->fields_left = i.b ? 1 << (i.b < 30 ? i.b - 1 : 30) : 0;
    emit_tuple(w, klua_register(w, i.a), made);
}

static bool may_add(klua_walker *w, const klua_constructor *made, int count, bool named) {
    if (made->count + count >= KLUA_MAX_OPERANDS)
        klua_emit_refusal(w, "a table made in a kernel holds at most 255 values\n"
                             "make it outside the kernel, and use it as an upvalue");
    else if (made->count && named != (made->names[0] != NULL))
        klua_emit_refusal(w, "a table made in a kernel cannot have both items and named fields\n"
                             "make two tables");
    else
        return true;
    return false;
}

static int copy_item(klua_walker *w, int item) {
    int copy = klua_new_register(w);
    klua_emit_move(w, copy, item);
    return copy;
}

static void add_items(klua_walker *w, klua_instruction i) {
    int table = klua_register(w, i.a), items[KLUA_MAX_OPERANDS];
    int count = klua_list_registers(w, i.a + 1, i.b ? i.b : KERNEL_PACK, items);
    klua_constructor *made = w->constructors[table];
    /* With none, a key that was not a name has already been refused. */
    if (!made || !may_add(w, made, count, false))
        return;
    /* A pack is only in the last step, whose items need no copies. */
    for (int k = 0; k < count; k++)
        made->items[made->count++] = i.b ? copy_item(w, items[k]) : items[k];
    emit_tuple(w, table, made);
}

static bool takes_field(const klua_constructor *made, const char *name) {
    if (!made || !made->fields_left)
        return false;
    for (int k = 0; k < made->count; k++)
        if (made->names[k] && strcmp(made->names[k], name) == 0)
            return false;
    return true;
}

static void set_field(klua_walker *w, int table, const char *name, int value) {
    klua_constructor *made = table <= KLUA_MAX_REGISTERS ? w->constructors[table] : NULL;
    if (!takes_field(made, name)) {
        klua_emit(w, (kernel_statement){KERNEL_DO_SET, .name = name, KLUA_OPERANDS(table, value)});
    } else if (may_add(w, made, 1, true)) {
        made->fields_left--;
        made->names[made->count] = name;
        made->items[made->count++] = copy_item(w, value);
        emit_tuple(w, table, made);
    }
}

/* ---- Reads and writes ---- */

static bool is_environment(const klua_walker *w, int upvalue) {
    if (upvalue >= w->prototype->upvalue_count)
        klua_fail_damaged(w->L);
    const char *name = w->prototype->upvalues[upvalue].name;
    return name && strcmp(name, "_ENV") == 0 && w->origins[upvalue].action == KERNEL_DO_OUTER;
}

static void get_field(klua_walker *w, int target, int table, int name) {
    klua_emit(w, (kernel_statement){KERNEL_DO_GET, .target = target,
                                    .name = klua_constant_text(w, name), KLUA_OPERANDS(table)});
}

static void get_item(klua_walker *w, int target, int table, int key) {
    klua_emit(w, (kernel_statement){KERNEL_DO_GET, .target = target, KLUA_OPERANDS(table, key)});
}

static void get_upvalue_field(klua_walker *w, int target, klua_instruction i) {
    if (is_environment(w, i.b))
        klua_emit(w, (kernel_statement){KERNEL_DO_OUTER, .target = target,
                                        .name = klua_constant_text(w, i.c),
                                        .index = klua_global_index(w->origins[i.b].index)});
    else
        get_field(w, target, klua_emit_upvalue(w, KLUA_NEW, i.b), i.c);
}

/* `c` is a constant if `k` is set. */
static int operand_c(klua_walker *w, klua_instruction i) {
    return i.k ? klua_emit_constant(w, KLUA_NEW, i.c) : klua_register(w, i.c);
}

static void set_item(klua_walker *w, int key, klua_instruction i) {
    int table = klua_register(w, i.a), value = operand_c(w, i);
    klua_emit(w, (kernel_statement){KERNEL_DO_SET, KLUA_OPERANDS(table, key, value)});
}

static void set_upvalue_field(klua_walker *w, klua_instruction i) {
    const char *name = klua_constant_text(w, i.b);
    if (!is_environment(w, i.a)) {
        int table = klua_emit_upvalue(w, KLUA_NEW, i.a);
        set_field(w, table, name, operand_c(w, i));
        return;
    }
    klua_emit_refusal(w, lua_pushfstring(w->L,
                                         "a kernel cannot assign to the global '%s'\n"
                                         "write `local %s`, or store the value in an array",
                                         name, name));
    lua_pop(w->L, 1);
}

static void get_method(klua_walker *w, klua_instruction i) {
    int self = klua_register(w, i.a + 1), name = operand_c(w, i);
    int object = copy_item(w, klua_register(w, i.b)); /* the name may be where `self` goes */
    get_item(w, klua_register(w, i.a), object, name);
    klua_emit_move(w, self, object);
}

void klua_walk_table(klua_walker *w, klua_instruction i) {
    int a = klua_register(w, i.a), b = klua_register(w, i.b);
    switch (i.opcode) {
    case OP_GETTABUP: get_upvalue_field(w, a, i); break;
    case OP_GETTABLE: get_item(w, a, b, klua_register(w, i.c)); break;
    case OP_GETI: get_item(w, a, b, klua_emit_integer(w, KLUA_NEW, i.c)); break;
    case OP_GETFIELD: get_field(w, a, b, i.c); break;
    case OP_SELF: get_method(w, i); break;
    case OP_SETTABUP: set_upvalue_field(w, i); break;
    case OP_SETTABLE: set_item(w, b, i); break;
    case OP_SETI: set_item(w, klua_emit_integer(w, KLUA_NEW, i.b), i); break;
    case OP_SETFIELD: set_field(w, a, klua_constant_text(w, i.b), operand_c(w, i)); break;
    case OP_NEWTABLE: begin_constructor(w, i); break;
    case OP_SETLIST: add_items(w, i); break;
    default: klua_fail_damaged(w->L);
    }
}
