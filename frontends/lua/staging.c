/* Only the elements that a launch changed go back to a table, so the rest stay the integers or
 * floats that they were. Nothing goes back from a launch that failed. */
#include "frontends/lua/staging.h"

#include "frontends/lua/tables.h"

#include <string.h>

/* A NaN that no arithmetic gives. It fills an output of floats that the kernel does not read, so
 * that storing 0.0 over 0 counts as a change. */
static const uint64_t untouched = 0x7ff94b434c756121;

static bool is_fed_by_table(lua_State *L, const klua_binding *binding, int base) {
    return binding->parameter.rank && !binding->parameter.local &&
           lua_istable(L, base + binding->object);
}

static void shape_copy(lua_State *L, const klua_binding *binding, klua_copy *copy) {
    int first = klua_table_shape(L, copy->table, &copy->view), rank = binding->parameter.rank;
    if (first == LUA_TNONE && copy->view.rank < rank)
        copy->view.rank = rank;
    if (copy->view.rank != rank)
        klua_fail(L, "'%s' must have %d dimension%s, but the table has %d", binding->path, rank,
                  rank == 1 ? "" : "s", copy->view.rank);
    copy->view.type = binding->parameter.type;
}

/* Bindings of one table share its copy, so that each sees the other's stores. */
static void plan_copies(lua_State *L, const klua_variant *variant, int base, klua_copy *copies) {
    for (int i = 0; i < variant->binding_count; i++) {
        const klua_binding *binding = &variant->bindings[i];
        copies[i].owner = -1;
        if (!is_fed_by_table(L, binding, base))
            continue;
        copies[i].table = base + binding->object;
        shape_copy(L, binding, &copies[i]);
        klua_copy *owner = copies;
        while (!owner->table || owner->view.type != copies[i].view.type ||
               !lua_rawequal(L, owner->table, copies[i].table))
            owner++;
        copies[i].owner = (int)(owner - copies);
        owner->read |= binding->parameter.read;
        owner->written |= binding->parameter.written;
    }
}

static void fill_copy(lua_State *L, klua_copy *copy, const char *path) {
    size_t size = klua_view_lay_out(L, &copy->view);
    luaL_checkstack(L, LUA_MINSTACK, NULL);
    char *data = copy->view.data = klua_push_block(L, size, copy->written ? 2 : 1);
    klua_table_read(L, copy->table, &copy->view, path);
    if (!copy->written)
        return;
    if (!copy->read && copy->view.type == KERNEL_F64)
        for (size_t at = 0; at < size; at += sizeof untouched)
            memcpy(data + at, &untouched, sizeof untouched);
    copy->before = memcpy(data + size, data, size);
}

/* ---- Rows in two places ---- */

typedef struct sighting {
    const void *row;
    int binding;
} sighting;

typedef struct row_search {
    sighting *seen; /* open addressing, and under half full */
    size_t mask, room;
    const klua_binding *bindings;
    const klua_copy *copies;
    int current;
} row_search;

/* Rows that were made in turn lie close together, and so do their slots. */
static sighting *slot_of(const row_search *search, const void *row) {
    size_t at = (uintptr_t)row / 32;
    for (size_t step = 1;; at += step++) {
        sighting *slot = &search->seen[at & search->mask];
        if (!slot->row || slot->row == row)
            return slot;
    }
}

static void note_row(lua_State *L, void *user) {
    row_search *search = user;
    if (!lua_rawlen(L, -1))
        return;
    if (search->room-- == 0)
        klua_fail(L, "'%s' grew while it was being copied", search->bindings[search->current].path);
    const void *row = lua_topointer(L, -1);
    sighting *slot = slot_of(search, row);
    if (slot->row &&
        (search->copies[slot->binding].written || search->copies[search->current].written))
        klua_fail(L,
                  "one table is in both '%s' and '%s', and the kernel writes to a copy of it; "
                  "give each row a table of its own, or use a kc.array",
                  search->bindings[slot->binding].path, search->bindings[search->current].path);
    *slot = (sighting){row, search->current};
}

static size_t count_rows(const kernel_view *view) {
    size_t rows = 1;
    for (int d = 0; d + 1 < view->rank; d++)
        rows *= (size_t)view->extent[d];
    return view->extent[view->rank - 1] ? rows : 0;
}

/* A row with two copies would lose the stores to one of them. Nothing is allocated during the
 * search, so no row is collected, and an address stands for a row. */
static void check_rows_are_distinct(lua_State *L, const klua_variant *variant,
                                    const klua_copy *copies) {
    row_search search = {.bindings = variant->bindings, .copies = copies};
    for (int i = 0; i < variant->binding_count; i++)
        search.room += copies[i].owner == i ? count_rows(&copies[i].view) : 0;
    while (search.mask < 2 * search.room)
        search.mask = 2 * search.mask + 1;
    search.seen = klua_push_block(L, search.mask + 1, sizeof *search.seen);
    for (; search.current < variant->binding_count; search.current++) {
        const klua_copy *copy = &copies[search.current];
        if (copy->owner == search.current)
            klua_table_rows(L, copy->table, copy->view.rank, note_row, &search);
    }
    lua_pop(L, 1);
}

klua_copy *klua_stage_tables(lua_State *L, const klua_variant *variant, int base) {
    int count = variant->binding_count, first = 0;
    while (first < count && !is_fed_by_table(L, &variant->bindings[first], base))
        first++;
    if (first == count)
        return NULL;
    klua_copy *copies = klua_push_block(L, (size_t)count, sizeof *copies);
    plan_copies(L, variant, base, copies);
    bool written = false;
    for (int i = first; i < count; i++) {
        if (copies[i].owner == i)
            fill_copy(L, &copies[i], variant->bindings[i].path);
        else if (copies[i].table)
            copies[i].view = copies[copies[i].owner].view;
        written |= copies[i].written;
    }
    if (written)
        check_rows_are_distinct(L, variant, copies);
    return copies;
}

void klua_commit_tables(lua_State *L, const klua_copy *copies, int count) {
    for (int i = 0; copies && i < count; i++)
        if (copies[i].before)
            klua_table_update(L, copies[i].table, &copies[i].view, copies[i].before);
}
