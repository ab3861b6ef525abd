/* Arrays: views of memory that Lua owns, that the host has lent, or that lives on a unit. */
#ifndef FRONTENDS_LUA_ARRAY_H
#define FRONTENDS_LUA_ARRAY_H

#include "frontends/lua/waits.h"
#include "kernelcast_array.h"

/* Its first user value is the whole, unless it is that itself. With several dimensions, it has one
 * more, after those of a holder. */
enum { KLUA_ARRAY_ROW = KLUA_HOLDER_VARIANT + 1 };

typedef struct klua_array {
    kernel_view view;
    struct klua_whole *whole;
    lua_Integer latest_row; /* the index of the row in KLUA_ARRAY_ROW, or 0 */
} klua_array;

/* The array that the others are views of. It is the holder of its usage. */
typedef struct klua_whole {
    klua_array array;
    klua_owner *owner; /* of its kernel_array if it is on a unit, when only copies may read it */
    klua_usage *usage; /* its own, or the shared one once the host can reach its memory */
    bool lent, revoked;
    klua_usage own_usage;
} klua_whole;

extern const klua_class klua_array_class;

static inline klua_array *klua_to_array(lua_State *L, int index) {
    return klua_to_object(L, index, &klua_array_class);
}

/* Raises if the array's memory is gone. Any allocation may bring that about. */
static inline const klua_array *klua_array_check_lasts(lua_State *L, const klua_array *array) {
    if (array->whole->revoked)
        klua_fail(L, "the host has taken back this array's memory");
    if (array->whole->owner)
        klua_owned(L, array->whole->owner);
    return array;
}

static inline const klua_array *klua_check_array(lua_State *L, int index) {
    return klua_array_check_lasts(L, klua_check_object(L, index, &klua_array_class));
}

/* The same, for an array that is about to be written. */
static inline const klua_array *klua_check_writable(lua_State *L, int index) {
    const klua_array *array = klua_check_array(L, index);
    if (array->view.read_only)
        klua_fail(L, "the array is read-only");
    return array;
}

/* Comes before any use of the elements of the array at `index`, and after the last allocation. The
 * use is by the work at that index. If that is 0 it is immediate, and waits for queued work. */
void klua_array_claim(lua_State *L, int index, int work, bool writing);

/* Pushes a view of the array at `index`. */
void klua_push_view(lua_State *L, int index, const kernel_view *view);

/* Pushes an array of zeros in Lua's memory, with the type and extents of `shape`. */
const klua_array *klua_push_ordinary(lua_State *L, kernel_view shape);

/* Pushes such an array on a unit. `make` gives it or NULL, and may be asked again. */
typedef kernel_array *(*klua_array_maker)(const kernel_view *shape, const void *user);
const klua_array *klua_push_resident(lua_State *L, kernel_view shape, klua_array_maker make,
                                     const void *user);

/* Where the array lives and where it is. That is "cpu" unless it is on a unit. */
kernel_array_info klua_array_describe(lua_State *L, const klua_array *array);

/* kc.array(type, extents...) and kc.array(type, table). */
int klua_new_array(lua_State *L);

#endif
